"""The data, formula and options of a statsmodels model, from its arrays and the names of their columns."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from statreport.adopting.model_types import cannot_reproduce, covariance_of, family_of
from statreport.adopting.python_terms import UntranslatableError, column_of, columns_in, function_of, parsed, translated
from statreport.core.arrays import Array
from statreport.families.choice import FAMILIES
from statreport.results.capabilities import Capability
from statreport.study.formula_syntax import spelled
from statreport.study.spellings import level_text

CODED = re.compile(r"(?P<factor>.*?[^\[(,= ])\[(?P<treated>T\.)?(?P<level>.*)\]", re.S)
"""A column of a category, as in "C(race)[T.Black]"."""


class Rebuilt:
    """A formula's own frame is kept, so that categories stay whole and incomplete rows are reported."""

    def __init__(self, fitted: Any) -> None:
        family = family_of(fitted)
        model = self._model = fitted.model
        source = getattr(model.data, "frame", None)
        self.frame = pd.DataFrame(index=range(len(model.endog))) if source is None else pd.DataFrame(source).copy()
        self._columns = set(self.frame)
        self._kept = np.ones(len(self.frame), bool)
        if source is not None:
            self._kept[list(getattr(model.data, "missing_row_idx", None) or [])] = False
        if self._kept.sum() != len(model.endog):
            raise cannot_reproduce("a model whose data frame has gained or lost rows since the fit", "Fit it again.")
        self.options: dict[str, Any] = {"family": family}
        outcome = self._outcome(FAMILIES[family].measure.offers)
        terms = list(self._array_terms() if source is None else self._formula_terms())
        right = " + ".join([*(term for term in terms if term != "1"), *self._offsets()]) or "1"
        self.formula = f"{outcome} ~ {right}" + ("" if "1" in terms else " - 1")
        self.options["covariance"], groups = covariance_of(fitted)
        if groups is not None:
            self.options["cluster"] = self._cluster_column(groups)
        weights = np.asarray(getattr(model, "freq_weights", 1))
        if (weights != 1).any():
            self.options |= {"weights": self._column("weight", weights), "weight_type": "frequency"}

    def _add(self, name: str, values: Any) -> str:
        """A new column from the fitted rows' values."""
        name = " ".join(name.replace("`", "'").split())
        while name.casefold() in (str(other).casefold() for other in self.frame):
            name += "_"
        column = pd.Series(values, index=np.flatnonzero(self._kept)).reindex(range(len(self.frame)))
        self.frame[name] = column.array
        return name

    def _column(self, name: str, values: Array) -> str:
        """The frame's column with these values, or else a new one."""
        for present, column in self.frame.select_dtypes("number").items():
            numbers = column.to_numpy(float, na_value=np.nan)[self._kept]
            if isinstance(present, str) and np.allclose(numbers, values, 1e-12, 0):
                return present
        return self._add(name, values)

    def _cluster_column(self, groups: Array) -> str:
        codes = pd.factorize(groups)[0]
        for name, column in self.frame.items():
            if isinstance(name, str) and np.array_equal(pd.factorize(column[self._kept].astype(str))[0], codes):
                return name
        return self._add("cluster", codes)

    def _offsets(self) -> Iterator[str]:
        if (offset := getattr(self._model, "offset", None)) is not None and np.any(offset):
            yield f"offset({spelled(self._column('log_exposure', offset))})"
        if (logged := getattr(self._model, "exposure", None)) is not None:
            yield f"offset(log({spelled(self._column('exposure', np.exp(logged)))}))"

    def _outcome(self, offers: frozenset[Capability]) -> str:
        model = self._model
        names = model.endog_names
        if Capability.CLASS_EQUATIONS in offers:
            classes = [str(name) for name in model._ynames_map.values()]
            if names in self._columns:
                self.options["baseline"] = str(level_text(self.frame[names][self._kept][model.endog == 0].iloc[0]))
                return spelled(names)
            self.options["baseline"] = classes[0]
            return spelled(self._add(str(names), pd.Categorical.from_codes(model.endog, classes)))
        if isinstance(names, list) and len(names) == 2:
            return self._two_columns(names)
        if Capability.EVENT_PROBABILITY in offers:
            if not np.isin(model.endog, (0, 1)).all():
                raise cannot_reproduce("an outcome of fractions", 'Use analyze with "cbind(events, failures) ~ x".')
            self.options["event"] = 1
        return self._number(str(names), model.endog)

    def _two_columns(self, names: list[str]) -> str:
        """statsmodels takes the first for the event, also where they are the levels of one category."""
        coded = CODED.fullmatch(names[0])
        if coded and coded["factor"] in self._columns:
            events = (str(level) for level in self.frame[coded["factor"]].unique() if coded["level"] in _names(level))
            self.options["event"] = next(events, coded["level"])
            return spelled(coded["factor"])
        trials = self._model.n_trials
        counts = np.round(self._model.endog * trials)
        return f"cbind({self._number(names[0], counts)}, {self._number(names[1], trials - counts)})"

    def _number(self, text: str, values: Array) -> str:
        try:
            return translated(parsed(text), self._columns)
        except UntranslatableError:
            return spelled(self._add(text, values))

    def _array_terms(self) -> Iterator[str]:
        for name, values in zip(self._model.exog_names, self._model.exog.T, strict=True):
            yield "1" if (values == 1).all() else spelled(self._add(str(name), values))

    def _formula_terms(self) -> Iterator[str]:
        columns = [[] if name == "Intercept" else _factors_of(name) for name in self._model.exog_names]
        levels: dict[str, list[re.Match[str]]] = defaultdict(list)
        plain = []
        for part in dict.fromkeys(part for parts in columns for part in parts):
            if coded := CODED.fullmatch(part):
                levels[coded["factor"]].append(coded)
            else:
                plain.append(part)
        ours: dict[str, str] = {}
        for factor, parts in levels.items():
            others = [*plain, *(other for other in levels if other != factor)]
            ours |= dict.fromkeys((part[0] for part in parts), self._category(factor, parts, others))
        for part in plain:
            ours[part] = self._numeric_factor(part, [*levels, *(other for other in plain if other != part)])
        yield from dict.fromkeys(":".join(ours[part] for part in parts) or "1" for parts in columns)

    def _numeric_factor(self, text: str, others: list[str]) -> str:
        """A function that we lack is taken by its values, unless the report would then hold its argument fixed."""
        try:
            return translated(parsed(text), self._columns)
        except UntranslatableError:
            inputs = columns_in(parsed(text), self._columns)
        names = self._model.exog_names
        if text not in names or any(inputs & columns_in(parsed(other), self._columns) for other in others):
            raise cannot_reproduce(f"the term {text}", "Write the model for analyze, in statreport's own formula.")
        return spelled(self._add(text, self._model.exog[:, names.index(text)]))

    def _category(self, text: str, coded: list[re.Match[str]], others: list[str]) -> str:
        node = parsed(text)
        if isinstance(node, ast.Call) and function_of(node) == "C":
            contrasts = [
                *node.args[1:2],
                *(word.value for word in node.keywords if word.arg in ("contrast", "contrasts")),
            ]
            if contrasts and not re.search("Treatment|contr.treatment", ast.unparse(contrasts[0])):
                raise cannot_reproduce(f"the contrasts of {text}", "Use treatment coding, which is the default.")
            node = node.args[0]
        try:
            ours, name = translated(node, self._columns), column_of(node)
        except UntranslatableError:
            name = self._computed_category(text, node, coded, others)
            ours = spelled(name)
        if name is None:
            condition = node.args[0] if isinstance(node, ast.Call) else node
            if not isinstance(condition, ast.Compare):
                return f"C({ours})"
            return f"I({translated(condition, self._columns)})"
        self.options.setdefault("categorical", []).append(name)
        treated = {part["level"] for part in coded if part["treated"]}
        references = [level for level in self.frame[name][self._kept].unique() if treated.isdisjoint(_names(level))]
        if treated and references:
            self.options.setdefault("reference", {})[name] = str(level_text(references[0]))
        return ours

    def _computed_category(self, text: str, node: ast.expr, coded: list[re.Match[str]], others: list[str]) -> str:
        """A new column for a term such as pd.cut(age, 3), with each row's level as the design's columns show it."""
        inputs = columns_in(node, self._columns)
        levels = _levels_of(self._model, text)
        if not levels or any(inputs & columns_in(parsed(other), self._columns) for other in others):
            remedy = "Make a category a column first. For a curve, use analyze with rcs() or poly()."
            raise cannot_reproduce(f"the term {text}", remedy)
        place_of = {name: place for place, level in enumerate(levels) for name in _names(level)}
        places = {part[0]: place_of.get(part["level"], -1) for part in coded}
        reference = min(set(range(len(levels))) - set(places.values()), default=0)
        codes = np.full(len(self._model.exog), reference)
        for name, values in zip(self._model.exog_names, self._model.exog.T, strict=True):
            for part in places.keys() & _factors_of(name):
                codes[values != 0] = places[part]
        name = f"{inputs.pop()} group" if len(inputs) == 1 else text
        return self._add(name, pd.Categorical.from_codes(codes, levels))


def _names(level: object) -> set[str]:
    """The ways in which patsy and formulaic write a level in a column's name."""
    return {str(level)} if isinstance(level, str) else {str(level), repr(level)}


def _levels_of(model: Any, factor: str) -> list[Any]:
    """The levels that patsy or formulaic found; none if the factor is no category."""
    design = getattr(model.data, "model_spec", None) or model.data.design_info
    if hasattr(design, "factor_infos"):
        infos = {key.name(): info for key, info in design.factor_infos.items()}
        return list(infos[factor].categories or ()) if factor in infos else []
    return list(design.encoder_state.get(factor, (None, {}))[1].get("categories", ()))


def _factors_of(column: str) -> list[str]:
    """Split at the colons that are outside all brackets."""
    parts = [""]
    depth = 0
    for character in column:
        depth += (character in "([") - (character in ")]")
        if character == ":" and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return parts
