"""The one error that the command line reports without a traceback."""

import traceback
from collections.abc import Iterable
from difflib import SequenceMatcher


class SetupError(ValueError):
    """Bad usage or a broken set-up: exit status 2, and never a verdict on a compiler."""


class MistakeError(SetupError):
    """Options that cannot work together, so a search must stop rather than skip one revision."""


def _likeness(typed: str, choice: str) -> float:
    """Capitals count for nothing, nor does an O for a 0, and letters in each other's place for next to nothing."""
    typed, choice = (text.lower().replace("o", "0") for text in (typed, choice))
    return max(SequenceMatcher(None, typed, choice).ratio(), 0.99 * (sorted(typed) == sorted(choice)))


def nearest(value: str, valid: Iterable[str], likeness: float = 0.5) -> str | None:
    def closeness(choice: str) -> tuple[float, int]:  # O3 is nearer to O2 than to O0
        return _likeness(value, choice), -sum(abs(ord(a) - ord(b)) for a, b in zip(value, choice, strict=False))

    best = max(valid, key=closeness, default=None)
    return best if best and _likeness(value, best) >= likeness else None


def suggestion(value: str, valid: Iterable[str], likeness: float = 0.5) -> str:
    """To end a message with, where other values than these may be right too."""
    meant = nearest(value, valid, likeness)
    return f"; did you mean {meant!r}?" if meant else ""


def unknown(kind: str, value: str, valid: Iterable[str]) -> SetupError:
    """The error for a mistyped name, with the nearest valid one."""
    choices = list(valid)
    meant = nearest(value, choices)
    hint = f"did you mean {meant!r}?" if meant else f"choose from {', '.join(choices)}"
    return SetupError(f"unknown {kind} {value!r}: {hint}")


def describe(error: Exception) -> str:
    """In one line, unless it is a bug."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, SetupError | OSError):
        return str(error)
    return f"this is a bug in warpcheck, not in the toolchain\n{''.join(traceback.format_exception(error)).rstrip()}"
