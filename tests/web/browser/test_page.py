import base64
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)> & <b>Zoë</b>"


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def choose(page, button, *paths):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(paths)


def begin_enrolling(page, name):
    press(page, "Add the first person")
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("checkbox", name="has agreed").check()


def expect_reading(page, name, band):
    reading = page.get_by_role("region", name="Reading")
    expect(reading.get_by_role("heading")).to_have_text(name)
    expect(reading.get_by_role("img", name=f"Semaphore: {band}")).to_be_visible()
    expect(reading).to_contain_text(f"{band.title()}: ")


def test_enrol_turn_green_stay_red_get_an_animal_and_forget(page, visit, camera, gallery):
    camera.shows("obama_3")  # neither smiles nor turns, and presses nothing
    visit("People")
    begin_enrolling(page, "Barack")
    press(page, "Use the camera")
    expect(page.get_by_text("Now smile")).to_be_visible()
    assert gallery.people() == []
    expect(page.get_by_role("heading", name="Barack is enrolled")).to_be_visible(timeout=180_000)

    camera.shows("obama_1")
    page.get_by_role("link", name="Try it live").click()
    press(page, "Start camera")
    expect_reading(page, "Barack", "green")
    expect(page.locator(".tag")).to_have_text("Barack")
    page.get_by_text("Distance to everyone").click()
    expect(page.locator(".distances li")).to_have_text(re.compile(r"Barack0\.\d\d"))

    press(page, "Stop camera")
    camera.shows("biden")
    press(page, "Start camera")
    expect_reading(page, "Unknown", "red")
    for _ in range(20):
        with page.expect_response("**/api/watch/**"):
            pass
        assert page.locator(".verdict").get_attribute("data-band") == "red"

    camera.shows("obama_1")
    visit("Animal")
    before = gallery.store.path.read_bytes()
    press(page, "Start camera")
    press(page, "Find my animal")
    expect(page.locator(".matches li")).to_have_count(5)
    expect(page.locator(".matches li").first).to_contain_text("of people")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the card").click()
    assert Image.open(download.value.path()).size == (1080, 1350)
    assert gallery.store.path.read_bytes() == before

    visit("People")
    press(page, "Forget: Barack")
    press(page, "Forget for good")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()
    assert gallery.people() == []


def test_the_coach_speaks_of_distance_light_and_blur(page, visit, camera, gallery):
    visit("People")
    begin_enrolling(page, "Barack")
    troubles = {"closer": {"scale": 0.4}, "too dark": {"brightness": 0.15}, "blurred": {"blur": 5}}
    for turn, (advice, trouble) in enumerate(troubles.items()):
        camera.shows("obama_1", **trouble)
        press(page, "Start camera" if turn else "Use the camera")
        expect(page.locator(".coach")).to_contain_text(advice)
        press(page, "Stop camera")
    expect(page.locator(".steps img")).to_have_count(0)
    page.keyboard.press("Escape")
    assert gallery.people() == []


def test_the_coach_takes_a_pose_once_it_is_held(page, visit):
    visit()
    takes = page.evaluate("""async () => {
        const { Coach } = await import("/static/js/coach.js");
        const coach = new Coach(), frame = { width: 640, height: 480 };
        let now = 0;
        const poses = [[.3, .6], [0, .6], [0, .6], [0, .7], [-.2, .6], [.2, .6], [-.2, .6]];
        return poses.map(([turn, mouth]) => {
            const pose = { box: [220, 120, 420, 360], turn, mouth, faults: [] };
            const seen = () => coach.see({ faces: 1, pose }, frame, (now += 100));
            const taken = Array.from({ length: 7 }).some(() => seen().take);
            if (taken) coach.advance(pose);
            return taken;
        });
    }""")
    assert takes == [False, True, False, True, False, True, True]


def test_photos_alone_do_everything_and_names_stay_text(page, visit, demo, two_people, tmp_path):
    visit("People")
    begin_enrolling(page, HOSTILE)
    choose(page, "Choose photos", demo["obama_2"], demo["obama_3"], demo["collins"])
    expect(page.get_by_role("dialog")).to_contain_text("collins.jpg was skipped")
    press(page, "Done")
    expect(page.locator(".person h2")).to_have_text(HOSTILE)
    expect(page.locator(".thumbnails img")).to_have_count(2)

    visit("Live")
    (notes := tmp_path / "notes.jpg").write_text("no photo")
    choose(page, "Choose a photo", notes)
    expect(page.get_by_role("alert")).to_contain_text("notes.jpg: not a readable image")
    Image.open(two_people).save(tiff := tmp_path / "two.tiff")  # which no browser shows by itself
    drop = """bytes => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), c => c.charCodeAt())], "a"));
        document.querySelector(".stage").dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, base64.b64encode(tiff.read_bytes()).decode())
    expect(page.locator(".tag")).to_have_count(2)
    assert sorted(page.locator(".tag").all_text_contents()) == [HOSTILE, "Unknown"]

    visit("Animal")
    Image.new("RGB", (300, 300), "tan").save(wall := tmp_path / "wall.png")
    choose(page, "Choose photos", wall)
    expect(page.get_by_role("alert")).to_contain_text("No face found")
    choose(page, "Choose photos", demo["hopper"])
    expect(page.locator(".matches li")).to_have_count(5)


def test_the_doctors_findings_are_mended_by_a_click(page, visit, gallery, demo):
    gallery.enroll("Barack", [demo["obama_1"], demo["obama_2"], demo["biden"]], force=True)
    gallery.enroll("Barry", demo["obama_3"])
    visit("People")
    expect(page.locator(".findings li").first).to_contain_text("in biden.jpg")
    press(page, "Remove this photo")
    expect(page.locator(".findings")).not_to_contain_text("biden.jpg")
    press(page, "Merge")
    press(page, "Yes, merge")
    expect(page.get_by_text("found nothing to mend")).to_be_visible()
    assert [(person.name, person.photos) for person in gallery.people()] == [("Barack", 3)]


def test_rename_by_keyboard(page, visit, gallery, demo):
    gallery.enroll("Grace", demo["hopper"])
    gallery.enroll("Joe", demo["biden"])
    visit("People")
    rename = page.get_by_role("button", name="Rename: Grace")
    expect(rename).to_be_visible()
    for _ in range(20):
        page.keyboard.press("Tab")
        if rename.evaluate("button => button === document.activeElement"):
            break
    page.keyboard.press("Enter")
    page.keyboard.type("joe\n")
    expect(page.get_by_role("alert")).to_contain_text("already enrolled")
    page.keyboard.type("lle\n")
    expect(page.locator(".person h2")).to_have_text(["Joe", "joelle"])


def test_measure_shows_the_spread_and_a_styled_report(page, visit, gallery, demo):
    visit("Measure")
    press(page, "Open the evaluation")
    expect(page.get_by_role("alert")).to_contain_text("at least two people")
    gallery.enroll(HOSTILE, [demo["obama_1"], demo["obama_2"], demo["obama_3"]])
    gallery.enroll("Grace", demo["hopper"])
    page.reload()
    expect(page.locator(".lane .own")).to_have_count(3)
    expect(page.locator(".lane .other")).to_have_count(4)
    for report, words in (("evaluation", HOSTILE), ("animal audit", "quokka")):
        press(page, f"Open the {report}")
        body = page.frame_locator("iframe").locator("body")
        expect(body).to_contain_text(words, timeout=180_000)
        expect(body).to_have_css("background-color", "rgb(247, 244, 238)")
        press(page, "Close")


def test_without_the_key_the_page_says_what_to_do(page, server):
    page.goto(server.url)
    expect(page.get_by_text("This page needs its key")).to_be_visible()
    page.get_by_label("Link or key").fill("wröng 李")
    press(page, "Unlock")
    expect(page.get_by_role("alert")).to_contain_text("does not fit")
    page.goto(f"{server.url}/#key={server.key}")
    expect(page.get_by_role("heading", name="Who is this?")).to_be_visible()
    assert server.key not in page.url


def test_a_refused_or_withheld_camera_is_explained(page, visit, demo):
    page.context.clear_permissions()
    visit()
    press(page, "Start camera")
    expect(page.get_by_text("The camera is blocked")).to_be_visible()
    page.add_init_script("delete Navigator.prototype.mediaDevices")  # as on plain http from afar
    page.reload()
    expect(page.get_by_text("only over https")).to_be_visible()
    page.set_viewport_size({"width": 320, "height": 640})
    choose(page, "Choose a photo", __file__)
    expect(page.get_by_role("alert")).to_be_visible()
    choose(page, "Choose a photo", demo["biden"])  # the error must not cover the button
    expect_reading(page, "Unknown", "red")


def test_live_keeps_one_frame_in_flight_and_outlasts_an_outage(page, visit, camera):
    camera.shows("biden")
    visit()
    press(page, "Start camera")
    expect_reading(page, "Unknown", "red")
    held = []
    page.route("**/api/watch/**", lambda route: held.append(route))
    while not held:
        page.wait_for_timeout(100)
    page.wait_for_timeout(1000)
    assert len(held) == 1
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(page.locator(".tag")).to_have_count(0)
    page.unroute_all()
    expect_reading(page, "Unknown", "red")
    track = page.evaluate_handle("document.querySelector('video').srcObject.getTracks()[0]")
    visit("Measure")
    assert track.evaluate("track => track.readyState") == "ended"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_view_fits_a_small_phone(page, visit, gallery, demo, scheme):
    gallery.enroll("W" * 200, [demo["obama_1"], demo["obama_2"]])
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme=scheme)
    marks = {"Live": ".dial", "People": ".findings", "Animal": ".cast", "Measure": ".spread"}
    for view, mark in marks.items():
        visit(view)
        expect(page.locator(mark)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, view
    paper = {"light": "rgb(247, 244, 238)", "dark": "rgb(22, 24, 29)"}
    expect(page.locator("body")).to_have_css("background-color", paper.pop(scheme))
    press(page, "Switch between light and dark")
    expect(page.locator("body")).to_have_css("background-color", *paper.values())
