import shutil

import pytest
from PIL import Image

from facegauge import AnimalMatcher
from tests.animals.landmarks import landmark_table


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_line_has_the_promised_keys_and_the_librarys_answer(cli, demo):
    run = cli("animal", demo["hopper"], "--json")
    [line], expected = run.lines, AnimalMatcher().match(demo["hopper"])
    assert (run.code, line["file"], line["error"]) == (0, str(demo["hopper"]), None)
    assert 0.5 <= line["frontality"] <= 1
    assert {"face_length", "eye_spacing", "eye_tilt", "mouth_width"} < set(line["proportions"])
    shown = [(match["animal"], match["percent"]) for match in line["matches"]]
    assert shown == [(match.animal, match.percent) for match in expected.matches]

    text = cli("animal", demo["hopper"]).out
    assert all(name in text for name, _ in shown)
    assert expected.winner.reasons[0].text in text
    assert "for fun" in text


def test_photos_are_pooled_unless_each_is_asked_for_and_a_bad_one_stops_nothing(cli, demo):
    photos = [demo["hopper"], "gone.jpg", demo["collins"]]
    pooled, each = cli("animal", *photos, "--json"), cli("animal", *photos, "--each", "--json")
    assert pooled.code == each.code == 1
    assert [line["pooled"] for line in pooled.lines] == [0, 2]
    assert "different people" in pooled.err
    assert [line["file"] for line in each.lines] == list(map(str, photos))
    assert [len(line["matches"]) for line in each.lines] == [5, 0, 5]
    assert each.lines[1]["error"]
    assert each.lines[1].keys() == each.lines[0].keys()


def test_a_turned_face_gets_its_score_and_no_animal_or_card(cli, data, tmp_path):
    run = cli("animal", data / "london/001/neutral_left_3quarter.jpg", "--json", "--card", "c.png")
    [line] = run.lines
    assert (run.code, line["matches"]) == (1, [])
    assert line["frontality"] < 0.5
    assert f"turn to your {line['turn']}" in line["error"]
    assert not (tmp_path / "c.png").exists()


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ("--method raw", "raw"),
        ("--method percentile", "percentile"),
        ("--method article", "percentile, α = 0.5"),
        ("--alpha 0.8", "percentile, α = 0.8"),
    ],
)
def test_the_articles_stages_can_be_chosen(cli, demo, options, method):
    assert cli("animal", demo["hopper"], "--json", *options.split()).lines[0]["method"] == method


@pytest.mark.parametrize(
    "line",
    [
        "animal me.jpg --card ./me.jpg",
        "animal --card me.jpg other.jpg",
        "animal me.jpg --card me.txt",
        "animal me.jpg me.jpg --each --card card.png",
        "animal me.jpg --method raw --alpha 1",
        "cast audit --out me.jpg",
        "cast audit --groups me.jpg",
        "cast audit --size 0",
        "cast build me.jpg --out me.jpg",
        "cast build --weight eye_tilt",
    ],
)
def test_wrong_usage_is_refused_and_harms_nothing(cli, demo, tmp_path, line):
    shutil.copy(demo["hopper"], "me.jpg")
    assert cli(*line.split()).code == 2
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [demo["hopper"].read_bytes()]


@pytest.mark.parametrize("card", ["card.png", "card.jpg", "card.webp"])
def test_a_card_replaces_an_earlier_one(cli, demo, tmp_path, card):
    cli("animal", demo["hopper"], "--card", card)
    earlier = (tmp_path / card).read_bytes()
    assert cli("animal", demo["collins"], "--card", card).code == 0
    assert (tmp_path / card).read_bytes() != earlier


def test_a_users_own_cast_serves_the_match_the_card_and_the_audit(cli, demo, orl, tmp_path):
    names = ["[red]cat", "dog", "gorilla"]
    (tmp_path / "pets.csv").write_text(landmark_table(names))
    built = cli("cast", "build", "pets.csv", "--json")
    assert [animal["name"] for animal in built.lines[0]["animals"]] == names
    assert "share the cast: gorilla" in built.err

    run = cli("animal", demo["hopper"], "--cast", "pets-cast.json", "--card", "card.png")
    assert all(name in run.out for name in names)
    assert Image.open("card.png").size == (1080, 1350)

    for person in ("s21", "s22"):
        shutil.copytree(orl / person, tmp_path / "people" / person)
    (tmp_path / "teams.csv").write_text("Who;Age;Team\nS21;30;red\nS22;40;blue\n")
    audit = "cast audit people --cast pets-cast.json --size 500 --groups teams.csv"
    assert "--group-by" in cli(*audit.split()).err
    [figures] = cli(*audit.split(), "--group-by", "team", "--json").lines
    assert figures["animals"] == names
    assert list(figures["retest"]["groups"]) == ["blue", "red"]
    assert "Audit of pets" in (tmp_path / "cast-audit.html").read_text(encoding="utf-8")


def test_the_audit_is_repeatable_and_follows_its_seed(cli):
    first, again, other = (cli("cast", "audit", "--size", 500, "--seed", n).out for n in (1, 1, 2))
    assert first == again != other
    assert "Spread" in first


def test_the_demo_gives_an_animal(cli, demo):
    assert f"Why {AnimalMatcher().match(demo['collins']).winner.animal}" in cli("demo").out
