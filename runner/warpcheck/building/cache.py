"""Remembers what a command made. An entry is keyed on the tool, the command and its inputs, and holds the digest of
every header that was read. It is one zip file, which makes it atomic and shows damage."""

import json
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from warpcheck.building.identity import digest_of, file_digest
from warpcheck.files import replacing
from warpcheck.paths import DATA, cache_folder
from warpcheck.process import Finished

SIZE_LIMIT = 2 << 30

_refreshing = ContextVar("refreshing", default=False)


@contextmanager
def refreshing() -> Iterator[None]:
    """Meanwhile, this thread's commands all run, and what they make replaces what was remembered."""
    token = _refreshing.set(True)
    try:
        yield
    finally:
        _refreshing.reset(token)


def read_depfile(path: Path) -> list[Path]:
    rule = path.read_text(errors="surrogateescape").replace("\\\n", " ")
    words = re.findall(r"(?:\\.|\S)+", re.split(r":\s", rule, maxsplit=1)[-1])
    return [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words]


@dataclass(frozen=True)
class CacheEntry:
    """All the files of one build share `stem`. Neither it nor warpcheck's own place is part of the key."""

    stem: Path
    output: Path
    key: tuple[str | None, ...]

    def _portable(self, text: str) -> str:
        return text.replace(str(self.stem), "\0stem").replace(str(DATA), "\0data")

    def _local(self, text: str) -> str:
        return text.replace("\0stem", str(self.stem)).replace("\0data", str(DATA))

    @property
    def _path(self) -> Path:
        return cache_folder() / "builds" / digest_of(*(part and self._portable(part) for part in self.key))

    def restore(self) -> Finished | None:
        if _refreshing.get():
            return None
        with suppress(OSError, BadZipFile, KeyError, ValueError, EOFError, zlib.error), ZipFile(self._path) as archive:
            facts = json.loads(archive.read("facts"))
            if any(file_digest(Path(self._local(name))) != digest for name, digest in facts["read"].items()):
                return None
            if facts["made"]:
                with archive.open("output") as stored, self.output.open("wb") as copy:
                    shutil.copyfileobj(stored, copy)
            with suppress(OSError):
                self._path.touch()
            return Finished(facts["status"], self._local(facts["messages"]))
        self.output.unlink(missing_ok=True)
        return None

    def store(self, finished: Finished, files_read: list[Path]) -> None:
        """A cache that cannot be written only costs time."""
        facts = {
            "status": finished.status,
            "messages": self._portable(finished.output),
            "made": self.output.exists(),
            "read": {self._portable(str(path)): file_digest(path) for path in files_read},
        }
        if not all(file_digest(path) for path in files_read):
            return
        with (
            suppress(OSError),
            replacing(self._path) as partial,
            ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            archive.writestr("facts", json.dumps(facts))
            if facts["made"]:
                archive.write(self.output, "output")


def prune() -> None:
    """Drops the entries used longest ago, down to the size limit."""
    with suppress(OSError):
        entries = [(path.stat(), path) for path in (cache_folder() / "builds").iterdir()]
        total = 0
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            total += status.st_size
            if total > SIZE_LIMIT:
                path.unlink(missing_ok=True)
