import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.web.browser.actions import press


def enrolled(gallery):
    return {person.name: person.photos for person in gallery.people()}


@pytest.mark.firefox
def test_findings_show_the_faces_and_ask_before_mending(page, visit, gallery, demo):
    gallery.enroll("Barack", [demo["obama_1"], demo["obama_2"], demo["biden"]], force=True)
    gallery.enroll("Barry", demo["obama_3"])
    visit("People")
    dialog = page.get_by_role("dialog")
    expect(page.locator(".findings li").first).to_contain_text("in biden.jpg")
    page.get_by_role("button", name="Remove this photo").dblclick()
    expect(dialog.locator("img")).to_have_count(1)
    assert enrolled(gallery) == {"Barack": 3, "Barry": 1}
    page.get_by_role("button", name="Remove 1 photo").dblclick()
    expect(page.locator(".findings")).not_to_contain_text("biden.jpg")
    page.keyboard.press("Escape")  # the second click may have opened another question
    assert enrolled(gallery) == {"Barack": 2, "Barry": 1}

    press(page, "Merge")
    expect(dialog.locator("img")).to_have_count(3)
    press(page, "Yes, merge")
    expect(page.get_by_text("found nothing to mend")).to_be_visible()
    press(page, "Forget: Barack")
    expect(dialog.locator("img")).to_have_count(3)
    press(page, "Forget for good")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()
    assert enrolled(gallery) == {}


def test_findings_cite_no_id_or_command_and_can_start_again(page, visit, gallery, demo):
    gallery.enroll("Flat #1", [demo["obama_1"]] * 4, force=True)
    gallery.enroll("Mix", [demo["biden"], demo["hopper"], demo["collins"]], force=True)
    visit("People")
    findings = page.locator(".findings")
    expect(findings).to_contain_text("Keep obama_1.jpg")
    assert re.findall(r"\w* ?#\d|facegauge", findings.text_content()) == ["Flat #1"]
    press(page, "Start again")
    expect(page.get_by_role("dialog").locator("img")).to_have_count(3)
    press(page, "Erase and start again")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Mix")
    assert enrolled(gallery) == {"Flat #1": 4}


def test_renaming_to_a_taken_name_offers_a_merge(page, visit, gallery, demo):
    gallery.enroll("Barry", demo["obama_1"])
    gallery.enroll("Barack", demo["obama_2"])
    visit("People")
    page.get_by_role("button", name="Rename: Barry").focus()
    page.keyboard.press("Enter")
    page.keyboard.type("barack\n")
    expect(page.get_by_role("alert")).to_contain_text("already enrolled")
    press(page, "Merge with Barack")
    press(page, "Yes, merge")
    expect(page.locator(".person h2")).to_have_text(["Barack"])
    assert enrolled(gallery) == {"Barack": 2}


def test_search_forgives_spelling_and_hides_nobody_just_renamed(page, visit, gallery):
    names = ["José", "Fidel_Castro", "Søren O’Neill", *(f"Guest {n}" for n in range(24))]
    for name, row in zip(names, np.eye(128), strict=False):
        gallery.enroll_embeddings(name, row)
    visit("People")
    search, found = page.get_by_role("searchbox"), page.locator(".person h2")
    for typed, name in zip(("jose", "Fidel Castro", "oneill soren"), names, strict=False):
        search.fill(typed)
        expect(found).to_have_text([name])
    press(page, "Rename: Søren")
    page.keyboard.type("Zoe\n")  # past the search, and past the first page
    expect(found.first).to_have_text("Zoe")
    expect(found.first).to_be_in_viewport()
