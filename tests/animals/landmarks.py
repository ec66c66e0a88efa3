"""Made-up animals with known proportions."""

import numpy as np

from facegauge.animals.landmarks import COLUMNS


def face_with(length=0.8, spacing=0.5, tilt=10.0, mouth=0.6, nose=0.5, to_lip=0.25):
    """Nine points, one eye span wide, that have exactly these proportions."""
    rise = np.tan(np.radians(tilt)) * (1 - spacing) / 4
    eyes = [(-0.5, -rise), (-spacing / 2, rise), (spacing / 2, rise), (0.5, -rise)]
    corners = [(-mouth / 2, length), (mouth / 2, length)]
    upper = nose + to_lip
    return np.array([*eyes, (0, nose), *corners, (0, upper), (0, 2 * length - upper)])


def landmark_table(names, faces=5):
    """CSV text in which each species has its own proportions, and some noise around them."""
    rng = np.random.default_rng(0)
    lines = [",".join(COLUMNS)]
    for name in names:
        shape = face_with(
            *rng.uniform((0.8, 0.4, -5, 0.3, 0.3, 0.1), (1.3, 0.8, 40, 0.9, 0.6, 0.3))
        )
        for _ in range(faces):
            points = 500 + 200 * shape + rng.normal(0, 1, (9, 2))
            lines.append(",".join([name, *(f"{value:.2f}" for value in points.ravel())]))
    return "\n".join(lines) + "\n"
