"""Any automatic table or figure, or tidy table, of any one model or outcome."""

from collections.abc import Iterator
from dataclasses import replace

from statreport.errors import StatReportError, nearest
from statreport.report import tidy
from statreport.report.exhibits.tidy_display import displayed
from statreport.report.model_view import ModelView, views_of
from statreport.report.section_registry import SECTIONS
from statreport.report.style import Style
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.text.document import Figure, Table, Text
from statreport.text.english import in_quotes, in_sentence

OF_THE_STUDY = ("summary", "warnings", "table1")
"""The sections that a further analysis does not have."""


def is_of_the_main(exhibit: ExhibitOptions, results: Results) -> bool:
    return exhibit.of in ([], [results.models[0].name])


def automatic_key(exhibit: ExhibitOptions, results: Results, key: str) -> str | None:
    """Under which the report would have what it shows. A further model's exhibits are not in the report."""
    outcomes = [model.name for model in results.outcome_models]
    if is_of_the_main(exhibit, results):
        return key
    return f"outcome-{outcomes.index(exhibit.of[0]) + 1}-{key}" if exhibit.of[0] in outcomes else None


def show_table(results: Results, style: Style, exhibit: ExhibitOptions) -> Iterator[Table]:
    view, whole = _view(results, style, exhibit)
    name = exhibit.show or ""
    tables = (block for block in _automatic(view, whole) if isinstance(block, Table))
    others = []
    for table in tables:
        if table.key == name:
            yield replace(table, caption=table.caption if whole else _named(view, table.caption))
            return
        others.append(table.key)
    alone = view.alone(view.model.name)
    filled = {key: tidy.table(view.results if key in tidy.OF_THE_STUDY else alone.results, key) for key in tidy.NAMES}
    filled = {key: table for key, table in filled.items() if table[1]}
    if name not in filled:
        raise _lacking(view, "table", name, [*others, *filled])
    table = displayed(view, name, *filled[name])
    named = name not in tidy.OF_THE_STUDY and len(results.fitted) > 1
    yield replace(table, caption=_named(view, table.caption)) if named else table


def show_figure(results: Results, style: Style, exhibit: ExhibitOptions) -> Iterator[Figure]:
    """An automatic caption says what the marks are, so it stays after the author's."""
    view, whole = _view(results, style, exhibit)
    figures = [block for block in _automatic(view, whole) if isinstance(block, Figure)]
    pages = [figure for figure in figures if exhibit.show in (figure.key, figure.page_of)]
    if not pages:
        raise _lacking(view, "figure", exhibit.show or "", [figure.key for figure in figures])
    for page in pages:
        is_evident = exhibit.show == "shape" and sum(bool(model.knots) for model in results.fitted) == 1
        caption = page.caption if whole or is_evident else _named(view, page.caption)
        yield replace(page, caption=("", " ", caption) if exhibit.caption else caption)


def _view(results: Results, style: Style, exhibit: ExhibitOptions) -> tuple[ModelView, bool]:
    """With whether it is of the whole study."""
    main = views_of(results, style)[0]
    return (main, True) if is_of_the_main(exhibit, results) else (main.alone(exhibit.of[0]), False)


def _automatic(view: ModelView, whole: bool) -> Iterator[Table | Figure]:
    if whole and (page := view.style.page):
        yield from (block for block in (*page.blocks(view), *page.methods(view)) if isinstance(block, Table | Figure))
        yield from page.on_request(view)
    for name, section in SECTIONS.items():
        for part in (section, section.annex) if whole or name not in OF_THE_STUDY else ():
            if part and part.blocks:
                writer = view.style.writers.get(name) if part is section else None
                blocks = (
                    *(writer(view) if writer else ()),
                    *part.blocks(view),
                    *(part.on_request(view) if part.on_request else ()),
                )
                yield from (block for block in blocks if isinstance(block, Table | Figure))


def _named(view: ModelView, caption: Text) -> Text:
    if isinstance(caption, str) and view.model.name.lower() == view.wording.topic.lower() in caption.lower():
        return caption
    return (f"{view.model.name}: ", in_sentence(caption) if isinstance(caption, str) else caption)


def _lacking(view: ModelView, noun: str, name: str, others: list[str]) -> StatReportError:
    choices = nearest(name, dict.fromkeys(others))
    return StatReportError(f'the analysis {in_quotes(view.model.name)} has no {noun} "{name}". {choices}')
