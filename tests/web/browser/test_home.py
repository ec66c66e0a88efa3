"""The Cameras and Visits views."""

import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from benchmarks.compose import film, head_of, save, standing
from benchmarks.corrections import stays_in
from facegauge import VisitLog
from facegauge.live.config import HomeConfig
from facegauge.live.home import Home
from tests.web.browser.actions import HOSTILE, PHONE, press


@pytest.fixture
def log(gallery, demo):
    """Obama came once, and then Collins; Biden came twice before them."""
    gallery.enroll("Obama", [demo["obama_2"], demo["obama_3"]])
    log = VisitLog(gallery)
    for number, photo in enumerate(["biden", "biden", "obama_1", "collins"]):
        (stay,) = stays_in(gallery, film(standing(head_of("", demo[photo])), 1.5, rate=10))
        start = time.time() - 1000 + 100 * number
        log.record(replace(stay, start=start, end=start + 4), replaces=None, gap=5, max_bytes=10**9)
    return log


def test_visits_are_reviewed_corrected_and_undone(page, visit, log, gallery):
    page.set_viewport_size(PHONE)
    visit("Visits")
    expect(page.get_by_role("link", name="Cameras")).to_be_hidden()
    titles = page.locator(".visit h3")
    expect(titles).to_have_text(["Stranger", "Stranger", "Stranger", "Obama"])
    expect(page.locator(".visit").first).to_contain_text("Seen 2 times")
    expect(page.locator(".visit img")).to_have_count(4)

    press(page, "Who was it?")
    page.get_by_label("This was").select_option(label="A new person")
    page.get_by_label("Name", exact=True).fill(HOSTILE)
    press(page, "Save")
    assert len(gallery.people()) == 1  # not without the consent box
    page.get_by_label("has agreed").check()
    press(page, "Save")
    expect(titles).to_have_text(["Stranger", "Obama", HOSTILE, "Stranger"])
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    press(page, "Undo")
    expect(titles).to_have_text(["Stranger", "Stranger", "Stranger", "Obama"])
    assert len(gallery.people()) == 1

    press(page, "Not Obama")
    expect(titles.last).to_have_text("Not Obama")
    press(page, "Undo")
    page.get_by_label("Who", exact=True).select_option(label="Obama")
    expect(titles).to_have_text(["Obama"])


class TestCameras:
    @pytest.fixture
    def server(self, serve, gallery, demo, tmp_path):
        gallery.enroll("Obama", [demo["obama_2"], demo["obama_3"]])
        script = standing(head_of("", demo["obama_1"]), place=160 + 120j)
        video = save(film(script, 60, rate=5, size=(320, 240)), tmp_path / "a.mkv", rate=5)
        cameras = {"door": {"source": str(video)}, "yard": {"source": str(tmp_path / "no.mkv")}}
        with Home(gallery, HomeConfig.model_validate({"cameras": cameras})) as home:
            yield serve(home=home)

    @pytest.mark.firefox
    def test_each_shows_its_faces_or_why_not(self, page, visit):
        visit("Cameras")
        door, yard = page.locator(".camera").all()
        expect(door.locator(".present")).to_contain_text("Obama")
        expect(door.locator(".face")).to_be_visible()
        expect(yard).to_contain_text("No such file")
        page.route("**/frame*", lambda _: None)  # the server hangs
        expect(door).to_contain_text("Waiting")
        expect(door.locator(".face")).to_be_hidden()
        visit("Visits")
        expect(page.get_by_role("heading", name="Visits are not kept")).to_be_visible()
