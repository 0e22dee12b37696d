import csv
import io
import json
from datetime import date, time, timedelta

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tendsto.catalog import load_catalog
from tendsto.errors import InputError
from tendsto.readers import read, read_rows

HEADER = ["user_id", "date", "steps", "weight", "sleep_duration", "bedtime", "events"]
CLEAN = """user_id,date,steps,weight,sleep_duration,bedtime,events
007,2026-01-12,8210,70.5,450,23:40,bike|café
007,2026-01-13,12000,,425,00:10,
"""
EXPECTED = pl.DataFrame(
    {
        "user_id": "007",
        "date": [date(2026, 1, 12), date(2026, 1, 13)],
        "steps": [8210.0, 12000.0],
        "sleep_duration": [450.0, 425.0],
        "bedtime": [1420.0, 10.0],
        "weight": [70.5, None],
        "event:bike": [True, False],
        "event:café": [True, False],
    }
)
_, FIRST, SECOND = CLEAN.splitlines(keepends=True)
SEMICOLONS = CLEAN.replace(",", ";").replace("70.5", "70,5")


def respelled(first, second):
    return CLEAN.replace("2026-01-12", first).replace("2026-01-13", second)


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal comma": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("8210", "8.210").replace("12000", "12.000"),
    "thousands commas": CLEAN.replace("8210", '"8,210"').replace("12000", '"12,000"'),
    "thousands spaces": CLEAN.replace("12000", "12\u202f000"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "title": "My diary, 2026\nExported,2026-02-01\n\n" + CLEAN,
    "empty rows": CLEAN + "\n,,,,,,\n  \n",
    "total": CLEAN + ",Total,20210,,,,\n",
    "letter case": CLEAN.replace("user_id,date,steps", "User ID,DATE ,Step Count"),
    "n/a": CLEAN.replace("12000,,", "12000,N/A,"),
    "unsorted and repeated": ",".join(HEADER) + "\n" + SECOND + FIRST + SECOND,
    "appended twice": CLEAN + CLEAN,
    "day first": respelled("12/01/2026", "13/01/2026"),
    "month first": respelled("1/12/26", "1/13/26"),
    "year first": respelled("26-01-12", "26-01-13"),
    "dots": respelled("12.01.2026", "13.01.2026"),
    "words": respelled("12 Jan 2026", '"Tuesday, January 13, 2026"'),
    "serial": respelled("46034", "46035.5"),
    "unix": respelled("1768176000000", "1768262400"),
    "offsets": respelled("2026-01-12T23:30:00-08:00", "2026-01-13 00:30:00 +0900"),
    "durations": CLEAN.replace(",450,", ",7:30,").replace(",425,", ",7h 05m,"),
    "twelve hours": CLEAN.replace("23:40", "11:40 PM").replace("00:10", "12:10 am"),
    "unit in header": CLEAN.replace("weight", "Weight (g)").replace("70.5", "70500"),
    "unit in cell": CLEAN.replace("70.5", "70500 g"),
    "row of units": CLEAN.replace("70.5", "70500").replace("events\n", "events\n,,,g,min,,\n"),
    "json lines": "\n".join(map(json.dumps, csv.DictReader(io.StringIO(CLEAN)))),
    "long": "user_id,date,measure,value\n007,2026-01-12,steps,8210\n007,2026-01-12,weight,70.5\n"
    "007,2026-01-13,Steps,12000\n007,2026-01-12,sleep_duration,450\n007,2026-01-13,sleep,7:05\n"
    "007,2026-01-12,bedtime,23:40\n007,2026-01-13,bedtime,00:10\n007,2026-01-12,event:cycling,1\n"
    "007,2026-01-12,event:café,1\n007,2026-01-13,event:bike,0\n007,2026-01-12,steps,8210\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it_reads_like_a_clean_one(form, save):
    assert_frame_equal(read(save(SAVED[form])).table, EXPECTED)


def test_a_workbook_keeps_its_dates_times_and_durations(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    night = timedelta(minutes=450)
    sheet.append(HEADER)
    sheet.append(["007", date(2026, 1, 12), 8210, 70.5, night, time(23, 40), "bike|café"])
    sheet.append(["007", date(2026, 1, 13), 12000, None, 425, time(0, 10)])
    book.save(tmp_path / "diary")
    assert_frame_equal(read(tmp_path / "diary").table, EXPECTED)


def test_frames_and_parquet_read_alike_and_are_left_as_they_were(tmp_path):
    EXPECTED.write_parquet(path := tmp_path / "days[1].parquet")
    frame, pandas = EXPECTED.clone(), EXPECTED.to_pandas()
    indexed = pandas.set_index(["user_id", "date"])
    zoned = pandas.assign(date=pandas["date"].dt.tz_localize("Asia/Tokyo"))
    for source in (path, frame, frame.lazy(), pandas, indexed, zoned, pandas.convert_dtypes()):
        assert_frame_equal(read(source).table, EXPECTED)
    assert_frame_equal(frame, EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date,steps\n01/02/2026,5\n02/02/2026,6\n", r"row 2: '01/02/2026'.*--date-order dmy"),
        ("date,steps\n13/02/2026,5\n14/02/2026,5\n02/15/2026,6\n", r"row 4: '02/15/2026'"),
        ("date,steps\n2026-01-01,5\n\n2026-02-30,6\n", r"row 4: '2026-02-30'.*not a date"),
        ("date,steps\nJanuary 2026,5\n", "not a date"),
        ("Title\n\ndate,steps\n2026-01-01,lots\n", r"row 4: 'lots' in column 'steps' is not a n"),
        ("date,measure,value\n2026-01-01,mood,3\n2026-01-01,steps,x\n", "row 3: 'x'"),
        ("date,steps\n2026-01-01,8,210\n", "row 2: 3 cells under 2"),
        ('date,steps\n2026-01-01,"8210\n2026-01-02,5\n', "row 2: a quote"),
        ('date,distance (m)\n2026-01-01,"6,517"\n', "--decimal"),
        ("date,weight\n2026-01-01,70 km\n", "row 2.*'km' is not a unit of weight"),
        ("date,bedtime\n2026-01-01,23.30\n", "not a time such as 23:40"),
        ("date,steps\n2026-01-01T23:30:00Z,5\n", "UTC.*--time-zone"),
        ("date,steps\n2026-01-01,5\n0206-01-02,5\n", "row 3.*far from any likely date"),
        ("date,steps\n1970-01-01,5\n2026-01-01,5\n2026-01-02,5\n", "row 2.*far from"),
        ("date,steps\n2026-01-01,5\n2026-01-02,5\n2096-01-03,5\n", "row 4.*far from"),
        ("user_id,date,steps\nana,2026-01-01,5\n,2026-01-02,5\n", "row 3: no person"),
        ("when,steps\n2026-01-01,5\n", "no column is named date"),
        ("date,note\n2026-01-01,fine\n", r"no column is a measure.*\[measures.NAME\]"),
        ("date,sleep\n2026-01-01,7.5\n", r"7.5 are outside 30 to 1,200 minutes.*\(UNIT\)"),
        ("date,steps\n", "no days"),
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\x00\x01\x02", "neither a table nor an export"),
        ('{"date": "2026-01-01", "event": "\\ud83d"}', "half of a character"),
        (b"PAR1 cut short", "damaged"),
        ('{"date": "2026-01-01", "steps": 5}\n{"date"\n', "row 2: not a JSON object"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(content, message, save):
    with pytest.raises(InputError, match=f"(?s)table.csv.*{message}"):
        read(save(content))


def test_options_settle_what_the_file_leaves_open(save, values):
    path = save('date,distance (m)\n01/02/2026,"6,517"\n')
    assert values(path, date_order="mdy", decimal="point") == {"distance": {"01-02": 6.52}}
    assert values(path, date_order="dmy", decimal="comma") == {"distance": {"02-01": 0.01}}
    path = save("date,steps\n2026-03-28T22:30:00Z,1\n2026-03-29T22:30:00Z,2\n")
    assert values(path, time_zone="Europe/Berlin") == {"steps": {"03-28": 1, "03-30": 2}}


def test_several_rows_of_a_day_follow_the_catalogue(save, values):
    path = save(
        "date,calories in,weight,bedtime\n"
        "2026-01-01,500,70,23:50\n2026-01-01,700,71,00:20\n2026-01-01,0,0,\n2026-01-02,0,9000,\n"
    )
    assert values(path) == {
        "calorie_intake": {"01-01": 1200},
        "bedtime": {"01-01": 5},
        "weight": {"01-01": 70.5},
    }


def test_an_unworn_day_has_no_activity_but_a_swim_without_steps_stays(save, values):
    path = save(
        "date,steps,active_minutes,sedentary_minutes,mood\n"
        "2026-01-01,0,0,1440,3\n2026-01-02,0,45,,\n2026-01-03,900,0,800,\n"
    )
    assert values(path) == {
        "steps": {"01-03": 900},
        "active_minutes": {"01-02": 45, "01-03": 0},
        "sedentary_minutes": {"01-03": 800},
        "mood": {"01-01": 3},
    }


def test_two_sources_are_never_added(save, values):
    phone = save("date,steps,sleep\n2026-01-01,4000,400\n2026-01-02,900,\n", "phone.csv")
    watch = save("day,steps,sleep\n2026-01-01,6000,420\n2026-01-02,,380\n", "watch.csv")
    assert values([phone, watch]) == {
        "steps": {"01-01": 6000, "01-02": 900},
        "sleep_duration": {"01-01": 400, "01-02": 380},
    }
    assert "  sources differ on steps, and the larger is kept (1)" in read([phone, watch]).notes
    both = save("date,device,steps\n2026-01-01,a,10\n2026-01-01,b,25\n2026-01-01,a,20\n")
    assert values(both, rows="parts") == {"steps": {"01-01": 30}}


def test_an_unused_column_is_listed_and_the_catalogue_adds_measures(save):
    path = save("date,steps,Tea (l),Fat (%),note\n2026-01-01,5,1.5,22,fine\n")
    notes = read(path).notes
    assert "  unused: Fat (%)" in notes
    assert "[measures.NAME]" in notes[-1]
    catalog = load_catalog(save('[measures.tea]\nlabel = "tea"\nunit = "ml"', "own.toml"))
    assert read(path, catalog).table["tea"].to_list() == [pytest.approx(1500)]


def test_a_layout_maps_columns_and_units(save, values):
    layout = save(
        '[diary]\ndate = "Tag"\ndate_order = "dmy"\nevents.bike = "Rad"\n'
        'measures.sleep_duration = { column = ["Tief", "Leicht"], unit = "h" }\n'
        'measures.ambient_temperature = { column = "Zimmer", unit = "°F" }\n',
        "layout.toml",
    )
    path = save("Tag;Tief;Leicht;Zimmer;Rad;steps\n01/02/2026;1,5;6;68;x;700\n")
    assert values(path, layout=layout) == {
        "steps": {"02-01": 700},
        "sleep_duration": {"02-01": 450},
        "ambient_temperature": {"02-01": 20},
        "event:bike": {"02-01": 1},
    }
    with pytest.raises(InputError, match="needs a column 'Leicht'"):
        read(save("Tag;Tief;Zimmer\n01/02/2026;1;68\n"), layout=layout)
    with pytest.raises(InputError, match="no layout in"):
        read(save(CLEAN), layout=layout)
    with pytest.raises(InputError, match="'sleep' is not among the measures"):
        read(path, layout=save('[a]\nmeasures.sleep = "Tief"', "wrong.toml"))


def test_rows_of_any_table_come_as_text_with_their_place(save):
    rows = read_rows(save('Advice\n\ntext;labels\n\n"Walk; often";007\n Rest ;\n'.encode("utf-16")))
    assert rows.frame.rows() == [("Walk; often", "007"), ("Rest", None)]
    assert str(rows.error(1, "no label")).endswith("table.csv, row 6: no label")
    lines = read_rows(save('{"text": "a", "labels": ["x", 1]}\n{"text": 2, "labels": []}\n'))
    assert lines.frame.rows() == [("a", ["x", "1"]), ("2", [])]


@given(
    days=st.dictionaries(
        st.dates(date(2015, 1, 1), date(2026, 1, 1)),
        st.tuples(st.integers(100, 60_000), st.integers(3_000, 12_000)),
        min_size=1,
        max_size=8,
    ),
    separator=st.sampled_from(",;\t"),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    spelling=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%b %d, %Y", "%Y/%m/%d", "%Y%m%d"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_no_spelling_changes_a_value(days, separator, marks, spelling, encoding, tmp_path_factory):
    path, local = tmp_path_factory.getbasetemp() / "spelled.csv", str.maketrans(",.", marks)
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(["Date", "Steps", "Weight"])
        for day, (steps, weight) in days.items():
            numbers = f"{steps:,}".translate(local), f"{weight / 100}".translate(local)
            writer.writerow([day.strftime(spelling), *numbers])
    expected = [("me", day, steps, weight / 100) for day, (steps, weight) in sorted(days.items())]
    assert read(path).table.rows() == expected


@given(
    st.lists(st.sampled_from([*',;"\n\r :.-', "2026-01-01", "7", "é", "event:", "\0"]), max_size=25)
)
def test_any_text_is_read_or_refused_by_name(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_bytes(
        ("date,sleep,bedtime,events\n2026-01-02,400,23:00,\n" + "".join(pieces)).encode()
    )
    try:
        outcome = read(path).notes[0]
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(str(path))


def test_a_day_written_again_for_each_event_counts_once(save, values):
    path = save("date,steps,event\n2026-01-01,8000,bike\n2026-01-01,8000,coffee\n")
    assert values(path)["steps"] == {"01-01": 8000}


def test_a_layout_leaves_out_the_activity_of_part_worn_days(save, values):
    layout = save('[band]\nwear.column = ["calm", "busy"]', "layout.toml")
    path = save("date,steps,rhr,calm,busy\n2026-01-01,900,60,599,\n2026-01-02,950,61,500,100\n")
    assert values(path, layout=layout) == {
        "steps": {"01-02": 950},
        "resting_heart_rate": {"01-01": 60, "01-02": 61},
        "wear_time": {"01-01": 599, "01-02": 600},
    }


@pytest.mark.parametrize(
    "table",
    [
        "date,weight,steps,unit\n2026-01-13,160,900,lb\n2026-01-14,72,,kg\n",
        "date,weight,steps,unit\n2026-01-13,160,,lb\n2026-01-13,,900,count\n2026-01-14,72,,kg\n",
        "date,weight,weight_unit,steps\n2026-01-13,160,lbs,900\n2026-01-14,72,,\n",
        "date,type,value,Units\n2026-01-13,weight,160,lb\n2026-01-13,steps,900,\n"
        "2026-01-14,weight,72,kg\n",
        "date,type,value,unit\n2026-01-13,Weight (lb),160,\n2026-01-13,steps,900,\n"
        "2026-01-14,Weight (Withings),72,\n",
        "date,source,weight,steps\n,,lb,\n2026-01-13,a,160,900\n2026-01-14,b,158.733,\n",
    ],
)
def test_a_unit_counts_wherever_it_stands(table, save, values):
    assert values(save(table)) == {
        "steps": {"01-13": 900},
        "weight": {"01-13": 72.57, "01-14": 72},
    }


def test_a_unit_with_figures_or_a_colon_is_not_dropped(save):
    path = save("date,mood (1-10),steps (1000s),sleep latency (mm:ss)\n2026-01-13,7,8,5:30\n")
    reading = read(path)
    assert reading.measures == ("mood",)
    assert "  unused: steps (1000s), sleep latency (mm:ss)" in reading.notes


@pytest.mark.parametrize(
    ("table", "steps"),
    [
        ("date,source,steps\n01.13.2026,a,5\n01.02.2026,b,6\n", {"01-02": 6, "01-13": 5}),
        ("date,source,steps\n13/01/2026,a,5\n01/02/2026,b,6\n", {"01-13": 5, "02-01": 6}),
        ("date,steps\n01.12.25,5\n01.01.26,6\n", {"12-01": 5, "01-01": 6}),
        ("date,steps\nTue 13/01/2026,5\n", {"01-13": 5}),
        ("date,steps\n2026-01-13,5\n13 Jan 2026,5\n", {"01-13": 5}),
        ("Date (UTC),steps\n2026-01-13 23:00,5\n", {"01-14": 5}),
        ("Date (UTC),device,steps\n2026-01-13 10:00,a,5\n", {"01-13": 5}),
        ("Name,Ana\nExported by,App\n\nDate,Steps\n2026-01-13,5\n", {"01-13": 5}),
        ('# My log\n```json\n{"date": "2026-01-13", "steps": 5}\n```\n', {"01-13": 5}),
    ],
)
def test_each_row_finds_its_day(table, steps, save, values):
    assert values(save(table), time_zone="Asia/Tokyo") == {"steps": steps}


@pytest.mark.parametrize("days", [("01/11/25", "01/12/25", "01/01/26"), ("26.01.12", "26.01.13")])
def test_a_day_and_a_year_of_two_digits_are_not_swapped(days, save):
    with pytest.raises(InputError, match="--date-order dmy or"):
        read(save("date,weight\n" + "".join(f"{day},70\n" for day in days)))


def test_sources_are_told_apart_for_each_person(save):
    path = save(
        "user,date,device,steps\na,2026-01-13,x,10\nb,2026-01-13,y,20\nb,2026-01-13,z,30\n"
        "a,2026-01-13,z,15\na,2026-01-13,x,7\n"
    )
    assert read(path, rows="parts").table["steps"].to_list() == [17, 30]


def test_people_under_an_unknown_heading_are_not_added_up(tmp_path):
    rows = "".join(f"{who},2026-01-0{day},500\n" for day in (1, 2) for who in ("a", "b"))
    (path := tmp_path / "table.csv").write_text(f"employee,date,steps\n{rows}")
    with pytest.raises(InputError, match=r"differ in 'employee'.*user_id"):
        read(path)
    path.write_text(f"part,date,steps\n{rows}")
    assert read(path).table["steps"].to_list() == [1000, 1000]
