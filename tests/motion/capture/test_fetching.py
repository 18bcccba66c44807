"""Against a server of our own on the loopback address."""

import io
import random
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import pratfall as pf
from pratfall.assets import remote

CUTS = "STYLE_NAME,FW_START,FW_STOP,ID_START,ID_STOP\nNeutral,60,300,N/A,N/A\nProud,30,210,N/A,N/A\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        data, server = self.server.data, self.server
        start, _, end = self.headers["Range"].removeprefix("bytes=").partition("-")
        start, end = (int(start), int(end or len(data) - 1) + 1) if server.ranges else (0, len(data))
        self.send_response(206 if server.ranges else 200)
        self.send_header("Content-Range", f"bytes {start}-{end - 1}/{len(data)}")
        self.send_header("Content-Length", str(end - start))
        self.end_headers()
        body = data[start:end][: max(server.allowance - server.sent, 0)]
        server.sent += len(body)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(walk, save, monkeypatch):
    clip, content = save(walk, "source/walk.bvh").read_bytes(), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("100STYLE/Frame_Cuts.csv", CUTS)
        for name in ("Neutral/Neutral_FW.bvh", "Proud/Proud_FW.bvh", "../../Neutral_ID.bvh"):
            archive.writestr(f"100STYLE/{name}", clip)
        archive.writestr("100STYLE/Huge/Huge_FW.bvh", random.Random(0).randbytes(5_000_000))
        for name in ("16/16.asf", "16/16_01.amc", "16/16_02.amc", "17/17.asf", "17/17_01.amc"):
            archive.writestr(f"all_asfamc/subjects/{name}", name)
    monkeypatch.setattr(remote, "PAUSE", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.data, running.ranges, running.sent, running.allowance = content.getvalue(), True, 0, 10**9
        running.url, running.handle_error = f"http://127.0.0.1:{running.server_port}/set.zip", lambda *_: None
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize("ranges", [True, False])
def test_the_chosen_clips_come_cut_styled_and_credited(server, tmp_path, ranges):
    server.ranges, folder = ranges, tmp_path / "set"
    pf.fetch_motion("100style", folder, clips=["neutral", "Proud_FW"], url=server.url)
    assert (server.sent < 3_000_000) == ranges
    names = {"Neutral_FW.bvh", "Neutral_ID.bvh", "Proud_FW.bvh", "Frame_Cuts.csv", "clips.csv"}
    assert {path.name for path in folder.iterdir()} == names
    clips = pf.build_motion(folder, tmp_path / "out.pfmotion")["clips"]
    assert [(clip["duration"], "proud" in clip["tags"]) for clip in clips] == [
        (4, False),
        (6.67, False),
        (3, True),
    ]
    assert {(clip["licence"], clip["credit"]) for clip in clips} == {
        ("CC BY 4.0", "The 100STYLE Dataset - Ian Mason")
    }


def test_a_broken_fetch_goes_on_from_where_it_stopped(server, tmp_path):
    pf.fetch_motion("100style", tmp_path / "whole", clips=["Neutral", "Proud"], url=server.url)
    server.allowance = 2 * server.sent - 300_000
    with pytest.raises(pf.PratfallError, match="Run the command again"):
        pf.fetch_motion("100style", tmp_path / "set", clips=["Neutral", "Proud"], url=server.url)
    server.allowance = 10**9
    assert (
        0
        < pf.fetch_motion("100style", tmp_path / "set", clips=["Neutral", "Proud"], url=server.url)["fetched"]
        < 4
    )
    assert pf.fetch_motion("100style", tmp_path / "set", url=server.url)["fetched"] == 0
    assert "Proud_FW" in (tmp_path / "set" / "clips.csv").read_text()


def test_a_cmu_clip_comes_with_its_skeleton(server, tmp_path):
    report = pf.fetch_motion("cmu", tmp_path / "set", clips=["16_*2"], url=server.url)
    assert report["clips"] == ["16_02.amc"] and "mocap.cs.cmu.edu" in report["credit"]
    assert [path.name for path in (tmp_path / "set").glob("*.asf")] == ["16.asf"]


def test_a_wrong_choice_or_a_page_that_is_no_zip_is_named(server, tmp_path):
    with pytest.raises(pf.PratfallError, match="Did you mean 'Proud'"):
        pf.fetch_motion("100style", tmp_path, clips=["Prowd"], url=server.url)
    server.data = b"<html>Moved</html>"
    with pytest.raises(pf.PratfallError, match="not a sound zip"):
        pf.fetch_motion("100style", tmp_path, url=server.url)
