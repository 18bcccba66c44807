"""Train the live analyser's network on synthetic speech, and write its weights. It needs the `flite` program.

python tools/fit_live_visemes.py [--sentences 450] [--epochs 8]

Three of Flite's voices read random words from this project's manual. Its voice `slt` is left out, because
it is made from the speaker on whom the analyser is measured.
"""

import argparse
import json
import re
import subprocess
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from pratfall.assets.tables import table
from pratfall.face.live import CONTEXT, HOP, Spectra, odds
from pratfall.face.shapes import VISEMES

ROOT = Path(__file__).resolve().parents[1]
VOICES, RATE = ("rms", "awb", "kal16", "rms"), 16_000
HIDDEN, BATCH, STEP, DROPOUT, UNIT = (72, 40), 256, 0.003, 0.1, 0.01
OF_PHONE = {
    phone.lower(): VISEMES.index(name)
    for name, row in table("face", "speech").items()
    for phone in row["phones"]
}


def spoken(
    text: str, voice: str, random: np.random.Generator, file: Path
) -> tuple[np.ndarray, list[tuple[int, float]]]:
    """The sound, and each viseme with its end."""
    settings = (
        f"duration_stretch={random.uniform(0.9, 1.35)}",
        f"int_f0_target_mean={random.uniform(85, 200)}",
    )
    command = [
        "flite",
        "-voice",
        voice,
        "--setf",
        settings[0],
        "--setf",
        settings[1],
        "-psdur",
        "-t",
        text,
        "-o",
        file,
    ]
    phones = (each.split(":") for each in subprocess.check_output(command, text=True).split())
    ends = [(OF_PHONE.get(phone, 0), float(end)) for phone, end in phones]
    return soundfile.read(file)[0], ends


def disguised(
    sound: np.ndarray, ends: list[tuple[int, float]], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """As from another throat, microphone and room. Returns the inputs, and the viseme of each."""
    shrink = int(random.integers(19, 26))  # twentieths: a shorter throat raises every formant
    sound = np.pad(signal.resample_poly(sound, 20, shrink), (0, int(random.integers(RATE // 2))))
    corners = [0, 200, 500, 1000, 2000, 3400, 3900, 6000, RATE / 2]
    gains = 10 ** (random.normal(0, 3.5, len(corners)) / 20) * np.where(
        np.array(corners) > 3500, random.random() > 0.15, 1
    )
    sound = signal.fftconvolve(sound, signal.firwin2(129, corners, gains, fs=RATE), "same")
    sound *= 10 ** random.uniform(-1.5, 0) / np.abs(sound).max()
    hiss = signal.lfilter([1], [1, -random.uniform(0, 0.95)], random.normal(size=len(sound)))
    inputs = Spectra(RATE).feed(sound + hiss * (sound.std() / hiss.std() * 10 ** random.uniform(-3.5, -1.1)))
    visemes, times = np.transpose(ends)
    judged = (np.arange(len(inputs)) - CONTEXT[-1]) * HOP * shrink / 20
    return inputs.astype(np.float32), np.append(visemes, 0).astype(int)[np.searchsorted(times, judged)]


def trained(
    inputs: np.ndarray, wanted: np.ndarray, epochs: int, random: np.random.Generator
) -> list[np.ndarray]:
    """By Adam (Kingma and Ba, 2015), on the cross entropy."""
    sizes = (inputs.shape[1], *HIDDEN, len(VISEMES))
    layers = [random.normal(0, a**-0.5, (a + 1, b)).astype(np.float32) for a, b in pairwise(sizes)]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    steps = epochs * len(inputs) // BATCH
    for step in range(steps):
        rows = random.integers(len(inputs), size=BATCH)
        values = [inputs[rows]]
        for layer in layers[:-1]:
            kept = (random.random((BATCH, layer.shape[1]), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
            values.append(np.maximum(values[-1] @ layer[:-1] + layer[-1], 0) * kept)
        error = odds(values[-1], layers[-1:])
        error[range(BATCH), wanted[rows]] -= 1
        for index in reversed(range(len(layers))):
            slope = np.vstack([values[index].T @ error, error.sum(axis=0)]) / BATCH + 2e-4 * layers[index]
            error = error @ layers[index][:-1].T * (values[index] > 0)
            means[index] += 0.1 * (slope - means[index])
            squares[index] += max(0.002, 1 / (step + 1)) * (slope**2 - squares[index])
            layers[index] -= STEP * (1 - step / steps) * means[index] / (np.sqrt(squares[index]) + 1e-8)
    return layers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sentences", type=int, default=450)
    parser.add_argument("--epochs", type=int, default=8)
    options, random, examples = parser.parse_args(), np.random.default_rng(0), []
    words = re.findall(
        r"(?<= )[a-z]{2,}(?=[ ,.])",
        " ".join(page.read_text("utf-8") for page in sorted(ROOT.glob("docs/*.md"))),
    )
    with tempfile.TemporaryDirectory() as folder:
        for count in range(options.sentences):
            text = " ".join(words[place] for place in random.integers(len(words), size=12))
            speech = spoken(text, VOICES[count % len(VOICES)], random, Path(folder) / "line.wav")
            examples += [disguised(*speech, random) for _ in range(3)]
    inputs, wanted = map(np.concatenate, zip(*examples, strict=True))
    layers = trained(inputs, wanted, options.epochs, random)
    print(f"{len(inputs)} frames, {np.mean(odds(inputs, layers).argmax(axis=1) == wanted):.0%} right")
    stored = {"unit": UNIT, "layers": [np.rint(layer / UNIT).astype(int).tolist() for layer in layers]}
    (ROOT / "src/pratfall/face/live.json").write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
