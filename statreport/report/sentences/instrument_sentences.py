"""What the first stage shows, and a confidence set that no interval can stand for."""

from collections.abc import Iterator

from statreport.findings.about_instruments import WEAK_F
from statreport.report.model_view import ModelView
from statreport.report.notes import instrument_notes
from statreport.report.prose import in_series
from statreport.report.sentences.statistic_text import degrees
from statreport.report.words.regressor_names import in_equation, term_label
from statreport.results.instrument_records import AndersonRubin, FirstStage, InstrumentCoefficient, Overidentification
from statreport.text.document import Text, joined
from statreport.text.english import in_quotes

MOST_SETS = 3


def column_words(view: ModelView, row: FirstStage | AndersonRubin | InstrumentCoefficient) -> str:
    return in_equation(view.names, row.term) + (f" at the level {in_quotes(row.level)}" if row.level else "")


def column_title(view: ModelView, row: FirstStage | InstrumentCoefficient) -> str:
    return term_label(view.names, row.term) + (f": {row.level}" if row.level else "")


def least_f(view: ModelView) -> float | None:
    return min((row.conditional_f for row in view.model.first_stage if row.conditional_f is not None), default=None)


def f_text(view: ModelView, value: float) -> str:
    """It is not rounded up to a threshold that it fails."""
    limits = (WEAK_F, float(instrument_notes.needed_f(view)))
    close = value < 0.1 or any(value < limit <= round(value, 1) for limit in limits)
    return view.numbers.index(value, 3 if close else 1)


def _subject(view: ModelView) -> str:
    return "The instruments were" if instrument_notes.has_several(view) else "The instrument was"


def _the_f(view: ModelView, value: float) -> Text:
    kind = "smallest conditional first-stage " if len(view.model.first_stage) > 1 else "first-stage "
    return (kind, view.numbers.equation("F", f_text(view, value)))


def in_summary(view: ModelView) -> Text:
    if not (record := view.model.instrumentation):
        return ""
    value = least_f(view)
    named = f"{_subject(view)} {instrument_notes.instruments(view, 2)}"
    if value is None:
        return f"{named}{'; there were too few clusters for a confidence interval' * record.weak}."
    told: Text = (f"{named}{f', and {_subject(view).split()[-1]} weak' * (value < WEAK_F)} (", _the_f(view, value), ")")
    sets = view.model.anderson_rubin
    if not record.weak or view.model.exposure not in (None, *record.predictors):
        return (told, ".")
    if len(sets) == 1 and sets[0].lower is None:
        return (told, ". ", odd_set(view, sets[0], named=False))
    if len(sets) == 1:
        return (told, "; the interval is robust to weak instruments (Anderson–Rubin).")
    lacking = ", and are given only where bounded" * any(row.lower is None for row in sets)
    return (told, f"; the intervals are robust to weak instruments (Anderson–Rubin){lacking}.")


def assumption(view: ModelView) -> str:
    if not view.model.instrumentation:
        return ""
    subject = "the instrument" + "s" * instrument_notes.has_several(view)
    doubted = instrument_notes.instrumented(view)
    return f"Identification requires that {subject} be related to the outcome only through {doubted}."


def pieces(view: ModelView, row: AndersonRubin) -> Text:
    """For the coefficient as the tables have it."""
    per = next((one.per for one in view.model.coefficients if (one.term, one.level) == (row.term, row.level)), 1.0)
    told: list[Text] = []
    for piece in row.pieces:
        low, high = (None if end is None else end * per for end in piece)
        if low is not None and high is not None:
            told.append(view.numbers.between(view.numbers.amounts(low, low, high)[1:]))
        elif low is None and high is None:
            told.append("all values")
        else:
            told.append(
                f"{view.numbers.significant(high if low is None else low)} or {'less' if low is None else 'more'}"
            )
    return joined(told, ", or ") if told else "empty"


def odd_set(view: ModelView, row: AndersonRubin, *, named: bool = True) -> Text:
    """In words, where it is not one bounded interval around the estimate."""
    of = f" on {column_words(view, row)}" * named
    subject = f"The Anderson–Rubin {view.ci.removesuffix(' CI')} confidence set for the coefficient{of} was"
    if row.shape == "whole line":
        return f"{subject} unbounded, so the data rule out no value."
    if row.shape == "empty":
        return f"{subject} empty: no value fits all the instruments."
    if row.shape == "interval":
        return (f"{subject} ", pieces(view, row), ", which excludes the estimate.")
    return (f"{subject} {'unbounded' if row.shape == 'two rays' else 'in several parts'}: ", pieces(view, row), ".")


def strength(view: ModelView) -> Text:
    stages, value = view.model.first_stage, least_f(view)
    doubted = instrument_notes.instrumented(view)
    if all(row.exact for row in stages):
        return f"In the first stage, {instrument_notes.instruments(view)} predicted {doubted} exactly."
    if value is None:
        return "There were too few clusters to test the first stage, so the instrumented terms have no intervals."
    if len(stages) > 1:
        told = [
            f"{f_text(view, row.conditional_f)} for {column_words(view, row)}" for row in stages if row.conditional_f
        ]
        return ("The conditional first-stage ", view.numbers.symbol("F"), " was ", in_series(told), ".")
    [stage] = stages
    df = f"{stage.df}, {degrees(stage.df_denominator)}" if stage.df_denominator else ""
    return (
        f"In the first stage, {instrument_notes.instruments(view)} explained "
        f"{view.numbers.percentages(stage.partial_r2 or 0)[0]}% of the "
        f"{'remaining ' * bool(len(view.predictors) > 1 or view.model.absorbed)}variance in "
        f"{column_words(view, stage)}, with ",
        view.numbers.equation("F", f_text(view, value), df),
        ".",
    )


def consequences(view: ModelView) -> Iterator[Text]:
    record, value = view.model.instrumentation, least_f(view)
    if not record or not record.weak or value is None:
        return
    which = "F" if len(view.model.first_stage) == 1 else "the smallest F"
    yield (
        f"Because {which} was below {instrument_notes.needed_f(view)}, we report Anderson–Rubin intervals and "
        f"p-values for {instrument_notes.instrumented(view)}."
    )
    odd = [row for row in view.model.anderson_rubin if row.lower is None]
    yield from (odd_set(view, row) for row in odd[:MOST_SETS])
    yield "Others too were not bounded intervals." * (len(odd) > MOST_SETS)


def statistic(view: ModelView, test: Overidentification) -> Text:
    value = view.numbers.index(test.statistic or 0, 2)
    if test.df_denominator:
        return view.numbers.equation("F", value, f"{test.df}, {degrees(test.df_denominator)}")
    return view.numbers.equation("χ²", value, str(test.df))


def agreement(view: ModelView, where: str = "") -> Text:
    if not (test := view.model.overidentification):
        return ""
    rejects = test.p_value < view.significance
    narrowed = rejects and view.model.instrumentation and view.model.instrumentation.weak
    narrowed = narrowed and any(row.lower is not None for row in view.model.anderson_rubin)
    return (
        f"The over-identifying restrictions{where} were {'not ' * (not rejects)}rejected, with ",
        (statistic(view, test), ", ", view.numbers.p_clause(test.p_value), "."),
        " The Anderson–Rubin interval may then be too narrow." * bool(narrowed),
    )
