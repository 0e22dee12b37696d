"""A person's own measures and events, and the everyday words that are also the catalogue's."""

import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from polars.testing import assert_frame_equal

import tendsto
from tendsto.catalog import OwnMeasure
from tendsto.errors import InputError
from tendsto.readers import read
from tendsto_cli.main import main

DAYS = [date(2026, 1, 1) + timedelta(day) for day in range(120)]


@pytest.fixture(scope="module")
def diary():
    random = np.random.default_rng(0)
    weekend = np.array([day.weekday() > 4 for day in DAYS])
    return pl.DataFrame(
        {
            "Date": DAYS,
            "Steps": random.integers(4000, 12000, 120),
            "Weight": random.normal(70, 1, 120).round(1),
            "Piano practice (min)": (random.normal(30, 8, 120) + 45 * weekend).round().clip(0),
            "Sauna?": np.where(random.random(120) < 0.3, "Yes", "No"),
        }
    )


def column(name, *cells):
    rows = "".join(f'2026-01-{10 + n},900,"{cell}"\n' for n, cell in enumerate(cells))
    return f'date,steps,"{name}"\n{rows}'


def test_what_measures_nothing_is_left_out_and_named(diary, save):
    day = pl.col("Date").dt
    others = {
        "#": (pl.int_range(120), "it numbers the rows"),
        "Eintrag": (pl.int_range(120, 0, -1), "it numbers the rows"),
        "Year": (day.year(), "it is part of the date"),
        "KW": (day.week(), "it is part of the date"),
        "Wochentag": (day.weekday() - 1, "it is part of the date"),
        "is_weekend": (day.weekday() > 5, "it is part of the date"),
        "Latitude": (52 + pl.col("Steps").reverse() / 1e6, "it is a coordinate"),
        "DeviceID": (pl.col("Steps").reverse(), "it is an id"),
        "Scale": ((pl.col("Weight") * 2.2046).round(1), "it copies Weight"),
        "Piano": (pl.col("Piano practice (min)"), "it copies Piano practice (min)"),
        "Sweat": (pl.col("Sauna?") == "Yes", "it copies Sauna?"),
        "Height": (pl.lit(181), "it never changes"),
        "Logged": (pl.lit(True), "it never changes"),
    }
    whole = diary.with_columns(**{name: it for name, (it, _) in others.items()})
    for source in (
        whole,
        save(whole.write_csv()),
        save(whole.write_csv(separator=";", decimal_comma=True), "de.csv"),
    ):
        reading = read(source)
        assert reading.measures == ("steps", "weight", "own:piano_practice")
        assert reading.events == ("sauna",)
        assert reading.own == {"me": {"own:piano_practice": OwnMeasure(unit="minutes")}}
        for name, (_, why) in others.items():
            assert f"  column {name} left out, as {why} (120)" in reading.notes


@pytest.mark.parametrize(
    ("name", "cells", "expected", "about"),
    [
        ("Focus (1-10)", (7, 0), {"own:focus": [7, 0]}, OwnMeasure()),
        ("Focus (morning)", (7, 3), {"own:focus_morning": [7, 3]}, OwnMeasure("focus (morning)")),
        (
            "TV time",
            ("1h 30m", "20 min"),
            {"own:tv_time": [90, 20]},
            OwnMeasure("TV time", "minutes"),
        ),
        ("Work (h:mm)", ("7:30", "8:00"), {"own:work": [450, 480]}, OwnMeasure(unit="minutes")),
        ("Reading (pages)", (12, 1), {"own:reading": [12, 1]}, OwnMeasure(unit="pages")),
        ("own:Tea (cups)", (2, 0), {"own:tea": [2, 0]}, OwnMeasure(unit="cups")),
        ("Coffee", (2, 0), {"own:coffee": [2, 0], "event:coffee": [1]}, OwnMeasure()),
        ("Water", (6, 8), {"own:water": [6, 8]}, OwnMeasure()),
        ("Water (glasses)", (6, 8), {"own:water": [6, 8]}, OwnMeasure(unit="glasses")),
        ("Screen time", (3.5, 2), {"own:screen_time": [3.5, 2]}, OwnMeasure()),
        ("Energy", (2100, 90, 1900), {"own:energy": [2100, 90, 1900]}, OwnMeasure()),
        ("Energy (kJ)", (80, 90), {"own:energy": [80, 90]}, OwnMeasure(unit="kJ")),
        ("FOCUS", (7, "inf", 3), {"own:focus": [7, 3]}, OwnMeasure()),
        ("BP", ("ok", "high"), {}, None),
        ("Period", ("Heavy", "spotting", "light"), {"event:period": [1, 1]}, None),
        ("Shift", ("night", "day", "off"), {"event:day_off": [1], "event:night_shift": [1]}, None),
        ("Cycle phase", ("luteal", "luteal"), {"event:luteal_phase": [1, 1]}, None),
        ("Last coffee", ("14:30", "09:00"), {}, None),
        ("Steps (1000s)", (8, 9), {}, None),
        ("Stress", ("low", "high"), {}, None),
        ("Awake time", ("06:30", "07:10"), {}, None),
        ("Coffee", (1, 0), {"event:coffee": [1]}, None),
        ("Caffeine", ("yes", "no"), {"event:coffee": [1]}, None),
        ("Alcohol", (0, 1), {"event:alcohol": [1]}, None),
        ("Pain", (0, 1), {"event:pain": [1]}, None),
        ("WFH (y/n)", ("y", "n"), {"event:work_from_home": [1]}, None),
        ("Alcohol", (0, 3), {"alcohol": [0, 3], "event:alcohol": [1]}, None),
        ("Alcohol (drinks)", (0, 1), {"alcohol": [0, 1], "event:alcohol": [1]}, None),
        ("Caffeine", (95, 0), {"caffeine": [95, 0], "event:coffee": [1]}, None),
        ("Pain (0-10)", (0, 1), {"pain": [0, 1]}, None),
        ("Stress level", (3, 7), {"stress": [3, 7]}, None),
        ("Stress level", (23, 47), {"stress_level": [23, 47]}, None),
        ("Sleep quality", ("74%", "81%"), {"sleep_score": [74, 81]}, None),
        ("Water", ("1,500", "900"), {"water": [1500, 900]}, None),
        ("Water (oz)", (64, 32), {"water": [1892.71, 946.35]}, None),
        ("Screen time (h)", (3.5, 2), {"screen_time": [210, 120]}, None),
        ("Glucose (mmol/L)", (5, 6), {"blood_glucose": [90.08, 108.09]}, None),
        ("SpO2", (0.97, 0.95), {"blood_oxygen": [97, 95]}, None),
        ("Temperature deviation (°F)", (0.9, -0.9), {"temperature_deviation": [0.5, -0.5]}, None),
        ("Deep sleep %", (21, 18), {"own:deep_sleep": [21, 18]}, OwnMeasure(unit="%")),
        (
            "Blood pressure",
            ("121/78", ""),
            {"systolic_pressure": [121], "diastolic_pressure": [78]},
            None,
        ),
    ],
)
def test_a_column_is_what_its_name_and_its_values_say(name, cells, expected, about, save, values):
    found = values(path := save(column(name, *cells)))
    assert {it: [*days.values()] for it, days in found.items() if it != "steps"} == expected
    assert [*read(path).own.get("me", {}).values()] == ([about] if about else [])
    assert expected or name in "".join(read(path).notes[1:])


def test_only_the_numbers_of_tendsto_s_own_tables_are_taken_as_they_are(save):
    frame = pl.DataFrame(
        {"user_id": "ana", "date": DAYS[:2], "water": 8.0, "alcohol": [True, False]}
    )
    long = "user_id,date,measure,value\nana,2026-01-05,water,8\nana,2026-01-05,alcohol,yes\n"
    for reading in (read(frame), read(save(long))):
        assert (reading.measures, reading.events) == (("water",), ("alcohol",))


def test_an_own_column_that_cannot_be_read_does_not_stop_the_table(save):
    reading = read(save(column("pages", 12, 30, "forgot")))
    assert reading.measures == ("steps",)
    assert "row 4: 'forgot'" in reading.notes[1]


def test_logs_and_exports_have_no_own_measures(save, tmp_path):
    meals = "date,meal,calories in,sugar\n2026-01-05,lunch,700,20\n2026-01-05,tea,300,35\n"
    lifts = "date,lift,weight,reps\n2026-01-05,squat,60,8\n"
    assert read(save(meals)).measures == ("calorie_intake",)
    assert read(save(lifts), rows="days").measures == ("weight",)
    with pytest.raises(InputError, match="no column is a measure"):
        read(save("date,activity,distance covered,effort\n2026-01-05,Run,5,7\n"))
    save("date,value\n2026-01-05,900\n", "export/aggregates_steps.csv")
    height = save("Date,Height (m)\n2026-01-05,1.81\n", "export/height.csv")
    assert read(tmp_path / "export").measures == ("steps",)
    assert read(height).measures == ("own:height",)


LONG = """user_id,date,measure,value,unit,label,better
ana,2026-01-05,own:Practice,30,min,=piano,Higher
ana,2026-01-06,own:practice,1.5,h,,
ben,2026-01-05,own:practice,3,pieces,,lower
ben,2026-01-05,own:focus,7,,,
ben,2026-01-05,floors,12,,,
"""


def test_each_person_describes_their_own_in_a_long_table_and_it_reads_back(save):
    reading = read(path := save(LONG))
    assert reading.table["own:practice"].to_list() == [30, 90, 3]
    assert reading.own == {
        "ana": {"own:practice": OwnMeasure("=piano", "minutes", "higher")},
        "ben": {"own:practice": OwnMeasure(None, "pieces", "lower")},
    }
    assert "  unused: floors" in reading.notes
    printed = CliRunner().invoke(main, ["read", str(path)]).stdout
    assert "ana,2026-01-05,own:practice,30,minutes,'=piano,higher" in printed
    again = read(save(printed, "again.csv"))
    assert again.own == reading.own
    assert_frame_equal(again.table, reading.table)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Higher", "up", "row 2: .*better is higher, lower or neither"),
        ("1.5,h", "1.5,kg", "'kg' is not a unit of own:practice"),
        ("own:focus", "own:", "row 5: the name of an own measure"),
    ],
)
def test_a_wrong_description_is_refused(old, new, message, save):
    with pytest.raises(InputError, match=message):
        read(save(LONG.replace(old, new)))


def test_two_files_must_agree_on_a_unit(save):
    paths = [
        save(f"date,piano ({it})\n2026-01-0{n},2\n", f"{it}.csv")
        for n, it in ((1, "h"), (2, "min"))
    ]
    with pytest.raises(InputError, match="own:piano is given in hours and in minutes"):
        read(paths)


def test_an_own_measure_is_spoken_of_in_its_unit(diary, save, tmp_path):
    path, report = str(save(diary.write_csv())), tmp_path / "report.html"
    asked = ["--measure", "piano practice", "--driver", "weekend"]
    [found] = tendsto.insights(diary)
    [replies] = tendsto.ask(diary, measure="Piano practice", driver="weekend")
    [summaries] = tendsto.summarize(diary, None)
    texts = [found.insights[0].text, replies.answers[0].text]
    texts.append(next(it.text for it in summaries.summaries if "piano" in it.text))
    for command in (["insights"], ["ask", *asked], ["summaries", "--all"]):
        line = json.loads(CliRunner().invoke(main, [*command, path, "--json"]).stdout)
        said = next(line[key] for key in ("insights", "answers", "summaries") if key in line)
        texts.append(next(it["text"] for it in said if "piano" in it["text"]))
    assert texts[:3] == texts[3:]
    assert all("piano practice" in text and " min" in text for text in texts)
    CliRunner().invoke(main, ["report", path, "--html", str(report)])
    assert "7 minutes to 1 h 34 min" in report.read_text()
