"""Run a CUDA program with no GPU: its kernels run on the CPU executor. The exit status is the program's, or 2 where
warpcheck cannot run it."""

import os
import signal
from argparse import REMAINDER, ArgumentParser, Namespace
from pathlib import Path

from warpcheck.errors import SetupError
from warpcheck.paths import WORKER
from warpcheck.toolchains.arch import parse_list
from warpcheck.toolchains.condition import architectures


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--arch", metavar="A", help="the device's architecture (default: that of the newest PTX)")
    parser.add_argument("command", nargs=REMAINDER, metavar="PROGRAM ARGS")


def _one_architecture(text: str) -> str:
    first, *others = parse_list(text, [name for name in architectures() if name.startswith("sm_")])
    if others:
        raise SetupError(f"--arch {text}: a program runs as one architecture")
    return first


def execute(arguments: Namespace) -> int:
    words = arguments.command[1:] if arguments.command[:1] == ["--"] else arguments.command
    if not words:
        raise SetupError("name the program to run")
    program = words[0]
    if "/" not in program and Path(program).is_file():
        program = f"./{program}"
    arch = "" if arguments.arch is None else _one_architecture(arguments.arch)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(WORKER, [str(WORKER), "exec", arch, program, *words[1:]])
