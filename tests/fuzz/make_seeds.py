"""Cuts compilers' output into the libFuzzer targets' first inputs: one kernel each, with what it needs. A kernel is
kept if it has an instruction that no smaller one has. Usage: make_seeds.py FOLDER-OF-ASSEMBLY OUTPUT-FOLDER"""

import hashlib
import re
import shutil
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

LONGEST_SEED = 8000
NAME = re.compile(r"[\w$.]+")
MNEMONIC = re.compile(r"^[ {]*(?:@\S+ )?([a-z][\w.:]+)", re.MULTILINE)
PTX_NOISE = r"//.*|\.(loc|file)\s.*"
AMD_NOISE = r";.*|\.(loc|cfi_\w+|p2align|size|globl|protected|amdhsa_(exception|reserve)\w+)\s.*"


def compact(text: str, unwanted: str) -> str:
    return re.sub(r" ?\n\s*", "\n", re.sub(r"[ \t]+", " ", re.sub(unwanted, "", text)))


def with_dependencies(pieces: dict[str, str], kernel: str) -> str:
    """The kernel's piece and those that it names, directly or not, in the file's order."""
    needed = [kernel]
    for name in needed:
        needed += (set(NAME.findall(pieces[name])) & pieces.keys()).difference(needed)
    return "".join(piece for name, piece in pieces.items() if name in needed)


def ptx_kernels(text: str) -> Iterator[str]:
    header, _, rest = text.partition(".section")[0].partition(".address_size 64")
    pieces: dict[str, str] = {}
    for piece in re.split(r"(?=\n\.(?:visible|weak|extern|func|entry|global|const|shared)\b)", rest):
        if name := re.search(r"\s([A-Za-z_$][\w$]*)", re.sub(r"\(.*?\)", "", piece)):
            pieces[name[1]] = pieces.get(name[1], "") + compact(piece, PTX_NOISE)
    for name, piece in pieces.items():
        if ".entry" in piece:
            yield f"{compact(header, PTX_NOISE)}.address_size 64{with_dependencies(pieces, name)}".replace(name, "k")


def amd_kernels(text: str) -> Iterator[str]:
    code, _, metadata = text.partition(".amdgpu_metadata")
    code = compact(code, AMD_NOISE)
    parts = re.split(r"\.type ([\w$.]+),@\w+", code)
    pieces = {name: f"\n.text{piece}" for name, piece in zip(parts[1::2], parts[2::2], strict=True)}
    for entry in re.sub(r" +- .*\n.*\n.*hidden_(remainder|global_offset).*\n", "", metadata).split("\n  - "):
        if name := re.search(r"\n    \.name: +(\S+)", entry):
            description = f".amdgpu_metadata\n  - {entry[: name.end()]}\n.end_amdgpu_metadata\n"
            yield f"{parts[0]}{with_dependencies(pieces, name[1])}\n{description}".replace(name[1], "k")


def launch_header(text: str) -> bytes:
    """See run_kernels.h."""
    shape = 3 if "amdgcn" in text else 1 if "wgmma" in text else 2 if "cluster" in text else 0
    if tensor := re.search(r"tensor\.(\d)d|tensormap", text):
        return bytes([shape, 3 + 4 * (int(tensor[1] or 2) - 1 + 5 * (".im2col" in text))])
    return bytes([shape, len(text) % 3])


def fat_binary(ptx: str) -> bytes:
    entry = struct.pack("<HHIQ6I3Q", 1, 0x101, 64, len(ptx), 0, 0, 0, 80, 0, 0, 0, 0, 0) + ptx.encode()
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry


def save(folder: Path, seed: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed)


def write_seeds(kernels: set[str], folder: Path) -> list[str]:
    """Also writes a dictionary beside the folder, and returns the kernels that it kept."""
    seen: set[str] = set()
    kept = []
    for kernel in sorted(kernels, key=len):
        mnemonics = {re.sub(r"n\d+k", "", mnemonic) for mnemonic in MNEMONIC.findall(kernel)}
        if len(kernel) <= LONGEST_SEED and not mnemonics <= seen:
            seen |= mnemonics
            kept.append(kernel)
            save(folder, launch_header(kernel) + kernel.encode())
    words = {word for kernel in kept for word in re.findall(r"[.%@]?[a-z][a-z_:]{1,30}\d{0,3}", kernel)}
    folder.with_suffix(".dict").write_text("".join(f'"{word}"\n' for word in sorted(words)))
    return kept


def write_printf_seeds(folder: Path) -> None:
    """See printf.c. The arguments are all a small number, or all the address of the format."""
    conversions = ["%d", "%-8s", "%.*s", "%*llx", "%#hhx", "%+.3f", "%a", "%p", "%c", "%%", "%n"]
    for conversion in conversions:
        for word in (struct.pack("<Q", 9), b"\0\0\0\0TUXT"):
            save(folder, word * 8 + conversion.encode() + b"\0")
    folder.with_suffix(".dict").write_text("".join(f'"{word}"\n' for word in [*conversions, "TUXT"]))


def main(source: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    write_seeds({kernel for path in source.rglob("*.s") for kernel in amd_kernels(path.read_text())}, output / "amdgcn")
    kernels = {kernel for path in source.rglob("*.ptx") for kernel in ptx_kernels(path.read_text())}
    for kernel in write_seeds(kernels, output / "ptx")[::50]:
        save(output / "fatbin", fat_binary(kernel) * 2)
    shutil.copy(output / "ptx.dict", output / "fatbin.dict")
    write_printf_seeds(output / "printf")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
