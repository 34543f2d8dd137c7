"""A broken download is a set-up error, leaves nothing that passes for a toolchain, and is cured by trying again. The
channel is a mock, served on loopback."""

import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from warpcheck.errors import SetupError
from warpcheck.toolchains import fetch

INDEX = {"name": "cutlass", "version": "3.8", "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
PACKAGE_NAME = "cutlass-3.8-0.tar.bz2"
HEADER = "include/cutlass/cutlass.h"


def package(header):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        for name, text in {"info/index.json": json.dumps(INDEX), "info/files": HEADER, HEADER: header}.items():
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
