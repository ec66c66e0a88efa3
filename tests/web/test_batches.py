"""Enrolling and discovering over several requests."""

import pytest

from facegauge.web import batches


def files(*paths):
    return [("file", (path.name, path.read_bytes())) for path in paths]


@pytest.fixture
def batch(client):
    """Sends each photo in a request of its own, and gives the batch's address."""

    def send(*paths):
        address = f"/api/batches/{client.post('/api/batches').json()['id']}"
        for path in paths:
            client.post(f"{address}/photos", files=files(path)).raise_for_status()
        return address

    return send


def test_the_first_request_does_not_decide(client, batch, gallery, demo):
    address = batch(demo["collins"], demo["obama_2"], demo["obama_3"])
    assert gallery.people() == []
    photos = client.post(f"{address}/enroll?name=Barack").json()["photos"]
    assert [(p["file"], p["code"]) for p in photos[:2]] == [
        ("collins.jpg", "other-person"),
        ("obama_2.jpg", None),
    ]


def test_a_tie_is_settled_by_one_face(client, batch, gallery, demo, two_people):
    address = batch(two_people, demo["biden"], demo["obama_2"])
    choices = client.post(f"{address}/enroll?name=Barack").json()["choices"]
    left = min(choices, key=lambda choice: choice["box"][0])
    picture = client.get(f"{address}/photos/{left['photo']}/faces/{left['face']}")
    assert picture.headers["content-type"] == "image/jpeg"
    photos = client.post(f"{address}/enroll?name=Barack", json={"person": left}).json()["photos"]
    assert [photo["kept"] for photo in photos] == [True, False, True]
    assert gallery.identify(demo["obama_3"])[0].name == "Barack"


def test_an_albums_group_can_be_named(client, batch, gallery, demo, two_people):
    paths = (two_people, demo["hopper"], demo["obama_2"])
    album = client.get(f"{(address := batch(*paths))}/groups").json()
    assert album == client.post("/api/discover", files=files(*paths)).json()
    assert [len(group["faces"]) for group in album["groups"]] == [2, 1, 1]
    client.post(f"{address}/enroll?name=Barack", json={"only": album["groups"][0]["faces"]})
    assert [(person.name, person.photos) for person in gallery.people()] == [("Barack", 2)]
    assert client.get(f"{address}/groups").json()["groups"][0]["name"] == "Barack"


@pytest.mark.parametrize(
    "body",
    [{"only": []}, {"person": {"photo": -1, "face": 1}}, {"only": [{"photo": 0, "face": 2}]}],
)
def test_a_face_that_is_not_there_is_refused(client, batch, demo, body):
    assert client.post(f"{batch(demo['biden'])}/enroll?name=Joe", json=body).status_code == 400


def test_batches_are_bounded_and_can_be_dropped(client, batch, demo, monkeypatch):
    monkeypatch.setattr(batches, "MOST_FACES", 2)
    older, newer = batch(demo["biden"]), batch(demo["biden"], demo["hopper"])
    assert client.get(f"{older}/groups").status_code == 410
    assert client.post(f"{newer}/photos", files=files(demo["collins"])).status_code == 422
    assert client.delete(newer).status_code == 204
    assert client.get(f"{newer}/groups").status_code == 410


def test_an_idle_batch_expires(client, batch, monkeypatch):
    monkeypatch.setattr(batches, "IDLE_SECONDS", 0)
    assert client.get(f"{batch()}/groups").status_code == 410
