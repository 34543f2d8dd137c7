"""The command line. Only the chosen subcommand's module is imported, to start quickly."""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import takewhile
from typing import NoReturn

from warpcheck import interruptions
from warpcheck.console import guard_stream, note
from warpcheck.errors import SetupError, describe, unknown

COMMANDS = {
    "run": "build, run and compare",
    "list": "list cases or configurations",
    "exec": "run a CUDA program on the CPU",
    "inspect": "list the tensor instructions in built objects and libraries",
    "doctor": "check the installation, and explain its traps",
    "bundle": "pack built cases for a GPU host",
    "coverage": "list the PTX manual's instruction forms as run, only built or untested",
    "diff": "show what changed between two runs",
    "merge": "report results files as one run",
    "bisect": "find the release, commit or pass behind a failure",
    "repro": "write a failure as one file, with a draft bug report",
    "reduce": "shrink a failure with C-Vise",
    "fuzz": "hunt for new bugs with generated kernels",
}

# Their values start with a dash, which argparse would take for another option.
_VERBATIM_OPTIONS = (
    "--extra-flags",
    "--sbatch",
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SetupError(message)

    def _check_value(self, action: argparse.Action, value: object) -> None:
        if action.choices is not None and value not in action.choices:
            raise unknown(f"value of {'/'.join(action.option_strings) or action.metavar}", str(value), action.choices)

    def refuse_unknown_options(self, words: Sequence[str]) -> None:
        """First, since the value of a mistyped option would be taken for something else, and refused as that."""
        for word in takewhile(lambda word: word != "--", words):
            name = word.partition("=")[0]
            if name.startswith("--") and " " not in name and name not in self._option_string_actions:
                raise unknown("option", name, self._option_string_actions)


def _attach_verbatim_values(words: Sequence[str]) -> list[str]:
    rest = iter(words)
    return [f"{word}={next(rest, '')}" if word in _VERBATIM_OPTIONS else word for word in rest]


def _overview() -> str:
    commands = "".join(f"  {name:10}{summary}\n" for name, summary in COMMANDS.items())
    return f"usage: warpcheck COMMAND [OPTIONS]\n\n{commands}\n`warpcheck COMMAND --help` lists the options."


def dispatch(words: Sequence[str]) -> int:
    if not words or words[0] in ("-h", "--help"):
        print(_overview())
        return 0 if words else 2
    if words[0] == "--version":
        print("warpcheck", import_module("warpcheck").__version__)
        return 0
    if words[0] not in COMMANDS:
        raise unknown("command", words[0], COMMANDS)
    command = import_module(f"warpcheck.commands.{words[0]}")
    parser = _Parser(f"warpcheck {words[0]}", description=command.__doc__, allow_abbrev=False)
    command.configure(parser)
    if words[0] == "exec":  # most of its words are another program's
        arguments, strays = parser.parse_known_args(words[1:])
    else:
        attached = _attach_verbatim_values(words[1:])
        parser.refuse_unknown_options(attached)
        arguments, strays = parser.parse_known_intermixed_args(attached)
    if strays and strays[0].startswith("-"):
        raise unknown("option", strays[0].partition("=")[0], parser._option_string_actions)
    if strays:
        raise SetupError(f"unexpected argument {strays[0]!r}")
    status: int = command.execute(arguments)
    return status


def main() -> int:
    gc.set_threshold(1_000_000)  # nearly all that we make lasts to the end, so a search for cycles is time lost
    interruptions.listen()
    stdout, _ = guard_stream("stdout"), guard_stream("stderr")
    status = 128 if sys.argv[1:3] == ["bisect", "step"] else 2  # `git bisect run` would take 2 for a bad commit
    try:
        status = dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        note("warpcheck: interrupted")
    except Exception as error:  # Python's own status for this is 1, which would blame the toolchain
        note(f"warpcheck: {describe(error)}")
    sys.stdout.flush()
    if stdout.error and not isinstance(stdout.error, BrokenPipeError):
        note(f"warpcheck: cannot write to standard output: {stdout.error.strerror}")
    gc.freeze()  # likewise on the way out
    return status or (2 if stdout.error or interruptions.happened.is_set() else 0)
