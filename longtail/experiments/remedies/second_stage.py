"""Remedies that mend a finished network: its last layer, or its scores."""

from longtail.experiments.remedies.losses import MENON
from longtail.experiments.remedies.record import Recipe, Remedy
from longtail.experiments.remedies.sampling import BALANCED_BATCHES

KANG = "Kang et al. 2020, Decoupling representation and classifier for long-tailed recognition"

_NEW_HEAD = """
# After training with no remedy. This model is an nn.Sequential.
model.requires_grad_(False)
old = model[-1]
model[-1] = torch.nn.Linear(old.in_features, old.out_features, device=old.weight.device)
optimizer = torch.optim.AdamW(model[-1].parameters(), lr=3e-3)
""".strip()

RETRAIN_HEAD = Remedy(
    id="retrain-head",
    title="Reweight last layer",
    idea="Train with no remedy, then fit a new last layer with class weights.",
    formula=r"\min_W -\tfrac{1}{n_y}\log p_y",
    source_prior="uniform",
    recipe=Recipe(head="refit", weight_power=1.0),
    colour="#009E73",
    core=True,
    torch_code=f"""
import torch
import torch.nn.functional as F

{_NEW_HEAD}
weights = 1 / torch.bincount(y_train)

# In the loop, which runs again for half as many steps:
loss = F.cross_entropy(model(x), y, weight=weights)
""",
)

CRT = Remedy(
    id="crt",
    title="Resample last layer (cRT)",
    idea="Train with no remedy, then fit a new last layer on balanced batches.",
    formula=r"\min_W -\log p_y,\ P(\text{row}) \propto 1/n_y",
    citation=KANG,
    source_prior="uniform",
    recipe=Recipe(head="refit", balanced_sampling=True),
    colour="#44AA99",
    torch_code=f"""
import torch
from torch.utils.data import DataLoader, TensorDataset, WeightedRandomSampler

{_NEW_HEAD}

# Run the loop again for half as many steps, with the plain loss and this loader.
{BALANCED_BATCHES}
""",
)

TAU_NORM = Remedy(
    id="tau-norm",
    title="Equal weight lengths",
    idea="Train with no remedy, then give every class's weight vector the same length.",
    formula=r"w_c / \lVert w_c \rVert^{\tau},\ \tau = 1,\ b = 0",
    citation=KANG,
    source_prior="uniform",
    recipe=Recipe(head="normalise"),
    colour="#999933",
    torch_code="""
import torch

# After training with no remedy. This model is an nn.Sequential.
head = model[-1]
with torch.no_grad():
    head.weight /= head.weight.norm(dim=1, keepdim=True)
    head.bias.zero_()
""",
)

POST_HOC = Remedy(
    id="post-hoc",
    title="Logit adjustment, after training",
    idea="Train with no remedy, then lower each class's score by the log of how common it was.",
    formula=r"\arg\max_c\, z_c - \log\pi_c",
    citation=MENON,
    source_prior="uniform",
    shift=1.0,
    colour="#1473C2",
    core=True,
    core_for_estimators=True,
    torch_code="""
import torch

log_prior = (torch.bincount(y_train) / len(y_train)).log()

# After training with no remedy:
logits = model(x) - log_prior
predicted = logits.argmax(dim=1)
""",
    sklearn_code="""
import numpy as np

model.fit(X_train, y_train)
prior = np.bincount(y_train) / len(y_train)
scores = model.predict_proba(X_test) / prior  # in logs, that is z - log(prior)
predicted = scores.argmax(axis=1)
""",
)
