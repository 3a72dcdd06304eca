"""Writes a file so that no reader, and no crash, ever finds half of it."""

import os
from pathlib import Path


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replaces `path`, or the file that it links to. A `private` file is its owner's alone. Raises `OSError`."""
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
            file.write(content)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
