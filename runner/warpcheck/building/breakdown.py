"""Tells a tool that refused its input from one that broke down, and both from a machine that let it down. A tool's own
word is not enough: on a full disk, ptxas exits with 0 and leaves an empty file or part of one, and nvcc crashes."""

import os
import re
import shutil
import signal
import struct
import tempfile
from pathlib import Path

from warpcheck.process import OUTPUT_LIMIT, Finished

_ROOM_NEEDED = 8 << 20
_MACHINE_COMPLAINTS = ("No space left on device", "Disk quota exceeded", "Cannot allocate memory")
_SIGNALS_FROM_OUTSIDE = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGXFSZ)

_ELF_64 = b"\x7fELF\x02\x01"
# The offsets of the program and section tables, and then the entry size and the length of each.
_ELF_TABLES = struct.Struct("<32xQQ6xHHHH2x")


def _why_no_room(folder: Path) -> str | None:
    """It takes a real allocation to meet a quota, or a lack of inodes."""
    try:
        with tempfile.TemporaryFile(dir=folder) as trial:
            os.posix_fallocate(trial.fileno(), 0, _ROOM_NEEDED)
    except OSError as error:
        disk = next(place for place in (folder, *folder.parents) if place.is_mount())
        return f"there is no room for {_ROOM_NEEDED >> 20} MiB more in {disk}: {error.strerror}"
    return None


def machine_trouble(tool: str, finished: Finished, output: Path, failed: bool) -> str | None:
    """Why nothing follows from what the tool did."""
    if -finished.status in _SIGNALS_FROM_OUTSIDE:
        return f"{tool} was ended from outside: {signal.strsignal(-finished.status)}"
    for folder in (output.parent, Path(tempfile.gettempdir())):
        if (failed or shutil.disk_usage(folder).free < _ROOM_NEEDED) and (reason := _why_no_room(folder)):
            return reason
    return next((text for text in _MACHINE_COMPLAINTS if finished.status and text in finished.output), None)


def _is_whole_elf(path: Path) -> bool:
    """Tools write one of the two tables last."""
    with path.open("rb") as file:
        header = file.read(_ELF_TABLES.size)
    if len(header) < _ELF_TABLES.size or not header.startswith(_ELF_64):
        return False
    programs, sections, program_size, program_count, section_size, section_count = _ELF_TABLES.unpack(header)
    end: int = max(programs + program_size * program_count, sections + section_size * section_count)
    return path.stat().st_size >= end


def _is_whole_listing(path: Path) -> bool:
    """cuobjdump ends each function with a line of dots."""
    _, heading, last = path.read_bytes().rpartition(b"Function : ")
    return b"....." in last if heading else b"code for " in last


def _is_whole(output: Path) -> bool:
    """PTX is left to ptxas, which reads it next. AMD's assembler takes a file that ends at any line."""
    if output.suffix == ".s":
        return b".end_amdgpu_metadata" in output.read_bytes()
    if output.suffix == ".sass":
        return _is_whole_listing(output)
    with output.open("rb") as file:
        is_elf = output.suffix in (".cubin", ".hsaco") or file.read(len(_ELF_64)) == _ELF_64
    return not is_elf or _is_whole_elf(output)


def breakdown(tool: str, finished: Finished, output: Path) -> str | None:
    """What the tool did, if that was neither to make its output nor to refuse."""
    if finished.flooded:
        return f"{tool} was ended for printing more than {OUTPUT_LIMIT >> 20} MiB"
    if finished.status < 0:
        return f"{tool} crashed: {signal.strsignal(-finished.status)}"
    if finished.status:
        return None
    if not output.is_file() or not output.stat().st_size:
        return f"{tool} exited with status 0, but wrote no output"
    return None if _is_whole(output) else f"{tool} exited with status 0, but wrote only part of its output"


def reports_crash(finished: Finished) -> bool:
    """A driver, or the shell of a wrapper, outlives the tool that it started."""
    said = re.search(
        r"PLEASE submit a bug report|command failed due to signal|died due to signal|internal compiler error",
        finished.output,
    )
    return bool(finished.status and said) or finished.status - 128 in signal.valid_signals()
