"""MkDocs hooks by which the links that work in a clone also work on the manual's site.

The README and the changelog become pages, and so does each file outside docs/ that a page links to.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parents[1]
OUTSIDE = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}
LINK = re.compile(r"(?<=\]\()(?!https?:)[^)#]+")
UNSEARCHED = "---\nsearch: { exclude: true }\n---\n"


def site_path(path: str) -> str:
    """Where the site has a file of the repository."""
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return OUTSIDE.get(path, f"source/{path}.md")


def target(page: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link))


def listing(path: Path) -> str:
    """A page that shows a file, or the files of a folder."""
    files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
    parts = [f"{UNSEARCHED}# `{path.relative_to(ROOT).as_posix()}`\n"]
    for file in files:
        parts += [f"## `{file.name}`\n"] if path.is_dir() else []
        parts.append(f"````{file.suffix[1:]}\n{file.read_text('utf-8')}\n````\n")
    return "\n".join(parts)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = [*OUTSIDE, *(f"docs/{file.src_uri}" for file in files.documentation_pages())]
    linked = {target(page, link) for page in pages for link in LINK.findall((ROOT / page).read_text("utf-8"))}
    for path in OUTSIDE:
        files.append(File.generated(config, site_path(path), abs_src_path=str(ROOT / path)))
    for path in sorted(linked - set(pages)):
        if not path.startswith("docs/") and (ROOT / path).exists():  # MkDocs reports a missing one
            files.append(File.generated(config, site_path(path), content=listing(ROOT / path)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    name = page.file.src_uri
    if name.startswith("source/"):
        return markdown
    source = next((path for path in OUTSIDE if OUTSIDE[path] == name), f"docs/{name}")
    return LINK.sub(lambda link: site_path(target(source, link[0])), markdown)


def on_page_content(html: str, page: Page, **_: object) -> str:
    """Docstrings name a page as docs/NAME.md, which suits `help` and editors."""
    if page.file.src_uri != "api.md":
        return html
    return re.sub(r"docs/(\w+)\.md", r'<a href="../\1/">\g<0></a>', html)
