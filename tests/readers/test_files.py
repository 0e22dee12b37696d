import zipfile

import openpyxl
import pytest

from tendsto.errors import InputError, LimitError
from tendsto.readers import read
from tendsto.readers.files import download

TABLE = "date,steps\n2026-01-05,900\n"


@pytest.fixture
def pack(tmp_path):
    def pack(members):
        with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return tmp_path / "a.zip"

    return pack


def test_a_zip_is_read_in_place_without_its_litter(pack, tmp_path):
    reading = read(pack({"a/days.csv": TABLE, "__MACOSX/a/days.csv": TABLE + "x", "b.txt": "Hi"}))
    assert reading.table["steps"].to_list() == [900]
    assert "passed over b.txt" in reading.notes[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


def test_a_bad_table_in_a_zip_is_an_error(pack):
    with pytest.raises(InputError, match=r"a\.zip/b\.csv, row 3"):
        read(pack({"a.csv": TABLE, "b.csv": TABLE + "2026-01-06,many\n"}))


def test_a_zip_past_the_limits_is_refused(pack, monkeypatch):
    with pytest.raises(LimitError, match="300 times"):
        read(pack({"a.csv": bytes(70 << 20)}))
    monkeypatch.setattr(download, "MAX_FILES", 2)
    with pytest.raises(LimitError, match="2 files"):
        read(pack(dict.fromkeys("abc", TABLE)))


def test_a_missing_or_unfinished_download_is_named(pack, save, tmp_path):
    with pytest.raises(InputError, match="holds no files"):
        read(tmp_path)
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        read(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="damaged or incomplete"):
        read(save(pack({"a.csv": TABLE}).read_bytes()[:-30]))


def test_a_sheet_with_a_far_cell_is_refused_before_it_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ100000"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(LimitError, match="cells"):
        read(tmp_path / "far.xlsx")
