import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

from facegauge.animals import (
    AnimalMatcher,
    CastError,
    Frontality,
    Percentile,
    Raw,
    TurnedFaceError,
)
from facegauge.animals.proportions import TRAITS
from facegauge.errors import PhotoError, UsageError

PORTRAITS = ["obama_1", "collins", "hopper"]


@pytest.fixture(scope="module")
def matcher():
    return AnimalMatcher()


def turned(face, degrees):
    """The face with its mesh swung about the vertical; positive is to the picture's left."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return replace(face, mesh=face.mesh @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]))


@pytest.mark.parametrize("name", PORTRAITS)
def test_a_result_has_five_animals_with_true_reasons(matcher, demo, name):
    result = matcher.match(demo[name])
    assert len({match.animal for match in result.matches}) == 5
    percents = [match.percent for match in result.matches]
    assert percents == sorted(percents, reverse=True)
    assert 0.1 < result.survival < 0.95
    assert "for fun: not a probability" in str(result)
    assert result.matches == matcher.match(demo[name].read_bytes()).matches

    winner = matcher.cast.animal(result.winner.animal).proportions
    for reason in result.winner.reasons:
        index = [trait.name for trait in TRAITS].index(reason.trait)
        words, share = re.fullmatch(r"(.*) than (\d+)% of people", reason.text).groups()
        sign = {TRAITS[index].more: 1, TRAITS[index].less: -1}[words]
        beaten = (
            sign * (result.proportions[reason.trait] - matcher.cast.steady.values[:, index]) > 0
        )
        assert int(share) == pytest.approx(100 * beaten.mean(), abs=2)
        assert sign * (winner[index] - np.median(matcher.cast.proportions[:, index])) > 0


@pytest.mark.parametrize("name", PORTRAITS)
def test_a_taller_photo_reads_as_a_longer_face_and_a_wider_as_shorter(matcher, demo, name):
    photo = Image.open(demo[name])
    wider, plain, taller = (
        matcher.match(photo.resize((round(photo.width * x), round(photo.height * y))))
        for x, y in ((1.15, 1), (1, 1), (1, 1.15))
    )
    assert taller.proportions["face_length"] > 1.04 * plain.proportions["face_length"]
    assert wider.proportions["face_length"] < 0.96 * plain.proportions["face_length"]
    assert taller.winner.animal != wider.winner.animal


@pytest.mark.parametrize("name", PORTRAITS)
def test_a_mirror_changes_little(matcher, demo, name):
    plain, mirrored = (
        matcher.match(demo[name]),
        matcher.match(ImageOps.mirror(Image.open(demo[name]))),
    )
    assert plain.winner.animal in [match.animal for match in mirrored.matches[:3]]
    assert mirrored.proportions["face_length"] == pytest.approx(
        plain.proportions["face_length"], rel=0.04
    )


@pytest.mark.parametrize(("degrees", "way"), [(30, "left"), (-30, "right")])
def test_a_turned_face_is_refused_with_its_score_and_the_way_back(matcher, demo, degrees, way):
    face = turned(matcher.match(demo["hopper"]).face, degrees)
    with pytest.raises(TurnedFaceError, match=rf"frontality 0\.[0-4]\d.*your {way}") as refusal:
        matcher.match_faces([face])
    assert refusal.value.frontality == Frontality.of(face)


def test_the_gate_passes_londons_front_views_and_no_three_quarter_view(matcher, data):
    fronts = sorted(data.glob("london/*/*_front.jpg"))
    assert len(fronts) == 204
    assert not [each for each in matcher.find_faces(fronts) if isinstance(each, PhotoError)]
    left, right = (
        list(matcher.match_each(sorted(data.glob(f"london/00?/neutral_{side}_3quarter.jpg"))))
        for side in ("left", "right")
    )
    ways = [{refusal.frontality.turn for refusal in side} for side in (left, right)]
    assert ways in ([{"left"}, {"right"}], [{"right"}, {"left"}])


def test_photos_are_pooled_and_the_unusable_ones_listed(matcher, orl):
    photos = [orl / "s21" / f"{number}.pgm" for number in (1, 2, 3)]
    singles = list(matcher.match_each(photos))
    pooled = matcher.match([photos[0], b"not a photo", *photos[1:], Image.new("RGB", (90, 90))])
    assert sorted(pooled.used) == [0, 2, 3]
    assert list(pooled.skipped) == [1, 4]
    assert not pooled.mixed
    assert pooled.frontality.score == pytest.approx(max(s.frontality.score for s in singles), 0.02)
    for trait, value in pooled.proportions.items():
        assert value == pytest.approx(np.mean([s.proportions[trait] for s in singles]), abs=0.02)


def test_copies_of_one_photo_are_no_more_evidence_than_one(matcher, demo):
    one = matcher.match(demo["collins"])
    assert matcher.match_faces([one.face] * 8).survival == pytest.approx(one.survival, abs=0.01)


def test_different_people_pooled_are_noticed(matcher, demo):
    assert matcher.match([demo["hopper"], demo["collins"]]).mixed


@pytest.mark.parametrize("method", [Raw(), Percentile(), Percentile(alpha=0.5)])
def test_the_articles_stages_read_the_points_alone(demo, method):
    matcher = AnimalMatcher(method=method)
    result = matcher.match(demo["hopper"])
    blank = replace(result.face, embedding=np.zeros(3))
    assert matcher.match_faces([blank]).matches == result.matches


def test_misuse_is_explained(matcher, demo):
    with pytest.raises(UsageError, match="expected a photo"):
        matcher.match([])
    with pytest.raises(UsageError, match="channel order"):
        matcher.match(np.zeros((50, 50, 3), np.uint8))
    with pytest.raises(UsageError, match="Balanced"):
        AnimalMatcher(method="raw")
    with pytest.raises(CastError, match="described by sface"):
        matcher.match_faces([replace(matcher.match(demo["hopper"]).face, embedding=np.ones(512))])


def test_matching_needs_neither_scipy_nor_matplotlib(python, demo):
    program = (
        "import sys; from facegauge.animals import AnimalMatcher;"
        "from facegauge.reports.card import animal_card;"
        "animal_card(AnimalMatcher().match(sys.argv[1]), sys.argv[1]);"
        "print({'scipy', 'matplotlib'} & set(sys.modules))"
    )
    assert python(program, demo["hopper"]).strip() == "set()"
