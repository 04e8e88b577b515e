"""The absorbed effects themselves, which only prediction needs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from statreport.core.absorbed_poisson import FAR
from statreport.core.arrays import Array
from statreport.core.sweeping import Sweeper
from statreport.data.encoding import Encoding
from statreport.data.reading.sources import Data
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, as_category
from statreport.errors import StatReportError
from statreport.estimates.estimates import Estimates
from statreport.estimates.new_rows import read_columns
from statreport.results.prediction_records import StoredEffect, StoredEffects
from statreport.study.options import Study

KEEP_LEVELS = "To predict, run the study again with keep_levels = true."


def _sum_of_effects(estimates: Estimates) -> Array:
    """Each row's linear predictor, less the part that the columns and any offset have in it."""
    design = estimates.design
    offset = 0 if design.offset is None else design.offset
    return estimates.eta[0] - offset - estimates.basis.working(design.matrix().T) @ estimates.values


def vanished_rows(estimates: Estimates) -> Array:
    """Under a log link, those whose fitted mean tends to zero."""
    first, counts = estimates.sets[0], estimates.outcome.values
    if not first.family.link.curved:
        return np.zeros(len(counts), bool)
    return np.asarray((counts == 0) & (first.eta[0] < np.log(np.average(counts, weights=first.weights)) - FAR + 1))


def estimate_effects(estimates: Estimates, whole: bool) -> StoredEffects | None:
    """The levels may be people, so they are kept only for a model in memory, which is `whole`, or on request."""
    design = estimates.design
    if not design.absorbed:
        return None
    if not (whole or estimates.study.keep_levels):
        return StoredEffects(effects=[], probe=[], merges={}, aliases={})
    basis = estimates.basis
    sweeper = Sweeper([effect.codes for effect in design.absorbed], estimates.weights * ~vanished_rows(estimates))
    scaled = basis.scaled(design.matrix().T)
    values = sweeper.split(np.mean([_sum_of_effects(member) for member in estimates.sets], axis=0))[1]

    # Any parameters, less the effects that fit their predictions, predict zero in every analysed row.
    random = np.random.default_rng(0)
    slopes = random.normal(size=len(estimates.undetermined)) @ estimates.undetermined
    slopes /= max(np.abs(scaled @ slopes).max(), 1)
    shifts = [random.normal(size=effect.levels) for effect in design.absorbed]
    moved = scaled @ slopes + sum(shift[effect.codes] for shift, effect in zip(shifts, design.absorbed, strict=True))
    probes = [(shift - fitted).round(9) + 0.0 for shift, fitted in zip(shifts, sweeper.split(moved)[1], strict=True)]

    effects = [
        StoredEffect(
            columns=list(effect.columns),
            levels=level_names(effect, design.sample),
            values=of_levels.tolist(),
            probe=probe.tolist(),
        )
        for effect, of_levels, probe in zip(design.absorbed, values, probes, strict=True)
    ]
    columns = {name: design.sample.columns[name] for effect in design.absorbed for name in effect.columns}
    return StoredEffects(
        effects=effects,
        probe=slopes.tolist(),
        merges={name: column.merges for name, column in columns.items() if column.merges},
        aliases={name: column.aliases for name, column in columns.items() if column.aliases},
    )


def effects_in(stored: StoredEffects, encoding: Encoding, data: Data, study: Study, rows: Array) -> tuple[Array, Array]:
    """For new `rows`, centred and scaled: the sum of their effects, and why some have none, or else ""."""
    if not stored.effects:
        raise StatReportError(
            f"The results hold none of the absorbed effects, whose levels may identify people. {KEEP_LEVELS}"
        )
    names = list(dict.fromkeys(name for effect in stored.effects for name in effect.columns))
    as_levels = replace(encoding, kinds=dict.fromkeys(names, "category"), merges=stored.merges)
    columns = read_columns(as_levels, data, names, study)[0]
    total = np.zeros(len(rows))
    moved = rows @ np.array(stored.probe)
    notes = np.full(len(rows), "", object)
    for effect in stored.effects:
        places = places_of_levels(columns, effect.columns, effect.levels, stored.aliases)
        total += np.array(effect.values)[places]
        moved += np.array(effect.probe)[places]
        notes[places < 0] = f"no effect was fitted for this {':'.join(effect.columns)}"
    notes[(notes == "") & (np.abs(moved) > 1e-6)] = "not estimable"
    return np.where(notes == "", total, np.nan), notes


def level_names(effect: AbsorbedEffect, sample: Sample) -> list[list[str]]:
    """For each of its columns, the value in each level."""
    return [list(as_category(sample.values(name)[effect.examples])) for name in effect.columns]


def places_of_levels(
    columns: Mapping[str, Values], names: Sequence[str], levels: list[list[str]], aliases: Mapping[str, dict[str, str]]
) -> Array:
    """Each new row's place among the `level_names`, or -1."""
    given = [
        _spelled_as(columns[name], known, aliases.get(name, {})) for name, known in zip(names, levels, strict=True)
    ]
    return np.asarray(pd.MultiIndex.from_arrays(levels).get_indexer(pd.MultiIndex.from_arrays(given)))


def _spelled_as(values: pd.Categorical, levels: list[str], aliases: dict[str, str]) -> Array:
    """The values as text, with the codes of a labelled column as their labels."""
    known = set(levels)
    names = [level if level in known else aliases.get(level, level) for level in values.categories]
    return np.array([*names, ""], object)[values.codes]
