"""The questions that the author put to the models."""

from collections.abc import Callable, Iterable, Iterator

from statreport.report.model_view import ModelView
from statreport.report.sections import contrasts_section, joint_tests_section
from statreport.text.document import Block

PARTS: list[Callable[[ModelView], Iterable[Block]]] = [
    contrasts_section.blocks,
    joint_tests_section.blocks,
]


def blocks(view: ModelView) -> Iterator[Block]:
    for part in PARTS:
        yield from part(view)


def details(view: ModelView) -> Iterator[Block]:
    yield from contrasts_section.details(view)
    yield from joint_tests_section.details(view)
