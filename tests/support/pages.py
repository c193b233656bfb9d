"""Reading pages through the API."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from tests.support.library import TODAY


def page(api, user=None, **choices):
    """A whole filled page: a patron's, or the visitors'."""
    path = f"/users/{user}/carousels" if user else "/carousels"
    reply = api.get(path, params={"fill": 100, "on": TODAY} | choices)
    assert reply.status_code == 200, reply.text
    return reply.json()


def shown(reply, field="id"):
    return [item[field] for carousel in reply["carousels"] for item in carousel["items"]]


@contextmanager
def under_load(*requests):
    """Repeat each in a thread while the block runs. Gives the list that their results go to."""
    done, results = Event(), []

    def repeat(request):
        while not done.wait(0.02):
            results.append(request())

    with ThreadPoolExecutor(len(requests)) as pool:
        runs = [pool.submit(repeat, request) for request in requests]
        try:
            yield results
        finally:
            done.set()
            for run in runs:
                run.result()
