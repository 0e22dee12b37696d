"""Requests that arrive together share one trip to a thread, and one to each store."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Generic, Protocol, TypeVar

from tendsto.errors import PartlyUnavailableError, UnavailableError
from tendsto_serving.metrics import SLOW_INSTANCES

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_In_contra = TypeVar("_In_contra", contravariant=True)
_Out_co = TypeVar("_Out_co", covariant=True)

_MAX_BATCH = 128
_MAX_SLOW_BATCH = 16
_A_TURN = 16
_PATIENCE_SECONDS = 0.25


class Lane(Generic[_In, _Out]):
    """Gives `job` several requests at once, in a thread. It answers each, or fails whole.

    Nothing waits for a batch to fill: a batch is whatever came while the last one ran. One that
    fails is tried again by halves, so that an error reaches only its own caller. A store that is
    away is away for all of them, and is not waited for again.

    One batch runs at a time. But one that is stuck, say behind someone's lock, is left to finish
    while the lane goes on in another of its `threads`.
    """

    def __init__(
        self,
        name: str,
        job: Callable[[Sequence[_In]], Sequence[_Out]],
        most: int = _MAX_BATCH,
        threads: int = 1,
    ) -> None:
        self._job, self._most, self._spare = job, most, threads - 1
        self._threads = ThreadPoolExecutor(threads, name)
        self._queue: deque[tuple[_In, int, asyncio.Future[_Out]]] = deque()
        self._running: asyncio.Task[None] | None = None
        self._stuck: set[asyncio.Task[None]] = set()

    def __call__(self, request: _In, size: int = 1) -> asyncio.Future[_Out]:
        future: asyncio.Future[_Out] = asyncio.get_running_loop().create_future()
        self._queue.append((request, size, future))
        if self._running is None or self._running.done():
            self._running = asyncio.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        while self._queue and task is self._running:
            batch, room = [], self._most
            while self._queue and room > 0:
                request, size, future = self._queue.popleft()
                batch.append((request, future))
                room -= size
            timer = loop.call_later(_PATIENCE_SECONDS, self._overtake)
            await self._run(batch)
            timer.cancel()

    def _overtake(self) -> None:
        if self._running and len(self._stuck) < self._spare:
            self._stuck.add(self._running)
            self._running.add_done_callback(self._stuck.discard)
            self._running = asyncio.create_task(self._drain())

    async def _run(self, batch: Sequence[tuple[_In, asyncio.Future[_Out]]]) -> None:
        loop, requests = asyncio.get_running_loop(), [request for request, _ in batch]
        try:
            answers = await loop.run_in_executor(self._threads, self._job, requests)
        except Exception as error:
            if len(batch) > 1 and not _is_everyones(error):
                await self._run(batch[: len(batch) // 2])
                await self._run(batch[len(batch) // 2 :])
                return
            for _, future in batch:
                if not future.cancelled():
                    future.set_exception(error)
            return
        for (_, future), answer in zip(batch, answers, strict=True):
            if not future.cancelled():
                future.set_result(answer)


def _is_everyones(error: Exception) -> bool:
    return isinstance(error, UnavailableError) and not isinstance(error, PartlyUnavailableError)


class Job(Protocol[_In_contra, _Out_co]):
    """Answers each instance. Without `wait`, one that needs more than a look-up gets None."""

    def __call__(
        self, instances: Sequence[_In_contra], /, *, wait: bool
    ) -> Sequence[_Out_co | None]: ...


class Batcher(Generic[_In, _Out]):
    """Instances that need more than a look-up have a lane of their own, and hold up no other."""

    def __init__(self, name: str, job: Job[_In, _Out]) -> None:
        self._job, self._slow_instances = job, SLOW_INSTANCES.labels(name)
        self._quick = Lane(name, partial(self._each, wait=False))
        self._slow = Lane(f"slow {name}", partial(self._each, wait=True), _MAX_SLOW_BATCH)

    async def __call__(self, instances: Sequence[_In]) -> list[_Out]:
        answers: list[_Out] = []
        for start in range(0, len(instances), _A_TURN):
            some = instances[start : start + _A_TURN]
            own = await self._quick(some, len(some))
            if slow := [it for it, answer in zip(some, own, strict=True) if answer is None]:
                self._slow_instances.inc(len(slow))
                late = iter(await self._slow(slow, len(slow)))
                own = [next(late) if answer is None else answer for answer in own]
            answers += [answer for answer in own if answer is not None]
        return answers

    def _each(self, requests: Sequence[Sequence[_In]], *, wait: bool) -> list[list[_Out | None]]:
        answers = iter(self._job([it for own in requests for it in own], wait=wait))
        return [[next(answers) for _ in own] for own in requests]
