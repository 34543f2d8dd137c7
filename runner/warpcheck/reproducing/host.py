"""Writes the host side of a reproducer: a main() that makes one trial's launch and checks its outputs. The worker
supplies the trial (suite/worker/trial_dump.h)."""

import math
import re
import textwrap
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from warpcheck import process
from warpcheck.errors import SetupError
from warpcheck.paths import WORKER
from warpcheck.reports.templating import render
from warpcheck.results import Result
from warpcheck.toolchains.config import Config

PASSING_OUTPUT = "ok\nexit 0\n"

_EXACT, _ANYTHING = -1, -2  # as in suite/cases/trial.h


def _wrapped(items: Iterable[str]) -> str:
    return textwrap.fill(", ".join(items), 116, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)


class _FloatFormat(BaseModel):
    exponent_bits: int
    fraction_bits: int
    last_number: int  # any greater magnitude is a NaN


class _Buffer(BaseModel):
    """It is handled in words: elements, or bytes where those are narrower."""

    name: str
    role: Literal["input", "output", "value"]
    type: str
    bits: int
    format: _FloatFormat | None = None
    initial: str
    expected: str
    tolerances: list[float]

    @property
    def word_bits(self) -> int:
        return max(8, self.bits)

    def words(self, digits: str) -> list[int]:
        data, size = bytes.fromhex(digits), self.word_bits // 8
        return [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]

    def literals(self, digits: str) -> str:
        return _wrapped(f"{word:#x}" for word in self.words(digits))

    def slack(self, fast_math: bool) -> list[float]:
        """For each word: negative where its bits must match, and infinite where anything will do. Empty if all must."""
        words, per_word = self.words(self.expected), self.word_bits // self.bits
        tolerances = [math.inf if tolerance == _ANYTHING else tolerance for tolerance in self.tolerances]
        slack = [max(tolerances[i * per_word : (i + 1) * per_word], default=_EXACT) for i in range(len(words))]
        if self.format and per_word == 1:
            magnitudes = (word & ((1 << self.format.exponent_bits + self.format.fraction_bits) - 1) for word in words)
            free = (magnitude > self.format.last_number or (fast_math and not magnitude) for magnitude in magnitudes)
            slack = [max(0, allowed) if is_free else allowed for allowed, is_free in zip(slack, free, strict=True)]
        return slack if max(slack) >= 0 else []


class _Trial(BaseModel):
    grid: list[int]
    block: list[int]
    cluster: list[int]
    shared_bytes: int
    any_order: bool  # its outputs are sorted before they are compared
    buffers: list[_Buffer]


def failing_trial_index(failure: Result) -> int:
    numbered = re.search(r"\btrial (\d+)", failure.detail)
    return int(numbered[1]) if numbered else 0


def _failing_trial(failure: Result, config: Config, focus: str | None) -> _Trial:
    arguments = [failure.case, failing_trial_index(failure), config.wave_size, int(config.fast_math)]
    arguments += [focus] if focus else []
    return _Trial.model_validate_json(process.run([WORKER, "trial", *map(str, arguments)], limit=None).output)


def host_code(failure: Result, config: Config, symbol: str, focus: str | None) -> str:
    trial = _failing_trial(failure, config, focus)
    if trial.any_order and failure.stage == "compare":
        raise SetupError("its outputs may come in any order, which only warpcheck allows for")
    clobbered = failure.wrong and failure.wrong.buffer
    checked = [
        buffer
        for buffer in trial.buffers
        if buffer.name == clobbered or (buffer.role == "output" and not trial.any_order)
    ]
    slack = {buffer.name: buffer.slack(config.fast_math) for buffer in checked}
    literals = {
        name: _wrapped(repr(one).replace("inf", "INFINITY") for one in values)
        for name, values in slack.items()
        if values
    }
    return render("host.cu.jinja", trial=trial, symbol=symbol, checked=checked, slack=literals)
