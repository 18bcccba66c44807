"""Moving pictures written a frame at a time, so that a long one needs no more memory than a short one."""

import io
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from PIL import GifImagePlugin, Image

from pratfall.errors import PratfallError
from pratfall.maths.arrays import Pixels

WEBP_EFFORT = 2  # of 6; more takes twice as long to save 3%
WEBP_LONGEST = 2**32 - 2**26  # bytes, with room for one more frame
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])


@dataclass(frozen=True)
class Settings:
    size: tuple[int, int]
    rate: float  # frames a second
    quality: int  # from 1 to 100
    samples: Callable[[], Iterator[Pixels]]  # draws a few frames from all through the picture

    def duration(self, frame: int, per_second: int) -> int:
        """In a format's whole units. The rounding does not add up over the frames."""
        return round((frame + 1) * per_second / self.rate) - round(frame * per_second / self.rate)


class Encoder(Protocol):
    def prepare(self, frame: int, pixels: Pixels) -> Any:
        """The work on one frame that any thread can do."""

    def write(self, path: Path, prepared: Iterable[Any]) -> None: ...


class WebP:
    """Pillow compresses each frame, and we wrap them as RFC 9649 lays out."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._size = b"".join((side - 1).to_bytes(3, "little") for side in settings.size)

    def prepare(self, frame: int, pixels: Pixels) -> bytes:
        still = io.BytesIO()
        Image.fromarray(pixels).save(still, "WEBP", quality=self._settings.quality, method=WEBP_EFFORT)
        corner, duration, no_blending = (
            bytes(6),
            self._settings.duration(frame, 1000).to_bytes(3, "little"),
            b"\x02",
        )
        # A plain still is a 12-byte header and then the one chunk that a frame needs.
        return _chunk(b"ANMF", corner + self._size + duration + no_blending + still.getvalue()[12:])

    def write(self, path: Path, prepared: Iterable[bytes]) -> None:
        animated, white_and_endless = b"\x02\0\0\0", b"\xff\xff\xff\xff\0\0"
        with path.open("wb") as file:
            file.write(
                b"RIFF\0\0\0\0WEBP"
                + _chunk(b"VP8X", animated + self._size)
                + _chunk(b"ANIM", white_and_endless)
            )
            for chunk in prepared:
                if file.tell() + len(chunk) > WEBP_LONGEST:
                    raise PratfallError("a WebP file holds at most 4 GiB; draw less time or a smaller size")
                file.write(chunk)
            length = file.tell() - 8
            file.seek(4)
            file.write(struct.pack("<I", length))


class Gif:
    """One palette and an ordered dither, so that still colours do not flicker."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        samples = np.concatenate([pixels[::2, ::2] for pixels in settings.samples()])
        colours = round(32 + 2.24 * settings.quality)
        self._palette = Image.fromarray(samples).quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=200)
        width, height = settings.size
        self._dither = (_BAYER[np.arange(height)[:, None] % 4, np.arange(width) % 4, None] // 2 - 2).astype(
            np.int16
        )

    def prepare(self, frame: int, pixels: Pixels) -> bytes:
        dithered = Image.fromarray((pixels + self._dither).clip(0, 255).astype(np.uint8))
        indexed = dithered.quantize(palette=self._palette, dither=Image.Dither.NONE)
        return b"".join(GifImagePlugin.getdata(indexed, duration=10 * self._settings.duration(frame, 100)))

    def write(self, path: Path, prepared: Iterable[bytes]) -> None:
        screen = struct.pack(
            "<6sHHBBB", b"GIF89a", *self._settings.size, 0xF7, 0, 0
        )  # 0xF7: 256 colours follow
        endless = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"
        with path.open("wb") as file:
            file.write(screen + bytes(self._palette.getpalette() or ()).ljust(768, b"\0") + endless)
            file.writelines(prepared)
            file.write(b";")


class Mp4:
    """H.264, through PyAV."""

    def __init__(self, settings: Settings) -> None:
        try:
            import av
        except ImportError:
            raise PratfallError(
                "MP4 needs the mp4 extra: pip install 'pratfall[mp4]'. Without it, use .webp or .gif."
            ) from None
        if any(side % 2 for side in settings.size):
            raise PratfallError(f"an MP4's width and height must be even, not {settings.size}")
        self._av, self._settings = av, settings

    def prepare(self, frame: int, pixels: Pixels) -> Pixels:
        return pixels

    def write(self, path: Path, prepared: Iterable[Pixels]) -> None:
        av, settings = self._av, self._settings
        options = {"crf": str(round(42 - 0.27 * settings.quality)), "preset": "veryfast"}
        try:
            with av.open(str(path.absolute()), "w", "mp4", options={"movflags": "faststart"}) as file:
                stream = file.add_stream("h264", Fraction(settings.rate).limit_denominator(1001), options)
                (stream.width, stream.height), stream.pix_fmt = settings.size, "yuv420p"
                for pixels in prepared:
                    file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
                file.mux(stream.encode())
        except av.FFmpegError as error:
            raise PratfallError(f"cannot write MP4: {error}") from error


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)


ENCODERS: dict[str, Callable[[Settings], Encoder]] = {".webp": WebP, ".gif": Gif, ".mp4": Mp4}
