"""Putting the sections in order, in a manuscript and its supplement."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

from statreport.errors import serial_commas
from statreport.report.authored import authored_sections
from statreport.report.citing import with_every_exhibit_cited
from statreport.report.descriptive_report import DescriptiveReport
from statreport.report.exhibits.building import build_exhibits
from statreport.report.exhibits.placing import Layout, step_aside
from statreport.report.exhibits.pointing import redirections
from statreport.report.limitations.by_finding import OF_THE_BOOTSTRAP
from statreport.report.method_sentences import shown_in
from statreport.report.model_view import ModelView, views_of
from statreport.report.notes import method_notes, risk_notes
from statreport.report.numbering import numbered
from statreport.report.placeholders import Display, Placeholders
from statreport.report.prose import capital
from statreport.report.references import with_references
from statreport.report.section_registry import SECTIONS, Section
from statreport.report.sections import methods_section, reading_section, warnings_section
from statreport.report.sentences import arm_words
from statreport.report.study_facts import StudyFacts
from statreport.report.style import OnePage, Style
from statreport.report.styles import STYLES
from statreport.results.study_records import Results
from statreport.study.options import Study
from statreport.text.document import Block, Document, Figure, Heading, Paragraph, Table, parts_of
from statreport.text.english import opening, with_article

Shown = TypeVar("Shown", bound=Block)
Parts = dict[str, list[Block]]
"""Each section's blocks, by its name."""
OTHER_TITLES = {
    "summary": ["Abstract"],
    "methods": ["Method", "Materials and methods", "Patients and methods", "Data and methods"],
}


class Draft(NamedTuple):
    """What the program writes, before the author's text and exhibits join it."""

    facts: StudyFacts
    title: str
    parts: Parts
    annexes: Parts
    supplementary: Collection[str]
    titles: Mapping[str, str]
    on_request: list[Block]
    """What is shown only where the author names it."""


def compose(results: Results) -> tuple[Document, dict[str, Display]]:
    """The document, and every table and figure by name, whether or not its section is shown."""
    study = Study.model_validate(results.study)
    style = STYLES[study.style]
    with serial_commas(style.words.serial_comma):
        return _composed(results, study, style)


def _composed(results: Results, study: Study, style: Style) -> tuple[Document, dict[str, Display]]:
    if results.population:
        draft = _of_data(DescriptiveReport(results, study, style, results.population))
    else:
        draft = _of_models(views_of(results, style)[0])
    parts = draft.parts
    exhibits = build_exhibits(results, style, study)
    automatic = [*parts.values(), *draft.annexes.values(), draft.on_request]
    renamed = step_aside(automatic, exhibits)
    exhibits = [replace(exhibit, moves=renamed.get(exhibit.moves or "", exhibit.moves)) for exhibit in exhibits]
    everything = [block for blocks in automatic for block in blocks]
    displays = {block.key: block for block in everything if isinstance(block, Table | Figure)}
    if not style.tables.of_effects and len(results.models) > 1 and "estimates" in displays:
        displays["models"] = displays["estimates"]  # which has them side by side
    displays |= {exhibit.moves: exhibit.blocks[0] for exhibit in exhibits if exhibit.moves}
    displays |= {block.key: block for exhibit in exhibits for block in exhibit.blocks}
    placed: dict[str, str] = {}
    authors_words = {*results.labels.values(), *(model.name for model in results.fitted)}
    authors_headings = {model.name for model in results.fitted}
    of_methods = parts["methods"][1:2]
    if results.authored.text:
        unmade = {exhibit.options.name for exhibit in exhibits if exhibit.failure}
        placeholders = Placeholders(draft.facts, displays, unmade)
        for name, blocks in authored_sections(results.authored.text, placeholders, _by_title(draft)).items():
            if name == "methods" and isinstance(draft.facts, ModelView):
                design, of_methods = methods_section.around_authored(draft.facts)
                parts[name] = [parts[name][0], *design, *blocks, *of_methods]
            else:
                parts[name] = _opened(draft, name, blocks)
            authors_words |= _strings(blocks)
            authors_headings |= {block.text for block in blocks if isinstance(block, Heading)}
            placed = {block.key: name for block in blocks if isinstance(block, Table | Figure)} | placed
    layout = _divided(draft)
    layout.place(exhibits)
    layout.show_once(placed)
    if isinstance(draft.facts, ModelView):
        _spare_unshown_bootstrap(draft.facts, layout)
        _finish_methods(draft.facts, layout, of_methods[0])
    targets = redirections(draft.facts, exhibits) if isinstance(draft.facts, ModelView) else {}
    blocks = numbered(
        _with_notes(layout.blocks(), results), targets | {old: targets.get(new, new) for old, new in renamed.items()}
    )
    captioned = {block.key for exhibit in exhibits if exhibit.options.caption for block in exhibit.blocks}
    blocks = with_every_exhibit_cited(blocks, captioned, placed, [model.name for model in results.models])

    def dressed_text(block: Block) -> Block:
        if isinstance(block, Paragraph) and block.role in ("", "lead"):
            return Paragraph(style.with_symbols(block.text, style.numbers, authors_words), block.role)
        return block

    def dressed(block: Shown) -> Shown | Table:
        return style.dress(block, style.numbers, authors_words) if isinstance(block, Table) else block

    blocks = [dressed(dressed_text(block)) for block in blocks]
    displays = {key: dressed(block) for key, block in displays.items()}
    document = Document(study.title or draft.title, study.authors, blocks, results.authored.templates)
    return _with_cased_headings(with_references(document, style), style, authors_headings), displays


def _with_cased_headings(document: Document, style: Style, authors: Collection[str]) -> Document:
    def cased(block: Block) -> Block:
        if isinstance(block, Heading) and block.text not in authors:
            return replace(block, text=style.cased(block.text))
        return block

    return replace(document, blocks=list(map(cased, document.blocks)))


def _strings(blocks: Iterable[Block]) -> set[str]:
    parts = (part for block in blocks if isinstance(block, Paragraph) for part in parts_of(block.text))
    return {part for part in parts if isinstance(part, str)}


def _by_title(draft: Draft) -> dict[str, str]:
    """The generated sections that the author's text can open. Its own limitations stay with its discussion."""
    chosen = draft.facts.study.sections
    names = [name for name in (SECTIONS if chosen is None else chosen) if SECTIONS[name].blocks and name != "warnings"]
    return {
        title.lower(): name
        for name in reversed(names)
        for title in (draft.titles[name], SECTIONS[name].title, *OTHER_TITLES.get(name, ()))
        if title
    }


def _opened(draft: Draft, name: str, authored: list[Block]) -> list[Block]:
    """A section, with the author's blocks before any of ours."""
    if not SECTIONS[name].blocks:
        return authored if authored and isinstance(authored[0], Heading) else _headed(SECTIONS[name].title, authored)
    ours = draft.parts[name] or [Heading(draft.titles[name])]
    start = int(isinstance(ours[0], Heading))
    return [*ours[:start], *authored, *ours[start:]]


def _of_models(view: ModelView) -> Draft:
    def written(section: Section) -> list[Block]:
        return _headed(section.title or view.absolute.title, section.blocks(view) if section.blocks else ())

    style = view.style
    sections = {
        name: replace(
            section,
            title=style.titles.get(name, section.retitled(view) or section.title),
            blocks=style.writers.get(name, section.blocks),
        )
        for name, section in SECTIONS.items()
    }
    draft = Draft(
        facts=view,
        title=_title(view),
        parts={name: written(section) for name, section in sections.items()},
        annexes={name: written(section.annex) for name, section in SECTIONS.items() if section.annex},
        supplementary=[name for name, section in SECTIONS.items() if section.in_supplement(view)],
        titles={name: section.title or view.absolute.title for name, section in sections.items()},
        on_request=[block for section in SECTIONS.values() if section.on_request for block in section.on_request(view)],
    )
    return _behind_one_page(draft, view, view.style.page) if view.style.page else draft


def _behind_one_page(draft: Draft, view: ModelView, page: OnePage) -> Draft:
    """Only what the author writes joins the page."""
    return draft._replace(
        title=page.title(view),
        parts=draft.parts | {"summary": list(page.blocks(view))},
        annexes=draft.annexes | {"summary": _headed("How the first page was made", page.methods(view))},
        supplementary=[name for name, section in SECTIONS.items() if section.blocks and name != "summary"],
    )


def _of_data(report: DescriptiveReport) -> Draft:
    parts = report.parts()
    titles = {name: section.title or SECTIONS["estimates"].title for name, section in SECTIONS.items()}
    titles |= report.style.titles
    reading = SECTIONS["flow"].annex
    assert reading
    return Draft(
        facts=report,
        title=report.title,
        parts={name: _headed(title, parts.get(name, ())) for name, title in titles.items()},
        annexes={"flow": _headed(reading.title, reading_section.blocks(report))},
        supplementary=[name for name, section in SECTIONS.items() if section.supplement is True],
        titles=titles,
        on_request=[],
    )


def _headed(title: str, blocks: Iterable[Block]) -> list[Block]:
    content = list(blocks)
    return [Heading(title), *content] if content else []


def _divided(draft: Draft) -> Layout:
    parts, chosen = draft.parts, draft.facts.study.sections
    order = list(dict.fromkeys(SECTIONS if chosen is None else chosen))
    order = [name for name in order if name != "warnings"]
    in_paper = [name for name in order if name not in draft.supplementary]
    if chosen is not None and (written := [name for name in in_paper if parts[name]]):
        # The chosen order holds, so what stands before a section of the paper is part of the paper.
        in_paper += order[: order.index(written[-1])]
    # No choice of sections hides the limitations, or puts them before the results.
    results = [place for place, name in enumerate(order) if name in in_paper and name != "discussion"]
    order.insert(results[-1] + 1 if results else 0, "warnings")
    if "warnings" not in draft.supplementary or "summary" not in order:  # else one page has them in its own words
        in_paper.append("warnings")
    supplement = {}
    for name in order:
        if name not in in_paper:
            supplement[name] = parts[name]
        supplement[f"{name} in full"] = draft.annexes.get(name, [])
    manuscript = {name: parts[name] for name in order if name in in_paper}
    return Layout(manuscript, supplement, draft.titles, is_one_page=bool(draft.facts.style.page))


def _spare_unshown_bootstrap(view: ModelView, layout: Layout) -> None:
    """The limitations do not speak of bootstrap intervals that the manuscript does not show."""
    paper = layout.manuscript
    stated = list(warnings_section.blocks(view))
    if not stated or stated[0] not in paper.get("warnings", ()):
        return
    if "bootstrap" not in shown_in({name: blocks for name, blocks in paper.items() if name != "warnings"}).text:
        place = paper["warnings"].index(stated[0])
        paper["warnings"][place : place + 1] = warnings_section.blocks(view, OF_THE_BOOTSTRAP)
        if len(paper["warnings"]) == 1:  # only its heading
            paper["warnings"] = []


def _finish_methods(view: ModelView, layout: Layout, first: Block) -> None:
    """They come last, since they name only what their half of the report then shows."""
    for half in (layout.manuscript, layout.supplement):
        if "methods" in half:
            following, rest = methods_section.divided(view, shown_in(half))
            place = half["methods"].index(first) + 1
            half["methods"][place:place] = following
            layout.supplement["methods in full"] = _headed("Supplementary methods", rest)


def _with_notes(blocks: list[Block], results: Results) -> list[Block]:
    if not (notes := warnings_section.analysts_notes(results)):
        return blocks
    paper = Document("", [], blocks)
    heading, *rest = paper.supplement or [Heading("Supplement", opens_supplement=True)]
    return [*paper.manuscript, heading, *notes, *rest]


def _title(view: ModelView) -> str:
    if (framing := view.style.framing(view)) and framing.title:
        return framing.title
    model = method_notes.model_noun(view)
    if view.model.arms and view.model.exposure and risk_notes.inference_of_counts(view):  # counts need no model
        model = arm_words.trial_noun(view)
    topic = view.wording.unlogged if view.logarithm else view.wording.topic
    if exposure := view.model.exposure:
        subject = view.names.words(exposure)
        if view.names.is_named(exposure):
            subject = opening(subject.strip("“”"))
        return f"{subject} and {topic}: {with_article(model)}"
    return f"{capital(model)} of {topic}"
