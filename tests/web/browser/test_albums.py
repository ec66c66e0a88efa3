"""Group photos, large drops, folders and albums."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.web.browser.actions import begin_enrolling, choose, drop, press


def agree_as(page, name, button):
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("checkbox", name="has agreed").check()
    press(page, button)


def drag_in(page, *paths):
    """Drops real files or folders on the view, as the system does."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    box = page.locator("main h1").bounding_box()
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": box["x"] + 5, "y": box["y"] + 5, "data": data}
        session.send("Input.dispatchDragEvent", event)


def test_a_large_drop_is_decided_once_and_a_video_is_named(page, visit, gallery, demo, tmp_path):
    paths = [tmp_path / f"{name}.jpg" for name in ("collins", "obama_2", "obama_3")]
    for path in paths:  # each needs a request of its own
        path.write_bytes(demo[path.stem].read_bytes().ljust(11_000_000, b"\0"))
    (video := tmp_path / "party.mp4").write_bytes(bytes(60_000_000))
    visit("People")
    begin_enrolling(page, "Barack")
    choose(page, "Choose photos", paths[0], video, *paths[1:])
    expect(page.get_by_role("dialog")).to_contain_text("party.mp4 was skipped")
    assert [photo.sample.file for photo in gallery.photos()] == ["obama_2.jpg", "obama_3.jpg"]


def test_a_face_is_clicked_in_a_group_photo(page, visit, gallery, demo, two_people):
    visit("People")
    begin_enrolling(page, "Joe")
    choose(page, "Choose photos", two_people)
    expect(page.get_by_role("button", name="Enrol this face")).to_be_disabled()
    page.locator("dialog .face").last.click()
    press(page, "Enrol this face")
    press(page, "Done")
    assert gallery.identify(demo["biden"])[0].name == "Joe"

    visit("Live")
    drop(page.locator(".stage"), two_people)
    page.locator(".face").first.click()
    press(page, "Enrol this face")
    agree_as(page, "Barack", "Add 1 photo")
    press(page, "Done")
    expect(page.locator(".tag").first).to_have_text("Barack")
    assert gallery.identify(demo["obama_3"])[0].name == "Barack"


def test_a_folder_for_each_person_can_be_dropped(page, visit, gallery, demo, tmp_path):
    places = {"obama_1": "Barack", "obama_2": "Barack/old", "biden": "Joe", "hopper": "Joe/@eaDir"}
    for photo, place in places.items():
        (folder := tmp_path / "family" / place).mkdir(parents=True, exist_ok=True)
        shutil.copy(demo[photo], folder)
    visit("People")
    drag_in(page, tmp_path / "family")
    press(page, "A folder for each person")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Barack")
    agree_as(page, "Barack", "Add 2 photos")
    press(page, "Next: Joe")
    agree_as(page, "Joe", "Add 1 photo")
    expect(page.get_by_role("heading", name="Joe is enrolled")).to_be_visible()
    assert [(each.name, each.photos) for each in gallery.people()] == [("Barack", 2), ("Joe", 1)]


@pytest.mark.firefox
def test_an_album_is_sorted_and_only_the_named_are_kept(page, visit, gallery, demo, two_people):
    gallery.enroll("Grace", demo["hopper"])
    visit("People")
    press(page, "Sort an album")
    choose(page, "Choose photos", two_people, demo["obama_2"], demo["obama_3"], demo["hopper"])
    expect(page.locator(".person h2")).to_have_text(["Person 1", "Person 2", "Grace"])
    press(page, "Use the face in obama_3.jpg")
    press(page, "Name this person: Person 1")
    agree_as(page, "Barack", "Add 2 photos")
    press(page, "Done")
    expect(page.locator(".person h2").first).to_have_text("Barack")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        press(page, "Back to people")
    expect(page.locator(".person h2")).to_have_text(["Barack", "Grace"])
    assert gallery.person("Barack").photos == 2
