"""Photos in, resemblance out."""

from collections.abc import Iterable, Iterator

import numpy as np

from facegauge.animals.balance import load_balanced
from facegauge.animals.cast import CastSource
from facegauge.animals.frontality import Frontality, TurnedFaceError
from facegauge.animals.proportions import TRAIT_NAMES, TRAITS
from facegauge.animals.ranking import BALANCED, Method, Ranker
from facegauge.animals.resemblance import AnimalMatch, Resemblance, TraitReason
from facegauge.arrays import Floats, unit
from facegauge.errors import PhotoError, UsageError
from facegauge.files import StrPath
from facegauge.vision import Face, FaceFinder, Photo, PhotoSource, dominant
from facegauge.vision.sources import Photos, each_photo, photos_by_person

_MOST_REASONS = 3
_ORDINARY = 0.08  # a percentile this near the middle is no reason
_SOMEONE_ELSE = 0.25  # SFace's cosine to the other photos; one person's lie near 0.7


class AnimalMatcher:
    """Tells which animals a face resembles. Safe to call from several threads.

    Args:
        cast: A cast or its file; None means the twelve shipped animals.
        method: `Balanced()`, or a stage of the published method: `Percentile(alpha=...)` or
            `Raw()`.
        models: A folder of model files; by default FACEGAUGE_MODELS, else they are downloaded.

    Raises:
        CastError: The cast cannot be read, or was made for an unknown model.

    Example:
        >>> result = AnimalMatcher().match(["ada1.jpg", "ada2.heic"])
        >>> len(result.matches)
        5
    """

    def __init__(
        self, *, cast: CastSource = None, method: Method = BALANCED, models: StrPath | None = None
    ) -> None:
        if not isinstance(method, Method):
            raise UsageError(f"expected Balanced(), Percentile(alpha=...) or Raw(), got {method!r}")
        self.cast = load_balanced(cast)
        self._ranker = Ranker(self.cast, method)
        self._finder = FaceFinder.shared(models=models, spec=self.cast.denoiser.spec)

    def match(self, photos: Photos) -> Resemblance:
        """Gives one answer from one person's photos.

        Args:
            photos: One photo, a folder or several photos.

        Returns:
            The resemblance. Photos that could not be used are listed in its `skipped`.

        Raises:
            PhotoError: No photo could be used. It is a TurnedFaceError if a face was turned away.
        """
        return self.match_faces(self.find_faces(photos))

    def match_each(self, photos: Photos) -> Iterator[Resemblance | PhotoError]:
        """Gives a separate answer for each photo, using all cores.

        Args:
            photos: One photo, a folder or several photos.

        Yields:
            For each photo in order, its resemblance or the error that says why it has none.
        """

        def match_one(photo: PhotoSource) -> Resemblance | PhotoError:
            face = self._find_face(photo)
            return face if isinstance(face, PhotoError) else self.match_faces([face])

        return self._finder.map(match_one, each_photo(photos))

    def find_faces(self, photos: Photos) -> Iterator[Face | PhotoError]:
        """Finds the main face of each photo, using all cores.

        Args:
            photos: One photo, a folder or several photos.

        Yields:
            For each photo in order, the face, or an error if there is none that faces the camera.
        """
        return self._finder.map(self._find_face, each_photo(photos))

    def find_people(self, folder: StrPath) -> Iterator[tuple[str, Face | PhotoError]]:
        """Runs `find_faces` on many people, for `audit_cast`.

        Args:
            folder: A folder that holds one folder of photos per person.

        Yields:
            For each photo, the person's name and the face or error.
        """
        names, files = zip(*photos_by_person(folder), strict=True)
        return zip(names, self.find_faces(files), strict=True)

    def match_faces(self, faces: Iterable[Face | PhotoError]) -> Resemblance:
        """Gives one answer from one person's faces.

        Args:
            faces: What `find_faces` yields.

        Returns:
            The resemblance, as `match` gives it.

        Raises:
            PhotoError: No face could be used.
        """
        passed: list[tuple[Frontality, int, Face]] = []
        skipped: dict[int, PhotoError] = {}
        for position, face in enumerate(faces):
            if isinstance(face, PhotoError):
                skipped[position] = face
            elif (frontality := Frontality.of(face)).passes:
                passed.append((frontality, position, face))
            else:
                skipped[position] = TurnedFaceError(frontality)
        if not passed:
            raise max(skipped.values(), key=_nearness, default=UsageError("expected a photo"))
        passed.sort(key=lambda each: -each[0].score)
        frontalities, used, kept = zip(*passed, strict=True)

        ranker = self._ranker
        photos = np.array([ranker.measure(face) for face in kept])
        pooled = photos.mean(axis=0)
        percentiles = ranker.reference.percentiles(pooled)
        shortlist, percents = ranker.shortlists(pooled).tolist(), ranker.percents(pooled).tolist()
        support = ranker.support(percentiles).tolist()
        reasons = _in_words(percentiles)
        rewins = ranker.winners(ranker.reference.other_photos(photos)) == shortlist[0]
        return Resemblance(
            matches=tuple(
                AnimalMatch(self.cast.names[i], percents[i], _best(reasons, support[i]))
                for i in shortlist
            ),
            survival=round(float(rewins.mean()), 3),
            proportions=dict(zip(TRAIT_NAMES, pooled.round(4).tolist(), strict=True)),
            percentiles=dict(zip(TRAIT_NAMES, percentiles.round(4).tolist(), strict=True)),
            method=ranker.method,
            used=used,
            skipped=skipped,
            mixed=len(kept) > 1 and _is_mixed(np.array([face.embedding for face in kept])),
            frontality=frontalities[0],
            face=kept[0],
            cast=self.cast,
        )

    def _find_face(self, source: PhotoSource) -> Face | PhotoError:
        photo = Photo.of(source)
        face = dominant(self._finder.locate(photo), clearly=False)
        if not (frontality := Frontality.of(face)).passes:
            return TurnedFaceError(frontality)  # raised, a batch would keep only its text
        return self._finder.describe(photo, face)


def _nearness(error: PhotoError) -> float:
    return error.frontality.score if isinstance(error, TurnedFaceError) else -1


def _in_words(percentiles: Floats) -> list[TraitReason]:
    reasons = []
    for trait, percentile in zip(TRAITS, percentiles.tolist(), strict=True):
        words, share = (
            (trait.more, percentile) if percentile > 0.5 else (trait.less, 1 - percentile)
        )
        text = f"{words} than {min(share, 0.99):.0%} of people"
        reasons.append(TraitReason(trait.name, round(percentile, 4), text))
    return reasons


def _best(reasons: list[TraitReason], support: list[float]) -> tuple[TraitReason, ...]:
    """The best-supported reasons that are worth saying; always at least one."""
    order = sorted(range(len(reasons)), key=lambda trait: -support[trait])
    telling = [i for i in order if support[i] > 0 and abs(reasons[i].percentile - 0.5) > _ORDINARY]
    return tuple(reasons[trait] for trait in telling[:_MOST_REASONS] or order[:1])


def _is_mixed(embeddings: Floats) -> bool:
    others = unit(embeddings.sum(axis=0) - embeddings)
    return bool((embeddings * others).sum(axis=1).min() < _SOMEONE_ELSE)
