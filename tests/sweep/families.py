"""Each family's part in the sweep: how its outcome is generated, and how one is found in a real table."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from statreport.families.choice import FAMILIES as REGISTERED
from sweep import columns

SHRINKING = ("ridge", "lasso", "elastic-net")


@dataclass(frozen=True)
class Outcome:
    text: str
    """The formula's left side."""
    columns: dict
    options: dict = field(default_factory=dict)
    terms: tuple = ()
    """What the right side must hold too, such as an offset."""

    def formula(self, right):
        return f"{self.text} ~ {' + '.join([right, *self.terms])}"


@dataclass(frozen=True)
class Family:
    share: float
    generate: Callable
    """(dice, a table of predictors) -> Outcome"""
    find: Callable
    """(dice, a real table) -> Outcome, or None if it has no such column"""
    penalties: tuple = SHRINKING
    intervals: tuple = ("wald",)


def quoted(name):
    return name if name.isidentifier() else f"`{name}`"


def _measured(dice, frame):
    values = columns.signal(dice, frame) + dice.standard_t(dice.pick([3, 30]), len(frame))
    kind = dice.weighted({"plain": 4, "tied": 3, "skewed": 1, "logged": 2, "tiny": 1, "huge": 1})
    if kind == "logged":
        return Outcome(f"{dice.pick(['log', 'log2', 'log10', 'log1p'])}(y)", {"y": np.exp(values / 2)})
    shapes = {
        "plain": (120 + 15 * values).round(1),
        "tied": np.clip(3 + values, 1, 5).round(),
        "skewed": np.exp(values / 2).round(2),
        "tiny": (5 + values) * 1e-8,
        "huge": (5 + values) * 1e11,
    }
    return Outcome("y", {"y": shapes[kind]}, {"family": "linear"} if kind == "tied" else {})


def _events(dice, frame):
    return columns.signal(dice, frame) + dice.logistic(size=len(frame)) > dice.pick([-1, 0, 0, 1, 3])


def _binary(dice, frame):
    absent, present = dice.pick([(0, 1), (0, 1), ("No", "Yes"), (False, True), (1, 2), ("Alive", "Dead")])
    options = {"event": present} if present in (2, "Dead") else {}
    return Outcome("y", {"y": np.where(_events(dice, frame), present, absent)}, options)


def _several_binary(dice, frame):
    names = ["pain", "nausea", "rash"][: dice.integers(2, 4)]
    return Outcome(" + ".join(names), {name: _events(dice, frame).astype(int) for name in names})


def _classes(dice, frame):
    names = np.array(["Car", "Bus", "Bike", "On foot", "Train"][: dice.pick([3, 3, 4, 5])])
    utilities = [columns.signal(dice, frame) + dice.normal(0, 0.6) + dice.gumbel(size=len(frame)) for _ in names]
    values = names[np.argmax(utilities, axis=0)]
    return Outcome("y", {"y": values}, {"baseline": str(values[0])} if dice.chance(0.3) else {})


def _counts(dice, frame):
    rows = len(frame)
    means = dice.pick([0.2, 2, 2, 30, 1e5]) * np.exp(np.clip(columns.signal(dice, frame), -6, 6) / 2)
    if dice.chance(0.5):
        shape = dice.pick([0.5, 5])
        means = means * dice.gamma(shape, 1 / shape, rows)
    if dice.chance(0.5):
        return Outcome("y", {"y": dice.poisson(means)})
    time = dice.uniform(0.1, 3, rows)
    values = {"y": dice.poisson(means * time), "follow_up": time * dice.pick([1, 365, 1e6])}
    return Outcome("y", values, terms=("offset(log(follow_up))",))


def _counts_with_zeros(dice, frame):
    outcome = _counts(dice, frame)
    kept = columns.signal(dice, frame) + dice.logistic(size=len(frame)) > dice.pick([-9, -2, -1, 0])
    options = {"zero_part": "1"} if dice.chance(0.2) else {}
    return replace(outcome, columns=outcome.columns | {"y": outcome.columns["y"] * kept}, options=options)


def _ordered(dice, frame):
    names = np.array(["Nil", "Slight", "Mild", "Moderate", "Severe", "Extreme", "Fatal"][: dice.pick([3, 3, 4, 5, 7])])
    cuts = np.sort(dice.uniform(-2.5, 2.5, len(names) - 1))
    ranks = np.digitize(columns.signal(dice, frame) + dice.logistic(size=len(frame)), cuts)
    if dice.chance(0.5):
        return Outcome("y", {"y": ranks + 1})
    return Outcome("y", {"y": names[ranks]}, {"levels": {"y": names[np.unique(ranks)].tolist()}})


def _matched(dice, frame):
    sets = np.arange(len(frame)) // dice.pick([2, 2, 3, 5, 12])
    liability = columns.signal(dice, frame) + dice.gumbel(size=len(frame))
    cases = liability > dice.pick([0, 1])
    if dice.chance(0.7):
        cases = liability == np.maximum.reduceat(liability, np.unique(sets, return_index=True)[1])[sets]
    return Outcome("y", {"y": cases.astype(int), "matched": sets}, terms=("strata(matched)",))


def _found_matched(dice, frame):
    found = column_that(lambda column: set(column.dropna()) == {0, 1}, lambda column: {})(dice, frame)
    sets = dice.permutation(len(frame)) // dice.pick([2, 4, 12])
    return found and replace(found, columns=found.columns | {"matched": sets}, terms=("strata(matched)",))


def _is_rating(column):
    return column.dtype.kind in "if" and 3 <= column.nunique() <= 12


def _times(dice, frame):
    rows = len(frame)
    until_event = dice.exponential(size=rows) * np.exp(-np.clip(columns.signal(dice, frame), -6, 6))
    until_loss = dice.exponential(dice.pick([0.2, 2, 2, 1e9]), rows)
    unit = dice.pick([1, 12, 365])
    stop = np.ceil(np.minimum(until_event, until_loss) * unit) if unit > 1 else np.minimum(until_event, until_loss)
    values = {"exit_time": stop, "y": (until_event < until_loss).astype(int)}
    options = {"times": [0.1 * unit, min(2 * unit, float(np.quantile(stop, 0.9)))]} if dice.chance(0.5) else {}
    terms = ()
    if dice.chance(0.3):
        values["centre"] = dice.integers(0, dice.pick([2, 3, 30]), rows)
        terms = ("strata(centre)",)
    if dice.chance(0.7):
        return Outcome("Surv(exit_time, y)", values, options, terms)
    values["entry_time"] = stop * dice.uniform(-1, 0.9, rows).clip(0)
    return Outcome("Surv(entry_time, exit_time, y)", values, options, terms)


def _competing_times(dice, frame):
    """Some of those who ended in an event had another."""
    outcome = _times(dice, frame)
    values = {name: column for name, column in outcome.columns.items() if name != "entry_time"}
    values["y"] = values["y"] * dice.choice([1, 1, 2, dice.pick([1, 2, 3])], len(frame))
    return replace(outcome, text="Surv(exit_time, y == 1)", columns=values)


def _found_competing_times(dice, frame):
    found = _found_times(dice, frame)
    if not found:
        return None
    time, status = found.columns
    endings = found.columns[status] * dice.integers(1, 3, len(frame))
    return Outcome(f"Surv({quoted(time)}, {quoted(status)} == 1)", found.columns | {status: endings})


def _found_times(dice, frame):
    times = [name for name in frame if columns.is_measurement(frame[name]) and frame[name].min() >= 0]
    statuses = [name for name in frame if set(frame[name].dropna()) == {0, 1}]
    if not times or not statuses:
        return None
    names = [dice.pick(times), dice.pick(statuses)]
    return Outcome(f"Surv({', '.join(map(quoted, names))})", {name: frame[name] for name in names})


def _is_count(column):
    values = column.dropna()
    return values.dtype.kind in "if" and values.nunique() > 2 and bool(((values >= 0) & (values % 1 == 0)).all())


def column_that(suits, options):
    """Finds an outcome among the columns that suit; `options` gives what the study must say of that column."""

    def find(dice, frame):
        names = [name for name in frame if suits(frame[name])]
        if not names:
            return None
        name = dice.pick(names)
        return Outcome(quoted(name), {name: frame[name]}, options(frame[name]))

    return find


def _indicators(dice, frame):
    names = dice.some([name for name in frame if set(frame[name].dropna()) == {0, 1}], 2)
    if len(names) < 2:
        return None
    return Outcome(" + ".join(map(quoted, names)), {name: frame[name] for name in names})


FAMILIES = {
    "linear": Family(share=7, generate=_measured, find=column_that(columns.is_measurement, lambda column: {})),
    "logit": Family(
        share=7,
        generate=_binary,
        find=column_that(lambda column: column.nunique() == 2, lambda column: {"event": column.dropna().tolist()[0]}),
        penalties=(*SHRINKING, "firth"),
        intervals=("wald", "profile"),
    ),
    "several-logits": Family(
        share=2,
        generate=_several_binary,
        find=_indicators,
        penalties=(*SHRINKING, "firth"),
        intervals=("wald", "profile"),
    ),
    "multinomial": Family(
        share=4,
        generate=_classes,
        find=column_that(lambda column: 3 <= column.nunique() <= 6, lambda column: {"family": "multinomial"}),
    ),
}


def _as_named(entry, name):
    """The entry of another family of the same kind, with the family named in the study."""

    def naming(make):
        def made(dice, frame):
            outcome = make(dice, frame)
            return outcome and replace(outcome, options=outcome.options | {"family": name})

        return made

    return replace(entry, share=2, generate=naming(entry.generate), find=naming(entry.find), penalties=SHRINKING)


COUNTS = Family(
    share=2, generate=_counts, find=column_that(_is_count, lambda column: {}), intervals=("wald", "profile")
)
FAMILIES |= {name: _as_named(COUNTS, name) for name in ("poisson", "negative-binomial")}
WITH_ZEROS = replace(COUNTS, generate=_counts_with_zeros, intervals=("wald",))
FAMILIES |= {name: replace(_as_named(WITH_ZEROS, name), penalties=()) for name in ("hurdle", "zero-inflated")}
FAMILIES["ordinal"] = _as_named(
    replace(COUNTS, generate=_ordered, find=column_that(_is_rating, lambda column: {})), "ordinal"
)
FAMILIES["cox"] = Family(share=3, generate=_times, find=_found_times, intervals=("wald", "profile"))
FAMILIES["fine-gray"] = _as_named(Family(2, _competing_times, _found_competing_times), "fine-gray")
FAMILIES["conditional-logit"] = replace(COUNTS, generate=_matched, find=_found_matched)
FAMILIES["risk-ratios"] = _as_named(FAMILIES["logit"], "poisson")

for _name, _family in REGISTERED.items():
    if _name not in FAMILIES:
        _like = next(
            own for own in FAMILIES if own in REGISTERED and REGISTERED[own].measure.kind == _family.measure.kind
        )
        FAMILIES[_name] = _as_named(FAMILIES[_like], _name)
