from tests.toy_models import write_toy


def test_facenet_from_enrolment_to_another_machine(cli, demo, tmp_path):
    assert cli("enroll", "Obama", demo["obama_1"], "--model", "facenet").code == 0
    uncalibrated = cli("identify", demo["obama_2"])
    assert (uncalibrated.code, uncalibrated.out) == (1, "")
    assert "facegauge calibrate" in uncalibrated.err
    assert "facegauge switch" in cli("identify", demo["obama_2"], "--model", "sface").err

    assert cli("adopt", "djl", "--json").lines == [{"model": "facenet", "profile": "djl"}]
    moved = [{"model": "facenet", "people": 1, "photos": 1}]
    there = ("--gallery", tmp_path / "there.db", "--json")
    assert cli("export", tmp_path / "all.zip", "--json").lines == moved
    assert cli("import", tmp_path / "all.zip", *there).lines == moved
    assert cli("identify", demo["obama_2"], *there).lines[0]["faces"][0]["name"] == "Obama"
    assert cli("adopt", "--reset", *there).lines == [{"model": "facenet", "profile": None}]


def test_a_switch_says_what_comes_next(cli, demo, tmp_path):
    cli("enroll", "Obama", demo["obama_1"])
    run = cli("switch", write_toy(tmp_path))
    assert run.out == "Re-embedded 1 photo\nModel toy, profile none yet\n"
    assert "facegauge calibrate" in run.err


def test_a_model_that_cannot_run_is_not_remembered(cli, gallery, demo, tmp_path):
    assert cli("enroll", "Obama", demo["obama_1"], "--model", "facnet").code == 2
    missing = cli("enroll", "Obama", demo["obama_1"], "--model", "facenet", "--models", tmp_path)
    assert missing.code == 1
    assert "facenet512_weights.onnx: https://" in missing.err
    assert cli("adopt", "--json").lines == [{"model": "sface", "profile": "sface"}]


def test_verify_takes_a_model(cli, demo):
    pair = ("verify", demo["obama_1"], demo["obama_2"], "--model", "facenet")
    assert "--profile djl" in cli(*pair).err
    [result] = cli(*pair, "--profile", "djl", "--json").lines
    assert (result["same"], result["probability"]) == (True, None)
