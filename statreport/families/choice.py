"""Every family, and the choice among them."""

from collections.abc import Sequence

from statreport.data.outcomes import MANY_VALUES, Response
from statreport.data.reading.coded_columns import codebook_row
from statreport.data.values import kind_of
from statreport.errors import StatReportError
from statreport.families.conditional_logit import ConditionalLogit
from statreport.families.cox import Cox
from statreport.families.family import Family
from statreport.families.fine_gray import FineGray
from statreport.families.linear import Linear
from statreport.families.logit import Logit
from statreport.families.multinomial import Multinomial
from statreport.families.negative_binomial import NegativeBinomial
from statreport.families.ordinal import Ordinal
from statreport.families.poisson import Poisson
from statreport.families.probit import Probit
from statreport.families.two_part import Hurdle, ZeroInflated
from statreport.findings.about_specification import CodedOutcome
from statreport.results.capabilities import Capability
from statreport.study.options import Study

LINEAR = Linear()
LOGIT = Logit()
MULTINOMIAL = Multinomial()
ORDINAL = Ordinal()
POISSON = Poisson()
COX = Cox()
CONDITIONAL = ConditionalLogit()
OF_A_PROPENSITY = LOGIT
FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        LINEAR,
        LOGIT,
        MULTINOMIAL,
        Probit(),
        POISSON,
        NegativeBinomial(),
        Hurdle(),
        ZeroInflated(),
        ORDINAL,
        COX,
        FineGray(),
        CONDITIONAL,
    )
}


def family_of_mediator(binary: bool) -> Family:
    return LOGIT if binary else LINEAR


def reads_classes(study: Study) -> bool:
    """Whether the outcome's cells are names of classes, however much they look like numbers."""
    return study.family is not None and Capability.CLASS_EQUATIONS in FAMILIES[study.family].measure.offers


def choose_family(responses: Sequence[Response], study: Study) -> Family:
    """The one that the study names, or that its outcomes imply."""
    named = FAMILIES[study.family] if study.family else None
    for response in responses:
        if response.times is None:  # where nobody is censored, the times still vary
            response.require_variation()
        if len(responses) > 1:
            _require_binary(response, named)
    if len(responses) > 1 and responses[0].strata is not None:
        raise StatReportError("Several outcomes cannot share strata(). Fit each in a model of its own.")
    return (named or _implied(responses[0])).variant(responses[0])


def _require_binary(response: Response, named: Family | None) -> None:
    count = len(response.distinct)
    if count > 2 or (named and Capability.EVENT_PROBABILITY not in named.measure.offers):
        raise StatReportError(
            f"Several outcomes are fitted as binary logits, and {response.name} has "
            f"{f'over {MANY_VALUES}' if count > MANY_VALUES else count} distinct values and the family "
            f"{named.name if named else 'unstated'}. Fit it by itself, or make it binary."
        )


def _implied(response: Response) -> Family:
    distinct = response.distinct
    if response.times is not None:
        return COX
    if response.offset is not None:
        return POISSON
    if len(distinct) == 2:
        return LOGIT if response.strata is None else CONDITIONAL
    if kind_of(response.values) == "category":
        study = response.study
        return ORDINAL if codebook_row(study, response.name).type == "ordered" and not study.baseline else MULTINOMIAL
    if len(distinct) <= 10 and not (distinct % 1).any() and len(response.values) >= 3 * len(distinct):
        response.findings.append(CodedOutcome(outcome=response.name, values=sorted(distinct.tolist())))
    return LINEAR
