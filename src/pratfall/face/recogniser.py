"""Finds the visemes of a recording with PocketSphinx."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

from pratfall import progress
from pratfall.assets.tables import table
from pratfall.errors import PratfallError, checked_path
from pratfall.face.audio import FRAME, NEEDS_EXTRA, RATE, loudness, read_speech, usual_pitch
from pratfall.face.lines import Cue, VoiceLine, audio_hash, joined_cues
from pratfall.face.pronunciation import sounded_out, words_of
from pratfall.face.shapes import VISEMES
from pratfall.maths.arrays import Floats, Ints
from pratfall.storage import PathLike

LEVEL = 4000.0  # of 32768: the level to which the loudest frames are brought
DITHER = 3.0  # of 32768: added noise, without which silence is heard as a consonant
FAINTEST = -75.0  # dB: a recording that is never louder holds no speech
LEAST_CONTRAST = 6.0  # dB by which the loudest frames of speech exceed the quietest
PAUSE_DEPTH = 40.0  # dB under the loud frames, below which a frame may be part of a pause
PAUSE_FRAMES = 20  # frames of 10 ms in the shortest pause
MARGIN = 10  # frames of silence that are added at each end
PHONETIC = {"allphone_ci": True, "lw": 0.8, "beam": 1e-20, "pbeam": 1e-20, "dict": None}
ALIGNING = {"beam": 1e-80, "wbeam": 1e-60, "pbeam": 1e-80, "bestpath": False}

# Pitch in Hz, and how far the spectrum is then scaled, since a higher voice comes from a shorter throat.
WARPS = ((110, 190, 280), (0.96, 1.08, 1.16))

Phones = list[tuple[str, int, int]]  # each with its first frame and its length


def lipsync(audio: PathLike, text: str | None = None, *, store: PathLike | None = None) -> VoiceLine:
    """Find the mouth shapes of a WAV, FLAC, OGG or MP3 file.

    They are closer if `text` gives its English words. With a `store`, the line is also saved in that folder
    under the recording's hash, for `load_line`.
    """
    file = checked_path("audio", audio)
    if not isinstance(text, str | None):
        raise PratfallError(f"text must be the words that are spoken, not {text!r}")
    samples, warnings = read_speech(file), list[str]()
    with progress.task("Listening"):
        frames = _visemes(samples, words_of(text or ""), warnings)
    cues = (
        Cue(frame / 100, (frame + 1) / 100, VISEMES[viseme]) for frame, viseme in enumerate(frames.tolist())
    )
    line = VoiceLine(joined_cues(cues), audio_hash(file), file.name, text, tuple(warnings))
    if store is not None:
        line.save(checked_path("store", store) / f"{line.audio_hash}.json")
    return line


def _visemes(samples: Floats, words: list[str], warnings: list[str]) -> Ints:
    levels = loudness(samples)
    frames, (quiet, loud) = np.zeros(len(levels) + 2 * MARGIN, int), np.percentile(levels, (2, 99.5))
    if loud > FAINTEST and loud - quiet > LEAST_CONTRAST:
        loud = np.percentile(levels[levels > loud - PAUSE_DEPTH], 95)
        steady = np.pad(samples, MARGIN * FRAME) * (LEVEL / 10 ** (loud / 20))
        steady += np.random.default_rng(0).normal(0, DITHER, len(steady))
        sound = np.rint(steady).clip(-32768, 32767).astype("<i2").tobytes()
        of_phone = {
            phone: VISEMES.index(name)
            for name, row in table("face", "speech").items()
            for phone in row["phones"]
        }
        warp = float(np.interp(usual_pitch(samples), *WARPS))
        for phone, first, count in (words and _aligned(sound, warp, words, warnings)) or _heard(sound, warp):
            frames[first : first + count] = of_phone.get(phone, 0)
    frames = frames[MARGIN:-MARGIN]
    frames[ndimage.binary_opening(levels < loud - PAUSE_DEPTH, np.ones(PAUSE_FRAMES))] = 0
    return frames


def _decoder(warp: float, phonetic: bool) -> Any:
    try:
        import pocketsphinx
    except ImportError:
        raise PratfallError(NEEDS_EXTRA) from None
    phones = str(Path(pocketsphinx.get_model_path()) / "en-us" / "en-us-phone.lm.bin")
    options = PHONETIC | {"allphone": phones} if phonetic else ALIGNING
    return pocketsphinx.Decoder(
        samprate=RATE, lm=None, warp_params=f"{warp:.2f}", loglevel="FATAL", **options
    )


def _decode(decoder: Any, sound: bytes) -> None:
    decoder.start_utt()
    decoder.process_raw(sound, full_utt=True)
    decoder.end_utt()


def _heard(sound: bytes, warp: float) -> Phones:
    _decode(decoder := _decoder(warp, phonetic=True), sound)
    return [
        (each.word, each.start_frame, each.end_frame + 1 - each.start_frame) for each in decoder.seg() or ()
    ]


def _aligned(sound: bytes, warp: float, words: list[str], warnings: list[str]) -> Phones:
    decoder = _decoder(warp, phonetic=False)
    for word in dict.fromkeys(words):
        if decoder.lookup_word(word) is None:
            decoder.add_word(word, sounded_out(word), False)
            warnings.append(f"{word!r} is not in the dictionary, so it was sounded out")
    try:
        decoder.set_align_text(" ".join(words))
        _decode(decoder, sound)
        decoder.set_alignment()
        _decode(decoder, sound)
        return [
            (phone.name, phone.start, phone.duration) for word in decoder.get_alignment() for phone in word
        ]
    except (RuntimeError, TypeError):
        warnings.append("the text does not fit the recording, so it was left out")
        return []
