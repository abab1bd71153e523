"""The order in which the server trains. Workers are stand-ins, which finish a job when told to."""

import time

import pytest
from support import tiny, wait_until

from longtail.experiments.fitted import RunResult
from longtail.experiments.learners import BOOSTING
from longtail.experiments.remedies import CORE
from longtail.experiments.source import TrainedSource
from longtail.scheduling.planning import Plan, plan_ahead, plan_for_page
from longtail.scheduling.queue import JobQueue
from longtail.scheduling.workers import Ready, WorkerLostError
from longtail.views.catalogue import PAGES


class Executor:
    def __init__(self, size, has_gpu):
        self.size, self.has_gpu = size, has_gpu
        self.taken = []
        self.finishing = False
        self.losing = False

    def slots(self, uses_torch):
        return ["gpu"] if uses_torch and self.has_gpu else [str(slot) for slot in range(self.size)]

    def launch(self, slot):
        return Worker(self, slot)


class Worker:
    idle_seconds = None

    def __init__(self, executor, slot):
        self.executor, self.slot, self.interrupted = executor, slot, False

    def start(self):
        return Ready("a stand-in", "cuda" if self.slot == "gpu" else "cpu", None)

    def train(self, job):
        self.executor.taken.append(job)
        if self.executor.losing:
            raise WorkerLostError("Lost.")
        while not self.executor.finishing:
            if job.cancelled or self.interrupted:
                return
            time.sleep(0.002)
        yield from (RunResult(spec.key) for spec in job.specs)

    def interrupt(self):
        self.interrupted = True

    def close(self):
        pass


@pytest.fixture
def queue_of(store):
    queues = []

    def make(workers, has_gpu=False, **options):
        queues.append(JobQueue(store, Executor(workers, has_gpu), **options))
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
    queue.executor.finishing = True
    wait_until(lambda: not queue.running and not queue._backlog.keys)
    return [spec for job in queue.executor.taken if not job.cancelled for spec in job.specs]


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
    assert len(queue.executor.taken[0].specs) == 1


@pytest.mark.parametrize(("cores", "busy"), [(1, 1), (2, 1), (4, 3)])
def test_the_first_model_leaves_a_core_for_its_page(queue_of, cores, busy):
    queue = queue_of(cores)
    queue.request("visitor", Plan([run(0)]))
    in_hand(queue, run(0))
    queue.prefetch(Plan([run(seed) for seed in range(1, 9)]))
    in_hand(queue, *(run(seed) for seed in range(busy)))
    with queue._changed:
        assert cores == 1 or not queue._due(str(cores - 1))
    assert len(finish(queue)) == 9


def test_no_second_worker_starts_beside_the_first_model(queue_of, monkeypatch):
    queue, start = queue_of(1), Worker.start

    def find_a_second_core(worker):
        queue.executor.size = 2
        return start(worker)

    monkeypatch.setattr(Worker, "start", find_a_second_core)
    queue.request("visitor", Plan([run(0)], [run(1), run(2)]))
    in_hand(queue, run(0))
    assert list(queue.workers) == ["0"]


def test_requests_merge_and_workers_start_only_for_work_that_they_can_start(queue_of):
    queue = queue_of(4)
    for visitor in range(30):
        assert queue.request(str(visitor), Plan([run(0, "retrain-head")]))
    in_hand(queue, run(0))
    assert len(queue.workers) == 1
    assert described(finish(queue)) == [("plain", 100, 0), ("retrain-head", 100, 0)]


def test_a_long_request_does_not_hold_up_a_short_one(queue_of):
    queue = queue_of(1)
    queue.request("first", Plan(rest=[run(9)]))
    in_hand(queue, run(9))
    queue.request("greedy", Plan(rest=[run(seed) for seed in range(4)]))
    queue.request("modest", Plan(rest=[run(5), run(6)]))
    assert [spec.seed for spec in finish(queue)] == [9, 5, 6, 0, 1, 2, 3]


def test_a_first_result_puts_back_only_as_much_as_it_needs(queue_of):
    queue = queue_of(2)
    queue.prefetch(Plan([run(0), run(1)]))
    in_hand(queue, run(0), run(1))
    queue.request("visitor", Plan([run(2)], [run(3)]))
    in_hand(queue, run(0), run(2))
    assert sorted(spec.seed for spec in finish(queue)) == [0, 1, 2, 3]


def test_a_first_result_goes_before_the_same_visitors_later_seeds(queue_of):
    queue = queue_of(1)
    queue.request("visitor", Plan(rest=[run(1)]))
    in_hand(queue, run(1))
    queue.request("visitor", Plan([run(0, "focal")], [run(1)]))
    in_hand(queue, run(0, "focal"))


def test_nobody_can_cancel_anothers_job(queue_of):
    queue = queue_of(1)
    for visitor in "ab":
        queue.request(visitor, Plan(rest=[run(1)]))
    in_hand(queue, run(1))
    (job,) = queue.running
    queue.pause(True)
    queue.request("stranger", Plan([run(0)]))
    queue.withdraw("stranger", stop=True)
    queue.withdraw("a", stop=True)
    assert not job.cancelled
    queue.withdraw("b", stop=True)
    in_hand(queue)
    assert not queue.failures


def test_pausing_stops_all_prefetching_and_resuming_restarts_it(queue_of):
    queue = queue_of(2)
    queue.prefetch(Plan([run(0), run(1)]))
    in_hand(queue, run(0), run(1))
    assert queue.behind_the_stops([run(2).key]) and not queue.behind_the_stops([run(1).key])
    queue.pause(True)
    in_hand(queue)
    assert queue.prefetching == 2 and not queue.behind_the_stops([run(2).key])
    queue.pause(False)
    in_hand(queue, run(0), run(1))


def test_the_queue_is_bounded(queue_of):
    queue = queue_of(1, limit=2)
    assert queue.request("a", Plan(rest=[run(0), run(1)]))
    assert queue.request("b", Plan(rest=[run(1)]))
    assert not queue.request("c", Plan(rest=[run(2)]))


def test_a_run_that_keeps_losing_its_worker_fails(queue_of):
    queue = queue_of(1)
    queue.executor.losing = True
    queue.request("visitor", Plan(rest=[run(0)]))
    assert "failed 3 times. Lost." in wait_until(lambda: queue.failures.get(run(0).key))
    assert len(queue.executor.taken) == 3


def test_beside_a_gpu_scikit_learn_gets_every_core_and_holds_up_no_network(queue_of):
    queue = queue_of(4, has_gpu=True)
    boosted = tiny(remedies=["plain", "reweight"], seeds=range(5), learner=BOOSTING).specs
    queue.request("teammate", Plan(rest=boosted))
    wait_until(lambda: len(queue.running) == 4)
    networks = tiny(remedies=["reweight", "focal"], seeds=range(5)).specs
    queue.request("lecturer", Plan(rest=networks))
    wait_until(lambda: len(queue.running) == 5)
    sizes = {job.slot: len(job.specs) for job in queue.running}
    assert sizes.pop("gpu") == 10 and max(sizes.values()) == 2


def test_a_first_result_puts_back_only_a_job_whose_worker_it_can_use(queue_of):
    queue = queue_of(1, has_gpu=True)
    boosted = tiny(remedies=["plain"], learner=BOOSTING).specs[0]
    queue.prefetch(Plan([run(0), boosted]))
    in_hand(queue, run(0), boosted)
    queue.request("visitor", Plan([run(1, "focal")]))
    in_hand(queue, run(1, "focal"), boosted)
    assert [job.slot for job in queue.executor.taken if job.cancelled] == ["gpu"]
