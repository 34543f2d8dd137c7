"""Takes a project's includes and defines from its compile_commands.json. A test that the file does not list gets
those of the nearest source that it does, and of a CUDA source if there is one."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import BaseModel

from warpcheck.errors import SetupError
from warpcheck.files import read_json
from warpcheck.toolchains.matrix import split_flags

# Each spelling, and the one that both nvcc and clang accept. Longer spellings come before their prefixes.
_OPTIONS = {
    "--include-path": "-I",
    "--include-directory": "-I",
    "--system-include": "-isystem",
    "--pre-include": "-include",
    "--define-macro": "-D",
    "--undefine-macro": "-U",
    "--options-file": "@",
    "-optf": "@",
    "-isystem": "-isystem",
    "-iquote": "-I",
    "-include-pch": "",
    "-include": "-include",
    "-I": "-I",
    "-D": "-D",
    "-U": "-U",
    "@": "@",
}
_DEEPEST_OPTIONS_FILE = 16


class _Entry(BaseModel):
    directory: Path
    file: Path
    command: str = ""
    arguments: list[str] = []


def _includes_and_defines(words: Iterable[str], folder: Path, depth: int = 0) -> Iterator[str]:
    rest = iter(words)
    for word in rest:
        spelling = next((spelling for spelling in _OPTIONS if word.startswith(spelling)), None)
        if not spelling:
            continue
        option, value = _OPTIONS[spelling], word.removeprefix(spelling).removeprefix("=") or next(rest, "")
        if option == "@":  # CMake keeps nvcc's include folders in such a file
            if depth == _DEEPEST_OPTIONS_FILE:
                raise SetupError(f"{folder / value} includes itself")
            more = split_flags((folder / value).read_text(encoding="utf-8-sig", errors="surrogateescape"))
            yield from _includes_and_defines(more, folder, depth + 1)
        elif option in ("-D", "-U"):
            yield option + value
        elif option == "-include" and not (folder / value).exists():  # it is on the include path
            yield from (option, value)
        elif option:
            yield from (option, str(folder / value))


class CompileCommands:
    def __init__(self, path: Path) -> None:
        path = (path / "compile_commands.json" if path.is_dir() else path).absolute()
        entries = read_json(path, list[_Entry])
        if not entries:
            raise SetupError(f"{path} lists no command")
        self._folder = path.parent
        self._entries = {(path.parent / entry.directory / entry.file).resolve(): entry for entry in entries}

    def flags_for(self, source: Path) -> list[str]:
        source = source.resolve()

        def nearness(file: Path) -> tuple[bool, bool, int]:
            return file == source, file.suffix == ".cu", len(Path(os.path.commonpath([file, source])).parts)

        entry = self._entries[max(self._entries, key=nearness)]
        words = entry.arguments or split_flags(entry.command)
        if not words:
            raise SetupError(f"the compile command of {entry.file} has neither `command` nor `arguments`")
        return list(_includes_and_defines(words[1:], self._folder / entry.directory))
