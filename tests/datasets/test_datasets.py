"""Built-in datasets, IDX files and users' own tables."""

import functools
import gzip
import hashlib
import http.server
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri
from support import tiny, train_here

from longtail import InputError
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.metrics.catalogue import METRICS
from longtail.datasets import idx, load_dataset
from longtail.experiments.loading import load_comparison
from longtail.experiments.remedies import REMEDIES
from longtail.experiments.whatif import what_if_runs


def as_set(rows):
    return {row.tobytes() for row in rows.features}


@pytest.mark.parametrize("name", ["shapes", "shapes-upright", "digits", "odd-even"])
def test_rows_are_nested_across_ratios_and_never_shared_between_parts(name):
    dataset = load_dataset(name)
    mild, steep, other_seed = (
        dataset.draw(dataset.counts(r), seed) for r, seed in ((10, 0), (50, 0), (50, 1))
    )
    assert tuple(np.bincount(steep.train.truth)) == dataset.counts(50)
    assert as_set(steep.train) < as_set(mild.train) and as_set(steep.train) != as_set(
        other_seed.train
    )
    assert as_set(mild.test) == as_set(other_seed.test)
    assert not as_set(mild.train) & (as_set(mild.test) | as_set(mild.validation))
    assert not as_set(mild.test) & as_set(mild.validation)
    for stop in dataset.stops:
        assert max(dataset.counts(stop)) / min(dataset.counts(stop)) == pytest.approx(
            stop, rel=0.13
        )


def test_the_advanced_switches():
    shapes = load_dataset("shapes")
    shuffled = shapes.counts(100, shuffle=1)
    assert shuffled != shapes.counts(100) and sorted(shuffled) == sorted(shapes.counts(100))
    totals = [sum(shapes.counts(stop, fixed_total=True)) for stop in shapes.stops]
    assert np.ptp(totals) <= 12


def test_what_ifs_change_one_thing_each_and_say_what_is_impossible():
    runs, impossible = what_if_runs(tiny())
    assert runs["20 more examples"][0].counts[-5:] == (53, 55, 43, 35, 30)
    assert runs["train 3× longer"][0].steps == 3 * runs["plain"][0].steps and not impossible
    assert what_if_runs(tiny("digits"))[1] == [
        "Digits does not have 100 more rows of each tail class."
    ]


def noise_table(path, rows=900):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 12))).add_prefix("f")
    frame["label"] = random.choice(list("abc"), rows, p=[0.7, 0.2, 0.1])
    repeated = frame.loc[frame.index.repeat(random.integers(1, 6, rows))].sort_values("label")
    repeated.reset_index(drop=True).to_csv(path, index_label="id")
    return path


@pytest.mark.slow
def test_no_remedy_learns_anything_from_noise_with_duplicates(tmp_path, store):
    path = noise_table(tmp_path / "noise.csv")
    suitable = [
        name for name, remedy in REMEDIES.items() if not remedy.unsuitable(load_dataset(str(path)))
    ]
    experiment = tiny(path, remedies=suitable, seeds=(0,), steps=300)
    train_here(experiment.specs, store)
    result = evaluate(load_comparison(store, experiment))
    assert result.value("plain", "tail_train_accuracy") > 0.9, "too little training to show a leak"
    assert result.comparison.cases.groups is not None and len(suitable) == 14
    for name in suitable:
        spread = result.replicates(name, [METRICS["balanced_accuracy"]])["balanced_accuracy"].std()
        assert result.value(name, "balanced_accuracy") - ndtri(0.9995) * spread <= 1 / 3, name


def test_preprocessing_sees_only_the_training_rows(tmp_path):
    dataset = load_dataset(str(noise_table(tmp_path / "noise.csv")))
    train = dataset.draw(dataset.counts(50), 0).train.features
    assert train.shape[1] == 12
    assert np.abs(train.mean(axis=0)).max() < 1e-5 and train.std(axis=0) == pytest.approx(
        1, abs=1e-4
    )


def test_the_key_follows_a_files_content_and_not_its_name(tmp_path):
    first, same, other = (
        tiny(noise_table(tmp_path / name, rows)).specs[0].key
        for name, rows in (("a", 90), ("b", 90), ("c", 91))
    )
    assert first == same != other


def test_an_untidy_table(tmp_path):
    sizes = ["?" if i == 4 else i % 17 / 7 for i in range(60)]
    lines = [
        f'S{i:03}  {size}  {"red" if i % 3 else "blue"}  "{"ab"[i % 5 == 0]}"'
        for i, size in enumerate(sizes)
    ]
    (tmp_path / "t").write_text("\n".join([*lines, 'S999  0.55  red  "lone"']))
    dataset = load_dataset(str(tmp_path / "t"))
    split = dataset.draw(dataset.counts(dataset.default_ratio), 0)
    assert dataset.classes == ("a", "b", "lone") and dataset.full_counts[2] == 1
    assert 2 not in split.test.truth and np.isfinite(split.train.features).all()
    assert {"too_small_to_score", "duplicate_rows"} <= {note.code for note in dataset.notes}
    with pytest.raises(InputError, match="has none"):
        tiny(tmp_path / "t", remedies=["augment"])


@pytest.mark.parametrize(
    ("shape", "image"), [((20,), None), ((6, 6), (6, 6)), ((3, 6, 6), (6, 6, 3))]
)
def test_embeddings_and_images_in_an_npz(tmp_path, shape, image):
    np.savez(
        tmp_path / "d.npz",
        x=np.random.default_rng(0).random((80, *shape)),
        y=np.arange(80) % 4 == 0,
    )
    dataset = load_dataset(str(tmp_path / "d.npz"))
    assert (dataset.image_shape, dataset.full_counts) == (image, (36, 12))
    assert dataset.draw((36, 12), 0).train.features.shape == (48, np.prod(shape))


def test_letter_case_does_not_make_a_new_class(tmp_path):
    labels = ["ok", "bad"] * 10 + ["OK"]
    pd.DataFrame({"size": np.sin(range(21)), "outcome": labels}).to_csv(tmp_path / "t")
    dataset = load_dataset(str(tmp_path / "t"))
    assert dataset.classes == ("bad", "ok")
    assert "merged_spellings" in {note.code for note in dataset.notes}


def idx_files():
    random = np.random.default_rng(0)
    for name in idx.FILES:
        array = random.integers(256, size=(200, 5, 5)) if "images" in name else np.arange(200) % 10
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        yield f"{name}.gz", gzip.compress(header + array.astype(np.uint8).tobytes())


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A stand-in for MNIST's host, on loopback."""
    folder, files = tmp_path / "mirror", dict(idx_files())
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sums = tuple(hashlib.md5(data).hexdigest() for data in files.values())
        url = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setitem(
            idx.DOWNLOADS, "mnist", replace(idx.DOWNLOADS["mnist"], url=url, md5=sums)
        )
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_a_download_is_verified_and_reports_progress(mirror):
    with pytest.raises(InputError, match="longtail download mnist"):
        idx.locate("mnist")
    progress = {}
    idx.download("mnist", lambda file, done, total: progress.update({file: done / total}))
    assert progress == dict.fromkeys(idx.FILES, 1)
    assert idx.idx_dataset("mnist", idx.locate("mnist")).image_shape == (5, 5)


def test_a_download_that_stalls_is_tried_again(mirror, monkeypatch):
    serve, stalls = http.server.SimpleHTTPRequestHandler.copyfile, [True]

    def stall_once(handler, source, target):
        if stalls and stalls.pop():
            handler.rfile.read()  # until the client hangs up
        else:
            serve(handler, source, target)

    monkeypatch.setattr(http.server.SimpleHTTPRequestHandler, "copyfile", stall_once)
    monkeypatch.setattr(idx, "SILENT_SECONDS", 1)
    assert idx.download("mnist", lambda *_: None) == idx.locate("mnist") and not stalls


def test_a_bad_download_is_discarded_and_a_failed_one_says_what_to_do(mirror, monkeypatch):
    monkeypatch.setattr(idx, "RETRIES", 0)
    first = mirror / f"{idx.FILES[0]}.gz"
    first.write_bytes(first.read_bytes()[:-20])
    with pytest.raises(InputError, match="wrong checksum"):
        idx.download("mnist", lambda *_: None)
    assert not list(idx.data_folder("mnist").iterdir())
    with pytest.raises(InputError, match="not a whole IDX file"):
        load_dataset(str(mirror))
    first.unlink()
    with pytest.raises(InputError, match="Without a network, copy"):
        idx.download("mnist", lambda *_: None)
