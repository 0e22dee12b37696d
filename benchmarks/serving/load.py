"""A client that is light enough to load a no-op server, and can send one request after another."""

import asyncio
import random
import re
import time
from collections import Counter
from typing import NamedTuple

import msgspec
import numpy as np
import psutil
import uvloop

CONNECTIONS = 32
_LENGTH = re.compile(rb"content-length: (\d+)")


class Turn(NamedTuple):
    """Requests that were sent one after the other, up to the first that failed."""

    number: int
    began: float
    ended: float
    statuses: list[int]
    reply: bytes


class Load(NamedTuple):
    turns: list[Turn]
    seconds: float
    cpu_seconds: float

    def __add__(self, other):
        return Load(*(a + b for a, b in zip(self, other, strict=True)))

    @property
    def rate(self):
        return len(self.turns) / self.seconds

    @property
    def cpu_ms(self):
        return 1000 * self.cpu_seconds / len(self.turns)

    @property
    def errors(self):
        return Counter(it.statuses[-1] for it in self.turns if it.statuses[-1] != 200)

    def wait_ms(self, percentile):
        return 1000 * np.percentile([it.ended - it.began for it in self.turns], percentile)


def request(path, body, token):
    text = msgspec.json.encode(body)
    head = f"POST {path} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {token}\r\n"
    head += f"content-type: application/json\r\ncontent-length: {len(text)}\r\n\r\n"
    return head.encode() + text


def send(server, turns, *, rate=None, connections=CONNECTIONS, may_fail=False):
    """Each turn is a list of requests. They go as fast as `connections` can take them.

    With a `rate`, turns begin at random moments instead, however many are still waiting.
    """
    process = psutil.Process(server.process.pid)
    cpu, began = sum(process.cpu_times()[:2]), time.monotonic()
    done = uvloop.run(_send(server.port, turns, rate, connections))
    seconds = time.monotonic() - began
    time.sleep(0.1)  # What was shown is written a moment later, and that is part of the cost.
    load = Load(sorted(done), seconds, sum(process.cpu_times()[:2]) - cpu)
    if load.errors and not may_fail:
        raise RuntimeError(f"requests failed: {dict(load.errors)}\n{server.log}")
    return load


async def _send(port, turns, rate, connections):
    idle, done, waiting = [], [], enumerate(turns)

    async def take(number, requests):
        began, statuses = time.monotonic(), []
        while idle and idle[-1][0].at_eof():  # The server closes what has long been idle.
            idle.pop()[1].close()
        reader, writer = idle.pop() if idle else await asyncio.open_connection("127.0.0.1", port)
        for it in requests:
            writer.write(it)
            head = await reader.readuntil(b"\r\n\r\n")
            reply = await reader.readexactly(int(_LENGTH.search(head)[1]))
            statuses.append(int(head[9:12]))
            if statuses[-1] != 200:
                break
        idle.append((reader, writer))
        done.append(Turn(number, began, time.monotonic(), statuses, reply))

    async def keep_taking():
        for turn in waiting:
            await take(*turn)

    async with asyncio.TaskGroup() as tasks:
        rng, due = random.Random(0), time.monotonic()
        for turn in waiting if rate else ():
            due += rng.expovariate(rate)
            await asyncio.sleep(due - time.monotonic())
            tasks.create_task(take(*turn))
        for _ in range(connections):
            tasks.create_task(keep_taking())
    for _, writer in idle:
        writer.close()
    return done
