import pytest
from browsing import chromium
from makers import rigged

from pratfall.studio.server import serving

PATIENCE = 600_000  # ms, since a first run compiles


@pytest.fixture(scope="module")
def browser():
    """Not for longer, as a process can have only one Playwright at a time."""
    with chromium() as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    (made := tmp_path / "models").mkdir()
    rigged(made / "hero.glb")
    return made


@pytest.fixture
def served(folder):
    with serving(folder) as running:
        yield running


class Studio:
    def __init__(self, page):
        self.page = page

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def settle(self):
        self.page.wait_for_timeout(150)
        self.page.locator("#busy:empty").wait_for(state="attached", timeout=PATIENCE)

    def still(self):
        """The canvas as a PNG, once meshes have stopped arriving."""
        shots = []
        while len(shots) < 3 or len(set(shots[-3:])) > 1:
            assert len(shots) < 60, "the picture keeps changing"
            self.page.wait_for_timeout(700)
            shots.append(self.page.locator("canvas").screenshot())
        return shots[-1]

    def downloaded(self, name, path):
        with self.page.expect_download(timeout=PATIENCE) as download:
            self.press(name)
        download.value.save_as(path)
        return path


@pytest.fixture
def studio(browser, served):
    """Any error on its console, and any request to elsewhere, fails the test."""
    faults, page = [], browser.new_page(viewport={"width": 1100, "height": 520})
    own = served.url.partition("#")[0]
    page.set_default_timeout(90_000)
    page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: None if own in request.url else faults.append(request.url))
    page.goto(served.url)
    yield Studio(page)
    page.context.close()
    assert not faults
