"""Rows that are copies of others."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statreport.analysis.doubts.identifiers import keys_of, places_in_table, typed
from statreport.analysis.doubts.repeated_rows import says_how_rows_depend
from statreport.analysis.doubts.trial_fit import trial_residuals
from statreport.core.arrays import Array
from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.design import Design
from statreport.data.outcomes import MANY_VALUES
from statreport.data.values import Values, kind_of
from statreport.errors import StatReportError, counted
from statreport.estimates.specification import Specification
from statreport.study.options import Study

SCREENED_ROWS = 5000


def ask_about_copies(model: Specification, study: Study) -> None:
    design = model.design
    columns = design.outcomes[0].columns
    if says_how_rows_depend(study) or meant_as_is(study, *columns):
        return
    if copies := _count_copies(model):
        raise StatReportError(
            f"{copies:,} of {counted(len(design.sample), 'row')} duplicate another row in every variable of the model, "
            "far more than chance would give. Copies make intervals too narrow and cross-validation too hopeful. "
            "Delete them; or if they are repeated records of one subject, name its identifier in cluster. If each row "
            f"is a case of its own, set {as_is_line(study, columns[0])}."
        )


def _count_copies(model: Specification) -> int:
    """How many rows repeat another beyond chance, or 0. Rows with imputed values, being copies, do not count."""
    design = model.design
    if design.sample.gaps:
        design = design.on_rows(np.flatnonzero(~design.imputed(design.sample.gaps)))
    sample = design.sample
    if sample.frequency or len(sample) < 12 or _surely_has_few(design):
        return 0
    effects = [effect.codes for effect in design.absorbed]
    inputs = _identities([*map(design.values, design.encoding.kinds), *effects], len(sample))
    times = [time for outcome in design.outcomes if outcome.times is not None for time in outcome.times]
    if design.outcomes[0].time_name in design.encoding.kinds:
        times = []  # person-time is an input, on which like rows agree by definition
    outcomes = _identities([*times, *(outcome.values for outcome in design.outcomes)], len(sample))
    whole = _identities([inputs, outcomes], len(sample))
    copies = len(whole) - (int(whole.max()) + 1)
    if copies < max(5, 0.1 * len(whole)):
        return 0
    if _is_appended_to_itself(whole):
        return len(whole) // 2
    if not _repeats_beyond_chance(inputs, outcomes, whole):
        return 0
    if _differ_elsewhere(design, whole) or _were_counted_out(design, whole, model.study):
        return 0
    return copies if outcomes.max() >= MANY_VALUES or _agree_beyond_the_model(model, design, inputs, whole) else 0


def _surely_has_few(design: Design) -> bool:
    """Spares a long table the full count. Copies share every value, so a narrow range of one column holds its own."""
    rows = len(design.sample)
    if rows < 4 * SCREENED_ROWS:
        return False
    columns = [*(outcome.values for outcome in design.outcomes), *map(design.values, design.encoding.kinds)]
    numbers = [values for values in columns if kind_of(values) == "number"]
    varied = max(numbers, key=lambda values: len(pd.unique(values[:: rows // 500])))
    middle = SCREENED_ROWS / rows / 2
    low, high = np.quantile(varied[:: rows // SCREENED_ROWS], [0.5 - middle, 0.5 + middle], method="nearest")
    slab = np.flatnonzero((varied >= low) & (varied <= high))
    return bool(_identities([values[slab] for values in columns], len(slab)).max() + 1 > 0.97 * len(slab))


def _differ_elsewhere(design: Design, whole: Array) -> bool:
    """Whether several unused columns tell most of the seeming copies apart. One may only number the rows."""
    places = places_in_table(design.sample)
    firsts = places[np.unique(whole, return_index=True)[1]][whole]
    telling = []
    for keys in map(keys_of, design.sample.table.glimpse().values()):
        copied = (places > firsts) & (places < len(keys))
        telling.append(2 * (keys[places[copied]] != keys[firsts[copied]]).sum() > copied.sum())
    return sum(telling) > max(1, len(telling) / 2)


def _were_counted_out(design: Design, whole: Array, study: Study) -> bool:
    """Whether an unused column says how many copies each row has, as when a table of counts was expanded."""
    places = places_in_table(design.sample)
    copies = np.bincount(whole)[whole]
    table = design.sample.table
    for name, cells in table.glimpse().items():
        values = typed(replace(table, cells={name: cells}), name, study)
        seen = places < len(values)
        if kind_of(values) == "number" and seen.any() and (values[places[seen]] == copies[seen]).mean() > 0.9:
            return True
    return False


def _agree_beyond_the_model(model: Specification, design: Design, inputs: Array, whole: Array) -> bool:
    """An outcome of few values also agrees wherever the predictors decide it. Copies agree where they do not."""
    sizes = np.bincount(inputs)[inputs]
    if np.median(sizes[sizes > 1]) > 4:
        return False
    expected_to_differ = max((residuals**2 @ (sizes - 1) for residuals in _class_residuals(model, design)), default=0)
    return bool(expected_to_differ >= 8 and _pairs(inputs) - _pairs(whole) <= 0.1 * expected_to_differ)


def _class_residuals(model: Specification, design: Design) -> list[Array]:
    """Cut off at 1, so that twice the mean square is about the chance that two like rows differ."""
    return [np.nan_to_num(residuals).clip(-1, 1) for residuals in trial_residuals(model, design)]


def _identities(columns: list[Values], rows: int) -> Array:
    """A code from 0 up for each combination of values."""
    combined = np.zeros(rows, np.uint64)
    for values in columns:
        plain = values.codes if kind_of(values) == "category" else values
        combined = pd.util.hash_array(combined) ^ pd.util.hash_array(np.asarray(plain))
    return pd.factorize(combined)[0]


def _pairs(codes: Array) -> float:
    """The number of pairs of rows with equal codes: sum n (n - 1) / 2 over the codes' counts n."""
    counts = np.bincount(codes).astype(float)
    return float(counts @ (counts - 1) / 2)


def _is_appended_to_itself(codes: Array) -> bool:
    """A designed or sorted table repeats too, but its half is then no less regular than the whole."""
    first, second = codes[: len(codes) // 2], codes[len(codes) // 2 :]
    if len(first) < 20 or not np.array_equal(first, second):
        return False
    return not any(np.array_equal(first[shift:], first[:-shift]) for shift in range(1, min(len(first) // 2, 200) + 1))


def _repeats_beyond_chance(inputs: Array, outcomes: Array, whole: Array) -> bool:
    """Rows that share their predictors are ordinary. Rows that then nearly always share their outcome are not.

    Of P pairs with equal predictors, P (1 - q) would differ by chance, with q the share of all pairs whose outcomes
    are equal. At most a quarter of that many may do so.
    """
    everyone = len(whole) * (len(whole) - 1) / 2
    expected_to_differ = _pairs(inputs) * (1 - _pairs(outcomes) / everyone)
    if expected_to_differ < 5 or _pairs(inputs) - _pairs(whole) > 0.25 * expected_to_differ:
        return False
    # A few large groups with one outcome each are a strong model, which other findings deal with.
    return bool(inputs.max() + 1 >= max(10, len(whole) / 12))
