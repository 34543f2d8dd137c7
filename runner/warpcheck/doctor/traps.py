"""The traps of compilers/traps.toml, and the checks that decide whether one applies."""

import re
from collections.abc import Callable
from dataclasses import replace

from warpcheck.doctor.findings import driver_version, load_library
from warpcheck.files import Table, read_toml
from warpcheck.paths import COMPILERS
from warpcheck.toolchains.condition import Condition
from warpcheck.toolchains.config import Config, Toolchain


def _has_old_driver(chain: Toolchain) -> bool:
    driver = driver_version()
    return bool(driver and chain.cuda_version and driver < chain.cuda_version)


def _has_newer_toolkit(chain: Toolchain) -> bool:
    """The compiler, and not the toolkit, is what limits the PTX version."""
    unlimited = chain.compiler.family.model_copy(update={"ptx": {}})
    return chain.ptx_version < replace(chain, compiler=replace(chain.compiler, family=unlimited)).ptx_version


_CHECKS: dict[str, Callable[[Config], object]] = {
    "environment": lambda config: config.environment,
    "newer-toolkit": lambda config: _has_newer_toolkit(config.toolchain),
    "no-cuobjdump": lambda config: config.toolchain.cuda_version and not config.toolchain.toolkit.cuobjdump,
    "no-decompressor": lambda config: not all(map(load_library, ("libzstd.so.1", "liblz4.so.1"))),
    "no-linker": lambda config: "linker" in (config.toolchain.lack or ""),
    "old-driver": lambda config: _has_old_driver(config.toolchain),
    "tools-apart": lambda config: config.toolchain.toolkit.root != config.toolchain.toolkit.tools.parent,
}


class Trap(Condition):
    when: str | None = None
    symptom: re.Pattern[str] | None = None
    handled: bool = False
    trap: str
    cure: str

    def applies(self, config: Config, complaint: str) -> bool:
        if self.unmet(config) or (self.when and not _CHECKS[self.when](config)):
            return False
        return not self.symptom or bool(self.symptom.search(complaint))


class _TrapFile(Table):
    trap: list[Trap]


def traps_of(config: Config, complaint: str) -> list[Trap]:
    """`complaint` is what a failed build said, or empty."""
    return [trap for trap in read_toml(COMPILERS / "traps.toml", _TrapFile).trap if trap.applies(config, complaint)]
