"""Real headless browsers: every test runs in Chromium, and those marked `firefox` there too."""

import io
import shutil
import threading
from pathlib import Path

import pytest
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from playwright.sync_api import expect, sync_playwright

from facegauge.reports.templating import data_uri
from tests.web.browser.actions import DESKTOP

PATIENCE = 60_000  # milliseconds
CHROMIUM_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
)
FIREFOX_SETTINGS = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "ui.prefersReducedMotion": 1,
}


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox"):
        metafunc.parametrize("engine", ["chromium", "firefox"])


@pytest.fixture
def engine():
    return "chromium"


@pytest.fixture(scope="package")
def playwright():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as started:
        yield started


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


@pytest.fixture(scope="package")
def chromium(playwright):
    program = _program("chromium", "chromium-browser")
    with playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS) as browser:
        yield browser


@pytest.fixture(scope="package")
def firefox(playwright):
    """The system's own Firefox, driven over WebDriver BiDi."""
    with playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=_program("firefox-esr", "firefox"),
        firefox_user_prefs=FIREFOX_SETTINGS,
    ) as browser:
        yield browser


@pytest.fixture
def page(request, engine, server):
    """A fresh tab. No script may fail, and nothing may load from afar."""
    options = {"reduced_motion": "reduce", "has_touch": True} if engine == "chromium" else {}
    context = request.getfixturevalue(engine).new_context(viewport=DESKTOP, **options)
    context.set_default_timeout(PATIENCE)
    tab, faults, addresses = context.new_page(), [], []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    tab.on("request", lambda request: addresses.append(request.url))
    yield tab
    context.close()
    assert not faults
    assert all(each.startswith((server.url, "blob:", "data:")) for each in addresses)
    assert not any(server.key in each.partition("#")[0] for each in addresses)


@pytest.fixture
def visit(page, server):
    """Opens the link that `serve` shows, then goes to a view."""

    def go(view="Live"):
        if page.url == "about:blank":
            page.goto(f"{server.url}/#key={server.key}")
            expect(page.get_by_role("heading", name="Who is this?")).to_be_attached()
        if page.locator("nav [aria-current]").text_content() != view:
            page.get_by_role("navigation").get_by_role("link", name=view).click()
            expect(page.locator("nav [aria-current]")).to_have_text(view)
            expect(page.locator("main h1")).to_be_attached()

    return go


class Camera:
    """Takes the place of the page's camera. Call `shows` once the page is open."""

    def __init__(self, page, demo):
        self.page, self.demo = page, demo
        page.add_init_script(path=Path(__file__).with_name("camera.js"))

    def shows(self, *photos, brightness=1.0, blur=0, scale=1.0):
        """Bundled photos by name, or pictures, side by side."""
        frame, width = Image.new("RGB", (640, 480), "#777"), 640 // len(photos)
        for place, photo in enumerate(photos):
            picture = Image.open(self.demo[photo]) if isinstance(photo, str) else photo
            picture = ImageOps.scale(picture, scale * min(1, width / picture.width))
            left = place * width + (width - picture.width) // 2
            frame.paste(picture, (left, (480 - picture.height) // 2))
        frame = ImageEnhance.Brightness(frame).enhance(brightness)
        frame.filter(ImageFilter.GaussianBlur(blur)).save(jpeg := io.BytesIO(), "JPEG", quality=92)
        self.page.evaluate("url => fakeCamera.show(url)", data_uri(jpeg.getvalue(), "image/jpeg"))


@pytest.fixture
def camera(page, demo):
    return Camera(page, demo)


@pytest.fixture
def stall(monkeypatch, server):
    """`stall(owner, "method")` holds the server's next call of it, until `.resume.set()`."""
    stalls = []

    class Stall:
        def __init__(self, owner, name):
            self.reached, self.resume = threading.Event(), threading.Event()
            self.calls = 0
            original = getattr(owner, name)

            def held(*arguments, **options):
                self.calls += 1
                if not self.reached.is_set():
                    self.reached.set()
                    self.resume.wait(PATIENCE / 1000)
                return original(*arguments, **options)

            monkeypatch.setattr(owner, name, held)
            stalls.append(self)

    yield Stall
    for each in stalls:
        each.resume.set()


@pytest.fixture
def not_a_photo(tmp_path):
    (path := tmp_path / "notes.jpg").write_text("no photo")
    return path
