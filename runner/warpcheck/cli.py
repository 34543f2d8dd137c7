"""The command line. Only the chosen subcommand's module is imported, to start quickly."""

import argparse
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from warpcheck.console import note
from warpcheck.errors import SetupError, unknown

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


def _attach_verbatim_values(words: Sequence[str]) -> list[str]:
    rest = iter(words)
    return [f"{word}={next(rest, '')}" if word in _VERBATIM_OPTIONS else word for word in rest]


def _overview() -> str:
    commands = "".join(f"  {name:10}{summary}\n" for name, summary in COMMANDS.items())
    return f"usage: warpcheck COMMAND [OPTIONS]\n\n{commands}\n`warpcheck COMMAND --help` lists the options."


def _dispatch(words: Sequence[str]) -> int:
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
        arguments, strays = parser.parse_known_intermixed_args(_attach_verbatim_values(words[1:]))
    if strays and strays[0].startswith("-"):
        raise unknown("option", strays[0].partition("=")[0], parser._option_string_actions)
    if strays:
        raise SetupError(f"unexpected argument {strays[0]!r}")
    status: int = command.execute(arguments)
    sys.stdout.flush()
    return status


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _dispatch(sys.argv[1:])
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on its way out
    except SetupError as error:
        note(f"warpcheck: {error}")
    except OSError as error:
        note(f"warpcheck: {error.filename}: {error.strerror}" if error.filename else f"warpcheck: {error}")
    except KeyboardInterrupt:
        note("warpcheck: interrupted")
    except Exception:  # Python's own status for this is 1, which would blame the toolchain
        note(f"{traceback.format_exc()}warpcheck: this is a bug in warpcheck, not in the toolchain")
    return 128 if sys.argv[1:3] == ["bisect", "step"] else 2  # `git bisect run` would take 2 for a bad commit
