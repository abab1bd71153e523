"""Borrowed features: tiny models made on the spot, and one real one."""

import json
import os
import shutil

import numpy as np
import pytest
import torch
from own_data import own, tiny_image_model, tiny_text_model, write_photos, write_posts
from PIL import Image
from pytest import approx
from support import run_cli, tiny, train_here

from longtail.analysis.evaluation.result import evaluate
from longtail.errors import InputError
from longtail.experiments import backbones, links
from longtail.experiments.loading import load_comparison
from longtail.store.upkeep import derived_files
from longtail.training.backbone import FrozenModel


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return {"text": tiny_text_model(folder / "text"), "images": tiny_image_model(folder / "images")}


@pytest.fixture
def embedded(monkeypatch):
    """Every image that goes through a model."""
    seen, of_images = [], FrozenModel.of_images
    monkeypatch.setattr(FrozenModel, "of_images", lambda m, b: seen.extend(b) or of_images(m, b))
    return seen


def test_seeds_ratios_folds_and_learners_share_the_embeddings(tmp_path, store, models, embedded):
    folder, backbone = write_photos(tmp_path / "pets"), str(models["images"])
    first = own(folder, backbone=backbone)
    assert first.learner.id == "logistic" and train_here(first.specs, store) == []
    assert evaluate(load_comparison(store, first)).value("plain", "balanced_accuracy") == 1
    later = own(folder, ["reweight"], 4, (1, 2), backbone=backbone, learner="mlp", folds=2)
    assert train_here(later.specs, store) == []
    assert [image.size for image in embedded] == [(56, 56)] * (2 + 36)  # one twice, as a check

    (shard,) = derived_files(store)
    shard.write_bytes(shard.read_bytes()[:-4] + b"rust")
    assert train_here(own(folder, seed=(9,), backbone=backbone).specs, store) == []
    assert len(embedded) == 2 * (2 + 36)


def test_a_texts_features_do_not_depend_on_its_batch(models):
    model = FrozenModel(backbones.find_backbone(str(models["text"])), "text", torch.device("cpu"))
    together = model.of_texts(["tea", "lovely garden " * 400, ""])
    assert together[0] == approx(model.of_texts(["tea"])[0], abs=1e-5)
    assert np.isfinite(together).all()


def test_the_key_covers_weights_and_preprocessing_and_not_the_path(tmp_path, models):
    posts = write_posts(tmp_path / "posts.csv")

    def key(folder):
        return own(posts, backbone=str(folder)).specs[0].key

    moved = shutil.copytree(models["text"], tmp_path / "moved")
    assert key(moved) == key(models["text"]) != key(tiny_text_model(tmp_path / "other", seed=1))
    edit(moved / "tokenizer_config.json", do_lower_case=False)
    assert key(moved) != key(models["text"])


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_models_own_code_and_pickles_are_never_loaded(tmp_path, store, models):
    posts, folder = write_posts(tmp_path / "p.csv"), shutil.copytree(models["text"], tmp_path / "m")
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    code = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    edit(folder / "config.json", model_type="custom", auto_map=code)
    with pytest.raises(InputError, match="code of its own, which Longtail never runs"):
        train_here(own(posts, backbone=str(folder)).specs, store)
    assert not (tmp_path / "ran").exists()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"no model\.safetensors"):
        own(posts, backbone=str(folder))


def test_a_model_with_weights_missing_is_refused(tmp_path, store, models):
    folder = shutil.copytree(models["text"], tmp_path / "m")
    edit(folder / "config.json", num_hidden_layers=2)
    with pytest.raises(InputError, match="partly random"):
        train_here(own(write_posts(tmp_path / "p.csv"), backbone=str(folder)).specs, store)


def test_a_backbone_that_does_not_suit_says_what_would(tmp_path, models, monkeypatch):
    with pytest.raises(InputError, match=r"not a model for images.*facebook/dinov2-small"):
        own("digits", backbone=str(models["text"]))
    with pytest.raises(InputError, match="does not go with borrowed features"):
        own("digits", backbone=str(models["images"]), learner="cnn")
    with pytest.raises(InputError, match="augment moves pixels"):
        own("digits", ["augment"], backbone=str(models["images"]), learner="mlp")
    with pytest.raises(InputError, match="neither a folder nor a model's name"):
        own("digits", backbone=str(tmp_path / "no" / "such"))
    monkeypatch.setattr(backbones, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"longtail\[pretrained\]"):
        own("digits", backbone=str(models["images"]))


def test_a_link_can_neither_name_a_model_nor_download_one(models, monkeypatch):
    fetched = []

    def snapshot_download(name, local_files_only, **_):
        fetched.append((name, local_files_only))
        raise FileNotFoundError

    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    backbones._suggested.cache_clear()
    named = {"backbone": [str(models["images"])], "borrowed": [str(models["images"])]}
    assert links.experiment_from(named, tiny()).backbone is None
    with pytest.raises(backbones.BackboneNotHereError, match="longtail download facebook/dinov2"):
        links.experiment_from(named | {"borrowed": ["1"]}, tiny())
    assert fetched == [("facebook/dinov2-small", True)]
    with pytest.raises(InputError, match="Without a network, copy"):
        backbones.download_backbone("facebook/dinov2-small")


@pytest.mark.slow
def test_a_real_model_knows_words_that_the_training_rows_lack(tmp_path):
    animals = (
        "dog cat horse sheep rabbit lion tiger monkey goat wolf fox bear deer zebra otter mouse"
    )
    tools = "hammer wrench drill saw chisel screwdriver pliers shovel axe clamp spanner rake trowel"
    rows = [
        f"here is a {word},{label}"
        for label, words in (("animal", animals), ("tool", tools))
        for word in words.split()
    ]
    (tmp_path / "words.csv").write_text("\n".join(["text,label", *rows]))
    done = run_cli(
        *("report", "--dataset", tmp_path / "words.csv", "--backbone", backbones.SUGGESTED["text"]),
        *("--folds", 3, "--seed", 0, "--remedy", "plain", "--format", "json"),
    )
    if "Could not download" in done.stderr and not os.environ.get("CI"):
        pytest.skip("Hugging Face cannot be reached")
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["settings"]["backbone"] == backbones.SUGGESTED["text"]
    assert report["models"][0]["metrics"]["balanced_accuracy"] > 0.9


def test_a_model_that_cannot_tokenise_the_text_is_refused(tmp_path, models):
    rows = [f"이 영화는 정말 재미{'있없'[i % 4 == 0]}다 {i},{i % 4 == 0}" for i in range(80)]
    (tmp_path / "t.csv").write_text("\n".join(["review,label", *rows]), "utf-8")
    with pytest.raises(InputError, match=r"cannot read 100% .*paraphrase-multilingual-MiniLM"):
        own(tmp_path / "t.csv", backbone=str(models["text"]))


def test_what_from_pretrained_left_is_no_whole_download(tmp_path, monkeypatch, models):
    repository = tmp_path / "hub" / "models--owner--model"
    shutil.copytree(models["text"], repository / "snapshots" / ("0" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("0" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    with pytest.raises(backbones.BackboneNotHereError):
        backbones.find_backbone("owner/model")


@pytest.mark.parametrize("family", ["ViTMAE", "Swin"])
def test_a_masked_or_windowed_model_sees_a_small_image_whole(tmp_path, models, family):
    import transformers

    sizes = {
        "ViTMAE": {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2},
        "Swin": {"embed_dim": 8, "depths": [1] * 3, "num_heads": [1] * 3, "window_size": 8},
    }
    config = getattr(transformers, f"{family}Config")(image_size=128, **sizes[family])
    getattr(transformers, f"{family}Model")(config).save_pretrained(tmp_path)
    settings = (models["images"] / "preprocessor_config.json").read_text().replace("64", "128")
    (tmp_path / "preprocessor_config.json").write_text(settings)
    model = FrozenModel(backbones.find_backbone(str(tmp_path)), "images", torch.device("cpu"))
    side = model.side_for(16)
    image = Image.effect_noise((side, side), 50).convert("RGB")
    first, second = model.of_images([image, image])
    assert first == approx(second, abs=1e-5) and first == approx(
        model.of_images([image])[0], abs=1e-5
    )
