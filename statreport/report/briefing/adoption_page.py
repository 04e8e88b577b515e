"""The one page of a change that units adopted at different times."""

from collections.abc import Iterator

from statreport.report.adoption_view import AdoptionView
from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.sentences import adoption_sentences
from statreport.report.stored_values import known
from statreport.results.sensitivity_records import side_of


def finding(words: EverydayWords, adoption: AdoptionView) -> str:
    record = adoption.record
    size = f"{words.difference(known(record.estimate))} {'higher' if known(record.estimate) > 0 else 'lower'}"
    told = (
        f"After the change, the {words.figure}{words.per} was {size} than we would expect from the {adoption.plural} "
        "that had not yet made it"
    )
    if record.lower is None or record.upper is None:
        return f"{told}, but the data cannot tell how sure that is."
    chance = "" if side_of(record) else ", but this could be chance"
    return f"{told}{chance} (likely range {words.likely_range(record.lower, record.upper)})."


def assumptions(adoption: AdoptionView) -> Iterator[str]:
    yield (
        f"This assumes that, without the change, all {adoption.plural} would have followed the same trend, and that "
        "none reacted in advance."
    )
    test = adoption.record.earlier_test
    if test and test.p_value is not None and test.p_value < adoption.view.significance:
        yield "They had already begun to differ before it, so treat the figure with care."
    yield adoption_sentences.uncompared(adoption)


def caption(adoption: AdoptionView) -> str:
    return (
        f"How far the {adoption.plural} that changed were from what we would expect, {adoption.span} by "
        f"{adoption.span}. The change came at 0, and the lines show likely ranges."
    )
