"""The server's queue, with a real worker process."""

import psutil
import pytest
from support import tiny, wait_until

from longtail.experiments import queue as queue_module
from longtail.experiments.queue import JobQueue
from longtail.experiments.upkeep import list_items


def run(seed, steps=3, remedy="plain"):
    return tiny(steps=steps).spec(remedy, seed)


ENDLESS = run(0, 50_000)


@pytest.fixture
def queue(store):
    queue = JobQueue(store, "cpu")
    yield queue
    queue.close()


def training(queue, spec):
    job = queue.progress
    return job and job.step and spec.key in [each.key for each in job.training]


def test_requests_merge_and_nobody_can_cancel_anothers_job(queue, store):
    for visitor in range(30):
        assert queue.request(str(visitor), [run(0, remedy="retrain-head")])
    wait_until(lambda: store.has(run(0, remedy="retrain-head").key))
    assert [item.state for item in list_items(store)] == ["ok", "ok"]

    for visitor in "ab":
        queue.request(visitor, [ENDLESS])
    wait_until(lambda: training(queue, ENDLESS))
    job = queue.progress
    queue.pause(True)
    queue.withdraw("a", stop=True)
    queue.withdraw("stranger", stop=True)
    step = job.step
    wait_until(lambda: job.step > step)
    assert not job.cancelled
    queue.withdraw("b", stop=True)
    wait_until(lambda: queue.progress is None)
    assert not queue.failures and not store.has(ENDLESS.key)


def test_the_screen_comes_before_prefetching_which_can_be_paused(queue, store):
    queue.prefetch([ENDLESS])
    wait_until(lambda: training(queue, ENDLESS))
    queue.request("visitor", [run(1)])
    wait_until(lambda: store.has(run(1).key))
    wait_until(lambda: training(queue, ENDLESS))
    queue.pause(True)
    wait_until(lambda: queue.progress is None)
    assert queue.prefetching == 1


def test_a_killed_worker_is_reported_and_replaced_only_on_request(queue, store):
    queue.request("visitor", [ENDLESS, run(1)])
    wait_until(lambda: training(queue, ENDLESS))
    psutil.Process(queue.worker_pid).kill()
    wait_until(lambda: queue.failures and queue.progress is None)
    assert "The training process ended" in queue.failures[run(1).key]
    queue.request("visitor", [run(1)])
    assert queue.worker_pid is None
    queue.retry([run(1).key])
    queue.request("visitor", [run(1)])
    wait_until(lambda: store.has(run(1).key))


def test_the_queue_is_bounded(queue, monkeypatch):
    monkeypatch.setattr(queue_module, "MAX_WAITING", 2)
    assert queue.request("a", [ENDLESS, run(1)])
    assert queue.request("b", [run(1)])
    assert not queue.request("c", [run(2)])


def test_an_absent_device_is_the_cause_shown(store):
    queue = JobQueue(store, "cuda:99")
    queue.request("visitor", [run(0)])
    assert "cuda:99 is not available" in wait_until(lambda: queue.failures.get(run(0).key))
    queue.close()
