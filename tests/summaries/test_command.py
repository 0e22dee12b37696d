import json

import pytest
from click.testing import CliRunner

import tendsto
from tendsto.readers import to_table
from tendsto.simulation import simulate_people
from tendsto_cli.main import main
from tests.support.reports import sentences_in


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("summaries") / "people.parquet"
    to_table(simulate_people(12, 60, measures=("steps", "mood"), events=False)).write_parquet(path)
    return path


def run(*arguments):
    return CliRunner().invoke(main, ["summaries", *map(str, arguments)])


def test_the_command_and_the_call_agree(table):
    result = run(table, "--json", "--all", "--goal", "steps>=8000", "--first-day", "sunday")
    expected = tendsto.summarize(table, None, goals=["steps>=8000"], first_day="sunday")
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        person.to_dict() for person in expected
    ]
    assert len(expected) == 12


def test_a_digest_with_its_report(table, tmp_path):
    result = run(
        table,
        "--user",
        "person-2",
        "--goal",
        "steps>=8000",
        "--top",
        2,
        "--html",
        tmp_path / "report.html",
    )
    sentences = [line.removeprefix("  - ") for line in result.stdout.splitlines() if "- " in line]
    assert len(sentences) == 2
    assert sentences_in(tmp_path / "report.html") == sentences


def test_the_neural_generator_says_the_same_and_reports_its_fallbacks(table):
    result = run(table, "--generator", "neural")
    assert result.stdout == run(table).stdout
    assert "passed the check" in result.stderr


def test_a_group(table):
    line = json.loads(run(table, "--group", "--json").stdout)
    assert [summary["type"] for summary in line["summaries"]] == ["group", "group"]
    assert "person-" not in str(line)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--goal", "steps"], "steps>=8000"),
        (["--first-day", "noon"], "monday"),
        (["--group", "--user", "person-1"], "--group"),
        (["--generator", "neural", "--model", "."], "not a model folder"),
    ],
)
def test_bad_options_exit_with_2(table, options, cause):
    result = run(table, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
