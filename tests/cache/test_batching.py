import asyncio

from bookwheel.batching import Batched


def run(scenario):
    batches = []

    async def divide(keys):
        batches.append(keys)
        await asyncio.sleep(0.01)
        return [10 // key for key in keys]

    return asyncio.run(scenario(Batched(divide, most=3))), batches


def test_what_is_asked_at_once_goes_together_and_what_comes_later_is_asked_anew():
    async def scenario(look_up):
        first = [look_up(key) for key in (1, 2, 5, 10)]
        await asyncio.sleep(0)
        return await asyncio.gather(*first, look_up(1))

    assert run(scenario) == ([10, 5, 2, 1, 10], [[1, 2, 5], [10], [1]])


def test_a_failure_reaches_its_batch_and_a_cancellation_nobody_else():
    async def scenario(look_up):
        answers = [look_up(key) for key in (0, 1, 2, 5, 10)]
        answers[1].cancel()
        answers[3].cancel()
        return [type(each) for each in await asyncio.gather(*answers, return_exceptions=True)]

    failed, cancelled = ZeroDivisionError, asyncio.CancelledError
    assert run(scenario)[0] == [failed, cancelled, failed, cancelled, int]
