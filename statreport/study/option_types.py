"""The options, as an editor sees them. `make generated` writes this file from `Study`: edit that instead."""

import os
from collections.abc import Collection, Mapping
from typing import Any, Literal, TypedDict

from statreport.study.options import FamilyName, SectionName


class FitOptions(TypedDict, total=False):
    name: str | None
    """the model's name, where several are compared."""
    family: FamilyName | Literal["none"] | None
    """linear, logit, multinomial, probit, poisson, negative-binomial, hurdle, zero-inflated, ordinal, cox, fine-
    gray or conditional-logit; inferred from the outcome if not given."""
    zero_part: str | None
    """the terms in the zero part of a hurdle or zero-inflated model, such as "age + sex", or "1" for none; by
    default all of the formula's."""
    solver: Literal["auto", "newton", "gd", "proximal"]
    """auto, newton, gd or proximal."""
    penalty: Literal["ridge", "lasso", "elastic-net", "firth"] | Literal["none"] | None
    """none, ridge, lasso, elastic-net or firth."""
    step: float | Literal["none"] | None
    """a fixed step above 0, which makes gd and proximal the textbook iteration."""
    max_iterations: int | Literal["none"] | None
    """the most iterations that a fit may take, from 1 up."""
    alpha: float | Collection[float] | Literal["cv"]
    """the strength of the penalty: "cv", a number from 0 up, or a list of such numbers to cross-validate."""
    l1_ratio: float
    """the lasso's share of an elastic net, from 0 to 1."""
    standardize: bool
    """true or false: penalise coefficients per standard deviation of their column."""
    penalize_intercept: bool
    """true or false: penalise the intercept too."""
    interval: Literal["profile", "wald"] | Literal["none"] | None
    """profile or wald; by default profile for a binary logit."""
    covariance: Literal["auto", "model", "jackknife", "scaled", "hc0", "hc1", "hc3"]
    """the standard errors: auto, model, jackknife, scaled, hc0, hc1 or hc3."""
    title: str | None
    """the report's title."""
    authors: Collection[str] | str
    """a list of the authors' names."""
    source: str | None
    """a credit for the data: a name, or whole sentences."""
    population: str | None
    """who was studied, such as "patients transplanted for leukaemia"."""
    codebook: str | Mapping[str, Mapping[str, Any]] | None
    """a file with a row for each variable: its label, unit, type, values and missing codes."""
    long: Mapping[str, Any] | None
    """a table of "id", "time", "at" and "columns", which reads a wide file as one row for each occasion."""
    derive: Mapping[str, str]
    """a table of new column = expression, such as band = "cut(bmi, [25, 30])"."""
    event: str | float | None
    """the modelled value of a binary outcome."""
    baseline: str | float | None
    """the reference class of a multinomial outcome; by default the most frequent."""
    reference: Mapping[str, str | float]
    """a table of column = reference level."""
    categorical: Collection[str] | str
    """a list of columns whose numbers are categories."""
    as_is: Collection[str] | str
    """a list of columns that mean what they say, so that no question is asked about them."""
    levels: Mapping[str, Collection[str | float] | Mapping[Any, Collection[str | float] | str | float]]
    """a table of column = its levels in order; or to merge some, of column = a table of new level = old levels."""
    labels: Mapping[str, str]
    """a table of column = label; the key "column=level" names a level."""
    phrases: Mapping[str, str]
    """a table of column, or "column=level", = its words inside a sentence."""
    unit: str | None
    """what is counted, in the plural, such as "births"."""
    row_unit: str | None
    """what the rows are where each of unit has several, in the plural, such as "visits"."""
    per: Mapping[str, float]
    """a table of column = increment, a number above 0."""
    exposure: str | None
    """the predictor that the study is about."""
    design: Literal["cohort", "cross-sectional", "case-control", "trial"] | Literal["none"] | None
    """cohort, cross-sectional, case-control or trial."""
    times: Collection[float] | float
    """a list of up to 20 times above 0, at which a Cox model gives risks."""
    periods: Collection[float] | float
    """a list of up to 20 times above 0, which cut follow-up into periods with a hazard ratio each."""
    competing: str | None
    """a condition that picks the rows which ended in a competing event, such as "status == 2", or "none"."""
    table1: Mapping[str, Any] | None
    """a table of Table 1's "variables", a list of columns, and "by", the column of its groups or "none"."""
    tests: Mapping[str, Collection[str] | str]
    """a table of name = terms to test together, such as Economy = ["unemp", "income"]."""
    joint_test: Literal["auto", "wald"]
    """auto, or wald for the Wald F test that published tables have."""
    contrasts: Collection[Mapping[str, Any]]
    """up to 100 contrasts, each a table with name and compare."""
    pairwise: Collection[str] | str
    """a list of categories, all of whose levels are compared in pairs."""
    at: Mapping[str, Collection[str | float] | str | float]
    """a table of column = up to 12 values at which a moderator or a curve is shown."""
    select: str | None
    """a condition that picks the study's rows from a file that holds other records too, such as "visit == 1"."""
    exclude: Mapping[str, str] | Collection[str] | str
    """a table of reason = rule for leaving rows out, such as "Under 18" = "age < 18"."""
    weights: str | None
    """the column of weights."""
    weight_type: Literal["frequency", "sampling"] | Literal["none"] | None
    """frequency or sampling."""
    cluster: str | Collection[str] | None
    """the column that identifies clusters of dependent rows, or a list of two, such as firm and year."""
    correlation: Literal["exchangeable", "ar1", "unstructured"] | Literal["none"] | None
    """exchangeable, ar1 or unstructured: how the rows of one cluster are taken to be correlated."""
    visit: str | None
    """the column that says on which occasion a row was measured."""
    strata: str | None
    """the column of a survey's strata; cluster then names the primary sampling units."""
    propensity: str | None
    """the terms of a propensity score for the exposure, such as "age + sex + rcs(bmi, 4)"."""
    estimand: Literal["ate", "att", "overlap"] | Literal["none"] | None
    """ate, att or overlap: whom the propensity weights stand for; by default ate, which is everyone."""
    matching: int | Literal["none"] | None
    """1, to pair each exposed row with its nearest neighbour by the propensity score, in place of weights."""
    mediator: str | None
    """a predictor of the formula through which the exposure may act: a number, or two levels."""
    e_value: bool
    """true or false: say how strong an unmeasured confounder would have to be."""
    keep_levels: bool
    """true or false: store the names and effects of groups and small strata, for predict."""
    impute: int | Literal["none"] | None
    """imputations of the missing values, from 2 to 1,000, such as 20; or 0 for none."""
    auxiliary: Collection[str] | str
    """a list of further columns that help to impute."""
    imputed: str | None
    """the column that numbers stacked sets which were imputed elsewhere."""
    confidence: float
    """the confidence level, from 0.5 to 0.9999."""
    folds: int
    """cross-validation folds, from 2 to 1,000."""
    bootstrap: int | None
    """resamples, from 0 (off) to the limit of 1,000,000; by default 2,000."""
    bootstrap_method: Literal["percentile", "bca", "basic"]
    """percentile, bca or basic."""
    bootstrap_fraction: float
    """the share of rows in a resample, above 0 and at most 1."""
    seed: int
    """the seed of the resamples and folds, a whole number from 0 up."""
    workers: int | None
    """threads, from 1 to 1,024; automatic if not given."""
    partitioned: bool
    """true or false: leave the rows of Parquet files or a Dask DataFrame in their partitions, past memory."""
    scheduler: str | None
    """the address of a Dask scheduler."""
    missing_values: Collection[str | float] | str | float | Mapping[str, Collection[str | float] | str | float] | None
    """a list of the cell texts that mean missing (replaces the default), or a table of column = further ones."""
    encoding: str | None
    """the text encoding of the file, such as cp1250."""
    separator: str | None
    """the one character between cells."""
    decimal: Literal[".", ","] | None
    """the decimal mark, "." or ","."""
    century: int | None
    """the first of the hundred years in which years of two digits lie, such as 1930."""
    sheet: str | float | None
    """the sheet of a workbook, by name or by number from 1."""
    text: str | None
    """a Markdown file with the author's own sections and paragraphs."""
    sections: Collection[SectionName] | None
    """a list of the sections to show, in order, from: summary, introduction, methods, flow, table1, balance,
    estimates, risks, margins, outcomes, questions, subgroups, sensitivity, ranking, selection, performance,
    validation, imputation, diagnostics, warnings, discussion, appendix."""
    style: Literal["medical", "economics", "apa", "plain"]
    """medical, economics, apa or plain: the layout of the main table, and the report's words."""
    show_intervals: Literal["both", "model", "bootstrap"]
    """both, model or bootstrap: the intervals that the main table shows."""
    templates: str | None
    """a folder of templates that override the built-in ones."""
    same_rows: bool | None
    """true or false: fit the models on the rows that are complete for all; by default, for all of one outcome."""


class AnalyzeOptions(FitOptions, total=False):
    sensitivity: Collection[Mapping[str, Any]]
    """up to 50 sensitivity analyses, each a table of its name and the options that it changes."""
    subgroups: Collection[str] | str
    """a list of up to 50 columns or conditions, such as "age >= 65"."""
    validation: str | os.PathLike[str] | Any
    """a second data file, on which the fitted model is judged; or in a study, a table of its data, derive, select,
    exclude, groups and subgroups."""
    thresholds: Collection[float] | float
    """a list of up to 20 risks between 0 and 1, from which a row is positive."""
    outcomes: Collection[Mapping[str, Any]]
    """up to 50 further outcomes, each a table of its name, formula, role and other options."""
    tables: Collection[Mapping[str, Any]]
    """up to 50 tables of the author's own."""
    figures: Collection[Mapping[str, Any]]
    """up to 50 figures of the author's own."""
    models: Collection[Mapping[str, Any]]
    """up to 50 further models, each a table of the options that it changes."""
