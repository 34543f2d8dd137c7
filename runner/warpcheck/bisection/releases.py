"""Bisects the releases of a compiler, toolkit or library. From one that fails, it looks back for the break and ahead
for the fix. There are few, so where both ends pass it can afford to look between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packaging.version import Version

from warpcheck.bisection.search import Finding, Prober, find_boundary, name_suspects
from warpcheck.errors import MistakeError, SetupError, unknown
from warpcheck.results import Result
from warpcheck.toolchains.family import Family
from warpcheck.toolchains.fetch import VERSION, packages
from warpcheck.triage.subject import Subject
from warpcheck.triage.symptom import State, Symptom


@dataclass(frozen=True)
class Product:
    name: str
    axis: str
    package: str  # in compilers/packages.toml

    def spec(self, release: str) -> str:
        return f"{self.name}@{release}" if VERSION.fullmatch(release) else release

    def release(self, spec: str) -> str:
        return spec.removeprefix(f"{self.name}@")

    def describe(self, release: str) -> str:
        return f"{self.name} {release}"

    def check_fits(self, family: Family) -> None:
        if self.axis == "cuda" and family.brings_toolkit:
            raise MistakeError(f"{family.name} brings its own toolkit: use `warpcheck bisect {family.name}`")
        if self.axis == "compiler" and family.package != self.package:
            raise MistakeError(f"the compiler is {family.name}, so it has no place among the releases of {self.name}")

    def between(self, oldest: str | None, newest: str | None, given: str | None) -> list[str]:
        """Takes in the bounds and the given release, listed or not. A path counts as newer than any release."""
        known = packages()[self.package].released
        for bound in filter(None, (oldest, newest)):
            if not VERSION.fullmatch(bound):
                raise unknown(f"version of {self.name}", bound, known)
        named = [release for release in (oldest, newest, given) if release]
        versions = sorted({*known, *filter(VERSION.fullmatch, named)}, key=Version)
        within = versions[versions.index(oldest or versions[0]) : versions.index(newest or versions[-1]) + 1]
        return within + ([given] if given and given not in versions else [])


PRODUCTS = {
    product.name: product
    for product in (
        Product("clang", "compiler", "clang"),
        Product("nvcc", "compiler", "cuda"),
        Product("cuda", "cuda", "cuda"),
        Product("cutlass", "cutlass", "cutlass"),
        Product("gcc", "host_compiler", "gcc"),
    )
}


def _look_along(path: Sequence[str], prober: Prober, for_fix: bool) -> Finding:
    """`path` starts with a release that fails, and leads away from it."""
    far = next(index for index in reversed(range(len(path))) if prober.state(path[index]) != State.SKIPPED)
    if prober.state(path[far]) == State.FAILS:
        found, which = ("No fix", "newest") if for_fix else ("No break", "oldest")
        return Finding(f"{found}: {prober.describe(path[far])}, the {which} that could be judged, fails", exact=False)
    boundary = find_boundary(path[: far + 1], prober)
    suspects = boundary[1:] if for_fix else boundary[-2::-1]
    return name_suspects("Fixed in" if for_fix else "Broken in", [prober.describe(release) for release in suspects])


def bisect_releases(
    subject: Subject, symptom: Symptom, product: Product, releases: list[str], given: str | None, find: str | None
) -> Iterator[Finding]:
    """`given` is the release that the user says fails, if any."""

    def attempt(release: str) -> Result:
        config = subject.config(**{product.axis: product.spec(release)})
        product.check_fits(config.family)
        return subject.run(subject.job(config))

    if len(releases) < 2 or (given and given not in releases):
        raise SetupError(f"give two releases or more, oldest first, with the failing one among them, not {releases}")
    prober = Prober(attempt, symptom, product.describe)
    ends = [releases[0], releases[-1]] if find == "fix" else [releases[-1], releases[0]]
    starts = [[given]] if given else [ends, *([release] for release in releases[-2:0:-1])]
    anchor = next(filter(None, map(prober.follow, starts)), None)
    if not anchor:
        if all(prober.state(release) == State.SKIPPED for start in starts for release in start):
            raise SetupError("no release passes or shows the failure")
        yield Finding(f"The failure does not show in {prober.describe(given) if given else 'any release'}", exact=False)
        return
    index = releases.index(anchor)
    if find != "fix":
        yield _look_along(releases[index::-1], prober, for_fix=False)
    if find != "break":
        yield _look_along(releases[index:], prober, for_fix=True)
