"""Keeps the faces of the visitors who were said to be none of the enrolled people."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from facegauge.arrays import EMBEDDING, Floats
from facegauge.matching.index import TemplateIndex
from facegauge.matching.lookalikes import LookalikeIndex
from facegauge.matching.match import Probe
from facegauge.people.identify import probe_of
from facegauge.people.records import Sample
from facegauge.people.store import Store


def add(store: Store, person: int, visit: int, samples: Sequence[Sample]) -> None:
    rows = [
        (
            person,
            visit,
            probe_of(each).poorness,
            _as_bytes(each.embedding),
            each.crop,
            each.magnitude,
        )
        for each in samples
    ]
    with store.transaction(write=True) as sql:
        sql.executemany("INSERT INTO lookalikes VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)
        store.advance()


def remove(store: Store, visit: int) -> None:
    with store.transaction(write=True) as sql:
        if sql.execute("DELETE FROM lookalikes WHERE visit = ?", (visit,)).rowcount:
            store.advance()


def load(store: Store, index: TemplateIndex) -> LookalikeIndex | None:
    with store.transaction() as sql:
        query = """SELECT person, visit, embedding, poorness, magnitude FROM lookalikes
            ORDER BY person, visit"""
        faces = [
            (person, [Probe(np.frombuffer(blob, EMBEDDING), *rest) for _, _, blob, *rest in rows])
            for (person, _), rows in groupby(sql.execute(query), key=lambda row: row[:2])
        ]
    return LookalikeIndex.of(index, faces)


def embed_again(store: Store, embed_crop: Callable[[bytes], Floats]) -> None:
    """After a switch of model. Visits only lose their embedding, which links repeat visitors."""
    with store.transaction(write=True) as sql:
        for id, crop in sql.execute("SELECT id, crop FROM lookalikes").fetchall():
            embedding = _as_bytes(embed_crop(crop))
            sql.execute("UPDATE lookalikes SET embedding = ? WHERE id = ?", (embedding, id))
        sql.execute("UPDATE visits SET embedding = x''")
        for table in ("visits", "visit_frames", "lookalikes"):  # it was the old model's
            sql.execute(f"UPDATE {table} SET magnitude = ?", (math.inf,))


def _as_bytes(embedding: Floats) -> bytes:
    return embedding.astype(EMBEDDING).tobytes()
