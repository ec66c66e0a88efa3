"""OpenCV's own face pipeline on the same weights, set up to run as fast as it can."""

from pathlib import Path

import cv2
import numpy as np
import pillow_heif

MODELS = Path(__file__).resolve().parents[1] / ".cache" / "models"
YUNET = MODELS / "face_detection_yunet_2023mar_int8bq.onnx"
SFACE = MODELS / "face_recognition_sface_2021dec_int8bq.onnx"
LONGEST_SIDE = 640
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)


def loadable_sface() -> Path:
    """OpenCV 5 refuses the file's unused extra inputs, so it gets a copy without them."""
    path = MODELS.parent / "sface_for_opencv.onnx"
    if not path.exists():
        import onnx

        from facegauge.files import write_file

        model = onnx.load(SFACE)
        del model.graph.input[1:]
        write_file(path, model.SerializeToString())  # whole, as another worker may be reading it
    return path


class OpenCV:
    def __init__(self, threads: int | None = None, least_score: float = 0.9) -> None:
        if threads:
            cv2.setNumThreads(threads)
        self.detector = cv2.FaceDetectorYN.create(str(YUNET), "", (320, 320), least_score)
        self.recogniser = cv2.FaceRecognizerSF.create(str(loadable_sface()), "")

    def faces(self, bgr: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """The box (x, y, width, height) and unit embedding of every face."""
        scale = min(1.0, LONGEST_SIDE / max(bgr.shape))
        if scale < 1:
            bgr = cv2.resize(bgr, None, fx=scale, fy=scale)
        self.detector.setInputSize(bgr.shape[1::-1])
        _, rows = self.detector.detect(bgr)
        found = []
        for row in [] if rows is None else rows:
            embedding = self.recogniser.feature(self.recogniser.alignCrop(bgr, row))[0]
            found.append((row[:4] / scale, embedding / np.linalg.norm(embedding)))
        return found

    def faces_in(self, path: str | Path) -> list[tuple[np.ndarray, np.ndarray]]:
        if str(path).endswith(".heic"):  # which OpenCV cannot read
            return self.faces(np.asarray(pillow_heif.open_heif(path, bgr_mode=True)))
        return self.faces(cv2.imread(str(path)))


_worker: list[OpenCV] = []


def start_worker() -> None:
    """For a pool of one process per core."""
    _worker.append(OpenCV(threads=1))


def work(path: Path) -> int:
    return len(_worker[0].faces_in(path))
