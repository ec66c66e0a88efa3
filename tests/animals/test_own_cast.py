"""From labelled pictures to a card, as docs/guide/animals.md tells it."""

import base64
import io
import json
import re
import shlex
import shutil
import zipfile

import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image, ImageDraw

from facegauge.animals import Cast, CastError, build_cast
from facegauge.animals.coco import read_coco
from facegauge.animals.proportions import POINTS
from facegauge.web.app import create_app
from scripts.datasets import ROOT
from tests.animals.landmarks import face_with

COLOURS = {"Cat": (230, 140, 30), "Monkey D. Luffy": (200, 30, 40), "Owl": (40, 90, 200)}
SHAPES = {"Cat": (0.7, 0.5, 20), "Monkey D. Luffy": (0.9, 0.3, 0), "Owl": (1.1, 0.6, 8)}
FACES = {name: (300, 200) + 120 * face_with(*shape) for name, shape in SHAPES.items()}


def picture_of(name):
    picture, saved = Image.new("RGB", (640, 480), "white"), io.BytesIO()
    ImageDraw.Draw(picture).ellipse((140, 80, 460, 420), fill=COLOURS[name])
    picture.save(saved, "PNG")
    return saved.getvalue()


def keypoints(points):
    return np.c_[points, np.full(len(points), 2)].ravel().tolist()


def cvat(names=tuple(POINTS), order=slice(None)):
    """A skeleton for each character."""
    numbered = list(enumerate(FACES, 1))
    return {
        "images": [{"id": n, "file_name": f"IMG_{n}.png"} for n, _ in numbered],
        "categories": [{"id": n, "name": name, "keypoints": list(names)} for n, name in numbered],
        "annotations": [
            {"image_id": n, "category_id": n, "keypoints": keypoints(FACES[name][order])}
            for n, name in numbered
        ],
    }


def label_studio():
    """All points in one category, and the character on a box."""
    coco = cvat(names=())
    coco["categories"].append({"id": 4, "name": "default", "keypoints": list(POINTS)})
    for points in list(coco["annotations"]):
        box = {"image_id": points["image_id"], "category_id": points["category_id"]}
        coco["annotations"].append(box | {"bbox": [140, 80, 320, 340]})
        points["category_id"] = 4
    return coco


def one_skeleton(told_by):
    coco = cvat()
    for name, face, image in zip(FACES, coco["annotations"], coco["images"], strict=True):
        face["category_id"] = 1
        if told_by == "attribute":
            face["attributes"] = {"occluded": False, "Name": name}
        else:
            image["file_name"] = f"{name}.png" if told_by == "file" else f"{name}\\1.png"
    return coco


def saved(coco, folder):
    (folder / "coco.json").write_text(json.dumps(coco), encoding="utf-8-sig")
    return folder / "coco.json"


def middle_colour(uri):
    portrait = Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2])))
    return portrait.convert("RGB").getpixel((210, 210))


def test_the_guide_leads_from_three_labelled_pictures_to_a_card(
    cli, demo, gallery, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copy(demo["hopper"], "me.jpg")
    with zipfile.ZipFile("heroes.zip", "w") as export:
        export.writestr("annotations/person_keypoints_default.json", json.dumps(cvat()))
        for number, name in enumerate(FACES, 1):
            export.writestr(f"images/default/IMG_{number}.png", picture_of(name))
    guide = (ROOT / "docs/guide/animals.md").read_text("utf-8")
    build, animal, serve = re.findall(r"^facegauge (.*heroes.*)$", guide, re.M)

    built = cli(*shlex.split(build))
    assert built.code == 0
    assert "Measured on one picture" in built.err
    [result] = cli(*shlex.split(animal), "--json").lines
    winner = result["matches"][0]["animal"]
    on_the_card = Image.open("card.png").getpixel((775, 278))
    assert on_the_card == pytest.approx(COLOURS[winner], abs=6)

    app = create_app(gallery, key="key", cast=serve.split()[-1])
    client = TestClient(app, "http://localhost", headers={"x-api-key": "key"})
    shown = client.get("/api/animals").json()["animals"]
    assert [each["name"] for each in shown] == list(FACES)
    assert middle_colour(shown[2]["portrait"]) == pytest.approx(COLOURS["Owl"], abs=6)
    answer = client.post("/api/animal", content=demo["hopper"].read_bytes()).json()
    assert answer["matches"] == result["matches"]


@pytest.mark.parametrize(
    "coco",
    [
        label_studio(),
        cvat(names="123456789"),
        cvat(names=[" ".join(p.title().split("_")[::-1]) for p in POINTS][::-1], order=np.s_[::-1]),
        *map(one_skeleton, ["attribute", "file", "folder"]),
    ],
    ids=["label studio", "numbered", "other words and order", "attribute", "file", "folder"],
)
def test_each_way_of_labelling_gives_the_same_faces(coco, tmp_path):
    faces = read_coco(saved(coco, tmp_path))
    assert [face.name for face in faces] == list(FACES)
    assert np.array_equal([face.points for face in faces], list(FACES.values()))


def test_left_and_right_may_be_the_faces_own(tmp_path):
    swapped = build_cast(saved(cvat(order=[3, 2, 1, 0, 4, 6, 5, 7, 8]), tmp_path)).cast
    assert swapped.proportions[:, :3] == pytest.approx(np.array(list(SHAPES.values())), abs=1e-3)


def test_a_face_with_an_unmarked_point_is_left_out_with_the_cause(tmp_path):
    coco = cvat()
    coco["annotations"][0]["keypoints"][12:15] = [0, 0, 0]
    [cat] = build_cast(saved(coco, tmp_path)).left_out
    assert str(cat) == "Cat: no face can be measured: one of the nine points is not marked"


def test_own_portraits_are_matched_by_name_and_travel_in_the_file(tmp_path):
    art = tmp_path / "art"
    art.mkdir()
    Image.new("RGB", (90, 200), (0, 200, 0)).save(art / "monkey-d-luffy.JPG")
    (art / "OWL.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="20"/></svg>'
    )
    built = build_cast(saved(cvat(), tmp_path), portraits=art)
    assert "No portrait is named after Cat." in built.warnings
    built.cast.save(tmp_path / "cast.json")
    cat, luffy, owl = Cast.load(tmp_path / "cast.json").animals
    assert cat.picture is None
    assert middle_colour(luffy.picture) == pytest.approx((0, 200, 0), abs=6)
    assert middle_colour(owl.picture) == pytest.approx((0, 0, 0), abs=6)


@pytest.mark.parametrize(
    ("coco", "message"),
    [
        ([{"id": 1, "annotations": []}], 'as "COCO" from Label Studio'),
        (cvat() | {"annotations": []}, "no keypoints in it"),
        (cvat(names=["ear", *list(POINTS)[1:]]), "no point called eye_left_outer; it has ear"),
        (cvat(order=np.s_[:8]), "has 24 keypoint values"),
        (cvat() | {"categories": []}, "which is not listed"),
    ],
)
def test_another_kind_of_export_is_refused_with_the_cause(coco, message, tmp_path):
    with pytest.raises(CastError, match=message):
        build_cast(saved(coco, tmp_path))
