"""Bytes to text, in whatever encoding they were saved."""


def encoding_of(data: bytes) -> str:
    """UTF-8 for what looks binary, as a terminal's log may: decoding it then shows whether it is."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)["encoding"] or "utf-8"


def decoded(data: bytes) -> str:
    """Every line ends in `\\n`. Raises `UnicodeDecodeError`."""
    return data.decode(encoding_of(data)).replace("\r\n", "\n").replace("\r", "\n")
