"""Turns a matrix into configurations: finds or fetches each toolchain, tries it on an empty kernel, and names it."""

import re
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from warpcheck import process
from warpcheck.building.device import DeviceBuild
from warpcheck.building.identity import compiler_identity
from warpcheck.building.step import Failure
from warpcheck.console import note
from warpcheck.errors import SetupError
from warpcheck.paths import KERNELS
from warpcheck.toolchains import arch
from warpcheck.toolchains.compiler import (
    Compiler,
    find_compiler,
    find_host_compiler,
    find_ptxas,
    has_back_end,
    own_toolkit,
)
from warpcheck.toolchains.condition import architectures, missing_back_end
from warpcheck.toolchains.config import Config, Toolchain
from warpcheck.toolchains.family import families, family_for, parse_flags
from warpcheck.toolchains.fetch import FetchOnMainThread, NotInstalled, split_spec
from warpcheck.toolchains.libraries import (
    NO_TOOLKIT,
    Cutlass,
    declared_toolkit,
    find_cutlass,
    find_toolkit,
    local_toolkit_paths,
)
from warpcheck.toolchains.linker import find_linker
from warpcheck.toolchains.matrix import Matrix, split_flags
from warpcheck.toolchains.pairwise import cover_pairs

DEFAULT_TOOLKIT = "12.9"  # the newest that every supported clang accepts
DEFAULT_HOST_COMPILER = "gcc@13"  # the newest that every supported nvcc accepts


@dataclass(frozen=True)
class Selection:
    configs: list[Config]
    probe: Callable[[Toolchain], Failure | None]  # tries an empty kernel, the first time that it is asked

    @property
    def broken(self) -> dict[Toolchain, Failure]:
        return {config.toolchain: failure for config in self.configs if (failure := self.probe(config.toolchain))}


@dataclass(frozen=True)
class _Wish:
    """One point on the toolchain axes, where an empty value leaves the choice to us."""

    cuda: str
    ptxas: str
    host_compiler: str
    stdlib: str
    std: str
    extra_flags: str


@dataclass
class _Resolver:
    archs: list[str]
    archs_chosen: bool  # by the user, so what they need must be there
    fetch: bool
    timeout: float | None
    probed: dict[Toolchain, Failure | None] = field(default_factory=dict)
    passed_over: set[Path] = field(default_factory=set)

    @property
    def targets(self) -> list[arch.Target]:
        return list(dict.fromkeys(map(arch.target_of, self.archs)))

    def archs_of(self, toolchain: Toolchain) -> list[str]:
        return [name for name in self.archs if arch.target_of(name) == toolchain.compiler.family.target]

    def first_buildable(self, toolchain: Toolchain) -> Config | None:
        configs = (Config("", toolchain, name, ()) for name in self.archs_of(toolchain))
        return next((config for config in configs if not missing_back_end(config)), None)

    def probe(self, toolchain: Toolchain) -> Failure | None:
        toolchain = replace(toolchain, cutlass=None)
        if toolchain not in self.probed:
            config = self.first_buildable(toolchain)
            with tempfile.TemporaryDirectory(prefix="warpcheck-") as folder:
                source, stem = KERNELS / "empty.cu", Path(folder, "empty")
                self.probed[toolchain] = DeviceBuild(config, source, stem, self.timeout).run() if config else None
        return self.probed[toolchain]

    def toolkit_specs(self, compiler: Compiler, wish: _Wish) -> list[str]:
        if wish.cuda:
            return [wish.cuda]
        local = local_toolkit_paths()
        # A named release gets a named toolkit, so that it gives the same verdicts on every machine.
        return [DEFAULT_TOOLKIT, *local] if split_spec(compiler.spec) else [*local, DEFAULT_TOOLKIT]

    def candidates(self, compiler: Compiler, wish: _Wish) -> Iterator[Toolchain | SetupError]:
        """The ways to complete a compiler, best first. Nothing is fetched until the ways before it have failed."""
        host = find_host_compiler(wish.host_compiler, self.fetch) if wish.host_compiler else None
        ptxas = find_ptxas(wish.ptxas, self.fetch) if wish.ptxas else None
        for spec in [None] if compiler.family.brings_toolkit else self.toolkit_specs(compiler, wish):
            reason = "it cannot build an empty kernel with that toolkit"
            try:
                toolkit = find_toolkit(spec, self.fetch, ptxas) if spec else own_toolkit(compiler, wish.cuda, ptxas)
                toolchain = Toolchain(
                    compiler, toolkit, None, host, wish.stdlib or None, wish.std, split_flags(wish.extra_flags)
                )
                yield toolchain
                failure, trouble = self.probe(toolchain), compiler.family.host_trouble
                if not host and failure and trouble and re.search(trouble, failure.detail):
                    yield replace(toolchain, host_compiler=find_host_compiler(DEFAULT_HOST_COMPILER, self.fetch))
            except SetupError as error:
                yield error
                reason = str(error)
            if not wish.cuda and spec == declared_toolkit():
                note(f"Passing over CUDAToolkit_ROOT for {compiler.path}: {reason}")

    def with_linker(self, compiler: Compiler, wish: _Wish) -> Toolchain:
        toolchain = Toolchain(compiler, NO_TOOLKIT, std=wish.std, extra_flags=split_flags(wish.extra_flags))
        try:
            return replace(toolchain, toolkit=find_linker(compiler, self.fetch))
        except SetupError as error:
            if self.archs_chosen:
                raise
            return replace(toolchain, lack=f"a linker: {error}")

    def complete(self, compiler: Compiler, wish: _Wish) -> Toolchain:
        """The first way that works, or else the first there is."""
        if not has_back_end(compiler):
            return Toolchain(
                compiler, NO_TOOLKIT, lack=f"a back end that this {compiler.family.name} was built without"
            )
        if compiler.family.target == "amd":
            return self.with_linker(compiler, wish)
        tried, only_one_way = [], wish.cuda and not compiler.family.brings_toolkit
        for candidate in self.candidates(compiler, wish):
            if isinstance(candidate, Toolchain) and (only_one_way or not self.probe(candidate)):
                return candidate
            tried.append(candidate)
        best = next((candidate for candidate in tried if isinstance(candidate, Toolchain)), tried[-1])
        if isinstance(best, SetupError):
            raise best
        return best

    def toolchains(self, spec: str, wish: _Wish) -> list[Toolchain]:
        """One for each target that the compiler serves. A release that serves none is not fetched."""
        named = families().get((split_spec(spec) or [""])[0])
        if named and not any(family_for(named, target) for target in self.targets):
            return []
        compiler = find_compiler(spec, self.fetch)
        served = (family_for(compiler.family, target) for target in self.targets)
        return [self.complete(replace(compiler, family=family), wish) for family in served if family]

    def first_that_works(self, alternatives: list[str], wish: _Wish) -> list[Toolchain]:
        for spec in alternatives[:-1]:
            try:
                toolchains = self.toolchains(spec, wish)
            except SetupError:
                continue
            too_old = any(not chain.lack and not self.first_buildable(chain) for chain in toolchains)
            if not too_old and not any(map(self.probe, toolchains)):
                return toolchains
            if (path := toolchains[0].compiler.path) not in self.passed_over:
                self.passed_over.add(path)
                note(f"Passing over {path}, which cannot build an empty kernel for these targets")
        return self.toolchains(alternatives[-1], wish)

    def each_that_works(self, wanted: list[tuple[list[str], _Wish]], threads: int) -> Iterator[Toolchain]:
        """Several are tried side by side, since each may cost a compile."""
        if threads == 1 or len(wanted) == 1:
            yield from (toolchain for one in wanted for toolchain in self.first_that_works(*one))
            return
        with process.thread_pool(threads) as pool:
            tries = [pool.submit(self.first_that_works, *one) for one in wanted]
            wait(tries)
        for one, tried in zip(wanted, tries, strict=True):
            needs_download = isinstance(tried.exception(), FetchOnMainThread)
            yield from self.first_that_works(*one) if needs_download else tried.result()


def _find_cutlasses(specs: list[str], fetch: bool, required: bool) -> list[Cutlass | None]:
    try:
        return [find_cutlass(spec, fetch) for spec in specs] or [None]
    except NotInstalled as error:
        if required:
            raise
        note(f"Without CUTLASS, its cases are UNSUPPORTED: {error}")
        return [None]


def _label(toolchain: Toolchain, peers: list[Toolchain]) -> str:
    """Spells out the toolkit, and whichever other axes vary in this run."""
    compiler = toolchain.compiler
    own = compiler.family.brings_toolkit
    parts = [f"{compiler.family.name}-{compiler.version if own else compiler.version.major}"]
    if not own and toolchain.cuda_version:
        parts.append(f"cuda-{toolchain.toolkit.version}")
    if toolchain.toolkit.other_ptxas:
        parts.append(f"ptxas-{toolchain.ptxas_version}")
    others = {
        "cutlass": toolchain.cutlass and f"cutlass-{toolchain.cutlass.version}",
        "std": toolchain.std,
        "stdlib": toolchain.stdlib,
    }
    peers = [peer for peer in peers if peer.compiler.family.target == compiler.family.target]
    parts += [text for axis, text in others.items() if text and len({getattr(peer, axis) for peer in peers}) > 1]
    return ",".join(parts)


def _labels(toolchains: list[Toolchain]) -> dict[Toolchain, str]:
    plain = [_label(toolchain, toolchains) for toolchain in toolchains]
    return {
        toolchain: label if plain.count(label) == 1 else f"{label},{plain[: index + 1].count(label)}"
        for index, (toolchain, label) in enumerate(zip(toolchains, plain, strict=True))
    }


def _check_standard(name: str) -> str:
    standard = re.sub(r"^(?=\d)", "c++", name.strip().lower())
    if not re.fullmatch(r"(c|gnu)\+\+(17|2[0-9a-c])", standard):
        raise SetupError(f"--std {name}: the kernels need c++17, c++20 or later")
    return standard


def resolve(matrix: Matrix, chosen: set[str], fetch: bool, timeout: float | None, threads: int = 1) -> Selection:
    compiler_identity.cache_clear()  # a bisection may have rebuilt the compiler since
    archs = list(dict.fromkeys(name for text in matrix.arch for name in arch.parse_list(text, architectures())))
    flag_sets = list(dict.fromkeys(parse_flags(names) for text in matrix.flags for names in text.split(",")))
    wishes = [
        _Wish(*values)
        for values in product(
            matrix.cuda or [""],
            matrix.ptxas or [""],
            matrix.host_compiler or [""],
            matrix.stdlib or [""],
            [_check_standard(name) for name in matrix.std] or [Toolchain.std],
            matrix.extra_flags or [""],
        )
    ]
    resolver = _Resolver(archs, "arch" in chosen, fetch, timeout)
    bare = dict.fromkeys(resolver.each_that_works(list(product(matrix.compiler, wishes)), threads))
    if not bare:
        raise SetupError(f"none of the compilers builds for {', '.join(archs)}: AMD's architectures need clang")
    with_cuda = any(chain.cuda_version for chain in bare)
    cutlasses = _find_cutlasses(matrix.cutlass if with_cuda else [], fetch, "cutlass" in chosen)
    complete = (
        replace(chain, cutlass=cutlass if chain.cuda_version else None) for chain in bare for cutlass in cutlasses
    )

    labels = _labels(list(dict.fromkeys(complete)))
    configs = [
        Config(f"{label}/{name}/{'+'.join(flags)}", toolchain, name, flags)
        for toolchain, label in labels.items()
        for name, flags in product(resolver.archs_of(toolchain), flag_sets)
    ]
    if matrix.combine == "pairs":
        configs = cover_pairs(configs)
    return Selection(configs, resolver.probe)
