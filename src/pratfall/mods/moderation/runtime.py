"""Runs an operator's ONNX models on pictures."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from PIL import Image
from scipy.special import expit, softmax

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Floats, Pixels
from pratfall.mods.moderation.classifiers import Classifier, Model, ZeroShot
from pratfall.storage import read_text

MODEL_FILES = ("model.onnx", "onnx/model.onnx")
OTHER_FILES = ("config.json", "preprocessor_config.json", "tokenizer.json")
USUAL_SIZE = 224  # px


def classifier(settings: Classifier, base: Path) -> Callable[[Pixels], float]:
    """Gives the chance that a picture has an unsafe label."""
    network = _Network(settings, base)
    stored = network.described("config.json").get("id2label", {})
    labels = settings.labels or [stored[key] for key in sorted(stored, key=int)]
    unsafe = np.isin([label.lower() for label in labels], [label.lower() for label in settings.unsafe])
    if not unsafe.any():
        raise PratfallError(
            f"none of the model's labels {labels} is among the unsafe ones: give `labels` and `unsafe`"
        )

    def score(pixels: Pixels) -> float:
        if len(scores := network.run(pixels, {}, None)) != len(labels):
            raise PratfallError(f"the model gives {len(scores)} scores, for {len(labels)} labels")
        are_chances = 0 <= scores.min() <= scores.max() <= 1 and (
            len(scores) == 1 or abs(scores.sum() - 1) < 1e-3
        )
        return float(
            (scores if are_chances else expit(scores) if len(scores) == 1 else softmax(scores))[unsafe].sum()
        )

    return score


def zero_shot(settings: ZeroShot, base: Path) -> Callable[[Pixels], float]:
    """Gives the share of a picture's score that the banned phrases get."""
    from tokenizers import Tokenizer

    network = _Network(settings, base)
    if not (settings.banned and settings.harmless):
        raise PratfallError("a zero-shot model needs both banned and harmless phrases")
    tokenizer = Tokenizer.from_file(str(network.folder / "tokenizer.json")).compile()
    rows = [list(tokenizer.encode(phrase).ids) for phrase in (*settings.banned, *settings.harmless)]
    places = np.arange(max(map(len, rows)))
    words = {
        "input_ids": np.array([row + row[-1:] * (len(places) - len(row)) for row in rows], np.int64),
        "attention_mask": np.array([places < len(row) for row in rows], np.int64),
    }
    return lambda pixels: float(
        softmax(network.run(pixels, words, "logits_per_image"))[: len(settings.banned)].sum()
    )


class _Network:
    def __init__(self, settings: Model, base: Path) -> None:
        file, self.folder = _found(settings.model, base)
        self._session = onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])
        if not (inputs := [each for each in self._session.get_inputs() if len(each.shape) == 4]):
            raise PratfallError(f"the model {settings.model!r} does not take pictures")
        self._input = inputs[0]
        self._planar, self._bgr, stored = (
            self._input.shape[3] != 3,
            settings.bgr,
            self.described("preprocessor_config.json"),
        )
        sizes = stored.get("crop_size") or stored.get("size") or USUAL_SIZE
        fixed = self._input.shape[2] if isinstance(self._input.shape[2], int) else None
        self._size = settings.size or fixed or (max(sizes.values()) if isinstance(sizes, dict) else sizes)
        if not (settings.mean or stored):
            raise PratfallError(
                "the model has no preprocessor_config.json, so give its `mean` and `deviation`"
            )
        scaled = stored if stored.get("do_normalize", True) else {}
        self._mean = np.array(settings.mean or scaled.get("image_mean", 0.0))
        self._deviation = np.array(settings.deviation or scaled.get("image_std", 1.0))

    def described(self, name: str) -> dict[str, Any]:
        return dict(json.loads(read_text(self.folder / name))) if (self.folder / name).is_file() else {}

    def run(self, pixels: Pixels, others: dict[str, Any], output: str | None) -> Floats:
        """On the whole picture, squeezed and not cropped, so that nothing hides at its edge."""
        picture = (
            np.asarray(Image.fromarray(pixels).resize((self._size,) * 2, Image.Resampling.BILINEAR)) / 255
        )
        picture = ((picture - self._mean) / self._deviation)[..., :: -1 if self._bgr else 1]
        batch = (picture.transpose(2, 0, 1) if self._planar else picture)[None]
        given = {each.name: others[each.name] for each in self._session.get_inputs() if each.name in others}
        given[self._input.name] = batch.astype(np.float16 if "16" in self._input.type else np.float32)
        scores = np.ravel(self._session.run(output and [output], given)[0]).astype(float)
        if not np.isfinite(scores).all():
            raise PratfallError("the model's scores are not finite")
        return scores


def _found(name: str, base: Path) -> tuple[Path, Path]:
    """Its file and its folder."""
    if (path := base / name).is_file():
        return path, path.parent
    if not path.is_dir():
        if name.endswith(".onnx") or not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name):
            raise PratfallError(f"the model {name!r} is neither a file, a folder nor a name on the hub")
        from huggingface_hub import snapshot_download

        path = Path(str(snapshot_download(name, allow_patterns=[*MODEL_FILES, *OTHER_FILES])))
    if not (files := [path / each for each in MODEL_FILES if (path / each).is_file()]):
        raise PratfallError(f"the model {name!r} has no {' or '.join(MODEL_FILES)}")
    return files[0], path
