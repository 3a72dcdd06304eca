import os

import pytest

from groundtrace.support.files import write_atomically


def test_a_reader_of_the_old_file_sees_it_whole_and_a_link_stays_a_link(tmp_path):
    target, link = tmp_path / "real", tmp_path / "link"
    target.write_bytes(b"old")
    link.symlink_to(target)
    with target.open("rb") as reader:
        write_atomically(link, b"new")
        assert reader.read() == b"old"
    assert (target.read_bytes(), link.is_symlink(), sorted(os.listdir(tmp_path))) == (b"new", True, ["link", "real"])


def test_only_a_private_file_is_kept_from_others(tmp_path):
    (tmp_path / "plain").touch()
    write_atomically(tmp_path / "shared", b"")
    write_atomically(tmp_path / "private", b"", private=True)
    plain, shared, private = ((tmp_path / name).stat().st_mode & 0o777 for name in ("plain", "shared", "private"))
    assert (shared, private) == (plain, 0o600)


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(IsADirectoryError):
        write_atomically(tmp_path / "folder", b"new")
    assert os.listdir(tmp_path) == ["folder"]
