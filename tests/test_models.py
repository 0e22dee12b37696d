"""The contract, on every model of `tendsto.registry.KINDS` and on the paper's head."""

import math

import pytest

from tendsto.errors import InputError
from tendsto.model import TooLittleDataError
from tendsto.preference.paper import PaperModel
from tendsto.registry import KINDS, load
from tendsto.testing import TERMS, Contract, figures
from tendsto_engine.lifecycle.training_data import TRAINING_DATA
from tests.support.training_data import ROWS


class Usual(Contract):
    def test_version_1_needs_no_folder(self, split, catalog):
        if (kind := KINDS[name := self.model.NAME]).shipped:
            assert math.isfinite(figures(load(name, None, catalog), split)[kind.metric])
        else:
            with pytest.raises(InputError, match="not a model folder"):
                load(name, None, catalog)


class FromStoredData(Usual):
    @classmethod
    def rows(cls):
        return ROWS[cls.model.NAME]()

    def test_no_one_is_on_both_sides(self, split):
        training, held_out, *_ = split
        assert len(training) > len(held_out) > 0
        assert {*map(split.owner, training)}.isdisjoint(map(split.owner, held_out))

    def test_the_lesson_in_the_data_carries_over_to_held_out_rows(self, trained, split, catalog):
        kind = KINDS[name := self.model.NAME]
        own = figures(trained, split)[kind.metric]
        # With no version 1, the rival is a coin.
        rival = figures(load(name, None, catalog), split)[kind.metric] if kind.shipped else 0.5
        assert (rival - own if kind.lower_is_better else own - rival) > split.margin

    @pytest.mark.parametrize("count", [0, 3])
    def test_too_little_data_is_said_to_be_so(self, count):
        with pytest.raises(TooLittleDataError, match="are needed"):
            self.model.split(self.rows()[:count], TERMS)


for _name, _kind in KINDS.items():
    _title, _base = f"Test{_name.title()}", FromStoredData if _name in TRAINING_DATA else Usual
    globals()[_title] = type(_title, (_base,), {"model": _kind.model})


class TestThePapersHead(Contract):
    model = PaperModel
