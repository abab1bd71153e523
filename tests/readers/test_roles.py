"""Columns get their roles from headers and exact checks. scikit-learn gives the right figures."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from readers.layouts import (
    Binary,
    Multiclass,
    answers,
    every_reading,
    figures,
    read,
    read_frames,
    warnings,
)
from sklearn import metrics

from longtail import InputError

ROWS = 60
B, M = Binary(0, ROWS), Multiclass(0, ROWS)
Y, P, Q, IDS, words = B.truth, B.chance, B.rival, B.ids, B.words
SAID, RIVAL_SAID = (P > 0.5).astype(int), (Q > 0.5).astype(int)
SURE, RIVAL_SURE = B.confidence(P), B.confidence(Q)
KINDS, KINDS_SAID = M.NAMES[M.truth], M.NAMES[M.predicted]
RANDOM = np.random.default_rng(1)
BIT, AMOUNT = RANDOM.integers(0, 2, ROWS), RANDOM.lognormal(3, 1, ROWS).round(2)
BIT_COLUMNS = {"sex_F": BIT, "sex_M": 1 - BIT}
SURER_OF_0 = np.where(SAID, np.resize([0.4, 0.7, 0.8, 0.8], ROWS), 0.95)
SENTENCES = [f"this is comment {row}" for row in range(ROWS)]


def right(chance, rows=slice(None)):
    truth, chance = Y[rows], chance[rows]
    return approx(
        {
            "accuracy": metrics.accuracy_score(truth, chance > 0.5),
            "roc_auc": metrics.roc_auc_score(truth, chance),
            "log_loss": metrics.log_loss(truth, chance),
        }
    )


def cases(named):
    return pytest.mark.parametrize("case", named.values(), ids=named)


def marked(marker, truth=Y):
    return [*[marker] * 5, *truth[5:]]


@cases(
    {
        "confidence": {"gold": words(Y), "verdict": words(SAID), "confidence": SURE},
        "confidence called probability": {"y_true": Y, "y_pred": SAID, "probability": SURE},
        "confidence first": {"conf": SURE, "y_pred": SAID, "y_true": Y},
        "confidence in percent": {"actual": Y, "predicted": SAID, "confidence": 100 * SURE},
        "confidence as a logarithm": {"label": Y, "prediction": SAID, "logprob": np.log(SURE)},
        "confidence in Korean": {"정답": words(Y), "예측값": words(SAID), "신뢰도": SURE},
        "probability called confidence": {"y_true": Y, "y_pred": SAID, "confidence": P},
        "probability and confidence": {"y_true": Y, "y_pred": SAID, "confidence": SURE, "prob": P},
        "the negative's probability": {"label": Y, "pred": SAID, "prob": 1 - P},
        "a decision that is no prediction": {"label": Y, "prob": P, "approved": 1 - SAID},
        "scaled features": {"a": Q, "b": Q[::-1], "label": Y, "prob": P},
        "a price": {"label": Y, "risk": P, "fee": Q},
        "an answer named in its confidence": {
            "human": words(Y),
            "gpt": words(SAID),
            "gpt_conf": SURE,
        },
        "correct is a flag": {"is_fraud": Y, "pred": SAID, "prob": P, "correct": 1 * (SAID == Y)},
        "label is a flag": {
            "churn": Y,
            "pred": SAID,
            "prob": P,
            "label": np.where(SAID == Y, "right", "wrong"),
        },
        "class is a feature": {"class": words(BIT), "late": Y, "late_prob": P},
        "reference is a text": {"reference": SENTENCES, "label": Y, "prob": P},
        "obs numbers the rows": {"obs": range(ROWS), "y": Y, "prob": P},
        "features": {"amount": AMOUNT, "member": BIT, "label": Y, "score": P},
        "dummies": {**BIT_COLUMNS, "y_true": Y, "y_prob": P},
        "dummies numbered as the classes": {"pet_0": 1 - BIT, "pet_1": BIT, "y": Y, "prob": P},
        "a constant": {"label": Y, "score": P, "threshold": [0.5] * ROWS},
        "one-hot": {"y_0": 1 - Y, "y_1": Y, "p_0": 1 - P, "p_1": P},
        "letter case": {
            "actual": ["OK" if w == "ok" and b else w for w, b in zip(words(Y), BIT, strict=True)],
            "p_fraud": P,
        },
        "classes as numbers and as names": {
            "label": Y,
            "label_name": words(Y),
            "pred": SAID,
            "pred_name": words(SAID),
            "confidence": SURE,
        },
        "R's names for 0 and 1": {"obs": Y, "X0": 1 - P, "X1": P},
        "settings and metrics": {
            "label": Y,
            "prob": P,
            "lr": [0.1] * ROWS,
            "f1_score": [0.6] * ROWS,
        },
        "names in the usual order": {"label": Y, "prob_no": 1 - P, "prob_yes": P},
        "decisions at two thresholds": {"y": Y, "pred_03": 1 * (P > 0.3), "pred_05": SAID, "p": P},
        "signs": {"label": 2 * Y - 1, "prob": P},
        "true positives": {"label": Y, "prob": P, "true_positive": Y * SAID},
        "alerts that were true positives": {"true_positive": Y, "prob": P},
        "an actual outcome among flags": {**BIT_COLUMNS, "actual_fraud": Y, "prob": P},
        "a logit model": {"label": Y, "logit_prob_0": 1 - P, "logit_prob_1": P},
        "a log reg": {"label": Y, "log_reg_prob": P},
    }
)
def test_one_model(case):
    assert figures(read(pd.DataFrame(case))) == [right(P)]


@cases(
    {
        "numbered": {"label": Y, "pred_0": P, "pred_1": Q},
        "seeds": {"y_true": Y, "seed0": P, "seed1": Q},
        "a second version": {"label": Y, "score": P, "score_v2": Q},
        "scikit-learn's names": {"y_test": Y, "GaussianNB": P, "XGBClassifier": Q},
        "in capitals": {"Y_TEST": Y, "GAUSSIANNB": P, "XGBCLASSIFIER": Q},
        "a logit model": {"y": Y, "prob_logit": P, "p_log": Q},
        "a decision tree": {
            "label": Y,
            "Prob_Decision_Tree": P,
            "Pred_Decision_Tree": SAID,
            "Prob_LogReg": Q,
            "Pred_LogReg": RIVAL_SAID,
        },
        "each with two named classes": {
            "label": Y,
            "prob_a_ok": 1 - P,
            "prob_a_fraud": P,
            "prob_b_ok": 1 - Q,
            "prob_b_fraud": Q,
        },
        "one called weighted": {"label": Y, "baseline": P, "weighted": Q},
        "in pairs": {
            "label": Y,
            "a_pred": SAID,
            "a_conf": SURE,
            "b_pred": RIVAL_SAID,
            "b_conf": RIVAL_SURE,
        },
        "in blocks": {
            "label": Y,
            "pred1": SAID,
            "pred2": RIVAL_SAID,
            "conf1": SURE,
            "conf2": RIVAL_SURE,
        },
        "in blocks with no shared names": {
            "label": words(Y),
            "a": words(SAID),
            "b": words(RIVAL_SAID),
            "conf_x": SURE,
            "conf_z": RIVAL_SURE,
        },
        "judges": {
            "human": words(Y),
            "a": words(SAID),
            "a_conf": SURE,
            "b": words(RIVAL_SAID),
            "b_conf": RIVAL_SURE,
        },
    }
)
def test_two_models(case):
    assert figures(read(pd.DataFrame(case))) == [right(P), right(Q)]


@cases(
    {
        "exponents": {"y_true": Y, "y_pred": [f"{bit:.0E}" for bit in SAID]},
        "True and 1": {"y_true": Y == 1, "y_pred": SAID},
        "full stop": {"label": np.where(Y, "yes", "no"), "pred": np.where(SAID, "Yes.", "no")},
        "two answers and a flag": {
            "key_answer": words(Y),
            "model_answer": words(SAID),
            "is_correct": SAID == Y,
        },
        "the kind of each error": {
            "y_true": Y,
            "y_pred": SAID,
            "outcome": np.array([["TN", "FP"], ["FN", "TP"]])[Y, SAID],
        },
        "a flag": {"expected": words(Y), "predicted": words(SAID), "correct": SAID == Y},
        "a judge's rating": {"gold": Y, "judge": SAID, "confidence": np.rint(5 * SURE)},
        "dummies": {**BIT_COLUMNS, "y_true": Y, "y_pred": SAID},
        "a feature called a score": {"credit_score": np.rint(300 + AMOUNT), "y": Y, "pred": SAID},
        "classes called as splits": {
            "y_true": np.where(Y, "test", "train"),
            "y_pred": np.where(SAID, "test", "train"),
        },
        "a rating": {"label": Y, "pred": SAID, "confidence": np.rint(5 * SURE)},
    }
)
def test_predicted_classes_alone(case):
    assert figures(read(pd.DataFrame(case))) == [{"accuracy": approx(np.mean(SAID == Y))}]


ONE_HOT = dict(zip(M.NAMES, np.eye(3, dtype=int)[M.truth].T, strict=True))


@cases(
    {
        "one-hot": {**{f"true_{k}": v for k, v in ONE_HOT.items()}, **M.columns("pred_{}")},
        "bare one-hot": {**ONE_HOT, **M.columns("{}_pred")},
        "sigmoids": dict(label=KINDS, **{k: 0.8 * v for k, v in M.columns("{}").items()}),
        "classes from 1": dict(y_true=M.truth + 1, **M.columns("prob_{}", range(3))),
        "a vector beside its predictions": {
            "label": M.truth,
            "probability": list(map(str, M.chances.tolist())),
            "prediction": M.predicted,
        },
        "columns from 1": dict(y_true=M.truth, **M.columns("score_{}", range(1, 4))),
    }
)
def test_a_score_for_each_class(case):
    (found,) = figures(read(pd.DataFrame(case)))
    assert found["log_loss"] == approx(metrics.log_loss(M.truth, M.chances))


@pytest.mark.parametrize("shrunk", [0.6, 0.4], ids=["seldom predicted", "never predicted"])
def test_a_rare_probability_and_its_confidence_are_not_two_classes(shrunk):
    chance = np.round(shrunk * P, 4)
    frame = pd.DataFrame({"y_true": Y, "y_prob": chance, "confidence": B.confidence(chance)})
    assert figures(read(frame)) == [right(chance)]


@cases(
    {
        "numbered scores": (M.truth, M.columns("prob_{}", range(3))),
        "named scores": (KINDS, M.columns("{}")),
        "numbered predictions": (M.truth, {"pred": M.predicted}),
        "named predictions": (KINDS, {"pred": KINDS_SAID}),
    }
)
def test_the_truth_has_all_the_models_classes(case):
    truth, outputs = case
    labels = pd.DataFrame({"id": IDS, "smoker": BIT, "grade": truth})
    keyed = pd.DataFrame({"id": IDS, **outputs})
    for comparison in (read(keyed, labels), read(labels.assign(**outputs))):
        assert figures(comparison)[0]["accuracy"] == approx(np.mean(M.truth == M.predicted))


def test_blank_headers_leave_the_others_their_names():
    rows = (f'"{row}",{P[row]},{SAID[row] + 1},{Y[row]}' for row in range(ROWS))
    text = "\n".join(['"","forest_pred","forest_pred_binary",""', *rows])
    assert [right(P)] in map(figures, every_reading(text, score=("forest_pred",)))


def test_a_first_row_of_0_and_1_may_be_a_header_or_a_case():
    text = "0,1\n" + pd.DataFrame({"a": Y, "b": SAID}).to_csv(index=False, header=False)
    assert [len(each.cases) for each in every_reading(text, truth="column 1")] == [ROWS, ROWS + 1]


def test_a_flag_in_a_labels_file_is_not_the_truth_for_being_0_and_1():
    labels = pd.DataFrame({"id": IDS, "smoker": BIT, "verdict": words(Y)})
    scores = pd.DataFrame({"id": IDS, "prob_0": 1 - P, "prob_1": P})
    assert answers(scores, labels) == [{"truth": "smoker"}, {"truth": "verdict"}]


def test_a_file_may_hold_the_truth_that_its_labels_file_gives():
    frame = pd.DataFrame({"id": IDS, "label": Y, "prob": P})
    comparison = read(frame, frame[["id", "label"]])
    assert figures(comparison) == [right(P)]
    assert not warnings(comparison)


def test_a_judge_that_is_surer_of_one_class_keeps_its_answers():
    comparison = read(pd.DataFrame({"label": Y, "pred": SAID, "confidence": SURER_OF_0}))
    assert figures(comparison)[0]["accuracy"] == approx(np.mean(SAID == Y))


@cases(
    {
        "a column a class": {"tree_0": 1 - SAID, "tree_1": SAID, "net_0": 1 - Q, "net_1": Q},
        "one column": {"tree_proba": 1.0 * SAID, "net_proba": Q},
        "beside its predictions": {
            "DecisionTree_pred": SAID,
            "DecisionTree_probability": 1.0 * SAID,
            "net_proba": Q,
        },
    }
)
def test_probabilities_of_0_and_1_are_a_model_too(case):
    found = [model["accuracy"] for model in figures(read(pd.DataFrame({"y": Y, **case})))]
    assert found == approx([np.mean(SAID == Y), np.mean(RIVAL_SAID == Y)])


def test_a_tree_under_an_unknown_name_is_among_the_answers():
    frame = pd.DataFrame({"y": Y, "baseline": P, "foret": Q, "arbre": 1.0 * SAID})
    assert answers(frame)[-1] == {"score": ("baseline", "foret", "arbre")}


def test_a_mark_of_true_positives_is_not_taken_for_the_truth():
    frame = pd.DataFrame({"stroke": Y, "prob": P, "true_pos": Y * SAID})
    assert {"truth": "stroke"} in answers(frame)


@pytest.mark.parametrize("cut", [0.5, 0.2])
@pytest.mark.parametrize("chance", [P, P[::-1]], ids=["good", "no better than chance"])
@pytest.mark.parametrize("names", [("benign", "malignant"), ("malignant", "benign"), ("b", "a")])
def test_predicted_numbers_say_which_named_score_is_which(names, chance, cut):
    scores = dict(sorted({f"prob_{names[0]}": 1 - chance, f"prob_{names[1]}": chance}.items()))
    frame = pd.DataFrame({"y_true": Y, "y_pred": 1 * (chance > cut), **scores})
    assert figures(read(frame)) == [right(chance)]


def test_predicted_numbers_say_which_of_many_scores_is_which():
    scores = dict(sorted(M.columns("prob_{}", ["normal", "covid", "flu"]).items()))
    (found,) = figures(read(pd.DataFrame({"y_true": M.truth, "y_pred": M.predicted, **scores})))
    assert found["log_loss"] == approx(metrics.log_loss(M.truth, M.chances))


@pytest.mark.parametrize("chance", [P, P[::-1]], ids=["good", "no better than chance"])
@cases(
    {
        "a logit model": lambda p: {"pred_logit": p},
        "a negated class": lambda p: {"prob_no_churn": 1 - p},
        "a negated class second": lambda p: {"prob_spam": p, "prob_not_spam": 1 - p},
        "a spread": lambda p: {"mean_prob": p, "std_prob": Q / 10},
        "a p-value": lambda p: {"p": p, "p_value": Q},
        "a trait called true": lambda p: {"true_gender": BIT, "prob": p},
    }
)
def test_a_header_with_two_meanings_is_asked_about(case, chance):
    frame = pd.DataFrame({"stroke": Y, **case(chance)})
    assert answers(frame)
    assert [right(chance)] in map(figures, every_reading(frame))


def test_a_second_confidence_among_flags_does_not_hide_the_model():
    model = {"label": Y, "pred": SAID, "p_0": 1 - P, "p_1": P}
    frame = pd.DataFrame({**model, "reported_confidence": RIVAL_SURE, **BIT_COLUMNS})
    assert [right(P)] in map(figures, every_reading(frame))


def test_one_answer_puts_every_models_scores_in_order():
    scores = {"a_prob_dog": P, "a_prob_cat": 1 - P, "b_prob_dog": Q, "b_prob_cat": 1 - Q}
    frame = pd.DataFrame({"y_true": Y, **scores})
    assert figures(read(frame, **answers(frame)[1])) == [right(P), right(Q)]


def test_losses_are_not_read_as_scores_in_silence():
    losses = {name: -np.log(chance) for name, chance in M.columns("nll_{}").items()}
    with pytest.raises(InputError, match="negate"):
        read(pd.DataFrame({"label": KINDS, **losses}))


def test_numbered_columns_of_classes_are_models_and_no_logits():
    columns = {f"pred_{number}": np.roll(M.predicted, number) for number in range(3)}
    found = figures(read(pd.DataFrame({"y_true": M.truth, **columns}), allow_backwards=True))
    assert found == [{"accuracy": approx(np.mean(said == M.truth))} for said in columns.values()]


def test_one_backwards_model_can_be_turned_round_alone():
    frame = pd.DataFrame({"y_true": Y, "rf": P, "svm": 1 - Q})
    assert answers(frame)[0] == {"score_class": "svm=0"}
    assert figures(read(frame, score_class="svm=0")) == [right(P), right(Q)]


def test_numbered_features_are_no_logits():
    features = {f"x{number}": RANDOM.normal(size=ROWS) for number in range(3)}
    frame = pd.DataFrame({**features, "y": M.truth, "y_pred": M.predicted})
    assert figures(read(frame)) == [{"accuracy": approx(np.mean(M.truth == M.predicted))}]


def test_a_class_called_none_is_asked_about():
    frame = pd.DataFrame({"label": marked("None", KINDS), "pred": KINDS_SAID})
    assert answers(frame) == [{"no_label": ("None",)}, {"no_label": ("none",)}]
    comparison = read(frame, no_label=("none",))
    assert figures(comparison) == [{"accuracy": approx(np.mean(frame.label == frame.pred))}]


@pytest.mark.parametrize("marker", [-1, -100, 255, "unknown", "TBD", "other"])
def test_a_marker_is_no_class(marker):
    frame = pd.DataFrame({"label": marked(marker), "prob": P})
    if marker != -100:
        assert answers(frame)[0] == {"no_label": (str(marker),)}
    comparison, *_ = every_reading(frame)
    assert figures(comparison) == [right(P, slice(5, None))]
    assert any(f"'{marker}'" in note.message for note in comparison.notes)


@pytest.mark.parametrize("truth", [KINDS, M.truth], ids=["words", "numbers"])
def test_a_class_that_is_never_predicted_still_counts(truth):
    frame = pd.DataFrame({"label": ["other"] * 15 + [*truth[15:]], "pred": truth})
    assert figures(read(frame)) == [{"accuracy": 0.75}]


def test_a_row_of_totals_is_asked_about():
    frame = pd.DataFrame({"y_true": [*Y, "Total"], "y_pred": [*SAID, SAID.sum()]})
    without, _ = every_reading(frame)
    assert figures(without) == [{"accuracy": approx(np.mean(SAID == Y))}]


def test_a_marker_that_the_model_predicts_is_a_class():
    frame = pd.DataFrame({"label": marked("unknown", KINDS), "pred": marked("unknown", KINDS_SAID)})
    assert "unknown" in read(frame).classes


def test_no_label_says_which_values_are_classes():
    frame = pd.DataFrame({"label": marked("unknown", KINDS), "pred": KINDS_SAID})
    assert read(frame, no_label=("unknown",)).classes == ("crack", "dent", "rust")
    assert read(frame, no_label=("none",)).classes == ("crack", "dent", "rust", "unknown")
    frame["label"] = marked("unsure", KINDS)
    with pytest.raises(InputError, match="no row has 'unsrue'"):
        read(frame, no_label=("unsrue",))
    comparison = read(frame, no_label=("unsure",))
    assert figures(comparison) == [{"accuracy": approx(np.mean((KINDS == KINDS_SAID)[5:]))}]
    assert not warnings(comparison)


SECOND = M.chances.argsort(axis=1)[:, 1]


@cases(
    {
        "no truth": (
            {"rooms": BIT + 3, "income": AMOUNT, "proba": P, "y_pred": SAID},
            "`--labels FILE`",
        ),
        "a few ids": ({"image": IDS[:6], "prob": P[:6]}, "has no column of true classes"),
        "no model": ({"mass": AMOUNT, "depth": AMOUNT[::-1], "actual": Y}, "`--dataset`"),
        "shares of a confusion table": (
            {"actual": [0, 0, 1, 1], "pred": [0, 1, 0, 1], "share": [0.9, 0.05, 0.01, 0.04]},
            "Give counts",
        ),
        "signs and bits": ({"y_true": Y, "y_pred": 2 * SAID - 1}, "predicts '-1' and '1'"),
        "from 0 and from 1": ({"y_true": M.truth + 1, "y_pred": M.predicted}, "holds '1', '2'"),
        "a pipeline's labels": (
            {"true": Y, "label": np.where(SAID, "LABEL_1", "LABEL_0"), "score": SURE},
            "predicts 'LABEL_0' and 'LABEL_1'",
        ),
        "several true classes": (
            {"a": Y, "b": BIT, "a_pred": P, "b_pred": Q},
            "exactly one true class",
        ),
        "top classes": (
            {
                "label": KINDS,
                "top1": KINDS_SAID,
                "p1": M.chances.max(axis=1),
                "top2": M.NAMES[SECOND],
                "p2": M.chances[range(ROWS), SECOND],
            },
            "lists each row's top classes",
        ),
        "top classes of two": (
            {"y": Y, "top1": SAID, "top1_prob": SURE, "top2": 1 - SAID, "top2_prob": 1 - SURE},
            "lists each row's top classes",
        ),
        "confusion matrix": (
            {"actual": ["ok", "fraud"], "ok": [950, 8], "fraud": [30, 12]},
            "looks like a confusion matrix",
        ),
    }
)
def test_what_cannot_be_told_is_asked(case):
    columns, cause = case
    with pytest.raises(InputError) as error:
        read(pd.DataFrame(columns))
    assert cause in error.value.message


@cases(
    {
        "the model's own decision": (
            {"score": P, "label": SAID},
            {"truth": "label"},
        ),
        "a feature for the truth": ({"sex": BIT, "mass": AMOUNT, "prob": P}, {"truth": "sex"}),
        "a flag with no name": (
            {"churn": Y, "pred": SAID, "match": 1 * (SAID == Y)},
            {"truth": "churn"},
        ),
        "only a trait": ({"sex": BIT, "prob": P}, {"truth": "sex"}),
        "an outcome called response": (
            {"gender": words(BIT), "response": Y, "prob": P},
            {"truth": "response"},
        ),
        "a second model with no known name": (
            {"y_true": Y, "baseline": RIVAL_SAID, "ours": SAID},
            {"score": ("baseline", "ours")},
        ),
        "names that 0 and 1 may stand for either way": (
            {"label": Y, "prob_fraud": P, "prob_legit": 1 - P},
            {"score": ("prob_legit", "prob_fraud")},
        ),
        "label is the answer": (
            {"human_label": words(Y), "label": words(SAID), "confidence": SURE},
            {"truth": "human_label"},
        ),
        "a flag for the truth": (
            {"pred": SAID, "prob": P, "correct": 1 * (SAID == Y)},
            {"truth": "correct"},
        ),
        "two headers of a truth": (
            {"target": words(BIT), "label": Y, "prob": P},
            {"truth": "label"},
        ),
        "coordinates": (
            {
                "x": RANDOM.integers(1, 9, ROWS),
                "y": RANDOM.integers(1, 9, ROWS),
                "burnt": Y,
                "prob": P,
            },
            {"truth": "burnt", "score": ("prob",)},
        ),
        "expected and actual": (
            {"expected": Y, "actual": SAID},
            {"truth": "expected"},
        ),
        "a decision for the truth": (
            {"outcome": words(RIVAL_SAID | SAID), "is_fraud": Y, "score": P},
            {"truth": "is_fraud"},
        ),
        "a placeholder": (
            {"label": marked("pending", words(Y)), "pred": words(SAID)},
            {"no_label": ("pending",)},
        ),
        "another model's scores": (
            {"label": Y, "y_pred": SAID, "risk_score": Q},
            {"score": ("y_pred",)},
        ),
        "a confidence alone": (
            {"label": Y, "confidence": SURE},
            {"kind": "probability"},
        ),
        "a feature for a confidence": (
            {"label": Y, "pred": SAID, "humidity": 0.5 + RANDOM.random(ROWS) / 2},
            {"score": ("pred",)},
        ),
        "a feature for a model": (
            {"label": Y, "forest": P, "humidity": RANDOM.random(ROWS)},
            {"score": ("forest",)},
        ),
        "a judge that is surer of one class": (
            {"label": Y, "pred": SAID, "prob": np.maximum(SURER_OF_0, 0.6)},
            {"kind": "confidence"},
        ),
        "older labels": (
            {"gold_label": Y, "label": RIVAL_SAID, "pred": SAID},
            {"score": ("pred",)},
        ),
        "predictions of many classes dropped": (
            {"y": M.truth, "pred": np.roll(M.predicted, 1), "svm": M.predicted},
            {"score": ("pred", "svm")},
        ),
        "a feature called a probability": (
            {"label": Y, "y_prob": P, "rain_probability": np.resize([0.2, 0.4, 0.7], ROWS)},
            {"score": ("y_prob",)},
        ),
        "a tree's scores dropped": (
            {"label": Y, "prob": Q, "tree_0": 1 - SAID, "tree_1": SAID},
            {"score": ("prob",)},
        ),
        "scores dropped": (
            {"label": Y, "score": P, "net": Q},
            {"score": ("score", "net")},
        ),
        "predictions dropped": (
            {"label": Y, "prob": P, "rule": RIVAL_SAID},
            {"score": ("prob", "rule")},
        ),
        "weights dropped": (
            {"label": Y, "prob": P, "pweight": AMOUNT},
            {"weight": "none"},
        ),
    }
)
def test_what_may_be_read_in_two_ways_is_asked_about(case):
    columns, options = case
    frame = pd.DataFrame(columns)
    assert answers(frame)
    told = read(frame, **options)
    assert figures(told) in map(figures, every_reading(frame))
    assert not warnings(told)


def test_the_only_column_of_classes_is_the_truth_however_poor_the_model():
    (found,) = figures(read(pd.DataFrame({"ill": BIT, "prob": P})))
    assert found["roc_auc"] == approx(metrics.roc_auc_score(BIT, P))


def test_a_rating_beside_many_classes_is_listed_and_not_used():
    comparison = read(
        pd.DataFrame({"label": KINDS, "pred": KINDS_SAID, "score": np.rint(5 * SURE)})
    )
    assert figures(comparison) == [{"accuracy": approx(np.mean(KINDS == KINDS_SAID))}]
    assert "f: other columns: 'score'." in [note.message for note in comparison.notes]


def test_margins_under_a_models_name_are_a_model():
    frame = pd.DataFrame({"y_true": Y, "pred": SAID, "svm_score": 9 * (Q + Y) - 4})
    assert list(read(frame).models) == ["svm_score", "pred"]


def test_every_column_has_a_role_or_is_listed_as_unused():
    frame = pd.DataFrame(
        {
            "image": IDS,
            "amount": AMOUNT,
            "label": Y,
            "pred": SAID,
            "conf": SURE,
            "sample_weight": 1 + BIT,
        }
    )
    reading = read_frames(frame).test
    assert str(reading.schema) == "--truth label --weight sample_weight --score conf --key image"
    assert reading.schema.roles == {
        "image": "id",
        "amount": "other",
        "label": "truth",
        "pred": "prediction",
        "conf": "confidence",
        "sample_weight": "weight",
    }
    assert "f: other columns: 'amount'." in [note.message for note in reading.notes]


def test_predictions_made_at_another_threshold_point_to_the_option():
    frame = pd.DataFrame({"label": Y, "y_pred": (P >= 0.3).astype(int), "prob": P})
    (note,) = (
        note for note in read_frames(frame).test.notes if note.code == "prediction_column_differs"
    )
    assert note.level == "info"
    assert "`--threshold`" in note.message
