"""Against a server of our own on the loopback address, which misbehaves as it is told to."""

import hashlib
import io
import random
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import urllib3

import pratfall as pf
from pratfall.mods.store import Store

CLIP = random.Random(0).randbytes(600_000)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, data = self.server, self.server.data
        server.paths.append(self.path)
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, int):
            self.send_response(fault)
            self.send_header("Content-Length", "0")
            if fault == 429:
                self.send_header("Retry-After", server.wait)
            return self.end_headers()
        if fault == "hang up":
            return None
        ranged = server.ranges and "Range" in self.headers
        start, _, end = self.headers["Range"][6:].partition("-") if ranged else ("0", "", "")
        body = data[int(start) : int(end or len(data)) + 1]
        self.send_response(206 if ranged else 200)
        self.send_header("Content-Range", f"bytes {start}-{int(start) + len(body) - 1}/{len(data)}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    content, waits = io.BytesIO(), []
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("Neutral_FW.bvh", CLIP)
    clock = SimpleNamespace(sleep=waits.append, time=urllib3.util.retry.time.time)
    monkeypatch.setattr(urllib3.util.retry, "time", clock)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        vars(running).update(data=content.getvalue(), ranges=True, faults=[], paths=[], waits=waits, wait="4")
        running.url, running.handle_error = f"http://127.0.0.1:{running.server_port}", lambda *_: None
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("after", [0, 1])
@pytest.mark.parametrize("faults", [[429], [503], [500, 502, 504], ["hang up"], ["cut", 503, "cut"]], ids=str)
def test_a_fetch_outlasts_a_busy_server_and_a_broken_connection(server, tmp_path, ranges, after, faults):
    server.ranges, server.faults = ranges, [None] * after + faults
    pf.fetch_motion("100style", tmp_path, url=server.url)
    assert (tmp_path / "Neutral_FW.bvh").read_bytes() == CLIP and not server.faults
    assert (4 in server.waits) == (429 in faults)


def test_it_gives_up_on_a_server_that_stays_busy_and_at_once_on_a_missing_file(server, tmp_path):
    server.faults, server.wait = [429] * 20, "86400"
    with pytest.raises(pf.PratfallError, match="429 Too Many Requests"):
        pf.fetch_motion("100style", tmp_path, url=server.url)
    assert server.waits == [300] * 5
    server.faults, server.paths = [404] * 20, []
    with pytest.raises(pf.PratfallError, match="404 Not Found"):
        pf.fetch_motion("100style", tmp_path, url=server.url)
    assert len(server.paths) == 1


def test_a_package_is_asked_for_again_too(server, tmp_path):
    server.faults = [503, 429, "cut"]
    # It arrives whole and with the right hash, and only then is found to be no package.
    with pytest.raises(pf.PratfallError, match=r"^[0-9a-f]{64}\.\w+: "):
        Store(tmp_path, [server.url]).get(hashlib.sha256(server.data).hexdigest())
    assert len(server.paths) == 4


def test_the_systems_proxy_is_used(server, tmp_path, monkeypatch):
    """The server is its own proxy, and a proxy is asked for the whole address."""
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", server.url)
    pf.fetch_motion("100style", tmp_path, url=f"{server.url}/set.zip")
    assert set(server.paths) == {f"{server.url}/set.zip"}
