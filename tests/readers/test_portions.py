"""Reading a few people at a time gives what reading everything at once does."""

import zipfile
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tendsto.errors import InputError
from tendsto.readers import read, to_table
from tendsto.readers.days import spool
from tendsto.readers.files import batches
from tendsto.readers.portions import read_in_portions
from tendsto.simulation import simulate_people

EXPORTS = sorted(Path(__file__).with_name("exports").glob("*/input"))


@pytest.fixture(autouse=True)
def _everything_is_large(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CELLS", 400)
    monkeypatch.setattr(batches, "BATCH_BYTES", 3000)
    monkeypatch.setattr(spool, "PORTION_CELLS", 400)
    monkeypatch.setattr(spool, "_GROUP_PEOPLE", 2)
    monkeypatch.setattr(spool, "_MEMORY_BYTES", 1000)


@pytest.fixture(scope="module")
def days():
    measures = "steps", "weight", "mood"
    return to_table(simulate_people(12, 30, measures=measures)).sample(
        fraction=1, shuffle=True, seed=0
    )


@pytest.fixture
def agrees(catalog, tmp_path):
    def compare(*paths):
        whole, notes = read(paths), []
        portions = list(read_in_portions(paths, catalog, tmp_path, notes.append))
        assert sum(it.people for it in portions) == whole.people
        found = to_table(history for it in portions for history in it.histories())
        expected = to_table(whole.histories())
        assert_frame_equal(found, expected, check_row_order=False, check_column_order=False)
        assert notes[0].splitlines()[0].split(": ")[:2] == whole.notes[0].split(": ")[:2]
        return len(portions)

    return compare


def test_shuffled_tables_are_joined_by_person(days, agrees, tmp_path):
    days.drop("weight").write_parquet(first := tmp_path / "a.parquet")
    later = days.select(
        pl.col("user_id") + " ", "date", pl.col("mood") / 2, "weight", note=pl.lit('two\n"lines"')
    )
    later.write_csv(second := tmp_path / "b.csv", separator=";", decimal_comma=True)
    with zipfile.ZipFile(packed := tmp_path / "b.zip", "w") as archive:
        archive.write(second, "b.csv")
    assert agrees(first, second) > 3
    assert agrees(packed, first) > 3


def test_a_folder_with_a_file_for_each_person(days, agrees, tmp_path):
    (folder := tmp_path / "people").mkdir()
    for (user_id,), own in days.group_by("user_id"):
        own.write_parquet(folder / f"{user_id}.parquet")
    assert agrees(folder) > 3


def test_tables_that_cannot_be_divided(days, agrees, tmp_path):
    table = days.select("user_id", pl.col("date", "weight").cast(pl.String))
    header, _, body = table.write_csv().partition("\n")
    numbered = (
        table.unique("date").drop("user_id").with_row_index("id").with_columns(x=pl.lit("x" * 200))
    )
    for text in (
        f"{header}\n,,lb\n{body}".encode(),
        f"A title\n{header}\n{body}".encode(),
        f"{header}\n{body}Zo\xeb,2026-01-01,70\n".encode("cp1252"),
        f"{header}\n{body}".encode("utf-16"),
        numbered.write_csv().encode(),
    ):
        (file := tmp_path / "days.csv").write_bytes(text)
        agrees(file)


@pytest.mark.parametrize("export", EXPORTS[::4], ids=lambda it: it.parent.name)
def test_exports(export, agrees):
    agrees(export)


@pytest.mark.parametrize("wrong", ["a,2026-01-01,heavy", "a,2026-01-01,70,71", ",2026-01-01,70"])
def test_an_error_names_the_row_of_the_file(days, catalog, tmp_path, wrong):
    text = days.select("user_id", "date", "weight").write_csv()
    (file := tmp_path / "days.csv").write_text(f"{text}{wrong}\n")
    with pytest.raises(InputError, match=f"row {days.height + 2}: "):
        list(read_in_portions([file], catalog, tmp_path, print))


def test_ids_that_look_alike_are_kept_apart_with_a_note():
    ids = ["Zoe\u0308", "Zo\xeb", "Zo\xeb "]
    reading = read(pl.DataFrame({"user_id": ids, "date": "2026-01-01", "steps": 5000}))
    assert sorted(reading.table["user_id"]) == ids
    assert reading.notes[-1].endswith("kept as other people (2)")
