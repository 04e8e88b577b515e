"""For the analyst: how each number of the one page was made, and what the page had no room for."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.adoption_view import leading_adoption
from statreport.report.briefing import effect_page, one_page, ranking_gains, segment_rows
from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.briefing.per_step import per_step
from statreport.report.model_view import ModelView
from statreport.results.briefing_records import CLEAR_P, LIKELY_P, Gains, Gap
from statreport.text.document import Block, Column, Paragraph, Row, Table, Text


def blocks(view: ModelView) -> Iterator[Block]:
    if leading_adoption(view):
        yield Paragraph(f"The first page gives the imputation estimate. A likely range is a {view.ci}.")
        return
    if view.model.two_periods and view.of_means:
        yield Paragraph(f"The first page gives the difference in differences. A likely range is a {view.ci}.")
        return
    if view.model.mediation:
        yield Paragraph(f"The first page gives the total, indirect and direct effects. A likely range is a {view.ci}.")
        return
    if effect_page.applies(view):
        weak = effect_page.is_instrumented(view) and view.model.instrumentation and view.model.instrumentation.weak
        scale = ", as percentage differences" * bool(view.measure.ratio or view.logarithm)
        kind = f"Anderson and Rubin's {view.ci}" if weak else f"a {view.quoting.ci}"
        yield Paragraph(f"The first page gives the model's own estimates{scale}. A likely range is {kind}.")
        return
    words = one_page.everyday(view)
    briefing = words.briefing
    yield Paragraph(" ".join(_of_the_figure(words)))
    if briefing.drivers or briefing.exposure:
        yield Paragraph(" ".join(_of_drivers(words)))
        yield _driver_table(words)
    if len(shown := segment_rows.shown_segments(words)) < len(briefing.segments):
        yield segment_rows.segment_table(words, briefing.segments, "all-segments" if shown else "segments")
    if one_page.ranks_in_supplement(view):
        yield from one_page.ranking(words)
    if briefing.gains:
        yield Paragraph(" ".join(_of_gains(words, briefing.gains)))
    elif briefing.no_gains:
        yield Paragraph(f"No held-out rows could be ranked. {briefing.no_gains}")


def on_request(view: ModelView) -> Iterator[Table]:
    if view.model.briefing:
        yield from ranking_gains.gains_table(one_page.everyday(view))


def _of_the_figure(words: EverydayWords) -> Iterator[str]:
    view = words.view
    yield f"The first page follows the {words.figure}{words.per}."
    if words.briefing.time is not None:
        yield "Observed shares allow for censoring, by its Kaplan-Meier estimate."
    if view.logarithm:
        yield "A typical value is a geometric mean."
    if view.model.imputation:
        yield "Observed figures leave out imputed outcomes and segments."
    yield f"A likely range is a {view.ci}. The cross-check does not cover that page's figures."


def _of_drivers(words: EverydayWords) -> Iterator[str]:
    yield (
        "Each gap is between two average predictions, with every row given one value of a predictor and keeping its "
        "others. A driver's values are those with the highest and the lowest average: among the levels that hold 5% "
        "of cases, or 1% and at least 30, if two do; or among a number's 5th, 25th, 50th, 75th and 95th centiles, "
        "rounded, unless "
        "values were chosen. Drivers are ranked by that gap, or where an interaction reverses it, by its mean size "
        f"within strata. One is clear only if its terms have a Holm-adjusted p below {CLEAR_P:g}, and its gap, or the "
        "gap's change between strata, differs from zero after Bonferroni's adjustment for the choice of values. Where "
        "the widest gap does not, the widest that does is given. The table's intervals are not adjusted. "
        f"One with a Holm-adjusted p from {CLEAR_P:g} to {LIKELY_P:g} is called likely."
    )
    if curved := words.briefing.curved:
        but = ", but not the exposure's," * (words.briefing.exposure_term not in (None, *curved))
        yield (
            f"A straight line fitted poorly for {listed(map(words.view.names.words, curved))}, so these gaps{but} are "
            f"from the model refitted with a restricted cubic spline in {'each' if curved[1:] else 'its place'}."
        )
    briefing = words.briefing
    gaps = [*((briefing.exposure_term or "", gap) for gap in briefing.exposure)]
    gaps += [(driver.term, driver.gap) for driver in briefing.drivers]
    if beyond := list(dict.fromkeys(words.view.names.words(term) for term, gap in gaps if gap.reach != "levels")):
        yield (
            f"For {listed(beyond)}, an average prediction is unlike the outcomes observed at its value, or rests on "
            "combinations of values that the data lack, so the predictions are not given."
        )
    gaps = [(term, gap) for term, gap in gaps if not per_step(words, term, gap)]
    if missed := [words.view.names.words(term) for term, gap in gaps if gap.misfit]:
        yield (
            f"For {listed(missed)}, the mean residual near one of the two values was over three standard errors and a "
            "quarter of the gap, so the first page gives observed figures in place of these predictions."
        )
    for driver in (driver for driver in briefing.drivers if driver.raw_strata):
        pair = listed(map(words.view.names.words, [driver.term, *driver.raw_strata[0].stratum]))
        yield (
            f"The mean residuals show an interaction of {pair} that the model lacks (Bonferroni-adjusted p < 0.001), "
            "so the first page adds observed figures, in which a number's rows go to the nearest of its values."
        )
    tested = [driver for driver in briefing.drivers if driver.p_holm is not None]
    if told := [f"{words.view.numbers.p_value(row.p_holm)} for {words.view.names.words(row.term)}" for row in tested]:
        yield f"Holm-adjusted p-values: {'; '.join(told)}."
    if words.view.shrunk:
        yield "Shrinkage leaves no tests, so these gaps are from the same model without its penalty."


def _driver_table(words: EverydayWords) -> Table:
    view, briefing = words.view, words.briefing

    def row(term: str, gap: Gap, *tested: Text) -> Row:
        limits = [] if gap.lower is None or gap.upper is None else [gap.lower, gap.upper]
        scaled = list(map(words.scaled, [gap.at_value - gap.at_against, *limits]))
        averages = words.values(gap.at_value, gap.at_against, with_unit=False)
        decimals = len(averages[0].rstrip("%").partition(".")[2])
        sizes = view.numbers.amounts(*scaled, decimals=None if view.logarithm or "×" in averages[0] else decimals)
        texts = [view.names.level(term, value) for value in (gap.value, gap.against)]
        compared = " vs ".join(words.clock(text, term) or text for text in texts)
        levels = " vs ".join(averages) if gap.reach == "levels" else "Beyond the data"
        way = "Higher" if gap.at_value > gap.at_against else "Lower"
        size = way if gap.reach == "direction" else view.numbers.with_limits(sizes)
        return Row([view.names.variable(term), compared, levels, size, *tested])

    rows = [row(briefing.exposure_term or "", gap, "") for gap in briefing.exposure]
    for driver in briefing.drivers:
        rows.append(
            row(driver.term, driver.gap, "Clear" if driver.clear else "Likely" if driver.is_likely else "Unclear")
        )
    gap = "Ratio" if view.logarithm else "Gap, points" if words.is_share else "Gap"
    columns = [Column("Factor", numeric=False), Column("Compared", numeric=False), Column("Estimates")]
    columns += [Column(f"{gap} (likely range)"), Column("Evidence", numeric=False)]
    return Table(
        "drivers", f"Gaps in the {words.figure}{words.per}", columns, rows, ["Gaps are taken before rounding."]
    )


def _of_gains(words: EverydayWords, gains: Gains) -> Iterator[str]:
    view = words.view
    if gains.source == "validation":
        yield f"Gains are those of the fitted model on the validation data ({words.counted(gains.n)})."
    else:
        first, *second = view.study.cluster_columns or [""]
        kept = f"the clusters of {view.names.words(first)}" if second else "clusters"
        whole = f", which kept {kept} whole" * bool(view.model.clusters)
        yield f"Gains are from the out-of-fold predictions of {view.study.folds}-fold cross-validation{whole}."
        yield "Rows were ranked within each fold, unless the folds averaged fewer than five independent units."
        if view.study.tuned:
            yield "The penalty was tuned afresh within each training set."
        if gains.source != "folds":
            yield f"Only the complete rows took part ({gains.n:,}), since imputed values carry the outcome."
        yield "Any choice of the formula from these data is not allowed for."
    if words.briefing.time is not None:
        yield "Rows were ranked by the linear predictor, without any stratum's baseline."
    yield "Tied rows share their places. The interval is from each row's influence, with the cut estimated" + (
        "." if gains.source == "validation" else ", and its variance is doubled because folds share training rows."
    )
    if words.is_share:
        yield "The page cuts that interval at the share of events that a fifth of these rows could hold."
    yield "The model is said to do no better than chance unless that interval lies above a random pick."
