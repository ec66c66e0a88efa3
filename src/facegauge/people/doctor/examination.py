"""Runs every check, and keeps the report readable."""

from collections.abc import Iterator
from itertools import groupby

from facegauge.errors import UsageError
from facegauge.people.doctor import person_checks
from facegauge.people.doctor.advice import Adviser
from facegauge.people.doctor.copies import too_tight
from facegauge.people.doctor.finding import Code, Finding
from facegauge.people.doctor.pair_checks import close_people
from facegauge.people.doctor.person_photos import PersonPhotos
from facegauge.people.doctor.probing import Probes, probe
from facegauge.people.doctor.thresholds import DoctorThresholds
from facegauge.people.gallery import Gallery

MOST_PER_CODE = 200


def examine(gallery: Gallery, name: str | None = None, *, probes: Probes = ()) -> list[Finding]:
    """Finds what is wrong with everyone's enrolment, or one person's. It changes nothing.

    A gallery whose model has no profile gets only the checks that need none: copies, photo
    quality and the number of photos.

    Args:
        gallery: The gallery to examine.
        name: Examine only this person, and who lies close to them.
        probes: Fresh photos of `name`, as `probe` takes them.

    Returns:
        The findings, gravest first. After 200 of one code, a last one lists the remaining people.

    Raises:
        UnknownPersonError: Nobody has that name.
        UsageError: There are probes, but no name.
        PhotoError: No probe shows a usable face.

    Example:
        >>> serious = [finding for finding in examine(gallery) if finding.serious]
    """
    findings: list[Finding] = []
    if not isinstance(probes, list | tuple) or probes:
        if name is None:
            raise UsageError("probes need the name of the person whom they show")
        findings += probe(gallery, name, probes).findings
    findings += _enrolment_findings(gallery, name)
    return in_order(findings)


def in_order(findings: list[Finding]) -> list[Finding]:
    """The gravest first, with at most MOST_PER_CODE of each code before a summary of the rest."""
    rank = {code: place for place, code in enumerate(Code)}
    ordered = sorted(findings, key=lambda finding: rank[finding.code])
    return [
        each
        for _, kind in groupby(ordered, lambda each: each.code)
        for each in _summarised([*kind])
    ]


def _enrolment_findings(gallery: Gallery, name: str | None) -> Iterator[Finding]:
    store, adviser = gallery._store, Adviser(gallery.path)
    with store.transaction():
        people = store.people() if name is None else [store.require(name)]
        matcher = gallery.matcher() if gallery.profile else None
    thresholds = None if matcher is None else DoctorThresholds.of(matcher.profile)

    def parts_of(name: str) -> Iterator[PersonPhotos]:
        return PersonPhotos.in_parts(store.photos(name), thresholds, matcher)

    for person in (person for each in people for person in parts_of(each.name)):
        if person.photos:  # another process may have forgotten them since
            yield from person_checks.wrong_person(person, adviser)
            yield from too_tight(person, adviser, store)
            yield from person_checks.too_loose(person, adviser)
            yield from person_checks.poor_photos(person, adviser)
            yield from person_checks.few_photos(person, adviser)
    if matcher and matcher.people and thresholds:
        only = None if name is None else people[0].name
        yield from close_people(
            matcher, thresholds, lambda name: next(parts_of(name)), adviser, only
        )


def _summarised(findings: list[Finding]) -> list[Finding]:
    if len(findings) <= MOST_PER_CODE + 1:
        return findings
    rest = findings[MOST_PER_CODE:]
    people = list(dict.fromkeys(name for finding in rest for name in finding.people))
    summary = Finding(
        code=rest[0].code,
        people=people,
        message=f"{len(rest):,} more findings of this kind, about {len(people):,} people.",
        advice="Examine them one at a time with `facegauge doctor NAME`.",
    )
    return [*findings[:MOST_PER_CODE], summary]
