import base64
import io
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from facegauge.web.api import measures


def files(*paths):
    return [("file", (str(path), path.read_bytes())) for path in paths]


def jpeg(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=92)
    return file.getvalue()


@pytest.fixture
def enrolled(gallery, demo):
    gallery.enroll("Barack", [demo["obama_2"], demo["obama_3"]])
    gallery.enroll("Grace", demo["hopper"])


def test_answers_are_the_command_lines(client, cli, gallery, enrolled, demo, two_people):
    gallery.enroll("Barack", demo["biden"], force=True)
    a, b = demo["obama_1"], demo["obama_2"]

    def line(*arguments):
        return cli(*arguments, "--json").lines

    identified = client.post("/api/identify", files=files(two_people)).json()
    assert [identified] == line("identify", two_people) and len(identified["faces"]) == 2
    verified = client.post("/api/verify", files=files(a, b)).json()
    assert [verified | {"error": None}] == line("verify", a, b)
    assert [client.get("/api/gauge?distance=0.5").json()] == line("gauge", 0.5)
    constants = client.get("/api/gauge?people=50&stranger_rate=0.001").json()
    assert [constants] == line("gauge", "--people", 50, "--stranger-rate", 0.001)
    assert client.get("/api/people").json() == line("people")
    photos = client.get("/api/photos?name=barack").json()
    assert [photo | {"error": None} for photo in photos] == line("people", "barack")
    findings = client.get("/api/doctor").json()
    assert findings == line("doctor") and findings[0]["serious"]
    animal = client.post("/api/animal", files=files(a)).json()
    assert line("animal", a)[0].items() <= animal.items() and len(animal["matches"]) == 5


@pytest.mark.parametrize("name", ["Zoë 李", "..", "a/b?c#d%2F&e+f", "<img src=x>", "'; DROP--"])
def test_any_name_is_enrolled_renamed_and_forgotten(client, demo, name):
    photo = demo["biden"].read_bytes()
    assert client.post("/api/enroll", params={"name": name}, content=photo).json()["total"] == 1
    assert client.post("/api/identify", content=photo).json()["faces"][0]["name"] == name
    client.post("/api/rename", json={"old": name, "new": name + "!"}).raise_for_status()
    assert client.post("/api/forget", json={"name": name + "!"}).json()["photos"] == 1
    assert client.get("/api/people").json() == []


def test_enrolment_goes_on_past_a_bad_file(client, demo):
    sent = [("file", ("notes.txt", b"hello")), ("file", ("joe.jpg", demo["biden"].read_bytes()))]
    bad, good = client.post("/api/enroll?name=Joe", files=sent).json()["photos"]
    assert (bad["file"], bad["code"], good["kept"]) == ("notes.txt", "unreadable", True)
    face = f"/api/photos/{good['id']}/face"
    assert Image.open(io.BytesIO(client.get(face).content)).size == (224, 224)
    assert client.delete(f"/api/photos/{good['id']}").json()["file"] == "joe.jpg"
    assert client.get(face).status_code == 404


FORM = {"content-type": "multipart/form-data; boundary=B"}
JSON = {"content-type": "application/json"}


@pytest.mark.parametrize(
    ("path", "request_", "status", "cause"),
    [
        ("identify", {}, 422, "empty"),
        ("identify", {"files": {"file": ("a.txt", b"hello")}}, 422, "a.txt: not a readable"),
        ("identify", {"content": b"nonsense", "headers": FORM}, 400, "form"),
        ("identify", {"headers": {"content-type": "multipart/form-data"}}, 400, "boundary"),
        ("identify", {"files": {"file": (None, "text")}}, 400, "no file"),
        ("identify", {"files": [("file", b"x")] * 2}, 400, "one photo"),
        ("animal", {"files": [("file", b"x")] * 101}, 400, "Too many files"),
        ("animal/card", {"content": b"x"}, 422, "not a readable"),
        ("verify", {"content": b"x"}, 400, "two photos"),
        ("enroll", {"content": b"x"}, 400, "name"),
        ("enroll?name=%20", {"content": b"x"}, 400, "a name needs"),
        ("enroll?name=a%00", {"content": b"x"}, 400, "control character"),
        ("forget", {"json": {"name": "Nobody"}}, 404, "nobody called"),
        ("forget", {"content": b'{"name": "\\ud800"}', "headers": JSON}, 400, "name"),
        ("forget", {"content": b"{", "headers": JSON}, 400, "JSON"),
        ("forget", {"content": b"[" * 100_000, "headers": JSON}, 400, "body"),
        ("watch/a?time=nan", {"content": b"P5 1 1 255 x"}, 400, "time"),
    ],
)
def test_bad_requests_name_their_cause(client, path, request_, status, cause):
    answer = client.post(f"/api/{path}", **request_)
    assert answer.status_code == status
    assert cause in answer.json()["error"]


def test_each_stream_has_its_own_tracks(client, enrolled, demo):
    def see(stream, photo, time):
        path, asked = f"/api/watch/{stream}", {"time": time, "everyone": True}
        return client.post(path, params=asked, content=demo[photo].read_bytes()).json()

    for step in range(12):
        door, desk = see("door", "obama_1", step / 10), see("desk", "biden", step / 10)
    assert door["frame"] == desk["frame"] == 11
    assert [(face["name"], face["band"]) for face in door["faces"]] == [("Barack", "green")]
    assert [(face["name"], face["band"]) for face in desk["faces"]] == [(None, "red")]
    assert set(door["faces"][0]["distances"]) == {"Barack", "Grace"}


def test_live_goes_on_while_a_report_runs(client, enrolled, demo, monkeypatch):
    entered, release = threading.Event(), threading.Event()
    monkeypatch.setattr(measures, "_audit", lambda _: (entered.set(), release.wait(120), "")[-1])
    with ThreadPoolExecutor(8) as pool:
        reports = [pool.submit(client.get, "/api/reports/audit") for _ in range(8)]
        assert entered.wait(60)
        for path in ("watch/door", "identify"):
            assert client.post(f"/api/{path}", content=demo["obama_1"].read_bytes()).json()["faces"]
        assert not any(report.done() for report in reports)
        release.set()


def test_pose_tells_of_turn_light_and_blur(client, demo, two_people):
    def pose(image):
        return client.post("/api/pose", content=jpeg(image)).json()["pose"]

    ahead, turned = Image.open(demo["obama_1"]), Image.open(demo["obama_2"])
    assert pose(ahead)["faults"] == [] and abs(pose(ahead)["turn"]) < 0.1
    assert pose(turned)["turn"] < -0.1 < 0.1 < pose(ImageOps.mirror(turned))["turn"]
    assert pose(ahead)["mouth"] > 1.05 * pose(Image.open(demo["obama_3"]))["mouth"]
    assert "dark" in pose(ImageEnhance.Brightness(ahead).enhance(0.15))["faults"]
    assert "blurry" in pose(ahead.filter(ImageFilter.GaussianBlur(5)))["faults"]
    assert client.post("/api/pose", files=files(two_people)).json() == {"faces": 2, "pose": None}


def test_a_preview_is_upright_and_small(client):
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (4000, 2000)).save(file, "JPEG", exif=exif)
    preview = client.post("/api/preview", content=file.getvalue()).json()
    picture = Image.open(io.BytesIO(base64.b64decode(preview["picture"].partition(",")[2])))
    assert (preview["width"], preview["height"], picture.size) == (2000, 4000, (800, 1600))


def test_the_spread_leaves_each_photo_out_of_its_own_template(client, gallery, enrolled, demo):
    barack, grace = client.get("/api/spread").json()["people"]
    pair = client.post("/api/verify", files=files(demo["obama_2"], demo["obama_3"])).json()
    np.testing.assert_allclose(barack["own"], [pair["distance"]] * 2, atol=1e-4)
    (face,) = client.post("/api/distances", files=files(demo["hopper"])).json()
    assert grace["own"] == []
    np.testing.assert_allclose(grace["others"], [face["distances"]["Barack"]], atol=1e-4)


def test_enrolment_can_insist_on_a_new_or_a_known_name(client, gallery, enrolled, demo):
    def status(name, existing):
        query = {"name": name, "existing": existing}
        return client.post("/api/enroll", params=query, files=files(demo["obama_1"])).status_code

    def revision():
        return client.get("/api/gallery").json()["revision"]

    before = revision()
    assert (status("Nobody", True), status("barack", False)) == (404, 409)
    assert revision() == before
    assert status("barack", True) == 200
    assert revision() != before
    assert client.get("/api/people?name=BARACK").json() == [{"name": "Barack", "photos": 3}]
    assert client.get("/api/people?name=Nobody").json() == []


def test_the_animal_answer_says_which_face_it_took(client, two_people):
    def photo(**query):
        return client.post("/api/animal", params=query, files=files(two_people)).json()["photos"][0]

    assert (photo(face=2)["face"], len(photo()["boxes"])) == (2, 2)
    assert photo(face=1)["portrait"] != photo(face=2)["portrait"]
    assert photo(face=3)["skipped"] == "no-face"


def test_eight_clients_beside_the_command_line_lose_nothing(
    client, gallery, demo, command, tmp_path
):
    photo = demo["biden"].read_bytes()
    for number in range(40):
        (folder := tmp_path / f"people/typed {number}").mkdir(parents=True)
        (folder / "a.jpg").write_bytes(demo["hopper"].read_bytes())
    line = [*command, "enroll", "--from", tmp_path / "people", "--gallery", gallery.path]

    def work(worker):
        names = []
        while len(names) < 3 or typed.poll() is None:
            names.append(f"web {worker}.{len(names)}")
            client.post("/api/enroll", params={"name": names[-1]}, content=photo).raise_for_status()
            assert client.post("/api/identify", content=photo).raise_for_status().json()["faces"]
        return names

    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as typed, ThreadPoolExecutor(8) as pool:
        sent = {name for names in pool.map(work, range(8)) for name in names}
    assert typed.returncode == 0
    expected = sent | {f"typed {number}" for number in range(40)}
    assert {person["name"] for person in client.get("/api/people").json()} == expected
