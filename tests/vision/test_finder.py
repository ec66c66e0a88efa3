"""One portrait gets one answer, however it is saved, turned or framed."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

from facegauge.errors import PhotoError, UsageError
from facegauge.vision import FaceFinder, Photo, dominant
from scripts.datasets import ROOT

T = Image.Transpose
# What a camera stores for each EXIF orientation.
STORED = {2: T.FLIP_LEFT_RIGHT, 3: T.ROTATE_180, 4: T.FLIP_TOP_BOTTOM, 5: T.TRANSPOSE}
STORED |= {6: T.ROTATE_90, 7: T.TRANSVERSE, 8: T.ROTATE_270}


@pytest.fixture(scope="module", params=["obama_1", "collins"])
def portrait(request, demo):
    return Image.open(demo[request.param]).convert("RGB")


@pytest.fixture(scope="module")
def face(finder, portrait):
    [only] = finder.find(portrait)
    return only


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def assert_same(found, face, *, least=0.93, box=None):
    assert len(found) == 1
    assert found[0].embedding @ face.embedding > least
    if box:
        assert np.abs(np.subtract(found[0].box, box)).max() < 0.12 * (box[3] - box[1])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF"])
def test_every_format(finder, portrait, face, kind):
    assert_same(finder.find(saved(portrait, kind)), face, box=face.box)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation(finder, portrait, face, kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(portrait.transpose(STORED[orientation]), kind, exif=exif.tobytes())
    for source in (data, Image.open(io.BytesIO(data))):
        found = finder.find(source)
        assert_same(found, face, box=face.box)
        assert found[0].photo_size == portrait.size


@pytest.mark.parametrize("angle", [30, 90, 135, 180, 270])
def test_turned_without_exif(finder, portrait, face, angle):
    assert_same(finder.find(portrait.rotate(angle, Image.BICUBIC, expand=True)), face)


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("CMYK", "JPEG"), ("L", "JPEG"), ("P", "PNG"), ("RGBA", "PNG"), ("LA", "PNG")],
)
def test_every_colour_mode(finder, portrait, face, mode, kind):
    assert_same(finder.find(saved(portrait.convert(mode), kind)), face, least=0.8, box=face.box)


@pytest.mark.parametrize(("kind", "depth"), [("PNG", "<u2"), ("TIFF", "<u2"), ("TIFF", ">u2")])
def test_sixteen_bits_are_scaled_not_clipped(portrait, kind, depth):
    grey = np.asarray(portrait.convert("L"))
    deep = Image.fromarray((grey.astype(int) * 257).astype(depth))
    assert np.array_equal(Photo(saved(deep, kind)).pixels[..., 0], grey)


@pytest.mark.parametrize("name", ["PORTRAIT.JPG", "wrong.png", "Zoë 李.txt"])
def test_any_file_name(finder, portrait, face, tmp_path, name):
    (tmp_path / name).write_bytes(saved(portrait, "JPEG"))
    assert_same(finder.find(tmp_path / name), face)


@pytest.mark.parametrize("angle", [0, 90, 180])
@pytest.mark.parametrize("height", [100, 500, 2000])
def test_a_face_that_fills_the_frame(finder, portrait, face, height, angle):
    tight = portrait.crop(face.box)
    tight = tight.resize((height * tight.width // tight.height, height), Image.LANCZOS)
    assert_same(finder.find(saved(tight.rotate(angle, expand=True), "JPEG")), face, least=0.8)


def test_48_megapixels(finder, portrait, face):
    zoom = (48e6 / portrait.width / portrait.height) ** 0.5
    large = portrait.resize([round(side * zoom) for side in portrait.size], Image.BILINEAR)
    assert_same(finder.find(saved(large, "JPEG")), face, box=[v * zoom for v in face.box])


@pytest.mark.parametrize("corner", [(300, 200), (2130, 1400), (3500, 2650)])
def test_a_60_pixel_face_in_12_megapixels(finder, portrait, face, corner):
    zoom = 60 / (face.box.y1 - face.box.y0)
    scene = Image.linear_gradient("L").resize((4000, 3000)).convert("RGB")
    scene.paste(portrait.resize([round(s * zoom) for s in portrait.size], Image.LANCZOS), corner)
    box = [v * zoom + offset for v, offset in zip(face.box, corner * 2, strict=True)]
    assert_same(finder.find(saved(scene, "JPEG", quality=90)), face, least=0.8, box=box)


@pytest.mark.parametrize(
    ("size", "height", "angle"),
    [
        ((800, 600), 20, 0),
        ((1000, 750), 25, 270),
        ((1920, 1080), 48, 135),
        ((1920, 1080), 250, 90),
        ((3000, 2000), 75, 180),
        ((4032, 3024), 90, 0),
        ((9000, 2000), 90, 90),
    ],
)
def test_a_small_or_turned_face_is_found_beside_a_large_one(
    finder, demo, portrait, face, size, height, angle
):
    scene = Image.new("RGB", size, "tan")
    scene.paste(ImageOps.contain(Image.open(demo["biden"]), (size[0] // 2, size[1])))
    small = ImageOps.scale(portrait, height / (face.box.y1 - face.box.y0))
    small = small.rotate(angle, Image.BICUBIC, expand=True, fillcolor="tan")
    scene.paste(small, (size[0] * 3 // 5, size[1] // 3))
    _, second = finder.find(saved(scene, "JPEG", quality=90))
    assert second.box.x0 > size[0] * 3 // 5
    turn = second.to_frame.turn / face.to_frame.turn
    assert abs(turn / abs(turn) - np.exp(1j * np.radians(angle))) < 0.4


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [
        ("crew_all_angles.jpg", 6, 6),
        ("crew_fisheye.jpg", 10, 10),
        ("crowd_small_faces.jpg", 27, 35),
        ("two_people_turning.gif", 2, 2),
    ],
)
def test_groups_come_largest_first(finder, data, name, least, most):
    areas = [face.box.area for face in finder.find(data / "groups" / name)]
    assert least <= len(areas) <= most
    assert areas == sorted(areas, reverse=True)


@pytest.mark.parametrize("angle", [0, 90, 180])
def test_a_cat_has_no_face(finder, angle):
    assert finder.find(Image.open(ROOT / "tests/assets/cat.jpg").rotate(angle, expand=True)) == []


@pytest.mark.parametrize("size", [(1, 1), (3, 5000), (9000, 2), (33, 31), (640, 480)])
@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_wall_of_any_shape_has_no_face(finder, size, kind):
    assert finder.find(saved(Image.new("RGB", size, "tan"), kind)) == []


def test_an_array_must_state_its_channel_order(finder, portrait, face):
    rgb = np.asarray(portrait)
    with pytest.raises(UsageError, match="channel order"):
        finder.find(rgb)
    with pytest.raises(UsageError, match="uint8"):
        Photo.from_array(rgb / 255, order="RGB")
    assert_same(finder.find(Photo.from_array(rgb, order="RGB")), face, least=0.9999)
    assert_same(finder.find(Photo.from_array(rgb[..., ::-1], order="BGR")), face, least=0.9999)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF"])
@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
def test_a_cut_off_file_is_an_error(finder, portrait, kind):
    data = saved(portrait, kind)
    for length in (0, 9, 60, len(data) // 2):
        with pytest.raises(PhotoError):
            finder.find(data[:length])


@pytest.mark.parametrize("repeats", [1, 12])  # a long batch gives each worker its own networks
def test_a_batch_agrees_with_single_photos_and_survives_bad_ones(finder, demo, repeats):
    paths = list(demo.values())
    singly = [finder.find(path)[0].embedding for path in paths] * repeats
    failed, *batch = finder.find_all([b"no photo", *paths * repeats])
    assert isinstance(failed, PhotoError)
    np.testing.assert_allclose([faces[0].embedding for faces in batch], singly, atol=2e-3)


def test_threads_share_a_cold_finder(finder, demo):
    paths = list(demo.values()) * 4
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(FaceFinder().find, paths))
    for path, faces in zip(paths, found, strict=True):
        assert_same(faces, finder.find(path)[0], least=0.9999)


def test_answers_agree_with_32_bits_throughout(finder, demo, monkeypatch):
    usual = [finder.find(path)[0] for path in demo.values()]
    monkeypatch.setenv("FACEGAUGE_PRECISION", "f32")
    for faces, face in zip(FaceFinder().find_all(demo.values()), usual, strict=True):
        assert_same(faces, face, least=0.99, box=face.box)


def test_answers_agree_on_older_instructions_that_share_the_cache(python, demo, monkeypatch):
    program = "import sys, facegauge; print(facegauge.verify(*sys.argv[1:]).distance)"
    monkeypatch.setenv("FACEGAUGE_PRECISION", "f32")
    usual = float(python(program, demo["obama_1"], demo["obama_2"]))
    monkeypatch.delenv("FACEGAUGE_PRECISION")
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert float(python(program, demo["obama_1"], demo["obama_2"])) == pytest.approx(
        usual, abs=0.01
    )


def test_two_similar_faces_have_no_dominant_one(finder, two_people):
    with pytest.raises(PhotoError, match="two faces of similar size"):
        dominant(finder.find(two_people))


def test_an_ear_is_no_face(finder, data):
    side_views = sorted(data.glob("london/*/*_right_profile.jpg"))
    assert set(finder.map(lambda path: len(finder.locate(Photo(path))), side_views)) == {1}


def test_faint_faces_at_night_are_found_and_meshed(finder, data):
    frames = sorted(data.glob("cases/day_and_night/night/*"))
    faces = [face for found in finder.find_all(frames) for face in found]
    assert 0.8 * len(frames) <= len(faces) <= len(frames)
    assert sum(face.mesh_fits for face in faces) >= len(frames) / 2
