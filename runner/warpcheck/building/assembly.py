"""Finds one kernel, and what it uses, in a file of PTX or AMD assembly. This is for people to read and compare:
verdicts rest on the executors' parsers."""

import re
from collections.abc import Iterator
from pathlib import Path

from warpcheck import process
from warpcheck.building.step import DEFAULT_TIMEOUT
from warpcheck.toolchains.config import Config

_PTX_FUNCTION = re.compile(
    r"^(?:\.\w+ +)*\.(?:entry|func)\s+(?:\([^)]*\)\s*)?(?P<name>[\w$]+)[^;{]*^\{\n"
    r"(?>\t// begin inline asm.*?// end inline asm\n|[^\n]*\n)*?\}$",  # a brace in inline assembly ends no function
    re.MULTILINE | re.DOTALL,
)
_AMD_FUNCTION = re.compile(r"^(?P<name>[A-Za-z_][\w$]*):[^\n]*; @.*?^\.Lfunc_end\d+:", re.MULTILINE | re.DOTALL)
_NOISE = re.compile(r"\s*(//|(?<!\S);).*|^\s*\.(loc|file|cfi_\w+)\b.*|^\S*(tmp|func_begin|func_end)\d+:")
# These are numbered through the whole file, so they depend on which other kernels were built.
_NUMBERED = re.compile(r"(\$L__BB|\.LBB)\d+_\d+|(__local_depot|prototype_)\d+")

_PTXAS_RESOURCES = {
    "registers": r"Used (\d+) registers",
    "bytes of spill stores": r"(\d+) bytes spill stores",
    "bytes of spill loads": r"(\d+) bytes spill loads",
    "bytes of stack": r"(\d+) bytes stack frame",
}
_AMD_RESOURCES = {
    "vector registers": r"\.vgpr_count:\s*(\d+)",
    "scalar registers": r"\.sgpr_count:\s*(\d+)",
    "vector spills": r"\.vgpr_spill_count:\s*(\d+)",
    "scalar spills": r"\.sgpr_spill_count:\s*(\d+)",
    "bytes of stack": r"\.private_segment_fixed_size:\s*(\d+)",
}


class Assembly:
    def __init__(self, path: Path) -> None:
        pattern = _PTX_FUNCTION if path.suffix == ".ptx" else _AMD_FUNCTION
        self.functions = {found["name"]: found[0] for found in pattern.finditer(path.read_text(errors="replace"))}

    def code_of(self, symbol: str) -> str:
        """The kernel, then each function that it can call."""
        reached = [symbol] if symbol in self.functions else []
        for name in reached:
            words = dict.fromkeys(re.findall(r"[\w$]+", self.functions[name]))
            reached += [word for word in words if word in self.functions and word not in reached]
        return "\n\n".join(self.functions[name] for name in reached)


def comparable(code: str) -> list[str]:
    """Its lines, less comments, spacing and debug records, and with labels numbered afresh."""
    numbers: dict[str, int] = {}
    code = _NUMBERED.sub(lambda found: f"{found[1] or found[2]}{numbers.setdefault(found[0], len(numbers))}", code)
    lines = (" ".join(_NOISE.sub("", line).split()) for line in code.splitlines())
    return [line for line in lines if line]


def _amounts(text: str, patterns: dict[str, str]) -> dict[str, int]:
    return {name: int(found[1]) for name, pattern in patterns.items() if (found := re.search(pattern, text))}


def resources(config: Config, assembly: Path) -> Iterator[tuple[str, dict[str, int]]]:
    """Yields each kernel's symbol with its registers and spills. Only ptxas knows those of PTX, and only if asked."""
    if config.family.target == "amd":
        for entry in assembly.read_text(errors="replace").partition("amdhsa.kernels:")[2].split("\n  - "):
            if found := re.search(r"\.symbol:\s*(\S+)\.kd", entry):
                yield found[1], _amounts(entry, _AMD_RESOURCES)
        return
    said = process.run([*config.assemble_command(assembly, Path("/dev/null")), "-v"], DEFAULT_TIMEOUT).output
    for entry in said.split("Compiling entry function '")[1:]:
        yield entry.partition("'")[0], _amounts(entry, _PTXAS_RESOURCES)
