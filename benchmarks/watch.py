"""Names, flicker, speed and memory of `watch`: python -m benchmarks.watch [PART...]

The parts are clips, scenes, stay, speed and memory; by default, all of them.
"""

import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import psutil

from benchmarks import compose
from benchmarks.compose import Placed, Score, crossing, film, head_of, played, standing
from benchmarks.opencv_peer import OpenCV
from facegauge import Gallery, Photo, watch
from facegauge.live import pick
from scripts.datasets import DATA, FOLDERS, MODELS

CLIPS = sorted((DATA / "clips").glob("*/*.mkv"))
LONDON = sorted(FOLDERS["london"].glob("[0-9]*"))
ORL = sorted(FOLDERS["orl"].glob("s*"))
_galleries = itertools.count()


def gallery_of(scratch, people):
    gallery = Gallery(scratch / f"{next(_galleries)}.db")
    list(gallery.enroll_all(people))
    return gallery


def row(name, score):
    named = f"{score.named / score.due:.2%} of {score.due:,}" if score.due else ""
    wrong = f"{score.wrong} | {score.longest_wrong:.2f} s"
    print(f"| {name} | {named} | {score.flickers} | {wrong} |", flush=True)


def heading():
    print("\n| Video | Named from 0.5 s | Flickers | Frames with a wrong name | Longest |")
    print("|---" * 5 + "|")


def clips(scratch):
    """Each person is enrolled from one clip, and the other clips are watched."""
    heading()
    first = {path.parent.name: path for path in reversed(CLIPS)}
    rest = [path for path in CLIPS if path not in first.values()]
    nobody = gallery_of(scratch, [])
    frames = {name: pick(nobody, path) for name, path in first.items()}
    everyone, together, alone = gallery_of(scratch, frames.items()), Score(), Score()
    for path in rest:
        together.add(everyone, played(path))
    row("Clips, all five enrolled", together)
    for person in frames.items():
        gallery = gallery_of(scratch, [person])
        for path in rest:
            alone.add(gallery, played(path))
    row("Clips, each enrolled alone", alone)
    shuffled = [rest[index] for index in np.random.default_rng(0).permutation(len(rest))]
    two = gallery_of(scratch, [(name, frames[name]) for name in "AD"])
    row("Clips cut together, two enrolled", Score().add(two, played(*shuffled)))


def scenes(scratch):
    """London: half of 24 people are enrolled smiling, and filmed with a neutral face."""
    heading()
    people = LONDON[::4][:24]
    enrolled = [(p.name, sorted(p.glob("smiling_*[tr].jpg"))) for p in people[:12]]
    gallery = gallery_of(scratch, enrolled)
    heads = [head_of(p.name, p / "neutral_front.jpg") for p in people]
    # Each enrolled person meets a stranger or, one time in three, another enrolled person.
    pairs = [(heads[n], heads[n + 12 if n % 3 else n + 1]) for n in range(12)]
    for rate in (30, 10):
        scores = {name: Score() for name in ("Crossing", "Swap in place", "20% blanked")}
        for seed, (one, other) in enumerate(pairs):
            order = (one, other) if seed % 2 else (other, one)
            shoot = {"rate": rate, "seed": seed}
            scores["Crossing"].add(gallery, film(crossing(*order), 4, **shoot))
            scores["Swap in place"].add(
                gallery, film(standing(one, other, every=1.5), 4.5, **shoot)
            )
            scores["20% blanked"].add(gallery, film(standing(one), 4, blanked=0.2, **shoot))
        for name, score in scores.items():
            row(f"{name}, {rate} frames a second", score)


def stay(scratch, seconds=300):
    """Half of a set is enrolled; each of the rest shows all their photos, again and again."""
    print(f"\n| Strangers who stay {seconds} s | Visits | Named at any time | Frame by frame |")
    print("|---" * 4 + "|")
    for name, people in (("London", LONDON), ("ORL", ORL)):
        photos = {person.name: sorted(person.iterdir()) for person in people}
        gallery = gallery_of(scratch, list(photos.items())[::2])
        visits = named = by_frame = 0
        for person, paths in list(photos.items())[1::2]:
            heads = [head_of(person, path) for path in paths if gallery.identify(path)]
            takes = film(
                standing(*heads, every=3, place=128 + 128j), seconds, rate=5, size=(256, 256)
            )
            seen = list(compose.watched(gallery, takes))
            visits += 1
            named += any(face.name for _, frame in seen for face in frame.faces)
            photos_of = (Photo.from_array(t.pixels, order="RGB") for t, _ in seen[::7])
            by_frame += any(f.name for photo in photos_of for f in gallery.identify(photo))
        print(f"| {name} | {visits} | {named} | {by_frame} |", flush=True)


def timed(job):
    """Frames a second by the clock, and per second of CPU."""
    start = np.array([time.perf_counter(), time.process_time()])
    frames = job()
    return frames / ([time.perf_counter(), time.process_time()] - start)


def speed(scratch):
    """From the file to the answers, decoding included on both sides."""
    print("\n| Video | Frames a second | OpenCV | Ratio | Ratio by CPU time |\n" + "|---" * 5 + "|")
    people = LONDON[:4]
    gallery = gallery_of(scratch, [(p.name, p / "smiling_front.jpg") for p in people])
    gallery.enroll("A", pick(gallery, CLIPS[0]))
    heads = [head_of(p.name, p / "neutral_front.jpg") for p in people]
    large = [Placed(head_of("one", people[0] / "neutral_front.jpg", 240), 960 + 540j)]
    four = [Placed(head, complex(90 + 153 * n, 240)) for n, head in enumerate(heads)]
    made = {
        "640×480, four faces": film(lambda _: four, 3),
        "640×480, empty": film(lambda _: [], 3),
        "1080p, one face": film(lambda _: large, 3, size=(1920, 1080)),
    }
    videos = {"640×480, webcam clips": CLIPS[::3]}
    for index, (name, takes) in enumerate(made.items()):
        videos[name] = [compose.save(takes, scratch / f"{index}.mp4")]
    peer = OpenCV()

    def theirs(path):
        capture, count = cv2.VideoCapture(path), 0
        while (pixels := capture.read()[1]) is not None:
            peer.faces(pixels)
            count += 1
        return count

    for name, paths in videos.items():
        jobs = (
            lambda paths=paths: sum(1 for path in paths for _ in watch(gallery, path)),
            lambda paths=paths: sum(map(theirs, paths)),
        )
        # In turn, so that both meet the same machine. The first round warms up.
        ours, peers = np.median([[timed(job) for job in jobs] for _ in range(4)][1:], axis=0)
        ratio, by_cpu = ours / peers
        print(
            f"| {name} | {ours[0]:.0f} | {peers[0]:.0f} | {ratio:.1f}× | {by_cpu:.1f}× |",
            flush=True,
        )


def memory(scratch, frames=100_000):
    """A new visitor every five seconds, half of them enrolled."""
    people = LONDON[:20]
    gallery = gallery_of(scratch, [(p.name, p / "smiling_front.jpg") for p in people[::2]])
    heads = [head_of(p.name, p / "neutral_front.jpg") for p in people]
    print("\n| Frames | Memory |\n|---|---|")
    for _, frame in compose.watched(gallery, film(standing(*heads, every=5), frames / 30)):
        if frame.frame + 1 in (frames // 100, frames // 10, frames // 2, frames):
            print(f"| {frame.frame + 1:,} | {psutil.Process().memory_info().rss / 1e6:.0f} MB |")


def main():
    os.environ.setdefault("FACEGAUGE_MODELS", str(MODELS))
    parts = {part.__name__: part for part in (clips, scenes, stay, speed, memory)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
