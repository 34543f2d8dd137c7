"""The one error that the command line reports without a traceback."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches


class SetupError(ValueError):
    """Bad usage or a broken set-up: exit status 2, and never a verdict on a compiler."""


def nearest(value: str, valid: Iterable[str], likeness: float = 0.5) -> str | None:
    """Capitals count for nothing, and two letters in each other's place are the likeliest slip."""
    choices, typed = {choice.lower(): choice for choice in valid}, value.lower()
    close = get_close_matches(typed, choices, n=len(choices) or 1, cutoff=likeness)
    best = min(close, key=lambda choice: sorted(choice) != sorted(typed), default=None)
    return best and choices[best]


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
