"""The key, site storage, the theme and small screens."""

import pytest
from playwright.sync_api import expect

from tests.web.browser.actions import PHONE, PHONE_ON_ITS_SIDE, expect_in_sight, press

PAPER = {"light": "rgb(247, 244, 238)", "dark": "rgb(22, 24, 29)"}


@pytest.mark.firefox
def test_only_a_key_that_fits_is_kept(page, server):
    live = page.get_by_role("heading", name="Who is this?")
    page.goto(server.url)
    expect(page.get_by_text("This page needs its key")).to_be_visible()
    page.get_by_label("Link or key").fill("wröng 李")
    press(page, "Unlock")
    expect(page.get_by_role("alert")).to_contain_text("does not fit")
    page.get_by_label("Link or key").fill(f" {server.url}/#key={server.key} ")
    press(page, "Unlock")
    expect(live).to_be_visible()
    page.evaluate("location.hash = 'key=an-old-one'")
    expect(page.get_by_text("That link is out of date")).to_be_visible()
    assert "key" not in page.evaluate("location.href")
    page.reload()
    expect(live).to_be_visible()


def test_a_one_time_link_works_once(page, server):
    link = f"{server.url}/#once={server.app.state.links.mint()}"
    page.goto(link)
    expect(page.get_by_role("heading", name="Who is this?")).to_be_visible()
    assert page.url == f"{server.url}/"
    page.evaluate("localStorage.clear()")
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("used already")


@pytest.mark.firefox
def test_the_page_works_with_site_storage_blocked(page, visit):
    page.add_init_script("""Object.defineProperty(window, "localStorage", {
        get() { throw new DOMException("The operation is insecure.", "SecurityError"); },
    })""")
    visit("People")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()
    for scheme in ("dark", "light"):
        press(page, "Switch between light and dark")
        expect(page.locator("body")).to_have_css("background-color", PAPER[scheme])


def test_the_first_step_is_in_sight_on_a_phone(page, visit):
    for view, role, name in (
        ("Live", "link", "Add someone"),
        ("Live", "button", "Start camera"),
        ("People", "button", "Add the first person"),
        ("Animal", "button", "Choose photos"),
        ("Measure", "link", "Add someone"),
    ):
        visit(view)
        for size in (PHONE, PHONE_ON_ITS_SIDE):
            page.set_viewport_size(size)
            expect_in_sight(page.get_by_role(role, name=name))


def test_every_view_fits_a_small_phone(page, visit, gallery, demo):
    gallery.enroll("W" * 200, [demo["obama_1"], demo["obama_2"]])
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    marks = {"Live": ".dial", "People": ".findings", "Animal": ".cast", "Measure": ".spread"}
    for view, mark in marks.items():
        visit(view)
        expect(page.locator(mark)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, view
    expect(page.locator("body")).to_have_css("background-color", PAPER["dark"])
    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", PAPER["light"])
