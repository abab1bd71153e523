"""Every term that a page explains, each in a sentence.

A term is found in a page's text as it stands here, with a capital, or with a plural's s.
"""

from longtail.analysis.metrics.catalogue import METRICS
from longtail.experiments.remedies import REMEDIES

_DATA = {
    "imbalance ratio": "How many training rows the commonest class has for each one of the rarest.",
    "head": "The commonest third of the classes, by their training rows.",
    "middle": "The classes between the commonest third and the rarest third.",
    "tail": "The rarest third of the classes, by their training rows.",
    "validation rows": "Rows that are kept out of training and testing, to choose settings on.",
    "seed": "One run of training, with its own random start and its own order of rows.",
    "last hidden layer": "The features that a network makes of a row, from which its last layer "
    "scores the classes.",
    "fold": "A part of the rows, which is predicted by a model that was trained on the others.",
    "cross-fitting": "Choosing a setting on four fifths of the rows and scoring it on the rest, "
    "for each fifth in turn.",
}
_PRIORS = {
    "prior": "How common each class is, before anything is known about the case at hand.",
    "class mix": "The share of the cases that each class makes up.",
    "training mix": "Scored as if each class were as common as it was in training.",
    "file's mix": "Scored with each class as common as it is in the file's rows.",
    "uniform mix": "Scored as if every class were equally common.",
    "reversed mix": "Scored as if the rarest class were the commonest, and so on down.",
    "training prior": "The class mix that the model was trained on, which its scores take in.",
    "assumed prior": "The class mix that the model is told to expect when it decides.",
    "deployment prior": "The class mix that the model will meet: as in training, uniform, or "
    "reversed, with the rarest class the commonest.",
    "logit": "A class's raw score, whose differences from the others are logs of odds.",
    "τ": "How much of the prior's correction is applied: 0 is none, and 1 is Bayes' rule.",
    "boundary": "Where the model stops choosing one class and starts choosing another.",
    "threshold": "The score from which a case is flagged as positive.",
    "calibration": "Making probabilities honest, so that '80% sure' is right 80% of the time.",
    "temperature": "A number that divides the logits, so that above 1 it makes a model less sure.",
}
_COUNTS = {
    "positives": "The cases that are to be found, such as frauds or a rare class.",
    "true positive": "A positive case that is flagged, and so caught (TP).",
    "false negative": "A positive case that is not flagged, and so missed (FN).",
    "false positive": "A negative case that is flagged: a false alarm (FP).",
    "true negative": "A negative case that is not flagged, and so cleared (TN).",
    "false alarm": "A negative case that is flagged: a false positive (FP).",
}
_METRICS = {
    "balanced error": "The mean of the classes' own error rates, so that each counts the same.",
    "majority baseline": "The accuracy of always naming the commonest class, whatever the input.",
    "ECE": "The expected calibration error: how far claimed probabilities are from what happened.",
} | {metric.phrase: metric.definition for metric in METRICS.values() if metric.definition}
_EVIDENCE = {
    "95% interval": "A range that is made to hold the true value in 95 of 100 repeats.",
    "could be best": "Its gap to each model ahead of it is small enough to be chance.",
    "clearly behind": "Some model is further ahead of it than chance would explain.",
}
_REMEDIES = {remedy.title: remedy.idea for remedy in REMEDIES.values()}

GLOSSARY = _DATA | _PRIORS | _COUNTS | _METRICS | _EVIDENCE | _REMEDIES
