"""What column headers are known to mean."""

import re
from functools import lru_cache

# In order of trust. `label` is the prediction in some tools, and `correct` a right-or-wrong flag.
TRUTH_TIERS = (
    {"y true", "ytrue", "true y", "y test", "y val", "truth", "ground truth", "groundtruth", "gt",
     "true", "true label", "true labels", "true class", "label true", "actual", "actuals",
     "actual label", "actual class", "gold", "gold label", "obs", "observed", "reference",
     "references", "label ids", "정답"},
    {"target", "targets", "y"},
    {"label", "labels"},
    {"class", "outcome"},
    {"correct"},
)  # fmt: skip
SURE_TRUTH_TIERS = (0, 1, 2)
"""The later ones are as often a feature, such as a ticket's class."""
PREDICTION_WORDS = {"pred", "preds", "predict", "predicted", "prediction", "predictions",
                    "response", "yhat", "hat", "ypred", "estimate", "guess", "예측"}  # fmt: skip
PROBABILITY_WORDS = {"p", "pr", "prob", "probs", "proba", "probas", "probability", "probabilities",
                     "pyx", "softmax", "confidence", "conf", "확률"}  # fmt: skip
LOGIT_WORDS = {"logit", "logits", "logodds", "odds"}
SCORE_WORDS = (
    PREDICTION_WORDS | PROBABILITY_WORDS | LOGIT_WORDS
    | {"score", "scores", "margin", "decision", "output", "outputs", "logprob", "logprobs", "logp",
       "점수"}
)  # fmt: skip
FILLER_WORDS = {"y", "class", "label", "raw", "log", "of", "function", "value", "positive", "pos"}
ID_WORDS = {"id", "ids", "index", "idx", "rowid", "rowindex", "row", "uuid", "key"}
BOOKKEEPING_WORDS = {"fold", "resample", "repeat", "split", "weight", "weights", "config", "seed",
                     "epoch", "iter", "sample", "set", "group", "threshold", "loss"}  # fmt: skip
WEIGHT_WORDS = {"weight", "weights", "wt", "wgt", "w"}
COUNT_WORDS = {"count", "counts", "n", "freq", "frequency", "cases"}
STACKING = {
    **dict.fromkeys(("model", "model name", "model id", "learner", "learner id", "classifier",
                     "algorithm", "config", "wflow id"), "model"),
    **dict.fromkeys(("split", "set", "subset", "dataset", "partition", "phase", "stage"), "split"),
}  # fmt: skip
"""Headers of a column that says which of several stacked tables a row is from."""
UNSPACED = "확률|점수"
"""Korean for probability and score, which follow a class's name with no space."""
TEXT_WORDS = {"text", "texts", "comment", "comments", "message", "review", "tweet", "post", "body",
              "sentence", "title", "headline", "description", "content", "question", "query",
              "utterance", "summary", "abstract", "note", "notes", "sms"}  # fmt: skip
FEATURE_WORDS = {"x", "feature", "features", "embedding", "embeddings", "input", "inputs", "images"}


@lru_cache(maxsize=8192)
def words(header: str) -> tuple[str, ...]:
    """
    >>> words("rawPrediction"), words(".pred_class"), words("p1")
    (('raw', 'prediction'), ('pred', 'class'), ('p', '1'))
    """
    spaced = re.sub(f"(?<=[a-z])(?=[A-Z])|(?={UNSPACED})", " ", header)
    return tuple(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def says(header: str, vocabulary: set[str]) -> bool:
    return not vocabulary.isdisjoint(words(header))


def truth_tier(header: str) -> int | None:
    phrase = " ".join(words(header))
    return next((tier for tier, known in enumerate(TRUTH_TIERS) if phrase in known), None)


def is_index(header: str) -> bool:
    """The row labels that pandas and R write."""
    return not header or header.casefold().startswith(("unnamed:", "__index_level"))


def is_id(header: str) -> bool:
    parts = words(header)
    if is_index(header):
        return True
    return (
        bool(parts)
        and truth_tier(header) is None
        and not says(header, SCORE_WORDS)
        and (parts[-1] in ID_WORDS or parts[0] in ("id", "row"))
    )


def is_bookkeeping(header: str) -> bool:
    return is_id(header) or (says(header, BOOKKEEPING_WORDS) and not says(header, SCORE_WORDS))


def says_weights(header: str) -> bool:
    """A header that cannot mean a body's weight, or a model trained with class weights."""
    said = set(words(header))
    of_rows = {"sample", "sampling", "case", "row", "survey", "instance", "freq", "frequency"}
    return bool(said & WEIGHT_WORDS and said & of_rows) and said <= WEIGHT_WORDS | of_rows


def says_count(header: str) -> bool:
    said = set(words(header))
    return bool(said & COUNT_WORDS) and said <= COUNT_WORDS | WEIGHT_WORDS | {"case", "row", "rows"}


def model_name(header: str) -> str:
    """What is left of a header without the words that only say 'score'."""
    pieces = re.split(r"[\W_]+", re.sub(r"\(.*", "", header))
    plain = SCORE_WORDS | FILLER_WORDS
    return "_".join(piece for piece in pieces if not plain.issuperset(words(piece)))
