"""What makes a study of a model: further outcomes, columns on their own rows, the author's questions and exhibits."""

import re

from sweep import columns
from sweep.families import FAMILIES, quoted


def with_analyses(dice, frame, predictors, formula, options):
    """The frame, with any further outcome's columns; and the options to add."""
    words = set(re.findall(r"`([^`]+)`", formula)) | set(re.findall(r"\w+", formula.partition("~")[2]))
    used = predictors[[name for name in predictors if name in words]]
    if used.columns.empty:
        return frame, {}
    chosen = {"name": "Main"}
    if dice.chance(0.4) and used.notna().all().any() and options.get("design") != "case-control":
        frame, chosen["outcomes"] = _outcomes(dice, frame, used, options)
    if dice.chance(0.4):
        chosen["models"] = [*options.get("models", []), _column(dice, used, options)]
        chosen["same_rows"] = dice.chance(0.7)
    shrinks = any(entry.get("penalty") not in (None, "firth") for entry in (options, *options.get("models", ())))
    if not shrinks and options.get("design") != "case-control" and "strata(" not in formula:
        chosen |= _questions(dice, used)
    return frame, chosen | _exhibits(dice, used, options | chosen)


def _outcomes(dice, frame, used, options):
    entries = []
    right = " + ".join(map(quoted, dict.fromkeys([options.get("exposure", used.columns[0]), used.columns[0]])))
    for number in range(1, dice.pick([2, 3])):
        family = dice.pick(["linear", "logit", "poisson", "ordinal", "cox", "multinomial"])
        outcome = FAMILIES[family].generate(dice, used.dropna(axis=1))
        names = {name: f"{name}_{number}" for name in outcome.columns}

        def renamed(text, names=names):
            return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)

        frame = frame.assign(**{names[name]: values for name, values in outcome.columns.items()})
        formula = f"{renamed(outcome.text)} ~ {' + '.join([right, *map(renamed, outcome.terms)])}"
        entry = {"name": f"Outcome {number}", "formula": formula}
        for key, value in outcome.options.items():
            if key == "levels":
                value = {names[name]: order for name, order in value.items()}
            entry[key] = renamed(value) if key == "competing" else value
        entries.append(entry | {"family": family, "role": dice.pick(["secondary", "secondary", "harm"])})
    return frame, entries


def _column(dice, used, options):
    column = used[dice.pick(used)]
    if options.get("impute") and dice.chance(0.5):
        return {"name": "Complete", "impute": 0}
    if columns.is_measurement(column):
        name = quoted(column.name)
        return {"name": "Upper part", "select": f"{name} > {column.quantile(0.2):.6g} and not missing({name})"}
    return {"name": "Other errors", "covariance": "hc0" if options.get("covariance") == "hc1" else "hc1"}


def _sides(column):
    if columns.is_measurement(column):
        return [float(column.quantile(share)) for share in (0.25, 0.75)]
    return column.value_counts().index[:2].tolist()


def _is_grouping(column):
    return column.dtype.kind not in "iuf" and 2 <= column.nunique() <= 6


def _questions(dice, used):
    chosen = {}
    groups = [name for name in used if _is_grouping(used[name])]
    if dice.chance(0.4):
        chosen |= {"tests": {"Together": dice.some(used, 2)}, "joint_test": dice.pick(["auto", "wald"])}
    name = dice.pick(used)
    if dice.chance(0.5) and len(sides := _sides(used[name])) == 2:
        contrast = {"name": "Planned", "compare": {name: sides}, "scale": dice.pick(["difference"] * 3 + ["ratio"])}
        others = [group for group in groups if group != name]
        if dice.chance(0.3):
            contrast["at"] = "means"
        elif others and dice.chance(0.4):
            contrast["by"] = [dice.pick(others)]
        chosen["contrasts"] = [contrast]
    if groups and dice.chance(0.4):
        chosen["pairwise"] = [dice.pick(groups)]
    return chosen


def _exhibits(dice, used, options):
    tables, figures = [], []
    numbers = [name for name in used if columns.is_measurement(used[name]) and used[name].nunique() > 12]
    groups = [name for name in used if _is_grouping(used[name])]
    by = {"by": [dice.pick(groups)]} if groups and dice.chance(0.6) else {}
    if dice.chance(0.5):
        asked = [*options.get("tests", ()), *(contrast["name"] for contrast in options.get("contrasts", ()))]
        rows = [dice.pick(used), {"label": "Adjusted", "has": [dice.pick(used)]}, *asked, "n"]
        tables.append({"name": "composed", "rows": rows, "cells": dice.pick(["interval", "error"])})
    if dice.chance(0.2):
        figures.append({"name": "chosen-effects", "rows": [dice.pick(used)]})
    if described := [name for name in dice.some(used, 3) if name not in by.get("by", ())] * dice.chance(0.4):
        exhibits, described = dice.pick([(tables, described), (figures, described[:1])])
        exhibits.append({"name": "seen", "describe": described, **by})
    if len(numbers) > 1 and dice.chance(0.3):
        dice.pick([tables, figures]).append({"name": "correlations", "correlate": numbers})
    if len(numbers) > 1 and dice.chance(0.3):
        figures.append({"name": "cloud", "scatter": dice.some(numbers, 2), **by})
    return {key: value for key, value in {"tables": tables, "figures": figures}.items() if value}
