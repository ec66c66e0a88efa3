"""Finds the directions in which a poor picture moves everyone's embedding alike.

Two strangers on one dim, grainy camera share that movement, and so seem to resemble each other.
"""

import cv2
import numpy as np

from facegauge.evaluation.trials import Population
from facegauge.vision import FaceFinder, Photo
from facegauge.vision.face import FRAME_SIDE
from facegauge.vision.geometry import Similarity
from scripts import datasets

PEOPLE = 400
DIRECTIONS = 2  # further ones start to cost true matches


def spoilt(frame: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """A framed face as it is, and then as each of many poor cameras would show it."""
    grey = np.repeat(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)[..., None], 3, axis=2)
    blurred = cv2.GaussianBlur(frame, (0, 0), 1.8)
    blocky = cv2.imdecode(cv2.imencode(".jpg", frame, (cv2.IMWRITE_JPEG_QUALITY, 15))[1], -1)
    grain = rng.normal(0, 1, frame.shape)
    cropped = np.pad(frame[:, 12:-12], ((0, 0), (12, 12), (0, 0)))
    detail = (blurred, blocky, 3.0 * frame - 2.0 * blurred, frame + 12 * grain, cropped)
    light = (frame * 0.25, frame * 0.5 + 100, frame * 1.8 - 100, grey * 0.3 + 4 * grain)
    colour = (grey, frame * (1.15, 1, 0.7), frame * (0.75, 1, 1.25))
    return [each.clip(0, 255).astype(np.uint8) for each in (frame, *detail, *light, *colour)]


def shared_directions(people: Population, rng: np.random.Generator) -> np.ndarray:
    """Orthonormal rows (DIRECTIONS, 128), from one photo each of some of these LFW people."""
    finder = FaceFinder.shared(models=datasets.MODELS)
    samples = datasets.load("lfw")
    chosen = [people.rows[person][0] for person in rng.permutation(people.people)[:PEOPLE]]
    rows = datasets.rows_of(people.embeddings[chosen], samples)

    def shifts(job: tuple[int, np.random.Generator]) -> np.ndarray:
        sample = samples[job[0]]
        frame = Photo(sample.path).warp(sample.face.to_frame, FRAME_SIDE)
        photos = (Photo.from_array(each, order="RGB") for each in spoilt(frame, job[1]))
        clean, *poor = (finder.embed(photo, Similarity(1, 0)) for photo in photos)
        return np.array(poor) - clean

    usual = np.mean(list(finder.map(shifts, zip(rows, rng.spawn(len(rows)), strict=True))), axis=0)
    return np.linalg.svd(usual)[2][:DIRECTIONS]
