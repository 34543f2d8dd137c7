"""Drives the command line as a user does, with real compilers and with wrappers that damage what those emit."""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(os.environ["WARPCHECK_BUILD"])
ROOT = Path(__file__).resolve().parents[2]

ONE_TARGET = ["--arch", "sm_80", "--flags", "O2+werror", "--cuda", "12.9", "--on", "cpu", "--fetch"]


@dataclass
class Outcome:
    status: int
    out: str
    err: str
    results: dict  # by case name, where there is one configuration
    document: dict

    def verdicts(self):
        return {case.rpartition("/")[2]: result["verdict"] for case, result in self.results.items()}

    @property
    def only(self):
        (result,) = self.results.values()
        return result


def variables(added=None):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CUDA") or "_" in name}
    return inherited | (added or {})


def start(command, json_path=None, environment=None, cwd=None):
    finished = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, cwd=cwd, env=variables(environment)
    )
    assert "Traceback" not in finished.stderr, finished.stderr
    document = json.loads(json_path.read_text()) if json_path and json_path.exists() else {}
    results = {result["case"]: result for result in document.get("results", [])}
    return Outcome(finished.returncode, finished.stdout, finished.stderr, results, document)


def warpcheck(*arguments, **options):
    return start([BUILD / "warpcheck", *arguments], **options)


def run(folder, *arguments, **options):
    json_path = folder / "results.json"
    json_path.unlink(missing_ok=True)
    return warpcheck("run", "--retries", "0", *arguments, "--json", json_path, json_path=json_path, **options)


def run_with(folder, compiler, pattern, *arguments, **options):
    return run(folder, "--compiler", compiler, *ONE_TARGET, "--filter", pattern, *arguments, **options)


_WRAPPER = """\
import os, re, subprocess, sys, time
from pathlib import Path
arguments = sys.argv[1:]
selection = "".join(Path(word).read_text() for word in arguments if word.endswith(".h"))
{before}
status = subprocess.call([{compiler!r}, *arguments])
if status == 0 and selection and "-emit-llvm" not in arguments:
    output = Path(arguments[arguments.index("-o") + 1])
    ptx = output.read_text()
    {after}
    output.write_text(ptx)
sys.exit(status)
"""


def wrap(folder, compiler, before="", after=""):
    """`before` sees `selection`, which names the kernels being built. `after` may change `ptx`."""
    source, script = folder / "wrapper.py", folder / "wrapped compiler"
    source.write_text(_WRAPPER.format(compiler=str(compiler), before=before, after=after))
    script.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(source)])} "$@"\n')
    script.chmod(0o755)
    return script
