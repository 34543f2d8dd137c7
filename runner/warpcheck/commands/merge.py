"""Read results files, such as a bundle's or a run's shards, report them as one run, and exit as that run would."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from warpcheck.commands.outputs import add_output_options, outputs_from
from warpcheck.console import note
from warpcheck.errors import SetupError
from warpcheck.results import FAILS_RUN, ConfigRecord, Result, Results, read_results
from warpcheck.shards import missing_shards


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    add_output_options(parser)


def _from_both_places(*results: Result) -> Result:
    """The GPU's result stands, with the CPU's as evidence for blame, unless that would hide a failure."""
    on_cpu, on_gpu = sorted(results, key=lambda result: result.on_gpu)
    if on_gpu.verdict in FAILS_RUN:
        return replace(on_gpu, on_cpu=on_cpu.verdict)
    return on_cpu if on_cpu.verdict in FAILS_RUN else on_gpu


def merge(paths: list[Path]) -> Results:
    configs: dict[str, ConfigRecord] = {}
    results: dict[tuple[str, str], Result] = {}
    incomplete, shards = not paths, []
    for path in paths:
        part = read_results(path)
        incomplete |= part.incomplete or not (part.results or part.shard)
        shards += [part.shard] if part.shard else []
        for config in part.configs:
            configs.setdefault(config.id, config)
        for result in part.results:
            earlier = results.setdefault((result.config, result.case), result)
            if earlier.ran_on and result.ran_on and earlier.on_gpu != result.on_gpu:
                results[result.config, result.case] = _from_both_places(earlier, result)
            elif earlier != result:
                raise SetupError(
                    f"{path} has another result for {result.case} in {result.config} than a file before it"
                )
    if missing := missing_shards(shards):
        note(f"warpcheck: missing shard {', '.join(missing)}")
    merged = Results(format=1, configs=[*configs.values()], results=[*results.values()])
    merged.incomplete = incomplete or bool(missing)
    merged.sort()
    return merged


def execute(arguments: Namespace) -> int:
    return outputs_from(arguments).deliver(merge(arguments.files), [])
