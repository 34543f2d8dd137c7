"""Prints the runner's dependencies, for a build folder's own environment."""

import sys
import tomllib
from pathlib import Path

print(*tomllib.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["project"]["dependencies"], sep="\n")
