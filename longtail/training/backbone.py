"""A frozen pretrained model, from images or texts to features. The only use of transformers."""

import inspect
import math
from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from longtail.errors import InputError
from longtail.experiments.backbones import Backbone, Inputs
from longtail.predictions import Array
from longtail.text import count, shorten

SMALLEST_SIDE, USUAL_SIDE = 56, 224
MOST_TOKENS = 256
SAFELY = {"local_files_only": True, "trust_remote_code": False}


class FrozenModel:
    """A backbone, loaded on a device, with its own preprocessing."""

    def __init__(self, backbone: Backbone, inputs: Inputs, where: torch.device) -> None:
        self.where = where
        try:
            self.model, self.preprocess = _load(backbone, inputs)
        except InputError:
            raise
        except Exception as error:  # each architecture has its own errors
            cause = shorten(" ".join(str(error).split()), 240)
            if "trust_remote_code" in str(error):
                cause = "it needs code of its own, which Longtail never runs"
            raise InputError(f"{backbone.label} cannot be used as a backbone: {cause}.") from error
        self.model.to(where).eval()

    def side_for(self, own_side: int) -> int:
        """The size to show it images at. Time grows with pixels, so it is the least needed."""
        size = self.preprocess.crop_size or self.preprocess.size
        trained_at = size and (size.get("height") or size.get("shortest_edge"))
        if hasattr(self.model.config, "window_size"):  # Swin's last stage must still fill a window
            return int(trained_at or USUAL_SIDE)
        patch = getattr(self.model.config, "patch_size", 1)
        enough = patch * math.ceil(max(own_side, SMALLEST_SIDE) / patch)
        return int(min(enough, trained_at or USUAL_SIDE))

    @torch.inference_mode()
    def of_images(self, images: Sequence[Image.Image]) -> Array:
        """Features: the class token beside the others' mean, or a convolutional model's mean."""
        batch = self.preprocess(
            list(images), do_resize=False, do_center_crop=False, return_tensors="pt"
        )
        takes = inspect.signature(self.model.forward).parameters
        options: dict[str, Any] = {}
        if "interpolate_pos_encoding" in takes:
            options["interpolate_pos_encoding"] = True
        if hasattr(self.model.config, "mask_ratio"):  # ViT-MAE also shuffles its patches by this
            patches = (images[0].width // self.model.config.patch_size) ** 2
            options["noise"] = torch.arange(patches, device=self.where).expand(len(images), -1)
        pixels = batch["pixel_values"].to(self.where)
        states: Tensor = self.model(pixel_values=pixels, **options).last_hidden_state
        if states.ndim == 4:  # (B, C, H, W)
            return states.mean(dim=(2, 3)).cpu().numpy()
        return torch.cat([states[:, 0], states[:, 1:].mean(dim=1)], dim=1).cpu().numpy()

    @torch.inference_mode()
    def of_texts(self, texts: Sequence[str]) -> Array:
        """Features: the mean of each text's tokens."""
        positions = getattr(self.model.config, "max_position_embeddings", MOST_TOKENS)
        longest = min(MOST_TOKENS, positions, self.preprocess.model_max_length)
        batch = self.preprocess(
            list(texts), padding=True, truncation=True, max_length=longest, return_tensors="pt"
        ).to(self.where)
        mask = batch["attention_mask"]  # (B, T)
        output = self.model(input_ids=batch["input_ids"], attention_mask=mask)
        total: Tensor = (output.last_hidden_state * mask[:, :, None]).sum(dim=1)
        tokens: Tensor = mask.sum(dim=1, keepdim=True).clamp(min=1)
        return (total / tokens).cpu().numpy()


def _load(backbone: Backbone, inputs: Inputs) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # A model's own settings could name an attention kernel to fetch and run.
    model, report = transformers.AutoModel.from_pretrained(
        backbone.folder,
        use_safetensors=True,
        attn_implementation="eager",
        dtype=torch.float32,
        output_loading_info=True,
        **SAFELY,
    )
    if missing := [name for name in report["missing_keys"] if "pooler" not in name]:
        raise InputError(
            f"{backbone.label} lacks {count(len(missing), 'weight')} of its architecture, such "
            f"as {min(missing)}, so its features would be partly random."
        )
    if hasattr(model.config, "mask_ratio"):  # ViT-MAE hides most of an image, even when frozen
        model.config.mask_ratio = 0.0
    if inputs == "images":
        images = transformers.AutoImageProcessor.from_pretrained(backbone.folder, **SAFELY)
        return getattr(model, "vision_model", model), images
    tokenizer = transformers.AutoTokenizer.from_pretrained(backbone.folder, **SAFELY)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    encoder = model.get_encoder() if model.config.is_encoder_decoder else model
    return getattr(encoder, "text_model", encoder), tokenizer
