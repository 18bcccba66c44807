"""Visemes from sound as it arrives, by a small network over the last few spectra."""

from functools import cache
from importlib import resources

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from pratfall.errors import PratfallError, checked_integer
from pratfall.face.shapes import VISEMES
from pratfall.maths.arrays import Floats

WINDOW = 0.025  # s of sound in each spectrum
HOP = 0.01  # s between spectra
BANDS = 22  # in a spectrum
LOWEST = 120.0  # Hz at the middle of the lowest band
HIGHEST = 7000.0  # Hz at the middle of the highest band
CONTEXT = np.array([-8, -5, -3, -1, 0, 1, 2])  # hops from the moment that is judged
PEAK_FALL = 0.03  # dB by which the remembered peak falls in a hop
DEPTH = 60.0  # dB under the peak that are heard
QUIETEST = -45.0  # dB: the least that the peak can be


class Spectra:
    """The network's inputs, one row for each hop. How the sound is cut into chunks makes no difference."""

    def __init__(self, rate: int) -> None:
        self._rate, self._window = rate, np.hanning(round(WINDOW * rate))
        size = 2 ** len(self._window).bit_length()
        mels = np.log1p(np.fft.rfftfreq(size, 1 / rate) / 700)
        middles, step = np.linspace(np.log1p(LOWEST / 700), np.log1p(HIGHEST / 700), BANDS, retstep=True)
        self._size = size
        self._bands = (
            (1 - np.abs(mels[:, None] - middles) / step).clip(0) * 2 / (size * (self._window**2).sum())
        )
        self._waiting, self._dropped, self._hops = np.zeros(len(self._window) // 2), 0, 0
        self._peak, self._recent = QUIETEST, np.full((np.ptp(CONTEXT), BANDS), -1.0)

    def feed(self, samples: Floats) -> Floats:
        self._waiting, spectra = np.concatenate([self._waiting, samples]), []
        while (start := round(self._hops * HOP * self._rate) - self._dropped) + len(self._window) <= len(
            self._waiting
        ):
            frame = self._waiting[start : start + len(self._window)]
            power = np.abs(np.fft.rfft((frame - frame.mean()) * self._window, self._size)) ** 2 @ self._bands
            levels = 10 * np.log10(power + 1e-14)
            self._peak, self._hops = max(self._peak - PEAK_FALL, levels.max(), QUIETEST), self._hops + 1
            spectra.append(((levels - self._peak) * (2 / DEPTH) + 1).clip(-1))
        self._waiting, self._dropped = self._waiting[start:], self._dropped + start
        known = np.vstack([self._recent, *spectra])
        self._recent = known[len(spectra) :]
        return np.asarray(
            known[np.arange(len(spectra))[:, None] + CONTEXT - CONTEXT[0]].reshape(-1, len(CONTEXT) * BANDS)
        )


def odds(inputs: Floats, layers: list[Floats]) -> Floats:
    """Each layer's last row is its bias."""
    for index, layer in enumerate(layers):
        inputs = (np.maximum(inputs, 0) if index else inputs) @ layer[:-1] + layer[-1]
    raised = np.exp(inputs - inputs.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


@cache
def _network() -> list[Floats]:
    stored = msgspec.json.decode(resources.files("pratfall.face").joinpath("live.json").read_bytes())
    return [np.array(layer) * stored["unit"] for layer in stored["layers"]]


class LiveVisemes:
    """Feed it a microphone's samples, and give what it returns to `Actor.set_visemes`."""

    delay = WINDOW / 2 + (int(CONTEXT[-1]) + 1) * HOP  # s, at most, by which the weights are behind the sound

    def __init__(self, rate: int = 48_000) -> None:
        self._spectra = Spectra(checked_integer("rate", rate, 8_000, 384_000))
        self._weights = np.eye(len(VISEMES))[0]

    def feed(self, samples: ArrayLike) -> dict[str, float]:
        """Take more sound, and return the mouth's weights.

        Give any number of floats from -1 to 1, or of 16-bit integers, shaped (sample,) or (sample, channel).
        """
        try:
            sound = np.frombuffer(samples, "<i2") if isinstance(samples, bytes) else np.asarray(samples)
            sound = sound.astype(float) / (32768 if sound.dtype.kind == "i" else 1)
        except (TypeError, ValueError):
            raise PratfallError("samples must be an array of numbers, or bytes of 16-bit ones") from None
        if sound.ndim not in (1, 2) or not (np.abs(sound) < 1e6).all() or 0 in sound.shape[1:]:
            raise PratfallError("samples must be finite, and shaped (sample,) or (sample, channel)")
        if len(inputs := self._spectra.feed(sound.mean(axis=1) if sound.ndim == 2 else sound)):
            self._weights = odds(inputs[-1:], _network())[0]
        return dict(zip(VISEMES, self._weights.tolist(), strict=True))
