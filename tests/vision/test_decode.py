"""Files at the edge: unfinished, raw or huge."""

import io
import struct
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from facegauge.errors import PhotoError
from facegauge.vision import Photo, decode, memory

JPEG_KINDS = [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"subsampling": 0}]


def saved(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.fixture(scope="module")
def portrait(demo):
    return Image.open(demo["obama_1"]).convert("RGB")


@pytest.mark.parametrize("options", JPEG_KINDS, ids=str)
@pytest.mark.parametrize("zoom", [1, 3])
def test_a_jpeg_without_its_end_marker_is_read_whole(portrait, options, zoom):
    whole = saved(portrait.resize((portrait.width * zoom, portrait.height * zoom)), **options)
    for lacking in (1, 2):
        assert np.array_equal(Photo(whole[:-lacking]).pixels, Photo(whole).pixels)


@pytest.mark.parametrize("options", JPEG_KINDS, ids=str)
def test_a_jpeg_that_is_cut_off_anywhere_is_refused(portrait, options):
    whole = saved(portrait, **options)
    for length in np.linspace(2, len(whole) - 60, 40, dtype=int):
        with pytest.raises(PhotoError):
            Photo(whole[:length])


@pytest.mark.parametrize("tags", [{50706: b"\1\4\0\0"}, {254: 1}], ids=["DNG", "NEF"])
def test_a_raw_file_is_not_read_as_its_thumbnail(portrait, tags):
    with pytest.raises(PhotoError, match="RAW"):
        Photo(saved(portrait, "TIFF", tiffinfo=tags))


@pytest.mark.parametrize(
    ("size", "options", "problem"),
    [
        ((20_000, 15_000), {}, "260 megapixels"),
        ((20_000, 12_000), {"progressive": True, "subsampling": 0}, "too large to decode"),
    ],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_an_oversized_photo_is_refused_by_its_header(portrait, size, options, problem):
    stated = (struct.pack(">BHH", 8, height, width) for width, height in (portrait.size, size))
    with pytest.raises(PhotoError, match=problem):
        Photo(saved(portrait, **options).replace(*stated, 1))


def test_200_megapixels(finder, portrait):
    scene = Image.new("L", (16_320, 12_240), "grey")
    scene.paste(portrait.resize((portrait.width // 2, portrait.height // 2)), (15_000, 11_000))
    theirs = Image.MAX_IMAGE_PIXELS
    [face] = finder.find(saved(scene))
    assert theirs == Image.MAX_IMAGE_PIXELS
    assert face.photo_size == scene.size
    assert face.box.holds(15_110 + 11_075j)
    assert face.embedding @ finder.find(portrait)[0].embedding > 0.7


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "RGBA"), ("PNG", "P"), ("JPEG", "RGB"), ("HEIF", "RGB")]
)
def test_strips_and_halving_give_the_same_picture(portrait, monkeypatch, kind, mode):
    exif = Image.Exif()
    exif[0x0112] = 6
    data = saved(portrait.crop((0, 0, 300, 404)).convert(mode), kind, exif=exif.tobytes())
    usual = Photo(data)
    monkeypatch.setattr(decode, "_STRIP", 10_000)
    monkeypatch.setattr(decode, "_HALVED_ABOVE", 10_000)
    halved = Photo(data)
    assert halved.size == usual.size == (404, 300)
    assert not halved.refine(1)
    assert np.abs(halved.reduced(2).astype(int) - usual.reduced(2)).mean() < 2
    assert np.array_equal(halved.pixels, usual.pixels)


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's /proc")
def test_the_stated_cost_covers_what_decoding_takes(python, tmp_path):
    program = """
import re, sys
from facegauge.vision import Photo
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
before = peak()
Photo(sys.argv[1])
print(peak() - before)
"""
    Image.new("RGBA", (8200, 8200)).save(tmp_path / "huge.png", compress_level=1)
    stated = memory.decoding_cost(Image.open(tmp_path / "huge.png"), 2)
    assert 0.7 * stated < int(python(program, tmp_path / "huge.png")) < 1.3 * stated


def test_threads_never_hold_more_than_the_budget():
    budget, held, most, lock = memory.MemoryBudget(10), [], [], threading.Lock()

    def work(amount):
        with budget.holding(amount):
            with lock:
                held.append(amount)
            threading.Event().wait(0.001)
            with lock:
                most.append(list(held))
                held.remove(amount)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, [1, 4, 6, 9, 25] * 10))
    assert all(sum(each) <= 10 or each == [25] for each in most)
