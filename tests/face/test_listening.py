import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

import pratfall as pf
from pratfall.face.pronunciation import sounded_out, words_of

RATE = 16_000
FORMANTS = {"aa": (730, 1090, 2440), "ih": (270, 2290, 3010)}  # Hz: Peterson and Barney, 1952


def vowel(name, seconds=0.35):
    times = np.arange(round(seconds * RATE)) / RATE
    sound = signal.lfilter([1], [1, -0.95], np.diff(np.floor(times * (125 - 25 * times)), prepend=0))
    for centre in (*FORMANTS[name], 3500):
        pole = np.exp((-np.pi * 90 + 2j * np.pi * centre) / RATE)
        sound = signal.lfilter([1], [1, -2 * pole.real, abs(pole) ** 2], sound)
    sound = np.diff(sound, prepend=0)
    return 0.3 * sound / np.abs(sound).max() * signal.windows.tukey(len(sound), 0.2)


@pytest.fixture(scope="module")
def voice():
    """Ah and ee, at 0.3 and 1.05 s, over a faint hiss."""
    pause = np.zeros(round(0.4 * RATE))
    sound = np.concatenate([pause[:4800], vowel("aa"), pause, vowel("ih"), pause])
    return sound + np.random.default_rng(0).normal(0, 1e-4, len(sound))


@pytest.fixture
def recording(voice, tmp_path):
    soundfile.write(tmp_path / "voice.wav", voice, RATE)
    return tmp_path / "voice.wav"


def at(line, times):
    return np.array([cue.value for cue in line.visemes])[
        np.searchsorted([c.end for c in line.visemes], times)
    ]


def test_vowels_are_heard_and_pauses_are_closed(recording):
    for text in (None, "ah, ee"):
        heard = at(pf.lipsync(recording, text), [0.1, 0.48, 0.85, 1.22, 1.7])
        assert heard.tolist() == ["sil", "aa", "sil", "ih", "sil"]


@pytest.mark.parametrize("level", [0, 1e-4, 0.05])
def test_silence_and_steady_hiss_give_a_closed_mouth(tmp_path, level):
    hiss = np.random.default_rng(1).normal(0, level, RATE)
    soundfile.write(tmp_path / "quiet.wav", hiss, RATE)
    assert pf.lipsync(tmp_path / "quiet.wav", "hello").visemes == ((0, 1, "sil"),)


def test_an_unknown_word_is_sounded_out_and_a_wrong_text_is_left_out(recording):
    line = pf.lipsync(recording, "Howay!")
    assert "'howay' is not in the dictionary" in line.warnings[0] and at(line, 0.48) != "sil"
    assert sounded_out("howay") == "HH AW EY" and words_of("Café №21") == ["cafe", "no", "twenty", "one"]
    wrong = pf.lipsync(recording, "far too many words for so short a sound " * 9)
    assert "does not fit" in wrong.warnings[0] and wrong.visemes == pf.lipsync(recording).visemes


def test_a_stored_line_is_found_by_its_sound_without_the_recogniser(recording, tmp_path, monkeypatch):
    line = pf.lipsync(recording, store=tmp_path / "lines")
    monkeypatch.setitem(sys.modules, "pocketsphinx", None)
    monkeypatch.setitem(sys.modules, "soundfile", None)
    moved = recording.rename(tmp_path / "renamed.wav")
    assert pf.load_line(moved, store=tmp_path / "lines") == line
    with pytest.raises(pf.PratfallError, match=r"pratfall\[speech\]"):
        pf.lipsync(moved)
    moved.write_bytes(moved.read_bytes()[:-2])
    with pytest.raises(pf.PratfallError, match="has no track"):
        pf.load_line(moved, store=tmp_path / "lines")


@pytest.mark.parametrize("length", [0, 20, 44])
def test_a_damaged_recording_is_refused_by_name(recording, length):
    recording.write_bytes(recording.read_bytes()[:length])
    with pytest.raises(pf.PratfallError, match=r"voice\.wav"):
        pf.lipsync(recording)


def test_the_command_writes_what_it_prints(recording, tmp_path):
    command = [sys.executable, "-m", "pratfall", "lipsync", recording, "--json", "--out", tmp_path / "a.json"]
    assert json.loads(subprocess.check_output(command)) == pf.load_line(tmp_path / "a.json").document()


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "channels"),
    [
        ("a.wav", 44_100, "PCM_24", [1, 1]),
        ("a.wav", 96_000, "FLOAT", [0, 0.02, -0.02]),
        ("a.flac", 48_000, "PCM_16", [1]),
        ("a.ogg", 22_050, "VORBIS", [1, 0.5]),
        ("a.mp3", 44_100, "MPEG_LAYER_III", [1, 1]),
    ],
)
def test_every_format_gives_the_same_track(shared, tmp_path, name, rate, subtype, channels):
    source = shared / "data" / "speech" / "slt_arctic_a0001.wav"
    sound = signal.resample_poly(soundfile.read(source)[0], rate, RATE)
    soundfile.write(tmp_path / name, np.outer(sound, channels), rate, subtype)
    for text, least in ((None, 0.85), (source.with_suffix(".txt").read_text(), 0.95)):
        one, other = pf.lipsync(source, text), pf.lipsync(tmp_path / name, text)
        times = np.arange(0.005, one.duration - 0.02, 0.01)
        assert np.mean(at(one, times) == at(other, times)) > least


def test_agreement_with_real_alignments(shared):
    benchmark = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "lipsync.py")
    phonetic, transcript, live, guess = benchmark["measure"](shared / "data" / "speech").values()
    assert phonetic[0] >= 0.6 and transcript[0] >= 0.85 and transcript[1] >= 0.95 and live[0] > 2 * guess[0]


@given(cuts=st.lists(st.integers(0, 9000), max_size=8))
def test_live_weights_do_not_depend_on_the_chunks(voice, cuts):
    whole, parted = pf.LiveVisemes(RATE), pf.LiveVisemes(RATE)
    answers = [parted.feed(chunk) for chunk in np.split(voice[:9000], sorted(cuts))]
    assert answers[-1] == pytest.approx(whole.feed(voice[:9000]))


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100])
def test_live_weights_follow_within_60_ms(voice, rate):
    sound, analyser = signal.resample_poly(voice, rate, RATE), pf.LiveVisemes(rate)
    chunks = np.split(sound, (np.array([0.29, 0.36, 0.48, 0.9]) * rate).astype(int))
    before, onset, held, after = (analyser.feed(chunk) for chunk in chunks[:4])
    assert before["sil"] > 0.9 and onset["sil"] < 0.3 and after["sil"] > 0.7
    assert max(held, key=held.get) in ("aa", "oh") and sum(held.values()) == pytest.approx(1)


@pytest.mark.parametrize("samples", [[np.nan], "loud", np.zeros((2, 2, 2)), b"odd"])
def test_bad_samples_are_refused(samples):
    with pytest.raises(pf.PratfallError, match="samples must be"):
        pf.LiveVisemes().feed(samples)
