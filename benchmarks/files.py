"""Large prediction files, each measured in a process of its own, after its imports."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from scipy.special import expit

from benchmarks.rows import Row, duration, within

MEASURED = """
import json, sys, time
from pathlib import Path
{imports}
paths, start = sys.argv[1:], time.perf_counter()
{work}
seconds = time.perf_counter() - start
# Unlike getrusage, this does not count the parent's memory.
peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
print(json.dumps([seconds, int(peak) / 1024]))
"""
POINTS = "longtail.compare(longtail.read(*paths)).table"
REPORT = "longtail.compare(longtail.read(*paths)).to_dict()"
BASELINE = """
frame = pd.read_csv(paths[0])
y, p = (frame["actual"] == "fraud").to_numpy(), frame["p_fraud"].to_numpy()
said = p >= 0.5
sk.accuracy_score(y, said), sk.matthews_corrcoef(y, said)
sk.precision_recall_fscore_support(y, said)  # the other label metrics follow from these
sk.log_loss(y, p), sk.brier_score_loss(y, p), calibration_curve(y, p, n_bins=15)
sk.roc_auc_score(y, p), sk.average_precision_score(y, p)
"""
BASELINE_IMPORTS = """
import pandas as pd, sklearn.metrics as sk
from sklearn.calibration import calibration_curve
"""


def run(
    work: str, *paths: Path, imports: str = "import longtail.api", tries: int = 3
) -> list[float]:
    """The median seconds and peak megabytes."""
    command = [sys.executable, "-c", MEASURED.format(imports=imports, work=work), *map(str, paths)]
    found = [json.loads(subprocess.check_output(command)) for _ in range(tries)]
    return list(np.median(found, axis=0))


def binary_file(path: Path, rows: int, model: int = 0) -> Path:
    fraud = np.random.default_rng(0).random(rows) < 0.02
    chance = expit(np.random.default_rng([1, model]).normal(5 * fraud - 5, 2))
    columns = {"id": np.arange(rows), "actual": np.where(fraud, "fraud", "ok"), "p_fraud": chance}
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def scores_file(path: Path, rows: int, classes: int = 100) -> Path:
    """Probabilities with every digit, in the format that the name ends in."""
    random = np.random.default_rng(0)
    truth, scores = random.integers(classes, size=rows), random.dirichlet(np.ones(classes), rows)
    table = pa.table({"y_true": truth} | {f"p_{k}": scores[:, k] for k in range(classes)})
    if path.suffix == ".npz":
        np.savez(path, y_true=truth, probs=scores)
    elif path.suffix == ".csv":
        pyarrow.csv.write_csv(table, path)
    else:
        pyarrow.parquet.write_table(table, path)
    return path


def bytes_a_score(path: Path) -> float:
    """The slope of peak memory from 10 to 30 million scores, which leaves the fixed costs out."""
    small, large = (run(REPORT, scores_file(path, rows), tries=1)[1] for rows in (100_000, 300_000))
    path.unlink()
    return (large - small) * 2**20 / 20_000_000


def megabytes(amount: float) -> str:
    return f"{amount:,.0f} MB"


def measure(scratch: Path) -> Iterator[Row]:
    million = binary_file(scratch / "million.csv", 1_000_000)
    baseline = run(BASELINE, million, imports=BASELINE_IMPORTS)[0]
    yield within("A million-row CSV: point metrics", run(POINTS, million)[0], baseline, 1)
    yield within("The same, as a full report with intervals", run(REPORT, million)[0], baseline, 3)

    small, large = (run(REPORT, binary_file(scratch / "rows.csv", n)) for n in (500_000, 5_000_000))
    yield within("5 million rows against 500,000: time", large[0], small[0], 13)
    yield within("The same: peak memory", large[1], small[1], 10, megabytes)

    for ending in ("csv", "parquet", "npz"):
        slope = bytes_a_score(scratch / f"scores.{ending}")
        yield Row(f"Peak memory for each further score, from .{ending}", f"{slope:.0f} bytes")

    random = np.random.default_rng(0)
    truth = np.minimum(random.exponential(250, 50_000).astype(int), 999)
    logits = random.standard_normal((len(truth), 1000), dtype=np.float32)
    logits[np.arange(len(truth)), truth] += 4
    np.savez(scratch / "wide.npz", y_true=truth, logits=logits)
    for work, paths in (
        ("50,000 rows of 1,000 classes", [scratch / "wide.npz"]),
        (
            "30 models of 100,000 rows",
            [binary_file(scratch / f"{m}.csv", 10**5, m) for m in range(30)],
        ),
    ):
        seconds, peak = run(REPORT, *paths, tries=1)
        yield Row(f"Full report: {work}", f"{duration(seconds)}, {megabytes(peak)}")
