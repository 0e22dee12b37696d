"""How the files of one kind write their dates and numbers, as far as any of them shows it."""

from collections import defaultdict
from typing import Literal

Matter = Literal["date_order", "decimal"]


class Conventions:
    """What the tables with one header have settled, for those among them that leave it open."""

    def __init__(self) -> None:
        self._seen: dict[Matter, set[str]] = defaultdict(set)

    def note(self, matter: Matter, value: str) -> None:
        self._seen[matter].add(value)

    def agreed(self, matter: Matter) -> str | None:
        return min(self._seen[matter]) if len(self._seen[matter]) == 1 else None
