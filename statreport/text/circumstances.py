"""Frames for a level that tells when, where or of what a row was: "at dusk", "on the night shift", "fed casein"."""

import re
from collections.abc import Sequence

from statreport.text import english, level_labels, word_classes
from statreport.text.common_words import is_listed_name
from statreport.text.patterns import lazy_pattern

_TIMES = {time: f"at {time}" for time in ("dawn", "dusk", "night", "noon", "midday", "midnight", "twilight")}
_TIMES |= {time: f"in the {time}" for time in ("morning", "afternoon", "evening", "dark")}
_TIMES |= {"day": "during the day", "daytime": "during the day", "daylight": "in daylight", "darkness": "in darkness"}
_TIMES |= {"weekday": "on weekdays", "weekend": "at weekends"}
_TIMES |= {"holiday": "on holidays", "workday": "on workdays", "working day": "on working days"}
_TIMES |= {f"weekend{link}holiday": "at weekends and on holidays" for link in (" or ", " and ", "/")}
_TIMES |= {f"{day}day": f"on {day.title()}days" for day in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")}
_MONTHS = "January February March April May June July August September October November December"
_TIMES |= {month.lower(): f"in {month}" for month in _MONTHS.split()}
_CLOCK = lazy_pattern(r"(time|part|period|type) of (the )?day|day( of (the )?week| type)?|weekday|month|time|light.*")
_TIME_OF = lazy_pattern(r"(?:time|day|month) of (surgery|admission|discharge|delivery|diagnosis|birth)")
_GROUND = lazy_pattern("plots|sites|quadrats|fields|transects|stands")
_GIVEN = lazy_pattern("supplement|anticoagulant|antibiotic|analgesic|antidepressant")
_OWNED = {"private": "privately owned", "public": "publicly owned", "domestic": "domestically owned"}
_OWNED |= {owner: f"{owner}-owned" for owner in ("state", "foreign", "family", "government")}
_HOW_OFTEN = {"never": "no", "rarely": "rare", "daily": "daily", "weekly": "weekly", "monthly": "monthly"}
_HOW_OFTEN |= {f"{often}ly": often for often in ("occasional", "frequent", "regular")}
_DONE_IN = {"control": "controlled", "incorporation": "incorporated", "manufacture": "manufactured"}
_DONE_IN |= {"production": "produced", "registration": "registered"}
_ELSEWHERE = {"other": "elsewhere", "other foreign": "in other foreign countries"}
_NO_COUNTRY = lazy_pattern(r"foreign|domestic|abroad|overseas|local|joint|multiple|.*(ian|ean|ese|ish|can)")
_NO_KIND = lazy_pattern(r"(others?|unknown|missing|none|no|not|both|neither|control|mixed|all|any)\b.*|.*\d.*")


def of_time(variable: str, level: str, levels: Sequence[str], whom: str) -> str | None:
    """ "at dusk", or for the time of something that happened to them, "among those born in July"."""
    if not all(name.lower() in _TIMES for name in levels):
        return None
    when = _TIMES[level.lower()]
    if event := _TIME_OF.fullmatch(variable):
        return f"among {whom} {'born' if event[1] == 'birth' else f'with {event[1]}'} {when}"
    if variable in ("shift", "work shift"):
        return f"on the {level} shift"
    return when if _CLOCK.fullmatch(variable) else None


def of_setting(variable: str, level: str, those: str) -> str | None:
    """ "in clear weather", or "in grassland plots"."""
    if variable == "quarter" and re.fullmatch("Q[1-4]", level):
        return f"in {level}"
    if _NO_KIND.fullmatch(level.lower()):
        return None
    if variable in ("weather", "weather conditions"):
        if level in ("rain", "snow", "fog", "mist", "sleet", "sunshine"):
            return f"in {level}"
        return f"in {level} weather" if re.fullmatch(r"[a-z]+y|clear|fine|fair|good|bad|wet|overcast", level) else None
    if re.fullmatch("(habitat|land use|land cover|vegetation)( type)?", variable):
        if _GROUND.fullmatch(those):
            return f"in {level} {those}"
        return f"in {level} habitat" if variable.startswith("habitat") and "habitat" not in level else None
    if variable == "island" and level[:1].isupper():
        return f"on {level}{' Island' * english.is_everyday(level)}"
    if re.match("phase of ", variable) and " " in level and level.endswith((" run", " roll")):
        return f"during the {level}"
    if variable.startswith("phase of ") and len(level) > 3 and "phase" not in level:
        return f"during the {level} phase"
    return None


def _in_a_country(variable: str, level: str, levels: Sequence[str]) -> str | None:
    """ "incorporated in Canada", if the levels are countries."""
    deed = re.fullmatch(r"(?:country|nation) of (\w+)", variable)
    named = [name for name in levels if name.lower() not in _ELSEWHERE]
    kinds = (_NO_KIND, _NO_COUNTRY, english.PROPER_WORDS)
    if not deed or deed[1] not in _DONE_IN or any(kind.fullmatch(name.lower()) for kind in kinds for name in named):
        return None
    places = {name: level_labels.place("country", name) for name in named}
    if not all(places.values()) or not any(is_listed_name(name) or places[name] != name for name in named):
        return None
    return f"{_DONE_IN[deed[1]]} {_ELSEWHERE.get(level.lower()) or f'in {places.get(level, level)}'}"


def of_sort(variable: str, level: str, levels: Sequence[str], those: str, whom: str) -> str | None:
    """For rows that the author has named: "among large firms", or "among chicks fed casein"."""
    if those == "those":
        return None
    if placed := _in_a_country(variable, level, levels):
        return f"among {whom} {placed}"
    if all(name in _HOW_OFTEN for name in levels) and re.search(r"\b(travel|use|exercise|contact)$", variable):
        return f"among {whom} with {_HOW_OFTEN[level]} {variable.removeprefix('frequency of ')}"
    if variable in ("major", "college major") and level.lower().startswith("other"):
        return f"among {whom} majoring in {level.lower() if ' ' in level else 'other subjects'}"
    if _NO_KIND.fullmatch(level.lower()):
        return None
    aspect = variable.removeprefix(f"{english.singular(those)} ")
    is_a_word, are_things = " " not in level and len(level) > 2, not english.are_people(those)
    if all(word_classes.is_participle(name) and " " not in name and word_classes.echo(name, aspect) for name in levels):
        return f"among {level} {those}" if " " not in aspect else None
    if aspect == "size" and re.fullmatch("(very )?(small|large)|medium(-sized)?", level):
        return f"among {'medium-sized' if level == 'medium' else level} {those}"
    if aspect in ("material", "body style", "colour", "color") and is_a_word and are_things:
        return f"among {level} {those}"
    if aspect == "ownership" and all(name in _OWNED for name in levels):
        return f"among {_OWNED[level]} {those}"
    if aspect == "handedness" and level in ("left", "right"):
        return f"among {level}-handed {those}"
    if aspect == "aspect" and re.fullmatch("(north|south)?-?(east|west)?", level.lower()):
        return f"among {level.lower()}-facing {those}"
    if aspect in ("origin", "country of origin") and re.fullmatch(r"[A-Z]\w+", level):
        if english.is_everyday(level) or level == "Hatchery" or english.PROPER_WORDS.fullmatch(level.lower()):
            return f"among {whom} of {english.in_sentence(level)} origin"
        if not level.endswith(("ian", "ean", "ese", "ish", "can")):
            return f"among {whom} from {'the ' * (level in ('US', 'USA', 'UK', 'EU'))}{level}"
    if aspect.endswith("genotype") and re.fullmatch("[ACGT]/?[ACGT]", level):
        return f"among {whom} with the {level} genotype"
    if aspect in ("credit rating", "bond rating") and re.fullmatch(r"[A-D]{1,3}[+-]?", level):
        return f"among {whom} rated {level}"
    if len(level) > 3 and not any(word_classes.looks_adjectival(name) for name in levels):
        if aspect in ("feed", "feed type"):
            return f"among {whom} fed {level}"
        if _GIVEN.fullmatch(aspect):
            return f"among {whom} given {level}"
        if aspect in ("major", "college major"):
            return f"among {whom} majoring in {level}"
    return None
