"""What a user does on the page, and what they then see."""

import base64

from playwright.sync_api import expect

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 720}
PHONE_ON_ITS_SIDE = {"width": 720, "height": 390}
HOSTILE = "<img src=x onerror=alert(1)> & <b>Zoë</b>"


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def choose(page, button, *paths):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(paths)


def drop(target, *paths):
    """Drops files on a locator."""
    script = """(target, files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of files) {
            const content = Uint8Array.from(atob(bytes), (letter) => letter.charCodeAt());
            dataTransfer.items.add(new File([content], name));
        }
        const event = new Event("drop", { bubbles: true, cancelable: true });
        target.dispatchEvent(Object.assign(event, { dataTransfer }));
    }"""
    files = [(path.name, base64.b64encode(path.read_bytes()).decode()) for path in paths]
    target.evaluate(script, files)


def begin_enrolling(page, name, button="Add the first person"):
    press(page, button)
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("checkbox", name="has agreed").check()


def take_guided_photos(page):
    """The page takes the first by itself; the others would each wait for a smile or a turn."""
    press(page, "Use the camera")
    for step in ("Now smile", "your left", "your right"):
        expect(page.locator(".coach")).to_contain_text(step)
        press(page, "Take it now")


def expect_reading(page, title, band):
    reading = page.get_by_role("region", name="Reading")
    expect(reading.get_by_role("heading")).to_have_text(title)
    expect(reading.get_by_role("img", name=f"Semaphore: {band}")).to_be_visible()


def expect_in_sight(locator):
    """Wholly on the screen without scrolling, and under nothing such as the tab bar."""
    expect(locator).to_be_visible()
    assert locator.evaluate("""(element) => {
        const { left, top, width, height } = element.getBoundingClientRect();
        const hit = (y) => element.contains(document.elementFromPoint(left + width / 2, y));
        return hit(top + 2) && hit(top + height - 2);
    }""")
