"""Users' own data and pretrained models, made on the spot."""

import numpy as np
import pandas as pd
from PIL import Image

from longtail.cli.options import TrainingOptions
from longtail.readers.options import DataOptions

CALM = ["thanks", "lovely", "garden", "morning", "tea", "walk", "book", "friend", "today", "very"]
RUDE = ["idiot", "stupid", "moron"]


def own(path, remedies=None, ratio=None, seed=(0,), steps=30, **options):
    data = DataOptions.of(options)
    others = {name: value for name, value in options.items() if name not in data.declared()}
    asked = TrainingOptions(str(path), seed=list(seed), steps=steps, **others, data=data)
    return asked.experiment(ratio, remedies)


def write_posts(path, rows=200):
    """One post in five has a rude word."""
    random = np.random.default_rng(0)
    rude = np.arange(rows) % 5 == 0
    posts = [
        " ".join([*random.choice(CALM, 6), random.choice(RUDE if is_rude else CALM)])
        for is_rude in rude
    ]
    frame = pd.DataFrame({"post": posts, "label": np.where(rude, "rude", "calm")})
    frame.to_csv(path, index=False)
    return path


def write_photos(folder, counts=(("red", 24), ("blue", 12)), size=(40, 30)):
    random = np.random.default_rng(0)
    for name, rows in counts:
        (folder / name).mkdir(parents=True)
        for number in range(rows):
            pixels = random.integers(100, size=(size[1], size[0], 3), dtype=np.uint8)
            pixels[..., 0 if name == "red" else 2] += 150
            Image.fromarray(pixels).save(folder / name / f"{number}.png")
    return folder


def tiny_text_model(folder, seed=0):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *CALM, *RUDE]
    torch.manual_seed(seed)
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(words), hidden_size=32, **sizes)).save_pretrained(folder)
    BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)
    return folder


def tiny_image_model(folder):
    import torch
    from transformers import ViTConfig, ViTModel

    torch.manual_seed(0)
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    ViTModel(ViTConfig(hidden_size=16, image_size=64, patch_size=8, **sizes)).save_pretrained(
        folder
    )
    settings = '{"image_processor_type": "ViTImageProcessor", "size": {"height": 64, "width": 64}}'
    (folder / "preprocessor_config.json").write_text(settings)
    return folder
