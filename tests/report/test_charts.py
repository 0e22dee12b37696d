from datetime import date

import numpy as np
import pytest

from tendsto.findings.renderer import days_chart
from tendsto.history import History
from tendsto.mining import mine
from tendsto.report.charts import WIDTH, Distributions, Timeline
from tendsto.simulation import Person, WeekdayEffect


def test_the_means_stand_where_their_values_lie(catalog):
    [insight] = mine(Person(effects=(WeekdayEffect("steps", 2),)).simulate(0)).insights
    weekend, weekday = Distributions.of(insight.card.chart, catalog).piles
    value = insight.low + weekend.mean_x / WIDTH * (insight.high - insight.low)
    assert value == pytest.approx(insight.a.mean, abs=10)
    assert weekend.mean_x > weekday.mean_x


def test_a_timeline_marks_its_days_and_unwraps_midnight(catalog):
    values = np.array([[1430, np.nan, 10, 1410]])
    history = History("ana", date(2026, 1, 5), ("bedtime",), values, (), values[:0] > 0)
    [chart] = Timeline.all_of(
        days_chart(history, ["bedtime"], [date(2026, 1, 7), date(2026, 1, 8)], catalog), catalog
    )
    assert [point[1:] for point in chart.points] == [(31, False), (62, True), (0, True)]
    assert (chart.span, chart.last) == ("23:30 to 00:10", "8 January 2026")
