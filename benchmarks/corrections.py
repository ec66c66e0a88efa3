"""What correcting visits teaches: python -m benchmarks corrections

Each person's photos are split three ways: three are enrolled by day, three are filmed at night and
corrected, and four are filmed at night afterwards. Everyone outside a household is a stranger.
"""

import functools
import itertools
import os
import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from benchmarks.compose import film, head_of, played, standing, watched
from benchmarks.measure import heading, row
from facegauge import Gallery, Photo, VisitLog
from facegauge.live import Frame, Watcher, pick
from facegauge.live.stays import StayCollector
from facegauge.people.identify import probe_of
from scripts.datasets import DATA, FOLDERS, MODELS

HOUSEHOLD = 5
NIGHTS = {"grainy": (63, 0.6, 9), "dark": (56, 0.3, 5)}  # the face's pixels, the light, the noise
_seeds = itertools.count()


def stays_in(gallery, takes):
    """The finished stays that a camera would report of these frames."""
    watcher, stays, began = Watcher(gallery), [], time.time()
    collector = StayCollector(
        "door", watcher, lambda _, stay: stays.append(stay), lambda: began + take.time
    )
    for take in takes:
        photo = Photo.from_array(take.pixels, order="RGB")
        collector.add(photo, watcher.see(photo, take.time))
    collector.add(None, Frame(0, take.time, [], watcher.finish()))
    return [stay for stay in stays if stay.finished]


def at_night(takes, light, noise, scale=1.0):
    """As a cheap camera shows them: grey, dim, soft, grainy and compressed."""
    rng = np.random.default_rng(next(_seeds))
    for take in takes:
        grey = cv2.cvtColor(take.pixels, cv2.COLOR_RGB2GRAY)
        grey = cv2.GaussianBlur(
            cv2.resize(grey, None, None, scale, scale, cv2.INTER_AREA), (0, 0), 0.7
        )
        grey = (light * grey + rng.normal(0, noise, grey.shape)).clip(0, 255).astype(np.uint8)
        jpeg = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, 60))[1]
        yield take._replace(pixels=cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def night_visit(path, face, light, noise):
    script = standing(head_of("", path, face), place=80 + 80j)
    return list(
        at_night(film(script, 2, rate=10, size=(160, 160), seed=next(_seeds)), light, noise)
    )


def correct(gallery, takes, name):
    """Corrects the longest stay. Returns whether the camera saw any."""
    log = VisitLog(gallery)
    for stay in sorted(stays_in(gallery, takes), key=lambda stay: stay.start - stay.end)[:1]:
        id = log.record(stay, replaces=None, gap=-1, max_bytes=10**9)  # never joined to another
        log.label(id, name)
        return True
    return False


def missed(gallery, name, visits):
    def is_named(takes):
        return any(event.name == name for _, f in watched(gallery, takes) for event in f.events)

    return sum(not is_named(takes) for takes in visits)


def probes_in(gallery, visits):
    """Single frames, which get a name more easily than a visit does."""
    photos = (Photo.from_array(take.pixels, order="RGB") for takes in visits for take in takes[::7])
    return [probe_of(face) for photo in photos for face in gallery.finder.find(photo)]


def named(gallery, probes):
    matcher = gallery.matcher()
    return sum(matcher.match(probe).name is not None for probe in probes)


def report(title, counts):
    misses = (f"{counts[when, 'missed']} of {counts['visits']}" for when in ("before", "after"))
    rates = (
        f"{counts[when, 'named'] / max(1, counts['frames']):.2%}" for when in ("before", "after")
    )
    row(title, *misses, *rates, f"{counts['frames']:,}")


@functools.cache
def fitted_halves():
    from benchmarks.recognition import halves  # the tests use `stays_in` without the fitter

    return halves()


def held_out_homes(people):
    """Households, each with a profile that was fitted without its residents and its strangers."""
    for profile, is_unseen in fitted_halves():
        unseen = list(filter(is_unseen, people))
        for start in range(0, len(unseen), HOUSEHOLD):
            residents = unseen[start : start + HOUSEHOLD]
            yield profile, residents, [name for name in unseen if name not in residents]


def households(scratch, night):
    people = {each.name: sorted(each.glob("*.pgm")) for each in sorted(FOLDERS["orl"].glob("s*"))}
    visits = {
        name: [night_visit(p, *NIGHTS[night]) for p in paths[3:]] for name, paths in people.items()
    }
    with Gallery(scratch / "nobody.db") as nobody:
        probes = {name: probes_in(nobody, own[3:]) for name, own in visits.items()}
    counts = Counter()
    for profile, residents, others in held_out_homes(people):
        strangers = [probe for name in others for probe in probes[name]]
        counts.update(visits=4 * len(residents), frames=len(strangers))
        with Gallery(scratch / f"{night}{residents[0]}.db", profile=profile) as gallery:
            for name in residents:
                gallery.enroll(name, people[name][:3])
            for when in ("before", "after"):
                for name in residents if when == "after" else ():
                    for takes in visits[name][:3]:
                        correct(gallery, takes, name)
                counts[when, "missed"] += sum(missed(gallery, n, visits[n][3:]) for n in residents)
                counts[when, "named"] += named(gallery, strangers)
    report(f"ORL, {night}", counts)


def clips(scratch, night):
    """Real video. One person is enrolled alone from one clip; the next three are corrected."""
    face, light, noise = NIGHTS[night]
    paths = {each.name: sorted(each.glob("*.mkv")) for each in sorted((DATA / "clips").iterdir())}
    visits = {
        name: [list(at_night(list(played(path))[::3], light, noise, face / 90)) for path in own]
        for name, own in paths.items()
    }
    counts = Counter()
    for name in (name for name, own in paths.items() if len(own) > 4):
        for first, path in enumerate(paths[name]):
            others = visits[name][first + 1 :] + visits[name][:first]
            with Gallery(scratch / f"{night}{name}{first}.db") as gallery:
                gallery.enroll(name, pick(gallery, path))
                strangers = probes_in(gallery, (v for n in visits if n != name for v in visits[n]))
                counts.update(visits=len(others[3:]), frames=len(strangers))
                for when in ("before", "after"):
                    for takes in others[:3] if when == "after" else ():
                        correct(gallery, takes, name)
                    counts[when, "missed"] += missed(gallery, name, others[3:])
                    counts[when, "named"] += named(gallery, strangers)
    report(f"Clips, {night}", counts)


def lookalikes(scratch):
    """By day. A stranger rate of 50% is asked for, so that there are wrong names to correct."""
    people = {each.name: sorted(each.glob("*.pgm")) for each in sorted(FOLDERS["orl"].glob("s*"))}
    visits = {name: [night_visit(p, 90, 1, 2) for p in paths[3:]] for name, paths in people.items()}
    with Gallery(scratch / "nobody.db") as nobody:
        probes = {name: [probes_in(nobody, [v]) for v in own] for name, own in visits.items()}
    counts = Counter()
    for name, paths in people.items():
        with Gallery(scratch / f"{name}.db", stranger_rate=0.5) as gallery:
            gallery.enroll(name, paths[:3])
            wrong = {
                other: [named(gallery, v) for v in probes[other]]
                for other in people
                if other != name
            }
            other = max(wrong, key=lambda each: sum(wrong[each]))
            worst = int(np.argmax(wrong[other]))
            if not wrong[other][worst]:
                continue
            later = [p for n, visit in enumerate(probes[other]) if n != worst for p in visit]
            own = [probe for visit in probes[name] for probe in visit]
            counts.update(later=len(later), own=len(own), people=1)
            for when in ("before", "after"):
                if when == "after":
                    correct(gallery, visits[other][worst], None)
                counts[when, "later"] += named(gallery, later)
                counts[when, "own"] += named(gallery, own)
    heading(f"Frames named, for {counts['people']} look-alikes", "Before one correction", "After")
    for title, key in (("The look-alike's other visits", "later"), ("The person's own", "own")):
        row(title, *(f"{counts[when, key]} of {counts[key]}" for when in ("before", "after")))


def main():
    os.environ.setdefault("FACEGAUGE_MODELS", str(MODELS))
    with tempfile.TemporaryDirectory() as scratch:
        columns = ("Later visits missed", "After three corrections", "Strangers named", "After")
        heading("Night", *columns, "Strangers' frames")
        for part, night in itertools.product((households, clips), NIGHTS):
            part(Path(scratch), night)
        lookalikes(Path(scratch))


if __name__ == "__main__":
    main()
