"""The fitted model, written out so that a reader can compute a prediction."""

import math
import re
import textwrap
from collections.abc import Iterator

from statreport.errors import listed
from statreport.report import digits, two_parts
from statreport.report.model_view import ModelView
from statreport.report.notes import absorbed_notes, equation_notes, random_notes
from statreport.report.prose import pointing
from statreport.results.capabilities import Capability
from statreport.results.prediction_records import WrittenOut
from statreport.text.document import Block, Code, Column, Paragraph, Row, Table, plain_text

MOST_IN_EQUATIONS = 120
FEWEST_FIGURES = 6
WIDTH = 76
AS_IN_THE_DATA = "Variables have their names and units in the data."
IN_FULL = "; results.json has them in full"
SPLINE_CONSTANT = re.compile(r"(?<= )\d+\.\d+(?= × max|$)")
AT_LEVEL = re.compile(r"\[([^\[\]=]+) = ([^\[\]]+)\]")
ONE_OF = re.compile(r" (not )?in \{([^{}]+)\}")
EITHER_TEXT = re.compile(r'(.+?) = \("([^"]+)" if (.+), else "([^"]+)"\)')


def is_written_out(view: ModelView) -> bool:
    rows = view.model.coefficients
    finite = all(row.estimate is not None or row.status == "collinear" for row in rows)
    return finite and len(rows) <= MOST_IN_EQUATIONS and len(view.equations) <= 8


def blocks(view: ModelView) -> Iterator[Block]:
    written = view.model.stored.written_out
    zero_part = view.model.zero_coefficients
    if any(row.estimate is None and row.status != "collinear" for row in (*view.model.coefficients, *zero_part)):
        yield Paragraph("Some coefficients are not estimable, so the model has no finite equation.")
        return
    if written is None or not is_written_out(view):
        yield pointing("Each linear predictor is the sum of its coefficients times their columns.", "coefficients")
        return
    figures = _figures(view)
    lines = []
    for equation in view.equations:
        rows = [row for row in view.model.coefficients if row.outcome == equation]
        # A model that does not report its intercept still has that first column.
        columns = written.columns[len(written.columns) - len(rows) :]
        pairs = zip(rows, columns, strict=True)
        summands = [_summand(row.estimate, column, figures) for row, column in pairs if row.estimate]
        summands += [f"  + {offset}" for offset in written.offsets]
        summands += [*absorbed_notes.summands(view), *random_notes.summands(view)]
        lines += [f"{equation_notes.left_side(view, equation)} =", *(summands or ["  0"])]
    if zero_part:
        column_of = {
            (row.term, row.level): column for row, column in zip(view.model.coefficients, written.columns, strict=True)
        }
        lines.append(f"{two_parts.zero_measure(view).equation} =")
        lines += [_summand(row.estimate, column_of[row.term, row.level], figures) for row in zero_part if row.estimate]
        lines += [f"  + {offset}" for offset in written.offsets if view.offers(Capability.HURDLE)]
    lines += equation_notes.further_lines(view, figures)
    lines += _definitions(written)
    yield Code("\n".join(lines))
    yield Paragraph(" ".join(_notes(view, written, figures)))


def as_table(view: ModelView) -> Iterator[Table]:
    """The same lines, for an author who wants them in the paper."""
    match list(blocks(view)):
        case [Code() as code, Paragraph() as notes]:
            lines = re.sub(r"\n {6}", " ", code.text).splitlines()
            rows = [Row([_for_readers(view, line.strip())], depth=int(line[0] == " ")) for line in lines]
            told = plain_text(notes.text).replace(AS_IN_THE_DATA, "Variables are in their original units.")
            caption = f"Equation of the model for {view.wording.bare_topic}"
            yield Table("equation", caption, [Column("Equation", numeric=False)], rows, [told.replace(IN_FULL, "")])


def _for_readers(view: ModelView, line: str) -> str:
    """With labels for the columns that have their own, and a spline's constants no longer than the coefficients."""
    scale, _, event = line.partition("(")
    if scale.startswith("log ") and event == f"{view.outcome.outcome} = {view.outcome.event}) =":
        return f"{scale.capitalize()} of {view.wording.topic} ="
    if line.startswith("spline"):
        figures = _figures(view)
        line = SPLINE_CONSTANT.sub(lambda found: digits.in_equation(float(found[0]), figures), line)
    line = _with_levels_named(view, line)
    labels = {name: view.names.variable(name) for name in view.names.labels if not re.search(r"[=(]", name)}
    own = [name for name, label in labels.items() if list(labels.values()).count(label) == 1]
    if not own:
        return line
    names = "|".join(map(re.escape, sorted(own, key=len, reverse=True)))
    return re.sub(rf'(?<![\w."])(?<!= )({names})(?![\w.("])', lambda found: labels[found[0]], line)


def _with_levels_named(view: ModelView, line: str) -> str:
    """Levels as the other tables call them, and conditions in words."""
    names = view.names

    def at_level(found: re.Match[str]) -> str:
        return f"[{found[1]} = {names.labels.get(f'{found[1]}={found[2]}', found[2])}]"

    def one_of(found: re.Match[str]) -> str:
        values = re.findall(r'"[^"]*"|[^, ]+', found[2])
        return f" is {found[1] or ''}{listed(values, len(values), last='or')}"

    if line.startswith(("+ ", "− ")):
        coded = {name for name in names.indicators if {f"{name}=0", f"{name}=1"} & set(names.labels)}
        line = " × ".join(f"[{factor} = 1]" if factor in coded else factor for factor in line.split(" × "))
    elif (either := EITHER_TEXT.fullmatch(line)) and " if " not in either[3]:
        first, second = (names.level(either[1], level) for level in (either[2], either[4]))
        line = f"{either[1]} = {first} if {either[3]}, and otherwise {second}"
    return ONE_OF.sub(one_of, AT_LEVEL.sub(at_level, line))


def _figures(view: ModelView) -> int:
    """How many significant figures the coefficients need: more where large terms cancel, as a year and its square do.

    They are log10(Σ |b| (|centre| + 3 scale) / spread) + 4, so that rounding moves a prediction by little beside the
    spread, which is the outcome's SD, or 1 on the scale of a link.
    """
    stored = view.model.stored
    rows = view.model.coefficients
    width = len(rows) // len(view.equations)
    sizes = [abs(centre) + 3 * scale for centre, scale in zip(stored.centre, stored.scale, strict=True)]
    sizes = sizes[len(sizes) - width :] * len(view.equations)
    largest = sum(abs(row.estimate or 0) * size for row, size in zip(rows, sizes, strict=True))
    spread = view.outcome.sd if Capability.MEAN_DIFFERENCES in view.measure.offers and view.outcome.sd else 1.0
    return min(max(FEWEST_FIGURES, math.ceil(math.log10(max(largest / spread, 1))) + 4), 15)


def _summand(estimate: float, column: str, figures: int) -> str:
    factor = f" × {column}" if column else ""
    return f"  {'−' if estimate < 0 else '+'} {digits.in_equation(abs(estimate), figures)}{factor}"


def _definitions(written: WrittenOut) -> Iterator[str]:
    if written.definitions:
        yield "where"
    for name, text in written.definitions.items():
        # Lines break between terms, and not inside one.
        terms = re.sub(r"\([^()]*\)| × ", lambda part: part[0].replace(" ", "\0"), f"{name} = {text}")
        for line in textwrap.wrap(terms, WIDTH, initial_indent="  ", subsequent_indent=" " * 6, break_long_words=False):
            yield line.replace("\0", " ")


def _notes(view: ModelView, written: WrittenOut, figures: int) -> Iterator[str]:
    everything = " ".join([*written.columns, *written.offsets, *written.definitions.values()])
    yield AS_IN_THE_DATA
    if "[" in everything:
        yield "A square bracket is 1 where it is true, and 0 elsewhere."
    if "log(" in everything:
        yield "Logarithms are natural."
    if "days(" in everything or "years(" in everything:
        yield "days() counts from 1 January 1970, and years() is 1970 plus those days over 365.2425."
    yield from equation_notes.sentences(view)
    yield from absorbed_notes.equation_note(view)
    yield from random_notes.equation_note(view)
    if any(row.estimate is None for row in view.model.coefficients):
        yield "Collinear columns are left out, so this equation cannot be used for prediction."
    if view.study.design == "case-control" and view.traits.lost_to_case_control:
        yield f"The intercept reflects the sampling of cases, not a population's {view.traits.lost_to_case_control}."
    yield f"Coefficients are rounded to {figures} significant figures{IN_FULL}."
