"""Real headless Chromium, whose camera plays a video made of the bundled photos."""

import io
import shutil

import pytest
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from playwright.sync_api import expect, sync_playwright

PATIENCE = 60_000  # milliseconds
FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-fake-device-for-media-stream",
)


class Camera:
    """Chromium reads the file anew each time that the page opens the camera."""

    def __init__(self, path, demo):
        self.path, self.demo = path, demo

    def shows(self, *names, brightness=1.0, blur=0, scale=1.0):
        """Each named photo for a second, round and round."""
        with self.path.open("wb") as video:
            for name in names:
                photo = ImageOps.scale(Image.open(self.demo[name]), scale)
                frame = Image.new("RGB", (640, 480), "#777")
                frame.paste(photo, ((640 - photo.width) // 2, (480 - photo.height) // 2))
                frame = ImageEnhance.Brightness(frame).enhance(brightness)
                jpeg = io.BytesIO()
                frame.filter(ImageFilter.GaussianBlur(blur)).save(jpeg, "JPEG", quality=92)
                video.write(jpeg.getvalue() * 30)


@pytest.fixture(scope="module")
def camera(demo, tmp_path_factory):
    made = Camera(tmp_path_factory.mktemp("camera") / "camera.mjpeg", demo)
    made.shows("obama_1")
    return made


@pytest.fixture(scope="module")
def browser(camera):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        flags = [*FLAGS, f"--use-file-for-fake-video-capture={camera.path}"]
        launched = playwright.chromium.launch(executable_path=chromium, args=flags)
        yield launched
        launched.close()


@pytest.fixture
def page(browser, server):
    """A fresh tab that may use the camera. No script may fail, and nothing may load from afar."""
    context = browser.new_context(permissions=["camera"], reduced_motion="reduce")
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
        page.get_by_role("navigation").get_by_role("link", name=view).click()
        expect(page.locator("nav [aria-current]")).to_have_text(view)

    return go
