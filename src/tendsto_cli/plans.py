"""The file in which the command line keeps an experiment's plan."""

from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from tendsto.errors import InputError

if TYPE_CHECKING:
    from tendsto.catalog import Catalog
    from tendsto.experiments import Plan

_MAX_BYTES = 10_000


def read_plan(path: Path, catalog: "Catalog") -> "Plan":
    """A file can be edited, so it must still be something that the catalogue allows."""
    from tendsto.experiments import Hypothesis, Plan

    try:
        with path.open("rb") as file:
            plan = msgspec.json.decode(file.read(_MAX_BYTES), type=Plan)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"--plan: {path} is not a plan: {error}") from None
    if not 1900 < plan.start.year < 2200:
        raise InputError(f"--plan: {path} cannot start on {plan.start}")
    it = plan.hypothesis
    allowed = Hypothesis.parse(it.habit, it.measure, catalog)
    if msgspec.structs.replace(allowed, carries_over=it.carries_over) != it:
        raise InputError(f"--plan: the catalogue has no experiment to {it.change} {it.habit!r}")
    return plan


def contents_of(plan: "Plan") -> bytes:
    return msgspec.json.encode(plan) + b"\n"
