import numpy as np
from playwright.sync_api import expect

from tests.web.browser.actions import HOSTILE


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
