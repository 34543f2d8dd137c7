"""Compares two inspections. Kernels are matched by name, whichever file holds them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from warpcheck.console import out, printable
from warpcheck.errors import SetupError
from warpcheck.inspection.records import Inspection, is_inspection, read_inspection

# For each target, such as "sm_80 PTX", the classes in each copy: several files may hold one template's instance.
Copies = dict[str, list[set[str]]]


def _by_name(inspection: Inspection) -> dict[str, Copies]:
    kernels: defaultdict[str, Copies] = defaultdict(dict)
    for kernel in inspection.kernels:
        kernels[kernel.name].setdefault(f"{kernel.arch} {kernel.code}", []).append(set(kernel.classes))
    return dict(kernels)


def _lost_classes(old: list[set[str]], new: list[set[str]]) -> set[str]:
    """One copy without a class is a loss where every copy had it, since the linker may pick that one."""
    return (set.union(*old) - set.union(*new)) | (set.intersection(*old) - set.intersection(*new))


def _targets(kernels: dict[str, Copies]) -> set[str]:
    return {target for copies in kernels.values() for target in copies}


def find_losses(old: Inspection, new: Inspection) -> Iterator[str]:
    """An architecture that has gone altogether is named once, not for each kernel."""
    before, after = _by_name(old), _by_name(new)
    remaining = _targets(after)
    yield from (f"architecture {target}" for target in sorted(_targets(before) - remaining))
    for name, copies in before.items():
        if name not in after:
            yield f"kernel {name}"
            continue
        for target, classes in copies.items():
            if target not in after[name]:
                yield from [f"{target} of {name}"] if target in remaining else []
            elif lost := _lost_classes(classes, after[name][target]):
                yield f"{', '.join(sorted(lost))} in {target} of {name}"


def diff_inspections(old_path: Path, new_path: Path) -> int:
    """Prints what has gone and what is new. Returns the exit status."""
    if strays := [path for path in (old_path, new_path) if path.exists() and not is_inspection(path)]:
        raise SetupError(f"{strays[0]} was not written by `warpcheck inspect`, as the other file was")
    old, new = read_inspection(old_path), read_inspection(new_path)
    if not old.kernels:
        raise SetupError(f"{old_path} lists no kernel, so there is nothing to compare")
    losses, gains = list(find_losses(old, new)), list(find_losses(new, old))
    for gain in gains:
        out.print(printable(f"new:  {gain}"))
    for loss in losses:
        out.print(printable(f"gone: {loss}"), style="bold red")
    out.print(f"{len(losses)} gone, {len(gains)} new.")
    return 1 if losses else 0
