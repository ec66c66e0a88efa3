import numpy as np
import pytest

from facegauge.arrays import unit
from facegauge.errors import ModelError, UsageError
from facegauge.models.registry import runnable_model
from facegauge.models.runtime import Network
from facegauge.vision import FaceFinder, Photo
from facegauge.vision.alignment import aligned_face
from facegauge.vision.geometry import Similarity
from tests.toy_models import SFACE_CARD, write_card, write_network, write_toy


def test_a_card_for_sface_embeds_as_sface_does(tmp_path, finder, demo):
    carded = FaceFinder(spec=runnable_model(write_card(tmp_path / "c.toml", **SFACE_CARD)))
    [ours], [theirs] = finder.find(demo["hopper"]), carded.find(demo["hopper"])
    assert ours.embedding @ theirs.embedding > 0.9999


@pytest.mark.parametrize("layout", ["NCHW", "nhwc"])
@pytest.mark.parametrize("channels", ["rgb", "BGR"])
def test_the_network_gets_what_its_card_says(tmp_path, monkeypatch, channels, layout):
    monkeypatch.setenv("FACEGAUGE_PRECISION", "f32")
    mean, scale = [10, 120, 200], [50, 100, 200]
    shape = (3, 16, 16) if layout == "NCHW" else (16, 16, 3)
    matrix = write_network(tmp_path / "toy.onnx", shape=shape)
    card = write_card(tmp_path / "c.toml", channels=channels, layout=layout, mean=mean, scale=scale)
    pixels = np.random.default_rng(1).integers(0, 256, (16, 16, 3), np.uint8)
    network = Network(tmp_path / "toy.onnx", runnable_model(card).expects, cores=1)

    fed = (pixels[..., :: -1 if channels == "BGR" else 1] - np.array(mean)) / scale
    fed = fed.transpose(2, 0, 1) if layout == "NCHW" else fed
    assert unit(network(pixels)[0]) == pytest.approx(unit(fed.ravel() @ matrix), abs=1e-4)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"channels": None}, "channels: Field required"),
        ({"channels": None, "chanels": "RGB"}, "chanels"),
        ({"channels": "GRB"}, "'RGB' or 'BGR'"),
        ({"scale": 0.0078125}, r"\(pixel - mean\) / scale"),
        ({"mean": [0.5] * 3, "scale": [0.5] * 3}, "0 to 255"),
        ({"mean": [1, 2]}, "mean"),
        ({"size": 10**6}, "size"),
        ({"view": 2}, "view"),
        ({"name": "SFace"}, "built-in"),
        ({"name": ""}, "name"),
        ({"file": "gone.onnx"}, "cannot read its file 'gone.onnx'"),
        ({"file": "a\0b"}, "cannot read its file"),
        ({"sha256": "0" * 64}, "SHA-256"),
        ({"format": 2, "new": 1}, "upgrade facegauge"),
    ],
)
def test_a_bad_card_is_refused_with_the_cause(tmp_path, changes, cause):
    with pytest.raises(ModelError, match=cause):
        runnable_model(write_card(write_toy(tmp_path), **changes))


def test_stretch_widens_the_face_about_its_middle(tmp_path):
    frame = np.zeros((112, 112), np.uint8)
    frame[36:76, 36:76] = 255
    recogniser = runnable_model(write_card(write_toy(tmp_path), size=112, stretch=1.5))
    patch = aligned_face(recogniser, Photo.from_array(frame, order="RGB"), Similarity(1, 0))
    rows, columns = np.nonzero(patch[..., 0] > 127)
    edges = (rows.min(), rows.max(), columns.min(), columns.max())
    assert edges == pytest.approx((36, 75, 26, 85), abs=1)


def test_a_card_as_notepad_saves_it_is_the_same(tmp_path):
    card = write_toy(tmp_path)
    clean = runnable_model(card)
    card.write_text(card.read_text(), "utf-8-sig", newline="\r\n")
    assert runnable_model(str(card)) == clean


def test_what_is_not_a_card_is_told_apart(tmp_path):
    write_toy(tmp_path).write_text("name: toy")
    with pytest.raises(ModelError, match="TOML is broken"):
        runnable_model(tmp_path / "toy.toml")
    with pytest.raises(ModelError, match="need a card"):
        runnable_model(str(tmp_path / "toy.onnx"))
    with pytest.raises(UsageError, match="sface, facenet or"):
        runnable_model("facnet")


def test_a_card_that_does_not_fit_its_network_says_so(tmp_path, demo):
    card = write_card(tmp_path / "c.toml", **SFACE_CARD, layout="NHWC")
    with pytest.raises(ModelError, match="cannot run this model"):
        FaceFinder(spec=runnable_model(card)).find(demo["hopper"])
