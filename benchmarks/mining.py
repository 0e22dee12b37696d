"""How often mining is wrong, how much it finds, and how fast it is.

python -m benchmarks.mining [quality] [real] [speed]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
from msgspec import structs
from scipy import stats
from tendsto.mining.gates import two_sample_p_values

from benchmarks.harness import best_seconds, publish, run_parts
from tendsto.catalog import load_catalog
from tendsto.mining import mine
from tendsto.mining.candidates import Candidates
from tendsto.readers import read, to_table
from tendsto.simulation import MEASURES, Link, Person, WeekdayEffect, simulate_people
from tests.support.paths import SHARED

SEED = 2027  # The gate's settings were chosen on other seeds.
GATES = {"default": 1.0, "once": 0.5, "ks": 0.2}  # The share of each row's people that it runs on.
NAMES = ["tendsto", "`--gate once`", "The paper's rule"]
FITBIT = [SHARED / "data/fitbit" / f"{name}_merged.csv" for name in ("dailyActivity", "sleepDay")]
LIFESNAPS = SHARED / "data/lifesnaps/daily.csv"


def rates(recipe, happens, people):
    """For each gate, the share of simulated people for whom `happens(history, gate, n)` holds."""
    shares = []
    for gate, part in GATES.items():
        numbers = range(round(people * part))
        histories = (recipe(n).simulate(np.random.default_rng([SEED, n])) for n in numbers)
        shares.append(np.mean([happens(h, gate, n) for n, h in enumerate(histories)]))
    return [f"{share:.1%}" for share in shares]


def shown_any(history, gate, _, as_of=None):
    return bool(mine(history, gate=gate, top=1, as_of=as_of).insights)


def ever_shown(history, gate, n):
    return any(shown_any(history, gate, n, history.date_of(d)) for d in range(27, history.days))


def found_weekend(history, gate, n):
    wanted = f"{MEASURES[n % 8]}:weekend:weekday", "higher" if n // 8 % 2 else "lower"
    return any((i.id, i.direction) == wanted for i in mine(history, gate=gate).insights)


def related(history, gate, _):
    pairs = [{i.measure, i.driver} for i in mine(history, gate=gate).insights]
    return {"mood", "sleep_duration"} in pairs


def weekend_person(n, **settings):
    effect = WeekdayEffect(MEASURES[n % 8], 0.7 if n // 8 % 2 else -0.7)
    return Person(effects=(effect,), **settings)


def quality():
    def patternless(days, **settings):
        return lambda _: Person(days=days, events={"bike": 0.2}, **settings)

    two_weekends = Person(effects=(WeekdayEffect("mood", 1), WeekdayEffect("sleep_duration", 1)))
    linked = Person(effects=(Link("mood", 0.4, "sleep_duration"),))
    rows = [
        *(
            (
                f"No pattern, shown any insight: {days} days",
                "≤ 5%",
                patternless(days),
                shown_any,
                4000,
            )
            for days in (30, 60, 180, 365)
        ),
        (
            "The same, 180 days, every autocorrelation 0.8",
            "≤ 5%",
            patternless(180, autocorrelation=(0.8, 0.8)),
            shown_any,
            4000,
        ),
        (
            "No pattern, ever shown one, mined daily from day 28 to 180",
            "≤ 15%",
            patternless(180),
            ever_shown,
            1500,
        ),
        ("The same, to day 365", "", patternless(365), ever_shown, 200),
        (
            "Weekend effect of 0.7 deviations found in 180 days",
            "≥ 85%",
            weekend_person,
            found_weekend,
            4000,
        ),
        (
            "The same, with no autocorrelation",
            "",
            lambda n: weekend_person(n, autocorrelation=(0, 0)),
            found_weekend,
            2000,
        ),
        (
            "Two measures that share only a weekend, called related",
            "≤ 5%",
            lambda _: two_weekends,
            related,
            2000,
        ),
        ("A link of 0.4 deviations found in 180 days", "", lambda _: linked, related, 1000),
    ]
    publish(
        "mining-quality",
        ["", "Target", "People", *NAMES],
        [
            [name, target, f"{n:,}", *rates(recipe, test, n)]
            for name, target, recipe, test, n in rows
        ],
    )


def real():
    def worn(history):
        return int((~np.isnan(history.values)).any(axis=0).sum())

    def row(name, histories):
        counts = [[len(mine(h, gate=gate).insights) for h in histories] for gate in GATES]
        cells = [
            f"{np.count_nonzero(c)} ({np.mean(np.array(c) > 0):.0%}), {np.mean(c):.1f}"
            for c in counts
        ]
        return [name, len(histories), *cells]

    lifesnaps = list(read(LIFESNAPS).histories())
    long = [history for history in lifesnaps if worn(history) >= 56]
    rows = [
        row("LifeSnaps, 56 days with data or more", long),
        row("The half of them on which the weights were chosen", long[::2]),
        row("The other half", long[1::2]),
    ]
    for days in (30, 60, 180):
        cut = [h.until(h.start + timedelta(days - 1)) for h in lifesnaps if h.days >= days]
        rows.append(row(f"LifeSnaps, first {days} days", cut))
    rows.append(row("Fitbit, one month", list(read(FITBIT).histories())))
    publish("mining-real", ["With an insight, and the mean count", "People", *NAMES], rows)


def samples(candidates):
    """Each candidate's two sides, as rows with NaN on the other days."""
    tests = candidates.plan.tests[two_sample_p_values(candidates)[0]]
    values, sides = candidates.ranked.values[tests[:, 0]], candidates.sides[tests[:, 1]]
    return np.where(sides > 0, values, np.nan), np.where(sides < 0, values, np.nan)


def timed(*command):
    """Wall and CPU seconds of a process."""

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, before = time.perf_counter(), used()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start, used() - before


def peak_megabytes(*command):
    """From a small parent, because a child's peak starts at the size of the one that forks it."""
    script = (
        "import resource, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, check=True)
    return int(done.stdout) / 1024


def speed():
    warnings.simplefilter("ignore")  # SciPy warns whenever it gives up on an exact p-value.
    catalog, python = load_catalog(), sys.executable
    tendsto = [python, "-m", "tendsto_cli", "insights"]
    people = list(simulate_people(10_000, 365, events=False, seed=SEED))

    def lay_out(history):
        return Candidates.of(history, catalog, catalog.calendar)

    few = people[:30]
    pairs = [samples(lay_out(history)) for history in few]
    lists = [
        (a[~np.isnan(a)], b[~np.isnan(b)]) for pair in pairs for a, b in zip(*pair, strict=True)
    ]
    ours = best_seconds(lambda: [two_sample_p_values(lay_out(h)) for h in few]) / len(few)
    axis = best_seconds(
        lambda: [stats.ks_2samp(*p, axis=1, nan_policy="omit") for p in pairs], 2
    ) / len(few)
    loop = best_seconds(lambda: [stats.ks_2samp(*pair) for pair in lists], 2) / len(few)

    with tempfile.TemporaryDirectory() as folder:
        everyone, one = Path(folder, "all.parquet"), Path(folder, "one.csv")
        to_table(people).write_parquet(everyone)
        to_table(simulate_people(1, 365, measures=MEASURES[:5])).write_csv(one)
        timed(*tendsto, one)
        alone, _ = timed("taskset", "-c", "0", *tendsto, everyone, "--json", "--all")
        wall, cpu = timed(*tendsto, everyone, "--json", "--all")
        peak = peak_megabytes(*tendsto, everyone, "--json", "--all")
        runs = [
            (timed(*tendsto, one)[0], timed(python, "-c", "import pandas, scipy.stats")[0])
            for _ in range(7)
        ]
        command, imports = np.min(runs, axis=0)

    decade = next(simulate_people(1, 3650, events=False))
    unlimited = replace(catalog, contexts=structs.replace(catalog.contexts, days=3650))
    growth = best_seconds(lambda: mine(decade, unlimited)) / best_seconds(lambda: mine(people[0]))
    publish(
        "mining-speed",
        ["", "tendsto", "Peer", "Result", "Target"],
        [
            [
                f"Exact KS for a person's {len(lists) // len(few)} candidates, sorting included",
                f"{ours * 1e3:.1f} ms",
                f"SciPy with `axis=`: {axis * 1e3:.0f} ms",
                f"{axis / ours:.0f} times",
                "20 times",
            ],
            [
                "The command on 10,000 people x 365 days x 10 measures, on one core, a person",
                f"{alone / 10:.2f} ms",
                f"SciPy loop: {loop * 1e3:.0f} ms",
                f"{loop / alone * 1e4:.0f} times",
                "50 times",
            ],
            [
                "The same on all cores",
                f"{wall:.1f} s",
                f"One core: {alone:.1f} s",
                f"{cpu / wall:.1f} of {os.cpu_count()} cores, {peak:.0f} MB",
                "all cores, 1 GB",
            ],
            [
                "The command on one person's year",
                f"{command:.2f} s",
                f"`import pandas, scipy.stats`: {imports:.2f} s",
                f"{command / imports:.2f} of the time",
                "1.5",
            ],
            [
                "Ten years against one, with `contexts.days` raised",
                "",
                "",
                f"{growth:.1f} times the time",
                "",
            ],
        ],
    )


if __name__ == "__main__":
    run_parts(quality, real, speed)
