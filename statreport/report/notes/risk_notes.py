"""How the intervals of absolute risks, their differences and their ratios were made."""

from collections.abc import Sequence

from statreport.errors import listed
from statreport.report.method_sentences import Methods, detail
from statreport.report.model_view import ModelView
from statreport.report.prose import capital, supported
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Effect, Risk, RiskContrast
from statreport.results.margin_records import Margin
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite

SCORES = ("score", "effective score")
POSSESSIVE = "'s"


def estimates_the_ratio(view: ModelView) -> bool:
    """Whether the model's measure is the ratio of risks, which every table then gives with the same interval."""
    return view.offers(Capability.RISK_RATIOS, Capability.COUNTS) and not view.offers(Capability.ZERO_PART)


def same_effect(view: ModelView, row: RiskContrast) -> Effect | None:
    """The model's own estimate of this ratio, whose interval then stands for it."""
    if not estimates_the_ratio(view) or row.unadjusted or row.risk_ratio is None:
        return None
    for effect in view.effects.of(row.outcome, row.term):
        if (effect.kind, effect.value, effect.against) == (row.kind, row.value, row.against) and not effect.stratum:
            return None if effect.estimate is None else effect
    return None


def takes_model_ratio(view: ModelView, rows: Sequence[RiskContrast]) -> bool:
    """Whether some ratio's interval is made otherwise than its difference's."""
    made_alike = "bootstrap" if view.quoting.bootstrap else "score"
    return any(same_effect(view, row) and row.interval != made_alike for row in rows)


def _variables(view: ModelView, rows: Sequence[Risk | Margin]) -> str:
    return listed(dict.fromkeys(view.names.words(row.term) for row in rows))


def _on_sizes(rows: Sequence[Risk | Margin]) -> str:
    if not any(row.interval == "effective score" for row in rows):
        return ""
    return ", based on effective sample sizes"


def _at_some_times(view: ModelView, rows: Sequence[Risk]) -> str:
    """Why the risks by some times have score intervals; nothing if all or none do."""
    scored = dict.fromkeys(row.time for row in rows if row.interval in SCORES and row.time is not None)
    others = [row.time for row in rows if row.time is not None and row.time not in scored]
    if not scored or not others:
        return ""
    times = listed(map(view.wording.moment, scored))
    if max(scored) < min(others) and all((row.risk or 0) < 0.5 for row in rows if row.time in scored):
        return f"at {times}, when some groups had few events, "
    return f"at {times}, when some estimates rested on few {view.unit}, "


def _has_ratio_of_counts(view: ModelView, scored: Sequence[Risk]) -> bool:
    terms = {row.term for row in scored}
    return not takes_model_ratio(view, [contrast for contrast in view.model.marginal if contrast.term in terms])


def score_intervals(view: ModelView, rows: Sequence[Risk], *, of_risks: bool = True) -> str:
    """A sentence on the rows that have score intervals, which names them unless all do."""
    scored = [row for row in rows if row.interval in SCORES]
    if not scored:
        return ""
    which = "" if len(scored) == len(rows) else f"for {_variables(view, scored)}, where counts were small, "
    which = _at_some_times(view, rows) or which
    methods = [
        f"{what} ({whose.removesuffix(POSSESSIVE)})" for whose, what, _ in _score_methods(view, scored, of_risks)
    ]
    intervals = "score intervals" if len(methods) > 1 else "a score interval"
    return capital(f"{which}we used {intervals} for {listed(methods)}{_on_sizes(scored)}.")


def _score_methods(view: ModelView, scored: Sequence[Risk], of_risks: bool) -> list[tuple[str, str, Source]]:
    """Whose interval, of what."""
    scale = view.absolute
    methods = [("Wilson's", f"each {scale.noun}", Source.WILSON)] * of_risks
    methods.append(("Newcombe's", "difference" if of_risks else f"the {scale.difference_name}", Source.NEWCOMBE))
    if _has_ratio_of_counts(view, scored):
        ratio = scale.ratio_name.replace("probability ratio", "relative probability")
        methods.append(("Koopman's", "ratio" if of_risks else f"the {ratio}", Source.KOOPMAN))
    return methods


def unadjusted(view: ModelView, rows: Sequence[Risk]) -> str:
    observed = [row for row in rows if row.unadjusted]
    if not observed:
        return ""
    return (
        f"The adjusted model had no finite estimate for {_variables(view, observed)}, so the {view.names.arm_noun}s' "
        f"{view.wording.risks} were compared without adjustment."
    )


def method_sentences(view: ModelView, *, of_risks: bool = True) -> Methods:
    """`of_risks` says that the groups' own risks are shown with intervals."""
    rows = [row for row in view.model.risks if view.model.exposure in (None, row.term)]
    yield unadjusted(view, rows)
    if not (scored := [row for row in rows if row.interval in SCORES]):
        return
    methods = _score_methods(view, scored, of_risks)
    told = score_intervals(view, rows, of_risks=of_risks)
    if not of_risks and len(scored) == len(rows):
        methods = methods[:1] if inference_of_counts(view) else methods  # which has told the ratio's
        whose, what = listed(one[0] for one in methods), listed(one[1] for one in methods)
        told = f"For {what}, we used {whose} score interval{'s, respectively' * (len(methods) > 1)}{_on_sizes(scored)}."
    yield supported(told, cite(*(source for _, _, source in methods)))
    if _on_sizes(scored):
        yield detail(
            "A group's effective size is the number of independent observations whose proportion would have the same "
            f"variance as its estimated {view.absolute.noun}."
        )


def inference_of_counts(view: ModelView) -> Text:
    """Replaces the model's own method, where its ratios are those of counts and have their score intervals."""
    if not any(
        row.interval == "score" and not row.unadjusted for row in view.model.marginal
    ) or not estimates_the_ratio(view):
        return ""
    return (
        f"We used Koopman's score interval for the {view.measure.name}",
        cite(Source.KOOPMAN),
        ", and Pearson's chi-squared test for the p-value.",
    )


def margin_methods(rows: Sequence[Margin]) -> str:
    """For a footnote, in words that follow "Intervals are". The supplementary methods say which row has which."""
    names = {"bootstrap": "the bootstrap", **dict.fromkeys(SCORES, "Newcombe's score method")}
    names["anderson-rubin"] = "Anderson and Rubin's method"
    used = dict.fromkeys(names.get(row.interval or "", "the delta method") for row in rows)
    return f"by {listed(used, last='or') or 'the delta method'}"


def margin_intervals(view: ModelView, rows: Sequence[Margin]) -> str:
    """How the marginal effects' intervals were made, in words that follow "Intervals are"."""
    scored = [row for row in rows if row.interval in SCORES]
    kinds = [
        ("by Anderson and Rubin's method", [row for row in rows if row.interval == "anderson-rubin"]),
        ("by the bootstrap", [row for row in rows if row.interval == "bootstrap"]),
        (f"by Newcombe's score method{_on_sizes(scored)}", scored),
    ]
    kinds = [(method, chosen) for method, chosen in kinds if chosen]
    if len(kinds) == 1 and len(kinds[0][1]) == len(rows):
        return kinds[0][0]
    whole = " overall" if any(row.stratum for row in rows) else ""
    told = [f"{method}, for {_variables(view, chosen)}{whole}" for method, chosen in kinds]
    if sum(len(chosen) for _, chosen in kinds) < len(rows) or not rows:
        told.append("otherwise by the delta method" if told else "by the delta method")
    return "; ".join(told)
