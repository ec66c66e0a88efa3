"""A shifted camera, diagnosed by `doctor` and mended by `calibrate`.

The faces are real (the London set) and the shift is simulated: people enrol from the neutral
studio photos, and come back smiling in front of a small, soft, dim and noisy webcam. Each half of
them calibrates in turn, and the other half is tested in households of ten.
"""

import io
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from facegauge import Gallery, calibrate
from facegauge.people.doctor import Code, probe
from facegauge.people.identify import probe_of
from facegauge.vision import FaceFinder
from scripts import datasets

VIEWS = ("front", "left_3quarter", "right_3quarter")
SIDE, BLUR, NOISE = 160, 1.0, 5  # the face is then about 70 px high
HOUSEHOLD = 10


def webcam(path, rng):
    """The photo as a cheap camera in a dim room would have taken it; a JPEG."""
    small = (
        Image.open(path).convert("RGB").resize((SIDE, SIDE)).filter(ImageFilter.GaussianBlur(BLUR))
    )
    pixels = np.asarray(small) * (0.6, 0.55, 0.45) + rng.normal(0, NOISE, (SIDE, SIDE, 3))
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=40)
    return file.getvalue()


def studio(person, look):
    return [person / f"{look}_{view}.jpg" for view in VIEWS]


def photograph(people, folder, rng):
    """A folder per person with photos from both cameras, as `calibrate` wants it."""
    for person in people:
        (folder / person.name).mkdir(parents=True)
        for path in studio(person, "neutral"):
            (folder / person.name / path.name).write_bytes(path.read_bytes())
        for path in studio(person, "smiling"):
            (folder / person.name / path.name).write_bytes(webcam(path, rng))


def visits(gallery, probes):
    """(name, is enrolled, match) for every probe."""
    enrolled = {person.name for person in gallery.people()}
    return [
        (name, name in enrolled, gallery.matcher().match(face))
        for name, faces in probes.items()
        for face in faces
    ]


def row(label, seen):
    own = [(name, match) for name, enrolled, match in seen if enrolled]
    figures = (
        f"{np.median([match.distance for _, match in own]):.2f}",
        f"{np.mean([match.name == name and match.band == 'green' for name, match in own]):.0%}",
        f"{np.mean([match.name != name for name, match in own]):.1%}",
        f"{np.mean([match.probability for name, match in own if match.nearest == name]):.1%}",
        f"{np.mean([bool(match.name) for _, enrolled, match in seen if not enrolled]):.2%}",
    )
    print("|", " | ".join((label, *figures)), "|")


def main():
    rng, finder = np.random.default_rng(0), FaceFinder.shared(models=datasets.MODELS)
    people = list(rng.permutation(sorted(datasets.FOLDERS["london"].iterdir())))
    same = {person.name: studio(person, "smiling") for person in people}
    shifted = {name: [webcam(path, rng) for path in paths] for name, paths in same.items()}

    def embedded(photos, among):
        found = {person.name: finder.find_all(photos[person.name]) for person in among}
        return {
            name: [probe_of(faces[0]) for faces in each if faces] for name, each in found.items()
        }

    seen, blamed = defaultdict(list), defaultdict(list)
    for volunteers, tested in ((people[:51], people[51:]), (people[51:], people[:51])):
        with tempfile.TemporaryDirectory() as scratch:
            photograph(volunteers, Path(scratch, "both-cameras"), rng)
            result = calibrate(Path(scratch, "both-cameras"), models=datasets.MODELS)
            print(result, *result.advice, sep="\n")
            in_studio, on_webcam = embedded(same, tested), embedded(shifted, tested)
            for start in range(0, 50, HOUSEHOLD):
                with Gallery(Path(scratch, f"{start}.db"), models=datasets.MODELS) as gallery:
                    for person in tested[start : start + HOUSEHOLD]:
                        gallery.enroll(person.name, studio(person, "neutral"))
                    for name in (person.name for person in gallery.people()):
                        for camera, photos in (("studio camera", same), ("webcam", shifted)):
                            probing = probe(gallery, name, photos[name])
                            codes = [finding.code for finding in probing.findings]
                            blamed[camera].append(Code.CAMERA_SHIFT in codes)
                    seen["Studio camera, shipped profile"] += visits(gallery, in_studio)
                    seen["Webcam, shipped profile"] += visits(gallery, on_webcam)
                    gallery.adopt(result.profile)
                    for name in (person.name for person in gallery.people()):
                        codes = [each.code for each in probe(gallery, name, shifted[name]).findings]
                        blamed["webcam, once calibrated"].append(Code.CAMERA_SHIFT in codes)
                    seen["Webcam, calibrated"] += visits(gallery, on_webcam)

    print(f"\n{probing}")
    for camera, flags in blamed.items():
        print(f"camera-shift on the {camera}: {sum(flags)} of {len(flags)} people")
    print(
        "\n| Probes | Median distance | Green | Missed | Probability, when right "
        "| Strangers named |\n" + "|---" * 6 + "|"
    )
    for label, each in seen.items():
        row(label, each)


if __name__ == "__main__":
    main()
