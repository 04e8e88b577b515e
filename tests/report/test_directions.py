"""Every word for a direction or a strength, in a study that was built to call for it and not for its opposite."""

import re
from functools import cache

import pytest
from directed_studies import STUDIES, result

from statreport.render.layout import all_text
from statreport.report.compose import compose

WORDS = {
    "higher mean": ["2.00 higher (95% CI 1.80 to 2.20) in group b than in group a"],
    "lower mean": ["2.00 lower (95% CI 1.80 to 2.20) in group b than in group a"],
    "equal means": ["compatible with a difference in either direction", "confirmed"],
    "logged, up": ["20.#% higher"],
    "logged, down": ["20.#% lower"],
    "logged, unclear": ["% higher (95% CI 1.#% lower to 8.#% higher"],
    "more events": [
        "odds of “ill” were higher in the drug arm than in the control arm",
        "A calibration slope below 1 means that predictions are too extreme",
    ],
    "fewer events": ["odds of “ill” were lower in the drug arm than in the control arm"],
    "like events": ["a risk from 25% lower to 61% higher"],
    "trial, more": ["one more participant with the outcome for every 5 treated", "1 more per 5 (# to #)"],
    "trial, fewer": ["one fewer participant with the outcome for every 8 treated", "1 fewer per 8 (# to #)"],
    "trial, unclear": ["1 fewer per 50 (1 fewer per # to 1 more per #)"],
    "rising": ["rose with x.", "(p < 0.001 for the overall association", "There was evidence of non-linearity"],
    "falling": ["fell with x."],
    "U": ["lowest where x was about 4, and rose on either side", "largest inflation of standard errors"],
    "hill": ["rose with x and peaked at about 4, then fell beyond that"],
    "N": ["rose with x and peaked at about 3, then fell to a low at about 7, then rose beyond that"],
    "W": ["fell with x to a low at about 2, then rose and peaked at about 5, then fell to a low at about 8, then rose"],
    "waves": ["rose and fell more than once with x"],
    "flat, then up": ["rose with x beyond about 2, with no clear change below that"],
    "down, then flat": ["fell with x up to about 8, with no clear change beyond that"],
    "straight": ["(p < 0.001 for the overall association", "There was no clear evidence of non-linearity"],
    "rising bands": [
        "was evidence of a rising trend across successive categories",
        "SMD: the largest absolute standardised mean difference",
    ],
    "falling bands": ["was evidence of a falling trend across successive categories"],
    "level bands": ["no clear evidence of an overall association with x (p > 0.99) or of a trend across"],
    "steeper": ["There was evidence that the association between x and y depended on group"],
    "parallel": ["There was no clear evidence that the association between x and y depended on group"],
    "difference in differences": ["(the difference in site 1 minus that in site 0) was 2.00"],
    "reversed": ["1.50 higher", "was reversed after adjustment for site (difference −1.50"],
    "explained": ["3.00 higher", "but this was no longer clear after adjustment for site (difference 0.00"],
    "agrees": [
        "In a sensitivity analysis without the 200 records in which site was 1, the difference in mean y was",
        "after excluding the 200 records in which site was 1 (Table",
    ],
    "below": [
        "(95% CI 1.71 to 2.29), an estimate that lies below",
        "site was 1, an estimate that lies below the main",
    ],
    "above": ["lies above the main interval"],
    "some agree": ["One of the two sensitivity analyses agreed", "“Same” agreed", "“First” did not agree"],
    "fewer rows": [
        "after excluding the 336 records in which x was above 1.5 (Table",
        "excluded 0 in the main analysis, but not in the sensitivity analysis",
    ],
    "narrower": [
        "with x in the model (Table",
        "the main analysis with x in the model",
        "excluded 0 in the sensitivity analysis, but not in the main analysis",
    ],
    "subgroups differ": [
        "in group b than in group a. The difference in mean y was",
        "There was evidence that the difference in mean y varied between the subgroups defined by site",
    ],
    "subgroups alike": [
        "no clear evidence that the difference in mean y varied between the subgroups defined by site (p",
    ],
    "subgroups, weak": [
        "there was weak evidence that the difference in mean y varied",
        "There was weak evidence that the difference in mean y varied",
    ],
    "subgroups, strong": ["was # in site 0 and # in site 1 (p < 0.001 for interaction)", "There was evidence that"],
    "excess risk": [
        "the ratio for both less the ratio for each alone, plus 1",
        "positive if together they exceed their sum",
        "neither ratio is below 1",
    ],
    "event study": [
        "# (95% CI # to #) in 2003",
        "Where year was below 2002, neither interval excluded 0",
        "each is less the same comparison in 2002",
    ],
    "event study, long": ["where year was above 2001", "in 2002 to"],
    "event study, lead": ["Where year was below 2002, one of the two intervals excluded 0"],
    "event study, one lead": ["Where year was below 2001, the interval included 0"],
    "higher hazard": ["hazard of “died” was higher in group b", "Kaplan-Meier curves differed"],
    "lower hazard": [
        "hazard of “died” was lower in group b",
        "There was no clear evidence against proportional hazards",
        "No single term had p below 0.05",
    ],
    "equal hazards": ["a hazard from 19% lower to 23% higher", "Kaplan-Meier curves did not clearly differ"],
    "crossing hazards": ["There was evidence against proportional hazards", "p was below 0.05 for group"],
    "too low": [
        "predictions were too low on average.",
        "ideally 1; below that, predictions are too extreme",
        "ideally 0; above that, predictions are too low",
        "the highest line has the greatest net benefit",
    ],
    "too high": ["predictions were too high on average.", "With fewer than 100 events"],
    "too extreme": ["predictions were too extreme."],
    "too timid": [
        "predictions were too close to their average.",
        "exceeded that of treating everyone or no one at thresholds from #% to #%, the highest examined",
        "for classifying all as positive",
        "it is 0 if none is positive",
        "A predicted risk at or above the threshold of 30% counted as positive",
        "Positive: a predicted risk at or above the threshold",
        "true positives per observation, less false positives",
    ],
    "backwards": ["in the wrong order", "did not exceed that of treating everyone or no one at any threshold"],
    "backwards amount": ["did worse than a constant"],
    "ratio up, share down": [
        "was 4.00 for group b compared with group a",
        "was 20.0 percentage points lower",
        "we also report the predicted probability of each category",
        "in the smallest class (p)",
        "the probability of “r” was on average 50.0 percentage points higher",
    ],
    "ratio down, share up": ["was 0.74 for group b compared with group a", "was 8.3 percentage points higher"],
    "ordered": [
        "Each one-unit increase in x was associated with higher odds of a higher grade",
        "ordered categories, from 0 to 3",
        "from the lowest class on the left to the highest on the right",
        "set one unit higher for every",
        "such an increase would take x beyond the observed range",
        "the higher value exceeds the largest one observed",
        "A lower ranked probability score is better",
        "being in the lower class or below it",
    ],
    "overdispersed": [
        "The smaller theta is, the more the variance exceeds the mean",
        "ends below zero marks a count that is commoner than expected; one that ends above zero, a rarer one",
    ],
    "ranked": [
        "The strongest predictor was b",
        "The largest standardised coefficient, ignoring sign, was that of b",
        "in which it was the largest",
        "The largest Cook's distance",
        "A Cook's distance above 1",
        "it errs on the wide side",
        "Every quantity that was cross-checked agreed",
        "darker points stand for more observations",
    ],
    "tuned": [
        "minimised the cross-validated",
        "We minimised half",
        "the 3 largest coefficients",
        "is the largest within one standard error",
    ],
    "compared": [
        "was lowest for the main model (Table",
        "lower is better",
        "Difference from the best",
        "that the best was picked",
        "the cross-check agreed",
    ],
    "outcomes": ["there was evidence of an association with one of the 2 outcomes: cough"],
    "no outcomes": ["there was no clear evidence of an association with any of the 2 outcomes"],
    "outcomes predicted": [
        "the AUC ranged from 0.500 to 0.7",
        "A lower Brier score is better",
    ],
    "both logged": ["Each 10% increase in x was associated with a 2#% higher"],
    "sparse": ["One count was below five"],
    "trial, unclear rise": ["1 more per 50 (1 more per # to 1 fewer per #)", "for one fewer or one more event"],
    "uncertain events": ["compatible with both somewhat lower and much higher odds"],
    "tenfold": ["higher (95% CI # to #) for each tenfold increase in x"],
    "flat middle": ["rose with x up to about 4, then showed no clear change up to about 6, then rose beyond that"],
    "many disagree": ["None of the five sensitivity analyses agreed", "“No 8” did not agree either"],
    "curve disagrees": ["Three more of its estimates did not agree either"],
    "noise": ["do not show that the model predicts new observations better than a constant"],
    "few non-events": ["With fewer than 100 observations free of the event"],
    "falling chance": ["associated with lower odds", "it is negative where the probability falls"],
    "lower incidence": ["was lower in group b", " differed between the groups"],
    "equal incidence": ["did not clearly differ between the groups"],
    "contrast, up": ["was higher in group b than in group a; the difference was 2.00"],
    "contrast, down": ["was lower in group b than in group a; the difference was −2.00"],
    "contrast, unclear": ["compatible with a lower or a higher mean of y in group b than in group a"],
    "pairs": [
        "two of the three pairwise differences in the mean of y by g were statistically significant",
        "was higher where g was b than where it was a (difference 2.00",
        "was lower where g was c than where it was b (difference −2.00",
    ],
    "long lives": ["curve, or its confidence limit, stayed above 50%"],
    "gaps": ["We excluded 40 observations (low dose) and 40 more (missing values)", "We excluded observations with"],
}
"""What each study's report must say, with # for any number."""


@cache
def text_of(name):
    return all_text(compose(result(name)._results)[0])


def test_every_study_has_its_words():
    assert WORDS.keys() == STUDIES.keys()


@pytest.mark.parametrize(("name", "words"), [(name, words) for name, each in WORDS.items() for words in each])
def test_the_report_says(name, words):
    said = bool(re.search(re.escape(words).replace(r"\#", r"[\d.]+"), text_of(name)))
    assert said, text_of(name)[:1500]
