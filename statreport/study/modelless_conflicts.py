"""What a study without a formula cannot have."""

from collections.abc import Iterator

from statreport.errors import listed, shortened
from statreport.study.options import Study

NEEDING_NO_MODEL = frozenset(
    {
        *(
            "data",
            "title",
            "authors",
            "source",
            "population",
            "text",
            "sections",
            "style",
            "templates",
            "tables",
            "figures",
        ),
        *("derive", "long", "codebook", "categorical", "as_is", "levels", "labels", "phrases"),
        *("unit", "row_unit", "select"),
        *("exclude", "exposure", "design", "table1", "weights", "weight_type", "cluster", "strata", "keep_levels"),
        *("confidence", "missing_values", "encoding", "separator", "decimal", "century", "sheet"),
    }
)
REMEDY = 'Give one, such as "y ~ x"'
NO_FORMULA = f"formula is missing. {REMEDY}."


def conflicts_without_model(study: Study) -> Iterator[str]:
    if needing := [name for name in study.choices() if name not in NEEDING_NO_MODEL]:
        needs, them = ("needs", "it") if len(needing) == 1 else ("need", "them")
        yield (
            f"formula is missing, and {listed(needing, 20)} {needs} a model. {REMEDY}; or to describe the data alone, "
            f"leave {them} out."
        )
    if study.style == "plain":
        yield f'style = "plain" needs a model, and there is no formula. {REMEDY}.'
    for noun, exhibits in (("table", study.tables), ("figure", study.figures)):
        for exhibit in exhibits:
            if kind := "rows" if exhibit.rows else "show" if exhibit.show else None:
                yield f'{noun} "{shortened(exhibit.name)}": {kind} needs a model, and there is no formula. {REMEDY}.'
