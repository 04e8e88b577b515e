"""Captions' and footnotes' words that the tables of estimates share."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.notes import method_notes
from statreport.report.prose import listed_by_head
from statreport.report.words.column_names import is_run
from statreport.results.capabilities import Capability
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Estimate
from statreport.text import english


def outcome_words(view: ModelView) -> str:
    """What was modelled, inside a caption."""
    names = view.names
    outcome = view.outcome
    if view.several:
        return view.wording.topic
    name = outcome.outcome
    if view.wording.deed() or names.labelled_equality(name) or view.logarithm and not names.is_named(name):
        return view.wording.words()
    if outcome.event is None or outcome.trials:
        return f"{names.words(name)} ({names.unit(name)})" if names.unit(name) else names.words(name)
    if names.answer(name, outcome.event) or outcome.event == "1":
        return names.words(name)
    words, level = names.words(name), names.level_words(name, outcome.event)
    if level == view.wording.words():
        return level
    named = words == view.wording.words() or f"{words} ".lower().startswith(f"{level} ".lower())
    return words if named else f"{words} ({level})"


def grouping(view: ModelView, term: str, whom: str = "") -> str:
    """A variable after "by" in a caption, where "being enrolled" becomes "whether patients were enrolled"."""
    words = view.names.words(term)
    state = re.fullmatch(r"being (?!an? |the )(.+)", words)
    return f"whether {whom or view.unit} were {state[1]}" if state else words


def events(view: ModelView, outcome: OutcomeSummary) -> int | None:
    """None for a count without a denominator, whose total may be of days or of fruits."""
    return None if view.offers(Capability.COUNTS) and outcome.time is None else view.observed.events(outcome)


def adjustment(view: ModelView) -> str:
    exposure = view.model.exposure
    if len(view.predictors.fitted) < 2:
        return ""
    if exposure and view.model.mediation:
        return (
            f"The estimates for {view.names.words(exposure)} are from a model {view.predictors.allowance(exposure)}, "
            "and so leave out any indirect effect."
        )
    if exposure and (others := listed_by_head(view.predictors.others(exposure), 20)):
        rows = "The rows for these covariates" if view.predictors[exposure].modifiers else "The other rows"
        return (
            f"The estimates for {view.names.words(exposure)} are adjusted for {others}. {rows} serve only for "
            "that adjustment, and should not be read as those variables' own effects."
        )
    return f"Adjusted estimates are from one model with {listed(map(view.names.words, view.predictors.fitted), 20)}."


def inference(view: ModelView) -> str:
    """A note on the model's intervals and tests; on its tests alone, where the bootstrap's intervals are shown."""
    if view.shrunk or not view.quoting.bootstrap:
        return method_notes.inference(view)
    tests = "t and F tests" if view.model.interval == "t" else "Wald tests"
    if view.model.interval == "profile":
        tests = f"{'penalised ' if view.model.penalty == 'firth' else ''}likelihood-ratio tests"
    if view.model.cluster_test:
        tests = "t tests"
    if method_notes.wald_is_asked(view):
        tests += ", or for several coefficients a Wald F test"
    elif view.model.cluster_test:
        tests += ", or for several coefficients a score test"
    errors = method_notes.standard_errors(view)
    method = f"{tests}, with {errors}" if errors else tests
    return f"The p-values are the model's own ({method}), so they may disagree with a bootstrap interval."


def unmet_choice(view: ModelView) -> str:
    """Why the intervals are not those that show_intervals names."""
    if view.study.show_intervals == "bootstrap" and not view.model.bootstrap:
        if view.shrunk:
            return "No resamples were drawn, so there are no intervals."
        return "No resamples were drawn, so the intervals are the model's and not the bootstrap's."
    if view.study.show_intervals == "bootstrap" and not view.quoting.bootstrap:
        return "The bootstrap does not allow for weak instruments, so its intervals are not shown."
    if view.study.show_intervals == "model" and view.shrunk and view.model.bootstrap:
        return "A shrunken estimate has no interval but the bootstrap's."
    return ""


def abbreviations(view: ModelView, *, intervals: bool, measure: bool = True) -> str:
    spelt = ["CI: confidence interval"] if intervals else []
    if measure and view.measure.short.isupper():
        spelt.append(f"{view.measure.short}: {view.measure.name}")
    return f"{'; '.join(spelt)}." if spelt else ""


def of_each(views: Sequence[ModelView], names: Sequence[str], note: Callable[[ModelView], str]) -> Iterator[str]:
    """A note once if it holds for all the models, and otherwise after the names of those that it holds for."""
    holders: dict[str, list[str]] = {}
    for view, name in zip(views, names, strict=True):
        holders.setdefault(note(view), []).append(name)
    for text, holding in holders.items():
        if text and len(holders) > 1:
            numbers = [int(name[1:-1]) for name in holding if re.fullmatch(r"\(\d+\)", name)]
            is_span = len(numbers) == len(holding) and is_run(numbers)
            yield f"{f'{holding[0]}–{holding[-1]}' if is_span else listed(holding, 20)}: {english.in_sentence(text)}"
        elif text:
            yield text


def separated_tests(view: ModelView, rows: Iterable[tuple[Estimate, float | None]]) -> str:
    """Each row of a table comes with the p-value that covers it."""
    by_wald = view.model.interval == "wald" or method_notes.wald_is_asked(view)
    if not by_wald or not any(row.status == "separated" and p is not None for row, p in rows):
        return ""
    if view.model.robust:
        return "Under separation, p is the larger of those from a likelihood-ratio test and a robust score test."
    return "Under separation, p is from a likelihood-ratio test."
