import json
import subprocess
import sys

import pytest

from pratfall.cli import main


@pytest.fixture
def call(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def called(line):
        with pytest.raises(SystemExit) as exit:
            main(line.split())
        return exit.value.code, *capsys.readouterr()

    return called


def test_help_and_import_load_neither_numba_nor_the_engine():
    printed = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "pratfall", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "demo" in printed.stdout and "typer" in printed.stderr
    assert "numba" not in printed.stderr and "pratfall_bundled" not in printed.stderr


def test_a_person_is_made_inspected_and_drawn(call, tmp_path):
    assert call("person --height 1.66 --outfit wear/tee=red --outfit wear/shorts --out a.glb")[0] == 0
    code, out, _ = call("inspect a.glb --json")
    assert code == 0 and json.loads(out)["height"] == pytest.approx(1.66, abs=0.03)
    assert "rigid bodies: 16" in call("inspect a.glb")[1]
    assert call("render a.glb --out a.png --size 64x80 --overlay colliders")[:2] == (0, "Wrote a.png\n")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_count_numbers_the_files(call, tmp_path):
    made = json.loads(call("person --count 2 --seed 7 --out crowd/p.glb --json")[1])["people"]
    assert [person["seed"] for person in made] == [7, 8]
    assert sorted(path.name for path in (tmp_path / "crowd").iterdir()) == ["p-1.glb", "p-2.glb"]


def test_run_prints_one_document_and_its_progress_elsewhere(call, tmp_path):
    (tmp_path / "s.toml").write_text('seconds = 0.2\nactors = [{ name = "a" }]')
    code, out, err = call("run s.toml --out s.glb --video s.webp --json")
    assert (code, json.loads(out)["files"]) == (0, ["s.glb", "s.webp"])
    assert "Simulating" in err and (tmp_path / "s.webp").read_bytes()[8:12] == b"WEBP"


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("demo stret", 1, "Did you mean 'street'?"),
        ("inspect nothing.glb", 1, "nothing.glb: cannot read"),
        ("run nothing.toml --out a.glb", 1, "nothing.toml: cannot read"),
        ("run nothing.toml --out a.fbx", 1, "unknown take format"),
        ("person --height 1.1 --out a.glb", 1, "height must be from 1.4"),
        ("person --height tall --out a.glb", 2, "--height"),
        ("render a.glb --out a.png --size big", 2, "768x432"),
    ],
)
def test_refused_input_exits_1_and_a_wrong_call_2(call, line, code, message):
    exited, out, err = call(line)
    assert (exited, out) == (code, "") and message in err
