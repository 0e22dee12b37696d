import csv
import json
from datetime import date, timedelta

import numpy as np
import pytest
from click.testing import CliRunner

from tendsto_cli.main import main

TODAY = date(2026, 3, 1)
WALK = "--habit", "walk", "--measure", "sleep", "--date", TODAY


def run(*arguments):
    return CliRunner().invoke(main, ["experiment", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(autouse=True)
def _diary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    rows = [f"{TODAY - timedelta(n)},{rng.normal(420, 30):.0f},{n % 5 < 3:d}" for n in range(50)]
    (tmp_path / "diary.csv").write_text("\n".join(["date,sleep minutes,event:coffee", *rows]))


def test_a_spreadsheet_is_all_that_it_takes(tmp_path):
    assert "coffee" in run("offers", "diary.csv").stdout
    plan = (
        "plan",
        "diary.csv",
        *WALK,
        "--days",
        28,
        "--plan",
        "p.json",
        "--sheet",
        "s.csv",
        "--json",
    )
    line = json.loads(run(*plan).stdout)
    assert json.loads(run(*plan).stdout) == line
    report = "report", "diary.csv", "s.csv", "--plan", "p.json"
    first = run(*report, "--date", TODAY + timedelta(1)).stdout
    assert first.startswith(line["schedule"][0]["text"] + " This is day 1 of 28")

    with (tmp_path / "s.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    do, rng = [it["do"] for it in line["schedule"]], np.random.default_rng(1)
    for row, today, yesterday in zip(rows, [*do, False], [False, *do], strict=True):
        row[2:] = int(today), round(rng.normal(420 + 60 * yesterday, 30))
    with (tmp_path / "s.csv").open("w", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    result = json.loads(run(*report, "--json", "--html", "result.html").stdout)
    assert (result["verdict"], result["adherence"]) == ("higher", 1)
    assert result["estimate"]["low"] < 60 < result["estimate"]["high"]
    page = (tmp_path / "result.html").read_text()
    assert "because you go for a walk" in page
    assert "<svg" in page

    assert "weil du" in run(*report, "--locale", "de").stdout.lower()
    ask = "ask", "diary.csv", "s.csv", "--driver", "walk", "--measure", "sleep", "--plan", "p.json"
    assert "days of your experiment do not count" in CliRunner().invoke(main, ask).stdout

    filled = (tmp_path / "s.csv").read_bytes()
    assert (run(*plan).exit_code, (tmp_path / "s.csv").read_bytes()) == (2, filled)
    assert header[2:] == ["event:walk", "sleep_duration (minutes)"]

    offers = "offers", "diary.csv", "s.csv", "--json"
    for options, habits in [((), {"walk", "coffee"}), (("--plan", "p.json"), {"coffee"})]:
        assert {it["habit"] for it in json.loads(run(*offers, *options).stdout)["offers"]} == habits

    (tmp_path / "strict.toml").write_text('[events.walk]\ntrial = "never"')
    assert "no longer counted as safe" in run(*report, "--catalog", "strict.toml").stdout

    stop = "--plan", "p.json", "--stop", "--date", TODAY + timedelta(5)
    assert "cannot be stopped before" in run("report", "diary.csv", "s.csv", *stop).stderr
    assert json.loads(run(*report, "--json").stdout)["state"] == "finished"
    run("report", "diary.csv", *stop)
    assert json.loads(run(*report, "--json").stdout)["state"] == "stopped"


def test_a_mistake_is_named_and_writes_nothing(tmp_path):
    for arguments, cause in [
        (("plan", "diary.csv", *WALK, "--habit", "ibuprofen", "--plan", "p.json"), "medicine"),
        (("plan", "diary.csv", *WALK, "--plan", "p.json", "--sheet", "diary.csv"), "exists"),
        (("plan", "diary.csv", *WALK, "--user", "nobody"), "0 people"),
        (("report", "diary.csv", "--plan", "diary.csv"), "not a plan"),
        (("report", "diary.csv", "--plan", "p.json"), "cannot read"),
    ]:
        done = run(*arguments)
        assert (done.exit_code, cause in done.stderr) == (2, True), done.stderr
    assert [it.name for it in tmp_path.iterdir()] == ["diary.csv"]
