"""Bisects the commits of a compiler or a library. git itself picks the commits, so merges are handled, but it does so
in a private clone: the user's checkout is only read. Options that point into that checkout are turned to the clone."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from shlex import join

from warpcheck import process
from warpcheck.bisection.search import Finding, Prober, name_suspects
from warpcheck.console import note
from warpcheck.errors import SetupError
from warpcheck.paths import writable_cache_folder
from warpcheck.results import Result
from warpcheck.toolchains.matrix import split_flags
from warpcheck.triage.subject import Subject
from warpcheck.triage.symptom import State, Symptom

_LOG_LINES_SHOWN = 10
_PATH_AXES = ("cuda", "ptxas", "cutlass", "host_compiler")

_note_once = cache(note)


@dataclass(frozen=True)
class Repository:
    top: Path

    @classmethod
    def holding(cls, folder: Path) -> "Repository":
        return cls(Path(cls(folder).git("rev-parse", "--show-toplevel")).resolve())

    def git(self, *arguments: str | Path, check: bool = True) -> str:
        # Under a hook or `git bisect run`, these would aim every command at the user's repository.
        unset = [word for name in ("DIR", "WORK_TREE", "INDEX_FILE") for word in ("-u", f"GIT_{name}")]
        finished = process.run(["env", *unset, "git", "-C", self.top, *arguments], timeout=None)
        if check and finished.status:
            raise SetupError(f"git {arguments[0]} in {self.top}: {finished.output.strip()}")
        return finished.output.strip()

    def commit(self, name: str) -> str:
        found = self.git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", check=False)
        if not found:
            raise SetupError(f"{self.top} has no commit {name!r}")
        return found.split()[-1]

    def describe(self, commit: str) -> str:
        return self.git("show", "--no-patch", "--no-show-signature", "--format=%H %s", commit)

    @contextmanager
    def cloned(self) -> Iterator["Repository"]:
        writable_cache_folder().mkdir(parents=True, exist_ok=True)  # a compiler's build may not fit in /tmp
        with tempfile.TemporaryDirectory(prefix="bisect-", dir=writable_cache_folder()) as folder:
            clone = Path(folder, self.top.name)
            self.git("clone", "--quiet", "--shared", "--no-checkout", self.top, clone)
            yield Repository(clone).fetching_like(self)

    def fetching_like(self, other: "Repository") -> "Repository":
        """A partial clone gets files from its remote only as they are checked out."""
        settings = other.git("config", "--get-regexp", r"^remote\..*\.(url|promisor|partialclonefilter)$", check=False)
        for setting in settings.splitlines():
            self.git("config", *setting.split(" ", 1))
        return self

    def check_out(self, commit: str) -> None:
        """Goes on without a file that the repository lacks, as mirrors do with large ones. git leaves no stale copy."""
        said = self.git("checkout", "--quiet", "--force", "--detach", commit, check=False)
        if self.commit("HEAD") != commit or self.git("diff", "--name-only", "--diff-filter=d", "--ignore-submodules"):
            raise SetupError(f"git checkout: {said}")
        if said:
            _note_once(f"Some files cannot be checked out: {said.splitlines()[0]}")


def run_build(command: str, folder: Path) -> None:
    finished = process.run(["sh", "-c", command], timeout=None, cwd=folder, limit=None)
    if finished.status:
        note("\n".join(finished.output.splitlines()[-_LOG_LINES_SHOWN:]))
        raise SetupError(f"the build command exited with status {finished.status}")


def _turned(path: str, checkout: Path, clone: Path) -> str:
    """Links in its last part are left alone, since clang++ is one."""
    given = Path(path).expanduser()
    real = given.resolve() if given.is_dir() else given.parent.resolve() / given.name
    is_path = "/" in path or given.is_dir()
    return str(clone / real.relative_to(checkout)) if is_path and real.is_relative_to(checkout) else path


def _turned_flag(flag: str, checkout: Path, clone: Path) -> str:
    found = re.fullmatch(r"(-[ILB]|-isystem|-(?!D)[^=]*=|(?!-))(.+)", flag)
    return found[1] + _turned(found[2], checkout, clone) if found else flag


def _turned_axes(subject: Subject, checkout: Path, clone: Path) -> dict[str, str]:
    matrix = subject.matrix
    paths = {"compiler": matrix.compiler[0][0]} | {axis: one for axis in _PATH_AXES for one in getattr(matrix, axis)}
    axes = {axis: turned for axis, path in paths.items() if (turned := _turned(path, checkout, clone)) != path}
    flags = [flag for text in matrix.extra_flags for flag in split_flags(text)]
    if (turned_flags := [_turned_flag(flag, checkout, clone) for flag in flags]) != flags:
        axes["extra_flags"] = join(turned_flags)
    return axes


def _suspects(clone: Repository, prober: Prober, old: str, new: str) -> list[str]:
    terms = {prober.state(old): "old", prober.state(new): "new", State.SKIPPED: "skip"}
    said = clone.git("bisect", "start", "--no-checkout", "--term-old=old", "--term-new=new", new, old, "--")
    while "Bisecting: " in said:
        commit = clone.commit("BISECT_HEAD")
        said = clone.git("bisect", terms[prober.state(commit)], commit, check=False)
    if not re.search(r"first '?new'? commit", said):
        raise SetupError(f"git bisect: {said}")
    return clone.git("rev-list", "--reverse", "refs/bisect/new", "--not", "--glob=refs/bisect/old-*").split()


def bisect_commits(
    subject: Subject, symptom: Symptom, folder: Path, ends: tuple[str, str], build: str | None, find: str | None
) -> Iterator[Finding]:
    checkout = Repository.holding(folder)
    old, new = map(checkout.commit, ends)
    if checkout.git("rev-list", "--count", f"{old}..{new}") == "0":
        raise SetupError(f"--from {ends[0]} must be older than --to {ends[1]}, for a fix as for a break")
    with checkout.cloned() as clone:
        axes = _turned_axes(subject, checkout.top, clone.top)
        if not axes and not build:
            raise SetupError(
                f"no option, such as --compiler or --cutlass, points into {checkout.top}, and there is no --build"
            )

        def attempt(commit: str) -> Result:
            clone.check_out(commit)
            if build:
                run_build(build, clone.top)
            return subject.run(subject.job(subject.config(**axes)))

        prober = Prober(attempt, symptom, clone.describe)
        anchor = prober.follow({"break": [new], "fix": [old]}.get(find or "", [new, old]))
        for name, commit in zip(ends, (old, new), strict=True):
            if prober.state(commit) == State.SKIPPED:
                raise SetupError(
                    f"{name} neither passes nor shows the failure that is followed: "
                    "name another end, or options that suit both, such as an older --cuda"
                )
        if not anchor or prober.state(old) == prober.state(new):
            yield Finding(
                f"No {find or 'change'}: {ends[0]} {prober.state(old)}, and {ends[1]} {prober.state(new)}", exact=False
            )
            return
        suspects = _suspects(clone, prober, old, new)
        yield name_suspects("Broken by" if anchor == new else "Fixed by", list(map(clone.describe, suspects)))
