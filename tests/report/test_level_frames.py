"""How the levels of a variable are told, for rows that are people, things, events and periods."""

import pytest

from statreport.report.words.display_names import Names
from statreport.text import event_labels


def told(those, label, levels, **settings):
    names = Names({"x": label}, levels={"x": levels}, those=those, **settings)
    return " / ".join(names.places("x", levels))


@pytest.mark.parametrize(
    ("those", "label", "levels", "expected"),
    [
        ("strikes", "Time of day", "Dusk,Day", "at dusk / during the day"),
        ("infants", "Month of birth", "May,July", "among infants born in May / among those born in July"),
        ("workers", "Shift", "Night,Day", "on the night shift / on the day shift"),
        ("crashes", "Weather", "Rain,Clear", "in rain / in clear weather"),
        ("plots", "Grazing", "Grazed,Ungrazed", "among grazed plots / among ungrazed plots"),
        ("firms", "Firm size", "Large,Small", "among large firms / among small firms"),
        ("pupils", "Class type", "Multi-grade,Single-grade", "in multi-grade classes / in single-grade classes"),
        (
            "pupils",
            "Family structure",
            "Single parent,Two parents",
            "among pupils whose family structure was a single parent / "
            "among those whose family structure was two parents",
        ),
        (
            "patients",
            "Admission type",
            "Urgent or emergency,Elective",
            "among patients with an urgent or emergency admission / among those with an elective admission",
        ),
        (
            "adults",
            "Usual transport",
            "Bus or train,Car",
            "among adults whose usual transport was “bus or train” / among those for whom it was “car”",
        ),
        ("households", "Received aid", "Yes,No", "among households that received aid / among those that did not"),
        (
            "crashes",
            "Airbag deployed",
            "Yes,No",
            "among crashes in which an airbag was deployed / among those in which none was",
        ),
    ],
)
def test_levels_are_told_as_english_has_them(those, label, levels, expected):
    assert told(those, label, levels.split(",")) == expected


@pytest.mark.parametrize(
    ("label", "others"),
    [("Age over 75 years", "75 years or younger"), ("Aged under 18", "18 or older"), ("Age ≥65", "under 65")],
)
def test_those_outside_an_age_limit_include_or_exclude_the_limit_rightly(label, others):
    assert told("patients", label, ["No", "Yes"]).startswith(f"among patients aged {others} /")


def test_a_rule_that_varies_within_units_divides_their_rows():
    places = told("centres", "Fine in force", ["Yes", "No"], within={"x": "weeks"})
    assert places == "in weeks with a fine in force / in those without"


def test_something_done_to_a_thing_is_a_noun_and_its_amount_needs_no_quotes():
    assert Names({"x": "Fine removed"}, levels={"x": ["No", "Yes"]}).words("x") == "removal of the fine"
    assert Names({"x": "Vehicles involved"}).words("x") == "vehicles involved"


@pytest.mark.parametrize(
    ("those", "label", "levels", "first"),
    [
        ("women", "Proband's BRCA status", "Carrier,Non-carrier", "among women whose proband was a BRCA carrier"),
        ("women", "BRCA status", "Carrier,Non-carrier", "among BRCA carriers"),
        ("women", "Childhood residence", "Urban,Rural", "among women whose childhood residence was urban"),
        ("men", "Father's occupation", "Farming,Sales", "among men whose father's occupation was farming"),
        ("pupils", "Mother's education", "Primary,Secondary", "among pupils whose mother had primary education"),
        ("patients", "Donor sex", "Male,Female", "among patients whose donor was male"),
        ("applications", "Name", "Black-sounding,White-sounding", "among applications with a Black-sounding name"),
        ("adults", "Education", "More than college,College", "among adults with more than college education"),
        ("passengers", "Ticket class", "Second class,First class", "in second class"),
        ("patients", "Treatment", "Placebo,Aspirin", "in the placebo group"),
        ("patients", "Tumour ploidy", "Diploid,Aneuploid", "among patients with diploid tumours"),
        ("fathers", "Child's disability", "Mental Disability,No disability", "in the mental disability group"),
    ],
)
def test_a_label_is_dropped_only_where_nothing_is_lost(those, label, levels, first):
    assert told(those, label, levels.split(",")).split(" / ")[0] == first


@pytest.mark.parametrize(
    ("those", "label", "levels", "expected"),
    [
        ("adults", "Diagnostic group", "Control,Schizophrenia", "in the control group / in the schizophrenia group"),
        ("patients", "Disease", "AML,CML", "among patients with AML / among those with CML"),
        ("houses", "Heating", "Gas,Oil", "among houses with gas heating / among those with oil heating"),
        ("loans", "Purpose", "Car,Education", "among car loans / among education loans"),
        ("adults", "Eligibility programme", "AFDC,SSI", "in the AFDC programme / in the SSI programme"),
        (
            "interviews",
            "Survey period",
            "Before reform,After reform",
            "before the reform / after the reform",
        ),
        ("patients", "Prophylaxis", "Heparin,No heparin", "among patients with heparin / among those without heparin"),
        (
            "infants",
            "Maternal smoking",
            "Never,Quit in pregnancy",
            "among infants whose mother had never smoked / among those whose mother quit in pregnancy",
        ),
        (
            "firms",
            "Dividend paid",
            "Yes,No",
            "among firms in which a dividend was paid / among those in which none was",
        ),
        ("adults", "Willing to pay", "Yes,No", "among adults who were willing to pay / among those who were not"),
        ("pupils", "Grade of B or better", "Yes,No", "among pupils with a grade of B or better / among other pupils"),
        ("stores", "New Jersey", "Yes,No", "among stores in New Jersey / among other stores"),
    ],
)
def test_a_label_that_no_list_has_is_told_by_its_shape(those, label, levels, expected):
    assert told(those, label, levels.split(",")) == expected


@pytest.mark.parametrize("label", ["Left–right self-placement", "Proportion Black", "Price asked", "Hours worked"])
def test_an_amount_loses_its_capital_and_needs_no_quotes(label):
    assert Names({"x": label}).words("x").removeprefix("the ") == label[0].lower() + label[1:]


def test_a_level_that_two_variables_have_keeps_its_label():
    jobs = ["Clerical", "Sales"]
    names = Names({"x": "Occupation", "z": "Second job"}, levels={"x": jobs, "z": jobs}, those="workers")
    assert names.among("x", "Sales") == "among workers whose occupation was sales"


def test_the_authors_own_sentences_show_which_words_are_names():
    assert (
        Names({"x": "Kessler distress"}, prose="adults who completed the Kessler scale").words("x")
        == "Kessler distress"
    )
    assert Names({"x": "Turbo"}, prose="cars with and without a turbo").words("x") == "turbo"
    assert told("patients", "Laryngoscope", ["Pentax AWS", "Macintosh"], arms="x").startswith("in the Pentax AWS group")


def test_a_gloss_is_left_to_tables_unless_it_tells_two_variables_apart():
    assert Names({"x": "Depression (PHQ-9)"}).words("x") == "depression"
    assert Names({"x": "Depression (PHQ-9)", "z": "Depression (BDI)"}).words("x") == "depression (PHQ-9)"


def test_shorthand_in_levels_is_spelt_out():
    assert Names({}, levels={"x": ["n", "y"]}).level("x", "y") == "Yes"
    assert told("patients", "Age, years", ["<=20", "21-40"]) == (
        "among those aged 20 years or younger / among those aged 21–40 years"
    )
    assert told("patients", "T-cell depletion", ["TCD", "No TCD"]) == (
        "among patients with T-cell depletion / among those without"
    )
    assert Names({"x": "Period"}, levels={"x": ["Before tax", "After tax"]}, those="sales").members(
        "x", "After tax"
    ) == ("those after tax")


@pytest.mark.parametrize(("those", "predicate"), [("suicide attempts", "were fatal"), ("seedlings", "died")])
def test_only_what_lives_can_die(those, predicate):
    assert event_labels.of_rows(event_labels.deed("Died"), those) == (predicate, "death")


@pytest.mark.parametrize(
    ("those", "label", "levels", "expected"),
    [
        ("traders", "Dealer", "Yes,No", "among dealers / among other traders"),
        ("adults", "Sponsor", "Yes,No", "in the sponsor group / among other adults"),
        ("patients", "Tremor", "Yes,No", "among patients with tremor / among those without"),
        (
            "patients",
            "Donor-recipient sex match",
            "Mismatched,Matched",
            "among patients with a donor-recipient sex mismatch / among those with a match",
        ),
        (
            "adults",
            "Interest in the campaign",
            "Not much interested,Somewhat interested",
            "among adults who were not much interested in the campaign / among those who were somewhat interested",
        ),
        (
            "adults",
            "Happiness",
            "Very happy,Not too happy",
            "among adults who were very happy / among those who were not too happy",
        ),
        (
            "homes",
            "Distance to the trail",
            "Within half a mile,More than half a mile",
            "among homes within half a mile of the trail / among those more than half a mile away",
        ),
        (
            "adults",
            "Living arrangement",
            "Alone,With partner",
            "among adults living alone / among those living with a partner",
        ),
        (
            "adults",
            "Highest degree",
            "Bachelor's degree,None",
            "among adults with a bachelor's degree / among those with no degree",
        ),
    ],
)
def test_a_level_follows_the_rows_without_changing_its_meaning(those, label, levels, expected):
    assert told(those, label, levels.split(",")) == expected


def test_a_possessive_or_a_fellow_level_shows_a_name():
    assert Names({"x": "Hunt's price", "y": "Bought Hunt's"}).words("x") == "Hunt's price"
    assert Names({"x": "Women's age"}, prose="members of the Women's Institute").words("x") == "women's age"
    assert told("traders", "Good", ["Ryan souvenir", "Ripken stub"], arms="x") == (
        "in the Ryan souvenir group / in the Ripken stub group"
    )
