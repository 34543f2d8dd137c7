"""A compiler family is a file in compilers/families/: how to know it, and how to spell each flag for it."""

from functools import cache

from warpcheck.errors import unknown
from warpcheck.files import Strings, Table, read_toml
from warpcheck.paths import COMPILERS
from warpcheck.toolchains.arch import Target


class FlagSet(Table):
    compile: list[str] = []
    host: list[str] = []  # only where host code is built too
    assemble: list[str] = []


class AssemblerRule(Table):
    given: Strings  # patterns, each of which must match a whole option of the compile
    adds: Strings = []  # for the assembler; they may refer to the groups of the first pattern


class Family(Table):
    """Arguments may hold the placeholders that Config.expand() fills in."""

    name: str
    version_pattern: str  # finds the version in the output of --version
    package: str  # NAME@VERSION needs it in compilers/packages.toml
    executable: str  # within that package
    target: Target = "nvidia"  # families that share a package are one compiler, building for different targets
    back_end: str | None = None  # finds the target's in the output of --print-targets
    brings_toolkit: bool
    host_trouble: str | None = None  # a diagnostic that fetching a host compiler cures
    parts: list[str]  # globs, beside the executable or its toolkit, for the other files that make up the compiler
    environment: list[str]  # variables that change its output
    ptx: dict[str, str] = {}  # the newest PTX version that each release can declare
    ptx_option: str | None = None  # matches an option that sets it; the groups are its two numbers

    common: list[str]
    device: list[str]  # device code alone, as assembly
    ir: list[str] = []  # added to those, to get the IR
    precompile: list[str] = []  # likewise, to get a precompiled header
    use_precompiled: list[str] = []  # goes before its path
    list_headers: list[str] = ["-MD", "-MF", "{path}"]  # writes the files that it read to `path`, as a make rule
    splits_at_commas: bool = False  # in the value of an option, unless that is in double quotes
    assemble: list[str] = []  # where the compiler is its own assembler
    object_options: list[str] = []  # of the user's, those that it must then be given again
    program: list[str] = []  # host and device code, linked
    link: list[str] = []  # added to those, where the command links
    program_depfile: list[str] = ["-MD", "-MF"]  # before the file that is to list what all the passes read
    relocatable: list[str] = []  # device code that is to be linked
    device_link: list[str] = []  # the whole command, where the compiler does not link device code itself
    unrelated_warnings: list[str] = []  # patterns for lines that every whole build prints, whatever its source
    joined_toolkit: list[str] = []  # where the toolkit spans several prefixes
    other_ptxas: list[str] = []  # makes a whole build use --ptxas
    host_compiler: list[str] = []
    stdlib: list[str] = []
    flags: dict[str, FlagSet]
    features: dict[str, list[str]] = {}  # for files that need the feature
    assembler_options: list[str] = []  # they pass their value on to the assembler
    assembler_rules: dict[str, list[AssemblerRule]] = {}  # what the driver tells it: of each list, the first that fits
    valued_options: list[str] = []  # the next word is their value, and other keys spell the two as OPTION=VALUE
    overriding_options: list[str] = []  # patterns; of the options that match one, only the last counts
    strict: list[str] = []  # they refuse the undefined behaviour that a reduction tends to bring in
    relaxing_options: list[str]  # they give up IEEE arithmetic


@cache
def families() -> dict[str, Family]:
    found = (read_toml(path, Family) for path in (COMPILERS / "families").glob("*.toml"))
    return {family.name: family for family in sorted(found, key=lambda family: family.name)}


def family_for(family: Family, target: Target) -> Family | None:
    """What the same compiler is when it builds for that target."""
    relatives = (other for other in (family, *families().values()) if other.package == family.package)
    return next((other for other in relatives if other.target == target), None)


def parse_flags(text: str) -> tuple[str, ...]:
    """`O2+werror` names two flag sets."""
    known = {name.lower(): name for family in families().values() for name in family.flags}
    names = [name.strip() for name in text.split("+")]
    for name in names:
        if name.lower() not in known:
            raise unknown("flag set", name, known.values())
    return tuple(known[name.lower()] for name in names)
