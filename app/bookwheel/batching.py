"""Let look-ups that are asked for at the same moment share one round trip."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence


class Batched[Key, Value]:
    """A look-up of one key, made from one of many.

    A batch leaves at the event loop's next turn. So nobody waits for company, and no answer is
    older than its question.
    """

    def __init__(
        self, look_up: Callable[[list[Key]], Awaitable[Sequence[Value]]], most: int = 32
    ) -> None:
        self._look_up, self._most = look_up, most
        self._open: list[tuple[Key, asyncio.Future[Value]]] = []
        self._under_way = set[asyncio.Task[None]]()

    def __call__(self, key: Key) -> asyncio.Future[Value]:
        loop = asyncio.get_running_loop()
        if len(self._open) in (0, self._most):
            self._open = []
            self._under_way.add(task := loop.create_task(self._send(self._open)))
            task.add_done_callback(self._under_way.remove)
        self._open.append((key, answer := loop.create_future()))
        return answer

    async def _send(self, batch: list[tuple[Key, asyncio.Future[Value]]]) -> None:
        if batch is self._open:
            self._open = []
        try:
            values = await self._look_up([key for key, _ in batch])
            for (_, answer), value in zip(batch, values, strict=True):
                if not answer.done():  # its caller may have been cancelled
                    answer.set_result(value)
        except Exception as error:
            for _, answer in batch:
                if not answer.done():
                    answer.set_exception(error)
