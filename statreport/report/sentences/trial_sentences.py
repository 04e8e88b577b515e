"""A trial's main result, told as risks: their ratio, their difference and the number needed to treat."""

from collections.abc import Iterator

from statreport.report.model_view import ModelView
from statreport.report.notes import risk_notes
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.prose import in_series, placed, sentence
from statreport.report.sentences import arm_words, evidence, model_sentences, number_needed, risk_sentences
from statreport.report.sentences.crude_sentences import is_overturned
from statreport.report.stored_values import limits_of
from statreport.report.words import comparison_words
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import RiskContrast
from statreport.text.document import Text, joined
from statreport.text.english import is_quoted

MOST_TOLD = 3


def compares_risks(view: ModelView) -> bool:
    """Whether a trial's arms are compared on the risk of one event."""
    arm = view.model.exposure
    if view.study.design != "trial" or arm is None or view.several or view.shrunk or view.model.mediation:
        return False
    contrasts = view.marginal.of(view.outcome.outcome, arm)
    if not view.offers(Capability.RISKS) or not contrasts or view.predictors[arm].modifiers:
        return False
    return contrasts[0].kind == "level"


def _contrasts(view: ModelView) -> list[RiskContrast]:
    """The contrasts between arms that sentences tell."""
    rows = risk_sentences.latest(view.marginal.of(view.outcome.outcome, view.model.exposure or ""))
    if not (compares_risks(view) or rows and rows[0].unadjusted and not view.several):
        return []
    known = all(row.risk_difference is not None for row in rows)
    return rows if known and len(rows) <= MOST_TOLD else []


def main_result(view: ModelView) -> Text:
    """For the summary: of a few arms, on an event that has no time."""
    rows = _contrasts(view)
    if not rows or rows[0].time is not None:
        return ""
    if len(rows) == 1:
        return _compared(view, rows[0], _lead_in(view, rows[0], 3), first=True)
    separated = any(effect.status == "separated" for effect in view.effects.of(rows[0].outcome, rows[0].term))
    return risk_sentences.differences_sentence(view, rows) if separated else _ratios(view, rows)


def _ratio_name(view: ModelView) -> str:
    return view.absolute.ratio_name.replace("probability ratio", "relative probability")


def _ratios(view: ModelView, rows: list[RiskContrast]) -> Text:
    """Of several arms against one, as the results give them. Nothing where those are the model's own."""
    if any(not row.risk_ratio or row.unadjusted or risk_notes.same_effect(view, row) for row in rows):
        return ""
    if len({row.interval == "bootstrap" for row in rows}) > 1:  # only the first is labelled
        return ""
    term, kind = rows[0].term, "bootstrap" * (rows[0].interval == "bootstrap")
    *places, base = view.names.places(term, [*(row.value for row in rows), rows[0].against])
    if not base.startswith(("in the ", "among ")):
        return ""

    def quote(row: RiskContrast, first: bool) -> Text:
        return risk_sentences.ratio_amount(view, row, view.ci * first, kind * first)

    ratios = in_series(placed(rows, quote, places))
    told = (f"the {_ratio_name(view)} was ", ratios, f", compared with {base.partition(' ')[2]}")
    return joined([sentence(_lead_in(view, rows[0], 3), told), evidence.sentences(view, term, True, whole=True)])


def results(view: ModelView) -> Text:
    rows = _contrasts(view)
    gaps = view.follow_up.risk_gaps(view.model.exposure or "")
    if not rows:
        return gaps
    lead_in = _lead_in(view, rows[0]) if rows[0].time is None else ""
    told = [_compared(view, row, lead_in if row is rows[0] else "", row is rows[0]) for row in rows]
    if rows[0].time is not None:
        risks = risk_sentences.latest(view.risks.of(rows[0].outcome, rows[0].term))
        risks = sorted(risks, key=lambda risk: len(risks) == 2 and risk.value == rows[0].against)
        told.insert(0, (risk_sentences.levels_clause(view, risks), "."))
        if len(rows) == 1:
            told.append(risk_sentences.at_other_times(view, rows[0]))
    return joined([*told, "" if rows[0].unadjusted else model_sentences.failed_basis(view), gaps])


def _lead_in(view: ModelView, row: RiskContrast, most: int = 6) -> str:
    if row.unadjusted:
        return f"the adjusted model could not compare the {view.names.arm_noun}s. Without adjustment"
    return view.predictors.lead_in(row.term, most)


def _compared(view: ModelView, row: RiskContrast, lead_in: str, first: bool) -> Text:
    scale = view.absolute
    effect = risk_notes.same_effect(view, row)
    kind = "bootstrap" if row.interval == "bootstrap" and first else ""
    ratio = (
        view.quoting.cell(effect, True)
        if effect
        else risk_sentences.ratio_amount(view, row, view.ci if first else "", kind)
    )
    relabel = kind != view.quoting.kind if effect else first and scale.ratio_texts(row) == [NOT_ESTIMABLE]
    label = view.ci if relabel else ""
    difference = view.numbers.in_sentence(
        scale.difference_texts(row), label, scale.difference_unit, kind if relabel else ""
    )
    subject = f"the {_ratio_name(view)} {comparison_words.versus(view.names, row)}"
    if _ratio_name(view) != scale.ratio_name and not is_quoted(view.wording.topic):
        subject = f"the relative probability of {view.wording.topic} {comparison_words.versus(view.names, row)}"
    gap = scale.difference_name if _ratio_name(view) == scale.ratio_name else "absolute difference"
    told = sentence(lead_in, (f"{subject} was ", ratio, f", and the {gap} was ", difference))
    if row.nnt_upper is not None:
        return (told, " ", number_needed.statement(view, row, names_arm=len(_contrasts(view)) > 1))
    if row.risk_difference_lower is None:
        return told
    if measure := _dissenting(view, row):
        return (
            told,
            f" The evidence of a difference is borderline: the interval of the {scale.difference_name} includes no "
            f"effect, and that of the {measure} does not.",
        )
    return told


def _dissenting(view: ModelView, row: RiskContrast) -> str:
    """A measure of the same comparison whose interval excludes no effect, if there is one."""
    limits = limits_of(row.risk_ratio_lower, row.risk_ratio_upper)
    if not risk_notes.same_effect(view, row) and limits and not limits[0] <= 1 <= limits[1]:
        return view.absolute.ratio_name
    for effect in view.effects.of(row.outcome, row.term) if row.time is None else []:
        limits = view.quoting.interval(effect) if effect.value == row.value else []
        if limits and not limits[0] <= 0 <= limits[1]:
            return view.measure.name
    return ""


def evidence_alone(view: ModelView) -> Text:
    """All that the model adds where `results` has just given its one ratio."""
    rows = _contrasts(view) if compares_risks(view) and view.is_clinical_trial else []
    effect = risk_notes.same_effect(view, rows[0]) if len(rows) == 1 and rows[0].time is None else None
    if effect is None or effect.p_value is None or view.quoting.bootstrap or is_overturned(view, effect):
        return ""
    strength = "evidence" if effect.p_value < view.significance else "no clear evidence"
    told = f"There was {strength} of a difference between the {view.names.arm_noun}s ("
    return (told, view.numbers.p_clause(effect.p_value), ")", ".")


def models_risks(view: ModelView) -> bool:
    """Whether the trial's table has a column of risks from the model, beside or in place of the counts."""
    arm = view.model.exposure or ""
    unadjusted = view.marginal.of(view.outcome.outcome, arm)[0].unadjusted
    return view.offers(Capability.RISKS_BY_TIME) or bool(view.predictors.adjustment(arm)) and not unadjusted


def method_sentences(view: ModelView) -> Iterator[Text]:
    if compares_risks(view) and arm_words.are_treatments(view):
        yield f"The {number_needed.NAME} is the reciprocal of the {view.absolute.difference_name}."
