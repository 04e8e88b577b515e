"""Reading a manuscript's sentences back, against its stored results and the tables that they point at."""

import math
import re

from statreport.text.document import Bullets, Heading, Paragraph, Table, plain_text

NUMBER = r"(?<![\w.,×])−?\d[\d,]*(?:\.\d+)?(?![\d×])"
INTERVAL = re.compile(rf"(?:\(|CI )({NUMBER})%? to ({NUMBER})%?(?=[;)])")
P_VALUE = re.compile(r"\bp ([=<>]) (0\.\d+)")
COUNTS = re.compile(r"(?:\bin|:|,|and) (\d[\d,]*) of (?:these )?(\d[\d,]*)\b(?![\d,]* coefficients)")
DIRECTION = re.compile(r"(?<!for a )(?<!of a )\b(higher|lower)\b(?! class| or a higher| or higher)(?<! or a higher)")
STEP = re.compile(r"^With .* higher for every [^,]*,|^With (?:[^,]|,\d)* higher,|^.* (?:higher|lower)\)")
UNREAD = ("limitations of the analysis", "methods", "introduction", "discussion", "references")
BULKY = ("stored", "histograms", "crosscheck", "calibration", "kaplan_meier", "facts")


def faults(document, results):
    stored = Stored(results)
    tables = {block.label: block for block in document.blocks if isinstance(block, Table)}
    found = []
    for sentence in sentences(document):
        problems = [*stored.faults(sentence), *_missing_from_its_table(sentence, tables)]
        found += [f"{problem}: {sentence}" for problem in problems]
    summary = next((block for block in document.blocks if isinstance(block, Paragraph) and block.role == "lead"), None)
    if summary and len(plain_text(summary.text).split()) > 120:
        found.append(f"The summary is too long: {plain_text(summary.text)}")
    return found


def sentences(document):
    section = ""
    for block in document.manuscript:
        if isinstance(block, Heading):
            section = block.text
        texts = [item.text for item in block.items] if isinstance(block, Bullets) else []
        texts += [block.text] if isinstance(block, Paragraph) else []
        for text in texts if section.lower() not in UNREAD and not section.endswith(("Sample", " analysed")) else []:
            yield from re.split(r"(?<=\.) (?=[A-Z“])", plain_text(text))


def _value(text):
    return float(text.replace("−", "-").replace(",", ""))


def _rounds_to(value, text):
    margin = 0.5001 * 10.0 ** -len(text.partition(".")[2])
    if "." not in text and abs(value) >= 100:  # a large ratio has three significant figures
        margin = max(margin, 0.005 * abs(value))
    return abs(value - _value(text)) <= margin


def _records(value):
    if isinstance(value, dict):
        yield value
        value = [item for key, item in value.items() if key not in BULKY]
    if isinstance(value, list):
        for item in value:
            yield from _records(item)


def _exp(value):
    return math.exp(min(value, 700))


class Stored:
    def __init__(self, results):
        self.records = list(_records(results))
        self.bases = {record["base"] for record in self.records if "base" in record and "of" in record}
        self.p_values = [
            value
            for record in self.records
            for key, value in record.items()
            if isinstance(value, float) and (key.startswith("p_") or key.endswith("_p"))
        ]
        self.counts = set()
        for record in self.records:
            events = [*(record.get("counts") or []), record.get("events")]
            if isinstance(record.get("n"), int):
                self.counts |= {(round(count), record["n"]) for count in events if count is not None}
            if "seen" in record and "people" in record:
                in_trial = (arm["people"] for arm in self.records if "people_analysed" in arm)
                self.counts |= {(record["seen"], people) for people in (record["people"], *in_trial)}

    def _scales(self, record):
        """Each way in which a report may show the record's values."""
        step = record.get("per", 1) if "denominator" in record else 1
        for power in range(10):
            yield lambda value, power=power: value * step / (record.get("denominator") or 1) * 10**power
        yield _exp
        if record.get("kind") == "step" and record.get("value") or "kind" not in record:  # a slope for 10% more
            for base, factor in ((base, factor) for base in (math.e, 2, 10) for factor in (1, 100)):
                for size in [record["value"]] if "kind" in record else (1, math.log(2, base)):
                    scale = factor * math.log(1.1, base) / size
                    yield lambda value, scale=scale: value * scale
        for base in self.bases:
            yield lambda value, base=base: 100 * (_exp(value * math.log(base)) - 1)
            for other in (math.e, 2, 10) if record.get("kind") == "step" or "crude" not in record else ():
                tenth = math.log(1.1, other) * math.log(base) / (record.get("kind") == "step" and record["value"] or 1)
                yield lambda value, tenth=tenth: 100 * (_exp(value * tenth) - 1)

    def _intervals(self):
        """Each as its stored estimate, and as a report may show the estimate and its limits."""
        for record in self.records:
            for key in record:
                stem = key.removesuffix("lower")
                names = (stem.rstrip("_"), "estimate", "observed", "survival")
                centre = next((record[name] for name in names if name in record), None)
                values = (centre, record[key], record.get(stem + "upper"))
                if values[1] is None and record.get(stem + "status") == "unbounded":
                    values = (centre, -1e300, values[2])  # a ratio's limit that ran off is shown as 0
                if stem == key or not all(isinstance(value, int | float) for value in values):
                    continue
                if stem == "nnt_":
                    for parts in (1, 10):  # rounded up, to tenths where whole numbers would coincide
                        yield centre, [math.ceil(value * parts - 1e-9) / parts for value in values]
                for scale in self._scales(record):
                    yield centre - (record.get("scale") == "ratio"), [scale(value) for value in values]

    def _behind(self, sentence, interval):
        """The signs of the stored estimates that an interval, with a number before it, can stand for."""
        before = re.findall(NUMBER, sentence[: interval.start()])
        signs = set()
        for centre, (estimate, lower, upper) in self._intervals():
            # "5% lower (2% to 8%)" drops the signs, and a risk's limit stops at zero.
            for shown in ((estimate, lower, upper), (-estimate, -upper, -lower), (estimate, max(lower, 0), upper)):
                if all(map(_rounds_to, shown[1:], interval.groups())) and any(_rounds_to(shown[0], t) for t in before):
                    signs.add(centre > 0)
        return signs

    def faults(self, sentence):
        for place, interval in enumerate(INTERVAL.finditer(sentence)):
            signs = self._behind(sentence, interval)
            said = DIRECTION.search(STEP.sub("", sentence[: interval.start()]))
            if not signs and not re.search(r"[<>]\d|below −1|not reached", sentence):
                yield f"No stored estimate has the interval {interval[1]} to {interval[2]}"
            elif signs and place == 0 and said and (said[1] == "higher") not in signs:
                yield f'"{said[1]}" is the wrong way'
        for sign, text in P_VALUE.findall(sentence):
            matches = {"=": lambda p, t=text: _rounds_to(p, t), "<": lambda p: p < 0.001, ">": lambda p: p > 0.99}[sign]
            if not any(map(matches, self.p_values)):
                yield f"No stored p-value is {sign} {text}"
        for events, n in COUNTS.findall(sentence):
            if (_value(events), _value(n)) not in self.counts:
                yield f"No stored group has {events} of {n}"
        if evidence := re.match(r"There was (no clear )?evidence (?:of|that) [^(]*\(p ([=<>]) (0\.\d+)", sentence):
            alpha = 1 - next((record["confidence"] for record in self.records if "confidence" in record), 0.95)
            if abs(float(evidence[3]) - alpha) > 0.0051 and (float(evidence[3]) > alpha) != bool(evidence[1]):
                yield "The strength of the evidence is not that of its p-value"


def _missing_from_its_table(sentence, tables):
    """Signs are left out of the comparison, as above. An effect per 10% is not in a table per unit."""
    pointer = re.search(r"[(;] ?(Table S?\d+)\)", sentence)
    if pointer is None or "of 10% in" in sentence:
        return
    cells = " ".join(plain_text(cell) for row in tables[pointer[1]].rows for cell in row.cells).replace("−", "")
    for interval in INTERVAL.finditer(sentence):
        lower, upper = (limit.lstrip("−") for limit in interval.groups())
        if f"{lower} to {upper}" not in cells and f"{upper} to {lower}" not in cells:
            yield f"{pointer[1]} lacks {lower} to {upper}"
