"""Run the suite on the CPU, and list each instruction form of the PTX manual as run, only built or untested, for each
compiler. A form counts as run only where it was executed by a case that passed."""

import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from warpcheck.commands.options import add_run_options, jobs_from, regex, run_options_from
from warpcheck.console import note
from warpcheck.coverage import Form, FormKey, Reach, form_key, manual_forms, read_reach
from warpcheck.errors import SetupError
from warpcheck.results import FAILS_RUN
from warpcheck.scheduler import instruction_log, run_jobs
from warpcheck.suite.kernel_job import KernelJob


def configure(parser: ArgumentParser) -> None:
    add_run_options(parser)
    parser.set_defaults(matrix="coverage")
    parser.add_argument("--forms", type=regex, default="", metavar="REGEX", help="list only the forms that match")


def _print_coverage(forms: list[Form], reaches: dict[str, dict[FormKey, Reach]]) -> None:
    width = 2 + max(len(Reach.UNTESTED), *map(len, reaches))
    tallies: defaultdict[tuple[str, str], Counter[Reach]] = defaultdict(Counter)
    print(*(compiler.ljust(width) for compiler in reaches), "form", sep="")
    for form in forms:
        for compiler, reached in reaches.items():
            reach = reached.get(form_key(form.mnemonic), Reach.UNTESTED)
            tallies[form.group, compiler][reach] += 1
            print(reach.ljust(width), end="")
        print(form.mnemonic)
    print()
    for (group, compiler), tally in tallies.items():
        counts = f"{tally[Reach.RUN]} run, {tally[Reach.BUILT]} only built, {tally[Reach.UNTESTED]} untested"
        print(f"{group} forms with {compiler}: {counts}")


def execute(arguments: Namespace) -> int:
    forms = [form for form in manual_forms() if arguments.forms.search(form.mnemonic)]
    if not forms:
        raise SetupError(f"no form matches --forms {arguments.forms.pattern!r}")
    jobs = [job for job in jobs_from(arguments) if isinstance(job, KernelJob) and job.config.arch.startswith("sm_")]
    if not jobs:
        raise SetupError("no kernel of the suite can be built to PTX with these options")
    with tempfile.TemporaryDirectory(prefix="warpcheck-") as folder:
        results = run_jobs(jobs, replace(run_options_from(arguments), on="cpu", instruction_logs=Path(folder)))
        logs = defaultdict(list)
        for job in jobs:
            logs[job.config.id.partition("/")[0]].append(instruction_log(job, Path(folder)))
        reaches = {compiler: read_reach(filter(Path.exists, paths)) for compiler, paths in logs.items()}
    _print_coverage(forms, reaches)
    if failures := sum(result.verdict in FAILS_RUN for result in results.results):
        note(f"{failures} results were failures, and their forms are not counted: `warpcheck run` shows them")
    return results.exit_status()
