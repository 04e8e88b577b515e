"""Every option, defined once: the same name is the keyword, the TOML key and the flag."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from statreport import limits
from statreport.errors import StatReportError, listed
from statreport.study import variations
from statreport.study.data_options import LongOptions, VariableOptions
from statreport.study.exhibit_options import ExhibitOptions
from statreport.study.question_options import ContrastOptions
from statreport.study.spellings import (
    Count,
    FromArray,
    Grid,
    Level,
    Levels,
    Listed,
    Merges,
    Name,
    Names,
    OptionTable,
    Order,
    Strength,
    Word,
    as_strengths,
    named_rules,
    one_or_several,
    option,
    path_as_text,
)
from statreport.study.validation_options import ValidationOptions, as_table

DEFAULT_REPLICATES = 2000
MOST_TIMES = 20
FURTHER_ANALYSES = ("sensitivity", "subgroups", "validation", "thresholds", "outcomes", "tables", "figures")
FamilyName = Literal[
    "linear",
    "logit",
    "multinomial",
    "probit",
    "poisson",
    "negative-binomial",
    "hurdle",
    "zero-inflated",
    "ordinal",
    "cox",
    "fine-gray",
    "conditional-logit",
]
WITH_A_ZERO_PART = frozenset({"hurdle", "zero-inflated"})
ABSORBING_COUNTS = frozenset({"poisson"})
"""The families in which an absorbed level with only zeros has no finite effect."""
Estimand = Literal["ate", "att", "overlap"]
SectionName = Literal[
    "summary",
    "introduction",
    "methods",
    "flow",
    "table1",
    "balance",
    "estimates",
    "risks",
    "margins",
    "outcomes",
    "questions",
    "subgroups",
    "sensitivity",
    "ranking",
    "selection",
    "performance",
    "validation",
    "imputation",
    "diagnostics",
    "warnings",
    "discussion",
    "appendix",
]
SECTIONS: tuple[str, ...] = get_args(SectionName)


class ModelOptions(OptionTable):
    """How a model is fitted."""

    name: str | None = option(None, "the model's name, where several are compared")
    formula: str | None = option(None, 'the model, such as "low ~ smoke + age"')
    family: Annotated[FamilyName | None, Word] = option(
        None, f"{listed(get_args(FamilyName), 40, 'or')}; inferred from the outcome if not given"
    )
    zero_part: str | None = option(
        None,
        'the terms in the zero part of a hurdle or zero-inflated model, such as "age + sex", or "1" for none; by '
        "default all of the formula's",
        min_length=1,
    )
    solver: Annotated[Literal["auto", "newton", "gd", "proximal"], Word] = option(
        "auto", "auto, newton, gd or proximal"
    )
    penalty: Annotated[Literal["ridge", "lasso", "elastic-net", "firth"] | None, Word] = option(
        None, "none, ridge, lasso, elastic-net or firth"
    )
    step: Annotated[Annotated[float, Field(gt=0)] | None, Word] = option(
        None, "a fixed step above 0, which makes gd and proximal the textbook iteration"
    )
    max_iterations: Annotated[Annotated[int, Field(ge=1)] | None, Word, Count] = option(
        None, "the most iterations that a fit may take, from 1 up"
    )
    alpha: Annotated[Strength | Grid | Literal["cv"], Word, BeforeValidator(as_strengths)] = option(
        "cv", 'the strength of the penalty: "cv", a number from 0 up, or a list of such numbers to cross-validate'
    )
    l1_ratio: float = option(0.5, "the lasso's share of an elastic net, from 0 to 1", ge=0, le=1)
    standardize: bool = option(True, "true or false: penalise coefficients per standard deviation of their column")
    penalize_intercept: bool = option(False, "true or false: penalise the intercept too")
    interval: Annotated[Literal["profile", "wald"] | None, Word] = option(
        None, "profile or wald; by default profile for a binary logit"
    )
    covariance: Annotated[Literal["auto", "model", "jackknife", "scaled", "hc0", "hc1", "hc3"], Word] = option(
        "auto", "the standard errors: auto, model, jackknife, scaled, hc0, hc1 or hc3"
    )


class TableOneOptions(OptionTable):
    variables: Annotated[list[str], Listed, FromArray] = []
    by: str | None = None
    """The word "none" asks for no groups."""

    @property
    def columns(self) -> list[str]:
        return [*self.variables, self.by] if self.by not in (None, "none") and self.by else list(self.variables)


class Study(ModelOptions):
    """All the options of a study, as the user chose them."""

    data: str | None = option(None, "the data file, relative to the study file")
    title: str | None = option(None, "the report's title")
    authors: Annotated[list[str], Listed] = option([], "a list of the authors' names")
    source: str | None = option(None, "a credit for the data: a name, or whole sentences")
    population: str | None = option(None, 'who was studied, such as "patients transplanted for leukaemia"')

    codebook: Annotated[Name | dict[Name, VariableOptions] | None, BeforeValidator(path_as_text)] = option(
        None, "a file with a row for each variable: its label, unit, type, values and missing codes"
    )
    long: LongOptions | None = option(
        None, 'a table of "id", "time", "at" and "columns", which reads a wide file as one row for each occasion'
    )
    derive: dict[Annotated[str, Field(min_length=1)], str] = option(
        {}, 'a table of new column = expression, such as band = "cut(bmi, [25, 30])"'
    )
    event: Level | None = option(None, "the modelled value of a binary outcome")
    baseline: Level | None = option(None, "the reference class of a multinomial outcome; by default the most frequent")
    reference: dict[str, Level] = option({}, "a table of column = reference level")
    categorical: Annotated[list[str], Listed] = option([], "a list of columns whose numbers are categories")
    as_is: Annotated[list[str], Listed, FromArray] = option(
        [], "a list of columns that mean what they say, so that no question is asked about them"
    )
    levels: dict[str, Order | Merges] = option(
        {}, "a table of column = its levels in order; or to merge some, of column = a table of new level = old levels"
    )
    labels: dict[str, str] = option({}, 'a table of column = label; the key "column=level" names a level')
    phrases: dict[str, str] = option({}, 'a table of column, or "column=level", = its words inside a sentence')
    unit: str | None = option(None, 'what is counted, in the plural, such as "births"', min_length=1)
    row_unit: str | None = option(
        None, 'what the rows are where each of unit has several, in the plural, such as "visits"', min_length=1
    )
    per: dict[str, Annotated[float, Field(gt=0)]] = option({}, "a table of column = increment, a number above 0")
    exposure: str | None = option(None, "the predictor that the study is about")
    design: Annotated[Literal["cohort", "cross-sectional", "case-control", "trial"] | None, Word] = option(
        None, "cohort, cross-sectional, case-control or trial"
    )
    times: Annotated[list[Annotated[float, Count, Field(gt=0)]], Listed, FromArray] = option(
        [], f"a list of up to {MOST_TIMES} times above 0, at which a Cox model gives risks", max_length=MOST_TIMES
    )
    periods: Annotated[list[Annotated[float, Count, Field(gt=0)]], Listed, FromArray] = option(
        [],
        f"a list of up to {MOST_TIMES} times above 0, which cut follow-up into periods with a hazard ratio each",
        max_length=MOST_TIMES,
    )
    competing: str | None = option(
        None, 'a condition that picks the rows which ended in a competing event, such as "status == 2", or "none"'
    )
    table1: TableOneOptions | None = option(
        None, 'a table of Table 1\'s "variables", a list of columns, and "by", the column of its groups or "none"'
    )
    subgroups: Annotated[list[Annotated[str, Field(min_length=1)]], Listed, FromArray] = option(
        [], f'a list of up to {limits.MODELS} columns or conditions, such as "age >= 65"', max_length=limits.MODELS
    )
    validation: Annotated[ValidationOptions | None, BeforeValidator(as_table)] = option(
        None,
        "a second data file, on which the fitted model is judged; or in a study, a table of its data, derive, select, "
        "exclude, groups and subgroups",
    )
    thresholds: Annotated[list[Annotated[float, Field(gt=0, lt=1)]], Listed, FromArray] = option(
        [], f"a list of up to {MOST_TIMES} risks between 0 and 1, from which a row is positive", max_length=MOST_TIMES
    )
    tests: dict[Name, Annotated[Names, Field(min_length=1)]] = option(
        {},
        'a table of name = terms to test together, such as Economy = ["unemp", "income"]',
        max_length=limits.QUESTIONS,
    )
    joint_test: Annotated[Literal["auto", "wald"], Word] = option(
        "auto", "auto, or wald for the Wald F test that published tables have"
    )
    contrasts: list[ContrastOptions] = option(
        [], f"up to {limits.QUESTIONS} contrasts, each a table with name and compare", max_length=limits.QUESTIONS
    )
    pairwise: Names = option([], "a list of categories, all of whose levels are compared in pairs")
    at: dict[Name, Annotated[Levels, FromArray, Field(min_length=1, max_length=12)]] = option(
        {}, "a table of column = up to 12 values at which a moderator or a curve is shown"
    )
    select: str | None = option(
        None, 'a condition that picks the study\'s rows from a file that holds other records too, such as "visit == 1"'
    )
    exclude: Annotated[dict[str, str], BeforeValidator(named_rules)] = option(
        {}, 'a table of reason = rule for leaving rows out, such as "Under 18" = "age < 18"'
    )

    weights: str | None = option(None, "the column of weights")
    weight_type: Annotated[Literal["frequency", "sampling"] | None, Word] = option(None, "frequency or sampling")
    cluster: Annotated[str | list[str] | None, BeforeValidator(one_or_several)] = option(
        None, "the column that identifies clusters of dependent rows, or a list of two, such as firm and year"
    )
    correlation: Annotated[Literal["exchangeable", "ar1", "unstructured"] | None, Word] = option(
        None, "exchangeable, ar1 or unstructured: how the rows of one cluster are taken to be correlated"
    )
    visit: str | None = option(None, "the column that says on which occasion a row was measured")
    strata: str | None = option(None, "the column of a survey's strata; cluster then names the primary sampling units")
    propensity: str | None = option(
        None, 'the terms of a propensity score for the exposure, such as "age + sex + rcs(bmi, 4)"', min_length=1
    )
    estimand: Annotated[Estimand | None, Word] = option(
        None, "ate, att or overlap: whom the propensity weights stand for; by default ate, which is everyone"
    )
    matching: Annotated[Annotated[int, Field(ge=1, le=1)] | None, Word, Count] = option(
        None, "1, to pair each exposed row with its nearest neighbour by the propensity score, in place of weights"
    )
    mediator: str | None = option(
        None, "a predictor of the formula through which the exposure may act: a number, or two levels", min_length=1
    )
    e_value: bool = option(False, "true or false: say how strong an unmeasured confounder would have to be")
    keep_levels: bool = option(
        False, "true or false: store the names and effects of groups and small strata, for predict"
    )

    impute: Annotated[Annotated[int, Field(ge=0, le=limits.IMPUTATIONS)] | None, Word, Count] = option(
        None, f"imputations of the missing values, from 2 to {limits.IMPUTATIONS:,}, such as 20; or 0 for none"
    )
    auxiliary: Annotated[list[str], Listed] = option([], "a list of further columns that help to impute")
    imputed: str | None = option(None, "the column that numbers stacked sets which were imputed elsewhere")

    confidence: float = option(0.95, "the confidence level, from 0.5 to 0.9999", ge=0.5, le=0.9999)
    folds: int = option(10, f"cross-validation folds, from 2 to {limits.FOLDS:,}", ge=2, le=limits.FOLDS)
    bootstrap: Annotated[int | None, Count] = option(
        None,
        f"resamples, from 0 (off) to the limit of {limits.REPLICATES:,}; by default {DEFAULT_REPLICATES:,}",
        ge=0,
        le=limits.REPLICATES,
    )
    bootstrap_method: Annotated[Literal["percentile", "bca", "basic"], Word] = option(
        "percentile", "percentile, bca or basic"
    )
    bootstrap_fraction: float = option(1.0, "the share of rows in a resample, above 0 and at most 1", gt=0, le=1)
    seed: int = option(1, "the seed of the resamples and folds, a whole number from 0 up", ge=0, lt=2**63)
    workers: int | None = option(None, "threads, from 1 to 1,024; automatic if not given", ge=1, le=1024)
    partitioned: bool = option(
        False, "true or false: leave the rows of Parquet files or a Dask DataFrame in their partitions, past memory"
    )
    scheduler: str | None = option(None, "the address of a Dask scheduler")

    missing_values: Levels | dict[str, Levels] | None = option(
        None, "a list of the cell texts that mean missing (replaces the default), or a table of column = further ones"
    )
    encoding: str | None = option(None, "the text encoding of the file, such as cp1250")
    separator: str | None = option(None, "the one character between cells", min_length=1, max_length=1)
    decimal: Literal[".", ","] | None = option(None, 'the decimal mark, "." or ","')
    century: Annotated[Annotated[int, Field(ge=1000, le=9900)] | None, Count] = option(
        None, "the first of the hundred years in which years of two digits lie, such as 1930"
    )
    sheet: Level | None = option(None, "the sheet of a workbook, by name or by number from 1")

    text: str | None = option(None, "a Markdown file with the author's own sections and paragraphs")
    sections: list[Annotated[SectionName, Word]] | None = option(
        None, f"a list of the sections to show, in order, from: {', '.join(SECTIONS)}"
    )
    style: Annotated[Literal["medical", "economics", "apa", "plain"], Word] = option(
        "medical", "medical, economics, apa or plain: the layout of the main table, and the report's words"
    )
    show_intervals: Annotated[Literal["both", "model", "bootstrap"], Word] = option(
        "both", "both, model or bootstrap: the intervals that the main table shows"
    )
    templates: str | None = option(None, "a folder of templates that override the built-in ones")
    models: list[dict[str, Any]] = option(
        [],
        f"up to {limits.MODELS} further models, each a table of the options that it changes",
        max_length=limits.MODELS,
    )
    same_rows: bool | None = option(
        None, "true or false: fit the models on the rows that are complete for all; by default, for all of one outcome"
    )
    outcomes: list[dict[str, Any]] = option(
        [],
        f"up to {limits.MODELS} further outcomes, each a table of its name, formula, role and other options",
        max_length=limits.MODELS,
    )
    sensitivity: list[dict[str, Any]] = option(
        [],
        f"up to {limits.MODELS} sensitivity analyses, each a table of its name and the options that it changes",
        max_length=limits.MODELS,
    )
    tables: list[ExhibitOptions] = option(
        [], f"up to {limits.EXHIBITS} tables of the author's own", max_length=limits.EXHIBITS
    )
    figures: list[ExhibitOptions] = option(
        [], f"up to {limits.EXHIBITS} figures of the author's own", max_length=limits.EXHIBITS
    )

    _unclustered: bool = PrivateAttr(False)
    _scored_within: str | None = PrivateAttr(None)
    _shared_score: tuple[str, ...] = PrivateAttr(())

    @model_validator(mode="after")
    def _correlate_within_wide_rows(self) -> Self:
        if self.correlation and self.long and not self.cluster:
            object.__setattr__(self, "cluster", self.long.id)
        return self

    @property
    def visit_column(self) -> str | None:
        """A file that was declared long says its occasions itself."""
        return self.visit or (self.long.time if self.long else None)

    @property
    def cluster_columns(self) -> list[str]:
        return [self.cluster] if self.cluster and isinstance(self.cluster, str) else list(self.cluster or ())

    @property
    def declines_clusters(self) -> bool:
        """Whether its entry says cluster = "none", so that none may be chosen for it."""
        return self._unclustered

    @property
    def scored_within(self) -> str | None:
        """The subgroups, each of which has a propensity score of its own."""
        return self._scored_within

    @property
    def shared_score(self) -> tuple[str, ...]:
        """The score's variables whose coefficients those subgroups share all the same."""
        return self._shared_score

    def with_score_within(self, subgroups: str, shared: tuple[str, ...] = ()) -> Self:
        """The estimand has been settled for the whole study."""
        study = self.changed(estimand="ate" if self.propensity_weighted and not self.estimand else self.estimand)
        study._scored_within, study._shared_score = subgroups, shared
        return study

    @property
    def propensity_weighted(self) -> bool:
        return bool(self.propensity and not self.matching)

    @property
    def unequal_weights(self) -> bool:
        """Whether rows have weights that count no cases, so that the likelihood's own errors are wrong."""
        return self.weight_type == "sampling" or self.propensity_weighted

    @property
    def l1_share(self) -> float | None:
        """The lasso's share of the penalty, or None where nothing is shrunk."""
        shares = {"ridge": 0.0, "lasso": 1.0, "elastic-net": self.l1_ratio}
        return None if self.alpha == 0 else shares.get(self.penalty or "")

    @property
    def tuned(self) -> bool:
        """Whether cross-validation chooses alpha."""
        return self.l1_share is not None and not isinstance(self.alpha, float)

    @property
    def imputing(self) -> bool:
        return bool(self.impute or self.imputed)

    @property
    def first_order(self) -> bool:
        """Whether the solver uses gradients alone."""
        return self.solver in ("gd", "proximal") or self.step is not None

    def changed(self, **options: Any) -> Self:
        return self.model_copy(update=options)

    def each_model(self) -> list[Self]:
        """The main model, then the further ones. An entry that only names the main model is not repeated."""
        return self._models()[0]

    def written_order(self) -> list[int]:
        """The places in `each_model`, as the author wrote them: the main model stands where an entry names it."""
        return self._models()[1]

    def _models(self) -> tuple[list[Self], list[int]]:
        main = self.changed(models=[])
        models = [main] if self.formula else []
        order = [0] if self.formula else []
        for entry in self.models:
            model = self._with_entry(variations.of_a_column(main._set_options(), entry), entry)
            if (
                self.formula
                and models[0] is main
                and main.changed(name=model.name).choices() == model.choices()
                and not model.declines_clusters
            ):
                models[0] = model
                order.remove(0)
                order.append(0)
            else:
                order.append(len(models))
                models.append(model)
        return models, order

    def each_outcome(self) -> list[Self]:
        """The study of each further outcome."""
        main = self.each_model()[0]._set_options() if self.outcomes else {}
        return [self._with_entry(variations.of_an_outcome(main, entry), entry) for entry in self.outcomes]

    def _set_options(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    def _with_entry(self, options: Mapping[str, Any], entry: Mapping[str, Any]) -> Self:
        study = self.model_validate(options)
        study._unclustered = "cluster" in entry and study.cluster is None
        return study

    def main_choices(self) -> dict[str, Any]:
        """The main model's options that differ from the defaults."""
        return self.each_model()[0]._set_options()

    def varied(self, entry: Mapping[str, Any]) -> Self:
        """The study of one sensitivity analysis."""
        return self._with_entry(variations.varied(self.main_choices(), entry), entry)

    def changes_of(self, entry: Mapping[str, Any]) -> list[str]:
        """The options in which a sensitivity analysis departs from the main model."""
        main = self.each_model()[0]
        varied = self.varied(entry)
        changes = [key for key in variations.VARIABLE if key in entry and getattr(varied, key) != getattr(main, key)]
        if "impute" in changes and not (varied.impute or main.imputing):
            changes.remove("impute")
        # By default, absorbed effects bring clusters with them.
        by_default = main.covariance == "auto" and not main.cluster and "|" in (main.formula or "")
        return [*changes, "cluster"] if varied.declines_clusters and by_default else changes

    def refuse_further_analyses(self, function: str) -> None:
        for name in FURTHER_ANALYSES:
            if getattr(self, name):
                raise StatReportError(f"{function} does not take the option {name}. Use analyze, or leave it out.")

    def choices(self) -> dict[str, Any]:
        """What differs from the defaults and shapes the numbers or the report; where it ran does neither."""
        return self.model_dump(exclude_defaults=True, exclude={"workers", "scheduler"})
