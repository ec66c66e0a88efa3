import numpy as np
import pytest
from playwright.sync_api import expect

from tests.web.browser.actions import HOSTILE, PHONE, PHONE_ON_ITS_SIDE, press

# In pixels: how far any table is cut off, and the size of the smallest chart's 10-point labels.
FIT = """(body) => {
    for (const details of body.querySelectorAll("details")) details.open = true;
    const shown = (selector) => [...body.querySelectorAll(selector)].filter((it) => it.clientWidth);
    const boxes = [body.parentNode, ...shown(".scroll")];
    return [
        Math.max(...boxes.map((box) => box.scrollWidth - box.clientWidth)),
        Math.min(...shown(".chart").map((it) => (10 * it.clientWidth) / it.viewBox.baseVal.width)),
    ];
}"""


def test_all_is_well_only_when_everyone_was_checked(page, visit, gallery):
    rng = np.random.default_rng(0)

    def enrol(name, centre):
        photos = centre + 0.3 * rng.normal(size=(2, 128))
        gallery.enroll_embeddings(name, photos / np.linalg.norm(photos, axis=1)[:, None])

    first, *others = rng.normal(size=(44, 128))
    enrol(HOSTILE, first)
    visit("Measure")
    verdict = page.locator(".notice").first
    expect(verdict).to_contain_text("Only one person is enrolled")
    expect(page.locator(".lane .own")).to_have_count(2)
    enrol("Twin", first)
    for number, centre in enumerate(others):
        enrol(f"Guest {number}", centre)
    expect(page.get_by_text("Showing 40 of 45 people")).to_be_visible()
    expect(verdict).to_contain_text("4 photos would pass for someone else")
    expect(page.locator(".spread bdi").first).to_have_text(HOSTILE)
    gallery.forget("Twin")
    expect(verdict).to_contain_text("as it should be")


@pytest.mark.firefox
def test_reports_fit_a_phone_and_follow_the_theme(page, visit, gallery, demo, engine):
    gallery.enroll(HOSTILE, demo["obama_1"])
    gallery.enroll("Grace", demo["hopper"])
    visit("Measure")
    press(page, "Open the evaluation")
    expect(page.get_by_role("alert")).to_contain_text("add a second photo of someone")
    gallery.enroll(HOSTILE, [demo["obama_2"], demo["biden"]], force=True)
    press(page, "Switch between light and dark")
    reports = [("evaluation", HOSTILE), ("animal audit", "quokka")]
    for report, words in reports if engine == "chromium" else reports[:1]:
        press(page, f"Open the {report}")
        body = page.frame_locator("iframe").locator("body")
        expect(body).to_contain_text(words)
        expect(body).not_to_contain_text("facegauge calibrate")
        expect(body).to_have_css("background-color", "rgb(22, 24, 29)")
        for size in (PHONE, PHONE_ON_ITS_SIDE):
            page.set_viewport_size(size)
            assert page.locator("iframe").bounding_box()["height"] > 0.85 * size["height"]
            cut_off, label = body.evaluate(FIT)
            assert cut_off == 0
            assert label >= 10
        press(page, "Close")
