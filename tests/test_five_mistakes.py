"""Five common ways to make a face distance lie. Each is impossible here, or detected."""

import numpy as np
import pytest
from PIL import Image

from benchmarks import shifted_camera
from benchmarks.evaluation import real, synthetic
from facegauge import FacegaugeError, Gallery, Labelled, Photo, calibrate, evaluate, gauge, verify
from facegauge.errors import ProfileError
from facegauge.evaluation.verification import usual_formula
from facegauge.people.doctor import probe


def test_the_usual_formula_is_never_the_gauge():
    assert usual_formula(np.array(0.30)) == 0.5  # yellow, for a strong match
    for profile in ("sface", "djl", "dlib"):
        assert gauge(0.30, profile=profile).band == "green"
    result = evaluate(Labelled.of(*real("orl")), model="sface")
    assert result.gauge.own_green > 0.95
    assert result.usual_formula.own_green < 0.75


def test_a_template_is_always_normalised_again(tmp_path):
    # The mean of two unit vectors at right angles is only 0.71 long, and would read 0.29 off.
    with Gallery(tmp_path / "djl.db", model="facenet", profile="djl") as gallery:
        first, second = np.eye(2, 512)
        gallery.enroll_embeddings("Ada", [first, 9 * second], force=True)
        assert gallery.identify_embedding(first + second).distance == pytest.approx(0, abs=1e-6)


def test_one_models_constants_are_refused_for_another(gallery, demo, orl, tmp_path):
    table = Labelled.of(*synthetic(8, 3))  # of 128 values, just as SFace's are
    own = calibrate(table).profile
    for misuse in (
        lambda: Gallery(tmp_path / "other.db", profile="djl"),
        lambda: gallery.adopt(own),
        lambda: verify(demo["obama_1"], demo["obama_2"], profile="dlib"),
        lambda: evaluate(orl, profile=own),
        lambda: evaluate(table, model="arcface", profile="sface"),
    ):
        with pytest.raises(ProfileError, match="was measured for the model"):
            misuse()
    assert evaluate(table).profile is None
    assert own.centre is None
    with Gallery(tmp_path / "bare.db", model="arcface") as bare:
        bare.enroll_embeddings("Ada", table.embeddings[:3])
        with pytest.raises(ProfileError, match="calibrate"):
            bare.identify_embedding(table.embeddings[0])


def test_another_camera_is_diagnosed_and_calibrated_for(gallery, data, tmp_path):
    rng, people = np.random.default_rng(0), sorted((data / "london").iterdir())
    household, volunteers = people[:10], people[10:30]
    gallery_photos = [(each.name, shifted_camera.studio(each, "neutral")) for each in household]
    list(gallery.enroll_all(gallery_photos))
    same = {each.name: shifted_camera.studio(each, "smiling") for each in household}
    shifted = {name: [shifted_camera.webcam(path, rng) for path in same[name]] for name in same}

    def gauges():
        """For each probe, its confidence if it is named rightly, else 0."""
        return np.array(
            [
                face.confidence * (face.name == name)
                for name, photos in shifted.items()
                for result in gallery.identify_all(photos)
                for face in result.faces
            ]
        )

    for name in list(same)[:3]:
        assert "camera-shift" in [
            each.code for each in probe(gallery, name, shifted[name]).findings
        ]
        assert not probe(gallery, name, same[name]).findings
    before, gallery_profile = gauges(), gallery.profile
    shifted_camera.photograph(volunteers, tmp_path / "both", rng)
    result = calibrate(tmp_path / "both")
    gallery.adopt(result.profile)
    after = gauges()
    assert (after >= 0.67).sum() >= max(27, (before >= 0.67).sum())  # green, of 30
    assert after.mean() > before.mean()
    # The rule already allows for a poor camera, so neither figure may count it again.
    assert result.profile.bands.stranger_distance == gallery_profile.bands.stranger_distance
    assert gauge(0.3, profile=result.profile, photos=3).forecast.missed < 0.05
    assert not result.loosened


def test_red_and_blue_cannot_be_swapped_unnoticed(gallery, demo):
    gallery.enroll("Barack", [demo["obama_1"], demo["obama_2"]])
    rgb = np.asarray(Image.open(demo["obama_3"]).convert("RGB"))
    bgr = np.ascontiguousarray(rgb[..., ::-1])
    with pytest.raises(FacegaugeError, match="BGR"):
        gallery.identify(bgr)
    stated = [Photo.from_array(rgb, order="RGB"), Photo.from_array(bgr, order="BGR")]
    first, second = (gallery.identify(photo)[0].distance for photo in stated)
    assert first == pytest.approx(second, abs=1e-6)
    misstated = Photo.from_array(bgr, order="RGB")
    assert [each.code for each in probe(gallery, "Barack", misstated).findings] == ["channel-order"]
