"""The random effects in a prediction: those of a known group are added, and those of a new one are integrated out."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from statreport.core.arrays import Array
from statreport.data.encoding import Encoding
from statreport.data.reading.sources import Data
from statreport.errors import StatReportError
from statreport.estimates.estimates import Estimates
from statreport.estimates.level_effects import level_names, places_of_levels
from statreport.estimates.new_rows import read_columns
from statreport.families.family import Family
from statreport.families.integrated import IntegratedLink
from statreport.families.stored_equation import RandomPart
from statreport.results.prediction_records import StoredGroups, StoredRandom
from statreport.study.options import Study


def stored_random(estimates: Estimates) -> StoredRandom | None:
    """The groups may be people, so they are kept only on request."""
    effects, sample = estimates.random_effects, estimates.design.sample
    if effects is None:
        return None
    kept = estimates.design.random if estimates.study.keep_levels else ()
    columns = {name: sample.columns[name] for term in kept for name in term.grouping.columns}
    return StoredRandom(
        factor_slopes=None if effects.factor_slopes is None else effects.factor_slopes.tolist(),
        groups=[
            StoredGroups(levels=level_names(term.grouping, sample), effects=modes.tolist())
            for term, modes in zip(kept, effects.modes, strict=False)
        ],
        merges={name: column.merges for name, column in columns.items() if column.merges},
        aliases={name: column.aliases for name, column in columns.items() if column.aliases},
    )


def group_places(stored: StoredRandom, encoding: Encoding, data: Data, study: Study, count: int) -> list[Array]:
    """For each random term, each new row's place among the stored groups; -1 for any other, or if it names none."""
    places = [np.full(count, -1) for _ in encoding.random]
    for place, (coding, groups) in enumerate(zip(encoding.random, stored.groups, strict=False)):
        as_levels = replace(encoding, kinds=dict.fromkeys(coding.grouping, "category"), merges=stored.merges)
        with suppress(StatReportError):  # the rows need not have the column
            columns = read_columns(as_levels, data, coding.grouping, study)[0]
            places[place] = places_of_levels(columns, coding.grouping, groups.levels, stored.aliases)
    return places


def random_part(stored: StoredRandom, family: Family, columns: list[Array], places: list[Array]) -> RandomPart:
    """From each term's `columns` in the new rows, and the `group_places`."""
    shift = np.zeros(len(places[0]))
    for groups, values, place in zip(stored.groups, columns, places, strict=False):
        shift += np.where(place >= 0, (np.array(groups.effects)[place].T * values).sum(axis=0), 0)
    unknown = np.vstack([values * (place < 0) for values, place in zip(columns, places, strict=True)])
    link = None
    if stored.factor_slopes is not None and family.density:
        varying = np.full(len(unknown), np.nan)
        link = IntegratedLink(
            within=family.link, density=family.density, units=np.array(stored.factor_slopes), constants=varying
        )
    return RandomPart(shift=shift, known=np.any(np.array(places) >= 0, axis=0), columns=unknown, link=link)


def new_group_notes(encoding: Encoding, places: list[Array]) -> Array:
    """Says of each row over which groups its prediction is averaged."""
    notes = np.full(len(places[0]), "", object)
    for name, place in {":".join(c.grouping): place for c, place in zip(encoding.random, places, strict=True)}.items():
        notes[place < 0] += np.where(notes[place < 0] == "", f"for a new {name}", f" and {name}").astype(object)
    return notes
