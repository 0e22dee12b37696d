"""Requests that arrive together share one trip to a thread, and one to each store."""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Generic, Protocol, TypeVar

from tendsto_serving.admission import log_failure
from tendsto_serving.metrics import SLOW_INSTANCES

_In = TypeVar("_In")
_Out = TypeVar("_Out")
_In_contra = TypeVar("_In_contra", contravariant=True)
_Out_co = TypeVar("_Out_co", covariant=True)

_MAX_BATCH = 128
_A_TURN = 16


class Job(Protocol[_In_contra, _Out_co]):
    """Answers each instance. Without `wait`, one that needs more than a look-up gets None."""

    def __call__(
        self, instances: Sequence[_In_contra], /, *, wait: bool
    ) -> Sequence[_Out_co | None]: ...


class Batcher(Generic[_In, _Out]):
    """Nothing waits for a batch to fill: a batch is whatever came while the last one ran.

    Slow instances go to other threads, so that they hold up no one else's request.
    """

    def __init__(self, name: str, job: Job[_In, _Out]) -> None:
        self._name, self._job, self._slow = name, job, SLOW_INSTANCES.labels(name)
        self._thread = ThreadPoolExecutor(1, name)
        self._queue: deque[tuple[Sequence[_In], asyncio.Future[Sequence[_Out | None]]]] = deque()
        self._running: asyncio.Task[None] | None = None

    async def __call__(self, instances: Sequence[_In]) -> list[_Out]:
        answers: list[_Out] = []
        for start in range(0, len(instances), _A_TURN):
            answers += await self._some(instances[start : start + _A_TURN])
        return answers

    async def _some(self, instances: Sequence[_In]) -> list[_Out]:
        future: asyncio.Future[Sequence[_Out | None]] = asyncio.get_running_loop().create_future()
        self._queue.append((instances, future))
        if self._running is None or self._running.done():
            self._running = asyncio.create_task(self._drain())
        answers = await future
        if slow := [it for it, answer in zip(instances, answers, strict=True) if answer is None]:
            self._slow.inc(len(slow))
            late = iter(await asyncio.to_thread(self._job, slow, wait=True))
            answers = [next(late) if answer is None else answer for answer in answers]
        return [answer for answer in answers if answer is not None]

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while self._queue:
            instances: list[_In] = []
            waiting = []
            while self._queue and len(instances) < _MAX_BATCH:
                own, future = self._queue.popleft()
                waiting.append((future, slice(len(instances), len(instances) + len(own))))
                instances += own
            try:
                answers = await loop.run_in_executor(
                    self._thread, partial(self._job, instances, wait=False)
                )
            except Exception as error:
                log_failure(f"a batch of {self._name}", error)
                # Each request tries again alone, so that an error reaches only its own caller.
                answers = [None] * len(instances)
            for future, part in waiting:
                if not future.cancelled():
                    future.set_result(answers[part])
