"""How well the models fit the zeros, where one of them has a part for those."""

from collections.abc import Iterator

from statreport.report.figures import goodness_of_fit
from statreport.report.model_view import ModelView
from statreport.report.prose import pointing
from statreport.report.sentences import part_sentences
from statreport.text.document import Block


def blocks(view: ModelView) -> Iterator[Block]:
    if views := part_sentences.compared_by_zeros(view):
        yield pointing(part_sentences.zeros(view), "rootogram", part_sentences.preferred(view))
        yield goodness_of_fit.rootogram(views)
