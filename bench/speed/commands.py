"""Times the commands that build nothing, on small and large inputs."""

import json
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from speed.timing import best_of, timed
from warpcheck.paths import PROGRAMS, own_command
from warpcheck.toolchains.config import Config

SIZES = (500, 50_000, 500_000)


def _time(label: str, *words: str | Path) -> None:
    print(f"{label}: {best_of(lambda: timed([*own_command(), *words]))}", flush=True)


def _lines(sample: Path, count: int) -> Iterator[str]:
    """A real run's results, again and again under new configurations. One at a time, because a child's peak memory
    starts from this process's."""
    lines = [line.rstrip(",") for line in sample.read_text().splitlines()[1:-1]]
    for index, line in enumerate(islice(cycle(lines), count)):
        result = json.loads(line)
        yield json.dumps(result | {"config": f"{result['config']},{index // len(lines)}"})


def _write_results(path: Path, sample: Path, count: int) -> None:
    with path.open("w") as file:
        file.write('{"format": 1, "configs": [], "results": [\n')
        file.writelines(f"{',' if index else ''}{line}\n" for index, line in enumerate(_lines(sample, count)))
        file.write("]}\n")


def time_commands(folder: Path, sample: Path, config: Config) -> None:
    _time("--version", "--version")
    _time("list", "list")
    for count in SIZES:
        results = folder / f"{count}.json"
        _write_results(results, sample, count)
        _time(f"merge, {count} results", "merge", results)
        for report in ("html", "junit"):
            _time(f"merge --{report}, {count} results", "merge", results, f"--{report}", folder / f"report.{report}")
        _time(f"diff, {count} results", "diff", results, results)
    for name in ("programs/device_variables", "headers/thrust"):
        program = folder / Path(name).name
        timed(config.program_command([PROGRAMS / f"{name}.cu", "-o", program]))
        _time(f"exec, {name}", "exec", program)
        _time(f"inspect, {name}", "inspect", program)
