"""Writes expected/h100-digests.txt from the sm_90a results of a bundle that ran on an H100.

Usage: .venv/bin/python scripts/record_digests.py RESULTS.json... > expected/h100-digests.txt
"""

import sys
from pathlib import Path

from warpcheck.results import Verdict, read_results

NO_OUTPUT = "0" * 16  # every element is approximate, in a way that nobody has published


def main() -> None:
    digests: dict[str, str | None] = {}
    for path in sys.argv[1:]:
        for result in read_results(Path(path)).results:
            if "sm_90a" not in result.config or result.digest in (None, NO_OUTPUT) or result.verdict != Verdict.PASS:
                continue
            if "H100" not in (result.ran_on or ""):
                sys.exit(f"{path}: {result.case} ran on {result.ran_on}, not on an H100")
            if digests.setdefault(result.case, result.digest) != result.digest:
                sys.exit(f"{path}: {result.case} is not deterministic: {result.config} gives another digest")
    print("# Digests of each case's outputs on an H100. They test the CPU executor, never a compiler.")
    for case, digest in sorted(digests.items()):
        print(case, digest)


main()
