import http.client
import mimetypes
from urllib.parse import urlsplit

from pratfall.studio.routes import PAGE


def test_the_page_has_its_types_whatever_the_machine_says(served, monkeypatch):
    mimetypes.init()
    wanted = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}
    for suffix in wanted:
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    files = {"": ".html"} | {file.name: file.suffix for file in PAGE.iterdir()}
    for name, suffix in files.items():
        link = http.client.HTTPConnection(urlsplit(served.url).netloc, timeout=60)
        link.request("GET", f"/{name}")
        with link.getresponse() as response:
            assert response.headers.get_content_type() == (wanted | {".txt": "text/plain"})[suffix], name
