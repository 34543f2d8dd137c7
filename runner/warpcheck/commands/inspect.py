"""List the tensor instructions in each kernel of built objects, libraries and programs, without running anything.
`warpcheck diff` compares two of the files that --json writes."""

from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict
from pathlib import Path

from warpcheck.console import note, printable
from warpcheck.errors import SetupError, unknown
from warpcheck.files import require_writable
from warpcheck.inspection.records import Inspection, Kernel
from warpcheck.inspection.scan import find_cuobjdump, scan
from warpcheck.toolchains.arch import canonical, capability_of
from warpcheck.toolchains.condition import architectures

_DUMP_OPTIONS = {"ptx": ["-ptx"], "machine": ["-sass", "-symbols"]}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every kernel")
    parser.add_argument("--arch", metavar="A", help="read only this architecture's code")
    parser.add_argument("--only", choices=_DUMP_OPTIONS, help="read one kind of code; machine code is slow to read")
    parser.add_argument("--cuda", metavar="SPEC", help="whose cuobjdump to use: a path or 12.9")
    parser.add_argument("--fetch", action="store_true", help="install that toolkit from conda-forge if it is missing")


def _architecture(text: str) -> str:
    """A library may hold code for one that the suite is not built for."""
    if not capability_of(canonical(text)):
        raise unknown("architecture", text, architectures())
    return canonical(text)


def _print_kernels(kernels: list[Kernel]) -> None:
    by_name = defaultdict(list)
    for kernel in kernels:
        counts = ", ".join(f"{count} {instruction}" for instruction, count in kernel.instructions.items())
        by_name[kernel.name].append(f"  {kernel.arch} {kernel.code}: {counts or 'no tensor instruction'}")
    for name, lines in by_name.items():
        print(printable("\n".join([name, *dict.fromkeys(lines)])))
    with_tensor = {kernel.name for kernel in kernels if kernel.classes}
    classes = Counter(name for _, name in {(kernel.name, name) for kernel in kernels for name in kernel.classes})
    tally = ", ".join(f"{count} with {name}" for name, count in sorted(classes.items()))
    print(f"\n{len(with_tensor)} of {len(by_name)} kernels hold tensor instructions{': ' if tally else ''}{tally}.")


def execute(arguments: Namespace) -> int:
    for path in arguments.files:
        if not path.is_file():
            raise SetupError(f"{path}: {'it is a folder' if path.is_dir() else 'no such file'}")
        if arguments.json and path.resolve() == arguments.json.resolve():
            raise SetupError(f"--json would overwrite {path}")
    if arguments.json:
        require_writable(arguments.json)
    cuobjdump = find_cuobjdump(arguments.cuda, arguments.fetch)
    options = [word for kind, words in _DUMP_OPTIONS.items() if arguments.only in (None, kind) for word in words]
    options += ["-arch", _architecture(arguments.arch)] if arguments.arch else []
    narrowed = "".join(f" with --{name} {value}" for name in ("arch", "only") if (value := vars(arguments)[name]))

    kernels = []
    for path in arguments.files:
        found = scan(cuobjdump, path, options)
        if not found:
            note(f"{path} holds no kernel{narrowed}")
        kernels += found
    if not kernels:
        raise SetupError("nothing was inspected")
    if arguments.json:
        Inspection(kind="inspection", format=1, kernels=kernels).write(arguments.json)
    _print_kernels(kernels)
    return 0
