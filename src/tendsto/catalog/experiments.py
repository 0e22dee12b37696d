"""The operator's rules for experiments."""

from msgspec import Struct


class Experiments(Struct, frozen=True, forbid_unknown_fields=True):
    """`own_habits` lets people try what the catalogue does not name, unless a word is `unsafe`.

    A day with one of the events `set_aside` does not count.
    """

    own_habits: bool
    set_aside: tuple[str, ...]
    unsafe: frozenset[str]
