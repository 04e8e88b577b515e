"""The option `subgroups`: each entry as a variable with a few levels, and the study that has it in its formula."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from statreport.data.drawing.study_sample import draw_sample
from statreport.data.formula.rewriting import with_terms_added
from statreport.data.formula.terms import parse_formula
from statreport.data.reading.sources import Data
from statreport.data.values import Values, is_missing, kind_of
from statreport.errors import StatReportError, counted, shortened
from statreport.study.formula_syntax import parse_expression
from statreport.study.options import Study
from statreport.study.spellings import level_text
from statreport.study.variations import for_refitting

MOST_LEVELS = 12


@dataclass(frozen=True)
class Subgrouping:
    name: str
    """A column's name, or the expression as it was written."""
    study: Study
    """The main model, with this variable's main effect."""

    def crossed_with(self, sources: Sequence[str]) -> Study:
        """The study with this variable's interaction with each of the terms that are written as `sources`."""
        study = _extended(self.study, [f"{source}:`{self.name}`" for source in sources])
        if study.zero_part is None:
            return study
        # What the zero part has of the exposure may differ between subgroups too.
        present = {frozenset(term) for term in parse_formula(f"count ~ {study.zero_part}").terms}
        shared = [one for one in sources if present >= {*map(frozenset, parse_formula(f"count ~ {one}").terms)}]
        crossed = [f"`{self.name}` + {source}:`{self.name}`" for source in shared]
        return study.changed(zero_part=" + ".join([study.zero_part, *crossed]))


def _extended(study: Study, terms: Sequence[str]) -> Study:
    return study.changed(formula=with_terms_added(study.formula or "", terms))


def subgrouping(data: Data, study: Study, entry: str, *, classes: bool) -> Subgrouping:
    """Refuses an entry that does not divide the analysed rows into a few groups."""
    study = Study.model_validate(for_refitting(study.main_choices()))
    node = parse_expression(entry, "subgroup") if is_expression(entry) else None
    name = entry.replace("`", "").strip()
    if node:
        study = study.changed(derive={**study.derive, name: entry})
    elif name in parse_formula(study.formula or "").categorical:
        study = study.changed(categorical=[*study.categorical, name])
    if name not in parse_formula(study.formula or "").factors:
        study = _extended(study, [f"`{name}`"])

    sample = draw_sample(data, study, classes=classes)[0]
    values = sample.values(name)
    require_a_few_levels(values, name, sample.table_rows)
    if kind_of(values) != "category":
        study = study.changed(categorical=[*study.categorical, name])
    return Subgrouping(name, study)


def require_a_few_levels(values: Values, name: str, rows: int) -> None:
    levels = pd.unique(values[~is_missing(values)])
    if len(levels) < 2:
        seen = f"is {shortened(str(level_text(levels[0])))} in" if len(levels) else "is missing in"
        raise StatReportError(
            f"It {seen} all {counted(rows, 'analysed row')}, so a subgroup would be empty. Choose a "
            "variable or a limit that divides them."
        )
    if len(levels) > MOST_LEVELS:
        remedy = "Merge some with the option levels."
        if kind_of(values) != "category":
            remedy = f'Write a condition, such as "{name} >= 50", or bands, such as "quantiles({name}, 3)".'
        raise StatReportError(f"It has {len(levels):,} values, and the limit is {MOST_LEVELS} subgroups. {remedy}")


def is_expression(entry: str) -> bool:
    """A column's name may hold spaces without backticks, as in the other options."""
    try:
        return parse_expression(entry, "subgroup").kind != "name"
    except StatReportError:
        return any(sign in entry for sign in "<>=")
