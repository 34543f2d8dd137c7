"""Find where one failure came or went. WHAT is clang, nvcc, cuda, cutlass or gcc, to search their releases; git, to
search a checkout's commits; passes, to search clang's; or step, to be the script of `git bisect run`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from warpcheck.bisection.commits import bisect_commits, run_build
from warpcheck.bisection.passes import bisect_passes
from warpcheck.bisection.releases import PRODUCTS, Product, bisect_releases
from warpcheck.bisection.search import Finding, Prober
from warpcheck.commands.options import regex
from warpcheck.commands.subject_options import add_subject_options, subject_from
from warpcheck.console import note, out, printable
from warpcheck.errors import SetupError
from warpcheck.results import BUILD_STAGES, Result, Verdict
from warpcheck.triage.subject import Subject
from warpcheck.triage.symptom import State, Symptom

_GIT_SKIP = 125

_OPTIONS_TAKEN = {
    **{name: {"from", "to", "releases", "find"} for name in PRODUCTS},
    "git": {"from", "to", "repo", "build", "find"},
    "passes": set(),
    "step": {"build", "find"},
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("what", choices=_OPTIONS_TAKEN, metavar="WHAT", help=", ".join(_OPTIONS_TAKEN))
    add_subject_options(parser)
    group = parser.add_argument_group("searching")
    group.add_argument("--from", metavar="OLD", help="the oldest release or commit")
    group.add_argument("--to", metavar="NEW", help="the newest; for git, HEAD by default")
    group.add_argument("--releases", metavar="LIST", help="versions or paths, oldest first, instead of all releases")
    group.add_argument("--find", choices=("break", "fix"), help="default: whichever there is")
    group.add_argument("--signature", type=regex, metavar="REGEX", help="follow the failure whose text matches")
    group.add_argument("--repo", type=Path, metavar="DIR", help="the git checkout (default: the current one)")
    group.add_argument("--build", metavar="COMMAND", help="a shell command that builds a commit, run at its top")


def _step(subject: Subject, symptom: Symptom, arguments: Namespace) -> int:
    def attempt(_: str) -> Result:
        if arguments.build:
            run_build(arguments.build, Path())
        return subject.run(subject.job(subject.config()))

    prober = Prober(attempt, symptom)
    state, result = prober.state(subject.case), prober.result(subject.case)
    if result and result.verdict == Verdict.FAIL and result.stage in BUILD_STAGES and symptom == Symptom():
        note("Skipping a commit where the case does not build. To follow that failure, give --signature or --results")
        return _GIT_SKIP
    if state == State.SKIPPED:
        return _GIT_SKIP
    return int((state == State.FAILS) != (arguments.find == "fix"))


def _search_releases(subject: Subject, symptom: Symptom, product: Product, arguments: Namespace) -> Iterator[Finding]:
    value = getattr(subject.matrix, product.axis)[0] if product.axis in subject.chosen else None
    given = product.release(value[0] if isinstance(value, list) else value) if value else None
    oldest, newest = vars(arguments)["from"], arguments.to
    if arguments.releases and (oldest or newest):
        raise SetupError("give --releases, or --from and --to, not both")
    listed = [product.release(name.strip()) for name in (arguments.releases or "").split(",") if name.strip()]
    releases = listed or product.between(oldest and product.release(oldest), newest and product.release(newest), given)
    return bisect_releases(subject, symptom, product, releases, given, arguments.find)


def _search_commits(subject: Subject, symptom: Symptom, arguments: Namespace) -> Iterator[Finding]:
    if not (oldest := vars(arguments)["from"]):
        raise SetupError("name the older end with --from")
    ends = (oldest, arguments.to or "HEAD")
    return bisect_commits(subject, symptom, arguments.repo or Path(), ends, arguments.build, arguments.find)


def execute(arguments: Namespace) -> int:
    for option in sorted(set().union(*_OPTIONS_TAKEN.values()) - _OPTIONS_TAKEN[arguments.what]):
        if vars(arguments)[option]:
            raise SetupError(f"`bisect {arguments.what}` takes no --{option}")
    product = PRODUCTS.get(arguments.what)
    subject, failure = subject_from(arguments, product.axis if product else None)
    symptom = Symptom(arguments.signature, failure)
    if arguments.what == "step":
        return _step(subject, symptom, arguments)
    if product:
        findings = list(_search_releases(subject, symptom, product, arguments))
    elif arguments.what == "git":
        findings = list(_search_commits(subject, symptom, arguments))
    else:
        findings = list(bisect_passes(subject, symptom))
    for finding in findings:
        out.print(printable(finding.text), style="bold" if finding.exact else None)
    return 0 if any(finding.exact for finding in findings) else 1
