"""What the report says of random terms. Without them a text is empty, or is that of a working correlation."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report import digits
from statreport.report.method_sentences import Methods, detail, explaining
from statreport.report.model_view import ModelView
from statreport.report.notes import gee_notes
from statreport.report.outcomes import group_words
from statreport.report.outcomes.group_words import INTERCEPT, components, effect_words, groupings, groups
from statreport.report.prose import capital
from statreport.report.words.column_names import called
from statreport.results.capabilities import Capability
from statreport.results.random_records import Grouping
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite
from statreport.text.english import in_words, opening, singular


def structure(view: ModelView) -> str:
    """As in "a random intercept and slope of age for schools"."""
    parts: dict[str, list[str]] = {}
    for grouping in groupings(view):
        parts.setdefault(_effects_of(view, grouping), []).append(groups(view, grouping))
    return ", and ".join(f"{effects} for {listed(whose)}" for effects, whose in parts.items())


def _effects_of(view: ModelView, grouping: Grouping) -> str:
    rows = [row for row in components(view) if row.group == grouping.group]
    slopes = dict.fromkeys(effect_words(view, row.term).partition(" (")[0] for row in rows if row.term != INTERCEPT)
    plurals = [words.replace(" of ", "s of ", 1) for words in slopes]
    effects = listed(["intercepts"] * any(row.term == INTERCEPT for row in rows) + plurals)
    if len(rows) == 1:
        return f"random {effects}"
    pairs = sum(len(row.correlations) for row in rows)
    kind = (
        "uncorrelated"
        if not pairs
        else "correlated"
        if 2 * pairs == len(rows) * (len(rows) - 1)
        else "partly correlated"
    )
    return f"{kind} random {effects}"


def named_structure(view: ModelView) -> str:
    return f"With {structure(view)}." if view.model.mixed else gee_notes.footnote(view)


def footnote(view: ModelView) -> str:
    effects = f"The model had {structure(view)}." if view.model.mixed else named_structure(view)
    return f"{effects} {conditional(view)}".strip()


def _is_conditional(view: ModelView) -> bool:
    return not (view.offers(Capability.COUNTS) and all(row.term == INTERCEPT for row in view.model.random))


def conditional(view: ModelView) -> str:
    """A difference in means is the same within groups and over them, and so is a ratio of counts without slopes."""
    if not view.model.mixed or view.of_means or not view.predictors:
        return gee_notes.averaged(view)
    what = capital(view.measure.plural)
    if not _is_conditional(view):
        return f"{what} hold both for given random effects and on average over them."
    return (
        f"{what} are conditional on the random effects: they compare observations whose random effects are equal, as "
        "within one group, and are not population averages."
    )


def in_summary(view: ModelView) -> str:
    differs = view.model.mixed and view.predictors and view.measure.ratio and not view.offers(Capability.COUNTS)
    return f"{capital(view.measure.plural)} are conditional on the random effects." if differs else ""


def method_sentences(view: ModelView) -> Methods:
    mixed = view.model.mixed
    yield from gee_notes.method_sentences(view)
    if not mixed:
        return
    model = f"{'main ' * (len(view.results.models) > 1)}model"
    yield f"The {model} {_own_slopes(view) or f'had {structure(view)}{_layout(view)}'}."
    fitted: dict[str, Text] = {
        "REML": ("It was fitted by restricted maximum likelihood (REML)", cite(Source.MIXED_MODELS), "."),
        "ML": ("It was fitted by maximum likelihood", cite(Source.MIXED_MODELS), "."),
        "quadrature": "It was fitted by maximum likelihood, with adaptive Gauss-Hermite quadrature.",
        "Laplace": "It was fitted by maximum likelihood, with Laplace's approximation.",
    }
    yield fitted[mixed.method]
    if len(group_words.of_several_rows(view)) < len(mixed.groupings):
        yield "The intercept for each single count allows for overdispersion, and counts as residual variance."
    yield detail(
        "The random effects were assumed to be normally distributed, and independent of the "
        f"{view.predictor}s.{f' The quadrature had {mixed.points} points.' if mixed.points else ''}"
    )
    yield conditional(view) if _is_conditional(view) else detail(conditional(view))
    if not view.of_means and (view.model.risks or view.model.margins):
        yield "Absolute estimates were averaged over the distribution of the random effects."
    yield explaining(
        "marginal r²|intraclass",
        (
            f"The intraclass correlation and the marginal and conditional R² were computed{_scale(view)} from the "
            "variance components",
            cite(Source.NAKAGAWA),
            ".",
        ),
    )


def _own_slopes(view: ModelView) -> str:
    """Of the usual growth model: one grouping, with an intercept and a slope."""
    rows, (grouping, *others) = components(view), groupings(view)
    if others or len(rows) != 2 or rows[0].term != INTERCEPT or not (one := group_words.one_group(view, grouping)):
        return ""
    slope = effect_words(view, rows[1].term).replace("slope of ", "slope for ", 1)
    related = "allowed to correlate" if any(row.correlations for row in rows) else "assumed to be uncorrelated"
    return f"gave each {one} a random intercept and a random {slope}, which were {related}"


def _layout(view: ModelView) -> str:
    assert view.model.mixed
    if view.model.mixed.crossed:
        return ", which were crossed" if len(groupings(view)) == 2 else ", some of which were crossed"
    nested = [
        f"{groups(view, grouping)} nested in {groups(view, group_words.grouping_named(view, grouping.within))}"
        for grouping in group_words.of_several_rows(view)
        if grouping.within
    ]
    return f", with {listed(nested)}" if nested else ""


def _scale(view: ModelView) -> str:
    if view.of_means:
        return ""
    return " on the log scale" if view.offers(Capability.COUNTS) else " on the latent scale"


def comparison_methods(view: ModelView) -> Methods:
    holders: dict[str, list[str]] = {}
    for other in view.in_written_order():
        if structure(other) != structure(view):
            holders.setdefault(structure(other) or "no random effects", []).append(other.model.name)
    for effects, names in holders.items():
        yield f"{opening(called(view.results, view.style, *names))} had {effects}."
    tests = [model.mixed.test for model in view.results.models if model.mixed and model.mixed.test]
    if tests:
        boundary = ", allowing for a variance on the boundary" if all(test.mixture for test in tests) else ""
        yield f"Models with the same fixed terms were compared by a likelihood-ratio test{boundary}."


def sizes(view: ModelView) -> str:
    """Follows the sentence on how many rows were analysed."""
    if not (shared := group_words.of_several_rows(view)):
        return ""
    finest = max(shared, key=lambda grouping: grouping.levels)
    each = f"{finest.smallest:,} {view.unit} each"
    if finest.smallest < finest.largest:
        each = f"{finest.smallest:,} to {finest.largest:,} {view.unit} each (median {digits.plain(finest.median)})"
    if len(shared) > 1:
        return f"They came from {group_words.counted_groups(view)}; the {groups(view, finest)} had {each}."
    if view.people and view.people.number == finest.levels:
        if finest.smallest < finest.largest:
            return f"The {view.people.plural} had {each}."
        design = (
            view.model.crossover.conditions
            if view.model.crossover
            else len(view.study.long.at if view.study.long else ())
        )
        is_told = design == finest.largest
        return "" if is_told else f"Each {singular(view.people.plural)} had {in_words(finest.largest)} {view.unit}."
    return f"They came from {group_words.counted_groups(view)}, with {each}."


def of_metrics(view: ModelView) -> str:
    if not view.model.mixed:
        return ""
    sloped = any(row.term != INTERCEPT for model in view.results.fitted for row in model.random)
    averaged = "; with random slopes, their variance is averaged over the observations" * sloped
    return (
        f"The intraclass correlation is the random effects' share of the variance{_scale(view)} that the fixed effects "
        f"leave{averaged}. The marginal R² counts the fixed effects, and the conditional R² also the random effects."
    )


def summands(view: ModelView) -> list[str]:
    return [
        f"  + random {'intercept' if row.term == INTERCEPT else 'slope'} of {row.group}"
        + ("" if row.term == INTERCEPT else f" × {f'[{row.term}]' if '=' in row.term else row.term}")
        for row in components(view)
    ]


def equation_note(view: ModelView) -> Iterator[str]:
    if view.model.mixed:
        yield "The random effects are normal, with a mean of zero. " + (
            "For a new group, leave them out."
            if view.of_means
            else "For a new group, average the prediction over them: leaving them out gives that of a median group."
        )


def degrees(view: ModelView) -> Text:
    """Of a mixed model's t and F tests."""
    if not view.model.mixed:
        return ""
    lowered = "" if view.of_means else ", reduced because maximum likelihood underestimates variances"
    return (" with Satterthwaite's degrees of freedom", cite(Source.MIXED_TESTS), lowered)
