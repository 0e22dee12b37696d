"""An experiment's news as findings: the plan, each morning's assignment, and the result."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np

from tendsto.catalog import Catalog
from tendsto.experiments.course import WAIT_DAYS, Course, Result, follow
from tendsto.experiments.days import BASELINE
from tendsto.experiments.habits import Hypothesis
from tendsto.experiments.plan import Plan
from tendsto.findings import Facts, Finding
from tendsto.findings.selection import unmuted
from tendsto.history import History
from tendsto.mining.evidence import evidence_of, spoken_size

RESULT_DAYS = 60
"""How long a result waits for its person to open the feed."""


class News(NamedTuple):
    """The `findings` hold from `first_day` to `last_day`, and are of these `courses`."""

    findings: list[Finding]
    first_day: date
    last_day: date
    courses: list[Course]

    def overtakes(self, finding: Finding) -> bool:
        """Whether an experiment has the word on what this finding is about.

        To hear of a pattern while it is tested would sway the person, and after a verdict it is no
        longer an early sign.
        """
        return any(
            (it.plan.hypothesis.habit, it.plan.hypothesis.measure)
            == (finding.driver, finding.measure)
            and (
                not it.result or (it.result.verdict != "unclear" and finding.status != "confirmed")
            )
            for it in self.courses
        )


def news(
    plans: Sequence[Plan],
    history: History,
    catalog: Catalog,
    today: date,
    muted: Collection[str] = (),
) -> News:
    """What a feed must say today. While there is any, it is different each morning."""
    found, courses, first_day, last_day = [], [], date.min, date.max
    for plan in (it for it in plans if it.hypothesis.measure in catalog.measures):
        if today < plan.planned:
            last_day = min(last_day, plan.planned - timedelta(1))
        elif today >= (forgotten := plan.end + timedelta(RESULT_DAYS)):
            first_day = max(first_day, forgotten)
        else:
            first_day = last_day = today
            courses.append(course := follow(plan, history, catalog, today))
            if course.days.length or course.withdrawn or not course.result:
                found.append(finding_of(course, history, catalog))
    found.sort(key=lambda it: it.once)
    return News(unmuted(found, catalog, muted), first_day, last_day, courses)


def finding_on(
    hypothesis: Hypothesis,
    catalog: Catalog,
    stage: str,
    forms: Sequence[str],
    facts: Facts,
    interest: float = 1.0,
    **fields: Any,
) -> Finding:
    """`forms` name its sentences."""
    about = {"stage": stage, "event": hypothesis.habit, "change": hypothesis.change}
    return Finding.of(
        catalog,
        "experiment",
        (hypothesis.measure,),
        about | facts | {"further": list(forms[1:])},
        driver=hypothesis.habit,
        form=forms[0],
        interest=interest,
        **fields,
    )


def instruction(plan: Plan, day: int) -> str:
    return f"{plan.hypothesis.change}_{'do' if plan.do[day] else 'other'}"


def finding_of(course: Course, history: History, catalog: Catalog) -> Finding:
    """Until the end it says nothing of how the two kinds of day compare."""
    plan, days = course.plan, course.days
    facts: Facts = {"experiment": plan.id, "length": len(plan.do)}
    facts |= {"kept": course.kept, "count": course.asked}
    if course.result:
        return _result(course, course.result, catalog, facts)
    facts["date"] = str(course.today)
    if course.state == "planned":
        facts["starts"] = str(plan.start)
        if plan.detectable:
            facts["detectable"] = spoken_size(days.measure, plan.detectable, catalog)
        promise = "promise" if plan.detectable else "unsized"
        forms = [f"planned_{plan.hypothesis.change}", promise, "keep_logging"]
    elif course.state == "waiting":
        facts["due"], forms = str(plan.end + timedelta(WAIT_DAYS)), ["waiting"]
    else:
        facts |= {"do": plan.do[days.length], "number": days.length + 1}
        forms = [instruction(plan, days.length), "progress", *["kept"] * (course.asked > 1)]
        this_day = history.between(course.today, 1)
        if aside := [it for it in catalog.experiments.set_aside if this_day.happened(it)[0]]:
            facts |= {"do": None, "other_event": aside[0]}
            forms[0] = "set_aside"
    if unlogged := _unlogged(course):
        facts["unlogged"] = {"date": str(course.today - timedelta(1)), "what": unlogged}
        asks = {"habit": "ask_habit", "measure": "ask_night" if days.measure.night else "ask_day"}
        forms += [asks[it] for it in unlogged]
    id_ = f"experiment:{plan.id}"
    return finding_on(plan.hypothesis, catalog, course.state, forms, facts, id=id_, due=True)


def _unlogged(course: Course) -> list[str]:
    """What is missing of yesterday. No entry of a habit to skip is as it should be."""
    plan, days = course.plan, course.days
    if not days.length or course.today > plan.end or days.aside[-1]:
        return []
    owed = plan.hypothesis.change == "add" and plan.do[days.length - 1] and not days.logged[-1]
    return ["habit"] * bool(owed) + ["measure"] * (not days.known[-1])


def _result(course: Course, result: Result, catalog: Catalog, facts: Facts) -> Finding:
    plan, days, estimate = course.plan, course.days, result.estimate
    measure, change, evidence = days.measure, plan.hypothesis.change, None
    facts |= {"verdict": result.verdict, "obstacle": result.obstacle, "number": days.length}
    if course.withdrawn:
        forms = ["not_allowed"]
    elif estimate is None or result.p_value is None:
        forms = [str(result.obstacle) if days.length else "called_off"]
    else:
        low, high = (spoken_size(measure, it, catalog) for it in (estimate.low, estimate.high))
        least, most = sorted((abs(low), abs(high)))
        if result.verdict in ("higher", "lower"):
            facts |= {"direction": result.verdict, "least": least, "most": most}
            facts["difference"] = spoken_size(measure, estimate.value, catalog)
            forms = [f"effect_{change}", "between"]
        elif result.verdict == "no_difference":
            facts["bound"], forms = most, ["no_difference"]
        else:
            facts |= {"low": low, "high": high}
            forms = ["unclear", f"range_{change}", *["leans"] * (low * high > 0)]
        sides = np.where(plan.do[: days.length], 1, -1).astype(np.int8)
        test = result.p_value, result.p_value
        outcomes = days.outcomes[BASELINE:].copy()
        evidence = evidence_of(measure, outcomes, sides, ("picked", "other"), test, estimate.value)
        facts["comparison"] = "experiment"
    forms += ["stopped"] * (course.state == "stopped" and days.length > 0 and not course.withdrawn)
    forms += ["kept_in_all", "not_blind"] * (estimate is not None)
    return finding_on(
        plan.hypothesis,
        catalog,
        course.state,
        forms,
        facts,
        id=f"experiment:{plan.id}:result",
        estimate=estimate,
        evidence=evidence,
        since=min(plan.end, course.today),
        chart_from=plan.start,
        occasion="not allowed" if course.withdrawn else result.verdict,
        once=True,
        due=True,
    )
