"""The morning visit and its parts, in the units of a stock KServe server that does nothing."""

import os
import sys
from functools import reduce
from operator import add
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.harness import publish
from benchmarks.serving.crowd import on_servers, on_sqlite
from benchmarks.serving.load import Load, send
from benchmarks.serving.peers import PLAIN_PEOPLE
from tests.support.processes import Process, Server, free_port

PEOPLE = int(os.environ.get("BENCHMARK_PEOPLE", "700"))
MORNINGS = 2


class Measured(NamedTuple):
    """`cards` is how many a person has to rank."""

    noop: Load
    visit: Load
    visit_at_half: Load
    upload: Load
    first_feed: Load
    repeated_feed: Load
    answer: Load
    cards: float


def peer(*arguments):
    port = free_port()
    return Process([sys.executable, "-m", "benchmarks.serving.peers", port, *arguments], port)


def measure(crowd, noop):
    """The no-op runs between the others, so that a change in the machine's pace hits both."""
    everyone, mornings = range(len(crowd)), []
    with Server(crowd.settings, "--model", "insights") as server:
        # A token's first use, and a process's first requests, are not what is measured.
        send(noop, feeds := [[crowd.feed(n)] for n in everyone])
        send(server, feeds)
        for _ in range(MORNINGS):
            idle = send(noop, feeds * 3)
            visit = send(server, crowd.visits(len(crowd)))
            half = send(server, crowd.visits(len(crowd) * 3 // 4), rate=visit.rate / 2)
            upload = send(server, [[crowd.upload(n)] for n in everyone])
            cards = crowd.compose()
            first = send(server, feeds := [[crowd.feed(n)] for n in everyone])
            again = send(server, feeds * 2)
            idle += send(noop, feeds * 3)
            shown = [it for it in first.turns if b'"insights":[]' not in it.reply]
            answer = send(server, [[crowd.answer(it.number, it.reply)] for it in shown])
            mornings.append((idle, visit, half, upload, first, again, answer))
    return Measured(*(reduce(add, loads) for loads in zip(*mornings, strict=True)), cards)


def speed():
    with peer() as noop:
        with on_sqlite(PEOPLE) as crowd:
            sqlite = measure(crowd, noop)
            feeds = [[crowd.feed(n)] for n in range(PLAIN_PEOPLE)]
        with on_servers(PEOPLE) as (crowd, _, _):
            stores = {"SQLite": sqlite, "PostgreSQL, Redis": measure(crowd, noop)}
    with TemporaryDirectory() as folder, peer(folder, round(sqlite.cards)) as server:
        send(server, feeds, connections=4)
        plain = send(server, feeds * 20, connections=4)
    publish_visits(stores)
    publish_parts(stores, plain)


def publish_visits(stores):
    header = ["Stores", "Server CPU", "In no-op requests", "Visits a second"]
    header += ["Median at half load", "p99", "p99 over median"]
    rows = [
        [
            name,
            f"{it.visit.cpu_ms:.2f} ms",
            f"{it.visit.cpu_ms / it.noop.cpu_ms:.1f}",
            f"{it.visit.rate:,.0f}",
            f"{(median := it.visit_at_half.wait_ms(50)):.1f} ms",
            f"{(p99 := it.visit_at_half.wait_ms(99)):.1f} ms",
            f"{p99 / median:.1f}",
        ]
        for name, it in stores.items()
    ]
    publish("serving-visit", header, rows)


def publish_parts(stores, plain):
    def row(name, load, beside):
        return [
            name,
            f"{load.rate:,.0f}",
            f"{load.rate / beside.noop.rate:.2f}",
            f"{load.cpu_ms:.3f} ms",
            f"{load.cpu_ms / beside.first_feed.cpu_ms:.1f}",
        ]

    sqlite = stores["SQLite"]
    rows = [
        row("A no-op `kserve.Model`", sqlite.noop, sqlite),
        row(f"The plain build, ranking {sqlite.cards:.0f} cards", plain, sqlite),
    ]
    for name, it in stores.items():
        rows += [
            row(f"{name}: the day's first feed", it.first_feed, it),
            row(f"{name}: the same feed again", it.repeated_feed, it),
            row(f"{name}: an upload", it.upload, it),
            row(f"{name}: an answer", it.answer, it),
        ]
    header = ["", "Requests a second", "Against the no-op", "Server CPU", "In first feeds"]
    publish("serving-speed", header, rows)
