"""The file in which the command line keeps an experiment's plan."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from tendsto.errors import InputError

if TYPE_CHECKING:
    from tendsto.catalog import Catalog
    from tendsto.experiments import Plan

_MAX_BYTES = 10_000

earlier_plans = click.option(
    "--plan",
    "plans",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="An experiment's plan, whose days were not freely chosen. Give it once for each.",
)


def read_plan(path: Path, catalog: "Catalog") -> "Plan":
    """A file can be edited. Whether it is safe to follow is for `follow` to say."""
    from tendsto.experiments import Plan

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
    if it.measure not in catalog.measures or not (it.habit and it.habit.isprintable()):
        raise InputError(f"--plan: there is no experiment on {it.habit!r} and {it.measure!r}")
    return plan


def contents_of(plan: "Plan") -> bytes:
    return msgspec.json.encode(plan) + b"\n"
