"""Most of a small clang compile goes on the CUDA headers that it includes by itself. Those are precompiled once for
each configuration. Nothing else is, so that a missing #include still shows."""

import tempfile
import threading
from collections import defaultdict
from pathlib import Path

from warpcheck import process
from warpcheck.toolchains.config import Config

_STEM = "warpcheck-precompiled"


def is_precompiled(path: str) -> bool:
    return path.endswith((f"/{_STEM}.cu", f"/{_STEM}.pch"))


class PrecompiledHeaders:
    def __init__(self, folder: Path, timeout: float) -> None:
        self._folder = folder
        self._timeout = timeout
        self._made: dict[Config, list[str]] = {}
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def arguments(self, config: Config) -> list[str]:
        """What a compile adds in order to use them; nothing, where they cannot be made without a word."""
        with self._locks[config.id]:
            if config not in self._made:
                self._made[config] = self._make(config) if config.family.precompile else []
            return self._made[config]

    def _make(self, config: Config) -> list[str]:
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        source, header = folder / f"{_STEM}.cu", folder / f"{_STEM}.pch"
        source.touch()
        finished = process.run(config.device_command([*config.family.precompile, source, "-o", header]), self._timeout)
        return [] if finished.status or finished.output else [*config.family.use_precompiled, str(header)]
