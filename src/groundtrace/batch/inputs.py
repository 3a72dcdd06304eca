"""From the paths and URLs that a user names to the files behind them."""

import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from msgspec import Struct

from groundtrace.batch.executors import Executor
from groundtrace.errors import InputError, MissingExtraError
from groundtrace.formats import is_transcript_name, list_inputs
from groundtrace.formats.inputs import Notify, report_passed_over

STDIN = "-"
URL = re.compile(r"[A-Za-z][\w+:]+://")
URL_PASSWORD = re.compile(r"(?<=://)([^/:@]*):[^/]*@")
# To seek in these is to unpack from the start.
ARCHIVES = ("zip://", "tar://", "libarchive://")
# These name something else in every other process.
OWN_DESCRIPTORS = ("/dev/stdin", "/dev/fd/", "/proc/self/")


class Input(Struct, frozen=True):
    name: str
    """As the results give it."""
    location: str
    """An absolute path, a URL, or `-`."""
    size: int | None = None
    """None for what can only be read once, from start to end, such as a pipe."""

    def open(self) -> BinaryIO:
        if self.location == STDIN:
            if sys.stdin is None:
                raise OSError("standard input is closed")
            return open(sys.stdin.fileno(), "rb", closefd=False)
        if URL.match(self.location):
            return io.BufferedReader(_Download(self.location, streamed=self.size is None))
        return open(self.location, "rb")


def unreadable(name: str, error: OSError) -> InputError:
    return InputError(f"cannot read this: {error.strerror or error}", name)


def find_inputs(
    paths: Sequence[str], executor: Executor, passed_over: Iterable[str | Path | int] = (), notify: Notify | None = None
) -> list[Input | InputError]:
    """Each file once, in order, as the workers see it. The files in `passed_over` count only where they are named.

    `notify` is told which files of a folder are not read because of their names.
    """
    here, skipped = os.getcwd(), set(filter(None, map(_identity, passed_over)))
    found: dict[str, Input | InputError] = {}
    for path in paths:
        if _is_pipe(path):
            name = "<stdin>" if path == STDIN else path
            found.setdefault(name, Input(name, path))
            continue
        for item in executor.beside_files().submit(_expand, path, here)():
            if isinstance(item, str):
                if notify:
                    notify(item)
            elif isinstance(item, InputError):
                found.setdefault(str(item), item)
            elif item.name == path or _identity(item.location) not in skipped:
                found.setdefault(os.path.normpath(item.location), item)
    return list(found.values())


def _identity(file: str | Path | int) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _is_pipe(path: str) -> bool:
    with suppress(OSError, ValueError):
        mode = os.stat(path).st_mode
        if path.startswith(OWN_DESCRIPTORS) or not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            return True
    return path == STDIN


def _expand(path: str, here: str) -> list[Input | InputError | str]:
    """Text is a notice. A worker has its own working folder, so a relative path starts at `here`, the command's."""
    notices: list[str] = []
    if not path:
        return [InputError("a PATH is empty; name a file, a folder, a URL or -")]
    if URL.match(path):
        try:
            with _as_os_error():
                return [*_expand_url(path, notices.append), *notices]
        except OSError as error:
            return [unreadable(_without_password(path), error)]
    prefix = "" if os.path.isabs(path) else os.path.join(here, "")
    found: list[Input | InputError] = []
    for item in list_inputs([prefix + path], notices.append):
        if isinstance(item, InputError):
            found.append(InputError(item.cause, item.file and (item.file.removeprefix(prefix) or path), item.line))
            continue
        try:
            found.append(Input(item.removeprefix(prefix), item, os.stat(item).st_size))
        except OSError as error:
            found.append(unreadable(item.removeprefix(prefix), error))
    return [*found, *(notice.removeprefix(prefix) for notice in notices)]


def _expand_url(url: str, notify: Notify) -> Iterator[Input]:
    system, path = _file_system(url)
    on_web = url.startswith(("http://", "https://"))
    seeks = _serves_ranges(system, path) if on_web else not url.startswith(ARCHIVES)
    if on_web or ("*" not in path and not system.isdir(path)):
        size = system.size(path)
        yield Input(_without_password(url), url, size if seeks else None)
        return
    pattern = "*" in path
    root = path[: path.rfind("/", 0, path.index("*")) + 1] if pattern else path.rstrip("/") + "/"
    listing = system.glob(path, detail=True) if pattern else system.find(path, detail=True)
    # In a chain such as zip://logs::s3://bucket/a.zip, the first link holds the path.
    first, chained, rest = url.partition("::")
    base = first[: first.rfind("/", 0, first.index("*")) + 1] if pattern else first.removesuffix("/") + "/"
    files = {name.removeprefix(root): about["size"] for name, about in listing.items() if about["type"] == "file"}
    names = sorted(name for name in files if pattern or is_transcript_name(name))
    if not names:
        raise OSError("no file matches" if pattern else "the folder holds no transcript")
    report_passed_over(_without_password(url), () if pattern else files, notify)
    for name in names:
        location = base + name + chained + rest
        yield Input(_without_password(location), location, files[name] if seeks else None)


def _serves_ranges(system: Any, path: str) -> bool:
    try:
        with system.open(path, "rb", cache_type="none") as file:
            file.seek(1)
            file.read(1)
    except ValueError:
        return False
    return True


def _file_system(url: str) -> tuple[Any, str]:
    try:
        import fsspec  # type: ignore[import-untyped]
    except ImportError:
        raise MissingExtraError("Reading a URL", "cluster") from None
    system, path = fsspec.core.url_to_fs(url)
    return system, path


def _without_password(url: str) -> str:
    return URL_PASSWORD.sub(r"\1@", url)


@contextmanager
def _as_os_error() -> Iterator[None]:
    """Each of fsspec's back ends raises its own library's exceptions."""
    try:
        yield
    except FileNotFoundError as error:
        raise OSError(_without_password(str(error.__cause__ or "there is no such file"))) from None
    except Exception as error:
        raise OSError(_without_password(str(error) or type(error).__name__)) from None


class _Download(io.RawIOBase):
    """A file behind a URL, which fails as a local one does."""

    _file: Any = None

    def __init__(self, url: str, streamed: bool) -> None:
        self._streamed = streamed
        with _as_os_error():
            # An archive's file system closes its files when it is collected, so it is kept.
            self._system, path = _file_system(url)
            # Reading far ahead would fetch the parts that other workers are given.
            self._file = self._system.open(path, "rb", block_size=0 if streamed else 2**18)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return not self._streamed

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with _as_os_error():
            self._file.seek(offset, whence)
            return self.tell()

    def tell(self) -> int:
        return int(self._file.tell())

    def readinto(self, buffer: Any) -> int:
        with _as_os_error():
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
        super().close()
