"""Labelled embeddings from a file that any face model's program has written."""

from dataclasses import replace

from facegauge.evaluation.labelled import Labelled, LeftOut, short_name
from facegauge.files import StrPath
from facegauge.models.registry import KNOWN
from facegauge.models.spec import ModelSpec
from facegauge.people.embedding_tables import read_embedding_table


def read_embeddings(path: StrPath) -> Labelled:
    """One embedding for each row or photo; a photo without a main face is left out."""
    table = read_embedding_table(path)
    embeddings, people, files, left_out = [], [], [], []
    for entry, person in zip(table.entries, table.people(), strict=True):
        if (embedding := entry.embedding) is None:
            file = entry.file or entry.place
            left_out.append(LeftOut(person, file, entry.problem, unreadable=bool(entry.error)))
        else:
            embeddings.append(embedding)
            people.append(person)
            files.append(entry.file)
    faces = Labelled.of(embeddings, people, files=files, source=short_name(path))
    if table.model:
        spec = KNOWN.get(table.model) or ModelSpec(name=table.model)
        faces = replace(faces, model=replace(spec, length=table.length))
    return replace(faces, left_out=tuple(left_out))
