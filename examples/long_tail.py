"""The long-tail experiment in one file of ordinary PyTorch. Read it from top to bottom.

A small network learns twelve kinds of shape, from 1,000 images of the commonest and 10 of the
rarest. Seven remedies are then scored on a test set that has 250 of each.

    python examples/long_tail.py                        # three seeds
    python examples/long_tail.py --seeds 0 --steps 300  # a quick look
"""

import argparse
import copy
import sys

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from longtail import load_dataset

HIDDEN = 256
BATCH = 256
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def train(
    model: nn.Sequential,
    X: Tensor,
    y: Tensor,
    steps: int,
    seed: int,
    learning_rate: float = 1e-3,
    class_weights: Tensor | None = None,
    row_weights: Tensor | None = None,
    logit_offsets: Tensor | float = 0.0,
) -> nn.Sequential:
    """Train a copy of the model. A remedy changes one of the last three arguments."""
    model = copy.deepcopy(model)
    optimizer = torch.optim.AdamW(model.parameters(), lr=learning_rate, weight_decay=0.01)
    if row_weights is None:
        row_weights = torch.ones(len(y), device=DEVICE)
    torch.manual_seed(seed)  # the same batches for each remedy, so that luck does not part them
    for _ in range(steps):
        rows = torch.multinomial(row_weights, BATCH, replacement=True)
        logits = model(X[rows]) + logit_offsets
        loss = F.cross_entropy(logits, y[rows], weight=class_weights)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return model


def try_remedies(X: Tensor, y: Tensor, X_test: Tensor, steps: int, seed: int) -> dict[str, Tensor]:
    """Each remedy's logits on the test rows."""
    counts = torch.bincount(y)  # n: the training rows of each class
    log_prior = (counts / counts.sum()).log()  # log π

    # Every remedy starts from these same random weights.
    torch.manual_seed(seed)
    start = nn.Sequential(
        nn.Linear(X.shape[1], HIDDEN),
        nn.ReLU(),
        nn.Linear(HIDDEN, HIDDEN),
        nn.ReLU(),
        nn.Linear(HIDDEN, len(counts)),
    ).to(DEVICE)
    models = {}

    # No remedy: every row counts the same, so the common classes make most of the loss.
    models["plain"] = train(start, X, y, steps, seed)

    # Reweight: each class makes an equal part of the loss. The square root goes half way.
    models["reweight"] = train(start, X, y, steps, seed, class_weights=1 / counts)
    models["reweight-sqrt"] = train(start, X, y, steps, seed, class_weights=1 / counts.sqrt())

    # Resample: each class is drawn equally often, so the rare rows come up again and again.
    models["resample"] = train(start, X, y, steps, seed, row_weights=1 / counts[y])

    # Adjust the logits in training: log π explains how common a class is, so the network need
    # not. The offsets are left off at test time.
    models["logit-loss"] = train(start, X, y, steps, seed, logit_offsets=log_prior)

    # Reweight the last layer only: keep plain's features, and fit a new head on them.
    body = models["plain"][:-1]
    with torch.no_grad():
        features = body(X)
    head = nn.Sequential(nn.Linear(HIDDEN, len(counts))).to(DEVICE)
    head = train(head, features, y, steps // 2, seed, learning_rate=3e-3, class_weights=1 / counts)
    models["retrain-head"] = nn.Sequential(body, head)

    with torch.no_grad():
        logits = {name: model(X_test) for name, model in models.items()}

    # Adjust the logits after training: by Bayes' rule, this takes the prior back out. It is free.
    logits["post-hoc"] = logits["plain"] - log_prior
    return logits


def score(logits: Tensor, y_test: Tensor, counts: Tensor) -> Tensor:
    """Accuracy, balanced accuracy, and the accuracy of the head and of the tail."""
    right = (logits.argmax(dim=1) == y_test).float()
    per_class = torch.stack([right[y_test == label].mean() for label in range(len(counts))])

    # The test set is balanced. Weighting by the prior gives the accuracy on data like the
    # training set, which is the number that hides the tail.
    accuracy = (per_class * counts / counts.sum()).sum()
    balanced = per_class.mean()

    commonest_first = counts.argsort(descending=True, stable=True)
    third = max(1, len(counts) // 3)
    head = per_class[commonest_first[:third]].mean()
    tail = per_class[commonest_first[-third:]].mean()
    return torch.stack([accuracy, balanced, head, tail])


def main() -> None:
    parser = argparse.ArgumentParser(description="Seven remedies for a long tail.")
    parser.add_argument("--dataset", default="shapes", help="or shapes-upright, digits...")
    parser.add_argument("--ratio", type=float, help="commonest class over rarest")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    args = parser.parse_args()

    # Once the training set is memorised the gradients are tiny, and a CPU is slow with those.
    torch.set_flush_denormal(True)

    # A seed changes the training rows and the starting weights. One alone can mislead.
    results: dict[str, list[Tensor]] = {}
    for seed in args.seeds:
        print(f"Training seed {seed} on {DEVICE}.", file=sys.stderr)
        data = load_dataset(args.dataset, args.ratio, seed)
        arrays = data.X_train, data.y_train, data.X_test, data.y_test
        X, y, X_test, y_test = (torch.from_numpy(array).to(DEVICE) for array in arrays)
        for name, logits in try_remedies(X, y, X_test, args.steps, seed).items():
            results.setdefault(name, []).append(score(logits, y_test, torch.bincount(y)))

    # The table: percentages, averaged over the seeds.
    print(f"{'remedy':<14}{'accuracy':>10}{'balanced':>10}{'head':>10}{'tail':>10}")
    for name, by_seed in results.items():
        means = 100 * torch.stack(by_seed).mean(dim=0)
        print(f"{name:<14}" + "".join(f"{mean:>10.1f}" for mean in means.tolist()))


if __name__ == "__main__":
    main()
