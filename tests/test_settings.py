import gzip

import pytest

from groundtrace import SettingsError
from groundtrace.config import load_settings

TOML = '[rules]\nunsupported_value = "note"\n'


@pytest.mark.parametrize(
    "data",
    [
        TOML.encode(),
        TOML.encode("utf-8-sig"),
        TOML.encode("utf-16"),
        TOML.encode("utf-16-be"),
        TOML.replace("\n", "\r\n\r\n").encode(),
        gzip.compress(TOML.encode()),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "groundtrace.toml").write_bytes(data)
    assert load_settings(tmp_path / "groundtrace.toml").rules == {"unsupported_value": "note"}


def test_the_nearest_file_is_found_from_a_subfolder(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text('[tool.groundtrace.rules]\nwrong_record = "off"\n')
    (tmp_path / "app").mkdir()
    monkeypatch.chdir(tmp_path / "app")
    assert load_settings().rules == {"wrong_record": "off"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ignores": []}, "unknown setting 'ignores'. Did you mean 'ignore'. Valid: version, rules"),
        ({"ignore": [{"reason": "x", "rul": "y"}]}, r"ignore\[0\].rul.*Valid: reason, rule, tool"),
        ({"ignore": [{"rule": "wrong_record"}]}, "reason"),
        ({"ignore": [{"reason": "x"}]}, "at least one of"),
        ({"rules": {"wrong_record": "loud"}}, "cannot be 'loud'. Valid: error"),
        ({"key_patterns": ["("]}, "not a regular expression"),
        ({"version": 2}, "version 2 is unknown"),
    ],
)
def test_bad_settings_name_the_cause(settings, message):
    with pytest.raises(SettingsError, match=message):
        load_settings(settings)
