from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from tendsto.readers.cells.instants import instant
from tendsto.readers.days import timeline
from tendsto.readers.days.clock import Clock, offsets_in
from tendsto.readers.days.columns import DAY, SECOND
from tendsto.readers.days.samples import SLEEP, Sample, by_kind

MIDNIGHT = instant("2026-01-05T00:00:00+01:00")


@st.composite
def samples(draw):
    start = MIDNIGHT.plus(1800 * draw(st.integers(0, 48 * 8)))
    end = start.plus(1800 * draw(st.sampled_from([0, 1, 3, 15, 48])))
    kind = draw(st.sampled_from(["steps", "steps", "weight", "protein", SLEEP]))
    number = None if kind == SLEEP else float(draw(st.integers(40, 90)))
    return Sample(kind, start, end, number, source=draw(st.sampled_from(["Watch", "Phone", "app"])))


@settings(max_examples=25)
@given(st.lists(samples(), min_size=1, max_size=30), st.randoms())
def test_days_depend_neither_on_the_order_of_samples_nor_on_their_batches(catalog, sent, random):
    def days(sent):
        return timeline.days_of(by_kind(sent), catalog, "ana", Clock(None)).table

    with patch.object(timeline, "BATCH_SAMPLES", 3):
        shuffled = days(random.sample(sent, len(sent)))
    assert_frame_equal(shuffled, days(sent))


def test_a_zone_s_offset_changes_at_the_very_moment():
    change = int(instant("2026-03-29T01:00:00Z").seconds) * SECOND
    times = change + np.array([DAY, -1, 0, -DAY])
    assert offsets_in("Europe/Berlin", times).tolist() == [7200, 3600, 7200, 3600]
