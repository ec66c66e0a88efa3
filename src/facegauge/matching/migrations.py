"""Brings an older profile's fields up to date."""

import json
import math

from facegauge.formats import Fields
from facegauge.matching.schema import SHIPPED, follow

_RATE = -2.0  # log10 of the default stranger rate


def to_format_2(fields: Fields) -> None:
    """Folds format 1's `caution` into its curve and odds, and adds what a third verdict needs."""
    fields["nuisance_directions"] = fields.pop("ignored", [])
    bands = fields["bands"]
    if bands["kind"] != "measured":
        return
    caution, assumed = bands.pop("caution"), bands.pop("assumed_crowding")
    weight = bands["spacing_weight"] = bands.pop("assumed_weight")

    def threshold(x: float) -> float:
        people = max(1.0, 10 ** (_RATE - x))  # the assumed crowding faded as a gallery grew
        crowding = max(0.0, assumed * weight / (people - 1 + weight))
        return follow(bands["false_matches"], x) - follow(caution, crowding)

    odds, added = bands["odds"], follow(caution, max(0.0, assumed))
    odds["distance_over_photos"] = odds.pop("pair_distance", 0.0)
    odds["inverse_photos"] += odds.pop("pair", 0.0) + odds["distance_over_photos"] * added
    odds["constant"] += odds["distance"] * added
    # It was not measured. A third of the way to a typical stranger is what face models show.
    loose = (fields.get("limits") or {}).get("loose", 0)
    usual = threshold(_RATE) + (bands["spacing"] - threshold(_RATE)) / 3
    bands["stranger_distance"] = max(usual, 1.25 * loose)
    places = {_RATE, *(x for x, _ in bands["false_matches"])}
    bands["false_matches"] = _rising({x: threshold(x) for x in places})
    if path := SHIPPED.get(fields["model"]):
        _protect(fields, json.loads(path.read_bytes()))


def _protect(fields: Fields, shipped: Fields) -> None:
    """Gives a profile the normalisation of its model's own. Its threshold can only tighten."""
    if not shipped.get("normalisation") or fields.get("metric", "cosine") != shipped["metric"]:
        return
    bands = fields["bands"]
    curves = bands["false_matches"], shipped["bands"]["false_matches"]
    lowest = {x: min(follow(curve, x) for curve in curves) for x, _ in (*curves[0], *curves[1])}
    gauge = {key: bands[key] for key in ("strong", "green", "reject")}
    taken = "centre", "nuisance_directions", "normalisation", "own_distances"
    fields |= {key: shipped[key] for key in taken}
    fields["bands"] = shipped["bands"] | gauge | {"false_matches": _rising(lowest)}


def _rising(points: dict[float, float]) -> list[tuple[float, float]]:
    """The points as a curve, each lowered to the least of those to its right."""
    curve, least = [], math.inf
    for x in sorted(points, reverse=True):
        least = min(least, points[x])
        curve.append((x, least))
    return curve[::-1]
