import io
from dataclasses import replace

import numpy as np
import pytest
import resvg_py
from PIL import Image

from facegauge.animals import AnimalMatcher, Cast
from facegauge.errors import UsageError
from facegauge.reports.card import animal_card, check_card_path, save_animal_card


@pytest.fixture(scope="module")
def result(demo):
    return AnimalMatcher().match(demo["hopper"])


def test_the_card_shows_the_face_the_animal_and_bars_of_the_right_length(result, demo, finder):
    card = Image.open(io.BytesIO(animal_card(result, demo["hopper"]))).convert("RGB")
    assert card.size == (1080, 1350)
    assert finder.find(card.crop((0, 0, 540, 540)))[0].embedding @ result.face.embedding > 0.5

    drawn = resvg_py.svg_to_bytes(result.cast.animal(result.winner.animal).svg, width=420)
    portrait = np.array(Image.open(io.BytesIO(drawn)).convert("RGB"), float)
    pixels = np.array(card, float)
    assert abs(pixels[68:488, 565:985] - portrait)[70:350, 70:350].mean() < 2

    for row, match in enumerate(result.matches):
        filled = abs(pixels[866 + 72 * row, 426:866] - (241, 238, 232)).sum(axis=1) > 15
        assert 100 * filled.mean() == pytest.approx(match.percent, abs=1)


def test_a_cast_without_artwork_and_with_odd_names_gets_a_card(demo, tmp_path):
    cast = Cast.shipped()
    names = ["</text><b>&", "猫 " + "very long " * 5]
    pairs = zip(cast.animals, names, strict=False)
    cast = cast.replace(animals=[each.replace(name=name, portrait=None) for each, name in pairs])
    result = AnimalMatcher(cast=cast).match(demo["hopper"])
    save_animal_card(result, demo["hopper"], tmp_path / "card.JPG")
    assert Image.open(tmp_path / "card.JPG").format == "JPEG"


def test_a_wrong_name_or_photo_is_refused(result, demo, tmp_path):
    with pytest.raises(UsageError, match=r"\.png"):
        check_card_path(tmp_path / "card.txt", overwrite=True, inputs=[])
    with pytest.raises(UsageError, match="used"):
        animal_card(replace(result, face=replace(result.face, photo_size=(1, 1))), demo["hopper"])
