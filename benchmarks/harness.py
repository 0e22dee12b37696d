"""What every benchmark shares: a timer, and the tables of the docs."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence

from tests.support.paths import ROOT


def best_seconds(
    job: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = time.process_time
) -> float:
    """The quickest of several runs. The default clock is CPU time, summed over all threads."""

    def once() -> float:
        start = clock()
        job()
        return clock() - start

    return min(once() for _ in range(repeats))


def publish(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, and write it between `<!-- name -->` and `<!-- /name -->` in the docs."""
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
    print(f"\n{name}\n{table}", flush=True)
    place = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    for page in (ROOT / "docs").rglob("*.md"):
        text, found = place.subn(lambda _: f"{table}\n", page.read_text(encoding="utf-8"))
        if found:
            page.write_text(text, encoding="utf-8")


def run_parts(*parts: Callable[[], object]) -> None:
    """Run the functions that the command line names, or all of them."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"no part is called {', '.join(unknown)}; choose from {', '.join(by_name)}")
    for name in sys.argv[1:] or by_name:
        by_name[name]()
