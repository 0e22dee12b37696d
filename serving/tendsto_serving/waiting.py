"""Threads for whatever may wait for a lock, so that it uses up none that feeds need."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
_THREADS = ThreadPoolExecutor(16, "waiting")
_SLOW_THREADS = ThreadPoolExecutor(4, "slow")


async def wait_for(
    job: Callable[[*_Arguments], _Result], *arguments: *_Arguments, slow: bool = False
) -> _Result:
    """Jobs that take seconds have threads of their own, so that a run of them holds up no write."""
    threads = _SLOW_THREADS if slow else _THREADS
    return await asyncio.get_running_loop().run_in_executor(threads, job, *arguments)
