"""The order in which the server trains. Workers are stand-ins, which finish a job when told to."""

import time

import pytest
from support import tiny, wait_until

from longtail.experiments.remedies import CORE
from longtail.experiments.source import TrainedSource
from longtail.scheduling import queue as queue_module
from longtail.scheduling.backlog import Stage
from longtail.scheduling.jobs import Outcome
from longtail.scheduling.planning import plan_ahead, plan_for_page
from longtail.scheduling.queue import JobQueue
from longtail.scheduling.workers import Ready, WorkerLostError
from longtail.views.catalogue import PAGES


class Crew:
    def __init__(self, size):
        self.size = size
        self.taken = []
        self.finishing = False
        self.losing = False

    def places(self):
        return [str(place) for place in range(self.size)]

    def hire(self, place):
        return Worker(self)


class Worker:
    idle_seconds = None

    def __init__(self, crew):
        self.crew, self.interrupted = crew, False

    def start(self):
        return Ready("a stand-in", False, 0, None)

    def train(self, job):
        self.crew.taken.append(job)
        if self.crew.losing:
            raise WorkerLostError("Lost.")
        while not self.crew.finishing:
            if job.cancelled or self.interrupted:
                return
            time.sleep(0.002)
        yield from (Outcome(spec.key) for spec in job.specs)

    def interrupt(self):
        self.interrupted = True

    def close(self):
        pass


@pytest.fixture
def queue_of(store):
    queues = []

    def make(workers):
        queues.append(JobQueue(store, Crew(workers)))
        return queues[-1]

    yield make
    for queue in queues:
        queue.close()


def run(seed, remedy="plain"):
    return tiny().spec(remedy, seed)


def in_hand(queue, *specs):
    """Wait until the workers have exactly these runs, and are keeping them."""
    keys = {spec.key for spec in specs}
    wait_until(
        lambda: (
            {key for job in queue.running for key in job.keys} == keys
            and not any(job.cancelled for job in queue.running)
        ),
        seconds=20,
    )


def finish(queue):
    queue.crew.finishing = True
    wait_until(lambda: not queue.running and not queue._backlog.plans)
    return [spec for job in queue.crew.taken if not job.cancelled for spec in job.specs]


def open_page(queue, every_model):
    source = TrainedSource(tiny(), CORE, queue.store)
    page = PAGES["ranking" if every_model else ""]
    plan = plan_for_page(
        source, page.runs({}, source.experiment), page.specs({}, source.experiment)
    )
    queue.request("visitor", plan)
    queue.prefetch(plan_ahead(source.experiment))


def described(specs):
    return [(spec.remedy, round(spec.ratio), spec.seed) for spec in specs]


OTHER_STOPS = [("plain", ratio, 0) for ratio in (50, 200, 20, 500, 10, 5, 2, 1)]
OTHER_REMEDIES = [(name, 100, 0) for name in CORE[1:-1]]


def test_plain_at_every_stop_and_then_every_remedy_come_before_any_second_seed(queue_of):
    queue = queue_of(1)
    open_page(queue, every_model=False)
    order = described(finish(queue))
    assert order[:14] == [("plain", 100, 0), *OTHER_STOPS, *OTHER_REMEDIES]
    assert order[14:20] == [(name, 100, 1) for name in CORE[:-1]]
    assert [seed for *_, seed in order[20:]] == [0] * 8 * 5 + [1] * 8 * 6
    assert len(set(order)) == len(order)


def test_a_page_of_every_remedy_gets_one_seed_of_each_first(queue_of):
    queue = queue_of(1)
    open_page(queue, every_model=True)
    assert described(finish(queue))[:14] == [("plain", 100, 0), *OTHER_REMEDIES, *OTHER_STOPS]
    assert len(queue.crew.taken[0].specs) == 1


@pytest.mark.parametrize(("cores", "busy"), [(1, 1), (2, 1), (4, 3)])
def test_the_first_model_leaves_a_core_for_its_page(queue_of, cores, busy):
    queue = queue_of(cores)
    queue.request("visitor", {Stage.ON_SCREEN: [run(0)]})
    in_hand(queue, run(0))
    queue.prefetch({Stage.EVERY_STOP: [run(seed) for seed in range(1, 9)]})
    in_hand(queue, *(run(seed) for seed in range(busy)))
    with queue._changed:
        assert cores == 1 or queue._due() is None
    assert len(finish(queue)) == 9


def test_requests_merge_and_workers_are_hired_only_for_work_that_they_can_start(queue_of):
    queue = queue_of(4)
    for visitor in range(30):
        assert queue.request(str(visitor), {Stage.ON_SCREEN: [run(0, "retrain-head")]})
    in_hand(queue, run(0))
    assert len(queue.workers) == 1
    assert described(finish(queue)) == [("plain", 100, 0), ("retrain-head", 100, 0)]


def test_visitors_take_turns(queue_of):
    queue = queue_of(1)
    queue.request("first", {Stage.OTHER_SEEDS: [run(9)]})
    in_hand(queue, run(9))
    queue.request("greedy", {Stage.OTHER_SEEDS: [run(seed) for seed in range(4)]})
    queue.request("modest", {Stage.OTHER_SEEDS: [run(5), run(6)]})
    assert [spec.seed for spec in finish(queue)] == [9, 0, 5, 1, 6, 2, 3]


def test_a_first_result_puts_back_only_as_much_as_it_needs(queue_of):
    queue = queue_of(2)
    queue.prefetch({Stage.EVERY_STOP: [run(0), run(1)]})
    in_hand(queue, run(0), run(1))
    queue.request("visitor", {Stage.ON_SCREEN: [run(2)], Stage.OTHER_SEEDS: [run(3)]})
    in_hand(queue, run(0), run(2))
    assert sorted(spec.seed for spec in finish(queue)) == [0, 1, 2, 3]


def test_a_first_result_goes_before_the_same_visitors_later_seeds(queue_of):
    queue = queue_of(1)
    later = {Stage.OTHER_SEEDS: [run(1)]}
    queue.request("visitor", later)
    in_hand(queue, run(1))
    queue.request("visitor", {Stage.ON_SCREEN: [run(0, "focal")], **later})
    in_hand(queue, run(0, "focal"))


def test_nobody_can_cancel_anothers_job(queue_of):
    queue = queue_of(1)
    for visitor in "ab":
        queue.request(visitor, {Stage.OTHER_SEEDS: [run(1)]})
    in_hand(queue, run(1))
    (job,) = queue.running
    queue.pause(True)
    queue.request("stranger", {Stage.ON_SCREEN: [run(0)]})
    queue.withdraw("stranger", stop=True)
    queue.withdraw("a", stop=True)
    assert not job.cancelled
    queue.withdraw("b", stop=True)
    in_hand(queue)
    assert not queue.failures


def test_pausing_stops_all_prefetching_and_resuming_restarts_it(queue_of):
    queue = queue_of(2)
    queue.prefetch({Stage.EVERY_STOP: [run(0), run(1)]})
    in_hand(queue, run(0), run(1))
    assert queue.behind_the_stops([run(2).key]) and not queue.behind_the_stops([run(1).key])
    queue.pause(True)
    in_hand(queue)
    assert queue.prefetching == 2 and not queue.behind_the_stops([run(2).key])
    queue.pause(False)
    in_hand(queue, run(0), run(1))


def test_the_queue_is_bounded(queue_of, monkeypatch):
    monkeypatch.setattr(queue_module, "MAX_WAITING", 2)
    queue = queue_of(1)
    assert queue.request("a", {Stage.FIRST_SEED: [run(0), run(1)]})
    assert queue.request("b", {Stage.FIRST_SEED: [run(1)]})
    assert not queue.request("c", {Stage.FIRST_SEED: [run(2)]})


def test_a_run_that_keeps_losing_its_worker_fails(queue_of):
    queue = queue_of(1)
    queue.crew.losing = True
    queue.request("visitor", {Stage.FIRST_SEED: [run(0)]})
    assert "3 workers were lost" in wait_until(lambda: queue.failures.get(run(0).key))
    assert len(queue.crew.taken) == 3
