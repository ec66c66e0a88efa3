import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.web.browser.actions import (
    HOSTILE,
    begin_enrolling,
    choose,
    drop,
    press,
    take_guided_photos,
)


def test_the_coach_speaks_of_distance_light_and_blur(page, visit, camera, gallery):
    visit("People")
    camera.shows("obama_1", scale=0.4)
    begin_enrolling(page, "Barack")
    press(page, "Use the camera")
    expect(page.locator(".coach")).to_contain_text("closer")
    for advice, trouble in {"too dark": {"brightness": 0.15}, "blurred": {"blur": 5}}.items():
        camera.shows("obama_1", **trouble)
        expect(page.locator(".coach")).to_contain_text(advice)
    expect(page.locator(".steps img")).to_have_count(0)
    page.keyboard.press("Escape")
    assert gallery.people() == []


def test_the_coach_takes_a_pose_once_it_is_held_or_waited_for(page, visit):
    visit()
    takes = page.evaluate("""async () => {
        const { Coach } = await import("/static/js/coach.js");
        const coach = new Coach(), frame = { width: 640, height: 480 };
        let now = 0;
        const poses = [[.3, .6], [0, .6], [0, .6], [0, .7], [-.2, .6], [.2, .6]];
        poses.push(...Array(9).fill([0, .6])); // six seconds of not turning right
        return poses.map(([turn, mouth]) => {
            const pose = { box: [220, 120, 420, 360], turn, mouth, faults: [] };
            const seen = () => coach.see({ faces: 1, pose }, frame, (now += 100));
            const taken = Array.from({ length: 7 }).some(() => seen().take);
            if (taken) coach.advance(pose);
            return taken;
        });
    }""")
    assert takes == [False, True, False, True, False, True, *[False] * 8, True]


@pytest.mark.firefox
def test_photos_alone_do_everything_and_names_stay_text(page, visit, demo, two_people, tmp_path):
    visit("People")
    begin_enrolling(page, HOSTILE)
    choose(page, "Choose photos", demo["obama_2"], demo["obama_3"], demo["collins"])
    expect(page.get_by_role("dialog")).to_contain_text("collins.jpg was skipped")
    press(page, "Done")
    expect(page.locator(".person h2")).to_have_text(HOSTILE)
    expect(page.locator(".thumbnails img")).to_have_count(2)

    visit("Live")
    Image.open(two_people).save(tiff := tmp_path / "two.tiff")  # which no browser shows by itself
    drop(page.locator(".stage"), tiff)
    expect(page.locator(".tag")).to_have_count(2)
    expect(page.locator(".tag").first).to_have_text(HOSTILE)


def test_a_failed_save_keeps_the_guided_photos(page, visit, camera, gallery):
    visit("People")
    camera.shows("obama_3")
    page.route("**/api/batches/*/enroll*", lambda route: route.abort(), times=1)
    begin_enrolling(page, "Barack")
    take_guided_photos(page)
    expect(page.get_by_role("dialog")).to_contain_text("4 photos are not saved yet")
    assert gallery.people() == []
    press(page, "Try again")
    expect(page.get_by_role("dialog")).to_contain_text("of 4 photos")
    assert [person.name for person in gallery.people()] == ["Barack"]


def test_a_forgotten_person_must_agree_again(page, visit, gallery, demo):
    gallery.enroll("Barack", demo["obama_1"])
    visit("People")
    drop(page.locator(".person"), demo["obama_2"])
    gallery.forget("Barack")
    press(page, "Add 1 photo")
    expect(page.get_by_role("dialog")).to_contain_text("Barack is not enrolled any more")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_attached()
    press(page, "Add 1 photo")
    assert gallery.people() == []
    page.get_by_role("checkbox", name="has agreed").check()
    press(page, "Add 1 photo")
    expect(page.get_by_role("heading", name="Barack is enrolled")).to_be_visible()


def test_a_taken_name_is_pointed_out_before_any_photo_is_blamed(page, visit, gallery, demo):
    gallery.enroll("Barack", demo["obama_1"])
    visit("People")
    dialog = page.get_by_role("dialog")
    begin_enrolling(page, " barack", "Add a person")
    expect(dialog).to_contain_text("Barack is already enrolled")
    expect(dialog.locator(".crop img")).to_have_count(1)
    page.get_by_label("Name", exact=True).fill("Grace")
    expect(dialog).not_to_contain_text("already enrolled")

    gallery.enroll("Grace", demo["hopper"])  # by someone else, while the form is open
    choose(page, "Choose photos", demo["obama_2"])
    expect(dialog).to_contain_text("Grace is already enrolled")
    page.get_by_label("Name", exact=True).fill("Barack")
    expect(dialog).to_contain_text("Barack is already enrolled")
    page.get_by_role("checkbox", name="same person").check()
    press(page, "Add 1 photo")
    expect(dialog).to_contain_text("2 in all")
