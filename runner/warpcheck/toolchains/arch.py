"""Architecture names, in all the ways that people and CMake spell them, and ranges of them."""

import re
from collections.abc import Collection
from typing import Literal

from warpcheck.errors import SetupError, unknown

Target = Literal["nvidia", "amd"]

_NVIDIA = re.compile(r"(?:sm|compute)?[_-]?(\d+)\.?(\d)([af]?)(?:-real|-virtual|\+ptx)?")
_FAMILY = re.compile(r"(sm_?\d+)f\+")
_RANGE = re.compile(r"((?:sm_?)?\d+\.?\d)(?:\+|-((?:sm_?)?\d+\.?\d))")
_BEFORE_VOLTA = range(30, 70)


def canonical(name: str) -> str:
    name = name.strip().lower()
    found = _NVIDIA.fullmatch(name)
    return "sm_" + "".join(found.groups()) if found else name


def target_of(name: str) -> Target:
    return "amd" if name.startswith("gfx") else "nvidia"


def wave_size(name: str) -> int:
    return 64 if name.startswith("gfx9") else 32


def parse_list(text: str, known: Collection[str]) -> list[str]:
    names = [canonical(name) for name in re.split(r"[,;\s]+", text) if name]
    if not names:
        raise SetupError("the list of architectures is empty")
    for name in names:
        if capability_of(name) in _BEFORE_VOLTA:
            raise SetupError(f"{name} is too old: warpcheck's kernels need sm_70 or later")
        if name not in known:
            raise unknown("architecture", name, known)
    return names


def capability_of(name: str) -> int | None:
    found = _NVIDIA.fullmatch(name)
    return int(found[1] + found[2]) if found else None


def _family_of(capability: int) -> int:
    return 11 if capability == 101 else capability // 10  # sm_101 is the old name of sm_110


def check_pattern(pattern: str) -> str:
    pattern = pattern.strip().lower()
    if not any(re.fullmatch(form, pattern) for form in (_RANGE, _FAMILY, _NVIDIA, r"gfx[0-9a-f]+")):
        raise SetupError(f"{pattern!r} is no architecture: write sm_90a, sm_80+ or sm_70-sm_90")
    return pattern


def matches(arch: str, pattern: str) -> bool:
    """`sm_80+` and `sm_70-sm_90` take in the suffixed names too. `sm_100f+` is the manual's "sm_100f or higher in
    the same family". Any other pattern is one architecture."""
    bounds, family, capability = _RANGE.fullmatch(pattern), _FAMILY.fullmatch(pattern), capability_of(arch)
    if family and capability:
        first = capability_of(family[1]) or 0
        return arch.endswith(("a", "f")) and first <= capability and _family_of(first) == _family_of(capability)
    if not bounds or capability is None:
        return arch == canonical(pattern)
    return (capability_of(bounds[1]) or 0) <= capability <= (capability_of(bounds[2] or arch) or 0)
