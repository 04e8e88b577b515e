"""The paths, and the direct, indirect and total effects, of each model that has a mediator."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from statreport.report.figures import path_diagram
from statreport.report.mediation_view import MediationView, mediations
from statreport.report.model_view import ModelView
from statreport.report.prose import pointing
from statreport.report.sentences import mediation_sentences
from statreport.report.tables import mediation_tables
from statreport.text.document import Block, Paragraph, Table, joined


def of_model(mediation: MediationView, suffix: str = "", opening: str = "") -> Iterator[Block]:
    """The `suffix` sets the keys of a further model's exhibits apart."""
    rows = mediation.record.comparisons
    figures = [replace(one, key=one.key + suffix) for one in path_diagram.diagrams(mediation)]
    paths, effects = (replace(one, key=one.key + suffix) for one in _tables(mediation))
    opening = opening or f"We examined {mediation.mediator} as a mediator"
    told = joined(mediation_sentences.paths(mediation))
    lead = pointing(
        f"{opening} between {mediation.exposure} and {mediation.outcome}.", figures[0].key if figures else paths.key
    )
    if own := mediation.view.style.paths(mediation):
        share = mediation_sentences.proportion(mediation, rows[0])
        yield Paragraph(joined([lead.text, pointing(own.text, paths.key).text, share]))
        yield from figures
        yield replace(own.table, key=paths.key)
        return
    yield Paragraph(joined([lead.text, pointing(told or "Each path was estimated by regression.", paths.key).text]))
    yield from figures
    yield paths
    if len(rows) > mediation_sentences.MOST_TOLD:
        yield pointing("Each comparison's total effect was divided into a direct and an indirect part.", effects.key)
    else:
        first, *later = (mediation_sentences.of_comparison(mediation, row, first=row is rows[0]) for row in rows)
        yield from (pointing(first, effects.key), *map(Paragraph, later))
    yield effects


def _tables(mediation: MediationView) -> list[Table]:
    return [mediation_tables.paths(mediation), mediation_tables.effects(mediation)]


def _numbered(view: ModelView) -> Iterator[tuple[MediationView, str]]:
    return ((one, f"-{number}" * (number > 1)) for number, one in enumerate(mediations(view), 1))


def of_further_models(view: ModelView) -> Iterator[Block]:
    for mediation, suffix in _numbered(view):
        if mediation.view.model.name != view.model.name:
            which = mediation_sentences.which_model(view, mediation)
            opening = f"In {which}, we examined {mediation.mediator} as a mediator" if which else ""
            yield from of_model(mediation, suffix, opening)


def details(view: ModelView) -> Iterator[Block]:
    for mediation, suffix in _numbered(view):
        if view.style.paths(mediation):
            yield replace(mediation_tables.effects(mediation), key=mediation_tables.EFFECTS + suffix)
        yield replace(mediation_tables.mediators_model(mediation), key=mediation_tables.MODEL + suffix)


def qualified(
    section: Callable[[ModelView], Iterable[Block]], warn: Callable[[ModelView], str] = mediation_sentences.caution
) -> Callable[[ModelView], Iterable[Block]]:
    """A section of estimates from the outcome's model, which first says that they are not total effects."""

    def blocks(view: ModelView) -> list[Block]:
        made = list(section(view))
        caution = warn(view)
        return [Paragraph(caution), *made] if made and caution else made

    return blocks


def aside(is_incidental: Callable[[ModelView], bool], name: str) -> Callable[[ModelView], bool]:
    """Predictions with the mediator held fixed would rival the direct effect, so they go to the supplement."""
    return lambda view: is_incidental(view) or bool(view.model.mediation and not view.asks_for(name))
