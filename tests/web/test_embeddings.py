"""A server on a gallery of another program's embeddings, and `/api/embed`."""

import numpy as np
import pytest

from facegauge import Gallery, embed
from facegauge.web.server import warm_up

RNG = np.random.default_rng(0)
ADA, BO = (RNG.normal(0, 0.12, (2, 1, 128)) + RNG.normal(0, 0.02, (2, 4, 128))).tolist()


def test_embed_answers_as_the_library_does(client, demo):
    answer = client.post("/api/embed", content=demo["hopper"].read_bytes()).json()
    [face] = embed(demo["hopper"])[0].faces
    assert answer["faces"] == [{"box": list(face.box), "embedding": face.embedding, "main": True}]


class TestBareEmbeddings:
    @pytest.fixture
    def gallery(self, tmp_path):
        with Gallery(tmp_path / "dlib.db", model="dlib", profile="dlib") as opened:
            opened.enroll_embeddings("Ada", ADA[:3])
            warm_up(opened)
            yield opened

    def test_our_own_routes(self, client, demo):
        def post(route, embeddings):
            return client.post(f"/api/embeddings/{route}", json={"embeddings": embeddings})

        assert [each["name"] for each in post("identify", [ADA[3], BO[3]]).json()] == ["Ada", None]
        assert post("enroll?name=Bo", BO[:3]).json()["total"] == 3
        assert post("identify", [BO[3]]).json()[0]["name"] == "Bo"
        assert [post("verify", [ADA[0], e[1]]).json()["same"] for e in (ADA, BO)] == [True, False]
        for bad in ([], [[1, 2]], [ADA[0], [1, 2]], [[0] * 128], "text"):
            assert post("identify", bad).status_code == 400
        for route in ("people", "gallery", "spread", "doctor"):
            assert client.get(f"/api/{route}").status_code == 200
        assert client.post("/api/animal", content=demo["hopper"].read_bytes()).json()["matches"]
        refusal = client.post("/api/identify", content=demo["hopper"].read_bytes())
        assert "give embeddings" in refusal.json()["error"]

    def test_comprefaces_routes(self, client, gallery):
        gallery.enroll_embeddings("Bo", BO[:3])
        base, body = "/api/v1/recognition", {"embeddings": [BO[3], ADA[3]]}
        found = client.post(f"{base}/embeddings/recognize?prediction_count=2", json=body).json()
        assert [each["embedding"] for each in found["result"]] == body["embeddings"]
        best = round(gallery.identify_embedding(BO[3]).confidence, 5)
        assert found["result"][0]["similarities"] == [
            {"subject": "Bo", "similarity": best},
            {"subject": "Ada", "similarity": 0},
        ]

        image_id = client.get(f"{base}/faces?subject=Ada").json()["faces"][0]["image_id"]
        stored = client.post(f"{base}/embeddings/faces/{image_id}/verify", json=body).json()
        assert [each["embedding"] for each in stored["result"]] == [ADA[3], BO[3]]
        assert stored["result"][0]["similarity"] > 0.67
        pair = "/api/v1/verification/embeddings/verify"
        given = client.post(pair, json={"source": ADA[0], "targets": body["embeddings"]})
        assert given.json() == stored
        assert client.post(pair, json={"source": [1, 2], "targets": ADA}).json()["code"] == 26
