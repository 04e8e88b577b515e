"""What can be told of a label from its spelling. Where in doubt, a sentence quotes it, which is always grammatical."""

import re
from collections.abc import Sequence

from statreport.text import verbs, word_classes
from statreport.text.common_words import is_common, is_name

_NAMES = re.compile(
    "addison|african|alzheimer|american|apgar|arab|asian|barthel|beck|braden|breslow|british|buddhist|canadian|"
    "catholic|caucasian|charlson|chinese|christian|covid|cox|crohn|democrat|democratic|dukes|elixhauser|english|"
    "european|euroscepticism|framingham|french|german|gini|glasgow|gleason|graves|hamilton|hindu|hispanic|hodgkin|"
    "huntington|"
    "indian|indigenous|irish|italian|japanese|jewish|karnofsky|killip|latina|latino|likert|medicaid|medicare|"
    "mediterranean|mexican|muslim|pap|parkinson|protestant|rankin|republican|spanish|townsend"
)
_NAMED_AFTER = re.compile(
    r"(act|alpha|angle|blade|campus|catheter|class|classification|coefficient|county|criteria|curve|disease|equation|"
    r"factor|formula|fracture|grade|index|inventory|law|manoeuvre|method|model|number|oesophagus|operation|palsy|"
    r"phenomenon|position|procedure|q|questionnaire|ratio|region|resident|river|rule|scale|score|sign|stage|stain|"
    r"syndrome|system|test|tumou?r|units|virus|\w+oma)s?",
    re.IGNORECASE,
)
"""What is often named after a person or a place."""
_COMMON_LEVELS = re.compile(
    "boys?|girls?|above|absent|active|below|less|more|over|under|adult|alive|always|bus|car|control|current|dead|"
    "divorced|employed|ex-smoker|female|former|heavy|"
    "high|higher|intervention|large|light|low|lower|male|married|medium|men|middle|mild|moderate|negative|never|no|"
    "none|non-smoker|normal|obese|observation|often|old|overweight|placebo|poor|positive|present|primary|"
    "private|public|rarely|rural|secondary|severe|single|small|smoker|sometimes|standard|treated|treatment|"
    "unemployed|untreated|urban|usual|widowed|women|yes|young"
)
_OPENS_A_CLAUSE = re.compile(
    r"(\w{2,}[^e\W]ed|died|born|has|had|have|is|was|are|were|does|did|do|ever|never|can|took|got|gave|left|lost|won|"
    r"quit|drank|lives|works|owns|uses|takes|smokes|drinks|votes|not|non|in|on|at|over|under|above|below|with|without|"
    r"for|against)(?![\w-])",
    re.IGNORECASE,
)
_PARTICIPLE_AND_NOUN = re.compile(
    r"(\w{2,}[^e\W]ed|left) (?!(an?|the|any|in|of|at|by|on|to|for|with|from|during|after|before|within|since|as|or|and|"
    r"up|out|off|positive|negative|last|this|ever)\b)[^?]+",
    re.IGNORECASE,
)
_OF_A_MEASURE = re.compile(
    "(reported|achieved|earned|preferred|required|experienced|missed|imported|paid) ", re.IGNORECASE
)
_SUBJECT_AND_VERB = re.compile(
    r"(?:the )?((?:(?!(?:wh\w+|that|if|of|since|with)\b)[\w'’-]+ ){1,2}?)"
    r"(is|are|was|were|has|have|had|owns|lives|smokes|smoked|attended|works(?= ))((?: [^?]+)?)\??",
    re.IGNORECASE,
)
_ROWS_THEMSELVES = re.compile(
    "recipient|respondent|participant|patient|subject|person|applicant|customer|student|child|worker"
)
_KINDS = re.compile(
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
_OF_ONE_KIND = re.compile(
    "pension|savings|retirement|"
    "advanced|colonial|elective|foreign|high|large|low|metropolitan|poor|preferred|private|prior|previous|public|"
    "rural|small|urban"
)
_SURROUNDINGS = re.compile("area|district|location|neighbou?rhood|region|setting|zone")
_COUNTED = re.compile(
    "(bed|bath)?room|absence|accident|admission|adult|arrest|birth|call|car|child|cigarette|claim|comorbidity|"
    "complaint|"
    "conviction|cylinder|dependant|dependent|drink|employee|episode|floor|garage|illness|item|kid|lesion|medication|"
    "break|citation|defect|error|inspection|order|report|review|store|transaction|violation|node|patent|"
    "miscarriage|abortion|article|attack|attempt|book|choice|click|death|fatality|goal|injury|meal|partner|relapse|"
    "seizure|student|worker|"
    "pregnancy|publication|purchase|session|sibling|storey|symptom|trip|vehicle|visit"
)
_COUNTED_PHRASES = ("chronic condition", "hospital stay", "garage place", "parking space")
_DEGREES = re.compile(
    r"(very |post-|lower |upper )?(low|lower|upper|medium|middle|intermediate|average|high|higher|mild|moderate|marked|"
    r"severe|poor|fair|good|excellent|bad|normal|abnormal|small|large|light|heavy|short|long|weak|strong|primary|"
    r"secondary|tertiary)",
    re.IGNORECASE,
)
_OPINIONS = re.compile(
    r"\b(too|about|very|somewhat|strongly|quite|fairly|(dis)?agree|much|little|more|less|same|better|worse|yes)\b",
    re.IGNORECASE,
)
_UNCOUNTABLE = re.compile("access|aid|care|coverage|credit|debt|electricity|heat|service|support|training|water")
_ONE_SIDED = re.compile(
    "(blue|white)[ -]collar|north|south|east|west|midwest|northeast|weekend|weekday|automatic|online|overtime|rain|"
    "sunny|waterfront|copd|chf|hrt"
)
_BEFORE_OR_AFTER = re.compile(r"(pre|post)-?\w{3,}(al|ive)")
_COMMON_COLUMNS = re.compile(
    "age|class|country|diet|dose|education|ethnicity|gender|group|height|income|occupation|price|race|region|sex|"
    "smoking|status|time|treatment|type|weight|year"
)
_NOUNS_OF_STATES = {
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
_MEASURES = re.compile("cost|count|fee|grade|index|level|number|price|rate|rating|ratio|salary|score|share|value|wage")
_TAKE_MEAN = re.compile(
    r".*(weight|height|length|width|depth|mass|size|volume|age|pressure|concentration|temperature|duration|time|speed|"
    r"density|diameter|area|distance|dose|income|expenditure|yield|gain|loss|change|stay|strength|thickness|intake|"
    r"return|rent|[A-Z]\w*[A-Z]\w*)"
)
"""Nouns beside `_MEASURES` that read well after "the mean", as "sleep" does not."""
_QUALIFIED = re.compile(
    r"aged (under |over )?\d.*|(\w+ed|born|built|made|sold|held|paid) by .+|(near|within|outside|inside|next to) .+|"
    r"(eligible|available|responsible|active|present|resident|dependent|"
    r"enrolled|registered|located|listed|based|born|built|sold|made|founded|hired|surveyed|"
    r"covered|diagnosed|assigned|affiliated|close|adjacent) "
    r"(for|in|to|with|on|at|before|after) .+",
    re.IGNORECASE,
)
"""States that can follow a noun, as in "firms listed on an exchange"."""
_GERUND = re.compile(
    r"(be|hav|own|us|tak|border|receiv|attend|offer|pay|hold|smok|switch|buy|eat|drink|wear|develop)ing |"
    r"\w+ing (an?|the|in|at|with|to|on|near|during) "
)
_EVENTS = re.compile(
    r"(re-?)?(accident|admission|approval|arrest|attack|birth|cancellation|churn|claim|conviction|crash|death|default|"
    r"denial|discharge|dropout|event|fall|hospitali[sz]ation|purchase|recurrence|referral|refusal|"
    r"rejection|relapse|release|sale|search|withdrawal)s?",
    re.IGNORECASE,
)
_ADJECTIVES = re.compile(
    r"\w+(ive|ous|ful|less|able|ible|ic|ant|ent|al)|good|bad|happy|healthy|late|early", re.IGNORECASE
)
_NOUNS_LIKE_THEM = re.compile(
    r".*(event|accident|incident|ment|survival|withdrawal|approval|referral|transplant|denial|refusal|dismissal|"
    r"removal|renewal|arrival|appeal|acquittal|reversal)"
)
_PLACES = re.compile("continent|country|nation|state|province|county|city|town", re.IGNORECASE)
_PLACES_WITH_AN_ARTICLE = re.compile(r"Americas|USA?|UK|UAE|Netherlands|Philippines|United .*|.* Republic")
_PREPOSITION = re.compile(r" (?:in|of|at|by|on|during|after|before|within|from|for|since|with) ")
_NOT_PLURAL = re.compile(r".*(ss|us|is|['’]s|diabetes|ascites|measles|mumps|herpes|rabies|ics)", re.IGNORECASE)
_OPENS_A_NAME = re.compile("new|north|south|east|west|united|great|saint|cape|lake|mount|world|national|latin")
_HAVE_NAMES = re.compile(
    "airline|airport|bank|borough|brand|breed|carrier|cent(er|re)|city|clinic|college|company|continent|country|county|"
    "chain|lake|model|operator|river|surgeon|denomination|affiliation|candidate|voting|department|district|division|"
    "ethnicity|firm|hospital|island|language|league|make|manufacturer|month|"
    "nation|nationality|neighbou?rhood|origin|party|port|province|race|region|religion|school|species|state|station|"
    "store|team|town|university|variety|vote"
)
"""Variables whose levels are names, and so are written as the author has them."""
_WHOSE = re.compile(
    r"(?:([mp]aternal)|(\w+)['’]s?) .+|(\w+) (?:sex|gender|race|ethnicity)|"
    r"(?:sex|gender|race|ethnicity) of (?:the )?(\w+)"
)
_DECIDED = re.compile(
    r"(?!ever|never|\w+ly |was |not )\w+( \w+)?(?<!s) "
    r"(accepted|approved|denied|rejected|refused|granted|cancell?ed|renewed|returned|repaid|resolved)"
)
_HAD_DONE = re.compile(
    r"(?!ever|never|\w+ly |was |not )[\w-]+( \w+)? "
    r"(added|advertised|detected|given|included|installed|observed|offered|performed|prescribed|provided|removed|used)"
)
_SOMEWHERE = re.compile(r"(in|on|at|over|under|above|below|off|out of|(down|up)(stream|wind) of|behind on) ")
_NO_FEATURE = re.compile(
    r"\w+(ed|ly)|only|free|time|group|arm|sex|gender|collar|(north|south|east|west)\w*|week(end|day)|night|day|"
    r"spring|autumn|fall|city|town"
)
_PREFIXES = ("non", "pro", "pre", "co", "re", "ex", "sub", "mid", "de", "bi", "multi", "semi", "anti")
_KIND_OF = re.compile(
    r"(?:type|kind|mode|method|form|route|severity|degree|level) of (?:the )?(.+)|(.+) (?:type|mode|method)"
)
_THRESHOLD = re.compile(
    r"(.+?) ((?:over|under|above|below|at least|(?:more|less) than|[<>≤≥]=?) ?\$?\d.*|[\d.]+(?:\+| or \w+).*)"
)


def in_sentence(label: str, *, surely: bool = False) -> str:
    """The label without its capital, unless it is in title case or seems to start with a name.

    Labels seldom do. Levels often do, so `surely` asks for a word that is known to be common.
    """
    first, *rest = re.split(r"[\s,/-]+", label)
    stem = re.sub(r"['’]s?$", "", first)
    titled = bool(rest) and re.fullmatch(r"[A-Z][a-z]+", rest[0]) is not None
    if titled and label.split(" ")[-1].islower() or titled and first.lower() == "non":  # "Biopsy Gleason score"
        before_a_name = _NAMES.fullmatch(rest[0].lower()) or is_name(rest[0]) or first.lower() == "non"
        titled = not before_a_name or bool(_OPENS_A_NAME.fullmatch(first.lower()) or not _is_everyday(stem))
    titled = titled and not verbs.is_past(first.lower())  # "Bought Dannon"
    if not re.fullmatch(r"[^\W\d_]{2,}", stem) or not stem[1:].islower() or _NAMES.fullmatch(stem.lower()) or titled:
        return label
    named = surely or stem != first or len(stem) < 4 or is_name(stem) or any(map(_NAMED_AFTER.fullmatch, rest[:3]))
    common = _is_everyday(stem) or not named
    return label[0].lower() + label[1:] if common else label


def column_in_sentence(name: str) -> str:
    """A column without a label keeps its spelling, unless it is an everyday word."""
    return in_sentence(name) if _COMMON_COLUMNS.fullmatch(name.lower()) else name


def level_in_sentence(level: str, levels: Sequence[str] = (), variable: str = "") -> str:
    """Levels are often names, such as countries'. They lose their capitals if some are surely common words.

    Under a label that is not of names, such as "Procedure", each is judged as a label is.
    """
    if is_a_title(level):
        return level
    if re.match("No[nt][- ]", level):
        return f"n{level[1:]}"
    others = [name for name in levels if name.lower() not in ("none", "no", "other", "unknown")] or [level]
    common = [name for name in others if _is_common(name)]
    named = any(re.fullmatch(r"[A-Z][a-z]+( [A-Z][a-z]+)+", name) or _NAMES.fullmatch(name.lower()) for name in others)
    if named and len(common) < len(others):
        return in_sentence(level) if variable and not has_names(variable) else level
    if common and (len(common) == len(others) or not has_names(variable)):
        return in_sentence(level, surely=not (is_role(level) or variable))
    everyday = sum(_is_everyday(re.split("[ -]", name)[0]) or not name[1:].islower() for name in others)
    return in_sentence(level) if variable and not has_names(variable) and 3 * everyday >= len(others) else level


def is_a_title(level: str) -> bool:
    """As "Friends of the Earth" is."""
    return bool(re.fullmatch(r"[A-Z][a-z]+ (of|for|and) (the )?[A-Z][a-z]+( [A-Z][a-z]+)*", level))


def has_names(variable: str) -> bool:
    words = re.split("[ /]", _PREPOSITION.split(variable.lower())[0])
    return any(map(_HAVE_NAMES.fullmatch, words)) and not {"type", "size", "status", "grade", "kind"} & set(words)


def _is_everyday(word: str) -> bool:
    word = word.lower()
    known = word_classes.is_adjective(word) or word_classes.is_countable(word) or word_classes.is_person(word)
    return bool(word in _PREFIXES or is_common(word) or _COMMON_LEVELS.fullmatch(word) or known or verbs.doing(word))


def without_title_case(label: str) -> str:
    """ "Annual Income" as "Annual income", for an author who writes every label so."""
    first, *rest = label.split(" ")
    return " ".join([first, *(in_sentence(word, surely=True) for word in rest)])


def is_title_case(label: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]\S*( ([A-Z]\S*|of|in|at|to|per|for|the|an?|and|or|on))* [A-Z][a-z]+", label))


def _is_common(level: str) -> bool:
    first = level.split(" ")[0].lower()
    in_sentence_case = re.fullmatch(r"[A-Z][a-z-]+( [a-z]+)+", level)
    return bool(_COMMON_LEVELS.fullmatch(first) or is_degree(first) or is_role(level) or in_sentence_case)


def are_plain_words(levels: Sequence[str]) -> bool:
    """Whether they are words in lower case, and not codes such as "a" or "ctl"."""
    worded = all(re.fullmatch(r"[a-z]{2,}([ -][a-z]+)*", level) for level in levels)
    return worded and 2 * sum(is_common(re.split("[ -]", level)[0]) for level in levels) >= len(levels)


def is_degree(level: str) -> bool:
    """Whether it can stand before its variable, as "high" does in "high income"."""
    return bool(_DEGREES.fullmatch(level))


def is_role(label: str) -> bool:
    """Whether it is something that a person is, as "Union member" is."""
    label = label.partition(" of ")[0]  # "Member of a union"
    noun = not is_clause(label) or re.match(r"never \w+$", label, re.IGNORECASE)
    last = singular(label.split(" ")[-1].lower())
    is_a_thing = word_classes.is_countable(last) or last in ("family", "household", "head", "dropout", "couple")
    plain = not re.search(r"\b(of|per|with|by|to|an?|in|at|as|than)\b|\b\d|^(fe)?male .* ", label, re.IGNORECASE)
    is_a_thing |= last in ("auditor", "co-signer", "lawyer", "founder")
    return bool(noun and plain and word_classes.is_person(last) and not is_a_thing)


def in_plural(role: str) -> str:
    head, of, rest = in_sentence(role).partition(" of ")
    start, space, last = singular(head).rpartition(" ")
    return start + space + word_classes.plural_of(last) + of + rest


def state_words(label: str) -> str:
    """Alone, these colours are a race, which journals give a capital."""
    return label if label in ("Black", "White") else in_sentence(label)


def as_being(label: str) -> str | None:
    """A noun for what is true or false of someone: "being a student", or "being in work"."""
    if is_role(label) and not is_plural(label):
        return f"being {with_article(in_sentence(label))}"
    return f"being {state_words(label)}" if is_state(label) else None


def as_question(label: str) -> str | None:
    """A noun for a variable that is yes or no, which cannot run on into the next item of a list."""
    if label.endswith(" seropositive"):
        return f"{label.removesuffix('positive')}status"
    if clause := _subject_and_verb(label):
        return f"whether the {' '.join(clause)}".rstrip()
    if member := re.fullmatch(r"member of an? (.+)", label, re.IGNORECASE):
        return f"{'religious' if member[1] == 'religion' else member[1]} membership"
    if whom := re.fullmatch(r"(?:fe)?male (infant|baby|child)", label, re.IGNORECASE):
        return f"{whom[1]} sex"
    if whom := re.fullmatch(r"(?:fe)?male (household head|head of household|CEO|instructor|teacher)", label):
        return f"the sex of the {whom[1]}"
    if noun := _NOUNS_OF_STATES.get(label.lower()):
        return noun
    if done := doing(label):
        return done.gerund
    if band := re.fullmatch(r"aged ((?:under |over )?\d.*)", label, re.IGNORECASE):
        return f"age {band[1]}"
    if label.startswith("no ") and possession(label[3:]):
        return f"having {label}"
    if national := re.fullmatch(r"([A-Z]\w+) citizen", in_sentence(label)):
        return f"{national[1]} citizenship"
    if is_role(label) and not is_plural(label) and " of " not in label:
        return f"{in_sentence(label)} status"
    if label.startswith("with "):
        return f"having {label.removeprefix('with ')}"
    if word_classes.is_person(_head(label)) and " with " in label:
        return f"having {with_article(label)}"
    if word_classes.is_countable(_head(label)) and possession(label):
        is_a_rule = label.endswith((" ban", " law", " mandate", " policy", " requirement"))
        return f"having {with_article(label)}" if " " not in label else one_of(label) if is_a_rule else None
    return as_being(label)


def doing(label: str) -> verbs.Doing | None:
    """`verbs.doing`, with the article that a label leaves out of "Owns home"."""
    words = in_sentence(label)
    if present := re.fullmatch(r"(.+) present", words):
        return verbs.Doing(f"had {words}", f"did not have {words}", f"the presence of {present[1]}", is_present=False)
    if _HAD_DONE.fullmatch(words):
        return verbs.Doing(f"had {words}", f"did not have {words}", f"having {words}", is_present=False)
    if decided := _DECIDED.fullmatch(words):
        return verbs.doing(f"had the {decided[0]}")
    verb, _, thing = words.partition(" ")
    if thing and not verbs.ends_a_verb(thing.partition(" ")[0]) and thing not in ("treatment", "delivery"):
        words = f"{verb} {one_of(thing)}"
    return verbs.doing(f"{verb} a home" if thing == "home" and verb[:3] in ("own", "ren", "bou", "has") else words)


def _is_a_predicate(label: str) -> bool:
    return is_qualifier(label) or " " in label and (doing(label) is not None or is_state(label))


def owner(variable: str) -> str | None:
    """Whose it is, in the plural, if not the row's own: "instructors" for "instructor gender"."""
    if not (match := _WHOSE.fullmatch(variable)):
        return None
    whose = {"maternal": "mother", "paternal": "father"}.get(match[1]) or singular(match[2] or match[3] or match[4])
    return word_classes.plural_of(whose) if word_classes.is_person(whose) or match[4] or whose == "face" else None


def described(variable: str, adjective: str) -> str:
    """As in "an elective admission", for "type of admission"; or "private insurance"."""
    kind = _KIND_OF.fullmatch(variable)
    noun = f"{adjective} {kind[1] or kind[2] if kind else variable.removeprefix('the ')}"
    return with_article(noun) if word_classes.is_person(_head(noun)) else one_of(noun)


def threshold(label: str) -> tuple[str, str] | None:
    """The parts of a label such as "Age over 75 years"."""
    match = _THRESHOLD.fullmatch(label)
    return (match[1], match[2]) if match and not is_clause(label) and not is_qualifier(label) else None


def _subject_and_verb(label: str) -> tuple[str, str, str] | None:
    """The parts of a label such as "Father is a graduate"."""
    whom, _, state = in_sentence(label).partition(" ")
    describes = state and not _SOMEWHERE.match(state) and not _QUALIFIED.fullmatch(state) and is_state(state)
    if word_classes.is_person(singular(whom)) and not word_classes.is_adjective(whom) and describes:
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
    if (clause := _subject_and_verb(label)) is None:
        return None
    subject, verb, rest = clause
    told = f"{verb} {rest}".rstrip()
    if not holds:
        done = verbs.doing(told)
        told = done.denied.replace("did", "does" if done.is_present else "did", 1) if done else f"{verb} not {rest}"
    return f"{'where the' if _ROWS_THEMSELVES.fullmatch(subject) else 'whose'} {subject} {told}".rstrip()


def one_counted(label: str) -> str | None:
    """One of what a label counts: "bedroom", or "illness in the past week"."""
    things = re.split(r" (?:in|at|during|since|per|to|under|aged) ", label)[0]
    one = singular(things)
    last = one.split(" ")[-1]
    known = _COUNTED.fullmatch(last) or last in ("record", "complication") or one.endswith(_COUNTED_PHRASES)
    counts = one != things and known and not re.search(r"\b(of|to|with|on)\b|%", things)
    return one + label[len(things) :] if counts else None


def what_is_averaged(words: str, unit: str) -> str | None:
    """A singular to follow "mean", for a plural: "number of bedrooms", or "level of sales"."""
    if words.startswith("the "):
        return None
    if re.search(r"\b(sale|earning|saving|wage|cost|charge|expense|asset|profit)s$", words):
        return f"level of {words}"
    return f"number of {words}" if one_counted(words) and not unit else None


def surroundings(label: str) -> str | None:
    """What follows "in", for a label such as "Rural area"."""
    *start, last = label.lower().split(" ")
    placed = len(start) == 1 and _OF_ONE_KIND.fullmatch(start[0]) and _SURROUNDINGS.fullmatch(last)
    if len(start) == 1 and start[0] in ("public", "private") and last == "sector":
        return f"the {label.lower()}"
    return with_article(in_sentence(label)) if placed else None


def feature(label: str) -> str | None:
    """What follows "with" or "without", for a noun such as "past arrears"."""
    head, first = _head(label), label.partition(" ")[0]
    if (
        _is_a_predicate(label)
        or needs_quotes(label)
        or word_classes.is_drug(head)
        or _NO_FEATURE.fullmatch(head.lower())
    ):
        return None
    if first.lower() in ("how", "what", "when", "where", "whether"):
        return None
    if " " in label and word_classes.is_person(head) or head.lower() in ("head", "co-signer"):
        return with_article(in_sentence(label))
    if " " not in label and not (_is_everyday(head) or head.isupper()) or not is_noun(head):
        return None
    return one_of(in_sentence(label)) if first[:1].isalpha() else None


def one_of(noun: str) -> str:
    """The noun with an article, if it is known to need one."""
    needs_one = word_classes.is_countable(_head(noun)) and not re.match(r"(an?|the|any|no|\w+['’]s) ", noun)
    return with_article(noun) if needs_one and not re.search(" (an?|the) ", _PREPOSITION.split(noun)[0]) else noun


def possession(label: str) -> str | None:
    """What follows "with" or "without", for a thing that one can have: "a driveway", or "internet access"."""
    if had := re.fullmatch(r"has (?!\w+ed\b|been|had|ever|never|no\b)(.+?)\??", label, re.IGNORECASE):
        return had[1] if re.match(r"an? ", had[1]) else one_of(had[1])
    if label.lower().startswith("with "):
        return label[len("with ") :]
    head = _head(label).lower()
    known = word_classes.is_countable(head) or _UNCOUNTABLE.fullmatch(head)
    return one_of(in_sentence(label)) if known and not (is_clause(label) or _is_a_predicate(label)) else None


def needs_quotes(label: str, measured: bool = False) -> bool:
    """Whether it cannot stand as a noun in a list. "Subsidised lunch" can, and "Smoked in pregnancy" cannot.

    "Completed education" can if it is `measured`, and so is not something that one did.
    """
    done = doing(label)
    adjectival = _PARTICIPLE_AND_NOUN.fullmatch(label) and (measured or not done or _OF_A_MEASURE.match(label))
    return ": " in label or is_clause(label) and not adjectival


def is_clause(label: str) -> bool:
    """Whether it says what someone did or is, as "Smoked in pregnancy" does."""
    done = doing(label)
    past = done and not done.is_present
    return bool(past or _OPENS_A_CLAUSE.match(label) or _subject_and_verb(label)) or label.endswith("?")


def _head(label: str) -> str:
    start = _PREPOSITION.split(label)[0]
    return (start if start.endswith(" ratio") else start.partition(" to ")[0]).split(" ")[-1]


def is_condition(label: str) -> bool:
    """Whether one can be with it or without it, as with "hypertension" but not "female" or "married"."""
    head = _head(label)
    if _is_a_predicate(label) or head.lower() in ("minority", "majority", "city", "university", "community"):
        return False
    return not needs_quotes(label) and word_classes.is_condition(head) and not word_classes.is_countable(head)


def as_subject(words: str) -> str:
    """A quantity that opens a clause: "the fatality rate", but "sleep"."""
    return f"the {words}" if _MEASURES.fullmatch(_head(words).lower()) and not words.startswith("the ") else words


def takes_mean(words: str) -> bool:
    """Whether "the mean" reads well before it. Any other quantity "averaged" so much."""
    head = _head(re.split(r" per | \(", words)[0])
    if words.startswith(("mean ", "median ", "average ")):
        return False
    return not is_plural(words) and bool(_MEASURES.fullmatch(head.lower()) or _TAKE_MEAN.fullmatch(head))


def are_people(label: str) -> bool:
    return is_plural(label) and word_classes.is_person(singular(_head(label).lower()))


def is_score(label: str) -> bool:
    """Whether it is counted in points."""
    standardised = re.search(r"\b(z|sd|log|standardi[sz]ed|propensity|factor|component)\b", label, re.IGNORECASE)
    return _head(label).lower() == "score" and not standardised


def is_qualifier(label: str) -> bool:
    done = doing(label)
    lasting = done and done.is_present and label.lower().startswith(("lives ", "borders "))
    return bool(_QUALIFIED.fullmatch(label) or lasting)


def as_qualifier(label: str) -> str:
    """What follows a noun: "eligible for aid", or "living in the South"."""
    done = doing(label)
    return done.gerund if done and done.is_present else in_sentence(label)


def is_treatment(arm: str) -> bool:
    """Whether it can be compared with another without "the" and "group", as "placebo" can but not "high"."""
    worded = re.fullmatch(r"[^\W\d_]{4,}[\w -]*", arm) and not is_degree(arm)
    return bool(worded) and (arm == "placebo" or is_noun(arm) and not arm.endswith(("ed", "control")))


def is_event(label: str) -> bool:
    """Whether it is known to happen at a moment, as "release with a summons" does."""
    return bool(_EVENTS.fullmatch(_head(label)))


def is_yes_or_no(label: str) -> bool:
    """Whether a 1 for it means yes, as for "hypertension" and "union member" but not for "sex" or "treatment"."""
    head = _head(label).lower()
    if _subject_and_verb(label) or is_qualifier(label) or is_clause(label) and needs_quotes(label):
        return True
    if re.match(r"(fe)?male |(fewer|more|less) than ", label, re.IGNORECASE) or is_state(label):
        return True
    if threshold(label) or doing(label) or _ONE_SIDED.fullmatch(label.lower()):
        return True
    if _KINDS.fullmatch(head):
        return head not in ("group", "arm") and bool(_OF_ONE_KIND.fullmatch(label.split(" ")[0].lower()))
    if is_clause(label) or is_condition(label) or is_role(label) or is_state(label) or possession(label):
        return True
    if label.lower() in _NOUNS_OF_STATES or word_classes.is_drug(head) or _BEFORE_OR_AFTER.fullmatch(head):
        return True
    two_sided = re.search(r"[\d/=(,]|\b(v|vs|versus|or)\b", label) or " " not in label and not is_plural(label)
    return not two_sided and not one_counted(label.lower()) and feature(label) is not None


def place(label: str, level: str) -> str | None:
    """What follows "in", for a level that is the name of a place."""
    if not _PLACES.fullmatch(label) or not re.fullmatch(r"[A-Z][^\W\d_]+( \w+)*", level) or level == "Other":
        return None
    if _COMMON_LEVELS.fullmatch(level.split(" ")[0].lower()):
        return None
    return f"the {level}" if _PLACES_WITH_AN_ARTICLE.fullmatch(level) else level


def is_noun(label: str) -> bool:
    """Whether it can be the subject of "occurred", as "heart attack" can but not "obese" or "tested positive"."""
    head = _head(label).lower()
    if is_clause(label) or word_classes.is_adjective(head) or _COMMON_LEVELS.fullmatch(head):
        return False
    known = word_classes.is_countable(head) or word_classes.is_person(head)
    return known or not _ADJECTIVES.fullmatch(head) or bool(_NOUNS_LIKE_THEM.fullmatch(head))


def stands_alone(level: str) -> bool:
    """Whether it can follow "the probability of" without quotes, as a name or a noun can."""
    if is_clause(level) or _OPINIONS.search(level) or "," in level or re.search(r" (and|or) ", level):
        return False
    return level[:1].isupper() or len(level) > 2 and is_noun(level) and not is_degree(level) and level != "some"


def is_state(label: str) -> bool:
    """Whether it can follow "being", as "married", "HIV positive" and "out of work" can."""
    words = re.sub(f"^{verbs.ADVERB}", "", label.lower())
    first, _, rest = words.partition(" ")
    if label.endswith("?") or doing(label):
        return False
    if _SOMEWHERE.match(words) or _QUALIFIED.fullmatch(label) or re.fullmatch(r"\S+ (sero)?(positive|negative)", words):
        return True
    following, last = rest.partition(" ")[0], words.rpartition(" ")[2]
    if rest and not rest.count(" ") and word_classes.describes_a_row(last):  # "born preterm", or "sleep deprived"
        return not is_plural(first) and not word_classes.is_person(first)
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


def is_plural(label: str) -> bool:
    head = _head(label.partition(" per ")[0])
    if label.startswith("whether ") or _GERUND.match(label):
        return False
    if head.lower() in word_classes.SINGULARS and head != "feet":
        return True
    return len(head) > 3 and head.endswith("s") and not _NOT_PLURAL.fullmatch(head)


def singular(noun: str) -> str:
    *start, last = noun.split(" ")
    last = word_classes.SINGULARS.get(last) or re.sub(r"(?<=ss|ch|sh)es$|(?<!s)s$", "", re.sub(r"ies$", "y", last))
    return " ".join([*start, last])


def in_words(count: int) -> str:
    words = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    return words[count] if count < len(words) else f"{count:,}"


def with_article(text: str) -> str:
    """The text after "a" or "an", as in "an 8% higher wage"."""
    vowel = re.match(r"(?i:[aeio]|un[^i]|u[lmnprs][^aeiou]|hour)|8|1[18](?!\d)|Hb|[FHLMNRSX][A-Z]{1,2}\b", text)
    return f"{'an' if vowel else 'a'} {text}"


def opening(text: str) -> str:
    """The text with a capital, unless that would change a word such as "eGFR"."""
    first = text.split(" ")[0]
    prefix = first.partition("-")[0]  # "post-ERCP", but not "t-PA"
    return text[:1].upper() + text[1:] if first.islower() or (len(prefix) > 2 and prefix.islower()) else text


def is_quoted(text: str) -> bool:
    return text.startswith("“")


def in_quotes(text: str) -> str:
    return f"“{text}”"
