"""Makes one self-contained file of a kernel. Our own headers and macros are expanded, but the toolkit's are not, so
the result suits any compiler: the lines that need them are hidden from the preprocessor, and put back afterwards."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from warpcheck import process
from warpcheck.errors import SetupError
from warpcheck.paths import KERNELS
from warpcheck.reproducing.layout import declarations_of, tokens_of
from warpcheck.toolchains.config import Config

_START = "WC_START_OF_SOURCE"
_OUR_CONDITION = re.compile(r"\b(WC_\w+|__HIP__|__GFX9__)\b")
_NOT_THE_NAME = re.compile(
    r"^template\s*<(?:[^<>]|<[^<>]*>)*>"
    r"|(__attribute__|__align__|__launch_bounds__|alignas)\s*\([^()]*(\([^()]*\)[^()]*)*\)"
)
_DECLARED_NAME = re.compile(r"(?:struct|class|union|using)\s+(\w+)[^(]*?[{=;]|[^({=;]*?(\w+)\s*(?:<[^(]*>\s*)?[(\[=;]")


def inlined(path: Path, folders: Sequence[Path] = (), seen: set[Path] | None = None) -> Iterator[str]:
    """Yields its lines, with each header that is named in quotes in its place, if it is beside it or in `folders`."""
    seen = set() if seen is None else seen
    text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    if path.resolve() in seen:
        return
    if re.search(r"^\s*#\s*pragma\s+once|^#ifndef (\w+)\n#define \1\b", text, re.MULTILINE):
        seen.add(path.resolve())
    for line in text.splitlines():
        quoted = re.match(r'\s*#\s*include\s*"([^"]+)"', line)
        places = [folder / quoted[1] for folder in (path.parent, *folders)] if quoted else []
        if header := next(filter(Path.is_file, places), None):
            yield from inlined(header, folders, seen)
        elif not re.match(r"\s*#\s*pragma\s+once", line):
            yield line


def _hiding_directives(lines: Iterator[str], hidden: list[str]) -> Iterator[str]:
    foreign: list[bool] = []  # for each open conditional
    for line in lines:
        directive = re.match(r"\s*#\s*(include|if|el|endif)", line)
        kind = directive[1] if directive else None
        if kind == "if":
            foreign.append(not _OUR_CONDITION.search(line))
        if kind == "include" or (kind and foreign[-1]):
            yield f"WC_HIDDEN_{len(hidden)}"
            hidden.append(line)
        else:
            yield line
        if kind == "endif":
            foreign.pop()


def expanded(source: Path, kernel: str, config: Config) -> str:
    hidden: list[str] = []
    defines = ["WC_SELECTED", f"WC_WITH_{kernel}=1"]
    if config.family.target == "amd":
        defines += ["__HIP__", *(["__GFX9__"] if config.wave_size == 64 else [])]
    host = config.expand(config.family.host_compiler) if config.toolchain.host_compiler else []
    with tempfile.TemporaryDirectory(prefix="warpcheck-") as folder:
        whole, output = Path(folder, "whole.cpp"), Path(folder, "expanded.ii")
        whole.write_text("\n".join([_START, *_hiding_directives(inlined(source, [KERNELS]), hidden), ""]))
        command = [str(config.toolchain.compiler.path), *host, *(f"-D{define}" for define in defines), "-E", str(whole)]
        finished = process.run([*command, "-o", output])
        if finished.status:
            raise SetupError(f"cannot preprocess {source}: {finished.output}")
        text = re.sub(r"^# *(line )?\d+.*", "", output.read_text().partition(_START)[2], flags=re.MULTILINE)
    return re.sub(r"WC_HIDDEN_(\d+)", lambda found: f"\n{hidden[int(found[1])]}\n", text)


def _declared_names(declaration: str) -> set[str]:
    """Empty where it cannot tell, or where the declaration can be used without being named."""
    head = _NOT_THE_NAME.sub("", declaration).strip()
    if head.startswith("enum"):
        return set(filter(str.isidentifier, tokens_of(head))) - {"enum", "class", "int", "unsigned"}
    found = _DECLARED_NAME.match(head)
    if not found or re.match(r"#|using namespace|static_assert|[^{(]*\boperator\b", head):
        return set()
    return {found[1] or found[2]}


def pruned(source: str, symbol: str) -> str:
    """Drops what the kernel does not name, directly or not. It goes by the look of the text, so try the result."""
    unused = {index: (_declared_names(text), text) for index, text in enumerate(declarations_of(source))}
    used: dict[int, str] = {}
    named = {symbol}
    while reached := [index for index, (names, _) in unused.items() if not names or names & named]:
        for index in reached:
            used[index] = unused.pop(index)[1]
            named.update(tokens_of(used[index]))
    return "".join(f"{used[index]}\n" for index in sorted(used))
