"""Files as editors and spreadsheets save them give the same result, or a message that names the cause."""

import codecs

import pytest

import pratfall as pf
from pratfall.formats.toml import toml_document
from pratfall.scenes.reader import read_scene
from pratfall.wardrobe.entry import entry_from


def built(file):
    pf.build_motion(file.with_name("walk.bvh"), out := file.with_name("out.pfmotion"))
    return out.read_bytes()


READINGS = {
    "scene.toml": read_scene,
    "heavy.profile.toml": lambda file: pf.inspect_file(file.with_name("dummy.glb"), profile=file),
    "entry.toml": lambda file: entry_from(toml_document(file)),
    "clips.csv": built,
    "walk.bvh": built,
}
FORMS = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16be"),
    "blank rows": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
}


@pytest.mark.parametrize("name", READINGS)
def test_encodings_line_ends_and_blank_rows_change_nothing(folder, name):
    file, read = folder / name, READINGS[name]
    text, expected = file.read_text("utf-8"), read(file)
    for form, encoded in FORMS.items():
        file.write_bytes(encoded(text))
        assert read(file) == expected, form


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("clips.csv", ",", ";"),
        ("clips.csv", "file,tags", "File,TAGS"),
        ("walk.bvh", "CHANNELS", "Channels"),
        ("walk.bvh", "rotation", "ROTATION"),
    ],
)
def test_semicolons_and_letter_case_change_nothing(folder, name, old, new):
    expected, text = built(file := folder / name), file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new), "utf-8")
    assert built(file) == expected


@pytest.mark.parametrize(
    ("name", "word"), [("scene.toml", "push"), ("heavy.profile.toml", "hybrid"), ("entry.toml", "legs")]
)
def test_a_choice_in_capitals_is_named_with_its_mend(folder, name, word):
    file = folder / name
    file.write_text(file.read_text("utf-8").replace(f'"{word}"', f'"{word.upper()}"'), "utf-8")
    with pytest.raises(pf.PratfallError, match=f"'{word.upper()}'. Did you mean '{word}'"):
        READINGS[name](file)
