import shlex

import pytest

from facegauge import Gallery


def test_a_healthy_gallery_writes_no_json(cli, orl):
    cli("enroll", "Ada", orl / "s1")
    assert cli("doctor", "--json")[:2] == (0, "")
    assert cli("doctor").out == "No faults found.\n"


@pytest.mark.parametrize("name", ["Ada O'Neil; $(x) [red]", "-x"])
def test_the_advised_commands_mend_the_gallery_that_was_examined(cli, orl, tmp_path, name):
    path = tmp_path / "another gallery.db"
    shots = sorted((orl / "s1").iterdir())
    with Gallery(path) as gallery:
        gallery.enroll("Ada", [*shots[:5], orl / "s2/1.pgm"], force=True)
        gallery.enroll(name, shots[5:])
    assert name in cli("doctor", "--gallery", path).out
    run = cli("doctor", "--json", "--gallery", path)
    assert (run.code, [f["code"] for f in run.lines]) == (0, ["wrong-person", "same-person-twice"])
    assert run.lines[0]["photos"] == [str(orl / "s2/1.pgm")]
    for finding in run.lines:
        assert {"people", "photos", "message"} <= finding.keys()
        assert finding["advice"].endswith(finding["command"])
        assert cli(*shlex.split(finding["command"])[1:]).code == 0
    assert cli("doctor", "--json", "--gallery", path).lines == []
    assert cli("people", "--json", "--gallery", path).lines == [{"name": "Ada", "photos": 10}]


def test_one_probe_flag_takes_files_and_folders(cli, orl):
    cli("enroll", "Ada", orl / "s1")
    cli("enroll", "Bob", orl / "s2")
    probes = ("--probe", orl / "s1/1.pgm", orl / "s1", orl / "s1/2.pgm")
    run = cli("doctor", "Ada", *probes)
    assert run.code == 0
    assert all(text in run.out for text in ("12 probes", "Bob", "True distance", "Gap"))
    run = cli("doctor", "Ada", *probes, "missing.jpg", "missing.mkv", "--json")
    assert run[:2] == (1, "")
    assert all(text in run.err for text in ("12 probes", "missing.jpg", "missing.mkv"))


def test_frames_of_one_video_are_no_copies_and_another_video_probes_them(cli, data):
    cli("enroll", "C", data / "clips/C/book.mkv")
    run = cli("doctor", "C", "--probe", data / "clips/C/school.mkv")
    assert run.code == 0
    assert run.out.endswith("No faults found.\n")


@pytest.mark.parametrize("arguments", [("--probe", "a.jpg"), ("Ada", "a.jpg")])
def test_wrong_usage(cli, arguments):
    run = cli("doctor", *arguments)
    assert run.code == 2
    assert "--probe" in run.err


def test_it_says_what_it_cannot_check_without_a_profile(cli, tmp_path):
    with Gallery(tmp_path / "gallery.db", model="mine") as gallery:
        gallery.enroll_embeddings("Ada", [1.0, 2.0, 3.0])
    run = cli("doctor", "--json")
    assert [finding["code"] for finding in run.lines] == ["few-photos"]
    assert "has no profile" in run.err
