import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

from facegauge.animals import AnimalMatcher, Cast, CastError, build_cast
from facegauge.animals.build import PRIMATE
from facegauge.animals.proportions import TRAIT_NAMES
from facegauge.animals.ranking import Ranker
from facegauge.animals.species import is_near_frontal
from facegauge.errors import UsageError
from facegauge.tables import TableError, plain_name
from tests.animals.landmarks import face_with, landmark_table


def spread(cast):
    people = cast.steady.simulate(40_000, np.random.default_rng(1))
    wins = np.bincount(Ranker(cast).winners(people), minlength=len(cast.animals))
    return wins.max() / wins.min()


@pytest.fixture
def build(tmp_path):
    def build(text, **options):
        (tmp_path / "pets.csv").write_text(text, encoding="utf-8")
        return build_cast(tmp_path / "pets.csv", **options)

    return build


def test_the_shipped_cast_is_twelve_well_measured_animals_with_portraits():
    cast = Cast.shipped()
    assert len({animal.svg for animal in cast.animals}) == 12
    assert {"deer", "wolf", "quokka"} <= set(cast.names)
    for animal in cast.animals:
        assert animal.faces >= 15
        assert (np.diff([animal.low, animal.proportions, animal.high], axis=0) >= 0).all()
        assert ElementTree.fromstring(animal.svg)[0].text.lower() == animal.name
    weights = dict(zip(TRAIT_NAMES, cast.weights, strict=True))
    assert min(weights["face_length"], weights["eye_spacing"]) > weights["mouth_width"]


def test_the_human_reference_is_whole_people_and_nothing_but_their_six_values():
    reference = Cast.shipped().steady
    assert set(reference.model_dump()) == {"people", "noise"}
    assert reference.values.shape[0] > 1000
    links = np.corrcoef(reference.values.T)[np.triu_indices(6, 1)]
    assert 0.5 < abs(links).max() < 0.99  # shuffled apart they would be 0, and sorted apart 1


def test_the_shipped_animals_are_those_of_the_landmark_table(data):
    from scripts.fit_cast import measure_animals

    assert [animal.replace(offset=0) for animal in Cast.shipped().animals] == measure_animals()


@pytest.mark.parametrize("count", [2, 5, 30])
def test_a_cast_of_any_size_is_balanced_and_survives_saving(build, tmp_path, count):
    cast = build(landmark_table([f"pet {number}" for number in range(count)])).cast
    assert spread(cast) < 1.2
    cast.save(tmp_path / "pets.json")
    assert Cast.load(tmp_path / "pets.json") == cast


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_cast(build):
    clean = landmark_table(["Löwe", "cat"])
    header, *rows = clean.replace(",", ";").replace(".", ",").splitlines()
    rows[1] = rows[1].replace("Löwe", " LÖWE ")
    saved = "\r\n".join(["\ufeffMy pets;;", "", header.upper().replace("_", " "), *rows[::-1]])
    assert build(saved).cast == build(clean).cast


def test_a_bad_value_is_named_by_its_row(build):
    lines = landmark_table(["cat", "dog"]).splitlines()
    lines[6] = lines[6].rpartition(",")[0] + ",#N/A"
    with pytest.raises(TableError, match="row 7: lip_lower_y is '#N/A'"):
        build("\n".join(lines))


def test_our_own_cast_has_no_apes_or_monkeys():
    ours = [plain_name(f"{animal.name} {animal.species}") for animal in Cast.shipped().animals]
    assert list(filter(PRIMATE.search, [*ours, "great_ape"])) == ["great_ape"]


def test_a_users_apes_and_monkeys_are_kept_with_a_warning_and_a_summary_row_is_not(build):
    text = landmark_table(["Cape buffalo", "Monkey D. Luffy", "olivebaboon", "Total"])
    built = build("\n".join(text.splitlines()[:-4]))
    assert built.cast.names == built.thin == ("Cape buffalo", "Monkey D. Luffy", "olivebaboon")
    assert built.warnings[-1].endswith("share the cast: Monkey D. Luffy, olivebaboon.")
    assert [each.species for each in built.left_out] == ["Total"]


def test_new_weights_are_balanced_whether_given_or_edited_by_hand(tmp_path):
    weights = {"mouth_width": 3, "Eye tilt": 0}
    built = build_cast(species=Cast.shipped().names[:5], weights=weights).cast
    assert built.weights == (1.2, 1.2, 0, 3, 1, 1)
    assert spread(built) < 1.1

    edited = built.model_dump() | {"weights": [5, 1, 1, 0, 0, 1]}
    (tmp_path / "edited.json").write_text(json.dumps(edited))
    assert spread(Cast.load(tmp_path / "edited.json")) > 1.5
    assert spread(AnimalMatcher(cast=tmp_path / "edited.json").cast) < 1.1
    assert spread(build_cast(tmp_path / "edited.json").cast) < 1.1


def test_an_unedited_cast_is_used_as_it_is_even_from_before_fingerprints():
    assert Cast.shipped().balanced_for == Cast.shipped().fingerprint
    older = Cast.shipped().replace(balanced_for=None)
    assert AnimalMatcher(cast=older).cast is older
    assert not older.replace(weights=[1] * 6).is_balanced


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"ears": 1}, "no trait is called ears; choose from face_length"),
        ({"eye_tilt": -1}, "0 to 1,000"),
        (dict.fromkeys(TRAIT_NAMES, 0), "every weight is 0"),
    ],
)
def test_senseless_weights_are_refused(weights, message):
    with pytest.raises(UsageError, match=message):
        build_cast(weights=weights)


def test_a_folder_of_people_becomes_the_reference(orl, tmp_path):
    for number in range(1, 31):  # some as a folder, and some as one loose photo
        place = tmp_path / (f"s{number}/1.pgm" if number % 2 else f"s{number}.pgm")
        place.parent.mkdir(exist_ok=True)
        shutil.copy(orl / f"s{number}/1.pgm", place)
    few = ["alpaca", "fox", "horse"]
    built = build_cast(species=few, people=tmp_path)
    assert 20 <= len(built.cast.steady.people) <= 30
    assert spread(built.cast) < 1.1
    theirs, ours = (
        np.bincount(Ranker(cast).winners(built.cast.steady.values)).max()
        for cast in (built.cast, build_cast(species=few).cast)
    )
    assert theirs < 15 < ours  # of these people, under the commonest animal
    assert "s1" not in built.cast.model_dump_json()
    with pytest.raises(CastError, match="needs 20 people who face the camera, and it has 1"):
        build_cast(people=tmp_path / "s1")


def test_species_can_be_chosen(build):
    text = landmark_table(["cat", "dog", "hen"])
    assert build(text, species=["Hen", "cat"]).cast.names == ("hen", "cat")
    with pytest.raises(CastError, match="no species called owl; it has cat, dog, hen"):
        build(text, species=["owl", "cat"])


def test_a_table_that_cannot_make_a_cast_says_why(build):
    one_each = landmark_table(["cat", "dog"], faces=1)
    with pytest.raises(CastError, match=r"0 can be used.*--min-faces"):
        build(one_each, min_faces=3)
    assert "one picture" in build(one_each).warnings[0]
    with pytest.raises(CastError, match="cat and kitten have the same proportions"):
        build(one_each + one_each.splitlines()[1].replace("cat", "kitten"))


def test_degenerate_and_turned_faces_are_not_measured():
    good, sideways, upside_down = face_with(), face_with(), face_with() * (1, -1)
    sideways[4, 0] = 0.3
    faces = np.array([good, sideways, upside_down, np.zeros((9, 2)), good[[1, 0, *range(2, 9)]]])
    assert is_near_frontal(faces).tolist() == [True, False, False, False, False]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2, "animals": "anything"}, "format 2 is newer.* upgrade"),
        ({"weights": [1, 2]}, "weights"),
        ({"weights": [0] * 6}, "one must be positive"),
        ({"weights": [float("nan")] * 6}, "weights"),
        ({"traits": ["height"]}, "the traits must be"),
        ({"animals": []}, "animals"),
        ({"flat": {"people": [[1] * 6] * 30, "noise": [[1] * 6] * 30}}, "must vary"),
    ],
)
def test_a_bad_cast_file_is_refused(tmp_path, change, message):
    (tmp_path / "cast.json").write_text(json.dumps(Cast.shipped().model_dump() | change))
    with pytest.raises(CastError, match=message):
        Cast.load(tmp_path / "cast.json")


def test_a_file_that_is_no_cast_is_refused(demo, tmp_path):
    with pytest.raises(CastError, match="not a valid cast"):
        Cast.load(demo["hopper"])
    with pytest.raises(CastError, match="cannot read it"):
        Cast.load(tmp_path / "gone.json")
