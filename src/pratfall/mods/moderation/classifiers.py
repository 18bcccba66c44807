"""How an operator names a model. What is left out comes from the model's own JSON files."""

from typing import Annotated

from msgspec import Meta, Struct

Share = Annotated[float, Meta(ge=0, le=1)]


class Model(Struct):
    model: str = ""  # an .onnx file, a folder, or a name on the Hugging Face hub
    size: Annotated[int, Meta(ge=8, le=2048)] | None = None
    # Each channel, from 0 to 1, has the mean taken off and is divided by the deviation.
    mean: tuple[float, float, float] | None = None
    deviation: tuple[float, float, float] | None = None
    bgr: bool = False
    flag: Share = 0.3  # a score from here goes to a person with a warning
    block: Share = 0.85  # and one from here fails


class Classifier(Model):
    labels: list[str] | None = None
    unsafe: tuple[str, ...] = ("nsfw", "porn", "hentai", "sexy", "explicit", "unsafe")


class ZeroShot(Model):
    """A model such as CLIP, which shares a picture's score among phrases."""

    banned: tuple[str, ...] = ("a company logo", "a hate symbol", "an extremist flag")
    harmless: tuple[str, ...] = ("plain clothing", "a fabric pattern", "a person in ordinary clothes")
