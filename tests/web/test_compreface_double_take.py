"""The three requests that Double Take sends, shaped as axios and form-data write them."""

import io
from urllib.parse import quote_plus

import pytest
from PIL import Image

MATCH, UNKNOWN = 0.60, 0.40  # Double Take's default limits
BOUNDARY = "--------------------------515890814546601021194782"


class DoubleTake:
    def __init__(self, client):
        self.client = client

    def recognize(self, photo):
        return self._post("recognize?face_plugins=undefined&det_prob_threshold=0.8", photo)

    def train(self, name, photo):
        return self._post(f"faces?subject={quote_plus(name)}", photo)

    def untrain(self, name):
        return self.client.delete(f"/api/v1/recognition/faces?subject={quote_plus(name)}")

    def _post(self, address, photo):
        head = (
            f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="cam.jpg"\r\n'
            "Content-Type: image/jpeg\r\n\r\n"
        )
        return self.client.post(
            f"/api/v1/recognition/{address}",
            content=iter([head.encode(), photo, f"\r\n--{BOUNDARY}--\r\n".encode()]),  # chunked
            headers={
                "accept": "application/json, text/plain, */*",
                "content-type": f"multipart/form-data; boundary={BOUNDARY}",
            },
        )


@pytest.fixture
def double_take(client):
    return DoubleTake(client)


@pytest.fixture(scope="module")
def photos(demo):
    return {name: path.read_bytes() for name, path in demo.items()}


def best(reply):
    (face,) = reply.json()["result"]
    (subject,) = face["subjects"]
    return subject


def test_the_status_check_passes_before_anyone_is_trained(double_take, photos):
    reply = double_take.recognize(photos["hopper"])

    assert reply.status_code == 200
    assert [face["subjects"] for face in reply.json()["result"]] == [[]]


def test_a_frame_with_no_face_has_code_28_and_no_result(double_take):
    wall = io.BytesIO()
    Image.new("RGB", (640, 480), "beige").save(wall, "JPEG")

    for reply in double_take.recognize(wall.getvalue()), double_take.train("a", wall.getvalue()):
        assert (reply.status_code, reply.json()["code"]) == (400, 28)
        assert set(reply.json()) == {"message", "code"}


def test_the_trained_match_and_strangers_stay_unknown(double_take, photos):
    for each in ("obama_1", "obama_2"):
        assert double_take.train("barack obama", photos[each]).status_code == 201

    known = best(double_take.recognize(photos["obama_3"]))
    assert known["subject"] == "barack obama"
    assert known["similarity"] >= MATCH
    for stranger in ("biden", "collins", "hopper"):
        assert best(double_take.recognize(photos[stranger]))["similarity"] < UNKNOWN


def test_untraining_one_photo_removes_all_and_trains_the_rest_again(double_take, gallery, photos):
    name = "zoë & co/1+1"
    assert double_take.untrain(name).json() == {"deleted": 0}
    before = [double_take.train(name, photos[f"obama_{n}"]).json()["image_id"] for n in (1, 2, 3)]

    assert double_take.untrain(name).json() == {"deleted": 3}
    assert double_take.recognize(photos["obama_3"]).json()["result"][0]["subjects"] == []
    after = [double_take.train(name, photos[f"obama_{n}"]).json()["image_id"] for n in (1, 2)]

    assert len({*before, *after}) == 5
    assert [(person.name, person.photos) for person in gallery.people()] == [(name, 2)]
    assert best(double_take.recognize(photos["obama_3"]))["subject"] == name


def test_training_a_photo_again_succeeds_and_stores_it_once(double_take, gallery, photos):
    first = [double_take.train("obama", photos[f"obama_{n}"]) for n in (1, 2, 3)]

    again = double_take.train("obama", photos["obama_2"])

    assert (again.status_code, again.json()) == (201, first[1].json())
    assert len(gallery.photos()) == 3


def test_training_the_wrong_person_is_refused_with_a_message(double_take, photos):
    double_take.train("obama", photos["obama_1"])

    reply = double_take.train("obama", photos["biden"])

    assert reply.status_code == 400
    assert "another person" in reply.json()["message"]
    assert best(double_take.recognize(photos["biden"]))["similarity"] < UNKNOWN
