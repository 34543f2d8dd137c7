"""The one error that the command line reports without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class SetupError(ValueError):
    """Bad usage or a broken set-up: exit status 2, and never a verdict on a compiler."""


def unknown(kind: str, value: str, valid: Iterable[str]) -> SetupError:
    """The error for a mistyped name, with the nearest valid one."""
    choices = list(valid)
    nearest = get_close_matches(value, choices, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return SetupError(f"unknown {kind} {value!r}: {hint}")
