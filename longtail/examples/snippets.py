"""Each remedy as the few lines that a user pastes into their own code.

They are only text here. `tests/examples/test_snippets.py` runs each one against the engine.
"""

from collections.abc import Collection

from longtail.datasets.base import Move

TORCH_NAMES = (
    "The code is for your own PyTorch loop: `model` is your network, `X_train` and `y_train` are "
    "tensors of all the training rows, and `x` and `y` are one batch."
)
ESTIMATOR_NAMES = (
    "The code is for scikit-learn: `model` is your classifier, `X_train` and `y_train` are arrays, "
    "and the classes are numbered from 0."
)

_WEIGHTS = {
    "reweight": "1 / counts",
    "reweight-sqrt": "1 / counts**0.5",
    "class-balanced": "(1 - 0.999) / (1 - 0.999**counts)",
}

_WEIGHTED_LOSS = """
import torch
import torch.nn.functional as F

counts = torch.bincount(y_train)
weights = {weights}

# In the loop:
loss = F.cross_entropy(model(x), y, weight=weights)
"""

_BALANCED_BATCHES = """
counts = torch.bincount(y_train)
sampler = WeightedRandomSampler(1 / counts[y_train], num_samples=len(y_train))
loader = DataLoader(TensorDataset(X_train, y_train), batch_size=256, sampler=sampler)
""".strip()

_NEW_HEAD = """
# After training with no remedy. This model is an nn.Sequential.
model.requires_grad_(False)
old = model[-1]
model[-1] = torch.nn.Linear(old.in_features, old.out_features, device=old.weight.device)
optimizer = torch.optim.AdamW(model[-1].parameters(), lr=3e-3)
""".strip()

_NEW_ROWS = """
X_new, y_new = sampler.fit_resample(X_train.flatten(1).numpy(), y_train.numpy())
X_train = torch.from_numpy(X_new).reshape(-1, *X_train.shape[1:])
y_train = torch.from_numpy(y_new)
""".strip()

_MOVES: dict[Move, str] = {
    "mirror": """
    if random.random() < 0.5:
        image = image.flip(2)""",
    "turn": """
    image = image.rot90(random.randrange(4), dims=(1, 2))""",
    "shift": """
    _, height, width = image.shape
    top, left = random.randrange(3), random.randrange(3)  # up to a pixel each way
    padded = F.pad(image, (1, 1, 1, 1), mode="replicate")
    image = padded[:, top : top + height, left : left + width]""",
}

_AUGMENT = """
import random
import torch
import torch.nn.functional as F

def augment(image):  # use only moves that keep your images' labels{moves}
    return image

# In the loop, where x is (batch, channels, height, width):
x = torch.stack([augment(image) for image in x])
loss = F.cross_entropy(model(x), y)
"""

_FOR_TORCH = {
    "plain": """
import torch.nn.functional as F

# In the loop:
loss = F.cross_entropy(model(x), y)
""",
    **{name: _WEIGHTED_LOSS.format(weights=weights) for name, weights in _WEIGHTS.items()},
    "resample": f"""
import torch
from torch.utils.data import DataLoader, TensorDataset, WeightedRandomSampler

# Take your batches from this loader, and keep the plain loss.
{_BALANCED_BATCHES}
""",
    "logit-loss": """
import torch
import torch.nn.functional as F

log_prior = (torch.bincount(y_train) / len(y_train)).log()

# In the loop. To predict, use model(x) alone.
loss = F.cross_entropy(model(x) + log_prior, y)
""",
    "retrain-head": f"""
import torch
import torch.nn.functional as F

{_NEW_HEAD}
weights = 1 / torch.bincount(y_train)

# In the loop, which runs again for half as many steps:
loss = F.cross_entropy(model(x), y, weight=weights)
""",
    "post-hoc": """
import torch

log_prior = (torch.bincount(y_train) / len(y_train)).log()

# After training with no remedy:
logits = model(x) - log_prior
predicted = logits.argmax(dim=1)
""",
    "focal": """
import torch.nn.functional as F

# In the loop:
losses = F.cross_entropy(model(x), y, reduction="none")
p_true = (-losses).exp()
loss = ((1 - p_true) ** 2 * losses).mean()
""",
    "ldam-drw": """
import torch
import torch.nn.functional as F

counts = torch.bincount(y_train)
margins = 0.5 * (counts.min() / counts) ** 0.25
weights = (1 - 0.999) / (1 - 0.999**counts)

def cosines(x):  # predict with this too; the model is an nn.Sequential
    return F.normalize(model[:-1](x)) @ F.normalize(model[-1].weight).T

# In the loop, at `step` of `steps`:
logits = 30 * (cosines(x) - margins * F.one_hot(y, len(counts)))
loss = F.cross_entropy(logits, y, weight=weights if step >= 0.8 * steps else None)
""",
    "crt": f"""
import torch
from torch.utils.data import DataLoader, TensorDataset, WeightedRandomSampler

{_NEW_HEAD}

# Run the loop again for half as many steps, with the plain loss and this loader.
{_BALANCED_BATCHES}
""",
    "tau-norm": """
import torch

# After training with no remedy. This model is an nn.Sequential.
head = model[-1]
with torch.no_grad():
    head.weight /= head.weight.norm(dim=1, keepdim=True)
    head.bias.zero_()
""",
    "undersample": f"""
import torch
from imblearn.under_sampling import RandomUnderSampler

# Before training, and after the test rows are set aside:
sampler = RandomUnderSampler(random_state=0)
{_NEW_ROWS}
""",
    "smote": f"""
import torch
from imblearn.over_sampling import SMOTE

# Before training, and after the test rows are set aside. For categories, use SMOTENC.
rarest = int(torch.bincount(y_train).min())  # it needs at least two rows
sampler = SMOTE(k_neighbors=min(5, rarest - 1), random_state=0)
{_NEW_ROWS}
""",
}

_WEIGHTED_FIT = """
import numpy as np

counts = np.bincount(y_train)
weights = {weights}
row_weights = weights[y_train] / weights[y_train].mean()  # so a penalty keeps its strength
model.fit(X_train, y_train, sample_weight=row_weights)
"""

_RESAMPLED_FIT = """
from imblearn.{module} import {sampler}

# Resample only after the test rows are set aside.
sampler = {sampler}(random_state=0)
model.fit(*sampler.fit_resample(X_train, y_train))
"""

_FOR_ESTIMATORS = {
    "plain": "model.fit(X_train, y_train)",
    **{name: _WEIGHTED_FIT.format(weights=weights) for name, weights in _WEIGHTS.items()},
    "resample": _RESAMPLED_FIT.format(module="over_sampling", sampler="RandomOverSampler"),
    "undersample": _RESAMPLED_FIT.format(module="under_sampling", sampler="RandomUnderSampler"),
    "smote": """
import numpy as np
from imblearn.over_sampling import SMOTE

# Resample only after the test rows are set aside. For categories, use SMOTENC.
rarest = np.bincount(y_train).min()  # it needs at least two rows
sampler = SMOTE(k_neighbors=min(5, rarest - 1), random_state=0)
model.fit(*sampler.fit_resample(X_train, y_train))
""",
    "post-hoc": """
import numpy as np

model.fit(X_train, y_train)
prior = np.bincount(y_train) / len(y_train)
scores = model.predict_proba(X_test) / prior  # in logs, that is z - log(prior)
predicted = scores.argmax(axis=1)
""",
}


def snippet(remedy: str, is_network: bool = True, moves: Collection[Move] = ()) -> str:
    """A remedy's code for PyTorch, or else for scikit-learn. `augment` shows only these moves."""
    if remedy == "augment":
        lines = "".join(code for move, code in _MOVES.items() if move in moves)
        return _AUGMENT.format(moves=lines).strip()
    return (_FOR_TORCH if is_network else _FOR_ESTIMATORS)[remedy].strip()
