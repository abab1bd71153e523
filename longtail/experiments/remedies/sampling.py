"""Remedies that change which rows are trained on."""

from longtail.experiments.remedies.record import Recipe, Remedy

BALANCED_BATCHES = """
counts = torch.bincount(y_train)
sampler = WeightedRandomSampler(1 / counts[y_train], num_samples=len(y_train))
loader = DataLoader(TensorDataset(X_train, y_train), batch_size=256, sampler=sampler)
""".strip()

_NEW_ROWS = """
X_new, y_new = sampler.fit_resample(X_train.flatten(1).numpy(), y_train.numpy())
X_train = torch.from_numpy(X_new).reshape(-1, *X_train.shape[1:])
y_train = torch.from_numpy(y_new)
""".strip()

_RESAMPLED_FIT = """
from imblearn.{module} import {sampler}

# Resample only after the test rows are set aside.
sampler = {sampler}(random_state=0)
model.fit(*sampler.fit_resample(X_train, y_train))
"""

RESAMPLE = Remedy(
    id="resample",
    title="Resample",
    idea="Draw every class equally often in training, which repeats the rare rows.",
    formula=r"P(\text{row}) \propto 1/n_y",
    source_prior="uniform",
    recipe=Recipe(balanced_sampling=True),
    colour="#CC79A7",
    core=True,
    core_for_estimators=True,
    torch_code=f"""
import torch
from torch.utils.data import DataLoader, TensorDataset, WeightedRandomSampler

# Take your batches from this loader, and keep the plain loss.
{BALANCED_BATCHES}
""",
    sklearn_code=_RESAMPLED_FIT.format(module="over_sampling", sampler="RandomOverSampler"),
)

UNDERSAMPLE = Remedy(
    id="undersample",
    title="Undersample",
    idea="Throw rows away until every class is as small as the smallest.",
    formula=r"n_c \leftarrow \min_k n_k",
    citation="Lemaître et al. 2017, Imbalanced-learn",
    source_prior="uniform",
    recipe=Recipe(transform="undersample"),
    colour="#CC6677",
    core_for_estimators=True,
    torch_code=f"""
import torch
from imblearn.under_sampling import RandomUnderSampler

# Before training, and after the test rows are set aside:
sampler = RandomUnderSampler(random_state=0)
{_NEW_ROWS}
""",
    sklearn_code=_RESAMPLED_FIT.format(module="under_sampling", sampler="RandomUnderSampler"),
)

SMOTE = Remedy(
    id="smote",
    title="SMOTE",
    idea="Invent rare examples between near neighbours.",
    formula=r"x + u\,(x' - x),\ u \sim U(0, 1)",
    citation="Chawla et al. 2002, SMOTE: synthetic minority over-sampling technique",
    source_prior="uniform",
    recipe=Recipe(transform="smote"),
    colour="#C2B24A",
    core_for_estimators=True,
    torch_code=f"""
import torch
from imblearn.over_sampling import SMOTE

# Before training, and after the test rows are set aside. For categories, use SMOTENC.
rarest = int(torch.bincount(y_train).min())  # it needs at least two rows
sampler = SMOTE(k_neighbors=min(5, rarest - 1), random_state=0)
{_NEW_ROWS}
""",
    sklearn_code="""
import numpy as np
from imblearn.over_sampling import SMOTE

# Resample only after the test rows are set aside. For categories, use SMOTENC.
rarest = np.bincount(y_train).min()  # it needs at least two rows
sampler = SMOTE(k_neighbors=min(5, rarest - 1), random_state=0)
model.fit(*sampler.fit_resample(X_train, y_train))
""",
)

AUGMENT = Remedy(
    id="augment",
    title="Augment the images",
    idea="Show each image shifted, and flipped or turned where its label allows.",
    formula=r"-\log p_y(g(x)),\ g \text{ a random move}",
    source_prior="weighted",
    recipe=Recipe(augment=True),
    colour="#3A9142",
    torch_code="""
import random
import torch
import torch.nn.functional as F

def augment(image):  # use only moves that keep your images' labels{augmentations}
    return image

# In the loop, where x is (batch, channels, height, width):
x = torch.stack([augment(image) for image in x])
loss = F.cross_entropy(model(x), y)
""",
)
