"""An author's caption, of whatever shape, as the predicate of a sentence about its table or figure."""

import re

from statreport.text.english import in_sentence, is_plural

ASKS = re.compile(r"(who|what|which|when|where|why|how|whether)\b", re.IGNORECASE)
VERB = re.compile(
    r"\b(is|are|was|were|has|have|had|do|does|did|can|cannot|may|will|rose|fell|grew|differs?|differed|var(y|ies|ied)"
    r"|predicts|explains|depends|raises|lowers|reduces|improves|drives|adds|matters|remains?|remained|outperforms?)\b"
    r"|(?<!\bthe )(?<!\band )\b(rises?|falls?|grows|(in|de)crease[sd]|decline[sd]|improved|doubled|halved)"
    r"( (with|as|after|over|steadily|sharply)\b|$)"
    r"|(?<=s )(increased|decreased|reduced|improved|raised|lowered)\b"
    r"|\b(costs?|earns?|pays?|spends?|lives?|scores?|sells?) (more|less|longer|higher|lower)\b"
)
SUBORDINATES = re.compile(r"\b(who|whom|whose|that|which|what|when|where|whether|how|why|if|as)\b|\(")
"""A verb after one of these does not make a sentence of the caption."""
DEED = re.compile(r"(predict|compar|explain|estimat|test|modell?|adjust|add|exclud|decompos)ing (?!of|for|by|and)")
DETERMINED = re.compile(
    r"(the|an?|each|every|all|some|no|our|its|their|this|these|further|other|additional|selected|one|two|three|four"
    r"|five|six|seven|eight|nine|ten)\b|[\d“\"]|\S+['’]s? ",
    re.IGNORECASE,
)
LINK = re.compile(r" (of|between|for|from|in|on|at|among|with|by|against|versus|vs\.?|over|across|and|per)\b|,|$")
SPECIFYING = ("of", "between")


def predicate(caption: str, verb: str) -> str:
    """As in "gives the effect of age", "shows what each feature adds" or "shows that prices fell"."""
    if "?" in caption:
        return f"addresses the question “{caption[: caption.index('?') + 1]}”"
    head, _, rest = caption.partition(": ")
    words = re.sub(r"^(An?|The) ", lambda article: article[0].lower(), in_sentence(head))
    aside = f" ({in_sentence(rest)})" * bool(rest)
    if ASKS.match(words):
        return f"shows {words[0].lower()}{words[1:]}{aside}."
    if (found := VERB.search(words)) and found.start() and not _is_subordinate(words[: found.start()]):
        return f"shows that {words}{aside}."
    if DEED.match(words):
        return f"{verb} the results of {words}{aside}."
    return f"{'covers' if rest else verb} {'the ' * _takes_the(words)}{words}{aside}."


def _is_subordinate(before: str) -> bool:
    return SUBORDINATES.search(re.sub(r"\([^()]*\)", "", before)) is not None


def _takes_the(words: str) -> bool:
    """ "The effect of age" and "the mean price by month" do; "survival by arm" and "ratios for death" need not."""
    link = LINK.search(words)
    assert link
    head = words[: link.start()]
    if DETERMINED.match(words) or re.search(r" \(?\d+\)?$", head):
        return False
    if link[1] in SPECIFYING or re.match(r"\S+ and \S+ of ", words):
        return True
    return " " in head and not is_plural(head)
