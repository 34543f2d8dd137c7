"""Bisects clang's passes with -opt-bisect-limit, which skips every optional pass after the Nth. Each limit is judged by
running the code. A pass's name is taken from the build that first fails, since the list varies with the limit."""

import re
import shlex
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from warpcheck.bisection.search import Finding, Prober, find_boundary, name_suspects
from warpcheck.errors import SetupError
from warpcheck.results import Result
from warpcheck.toolchains.config import Config
from warpcheck.triage.subject import Subject
from warpcheck.triage.symptom import State, Symptom

_NO_LIMIT = "2000000000"

# clang lists the passes among its diagnostics, where they would bury those. So a script takes them out.
_WRAPPER = """#!/bin/sh
{compiler} "$@" -Xarch_device -mllvm=-opt-bisect-limit={limit} 2>"$0.said"
status=$?
grep -a '^BISECT: running' "$0.said" >>"$0.passes"
grep -av '^BISECT: ' "$0.said" >&2
exit $status
"""


def _limited(config: Config, script: Path, limit: str) -> Config:
    chain = config.toolchain
    script.write_text(_WRAPPER.format(compiler=shlex.quote(str(chain.compiler.path)), limit=limit))
    script.chmod(0o755)
    return replace(config, toolchain=replace(chain, compiler=replace(chain.compiler, path=script)))


def _passes_run(script: Path) -> dict[int, str]:
    log = Path(f"{script}.passes")
    text = log.read_text(errors="replace") if log.exists() else ""
    return {int(number): name for number, name in re.findall(r"running pass \((\d+)\) (.*)", text)}


def bisect_passes(subject: Subject, symptom: Symptom) -> Iterator[Finding]:
    config = subject.config()
    if config.family.package != "clang":
        raise SetupError(f"only clang's passes can be bisected, not those of {config.family.name}")
    with tempfile.TemporaryDirectory(prefix="warpcheck-") as folder:

        def attempt(limit: str) -> Result:
            return subject.run(subject.job(_limited(config, Path(folder, limit), limit)))

        # Until the later passes have run too, the same mistake may give other wrong values.
        prober = Prober(
            attempt,
            replace(symptom, same_values=False),
            lambda limit: "all passes" if limit == _NO_LIMIT else f"{limit} passes",
        )
        if not prober.follow([_NO_LIMIT]):
            yield Finding(f"The failure does not show in {config.id}", exact=False)
            return
        total = max(_passes_run(Path(folder, _NO_LIMIT)), default=0)
        if not total or prober.state("0") == State.FAILS:
            yield Finding("No optional pass is at fault: it fails with none of them", exact=False)
            return
        boundary = find_boundary([_NO_LIMIT, *map(str, reversed(range(total)))], prober)
        if prober.state(boundary[-1]) != State.PASSES:
            yield Finding("No limit on the passes lets the case pass", exact=False)
            return
        names = _passes_run(Path(folder, boundary[0]))
        suspects = [f"{name} (pass {number})" for number, name in names.items() if number > int(boundary[-1])]
        yield name_suspects("Broken by", suspects)
