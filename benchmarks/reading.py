"""How fast, and in how much memory, files are read.

    python -m benchmarks.reading            # tables: CSV against Polars, and Parquet
    python -m benchmarks.reading apple      # a 1 GB export against healthkit-to-sqlite on PATH
    python -m benchmarks.reading decade     # ten years of Health Connect and of Garmin
    python -m benchmarks.reading samples    # what a request of samples costs

Each job runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from benchmarks.harness import best_seconds, publish
from tendsto.collector import collect_briefly
from tendsto.readers import read, to_table
from tendsto.simulation import MEASURES, simulate_people

DEVICE = (
    'sourceName="{0}" sourceVersion="11.4" device="&lt;&lt;HKDevice: 0x30a708c3d&gt;, name:{0}, '
    'manufacturer:Apple Inc., model:{0}, hardware:{0}6,2, software:11.4&gt;"'
)
MOTION = '>\n  <MetadataEntry key="HKMetadataKeyHeartRateMotionContext" value="0"/>\n </Record>'
# A watch wearer's day: type, device, unit, records, usual value, and how each record ends.
RECORDS = (
    ("HeartRate", "Watch", "count/min", 500, 70, MOTION),
    ("StepCount", "Watch", "count", 110, 70, "/>"),
    ("StepCount", "iPhone", "count", 40, 170, "/>"),
    ("DistanceWalkingRunning", "Watch", "mi", 110, 0.03, "/>"),
    ("DistanceWalkingRunning", "iPhone", "mi", 40, 0.08, "/>"),
    ("ActiveEnergyBurned", "Watch", "Cal", 600, 0.9, "/>"),
    ("BasalEnergyBurned", "Watch", "Cal", 150, 11, "/>"),
    ("AppleExerciseTime", "Watch", "min", 30, 1, "/>"),
    ("WalkingSpeed", "iPhone", "mi/hr", 100, 3, "/>"),
    ("HeartRateVariabilitySDNN", "Watch", "ms", 8, 50, "/>"),
    ("RestingHeartRate", "Watch", "count/min", 1, 58, "/>"),
)
# What that person's app sends of a day, besides a night and a workout, which name the zone.
SENT = (
    ("StepCount", "Watch", "count", 100, 80),
    ("StepCount", "iPhone", "count", 40, 170),
    ("DistanceWalkingRunning", "Watch", "mi", 100, 0.035),
    ("DistanceWalkingRunning", "iPhone", "mi", 40, 0.08),
    ("ActiveEnergyBurned", "Watch", "kcal", 130, 4),
    ("ActiveEnergyBurned", "iPhone", "kcal", 24, 10),
    ("BasalEnergyBurned", "Watch", "kcal", 32, 52),
    ("HeartRateVariabilitySDNN", "Watch", "ms", 8, 50),
    ("RestingHeartRate", "Watch", "count/min", 1, 58),
    ("BodyMass", "Scale", "lb", 1, 160),
)
ZONE = "America/New_York"


def run(*command):
    """The CPU seconds and peak megabytes of a command."""
    # GNU time measures a fresh child; one forked from here would inherit this process's peak.
    timed = ["/usr/bin/time", "-f", "%U %S %M", *map(os.fspath, command)]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return user + system, kilobytes / 1024


def population(people):
    """A year of ten measures for each of `people`, who are copies of a hundred simulated ones."""
    hundred = to_table(simulate_people(100, 365, measures=MEASURES[:10], events=False))
    copies = (
        hundred.with_columns(user_id=pl.format("group-{}-{}", pl.lit(copy), "user_id"))
        for copy in range(-(-people // 100))
    )
    return pl.concat(copies).with_columns(pl.col(pl.Float64).round(2))


def tables(folder, rows=10_000_000):
    days = population(rows // 330).head(rows)
    long = (
        days.head(rows // 8)
        .with_row_index()
        .unpivot(index=["index", "user_id", "date"], variable_name="measure")
    )
    long = long.drop_nulls().sort("index", maintain_order=True).drop("index").head(rows)
    results = []
    for name, table in {"long": long, "wide, 3 measures": days[:, :5]}.items():
        table.write_csv(path := folder / "table.csv")
        theirs = best_seconds(lambda: pl.read_csv(path), 3)
        ours = best_seconds(lambda: read(path), 3)
        times = f"{theirs:.2f} s", f"{ours:.2f} s", f"{ours / theirs:.1f}"
        results.append([name, f"{table.height:,}", *times])
    publish("reading-csv", ["CSV", "Rows", "`polars.read_csv`", "`read`", "Ratio"], results)

    results = []
    job = "import sys, tendsto.readers as r; sum(1 for _ in r.read(sys.argv[1]).histories())"
    for people in (1_000, 10_000):
        population(people).write_parquet(path := folder / "people.parquet")
        seconds, megabytes = run(sys.executable, "-c", job, path)
        results.append([f"{people:,}", f"{seconds:.1f} s", f"{megabytes:.0f} MB"])
    publish("reading-parquet", ["People", "CPU time", "Peak memory"], results)


def write_export(path, size):
    """A zip like Apple's, in which each type's records stand together, of about `size` bytes."""
    rng = np.random.default_rng(0)
    days = round(size / 665_000)
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("apple_health_export/export.xml", "w") as xml,
    ):
        xml.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<HealthData locale="en_US">\n')
        for kind, device, unit, count, usual, ending in RECORDS:
            head = f' <Record type="HKQuantityTypeIdentifier{kind}" {DEVICE.format(device)}'
            for first in range(0, days, 100):
                slots = np.arange(first * count, min(first + 100, days) * count)
                seconds = pl.Series(slots * 86_400 // count + rng.integers(30, size=len(slots)))
                start = pl.lit(datetime.fromisoformat("2021-01-01")) + pl.duration(seconds=seconds)
                start, end = (
                    t.dt.to_string("%F %T -0500") for t in (start, start + timedelta(minutes=1))
                )
                values = pl.Series(rng.uniform(0.7, 1.3, len(slots)) * usual).round(3)
                form = ' unit="{}" creationDate="{}" startDate="{}" endDate="{}" value="{}"'
                line = pl.format(head + form + ending + "\n", pl.lit(unit), end, start, end, values)
                xml.write(pl.select(line.str.join()).item().encode())
        xml.write(b"</HealthData>\n")
    with zipfile.ZipFile(path) as archive:
        return archive.infolist()[0].file_size


def apple(folder):
    size = write_export(path := folder / "export.zip", 1e9)
    ours = run(sys.executable, "-m", "tendsto_cli", "read", path)
    theirs = run("healthkit-to-sqlite", "--silent", path, folder / "health.db")
    rows = [
        [name, f"{seconds:.1f} s", f"{seconds / ours[0]:.1f}", f"{megabytes:.0f} MB"]
        for name, (seconds, megabytes) in {
            "`tendsto read`": ours,
            "`healthkit-to-sqlite`": theirs,
        }.items()
    ]
    publish(
        "reading-apple", [f"{size / 1e9:.2f} GB of XML", "CPU time", "Ratio", "Peak memory"], rows
    )


def write_health_connect(path, days):
    """A watch that writes energy for every minute, and a watch and a phone that count steps."""
    times = "start_time, start_zone_offset, end_time, end_zone_offset, app_info_id, uuid"
    every = f"""
        WITH RECURSIVE
        slot(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM slot WHERE n + 1 < {days} * ?1),
        timed(t) AS (SELECT 1451606400000 + n * 86400000 / ?1 FROM slot)
        SELECT t, 3600, t + ?2 * 60000, 3600, ?3, randomblob(16), ?4 FROM timed
    """
    with closing(sqlite3.connect(file := path.with_suffix(".db"))) as database, database:
        for table, column, writers in (
            ("steps", "count", [(480, 1, 1, 18), (100, 5, 2, 60)]),
            ("distance", "distance", [(480, 1, 1, 13.5)]),
            ("total_calories_burned", "energy", [(1440, 1, 1, 1500.0)]),
            ("sleep_session", "title", [(1, 450, 1, "")]),
        ):
            name = f"{table}_record_table"
            database.execute(f"CREATE TABLE {name}(row_id INTEGER PRIMARY KEY, {times}, {column})")
            database.executemany(f"INSERT INTO {name}({times}, {column}) {every}", writers)
        database.execute("""
            CREATE TABLE sleep_stages_table AS
            WITH RECURSIVE stage(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM stage WHERE n < 29)
            SELECT row_id AS parent_key, start_time + n * 900000 AS stage_start_time,
                start_time + (n + 1) * 900000 AS stage_end_time, iif(n % 10, 4, 1) AS stage_type
            FROM sleep_session_record_table, stage
        """)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(file, "health_connect_export.db")
    file.unlink()


def write_garmin(path, days):
    """Summaries of a hundred fields, nights, daily workouts with laps, and a zip of FIT files."""
    rng, filler = np.random.default_rng(0), {f"field{n}": n / 7 for n in range(100)}
    dates = [date(2016, 1, 1) + timedelta(days=n) for n in range(days)]
    summary = {"totalKilocalories": 2200.0, "totalDistanceMeters": 6100, "restingHeartRate": 55}
    night = {"deepSleepSeconds": 4200, "lightSleepSeconds": 15000, "remSleepSeconds": 5400}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for first in range(0, days, 100):
            some = [{"calendarDate": str(day)} for day in dates[first : first + 100]]
            summaries = [it | summary | filler | {"totalSteps": 8000} for it in some]
            archive.writestr(f"DI_CONNECT/a/UDSFile_{first}.json", json.dumps(summaries))
            nights = [it | night for it in some]
            archive.writestr(f"DI_CONNECT/w/{first}_sleepData.json", json.dumps(nights))
        for first in range(0, days, 1000):
            starts = [(day - date(1970, 1, 1)).days * 86_400_000 for day in dates[first:][:1000]]
            workout = {"activityType": "running", "splits": [filler] * 10}
            workouts = [workout | {"startTimeLocal": start} for start in starts]
            text = json.dumps([{"summarizedActivitiesExport": workouts}])
            archive.writestr(f"DI_CONNECT/f/{first}_summarizedActivities.json", text)
        with archive.open("DI_CONNECT/u/UploadedFiles_0-_Part1.zip", "w") as inner:
            inner.write(b"PK\x03\x04")
            for _ in range(400):
                inner.write(rng.bytes(1 << 20))


def decade(folder):
    rows = []
    for name, write in {"Health Connect": write_health_connect, "Garmin": write_garmin}.items():
        write(path := folder / "export.zip", 3653)
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        seconds, megabytes = run(sys.executable, "-m", "tendsto_cli", "read", path)
        rows.append([name, f"{size / 1e6:.0f} MB", f"{seconds:.1f} s", f"{megabytes:.0f} MB"])
    publish("reading-decade", ["Ten years of", "Unpacked", "CPU time", "Peak memory"], rows)


def healthkit_day(midnight, rng, density):
    """What a phone sends of the day from `midnight`, as the fields of a `Sample`."""
    day = [
        (f"HKQuantityTypeIdentifier{kind}", 7 + 16 * slot / n, 2 / density, value, unit, device)
        for kind, device, unit, count, usual in SENT
        for n in [count * density]
        for slot, value in enumerate((rng.uniform(0.7, 1.3, n) * usual).tolist())
        for value in [value / density if count > 8 else value]
    ]
    stages = rng.choice(["core", "core", "deep", "rem", "awake"], 24 * density).tolist()
    sleep, minutes = "HKCategoryTypeIdentifierSleepAnalysis", 420 / len(stages)
    day += [(sleep, n * minutes / 60, minutes, it, None, "Watch") for n, it in enumerate(stages)]
    day += [("HKWorkoutTypeIdentifier", 18, 40, "HKWorkoutActivityTypeRunning", None, "Watch")]
    for number, (measure, hour, minutes, value, unit, device) in enumerate(day):
        start = midnight + timedelta(hours=hour, seconds=int(rng.integers(30)) * bool(unit))
        times, zone = (start, start + timedelta(minutes=minutes)), None if unit else ZONE
        yield f"{midnight:%F}-{number}", measure, *times, value, unit, device, device, zone


def samples(folder):
    from tendsto_engine import Engine, Settings
    from tendsto_engine.people.profiles import ProfileChange, change_profile
    from tendsto_engine.people.sample_fields import Sample
    from tendsto_engine.people.samples import take_samples

    def cost(batches):
        collect_briefly()  # As a server does.
        times = [best_seconds(lambda it=it: take_samples(engine, it), 1) for it in batches]
        return f"{np.mean([*map(len, batches)]):,.0f}", f"{1000 * np.median(times):.1f} ms"

    today = datetime.now(ZoneInfo(ZONE)).replace(hour=0, minute=0, second=0, microsecond=0)
    rng, rows = np.random.default_rng(0), []
    with Engine(Settings(home=folder)) as engine:
        for person, density in {"A morning": 1, "Ten times the morning": 10}.items():
            change_profile(engine, ProfileChange(person, time_zone=ZONE))
            days = [
                [Sample(person, *it) for it in healthkit_day(today - timedelta(ago), rng, density)]
                for ago in range(38, 0, -1)
            ]
            take_samples(engine, [it for day in days[:30] for it in day])
            rows.append([person, *cost(days[30:37])])
            if density == 1:
                hours = [[it for it in days[37] if it.start.hour == hour] for hour in range(7, 23)]
                take_samples(engine, [it for it in days[37] if it.start.hour < 7])
                rows.insert(0, ["An hourly sync", *cost(hours)])
    publish("reading-samples", ["Request", "Samples", "CPU time"], rows)


if __name__ == "__main__":
    parts = {"speed": tables, "apple": apple, "decade": decade, "samples": samples}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, default="speed")
    with TemporaryDirectory() as scratch:
        parts[parser.parse_args().part](Path(scratch))
