"""What HTTP adds to an identification, and how many results a second Live gives.

python -m benchmarks.http_overhead
"""

import http.client
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from statistics import median

from PIL import Image

from facegauge import Gallery

KEY = "benchmark"
DEMO = Path(str(resources.files("facegauge") / "data/demo"))
ROUNDS, SECONDS = 300, 6


def camera_frame() -> bytes:
    frame, jpeg = Image.new("RGB", (640, 480), "grey"), io.BytesIO()
    frame.paste(Image.open(DEMO / "obama_1.jpg"), (117, 0))
    frame.save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()


@contextmanager
def served(gallery: Path) -> Iterator[int]:
    """The port of `facegauge serve`, in a process of its own."""
    line = [sys.executable, "-m", "facegauge", "serve", "--no-open", "--port", "0"]
    settings = os.environ | {"FACEGAUGE_KEY": KEY, "FACEGAUGE_GALLERY": str(gallery)}
    with subprocess.Popen(line, env=settings, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.findall(r":(\d+)/", server.stderr.readline())[0])
        finally:
            server.terminate()


def asker(port: int, path: str, body: bytes | None = None, kind: str = "image/jpeg") -> Callable:
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def ask() -> None:
        headers = {"x-api-key": KEY, "content-type": kind}
        connection.request("POST" if body else "GET", path, body, headers)
        response = connection.getresponse()
        text = response.read()
        assert response.status == 200, text

    return ask


def overhead(gallery: Gallery, port: int, frame: bytes) -> None:
    head = b'--B\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n'
    form = (head + frame + b"\r\n--B--\r\n", "multipart/form-data; boundary=B")
    ways = {
        "library": lambda: gallery.identify(frame),
        "HTTP, the photo as the body": asker(port, "/api/identify", frame),
        "HTTP, a multipart form": asker(port, "/api/identify", *form),
    }
    times = {name: [] for name in ways}
    for _ in range(ROUNDS // 10):  # in short turns, so that other load falls on all alike
        for name, way in ways.items():
            way()
            for _ in range(10):
                start = time.perf_counter()
                way()
                times[name].append(1000 * (time.perf_counter() - start))
    for name, taken in times.items():
        added = median(taken) - median(times["library"])
        print(f"{name:<34}{median(taken):6.1f} ms  {added:+.1f}")


def during_a_report(port: int, frame: bytes) -> None:
    report = threading.Thread(target=asker(port, "/api/reports/audit"))
    watch, frames, start = asker(port, "/api/watch/camera", frame), 0, time.perf_counter()
    report.start()
    while report.is_alive():
        watch()
        frames += 1
    print(f"{'frames, while the audit runs':<34}{frames / (time.perf_counter() - start):6.1f} /s")


def in_the_browser(port: int, frame: bytes, folder: Path) -> None:
    from playwright.sync_api import sync_playwright

    (video := folder / "camera.mjpeg").write_bytes(frame * 30)
    flags = [
        *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *("--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={video}"),
    ]
    count = """seconds => new Promise(done => {
        let results = 0;
        new PerformanceObserver(list => results += list.getEntries().length)
            .observe({ type: "resource" });
        setTimeout(() => done(results / seconds), 1000 * seconds);
    })"""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(permissions=["camera"])
        page.goto(f"http://127.0.0.1:{port}/#key={KEY}")
        page.get_by_role("button", name="Start camera").click()
        page.get_by_role("img", name="Semaphore: green").wait_for()
        print(f"{'Live in Chromium, 30 fps camera':<34}{page.evaluate(count, SECONDS):6.1f} /s")


def main() -> None:
    frame = camera_frame()
    with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "g.db")) as gallery:
        gallery.enroll("Barack", [DEMO / "obama_2.jpg", DEMO / "obama_3.jpg"])
        with served(gallery.path) as port:
            overhead(gallery, port, frame)
            during_a_report(port, frame)
            if shutil.which("chromium"):
                in_the_browser(port, frame, Path(folder))


if __name__ == "__main__":
    main()
