import shutil

import numpy as np
import pytest

from facegauge import Gallery, Profile, calibrate, verify
from facegauge.errors import GalleryError, ModelError, ProfileError, UsageError
from tests.toy_models import SFACE_CARD, other_facenet, write_card, write_toy


def djl(**changes):
    return Profile.load("djl").model_copy(update=changes)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "people.db"


def test_facenet_is_remembered_and_asks_for_a_profile(path, demo):
    with Gallery(path, model="facenet") as gallery:
        gallery.enroll("Obama", [demo["obama_1"], demo["obama_2"]])
    with Gallery(path) as gallery:
        assert (gallery.model, gallery.profile) == ("facenet", None)
        with pytest.raises(ProfileError, match=r"calibrate.*--profile djl"):
            gallery.identify(demo["obama_3"])
        gallery.adopt("djl")
        assert [gallery.identify(demo[n])[0].name for n in ("obama_3", "biden")] == ["Obama", None]


def test_only_an_empty_gallery_takes_another_model(path, demo):
    with Gallery(path, model="facenet") as gallery:
        gallery.adopt("djl")
    with Gallery(path, model="sface") as gallery:
        assert gallery.profile.name == "sface"
        gallery.enroll("Hopper", demo["hopper"])
    with pytest.raises(GalleryError, match=r"'sface', not 'facenet'.*facegauge switch"):
        Gallery(path, model="facenet")


def test_a_program_whose_empty_gallery_was_rebound_cannot_enrol(path, demo):
    with Gallery(path) as stale:
        stale.identify(demo["hopper"])
        Gallery(path, model="facenet").close()
        with pytest.raises(GalleryError, match="open it again"):
            stale.enroll("Hopper", demo["hopper"])
        assert not stale.people()


def test_other_facenet_weights_never_join_a_gallery(path, tmp_path, demo):
    with Gallery(path, models=other_facenet(tmp_path / "other"), model="facenet") as late:
        assert late.finder.spec.sha256
        with Gallery(path) as first:
            first.enroll("Hopper", demo["hopper"])
        with pytest.raises(GalleryError, match="open it again"):
            late.enroll("Obama", demo["obama_1"])
    with (
        Gallery(path, models=tmp_path / "other") as gallery,
        pytest.raises(ModelError, match="weights that the gallery was made with"),
    ):
        gallery.enroll("Obama", demo["obama_1"])


def test_a_profile_of_one_set_of_weights_is_refused_for_another(path, tmp_path, demo):
    with Gallery(path, model="facenet") as gallery:
        gallery.enroll("Hopper", demo["hopper"])
        measured = djl(model=gallery.spec.identity)
        gallery.adopt(measured)
    with Gallery(tmp_path / "same.db", model="facenet", profile=measured) as gallery:
        assert gallery.enroll("Hopper", demo["hopper"]).kept
    assert verify(demo["obama_1"], demo["obama_2"], model="facenet", profile=measured)

    other = {"model": "facenet", "profile": measured, "models": other_facenet(tmp_path / "other")}
    with pytest.raises(ProfileError, match="other weights"):
        Gallery(tmp_path / "other.db", **other)
    with pytest.raises(ProfileError, match="other weights"):
        verify(demo["obama_1"], demo["obama_2"], **other)


def test_calibrating_pins_the_profile_to_its_weights(path, tmp_path, orl):
    for number in range(1, 9):
        (tmp_path / "people" / str(number)).mkdir(parents=True)
        for photo in ("1.pgm", "2.pgm", "3.pgm"):
            shutil.copy(orl / f"s{number}" / photo, tmp_path / "people" / str(number))
    profile = calibrate(tmp_path / "people", model="facenet").profile
    with Gallery(path, model="facenet", profile=profile) as gallery:
        gallery.enroll("One", tmp_path / "people" / "1")
        assert gallery.identify(orl / "s1" / "3.pgm")[0].name == "One"
    other = other_facenet(tmp_path / "other")
    with pytest.raises(ProfileError, match="other weights"):
        Gallery(tmp_path / "other.db", model="facenet", profile=profile, models=other)


def test_a_card_is_remembered_and_may_move_but_not_change(path, tmp_path, demo):
    card = write_toy(tmp_path / "here")
    with Gallery(path, model=card) as gallery:
        gallery.enroll("Hopper", demo["hopper"])
    card = shutil.move(tmp_path / "here", tmp_path / "there") / card.name
    Gallery(path, model=card).close()
    card.unlink()
    with Gallery(path) as gallery:
        assert gallery.model == "toy"
        assert gallery.enroll("Obama", demo["obama_1"]).kept
    with pytest.raises(GalleryError, match="other weights or settings"):
        Gallery(path, model=write_card(card, channels="BGR"))
    with pytest.raises(GalleryError, match="other weights or settings"):
        Gallery(path, model=write_toy(card.parent, seed=1))


def test_no_model_is_given_the_constants_of_another(tmp_path, demo):
    card = write_card(tmp_path / "twin.toml", **SFACE_CARD)
    with pytest.raises(ProfileError, match="calibrate"):
        verify(demo["obama_1"], demo["obama_2"], model=card)
    with pytest.raises(ProfileError, match="measured for the model 'sface'"):
        verify(demo["obama_1"], demo["obama_2"], model=card, profile="sface")


def test_a_network_that_gives_zeros_enrols_nobody(path, tmp_path, demo):
    with Gallery(path, model=write_toy(tmp_path, gain=0)) as gallery:
        with pytest.raises(UsageError, match="all zeros"):
            gallery.enroll("Hopper", demo["hopper"])
        assert not gallery.people()


def test_an_adopted_profile_is_seen_at_once_by_another_process(path, python):
    with Gallery(path, model="facenet") as gallery:
        gallery.enroll_embeddings("Ada", np.ones(512))
        program = "import sys, facegauge; facegauge.Gallery(sys.argv[1]).adopt({})"
        python(program.format("'djl'"), path)
        assert gallery.identify_embedding(np.ones(512)).name == "Ada"
        python(program.format(None), path)
        with pytest.raises(ProfileError, match="no profile"):
            gallery.identify_embedding(np.ones(512))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model": "sface"}, "measured for the model"),
        ({"metric": "euclidean"}, "euclidean"),
        ({"centre": (0.0,) * 128}, "128 values, not 512"),
    ],
)
def test_a_profile_that_does_not_fit_is_not_adopted(path, changes, cause):
    with Gallery(path, model="facenet") as gallery:
        gallery.adopt("djl")
        with pytest.raises(ProfileError, match=cause):
            gallery.adopt(djl(**changes))
        assert gallery.profile == djl()


def test_a_first_embedding_must_fit_the_adopted_profile(path):
    with Gallery(path, model="mine") as gallery:
        gallery.adopt(djl(model="mine", centre=(0.0,) * 4))
        with pytest.raises(ProfileError, match="4 values, not 3"):
            gallery.enroll_embeddings("Ada", [1, 2, 3])
        assert gallery.enroll_embeddings("Ada", [1, 2, 3, 4]).kept


@pytest.mark.parametrize("name", ["SFace", "SFACE", " sface "])
def test_a_models_name_may_be_in_any_case(path, demo, name):
    with Gallery(path, model=name) as gallery:
        assert gallery.enroll("Hopper", demo["hopper"]).kept
    with Gallery(path, model=name) as gallery:
        assert (gallery.model, gallery.identify(demo["hopper"])[0].name) == ("sface", "Hopper")
