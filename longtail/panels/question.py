"""The one path from a comparison and a request to a panel.

A question's own function sees only a `Result`. Choosing the models, setting aside what does not
apply, and attaching the settings and the warnings all happen here, the same for every view.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.mixes import ask_about_mixes
from longtail.analysis.evaluation.result import Result, evaluate
from longtail.errors import AmbiguityError, Answer, SettingError
from longtail.panels.panel import Panel
from longtail.predictions import Comparison, Predictions
from longtail.wording.names import title
from longtail.wording.notes import warnings
from longtail.wording.settings import describe

NO_RANKING = {"metric": "This page ranks nothing."}
NO_MODEL = {"model": "This page shows every model."}
NO_SEED = {"seed": "This page averages over the seeds."}


class UnanswerableError(Exception):
    """These models cannot answer the question. The message says what would let them."""


def result_for(comparison: Comparison, request: Request) -> Result:
    """The result of `evaluate`, remembered. Only a best shift ties the rules to the metric."""
    if request.metric and not request.best_shift:
        return result_for(comparison, request.without("metric")).ranked_by(request.metric)
    return comparison.memo(request, lambda: evaluate(comparison, request))


@dataclass(frozen=True, eq=False)
class Scope:
    """What a page looks at.

    Attributes:
        unused: the settings that it has no use for, and why.
        one_model, one_run: it is about the request's model, and only its seed's run.
        suits: whether it can use a model. If none is named, it shows the best that it can.
        explores: the settings that are tried on that model here, and so must not swap it.
        no_queue: it needs a class for every case.
        prepare: brings in the page's own starting point, such as two sides for a threshold. It is
            given the comparison, the request and the question's options.
    """

    unused: Mapping[str, str] = field(default_factory=dict)
    one_model: bool = False
    one_run: bool = False
    suits: Callable[[Predictions], bool] = lambda predictions: True
    explores: tuple[str, ...] = ("threshold",)
    no_queue: bool = False
    prepare: Callable[..., tuple[Comparison, Request]] | None = None

    def question(self, text: str) -> Callable[[Callable[..., Panel]], "Question"]:
        """Decorates a function that makes a panel from a `Result`."""
        return lambda answer: Question(text, self, answer)

    def result(
        self, comparison: Comparison, request: Request, unused: dict[str, str], *options: Hashable
    ) -> Result:
        """The result that this page shows for a request.

        Where the command line would refuse a setting, this adds it to `unused` and goes on.
        """
        for name in set(request.given).intersection(self.unused):
            unused[name] = self.unused[name]
        if request.best_shift and "best_shift" not in unused:
            unused.pop("metric", None)  # the shift is chosen for it
        while True:
            used = request.without(*unused)
            try:
                return self._evaluate(comparison, used, options)
            except SettingError as error:
                at_fault = set(error.settings).intersection(used.given)
                if not at_fault:
                    raise
                unused.update(dict.fromkeys(at_fault, error.message))

    def _evaluate(
        self, comparison: Comparison, request: Request, options: tuple[Hashable, ...]
    ) -> Result:
        asked_metric = request.metric
        if self.one_model:
            comparison, request = self._narrowed(comparison, request), request.without("model")
        if self.prepare:
            comparison, request = self.prepare(comparison, request, *options)
        result = result_for(comparison, request)
        if self.no_queue and result.pricing and result.pricing.queues:
            raise SettingError("This page needs a class for every case, with no review.", "cost")
        if result.metric in result.rankable or not result.rankable:
            return result
        if asked_metric:
            reason = result.reason(result.names[0], result.metric)
            raise SettingError(f"No model here has {result.metric.phrase}: {reason}.", "metric")
        return result.ranked_by(result.rankable[0].id)

    def best_model(self, comparison: Comparison, request: Request) -> str:
        """The model to show if none is named: the best that suits the page."""
        names = list(comparison.models)
        if len(names) > 1:
            asked = request.without("model", "by", *self.explores)
            ranked = Scope().result(comparison, asked, {}).ranking()
            names = [*ranked.order, *names]
        return next((n for n in names if self.suits(comparison.models[n][0].test)), names[0])

    def _narrowed(self, comparison: Comparison, request: Request) -> Comparison:
        name = request.model or self.best_model(comparison, request)
        if name not in comparison.models:
            raise SettingError("It is not among the models on show.", "model")
        run = comparison.run_index(request.seed) if self.one_run else None
        if len(comparison.models) == 1 and (run is None or len(comparison.seeds) == 1):
            return comparison
        return comparison.memo(("only", name, run), lambda: comparison.only(name, run))


@dataclass(frozen=True, eq=False)
class Question:
    """A view's question, its scope and the function that answers it.

    Called with a comparison and a request, it gives the panel.
    """

    text: str
    scope: Scope
    answer: Callable[..., Panel]

    def __call__(self, comparison: Comparison, request: Request, *options: Hashable) -> Panel:
        key = (self, request, options)
        return comparison.memo(key, lambda: self._panel(comparison, request, options))

    def _panel(
        self, comparison: Comparison, request: Request, options: tuple[Hashable, ...]
    ) -> Panel:
        unused: dict[str, str] = {}
        try:
            result = self.scope.result(comparison, request, unused, *options)
            ask_about_mixes(result, result.metric)
            panel = self.answer(result, *options)
        except UnanswerableError as error:
            panel = Panel(answer=str(error))
        except AmbiguityError as question:
            # The page's own choice of metric goes with its result, so this is the way back.
            back = [Answer.of("metric", "balanced_accuracy", comment="which no mix moves")]
            choices = [*question.answers, *(back if request.metric else ())]
            panel = Panel(answer=question.message, choices=choices)
        else:
            notes = result.comparison.memo(("warnings", result.request), lambda: warnings(result))
            notes = [note for note in notes if note.code not in panel.says]
            whose = f"{title(result, result.names[0])}: " * self.scope.one_model
            settings = panel.settings or whose + describe(result)
            panel = replace(panel, result=result, warnings=notes, settings=settings)
        used = request.without(*unused)
        if request.model == panel.ships:  # then it is on show, and there is nothing to explain
            unused.pop("model", None)
        return replace(
            panel,
            question=panel.question or self.text,
            request=used,
            unused={name: unused[name] for name in request.given if name in unused},
        )


def without_models(question: str, panel: Panel, request: Request) -> Panel:
    """A panel that makes up its own data, marked as using none of the request."""
    unused = dict.fromkeys(request.given, "This page makes up its own data.")
    return replace(panel, question=question, unused=unused)
