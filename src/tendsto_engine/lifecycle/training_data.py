"""The stored rows that each model learns from. A model that is not here generates its own."""

import datetime as dt
import math
from collections.abc import Callable, Sequence
from typing import Any

from tendsto.records import backlog
from tendsto_engine.content.tagging import examples
from tendsto_engine.engine import Engine
from tendsto_engine.lifecycle.tallies import population_rows, population_sample
from tendsto_engine.lifecycle.training_set import TRAINING_DAYS, joined_answers
from tendsto_engine.review.reviews import verdicts

_MAX_ANSWERS = 200_000
_Data = tuple[Sequence[Any], str]
"""The rows up to a day, and what they are, for a version's lineage."""


def _answers(engine: Engine, day: dt.date) -> _Data:
    first = day - dt.timedelta(TRAINING_DAYS - 1)
    with engine.records.reading() as connection:
        count = backlog.count_answers(connection, first.toordinal(), day.toordinal())
    every = math.ceil(count / _MAX_ANSWERS)
    answers = joined_answers(engine, first, day, every) if count else []
    return answers, f"answers from {first} to {day} of 1 in {every} people, checked against Feast"


TRAINING_DATA: dict[str, Callable[[Engine, dt.date], _Data]] = {
    "preference": _answers,
    "population": population_rows,
    "reviews": lambda engine, _: (rows := verdicts(engine), f"{len(rows)} verdicts"),
    "tagger": lambda engine, _: (rows := examples(engine), f"{len(rows)} labelled texts"),
}
EVALUATION_DATA = TRAINING_DATA | {"population": population_sample}
"""Enough to split off the same held-out rows."""
