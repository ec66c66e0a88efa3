"""`discover`, `identify --name` and their cache."""

import os
import shutil
import stat

import pytest

from facegauge.vision import FaceFinder


@pytest.fixture
def album(demo, two_people, tmp_path):
    """Obama three times, Biden twice, and Hopper once."""
    (folder := tmp_path / "album").mkdir()
    for path in (two_people, *(demo[name] for name in ("obama_2", "obama_3", "biden", "hopper"))):
        shutil.copy(path, folder)
    return folder


@pytest.fixture
def looked_at(monkeypatch):
    """The names of the files in which faces were searched for."""
    names, find = [], FaceFinder.find

    def noted(finder, photo):
        names.append(os.path.basename(photo.file))  # noqa: PTH119
        return find(finder, photo)

    monkeypatch.setattr(FaceFinder, "find", noted)
    return names


def test_groups_come_commonest_first_and_nothing_is_stored(cli, album, tmp_path):
    (album / "broken.jpg").write_text("no photo")
    run = cli("discover", album, "--json")
    assert [(g["group"], g["name"], len(g["faces"])) for g in run.lines] == [
        (1, None, 3),
        (2, None, 2),
        (3, None, 1),
    ]
    assert {"file", "box"} <= run.lines[0]["faces"][0].keys()
    assert (run.code, "broken.jpg" in run.err) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["album"]


def test_only_renamed_folders_are_enrolled(cli, gallery, album, demo, tmp_path):
    gallery.enroll("Grace", demo["hopper"])
    out = tmp_path / "sorted"
    assert "Grace" in cli("discover", album, "--out", out).out
    assert sorted(each.name for each in out.iterdir()) == ["Grace", "unnamed-001", "unnamed-002"]
    assert {stat.S_IMODE(each.stat().st_mode) for each in out.rglob("*")} == {0o600, 0o700}
    assert cli("discover", album, "--out", out).code == 2
    (out / "unnamed-001").rename(out / "Barack")
    assert cli("enroll", "--from", out).code == 0
    assert [(each.name, each.photos) for each in gallery.people()] == [("Barack", 3), ("Grace", 1)]
    assert gallery.identify(demo["obama_1"])[0].name == "Barack"


def test_a_name_cannot_lead_a_folder_elsewhere(cli, gallery, demo, tmp_path):
    gallery.enroll("../Grace", demo["hopper"])
    cli("discover", demo["hopper"], "--out", tmp_path / "sorted")
    assert [each.name for each in (tmp_path / "sorted").iterdir()] == ["unnamed-001"]


def test_one_persons_photos_are_listed_for_a_pipe(cli, gallery, album, demo):
    gallery.enroll("Joe", demo["biden"])
    (album / "biden.jpg").rename(odd := album / "a [b]\tc.jpg")
    (album / "broken.jpg").write_text("no photo")
    expected = [str(odd), str(album / "two_people.jpg")]
    run = cli("identify", album, "--name", "joe")
    assert (run.out.splitlines(), run.code, "broken.jpg" in run.err) == (expected, 1, True)
    assert cli("identify", album, "--name", "Joe", "-0").out.split("\0") == [*expected, ""]
    assert [
        line["file"] for line in cli("identify", album, "--name", "Joe", "--json").lines
    ] == expected
    assert "did you mean 'Joe'" in cli("identify", album, "--name", "Joey").err


def test_a_cache_gives_the_same_answers_and_notices_changes(cli, gallery, album, demo, looked_at):
    gallery.enroll("Joe", demo["biden"])
    cache = album.parent / "faces.cache"
    first = cli("identify", album, "--json", "--cache", cache)
    assert stat.S_IMODE(cache.stat().st_mode) == 0o600
    looked_at.clear()
    assert cli("identify", album, "--json", "--cache", cache) == first
    assert len(cli("discover", album, "--json", "--cache", cache).lines) == 3
    assert looked_at == []

    before = (changed := album / "obama_3.jpg").stat()
    changed.write_bytes(demo["biden"].read_bytes().ljust(before.st_size, b"\0"))
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    (album / "hopper.jpg").unlink()
    assert str(changed) in cli("identify", album, "--name", "Joe", "--cache", cache).out
    assert looked_at == ["obama_3.jpg"]
    assert b"hopper" not in cache.read_bytes()
    assert b"Joe" not in cache.read_bytes()


def test_another_file_is_never_taken_for_a_cache(cli, gallery, demo, album):
    gallery.enroll("Joe", demo["biden"])
    for other in (gallery.path, album / "hopper.jpg"):
        before = other.read_bytes()
        run = cli("discover", demo["biden"], "--cache", other)
        assert (run.code, "cannot use it as a cache" in run.err) == (1, True)
        assert other.read_bytes() == before
