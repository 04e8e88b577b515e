"""The sources of the methods that ran, where those depend on the model."""

from statreport.report.model_view import ModelView
from statreport.results.capabilities import Capability
from statreport.text.bibliography import Source
from statreport.text.document import Citation, cite

MODELS = {
    frozenset({Capability.HURDLE}): Source.HURDLE,
    frozenset({Capability.EXCESS_ZEROS}): Source.ZERO_INFLATION,
    frozenset({Capability.RISKS_BY_TIME}): Source.COX,
    frozenset({Capability.THRESHOLDS}): Source.PROPORTIONAL_ODDS,
    frozenset({Capability.EVENT_PROBABILITY, Capability.RISK_RATIOS}): Source.MODIFIED_POISSON,
}
PENALTIES = {0.0: Source.RIDGE, 1.0: Source.LASSO}
"""By the lasso's share of the penalty."""


def of_model(view: ModelView) -> Citation:
    sources = [source for needs, source in MODELS.items() if needs <= view.measure.offers]
    if view.offers(Capability.SUBDISTRIBUTION):
        sources = [Source.FINE_GRAY]
    if view.offers(Capability.RECURRENT_EVENTS):
        sources = [Source.ANDERSEN_GILL]
    if view.model.penalty == "firth":
        sources += [Source.FIRTH, Source.HEINZE_SCHEMPER]
    elif view.shrunk and view.model.l1_ratio is not None:
        sources.append(PENALTIES.get(view.model.l1_ratio, Source.ELASTIC_NET))
    return cite(*sources)


def of_errors(view: ModelView) -> Citation:
    """Model-based errors need none."""
    model = view.model
    if view.score.weighted:
        return cite(Source.ESTIMATED_WEIGHTS)
    if model.survey:
        return cite(Source.LINEARISATION)
    if model.covariance == "scaled" or not model.robust:
        return cite()
    if model.two_way:
        return cite(Source.TWO_WAY_CLUSTERS)
    if model.clusters or view.score.matched:
        return cite(Source.BELL_MCCAFFREY if model.covariance == "jackknife" else Source.CLUSTERED)
    return cite(Source.SANDWICH if model.covariance in ("model", "hc0") else Source.MACKINNON_WHITE)


def of_bootstrap(view: ModelView) -> Citation:
    facts = view.model.bootstrap
    if not facts:
        return cite()
    rescaled = [Source.RAO_WU] if view.model.survey else []
    return cite(Source.BCA if facts.method == "bca" else Source.BOOTSTRAP, *rescaled)


def of_standardisation(view: ModelView) -> Citation:
    """The source is about probabilities, so means, counts and survival have none."""
    of_probabilities = view.offers(Capability.EVENT_PROBABILITY) or view.offers(Capability.CLASS_PROBABILITIES)
    return cite(Source.STANDARDISATION) if of_probabilities else cite()
