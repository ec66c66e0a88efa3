"""`enroll`, when it is given tables of embeddings."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from facegauge.cli import options
from facegauge.cli.output import note
from facegauge.errors import UsageError

if TYPE_CHECKING:
    from facegauge.arrays import Metric
    from facegauge.people.enrolment import Enrolment


def tables_among(name: str | None, paths: Sequence[str], source: Path | None) -> list[str | Path]:
    """The tables in `enroll NAME TABLE...`, `enroll --from TABLE` or `enroll TABLE`, if any."""
    from facegauge.people.embedding_tables import is_table

    given: list[str | Path] = [*paths] or [each for each in (name, source) if each]
    if not any(map(is_table, given)):
        return []
    if not all(map(is_table, given)) or (source and name) or (paths and is_table(name)):
        raise UsageError("give NAME and only tables, or --from TABLE alone")
    return given


def enroll_tables(
    paths: Sequence[str | Path],
    *,
    name: str | None,
    gallery: Path | None,
    model: str | None,
    metric: "Metric | None",
    profile: str | None,
    force: bool,
) -> list["Enrolment"]:
    """Enrols every table or none. A gallery that has no profile yet keeps the one given."""
    from facegauge.matching.profile import Profile
    from facegauge.people.embedding_tables import read_embedding_table
    from facegauge.people.gallery import Gallery
    from facegauge.people.profiles import no_profile
    from facegauge.people.table_input import enroll_table

    tables = list(map(read_embedding_table, paths))
    chosen = None if profile is None else Profile.load(profile)
    model = model or tables[0].model
    if chosen:
        model, metric = model or chosen.model.partition("@")[0], metric or chosen.metric
    with (
        Gallery(options.gallery_path(gallery), model=model, metric=metric) as opened,
        opened.transaction(write=True),
    ):
        assumed = model is None and opened.spec.profile and not opened.people()
        if chosen and opened.profile is None:
            opened.adopt(chosen)
        elif chosen and opened.profile != chosen:
            note(f"The gallery keeps its own profile; `facegauge adopt {profile}` replaces it.")
        results = [
            enrolment
            for table in tables
            for enrolment in enroll_table(opened, table, name=name, force=force)
        ]
        if assumed:
            note(f"No --model was given, so these are taken to be {opened.model}'s embeddings.")
        if opened.profile is None:
            note(f"Enrolled, but {no_profile(opened.spec)}.")
    return results
