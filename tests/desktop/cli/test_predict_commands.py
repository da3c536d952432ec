import json

import pytest

import engine
from desktop.cli.main import main
from tests.invented import mixed_frame, train_mixed


@pytest.fixture
def files(tmp_path):
    engine.save_model(train_mixed("ridge", "regression").model, tmp_path / "m.fsmodel")
    frame = mixed_frame(20, 1).rename(columns={"dose": "mg"})
    frame.loc[2, "mg"] = 400
    frame.to_csv(tmp_path / "new.csv", index=False)
    return str(tmp_path / "m.fsmodel"), str(tmp_path / "new.csv")


def test_predict_maps_a_column_and_reports_flags_and_scores(files, tmp_path, capsys):
    command = ["predict", *files, "--out", str(tmp_path / "out.csv"), "--json"]
    assert main(command) == 2 and "“dose”" in capsys.readouterr().err
    assert main([*command, "--map", "dose=mg"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["rows"], result["flagged"]) == (20, [3]) and 0.6 < result["scores"]["coverage"] < 1


def test_explain_adds_up_for_a_row_and_refuses_no_case(files, capsys):
    assert main(["explain", *files, "--row", "2", "--map", "dose=mg", "--value", "ward=north", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["base"] + sum(result["effects"].values()) == pytest.approx(result["prediction"])
    assert result["interval"][0] < result["prediction"] < result["interval"][1]
    assert main(["explain", files[0]]) == 2 and "no case to explain" in capsys.readouterr().err
