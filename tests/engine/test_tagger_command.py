import json

import pytest
from click.testing import CliRunner

from tendsto.tagging import sample_advice
from tendsto_cli.main import main
from tendsto_engine import Engine, Settings
from tendsto_engine.content.tagging import Listing, examples, shelf


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TENDSTO_HOME", str(tmp_path / "home"))
    return lambda line: CliRunner().invoke(main, ["tagger", *line.split()])


def test_train_and_suggest_meet_in_the_registry(run, tmp_path):
    rows = (json.dumps({"text": it.text, "labels": it.labels}) for it in sample_advice())
    (tmp_path / "tagged.jsonl").write_text("\n".join(rows))
    (tmp_path / "new.csv").write_text("id,text\n007,Walk the dog for a few more steps\n")
    refused = run("suggest new.csv")
    assert (refused.exit_code, "no tagger yet" in refused.stderr) == (2, True)

    assert "The tagger champion is version 1." in run("train tagged.jsonl --quick").stdout
    line = json.loads(run("suggest new.csv --json").stdout)
    assert (line["id"], line["suggestions"][0]["label"]) == ("007", "measure:steps")
    assert run("add new.csv").exit_code == 0
    with Engine(Settings(home=tmp_path / "home")) as engine:
        [text] = shelf(engine, Listing()).texts
    assert [it.label for it in text.suggestions] == [it["label"] for it in line["suggestions"]]


def test_files_without_ids_add_up_and_a_bad_one_adds_nothing(run, tmp_path):
    files = {
        "a.csv": "text,labels\nNap,sleep\nnap,rest\n",
        "b.csv": "text,labels\nRun,sport\n",
        "twice.csv": "id,text\n1,Swim\n1,Row\n",
        "long.csv": f"text\nSwim\n{'x' * 10_001}\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    results = [run(f"add {name}") for name in ("a.csv", *files)]
    assert [it.stdout[-3:-2] or it.exit_code for it in results] == ["1", "0", "1", 2, 2]
    assert all("text 2: " in it.stderr for it in results[3:])
    with Engine(Settings(home=tmp_path / "home")) as engine:
        assert {it.labels for it in examples(engine)} == {("sleep", "rest"), ("sport",)}
        assert shelf(engine, Listing()).counts == {"new": 0, "labelled": 2, "approved": 0}
