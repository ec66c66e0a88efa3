"""Compares fresh photos of someone with their enrolment."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from facegauge.arrays import Floats
from facegauge.errors import PhotoError
from facegauge.matching.index import templates_by_quality
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import EnrolmentLimits
from facegauge.people.doctor.advice import VARIED, Adviser
from facegauge.people.doctor.channels import channel_order
from facegauge.people.doctor.finding import Code, Finding
from facegauge.people.doctor.person_photos import PersonPhotos
from facegauge.people.doctor.thresholds import DoctorThresholds, embeddings_of
from facegauge.people.embeddings import checked
from facegauge.people.examining import Skipped, examine_photos
from facegauge.people.gallery import Gallery
from facegauge.people.identify import probe_of
from facegauge.people.model import adopted_in
from facegauge.people.records import Sample
from facegauge.vision.sources import Photos, each_photo

Probes = Photos | Floats  # an array of floats holds bare embeddings, one in each row

# Each is a share of the profile's `own` limit.
_SHIFT = 0.1  # probes from another camera lie this much further off than predicted
_EXPRESSION = 0.42  # a smile alone moves a face up to this far
_POSE = 0.4  # and a turn that was never enrolled adds this much per unit
_MEASURED = 200  # probes


@dataclass(frozen=True, slots=True, kw_only=True)
class Probing:
    """Where fresh photos of one person lie. Each distance is the median over the photos.

    Attributes:
        name: The person.
        photos: How many of the photos were used.
        skipped: Each other photo's file, and why it was not used.
        distances: To everyone enrolled, by name, the nearest first.
        expected: How far the enrolled photos lie from each other; None with only one.
        limits: The profile's limits for a healthy enrolment.
        findings: What these distances show to be wrong.
    """

    name: str
    photos: int
    skipped: list[tuple[str | None, Skipped]]
    distances: dict[str, float] = field(repr=False)
    expected: float | None
    limits: EnrolmentLimits
    findings: list[Finding]

    @property
    def own(self) -> float:
        """The distance to the person themselves."""
        return self.distances[self.name]

    @property
    def rival(self) -> str | None:
        """The nearest other person."""
        return next((name for name in self.distances if name != self.name), None)

    @property
    def others(self) -> float | None:
        """The distance to the nearest other person."""
        return None if self.rival is None else self.distances[self.rival]

    @property
    def gap(self) -> float | None:
        """How much further off the nearest other person is."""
        return None if self.others is None else self.others - self.own

    def __str__(self) -> str:
        rival = f", {self.others:.2f} from {self.rival}" if self.rival else ""
        return "\n".join([f"{self.own:.2f} from {self.name}{rival}", *map(str, self.findings)])


def probe(gallery: Gallery, name: str, probes: Probes) -> Probing:
    """Measures fresh photos of one person against everyone who is enrolled.

    Args:
        gallery: The gallery, which is not changed.
        name: Whom the photos show.
        probes: Photos or folders, or an array of floats with one embedding in each row.

    Returns:
        The distances, and what they show to be wrong.

    Raises:
        UnknownPersonError: Nobody has that name.
        PhotoError: No photo shows a usable face.
        ProfileError: The model has no profile yet.

    Example:
        >>> probe(gallery, "Ada", "ada3.png").own < 0.5
        True
    """
    with gallery.transaction():
        photos, matcher = gallery.photos(name), gallery.matcher()
    thresholds, adviser = DoctorThresholds.of(matcher.profile), Adviser(gallery.path)
    person = next(PersonPhotos.in_parts(photos, thresholds, matcher))
    samples, skipped = _take(gallery, probes)
    medians = _medians(matcher, samples)
    probing = Probing(
        name=person.name,
        photos=len(samples),
        skipped=skipped,
        distances={matcher.index.names[row]: float(medians[row]) for row in medians.argsort()},
        expected=_expected(person, thresholds),
        limits=thresholds.limits,
        findings=[],
    )
    findings = list(channel_order(gallery, person, thresholds, samples))
    findings = findings or list(_judge(probing, person, samples, thresholds, adviser))
    if adopted_in(gallery._store) and probing.own < thresholds.limits.own:
        # The gallery's own profile reads these probes as healthy: the shift has been mended.
        findings = [each for each in findings if each.code is not Code.CAMERA_SHIFT]
    return replace(probing, findings=findings)


def _take(
    gallery: Gallery, probes: Probes
) -> tuple[list[Sample], list[tuple[str | None, Skipped]]]:
    if isinstance(probes, np.ndarray) and probes.dtype.kind == "f":
        return [Sample(None, row) for row in checked(probes)], []
    files = examine_photos(gallery.finder, each_photo(probes))
    taken = [(each.file, each.main_face()) for each in files]
    skipped = [(file, each) for file, each in taken if isinstance(each, Skipped)]
    if samples := [each.samples[0] for _, each in taken if not isinstance(each, Skipped)]:
        return samples, skipped
    reasons = "; ".join(f"{file or 'photo'}: {why.reason}" for file, why in skipped[:3])
    raise PhotoError(f"no probe shows a usable face ({reasons or 'none was given'})")


def _medians(matcher: Matcher, samples: list[Sample]) -> Floats:
    """To each person. An even spread of the probes says as much as all, in bounded memory."""
    spread = samples[:: 1 + len(samples) // _MEASURED]
    medians: Floats = np.median(
        [matcher.search(probe_of(each)).distances for each in spread], axis=0
    )
    return medians


def _expected(person: PersonPhotos, thresholds: DoctorThresholds) -> float | None:
    """The mean distance from each enrolled photo to a template made without it."""
    embeddings, space = embeddings_of(person.own), thresholds.space
    if len(embeddings) < 2:
        return None
    rests = space.points((embeddings.sum(axis=0) - embeddings) / (len(embeddings) - 1))
    return float(space.distances(space.points(embeddings), rests).diagonal().mean())


def _beyond_pose(person: PersonPhotos, samples: list[Sample], thresholds: DoctorThresholds) -> bool:
    """Whether three probes in four lie further off than a smile or a turn of the head explains."""
    space, own = thresholds.space, thresholds.limits.own
    points = space.points(space.prepare(np.array([each.embedding for each in samples])))
    distances = space.distances(thresholds.template(person.own), points)
    turns = np.array([p.sample.quality.turn for p in person.own if p.sample.quality] or [0.0])
    unseen = np.array([abs(turns - s.quality.turn).min() if s.quality else 0 for s in samples])
    return bool(np.quantile(distances - _POSE * own * unseen, 0.25) > _EXPRESSION * own)


def _are_someone_elses(
    samples: list[Sample], person: PersonPhotos, thresholds: DoctorThresholds
) -> bool:
    """Whether most probes are ruled out, by the person's good photos and poor ones alike."""
    templates = templates_by_quality(thresholds.space, [probe_of(p.sample) for p in person.photos])
    comparisons = thresholds.matcher.compare(thresholds.points(samples), templates)
    return bool(thresholds.matcher.rules_out(comparisons).all(axis=1).mean() > 0.5)


def _judge(
    probing: Probing,
    person: PersonPhotos,
    samples: list[Sample],
    thresholds: DoctorThresholds,
    adviser: Adviser,
) -> Iterator[Finding]:
    name, own, limits = probing.name, probing.own, probing.limits
    rival, others = probing.rival or "", np.inf if probing.others is None else probing.others
    narrow = others - own <= limits.gap
    faults = [code for each in samples if each.quality for code in each.quality.faults]
    usual = [code for code in sorted(set(faults)) if 2 * faults.count(code) >= len(samples)]
    where = f"The probes lie {own:.2f} from {name}"

    if _are_someone_elses(samples, person, thresholds):
        who = f"; they look like {rival}" if others < limits.own else ""
        yield Finding(
            code=Code.WRONG_PERSON,
            people=[name],
            message=f"{where}, as far as a stranger does{who}.",
            advice=f"Check that both the probes and the enrolled photos show {name}.",
        )
        return

    shifted = own >= limits.own
    if probing.expected is not None:
        further = own > probing.expected + _SHIFT * limits.own
        shifted = further and (bool(usual) or _beyond_pose(person, samples, thresholds))
    if shifted:
        expected = f"under {limits.own:.2f}"
        if probing.expected is not None:
            expected = f"{probing.expected:.2f}"
        signs = f" (most are flagged {' and '.join(usual)})" if usual else ""
        message = (
            f"{where}, where the enrolment predicts {expected}: the camera, its light or its "
            f"angle differs{signs}."
        )
        step = "Measure this camera with `facegauge calibrate`, or enrol photos taken with it"
        yield adviser.add_photos(Code.CAMERA_SHIFT, [name], message, step)

    beside = f"{where} and {others:.2f} from {rival}" if rival else where
    if own >= limits.own and (narrow or not shifted):
        message = f"{beside}: the enrolment is too loose to single {name} out."
        step = "Enrol again, from closer photos in which the face fills most of the height"
        yield adviser.add_photos(Code.TOO_LOOSE, [name], message, step)
    elif abs(others - own) <= limits.gap and others < limits.own:
        message = f"{beside}: both match, as when the same picture is enrolled again and again."
        step = f"Remove any photo that they share, and enrol different ones ({VARIED})"
        yield adviser.add_photos(Code.TOO_TIGHT, [name, rival], message, step)
    elif narrow or others <= limits.others:
        message = f"{beside}, who may be taken for {name}."
        step = "Add clear, frontal photos of each, from this camera"
        yield adviser.add_photos(Code.LOOK_ALIKES, [name, rival], message, step)
