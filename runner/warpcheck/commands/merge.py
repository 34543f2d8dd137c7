"""Read results files, such as a bundle's, report them as one run, and exit as that run would."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from warpcheck.commands.outputs import add_output_options, check_outputs, deliver
from warpcheck.errors import SetupError
from warpcheck.results import ConfigRecord, Result, Results, read_results


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    add_output_options(parser)


def merge(paths: list[Path]) -> Results:
    configs: dict[str, ConfigRecord] = {}
    results: dict[tuple[str, str], Result] = {}
    incomplete = False
    for path in paths:
        part = read_results(path)
        incomplete |= part.incomplete or not part.results
        for config in part.configs:
            configs.setdefault(config.id, config)
        for result in part.results:
            if results.setdefault((result.config, result.case), result) != result:
                raise SetupError(
                    f"{path} has another result for {result.case} in {result.config} than a file before it"
                )
    return Results(format=1, configs=[*configs.values()], results=[*results.values()], incomplete=incomplete)


def execute(arguments: Namespace) -> int:
    check_outputs(arguments)
    return deliver(merge(arguments.files), arguments, [])
