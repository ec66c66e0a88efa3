"""The file of `serve --config`."""

import re

import pytest

from facegauge.errors import UsageError
from facegauge.live.config import HomeConfig
from scripts.datasets import ROOT

DOOR = '[cameras."Tür"]\nsource = "rtsp://ada:hunter2@door.local/1"\n'


def loaded(folder, text, encoding="utf-8"):
    (folder / "home.toml").write_text(text, encoding)
    return HomeConfig.load(folder / "home.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_editors_save_it(tmp_path, encoding):
    text = DOOR + "zone = [0.2, 0, 1, 1]\nmin_face = 40\n[cameras.clip]\nsource = 'a.mp4'\n"
    config = loaded(tmp_path, text.replace("\n", "\r\n"), encoding)
    door = config.cameras["Tür"].settings
    assert (door.zone, door.min_face) == ((0.2, 0, 1, 1), 40)
    assert config.cameras["clip"].source == str(tmp_path / "a.mp4")
    assert (config.visits.keep_days, config.mqtt) == (None, None)
    assert "hunter2" not in repr(config)


def test_the_guides_example_is_valid(tmp_path):
    guide = (ROOT / "docs/guide/cameras.md").read_text("utf-8")
    assert loaded(tmp_path, re.search(r"```toml\n(.*?)```", guide, re.S)[1]).visits.keep_days


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DOOR + "zone = [0.9, 0, 0.1, 1]", "cameras.Tür.zone: expected a zone"),
        (DOOR + "zone = [0, 0, 1920, 1080]", "cameras.Tür.zone: expected a zone"),
        (DOOR + "zone = 'all'", "cameras.Tür.zone: expected a zone"),
        (DOOR + "min_face = -1", "cameras.Tür.min_face: must be greater"),
        (DOOR + "minface = 40", "cameras.Tür.minface: unknown key; did you mean min_face"),
        (DOOR.replace("cameras", "camera"), "camera: unknown key; did you mean cameras"),
        (DOOR.replace("rtsp://", ""), "cameras.Tür.source: a stream's address starts with"),
        (DOOR.replace("Tür", "a/b"), "cameras.a/b: a camera's name"),
        (DOOR.replace('."Tür"', ""), "cameras.source: expected a table"),
        (DOOR.replace('"rtsp', "rtsp"), "not valid TOML: .* line 2"),
        (DOOR + DOOR, "not valid TOML: .*twice"),
        ("[cameras.door]", "cameras.door.source: this is required"),
        ("[visits]\nkeep_days = true", "visits.keep_days: expected a number"),
        ("[visits]\nkeep_days = -7", "visits.keep_days: must be greater"),
        ("[mqtt]\nurl = 'http://ada:hunter2@hub'", "mqtt.url: expected a broker's address"),
        ("[mqtt]\nurl = 'mqtts://hub'\nca_file = 'no.pem'", "mqtt.ca_file: .*No such file"),
    ],
)
def test_a_mistake_is_named_by_its_key_and_shows_no_password(tmp_path, text, message):
    with pytest.raises(UsageError, match=message) as caught:
        loaded(tmp_path, text)
    assert "hunter2" not in str(caught.value)
