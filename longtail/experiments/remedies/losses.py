"""Remedies that change the loss, and plain training, from which they depart."""

from longtail.experiments.remedies.record import Recipe, Remedy

MENON = "Menon et al. 2021, Long-tail learning via logit adjustment"

_WEIGHTED_LOSS = """
import torch
import torch.nn.functional as F

counts = torch.bincount(y_train)
weights = {weights}

# In the loop:
loss = F.cross_entropy(model(x), y, weight=weights)
"""

_WEIGHTED_FIT = """
import numpy as np

counts = np.bincount(y_train)
weights = {weights}
row_weights = weights[y_train] / weights[y_train].mean()  # so a penalty keeps its strength
model.fit(X_train, y_train, sample_weight=row_weights)
"""

PLAIN = Remedy(
    id="plain",
    title="No remedy",
    idea="Train in the ordinary way, with every row counting the same.",
    formula=r"-\log p_y",
    source_prior="weighted",
    colour="#868C96",
    core=True,
    core_for_estimators=True,
    torch_code="""
import torch.nn.functional as F

# In the loop:
loss = F.cross_entropy(model(x), y)
""",
    sklearn_code="model.fit(X_train, y_train)",
)

REWEIGHT = Remedy(
    id="reweight",
    title="Reweight (1/n)",
    idea="Weight each row's loss by 1/n, where n is the size of its class.",
    formula=r"-\tfrac{1}{n_y}\log p_y",
    source_prior="uniform",
    recipe=Recipe(weight_power=1.0),
    colour="#D55E00",
    core=True,
    core_for_estimators=True,
    torch_code=_WEIGHTED_LOSS.format(weights="1 / counts"),
    sklearn_code=_WEIGHTED_FIT.format(weights="1 / counts"),
)

REWEIGHT_SQRT = Remedy(
    id="reweight-sqrt",
    title="Reweight (1/√n)",
    idea="Reweight more gently, by one over the square root of the class's size.",
    formula=r"-\tfrac{1}{\sqrt{n_y}}\log p_y",
    source_prior="weighted",
    recipe=Recipe(weight_power=0.5),
    colour="#E69F00",
    core=True,
    torch_code=_WEIGHTED_LOSS.format(weights="1 / counts**0.5"),
    sklearn_code=_WEIGHTED_FIT.format(weights="1 / counts**0.5"),
)

CLASS_BALANCED = Remedy(
    id="class-balanced",
    title="Class-balanced loss",
    idea="Weight by the effective number of examples, which saturates.",
    formula=r"-\tfrac{1-\beta}{1-\beta^{n_y}}\log p_y,\ \beta = 0.999",
    citation="Cui et al. 2019, Class-balanced loss based on effective number of samples",
    source_prior="weighted",
    recipe=Recipe(effective_beta=0.999),
    colour="#A86A3D",
    torch_code=_WEIGHTED_LOSS.format(weights="(1 - 0.999) / (1 - 0.999**counts)"),
    sklearn_code=_WEIGHTED_FIT.format(weights="(1 - 0.999) / (1 - 0.999**counts)"),
)

LOGIT_LOSS = Remedy(
    id="logit-loss",
    title="Logit adjustment, in training",
    idea="Give each class a head start as large as it is common, in training only, so that the "
    "network learns the evidence alone.",
    formula=r"-\log \mathrm{softmax}(z + \log\pi)_y",
    citation=MENON,
    source_prior="uniform",
    recipe=Recipe(prior_in_loss=True),
    colour="#56B4E9",
    core=True,
    torch_code="""
import torch
import torch.nn.functional as F

log_prior = (torch.bincount(y_train) / len(y_train)).log()

# In the loop. To predict, use model(x) alone.
loss = F.cross_entropy(model(x) + log_prior, y)
""",
)

FOCAL = Remedy(
    id="focal",
    title="Focal loss",
    idea="Play down the examples that are already easy.",
    formula=r"-(1-p_y)^2\log p_y",
    citation="Lin et al. 2017, Focal loss for dense object detection",
    source_prior="weighted",
    recipe=Recipe(focal_gamma=2.0),
    colour="#AA4499",
    torch_code="""
import torch.nn.functional as F

# In the loop:
losses = F.cross_entropy(model(x), y, reduction="none")
p_true = (-losses).exp()
loss = ((1 - p_true) ** 2 * losses).mean()
""",
)

LDAM_DRW = Remedy(
    id="ldam-drw",
    title="Wider margins (LDAM)",
    idea="Demand a wider margin for rare classes, and reweight late.",
    formula=r"z_y = 30(\cos\theta_y - m_y),\ m_y \propto n_y^{-1/4}",
    citation="Cao et al. 2019, Learning imbalanced datasets with "
    "label-distribution-aware margin loss",
    source_prior="weighted",
    recipe=Recipe(cosine_scale=30.0, max_margin=0.5, effective_beta=0.999, weights_from=0.8),
    colour="#7B68D9",
    torch_code="""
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
)
