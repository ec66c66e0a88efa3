"""Identifying folders and single photos, beside the peers and the networks' bare time."""

import multiprocessing
import random
import subprocess
import sys
import time
from collections import deque
from functools import partial
from unittest import mock

from benchmarks import inputs, opencv_peer
from benchmarks.http_overhead import asker, served
from benchmarks.measure import command, heading, median_ms, row, seconds
from benchmarks.opencv_peer import OpenCV
from benchmarks.peers import peer_ms
from facegauge import Gallery
from facegauge.models.runtime import Network
from facegauge.vision import decode
from facegauge.vision.finder import CORES, LONG_BATCH

ROUNDS = 2  # taken in turn with the peer, so that both meet the same machine; the best counts
BATCHES = dict.fromkeys(inputs.KINDS, LONG_BATCH) | {"250 px": 300, "0.5 MP": 200, "HEIC": 6}
OPENCV_COMMAND = """
import multiprocessing, sys
from benchmarks import opencv_peer
with multiprocessing.Pool(int(sys.argv[1]), opencv_peer.start_worker) as pool:
    pool.map(opencv_peer.work, sys.argv[2:], 4)
"""


def some(kind, count):
    """Photos drawn at random from a folder, without its repeats if it has enough others."""
    photos = inputs.photos(kind)
    own = [photo for photo in photos if not photo.name.startswith("again")]
    return random.Random(0).sample(own, count) if len(own) >= count else photos[:count]


def bare_share(job):
    """The share of all cores' time that `job` spends inside the networks and the decoder."""
    spent = []

    def timed(owner, name):
        call = getattr(owner, name)

        def timed_call(*arguments):
            start = time.perf_counter()
            result = call(*arguments)
            spent.append(time.perf_counter() - start)
            return result

        return mock.patch.object(owner, name, timed_call)

    with timed(Network, "__call__"), timed(decode, "_decode"):
        total = seconds(job)
    return sum(spent) / total / CORES


def folders(gallery):
    def identify(photos):
        deque(gallery.identify_all(photos), 0)

    heading("Photos a second", "OpenCV", "facegauge", "Ratio", "In the networks and decoder")
    with multiprocessing.get_context("spawn").Pool(CORES, opencv_peer.start_worker) as pool:
        for kind, count in BATCHES.items():
            photos = some(kind, count)
            jobs = partial(pool.map, opencv_peer.work, photos, 1), partial(identify, photos)
            rounds = [[seconds(job) for job in jobs] for _ in range(ROUNDS)]
            theirs, ours = (count / min(times) for times in zip(*rounds, strict=True))
            row(kind, theirs, ours, f"{ours / theirs:.1f}×", f"{bare_share(jobs[1]):.0%}")


def from_a_cold_start(gallery):
    heading("Photos a second, from a cold start", "Photos", "OpenCV", "Command", "Ratio")
    for size, count in zip(inputs.SIZES, (1000, 500, 100), strict=True):
        photos = some(size, count)
        peer = [sys.executable, "-c", OPENCV_COMMAND, str(CORES), *photos]
        line = ("identify", *photos, "--json", "--gallery", gallery.path)
        jobs = partial(subprocess.run, peer, check=True), partial(command, *line)
        theirs, ours = (count / seconds(job) for job in jobs)
        row(size, count, theirs, ours, f"{ours / theirs:.1f}×")


def single_photos(gallery):
    heading("Milliseconds for one photo", *inputs.SIZES)
    sets = [some(size, count) for size, count in zip(inputs.SIZES, (60, 60, 15), strict=True)]
    row("facegauge", *(median_ms(gallery.identify, photos) for photos in sets))
    with served(gallery.path) as port:

        def post(photo):
            asker(port, "/api/identify", photo.read_bytes())()

        row("facegauge over HTTP", *(median_ms(post, photos) for photos in sets))
    row("OpenCV", *(median_ms(OpenCV().faces_in, photos) for photos in sets))
    row("deepface", *peer_ms("deepface", *(photos[:15] for photos in sets)))
    few = (photos[:count] for photos, count in zip(sets, (10, 5, 2), strict=True))
    row("face_recognition", *peer_ms("face_recognition", *few))


def main():
    with Gallery(inputs.gallery_of_orl()) as gallery:
        folders(gallery)
        from_a_cold_start(gallery)
        single_photos(gallery)


if __name__ == "__main__":
    main()
