"""What is said of an exposure that units adopt and keep."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.adoption_view import AdoptionView, adoption_of, leading_adoption
from statreport.report.method_sentences import Methods, detail
from statreport.report.model_view import ModelView
from statreport.report.notes import adoption_notes
from statreport.report.prose import capital
from statreport.results.sensitivity_records import side_of
from statreport.text import english, label_grammar
from statreport.text.bibliography import Source
from statreport.text.document import Text, cite, joined

MOST_PERIODS_NAMED = 4
ESTIMATOR = "Imputation estimate"


def adopted(adoption: AdoptionView) -> str:
    """The verb and its object."""
    names, record = adoption.view.names, adoption.record
    if names.answer(record.term, record.value):
        return f"adopted {label_grammar.possession(names.bare(record.term)) or names.words(record.term)}"
    before, after = (english.in_quotes(names.level(record.term, one)) for one in (record.against, record.value))
    return f"changed from {before} to {after} in {names.words(record.term)}"


def uptake(adoption: AdoptionView) -> str:
    record = adoption.record
    count = record.units - record.never_treated - record.always_treated
    first, last = adoption.date(record.dates[0]), adoption.date(record.dates[-1])
    when = f", at {english.in_words(len(record.dates))} different times from {first} to {last}"
    who = "all" if count == record.units else english.in_words(count)
    when = when if len(record.dates) > 1 else "" if record.undated else f" in {first}"
    whom = f"{record.units:,} {adoption.plural} ({adoption.view.units(adoption.view.model.n)})"
    return f"Of {whom}, {who} {adopted(adoption)}{when}."


def average(adoption: AdoptionView) -> Text:
    view, record = adoption.quoted, adoption.record
    amount = view.quoting.in_sentence(adoption.average)
    how = "With an imputation estimator" + " that allows for staggered timing" * (len(record.dates) > 1)
    if record.p_value is None:
        why = "It has no confidence interval, because it rests on a single adopter or a single comparison."
        return (f"{how}, the average change in {adoption.outcome} after adoption was ", amount, f". {why}")
    if side_of(record):
        return (f"{how}, adoption was associated with an average change in {adoption.outcome} of ", amount, ".")
    return (f"{how}, the average change in {adoption.outcome} after adoption was ", amount, ".")


def regression(adoption: AdoptionView) -> Text:
    if adoption.record.regression.estimate is None:
        return ""
    amount = adoption.by_model.quoting.in_sentence(adoption.record.regression, labelled=False)
    return ("The two-way fixed-effects estimate, which may be biased, was ", amount, ".")


def assumptions(adoption: AdoptionView) -> Text:
    """With the test, unless a caveat tells that it failed."""
    test, view = adoption.record.earlier_test, adoption.view
    told = "The estimates assume parallel trends and no anticipation"
    if not test or test.p_value is None or test.p_value < view.significance:
        return f"{told}."
    before = f"; there was no clear pre-trend in the {adoption.spans(test.df)} before adoption ("
    return (told, before, view.numbers.p_clause(test.p_value), ").")


def left_out(adoption: AdoptionView) -> Iterator[str]:
    record, view = adoption.record, adoption.view
    if record.left_out:
        treated = f"{record.n + record.left_out:,} treated {view.unit}"
        yield f"The average effect was estimated from {record.n:,} of the {treated}."
    if periods := record.uncompared_periods:
        yield uncompared(adoption)
    if count := record.always_treated:
        yield f"We left out {adoption.units(count)} that {'was' if count == 1 else 'were'} treated from the outset."
    if count := record.switched_back:
        was = "was" if count == 1 else "were"
        yield f"{capital(adoption.units(count))} switched back, and {was} left out from then on."
    if record.left_out and not (periods or record.always_treated or record.switched_back):
        yield f"The untreated {view.unit} gave no prediction for the others."


def uncompared(adoption: AdoptionView) -> str:
    periods = list(map(adoption.date, adoption.record.uncompared_periods))
    if not periods:
        return ""
    which = listed(periods, last="or")
    if len(periods) > MOST_PERIODS_NAMED:
        which = f"{adoption.spans(len(periods))} from {periods[0]} to {periods[-1]}"
    left = "which is" if len(periods) == 1 else "which are"
    return f"No {english.singular(adoption.plural)} was untreated in {which}, {left} left out."


def course(adoption: AdoptionView) -> Text:
    """The first period, and the last that half of the adopters reach and that has an interval."""
    quoting, span = adoption.by_model.quoting, adoption.span
    later = [row for row in adoption.reached_by(0.5) if row.period >= 0]
    firm = [row for row in later if row.lower is not None] or later
    if not firm or firm[0].period:
        return f"The event study follows the adopters from {span} to {span}."
    told = (f"In the event study, the estimated change in {adoption.outcome} was ", quoting.in_sentence(firm[0]))
    if not firm[1:]:
        return (told, f" in the first treated {span}.")
    last = firm[-1]
    when = f"{english.in_words(last.period)} {span}{'s' * (last.period > 1)} later"
    when += f", among the {adoption.units(last.adopters)} observed then" * (last.adopters != firm[0].adopters)
    return (told, f" in the first treated {span}, and ", quoting.in_sentence(last, labelled=False), f" {when}.")


def earlier(adoption: AdoptionView) -> Text:
    test, view = adoption.record.earlier_test, adoption.view
    if not test:
        return f"There were too few earlier {adoption.span}s to examine trends before adoption."
    if test.p_value is None:
        return f"Too few {adoption.plural} could be compared for a joint test of the {adoption.span}s before adoption."
    statistic: Text = "joint test by Bonferroni's method"
    if test.statistic is not None and test.df_denominator is not None:
        degrees = f"{test.df}, {view.numbers.index(test.df_denominator, 1)}"
        statistic = view.numbers.equation("F", view.numbers.index(test.statistic, 2), degrees)
    found = test.p_value < view.significance
    claim = "evidence" if found else "no clear evidence"
    told = f"In the {adoption.spans(test.df)} before adoption, there was {claim} of a pre-trend ("
    caution = "" if found else ", although this does not establish parallel trends"
    return (told, statistic, ", ", view.numbers.p_clause(test.p_value), f"){caution}.")


def method_sentences(view: ModelView) -> Methods:
    adoption = adoption_of(view) or next(filter(None, map(leading_adoption, view.analyses.values())), None)
    if not adoption or not (adoption.leads or adoption.has_course):
        return
    record, rows, span = adoption.record, view.unit, adoption.span
    estimator = ("an imputation estimator", cite(Source.IMPUTATION_ESTIMATOR))
    if adoption.leads:
        yield (
            f"A fixed-effects regression uses {adoption.plural} that are already treated as controls, which biases "
            "it if effects change over time",
            cite(Source.STAGGERED_TIMING),
            ". We therefore estimated the average effect of adoption by ",
            estimator,
            ".",
        )
    else:
        yield ("We also made an event study by ", estimator, ".")
    controls = " and the covariates" * (len(adoption.view.predictors) > 1)
    yield (
        f"We fitted the fixed effects{controls} to the untreated {rows}, and averaged the gaps between the treated "
        f"outcomes and that fit's predictions, {'overall and ' * adoption.leads}by {span} since adoption."
    )
    yield (
        f"This assumes parallel trends (without adoption, outcomes would have changed alike in all {adoption.plural}"
        f"{', given the covariates' * bool(controls)}) and no anticipation (no effect before adoption)."
    )
    if test := record.earlier_test:
        held = f"As a check, we left each adopter's last {adoption.spans(test.df)} before adoption out of the fit"
        tested = ", and tested their gaps jointly" * (test.p_value is not None and test.df > 1)
        yield (f"{held}{tested or ', and estimated the gaps there'}", cite(Source.HELD_OUT_PERIODS), ".")
    if record.std_error is None and all(row.std_error is None for row in adoption.view.model.event_study):
        return
    yield f"For the imputation estimates we used {adoption_notes.errors(adoption)}."
    yield detail(
        joined(
            [
                "Imputation estimates used the t distribution on the effective number of clusters, less one.",
                "The joint test of earlier gaps was Hotelling's." * bool(test and test.statistic and test.df > 1),
                "Each gap had its observation's weight." * bool(view.study.weights),
                "Each bootstrap resample refitted both stages." * (record.bootstrap_status == "estimated"),
            ]
        )
    )
