import json
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pratfall as pf
from pratfall.face.coarticulation import blended
from pratfall.face.lines import Cue, joined_cues
from pratfall.face.shapes import VISEMES

RHUBARB_ROWS = "0.00\tX\n0.05\tD\n0.27\tC\n0.31\tA\n0.43\tX\n"


@st.composite
def lines(draw):
    parts = draw(st.lists(st.tuples(st.integers(1, 40), st.sampled_from(VISEMES)), min_size=1, max_size=12))
    ends = list(accumulate(length for length, _ in parts))
    cues = (
        Cue((end - length) / 100, end / 100, name) for end, (length, name) in zip(ends, parts, strict=True)
    )
    return pf.VoiceLine(joined_cues(cues), "f00d", "line.wav", "a line")


@given(line=lines())
def test_json_keeps_all_and_tsv_keeps_rhubarbs_shapes(tmp_path_factory, line):
    folder = tmp_path_factory.mktemp("line")
    for name in ("line.json", "line.tsv"):
        line.save(folder / name)
    assert pf.load_line(folder / "line.json") == line
    assert pf.load_line(folder / "line.tsv").document()["mouthCues"] == line.document()["mouthCues"]


@given(line=lines())
def test_blending_sums_to_one_closes_the_lips_and_ends_at_rest(line):
    weights = blended(line)
    assert weights.sum(axis=1) == pytest.approx(1, abs=1e-5) and weights[-1, 0] > 0.8
    for cue in line.visemes:
        if cue.value == "PP":
            assert weights[max(int(60 * cue.start) - 2, 0) : int(60 * cue.end) + 1, 1].max() > 0.6


def test_the_lips_round_ahead_of_a_rounded_vowel():
    too, tea = (blended(pf.VoiceLine((Cue(0, 0.1, "DD"), Cue(0.1, 0.3, vowel)))) for vowel in ("ou", "ih"))
    assert too[4, VISEMES.index("ou")] > 0.3 and tea[4, VISEMES.index("ou")] == 0
    assert np.abs(np.diff(too, axis=0)).max() < 0.35


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rhubarbs_own_files_are_read(tmp_path, encoding):
    (tmp_path / "a.TSV").write_text(RHUBARB_ROWS + "\n", encoding, newline="\r\n")
    line = pf.load_line(tmp_path / "a.TSV")
    assert [cue.value for cue in line.visemes] == ["sil", "aa", "E", "PP"] and line.duration == 0.43
    theirs = {"metadata": {"soundFile": "", "duration": 0.43}, "mouthCues": line.document()["mouthCues"]}
    (tmp_path / "a.json").write_text(json.dumps(theirs), encoding)
    assert pf.load_line(tmp_path / "a.json") == line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no cues"),
        ("0.0\tQ\n1.0\tX", "unknown shape"),
        ("0.0\tA\nsoon\tX", "line 2"),
        ("1.0\tA\n0.5\tX", "the end of cue 0"),
        ("0\tA\nnan\tX", "finite"),
        ('{"cues": []}', "mouthCues"),
        ('{"metadata": {"version": 2}, "mouthCues": []}', "version 2"),
    ],
)
def test_a_bad_track_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(pf.PratfallError, match=rf"bad\.txt.*{message}"):
        pf.load_line(tmp_path / "bad.txt")
