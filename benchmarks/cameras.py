"""The camera service against real RTSP: python -m benchmarks cameras [PART...]

The parts are still and eight, which take two minutes together, and memory, which takes longer.
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import av
import cv2
import numpy as np
import psutil

from benchmarks.compose import film, head_of, standing
from benchmarks.corrections import stays_in
from benchmarks.measure import heading, row
from benchmarks.rtsp import RtspServer
from facegauge import Gallery
from facegauge.live.config import HomeConfig
from facegauge.live.home import Home
from facegauge.people.visits.log import VisitLog
from facegauge.web.server import warm_up
from scripts.datasets import FOLDERS, MODELS

SIZE, RATE, LOOP = (1920, 1080), 15, 6  # a video is LOOP seconds long
ENTERS = 2  # seconds into the loop at which the face appears
PEOPLE = sorted(FOLDERS["london"].glob("[0-9]*"))[:6]


def make_video(path, **kind):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # its memory is not the service's
        return pool.submit(_encode, path, **kind).result()


def _encode(path, *, head=None, clock=False, quiet=False):
    """A textured wall at 4 Mbit/s with sensor noise, or a `quiet` one at 1 Mbit/s without.

    While a face is there, the brightness of a corner says for how many frames it has been.
    """
    rng = np.random.default_rng(0)
    wall = cv2.resize(
        rng.integers(90, 170, (54, 96, 3), np.uint8), SIZE, None, 0, 0, cv2.INTER_CUBIC
    )
    walls = [
        wall + rng.integers(0, 1 if quiet else 8, (*SIZE[::-1], 1), np.uint8) for _ in range(4)
    ]
    faces = head and film(standing(head, place=240 + 240j), LOOP, rate=RATE, size=(480, 480))
    with av.open(path, "w") as container:
        options = {"preset": "veryfast", "tune": "zerolatency", "g": str(2 * RATE)}
        stream = container.add_stream("h264", RATE, options)
        codec = stream.codec_context
        (codec.width, codec.height), codec.bit_rate = SIZE, 1_000_000 if quiet else 4_000_000
        codec.thread_count = 1
        for index in range(LOOP * RATE):
            pixels, since = walls[index % 4].copy(), index - ENTERS * RATE
            if head:
                pixels[:32, :32] = 3 * max(0, since)
                if since >= 0:
                    pixels[300:780, 700:1180] = next(faces).pixels
            if clock:
                text = f"2027-01-01 12:00:0{index // RATE}"
                cv2.putText(pixels, text, (1400, 60), 0, 1.3, (255, 255, 255), 3)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
    return path


def home_of(gallery, urls):
    cameras = {f"camera{number}": {"source": url} for number, url in enumerate(urls)}
    return Home(
        gallery, HomeConfig.model_validate({"cameras": cameras, "visits": {"keep_days": 7}})
    )


def wait_until_online(home):
    while not all(camera.status.online for camera in home.cameras.values()):
        time.sleep(0.1)
    time.sleep(3)


def still(scratch, gallery, seconds=2 * LOOP):
    """CPU time of the whole service with one camera, and of decoding the same stream alone."""
    heading("Nothing moving", "Decoding, ms a frame", "The service", "Ratio")
    kinds = {
        "4 Mbit/s": {},
        "4 Mbit/s, with a clock in the picture": {"clock": True},
        "1 Mbit/s, without noise": {"quiet": True},
    }
    for name, kind in kinds.items():
        with RtspServer(scratch) as server:
            url = server.publish(make_video(scratch / "still.mp4", **kind))
            with av.open(url, options={"rtsp_transport": "tcp"}) as container:
                container.streams.video[0].codec_context.thread_count = 1
                frames = container.decode(video=0)
                spent = [
                    time.process_time()
                    for _ in zip(range((seconds + 1) * RATE + 1), frames, strict=False)
                ]
            alone = spent[-1] - spent[RATE]
            with home_of(gallery, [url]) as home:
                wait_until_online(home)
                before = time.process_time()
                time.sleep(seconds)
                ours = time.process_time() - before
        per_frame = 1000 / seconds / RATE
        row(name, f"{alone * per_frame:.2f}", f"{ours * per_frame:.2f}", f"{ours / alone:.2f}×")


def eight_streams(scratch, server):
    """Two on which an enrolled person comes and goes, and six still ones; all show a clock."""
    head = head_of("one", PEOPLE[0] / "neutral_front.jpg", 160)
    busy = make_video(scratch / "busy.mp4", head=head, clock=True)
    calm = make_video(scratch / "calm.mp4", clock=True)
    return [server.publish(busy) for _ in range(2)] + [server.publish(calm)] * 6


def eight(scratch, gallery, seconds=5 * LOOP):
    """Lag is how much later than the promptest frame each one is dealt with."""
    with RtspServer(scratch) as server, home_of(gallery, eight_streams(scratch, server)) as home:
        wait_until_online(home)
        offsets, named, settled = {name: {} for name in home.cameras}, {}, {}
        start, before = time.monotonic(), time.process_time()
        while (now := time.monotonic()) < start + seconds:
            for name, camera in home.cameras.items():
                photo, frame = camera.latest
                offsets[name].setdefault(frame.time, now - frame.time)
                for face in frame.faces:
                    since = float(photo.pixels[16, 16, 1]) / 3 / RATE
                    if face.name and frame.time - since > next(iter(offsets[name])):
                        delay = (since + offsets[name][frame.time], name)
                        named.setdefault((name, face.track), delay)
                        if face.settled and face.settled.name:
                            settled.setdefault((name, face.track), delay)
            time.sleep(0.02)
        cores = (time.process_time() - before) / seconds
    lags = [np.array(list(each.values())) - min(each.values()) for each in offsets.values()]
    heading("Eight 1080p cameras, faces on two", "")
    row("Cores used", f"{cores:.2f}")
    for part, span in (("first", np.s_[: LOOP * RATE]), ("last", np.s_[-LOOP * RATE :])):
        row(
            f"Lag in the {part} {LOOP} s, mean of the worst camera",
            f"{max(each[span].mean() for each in lags):.2f} s",
        )
    for what, found in (("a name", named), ("the settled name", settled)):
        delays = [late - min(offsets[name].values()) for late, name in found.values()]
        row(
            f"From a face's first frame to {what}, median and worst of {len(delays)}",
            f"{np.median(delays):.2f} s, {max(delays):.2f} s",
        )
    row("Memory", f"{psutil.Process().memory_info().rss / 1e6:.0f} MB")


def memory(scratch, gallery, visits=100_000):
    """While the eight cameras run, stays that were collected earlier are written to the log."""
    heads = [head_of(each.name, each / "neutral_front.jpg") for each in PEOPLE]
    stays = [stays_in(gallery, film(standing(head), 2, rate=RATE))[0] for head in heads]
    heading("Visits", "Memory", "Gallery file", "Cameras online")
    with RtspServer(scratch) as server, home_of(gallery, eight_streams(scratch, server)) as home:
        wait_until_online(home)
        log, first = VisitLog(gallery), time.time() - 6 * visits
        for number in range(100, visits + 1, 100):
            with gallery.transaction(write=True):  # so as not to wait for the disk each time
                for each in range(number - 100, number):
                    moment = first + 6 * each
                    stay = replace(stays[each % len(stays)], start=moment, end=moment + 0.5)
                    log.record(stay, replaces=None, gap=5, max_bytes=250_000_000)
            if number in (visits // 100, visits // 10, visits // 4, visits // 2, visits):
                sizes = (psutil.Process().memory_info().rss, gallery.path.stat().st_size)
                online = sum(camera.status.online for camera in home.cameras.values())
                row(f"{number:,}", *(f"{size / 1e6:.0f} MB" for size in sizes), online)


def main():
    os.environ.setdefault("FACEGAUGE_MODELS", str(MODELS))
    if not RtspServer.program():
        sys.exit("This needs ffmpeg, and the RTSP server MediaMTX (`mediamtx` on conda-forge).")
    parts = {part.__name__: part for part in (still, eight, memory)}
    with tempfile.TemporaryDirectory() as scratch, Gallery(Path(scratch) / "home.db") as gallery:
        for person in PEOPLE[:3]:
            gallery.enroll(person.name, sorted(person.glob("smiling_*[tr].jpg")))
        warm_up(gallery)
        for name in sys.argv[1:] or ("still", "eight"):
            parts[name](Path(scratch), gallery)


if __name__ == "__main__":
    main()
