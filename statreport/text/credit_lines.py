"""The option source as a sentence. It may be one already, or a bare credit such as "Mayo Clinic (2002)"."""

import re

from statreport.text.english import in_sentence

PREPOSITIONS = "by|from|in|at|on|for|with|through|via|under|between|during"
FINITE = re.compile(
    r"^(We|I|This|These|They|It) |\b(is|are|was|were|has|have|had|comes?|came|gave|made|took|kept|"
    r"(provide|contain|cover|derive|describe|include|belong|originate)s?)\b"
    rf"|\w [a-z]+ed (the|an?|these|all|them|it|data|\d)\b|al\. [a-z]+ed (?!({PREPOSITIONS})\b)"
)
OF_THE_DATA = re.compile(
    rf"(?:(?:the )?data(?: ?set)?,? )?(from .+|courtesy of .+|[a-z]+ed (?:{PREPOSITIONS}) .+)", re.I
)
NAMED_STUDY = re.compile(
    r"(\d{4} )?([A-Z][\w-]* ((and|of|on|for) )?)+"
    r"(Study|Studies|Survey|Registry|Register|Census|Trial|Cohort)\b(?! \d\b)"
)


def credit_sentence(source: str) -> str:
    credit = source.strip().rstrip(".")
    bare = re.sub(r" ?\([^()]*\)", "", credit)
    words = bare.split()
    is_prose = source.rstrip().endswith(".") and sum(map(str.islower, words)) > max(len(words) / 2, 3)
    if FINITE.search(bare) or is_prose and not OF_THE_DATA.fullmatch(credit):
        return f"{credit}."
    credit = re.sub(r"^((data )?source|data): *", "", credit, flags=re.I)
    if told := OF_THE_DATA.fullmatch(credit):
        return f"The data were {told[1][0].lower()}{told[1][1:]}."
    credit = re.sub(r"^(The|An?|Our) ", lambda article: article[0].lower(), credit)
    if re.match(r"[A-Z][a-z]{2,}(ed|ly) [a-z]+s\b", credit):  # "Advertised prices" is no name
        credit = credit[0].lower() + credit[1:]
    if re.search(r" (data|records)\b", bare):
        return f"We used {in_sentence(credit)}."
    return f"The data were from {'the ' * bool(NAMED_STUDY.match(credit))}{credit}."
