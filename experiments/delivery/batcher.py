"""Gathers the jobs that arrive while a thread is busy, and gives it them all at once."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

MAX_BATCH = 1_000


class Batcher(Generic[_Job, _Result]):
    """There is no timer: a lone job runs at once, and batches grow by themselves under load."""

    def __init__(self, name: str, run: Callable[[list[_Job]], Sequence[_Result]]) -> None:
        self._run = run
        self._thread = ThreadPoolExecutor(1, name)
        self._waiting: list[tuple[_Job, asyncio.Future[_Result]]] = []
        self._drainer: asyncio.Task[None] | None = None

    def submit(self, job: _Job) -> asyncio.Future[_Result]:
        loop = asyncio.get_running_loop()
        future = loop.create_future()
        self._waiting.append((job, future))
        if self._drainer is None:
            self._drainer = loop.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            batch, self._waiting = self._waiting[:MAX_BATCH], self._waiting[MAX_BATCH:]
            batch = [(job, future) for job, future in batch if not future.done()]
            jobs = [job for job, _ in batch]
            try:
                results = await loop.run_in_executor(self._thread, self._run, jobs)
            except Exception as error:
                for _, future in batch:
                    if not future.done():
                        future.set_exception(error)
            else:
                for (_, future), result in zip(batch, results, strict=True):
                    if not future.done():
                        future.set_result(result)
        self._drainer = None
