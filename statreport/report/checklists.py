"""What a reporting guideline asks for: which items this report covers, and which only the author can."""

from collections.abc import Iterator
from typing import NamedTuple

from statreport.report.model_view import ModelView
from statreport.report.sentences.validation_text import external
from statreport.results.capabilities import Capability
from statreport.text.bibliography import Source
from statreport.text.document import Block, Column, Heading, Paragraph, Row, Table, cite

SURVEY = "how the sample was drawn and weighted, and non-response"
IMPUTATION = "; multiple imputation", "; why values may be taken as missing at random"

GUIDELINES = {"CONSORT 2025": Source.CONSORT, "STROBE": Source.STROBE, "TRIPOD+AI": Source.TRIPOD}


class Topic(NamedTuple):
    """One item of a guideline, in our words."""

    number: str
    title: str
    section: str
    """The section of the report that covers it, if any does."""
    given: str
    """What that section gives."""
    wanted: str
    """What is left to the author."""

    def extended(self, given: str, wanted: str) -> "Topic":
        return self._replace(given=self.given + given, wanted=self.wanted + wanted)


def blocks(view: ModelView) -> Iterator[Block]:
    if view.style.has_checklist:
        yield Heading("What the author must still supply", 2)
        name, _, _ = _guideline(view)
        yield Paragraph((f"The items are those of {name}", cite(GUIDELINES[name]), "."))
        yield _table(view)


def on_request(view: ModelView) -> Iterator[Block]:
    if not view.style.has_checklist:
        yield _table(view)


def _table(view: ModelView) -> Table:
    name, scope, items = _guideline(view)
    rows = []
    for item in items:
        if view.study.sections is None or item.section in view.study.sections:
            rows.append(Row([item.number, item.title, item.given, item.wanted]))
        else:
            rows.append(Row([item.number, item.title, "", "; ".join(filter(None, [item.given, item.wanted]))]))
    columns = [Column(title, numeric=False) for title in ("Item", "Topic", "Reported here", "The author must supply")]
    note = f"A guide in our own words, and no statement of compliance. {scope}"
    return Table("checklist", f"{name} items", columns, rows, [note])


def _guideline(view: ModelView) -> tuple[str, str, list[Topic]]:
    if view.study.design == "trial" and view.model.exposure:
        return (
            "CONSORT 2025",
            "CONSORT is for randomised trials.",
            _with_outcomes(view, _consort(view), _consort_outcomes(view)),
        )
    predictive = view.model.tuning or (view.model.validation and not view.model.exposure)
    matched = Capability.MATCHED_SETS in view.measure.offers  # which rules out a prediction model
    if matched or not view.outcome.metrics or ((view.model.exposure or view.study.design) and not predictive):
        observed = {"15": ("Events or summary measures of each outcome (Further outcomes)", "")}
        return "STROBE", "STROBE is for observational studies.", _with_outcomes(view, _strobe(view), observed)
    scope = "TRIPOD+AI is for prediction models; naming the study's design gives STROBE's items."
    return "TRIPOD+AI", scope, _tripod(view)


def _further(view: ModelView, number: str, title: str, wanted: str) -> Topic:
    """The item on subgroup and sensitivity analyses. `wanted` is asked of the author if the report has none."""
    subgroups, sensitivity = view.model.subgroups, view.results.sensitivity
    if subgroups or sensitivity:
        which = "Subgroup and sensitivity" if subgroups and sensitivity else "Subgroup" if subgroups else "Sensitivity"
        return Topic(
            number, title, "subgroups" if subgroups else "sensitivity", f"{which} analyses", "Which were planned"
        )
    return Topic(number, title, "", "", wanted)


def _with_outcomes(view: ModelView, items: list[Topic], given: dict[str, tuple[str, str]]) -> list[Topic]:
    """`given` has, by an item's number, what the section on further outcomes gives and what it leaves to the author."""
    if not view.results.outcome_models:
        return items
    return [
        Topic(item.number, item.title, "outcomes", *given[item.number]) if item.number in given else item
        for item in items
    ]


def _consort_outcomes(view: ModelView) -> dict[str, tuple[str, str]]:
    given = {
        "14, 15": ("Each outcome and its role", "Definitions and timing, and which were planned"),
        "26": ("Each outcome by arm, with intervals (Results, and Further outcomes)", ""),
    }
    if any(entry.get("role") == "harm" for entry in view.study.outcomes):
        given["27"] = "Harms by arm (Further outcomes)", "How they were collected, and any others"
    return given


def _consort(view: ModelView) -> list[Topic]:
    methods = Topic("21", "Statistical methods", "methods", "Model, intervals and tests", "Who was analysed, and why")
    if view.model.imputation:
        methods = methods.extended(*IMPUTATION)
    return [
        Topic("1", "Title and abstract", "summary", "Main result", "That it was randomised; a structured abstract"),
        Topic("2 to 5", "Open science", "", "", "Registration, protocol and plan, data sharing, funding and interests"),
        Topic("6, 7", "Background and aims", "", "", "Why the trial was done; its aims for benefits and harms"),
        Topic("8", "Patient and public involvement", "", "", "Any involvement, or that there was none"),
        Topic("9, 10", "Design", "", "", "Type, allocation ratio and framework; any changes after the start"),
        Topic("11, 12", "Setting and eligibility", "flow", "Rules that excluded rows", "Sites and entry criteria"),
        Topic("13", "Interventions", "", "", "Each arm's treatment, in enough detail to repeat it"),
        Topic("14, 15", "Outcomes and harms", "methods", "The outcome modelled", "Definitions, timing, and all others"),
        Topic("16", "Sample size", "", "", "How it was decided; interim analyses and stopping rules"),
        Topic(
            "17 to 20", "Randomisation and blinding", "", "", "Sequence, concealment, who enrolled, and who was blind"
        ),
        methods,
        Topic("22", "Participant flow", "flow", "From the data to the analysis", "Screening, and treatment received"),
        Topic("23, 24", "Recruitment and delivery", "", "", "Dates, why the trial ended, adherence and other care"),
        Topic("25", "Baseline data", "table1", "Characteristics by arm", ""),
        Topic("26", "Outcomes and estimation", "estimates", "Results by arm, with intervals", "Any other outcomes"),
        Topic("27", "Harms", "", "", "Harms and unintended events in each arm"),
        _further(view, "28", "Ancillary analyses", "Any further analyses, and which were planned"),
        Topic("29, 30", "Discussion", "", "", "Interpretation, limitations and generalisability"),
    ]


def _strobe(view: ModelView) -> list[Topic]:
    general = [
        Topic("1", "Title and abstract", "summary", "Main estimate", "The design in the title; a full abstract"),
        Topic("2, 3", "Background and aims", "", "", "Why the study was done, and its hypotheses"),
        Topic("4, 5", "Design and setting", "", "", "The design's key features; places and dates"),
        Topic(
            "6",
            "Participants",
            "flow",
            "Rules that excluded rows",
            "Eligibility, recruitment, follow-up and any matching",
        ),
        Topic(
            "7, 8",
            "Variables and measurement",
            "methods",
            "Variables in the model",
            "Definitions, sources, and why these confounders",
        ),
        Topic("9, 10", "Bias and study size", "", "", "Steps against bias; how the size was decided"),
        Topic(
            "11", "Quantitative variables", "estimates", "Increments and reference levels", "Reasons for any grouping"
        ),
        Topic(
            "12",
            "Statistical methods",
            "methods",
            "Model, intervals and tests",
            "Losses to follow-up; sensitivity analyses",
        ),
        Topic("13", "Numbers at each stage", "flow", "From the data to the analysis", "Stages before the data file"),
        Topic("14", "Descriptive data", "table1", "Characteristics", "Length of follow-up, for a cohort"),
        Topic("15", "Outcome data", "summary", "Events or summary measures", ""),
        Topic(
            "16",
            "Main results",
            "estimates",
            "Estimates and what they are adjusted for",
            "The period that the estimates refer to",
        ),
        _further(view, "17", "Other analyses", "Subgroup and sensitivity analyses, and which were planned"),
        Topic("18 to 21", "Discussion", "", "", "Key results, limitations, interpretation and generalisability"),
        Topic("22", "Funding", "", "", "Sources and their role"),
    ]
    items = {item.number: item for item in general}
    for number, (given, wanted) in view.traits.checklist_items.items():
        items[number] = items[number]._replace(given=given, wanted=wanted)
    if view.model.survey:
        items["12"] = items["12"].extended(", allowing for the survey's design", f"; {SURVEY}")
    if view.model.imputation:
        items["12"] = items["12"].extended(*IMPUTATION)
    if view.model.absorbed:
        items["12"] = items["12"].extended("; absorbed fixed effects", "; why those effects")
    return list(items.values())


def _tripod(view: ModelView) -> list[Topic]:
    validated = external(view) is not None
    missing = "Rows left out", "Why values were missing"
    if view.model.imputation:
        missing = "Rows left out; multiple imputation", "Why values may be taken as missing at random"
    analysis = ["Model"]
    if view.model.tuning:
        analysis.append("tuning")
    if view.model.tuning or view.model.bootstrap:
        analysis.append("internal validation")
    if validated:
        analysis.append("measures of performance in new data")
    reasons = "Reasons for the choice of model"
    if view.model.survey:
        analysis.append("allowing for the survey's design")
        reasons += f"; {SURVEY}"
    if view.model.absorbed:
        analysis.append("absorbed fixed effects")
        reasons += "; why those effects"
    output = ("", "", "What the model gives its users, and any thresholds")
    if view.study.thresholds:
        output = ("methods", "The rule for classifying", "Why these thresholds, and when they were chosen")
    differences = "How setting, eligibility and measurement differ between the data sets"
    participants = "Characteristics"
    performance = "Measures of fit", "Performance in subgroups and in new data"
    if validated:
        participants += "; development beside validation data"
        performance = "Measures in the validation data, with intervals", "Performance in subgroups"
        if view.model.validation and view.model.validation.subgroups:
            performance = "Measures in the validation data and its subgroups, with intervals", ""
    return [
        Topic("1", "Title", "", "", "That a model was developed or evaluated, for whom, and what it predicts"),
        Topic("2", "Abstract", "summary", "Sample and performance", "Aims, setting and conclusions"),
        Topic("3", "Background", "", "", "Why a model is needed, who would use it, and known inequalities"),
        Topic("4", "Aims", "", "", "Whether the aim was development, evaluation or both"),
        Topic("5", "Data", "", "", "The source and dates of each data set, and why it suits the aim"),
        Topic("6", "Participants", "flow", "Rules that excluded rows", "Setting, eligibility and treatments received"),
        Topic("7", "Data preparation", "flow", "How the data were read", "Cleaning before the data file"),
        Topic("8", "Outcome", "methods", "The outcome modelled", "Its definition, timing, assessors and blinding"),
        Topic("9", "Predictors", "methods", "Variables in the model", "How they were chosen, defined and measured"),
        Topic("10", "Sample size", "diagnostics", "Observations per parameter", "How each sample's size was decided"),
        Topic("11", "Missing data", "flow", *missing),
        Topic("12", "Analytical methods", "methods", "; ".join(analysis), reasons),
        Topic("13", "Class imbalance", "", "", "That the analysis did not rebalance classes; any sampling by outcome"),
        Topic("14", "Fairness", "", "", "Any steps to make the model fair across groups"),
        Topic("15", "Model output", *output),
        Topic(
            "16", "Development and evaluation data", "", "", differences if validated else "That none was held apart"
        ),
        Topic("17", "Ethical approval", "", "", "Who approved the study; consent or its waiver"),
        Topic("18", "Open science", "", "", "Funding, interests, protocol, registration, and access to data and code"),
        Topic("19", "Patient and public involvement", "", "", "Any involvement, or that there was none"),
        Topic("20", "Participants", "table1", participants, "Stages before the data file"),
        Topic("21", "Model development", "estimates", "Numbers analysed", ""),
        Topic("22", "Model specification", "appendix", "The equation and all coefficients", "Any limits on its use"),
        Topic("23", "Performance", "performance", *performance),
        Topic("24", "Model updating", "", "", "Any update of the model, or that there was none"),
        Topic("25", "Interpretation", "", "", "What the results mean beside earlier studies"),
        Topic("26", "Limitations", "", "", "Bias, uncertainty, and where the model may not hold"),
        Topic("27", "Use in practice", "", "", "Handling of poor or missing inputs, the skill needed, and next steps"),
    ]
