import re
from itertools import combinations, product

import pytest
from PIL import Image, ImageFilter, ImageOps
from playwright.sync_api import expect

from facegauge.live import Watcher
from facegauge.matching.match import Reason
from tests.web.browser.actions import (
    DESKTOP,
    PHONE,
    begin_enrolling,
    choose,
    drop,
    expect_in_sight,
    expect_reading,
    press,
    take_guided_photos,
)

NOT_NAMED = re.compile("Stranger|Unclear")
# The page's timers fire in order, so this does not depend on how busy the machine is.
NAMES_AFTER_TWO_SECONDS = """() => new Promise((resolve) => setTimeout(() =>
    resolve([...document.querySelectorAll(".tag, .verdict h2")].map((each) => each.textContent)),
2000))"""


@pytest.fixture
def barack(gallery, demo):
    gallery.enroll("Barack", [demo["obama_2"], demo["obama_3"]])


@pytest.fixture(scope="module")
def crowd(demo, tmp_path_factory):
    """Twelve small faces, shoulder to shoulder in the corner of a tall photo."""
    photo = Image.new("RGB", (900, 1300), "grey")
    names = ["biden", "hopper", "obama_1", "collins"] * 3
    for name, (row, column) in zip(names, product(range(2), range(6)), strict=True):
        portrait = ImageOps.fit(Image.open(demo[name]), (130, 150))
        photo.paste(portrait, (20 + 130 * column, 950 + 150 * row))
    photo.save(path := tmp_path_factory.mktemp("crowd") / "crowd.jpg", quality=92)
    return path


def wait_for_frames(page, frames):
    for _ in range(frames):
        with page.expect_response("**/api/watch/**"):
            pass


@pytest.mark.firefox
def test_enrol_by_camera_turn_green_and_stay_red(page, visit, camera, gallery):
    visit("People")
    camera.shows("obama_3")
    begin_enrolling(page, "Barack")
    take_guided_photos(page)
    expect(page.get_by_role("heading", name="Barack is enrolled")).to_be_visible()

    camera.shows("obama_1")
    page.get_by_role("link", name="Try it live").click()
    press(page, "Start camera")
    expect_reading(page, "Barack", "green")
    expect(page.locator(".tag")).to_have_text("Barack")
    page.get_by_text("Distance to everyone").click()
    expect(page.locator(".distances li")).to_have_text(re.compile(r"Barack0\.\d\d"))
    expect(page.locator("details")).not_to_contain_text(f"{gallery.matcher().threshold:.2f} or")

    camera.shows("biden")
    expect_reading(page, NOT_NAMED, "red")
    for _ in range(5):
        wait_for_frames(page, 1)
        assert "Barack" not in page.locator(".verdict").text_content()
    visit("Measure")
    assert page.evaluate("fakeCamera.track.readyState") == "ended"


@pytest.mark.firefox
def test_a_name_expires_when_server_or_camera_stall(page, visit, camera, barack, stall, engine):
    visit()
    camera.shows("obama_1")
    page.evaluate("fakeCamera.state = 'noisy'")
    press(page, "Start camera")
    expect_reading(page, "Barack", "green")
    faults = [("frozen", "fakeCamera.state = 'silent'", "fakeCamera.state = 'noisy'")]
    if engine == "chromium":  # the others work alike in any browser, and each takes seconds
        wait_for_frames(page, 60)  # in which the page learns that this camera's pictures differ
        event = "fakeCamera.track.dispatchEvent(new Event('{}'))".format
        faults += [
            ("frozen", "fakeCamera.state = 'still'", "fakeCamera.state = 'noisy'"),
            ("muted", event("mute"), event("unmute")),
        ]
    for why, fail, recover in faults:
        page.evaluate(fail)
        page.wait_for_timeout(200)  # for a picture that was already on its way
        assert page.evaluate(NAMES_AFTER_TWO_SECONDS) == ["No reading"], fail
        expect(page.locator(".stage")).to_contain_text(why)
        page.evaluate(recover)
        expect_reading(page, "Barack", "green")

    server = stall(Watcher, "see")
    assert server.reached.wait(60)
    camera.shows("biden")
    assert page.evaluate(NAMES_AFTER_TWO_SECONDS) == ["No reading"]
    expect(page.locator(".stage")).to_contain_text("not answering")
    assert server.calls == 1  # frames do not queue
    page.evaluate("""() => {
        const title = document.querySelector(".verdict h2");
        window.titles = [];
        const note = () => titles.push(title.textContent);
        new MutationObserver(note).observe(title, { childList: true });
    }""")
    server.resume.set()
    expect_reading(page, NOT_NAMED, "red")
    assert "Barack" not in page.evaluate("titles")  # the late answer was about him


def test_unclear_gives_its_reason_and_never_reads_as_a_stranger(
    page, visit, barack, demo, tmp_path
):
    three = Image.new("RGB", (1230, 480), "grey")
    for place, (name, blur) in enumerate((("obama_1", 0), ("hopper", 7), ("collins", 0))):
        three.paste(Image.open(demo[name]).filter(ImageFilter.GaussianBlur(blur)), (410 * place, 0))
    three.save(path := tmp_path / "three.png")
    visit()
    choose(page, "Choose a photo", path)
    for shown in (".tag", ".chip"):
        expect(page.locator(shown)).to_have_text(["Barack", "Unclear", "Stranger"])
    press(page, "Unclear")
    expect_reading(page, "Unclear", "red")
    expect(page.locator(".verdict p")).to_have_text("The face is too blurred to tell")
    colours = "all => all.map((face) => getComputedStyle(face, '::before').borderColor)"
    assert len(set(page.locator(".face").evaluate_all(colours))) == 3

    explain = """async (reasons) => {
        const { answerFor } = await import("/static/js/words.js");
        return reasons.map((reason) => answerFor({ verdict: "unclear", reason }).detail);
    }"""
    words = page.evaluate(explain, [None, *map(str, Reason)])
    assert len(set(words)) == len(words)  # no reason falls back on the words for none


def test_live_outlasts_an_outage(page, visit, camera):
    visit()
    camera.shows("biden")
    press(page, "Start camera")
    expect(page.locator(".tag")).to_have_count(1)
    page.route("**/api/watch/**", lambda route: route.abort())
    expect(page.get_by_role("alert")).to_contain_text("still running")
    expect(page.locator(".tag")).to_have_count(0)
    page.unroute_all()
    expect(page.locator(".tag")).to_have_count(1)


def test_a_late_answer_never_replaces_what_came_after(page, visit, camera, gallery, barack, demo):
    visit()
    camera.shows("biden")
    # Answers about this file wait, and arrive even if the page has given up on them.
    page.evaluate("""() => {
        const send = fetch;
        window.held = [];
        window.fetch = (address, options) => {
            if (options.body?.get?.("file").name !== "obama_1.jpg") return send(address, options);
            const answer = send(address, { ...options, signal: null });
            if (!address.includes("identify")) return answer;
            return new Promise((resolve) => answer.then((it) => held.push(() => resolve(it))));
        };
    }""")
    stage = page.locator(".stage")
    for overtake in (lambda: drop(stage, demo["hopper"]), lambda: press(page, "Start camera")):
        drop(stage, demo["obama_1"])
        expect(stage.get_by_role("status")).to_have_text("Looking at obama_1.jpg…")
        while not page.evaluate("held.length"):
            page.wait_for_timeout(50)
        overtake()
        expect(stage.get_by_role("status")).to_be_hidden()
        expect_reading(page, NOT_NAMED, "red")
        page.evaluate("held.pop()()")
        page.wait_for_timeout(300)
        assert "Barack" not in stage.text_content()
    expect(page.locator("video")).to_be_visible()


def test_a_photo_follows_changes_made_elsewhere(page, visit, gallery, demo):
    visit()
    choose(page, "Choose a photo", demo["obama_1"])
    expect_reading(page, NOT_NAMED, "red")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()
    gallery.enroll("Barack", [demo["obama_2"], demo["obama_3"]])
    expect_reading(page, "Barack", "green")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_hidden()
    gallery.forget("Barack")
    expect_reading(page, NOT_NAMED, "red")


@pytest.mark.firefox
@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_any_face_in_a_crowd_drives_the_gauge(page, visit, barack, crowd, size, engine):
    page.set_viewport_size(size)
    visit()
    choose(page, "Choose a photo", crowd)
    faces, title = page.locator(".face"), page.locator(".verdict h2")
    expect(faces).to_have_count(12)
    rects = "all => all.map((each) => each.getBoundingClientRect().toJSON())"
    boxes, tags = faces.evaluate_all(rects), page.locator(".tag:visible").evaluate_all(rects)
    assert (
        tags and min(box["width"] for box in boxes) >= 12
    )  # twice what the whole photo would give
    assert not any(overlap(*pair) for pair in (*combinations(tags, 2), *product(tags, boxes)))

    named, other = (page.locator(f".face{kind}").first for kind in (".named", ":not(.named)"))
    named.tap() if engine == "chromium" else named.click()
    expect(title).to_have_text("Barack")
    expect_in_sight(title)
    other.focus()
    page.keyboard.press("Enter")
    expect(title).not_to_have_text("Barack")
    reached = set()
    for _ in range(12):
        page.keyboard.press("ArrowRight")
        label = page.locator(".face[aria-pressed=true]").get_attribute("aria-label")
        assert f". {title.text_content()}." in label
        reached.add(label)
    assert len(reached) == 12
    page.locator(".chip", has_text="Barack").last.click()
    expect(title).to_have_text("Barack")


def overlap(a, b):
    return all(a[x] < b[y] and b[x] < a[y] for x, y in (("left", "right"), ("top", "bottom")))


def test_the_gauge_stays_with_one_of_two_people(page, visit, camera, barack, demo):
    def side_by_side(larger):
        photos = {name: Image.open(demo[name]) for name in ("obama_1", "biden")}
        camera.shows(
            *(
                ImageOps.expand(photo, 0 if name == larger else 50, "#777")
                for name, photo in photos.items()
            )
        )

    visit()
    side_by_side("obama_1")
    press(page, "Start camera")
    expect(page.locator(".chip")).to_have_count(2)
    page.locator(".face.named").click()
    widths = "all => all.map((each) => each.offsetHeight)"
    largest = set()
    for larger in ("biden", "obama_1"):
        side_by_side(larger)
        wait_for_frames(page, 8)
        sizes = page.locator(".face").evaluate_all(widths)
        largest.add(sizes.index(max(sizes)))
        assert page.locator(".verdict h2").text_content() in ("Barack", "No reading")
    assert len(largest) == 2


def test_a_file_error_over_the_camera_can_be_dismissed(page, visit, camera, not_a_photo):
    page.set_viewport_size(PHONE)
    visit()
    camera.shows("biden")
    press(page, "Start camera")
    expect(page.locator(".tag")).to_have_count(1)
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a photo")
    assert chooser.value.element.evaluate("input => input.isConnected")
    chooser.value.set_files(not_a_photo)
    error = page.get_by_text("notes.jpg: not a readable image")
    expect_in_sight(error)
    press(page, "Dismiss")
    expect(error).to_be_hidden()


@pytest.mark.firefox
def test_the_browsers_own_camera_is_read(page, visit, engine):
    visit()
    if engine == "chromium":
        press(page, "Start camera")
        expect(page.get_by_text("The camera is blocked")).to_be_visible()
        page.context.grant_permissions(["camera"])
    press(page, re.compile("Try again|Start camera"))
    page.evaluate("document.body.style.paddingTop = '200vh'")  # out of sight is not frozen
    page.wait_for_timeout(2000)
    expect_reading(page, "No face", "off")


def test_a_withheld_camera_is_explained(page, visit, demo, not_a_photo):
    page.add_init_script("delete Navigator.prototype.mediaDevices")  # as on plain http from afar
    page.set_viewport_size({"width": 320, "height": 640})
    visit()
    expect(page.get_by_text("only over https")).to_be_visible()
    choose(page, "Choose a photo", not_a_photo)
    expect_in_sight(page.get_by_role("alert"))
    choose(page, "Choose a photo", demo["biden"])  # the error must not cover the button
    expect_reading(page, NOT_NAMED, "red")
