"""Building a design from a formula, and checking the options that name its variables."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from statreport import limits
from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.design import Design, probes_at_one_sd
from statreport.data.designs.companions import read_offset, read_strata, read_times
from statreport.data.designs.shown_values import read_shown_values, value_like
from statreport.data.doubts import column_checks
from statreport.data.doubts.spreads import spreads_of
from statreport.data.encoding import Encoding, Factor, RandomCoding, code_terms
from statreport.data.formula.cut_points import is_key_of_quantiles
from statreport.data.formula.expressions import Scope
from statreport.data.formula.terms import Formula, Written, WrittenRandom, columns_of
from statreport.data.outcomes import Outcome, Response
from statreport.data.samples.absorbed_effects import AbsorbedEffect, count_parameters
from statreport.data.samples.random_terms import RandomTerm
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, as_category, category, kind_of, level_counts, require_level
from statreport.data.variables.names import among, resolve_name, with_other_names
from statreport.errors import StatReportError, counted, listed, quoted
from statreport.findings.about_rows import LostLevels
from statreport.findings.about_specification import ConstantPredictor, CurveReference
from statreport.findings.finding import Finding, Labels
from statreport.findings.remedies import in_formula
from statreport.study.options import Study
from statreport.study.user_input import accepts
from statreport.study.wording import heeds_words

CONTROL_ARMS = [
    re.compile(rf"(\d+[ _.-]+)?({words})([ _-](arm|group|alone|only))?", re.IGNORECASE)
    for words in (
        r"placebo|sham([ _]\w+)?",
        r"controls?|ctrl|(usual|standard([ _]of)?)[ _]care|(treatment|care) as usual|wait(ing)?[ _-]?list|untreated|"
        r"no[ _](treatment|intervention)|observation",
    )
]


class DesignBuilder:
    """`formulas` are all of the study's, to whose variables its options may refer.

    `state` has knots and scalings that are not to be learnt from this sample.
    """

    def __init__(
        self,
        sample: Sample,
        formula: Formula,
        study: Study,
        formulas: Sequence[Formula],
        state: Mapping[str, list[float]] | None = None,
    ) -> None:
        self.sample = sample
        self.formula = formula
        self.study = study
        self.findings: list[Finding] = []
        used = [written for model in (formula, *formulas) for written in model.used]
        self.known = list(dict.fromkeys(name for written in used for name in (written.name, *written.node.names())))
        self.factors: dict[str, Factor | None] = {}
        """Those coded so far. A constant is None."""
        self.columns = columns_of(formula.used)
        everything = with_other_names(sample.columns, sample.table.header) if study.categorical else []
        declared = {resolve_name(name, everything, "categorical", "a column") for name in study.categorical}
        self.declared = declared | formula.categorical | set(formula.only_in_strata)
        self.categories = {
            name: as_category(sample.values(name))
            for name in [*columns_of(formula.outcomes), *self.columns, *formula.only_in_strata]
            if name in self.declared or kind_of(sample.columns[name].values) == "category"
        }
        cuts = {key: points for key, points in sample.derived.state.items() if is_key_of_quantiles(key)}
        self.scope = Scope(self._column, {**cuts, **(state or {})}, sample.weights, sample.aliases)
        self.references = formula.references | self._by_predictor(study.reference, "reference")
        if study.design == "trial" and (arms := study.exposure) in self.categories and arms not in study.levels:
            levels = tuple(self.categories[arms or ""].categories)
            self.references = _control_arm(study, arms or "", levels) | self.references
        self.increments = self._by_predictor(study.per, "per")
        self.times = read_times(formula.times, self.scope, sample)
        self.offset = read_offset(formula.offsets, self.scope, sample)
        self.stratifiers, self.strata = read_strata(formula.strata, self.scope)

    def _column(self, name: str) -> Values:
        return self.categories[name] if name in self.categories else self.sample.values(name)

    def _by_predictor(self, given: Mapping[str, Any], option: str) -> dict[str, Any]:
        return {resolve_name(key, self.known, option, "a predictor in the formula"): v for key, v in given.items()}

    def design(self, outcomes: Sequence[Outcome]) -> Design:
        encoding = self.encode(self.formula.terms)
        encoding = replace(encoding, random=[self._random_coding(term) for term in self.formula.random])
        exogenous = [term for term in self.formula.terms if term not in self.formula.endogenous]
        first_stage = self.encode([*exogenous, *self.formula.instruments]) if self.formula.endogenous else None
        self._check_size(len(encoding.names), max(1, len(outcomes[0].classes) - 1), outcomes)
        only_grouping = set(self.formula.only_grouping)
        for name in columns_of(self.formula.parts):
            if name not in only_grouping:
                self._inspect(name)
        design = Design(
            sample=self.sample,
            encoding=encoding,
            outcomes=[
                replace(outcome, columns=written.node.names())
                for outcome, written in zip(outcomes, self.formula.outcomes, strict=True)
            ],
            categories=self.categories,
            findings=self.findings,
            offset=self.offset,
            strata=self.strata,
            absorbed=self._absorbed(len(encoding.names)),
            random=self._random_terms(encoding),
            first_stage=first_stage,
            named_factors=self._named_factors(encoding),
            natural_logs=self._natural_logs(encoding),
        )
        self._ask_about_circularity(encoding.factors)
        self._ask_about_self_crossing(encoding.factors)
        design = replace(design, increments=self._checked_increments(design))
        return replace(
            design,
            shown_values=read_shown_values(design, self._by_predictor(self.study.at, "at")),
            probes_at_one_sd=probes_at_one_sd.decide(self.study),
            exposure=self._exposure(design),
            chosen_references=self._chosen_references(design),
        )

    def _named_factors(self, encoding: Encoding) -> frozenset[str]:
        study = self.study
        calls = {name: factor.node.names() for name, factor in encoding.factors.items() if name not in self.columns}
        worded = [
            name for name, columns in calls.items() if _is_named_by_words(study, name, tuple(columns), tuple(calls))
        ]
        return among([study.exposure or "", *study.per, *study.reference, *study.at, *worded], calls)

    def _natural_logs(self, encoding: Encoding) -> frozenset[str]:
        calls = {name: factor.node.parts for name, factor in encoding.factors.items() if factor.node.calls("log")}
        logs = [name for name, parts in calls.items() if [part.kind for part in parts] == ["name"]]
        return frozenset(logs) - (_with_words(self.study, tuple(logs)) if logs else frozenset())

    def encode(self, terms: Sequence[Sequence[str]]) -> Encoding:
        """The coding of any list of terms made of the formula's factors, less those with a constant factor."""
        formula = self.formula
        used = formula.factors_of(terms)
        self.factors |= {written.name: self._factor(written) for written in used if written.name not in self.factors}
        varying = [term for term in terms if all(self.factors[name] for name in term)]
        if terms and not varying:
            raise StatReportError(self.findings[-1].message(Labels()))
        factors = {name: factor for term in varying for name in term if (factor := self.factors[name])}
        columns = {
            name: self.sample.columns[name] for name in columns_of([*formula.used, *formula.offsets, *formula.strata])
        }
        # New rows need not come with the rest of their groups, whose names are not to be stored either.
        derived = self.sample.derived.without(self.sample.derived.grouped)
        return Encoding(
            factors=factors,
            terms=code_terms(varying, factors, formula.intercept),
            state=self.scope.state,
            kinds={name: kind_of(self._column(name)[:1]) for name in columns},
            aliases=self.scope.aliases,
            merges={name: column.merges for name, column in columns.items() if column.merges},
            offsets=[Factor(offset.name, offset.source) for offset in formula.offsets],
            strata=self.stratifiers,
            combinations=list(self.strata.categories) if self.strata is not None and len(formula.strata) > 1 else [],
            derived=derived.only(columns_of(formula.parts)),
            spreads=spreads_of(derived.sources(columns_of(used)), self._column),
        )

    def _random_coding(self, term: WrittenRandom) -> RandomCoding:
        factors = {}
        for written in self.formula.factors_of(term.terms):
            if written.name not in self.factors:
                self.factors[written.name] = self._factor(written)
            factor = self.factors[written.name]
            if factor is None:
                raise StatReportError(
                    f"{written.name} is constant in the analysed rows, so it has no slope. Remove it from the "
                    "random term."
                )
            factors[written.name] = factor
        coded = code_terms(term.terms, factors, term.intercept)
        if (effects := sum(len(part.columns) for part in coded)) > limits.RANDOM_EFFECTS:
            raise StatReportError(
                f"A random term of {':'.join(term.grouping)} has {effects:,} effects, and the limit is "
                f'{limits.RANDOM_EFFECTS}. For the levels of a category within groups, write "(1 | group/category)".'
            )
        return RandomCoding(list(term.grouping), list(factors.values()), coded)

    def _random_terms(self, encoding: Encoding) -> list[RandomTerm]:
        def values(factor: Factor) -> Values:
            return self.categories[factor.name] if factor.levels else self.scope.factor(factor.node, factor.name)

        return [
            RandomTerm(
                grouping=AbsorbedEffect.of(coding.grouping, self.sample.values),
                columns=own.matrix(values, len(self.sample)),
                names=[term if level is None else f"{term}={level}" for term, level in own.names],
            )
            for coding, own in zip(encoding.random, encoding.of_random_terms, strict=True)
        ]

    def _absorbed(self, coefficients: int) -> list[AbsorbedEffect]:
        effects = [AbsorbedEffect.of(columns, self.sample.values) for columns in self.formula.absorbed]
        if effects and coefficients + count_parameters(effects) >= self.sample.cases.sum():
            raise StatReportError(
                f"With the effects of {listed(effect.name for effect in effects)}, the model has "
                f"{coefficients + count_parameters(effects):,} parameters but only "
                f"{counted(self.sample.cases.sum(), 'row')}; it needs more rows than that. Absorb fewer effects."
            )
        for name in self.formula.only_grouping:
            if kind_of(self.sample.columns[name].values) == "category":
                values = as_category(self.sample.values(name))
                self.findings += column_checks.doubtful_levels(name, values.categories, np.bincount(values.codes))
        return effects

    def _ask_about_circularity(self, factors: Mapping[str, Factor]) -> None:
        """A change score may be adjusted for its baseline, so only an outcome that the predictors give whole counts."""
        for outcome in self.formula.outcomes:
            columns = outcome.node.names()
            terms = [name for name, factor in factors.items() if set(columns) & {*factor.node.names()}]
            if terms and set(columns) <= set(self.columns) and not meant_as_is(self.study, *columns):
                raise StatReportError(
                    f"The outcome stands on both sides of the formula, through {listed(columns)}. The model would "
                    "predict the outcome from itself, so its fit and its other estimates would mean nothing. Remove "
                    f'{listed(terms, last="or")} from the right of "~"; or if that is intended, set '
                    f"{as_is_line(self.study, columns[0])}."
                )

    def _ask_about_self_crossing(self, factors: Mapping[str, Factor]) -> None:
        """A category, a curve or a number with two values has no square to add."""
        for factor in (factors[name] for name in self.formula.self_crossed if name in factors):
            columns = factor.node.names()
            if factor.levels or factor.width or meant_as_is(self.study, *columns):
                continue
            if len(pd.unique(self.scope.factor(factor.node, factor.name))) > 2:
                raise StatReportError(
                    f"The formula crosses {factor.name} with itself, which gives {factor.name} again and no square. "
                    f"For the square, write I({in_formula(factor.name)}**2) instead. For a straight line, name it "
                    f"once, or set {as_is_line(self.study, columns[0])}."
                )

    def _chosen_references(self, design: Design) -> dict[str, Any]:
        chosen: dict[str, Any] = {}
        for key, text in self.references.items():
            if key in self.categories:
                chosen[key] = text
            elif key in design.encoding.factors or key in self.columns:
                chosen |= self._curve_reference(design, key, text)
        return chosen

    def _curve_reference(self, design: Design, key: str, text: str) -> dict[str, Any]:
        curves = [
            curve for curve in design.predictors.values() if not curve.direct and key in (curve.name, *curve.factors)
        ]
        if len(curves) != 1 and key in design.encoding.factors:
            raise StatReportError(f"reference names {key}, which is a number. List it in categorical too.")
        if len(curves) != 1:
            self.findings.append(CurveReference(term=key, reference=text, fault="no curve"))
            return {}
        name = curves[0].name
        values = design.values(name)
        value = value_like(values, text)
        if value is None:
            self.findings.append(CurveReference(term=name, reference=text, fault="no value"))
            return {}
        if not values.min() <= value <= values.max():
            self.findings.append(CurveReference(term=name, reference=text, fault="outside"))
        return {name: value}

    def responses(self) -> list[Response]:
        """The outcomes, for a family to code."""
        written = self.formula.outcomes
        if len(written) > limits.OUTCOMES:
            raise StatReportError(
                f"There are {len(written):,} outcomes, and the limit is {limits.OUTCOMES:,}. Split the study."
            )
        responses = []
        for outcome in written:
            if self.sample.trials is None:
                values = self._evaluate(outcome, gaps=len(written) > 1)
            else:
                values = category(self.sample.trials.is_event.astype(int), ["0", "1"])
            if values.ndim > 1:
                raise StatReportError(f"The outcome {outcome.name} has several columns. Use it as a predictor only.")
            responses.append(
                Response(
                    written=outcome,
                    values=values,
                    sample=self.sample,
                    study=self.study,
                    findings=self.findings,
                    formula=self.formula,
                    times=self.times,
                    offset=self.offset,
                    strata=self.strata,
                )
            )
        return responses

    def _evaluate(self, written: Written, gaps: bool = False) -> Values:
        values = self.scope.factor(written.node, written.name)
        if kind_of(values) == "number" and (written.node.kind != "name" or abs(values[:1000]).max() > 1e100):
            wrong = ~(np.abs(values) < 1e150) & ~(np.isnan(values) & gaps)
            self.sample.refuse_rows(
                wrong.reshape(-1, len(self.sample)).any(axis=0),
                f"{written.name} is infinite, undefined or too large",
                "It overflows, divides by zero or takes a root of a negative number. Rescale the variable, or leave "
                "those rows out with the option exclude.",
            )
        return values

    def _factor(self, written: Written) -> Factor | None:
        name = written.name
        values = self._evaluate(written)
        if kind_of(values) == "date":
            raise StatReportError(
                f"{name} holds dates, which need a time scale to be a predictor. Write days({written.source}) or "
                f"years({written.source}); or for one level a date, list it in categorical."
            )
        if kind_of(values) == "number":
            constant = values.ndim == 1 and (values[:100] == values[0]).all() and (values == values[0]).all()
            if constant and (self.formula.intercept or values[0] == 0):
                return self._constant(name, f"{values[0]:g}")
            return Factor(name, written.source, width=len(values) if values.ndim > 1 else 0)
        levels = list(self.categories.setdefault(name, as_category(values)).categories)
        column_checks.check_level_count(name, len(levels), len(values), name in self.declared)
        if len(levels) == 1:
            return self._constant(name, quoted(levels))
        reference = require_level(
            self.references.get(name, levels[0]), levels, self.scope.aliases.get(name), "reference", name
        )
        return Factor(name, written.source, levels, reference)

    def _constant(self, name: str, value: str) -> Factor | None:
        left_out = sum(step.removed for step in self.sample.history.flow)
        self.findings.append(ConstantPredictor(term=name, value=value, rows=self.sample.table_rows, left_out=left_out))
        return None

    def _inspect(self, name: str) -> None:
        if name in self.categories:
            values = self.categories[name]
            levels = list(values.categories)
            rows = np.bincount(values.codes[self.sample.once] + 1)[1:]
            if not meant_as_is(self.study, name):
                self.findings += column_checks.doubtful_levels(name, levels, rows)
            if self.sample.rows is not None and name not in self.formula.only_in_strata:
                self._tell_of_lost_levels(name, levels)
        elif name not in self.columns or name not in self.formula.factors:
            return
        elif kind_of(values := self.sample.values(name)[self.sample.once]) == "number":
            self.findings += column_checks.numeric_predictor(name, values, name in self.increments)

    def _tell_of_lost_levels(self, name: str, analysed: Sequence[str]) -> None:
        """Levels may occur only in rows that were left out."""
        counts = level_counts(as_category(self.sample.columns[name].values))
        if lost := [level for level in counts if level not in analysed]:
            by_rule = all(step.kind == "rule" for step in self.sample.history.flow if step.removed)
            rows = sum(counts[level] for level in lost)
            self.findings.append(LostLevels(column=name, levels=lost, rows=rows, by_rule=by_rule))

    def _check_size(self, columns: int, vectors: int, outcomes: Sequence[Outcome]) -> None:
        shrunk = self.study.l1_share is not None
        fewest = min(
            outcomes, key=lambda outcome: len(self.sample) if outcome.recorded is None else outcome.recorded.sum()
        )
        rows = self.sample.cases.sum() if fewest.recorded is None else self.sample.cases[fewest.recorded].sum()
        remedy = "Use fewer predictors or levels."
        too_many = columns >= rows or columns * vectors > limits.UNPENALISED_COEFFICIENTS
        if too_many and not self.formula.absorbed and accepts(self.study, penalty="ridge"):
            remedy = 'Use fewer predictors or levels, or add penalty = "ridge" or "lasso".'
        if not shrunk and columns >= rows:
            raise StatReportError(
                f"The model has {counted(columns, 'coefficient')} but only {counted(rows, 'row')} with {fewest.name}; "
                f"it needs more rows than coefficients. {remedy}"
            )
        most = limits.COEFFICIENTS if shrunk else limits.UNPENALISED_COEFFICIENTS
        if columns * vectors > most:
            raise StatReportError(
                f"The model has {columns * vectors:,} coefficients, and the limit is {most:,}. "
                + ("Use fewer predictors or levels." if shrunk else remedy)
            )
        if columns * len(self.sample) > limits.DESIGN_CELLS:
            raise StatReportError(
                f"{len(self.sample):,} rows of {columns:,} columns pass the limit of {limits.DESIGN_CELLS:,} cells. "
                "Use fewer predictors or levels."
            )

    def _checked_increments(self, design: Design) -> dict[str, float]:
        for term in design.predictors:
            if (centring := design.centring(term)) and centring[0] in self.increments and centring[2] == 1:
                self.increments[term] = self.increments.pop(centring[0])
        for name in self.increments:
            if name in self.categories:
                raise StatReportError(f"per names {name}, which is a category. An increment needs a number.")
            if name in self.columns and name not in design.predictors:
                for factor in design.encoding.factors.values():
                    if name in factor.node.names():
                        raise StatReportError(
                            f'per names {name}, but the model has {factor.name}. Use "{factor.name}" as the key.'
                        )
        return self.increments

    def _exposure(self, design: Design) -> str | None:
        if self.study.exposure is None:
            return None
        name = resolve_name(self.study.exposure, self.known, "exposure", "a predictor in the formula")
        for predictor in design.predictors.values():
            columns = columns_of(self.formula.factors_of([predictor.factors]))
            if name == predictor.name or (name not in design.predictors and name in (*predictor.factors, *columns)):
                return predictor.name
        if name in self.columns:
            raise StatReportError(f"The exposure {name} is constant in the analysed rows. Use rows in which it varies.")
        return None


@heeds_words()
def _control_arm(study: Study, name: str, levels: tuple[str, ...]) -> dict[str, str]:
    """As a reference, if just one arm is called so in the data or by its label. A placebo comes before others."""
    called = {level: study.labels.get(f"{name}={level}", level) for level in levels}
    for pattern in CONTROL_ARMS:
        found = [level for level in levels if pattern.fullmatch(level) or pattern.fullmatch(called[level])]
        if found:
            return {name: found[0]} if len(found) == 1 and found[0] != levels[0] else {}
    return {}


@heeds_words(reaches_fits=False)
def _is_named_by_words(study: Study, name: str, columns: tuple[str, ...], calls: tuple[str, ...]) -> bool:
    """A label counts only if the factor's columns have none, since it also serves the table of coefficients."""
    return (
        name in among(study.phrases, calls) or name in among(study.labels, calls) and not among(study.labels, columns)
    )


@heeds_words(reaches_fits=False)
def _with_words(study: Study, factors: tuple[str, ...]) -> frozenset[str]:
    return among([*study.labels, *study.phrases], factors)
