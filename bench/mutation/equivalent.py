"""The survivors that no test could catch, each with its reason. Only a mutant that survived is held against them."""

import re
from pathlib import Path
from typing import Literal

from warpcheck.files import Table, read_toml


class Equivalent(Table):
    change: re.Pattern[str] = re.compile("")  # searched in "ORIGINAL => REPLACEMENT"
    cases: re.Pattern[str] = re.compile("")
    kind: str | None = None
    fact: str | None = None  # from Assembly.facts()
    outcome: Literal["equivalent", "within error"] = "equivalent"  # the latter may change a result, as far as allowed
    reason: str

    def covers(self, case: str, kind: str, change: str, facts: set[str]) -> bool:
        fits = self.kind in (None, kind) and (not self.fact or self.fact in facts)
        return fits and bool(self.cases.search(case) and self.change.search(change))


def read_equivalents() -> list[Equivalent]:
    files = sorted(Path(__file__).parent.glob("*equivalent.toml"))
    return [entry for path in files for entry in read_toml(path, dict[str, list[Equivalent]])["equivalent"]]
