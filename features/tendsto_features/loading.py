"""Feast, without the two thirds of its import that serve nothing here."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from types import ModuleType

_SWITCH = "TYPEGUARD_DISABLE"


@contextmanager
def lean_feast() -> Iterator[None]:
    """Import Feast and open its stores inside this.

    Typeguard would parse and compile each of Feast's modules again for every method. And Feast
    would import PyTorch in case someone wants a tensor, so it gets a module that waits until then.
    """
    wrapper = ModuleType("feast.torch_wrapper")
    vars(wrapper)["get_torch"] = partial(import_module, "torch")
    sys.modules.setdefault(wrapper.__name__, wrapper)
    before, os.environ[_SWITCH] = os.environ.get(_SWITCH), "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(_SWITCH, None)
        else:
            os.environ[_SWITCH] = before
