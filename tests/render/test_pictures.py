import numpy as np
import pytest
from PIL import Image, ImageSequence

import pratfall as pf

SMALL = (96, 120)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "red.glb"
    pf.person(2, outfit={"wear/jumper": "red"}).save(path)
    return path


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"), int)


def redness(picture):
    return picture[..., 0] > 1.8 * picture[..., 1:].max(-1)


def test_a_turntable_shows_the_textured_figure_from_each_side(model, tmp_path):
    pf.render_file(model, tmp_path / "turn.png", size=SMALL)
    front, _, side, back = (redness(view) for view in np.hsplit(pixels(tmp_path / "turn.png"), 4))
    assert front.shape == (120, 96)
    assert front[:60].sum() > 200 and not front[80:].any()
    assert side.any(0).sum() < 0.5 * back.any(0).sum()


@pytest.mark.parametrize("overlay", ["skeleton", "colliders"])
def test_an_overlay_is_drawn_over_the_figure_only(model, tmp_path, overlay):
    pf.render_file(model, tmp_path / "plain.png", size=SMALL, angle_degrees=0)
    pf.render_file(model, tmp_path / "over.png", size=SMALL, angle_degrees=0, overlays=[overlay])
    changed = np.abs(pixels(tmp_path / "over.png") - pixels(tmp_path / "plain.png")).max(-1) > 30
    assert changed[:, 40:56].sum() > 40 and not changed[60:90, :25].any()


def test_a_filmstrip_has_a_panel_for_each_moment(take_file, tmp_path):
    pf.render_file(take_file, tmp_path / "strip.png", size=SMALL, frames=3, actor="mid")
    first, _, last = np.hsplit(pixels(tmp_path / "strip.png")[30:], 3)
    assert first.shape == (90, 96, 3) and np.abs(first - last).mean() > 1


@pytest.mark.parametrize("suffix", [".webp", ".gif"])
def test_a_moving_picture_lasts_as_long_as_the_take(take_file, tmp_path, suffix):
    pf.render_file(take_file, tmp_path / f"walk{suffix}", size=SMALL, rate=10)
    with Image.open(tmp_path / f"walk{suffix}") as picture:
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(picture)]
    assert (len(frames), sum(frame.info["duration"] for frame in frames)) == (20, 2000)
    assert np.abs(np.asarray(frames[0], int) - frames[-1]).mean() > 1


def test_an_mp4_has_every_frame(take_file, tmp_path):
    av = pytest.importorskip("av", reason="needs the mp4 extra")
    pf.render_file(take_file, tmp_path / "walk.mp4", size=SMALL, rate=10)
    with av.open(tmp_path / "walk.mp4") as video:
        assert len(list(video.decode(video=0))) == 20


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jpeg", {}, "unknown picture format"),
        ("a.png", {"actor": "nera"}, "Did you mean 'near'"),
        ("a.png", {"overlays": ["bones"]}, "Valid: "),
        ("a.gif", {"frames": 3}, "does not take frames"),
    ],
)
def test_a_wrong_option_is_named_and_writes_nothing(take_file, tmp_path, name, options, message):
    with pytest.raises(pf.PratfallError, match=message):
        pf.render_file(take_file, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
