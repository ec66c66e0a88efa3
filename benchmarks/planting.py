"""Spoils photos as users and cheap cameras do. Shared by the doctor's benchmark and tests."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter


def jpeg(image, quality=90):
    file = io.BytesIO()
    image.convert("RGB").save(file, "JPEG", quality=quality)
    return file.getvalue()


def scaled(image, factor):
    size = (round(image.width * factor), round(image.height * factor))
    return image.resize(size, Image.Resampling.LANCZOS)


def blurred(image, sigma):
    return image.filter(ImageFilter.GaussianBlur(sigma))


def exposed(image, factor):
    return ImageEnhance.Brightness(image).enhance(factor)


def swapped(image):
    return Image.merge("RGB", image.convert("RGB").split()[::-1])


def copies(image, rng):
    """Re-saved, resized, slightly cropped and brightened."""
    left, top, right, bottom = rng.uniform(0, 0.05, 4) * np.tile(image.size, 2)
    return [
        jpeg(image, int(rng.integers(50, 86))),
        jpeg(scaled(image, rng.uniform(0.5, 0.9))),
        jpeg(image.crop((left, top, image.width - right, image.height - bottom))),
        jpeg(exposed(image, rng.uniform(1.05, 1.3))),
    ]


def webcam(image, face_height, rng):
    """A simulated cheap camera: a 64 px face, soft, dim, noisy and heavily compressed."""
    soft = exposed(blurred(scaled(image, 64 / face_height), 0.8), 0.6).convert("RGB")
    noisy = np.asarray(soft) + rng.normal(0, 4, (soft.height, soft.width, 1))
    return jpeg(Image.fromarray(noisy.clip(0, 255).astype(np.uint8)), 40)
