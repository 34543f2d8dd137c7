"""Stand-in compilers that replay one file of real PTX, edited by sed. They cost next to nothing, so that a test can
have a whole history of them."""

import shlex
import subprocess

from harness import ONE_TARGET, warpcheck

from warpcheck.toolchains.libraries import find_toolkit

CASE = "simt/multiply_add/f32_apart"
OPTIONS = ["--cuda", "12.9", "--on", "cpu", "--fetch"]

# Two bugs that give different wrong values.
ADDEND_LOST = r"s/\(fma.rn.f32.*\), %[a-z0-9]*;/\1, 0f00000000;/"
STORE_LOST = "/st.global/d"


def record(folder):
    """Returns the file of PTX."""
    warpcheck("run", "--compiler", "clang@21", *ONE_TARGET, "--filter", f"^{CASE}$", "--keep", folder)
    return next(folder.rglob("multiply_add.ptx"))


def script(path, code):
    path.write_text(f"#!/bin/sh\n{code}\n")
    path.chmod(0o755)
    return path


def toolkit_with(folder, **scripts):
    """CUDA 12.9, with shell code in the place of some of its tools."""
    real = find_toolkit("12.9", fetch=True)
    (folder / "bin").mkdir(parents=True)
    (folder / "include").symlink_to(real.root / "include")
    for name in ("ptxas", "cuobjdump", "nvdisasm"):
        if name in scripts:
            script(folder / "bin" / name, scripts[name])
        else:
            (folder / "bin" / name).symlink_to(real.tools / name)
    return folder


def replaying(path, ptx, edit="", version=21, before=""):
    """`before` is shell code that runs when a case is built."""
    path.write_text(f"""#!/bin/sh
[ "$1" = --version ] && exec echo clang version {version}.0.0
[ "$1" = --print-targets ] && exec echo "  Registered Targets: nvptx64"
case "$*" in *empty.cu*) ;; *) {before} ;; esac
while [ "$1" != -o ]; do shift; done
sed -e {shlex.quote(edit)} {shlex.quote(str(ptx))} >"$2"
""")
    path.chmod(0o755)
    return path


def editing(path, clang, edit):
    """The real compiler, whose PTX is then edited. To save time, the empty kernel that tries it out is made up."""
    path.write_text(f"""#!/bin/sh
for word; do case $word in *.ptx) ptx=$word ;; esac; done
case "$*" in *empty.cu*) exec printf '.version 7.0\\n.target sm_80\\n' >"$ptx" ;; esac
{shlex.quote(str(clang))} "$@" || exit
[ -z "$ptx" ] || sed -i -e {shlex.quote(edit)} "$ptx"
""")
    path.chmod(0o755)
    return path


def git(folder, *arguments, check=True):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    finished = subprocess.run(["git", "-C", folder, *identity, *arguments], capture_output=True, text=True, check=check)
    return finished.stdout.strip()


def commit(folder, subject):
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", subject)
    git(folder, "tag", subject)
    return git(folder, "rev-parse", "HEAD")
