"""Architecture names, in all the ways that people and CMake spell them, and ranges of them."""

import re
from collections.abc import Collection
from typing import Literal

from warpcheck.errors import SetupError, unknown

Target = Literal["nvidia", "amd"]

_NVIDIA = re.compile(r"(?:sm|compute)?[_-]?(\d+)\.?(\d)([af]?)(?:-real|-virtual|\+ptx)?")
_RANGE = re.compile(r"(sm_?\d+)(?:\+|-(sm_?\d+))")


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
        if name not in known:
            raise unknown("architecture", name, known)
    return names


def _capability(name: str) -> int | None:
    found = _NVIDIA.fullmatch(name)
    return int(found[1] + found[2]) if found else None


def check_pattern(pattern: str) -> str:
    pattern = pattern.strip().lower()
    if not (_RANGE.fullmatch(pattern) or _NVIDIA.fullmatch(pattern) or re.fullmatch(r"gfx[0-9a-f]+", pattern)):
        raise SetupError(f"{pattern!r} is no architecture: write sm_90a, sm_80+ or sm_70-sm_90")
    return pattern


def matches(arch: str, pattern: str) -> bool:
    """`sm_80+` and `sm_70-sm_90` take in the suffixed names too. Any other pattern is one architecture."""
    bounds, capability = _RANGE.fullmatch(pattern), _capability(arch)
    if not bounds or capability is None:
        return arch == canonical(pattern)
    return (_capability(bounds[1]) or 0) <= capability <= (_capability(bounds[2] or arch) or 0)
