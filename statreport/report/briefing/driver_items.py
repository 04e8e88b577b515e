"""What matters most: the page's list of drivers, and the factors that it leaves out."""

import re
from collections.abc import Callable, Iterator, Sequence

from statreport.errors import listed
from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.briefing.gap_phrases import (
    MOST_NAMED,
    as_observed,
    extrapolation,
    led,
    may_be_chance,
    reversal,
    without_levels,
)
from statreport.report.briefing.per_step import per_step
from statreport.report.briefing.segment_rows import beside_estimate
from statreport.report.prose import capital
from statreport.report.stored_values import known
from statreport.results.briefing_records import (
    LIKELY_P,
    MOST_DRIVERS,
    Driver,
    Gap,
)
from statreport.results.record import Value
from statreport.text.document import (
    Block,
    Bullets,
    Item,
    Paragraph,
    Span,
    Text,
)
from statreport.text.english import are_people, in_quotes, in_words
from statreport.text.quantity_labels import as_subject

RUNS_ON = re.compile(r"(?<!number)(?<!years) (of|in|for|with|to|at|and|or) ")
"""In a name that would swallow the next of a list, and so comes last."""
MOST_LISTED = 6
SLIGHT = 0.25
FLAT = 0.1
"""The share of a curve's gap below which its turn at one end is no turn."""
RARE = 0.1
"""The share of cases, at a quoted value or beyond, up to which the page says how few they are."""
THIN = 100
"""Below this many cases, the page gives the size of a quoted group that is also `RARE`."""
Frame = Callable[[EverydayWords, Driver], str]


def driver_blocks(words: EverydayWords) -> Iterator[Block]:
    view, measured = words.view, words.briefing.drivers
    clear = [driver for driver in measured if driver.clear]
    unsized = [driver.term for driver in measured if driver.passes and not driver.clear]
    likely = _likely(words)
    if {row.term for row in view.model.predictors} <= {view.model.exposure} or (
        view.model.exposure and not (clear or unsized or likely)
    ):
        return
    lead_in = "What else matters" if view.model.exposure else "What matters most"
    if likely and not clear:
        yield led(lead_in, " ".join([*([_unsized(words, unsized)] if unsized else []), _probably(words, likely)]))
        if sized := [_yes_first(words, driver) for driver in likely if not may_be_chance(driver.gap)][:MOST_DRIVERS]:
            frames = (_as_a_comparison, _in_brief, _as_a_comparison)
            texts = [_driver(words, driver, frame) for driver, frame in zip(sized, frames, strict=False)]
            yield Bullets(list(map(Item, texts))) if texts[1:] else Paragraph(texts[0])
        return
    if not clear:
        said = "No single factor stands out clearly from chance in these data."
        if words.briefing.joint_p is not None and words.briefing.joint_p < LIKELY_P:
            said = "Taken together the factors matter, but these data cannot tell their parts apart."
        said = said if measured else "The data are too thin to tell the factors apart."
        yield led(lead_in, _unsized(words, unsized) if unsized else said)
        return
    shown = clear[:MOST_DRIVERS]
    factors = f"{in_words(len(shown))} {'other ' * bool(view.model.exposure)}factor{'s' * (len(shown) > 1)}"
    found = f"{factors} {'stand' if len(shown) > 1 else 'stands'} out"
    if unsized:
        found += " most clearly"
    elif len(clear) > len(shown):
        examined = len({view.names.source(row.term) for row in view.model.predictors}) - bool(view.model.exposure)
        counted = f"the {in_words(max(examined, len(clear)))} {'other ' * bool(view.model.exposure)}factors"
        found = f"of {counted} we examined, {in_words(len(shown))} make the most difference"
    alike = " that allows for the other factors" * (len(view.model.predictors) > 1)
    if view.model.exposure and len(view.model.predictors) == 2 and (noun := words.noun(view.model.exposure)):
        alike = f" that allows for {noun}"
    raw = sum(bool(driver.gap.misfit) and not per_step(words, driver.term, driver.gap) for driver in shown)
    below = "Unless marked as raw, the figures below" if raw else "The figures below"
    source = f" {below} are estimates from a statistical model{alike}."
    yield led(lead_in, f"{capital(found)}.{source * (raw < len(shown))}")
    frame = None
    items = []
    told: set[frozenset[str]] = set()
    for place, driver in enumerate(shown, 1):
        pair = frozenset([driver.term, *(name for within in driver.strata for name in within.stratum)])
        again = pair in told and driver.size <= driver.gap.at_value - driver.gap.at_against  # and not reversed
        driver = _yes_first(words, driver.model_copy(update={"strata": []}) if again else driver)
        frame = _frame_after(words, frame, driver)
        text = _driver(words, driver, frame)
        items.append(Item(text, number=place) if len(shown) > 1 else Item(text))
        told.add(pair)
    yield Bullets(items)
    if unsized and len(shown) < MOST_DRIVERS:
        yield Paragraph(_unsized(words, unsized))
    if likely:
        ways = _directions(words, likely)
        yield Paragraph(capital(f"{words.figure_was} probably also {ways}, though the evidence is not conclusive."))


def _likely(words: EverydayWords) -> list[Driver]:
    """Beside clear factors, a doubtful one is worth a sentence only if that can say which way it goes."""
    drivers = words.briefing.drivers
    likely = [driver for driver in drivers if driver.is_likely]
    if not (clear := sum(driver.clear for driver in drivers)):
        return likely
    sure = [row for row in likely if not may_be_chance(row.gap) and not words.rests_on_curves(row.term)]
    return [row for row in sure if _directions(words, [row])][:MOST_NAMED] if clear < MOST_DRIVERS else []


def _probably(words: EverydayWords, likely: Sequence[Driver]) -> str:
    named = listed([words.noun(row.term) or in_quotes(words.view.names.bare(row.term)) for row in likely], MOST_NAMED)
    alike = "With all else held equal, " * (len(words.view.model.predictors) > 1)
    if len(likely) == 1 and not words.noun(likely[0].term) and not may_be_chance(likely[0].gap):
        other = "other " * bool(words.view.model.exposure)
        return f"One {other}factor probably matters, though the evidence is not conclusive."  # its item names it
    return capital(f"{alike}the {words.figure} probably varies with {named}, though the evidence is not conclusive.")


def _unsized(words: EverydayWords, terms: Sequence[str]) -> str:
    named = listed([words.noun(term) or in_quotes(words.view.names.bare(term)) for term in terms], MOST_NAMED)
    return f"The {words.figure} clearly varied with {named}, but the data cannot tell by how much."


def of_adjustment(words: EverydayWords) -> Text:
    """The factors that have no figures on the page: those that also matter, and then the rest."""
    view, drivers = words.view, words.briefing.drivers
    clear = [driver.term for driver in drivers if driver.clear]
    shown, lesser = clear[:MOST_DRIVERS], [_as_a_factor(words, term) for term in clear[MOST_DRIVERS:]]
    doubted = [row.term for row in drivers if row.passes and len(shown) < MOST_DRIVERS]
    doubted += [row.term for row in _likely(words)]
    told = {*clear, *doubted, view.model.exposure, words.briefing.exposure_term}
    named = {view.names.source(term) for term in told if term}
    sources = (view.names.source(row.term) for row in view.model.predictors if row.term not in told)
    others = [source for source in dict.fromkeys(sources) if source not in named]
    if lesser:
        rest = [driver for driver in drivers if driver.clear][MOST_DRIVERS:]
        steady = [driver for driver in rest if _directions(words, [driver])]
        if ways := _directions(words, steady):
            turning = [_as_a_factor(words, driver.term) for driver in rest if driver not in steady]
            if not turning:
                return f"{capital(words.figure_was)} also {ways}{_sized(words, rest)}."
            named_too = _in_a_list(turning) or f"{in_words(len(turning))} more factors"
            sized = _sized(words, [driver for driver in rest if driver not in steady], restated=True)
            return f"{capital(words.figure_was)} also {ways}. There was a link with {named_too} too{sized}."
        if not (labels := _in_a_list(lesser)):
            return f"{capital(in_words(len(lesser)))} more factors have a clear but smaller link."
        links = "are also clear but smaller links" if lesser[1:] else "is also a clear but smaller link"
        return f"There {links} with {labels}{_sized(words, rest, restated=True)}."
    if not others or not (shown or any(not gap.misfit for gap in words.briefing.exposure)) or view.score:
        return ""
    allows = "The model also allows for" if shown or doubted else "The estimate allows for"
    return f"{allows} {_in_a_list(others) or f'{in_words(len(others))} other factors, which the supplement lists'}."


def _sized(words: EverydayWords, lesser: Sequence[Driver], *, restated: bool = False) -> str:
    """The figures of a lesser factor, if there is only one. `restated` says what they are figures of."""
    driver, *others = [_yes_first(words, driver) for driver in lesser]
    gap = driver.gap
    if others or gap.reach != "levels" or gap.misfit or driver.uncertain or driver.far_end:
        return ""
    places = words.places(driver.term, [gap.value, gap.against], driver.is_number, named=True)
    return f": {f'{words.figure_was} ' * restated}an estimated {words.against(gap, places)}"


def _directions(words: EverydayWords, lesser: Sequence[Driver]) -> str:
    """As in "lower with greater age". Nothing, unless each factor is a yes or no, or a number that does not turn."""
    sides: dict[str, list[str]] = {"higher": [], "lower": []}
    for driver in lesser:
        term, gap = driver.term, _yes_first(words, driver).gap
        noun = words.thing(term) if words.is_yes_or_no(term) else words.noun(term)
        turns = driver.far_end or driver.unsure_end
        if not noun or turns or driver.uncertain or gap.misfit or re.search(",| and ", noun) or words.is_clock(term):
            return ""
        if any(
            (row.at_value > row.at_against) != (driver.gap.at_value > driver.gap.at_against) for row in driver.strata
        ):
            return ""
        rises = gap.at_value > gap.at_against
        if words.is_yes_or_no(term) and words.view.names.answer(term, gap.value):
            factor = noun
        elif driver.is_number and not words.is_yes_or_no(term):
            rises = rises == (known(gap.value) > known(gap.against))
            bare = noun.removeprefix("the ")
            factor = f"more {bare.removeprefix('number of ')}" if bare.startswith("number of ") else f"greater {bare}"
            factor = re.sub(r"^more (?=\w+er )", "a greater number of ", factor)  # not "more older children"
        else:
            return ""
        sides["higher" if rises else "lower"].append(factor)
    told = ", and ".join(f"{side} with {_any_of(factors)}" for side, factors in sides.items() if factors)
    return told if len(lesser) <= MOST_LISTED else ""


def _any_of(factors: Sequence[str]) -> str:
    """As in "greater evening or night use", where they differ only in their middle word."""
    parts = [factor.split(" ") for factor in factors]
    if all(len(part) == 3 and part[0] in ("greater", "more") and part[::2] == parts[0][::2] for part in parts):
        return f"{parts[0][0]} {listed((part[1] for part in parts), last='or')} {parts[0][2]}"
    return listed(factors, last="or")


def _as_a_factor(words: EverydayWords, term: str) -> str:
    thing = words.thing(term) if words.is_yes_or_no(term) else None
    return f"having {thing}" if thing and re.match("an? ", thing) else words.view.names.source(term)


def _in_a_list(names: Sequence[str]) -> str:
    """Nothing, where they are too many or would run into one another."""
    labels = sorted(
        (as_subject(name.removesuffix(" (log)")) for name in names), key=lambda label: bool(RUNS_ON.search(label))
    )
    tangled = len(labels) > 1 and any(re.search(",| and ", label) for label in labels)
    return "" if tangled or len(labels) > MOST_LISTED else listed(labels)


def _yes_first(words: EverydayWords, driver: Driver) -> Driver:
    """A stored gap starts from the higher figure, so a list of them would flip between yes and no."""
    term, gap = driver.term, driver.gap
    answers = [words.view.names.answer(term, value) for value in (gap.value, gap.against)]
    if answers != [False, True] and (gap.value, gap.against) != ("False", "True"):
        return driver
    turned, *strata = (
        row.model_copy(
            update={
                "value": row.against,
                "against": row.value,
                "at_value": row.at_against,
                "at_against": row.at_value,
                "seen_at_value": row.seen_at_against,
                "seen_at_against": row.seen_at_value,
                "lower": None if row.upper is None else -row.upper,
                "upper": None if row.lower is None else -row.lower,
            }
        )
        for row in (gap, *driver.strata)
    )
    return driver.model_copy(update={"gap": turned, "strata": strata})


def _frame_after(words: EverydayWords, last: Frame | None, driver: Driver) -> Frame:
    """No item has the frame of the one before."""
    natural = _of_holders if driver.is_number else _of_members
    if natural is not last and natural(words, driver):
        return natural
    if last is None:
        return _in_full
    own = _as_a_trend if driver.is_number else _as_a_comparison
    return _in_brief if own is last or driver.strata or driver.far_end else own


def _places_of(words: EverydayWords, driver: Driver, values: list[Value]) -> list[str]:
    if words.rule(driver.term, driver.gap.value):
        return ["where this held", "elsewhere"]
    places = words.places(driver.term, values, driver.is_number, named=True)
    noun, median = words.noun(driver.term), driver.median
    if words.is_clock(driver.term):
        return places
    if noun and median is not None and median in values and all(re.match(r"at \d", place) for place in places):
        ranks = ["typical" if one == median else "high" if known(one) > median else "low" for one in values]
        names = words.view.names
        was = names.was(driver.term)
        subjects = [as_subject(noun), *[names.pronoun(driver.term)] * (len(values) - 1)]
        ends = zip(subjects, ranks, places, strict=True)
        return [f"when {subject} {was} {rank} ({place.removeprefix('at ')})" for subject, rank, place in ends]
    return places


def _of_members(words: EverydayWords, driver: Driver) -> str:
    """Nothing, unless the event is a deed and the levels name their cases."""
    gap = driver.gap
    if not words.deed or not (who := words.members(driver.term, [gap.value, gap.against])):
        return ""
    first, second = words.values(gap.at_value, gap.at_against)
    return f"An estimated {first} of {who[0]} {words.deed}, against {second} of {who[1]}."


def _of_holders(words: EverydayWords, driver: Driver) -> str:
    """Nothing, unless the event is a deed of people, and the number is an amount that each of them has."""
    gap, noun = driver.gap, words.noun(driver.term)
    here, there = words.places(driver.term, [gap.value, gap.against], True, named=True)
    if not (words.deed and noun and are_people(words.unit) and re.match(r"at \d", here)) or RUNS_ON.search(noun):
        return ""
    first, second = words.values(gap.at_value, gap.at_against)
    if words.is_clock(driver.term):
        return ""
    typical = "a typical " * (gap.against == driver.median)
    return (
        f"Among {words.unit} whose {noun.removeprefix('the ')} {words.view.names.was(driver.term)} "
        f"{here.removeprefix('at ')}, an estimated {first} {words.deed}, "
        f"against {second} at {typical}{there.removeprefix('at ')}."
    )


def _if_few(words: EverydayWords, driver: Driver, level: Value) -> str:
    """As in "only 33 customers"; nothing for a group of ordinary size."""
    n = next((row.n for row in driver.quoted if row.level == level), 0)
    return f"only {words.counted(n)}" * (0 < n < min(THIN, RARE * words.briefing.overall.n))


def _how_few(words: EverydayWords, driver: Driver) -> str:
    if driver.is_number:
        return ""
    ends = [driver.gap.value, driver.gap.against]
    sizes = zip(_places_of(words, driver, ends), (_if_few(words, driver, end) for end in ends), strict=True)
    told = [f"{few} {place}" for place, few in sizes if few]
    unit = re.escape(words.unit)
    told = [re.sub(rf" {unit} among (?=(.* )?{unit}\b)", " ", one) for one in told]
    told[1:] = [one.removeprefix("only ") for one in told[1:]]
    return f" That comparison rests on {listed(told)}." if told else ""


def _how_rare(words: EverydayWords, driver: Driver) -> str:
    """How few cases are at a gap's far end, where the table has a figure for them that can lie far from it."""
    gap, names, noun = driver.gap, words.view.names, words.noun(driver.term)
    if not noun or not driver.share_beyond or driver.share_beyond > RARE:
        return ""
    end = gap.against if gap.value == driver.median else gap.value
    amount = words.amount(names.level(driver.term, end), driver.term)
    side = "more" if known(end) > known(driver.median) else "less"
    rule = f"{driver.term}{'>=' if side == 'more' else '<='}{known(end):g}"
    if words.is_clock(driver.term):
        side = "later" if side == "more" else "earlier"
    rows = (row for row in words.briefing.segments if row.term.replace(" ", "") == rule and row.level == "True")
    seen = next((row.value for row in rows), None)
    if seen is None or not words.deed:
        return ""
    raw = f"; in the raw data, {words.values(seen)[0]} of them {words.deed}"
    return (
        f" {capital(as_subject(noun))} {names.was(driver.term)} {amount} or {side} for only "
        f"{words.view.numbers.percent(driver.share_beyond)}% of {words.unit}{raw}."
    )


def _in_full(words: EverydayWords, driver: Driver) -> str:
    gap = driver.gap
    return (
        f"The estimated {words.figure} was {words.against(gap, _places_of(words, driver, [gap.value, gap.against]))}."
    )


def _in_brief(words: EverydayWords, driver: Driver) -> str:
    gap = driver.gap
    first, second = words.values(gap.at_value, gap.at_against)
    here, there = _places_of(words, driver, [gap.value, gap.against])
    if here.startswith("at "):
        return f"{capital(here)}, the estimated {words.figure_again} was {first}{words.per}, against {second} {there}."
    against = "versus" if there.startswith("with") else "compared with"
    return f"The model puts the {words.figure_again} at {first}{words.per} {here}, {against} {second} {there}."


def _as_a_comparison(words: EverydayWords, driver: Driver) -> str:
    gap = driver.gap
    first, second = words.values(gap.at_value, gap.at_against)
    here, there = _places_of(words, driver, [gap.value, gap.against])
    way = "higher" if gap.at_value > gap.at_against else "lower"
    figure = words.figure_again
    if driver.spans_all:
        return f"The estimated {figure} was highest {here} ({first}{words.per}) and lowest {there} ({second})."
    claim = f"The estimated {figure} was {way}" if "share" in figure.split(" ") else f"We estimate a {way} {figure}"
    return f"{claim} {here} ({first}{words.per}) than {there} ({second})."


def _as_a_trend(words: EverydayWords, driver: Driver) -> str:
    gap = driver.gap
    (start, before), (end, after) = sorted([(gap.value, gap.at_value), (gap.against, gap.at_against)])
    first, second = words.values(before, after)
    here, there = _places_of(words, driver, [start, end])
    return f"The estimated {words.figure_again} was {first}{words.per} {here} and {second} {there}."


def _driver(words: EverydayWords, driver: Driver, frame: Frame) -> Text:
    names, gap, rule = words.view.names, driver.gap, words.rule(driver.term, driver.gap.value)
    heading = Span(f"{capital(rule or names.bare(driver.term))}:", strong=True)
    stepped = capital(per_step(words, driver.term, gap))
    if gap.misfit or gap.reach != "levels":
        said = stepped or (as_observed if gap.misfit else without_levels)(words, driver.term, gap)
        said = capital(said)
        if driver.strata:
            [modifier] = driver.strata[0].stratum
            said += f" The gap varies with {words.noun(modifier) or in_quotes(names.bare(modifier))}."
        if gap.misfit:
            return heading, " ", said
        said += " The trend turns outside those values." * bool(driver.far_end)
        driver = driver.model_copy(update={"strata": [], "far_end": None, "unsure_end": None, "share_beyond": None})
    else:
        said = stepped or frame(words, driver)
    if driver.uncertain:
        places = _places_of(words, driver, [driver.gap.value, *driver.uncertain])[1:]
        said += f" The gap may be wider {' or '.join(places)}, but the data there are less certain."
    if driver.strata:
        said += f" {_by_stratum(words, driver)}"
    elif end := driver.far_end:
        [place] = words.places(driver.term, [end.value], True, named=True)
        figure, is_above = words.values(end.at_value, end.at_against)[0], end.at_value > end.at_against
        if known(end.value) > known(end.against):
            said += f" The estimate {'rose again' if is_above else 'fell back'} to {figure} {place}."
        else:
            said += f" The estimate was also {'higher' if is_above else 'lower'} {place} ({figure})."
    elif end := driver.unsure_end:
        [place] = words.places(driver.term, [end.value], True, named=True)
        figure = words.values(end.at_value, gap.at_value, gap.at_against)[0]
        is_flat = abs(end.at_value - end.at_against) < FLAT * abs(gap.at_value - gap.at_against)
        if not is_flat and known(end.value) < known(end.against):
            way = "higher" if end.at_value > end.at_against else "lower"
            said += f" The estimate was also {way} {place} ({figure}), though that gap is less certain."
        elif not is_flat:
            said += f" {capital(place)}, the estimate was {figure}, so the trend may level off or reverse."
        elif known(end.value) > known(end.against):
            said += f" It then levelled off, and was {figure} {place}."
        else:
            said += f" It was much the same {place} ({figure}) as at the lower of those values."
    said += _how_rare(words, driver) + _how_few(words, driver)
    if driver.raw_strata:
        said += f" {_by_raw_stratum(words, driver)}"
    if driver.gap.confined_in:
        said += f" {extrapolation(words, driver.term, driver.gap)}"
    if driver.gap.reverses:
        said += f" {reversal(words, driver.term, driver.gap)}"
    if leader := driver.raw_leader:
        [place], [figure] = _places_of(words, driver, [leader.level]), words.values(leader.value)
        why = "but that group is too small a part of the data to compare"
        if few := _if_few(words, driver, leader.level):
            why = f"but that figure rests on {few}"
        extreme = f"{'lowest' if leader.is_lowest else 'highest'} {place} ({figure}{words.per})"
        if leader.is_rare:
            said += f" The raw {words.brief_figure} was {extreme}, {why}."
        else:
            said += f" Before we allow for the other factors, the {words.figure_again} was {extreme}."
    return heading, " ", beside_estimate(words, driver, said)


def _by_raw_stratum(words: EverydayWords, driver: Driver) -> str:
    """Its pairs are in the order of the item's own, and the first says where each figure holds."""
    [modifier], gap = driver.raw_strata[0].stratum, driver.gap
    order = 1 if driver.raw_strata[0].value == gap.value else -1
    figures = [value for row in driver.raw_strata for value in (row.at_value, row.at_against)[::order]]
    first, second, third, fourth = words.values(*figures)
    here, there = words.places(modifier, [row.stratum[modifier] for row in driver.raw_strata])
    values = [gap.value, gap.against]
    ends = words.near(driver.term, values) if driver.is_number else words.places(driver.term, values, named=True)
    noun = words.noun(modifier) or in_quotes(words.view.names.bare(modifier))
    return (
        f"The pattern depends on {noun}. {capital(here)}, the raw figures were {first}{words.per} {ends[0]} and "
        f"{second} {ends[1]}; {there}, they were {third} and {fourth}."
    )


def _rules_out(narrow: Gap, wide: Gap) -> bool:
    """Whether the narrow gap's range shows it to be slight beside the wide one, and not merely uncertain."""
    if narrow.lower is None or narrow.upper is None:
        return False
    return max(abs(narrow.lower), abs(narrow.upper)) < SLIGHT * abs(wide.at_value - wide.at_against)


def _by_stratum(words: EverydayWords, driver: Driver) -> str:
    """The first pair of figures says where each holds, or it could be read as one stratum against the other."""
    [modifier] = driver.strata[0].stratum
    wide, narrow = sorted(driver.strata, key=lambda gap: (may_be_chance(gap), -abs(gap.at_value - gap.at_against)))
    settings = [wide.stratum[modifier], narrow.stratum[modifier]]
    is_number = modifier not in words.view.names.levels and not isinstance(settings[0], str)
    here, there = (words.places(modifier, order, is_number)[0] for order in (settings, settings[::-1]))
    if not is_number and (who := words.members(modifier, settings)):
        here, there = f"among {who[0]}", f"among {who[1]}"
        if words.is_yes_or_no(modifier) and re.search(" with(out)? an? ", here):
            there = f"among {(words.members(modifier, settings[::-1]) or who[::-1])[0]}"
    first, second, third, fourth = words.values(wide.at_value, wide.at_against, narrow.at_value, narrow.at_against)
    ends = words.places(driver.term, [wide.value, wide.against], driver.is_number, named=True)
    if driver.is_number and ends[0].startswith("when "):
        ends = ["at the higher value", "at the lower"]
        ends = ends if known(wide.value) > known(wide.against) else ["at the lower value", "at the higher"]
    pair = f"{here}: {first}{words.per} {ends[0]}, against {second} {ends[1]}"
    other_pair = f"{third}{words.per} {ends[0]}, against {fourth} {ends[1]}"
    if may_be_chance(narrow) and not may_be_chance(wide):
        if len(words.view.names.levels.get(modifier, [])) == 2:  # or else it may be clear elsewhere too
            is_confined = here.startswith("among ") and _rules_out(narrow, wide)
            where = f"confined to {pair.removeprefix('among ')}" if is_confined else f"clear only {pair}"
            return f"The gap was {where}. {capital(there)}, there was no clear gap: {other_pair}."
        return f"The gap was clear {pair}. It was not clear {there}, at {third} against {fourth}."
    if (wide.at_value - wide.at_against) * (narrow.at_value - narrow.at_against) < 0:
        return f"The gap ran one way {pair}. It ran the other way {there}, at {third} against {fourth}."
    return f"The gap was wider {pair}. {capital(there)}, the figures were {third} and {fourth}."
