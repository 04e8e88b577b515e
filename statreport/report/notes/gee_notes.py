"""What the report says of a working correlation. Each text is empty for a model without one."""

from statreport.errors import listed
from statreport.report.method_sentences import Methods, detail
from statreport.report.model_view import ModelView
from statreport.report.prose import capital
from statreport.results.correlation_records import WorkingCorrelation
from statreport.text.bibliography import Source
from statreport.text.document import cite
from statreport.text.english import in_quotes

STRUCTURES = {
    "exchangeable": "an exchangeable",
    "ar1": "a first-order autoregressive",
    "unstructured": "an unstructured",
}
MOST_PAIRS = 6


def structure(view: ModelView) -> str:
    """As in "an exchangeable working correlation"."""
    working = view.model.working_correlation
    return f"{STRUCTURES[working[0].structure]} working correlation" if working else ""


def _method(view: ModelView) -> str:
    return f"{view.spelt('generalised')} estimating equations (GEE)"


def _estimate(view: ModelView) -> str:
    """A number, or the range over the pairs of visits and the outcomes."""
    records = view.model.working_correlation
    values = [record.estimate for record in records if record.estimate is not None]
    values += [pair.estimate for record in records for pair in record.pairs]
    ends = (view.numbers.bounded(end(values), 2) for end in (min, max) if values)
    return " to ".join(dict.fromkeys(ends))


def footnote(view: ModelView) -> str:
    if not view.model.working_correlation:
        return ""
    estimate = f" ({_estimate(view)})" if _estimate(view) else ""
    return f"Fitted by {_method(view)}, with {structure(view)}{estimate}."


def _clusters(view: ModelView) -> str:
    people = view.people
    return people.plural if people and people.number == view.model.clusters else "clusters"


def averaged(view: ModelView) -> str:
    """A difference in means is the same within clusters and over them."""
    if not view.model.working_correlation or not view.measure.ratio or not view.predictors:
        return ""
    return f"{capital(view.measure.plural)} are population averages, rather than comparisons within {_clusters(view)}."


def _has_every_visit(view: ModelView) -> bool:
    schedule, data = view.model.schedule, view.data
    return bool(schedule and data.analysed == data.rows and all(one.complete == one.people for one in schedule.groups))


def method_sentences(view: ModelView) -> Methods:
    if records := view.model.working_correlation:
        within = f"within {_clusters(view)}"
        yield (
            f"The model was fitted by {_method(view)}",
            cite(Source.CLUSTERED),
            f", with {structure(view)} {within}.",
        )
        yield detail(averaged(view))
        if not _has_every_visit(view):
            yield "GEE assumes that any outcomes lost to dropout or other causes were missing completely at random."
        yield from (detail(told) for record in records[:1] if not view.several for told in _details(view, record))
        if any(record.held for record in records):
            moved = ", moved towards zero" if any(record.repaired for record in records) else ""
            yield detail(
                "The working correlation did not settle within its bounds, and was held at that of the "
                f"residuals under independence{moved}."
            )
    for name, other in view.analyses.items():
        if structure(other) and structure(other) != structure(view):
            yield f"For {in_quotes(name)}, we used {'GEE' if records else _method(view)} with {structure(other)}."
        elif records and other.model.clusters and not other.study.correlation:
            yield f"For {in_quotes(name)}, no working correlation was used."


def _details(view: ModelView, record: WorkingCorrelation) -> list[str]:
    told = []
    visit = view.study.visit_column or ""
    if 0 < len(record.pairs) <= MOST_PAIRS:
        pairs = (
            f"{view.numbers.bounded(pair.estimate, 2)} ({view.names.level(visit, pair.earlier)} and "
            f"{view.names.level(visit, pair.later)})"
            for pair in record.pairs
        )
        told.append(f"By {view.names.words(visit)}, the working correlation was {listed(pairs, MOST_PAIRS)}.")
    elif estimate := _estimate(view):
        between = {"ar1": " between consecutive visits", "unstructured": " across the pairs of visits"}
        told.append(f"The working correlation was {estimate}{between.get(record.structure, '')}.")
    else:
        told.append("No cluster had two rows to correlate, so the estimates are those under independence.")
    if record.pairs and view.model.covariance == "jackknife":
        told.append(
            "To allow for the estimation of its K correlations from N observations, the jackknife variances were "
            "multiplied by 1 + 4K/N, or at most by 1.5."
        )
    if record.overdispersion is not None:
        alpha = view.numbers.index(record.overdispersion, 2)
        told.append(f"The working variance was μ + αμ², with α = {alpha} from the fit under independence.")
    return told
