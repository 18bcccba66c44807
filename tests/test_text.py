"""Text opens as it was saved, whatever the editor and the locale."""

import codecs
import json
import os
import subprocess
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from makers import mmd_bone, places, pmx, saved, vmd
from PIL import Image

import pratfall as pf
from pratfall.storage import decoded_text

UNASSIGNED = dict.fromkeys(b"\x81\x8d\x8f\x90\x9d", "\ufffd")  # in Windows-1252
MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


def as_first_released(data):
    try:
        text = data.decode("utf-16" if data.startswith(MARKS[1:]) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@settings(max_examples=400)
@given(st.text(st.characters(codec="utf-8", min_codepoint=1) | st.sampled_from("\r\n a"), min_size=1))
@example('<?xml encoding="koi8-r"?> é')
def test_unicode_reads_as_it_always_has(text):
    marked = (("\ufeff" + text).encode(each) for each in ("utf-8", "utf-16le", "utf-16be"))
    for data in (text.encode(), *marked):
        assert decoded_text(data) == as_first_released(data)


@settings(max_examples=1000)
@given(st.binary().filter(lambda data: not data.startswith(MARKS)))
@example("左足ＩＫ、ュ".encode("cp932"))
def test_any_other_bytes_read_as_they_always_have(data):
    """A byte that stands for no character keeps its number, as in a browser, where it was U+FFFD."""
    if set(data) & set(UNASSIGNED):
        data = data.replace(b"\x1a", b"")  # in such a file, the substitute character becomes Unicode's
    assert decoded_text(data).translate(UNASSIGNED) == as_first_released(data).translate(UNASSIGNED)


def test_one_accent_in_a_short_windows_file_is_that_accent():
    for letter in bytes(range(128, 256)).decode("cp1252", "ignore"):
        for text in (letter, f"caf{letter}", f"{letter}t", f'name = "Ren{letter}e"\n'):
            assert decoded_text(text.encode("cp1252")) == text


def test_an_empty_file_is_read_in_silence():
    script = "from pratfall.storage import decoded_text as d; assert d(b'') == d(b'\\xef\\xbb\\xbf') == ''"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr == b""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_gltf_is_read_as_any_other_text(tmp_path, encoding):
    text = '{"asset": {"version": "2.0"}, "nodes": [{"name": "épée"}]}'
    assert "épée" in pf.load(saved(tmp_path / "m.gltf", text.encode(encoding))).bones


NAME = "左前髪の先の飾り"  # 16 bytes in Shift-JIS, of which a VMD keeps 15
SCRIPT = """
import locale, sys
import pratfall as pf
from pratfall.cli import main
assert locale.getpreferredencoding(False).lower() in ("ansi_x3.4-1968", "us-ascii", "ascii")
pf.load(sys.argv[1]).save("take.glb", motion=pf.load_motion(sys.argv[2]))
for command in sys.argv[3:]:
    try:
        main(command.split())
    except SystemExit as end:
        assert not end.code, command
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere LC_ALL does not choose the encodings")
def test_japanese_names_work_in_a_process_whose_locale_is_ascii(tmp_path):
    corners = [((x, y, 0), 1, 1, 1.0) for x, y in ((0, 9), (1, 10), (0, 11))]
    bones = [mmd_bone("root", (0, 0, 0)), mmd_bone(NAME, (0, 10, 0), 0)]
    saved(
        tmp_path / "人形.pmx",
        pmx(bones, corners, [(0, 1, 2)], [("笑い", [(0, (1, 0, 0))])], texture="肌.png"),
    )
    saved(tmp_path / "踊り.vmd", vmd([(NAME, 0, (5, 0, 0), (0, 0, 0))]))
    Image.new("RGB", (1, 1)).save(tmp_path / "肌.png")
    saved(tmp_path / "人形.profile.toml", f'bodies = ["root", "{NAME}"]')
    commands = (
        "inspect 人形.pmx",
        "inspect 人形.pmx --write-profile p.toml",
        "convert 人形.pmx m.xml",
        "inspect 踊り.vmd",
    )
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, "人形.pmx", "踊り.vmd", *commands, "inspect 人形.pmx --json"],
        cwd=tmp_path,
        env=os.environ
        | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": ""},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    start = places(tmp_path / "take.glb", 0)
    assert start[NAME] - start["root"] == pytest.approx((0.4, 0.8, 0), abs=1e-5)
    assert NAME in (tmp_path / "p.toml").read_text("utf-8") and NAME in (tmp_path / "m.xml").read_text(
        "utf-8"
    )
    report = json.loads(done.stdout[done.stdout.index(b"\n{") :])
    assert "笑い" in report["morphs"] and not [each for each in report["warnings"] if ".png" in each]
