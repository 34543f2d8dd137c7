"""A broken download is a set-up error, leaves nothing that passes for a toolchain, and is cured by trying again. So is
later damage. The channel is a mock, served on loopback."""

import hashlib
import io
import json
import os
import shutil
import tarfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness import start

from warpcheck.errors import SetupError
from warpcheck.toolchains import fetch
from warpcheck.toolchains.integrity import find_damage

INDEX = {"name": "cutlass", "version": "3.8", "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
PACKAGE_NAME = "cutlass-3.8-0.tar.bz2"
HEADER = "include/cutlass/cutlass.h"


def package(header):
    listed = {"_path": HEADER, "path_type": "hardlink", "size_in_bytes": len(header)}
    paths = {"paths_version": 1, "paths": [listed | {"sha256": hashlib.sha256(header.encode()).hexdigest()}]}
    files = {"info/index.json": json.dumps(INDEX), "info/paths.json": json.dumps(paths), HEADER: header}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


PACKAGE = package("// right")
RECORD = INDEX | {"size": len(PACKAGE), "sha256": hashlib.sha256(PACKAGE).hexdigest()}
FILES = {"repodata.json": json.dumps({"packages": {PACKAGE_NAME: RECORD}}).encode(), PACKAGE_NAME: PACKAGE}


class Channel(BaseHTTPRequestHandler):
    def reply(self, status, body, length=None):
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    def do_GET(self):
        name = self.path.removeprefix("/noarch/")
        if name not in FILES:
            self.reply(404, b"")
        elif name == self.server.broken:
            self.server.fault(self, FILES[name])
        else:
            self.reply(200, FILES[name])

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


FAULTS = {
    "missing": lambda request, _: request.reply(404, b""),
    "server error": lambda request, _: request.reply(500, b""),
    "cut off": lambda request, body: request.reply(200, body[: len(body) // 2], len(body)),
    "half": lambda request, body: request.reply(200, body[: len(body) // 2]),
    "empty": lambda request, _: request.reply(200, b""),
    "a proxy's page": lambda request, _: request.reply(200, b"<html>Please sign in</html>"),
    "other content": lambda request, _: request.reply(200, package("// wrong")),
}


@pytest.fixture
def channel(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Channel) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("WARPCHECK_CHANNEL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("WARPCHECK_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


def assert_fails(complaint=""):
    with pytest.raises(SetupError, match=rf"^cannot fetch cutlass 3.8 from conda-forge: [^\n]*{complaint}[^\n]*$"):
        fetch.prefix_of("cutlass", "3.8", fetch=True)
    with pytest.raises(fetch.NotInstalled):
        fetch.prefix_of("cutlass", "3.8", fetch=False)


def assert_recovers(channel):
    channel.broken = None
    assert (fetch.prefix_of("cutlass", "3.8", fetch=True) / HEADER).read_text() == "// right"


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", FILES)
def test_a_broken_download(channel, name, fault):
    channel.broken, channel.fault = name, FAULTS[fault]
    assert_fails()
    assert_recovers(channel)


def test_a_download_that_stalls(channel, monkeypatch):
    over = threading.Event()
    channel.broken, channel.fault = "repodata.json", lambda *_: over.wait(60)
    with monkeypatch.context() as impatient:
        impatient.setattr(fetch, "FETCH_SECONDS", 1)
        assert_fails("it took over")
    over.set()
    assert_recovers(channel)


def overwrite(path):
    path.write_text("// wrong")
    os.utime(path, (time.time() + 9,) * 2)  # since the clock may not have moved


DAMAGE = {
    "deleted": lambda prefix: (prefix / HEADER).unlink(),
    "cut short": lambda prefix: os.truncate(prefix / HEADER, 4),
    "overwritten": lambda prefix: overwrite(prefix / HEADER),
    "its list cut short": lambda prefix: os.truncate(next(prefix.glob("conda-meta/*.json")), 40),
    "its list deleted": lambda prefix: shutil.rmtree(prefix / "conda-meta"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_toolchain_is_refused_or_fetched_again(channel, damage):
    channel.broken = None
    DAMAGE[damage](fetch.prefix_of("cutlass", "3.8", fetch=True))
    with pytest.raises(SetupError, match=r"^cutlass 3.8 is damaged, since /.* is missing or changed: add --fetch"):
        fetch.prefix_of("cutlass", "3.8", fetch=False)
    assert_recovers(channel)


def test_a_copy_with_new_times_is_not_damaged(channel):
    channel.broken = None
    prefix = fetch.prefix_of("cutlass", "3.8", fetch=True)
    os.utime(prefix / HEADER, (time.time() + 9,) * 2)
    assert fetch.prefix_of("cutlass", "3.8", fetch=False) == prefix


@pytest.mark.parametrize("damage", ["deleted", "cut short", "overwritten"])
def test_a_damaged_download_makes_no_damaged_toolchain(channel, tmp_path, damage):
    channel.broken = None
    shutil.rmtree(fetch.prefix_of("cutlass", "3.8", fetch=True))
    DAMAGE[damage](tmp_path / "packages/cutlass-3.8-0")
    assert_recovers(channel)


def test_an_older_clang_works_from_a_cache_with_a_space(tmp_path, monkeypatch):
    (tmp_path / "my cache").mkdir()
    (tmp_path / "my cache/packages").symlink_to(fetch.prefix_of("clang", "19", fetch=True).parents[1] / "packages")
    monkeypatch.setenv("WARPCHECK_CACHE", str(tmp_path / "my cache"))
    prefix = fetch.prefix_of("clang", "19", fetch=True)
    assert start([prefix / "bin/clang++", "-fsyntax-only", "-x", "c++", "/dev/null"]).status == 0
    assert find_damage(prefix) == []
