"""A matrix chooses configurations. Options replace its axes; below the options, so do CMake's variables."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator

from warpcheck.console import note
from warpcheck.errors import SetupError, unknown
from warpcheck.files import Strings, Table, as_list, read_toml
from warpcheck.paths import COMPILERS
from warpcheck.toolchains.prefixes import split_prefixes

_VARIABLES = {"CUDACXX": "compiler", "CUDAHOSTCXX": "host_compiler", "CUDAFLAGS": "extra_flags", "CUDAARCHS": "arch"}
_STANDARD_LIBRARIES = ("libstdc++", "libc++", "platform")


class Matrix(Table):
    """Each key is an axis, named after its option. An axis that a file leaves out is that of `quick`."""

    # An inner list holds alternatives, of which the first that can build an empty kernel is taken.
    compiler: Annotated[list[Strings], BeforeValidator(as_list)] = []
    arch: Strings = []
    flags: Strings = []
    cuda: Strings = []
    ptxas: Strings = []
    cutlass: Strings = []
    host_compiler: Strings = []
    stdlib: Strings = []
    std: Strings = []
    extra_flags: Strings = []
    combine: Literal["product", "pairs"] = "product"


AXES = tuple(name for name in Matrix.model_fields if name != "combine")


def split_flags(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise SetupError(f"cannot split the flags {text!r}: {error}") from None


def _beside(file: Path, spec: str) -> str:
    """A relative path in a matrix file starts from that file."""
    return str(file.parent / Path(spec).expanduser()) if "/" in spec else spec


def _read(name: str) -> dict[str, object]:
    named = {path.stem: path for path in sorted((COMPILERS / "matrices").glob("*.toml"))}
    path = named.get(name, Path(name).absolute())
    if path.is_dir():
        raise SetupError(f"--matrix {name}: it is a folder. Name a TOML file, or one of {', '.join(named)}")
    if not path.exists():
        raise (
            SetupError(f"--matrix {name}: no such file")
            if "/" in name or "." in name
            else unknown("matrix", name, named)
        )
    axes = read_toml(path, Matrix).model_dump(exclude_unset=True)
    if not axes:
        raise SetupError(f"{path} is empty: a matrix file sets at least one of {', '.join(AXES)}")
    for axis in axes.keys() & {"ptxas", "cutlass", "host_compiler"}:
        axes[axis] = [_beside(path, spec) for spec in axes[axis]]
    if "cuda" in axes:
        axes["cuda"] = [":".join(_beside(path, part) for part in split_prefixes(spec)) for spec in axes["cuda"]]
    if "compiler" in axes:
        axes["compiler"] = [[_beside(path, spec) for spec in choices] for choices in axes["compiler"]]
    for axis in ("compiler", "arch", "flags"):
        if axes.get(axis) == []:
            raise SetupError(f"{path}: {axis} is empty")
    return axes


def choose_matrix(name: str, options: Mapping[str, list[str] | None]) -> tuple[Matrix, set[str]]:
    """Also returns the axes that the user chose, which unlike our defaults must be there."""
    given = {axis: values for axis in AXES if (values := options.get(axis))}
    for variable, axis in _VARIABLES.items():
        if axis not in given and (value := os.environ.get(variable, "").strip()):
            note(f"Using {variable}={value}")
            given[axis] = [value]
    from_file = _read(name)
    chosen = set(given) | (set() if name == "quick" else set(from_file))
    matrix = Matrix.model_validate({**_read("quick"), **from_file, **given})
    if strays := set(matrix.stdlib).difference(["", *_STANDARD_LIBRARIES]):  # or the compiler would be blamed
        raise unknown("C++ library", min(strays), _STANDARD_LIBRARIES)
    if any("" in choices for choices in matrix.compiler):
        raise SetupError("a compiler's name is empty")
    return matrix, chosen
