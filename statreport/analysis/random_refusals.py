"""The options and data for which no mixed model is offered."""

import numpy as np

from statreport.data.design import Design
from statreport.data.samples.random_terms import RandomTerm
from statreport.errors import StatReportError, counted, listed
from statreport.families.family import Family
from statreport.results.capabilities import Capability
from statreport.study.formula_syntax import spelled
from statreport.study.options import Study

FEWEST_GROUPS = 5


def refuse_options(design: Design, study: Study) -> None:
    column = spelled(design.random[0].grouping.columns[0])
    clustered = f'remove the random terms and set cluster = "{design.random[0].grouping.columns[0]}"'
    refusals = [
        (design.absorbed, "absorbed effects", 'Write the effects as terms: "+ C(year)" for "| year"'),
        (study.correlation, "correlation", "Each models the dependence of rows, so keep one of the two"),
        (design.first_stage, "instruments", f"Remove the instruments, or {clustered}"),
        (
            study.strata or study.weight_type == "sampling",
            "a survey's weights or strata",
            f"Leave them out, or {clustered}",
        ),
        (study.penalty, f'penalty = "{study.penalty}"', "Leave it out"),
        (
            study.cluster,
            "cluster",
            f'The random terms allow for the dependence of rows, as "(1 | {column})" does within {column}. Leave '
            'cluster out, or in an entry set cluster = "none"',
        ),
    ]
    for asked, what, remedy in refusals:
        if asked:
            raise StatReportError(f"Random terms are not offered with {what}. {remedy}.")


def refuse_groups(design: Design, family: Family) -> None:
    """An effect of each row can be told only from a variance that the mean fixes: of Poisson counts, or of trials."""
    linear = Capability.MEAN_DIFFERENCES in family.measure.offers
    counts = Capability.COUNTS in family.measure.offers and not design.outcomes[0].classes
    dispersed = bool(family.density and family.density.extras)
    seen: list[tuple[RandomTerm, str]] = []
    rows = design.sample.table_rows if design.sample.trials is None and not linear else design.sample.cases.sum()
    for term in design.random:
        name = term.group
        if term.levels < FEWEST_GROUPS:
            fixed = ":".join(f"C({spelled(column)})" for column in term.grouping.columns)
            raise StatReportError(
                f"{name} has {counted(term.levels, 'group')} in the analysed rows, and a variance between groups needs "
                f'at least {FEWEST_GROUPS}. Make it an ordinary term instead: "+ {fixed}".'
            )
        if term.levels >= rows and counts and dispersed:
            raise StatReportError(
                f"Each group of {name} has one row, and the negative binomial allows for variation between rows "
                'already. Remove the random term, or set family = "poisson".'
            )
        if term.levels >= rows and (design.sample.frequency or not counts):
            raise StatReportError(
                f"Each group of {name} has one row, so variation between groups cannot be told from variation within "
                "them. Name a column whose values repeat, or remove the random term. If each visit has a column of "
                "its own, use the option long."
            )
        _refuse_constant_slopes(term)
        for effect in term.names:
            for other, known in seen:
                same = other.levels == term.levels and other.grouping.nested_in(term.codes)
                if same and known == effect:
                    raise StatReportError(_repeated(effect, other.group, name))
            seen.append((term, effect))
        effects = sum(len(other.names) for other in design.random if other.group == name)
        if linear and effects > 1 and np.bincount(term.codes, design.sample.cases).max() <= len(term.names):
            raise StatReportError(
                f"No group of {name} has more rows than its {effects} random effects ({listed(term.names)}), so these "
                "cannot be told from the residual variation. Keep only the random intercept."
            )


def _refuse_constant_slopes(term: RandomTerm) -> None:
    for name, column in zip(term.names, term.columns, strict=True):
        if name != "Intercept" and np.array_equal(column[term.grouping.examples][term.codes], column):
            raise StatReportError(
                f"{name} does not vary within any group of {term.group}, so no group has a slope of its own. Remove it "
                'from the random term, before "|", and keep it among the other terms.'
            )


def _repeated(effect: str, first: str, second: str) -> str:
    what = "intercept" if effect == "Intercept" else f"slope of {effect}"
    if first == second:
        return (
            f"The formula gives {first} a random {what} twice. Write it in one term; a term has an intercept unless it "
            'starts with "0 +".'
        )
    return f"{first} and {second} divide the rows into the same groups, and each has a random {what}. Keep one."
