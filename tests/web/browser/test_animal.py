import re

import pytest
from PIL import Image, ImageOps
from playwright.sync_api import expect

from facegauge import AnimalMatcher
from tests.web.browser.actions import PHONE, choose, drop, expect_in_sight, press


@pytest.mark.firefox
def test_the_camera_gives_an_animal_and_stores_nothing(page, visit, camera, gallery):
    page.set_viewport_size(PHONE)
    visit("Animal")
    camera.shows("obama_1")
    press(page, "Start camera")
    expect(page.get_by_text("Keep a relaxed face")).to_be_visible()
    expect_in_sight(page.get_by_role("button", name="Find my animal"))
    press(page, "Find my animal")
    expect(page.locator(".matches li")).to_have_count(5)
    expect(page.locator(".matches li").first).to_contain_text("of people")
    expect(page.get_by_role("link", name="Download the card")).to_be_visible()
    expect(page.locator("img.share")).to_have_js_property("naturalWidth", 1080)
    assert gallery.people() == []


def test_photos_that_are_left_out_are_named(page, visit, demo, not_a_photo, tmp_path):
    page.set_viewport_size(PHONE)
    visit("Animal")
    Image.new("RGB", (300, 300), "tan").save(wall := tmp_path / "wall.png")
    choose(page, "Choose photos", wall)
    expect_in_sight(page.get_by_text("wall.png shows no face"))
    choose(page, "Choose photos", wall, demo["hopper"], not_a_photo)
    result = page.locator(".resemblance")
    expect(result).to_contain_text(re.compile("2 of 3 photos.*wall.png.*notes.jpg is not a photo"))
    drop(result, demo["obama_1"], demo["obama_3"])
    expect(result).to_contain_text("From 2 photos")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the card").click()
    assert Image.open(download.value.path()).size == (1080, 1350)


def test_the_page_and_the_card_round_alike(page, visit, data):
    photo = data / "london/004/neutral_front.jpg"  # its winner lies within 0.05 of 98.5
    visit("Animal")
    choose(page, "Choose photos", photo)
    shown = [str(match) for match in AnimalMatcher().match(photo).matches]  # as on the card
    expect(page.locator(".matches .row")).to_have_text([each.replace(" ", "") for each in shown])


def test_in_a_group_the_face_is_shown_and_can_be_chosen(page, visit, demo, tmp_path):
    both = Image.new("RGB", (700, 480), "grey")
    both.paste(Image.open(demo["obama_1"]), (0, 0))
    both.paste(ImageOps.scale(Image.open(demo["hopper"]), 0.6), (430, 100))
    both.save(path := tmp_path / "both.jpg")
    visit("Animal")
    choose(page, "Choose photos", path)
    expect(page.locator(".measured")).to_contain_text("of the 2 in both.jpg")
    first = page.locator(".measured img").get_attribute("src")
    press(page, "Choose another face")
    press(page, "Face 2 of 2")
    press(page, "Find my animal")
    expect(page.locator(".measured img")).not_to_have_attribute("src", first)


def test_turn_advice_points_the_way_in_the_mirror(page, visit, camera, data):
    # This face looks to the picture's left, which the mirror shows as looking to the right.
    turned = data / "london/004/neutral_left_3quarter.jpg"
    visit("Animal")
    camera.shows(Image.open(turned).resize((480, 480)))
    press(page, "Start camera")
    expect(page.get_by_text("Turn your head to your left")).to_be_visible()
    expect(page.locator("[data-side]")).to_have_attribute("data-side", "left")
    press(page, "Find my animal")
    expect(page.get_by_role("alert").filter(has_text="measured")).to_have_text(
        "The face could not be measured. Turn your head to your left."
    )
    choose(page, "Choose photos", turned)
    expect(page.get_by_text("turned away or covered. Use a photo of one face")).to_be_visible()
