"""The comparisons as Evidently reports, in a workspace that its UI opens."""

import datetime as dt
import os
import uuid
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from filelock import FileLock

from tendsto.drift.paired import ALLOWANCES, p_value
from tendsto.drift.signals import PairedSignal
from tendsto.errors import UnavailableError

os.environ["DO_NOT_TRACK"] = "1"
with warnings.catch_warnings(record=True):  # It turns on warnings about its own dependencies.
    from evidently import DataDefinition, Dataset, Report
    from evidently.core.report import Snapshot
    from evidently.legacy.calculations.stattests.registry import StatTest, register_stattest
    from evidently.legacy.core import ColumnType
    from evidently.metrics import ValueDrift
    from evidently.sdk.models import ProjectModel
    from evidently.ui.workspace import Workspace

PROJECT = uuid.uuid5(uuid.NAMESPACE_OID, "tendsto")


def _test(
    signal: str, reference: "pd.Series[float]", current: "pd.Series[float]", _: object, level: float
) -> tuple[float, bool]:
    return (p := p_value(signal, reference, current)), p < level


# Evidently's own tests take the two samples to be independent, and any change to be drift.
for _signal, _allowance in ALLOWANCES.items():
    _title = f"paired t-test of a change beyond {_allowance.tolerance} (p-value)"
    _stat_test = StatTest(f"tendsto_{_signal}", _title, [ColumnType.Numerical])
    register_stattest(_stat_test, partial(_test, _signal))


class Reports:
    """Compares each window of one day's check, and keeps the report on the latest."""

    def __init__(self, day: dt.date) -> None:
        self._day = day
        self._latest: Snapshot | None = None

    def compare(self, pairs: Sequence[PairedSignal], thresholds: Sequence[float]) -> list[float]:
        metrics = [
            ValueDrift(column=it.name, method=f"tendsto_{it.signal}", threshold=threshold)
            for it, threshold in zip(pairs, thresholds, strict=True)
        ]
        columns = DataDefinition(numerical_columns=[it.name for it in pairs])
        current, reference = (
            Dataset.from_pandas(
                pd.DataFrame({it.name: pd.Series(getattr(it, side)) for it in pairs}), columns
            )
            for side in ("current", "reference")
        )
        moment = dt.datetime.combine(self._day, dt.time())
        with warnings.catch_warnings(action="ignore"):  # Of charts on a column that is constant.
            snapshot = Report([*metrics], include_tests=True).run(
                current, reference, timestamp=moment
            )
        self._latest = self._latest or snapshot
        found = {it["config"]["column"]: it["value"] for it in snapshot.dict()["metrics"]}
        return [float(found[it.name]) for it in pairs]

    def save(self, folder: Path) -> Path | None:
        """Add the report to the workspace, in place of any earlier one of its day, and as HTML."""
        if self._latest is None:
            return None
        page = folder / "reports" / f"{self._day}.html"
        try:
            page.parent.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(page.parent / "lock"):
                workspace = Workspace.create(str(folder))
                if workspace.get_project(PROJECT) is None:
                    workspace.add_project(ProjectModel(id=PROJECT, name="tendsto: tastes"))
                run = uuid.uuid5(PROJECT, self._day.isoformat())
                workspace.state.write_snapshot(PROJECT, run, self._latest.to_snapshot_model())
                self._latest.save_html(str(page))
        except OSError as error:
            raise UnavailableError(f"cannot write to the workspace ({error.strerror})") from None
        return page
