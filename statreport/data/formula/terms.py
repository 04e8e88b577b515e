"""Wilkinson formulas: from text to outcomes and terms, with the expansion bounded as it happens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from statreport import limits
from statreport.errors import StatReportError
from statreport.study.formula_syntax import Node, Parser
from statreport.study.spellings import level_text

Terms = dict[frozenset[str], tuple[str, ...]]
"""Each term's factors in the order written, keyed so that a:b and b:a are one term."""
INSTRUMENTED_FORM = 'Instruments come last, as in "y ~ w | x ~ z" or "y ~ w | firm | x ~ z", where z stands in for x.'
ABSORBED_FORM = (
    'After "|" come only the columns whose effects are absorbed, as in "y ~ x | firm + year", or "region:year" for '
    "their combinations. Varying slopes are not offered. " + INSTRUMENTED_FORM
)
RANDOM_FORM = (
    'A random term stands in brackets by itself, as in "y ~ time + (1 | id)", "(time | id)", "(time || id)" or '
    '"(1 | school/class)". After "|" come only the columns of the groups.'
)
SURV_KEYWORDS = ("time", "time2", "event")


@dataclass(frozen=True)
class Written:
    """One factor as the user wrote it."""

    name: str
    source: str
    node: Node


@dataclass(frozen=True)
class WrittenRandom:
    """One term such as (time | id), whose effects may be correlated."""

    grouping: tuple[str, ...]
    terms: tuple[tuple[str, ...], ...]
    intercept: bool


@dataclass
class Formula:
    outcomes: list[Written] = field(default_factory=list)
    terms: list[tuple[str, ...]] = field(default_factory=list)
    factors: dict[str, Written] = field(default_factory=dict)
    """Every factor that was mentioned, even if only to be removed."""
    intercept: bool = True
    has_dot: bool = False
    categorical: set[str] = field(default_factory=set)
    references: dict[str, str] = field(default_factory=dict)
    self_crossed: list[str] = field(default_factory=list)
    """Factors written as x:x or x*x, which is x alone."""
    times: list[Written] = field(default_factory=list)
    """The time in Surv(), or its start and stop. Its status is the one outcome."""
    failures: Written | None = None
    """The second part of cbind(), whose events are the one outcome."""
    offsets: list[Written] = field(default_factory=list)
    strata: list[Written] = field(default_factory=list)
    absorbed: list[tuple[str, ...]] = field(default_factory=list)
    """The effects after "|", each of one column or of the combinations of several."""
    endogenous: list[tuple[str, ...]] = field(default_factory=list)
    """Those of `terms` that are instrumented."""
    instruments: list[tuple[str, ...]] = field(default_factory=list)
    """The terms that stand in for them, and are not in the model itself."""
    random: list[WrittenRandom] = field(default_factory=list)
    """(time || id) and (1 | school/class) are two each."""
    score: "Formula | None" = None
    """The terms of the option propensity."""

    @property
    def groupings(self) -> list[tuple[str, ...]]:
        """The columns of each absorbed effect and each random term's groups."""
        return list(dict.fromkeys([*self.absorbed, *(term.grouping for term in self.random)]))

    @property
    def slopes(self) -> list[tuple[str, ...]]:
        """The terms whose effects vary between groups."""
        return [slope for term in self.random for slope in term.terms]

    @property
    def entry_name(self) -> str | None:
        """The name of the start in Surv(start, stop, status)."""
        return self.times[0].name if len(self.times) == 2 else None

    @property
    def companions(self) -> list[Written]:
        """What is neither an outcome nor a predictor."""
        failures = [self.failures] if self.failures else []
        groups = [bare_column(name) for columns in self.groupings for name in columns]
        return [*self.times, *failures, *self.offsets, *self.strata, *groups]

    @property
    def only_grouping(self) -> list[str]:
        """The columns after "|" that have no other use, which are categories whatever they hold."""
        others = columns_of([*self.outcomes, *self.used])
        return list(dict.fromkeys(name for columns in self.groupings for name in columns if name not in others))

    @property
    def only_in_strata(self) -> list[str]:
        """The columns that strata() names and no term uses, which are categories whatever they hold."""
        others = columns_of([*self.used, *self.times, *self.offsets])
        return [stratum.name for stratum in self.strata if stratum.node.kind == "name" and stratum.name not in others]

    @property
    def used(self) -> list[Written]:
        """The factors that the model needs. Whatever reads, drops or imputes rows takes the predictors from here."""
        own = self.factors_of([*self.terms, *self.instruments, *self.slopes])
        return [*own, *self.score.used] if self.score else own

    @property
    def parts(self) -> list[Written]:
        """All that a row must have."""
        return [*self.outcomes, *self.companions, *self.used]

    @property
    def mentioned(self) -> list[Written]:
        """All that the data must have, which includes the factors that were removed."""
        return [*self.factors.values(), *self.companions, *(self.score.used if self.score else ())]

    @property
    def cbind(self) -> list[Written]:
        """The events and the failures, if the outcome is written so."""
        return [*self.outcomes, self.failures] if self.failures else []

    @property
    def several_outcomes(self) -> list[list[str]]:
        """The columns of each outcome, if there is more than one."""
        return [outcome.node.names() for outcome in self.outcomes] if len(self.outcomes) > 1 else []

    def factors_of(self, terms: Iterable[Sequence[str]]) -> list[Written]:
        return [self.factors[name] for name in dict.fromkeys(name for term in terms for name in term)]


def with_every_term(formulas: Sequence[Formula]) -> Formula:
    """The main model, with the terms of every other model of its outcome, so that the sets suit them all."""
    main = formulas[0]
    alike = [formula for formula in formulas if formula.outcomes == main.outcomes]
    alike += [formula.score for formula in alike if formula.score]
    return replace(
        main,
        terms=list(
            {
                frozenset(term): term
                for formula in alike
                for term in (*formula.terms, *formula.instruments, *formula.slopes)
            }.values()
        ),
        random=next((formula.random for formula in alike if formula.random), []),
        endogenous=[],
        score=None,
        instruments=[],
        factors={name: factor for formula in alike for name, factor in formula.factors.items()},
        categorical=set().union(*(formula.categorical for formula in alike)),
    )


def columns_of(factors: Iterable[Written]) -> list[str]:
    return list(dict.fromkeys(name for factor in factors for name in factor.node.names()))


def bare_column(name: str) -> Written:
    return Written(name, f"`{name}`", Node("name", name))


def _as_written(node: Node, source: str) -> Written:
    if node.kind == "name":
        return bare_column(node.value)
    return Written(" ".join(source.replace("`", "").split()), source, node)


def parse_formula(text: str, others: Sequence[str] = ()) -> Formula:
    """`others` are the columns that a dot stands for."""
    return _FormulaParser(text, others).parse()


class _FormulaParser(Parser):
    def __init__(self, text: str, others: Sequence[str]) -> None:
        super().__init__(text, "formula")
        self.others = others
        self.formula = Formula()
        self.work = 0
        self.names: dict[Node, str] = {}
        self.bare: set[str] = set()

    def parse(self) -> Formula:
        formula = self.formula
        if not any(token.text == "~" for token in self.tokens[1:]):
            raise StatReportError('The formula needs an outcome, a "~" and predictors, as in "y ~ x1 + x2".')
        if self._tildes() > 1 and "|" not in self.text:
            raise StatReportError(f'The formula has a second "~". {INSTRUMENTED_FORM}')
        formula.outcomes = self._outcomes()
        self.expect("~")
        formula.terms = list(self._sum().values())
        if self.next.text == "|" and not self._instruments_follow():
            self.expect("|")
            self._absorbed()
        if self._instruments_follow():
            self._instrumented()
        if self._tildes() or (formula.endogenous and self.next.text == "|"):
            self.fail(INSTRUMENTED_FORM)
        if self.next.kind != "end":
            self._unexpected('Join terms with "+".')
        if both := sorted(formula.categorical & self.bare):
            raise StatReportError(
                f"The formula has {both[0]} both as C({both[0]}) and bare. Write C({both[0]}) for the category "
                f"and I({both[0]}) for the number."
            )
        used = {factor.name for factor in formula.used}
        if twice := [outcome.name for outcome in (*formula.outcomes, *formula.times[-1:]) if outcome.name in used]:
            raise StatReportError(f'The outcome {twice[0]} is also a predictor. Remove it from the right of "~".')
        if "Intercept" in used:
            raise StatReportError('A predictor is called "Intercept", like the constant term. Rename the column.')
        if not formula.terms and not formula.intercept:
            raise StatReportError('The formula has nothing to estimate. Add a predictor on the right of "~".')
        return formula

    def _tildes(self) -> int:
        """From the next token on."""
        return sum(token.text == "~" and token.kind == "symbol" for token in self.tokens[self.place :])

    def _instruments_follow(self) -> bool:
        """Whether a "|" is next, and the part after it has a "~"."""
        signs = [token.text for token in self.tokens[self.place :] if token.kind == "symbol"]
        return self.next.text == "|" and [sign for sign in signs if sign in ("|", "~")][1:2] == ["~"]

    def _instrumented(self) -> None:
        """An earlier term such as x:sex is endogenous too, and gets the instruments crossed with sex."""
        formula = self.formula
        self.expect("|")
        endogenous = self._sum()
        self.expect("~")
        instruments = self._sum()
        earlier = self._add({}, formula.terms)
        if formula.has_dot:
            earlier = {key: term for key, term in earlier.items() if key not in endogenous | instruments}
        if twice := [":".join(term) for key, term in endogenous.items() if key in earlier | instruments]:
            raise StatReportError(f"{twice[0]} is instrumented, so it is no control or instrument. Name it only once.")
        known = {name for key in earlier | instruments for name in key}
        doubted = {name for key in endogenous for name in key if len(key) == 1 or name not in known}
        for name, factor in formula.factors.items():
            inputs = set(factor.node.names())
            if name in known - doubted and any(
                inputs.issuperset(formula.factors[other].node.names()) for other in doubted
            ):
                raise StatReportError(
                    f'{name} is made from a variable that is instrumented. Put it between the last "|" and "~" too, '
                    "with an instrument of its own."
                )
        if not doubted or not instruments or any(key & doubted for key in instruments):
            raise StatReportError(
                f"The instruments must be other variables than those instrumented. {INSTRUMENTED_FORM}"
            )
        crossed = [term for key, term in earlier.items() if key & doubted]
        rests = [tuple(name for name in term if name not in doubted) for term in crossed]
        self._add(instruments, self._cross(rests, instruments).values())
        formula.terms = [*endogenous.values(), *earlier.values()]
        formula.endogenous = [*endogenous.values(), *crossed]
        formula.instruments = [term for key, term in instruments.items() if key not in earlier]
        formula.intercept |= bool(formula.absorbed)

    def _absorbed(self) -> None:
        formula = self.formula
        if not (formula.terms or formula.has_dot or self._tildes()):
            raise StatReportError(
                'The formula has nothing to estimate before "|". Add a predictor, as in "y ~ x | firm". A random '
                'intercept needs brackets, as in "y ~ 1 + (1 | firm)".'
            )
        effects: Terms = {}
        while not effects or self.accept("+"):
            self._add(effects, [self._grouping(ABSORBED_FORM)])
        if self.next.kind != "end" and not self._instruments_follow():
            self.fail(ABSORBED_FORM)
        formula.absorbed = list(effects.values())
        formula.intercept = True  # the effects hold one, whatever is written

    def _grouping(self, form: str) -> tuple[str, ...]:
        """A column of groups, or several whose combinations are the groups. `form` is the remedy for anything else."""
        columns = [self._group_column(form)]
        while self.accept(":", "^"):
            columns.append(self._group_column(form))
        return tuple(dict.fromkeys(columns))

    def _group_column(self, form: str) -> str:
        start = self.place
        if self.next.text == ".":
            self.fail(form)
        node = self.atom()
        if node.calls("C") and len(node.parts) == 1:
            node = node.parts[0]
        if node.kind != "name":
            self.place = start
            self.fail(form)
        return str(node.value)

    def _outcomes(self) -> list[Written]:
        call = self._opens("Surv", "cbind")
        if call is None:
            names = [self._factor()]
            while self.accept("+"):
                names.append(self._factor())
            return [self.formula.factors[name] for name in dict.fromkeys(names)]
        outcome = self._survival() if call == "Surv" else self._events_of_trials()
        if self.next.text != "~":
            self.misplaced(call)
        return [self.formula.factors[self._register(outcome)]]

    def _survival(self) -> Written:
        arguments = self._written_arguments("Surv", SURV_KEYWORDS)
        named = {keyword: written for keyword, written in arguments if keyword}
        unnamed = [written for keyword, written in arguments if not keyword]
        roles = SURV_KEYWORDS if len(arguments) == 3 else ("time", "event")
        if len(arguments) not in (2, 3) or len(named.keys() & roles) + len(unnamed) != len(roles):
            raise StatReportError(
                "Surv() takes a time and a status, as in Surv(time, died), or a start, a stop and a status, as in "
                "Surv(start, stop, died)."
            )
        *self.formula.times, status = (named[role] if role in named else unnamed.pop(0) for role in roles)
        if status in self.formula.times:
            raise StatReportError(f"Surv() has {status.name} as both a time and the status. Write Surv(time, died).")
        return status

    def _events_of_trials(self) -> Written:
        arguments = [written for _, written in self._written_arguments("cbind")]
        if len(arguments) != 2:
            raise StatReportError(
                "cbind() takes the events and the failures, as in cbind(cases, total - cases). For several binary "
                'outcomes, write "a + b + c ~ x".'
            )
        self.formula.failures = arguments[1]
        return arguments[0]

    def _offset_or_strata(self, call: str, sign: str) -> None:
        arguments = [written for _, written in self._written_arguments(call)]
        if sign == "-" or self.depth or self.next.text in ("*", ":", "/", "^", "**"):
            self.misplaced(call)
        if not arguments or (call == "offset" and len(arguments) > 1):
            example = "one expression, as in offset(log(years))" if call == "offset" else "columns, as in strata(site)"
            raise StatReportError(f"{call}() takes {example}.")
        known = self.formula.offsets if call == "offset" else self.formula.strata
        for written in arguments:
            if all(written.node != other.node for other in known):
                known.append(written)

    def _opens(self, *calls: str) -> str | None:
        """Step into one of these calls, if it is next. Without a bracket, the same word is a column's name."""
        token = self.next
        if token.kind != "name" or token.text not in calls or self.tokens[self.place + 1].text != "(":
            return None
        self.place += 2
        return token.text

    def _written_arguments(self, call: str, keywords: Sequence[str] = ()) -> list[tuple[str | None, Written]]:
        """Up to the closing bracket, each with its keyword."""
        arguments: list[tuple[str | None, Written]] = []
        while not self.accept(")"):
            if arguments and not self.accept(","):
                self.fail('Write "==" to compare.' if self.next.text == "=" else 'Expected "," or ")".')
            keyword = None
            if self.next.kind == "name" and self.tokens[self.place + 1].text == "=":
                keyword = self.next.text
                if keyword not in keywords:
                    self.fail(f'{call}() has no setting "{keyword}". Remove it; or to compare, write "==".')
                self.place += 2
            start = self.next.start
            node = self._nested("", 0)
            source = self.text[start : self.tokens[self.place - 1].end]
            if not node.names():
                raise StatReportError(f"In {call}(), {source} uses no column. Name one, without quotes.")
            arguments.append((keyword, _as_written(node, source)))
        return arguments

    def _unexpected(self, remedy: str) -> None:
        self.fail(RANDOM_FORM if self.next.text == "|" else remedy)

    def _random_follows(self) -> bool:
        """Whether a bracket is next that has a "|" directly inside it."""
        depth = 0
        for token in self.tokens[self.place :] if self.next.text == "(" else ():
            if token.kind == "symbol":
                depth += (token.text in "([{") - (token.text in ")]}")
                if depth == 0 or (depth == 1 and token.text == "|"):
                    return depth == 1
        return False

    def _random(self, sign: str) -> None:
        """As in lme4, a/b stands for a and a:b, and "||" makes a term of the intercept and of each slope."""
        formula = self.formula
        if sign == "-" or self.depth:
            self.fail(RANDOM_FORM)
        self.expect("(")
        self.enter()
        outer, dotted = formula.intercept, formula.has_dot
        formula.intercept, formula.has_dot = True, False
        slopes = tuple(self._sum().values())
        if formula.has_dot or not self.accept("|"):
            self.fail(RANDOM_FORM)
        intercept, formula.intercept, formula.has_dot = formula.intercept, outer, dotted
        independent = self.accept("|")
        groupings: list[tuple[str, ...]] = [()]
        while len(groupings) == 1 or self.accept("/"):
            groupings.append(tuple(dict.fromkeys([*groupings[-1], *self._grouping(RANDOM_FORM)])))
        if not self.accept(")") or self.next.text in ("*", ":", "/", "^", "**"):
            self.fail(RANDOM_FORM)
        self.depth -= 1
        if not (slopes or intercept):
            raise StatReportError(f"A random term has neither an intercept nor a slope. {RANDOM_FORM}")
        parts = [(slopes, intercept)]
        if independent:
            parts = [((), True)] if intercept else []
            parts += [((slope,), False) for slope in slopes]
        for term in (WrittenRandom(grouping, *part) for grouping in groupings[1:] for part in parts):
            if term not in formula.random:
                formula.random.append(term)
        if len(formula.random) > limits.RANDOM_TERMS:
            raise StatReportError(f"The formula has too many random terms: the limit is {limits.RANDOM_TERMS}.")

    def _sum(self) -> Terms:
        terms: Terms = {}
        sign: str | None = self.accept("+", "-") or "+"
        while sign:
            if self.next.text in ("0", "1") and self.tokens[self.place + 1].text in ("+", "-", ")", "|", ""):
                self.formula.intercept = (self.next.text == "1") == (sign == "+")
                self.place += 1
            elif call := self._opens("offset", "strata"):
                self._offset_or_strata(call, sign)
            elif self._random_follows():
                self._random(sign)
            elif sign == "+":
                self._add(terms, self._product().values())
            else:
                for key in self._product():
                    terms.pop(key, None)
            sign = self.accept("+", "-")
        return terms

    def _product(self) -> Terms:
        terms = self._interaction()
        while operator := self.accept("*", "/"):
            right = self._interaction()
            self._note_self_crossing(terms, right)
            if operator == "*":
                crossed = self._cross(terms.values(), right)
                self._add(terms, right.values())
            else:
                crossed = self._cross([tuple(dict.fromkeys(name for term in terms.values() for name in term))], right)
            self._add(terms, crossed.values())
        return terms

    def _interaction(self) -> Terms:
        terms = self._power()
        while self.accept(":"):
            right = self._power()
            self._note_self_crossing(terms, right)
            terms = self._cross(terms.values(), right)
        return terms

    def _note_self_crossing(self, left: Terms, right: Terms) -> None:
        """Sums are crossed with themselves on purpose, to get every pair; a single factor never is."""
        if len(right) == 1 and left:
            repeated = max(left, key=len) & next(iter(right))
            if all(key <= max(left, key=len) for key in left):
                self.formula.self_crossed += sorted(repeated)

    def _power(self) -> Terms:
        base = self._group()
        if not self.accept("**", "^"):
            return base
        if len(base) == 1:
            name = ":".join(*base.values())
            self.fail(f"Outside I(), a power crosses terms and would leave {name} unchanged. Write I({name}**2).")
        if not (self.next.kind == "number" and self.next.text.isdigit() and float(self.next.text) >= 1):
            self.fail("The power must be a whole number from 1 up.")
        power = min(float(self.next.text), len(base))
        terms = dict(base)
        self.place += 1
        for _ in range(int(power) - 1):
            self._add(terms, self._cross(terms.values(), base).values())
        return terms

    def _group(self) -> Terms:
        if self.accept("("):
            self.enter()
            terms = self._sum()
            if not self.accept(")"):
                self._unexpected('Expected "+" or ")".')
            self.depth -= 1
            return terms
        if self.accept("."):
            self.formula.has_dot = True
            names = [self._register(bare_column(name)) for name in self.others]
            return self._add({}, [(name,) for name in names])
        return self._add({}, [(self._factor(),)])

    def _factor(self) -> str:
        first = self.next
        if first.kind in ("number", "text") or first.text in ("[", "("):
            self.fail("Expected a column name, without quotes. Arithmetic goes inside I(), as in I(2 * x).")
        node = self.atom()
        source = self.text[first.start : self.tokens[self.place - 1].end]
        if not node.names():
            raise StatReportError(f"The term {source} uses no column. Remove it, or name a column in it.")
        reference = None
        if node.calls("C"):
            reference = self._reference(node, source)
            node = Node("call", "C", node.parts[:1])
            if node.parts[0].kind == "name":
                node = node.parts[0]
                self.formula.categorical.add(node.value)
        elif node.kind == "name":
            self.bare.add(node.value)
        name = self._register(_as_written(node, source))
        if reference is not None:
            self.formula.references[name] = reference
        return name

    @staticmethod
    def _reference(node: Node, source: str) -> str | None:
        """The level in C(x, Treatment("a")), as patsy and formulaic spell it."""
        if len(node.parts) == 1:
            return None
        inner = node.parts[1]
        while len(inner.parts) == 1 and (inner.calls("Treatment") or inner.value in ("reference", "ref")):
            inner = inner.parts[0]
        if len(node.parts) > 2 or inner.kind not in ("text", "number"):
            raise StatReportError(f'{source} is not offered. Write C(column), and use the option "reference".')
        return str(level_text(inner.value))

    def _register(self, factor: Written) -> str:
        name = self.names.setdefault(factor.node, factor.name)
        if self.formula.factors.setdefault(name, factor).node != factor.node:
            raise StatReportError(
                f"{name} is both a column's name and an expression in the formula. Rename the column."
            )
        return name

    def _cross(self, left: Iterable[tuple[str, ...]], right: Terms) -> Terms:
        return self._add({}, (tuple(dict.fromkeys(first + second)) for first in left for second in right.values()))

    def _add(self, terms: Terms, more: Iterable[tuple[str, ...]]) -> Terms:
        for term in more:
            terms.setdefault(frozenset(term), term)
            self.work += len(term)
            if len(terms) > limits.TERMS or self.work > 200 * limits.TERMS:
                raise StatReportError(
                    f"The formula expands to too many terms: the limit is {limits.TERMS:,}. "
                    "Use a lower power, or cross fewer variables."
                )
        return terms
