"""A report cites the methods that it used, and lists exactly what it cites."""

import re
from dataclasses import replace
from functools import cache
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from support import BIRTHS

import statreport as sr
from statreport.render import html, latex, markdown, word
from statreport.report.citation_forms import APA_AUTHOR_YEAR, AUTHOR_YEAR, NUMBERED
from statreport.report.references import with_references
from statreport.report.styles import STYLES
from statreport.text.bibliography import Source
from statreport.text.document import Bullets, Citation, Document, Heading, Paragraph, cite, parts_of, plain_text

ROOT = Path(__file__).parents[2]
STUDIES = sorted(path.parents[1].name for path in ROOT.glob("reports/*/report/results.json"))
DRAFT = [
    Paragraph(("One", cite(Source.HOLM), ", two (D1)", cite(Source.COX, Source.HOLM), ", none", cite(), ".")),
    Heading("Supplement", opens_supplement=True),
    Paragraph(("Three", cite(Source.KAPLAN_MEIER, Source.COX), ".")),
]


def cited(blocks, form=NUMBERED):
    return with_references(Document("", [], blocks), replace(STYLES["medical"], citations=form))


def lines(blocks):
    parts = (part for block in blocks for part in (block.items if isinstance(block, Bullets) else [block]))
    return [plain_text(part.text) for part in parts]


def citations(blocks):
    parts = (part for block in blocks if isinstance(block, Paragraph) for part in parts_of(block.text))
    return [part for part in parts if isinstance(part, Citation)]


def names(document):
    return {source.name for citation in citations(document.blocks) for source in citation.sources}


@cache
def stored(study):
    return sr.load(ROOT / "reports" / study / "report")._composed[0]


def test_numbers_follow_first_use_and_go_on_in_the_supplement():
    document = cited(DRAFT)
    assert lines(document.blocks) == [
        "One [1], two (D1) [1, 2], none.",
        "References",
        "Holm S. A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics "
        "1979;6:65–70.",
        "Cox DR. Regression models and life-tables. Journal of the Royal Statistical Society, Series B "
        "1972;34:187–220.",
        "Supplement",
        "Three [2, 3].",
        "Further references",
        "Kaplan EL, Meier P. Nonparametric estimation from incomplete observations. Journal of the American "
        "Statistical Association 1958;53:457–481.",
    ]
    assert [item.number for item in document.blocks[-1].items] == [3]


def test_authors_and_years_are_in_alphabetical_order():
    told = lines(cited(DRAFT, APA_AUTHOR_YEAR).blocks)
    assert told[0] == "One (Holm, 1979), two (D1; Cox, 1972; Holm, 1979), none."
    assert told[2].startswith("Cox, D. R. (1972). ")
    assert told[-1].startswith("Kaplan, E. L., & Meier, P. (1958). ")
    assert "Three (Cox 1972; Kaplan and Meier 1958)." in lines(cited(DRAFT, AUTHOR_YEAR).blocks)


def test_no_two_sources_share_their_authors_and_year():
    mentions = {AUTHOR_YEAR.mention(source.value) for source in Source}
    assert len(mentions) == len(Source)
    assert {"von Elm et al. 2007", "Collins et al. 2024"} <= mentions


def test_the_plain_style_cites_in_its_supplement_alone():
    document = sr.analyze("low ~ smoke + age", BIRTHS, bootstrap=0, style="plain")._composed[0]
    assert not citations(document.manuscript)
    assert Heading("References") in document.supplement


def test_our_numbers_are_not_confused_with_the_authors():
    told = lines(cited([DRAFT[0], Heading("References"), Paragraph("1. Their own.")]).blocks)
    assert told[0].startswith("One (Holm 1979)")
    assert told[3] == "References for the methods"


@pytest.mark.parametrize("renderer", [html, latex, markdown, word])
def test_each_format_has_the_citations_and_the_list(renderer):
    content = renderer.render(cited(DRAFT, AUTHOR_YEAR), "report", "figures")["report"]
    text = (ZipFile(BytesIO(content)).read("word/document.xml") if renderer is word else content).decode()
    assert "One (Holm 1979), two" in text
    assert "Regression models and life-tables" in text


def test_some_sentence_cites_each_source():
    code = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "statreport/report").rglob("*.py"))
    assert set(re.findall(r"\bSource\.([A-Z_]+)\b", code)) == {source.name for source in Source}


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES)
def test_each_citation_resolves_and_each_entry_is_cited(study):
    document = stored(study)
    assert all(citation.shown for citation in citations(document.blocks))
    text = "\n".join(lines(block for block in document.blocks if isinstance(block, Paragraph | Bullets)))
    counts = {source.name: text.count(f"{source.value.title}. ") for source in Source}
    assert {name: count for name, count in counts.items() if count} == dict.fromkeys(names(document), 1)


@pytest.mark.parametrize(
    ("source", "studies"),
    [
        ("COX", {"colon"}),
        ("EFRON_TIES", {"colon"}),
        ("GRAMBSCH_THERNEAU", {"colon"}),
        ("RIDGE", {"ames-ridge"}),
        ("LINEARISATION", {"nhanes2"}),
        ("CONSORT", {"beat-the-blues", "colon", "indomethacin"}),
        ("CHAINED_EQUATIONS", {"nhanes2"}),
    ],
)
def test_only_the_studies_that_use_a_method_cite_it(source, studies):
    assert {study for study in STUDIES if source in names(stored(study))} == studies


OPTIONAL = {"FIRTH", "LASSO", "ELASTIC_NET", "MODIFIED_POISSON", "SANDWICH", "MACKINNON_WHITE", "BCA", "BOOTSTRAP"}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, set()),
        ({"penalty": "firth"}, {"FIRTH"}),
        ({"penalty": "lasso", "alpha": 1.0}, {"LASSO"}),
        ({"covariance": "hc0"}, {"SANDWICH"}),
        ({"covariance": "hc1"}, {"MACKINNON_WHITE"}),
        ({"bootstrap": 200, "bootstrap_method": "bca"}, {"BCA"}),
    ],
)
def test_an_option_brings_its_source_and_no_other(options, expected):
    result = sr.analyze("low ~ smoke + age", BIRTHS, **{"bootstrap": 0, "exposure": "smoke"} | options)
    assert names(result._composed[0]) & OPTIONAL == expected


def test_without_methods_there_are_no_references():
    result = sr.analyze("low ~ smoke + age", BIRTHS, bootstrap=0, sections=["summary", "table1"])
    assert not any(isinstance(block, Heading) and "eferences" in block.text for block in result._composed[0].blocks)


@pytest.mark.parametrize(
    ("formula", "options", "expected"),
    [
        ("ftv ~ smoke + age", {"family": "ordinal"}, {"PROPORTIONAL_ODDS", "BRANT"}),
        ("low ~ smoke + rcs(age, 3)", {"family": "poisson"}, {"MODIFIED_POISSON", "SPLINES"}),
        ("age ~ race", {"pairwise": ["race"]}, {"GAMES_HOWELL"}),
        ("age ~ race", {"pairwise": ["race"], "covariance": "model"}, {"TUKEY_KRAMER"}),
    ],
)
def test_a_model_brings_its_sources(formula, options, expected):
    rivals = {"PROPORTIONAL_ODDS", "BRANT", "MODIFIED_POISSON", "SPLINES", "GAMES_HOWELL", "TUKEY_KRAMER", "COX"}
    result = sr.analyze(formula, BIRTHS, bootstrap=0, **options)
    assert names(result._composed[0]) & rivals == expected
