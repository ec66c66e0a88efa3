"""A real RTSP server on loopback: MediaMTX, fed by ffmpeg."""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

from scripts.datasets import ROOT


class RtspServer:
    """Its streams ask for the user `ada` and the password `hunter2`."""

    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._log, self._processes = folder / "mediamtx.log", []
        login = {"user": "ada", "pass": "hunter2"}
        login["permissions"] = [{"action": "publish"}, {"action": "read"}]
        settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            "authInternalUsers": [login],
            "paths": {"all_others": {}},
        }
        (folder / "mediamtx.yml").write_text(json.dumps(settings))
        with self._log.open("w") as log:
            line = [self.program(), "mediamtx.yml"]
            self._processes.append(subprocess.Popen(line, stdout=log, cwd=folder))
        self._wait_for("[RTSP]")

    @staticmethod
    def program() -> str | None:
        folders = [os.environ["PATH"], str(ROOT / ".cache/mediamtx/bin")]
        return shutil.which("mediamtx", path=os.pathsep.join(folders))

    def __enter__(self) -> "RtspServer":
        return self

    def __exit__(self, *_: object) -> None:
        for process in reversed(self._processes):
            process.kill()
            process.wait()

    def publish(self, video: Path) -> str:
        """Plays a file in a loop at its own pace, and returns the stream's address."""
        path = f"stream{len(self._processes)}"
        url = f"rtsp://ada:hunter2@127.0.0.1:{self.port}/{path}"
        line = ["ffmpeg", "-nostdin", "-v", "error", "-re", "-stream_loop", "-1", "-i", str(video)]
        line += ["-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", url]
        self._processes.append(subprocess.Popen(line))
        self._wait_for(f"is publishing to path '{path}'")
        return url

    def _wait_for(self, text: str) -> None:
        deadline = time.monotonic() + 20
        while text not in self._log.read_text():
            if time.monotonic() > deadline:
                self.__exit__()
                raise TimeoutError(self._log.read_text())
            time.sleep(0.02)
