"""Decide from the answers alone whether to retrain.

Nothing is counted from one run to the next. A run looks at the last few windows itself, so one
that is repeated or missed changes no later verdict.
"""

import datetime as dt
from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl
from msgspec import Struct

from tendsto.drift.paired import p_values
from tendsto.drift.rules import Rules
from tendsto.drift.signals import SIGNALS, PairedSignal, Window, pairs_of, scored

Compare = Callable[[Sequence[PairedSignal], Sequence[float]], list[float]]
"""Gives the p-value of each of a window's signals. The second argument has their thresholds."""


class Comparison(Struct, frozen=True):
    """One signal, or one topic of it, in the latest window."""

    signal: str
    topic: str | None
    people: int
    reference: float
    current: float
    p_value: float
    drifted: bool


class Verdict(Struct, frozen=True):
    """Whether to retrain. `streak` is how many of the latest windows all show one signal."""

    day: dt.date
    retrain: bool
    reason: str
    streak: int = 0
    comparisons: tuple[Comparison, ...] = ()

    @property
    def people(self) -> int:
        return max((it.people for it in self.comparisons), default=0)

    def score(self, signal: str) -> float:
        """The signal's largest change, up or down."""
        changes = [it.current - it.reference for it in self.comparisons if it.signal == signal]
        return max(changes, key=abs, default=0.0)

    def shows(self, signal: str) -> bool:
        return any(it.drifted for it in self.comparisons if it.signal == signal)


def check(
    answers: pl.DataFrame,
    day: dt.date,
    *,
    retrained: dt.date | None = None,
    rules: Rules | None = None,
    compare: Compare = p_values,
) -> Verdict:
    """Compare the windows that end on `day` with the days before them.

    `answers` has the columns of `ANSWERS`. Those up to the day `retrained` are old news, so the
    reference starts after it. `compare` is called for the latest window first.
    """
    rules, today = rules or Rules(), day.toordinal()
    if retrained and (since := (day - retrained).days) < rules.cool_down_days:
        return Verdict(day, False, f"cooling down: day {since} of {rules.cool_down_days}")
    answers = Window(retrained.toordinal() + 1 if retrained else 0, today).of(answers)
    windows = _windows(answers, today, rules)
    start = windows[-1].first
    answers = scored(answers, today - start + 1, rules.answers_a_day)
    reference = Window(start - rules.reference_days, start - 1).of(answers)

    latest = _compare(reference, windows[0].of(answers), rules, compare)
    if not latest:
        few = f"fewer than {rules.min_people} people have answered both then and now"
        return Verdict(day, False, few)
    lasting, streak = {it.signal for it in latest if it.drifted}, 0
    while lasting and (streak := streak + 1) < len(windows):
        earlier = _compare(reference, windows[streak].of(answers), rules, compare)
        lasting &= {it.signal for it in earlier if it.drifted}
    if lasting:
        reason = f"tastes have changed ({', '.join(it for it in SIGNALS if it in lasting)})"
    else:
        reason = "a change has yet to last" if streak else "tastes are steady"
    return Verdict(day, bool(lasting), reason, streak, tuple(latest))


def _windows(answers: pl.DataFrame, last: int, rules: Rules) -> list[Window]:
    """The latest first. Each is one day where many answer, and up to a week where few do."""
    counts = answers.group_by("day", "person").agg(pl.len().clip(upper_bound=rules.answers_a_day))
    by_day = Counter(dict(counts.group_by("day").agg(pl.col("len").sum()).iter_rows()))
    windows = []
    for _ in range(rules.persistence):
        first, held = last, by_day[last]
        while held < rules.window_answers and last - first + 1 < rules.longest_window:
            first -= 1
            held += by_day[first]
        windows.append(Window(first, last))
        last = first - 1
    return windows


def _compare(
    reference: pl.DataFrame, current: pl.DataFrame, rules: Rules, compare: Compare
) -> list[Comparison]:
    if not (pairs := pairs_of(reference, current, rules.min_people)):
        return []
    topics = Counter(it.signal for it in pairs)
    thresholds = [rules.alpha / len(SIGNALS) / topics[it.signal] for it in pairs]
    return [
        Comparison(*it[:3], float(it.reference.mean()), float(it.current.mean()), p, p < threshold)
        for it, p, threshold in zip(pairs, compare(pairs, thresholds), thresholds, strict=True)
    ]
