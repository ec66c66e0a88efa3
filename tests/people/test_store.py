"""The file: private, safe against kills and other processes, and forgetful."""

import os
import sqlite3
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facegauge import Gallery
from facegauge.arrays import unit
from facegauge.errors import GalleryError

WRITER = """
import sys, numpy
from facegauge import Gallery
with Gallery(sys.argv[1], model="sface") as gallery:
    for number in range(int(sys.argv[3])):
        rows = numpy.random.default_rng().normal(size=(3, 128))
        gallery.enroll_embeddings(f"{sys.argv[2]} {number}", rows, force=True)
        print(number, flush=True)
"""


def start_writer(path, prefix, count):
    line = [sys.executable, "-c", WRITER, path, prefix, str(count)]
    return subprocess.Popen(line, stdout=subprocess.PIPE, text=True)


def random_embeddings(seed, count=1):
    return unit(np.random.default_rng(seed).normal(size=(count, 128)))


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_only_its_owner_can_read_it(gallery):
    assert gallery.path.stat().st_mode & 0o777 == 0o600


def test_forget_leaves_no_bytes_even_with_another_reader(gallery, demo):
    with Gallery(gallery.path) as reader:
        gallery.enroll("Former Name", [demo["obama_1"], demo["obama_2"]])
        for number in range(60):  # enough to move the person's rows between pages
            gallery.enroll_embeddings(f"Person {number}", random_embeddings(number))
        gallery.rename("Former Name", "Zebedee")
        traces = [b"Zebedee", b"zebedee", b"Former Name", b"former name", b"obama_1"]
        for photo in reader.photos("Zebedee", crops=True):
            traces += [photo.sample.embedding.tobytes()[:32], photo.sample.crop[-200:-168]]
        assert all(trace in gallery.path.read_bytes() for trace in traces[4:])
        gallery.forget("Zebedee")
        on_disk = b"".join(path.read_bytes() for path in gallery.path.parent.iterdir())
        assert [trace for trace in traces if trace in on_disk] == []
        assert reader.identify(demo["obama_3"])[0].name is None


@pytest.mark.parametrize("delay", [0, 0.003, 0.011])
def test_a_kill_loses_no_finished_enrolment(tmp_path, delay):
    with start_writer(tmp_path / "g.db", "Person", 100_000) as writer:
        finished = [writer.stdout.readline() for _ in range(10)]
        time.sleep(delay)
        writer.kill()
        finished += writer.stdout.readlines()
    with Gallery(tmp_path / "g.db") as gallery:
        assert len(gallery.people()) - len(finished) in (0, 1)
        assert {person.photos for person in gallery.people()} == {3}
        assert len(gallery.photos()) == 3 * gallery.matcher().people


def test_processes_create_and_fill_one_gallery_at_once(tmp_path):
    writers = [start_writer(tmp_path / "g.db", prefix, 25) for prefix in "ABCD"]
    for writer in writers:
        writer.communicate(timeout=120)
    assert [writer.returncode for writer in writers] == [0] * 4
    with Gallery(tmp_path / "g.db") as gallery:
        assert len(gallery.people()) == 100


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("++-r"), st.sampled_from("ABCD")), max_size=12))
def test_an_open_roster_follows_every_change(tmp_path_factory, steps):
    path = tmp_path_factory.mktemp("matcher") / "g.db"
    with Gallery(path) as writer, Gallery(path) as reader:
        for seed, (action, name) in enumerate(steps):
            if action == "+":
                writer.enroll_embeddings(name, random_embeddings(seed), force=True)
            elif writer._store.person(name):
                writer.forget(name) if action == "-" else writer.rename(name, "A", merge=True)
            with Gallery(path) as fresh:
                followed, loaded = reader.matcher().index, fresh.matcher().index
            assert (followed.names, followed.photos) == (loaded.names, loaded.photos)
            np.testing.assert_allclose(followed.templates, loaded.templates, atol=1e-6)


def test_a_newer_format_is_refused(gallery):
    with gallery._store.transaction(write=True) as sql:
        sql.execute("PRAGMA user_version = 999")
    with pytest.raises(GalleryError, match="upgrade facegauge"):
        Gallery(gallery.path)


@pytest.mark.parametrize("content", [b"x", b"my notes" * 100, None])
def test_someone_elses_file_is_left_alone(tmp_path, content):
    path = tmp_path / "other.db"
    if content:
        path.write_bytes(content)
    else:
        other = sqlite3.connect(path)
        other.execute("CREATE TABLE recipes (name)")
        other.close()
    before = path.read_bytes()
    with pytest.raises(GalleryError, match="not a facegauge gallery"):
        Gallery(path)
    assert path.read_bytes() == before


def test_a_failed_rewrite_does_not_deny_the_removal(gallery):
    gallery.enroll_embeddings("Ada", random_embeddings(0))
    with gallery._store.transaction(write=True), pytest.raises(GalleryError, match="is removed"):
        gallery.forget("Ada")  # SQLite will not rewrite a file within a transaction
    assert gallery.people() == []


def test_a_reserved_name_goes_with_its_person(gallery):
    gallery._store.reserve("Zebedee")
    gallery.enroll_embeddings("zebedee", random_embeddings(0))
    gallery.forget("Zebedee")
    assert b"ebedee" not in gallery.path.read_bytes()
