import gzip

import pytest

from groundtrace.errors import InputError
from groundtrace.support.compression import gunzip, gunzip_stream


def test_one_byte_past_the_limit_says_that_there_was_more():
    packed = gzip.compress(b"x" * 2**20)
    assert [len(gunzip(packed, limit)) for limit in (10, 2**20 - 1, 2**20, 2**21)] == [11, 2**20, 2**20, 2**20]


def test_members_may_be_cut_anywhere():
    packed = gzip.compress(b"one ") + gzip.compress(b"two") + b"\0\0"
    assert b"".join(gunzip_stream(bytes([byte]) for byte in packed)) == b"one two"


@pytest.mark.parametrize(("data", "cause"), [(gzip.compress(b"one")[:-3], "cut short"), (b"{}", "damaged")])
def test_bad_data_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        gunzip(data, 100)
