"""The formula in words: its curves, transformations and interactions."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

from statreport.errors import StatReportError, listed
from statreport.report.model_view import ModelView
from statreport.report.prose import in_series
from statreport.report.words import condition_words
from statreport.report.words.term_lookup import columns_in
from statreport.report.words.variable_words import SQUARED
from statreport.results.estimate_records import TermTest
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite
from statreport.text.english import in_words

COLUMN = r"([\w.]+|`[^`]+`)"
POLYNOMIAL = re.compile(rf"poly\({COLUMN}, ?(\d+)\)")
BASIS = re.compile(rf"\w+\({COLUMN}[,)]")
BASE = re.compile(r"base-\d+ (?=logarithm)")
CODE = re.compile(r"-?\d+(\.\d+)?")
MOST_TOLD = 6


def _rounded(knots: list[float]) -> list[float]:
    """As they are if they are short; else so that their least gap has two figures. The equation has them in full."""
    if all(math.isclose(float(f"{knot:.4g}"), knot) for knot in knots):
        return knots
    decimals = 1 - math.floor(math.log10(min(after - before for before, after in pairwise(knots))))
    return [round(knot, max(decimals, 0)) for knot in knots]


def sentences(view: ModelView) -> Iterator[Text]:
    for term, knots in list(view.model.knots.items())[:MOST_TOLD]:
        match = BASIS.match(term)
        name = match[1].strip("`") if match else term
        places = view.names.with_unit(listed(view.names.level(name, knot) for knot in _rounded(knots)), name)
        yield (
            f"We {view.spelt('modelled')} {view.names.words(name)} by a restricted cubic spline",
            cite(Source.SPLINES),
            f" with knots at {places}.",
        )
    yield from _labelled_scales(view)
    yield from _centring(view)
    framing = view.style.framing(view)
    are_told = bool(framing and framing.of_forms)
    logged = [view.names.regressor(term) for term in view.predictors if term in view.names.logged]
    if logged and not are_told:
        columns = listed(view.names.words(term) for term in view.predictors if term in view.names.logged)
        yield f"We log-transformed {columns}."
    yield from () if are_told else _other_forms(view, told=logged)
    if framing and framing.of_interactions:
        return
    crossed = [row.predictors for row in _terms(view) if row.predictors]
    if (two := view.model.two_periods) and [*map(set, crossed)] == [{two.group, two.period}]:
        return
    if len(crossed) > MOST_TOLD:
        yield f"The model had {in_words(len(crossed))} interactions."
    elif len(crossed) > 1:
        yield f"The model included the interactions {listed(map(view.names.product, crossed))}."
    elif crossed:
        yield f"The model included an interaction between {listed(map(view.names.words, crossed[0]))}."


def _centring(view: ModelView) -> Iterator[str]:
    names = view.names
    factors = [factor["name"] for factor in view.model.stored.encoding["factors"] if factor["name"] in names.centred]
    if centred := [term for term in factors if not names.is_standardised(term)]:
        means = listed(names.value_words(term, 0.0) for term in centred)
        is_tabulated = len(centred) > 1 and "correlations" in view.results.observed and view.style.describes_cells
        verb, its = "centered" if view.style.words.american else "centred", "their means" if centred[1:] else "its mean"
        yield f"We {verb} {listed(map(names.words, centred))} at {its}{f' ({means})' * (not is_tabulated)}."
    if scaled := [term for term in factors if names.is_standardised(term)]:
        yield f"We {view.spelt('standardised')} {listed(map(names.words, scaled), 20)} to a mean of 0 and an SD of 1."


def _labelled_scales(view: ModelView) -> Iterator[str]:
    """Which way a number with labelled values runs, without which its sign could be read backwards."""
    names = view.names
    for term in (term for term, test in view.predictors.items() if test.kind != "level"):
        codes = (key.removeprefix(f"{term}=") for key in names.labels if key.startswith(f"{term}="))
        ordered = sorted(filter(CODE.fullmatch, codes), key=float)
        if len(ordered) > 1:
            low, high = (
                f"{code.replace('-', '−')} was “{names.labels[f'{term}={code}']}”" for code in (ordered[0], ordered[-1])
            )
            yield f"We treated {names.words(term)} as a numeric score, on which {low} and {high}."


def _terms(view: ModelView) -> list[TermTest]:
    return list({row.term: row for row in view.model.terms}.values())


def _other_forms(view: ModelView, told: list[str]) -> Iterator[Text]:
    described = {}
    for row in _terms(view):
        if row.predictors or row.term in list(view.model.knots)[:MOST_TOLD]:
            continue
        form = in_words_of(view, row.term)
        if row.term in view.names.centred:
            continue
        is_plain = row.term in view.predictors and form == view.names.words(row.term)
        if not is_plain and BASE.sub("", form) not in told:
            described[row.term] = form
    if powers := _as_powers(view, described):
        yield f"We {view.spelt('modelled')} {powers}."
    elif described:
        yield ("The model included ", in_series(described.values()), ".")


def _as_powers(view: ModelView, forms: dict[str, str]) -> str:
    """As in "age as its square"; nothing unless powers are the only terms of one or two columns."""
    by_column: dict[str, list[str]] = {}
    for term, form in forms.items():
        columns = [name for name in columns_in(term) if re.fullmatch(COLUMN, name)]
        if not re.search(r"\*\*|\^", term) or len(columns) != 1 or term in {*view.study.labels, *view.study.phrases}:
            return ""
        by_column.setdefault(columns[0], []).append(form)
    others = [row.term for row in view.model.coefficients if row.term not in forms]
    if len(by_column) > 2 or any(column in term for column in by_column for term in others):
        return ""
    told = []
    for column, powers in by_column.items():
        words = view.names.words(column)
        its = view.names.pronoun(column, "their").replace("it", "its")
        own = (re.sub(rf"^the (.+?) of {re.escape(words)}$", rf"{its} \1", power) for power in powers)
        told.append(f"{words} as {listed(own)}")
    return ", and ".join(told)


def in_words_of(view: ModelView, term: str) -> str:
    names = view.names
    if crossed := next((row.predictors for row in view.model.terms if row.term == term), None):
        return names.product(crossed)
    if term in names.centred:
        return names.words(term)
    if square := SQUARED.fullmatch(term):
        return f"the square of {names.words(square[1].strip('`'))}"
    if polynomial := POLYNOMIAL.fullmatch(term):
        return f"a polynomial of degree {polynomial[2]} in {names.words(polynomial[1].strip('`'))}"
    if term in view.results.labels or term in view.results.phrases or term.startswith("I(") or term[-1] != ")":
        return re.sub(r"^(the .+)⁻⁰·⁵$", r"the inverse square root of \1", names.regressor(term))
    try:
        return condition_words.quantity(names, term)
    except StatReportError:  # a column whose name ends in a bracket
        return term


def every_term(view: ModelView) -> list[str]:
    model = view.model
    return [
        *dict.fromkeys(in_words_of(view, row.term) for row in model.coefficients if row.term != "Intercept"),
        *(f"fixed effects of {view.names.product(effect.columns)}" for effect in model.absorbed),
        *(f"stratification by {view.names.words(name)}" for name in model.strata),
    ]
