"""Measures a model and its profile on the user's own labelled faces."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from facegauge.arrays import Floats, Ints, Metric
from facegauge.errors import FacegaugeError, UsageError
from facegauge.evaluation import verification
from facegauge.evaluation.advice import advice_on
from facegauge.evaluation.dataset import Dataset, Source, log_in, model_of_table, open_dataset
from facegauge.evaluation.distance_log import DistanceLog, pairs_of
from facegauge.evaluation.evaluation_result import Evaluation, Group, HardPair
from facegauge.evaluation.identification import identification
from facegauge.evaluation.labelled import Labelled
from facegauge.evaluation.pair_list import PairList
from facegauge.evaluation.pairs import Pairs, all_pairs, distances_between
from facegauge.evaluation.plots import Plots
from facegauge.evaluation.population import Population
from facegauge.evaluation.roc import FoldAccuracy, fold_accuracy
from facegauge.evaluation.trials import draw_trials, gallery_sizes, photo_counts
from facegauge.evaluation.verification import CalibrationMetrics
from facegauge.files import StrPath
from facegauge.matching.gauge import Band, Gauge
from facegauge.matching.matcher import STRANGER_RATE, Matcher, Strangers
from facegauge.matching.profile import Profile
from facegauge.models.spec import ModelSpec
from facegauge.people.profiles import profile_for
from facegauge.progress import Progress
from facegauge.tables import read_groups

_HARDEST = 6
_MOST_GROUPS = 50

# The people, the files and the crops of a HardPair.
_PairLabels = tuple[tuple[str, str], tuple[str, str], tuple[bytes | None, bytes | None]]


def evaluate(
    source: Source,
    *,
    model: StrPath | None = None,
    metric: Metric | None = None,
    profile: StrPath | Profile | None = None,
    stranger_rate: float = STRANGER_RATE,
    pairs: StrPath | None = None,
    groups: StrPath | Mapping[str, str] | None = None,
    group_by: str | None = None,
    models: StrPath | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    seed: int = 0,
) -> Evaluation:
    """Measures error rates and calibration, with 95% intervals that resample people.

    Args:
        source: A folder per person, a gallery, a table of embeddings, a table of `distance` and
            `same`, `Labelled.of(...)` or `DistanceLog.of(...)`.
        model: The model to run on photos, or the name of the one that made a table.
        metric: How a table's embeddings are compared; by default as `profile` says, else cosine.
        profile: The profile to judge; by default the gallery's or the model's own, if any.
        stranger_rate: At most this share of strangers may get a name.
        pairs: A list in the format of LFW's pairs.txt; only those pairs are compared.
        groups: Each person's group, or a table of them.
        group_by: The column of that table that holds the groups.
        models: A folder of model files; by default FACEGAUGE_MODELS, else they are downloaded.
        cluster: A Dask scheduler's address, to embed photos there.
        progress: Wraps the photos as they are read, as `tqdm` does.
        seed: For drawing galleries and pairs.

    Returns:
        An `Evaluation`; `evaluation_report` makes it a page.

    Raises:
        FacegaugeError: The source cannot be read, or has too few people or photos.

    Example:
        >>> print(evaluate("photos/").separation.equal_error)
    """
    if group_by and groups is None:
        raise UsageError("a column of groups was named, but no table of groups was given")
    strangers, rng = Strangers(rate=stranger_rate), np.random.default_rng(seed)
    if log := log_in(source):
        if pairs is not None or groups is not None:
            raise UsageError(
                "pairs and groups choose among photos, and a log of distances has none"
            )
        chosen = None if profile is None else Profile.load(profile)
        spec = model_of_table(model, metric, chosen)
        result = _log_evaluation(log, spec, profile_for(spec, chosen), strangers, rng)
        return replace(result, advice=advice_on(result))
    listed = None if pairs is None else PairList.read(pairs)
    with open_dataset(
        source,
        model=model,
        metric=metric,
        profile=profile,
        models=models,
        pairs=listed,
        cluster=cluster,
        progress=progress,
    ) as dataset:
        population = dataset.faces.population(dataset.space)
        members = _members(dataset.faces, groups, group_by)
        if listed:
            compared, ten_fold = _listed_pairs(dataset, population, listed)
        else:
            compared, ten_fold = all_pairs(population, dataset.space, rng), None
        if not compared.has_both_kinds:
            raise FacegaugeError(
                f"{dataset.faces.source}: measuring needs pairs both of one person and of two; "
                "add more people, or more photos of each"
            )
        result = _evaluation(dataset, population, compared, strangers, rng)

    def group(name: str, people: Ints) -> Group:
        if listed:
            within = compared[
                np.isin(compared.people[0], people) & np.isin(compared.people[1], people)
            ]
        else:
            rows = np.flatnonzero(np.isin(population.person, people))
            within = all_pairs(population, dataset.space, rng, rows=rows, kept=20_000)
        return Group(name, len(people), verification.errors_at(threshold, within, rng))

    threshold = result.errors.threshold
    result = replace(result, ten_fold=ten_fold, groups=tuple(group(*each) for each in members))
    return replace(result, advice=advice_on(result))


def _evaluation(
    dataset: Dataset,
    population: Population,
    pairs: Pairs,
    strangers: Strangers,
    rng: np.random.Generator,
) -> Evaluation:
    faces = dataset.faces
    matcher = Matcher(profile=dataset.profile, strangers=strangers) if dataset.profile else None

    def describe(a: int, b: int) -> _PairLabels:
        return (
            (faces.names[faces.person[a]], faces.names[faces.person[b]]),
            (faces.files[a] or f"embedding {a + 1}", faces.files[b] or f"embedding {b + 1}"),
            (faces.crop(a), faces.crop(b)),
        )

    stated, searches = None, []
    if matcher:
        traits = matcher.space.traits(population.points(matcher.space))
        ends = traits[pairs.first], traits[pairs.second]
        stated = matcher.probability(pairs.distance, points=ends)
        for photos in photo_counts(population):
            for size in gallery_sizes(int(np.count_nonzero(population.enrollable))):
                trials = draw_trials(population, matcher, rng, people=size, photos=photos)
                searches.append(identification([(population, trials)], rng, photos=photos))
    return replace(
        _pair_evaluation(pairs, dataset.model, matcher, stated, describe, rng),
        source=faces.source,
        stranger_rate=strangers.rate,
        people=population.people,
        photos=len(population.person),
        left_out=faces.left_out,
        identification=tuple(searches),
    )


def _log_evaluation(
    log: DistanceLog,
    model: ModelSpec,
    profile: Profile | None,
    strangers: Strangers,
    rng: np.random.Generator,
) -> Evaluation:
    def describe(row: int, _: int) -> _PairLabels:
        unnamed = "one person" if log.same[row] else "two people"
        people = log.names[row] if log.names else (unnamed, unnamed)
        return people, (f"comparison {row + 1:,} of the log", ""), (None, None)

    pairs = pairs_of(log, rng)
    matcher = Matcher(profile=profile, strangers=strangers) if profile else None
    stated = matcher.probability(pairs.distance) if matcher else None
    result = _pair_evaluation(pairs, model, matcher, stated, describe, rng)
    return replace(result, source=log.source, stranger_rate=strangers.rate, people=log.people)


def _pair_evaluation(
    pairs: Pairs,
    model: ModelSpec,
    matcher: Matcher | None,
    probabilities: Floats | None,
    describe: Callable[[int, int], _PairLabels],
    rng: np.random.Generator,
) -> Evaluation:
    """The figures that need only pairs. The caller adds what it knows of their source."""

    def judged(scores: Floats, *, is_probability: bool = False) -> CalibrationMetrics:
        return verification.calibration_metrics(scores, pairs, rng, is_probability=is_probability)

    separation, gauge = verification.separation(pairs, rng), matcher.gauge if matcher else None
    threshold = gauge.threshold if gauge else separation.equal_error_threshold
    own, others = pairs[pairs.same], pairs[~pairs.same]
    return Evaluation(
        model=model.name,
        metric=model.metric,
        profile=matcher.profile.name if matcher else None,
        own_pairs=own.count,
        stranger_pairs=others.count,
        separation=separation,
        errors=verification.errors_at(threshold, pairs, rng),
        probability=None if probabilities is None else judged(probabilities, is_probability=True),
        gauge=judged(verification.confidences(matcher, pairs.distance)) if matcher else None,
        usual_formula=judged(verification.usual_formula(pairs.distance)),
        hardest_own=tuple(_hardest(own[np.arange(len(own.first))[::-1]], describe, gauge)),
        hardest_strangers=tuple(_hardest(others, describe, gauge)),
        plots=Plots.of(pairs, gauge),
    )


def _hardest(
    pairs: Pairs, describe: Callable[[int, int], _PairLabels], gauge: Gauge | None
) -> Iterator[HardPair]:
    """The first few pairs, but only one for the same people: one bad photo would fill the list."""
    for index in np.sort(np.unique(pairs.couple, return_index=True)[1])[:_HARDEST]:
        people, photos, crops = describe(
            *sorted((int(pairs.first[index]), int(pairs.second[index])))
        )
        distance = float(pairs.distance[index])
        band = Band.of(gauge.confidence(distance)) if gauge else None
        yield HardPair(people, photos, distance, band, crops)


def _listed_pairs(
    dataset: Dataset, population: Population, listed: PairList
) -> tuple[Pairs, FoldAccuracy]:
    faces = dataset.faces
    lacking = [(each.person, each.file) for each in faces.left_out]
    row_of = listed.select([*zip(faces.labels, faces.files, strict=True), *lacking])
    rows = np.array([(row_of[pair.first], row_of[pair.second]) for pair in listed.pairs])
    found = (rows < len(faces.labels)).all(axis=1)
    first, second = rows[found].T
    distances = np.full(len(rows), np.inf)
    distances[found] = distances_between(population, dataset.space, first, second)
    same, fold = np.array([(pair.same, pair.fold) for pair in listed.pairs]).T
    compared = Pairs.of(population, (first, second, distances[found], np.ones(len(first))))
    return compared, fold_accuracy(distances, same.astype(bool), fold)


def _members(
    faces: Labelled, groups: StrPath | Mapping[str, str] | None, column: str | None
) -> list[tuple[str, Ints]]:
    """Each group and its people, the largest first."""
    if groups is None:
        return []
    if not isinstance(groups, Mapping):
        groups = read_groups(groups, faces.names, column=column)
    members = defaultdict(list)
    for person, name in enumerate(faces.names):
        members[groups.get(name, "(none given)")].append(person)
    if len(members) > _MOST_GROUPS:
        raise UsageError(f"expected at most {_MOST_GROUPS} groups, got {len(members)}; merge some")
    ordered = sorted(members.items(), key=lambda group: (-len(group[1]), group[0]))
    return [(name, np.array(people)) for name, people in ordered]
