"""The parts of CompreFace's protocol that neither Double Take nor the SDK reaches."""

import base64
import io
import math
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import httpx
import numpy as np
import pytest
from PIL import Image

from facegauge import Gallery
from facegauge.arrays import unit
from facegauge.web.compreface.examples import Examples
from facegauge.web.guards import Limits

ROOT = "/api/v1/recognition"
NAME = "quetzalcoatlus"


@pytest.fixture
def api(client):
    client.base_url = client.base_url.join(ROOT)
    return client


def form(path):
    return {"file": (path.name, path.read_bytes())}


def add(api, subject, path, **params):
    return api.post("faces", params={"subject": subject, **params}, files=form(path))


def failure(reply):
    assert set(reply.json()) == {"message", "code"}
    return reply.status_code, reply.json()["code"]


@pytest.mark.parametrize("prefix", ["", "data:image/jpeg;base64,"])
def test_base64_gives_the_same_as_a_form(api, demo, prefix):
    def encoded(name):
        return {"file": prefix + base64.encodebytes(demo[name].read_bytes()).decode()}

    added = api.post("faces?subject=Obama", json=encoded("obama_1"))

    assert added.status_code == 201
    for address in ("recognize", f"faces/{added.json()['image_id']}/verify"):
        reply = api.post(address, json=encoded("obama_2")).json()
        assert reply["result"]
        assert reply == api.post(address, files=form(demo["obama_2"])).json()


@pytest.mark.parametrize(
    ("query", "faces", "subjects"),
    [
        ("limit=0", 2, 1),
        ("limit=1&prediction_count=2", 1, 2),
        ("limit=9&prediction_count=9", 2, 3),
        ("prediction_count=-1", 2, 3),
        ("limit=&det_prob_threshold=&prediction_count=&face_plugins=&status=", 2, 1),
    ],
)
def test_how_many_faces_and_subjects(api, gallery, demo, two_people, query, faces, subjects):
    list(gallery.enroll_all((name, demo[name]) for name in ("obama_2", "biden", "hopper")))

    result = api.post(f"recognize?{query}", files=form(two_people)).json()["result"]

    assert [len(face["subjects"]) for face in result] == [subjects] * faces


def test_the_detection_threshold_drops_faces_below_it(api, two_people):
    def scores(least):
        reply = api.post(f"recognize?det_prob_threshold={least}", files=form(two_people))
        return sorted(face["box"]["probability"] for face in reply.json()["result"])

    low, high = scores(0)
    assert scores((low + high) / 2) == [high]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("recognize?limit=-1", (400, 26)),
        ("recognize?limit=many", (400, 26)),
        ("recognize?det_prob_threshold=nan", (400, 26)),
        ("recognize?det_prob_threshold=0.999", (400, 28)),
        ("recognize?prediction_count=0", (400, 12)),
        ("faces", (400, 33)),
        ("faces?subject=", (400, 26)),
        ("faces?subject=a%00b", (400, 26)),
        ("faces?subject=Ada&det_prob_threshold=0.999", (400, 28)),
        ("faces/nonsense/verify", (400, 26)),
        ("faces/6b135f5b-a365-4522-b1f1-4c9ac2dd0728/verify", (404, 44)),
        ("embeddings/detect", (404, 0)),
    ],
)
def test_a_bad_address_has_its_code(api, gallery, demo, address, expected):
    assert failure(api.post(address, files=form(demo["hopper"]))) == expected
    assert gallery.people() == []


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({}, 34),
        ({"files": {"note": (None, "text")}}, 34),
        ({"json": {"image": "abcd"}}, 34),
        ({"content": b"{", "headers": {"content-type": "application/json"}}, 34),
        ({"json": {"file": "not base64 é"}}, 21),
        ({"json": {"file": "abcd"}}, 21),
        ({"files": {"file": ("a.jpg", b"")}}, 21),
        ({"files": {"file": ("a.jpg", b"no picture")}}, 21),
    ],
)
def test_a_bad_file_has_its_code(api, body, code):
    for address in ("recognize", "faces?subject=Ada"):
        assert failure(api.post(address, **body)) == (400, code)


def test_the_guards_answer_in_the_protocols_shape(serve):
    server = serve(limits=Limits(body=100))
    address = f"{server.url}{ROOT}/subjects"

    assert failure(httpx.get(address, trust_env=False)) == (401, 20)
    assert failure(server.client.get(address, headers={"x-api-key": "wrong"})) == (401, 10)
    assert failure(server.client.post(address, content=b" " * 101)) == (413, 0)


def test_two_equal_faces_cannot_be_an_example(api, two_people):
    assert failure(add(api, "Obama", two_people)) == (400, 31)
    assert api.get("subjects/").json() == {"subjects": []}


def test_force_keeps_another_person(api, gallery, demo):
    add(api, "Obama", demo["obama_1"])

    assert failure(add(api, "Obama", demo["biden"])) == (400, 26)
    assert add(api, "Obama", demo["biden"], force=True).status_code == 201
    assert len(gallery.photos("Obama")) == 2


@pytest.mark.parametrize("size", [1, 3, 4, 11, 50])
def test_pages_cover_every_photo_once(api, gallery, size):
    random = np.random.default_rng(0)
    for name, count in {"b": 5, "a": 1, "d": 3, "c": 2}.items():
        gallery.enroll_embeddings(name, unit(random.normal(size=(count, 128))), force=True)

    for subject, expected in {"": "abbbbbccddd", "B": "bbbbb", "nobody": ""}.items():
        count = math.ceil(len(expected) / size)
        query = f"faces?subject={subject}&size={size}&page="
        pages = [api.get(f"{query}{number}").json() for number in range(count + 1)]
        faces = [face for page in pages for face in page["faces"]]
        assert "".join(face["subject"] for face in faces) == expected
        assert len({face["image_id"] for face in faces}) == len(expected)
        assert max(len(page["faces"]) for page in pages) == min(size, len(expected))
        assert (pages[0]["total_pages"], pages[0]["total_elements"]) == (count, len(expected))


def test_the_stored_image_shows_the_face(api, gallery, demo):
    image_id = add(api, "Hopper", demo["hopper"]).json()["image_id"]

    reply = api.get(f"faces/{image_id}/img")

    assert Image.open(io.BytesIO(reply.content)).get_format_mimetype() == "image/jpeg"
    assert [face.name for face in gallery.identify(reply.content)] == ["Hopper"]


def test_deleting_several_passes_over_unknown_ids(api, demo):
    first, second, third = (add(api, "Obama", demo[f"obama_{n}"]).json() for n in (1, 2, 3))
    ids = [first["image_id"], str(uuid4()), third["image_id"], first["image_id"]]

    assert api.post("faces/delete", json=ids).json() == [first, third]
    assert api.get("faces").json()["faces"] == [second]


def test_ids_and_faceless_subjects_belong_to_the_file(api, gallery, demo, tmp_path):
    image_id = add(api, "Hopper", demo["hopper"]).json()["image_id"]
    api.post("subjects", json={"subject": "Ada"})

    with Gallery(gallery.path) as same, Gallery(tmp_path / "other.db") as other:
        other.enroll("Biden", demo["biden"])
        ours, theirs = (Examples(each).page(None, number=0, size=1) for each in (same, other))
        assert Examples(same).subjects.all() == ["Ada", "Hopper"]
    assert str(ours.faces[0].image_id) == image_id
    assert failure(api.delete(f"faces/{theirs.faces[0].image_id}")) == (404, 44)


@pytest.mark.parametrize("has_face", [False, True])
@pytest.mark.parametrize(
    "address", [f"subjects/{NAME}", "subjects", f"faces?subject={NAME}", "faces"]
)
def test_a_deleted_name_leaves_no_bytes(api, gallery, demo, address, has_face):
    api.post("subjects", json={"subject": NAME})
    if has_face:
        gallery.enroll(NAME, demo["hopper"])
    assert NAME.encode() in gallery.path.read_bytes()

    assert api.delete(address).status_code == 200
    assert NAME.encode() not in gallery.path.read_bytes()


def test_the_gallery_can_forget_a_subject_completely(api, gallery, demo):
    api.post("subjects", json={"subject": NAME})
    add(api, NAME, demo["hopper"])

    gallery.forget(NAME)

    assert NAME.encode() not in gallery.path.read_bytes()


@pytest.mark.parametrize("address", ["faces?name=Ada", "subjects?subject=Ada", "subjects/"])
def test_a_slip_does_not_delete_everyone(api, address):
    api.post("subjects", json={"subject": "Grace"})

    assert failure(api.delete(address)) == (400, 26)
    assert api.get("subjects").json() == {"subjects": ["Grace"]}


def test_eight_clients_at_once_lose_nothing(api, demo):
    def work(number):
        created = api.post("subjects", json={"subject": f"guest {number}"})
        added = add(api, "Obama", demo[f"obama_{number % 3 + 1}"])
        assert (created.status_code, added.status_code) == (201, 201)
        return added.json()["image_id"]

    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(work, range(16)))

    assert ids == {face["image_id"] for face in api.get("faces").json()["faces"]}
    assert len(ids) == 3
    assert len(api.get("subjects").json()["subjects"]) == 17
