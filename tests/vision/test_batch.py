"""The same batch on a real Dask cluster, on loopback."""

import os
import signal
import socket

import pytest
from distributed import Client, LocalCluster

from facegauge import Gallery
from facegauge.errors import FacegaugeError
from facegauge.vision import batch


@pytest.fixture(scope="module")
def cluster(own_environment):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as local:
        yield local


def test_the_commands_give_the_same_results(cli, cluster, orl, tmp_path):
    people = tmp_path / "people"
    people.mkdir()
    for name in ("s1", "s2"):
        (people / name).symlink_to(orl / name)
    (tmp_path / "broken.jpg").write_text("no photo")
    there = ("--cluster", cluster.scheduler_address, "--gallery", tmp_path / "there.db")
    for line in (
        ("enroll", "--from", people, "--json"),
        ("identify", orl / "s1", tmp_path / "broken.jpg", orl / "s3", "absent.jpg", "--json"),
    ):
        local, remote = cli(*line), cli(*line, *there)
        assert len(local.lines) >= 20
        assert (remote.code, remote.lines) == (local.code, local.lines)


def test_evaluation_gives_the_same_figures(cli, cluster, orl, tmp_path):
    for number in range(1, 6):
        (tmp_path / f"s{number}").symlink_to(orl / f"s{number}")
    [local] = cli("evaluate", tmp_path, "--json").lines
    assert cli("evaluate", tmp_path, "--json", "--cluster", cluster.scheduler_address).lines == [
        local
    ]


def test_a_lost_worker_loses_no_photo(gallery, cluster, orl):
    gallery.enroll("One", orl / "s1")
    expected = list(gallery.identify_all(orl))
    address = cluster.scheduler_address
    with Gallery(gallery.path, cluster=address) as remote, Client(address) as client:
        processes = client.run(os.getpid)
        results = remote.identify_all(orl)
        first = next(results)
        busy = max(processes, key=lambda worker: len(client.processing()[worker]))
        os.kill(processes[busy], signal.SIGKILL)
        assert [first, *results] == expected


def test_an_absent_scheduler_is_a_clear_error(tmp_path, demo, monkeypatch):
    monkeypatch.setattr(batch, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        gallery = Gallery(tmp_path / "g.db", cluster=address)
        with gallery, pytest.raises(FacegaugeError, match="no Dask scheduler answers"):
            list(gallery.identify_all(demo["biden"]))


def test_a_cluster_without_workers_is_a_clear_error(tmp_path, demo, monkeypatch):
    monkeypatch.setattr(batch, "PATIENCE", 0.3)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty:
        gallery = Gallery(tmp_path / "g.db", cluster=empty.scheduler_address)
        with gallery, pytest.raises(FacegaugeError, match="no workers"):
            list(gallery.identify_all(demo["biden"]))
