"""Says whose fault a failure is, and on what evidence: the stage that it reached, what the same code did elsewhere,
and what other compilers made of the same source."""

import re
from collections import defaultdict
from collections.abc import Hashable

from warpcheck.results import BLAMES_TOOLCHAIN, GOES_WRONG, WORKS, Blame, ConfigRecord, Result, Results, Verdict

_ASSEMBLER_BROKE = re.compile(r"crashed|internal|segmentation fault|did not end", re.IGNORECASE)

Peer = tuple[ConfigRecord, Result]


def _in_assembly(result: Result) -> Blame:
    if result.verdict == Verdict.DISABLED:
        return Blame(party="the assembler", evidence="the instruction is in its input, but not in its output")
    if _ASSEMBLER_BROKE.search(result.detail):
        return Blame(party="the assembler", evidence="it broke down on the emitted code")
    return Blame(party="the compiler", evidence="the assembler refuses the code that it emitted")


def _below_the_ptx(result: Result) -> Blame:
    evidence = f"the same PTX is right on the CPU and wrong on {result.ran_on}"
    if result.without_ptxas_optimiser in WORKS:
        return Blame(party="ptxas", evidence=f"{evidence}, where it is right with -Xptxas -O0")
    if result.without_ptxas_optimiser in GOES_WRONG:
        evidence += ", with -Xptxas -O0 too"
    return Blame(party="ptxas or the driver", evidence=evidence)


def _in_compiler(result: Result, peers: list[Peer]) -> Blame:
    if result.on_gpu:
        evidence = f"its code is wrong on the CPU and on {result.ran_on}"
    elif result.ran_on:
        evidence = "its code is wrong on the CPU, where the assembler and the driver play no part"
    else:
        evidence = "its code lacks what it should hold" if result.verdict == Verdict.DISABLED else "the build fails"
    right = next((config.id for config, peer in peers if peer.verdict in WORKS), None)
    evidence += f"; the case passes in {right}" if right else "; no other compiler passed it in this run"
    if result.family == "cutlass":  # which has other code for each compiler
        return Blame(party="the compiler or the library", evidence=evidence)
    return Blame(party="the compiler" if right else "the compiler or the source", evidence=evidence)


def _blame(result: Result, peers: list[Peer]) -> Blame:
    if result.family == "toolchain":
        return Blame(party="the toolchain or its set-up", evidence="it builds nothing; `warpcheck doctor` may say why")
    if result.stage == "assemble":
        return _in_assembly(result)
    if result.on_cpu in WORKS:
        return _below_the_ptx(result)
    if result.on_gpu and result.on_cpu not in GOES_WRONG:
        return Blame(party="the compiler, ptxas or the driver", evidence="there is no verdict from the CPU to tell")
    families = sorted({config.compiler for config, _ in peers})
    if len(families) > 1 and all(peer.verdict in GOES_WRONG and peer.stage == result.stage for _, peer in peers):
        return Blame(party="the library or the test", evidence=f"it fails under every compiler: {', '.join(families)}")
    return _in_compiler(result, peers)


def assign_blame(results: Results) -> None:
    """Leaves out a flaky failure, since a second run that passes is no evidence about the first."""
    configs = {config.id: config for config in results.configs}

    def subject(result: Result) -> Hashable:
        return result.case, configs[result.config].arch, configs[result.config].cutlass

    failures = [one for one in results.results if one.verdict in BLAMES_TOOLCHAIN and one.stage and not one.flaky]
    failed_cases = {result.case for result in failures}
    peers: defaultdict[Hashable, list[Peer]] = defaultdict(list)
    for result in results.results:
        if result.case in failed_cases and (result.verdict in WORKS or result.verdict in GOES_WRONG):
            peers[subject(result)].append((configs[result.config], result))
    for result in failures:
        result.blame = _blame(result, peers[subject(result)])
