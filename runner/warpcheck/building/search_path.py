"""A compiler lists the headers that it read, but not those that it looked for in vain. A new file can hide an old one
only under the same name, and only where the compiler looks, so those names are watched in those folders."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

_INCLUDE_OPTION = re.compile(r"(?:-I|-isystem|-iquote|--include-path)=?(.*)", re.DOTALL)
_INCLUDE_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH")


def named_folders(command: Sequence[str]) -> Iterator[str]:
    """Each ends in a slash, to stand among the files that were read."""
    for word, following in pairwise([*command, ""]):
        if option := _INCLUDE_OPTION.fullmatch(word):
            yield (option[1] or following).strip('"') + "/"
    for variable in _INCLUDE_VARIABLES:
        yield from (f"{folder}/" for folder in os.environ.get(variable, "").split(":") if folder)


def namesakes(paths: Collection[str]) -> list[str]:
    """Whatever lies beside or below these files, under names that occur in their paths."""
    folders = {path.rpartition("/")[0] or "." for path in paths}
    names = {name for folder in folders for name in folder.split("/")} | {path.rpartition("/")[2] for path in paths}
    waiting = list(folders)
    found: list[str] = []
    for folder in waiting:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name in names and entry.path not in paths and entry.path not in folders:
                    (waiting if entry.is_dir(follow_symlinks=False) else found).append(entry.path)
    return found
