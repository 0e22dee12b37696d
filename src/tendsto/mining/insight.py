"""What mining returns: insights, each with its evidence."""

from datetime import date
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tendsto.catalog import format_clock

Kind = Literal["calendar", "period", "measure", "event"]


class Side(Struct, frozen=True, kw_only=True):
    """One of the two sets of days that an insight compares.

    `label` names the days in a chart's legend. `counts` holds their histogram as little-endian
    16-bit integers; `histogram` is the same as an array.
    """

    context: str
    label: str
    days: int
    mean: float
    counts: bytes

    @property
    def histogram(self) -> NDArray[np.uint16]:
        return np.frombuffer(self.counts, "<u2")


class Insight(Struct, frozen=True, kw_only=True):
    """A measure that differs between two sets of days, `a` and `b`.

    `id` stays the same from day to day. `effect_size` is Cliff's delta of a against b. Both
    histograms have 100 equal bins from `low` to `high`. Where `clock` is set, those bounds and the
    means are minutes from a midnight, and may be negative. `slots` are the positions that are set
    in the state vector.
    """

    id: str
    kind: Kind
    measure: str
    driver: str | None
    a: Side
    b: Side
    direction: Literal["higher", "lower"]
    effect_size: float
    p_value: float
    q_value: float
    ks_p_value: float
    text: str
    low: float
    high: float
    clock: bool
    slots: tuple[int, ...]

    def to_dict(self) -> dict[str, Any]:
        """The public JSON form."""
        return {
            "id": self.id,
            "kind": self.kind,
            "measure": self.measure,
            "driver": self.driver,
            "a": self._side(self.a),
            "b": self._side(self.b),
            "direction": self.direction,
            "effect_size": self.effect_size,
            "p_value": self.p_value,
            "q_value": self.q_value,
            "ks_p_value": self.ks_p_value,
            "text": self.text,
        }

    def _side(self, side: Side) -> dict[str, Any]:
        mean = format_clock(side.mean) if self.clock else round(side.mean, 4)
        return {"context": side.context, "days": side.days, "mean": mean}


class Findings(Struct, frozen=True, kw_only=True):
    """A person's insights, best first. `note` says why there are none."""

    user_id: str
    as_of: date
    note: str | None
    insights: tuple[Insight, ...]

    def to_dict(self) -> dict[str, Any]:
        """The public JSON form."""
        return {
            "user_id": self.user_id,
            "as_of": self.as_of.isoformat(),
            "note": self.note,
            "insights": [insight.to_dict() for insight in self.insights],
        }
