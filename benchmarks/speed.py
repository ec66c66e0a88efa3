"""Identifying folders and single photos, beside the peers and the networks' bare time."""

import multiprocessing
import os
import subprocess
import sys
import time
from collections import deque
from contextlib import contextmanager
from unittest import mock

from benchmarks import inputs, opencv_peer
from benchmarks.measure import command, heading, median_ms, row, seconds
from benchmarks.opencv_peer import OpenCV
from benchmarks.peers import peer_ms
from facegauge import Gallery
from facegauge.models.runtime import Network
from facegauge.vision import FaceFinder, decode
from facegauge.vision.finder import CORES

ROUNDS = 3  # taken in turn with the peer, so that both meet the same machine; the best counts
OPENCV_COMMAND = """
import multiprocessing, pathlib, sys
from benchmarks import opencv_peer
with multiprocessing.Pool(int(sys.argv[2]), opencv_peer.start_worker) as pool:
    pool.map(opencv_peer.work, sorted(pathlib.Path(sys.argv[1]).iterdir()), 8)
"""


@contextmanager
def in_32_bits():
    with mock.patch.dict(os.environ, FACEGAUGE_PRECISION="f32"):
        yield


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


def folders(gallery, exact):
    heading("Photos a second", "OpenCV", "Library", "Ratio", "In 32 bits", "Networks, decoder")
    with multiprocessing.get_context("spawn").Pool(CORES, opencv_peer.start_worker) as pool:
        for size in inputs.KINDS:
            photos = inputs.photos(size)[:1000]
            jobs = (
                lambda photos=photos: pool.map(opencv_peer.work, photos, 8),
                lambda photos=photos: deque(gallery.identify_all(photos), 0),
                lambda photos=photos: deque(exact.find_all(photos), 0),
            )
            best = [float("inf")] * len(jobs)
            for _ in range(ROUNDS):
                times = [seconds(jobs[0]), seconds(jobs[1])]
                with in_32_bits():
                    times.append(seconds(jobs[2]))
                best = list(map(min, best, times))
            theirs, ours, plain = (len(photos) / each for each in best)
            share = f"{bare_share(jobs[1]):.0%}"
            row(
                size,
                theirs,
                ours,
                f"{ours / theirs:.1f}×",
                f"{plain:.0f} ({plain / theirs:.1f}×)",
                share,
            )

    heading("Photos a second, from a cold start", "Photos", "OpenCV", "Command", "Ratio")
    for size in inputs.SIZES:
        folder, count = inputs.folder(size), len(inputs.photos(size))
        peer = [sys.executable, "-c", OPENCV_COMMAND, folder, str(CORES)]
        theirs = count / seconds(lambda: subprocess.run(peer, check=True, capture_output=True))  # noqa: B023
        line = ("identify", folder, "--json", "--gallery", gallery.path)
        ours = count / seconds(lambda line=line: command(*line))
        row(size, count, theirs, ours, f"{ours / theirs:.1f}×")


def single_photos(gallery, exact):
    heading("Milliseconds for one photo", *inputs.SIZES)
    samples = [inputs.photos(size)[:: 17 if size != "large" else 1][:60] for size in inputs.SIZES]
    row("facegauge", *(median_ms(gallery.identify, photos) for photos in samples))
    with in_32_bits():
        row("facegauge in 32 bits", *(median_ms(exact.find, photos) for photos in samples))
    row("OpenCV", *(median_ms(OpenCV().faces_in, photos) for photos in samples))
    row("deepface", *(peer_ms("deepface", photos[:30]) for photos in samples))
    few = zip(samples, (30, 15, 3), strict=True)
    row("face_recognition", *(peer_ms("face_recognition", photos[:n]) for photos, n in few))


def main():
    with Gallery(inputs.gallery_of_orl()) as gallery:
        exact = FaceFinder()  # loads its networks under in_32_bits
        folders(gallery, exact)
        single_photos(gallery, exact)


if __name__ == "__main__":
    main()
