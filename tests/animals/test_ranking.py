import numpy as np
import pytest
from scipy.stats import percentileofscore, rankdata

from facegauge.animals import Cast, Percentile, Raw
from facegauge.animals.ranking import Ranker
from facegauge.errors import UsageError


@pytest.mark.parametrize("alpha", [0, 0.5, 1.3])
def test_the_articles_stages_follow_its_formulas(alpha):
    cast = Cast.shipped()
    people = cast.flat.values
    humans, animals = ((rankdata(s, axis=0) - 0.5) / len(s) for s in (people, cast.proportions))

    def distances(places):
        return np.sqrt(np.average((places[..., None, :] - animals) ** 2, -1, cast.weights))

    face = np.array([0.7, 0.39, 3.0, 0.55, 0.45, 0.2])
    place = [percentileofscore(*pair, "mean") / 100 for pair in zip(people.T, face, strict=True)]
    raw = distances(np.array(place))
    ranker = Ranker(cast, Percentile(alpha=alpha))
    assert ranker.scores(face) == pytest.approx(raw / distances(humans).mean(axis=0) ** alpha)
    assert ranker.percents(face) == pytest.approx(100 * np.exp(-raw / 0.55))


def test_on_raw_proportions_an_animal_matches_itself_up_to_the_clamp():
    cast = Cast.shipped()
    ranker = Ranker(cast, Raw())
    assert ranker.winners(cast.proportions).tolist() == list(range(12))
    assert ranker.percents(cast.proportions).diagonal().tolist() == [99] * 12


def test_the_default_percentages_follow_the_ranking():
    ranker = Ranker(Cast.shipped())
    people = ranker.reference.at(np.random.default_rng(0).random((5000, 6)))
    shown = np.take_along_axis(ranker.percents(people), ranker.shortlists(people), axis=1)
    assert (np.diff(shown) <= 0).all()
    assert 1 <= shown.min() < shown.max() <= 99


@pytest.mark.parametrize("alpha", [float("nan"), float("inf"), -1e9])
def test_a_senseless_alpha_is_refused(alpha):
    with pytest.raises(UsageError, match="alpha"):
        Percentile(alpha=alpha)
