"""A run's result is the same however the work is cut up, and a stack stays within its bytes."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from scipy.special import log_softmax
from support import assert_same_entries, tiny, train_here

from longtail.datasets.base import Rows, Split
from longtail.errors import TrainingError
from longtail.experiments.features import features_for
from longtail.experiments.remedies import CORE, REMEDIES
from longtail.store.runs import Store
from longtail.training import loop, memory, mlp
from longtail.training.network import Stack, initial_layers
from longtail.training.optimiser import AdamW

rows_of = partial(features_for, embed=None)


def test_a_run_does_not_depend_on_what_it_is_trained_with(tmp_path, monkeypatch):
    specs = tiny("digits", remedies=REMEDIES, steps=6).specs
    stacked, alone, cramped = (Store(tmp_path / name) for name in ("stacked", "alone", "cramped"))
    train_here(specs, stacked)
    for spec in specs:
        train_here([spec], alone)
    monkeypatch.setattr(memory, "RUN_BATCH_BYTES", 10_000_000)
    assert len(list(memory.batches_that_fit(specs, rows_of))) > 4
    train_here(specs, cramped)
    assert_same_entries(specs, stacked, alone)
    assert_same_entries(specs, stacked, cramped)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
        RuntimeError("MPS backend out of memory (MPS allocated: 9.01 GB)"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    ],
    ids=["cuda", "mps", "cublas"],
)
def test_out_of_memory_a_stack_is_halved_until_it_fits(store, tmp_path, monkeypatch, error):
    specs = tiny("digits", remedies=["plain"], seeds=range(5), steps=3).specs
    roomy, sizes, room = Store(tmp_path / "roomy"), [], 2
    train_here(specs, roomy)

    def cramped(members, *rest):
        assert sys.exception() is None, "the failed stack's tensors would still be held"
        sizes.append(len(members))
        if len(members) > room:
            raise error
        return loop.train_stack(members, *rest)

    monkeypatch.setattr(mlp, "train_stack", cramped)
    assert train_here(specs, store) == [] and sizes == [5, 2, 3, 1, 2]
    assert_same_entries(specs, roomy, store)
    room = 0
    with pytest.raises(TrainingError, match="ran out of memory on cpu"):
        train_here(specs, Store(tmp_path / "none"))


def test_the_optimiser_rounds_a_network_the_same_wherever_it_lies_in_a_stack():
    network = initial_layers((5, 7, 3), np.random.default_rng(0))
    stack = Stack([network] * 3, torch.device("cpu"))
    optimiser = AdamW(stack.parameters, 1.0, 0.01)  # steps so large that rounding shows
    for step in range(200):
        optimiser.step(stack.parameters * (step % 7 - 3.1))
    first, _, last = (np.concatenate(sum(layers, ()), axis=None) for layers in stack.unstack())
    assert np.array_equal(first, last)


def test_large_data_makes_smaller_stacks():
    def draw(counts, seed):  # 50,000 embeddings, scaled anew for each seed, in no real memory
        sizes = (30_000, 7_500, 12_500)
        return Split(*(Rows(np.broadcast_to(np.float32(0), (n, 768)), np.zeros(n)) for n in sizes))

    small = tiny(remedies=CORE, seeds=range(21), steps=3000).specs
    large = replace(small[0].dataset, draw=draw)
    specs = [replace(spec, dataset=large) for spec in small]
    batches = list(memory.batches_that_fit(specs, rows_of))
    assert [spec for batch in batches for spec, _ in batch] == specs
    for batch in batches:
        assert len({split for _, split in batch}) * 50_000 * 768 * 4 < memory.RUN_BATCH_BYTES
    assert min(len(batch) for batch in batches[:-1]) >= 12


def test_members_share_test_rows_and_each_is_scored_on_its_own(monkeypatch):
    random, truth = np.random.default_rng(0), np.arange(600) % 3
    sets = [Rows(random.normal(size=(600, 8)).astype("f4"), truth) for _ in range(2)]
    members = [
        loop.Member(initial_layers((8, 16, 3), random), REMEDIES["plain"].recipe, 0, rows, rows)
        for rows in (sets[0], sets[1], sets[1], sets[0], sets[1])
    ]
    stack, moved = Stack([member.layers for member in members], torch.device("cpu")), []
    from_numpy = torch.from_numpy
    monkeypatch.setattr(torch, "from_numpy", lambda a: moved.append(a.shape) or from_numpy(a))
    recall, loss = loop._tester(members, torch.device("cpu"), torch.float32)(stack)
    assert moved == [(2, 600, 8)]
    for member, found, lost in zip(members, recall, loss, strict=True):
        (first, first_bias), (last, last_bias) = member.layers
        logits = np.maximum(member.test.features @ first + first_bias, 0) @ last + last_bias
        right = logits.argmax(1) == truth
        np.testing.assert_allclose(found, [right[truth == k].mean() for k in range(3)], atol=1e-6)
        expected = [-log_softmax(logits, 1)[truth == k, k].mean() for k in range(3)]
        np.testing.assert_allclose(lost, expected, atol=1e-5)
