"""What a check found, and the report that shows it."""

import html
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from pratfall.maths.arrays import Pixels
from pratfall.storage import replacing

VERSION = 1
Result = Literal[
    "passed", "flagged", "failed", "not run"
]  # what is flagged passes, with a word for the reviewer
STYLE = "body{font:16px sans-serif;margin:2em}figure{display:inline-block;margin:.5em}img{height:320px}"
STYLE += "td{padding:.2em 1em}"


@dataclass(frozen=True, eq=False)
class Finding:
    check: str
    result: Result
    detail: str = ""
    pictures: Mapping[str, Pixels] = field(default_factory=dict)

    @property
    def passes(self) -> bool:
        return self.result in ("passed", "flagged")


def save_report(report: Mapping[str, Any], pictures: Mapping[str, Mapping[str, Pixels]], folder: Path) -> str:
    """`pictures` go by item and caption. Returns the page's path."""
    page = [f"<!doctype html><meta charset=utf-8><title>{report['mod']}</title><style>{STYLE}</style>"]
    page.append(f"<h1>{report['mod']}</h1><p>{report['hash']}")
    for name in report["items"]:
        page += [
            f"<h2>{html.escape(name)}</h2><table>",
            *_rows([row for row in report["checks"] if row["item"] == name]),
            "</table>",
        ]
        for caption, pixels in pictures.get(name, {}).items():
            file = re.sub(r"\W+", "-", f"{name.rpartition('/')[2]} {caption}") + ".png"
            with replacing(folder / file) as scratch:
                Image.fromarray(pixels).save(scratch)
            page.append(
                f'<figure><img src="{file}" alt=""><figcaption>{html.escape(caption)}</figcaption></figure>'
            )
    for file, text in (("report.json", json.dumps(report, indent=2)), ("index.html", "\n".join(page))):
        with replacing(folder / file) as scratch:
            scratch.write_text(text + "\n", "utf-8", "replace", newline="\n")
    return str(folder / "index.html")


def _rows(checks: Sequence[Mapping[str, str]]) -> list[str]:
    colours = {"passed": "", "flagged": "#fe9", "failed": "#fbb", "not run": "#ddd"}
    return [
        f'<tr style="background:{colours[row["result"]]}">'
        + "".join(f"<td>{html.escape(row[key])}" for key in ("check", "result", "detail"))
        for row in checks
    ]
