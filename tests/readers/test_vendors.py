"""What whole downloads hold beyond the samples."""

import json

import polars as pl
import pytest

from tendsto.readers import read


def test_a_whole_takeout(save, values, tmp_path):
    def series(kind, *entries):
        rows = [e if isinstance(e, dict) else {"dateTime": e[0], "value": e[1]} for e in entries]
        save(json.dumps(rows), f"Fitbit/Global Export Data/{kind}-2026-01-01.json")

    fifth, sixth = "01/05/26 00:00:00", "01/06/26 00:00:00"
    series("steps", ("01/06/26 03:00:00", "900"), ("01/06/26 18:00:00", "12"))
    series("distance", ("01/06/26 03:00:00", "70000"))
    series("calories", (fifth, "1900.5"), (sixth, "1500"))
    series("very_active_minutes", (fifth, "10"), (sixth, "0"))
    series("moderately_active_minutes", (fifth, "5"), (sixth, "0"))
    series("heart_rate", (fifth, {"bpm": 70}))
    series("weight", {"logId": 1, "weight": 154.3, "bmi": 23, "fat": 24.5, "date": "01/06/26"})
    series("time_in_heart_rate_zones", (fifth, {"valuesInZones": {"BELOW": 900, "IN_1": 45}}))
    series("demographic_vo2_max", (fifth, {"filteredDemographicVO2Max": 44.5}))
    glass = {"date": "01/05/26", "waterAmount": 8.0, "measurementUnit": "FL_OZ"}
    series("water_logs", glass | {"id": 1}, glass | {"id": 2})
    series("exercise", {"activityName": "Outdoor Bike", "startTime": "01/06/26 02:00:00"})
    save("id,timezone\nX,America/Denver\n", "Fitbit/Your Profile/Profile.csv")
    save("timestamp,rmssd,nremhr,entropy\n2026-01-06T00:00:00,41,55,2\n", "Fitbit/HRV/daily.csv")
    save("timestamp,rmssd,coverage\n2026-01-05T23:00:00,99,1\n", "Fitbit/HRV/details.csv")
    save('Read "this, first\n"a"b,c\n', "Fitbit/README.txt")
    save("date,mood\n2026-01-05,4\n", "my mood.csv")
    assert values(tmp_path) == {
        "steps": {"01-05": 900},
        "distance": {"01-05": 0.7},
        "active_minutes": {"01-05": 15},
        "calories_burned": {"01-05": 1900.5},
        "hrv": {"01-06": 41},
        "weight": {"01-06": 69.99},
        "mood": {"01-05": 4},
        "wear_time": {"01-05": 945},
        "vo2_max": {"01-05": 44.5},
        "water": {"01-05": 473.18},
        "body_fat": {"01-06": 24.5},
        "event:bike": {"01-05": 1},
    }


def test_a_takeout_without_a_profile_finds_the_night(save, values):
    hours = [f"01/05/26 {h}:00:00" for h in range(15, 24)] + [
        f"01/06/26 0{h}:00:00" for h in range(8)
    ]
    path = save(
        json.dumps([{"dateTime": h, "value": "100"} for h in hours]), "steps-2026-01-01.json"
    )
    assert values(path) == {"steps": {"01-05": 1700}}
    assert "UTC-8; pass --time-zone" in read(path).notes[1]


def test_the_dashboard_tells_its_date_order_and_food_totals(save, values):
    path = save(
        'Foods\nDate,Calories In\n"01-04-2026","1,850"\n"02-04-2026","0"\n\n'
        "Sleep\nStart Time,End Time,Minutes Asleep\n"
        '"01-04-2026 11:00PM","02-04-2026 7:00AM","430"\n\n'
        'Food Log 20260401\nMeal,Food,Calories\nLunch\n"","Protein","120"\n\n'
        'Daily Totals\n"","Calories","1,850"\n"","Protein","80 g"\n'
    )
    found = values(path)
    assert found["calorie_intake"] == {"04-01": 1850}
    assert found["protein"] == {"04-01": 80}
    assert found["sleep_duration"] == {"04-02": 430}


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "Cycle start time,Question text,Answered yes\n"
            "2026-01-06 00:40:00,Have any alcoholic drinks?,true\n"
            "2026-01-06 23:10:00,Have any alcoholic drinks?,false\n"
            "2026-01-06 23:10:00,Consumed caffeine?,true\n",
            {"event:alcohol": {"01-05": 1}, "event:coffee": {"01-06": 1}},
        ),
        (
            "Workout start time,Activity name,Energy burned (cal)\n2026-01-05 18:00,Running,300\n",
            {"event:run": {"01-05": 1}},
        ),
        (
            "id,start_day,tag_type_code,custom_name\n"
            "a,2026-01-05,tag_generic_caffeine,\nb,2026-01-06,custom,Sauna\n",
            {"event:coffee": {"01-05": 1}, "event:sauna": {"01-06": 1}},
        ),
        (
            "day,activity,distance,intensity,start_datetime\n2026-01-05,cycling,90,easy,x\n",
            {"event:bike": {"01-05": 1}},
        ),
        (
            'Date,Exercise,Exercise Calories,Steps\n2026-01-05,"Walking, 3.5 mph",170,\n'
            "2026-01-06,MFP iOS calorie adjustment,14,1829\n",
            {"event:walk": {"01-05": 1}},
        ),
        (
            "Day,Food Name,Energy (kcal)\n2026-01-05,Egg,80\n2026-01-05,Egg,80\n",
            {"calorie_intake": {"01-05": 160}},
        ),
        (
            "Date,Group,Energy (kcal),Completed\n"
            "2026-01-05,Lunch,700,\n2026-01-05,Total,700,true\n",
            {"calorie_intake": {"01-05": 700}},
        ),
        (
            "Day,Metric,Unit,Amount\n2026-01-05,Weight,lbs,154.3\n"
            "2026-01-05,Sleep (Oura),hr,7\n2026-01-05,Sleep (Garmin),hr,7.5\n",
            {"sleep_duration": {"01-05": 420}, "weight": {"01-05": 69.99}},
        ),
    ],
)
def test_the_other_tables_of_an_export(table, expected, save, values):
    assert values(save(table)) == expected


def test_a_weight_without_a_unit_is_not_taken_for_kilograms(save, tmp_path):
    save("Date,Meal,Calories\n2026-01-05,Lunch,700\n", "Nutrition-Summary.csv")
    save("Date,Weight\n2026-01-05,177\n", "Measurement-Summary-2026.csv")
    reading = read(tmp_path)
    assert reading.measures == ("calorie_intake",)
    assert any("rename it Weight (kg)" in note for note in reading.notes)


def test_the_fitabase_study(shared):
    reading = read(shared / "data/fitbit")
    assert reading.people == 33
    assert reading.table.row(0)[2:] == (13162, 8.5, 25 + 13, 728, 1985, 327, 346 - 327)
    assert reading.table["sleep_duration"].count() == 410  # Three of its 413 rows are repeats.
    assert reading.table["sleep_duration"].max() == 796
    assert reading.table["sedentary_minutes"].max() < 1440


def test_lifesnaps(shared):
    reading = read(shared / "data/lifesnaps/daily.csv")
    first = reading.table.row(0, named=True)
    assert (first["sleep_duration"], first["event:walk"]) == (445, True)
    assert first["distance"] == pytest.approx(6.5175)
    assert "sleep_latency" not in reading.measures
    assert (first["wear_time"], first["awake_time"], first["mood"]) == (83 + 1349, 76, None)
    assert (first["stress_management_score"], first["breathing_rate"]) == (78, 14.8)
    second = reading.table.row(1, named=True)  # Happy once and tired once, outdoors and at work.
    assert (second["mood"], second["event:outdoors"], second["event:work_or_school"]) == (3.5, 1, 1)
    assert "  activity left out on days worn for under 600 minutes" in "\n".join(reading.notes)
    unworn = reading.table.filter(pl.col("steps").is_null())
    activity = unworn["distance", "active_minutes", "sedentary_minutes", "calories_burned"]
    assert unworn.height > 0
    assert activity.count().row(0) == (0, 0, 0, 0)


def test_oura_trends_with_few_columns_are_still_in_seconds(save, values):
    path = save("date,Total Sleep Duration,Sleep Latency\n2026-01-05,25200,240\n")
    assert values(path) == {"sleep_duration": {"01-05": 420}, "sleep_latency": {"01-05": 4}}
