"""The points behind a report's charts, so that drawing them needs no embeddings."""

from dataclasses import dataclass

import numpy as np

from facegauge.arrays import Floats
from facegauge.evaluation.pairs import Pairs
from facegauge.evaluation.roc import RocCurve
from facegauge.matching.gauge import Gauge

_POINTS = 300


@dataclass(frozen=True, slots=True, eq=False)
class Plots:
    edges: Floats  # of the histograms' bins
    own: Floats  # the share of one person's pairs in each bin
    strangers: Floats
    false_matches: Floats  # the DET curve
    misses: Floats
    gauge: Gauge | None

    @classmethod
    def of(cls, pairs: Pairs, gauge: Gauge | None) -> "Plots":
        own, others = pairs[pairs.same], pairs[~pairs.same]
        far = max(float(np.quantile(pairs.distance, 0.9995)), gauge.threshold if gauge else 1e-6)
        edges = np.linspace(0, 1.05 * far, 31 if own.count < 200 else 71)
        shares = [
            np.histogram(k.distance, edges, weights=k.weight)[0] / k.count for k in (own, others)
        ]
        curve = RocCurve.of(pairs.distance, pairs.same, pairs.weight)
        rates = np.geomspace(0.5 / others.count, 1, _POINTS)
        steps = np.unique([curve.step_at(rate) for rate in rates])
        return cls(
            edges, shares[0], shares[1], curve.false_matches[steps], curve.misses[steps], gauge
        )
