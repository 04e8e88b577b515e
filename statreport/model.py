"""A fitted model, and what can be asked of it."""

import html
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

from statreport.analysis.carrying_out import fit_findings
from statreport.analysis.coefficient_bootstrap import Bootstrap, bootstrap_coefficients
from statreport.analysis.doubts.made_columns import ask_about_made_columns
from statreport.analysis.doubts.offsets import ask_about_offsets
from statreport.analysis.doubts.settling import with_settled_rows
from statreport.analysis.doubts.spread_in_groups import ask_about_spread
from statreport.analysis.specifying import specify
from statreport.analysis.unreached_times import refuse_unreached_times
from statreport.analysis.withholding import Identifiers
from statreport.core.arrays import Array
from statreport.data.designs.study_labels import resolve_labels
from statreport.data.reading.codebook import with_codebook_checked
from statreport.data.reading.sources import Data
from statreport.data.values import require_level
from statreport.errors import StatReportError, nearest
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.fitted_rows import FittedRows, fitted_rows
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.new_rows import profile_difference
from statreport.estimates.prediction import Predictions
from statreport.estimates.shortlist import shortlist
from statreport.findings.telling import Remarks, tell
from statreport.fitting.estimators import estimate, estimator_of
from statreport.fitting.likelihood.solving import history_of
from statreport.questions.coefficients.coefficient_rows import (
    adjust_across_outcomes,
    coefficient_records,
    covariance_table,
)
from statreport.questions.diagnostics.diagnostic_question import DiagnosticQuestion, diagnose
from statreport.questions.finding_labels import finding_labels
from statreport.questions.joint_tests.chosen_test import chosen_test
from statreport.questions.margins.chosen_margins import chosen_margins
from statreport.questions.mixed.explained_variance import mixed_metrics
from statreport.questions.mixed.random_question import random_record
from statreport.questions.performance.metrics import apparent_metrics
from statreport.questions.question import require_offered
from statreport.questions.registry import cautions
from statreport.report.tidy import random_rows
from statreport.results.capabilities import Capability
from statreport.study.conflicts import NO_BOOTSTRAP_OF_IMPUTATIONS
from statreport.study.keywords import takes_options
from statreport.study.option_types import FitOptions
from statreport.study.spellings import level_text
from statreport.study.user_input import make_study
from statreport.system.workers import Progress, Workers

BOOTSTRAP_OPTIONS = ("seed", "workers", "scheduler", "confidence", "bootstrap_method", "bootstrap_fraction")
ESTIMATE_COLUMNS = ("estimate", "std_error", "lower", "upper", "p_value", "status")
COEFFICIENT_COLUMNS = ("outcome", "term", "level", *ESTIMATE_COLUMNS, "ratio", "per", "standardized", "p_holm")


@takes_options(FitOptions)
def fit(formula: str, data: Data, *, progress: Progress | None = None, **options: Unpack[FitOptions]) -> "Model":
    """Fit one model: no bootstrap, no cross-check and no report.

    Args:
        formula: The model, such as "low ~ smoke + age".
        data: A pandas or polars frame, an Arrow table, a dict of columns, or the path of a data file.
        progress: Called with a stage's name, the steps done and their total.
        **options: Those of a study file.
    """
    study = make_study({"formula": formula, **options})
    if study.models:
        raise StatReportError("fit takes one model. For several, use analyze or compare.")
    study.refuse_further_analyses("fit")
    study = with_codebook_checked(study, data)
    workers = Workers(study.workers, study.scheduler, progress)
    models = specify(data, study, workers)
    ask_about_offsets(models[0])
    [model], _ = with_settled_rows(models, study, data, lambda study: specify(data, study, workers))
    refuse_unreached_times([model])
    outcomes = estimate(model, workers)
    ask_about_spread(outcomes, study)
    return Model(outcomes)


class Model:
    """Made by `fit`."""

    def __init__(self, outcomes: Sequence[Estimates]) -> None:
        self._outcomes = outcomes
        self._first = outcomes[0]
        self._model = self._first.model
        self._design = self._model.design
        self._study = self._model.study
        self._measure = estimator_of(self._model).measure(self._model)

    @property
    def family(self) -> str:
        """Its name, as the option spells it."""
        return self._first.family.name

    @property
    def n(self) -> int:
        """The number of cases."""
        return int(self._design.sample.cases.sum())

    @property
    def alpha(self) -> float | None:
        """The strength of the penalty, if there is one."""
        return likelihood_of(self._first).alpha if self._first.shrunk else None

    @cached_property
    def findings(self) -> list[dict[str, Any]]:
        """The notes and warnings that `analyze` gives of this model without a bootstrap, as in results.json."""
        labels = finding_labels(self._model, {}, {})
        with suppress(StatReportError):  # a fit has no use for labels, so a wrong one must not stop it
            given = resolve_labels([self._design], self._study.labels)
            labels = finding_labels(self._model, given, resolve_labels([self._design], self._study.phrases))
        findings = [*self._design.sample.history.findings, *self._design.findings, *fit_findings(self._outcomes)]
        for estimates, known in self._known:
            findings += diagnose(estimates, known)[1] if DiagnosticQuestion.needs <= estimates.offers else []
            findings += cautions(estimates)
        withheld = Identifiers.of([self._model]).nameable
        return [finding.model_dump(exclude={"analyses"}) for finding in tell([Remarks(findings, labels)], [], withheld)]

    @cached_property
    def _known(self) -> list[tuple[Estimates, Intervals]]:
        nothing = np.zeros((0, self._first.width))
        return [(estimates, estimates.coefficients(nothing)) for estimates in self._outcomes]

    @property
    def coefficients(self) -> pd.DataFrame:
        """One row a coefficient, on the linear predictor's scale and per raw unit."""
        return self._coefficients.copy()

    @cached_property
    def _coefficients(self) -> pd.DataFrame:
        records = [row for estimates, known in self._known for row in coefficient_records(estimates, known)]
        if len(self._outcomes) > 1:
            adjust_across_outcomes(records, lambda row: (row.term, row.level))
        columns = [*COEFFICIENT_COLUMNS, "fmi"] if len(self._first.sets) > 1 else COEFFICIENT_COLUMNS
        if any(record.df is not None for record in records):
            columns = [*columns, "df"]
        frame = _frame([{name: getattr(record, name) for name in columns} for record in records])
        return frame.assign(ratio=_exponential(frame["estimate"] * frame["per"])) if self._measure.ratio else frame

    @property
    def metrics(self) -> dict[str, float]:
        """Performance on the model's own rows, such as `r2` or `auc`, with `log_likelihood`, `aic` and `bic`.

        The last two are NaN where no true likelihood was maximised: under a penalty, sampling weights or imputation,
        and for modified Poisson. With several outcomes, each name ends in its outcome's, as in `auc_died`.
        """
        return dict(self._metrics)

    @cached_property
    def _metrics(self) -> dict[str, float]:
        if Capability.RANDOM_EFFECTS in self._first.offers:
            return apparent_metrics(self._outcomes, mixed_metrics)
        require_offered([Capability.LIKELIHOOD], self._first.offers, "metrics", self._measure)
        return apparent_metrics(self._outcomes)

    @property
    def random(self) -> pd.DataFrame:
        """A mixed model's variance components: each group and term, with its `sd`, `variance` and correlations."""
        require_offered([Capability.RANDOM_EFFECTS], self._first.offers, "random", self._measure)
        return pd.DataFrame(random_rows(random_record(self._outcomes)))

    @property
    def covariance(self) -> pd.DataFrame:
        """Of the coefficients, in their order and labelled as "race[Black]"; NaN where there is no standard error."""
        return covariance_table(self._outcomes)

    @property
    def fitted(self) -> Any:
        """The prediction for each analysed row, on the data's own index: a Series, or a column a class or outcome.

        A Cox model's is the number of events expected in the row's follow-up, and a matched model's the chance of
        being a case of its set. A mixed model's is averaged over the groups. Imputed sets are averaged.
        """
        return self._fitted_rows.fitted.copy()

    @property
    def residuals(self) -> Any:
        """Observed less `fitted`. Under cbind() both are shares of the row's trials."""
        return self._fitted_rows.residuals.copy()

    @cached_property
    def _fitted_rows(self) -> FittedRows:
        return fitted_rows(self._outcomes)

    def test(self, terms: str | Sequence[str]) -> "pd.Series[Any]":
        """The test that all coefficients of some terms are zero, by the method of the report's own p-values.

        Args:
            terms: As the formula has them, such as "race" or ["smoke", "smoke:age"]. "age" stands for "rcs(age, 4)".

        Returns:
            `statistic`, `df`, `p_value` and `method`; `df_denominator`, if it is an F test; and perhaps a `note`.
        """
        return chosen_test(self._outcomes, terms)

    @property
    def history(self) -> pd.DataFrame:
        """The objective at each iteration of the solver, from iteration 0; with several outcomes, their sum."""
        require_offered([Capability.LIKELIHOOD], self._first.offers, "history", self._measure)
        histories = [history_of(likelihood_of(estimates)) for estimates in self._outcomes]
        length = max(map(len, histories))
        objective = np.sum([np.pad(history, (0, length - len(history)), "edge") for history in histories], axis=0)
        return pd.DataFrame({"iteration": np.arange(length), "objective": objective})

    def predict(
        self, data: Data, scale: str = "response", *, top: int | str | None = None, by: str | None = None
    ) -> pd.DataFrame:
        """Predictions with their confidence intervals, and for classes the most probable.

        Args:
            data: The new rows, in any form that `analyze` takes.
            scale: "response", or "link" for the linear predictor.
            top: Keep the rows that rank highest, in that order: a number of them, or a percentage such as "20%".
            by: The predicted column to rank by. By default the risk, rate or mean; classes need one, such as "p_Yes".
        """
        return shortlist(Predictions.of(self._outcomes, whole=True).predict(data, self._study, scale), top, by)

    def contrast(
        self, profile_a: Mapping[str, Any], profile_b: Mapping[str, Any], *, baseline: Any = None
    ) -> pd.DataFrame:
        """One profile against another, in the model's own measure.

        Args:
            profile_a: Values of the predictors. One that cancels may be left out of both profiles.
            profile_b: The values to compare them with.
            baseline: For an outcome of several classes, the one that the others are compared with.
        """
        absorbed = {name for effect in self._design.absorbed for name in effect.columns}
        if named := sorted(absorbed.intersection([*profile_a, *profile_b]).difference(self._design.encoding.kinds)):
            raise StatReportError(
                f"{named[0]} is absorbed, so a contrast holds it fixed, and its levels cannot be compared. Leave it "
                "out of both profiles."
            )
        row = profile_difference(self._design.encoding, self._study, dict(profile_a), dict(profile_b))
        return self._contrasts(row[None], [{}], [1.0], baseline)

    def ratios(self, baseline: Any = None) -> pd.DataFrame:
        """The ratios of the coefficients other than the intercept, with their limits.

        Args:
            baseline: For an outcome of several classes, the one that the others are compared with.
        """
        if not self._measure.ratio:
            raise StatReportError(f"There are no ratios in {self._measure.model}. Use coefficients, or contrast.")
        encoding = self._design.encoding
        names = encoding.names[encoding.intercept :]
        steps = self._design.column_increments()[encoding.intercept :]
        rows = np.eye(len(encoding.names))[encoding.intercept :]
        return self._contrasts(rows, [{"term": term, "level": level} for term, level in names], steps, baseline)

    def margins(
        self,
        terms: str | Sequence[str] | None = None,
        at: Mapping[str, Any] | None = None,
        by: str | Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """Average marginal effects on the prediction's scale, with errors by the delta method.

        A number's is the derivative per raw unit, and a level's the difference from its reference.

        Args:
            terms: The predictors; by default, all.
            at: A value, or a list of them, for each predictor that every row is given.
            by: Variables of the model, within each of whose groups the effects are averaged.
        """
        ask_about_made_columns(self._model)  # the coefficients are right, but these effects would not be
        return chosen_margins(self._outcomes, terms, at, by)

    def _contrasts(self, rows: Array, labels: list[dict[str, Any]], steps: list[float], baseline: Any) -> pd.DataFrame:
        records = []
        for estimates in self._outcomes:
            equations, mixing = self._equations(estimates, baseline)
            known = estimates.contrasts(rows, mixing)
            for vector, equation in enumerate(equations):
                records += [equation | label | vars(known.at(vector, index)) for index, label in enumerate(labels)]
        frame = _frame(records)
        if self._measure.ratio and records:
            for name, column in (("ratio", "estimate"), ("ratio_lower", "lower"), ("ratio_upper", "upper")):
                frame[name] = _exponential(frame[column] * np.resize(steps, len(frame)))
        return frame

    def _equations(self, estimates: Estimates, baseline: Any) -> tuple[list[dict[str, Any]], Array | None]:
        """What names each equation, and how they are mixed from the fitted ones."""
        if Capability.CLASS_EQUATIONS not in estimates.offers:
            if baseline is not None:
                raise StatReportError("baseline chooses among the classes of a multinomial model. Leave it out.")
            if Capability.ZERO_PART in estimates.offers:
                return [{"outcome": estimates.outcome.name, "part": part} for part in ("count", "zero")], None
            return [{"outcome": name} for name in estimates.names], None
        outcome = estimates.outcome
        classes = list(outcome.classes)
        base = classes[0]
        if baseline is not None:
            base = require_level(level_text(baseline), classes, None, "baseline", outcome.name)
        names = [name for name in outcome.order if name != base]
        vectors = np.eye(len(classes))[:, 1:]
        mixing = vectors[[classes.index(name) for name in names]] - vectors[classes.index(base)]
        return [{"outcome": name, "baseline": base} for name in names], mixing

    def bootstrap(
        self, replicates: int | None = None, *, progress: Progress | None = None, **options: Any
    ) -> Bootstrap:
        """Resample the rows, and refit the model to each resample.

        Args:
            replicates: How many; by default the option `bootstrap`, or 2,000.
            progress: Called with a stage's name, the steps done and their total.
            **options: seed, workers, scheduler, confidence, bootstrap_method and bootstrap_fraction.
        """
        if len(self._first.sets) > 1:
            raise StatReportError(NO_BOOTSTRAP_OF_IMPUTATIONS)
        if unknown := [name for name in options if name not in BOOTSTRAP_OPTIONS]:
            hint = nearest(unknown[0], BOOTSTRAP_OPTIONS)
            raise StatReportError(f'"{unknown[0]}" is not an option of bootstrap. {hint}')
        given = {name: getattr(self._study, name) for name in (*BOOTSTRAP_OPTIONS, "formula", "bootstrap", "strata")}
        study = make_study(given | options | ({} if replicates is None else {"bootstrap": replicates}))
        if replicates == 0:
            raise StatReportError("A bootstrap needs at least one resample. Ask for 2,000, say.")
        table = self.coefficients[["outcome", "term", "level", "estimate"]]
        if self._first.family.parts > 1:
            zeros = self._first.coefficients(np.zeros((0, self._first.width))).estimate[1]
            table = pd.concat(
                [table.assign(part="count"), table.assign(part="zero", estimate=zeros)], ignore_index=True
            )
        workers = Workers(study.workers, study.scheduler, progress)
        return bootstrap_coefficients(self._outcomes, table, study, workers)

    def _summary(self) -> tuple[list[str], pd.DataFrame]:
        study = self._study
        outcome = self._first.outcome
        facts = [f"{self.family} model", f"n = {self.n:,}"]
        if len(self._outcomes) == 1 and outcome.event is not None:
            facts.append(f"event {outcome.event}")
        if Capability.CLASS_EQUATIONS in self._first.offers:
            facts.append(f"baseline {outcome.classes[0]}")
        if study.strata:
            facts.append(f"survey with strata {study.strata}")
        if study.penalty:
            facts.append(f"{study.penalty} penalty")
        if self.alpha:
            facts.append(f"alpha = {self.alpha:.4g}")
        if len(self._first.sets) > 1:
            facts.append(f"{len(self._first.sets)} imputations, {study.confidence * 100:g}% intervals by Rubin's rules")
        elif method := self._first.method:
            facts.append(f"{study.confidence * 100:g}% {method} intervals")
        lines = [f"{study.formula}", ", ".join(facts)]
        lines += [f"Warning: {finding['message']}" for finding in self.findings if finding["severity"] == "warning"]
        table = self.coefficients.drop(columns="standardized").dropna(axis=1, how="all")
        shown = [name for name in table if name not in ("outcome", "status", "per") or table[name].nunique() > 1]
        return lines, table.loc[:, shown].fillna({"level": ""})

    def __repr__(self) -> str:
        lines, table = self._summary()
        return "\n".join([*lines, table.to_string(index=False, float_format="{:.4g}".format, na_rep="", max_rows=80)])

    def _repr_html_(self) -> str:
        lines, table = self._summary()
        shown = table.to_html(index=False, float_format="{:.4g}".format, na_rep="", max_rows=80)
        return "".join(f"<p>{html.escape(line)}</p>" for line in lines) + shown


def _exponential(values: pd.Series) -> pd.Series:
    with np.errstate(over="ignore"):
        return np.exp(values)


def _frame(records: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """A number that does not exist is NaN, and a level that does not, None."""
    frame = pd.DataFrame(records)
    numbers = [name for name in frame if name not in ("outcome", "baseline", "term", "level", "status")]
    frame = frame.astype(dict.fromkeys(numbers, float))
    if "level" in frame:
        frame["level"] = pd.Series([record["level"] for record in records], dtype=object)
    return frame
