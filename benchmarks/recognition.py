"""Strangers named, people missed and calibration, on people and sets left out of the fit.

LFW is split in two by person; London and ORL are each left out in turn.
"""

import numpy as np

from facegauge.calibration.fitting import scale_of
from facegauge.calibration.scores import calibration_error, log_loss
from facegauge.calibration.trials import draw_trial
from scripts.fit_profile import fit, population


def row(name, cases, size, photos, rng):
    """One line of the table, pooled over (profile, held-out people) cases."""
    parts = []
    for profile, people in cases:
        space = profile.space
        for _ in range(max(30, 2000 // size)):
            trial = draw_trial(people, space, rng, people=size, photos=photos)
            scale = scale_of(profile, trial)
            probability = scale.probability(trial.distance, photos=trial.photos)
            named = trial.distance <= scale.gauge.threshold
            parts.append((named, probability, trial.right, trial.stranger, trial.weights))
    named, probability, right, stranger, weights = map(np.concatenate, zip(*parts, strict=True))
    missed = np.average(~(named & right)[~stranger], weights=weights[~stranger])
    print(
        f"| {name} | {size} | {photos} | {named[stranger].mean():.2%} | {missed:.2%} "
        f"| {calibration_error(probability, right, weights):.2%} "
        f"| {log_loss(probability, right, weights):.3f} "
        f"| {log_loss(np.where(named, 0.99, 0.01), right, weights):.3f} |",
        flush=True,
    )


def main():
    rng = np.random.default_rng(1)
    lfw, london, orl = map(population, ("lfw", "london", "orl"))
    without_london = fit(lfw, [orl])
    sets = {
        "LFW": (
            [(fit(seen, [london, orl]), held) for seen, held in lfw.folds(2, rng)],
            (1, 10, 100, 500),
        ),
        "London": ([(without_london, london)], (1, 5, 51)),
        "London with profiles": ([(without_london, population("london", profiles=True))], (5, 51)),
        "ORL": ([(fit(lfw, [london]), orl)], (1, 5, 20)),
    }
    print(
        "| Set | People | Photos each | Strangers named | Missed | Calibration error "
        "| Log loss | Flat 0.99/0.01 |\n" + "|---" * 8 + "|"
    )
    for name, (cases, sizes) in sets.items():
        for size in sizes:
            for photos in (1, 3):
                row(name, cases, size, photos, rng)


if __name__ == "__main__":
    main()
