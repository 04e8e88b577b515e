"""The groups of rows that have effects of their own."""

from statreport.data.design import Design
from statreport.data.samples.absorbed_effects import AbsorbedEffect


def groupings_of(design: Design) -> list[AbsorbedEffect]:
    """The absorbed ones; or those of the random terms, the coarsest first."""
    random = {term.group: term.grouping for term in design.random}
    return [*design.absorbed, *sorted(random.values(), key=lambda grouping: grouping.levels)]
