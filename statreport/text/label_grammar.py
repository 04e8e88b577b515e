"""Whether a label is a noun, a deed or a state. Where in doubt, a sentence quotes it, which is always grammatical."""

import re

from statreport.text import verbs, word_classes
from statreport.text.english import (
    COMMON_LEVELS,
    head_noun,
    in_sentence,
    is_everyday,
    is_plural,
    one_of,
    singular,
    with_article,
    with_inner_the,
)
from statreport.text.patterns import lazy_pattern, read_once
from statreport.text.quantity_labels import one_counted

_OPENS_A_CLAUSE = lazy_pattern(
    r"(\w{2,}[^e\W]ed|died|born|has|had|have|is|was|are|were|does|did|do|ever|never|can|took|got|gave|left|lost|won|"
    r"quit|drank|lives|works|owns|uses|takes|smokes|drinks|votes|not|non|in|on|at|over|under|above|below|with|without|"
    r"for|against)(?![\w–-])",
    re.IGNORECASE,
)
_PARTICIPLE_AND_NOUN = lazy_pattern(
    r"(\w{2,}[^e\W]ed|left) (?!(an?|the|any|in|of|at|by|on|to|for|with|from|during|after|before|within|since|as|or|and|"
    r"up|out|off|positive|negative|last|this|ever)\b)[^?]+",
    re.IGNORECASE,
)
_OF_A_MEASURE = lazy_pattern(
    "(reported|achieved|earned|preferred|required|experienced|missed|imported|paid) ", re.IGNORECASE
)
_SUBJECT_AND_VERB = lazy_pattern(
    r"(?:the )?((?:(?!(?:wh\w+|that|if|of|since|with)\b)[\w'’-]+ ){1,2}?)"
    r"(is|are|was|were|has|have|had|owns|lives|smokes|smoked|attended|works(?= ))((?: [^?]+)?)\??",
    re.IGNORECASE,
)
_ROWS_THEMSELVES = lazy_pattern(
    "recipient|respondent|participant|patient|subject|person|applicant|customer|student|child|worker"
)
_ONE_OF_MANY = lazy_pattern(
    r"(\w+-\w+|(north|south|east|west)ern|coastal|border) (policy|program(me)?|state|region|city)"
)
_KINDS = lazy_pattern(
    "age|agent|allocation|approach|area|arm|assignment|band|batch|block|brand|care|category|cent(er|re)|city|class|"
    "code|"
    "cohort|colou?r|condition|contract|count|country|day|department|design|device|diet|district|division|dose|drug|"
    "education|ethnicity|eye|form|format|gender|grade|group|hand|hospital|index|industry|intervention|kind|language|"
    "level|location|method|mode|model|neighbou?rhood|number|occupation|order|origin|outcome|party|period|phase|place|"
    "plan|policy|position|procedure|program(me)?|quality|race|randomi[sz]ation|rating|regimen|region|religion|"
    "residence|result|route|scale|school|score|season|sector|service|setting|severity|sex|shift|side|site|size|source|"
    "species|stage|state|status|strategy|style|surgeon|system|technique|time|transmission|treatment|type|version|wave|"
    "year|zone"
)
"""Nouns whose codes may be of two kinds, neither of which is "yes"."""
_OF_ONE_KIND = lazy_pattern(
    "pension|savings|retirement|"
    "advanced|colonial|elective|foreign|high|large|low|metropolitan|poor|preferred|private|prior|previous|public|"
    "protected|rural|small|urban"
)
_SURROUNDINGS = lazy_pattern("area|district|location|neighbou?rhood|region|setting|zone")
INSTITUTION = lazy_pattern(r"(urban|rural|suburban|public|private) (school|college|university|hospital|clinic)")
_UNCOUNTABLE = lazy_pattern("access|aid|care|coverage|credit|debt|electricity|heat|service|support|training|water")
_ONE_SIDED = lazy_pattern(
    "(blue|white)[ -]collar|north|south|east|west|midwest|northeast|weekend|weekday|automatic|online|overtime|rain|"
    "sunny|waterfront|copd|chf|hrt"
)
_BEFORE_OR_AFTER = lazy_pattern(r"(pre|post)-?\w{3,}(al|ive)")
NOUNS_OF_STATES = {
    "employed": "employment",
    "unemployed": "unemployment",
    "self-employed": "self-employment",
    "retired": "retirement",
    "pregnant": "pregnancy",
    "obese": "obesity",
    "disabled": "disability",
    "homeless": "homelessness",
    "insured": "insurance status",
    "vaccinated": "vaccination",
    "in good health": "good health",
    "in poor health": "poor health",
    "citizen": "citizenship",
    "foreign national": "nationality",
    "minority": "minority status",
    "hispanic": "Hispanic ethnicity",
    "latino": "Latino ethnicity",
    "white": "White race",
    "physically active": "physical activity",
    "private": "private status",
    "public": "public status",
    "diabetic": "diabetes",
    "hypertensive": "hypertension",
    "depressed": "depression",
    "postmenopausal": "menopausal status",
    "premenopausal": "menopausal status",
    "foreign-born": "foreign birth",
    "foreign born": "foreign birth",
    "smoker": "smoking",
    "current smoker": "current smoking",
    "smokes": "smoking",
    "treated": "treatment",
    "breastfed": "breastfeeding",
    "literate": "literacy",
    "inoculated": "inoculation",
    "immunised": "immunisation",
    "screened": "screening",
    "circumcised": "circumcision",
    "ever smoked": "smoking history",
    "male sex": "sex",
    "female sex": "sex",
    "urban": "urban location",
    "rural": "rural location",
    "union member": "union membership",
    "homeowner": "home ownership",
    "home owner": "home ownership",
}
_QUALIFIED = lazy_pattern(
    r"aged (under |over )?\d.*|(\w+ed|born|built|made|sold|held|paid) by .+|(near|within|outside|inside|next to) .+|"
    r"(after|before|during) the .+|(eligible|available|responsible|active|present|resident|dependent|"
    r"enrolled|registered|located|listed|based|born|built|sold|made|founded|hired|surveyed|"
    r"covered|diagnosed|assigned|affiliated|close|adjacent) "
    r"(for|in|to|with|on|at|before|after) .+",
    re.IGNORECASE,
)
"""States that can follow a noun, as in "firms listed on an exchange"."""
_EVENTS = lazy_pattern(
    r"(re-?)?(accident|admission|approval|arrest|attack|birth|cancellation|churn|claim|conviction|crash|death|default|"
    r"denial|discharge|dropout|event|fall|hospitali[sz]ation|purchase|recurrence|referral|refusal|"
    r"rejection|relapse|release|sale|search|withdrawal)s?",
    re.IGNORECASE,
)
_ADJECTIVES = lazy_pattern(
    r"\w+(ive|ous|ful|less|able|ible|ic|ant|ent|al)|good|bad|happy|healthy|late|early", re.IGNORECASE
)
_NOUNS_LIKE_THEM = lazy_pattern(
    r".*(event|accident|incident|ment|survival|withdrawal|approval|referral|transplant|denial|refusal|dismissal|"
    r"removal|renewal|arrival|appeal|acquittal|reversal)"
)
_DECIDED = lazy_pattern(
    r"(?!ever|never|\w+ly |was |not )\w+( \w+)?(?<!s) "
    r"(accepted|approved|denied|rejected|refused|granted|cancell?ed|renewed|returned|repaid|resolved)"
)
_HAD_DONE = lazy_pattern(
    r"(?!ever|never|\w+ly |was |not |(?:been|has|had|got|is) )([\w-]+(?: \w+)?) "
    r"(added|advertised|amputated|delayed|deployed|detected|given|implanted|included|inserted|installed|introduced|"
    r"involved|observed|offered|performed|placed|predated|prescribed|provided|removed|repealed|used|verified|worn)"
)
_NOUN_AND_PARTICIPLE = lazy_pattern(r"((?:[\w-]+ )?[\w-]+) ([a-z]{2,}[^e\W]ed|paid|taken|sent|done|made)")
_NOT_ACTED_ON = lazy_pattern(
    r".*ly|.*[^su]s|self|well|ever|never|not|non|semi|pre|post|been|once|"
    r"often|amount|area|distance|price|time|year|day|date|age|"
    r"number|percent(age)?|proportion|share|total|weight|volume|quantity|value|dose|money|income|sum"
)
"""Adverbs, and the nouns of amounts such as "Price asked"."""
_OF_A_STATE = lazy_pattern(
    r"\w*(based|owned|deprived|related|oriented|certified|qualified|licensed|affected|impaired|controlled|funded|"
    r"backed|listed|powered|operated|managed|sponsored|acquired|associated|confirmed|reported|rated|adjusted|"
    r"weighted|squared|centred|centered|transformed|standardi[sz]ed|conditioned|made|"
    r"confined|focused|financed|constrained|minded|inclined|skilled|aged|sized|shaped|colou?red|insulated|furnished)"
)
"""Participles that make an adjective of the noun before them, as in "Family owned"."""
_OF_AN_OBJECT = lazy_pattern(
    "accepted|administered|allowed|announced|answered|attached|attempted|awarded|claimed|collected|completed|declared|"
    "diagnosed|disclosed|displayed|done|enclosed|filed|identified|imposed|invited|issued|mentioned|missed|needed|"
    "obtained|opened|ordered|paid|passed|permitted|purchased|received|recorded|redeemed|requested|required|sent|"
    "served|signed|submitted|taken"
)
"""Participles before which a noun is what was acted on."""
_OWN_ACT = lazy_pattern(
    r"(bill|bribe|deposit|dividend|fee|fine|premium|rent|tax|tuition)(e?s)? paid|"
    r"(course|exam|leave|loan|medication|medicine|pill|supplement|tablet|test|vitamin)s? taken"
)
"""Done by the rows themselves, as "Bonus paid" and "Biopsy taken" are not."""
_NO_LACK = lazy_pattern(
    r"of |longer |show|till\b|fault (divorce|insurance|law|state)|smoking (area|ban|law|policy|rule|sign)|"
    r"claims (bonus|discount)"
)
"""After these, "no" is part of a name or a phrase."""
_ACTIVE = ("intervened", "occurred", "happened", "failed", "responded", "arrived", "appeared", "objected", "collapsed")
_MASS = lazy_pattern(r"advice|blood|consent|feedback|fertili[sz]er|food|help|homework|oxygen|\w+(us|gen|ics|ium|work)")
_LIKE_A_SUBSTANCE = lazy_pattern(r"\w{4,}([^a]in|ine|[^o]ol|ide|[^m]ate|[^h]one|il|am)|[A-Z].*")
_BEFORE_A_PREPOSITION = lazy_pattern(
    r"((un)?(willing|likely|ready|sure)|afraid|keen|eager|proud|fond|capable|confident|familiar|reluctant|fluent|"
    r"comfortable|optimistic|pessimistic) (to|of|about|with|in|on) .+"
)
_REGION = lazy_pattern(r"((?:north|south|mid)?[- ]?(?:north|south|east|west))")
_PLACE_NAME = lazy_pattern(r"(New|North|South|East|West|Latin|Sub-Saharan) [A-Z][a-z]+")
_SOMEWHERE = lazy_pattern(r"(in|on|at|over|under|above|below|off|out of|(down|up)(stream|wind) of|behind on) ")
_NO_FEATURE = lazy_pattern(
    r"\w+(ed|ly)|only|free|time|group|arm|sex|gender|collar|(north|south|east|west)\w*|week(end|day)|night|day|"
    r"spring|autumn|fall|city|town"
)
_THRESHOLD = lazy_pattern(
    r"(.+?) ((?:over|under|above|below|at least|(?:more|less) than|[<>≤≥]=?) ?\$?\d.*|[\d.]+(?:\+| or \w+).*|"
    r"(?:(?<=score )|(?<=[Gg]rade )|(?<=rating ))of (?:\d+|[A-F])\b.*)"
)
_AMOUNT_HAD = lazy_pattern(
    r"(?:at least|at most|over|under|(?:more|less|fewer) than) (?:\d[\d.,]*|one|two|three|four|five|six|seven|eight) "
    r"(?:(?:hour|minute|day|night|week|month|year|serving|portion|glass|cup|unit|dose|episode)(?:e?s)? "
    r"of (?!age\b)(.+))"
)


def amount_had(label: str) -> str | None:
    """What a label such as "At least 7 hours of sleep" is an amount of."""
    match = _AMOUNT_HAD.fullmatch(in_sentence(label))
    return match[1] if match else None


@read_once
def is_role(label: str) -> bool:
    """Whether it is something that a person is, as "Union member" is."""
    label = label.partition(" of ")[0]  # "Member of a union"
    noun = not is_clause(label) or re.match(r"never \w+$", label, re.IGNORECASE)
    last = singular(label.split(" ")[-1].lower())
    is_a_thing = word_classes.is_countable(last) or last in ("family", "household", "head", "dropout", "couple")
    plain = not re.search(r"\b(of|per|with|by|to|an?|in|at|as|than)\b|\b\d|^(fe)?male .* ", label, re.IGNORECASE)
    plain = plain and not re.match(r"(one|two|three|both) ", label, re.IGNORECASE)
    is_a_thing |= last in ("auditor", "co-signer", "lawyer", "founder")
    return bool(noun and plain and word_classes.is_person(last) and not is_a_thing)


def in_plural(role: str) -> str:
    head, of, rest = in_sentence(role).partition(" of ")
    start, space, last = singular(head).rpartition(" ")
    return start + space + word_classes.plural_of(last) + of + rest


def state_words(label: str) -> str:
    """Alone, these colours are a race, which journals give a capital."""
    return label if label in ("Black", "White") else _with_inner_article(with_inner_the(in_sentence(label)))


def _with_inner_article(words: str) -> str:
    """ "near an incinerator", for "near incinerator"."""
    near = re.fullmatch(r"(near|next to|close to|adjacent to) (?!(?:an?|the|home|transit) )([a-z -]+)", words)
    return f"{near[1]} {_one(near[2])}" if near and near[2] not in ("home", "transit") else words


def _one(thing: str) -> str:
    """With an article, unless it is a plural or is spelt as what cannot be counted is."""
    head = head_noun(thing)
    is_mass = word_classes.is_condition(head) or word_classes.is_drug(head) or _MASS.fullmatch(head)
    is_bare = is_mass or _UNCOUNTABLE.fullmatch(head) or is_plural(thing) or _LIKE_A_SUBSTANCE.fullmatch(head)
    return one_of(thing) if is_bare or re.match(r"(an?|the|any|no) ", thing) else with_article(thing)


def region(label: str) -> str | None:
    """What follows "in", for a label that is a place: "the South", or "New Jersey"."""
    if _REGION.fullmatch(label.lower()):
        return f"the {label[0].upper()}{label[1:]}"
    return label if _PLACE_NAME.fullmatch(label) and not is_everyday(label.partition(" ")[2]) else None


def as_being(label: str) -> str | None:
    """A noun for what is true or false of someone: "being a student", or "being in work"."""
    if is_role(label) and not is_plural(label):
        return f"being {with_article(in_sentence(label))}"
    return f"being {state_words(label)}" if is_state(label) else None


def done_to(label: str) -> tuple[str, str] | None:
    """The thing and the participle of a label such as "Stent placed"."""
    words = in_sentence(label)
    match = _HAD_DONE.fullmatch(words) or (None if reads_two_ways(label) else _any_act(words))
    if not match or word_classes.is_person(singular(match[1].split(" ")[-1])) and match[2] in ("involved", "delayed"):
        return None
    return match[1], match[2]


def reads_two_ways(label: str) -> bool:
    """Whether its noun may be the object, as in "Dividend slashed", or the means, as in "Grass finished"."""
    words = in_sentence(label)
    match = None if _HAD_DONE.fullmatch(words) else _any_act(words)
    return bool(match and match[2] not in _ACTIVE and not _OF_AN_OBJECT.fullmatch(match[2]))


def lack(label: str) -> str | None:
    """What those who answer yes are without: "a diploma", for "No diploma"."""
    no, _, thing = label.partition(" ")
    if no.lower() != "no" or not thing or _NO_LACK.match(thing) or _any_act(thing):
        return None
    return thing if is_condition(thing) else possession(thing) or feature(thing)


def _any_act(words: str) -> re.Match[str] | None:
    """A noun and a participle that no list has, as in "dividend paid"."""
    match = _NOUN_AND_PARTICIPLE.fullmatch(words)
    if not match or _OPENS_A_CLAUSE.match(words) or _DECIDED.fullmatch(words) or verbs.doing(words):
        return None
    noun, act = match[1].rpartition(" ")[2].lower(), match[2]
    is_a_state = word_classes.describes_people(act) or _OF_A_STATE.fullmatch(act) or word_classes.is_adjective(noun)
    is_a_thing = not _NOT_ACTED_ON.fullmatch(noun) or act in ("required", "needed") and is_plural(noun)
    return match if is_a_thing and not is_a_state and not word_classes.is_person(noun) else None


def passive(thing: str, act: str, holds: bool = True) -> str:
    """ "a stent was placed", or "no stent was placed"."""
    was = "" if act in _ACTIVE else "were " if is_plural(thing) else "was "
    return f"{_one(thing) if holds else f'no {thing}'} {was}{act}"


@read_once
def doing(label: str) -> verbs.Doing | None:
    """`verbs.doing`, with the article that a label leaves out of "Owns home"."""
    words = in_sentence(label)
    if amount_had(label) or re.match(r"at least (one|1) ", words) and one_counted(f"{words.split(' ', 3)[3]}s"):
        return verbs.Doing(f"had {words}", f"did not have {words}", f"having {words}", is_present=False)
    if present := re.fullmatch(r"(.+) present", words):
        thing = one_of(present[1])
        return verbs.Doing(f"had {thing} present", f"did not have {thing} present", f"the presence of {thing}", False)
    if site := re.fullmatch("(wound|graft|catheter) infected", words):
        noun = f"{site[1]} infection"
        return verbs.Doing(f"had a {noun}", f"did not have a {noun}", noun, is_present=False)
    if undergone := done_to(label):
        thing, act = _one(undergone[0]), undergone[1]
        is_own = _OWN_ACT.fullmatch(f"{head_noun(thing)} {act}") or act == "taken" and word_classes.is_drug(thing)
        if is_own or act in ("required", "needed"):
            return verbs.doing(f"{'took' if act == 'taken' else act} {thing}")
        words = f"{thing} {'that ' * (act in _ACTIVE)}{act}"
        return verbs.Doing(f"had {words}", f"did not have {words}", f"having {words}", is_present=False)
    if decided := _DECIDED.fullmatch(words):
        return verbs.doing(f"had the {decided[0]}")
    if re.match(r"(public|private)ly \w+ed$", words):
        return None
    if re.fullmatch("used (car|vehicle|truck|book|copy|item|phone|good|machine)s?", words):  # second-hand
        return None
    verb, _, thing = words.partition(" ")
    if thing and not verbs.ends_a_verb(thing.partition(" ")[0]) and thing not in ("treatment", "delivery"):
        words = f"{verb} {one_of(thing)}"
    return verbs.doing(f"{verb} a home" if thing == "home" and verb[:3] in ("own", "ren", "bou", "has") else words)


def _is_a_predicate(label: str) -> bool:
    return is_qualifier(label) or " " in label and (doing(label) is not None or is_state(label))


def threshold(label: str) -> tuple[str, str] | None:
    """The parts of a label such as "Age over 75 years"."""
    match = _THRESHOLD.fullmatch(label)
    return (match[1], match[2]) if match and not is_clause(label) and not is_qualifier(label) else None


def past_threshold(words: str) -> str:
    """What one has: "a score over 5", but "amnesia >30 min"."""
    head = head_noun((threshold(words) or (words,))[0])
    return words if is_plural(head) or head.endswith(("ia", "ing", "pain", "loss")) else with_article(words)


def other_ages(limit: str) -> str | None:
    """What follows "aged" for those outside a limit: "75 years or younger", for "over 75 years"."""
    if over := re.fullmatch(r"(?:over|above|more than|>) ?(\d+(?: [a-z]+s)?)", limit):
        return f"{over[1]} or younger"
    if under := re.fullmatch(r"(?:under|below|less than|<) ?(\d+(?: [a-z]+s)?)", limit):
        return f"{under[1]} or older"
    least = re.fullmatch(r"(?:at least|≥|>=) ?(\d+(?: [a-z]+s)?)|(\d+(?: [a-z]+s)?)(?:\+| or (?:over|older))", limit)
    return f"under {least[1] or least[2]}" if least else None


@read_once
def subject_and_verb(label: str) -> tuple[str, str, str] | None:
    """The parts of a label such as "Father is a graduate"."""
    whom, _, state = in_sentence(label).partition(" ")
    describes = state and not _SOMEWHERE.match(state) and not _QUALIFIED.fullmatch(state) and is_state(state)
    is_theirs = word_classes.is_person(singular(whom))
    if is_theirs and not word_classes.is_adjective(whom) and describes and state != "owned":
        return whom, "were" if is_plural(whom) else "was", state  # "Parents divorced"
    match = None if _OPENS_A_CLAUSE.match(label) else _SUBJECT_AND_VERB.fullmatch(in_sentence(label))
    if (
        match is None
        or not match[3]
        and match[2] not in ("smokes", "smoked")
        or is_plural(match[1].strip())
        and match[2] == "attended"
    ):
        return None
    return match[1].strip(), match[2], match[3].strip()


def whose(label: str, holds: bool) -> str | None:
    """What follows "those", for a label with a subject of its own: "whose father is not a graduate"."""
    if (clause := subject_and_verb(label)) is None:
        return None
    subject, verb, rest = clause
    told = f"{verb} {rest}".rstrip()
    if not holds:
        done = verbs.doing(told)
        told = done.denied.replace("did", "does" if done.is_present else "did", 1) if done else f"{verb} not {rest}"
    return f"{'where the' if _ROWS_THEMSELVES.fullmatch(subject) else 'whose'} {subject} {told}".rstrip()


def surroundings(label: str) -> str | None:
    """What follows "in", for a label such as "Rural area"."""
    *start, last = label.lower().split(" ")
    of_one_kind = len(start) == 1 and _OF_ONE_KIND.fullmatch(start[0]) and _SURROUNDINGS.fullmatch(last)
    placed = of_one_kind or _ONE_OF_MANY.fullmatch(label.lower()) and last in ("state", "region", "city")
    if len(start) == 1 and start[0] in ("public", "private") and last == "sector":
        return f"the {label.lower()}"
    return with_article(in_sentence(label)) if placed or INSTITUTION.fullmatch(label.lower()) else None


def feature(label: str) -> str | None:
    """What follows "with" or "without", for a noun such as "past arrears"."""
    head, first = head_noun(label), label.partition(" ")[0]
    if (
        _is_a_predicate(label)
        or needs_quotes(label)
        or word_classes.is_drug(head)
        or _NO_FEATURE.fullmatch(head.lower())
    ):
        return None
    if region(label) or first.lower() in ("how", "what", "when", "where", "whether"):
        return None
    if " " in label and word_classes.is_person(head) or head.lower() in ("head", "co-signer"):
        return with_article(in_sentence(label))
    if " " not in label and not (is_everyday(head) or head.isupper()) or not is_noun(head):
        return None
    return one_of(in_sentence(label)) if first[:1].isalpha() else None


def possession(label: str) -> str | None:
    """What follows "with" or "without", for a thing that one can have: "a driveway", or "internet access"."""
    if had := re.fullmatch(r"has (?!\w+ed\b|been|had|ever|never|no\b)(.+?)\??", label, re.IGNORECASE):
        return had[1] if re.match(r"an? ", had[1]) else one_of(had[1])
    if label.lower().startswith("with "):
        return label[len("with ") :]
    head = head_noun(label).lower()
    known = word_classes.is_countable(head) or _UNCOUNTABLE.fullmatch(head)
    return one_of(in_sentence(label)) if known and not (is_clause(label) or _is_a_predicate(label)) else None


def needs_quotes(label: str, measured: bool = False) -> bool:
    """Whether it cannot stand as a noun in a list. "Subsidised lunch" can, and "Smoked in pregnancy" cannot.

    "Completed education" can if it is `measured`, and so is not something that one did.
    """
    done = doing(label)
    adjectival = _PARTICIPLE_AND_NOUN.fullmatch(label) and (measured or not done or _OF_A_MEASURE.match(label))
    return ": " in label or is_clause(label) and not adjectival


@read_once
def is_clause(label: str) -> bool:
    """Whether it says what someone did or is, as "Smoked in pregnancy" does."""
    done = doing(label)
    past = done and not done.is_present
    return bool(past or _OPENS_A_CLAUSE.match(label) or subject_and_verb(label)) or label.endswith("?")


def is_condition(label: str) -> bool:
    """Whether one can be with it or without it, as with "hypertension" but not "female" or "married"."""
    head = head_noun(label)
    if (
        _is_a_predicate(label)
        or label.lower().startswith(("no ", "the absence of "))
        or region(label)
        or head.lower() in ("minority", "majority", "city", "university", "community")
    ):
        return False
    return not needs_quotes(label) and word_classes.is_condition(head) and not word_classes.is_countable(head)


def after_percentage(words: str) -> str | None:
    """What follows "the percentage", for a label that says what they are or did: "eligible for free lunch"."""
    first = words.partition(" ")[0]
    if is_state(words) and (word_classes.is_adjective(first) or _SOMEWHERE.match(words)) or is_qualifier(words):
        return words.title() if words in ("black", "white") else as_qualifier(words) if words.islower() else words
    done = doing(words) if needs_quotes(words, measured=True) and not done_to(words) else None
    return f"that {done.past}" if done and done.past.partition(" ")[0] == first else None


def is_qualifier(label: str) -> bool:
    done = doing(label)
    lasting = done and done.is_present and label.lower().startswith(("lives ", "borders "))
    return bool(_QUALIFIED.fullmatch(label) or lasting)


def as_qualifier(label: str) -> str:
    """What follows a noun: "eligible for aid", or "living in the South"."""
    done = doing(label)
    return done.gerund if done and done.is_present else state_words(label)


def is_event(label: str) -> bool:
    """Whether it is known to happen at a moment, as "release with a summons" does."""
    return bool(_EVENTS.fullmatch(head_noun(label)))


def is_yes_or_no(label: str) -> bool:
    """Whether a 1 for it means yes, as for "hypertension" and "union member" but not for "sex" or "treatment"."""
    head = head_noun(label).lower()
    if subject_and_verb(label) or is_qualifier(label) or is_clause(label) and needs_quotes(label):
        return True
    if re.match(r"(fe)?male |(fewer|more|less) than ", label, re.IGNORECASE) or is_state(label):
        return True
    if threshold(label) or doing(label) or region(label) or _ONE_SIDED.fullmatch(label.lower()):
        return True
    if _ONE_OF_MANY.fullmatch(label.lower()) or reads_two_ways(label) or lack(label):
        return True
    if _KINDS.fullmatch(head):
        return head not in ("group", "arm") and bool(_OF_ONE_KIND.fullmatch(label.split(" ")[0].lower()))
    if is_clause(label) or is_condition(label) or is_role(label) or is_state(label) or possession(label):
        return True
    if label.lower() in NOUNS_OF_STATES or word_classes.is_drug(head) or _BEFORE_OR_AFTER.fullmatch(head):
        return True
    two_sided = re.search(r"[\d/=(,]|\b(v|vs|versus|or)\b", label) or " " not in label and not is_plural(label)
    return not two_sided and not one_counted(label.lower()) and feature(label) is not None


def is_noun(label: str) -> bool:
    """Whether it can be the subject of "occurred", as "heart attack" can but not "obese" or "tested positive"."""
    head = head_noun(label).lower()
    if is_clause(label) or word_classes.is_adjective(head) or COMMON_LEVELS.fullmatch(head):
        return False
    known = word_classes.is_countable(head) or word_classes.is_person(head)
    return known or not _ADJECTIVES.fullmatch(head) or bool(_NOUNS_LIKE_THEM.fullmatch(head))


@read_once
def is_state(label: str) -> bool:
    """Whether it can follow "being", as "married", "HIV positive" and "out of work" can."""
    words = re.sub(f"^{verbs.ADVERB}", "", label.lower())
    first, _, rest = words.partition(" ")
    if label.endswith("?") or doing(label) or reads_two_ways(label):
        return False
    if _SOMEWHERE.match(words) or _QUALIFIED.fullmatch(label) or re.fullmatch(r"\S+ (sero)?(positive|negative)", words):
        return True
    if _BEFORE_A_PREPOSITION.fullmatch(words) or re.fullmatch(r"(public|private)ly \w+ed", label.lower()):
        return True
    following, last = rest.partition(" ")[0], words.rpartition(" ")[2]
    if rest and not rest.count(" ") and word_classes.describes_a_row(last):  # "born preterm", or "sleep deprived"
        return last == "owned" or not is_plural(first) and not word_classes.is_person(first)
    if following == "or":
        return all(map(word_classes.describes_a_row, words.split(" or ")))
    complete = verbs.ends_a_verb(following) and not following.endswith("ing") and not following[:1].isdigit()
    return complete and (word_classes.describes_a_row(first) or word_classes.is_adjective(first) and following == "for")


def who(label: str, holds: bool, again: bool) -> str | None:
    """What follows "those who", for a label that says what people did or were. `again` leaves out its words."""
    if done := doing(label):
        if again and done.denied.startswith("did not "):
            return "did" if holds else "did not"
        return done.past if holds else done.denied
    if is_state(label):
        verb = "were" if holds else "were not"
        return (
            verb
            if again
            else f"{verb} {in_sentence(label)}".replace("not ever ", "never ").replace("not never", "ever")
        )
    return None
