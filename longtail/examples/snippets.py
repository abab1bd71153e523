"""Each remedy as the few lines that a user pastes into their own code.

They are only text here. `tests/examples/test_snippets.py` runs each one against the engine.
"""

from collections.abc import Collection

from longtail.datasets.base import Augmentation
from longtail.experiments.remedies import REMEDIES

TORCH_NAMES = (
    "The code is for your own PyTorch loop: `model` is your network, `X_train` and `y_train` are "
    "tensors of all the training rows, and `x` and `y` are one batch."
)
ESTIMATOR_NAMES = (
    "The code is for scikit-learn: `model` is your classifier, `X_train` and `y_train` are arrays, "
    "and the classes are numbered from 0."
)

_AUGMENTATIONS: dict[Augmentation, str] = {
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


def snippet(
    remedy: str, is_network: bool = True, augmentations: Collection[Augmentation] = ()
) -> str:
    """A remedy's code for PyTorch, or else for scikit-learn, with only these augmentations."""
    record = REMEDIES[remedy]
    code = record.torch_code if is_network else record.sklearn_code
    if record.recipe.augment:
        chosen = (lines for name, lines in _AUGMENTATIONS.items() if name in augmentations)
        code = code.format(augmentations="".join(chosen))
    return code.strip()
