"""Each feature through the library, the command line and HTTP, on small and large inputs.

The command's times are from a cold process; the others are warm.
"""

import shutil
import tempfile
from itertools import count
from pathlib import Path

import httpx

import facegauge
from benchmarks import inputs
from benchmarks.http_overhead import KEY, served
from benchmarks.measure import command, heading, median_ms, row
from benchmarks.opencv_peer import OpenCV
from benchmarks.peers import peer_ms
from facegauge.people.doctor import examine
from scripts import datasets


def compare(label, library, line, request=None, peer="", repeats=20):
    """One row. Each way is a function of no arguments."""

    def timed(way, times):
        return median_ms(lambda _: way(), range(times)) if way else ""

    ways = ((library, repeats), (lambda: command(*line()), min(repeats, 3)), (request, repeats))
    row(label, *(timed(*way) for way in ways), peer)


def on_photos(size, photo, gallery, ask):
    where, numbers = ("--gallery", gallery.path), count()
    data, matcher, opencv = photo.read_bytes(), facegauge.AnimalMatcher(), OpenCV()
    theirs = median_ms(opencv.faces_in, [photo] * 20)
    compare(
        f"identify, {size}",
        lambda: gallery.identify(photo),
        lambda: ("identify", photo, *where),
        lambda: ask("POST", "identify", content=data),
        f"OpenCV {theirs:.1f}",
    )
    compare(
        f"verify, {size}",
        lambda: facegauge.verify(photo, photo),
        lambda: ("verify", photo, photo),
        lambda: ask("POST", "verify", files=[("file", ("a.jpg", data))] * 2),
        f"OpenCV {median_ms(lambda p: [opencv.faces_in(p) for _ in 'ab'], [photo] * 20):.1f}",
    )
    compare(
        f"animal, {size}",
        lambda: matcher.match(photo),
        lambda: ("animal", photo),
        lambda: ask("POST", "animal", content=data),
        f"MediaPipe {peer_ms('mediapipe', [photo] * 20)[0]:.1f}",
    )
    compare(
        f"embed, {size}",
        lambda: facegauge.embed(photo),
        lambda: ("embed", photo),
        lambda: ask("POST", "embed", content=data),
        f"OpenCV {theirs:.1f}",
    )
    compare(
        f"enroll, {size}",
        lambda: gallery.enroll(f"{size} {next(numbers)}", photo),
        lambda: ("enroll", f"{size} {next(numbers)}", photo, *where),
        lambda: ask("POST", f"enroll?name={size} {next(numbers)}", content=data),
    )


def on_the_gallery(gallery, ask, scratch):
    path, clip = gallery.path, min(datasets.DATA.glob("clips/*/*.mkv"))
    compare("--help", None, lambda: ("--help",))
    compare(
        "gauge",
        lambda: facegauge.gauge(0.4),
        lambda: ("gauge", 0.4),
        lambda: ask("GET", "gauge?distance=0.4"),
    )
    compare(
        "doctor, 200 photos",
        lambda: examine(gallery),
        lambda: ("doctor", "--gallery", path),
        lambda: ask("GET", "doctor"),
        repeats=3,
    )
    album = inputs.photos("250 px")[:100]
    uploads = [("file", (photo.name, photo.read_bytes())) for photo in album]
    compare(
        "discover, 100 photos",
        lambda: facegauge.discover(gallery, album),
        lambda: ("discover", *album, "--gallery", path),
        lambda: ask("POST", "discover", files=uploads),
        repeats=1,
    )
    compare(
        "evaluate with its report, 200 photos",
        lambda: facegauge.evaluation_report(facegauge.evaluate(gallery)),
        lambda: ("evaluate", path, "--out", scratch / "report.html"),
        lambda: ask("GET", "reports/evaluation"),
        repeats=1,
    )
    compare(
        "calibrate, 200 photos",
        lambda: facegauge.calibrate(gallery),
        lambda: ("calibrate", path, "--out", scratch / "profile.json"),
        repeats=1,
    )
    compare(
        "cast audit with its report",
        lambda: facegauge.audit_report(facegauge.audit_cast()),
        lambda: ("cast", "audit", "--out", scratch / "audit.html"),
        repeats=1,
    )
    compare(
        f"watch, a clip of {len(list(facegauge.watch(gallery, clip)))} frames",
        lambda: list(facegauge.watch(gallery, clip)),
        lambda: ("watch", clip, "--json", "--gallery", path),
        repeats=3,
    )


def main():
    heading("Milliseconds", "Library", "Command", "HTTP", "Peer")
    with tempfile.TemporaryDirectory(dir=datasets.CACHE) as scratch:
        path = Path(shutil.copy(inputs.gallery_of_orl(), scratch))
        with (
            facegauge.Gallery(path) as gallery,
            served(path) as port,
            httpx.Client(headers={"x-api-key": KEY}, timeout=120, trust_env=False) as client,
        ):

            def ask(method, route, **body):
                client.request(
                    method, f"http://127.0.0.1:{port}/api/{route}", **body
                ).raise_for_status()

            on_the_gallery(gallery, ask, Path(scratch))
            for size in ("0.5 MP", "large"):
                on_photos(size, inputs.photos(size)[0], gallery, ask)


if __name__ == "__main__":
    main()
