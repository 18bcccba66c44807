"""Any recording as what the recogniser takes: one channel at 16 kHz, at a steady level."""

import io
import math
from pathlib import Path

import numpy as np

from pratfall.errors import PratfallError
from pratfall.face.lines import LONGEST
from pratfall.maths.arrays import Floats
from pratfall.storage import read_bytes

RATE = 16_000  # Hz
FRAME = 160  # samples in 10 ms
LOWEST_RATE, HIGHEST_RATE = 4_000, 768_000  # Hz
PITCH_FRAME = 640  # samples in which a pitch is measured
LOWEST_PITCH = 70  # Hz
HIGHEST_PITCH = 350  # Hz
NEEDS_EXTRA = 'lip sync from a recording needs the extra: pip install "pratfall[speech]"'


def read_speech(path: Path) -> Floats:
    try:
        import soundfile
    except (ImportError, OSError):
        raise PratfallError(NEEDS_EXTRA) from None
    try:
        with soundfile.SoundFile(io.BytesIO(read_bytes(path))) as file:
            rate, blocks = file.samplerate, []
            if not LOWEST_RATE <= rate <= HIGHEST_RATE:
                raise PratfallError(
                    f"{path}: its rate must be from {LOWEST_RATE} to {HIGHEST_RATE} Hz, not {rate}"
                )
            # By the second, since a header may promise any length.
            while len(block := file.read(rate, "float32", always_2d=True)):
                blocks.append(block)
                if len(blocks) > LONGEST:
                    raise PratfallError(f"{path}: it is longer than {LONGEST:g} s")
    except soundfile.SoundFileError as error:
        reason = getattr(error, "error_string", error)
        raise PratfallError(f"{path}: it is damaged, or is not WAV, FLAC, OGG or MP3: {reason}") from None
    if not blocks:
        raise PratfallError(f"{path}: it holds no sound")
    samples, common = _mixed(np.nan_to_num(np.concatenate(blocks)).clip(-1e6, 1e6)), math.gcd(rate, RATE)
    from scipy import signal  # here, since importing it takes a second

    return np.asarray(signal.resample_poly(samples - samples.mean(), RATE // common, rate // common))


def _mixed(channels: Floats) -> Floats:
    """A channel that is wired backwards is turned over, or it would cancel the others."""
    loudest = channels[:, channels.std(axis=0).argmax()]
    return np.asarray(channels @ np.where(loudest @ channels < 0, -1, 1) / channels.shape[1])


def loudness(samples: Floats) -> Floats:
    """Of each 10 ms, in dB below full scale."""
    frames = np.pad(samples, (0, -len(samples) % FRAME)).reshape(-1, FRAME)
    return np.asarray(10 * np.log10(frames.var(axis=1) + 1e-12))


def usual_pitch(samples: Floats) -> float:
    """In Hz: the median over the loudest moments, by autocorrelation."""
    frames = np.pad(samples, (0, -len(samples) % PITCH_FRAME)).reshape(-1, PITCH_FRAME)
    frames = frames[np.argsort(-frames.var(axis=1))[: min(len(frames) // 4 + 1, 500)]]
    likeness = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * PITCH_FRAME)) ** 2)
    shortest, longest = RATE // HIGHEST_PITCH, RATE // LOWEST_PITCH
    return float(RATE / np.median(shortest + likeness[:, shortest:longest].argmax(axis=1)))
