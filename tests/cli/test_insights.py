import json
import subprocess
import sys

import polars as pl
import pytest
from click.testing import CliRunner

import tendsto
from tendsto.readers import to_table
from tendsto.simulation import simulate_people
from tendsto_cli.main import main


def run(*arguments):
    return CliRunner().invoke(main, ["insights", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def table():
    return to_table(simulate_people(3, 200))


@pytest.fixture
def path(table, tmp_path):
    table.write_parquet(tmp_path / "people.parquet")
    return tmp_path / "people.parquet"


def test_the_command_and_python_agree_on_every_form_of_table(table, path, tmp_path):
    lines = [json.loads(line) for line in run(path, "--json", "--all").stdout.splitlines()]
    assert [line["user_id"] for line in lines] == ["person-1", "person-2", "person-3"]
    assert all(line["insights"] for line in lines)
    (tmp_path / "long.csv").write_text(CliRunner().invoke(main, ["read", str(path)]).stdout)
    for source in (path, table, table.to_pandas(), tmp_path / "long.csv"):
        assert [found.to_dict() for found in tendsto.insights(source, top=None)] == lines


def test_options(path):
    result = run(path, "--json", "--top", 1, "--user", "person-2", "--as-of", "2026-05-31")
    line = json.loads(result.stdout)
    assert (line["user_id"], line["as_of"], len(line["insights"])) == ("person-2", "2026-05-31", 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--user", "nobody"], "no one in the data"),
        (["--top", "2", "--all"], "not both"),
        (["--country", "XX"], "no holidays"),
        (["--weekend", "someday"], "someday"),
        (["--html", "absent/report.html"], "cannot write"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_exits_with_2(path, options, cause):
    result = run(path, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_the_report_never_replaces_an_input(path):
    before = path.read_bytes()
    assert run(path, "--html", path).exit_code == 2
    assert path.read_bytes() == before


def test_the_report_is_private_and_keeps_text_as_text(table, tmp_path):
    named = table.with_columns(user_id="<script>" + pl.col("user_id"))
    named.write_parquet(tmp_path / "in.parquet")
    printed = run(tmp_path / "in.parquet", "--html", tmp_path / "out.html").stdout
    page = (tmp_path / "out.html").read_text()
    assert "&lt;script&gt;person-1" in page
    assert "<script" not in page
    assert "http" not in page.replace("http-equiv", "")
    assert page.count('class="sentence"') == printed.count("  - ") > 3
    assert (tmp_path / "out.html").stat().st_mode & 0o777 == 0o600


def test_the_fitbit_files(shared):
    result = run(*sorted((shared / "data/fitbit").glob("*.csv")), "--json")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert len(lines) == 33
    assert all(bool(line["insights"]) != bool(line["note"]) for line in lines)
    assert "sleep_duration:weekend:weekday" in result.stdout


def test_files_are_mined_and_summarised_without_the_platform(path):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "pandas", "pyarrow", "sklearn", "sqlalchemy"]))
import tendsto
assert tendsto.insights({str(path)!r})[0].insights and tendsto.summarize({str(path)!r})[0].summaries
"""
    subprocess.run([sys.executable, "-c", script], check=True)
