"""The terminal. Results go to standard output and progress to standard error; both are plain text when piped."""

import io
import os
import re
import shlex
import sys
from collections.abc import Iterable
from typing import Any

from rich.console import Console

out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
# Control characters, those that reorder text, and the bytes of a name that is not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\udc80-\udcff]")


def _as_bytes(found: re.Match[str]) -> str:
    return "".join(f"\\x{byte:02x}" for byte in found[0].encode(errors="surrogateescape"))


def printable(text: str) -> str:
    """A compiler's output or a file's name must not be able to drive the terminal."""
    return _UNPRINTABLE.sub(_as_bytes, _COLOUR.sub("", text).replace("\r\n", "\n"))


def _shell_word(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + re.sub(r"[^ -&(-\[\]-~]", _as_bytes, word) + "'"  # all but plain ASCII, less quote and backslash


def shell_line(words: Iterable[str]) -> str:
    """A command that can be shown, and that still means the same when it is pasted."""
    return " ".join(map(_shell_word, words))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def note(message: str) -> None:
    err.print(printable(message))


class Outlet(io.FileIO):
    """A standard stream that swallows its errors, so that a closed pipe or a full disk costs no other output."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return os.write(self.fileno(), data)
        except OSError as error:
            self.error = error
            return len(data)


def guard_stream(name: str) -> Outlet:
    """Replaces sys.stdout or sys.stderr."""
    stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115, PTH123 (the shell closed it)
    outlet = Outlet(os.dup(stream.fileno()), "w")
    text = io.TextIOWrapper(io.BufferedWriter(outlet), stream.encoding, "backslashreplace", None, stream.line_buffering)
    setattr(sys, name, text)
    return outlet
