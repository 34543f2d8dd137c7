"""How a CUDA toolkit lies in its folders. A packager's may span several prefixes, one for each component, and a
folder under targets/ may hold only headers and libraries, but clang takes a single --cuda-path with everything in it.
So those are joined into one tree of links in the cache."""

import hashlib
import platform
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from warpcheck.paths import writable_cache_folder

_HOST_TARGETS = {"aarch64": ["sbsa-linux", "aarch64-linux"]}  # for servers, and for Tegra
_DEBIAN_FOLDER = "lib/cuda"


def split_prefixes(spec: str) -> list[str]:
    """CMake separates them with `;`, and the shell with `:`."""
    return [spec] if spec and Path(spec).is_dir() else [part for part in re.split("[;:]", spec) if part]


def target_folders(prefix: Path) -> list[Path]:
    """This machine's come first, since a toolkit may also hold those for cross-compiling."""
    own = _HOST_TARGETS.get(platform.machine(), [f"{platform.machine()}-linux"])
    return sorted(prefix.glob("targets/*-linux"), key=lambda folder: ([*own, folder.name].index(folder.name), folder))


def prefix_above(path: Path) -> Path:
    is_debians = path.match(_DEBIAN_FOLDER) and not (path / "bin/ptxas").exists()
    return path.parent.parent if is_debians or path.parent.name == "targets" else path


def debian_folder(prefix: Path) -> list[Path]:
    """Debian and Ubuntu spread the toolkit over /usr, and give clang a folder with little but libdevice in it."""
    return [prefix / _DEBIAN_FOLDER] if (prefix / _DEBIAN_FOLDER / "nvvm").is_dir() else []


def lacks_tools(root: Path) -> bool:
    """NVIDIA's installers leave bin/ and nvvm/ above a target's folder, where conda also links them into it."""
    return root != prefix_above(root) and not all((root / name).is_dir() for name in ("bin", "nvvm"))


def library_folder(root: Path) -> Path:
    return root / ("lib64" if (root / "lib64").is_dir() else "lib")


def _files_under(folder: Path, name: str) -> Iterator[tuple[str, Path]]:
    """A link to a whole folder would lead an #include with `..` out of the tree."""
    for entry in folder.glob("*"):
        if entry.is_dir():
            yield from _files_under(entry, f"{name}/{entry.name}")
        else:
            yield f"{name}/{entry.name}", entry


def _contents(path: Path) -> Iterator[tuple[str, Path]]:
    """Each file's name in the joined tree, and where it is."""
    prefix, root = prefix_above(path), next(iter(target_folders(path)), path)
    yield from _files_under(root / "include", "include")
    for folder in (prefix, *debian_folder(prefix)):
        yield from _files_under(folder / "nvvm", "nvvm")
    for name, folder in (("bin", prefix / "bin"), ("lib", library_folder(root))):
        yield from ((f"{name}/{entry.name}", entry) for entry in folder.glob("*"))


def _make_tree(tree: Path, links: dict[str, Path]) -> None:
    tree.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
        partial = Path(scratch, "tree")
        (partial / "lib").mkdir(parents=True)
        (partial / "lib64").symlink_to("lib")
        for name, target in links.items():
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            (partial / name).symlink_to(target)
        try:
            partial.rename(tree)
        except OSError:
            if not tree.is_dir():  # or else another run has just made it
                raise


def join_prefixes(paths: Sequence[Path]) -> Path:
    """Where several have a file, the first wins. The tree is named after its links, so it is never out of date."""
    links = {name: target for path in reversed(paths) for name, target in _contents(path)}
    digest = hashlib.sha256(ascii(sorted(links.items())).encode()).hexdigest()
    tree = writable_cache_folder() / "joined" / digest[:16]
    if not tree.is_dir():
        _make_tree(tree, links)
    return tree
