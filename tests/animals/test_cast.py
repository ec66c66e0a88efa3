import json
from xml.etree import ElementTree

import numpy as np
import pytest

from facegauge.animals import Cast, CastError, build_cast
from facegauge.animals.proportions import TRAIT_NAMES
from facegauge.animals.ranking import Ranker
from facegauge.animals.species import is_near_frontal
from facegauge.tables import TableError
from tests.animals.landmarks import face_with, landmark_table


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
    people = cast.steady.simulate(40_000, np.random.default_rng(1))
    wins = np.bincount(Ranker(cast).winners(people), minlength=count)
    assert wins.max() / wins.min() < 1.2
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


def test_apes_monkeys_and_barely_measured_species_are_left_out(build):
    text = landmark_table(["cat", "Cape buffalo", "Great ape", "olivebaboon", "Total"])
    built = build("\n".join(text.splitlines()[:-4]))
    assert built.cast.names == built.thin == ("Cape buffalo", "cat")
    assert [each.species for each in built.left_out] == ["Great ape", "olivebaboon", "Total"]


def test_species_can_be_chosen(build):
    text = landmark_table(["cat", "dog", "hen"])
    assert build(text, species=["Hen", "cat"]).cast.names == ("hen", "cat")
    with pytest.raises(CastError, match="no species called owl; it has cat, dog, hen"):
        build(text, species=["owl", "cat"])


def test_a_table_that_cannot_make_a_cast_says_why(build):
    one_each = landmark_table(["cat", "dog"], faces=1)
    with pytest.raises(CastError, match=r"0 can be used.*--min-faces"):
        build(one_each)
    assert len(build(one_each, min_faces=1).cast.animals) == 2
    with pytest.raises(CastError, match="cat and kitten have the same proportions"):
        build(one_each + one_each.splitlines()[1].replace("cat", "kitten"), min_faces=1)


def test_degenerate_and_turned_faces_are_not_measured():
    good, sideways, upside_down = face_with(), face_with(), face_with() * (1, -1)
    sideways[4, 0] = 0.3
    faces = np.array([good, sideways, upside_down, np.zeros((9, 2)), good[[1, 0, *range(2, 9)]]])
    assert is_near_frontal(faces).tolist() == [True, False, False, False, False]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2, "animals": "anything"}, "format 2, newer .* upgrade"),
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
    with pytest.raises(CastError, match="not a usable cast"):
        Cast.load(demo["hopper"])
    with pytest.raises(CastError, match="cannot read it"):
        Cast.load(tmp_path / "gone.json")
