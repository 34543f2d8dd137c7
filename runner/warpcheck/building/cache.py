"""Remembers pieces of work. An entry holds what the work made, and the digest of every file that it read, which must
all still match. It is one zip file, which makes it atomic and shows damage."""

import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from warpcheck.building.search_path import namesakes
from warpcheck.digests import file_digest
from warpcheck.files import replacing
from warpcheck.paths import DATA, cache_folder

SIZE_LIMIT = 5 << 30  # `full` takes about 2 GiB

Digests = Mapping[str, str | None]  # by path


@dataclass
class Trace:
    """What a series of commands read."""

    files: dict[str, str | None] = field(default_factory=dict)
    unknown: bool = False  # what some command depends on
    unlisted: set[str] = field(default_factory=set)  # sources whose compile ended before it listed its headers

    @property
    def complete(self) -> bool:
        """A source reads the same headers whichever of its kernels are chosen, so any compile of it lists them."""
        return not self.unknown and self.unlisted <= self.files.keys()


_refreshing = ContextVar("refreshing", default=False)
_trace: ContextVar[Trace | None] = ContextVar("trace", default=None)


@contextmanager
def refreshing(active: bool = True) -> Iterator[None]:
    """Meanwhile, this thread's commands all run, and what they make replaces what was remembered."""
    token = _refreshing.set(active or _refreshing.get())
    try:
        yield
    finally:
        _refreshing.reset(token)


@contextmanager
def tracing() -> Iterator[Trace]:
    trace = Trace()
    token = _trace.set(trace)
    try:
        yield trace
    finally:
        _trace.reset(token)


def add_to_trace(files: Digests | None) -> None:
    """None stands for a command of which we cannot tell what it depends on."""
    if trace := _trace.get():
        trace.files.update(files or {})
        trace.unknown |= files is None


def add_unlisted(source: Path) -> None:
    if trace := _trace.get():
        trace.unlisted.add(str(source))


def portable(text: str) -> str:
    """Two checkouts or installations can share entries."""
    return text.replace(str(DATA), "\0data")


def local(text: str) -> str:
    return text.replace("\0data", str(DATA))


def digests_since(started: int, paths: Iterable[str]) -> Digests | None:
    """None if a file is gone or was changed after `started`, since the work may then have seen other content."""
    with suppress(OSError):
        digests = {path: file_digest(path) for path in paths}
        if all(os.stat(path).st_ctime_ns < started for path in digests):  # noqa: PTH116
            return digests
    return None


def _path_of(key: str) -> Path:
    return cache_folder() / "builds" / key


def _namesakes(files_read: Digests) -> list[str]:
    return sorted(map(portable, namesakes(files_read)))


def recall(key: str, digest: Callable[[str], str | None] = file_digest) -> tuple[dict[str, bytes], Digests] | None:
    if _refreshing.get():
        return None
    with suppress(OSError, BadZipFile, KeyError, ValueError, EOFError, RuntimeError, zlib.error):
        with ZipFile(_path_of(key)) as archive:
            files_read = {local(name): value for name, value in json.loads(archive.read("read")).items()}
            if any(digest(name) != value for name, value in files_read.items()):
                return None
            if json.loads(archive.read("namesakes")) != _namesakes(files_read):
                return None
            parts = {name: archive.read(name) for name in json.loads(archive.read("parts"))}
        with suppress(OSError):
            os.utime(_path_of(key))
        return parts, files_read
    return None


def remember(key: str, parts: Mapping[str, bytes], files_read: Digests) -> None:
    """A cache that cannot be written only costs time."""
    with (
        suppress(OSError),
        replacing(_path_of(key)) as partial,
        ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("read", json.dumps({portable(name): value for name, value in files_read.items()}))
        archive.writestr("namesakes", json.dumps(_namesakes(files_read)))
        archive.writestr("parts", json.dumps(list(parts)))
        for name, content in parts.items():
            archive.writestr(name, content)


def rename(key: str, new_key: str) -> bool:
    """False if there is no such entry, or the cache is read-only. Of runs that try at once, only one succeeds."""
    with suppress(OSError):
        return bool(_path_of(key).replace(_path_of(new_key)))
    return False


def forget(key: str) -> None:
    with suppress(OSError):
        _path_of(key).unlink()


def prune(limit: int = SIZE_LIMIT) -> None:
    """Drops the entries used longest ago, down to the size limit."""
    with suppress(OSError):
        entries = [(entry.stat(), entry.path) for entry in os.scandir(cache_folder() / "builds")]
        total = 0
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            total += status.st_size
            if total > limit:
                Path(path).unlink(missing_ok=True)
