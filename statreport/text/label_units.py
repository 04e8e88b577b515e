"""A label and the unit at its end."""

import re
from decimal import Decimal

from statreport.text import english
from statreport.text.patterns import lazy_pattern

CURRENCIES = {"$": "dollars", "€": "euros", "£": "GBP"}
"""A sign's name, where it has no number to stand before. "Pounds" may be a weight."""
_SIGNS = {name: sign for sign, name in CURRENCIES.items()} | {"USD": "$", "EUR": "€", "US dollars": "US$"}
_SIGNS |= {sign: sign for sign in ("A$", "C$", "HK$", "NZ$", "R$", "S$", "¥", "₹")}
MULTIPLES = {
    "hundreds of thousands": 10**5,
    "tens of thousands": 10**4,
    "tens": 10,
    "hundreds": 100,
    "thousands": 10**3,
    "millions": 10**6,
    "billions": 10**9,
}
_MULTIPLE = lazy_pattern(rf"({'|'.join(MULTIPLES)})(?: of)?( .+)?")
_SCALED = lazy_pattern(
    rf"(?: (hundred|thousand|million|billion)| × (10[0,]*))?(?: ({'|'.join(map(re.escape, _SIGNS))}))?"
    r"((?: (?![\d×]).*)?)"
)
"""What `after_number` gives, and any words after it."""
_NUMBER = lazy_pattern(r"(−?)(\d+(?:,\d{3})*(?:\.\d+)?)")
_THOUSANDS = lazy_pattern(r"([$€£])?(?:1,?000s|['’]?000s?)|([$€£]) ?(?:1,?000|k)")
_IN_FIGURES = lazy_pattern(r"([$€£])?(10[0,]*)s?(?:(?: of)? ([a-z].*))?")
"""As in "$10,000" and "100s of miles"."""
_ENDING = lazy_pattern(r"((?:(?!, ).)+), (?!.*(?:, |\b(?:and|or) ))([^()]+)|(.+?) \(([^()]+)\)")
"""After a label's one comma, unless that makes a list; or in brackets."""
_SYMBOLS = lazy_pattern(
    r"year|month|week|day|hour|minute|second|point|band|yr|mo|wk|h|hr|min|s|sec|ms|lb|oz|[mkµμnp]?g|[mckµμn]?m[23²³]?|"
    r"in|ft|sq \w+|mile|acre|ha|[mdµμ]?[lL]|[mµμnp]?mol|mm ?Hg|cm ?H2O|k?Pa|bpm|rpm|mp[gh]|hp|cc|k?cal|[kM]?(J|Wh?|Hz)|"
    r"m?V|[kM]?Nm?|[MG]Pa|cu (in|ft)|dB|Gy|I?U|pp[mb]|psi|°[CF]?|K|SD|[kMGT]B|USD|EUR|GBP|CHF|CAD|AUD|"
    r"mu|bu|cwt|dm|t|yd|gal|yen|yuan|pence|feet|people|%( .+)?"
)
_NAMED_UNITS = lazy_pattern(
    r"(.+ )?((dollar|franc|euro|pound|rupee|peso|mark|shilling|dinar|dirham|crown|r(o)?uble|cent|point|unit|mile)s|"
    r"kron[oe]r|yen|yuan|won|rand|baht|naira|taka|rupiah|ringgit|reais|lira|zloty|sterling)|"
    r"degrees (C|F|Celsius|Fahrenheit|Brix)|SGD|HKD|NZD|JPY|CNY|RMB|KRW|SEK|NOK|DKK|ZAR|BRL|MXN|DM|[A-Z]{1,2}\$|[¥₹]"
)
"""Those that may have a capital, which is otherwise the sign of a gloss."""
_RATIO = lazy_pattern(
    r"(.+ )?per .+|(?!.*\b(yes|no|y|male|female|true)\b)[^\s/]*[^\s\d/]/[^\s/]\S*( m[2²])?", re.IGNORECASE
)
_NOT_UNITS = lazy_pattern(r"(parent|mother|father|boy|girl|adult|male|female|control|other|cause|age|type|log|yes)s?")
"""Plurals that say whose a measurement is, or of what."""
_OTHER_PLURALS = ("lbs", "yrs", "hrs", "feet", "people")
_GLOSS = lazy_pattern(r"[A-Z][a-z]?[A-Z][A-Za-z]*(-[A-Z\d]+)?|[A-Z][\w-]+( [\w-]+)* (score|scale|index|inventory)")
_HEAD = lazy_pattern(r"(.+?)((?: (?:per|of|a|an|in|since|from|at) |/).*)?")


def split_unit(label: str) -> tuple[str, str]:
    """ "Weight, lb" and "Weight (lb)" are both "Weight" and "lb". "Weight (baseline)" has no unit."""
    name, ending = _parts(label)
    unit = _spelt_out(ending)
    return (name, unit) if _is_unit(unit) else (label, "")


def without_comma(label: str) -> str:
    """ "Pain, worst" as "Pain (worst)", since its comma would break a sentence. A scale's range is left to tables."""
    name, ending = _parts(label)
    if re.fullmatch(r"[01] ?(to|[-–]) ?\d+", ending):
        return name
    if re.fullmatch(r"[TZz][ -]score", ending):
        return f"{name} {ending}"
    return f"{name} ({ending})" if ending else label


def without_gloss(label: str) -> str:
    """ "Depression (PHQ-9)" as "Depression": an abbreviation or an instrument is for tables."""
    name, ending = _parts(label)
    return name if label.endswith(")") and _GLOSS.fullmatch(ending) else label


def without_centring(words: str) -> str:
    """ "age (centred)" as "age", which is only safe where none of its values is given."""
    return re.sub(r" \(((grand[ -])?mean[ -])?cente?red( (at|on) (the mean|its mean|[\d.]+( \w+)?))?\)$", "", words)


def _parts(label: str) -> tuple[str, str]:
    match = _ENDING.fullmatch(label)
    return (match[1] or match[3], match[2] or match[4]) if match else (label, "")


def _spelt_out(ending: str) -> str:
    ending = re.sub(r"^in (?=\S)", "", ending)
    ending = re.sub(r"\bUS ?\$", "$", ending)
    ending = re.sub(
        r"^(constant |real )?(19|20)\d\d (?=([A-Z]\w+ )*(dollars|euros|francs|pounds|kron[oe]r|rupees|pesos)|[$€£])",
        "",
        ending,
    )
    ending = re.sub(r"^per ?cent(age)?\b(?! points)", "%", ending)
    if thousands := _THOUSANDS.fullmatch(ending):
        sign = thousands[1] or thousands[2]
        return f"thousands of {CURRENCIES[sign]}" if sign else "thousands"
    figures = _IN_FIGURES.fullmatch(ending)
    if figures and (figures[1] or english.is_plural(figures[3] or "") or _SYMBOLS.fullmatch(figures[3] or "")):
        sizes = {size: words for words, size in MULTIPLES.items()}
        if multiple := sizes.get(int(figures[2].replace(",", ""))):
            return " ".join(filter(None, [multiple, "of", CURRENCIES.get(figures[1]), figures[3]]))
    ending = re.sub(r"^([$€£]) ?(thousand|million|billion)s?\b", r"\2s of \1", ending)
    return re.sub(r"(?<!\S)([$€£])(/|(?= |$))", lambda sign: CURRENCIES[sign[1]] + " per " * bool(sign[2]), ending)


def _head(unit: str) -> tuple[str, str]:
    """What is counted, and the rest: "dollars" and " per case"."""
    match = _HEAD.fullmatch(unit)
    return (match[1], match[2] or "") if match else (unit, "")


def _is_unit(ending: str) -> bool:
    """A symbol, a ratio, or a plural such as "decades"."""
    if _SYMBOLS.fullmatch(ending) or _RATIO.fullmatch(ending):
        return True
    head = _head(ending)[0]
    last = head.split(" ")[-1]
    if _NAMED_UNITS.fullmatch(head) and not re.search(r"\d", head):
        return True
    counted = re.fullmatch(r"([A-Z]+ )?[a-z -]+", head) and (english.is_plural(last) or last in _OTHER_PLURALS)
    return bool(counted) and not _NOT_UNITS.fullmatch(last)


def split_multiple(unit: str) -> tuple[int, str]:
    """ "thousands of dollars" is 1,000 and "dollars"."""
    match = _MULTIPLE.fullmatch(unit)
    return (MULTIPLES[match[1]], (match[2] or "").strip()) if match else (1, unit)


def after_number(unit: str) -> str:
    """The unit with any space that parts it from a number: " thousand dollars", but "%"."""
    if not unit or unit.startswith("%"):
        return unit
    if match := _MULTIPLE.fullmatch(unit):
        multiple = (
            f"× {MULTIPLES[match[1]]:,}" if match[1].startswith(("tens", "hundreds of")) else match[1].removesuffix("s")
        )
        return f" {multiple}{match[2] or ''}"
    return f" × {unit}" if unit[0].isdigit() else f" {unit}"


def measured(numbers: str, ending: str, *, bare: bool = False) -> str:
    """Numbers and their `after_number` as they are printed: "$294,000" for 294 and " thousand dollars".

    `bare` is for a limit or an SD, which leaves out whatever words follow the number.
    """
    match = _SCALED.fullmatch(ending)
    if not match or not any(match.groups()[:3]) or "×" in numbers or not _NUMBER.search(numbers):
        if numbers == "1" and re.match(r" [a-z]+s\b(?!/)", ending):
            ending = f" {after_one(ending[1:])}"
        return numbers if bare else numbers + ending
    word, figures, currency, rest = match.groups()
    factor = MULTIPLES[f"{word}s"] if word else int((figures or "1").replace(",", ""))

    def printed(number: re.Match[str]) -> str:
        size, spelt = Decimal(number[2].replace(",", "")), ""
        if word in ("million", "billion") and (size >= 1 or word == "billion"):
            spelt = f" {word}"
        else:
            size = size.scaleb(len(str(factor)) - 1)
        cents = currency and not spelt and size.as_tuple().exponent == -1 and size < 10
        return f"{number[1]}{_SIGNS.get(currency, '')}{size:,{'.2' if cents else ''}f}{spelt}"

    return _NUMBER.sub(printed, numbers) + ("" if bare else rest)


def of_difference(unit: str) -> str:
    """Percentages differ by percentage points."""
    return "percentage points" if unit.startswith("%") else unit


def after_one(unit: str) -> str:
    """As in "1 dollar per case"."""
    head, rest = _head(re.sub("^degrees ", "degree ", unit))
    plural = english.is_plural(head) or head.split(" ")[-1] in _OTHER_PLURALS
    return f"{english.singular(head)}{rest}" if plural and not unit.startswith("per ") else head + rest
