import re
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("hits", "leftLeg {'leftLeg': 0.4"),
        ("vehicles", "standing"),
        ("wardrobe", "True {"),
        ("faces", "asked 0.45"),
        ("models", "moving ()"),
        ("scenery", "True"),
        ("looks", "True"),
        ("crowds", "(400, 3) ['far', 'mid', 'near']"),
        ("networking", "moving 7"),
    ],
)
def test_a_pages_example_does_what_it_says(capsys, page, printed, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    text = (Path(__file__).parents[1] / "docs" / f"{page}.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith(printed)
