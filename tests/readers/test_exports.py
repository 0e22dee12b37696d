"""Every sample export gives the daily values listed beside it. All their values are invented."""

import shutil
from pathlib import Path

import polars as pl
import pytest

from tendsto.readers import read

CASES = sorted((Path(__file__).parent / "exports").iterdir())


@pytest.mark.parametrize("packing", ["folder", "zip", "files"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_an_export_gives_its_daily_values(case, packing, tmp_path):
    source = case / "input"
    files = sorted(path for path in source.rglob("*") if path.is_file())
    if packing == "files":
        source = files
    elif packing == "zip" and files[0].suffix != ".zip":
        source = shutil.make_archive(tmp_path / "download", "zip", source)
    days = {row["date"]: row for row in read(source).table.iter_rows(named=True)}
    for day, measure, value in pl.read_csv(case / "expected.csv", try_parse_dates=True).iter_rows():
        expected = None if value is None else pytest.approx(value, abs=0.01)
        found = days.get(day, {}).get(measure)
        assert (None if found is False else found) == expected, (day, measure)
