"""Walking folders finds each person's photos, and nobody else's."""

import os
from pathlib import Path

import pytest

from facegauge.evaluation.labelled_photos import embed_photos
from facegauge.vision.sources import expand, photos_by_person


@pytest.fixture
def people(tmp_path, demo):
    for name in ("Ada", "Bob"):
        (tmp_path / "people" / name).mkdir(parents=True)
        (tmp_path / "people" / name / f"{name}.jpg").write_bytes(demo["biden"].read_bytes())
    return tmp_path / "people"


def listed(root):
    return [(name, Path(file).name) for name, file in photos_by_person(root)]


def test_system_folders_are_passed_over_at_any_depth(people):
    litter = ["#recycle", "#snapshot", "@Recycle", "@Recently-Snapshot", "@eaDir", "$RECYCLE.BIN"]
    litter += ["$Recycle.Bin", "System Volume Information", "lost+found", ".Trash-1000", "__MACOSX"]
    for name in litter:
        for folder in (people / name, people / "Ada" / name):
            folder.mkdir(exist_ok=True)
            (folder / "deleted.jpg").touch()
    assert listed(people) == [("Ada", "Ada.jpg"), ("Bob", "Bob.jpg")]


@pytest.mark.parametrize("name", ["@ada", "#1 Dad", "$am", "Recycle Rita"])
def test_odd_names_are_people(people, name):
    (people / "Ada").rename(people / name)
    assert (name, "Ada.jpg") in listed(people)


def test_links_are_followed_but_not_upwards_or_in_circles(people):
    album = people.parent / "album"
    album.mkdir()
    (album / "holiday.jpg").touch()
    (album / "back").symlink_to(people)
    links = {"up": "..", "top": "../..", "here": ".", "loop": "loop", "trip": album, "twin": album}
    for name, target in links.items():
        (people / "Ada" / name).symlink_to(target)
    for name in ("up", "here", "loop"):
        (people / name).symlink_to(links[name])
    assert listed(people) == [("Ada", "Ada.jpg"), ("Ada", "holiday.jpg"), ("Bob", "Bob.jpg")]


def test_no_link_is_followed_into_another_persons_folder(people, cli):
    (people / "Bob" / "old").mkdir()
    (people / "Bob" / "Bob.jpg").rename(people / "Bob" / "old" / "Bob.jpg")
    for link, target in {"Ada/bob": "../Bob", "Ada/old": "../Bob/old", "Alias": "Ada"}.items():
        (people / link).symlink_to(target)
    assert listed(people) == [("Ada", "Ada.jpg"), ("Bob", "Bob.jpg")]
    lines = cli("enroll", "--from", people, "--json").lines
    assert [(line["name"], Path(line["file"]).name) for line in lines] == listed(people)
    assert len(list(expand(people / "Ada"))) == 2  # as a plain album, it holds both


def test_other_files_count_on_request(people):
    (people / "Ada" / "clip.mp4").touch()
    found = expand(people / "Ada", also=lambda path: path.endswith(".mp4"))
    assert [Path(file).name for file in found] == ["Ada.jpg", "clip.mp4"]


def test_a_folder_that_gives_no_photo_is_reported(people, finder, monkeypatch):
    def scandir(path, real=os.scandir):  # root may read anything, so permissions would not do
        if Path(path).name == "Bob":
            raise PermissionError(13, "Permission denied")
        return real(path)

    (people / "Cy").mkdir()
    monkeypatch.setattr(os, "scandir", scandir)
    bob, cy = embed_photos(people, photos_by_person(people), finder).left_out
    assert (bob.person, bob.reason, bob.unreadable) == ("Bob", "permission denied", True)
    assert (cy.person, cy.unreadable) == ("Cy", False)
