"""Finding, fetching and identifying a pretrained model. `training/embedding.py` runs it."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from longtail.datasets import Dataset
from longtail.datasets.images import texts_of
from longtail.errors import InputError
from longtail.predictions import Array
from longtail.text import percent

Inputs = Literal["images", "text"]
SUGGESTED: dict[Inputs, str] = {
    "images": "facebook/dinov2-small",
    "text": "sentence-transformers/all-MiniLM-L6-v2",
}
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_UNREAD = 0.05
"""The share of a text's letters that a tokeniser may fail to know."""
EMBEDDING_VERSION = 1
"""Raise this when a change to Longtail's own preprocessing or pooling would alter an embedding."""
WEIGHTS = "model*.safetensors"
FILES = ("*.json", "*.txt", "*.model", WEIGHTS)
"""Weights, settings and vocabularies. No code and no pickle is fetched, or is part of the key."""
SIGNS: dict[Inputs, tuple[str, ...]] = {
    "images": ("preprocessor_config.json",),
    "text": ("tokenizer.json", "tokenizer_config.json", "vocab.txt", "vocab.json"),
}


class NoExtraError(InputError):
    """transformers is not installed."""


class BackboneNotHereError(InputError):
    """It is no folder, and has not been downloaded."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} is not on this machine. Download it with `longtail download {name}`."
        )
        self.name = name


@dataclass(frozen=True)
class Backbone:
    """A pretrained model on this machine, whose features a learner can borrow."""

    name: str
    """Its name at Hugging Face, or its folder's absolute path."""
    folder: Path
    digest: str
    """Of its weights and its preprocessing, wherever they are stored."""
    takes: tuple[Inputs, ...]

    @property
    def is_folder(self) -> bool:
        return self.name == str(self.folder)

    @property
    def label(self) -> str:
        """Its name on a page, where a path on the server is not for visitors to see."""
        return self.folder.name if self.is_folder else self.name

    def unsuitable(self, dataset: Dataset) -> str | None:
        """Why it cannot embed a dataset, if it cannot."""
        inputs = inputs_of(dataset)
        if inputs is None:
            return nothing_to_embed(dataset)
        if inputs not in self.takes:
            return (
                f"{self.label} is not a model for {inputs}, which {dataset.label} holds. Try "
                f"`--backbone {SUGGESTED[inputs]}`."
            )
        if inputs == "text" and (unread := self._unread_share(dataset)) > MOST_UNREAD:
            return (
                f"{self.label} cannot read {percent(unread, 0)} of the letters in {dataset.label}, "
                f"so different texts would look the same to it. Try `--backbone {MULTILINGUAL}`."
            )
        return None

    def _unread_share(self, dataset: Dataset) -> float:
        return dataset.memo(
            ("unread", self.digest), lambda: unread_share(self.folder, texts_of(dataset))
        )


def unread_share(folder: Path, texts: Array | None) -> float:
    """The share of a sample's letters that a tokeniser turns into its unknown token."""
    from tokenizers import BertWordPieceTokenizer, Tokenizer

    assert texts is not None
    if (folder / "tokenizer.json").is_file():
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    elif (folder / "vocab.txt").is_file():
        tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"))
    else:
        return 0.0
    tokenizer.no_truncation()
    unknown = {tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
    sample = [text[:1000] for text in texts[:: 1 + len(texts) // 1000]]
    unread = "".join(
        text[start:end]
        for text, tokens in zip(sample, map(tokenizer.encode, sample), strict=True)
        for token, (start, end) in zip(tokens.ids, tokens.offsets, strict=True)
        if token in unknown
    )
    return sum(map(str.isalpha, unread)) / max(1, sum(map(str.isalpha, "".join(sample))))


def inputs_of(dataset: Dataset) -> Inputs | None:
    """What a backbone could embed of a dataset, if anything."""
    if dataset.is_upload:  # its embeddings would be kept on the server's disk
        return None
    if dataset.has_texts:
        return "text"
    return "images" if dataset.has_pictures else None


def nothing_to_embed(dataset: Dataset) -> str:
    """The reason why a dataset cannot use a backbone."""
    if dataset.is_upload:
        return "An upload cannot borrow features."
    return f"Borrowed features are of images or free text, and {dataset.label} has neither."


def _check_extra() -> None:
    if find_spec("transformers"):
        return
    raise NoExtraError(
        "Borrowed features need transformers, which is the extra longtail[pretrained]. In "
        'Longtail\'s folder, run `make pretrained`, or else pip install -e ".[pretrained]"'
    )


def find_backbone(name: str) -> Backbone:
    """The backbone in a folder, or among those downloaded. This never uses the network."""
    _check_extra()
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        folder = folder.resolve()
        name = str(folder)
    else:
        folder = _snapshot(name, fetch=False)
    files = sorted({file for pattern in FILES for file in folder.glob(pattern) if file.is_file()})
    if not (folder / "config.json").is_file():
        raise InputError(f"{name} has no config.json, so it is not a model for transformers.")
    if not any(folder.glob(WEIGHTS)):
        raise InputError(
            f"{name} has no model.safetensors. Other formats can run code, and are never loaded."
        )
    takes = [kind for kind, signs in SIGNS.items() if any(file.name in signs for file in files)]
    versions = tuple((file, file.stat().st_mtime_ns, file.stat().st_size) for file in files)
    return Backbone(name, folder, _digest(versions), tuple(takes))


def backbone_for(dataset: Dataset, offered: Backbone | None) -> Backbone:
    """The backbone on offer if it suits, or else the suggested one. No visitor names another."""
    if offered and not offered.unsuitable(dataset):
        return offered
    inputs = inputs_of(dataset)
    assert inputs
    suggested = _suggested(SUGGESTED[inputs])
    return (
        _suggested(MULTILINGUAL)
        if inputs == "text" and suggested.unsuitable(dataset)
        else suggested
    )


@cache
def _suggested(name: str) -> Backbone:
    return find_backbone(name)


def download_backbone(name: str) -> Backbone:
    """Fetch a model's weights and settings from Hugging Face."""
    _check_extra()
    _snapshot(name, fetch=True)
    return find_backbone(name)


def _snapshot(name: str, fetch: bool) -> Path:
    from huggingface_hub import errors, get_cached_repo_tree, snapshot_download

    try:
        folder = snapshot_download(
            name, allow_patterns=list(FILES), ignore_patterns="*/*", local_files_only=not fetch
        )
        # `from_pretrained` fetches only some files. A whole download also leaves their list.
        get_cached_repo_tree(name)
        return Path(folder)
    except errors.HFValidationError as error:
        raise InputError(
            f"'{name}' is neither a folder nor a model's name, such as {SUGGESTED['images']}."
        ) from error
    except errors.RepositoryNotFoundError as error:
        raise InputError(
            f"There is no folder '{name}', and Hugging Face offers no such model. Check the "
            "name. A private or gated model needs `hf auth login` first."
        ) from error
    except Exception as error:  # the HTTP library's errors come through as they are
        if not fetch:
            raise BackboneNotHereError(name) from error
        raise InputError(
            f"Could not download {name}. Check its name and the network. "
            "Without a network, copy the model's folder from another machine, and give that as "
            "`--backbone FOLDER`."
        ) from error


@lru_cache(maxsize=8)
def _digest(versions: tuple[tuple[Path, int, int], ...]) -> str:
    digest = hashlib.sha256(f"embedding/{EMBEDDING_VERSION}".encode())
    for path, _modified, _size in versions:
        try:
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        # Such models are run unmasked, and at their own size, which their files do not say.
        if path.name == "config.json" and re.search(
            rb'"(mask_ratio|window_size)"', path.read_bytes()
        ):
            digest.update(b"whole images")
    return digest.hexdigest()
