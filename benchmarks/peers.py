"""deepface, face_recognition and MediaPipe, each in an environment of its own under .cache/.

Run as a script inside one of them, this prints the peer's milliseconds for each photo.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from itertools import chain, islice
from pathlib import Path

HOME = Path(__file__).resolve().parents[1] / ".cache" / "peers"
INSTALLS = {
    "deepface": [["deepface==0.0.103", "werkzeug", "pillow"]],
    "face_recognition": [
        ["dlib-bin", "face_recognition_models", "numpy", "pillow", "setuptools<80"],
        ["--no-deps", "face_recognition==1.3.0"],  # it would compile dlib
    ],
    "mediapipe": [["mediapipe==0.10.21"]],
}


def peer_ms(name: str, *sets: list[Path]) -> list[float]:
    """Sets the peer up if need be, and gives its median time per photo on each set."""
    from benchmarks.opencv_peer import YUNET, loadable_sface

    python = HOME / name / "bin" / "python"
    if not (HOME / name / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", HOME / name], check=True)
        for packages in INSTALLS[name]:
            subprocess.run([python, "-m", "pip", "install", "-qq", *packages], check=True)
        (HOME / name / "installed").touch()
    weights = HOME / ".deepface" / "weights"
    weights.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(YUNET, weights / "face_detection_yunet_2023mar.onnx")
    shutil.copyfile(loadable_sface(), weights / "face_recognition_sface_2021dec.onnx")
    environment = os.environ | {"DEEPFACE_HOME": str(HOME), "ORT_DISABLE_TELEMETRY": "1"}
    line = [python, "-I", __file__, name, *chain(*sets)]
    done = subprocess.run(line, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{name} failed:\n{done.stderr}")
    times = map(float, done.stdout.splitlines()[-1].split())
    return [statistics.median(islice(times, len(photos))) for photos in sets]


def deepface():
    from deepface import DeepFace

    options = {"model_name": "SFace", "detector_backend": "yunet", "enforce_detection": False}
    return lambda path: DeepFace.represent(path, **options)


def face_recognition():
    import face_recognition as peer

    return lambda path: peer.face_encodings(peer.load_image_file(path))


def mediapipe():
    import cv2
    import mediapipe as peer

    mesh = peer.solutions.face_mesh.FaceMesh(static_image_mode=True)
    return lambda path: mesh.process(cv2.cvtColor(cv2.imread(path), cv2.COLOR_BGR2RGB))


if __name__ == "__main__":
    job, times = globals()[sys.argv[1]](), []
    for path in [sys.argv[2], *sys.argv[2:]]:
        start = time.perf_counter()
        job(path)
        times.append(time.perf_counter() - start)
    print(*(1000 * each for each in times[1:]))
