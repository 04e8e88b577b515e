"""Capitals, articles and plurals, for a label inside a sentence."""

import re

from statreport.text import verbs, word_classes
from statreport.text.common_words import is_common, is_name
from statreport.text.learned_words import is_learned, opens_with_a_letter
from statreport.text.patterns import lazy_pattern, read_once

PROPER_WORDS = lazy_pattern(
    "addison|african|alzheimer|american|apgar|arab|asian|barthel|beck|braden|breslow|british|buddhist|canadian|"
    "catholic|caucasian|charlson|chinese|christian|covid|cox|crohn|democrat|democratic|dukes|elixhauser|english|"
    "european|euroscepticism|framingham|french|german|gini|glasgow|gleason|graves|hamilton|hindu|hispanic|hodgkin|"
    "huntington|"
    "indian|indigenous|irish|italian|japanese|jewish|karnofsky|killip|latina|latino|likert|medicaid|medicare|"
    "mediterranean|mexican|muslim|pap|parkinson|protestant|rankin|republican|spanish|townsend|"
    "aboriginal|afghan|anglo|arabic|australian|bangladeshi|brazilian|caribbean|cuban|czech|danish|dutch|filipino|"
    "finnish|greek|inuit|iranian|iraqi|islamic|israeli|korean|ladino|latinx|maori|māori|mormon|nigerian|nordic|"
    "norwegian|pakistani|polish|portuguese|roma|russian|scottish|sikh|somali|swedish|swiss|syrian|thai|turkish|"
    "ukrainian|vietnamese|welsh"
)
_OF_A_RACE = lazy_pattern(
    r"(Black|White|Native)(-(sounding|owned|majority|led|named)\b|/| (or|and) [A-Z]|"
    r" (race|ethnicity|names?|majority|population|share|m[ae]n|wom[ae]n|(fe)?males?|applicants?|residents?)\b)"
)
_NAMED_AFTER = lazy_pattern(
    r"(act|alpha|angle|blade|campus|catheter|class|classification|coefficient|county|criteria|curve|disease|equation|"
    r"factor|formula|fracture|grade|index|inventory|law|manoeuvre|method|model|number|oesophagus|operation|palsy|"
    r"phenomenon|position|procedure|q|questionnaire|ratio|region|resident|river|rule|scale|score|sign|stage|stain|"
    r"syndrome|system|test|tumou?r|units|virus|\w+oma)s?",
    re.IGNORECASE,
)
"""What is often named after a person or a place."""
_NAMED_LIKE_A_WORD = lazy_pattern(
    r"Constant(-Murley| score)|Garden (class|stage)|Fried (frailty|index|score|criteria|phenotype)|Turner syndrome"
)
COMMON_LEVELS = lazy_pattern(
    "boys?|girls?|above|absent|active|below|less|more|over|under|adult|alive|always|bus|car|control|current|dead|"
    "divorced|employed|ex-smoker|female|former|heavy|"
    "high|higher|intervention|large|light|low|lower|male|married|medium|men|middle|mild|moderate|negative|never|no|"
    "none|non-smoker|normal|obese|observation|often|old|overweight|placebo|poor|positive|present|primary|"
    "private|public|rarely|rural|secondary|severe|single|small|smoker|sometimes|standard|treated|treatment|"
    "unemployed|untreated|urban|usual|widowed|women|yes|young"
)
_COMMON_COLUMNS = lazy_pattern(
    "age|class|country|diet|dose|education|ethnicity|gender|group|height|income|occupation|price|race|region|sex|"
    "smoking|status|time|treatment|type|weight|year"
)
_GERUND = lazy_pattern(
    r"(be|hav|own|us|tak|border|receiv|attend|offer|pay|hold|smok|switch|buy|eat|drink|wear|develop)ing "
    r"(?!(history|status)$)|"
    r"\w+ing (an?|the|in|at|with|to|on|near|during) "
)
PREPOSITION = lazy_pattern(r" (?:in|of|at|by|on|during|after|before|within|from|for|since|with) ")
_NOT_PLURAL = lazy_pattern(
    r".*(ss|us|is|['’]s|diabetes|ascites|measles|mumps|herpes|rabies|(?<!iot)(?<!ret)(?<!ges)ics)", re.IGNORECASE
)
_OPENS_A_NAME = lazy_pattern("new|north|south|east|west|united|great|saint|cape|lake|mount|world|national|latin")
_GENUS = lazy_pattern(
    r"\w+(coccus|bacter|bacterium|bacillus|omonas|plasma)|(Salmon|Shig|Klebsi|Legion|Bordet|Bruc)ella|Aedes|Anopheles|"
    r"Aspergillus|Candida|Clostridi\w+|Daphnia|Drosophila|Escherichia|Haemophilus|Listeria|Neisseria|Plasmodium|Vibrio"
)
_PREFIXES = ("non", "pro", "pre", "co", "re", "ex", "sub", "mid", "de", "bi", "multi", "semi", "anti", "ad")


@read_once
def in_sentence(label: str, *, surely: bool = False) -> str:
    """The label without its capital, unless it is in title case or seems to start with a name.

    Labels seldom do. Levels often do, so `surely` asks for a word that is known to be common.
    """
    first, *rest = re.split(r"[\s,/–-]+", label)
    stem = re.sub(r"['’]s?$|\(.*", "", first)
    titled = bool(rest) and re.fullmatch(r"[A-Z][a-z]+", rest[0]) is not None
    if titled and label.split(" ")[-1].islower() or titled and first.lower() == "non":  # "Biopsy Gleason score"
        before_a_name = PROPER_WORDS.fullmatch(rest[0].lower()) or is_name(rest[0]) or first.lower() == "non"
        titled = not before_a_name or bool(_OPENS_A_NAME.fullmatch(first.lower()) or not is_everyday(stem))
    titled = titled and first not in ("Proportion", "Percent", "Percentage", "Share", "Fraction")
    titled = titled or bool(_GENUS.fullmatch(first))
    titled = titled and not verbs.is_only_a_verb(first.lower())  # "Bought Dannon"
    if (
        not re.fullmatch(r"[^\W\d_]{2,}", stem)
        or not stem[1:].islower()
        or PROPER_WORDS.fullmatch(stem.lower())
        or titled
        or _OF_A_RACE.match(label)
        or _NAMED_LIKE_A_WORD.match(label)
    ):
        return label
    named = surely or stem != first or len(stem) < 4 or is_name(stem) or any(map(_NAMED_AFTER.fullmatch, rest[:3]))
    common = is_everyday(stem) or is_learned(stem) or opens_with_a_letter(label) or not named
    return label[0].lower() + label[1:] if common else label


def column_in_sentence(name: str, *, among_labels: bool = False) -> str:
    """A column without a label keeps its spelling, unless it is a usual one, or an everyday word beside labels."""
    is_a_word = among_labels and name.isalpha() and len(name) > 3 and is_everyday(name)
    return in_sentence(name) if is_a_word or _COMMON_COLUMNS.fullmatch(name.lower()) else name


@read_once
def is_everyday(word: str) -> bool:
    word = word.lower()
    known = word_classes.is_adjective(word) or word_classes.is_countable(word) or word_classes.is_person(word)
    return bool(word in _PREFIXES or is_common(word) or COMMON_LEVELS.fullmatch(word) or known or verbs.doing(word))


def without_title_case(label: str) -> str:
    """ "Annual Income" as "Annual income", for an author who writes every label so."""
    first, *rest = label.split(" ")
    return " ".join([first, *(in_sentence(word, surely=True) for word in rest)])


def in_title_case(heading: str) -> str:
    """Every word takes a capital but short articles, conjunctions and prepositions."""
    minor = r"(?:an?|and|as|at|but|by|for|if|in|nor|of|on|or|per|the|to|via|vs?)\b"
    return re.sub(rf"(?<=[ -])(?!{minor})[a-z]{{2,}}\b", lambda word: word[0].capitalize(), heading)


def is_title_case(label: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]\S*( ([A-Z]\S*|of|in|at|to|per|for|the|an?|and|or|on))* [A-Z][a-z]+", label))


def one_of(noun: str) -> str:
    """The noun with an article, if it is known to need one."""
    needs_one = word_classes.is_countable(head_noun(noun)) and not re.match(r"(an?|the|any|no|\w+['’]s) ", noun)
    return with_article(noun) if needs_one and not re.search(" (an?|the) ", PREPOSITION.split(noun)[0]) else noun


def head_noun(label: str) -> str:
    start = PREPOSITION.split(label)[0]
    return (start if start.endswith(" ratio") else start.partition(" to ")[0]).split(" ")[-1]


def are_people(label: str) -> bool:
    return is_plural(label) and word_classes.is_person(singular(head_noun(label).lower()))


def are_organs(unit: str) -> bool:
    """Parts of one body, which are treated and followed side by side."""
    parts = "eye|ear|tooth|molar|knee|hip|joint|shoulder|limb|leg|hand|foot|kidney|breast|graft|implant|lesion|wound"
    return singular(unit.lower()).rpartition(" ")[2] in parts.split("|") or unit.lower().endswith(("teeth", "feet"))


def after_count(population: str, unit: str) -> str:
    """The population as it can follow a count of `unit`. Empty unless it is of that unit, and of nothing else."""
    bare = re.sub(r"^(?:(?:[Tt]he|[Aa]ll) )*(?:(?!(?:19|20)\d\d )\d[\d,]* )?", "", population)
    modifier = r"(?!(?:an?|of|in|from|with|among|for|at|on|to|by|who|whose|that|\d+) )[\w.-]+ "
    is_of_unit = re.match(rf"(?:{modifier}){{0,3}}{re.escape(unit)}(?![\w'’-])", bare, re.IGNORECASE)
    return bare if is_of_unit and " and " not in bare else ""


def relative(those: str) -> str:
    """The pronoun in "patients who", but "households that"."""
    are_persons = are_people(those) and not those.endswith(("households", "families"))
    return "who" if those == "those" or are_persons else "that"


def is_gerund(words: str) -> bool:
    return bool(_GERUND.match(words))


def is_plural(label: str) -> bool:
    head = head_noun(label.partition(" per ")[0])
    if label.startswith("whether ") or is_gerund(label):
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
    vowel = re.match(
        r"(?i:(?!one\b|eu)[aeio]|un[^i]|u[lmnprs][^aeiou]|hour)|8|1[18](?!\d)|Hb|[FHLMNRSX][A-Z]{1,2}\b", text
    )
    return f"{'an' if vowel else 'a'} {text}"


def with_inner_the(words: str) -> str:
    """The articles that a label leaves out of "born in first half of year"."""
    words = re.sub(r"\b(to|from|of) (?=(nearest|closest|largest) )", r"\1 the ", words)
    span = r"(half|quarter|trimester|(\w+ )?(year|month|week|day|hour)s?)\b(?!-)"
    words = re.sub(rf"\b(in|during|within) (?=(first|second|third|last|past|previous) {span})", r"\1 the ", words)
    return re.sub(r"\b(half|quarter|end|start) of (?=(year|month|week|day|season)$)", r"\1 of the ", words)


def without_article(text: str) -> str:
    """For a place that has its own, as after "a lower"."""
    return re.sub(r"^(the|an?) ", "", text)


def opening(text: str) -> str:
    """The text with a capital, unless that would change a word such as "eGFR"."""
    first = text.split(" ")[0]
    prefix = first.partition("-")[0]  # "post-ERCP", but not "t-PA"
    return text[:1].upper() + text[1:] if first.islower() or (len(prefix) > 2 and prefix.islower()) else text


def is_quoted(text: str) -> bool:
    return text.startswith("“")


def in_quotes(text: str) -> str:
    return f"“{text}”"
