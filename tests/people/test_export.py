import io
import json
import random
import shutil
import stat
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from PIL import Image

from facegauge import Gallery, export_gallery, import_gallery
from facegauge.errors import GalleryError, ModelError
from tests.toy_models import write_toy


@pytest.fixture(scope="module")
def home(tmp_path_factory, demo):
    """A gallery with photos, a bare embedding and a profile of its own."""
    path = tmp_path_factory.mktemp("home") / "home.db"
    with Gallery(path) as gallery:
        gallery.enroll("Obama", [demo["obama_1"], demo["obama_2"]])
        gallery.enroll_embeddings('../Zoë "Z"', np.eye(128)[0])
        gallery.adopt(gallery.profile.model_copy(update={"name": "home"}))
    return path


@pytest.fixture
def export(home, tmp_path):
    export_gallery(home, tmp_path / "home.zip")
    return tmp_path / "home.zip"


def everything_in(path):
    with Gallery(path) as gallery:
        samples = [(photo.name, photo.sample) for photo in gallery.photos(crops=True)]
        photos = [(name, s.file, s.embedding.tobytes(), s.crop, s.quality) for name, s in samples]
        return gallery.spec, gallery.profile, gallery.people(), photos


def repack(export, part, change, compression=ZIP_DEFLATED):
    with ZipFile(export) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = change(parts.get(part))
    with ZipFile(export, "w", compression) as archive:
        for name, data in parts.items():
            if data is not None:
                archive.writestr(name, data)


def contents(**changes):
    return "gallery.json", lambda data: json.dumps(json.loads(data) | changes)


def last_photo(**changes):
    def change(data):
        *rest, last = data.decode().splitlines()
        return "\n".join([*rest, json.dumps(json.loads(last) | changes)])

    return "photos.jsonl", change


def picture(format, side):
    file = io.BytesIO()
    Image.new("RGB", (side, side)).save(file, format)
    return file.getvalue()


def test_a_gallery_moves_whole_and_privately(home, export, tmp_path):
    moved = import_gallery(export, tmp_path / "new.db")
    assert (moved.people, moved.photos) == (2, 3)
    assert everything_in(tmp_path / "new.db") == everything_in(home)
    assert stat.S_IMODE(export.stat().st_mode) == 0o600


def test_an_export_overwrites_nothing_unasked(home, export, tmp_path):
    before = export.read_bytes()
    with pytest.raises(GalleryError, match="--overwrite"):
        export_gallery(home, export)
    with pytest.raises(GalleryError, match="no gallery there"):
        export_gallery(tmp_path / "mistyped.db", export, overwrite=True)
    with pytest.raises(GalleryError, match="the gallery itself"):
        export_gallery(home, home, overwrite=True)
    assert export.read_bytes() == before
    export.chmod(0o644)
    export_gallery(home, export, overwrite=True)
    assert stat.S_IMODE(export.stat().st_mode) == 0o600


def test_an_import_adds_only_what_is_lacking(export, gallery, demo):
    gallery.enroll("OBAMA", demo["obama_3"])
    assert import_gallery(export, gallery.path).photos == 3
    assert import_gallery(export, gallery.path).photos == 0
    assert gallery._store.person("Obama").photos == 3
    assert gallery.profile.name == "sface"


def test_a_namesake_is_not_blended_in(export, gallery, demo):
    gallery.enroll("Obama", demo["biden"])
    with pytest.raises(GalleryError, match="rename the one here"):
        import_gallery(export, gallery.path)
    assert len(gallery.photos()) == 1


def test_two_models_are_not_mixed(export, tmp_path):
    with Gallery(tmp_path / "dlib.db", model="dlib") as gallery:
        gallery.enroll_embeddings("Ada", np.ones(128))
    with pytest.raises(GalleryError, match="'sface', not 'dlib'"):
        import_gallery(export, tmp_path / "dlib.db")


def test_a_card_travels_without_its_path(tmp_path, demo):
    card = write_toy(tmp_path / "private")
    with Gallery(tmp_path / "old.db", model=card) as gallery:
        gallery.enroll("Hopper", demo["hopper"].read_bytes())
    export_gallery(tmp_path / "old.db", tmp_path / "toy.zip")
    assert b"private" not in (tmp_path / "toy.zip").read_bytes()
    import_gallery(tmp_path / "toy.zip", tmp_path / "new.db")
    with Gallery(tmp_path / "new.db") as gallery, pytest.raises(ModelError, match="--model"):
        gallery.enroll("Obama", demo["obama_1"])
    with Gallery(tmp_path / "new.db", model=card) as gallery:
        assert gallery.enroll("Obama", demo["obama_1"]).kept


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (contents(format=99), "upgrade facegauge"),
        (contents(photos=4), "3 photos of 4"),
        (contents(model={"name": "sface", "length": 3}), "128 values"),
        (contents(model={"name": "mine"}), "length"),
        (contents(model={"name": "mine", "length": 128}), "measured for"),
        (("gallery.json", lambda _: None), "gallery.json"),
        (("gallery.json", lambda _: "[" * 10**5), "gallery.json"),
        (last_photo(name="a\x1b[2J"), "control character"),
        (last_photo(name='../zoë "z"'), "listed twice"),
        (last_photo(embedding="AACAPwAAgD8="), "128 values"),
        (last_photo(embedding="_" * 680 + "__8="), "NaN"),
        (last_photo(embedding="P" * 680 + "PP8="), "photo 3"),
        (last_photo(quality={"size": 10**30, "sharpness": 1, "brightness": 1, "turn": 0}), "px"),
        (
            last_photo(quality={"size": 9, "sharpness": np.nan, "brightness": 1, "turn": 0}),
            "finite",
        ),
        (("crops/3.jpg", lambda _: None), "photo 3"),
        (("crops/3.jpg", lambda data: data[:2000]), "whole JPEG"),
        (("crops/3.jpg", lambda _: picture("PNG", 224)), "whole JPEG"),
        (("crops/3.jpg", lambda _: picture("JPEG", 900)), "224 px"),
        (("padding", lambda _: bytes(20_000_000)), "times its size"),
        (("padding", lambda _: b"", ZIP_BZIP2), "unusual"),
    ],
)
def test_an_unsound_export_changes_nothing(export, gallery, damage, cause):
    repack(export, *damage)
    before = gallery.path.read_bytes()
    with pytest.raises(GalleryError, match=cause):
        import_gallery(export, gallery.path)
    assert gallery.path.read_bytes() == before


def test_a_cut_or_flipped_export_arrives_whole_or_not_at_all(home, export, tmp_path):
    sound, rng = export.read_bytes(), random.Random(1)
    Gallery(tmp_path / "empty.db").close()
    empty, whole = everything_in(tmp_path / "empty.db"), everything_in(home)
    for attempt in range(120):
        data = bytearray(sound)
        place = rng.randrange(len(data)) if attempt % 2 else -rng.randrange(1, 300)  # its index
        data[place] ^= 1 << rng.randrange(8)
        export.write_bytes(data[:place] if attempt % 10 < 2 else data)
        target = shutil.copy(tmp_path / "empty.db", tmp_path / "target.db")
        try:
            import_gallery(export, target)
        except GalleryError:
            assert everything_in(target) == empty
        else:
            assert everything_in(target) == whole
