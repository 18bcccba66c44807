"""Agreement with CMU ARCTIC's alignments on frames of speech, and speed as a ratio to the recording's length.

python benchmarks/lipsync.py FOLDER    (of .wav files, each with a .txt, and a .lab of start, end and phone)
"""

import sys
from pathlib import Path
from time import perf_counter

import numpy as np
import soundfile

import pratfall as pf
from pratfall.assets.tables import table

OF_PHONE = {phone.lower(): name for name, row in table("face", "speech").items() for phone in row["phones"]}


def frames_of(cues: list[tuple[float, float, str]], count: int) -> np.ndarray:
    times, (_, ends, names) = (np.arange(count) + 0.5) / 100, zip(*cues, strict=True)
    return np.array([*names, "sil"])[np.searchsorted(ends, times)]


def recorded(file: Path, count: int, aligned: bool) -> np.ndarray:
    line = pf.lipsync(file, file.with_suffix(".txt").read_text() if aligned else None)
    return frames_of(list(line.visemes), count)


def live(file: Path, count: int) -> np.ndarray:
    """Fed 10 ms at a time. Each frame takes the answer that had come by the analyser's stated delay."""
    sound, rate = soundfile.read(file)
    analyser, hop = pf.LiveVisemes(rate), rate // 100
    answers = [analyser.feed(sound[start : start + hop]) for start in range(0, len(sound), hop)]
    names = [max(weights, key=weights.get) for weights in answers][int(100 * analyser.delay) - 1 :]
    return np.array([*names, *["sil"] * count])[:count]


def measure(folder: Path) -> dict[str, tuple[float, float, float]]:
    """For each mode: agreement, the share of P, B and M in which the lips close, and times real time."""
    files, results = sorted(folder.glob("*.wav")), {}
    rows = [[line.split() for line in file.with_suffix(".lab").read_text().splitlines()] for file in files]
    cues = [
        [(float(start), float(end), OF_PHONE.get(phone, "sil")) for start, end, phone in each]
        for each in rows
    ]
    truths = [frames_of(each, int(100 * each[-1][1])) for each in cues]
    truth = np.concatenate(truths)
    names, counts = np.unique(truth[truth != "sil"], return_counts=True)
    modes = {
        "phonetic": lambda file, count: recorded(file, count, False),
        "transcript": lambda file, count: recorded(file, count, True),
        "live": live,
        f"always {names[counts.argmax()]}": lambda _, count: np.full(count, names[counts.argmax()]),
    }
    modes["phonetic"](files[0], 1)  # so that imports are not timed
    for mode, run in modes.items():
        start = perf_counter()
        answers = [run(file, len(each)) for file, each in zip(files, truths, strict=True)]
        speed = sum(soundfile.info(file).duration for file in files) / (perf_counter() - start)
        closed = [
            "PP" in answer[round(100 * first) : round(100 * last)]
            for answer, each in zip(answers, cues, strict=True)
            for first, last, name in each
            if name == "PP"
        ]
        results[mode] = np.mean((np.concatenate(answers) == truth)[truth != "sil"]), np.mean(closed), speed
    return results


if __name__ == "__main__":
    for name, (agreement, closures, times) in measure(Path(sys.argv[1])).items():
        print(f"{name:12}{agreement:6.1%} agree, {closures:4.0%} of closures, {times:5.0f} times real time")
