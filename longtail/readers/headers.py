"""What column headers are known to mean."""

import re
from functools import lru_cache

from longtail.predictions import Kind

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
TRUTH_WORDS = {"true", "truth", "gold", "actual", "gt", "expected"}
HUMAN_WORDS = {"human", "manual", "annotator", "annotation", "expert", "final", "corrected"}
OUTCOME_WORDS = {
    "label", "labels", "target", "outcome", "y", "diagnosis", "prognosis", "malignant", "death",
    "died", "dead", "deceased", "survived", "readmitted", "churn", "churned", "exited", "attrition",
    "default", "defaulted", "fraud", "fraudulent", "bankrupt", "approved", "subscribed",
    "purchased", "converted", "clicked", "spam", "toxic", "sentiment", "abuse", "failure", "failed",
    "defect", "defective", "defects", "anomaly", "species", "정답", "라벨",
}  # fmt: skip

PREDICTION_WORDS = {"pred", "preds", "predict", "predicted", "prediction", "predictions",
                    "response", "yhat", "hat", "ypred", "estimate", "guess", "scored",
                    "예측"}  # fmt: skip
TWO_FACED_HEADERS = {"response", "output", "decision"}
"""Of a model's answer in some fields, and of the outcome in others."""
CONFIDENCE_WORDS = {"confidence", "conf", "신뢰도"}
PROBABILITY_WORDS = {"p", "pr", "prob", "probs", "proba", "probas", "probability", "probabilities",
                     "pyx", "softmax", "확률"}  # fmt: skip
LOGIT_WORDS = {"logit", "logits", "logodds", "odds"}
LOG_PROBABILITY_WORDS = {"logprob", "logprobs", "logp"}
SCORE_WORDS = (
    PREDICTION_WORDS | CONFIDENCE_WORDS | PROBABILITY_WORDS | LOGIT_WORDS | LOG_PROBABILITY_WORDS
    | {"score", "scores", "margin", "decision", "output", "outputs", "점수"}
)  # fmt: skip
FILLER_WORDS = {"y", "class", "label", "raw", "log", "of", "function", "value", "positive", "pos",
                "labels", "answer", "max", "oof", "gaussian", "값"}  # fmt: skip
MODEL_WORDS = {
    "model", "baseline", "ensemble", "rule", "champion", "challenger", "plain", "tuned", "weighted",
    "balanced", "calibrated", "smote", "focal", "logistic", "logreg", "regression", "lr", "linear",
    "glm", "lasso", "ridge", "lda", "qda", "svm", "svc", "knn", "nb", "naive", "bayes", "tree",
    "dt", "random", "forest", "rf", "gradient", "boost", "boosting", "adaboost", "gbm", "gbdt",
    "xgb", "xgboost", "lgb", "lgbm", "lightgbm", "catboost", "neural", "net", "network", "nn",
    "mlp", "cnn", "rnn", "lstm", "resnet", "vit", "transformer", "bert", "roberta", "llm", "gpt",
    "extra", "trees", "claude", "gemini", "llama", "mistral", "qwen",
    "logisticregression", "randomforest", "decisiontree", "extratrees", "gradientboosting",
    "naivebayes", "gaussiannb",
}  # fmt: skip

NEGATIONS = {"not", "non", "no"}
SPREAD_WORDS = {"std", "stdev", "var", "variance", "entropy", "uncertainty"}
METRIC_WORDS = {"auc", "accuracy", "precision", "recall", "mcc", "correct"}
TRAIT_WORDS = {"sex", "gender", "male", "female", "race", "married", "smoker", "member", "region",
               "country", "city", "site", "device", "mobile", "treatment", "arm"}  # fmt: skip
"""Of the features that are most often kept beside predictions, to score them by."""

ID_WORDS = {"id", "ids", "index", "idx", "rowid", "rowindex", "row", "uuid", "key"}
PEOPLE = {"patient", "subject", "subj", "participant", "person", "individual", "respondent",
          "customer", "cust", "client", "user", "member", "account", "speaker", "author", "writer",
          "student", "employee", "donor", "환자", "고객"}  # fmt: skip
NUMBERING = {"id", "no", "nr", "nbr", "num", "number", "code", "key", "name", "serial", "번호"}
FOLD_WORDS = {"fold", "folds", "kfold", "resample", "cv"}
BOOKKEEPING_WORDS = FOLD_WORDS | {"repeat", "split", "config", "seed", "epoch", "iter", "sample",
    "set", "group", "threshold", "loss", "entropy", "uncertainty", "time", "timestamp", "latency",
    "amount", "fee", "cost", "price"}  # fmt: skip
"""Of what is often saved beside predictions, and is neither a model's nor one of its features."""
WEIGHT_WORDS = {"weight", "weights", "wt", "wgt", "w", "ipw"}
COUNT_WORDS = {"count", "counts", "n", "freq", "frequency", "cases"}
_OF_ROWS = {"sample", "sampling", "case", "row", "survey", "instance", "freq", "frequency"}
MODEL_NAME_HEADERS = {"model", "model name", "model id", "learner", "learner id", "classifier",
                      "algorithm", "config", "wflow id"}  # fmt: skip
"""Of a column that says which model each row is from."""
UNSPACED = "확률|점수|값"
"""Korean for probability, score and value, which follow a word with no space."""
TEXT_WORDS = {"text", "texts", "comment", "comments", "message", "review", "tweet", "post", "body",
              "sentence", "title", "headline", "description", "content", "question", "query",
              "utterance", "summary", "abstract", "note", "notes", "sms"}  # fmt: skip
FEATURE_WORDS = {"x", "feature", "features", "embedding", "embeddings", "input", "inputs", "images"}


@lru_cache(maxsize=8192)
def words(header: str) -> tuple[str, ...]:
    """A header's words and numbers, in lower case.

    >>> words("rawPrediction"), words(".pred_class"), words("p1")
    (('raw', 'prediction'), ('pred', 'class'), ('p', '1'))
    """
    spaced = re.sub(f"(?<=[a-z])(?=[A-Z])|(?={UNSPACED})", " ", header)
    said = " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))
    # In these models' names, "decision" and "log" say nothing of their scores.
    said = re.sub(r"\blog reg(ression)?\b", "logreg", said.replace("decision tree", "tree"))
    return tuple(said.split())


def phrase(header: str) -> str:
    """A header's `words`, with single spaces between them."""
    return " ".join(words(header))


def says(header: str, vocabulary: set[str]) -> bool:
    """Whether any word of a header is in the vocabulary."""
    return not vocabulary.isdisjoint(words(header))


def truth_tier(header: str) -> int | None:
    """The place in `TRUTH_TIERS` of a header that is known to head true classes."""
    said = phrase(header)
    return next((tier for tier, known in enumerate(TRUTH_TIERS) if said in known), None)


def says_an_actual_outcome(header: str) -> bool:
    """Whether a header is like `actual_fraud`. One like `true_gender` may be a feature's."""
    said = words(header)
    return len(said) == 2 and said[0] in ("actual", "true") and said[1] in OUTCOME_WORDS


def says_a_hit(header: str) -> bool:
    """Whether it is like `true_positive`, which marks the rows that a model got right."""
    return bool(re.search(r"\btrue (pos|neg)(itive|ative)?s?\b", phrase(header)))


def is_index(header: str) -> bool:
    """Whether a header is that of the row labels that pandas and R write."""
    return not header or header.casefold().startswith(("unnamed:", "__index_level"))


def is_id(header: str) -> bool:
    """Whether a header says that its column names the rows, as `image_id` or a saved index does."""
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
    """Whether a header is an id's, or one such as `seed` or `loss`, and no model's."""
    is_a_models = says(header, SCORE_WORDS - {"response", "decision", "output"} | MODEL_WORDS)
    is_a_runs = header[-1:].isdigit()  # as `seed0` and `fold_1` head each run's scores
    return is_id(header) or (says(header, BOOKKEEPING_WORDS) and not is_a_models and not is_a_runs)


def says_prediction(header: str) -> bool:
    """Whether it says a predicted class. `predicted_prob` and `correct_prediction` do not."""
    says_more = says(header, SCORE_WORDS - PREDICTION_WORDS | {"correct"})
    return says(header, PREDICTION_WORDS) and not says_more


def says_confidence(header: str) -> bool:
    """Whether it says the winner's probability. PyCaret calls that `prediction_score`."""
    is_highest = "max" in words(header) and says(header, PROBABILITY_WORDS)
    return says(header, CONFIDENCE_WORDS) or is_highest or phrase(header) == "prediction score"


def said_kind(header: str) -> Kind | None:
    """The kind of score that a header names, if it names one."""
    if says(header, LOGIT_WORDS):
        return "logit"
    if says(header, PROBABILITY_WORDS):
        return "log-probability" if "log" in words(header) else "probability"
    return "log-probability" if says(header, LOG_PROBABILITY_WORDS) else None


def says_weights(header: str) -> bool:
    """Whether it says weights of rows, and cannot mean a body's weight."""
    said = set(words(header))
    return bool(said & WEIGHT_WORDS and said & _OF_ROWS) and said <= WEIGHT_WORDS | _OF_ROWS


def says_count(header: str) -> bool:
    """Whether a header says only a number of cases, as `n` and `row_count` do."""
    said = set(words(header))
    return bool(said & COUNT_WORDS) and said <= COUNT_WORDS | WEIGHT_WORDS | {"case", "row", "rows"}


def may_say_weights(header: str) -> bool:
    """Whether it is one word such as `weight`, `pweight` or `fnlwgt`, or says a count."""
    said = phrase(header)
    is_one_word = said in WEIGHT_WORDS or re.fullmatch(r"\w+(weights?|wgt)", said)
    return bool(is_one_word) or says_count(header)


def model_name(header: str) -> str:
    """What is left of a header without the words that only say 'score'."""
    pieces = re.split(r"[\W_]+", re.sub(r"\(.*", "", header))
    plain = SCORE_WORDS | FILLER_WORDS
    return "_".join(piece for piece in pieces if not plain.issuperset(words(piece)))


def stem(header: str) -> frozenset[str]:
    """The words that say whose a column is. `svm_label` and `svm_score` share theirs."""
    return frozenset(words(model_name(header))) - SCORE_WORDS - FILLER_WORDS


def names_a_model(header: str) -> bool:
    """Whether it is a model's usual name, such as `xgb_v2`, but not `net_income`."""
    own = stem(header)
    is_usual = bool(own & MODEL_WORDS) and all(map(is_version, own - MODEL_WORDS))
    return is_usual or header.casefold().endswith("classifier")  # as scikit-learn names its own


def is_version(word: str) -> bool:
    """Whether a word is a number or one letter, as in `v2` or `model_b`."""
    return word.isdigit() or (len(word) == 1 and word.isascii())
