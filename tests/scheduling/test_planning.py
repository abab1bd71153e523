"""How runs are ordered and shared out, and how long they are said to take."""

from types import SimpleNamespace

from pytest import approx
from support import run_main, tiny

from longtail.experiments.learners import CNN
from longtail.running.trainer import Trainer
from longtail.scheduling import sweep as sweep_module
from longtail.scheduling.planning import next_job
from longtail.scheduling.sweep import Sweep
from longtail.scheduling.workers import Job


def test_seeds_and_ratios_stack_only_on_a_gpu_and_gpus_split_them_evenly():
    specs = [*tiny(ratio=10).specs, *tiny(ratio=100).specs]
    assert next_job(specs, on_cuda=True, workers=1, free=1) == specs
    assert next_job(specs, on_cuda=True, workers=2, free=2) == specs[:12]
    assert next_job(specs[12:], on_cuda=True, workers=2, free=1) == specs[12:]
    assert next_job(specs, on_cuda=False, workers=1, free=1) == specs[:6]


def test_cpu_jobs_shrink_towards_the_end():
    waiting, sizes = list(tiny(seeds=range(3)).specs), []
    while waiting:
        sizes.append(len(next_job(waiting, on_cuda=False, workers=2, free=1)))
        waiting = waiting[sizes[-1] :]
    assert sizes == [6, 6, 3, 2, 1]


def test_prepare_goes_breadth_first(monkeypatch, capsys):
    asked = []
    monkeypatch.setattr(Trainer, "ensure", lambda _, specs, store: asked.extend(specs))
    assert run_main(monkeypatch, capsys, "prepare", "--seed", 3, "--seed", 1)[0] == 0
    order = list({spec.key: spec for spec in asked}.values())
    assert {(spec.remedy, spec.seed) for spec in order[:9]} == {("plain", 3)}
    assert [spec.ratio for spec in order[9:14]] == [100] * 5
    assert [spec.seed for spec in order] == [3] * (len(order) // 2) + [1] * (len(order) // 2)


def test_a_gpu_takes_other_learners_one_setting_at_a_time():
    cnn, mlp = tiny(learner=CNN).specs, tiny().specs
    assert next_job([*cnn, *mlp], on_cuda=True, workers=1, free=1) == list(cnn[:6])
    assert next_job([*mlp, *cnn], on_cuda=True, workers=1, free=1) == list(mlp)


def test_the_time_left_follows_the_pace_so_far(store, monkeypatch):
    specs = tiny(remedies=["plain"], seeds=range(5), steps=100).specs
    sweep = Sweep(store, SimpleNamespace(slots=lambda uses_torch: []), specs)
    clock = SimpleNamespace(now=1009)
    monkeypatch.setattr(sweep_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    job = Job("0", [specs[0]], started=1000, training=[specs[0]], step=1)
    sweep.queue.running = (job,)
    assert sweep.goes_on(0) and sweep.seconds_left() is None, "nine seconds went on its rows"
    clock.now, job.step = 1014, 51  # ten steps a second, with 449 left
    assert sweep.seconds_left() == approx(44.9)
    clock.now, sweep.queue.running = 1020, ()
    sweep.queue._backlog.remove({specs[0].key})
    assert sweep.goes_on(0) and sweep.saved == [specs[0]] and sweep.seconds_left() == approx(80)
