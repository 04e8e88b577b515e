"""Each of the author's contrasts: the difference or the ratio of two standardised means."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product

from statreport.errors import StatReportError, listed
from statreport.estimates.averaging.engine import rows_of
from statreport.estimates.comparisons import groups_of
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.findings.about_contrasts import ExtrapolatedContrast
from statreport.questions.analyses import Analysis, under
from statreport.questions.checking.average_checks import check_comparisons, follows_the_fit
from statreport.questions.coefficients.effect_sizes import spread_within_groups
from statreport.questions.contrasts.asked_contrasts import AskedContrast, has_columns, name_in, require_somewhere
from statreport.questions.contrasts.compared_means import ComparedMeans, surfaces_of
from statreport.questions.contrasts.one_interval import SharedIntervals
from statreport.questions.contrasts.scored_comparisons import ScoredComparisons
from statreport.questions.question import Inquiry, Question
from statreport.results.capabilities import Capability
from statreport.results.contrast_records import PlannedContrast
from statreport.results.model_records import ContrastsRecord, ModelResults
from statreport.study.question_options import ContrastOptions

HEADING = 'The contrast "{}"'


class ContrastQuestion(Question):
    record = ContrastsRecord
    section = "questions"
    needs = frozenset({Capability.AVERAGES, Capability.STANDARD_ERRORS})
    options = ("contrasts",)

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        model = models[place]
        names = Counter(options.name for options in model.study.contrasts)
        if twice := [name for name, count in names.items() if count > 1]:
            raise StatReportError(f'Two contrasts are called "{twice[0]}". Give each its own name.')
        for options in model.study.contrasts:
            designs = [other.design for other in models if options in other.study.contrasts]
            with under(HEADING.format(options.name)):
                require_somewhere(options.compare, designs, "compare")
                require_somewhere(() if options.at == "means" else options.at, designs, "at")
                require_somewhere(options.by, designs, "by")
                if not any(has_columns(design, options) for design in designs):
                    needed = listed([*options.compare, *options.by])
                    raise StatReportError(f"No model has all of {needed}. Put them in one formula.")
                if has_columns(model.design, options):
                    AskedContrast.of(model.design, options)
                    _refuse_ratio(model, options)
                    _refuse_mean_arm(model, options)
        return ()

    def answer(self, inquiry: Inquiry) -> ContrastsRecord:
        first = inquiry.outcomes[0]
        record = ContrastsRecord()
        for options in first.study.contrasts:
            if not has_columns(first.design, options):
                continue
            with under(HEADING.format(options.name)):
                asked = AskedContrast.of(first.design, options)
                for estimates, known in inquiry.main.with_intervals():
                    rows = list(_contrasts(estimates, asked, SharedIntervals(inquiry, estimates, known)))
                    record.contrasts.extend(rows)
                    if outside := list(dict.fromkeys(name for row in rows for name in row.outside)):
                        inquiry.note(estimates, [ExtrapolatedContrast(name=options.name, columns=outside)])
        return record

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        if model.contrasts and follows_the_fit(model, inquiry.outcomes[0].design):
            averages = inquiry.main.checked.averages
            yield partial(check_comparisons, inquiry.tallies["contrasts"], model.contrasts, averages)


def _refuse_ratio(model: Specification, options: ContrastOptions) -> None:
    if options.scale == "difference":
        return
    if any(outcome.logarithm for outcome in model.design.outcomes):
        raise StatReportError(
            'The outcome is a logarithm, so a difference is already told as a percentage. Leave out scale = "ratio".'
        )
    if model.design.absorbed:
        raise StatReportError(
            'A ratio of means depends on the absorbed effects, which have no errors. Leave out scale = "ratio", or '
            "enter the effects as terms."
        )


def _refuse_mean_arm(model: Specification, options: ContrastOptions) -> None:
    arm = model.design.exposure
    by_arm = model.study.design == "trial" and Capability.RISKS_BY_TIME in model.family.measure.offers
    named = [name_in(model.design, key) for key in (*options.compare, *options.by)]
    if options.at == "means" and by_arm and arm and arm not in named:
        raise StatReportError(
            f'Each arm has its own baseline risk, so there is none at the mean of {arm}. Add by = "{arm}", or leave '
            "out at."
        )


def _contrasts(estimates: Estimates, asked: AskedContrast, shared: SharedIntervals) -> Iterator[PlannedContrast]:
    options = asked.options
    ratios = options.scale == "ratio"
    of_groups = not ratios and all(groups_of(estimates.design, name) for name in asked.before)
    for (place, surface), group in product(enumerate(surfaces_of(estimates, "It")), asked.groups):
        if not all(len(rows_of(member.surfaces[place], group)) for member in estimates.sets):
            continue
        sides = asked.sides(group)
        compared = ComparedMeans.of(estimates, place, sides, [(0, 1)], ratios)
        scored = ScoredComparisons(compared, place, sides)
        outside = asked.outside(estimates.design, group)
        for quantity in range(len(surface.quantities)):
            before, after = (compared.mean(side, quantity)["estimate"] for side in (0, 1))
            if ratios and not surface.link.curved and min(before, after) <= 0:
                raise StatReportError(
                    f"A ratio needs two positive means, and these are {before:.3g} and {after:.3g}. "
                    'Leave out scale = "ratio".'
                )
            row = PlannedContrast(
                name=options.name,
                scale=options.scale,
                group=group,
                before=asked.before,
                after=asked.after,
                at=asked.at,
                at_means=options.at == "means",
                outside=outside,
                mean_before=before,
                mean_after=after,
                **compared.comparison(0, quantity),
            )
            shared.give_contrast(row, partial(scored.give, row, 0, quantity))
            if of_groups and row.estimate is not None:
                row.cohens_d = row.estimate / spread_within_groups(estimates)
            yield row
