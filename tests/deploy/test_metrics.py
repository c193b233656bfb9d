import subprocess

from prometheus_client.parser import text_string_to_metric_families

from bookwheel.progress import silent
from bookwheel_trainer.training import train_and_publish
from tests.support.backends import on_postgres
from tests.support.running import client, server_process
from tests.support.servers import wait_until


@on_postgres
def test_metrics_add_up_the_workers_of_a_replica(town, tmp_path):
    def get(path):
        with client(url) as http:  # a new connection, which either worker may take
            return http.get(path).raise_for_status()

    def measured():
        return {
            (sample.name.removeprefix("bookwheel_"), *sorted(sample.labels.values())): sample.value
            for family in text_string_to_metric_families(get("/metrics").text)
            for sample in family.samples
        }

    train_and_publish(town, "popular", silent)
    with server_process(town.settings, tmp_path / "log", "--workers", 2) as (process, url):
        for _ in range(20):
            get("/carousels")
        requests = ("request_seconds_count", "/carousels", "200", "GET")
        wait_until(lambda: measured()[requests] == 20)
        values = measured()
        family = f"ps -ww -o args= -p {process.pid} --ppid {process.pid}"
        commands = subprocess.check_output(family.split()).splitlines()
    assert commands == commands[:1] * 3, "workers are forked, and so share the loaded libraries"
    assert values["cache_lookups_total", "hit"] > values["cache_lookups_total", "miss"] > 0
    assert 0 < values[("model_age_seconds",)] < values[("catalog_age_seconds",)] < 600
