"""A manager's report with the author's own text and exhibits, against pandas."""

import numpy as np
import pandas as pd
from support import markdown, mentions, refusal

import statreport as sr

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def test_the_page_and_the_text_tell_what_was_observed(tmp_path):
    random = np.random.default_rng(0)
    day, rush = np.repeat(range(7), [80] + [320] * 6), random.random(2000) < 0.5
    wait = 20 + day + rush * (4 + 8 * (day == 5)) + random.normal(size=2000)
    frame = pd.DataFrame({"day": np.array(DAYS)[day], "rush": rush, "wait": wait, "late": wait > 27})
    (tmp_path / "text.md").write_text(
        '# Conclusions\n\n{{ mean("wait", where="day=Friday") }}; {{ share("late") }}; {{ number("models/1/n") }}'
        '\n\n{{ table("drivers") }}'
    )
    figures = [{"name": "waits", "describe": ["wait"]}, {"name": "gains", "show": "gains", "place": "supplement"}]
    options = {"style": "plain", "bootstrap": 0, "text": str(tmp_path / "text.md"), "figures": figures}
    result = sr.analyze("wait ~ day + rush", frame, **options)
    page, _, supplement = markdown(result, tmp_path).partition("# Supplement")
    mentions(page, *(f"| {name} |" for name in DAYS), "against Monday", "The pattern depends on")
    mentions(page, f"{wait[day == 4].mean():.1f}; {frame['late'].mean():.0%}; 2,000")
    assert "Picking out" not in page and "Gaps in the" not in supplement
    bins = result._results.observed["waits"].variables[0].histogram
    assert np.allclose(bins.shares, np.histogram(wait, bins.edges)[0] / 2000)


def test_wrong_placeholders_are_named_before_the_data_are_read(tmp_path):
    (tmp_path / "text.md").write_text('{{ effect("z") }} {{ figure("nothing") }} {{ mean("y", where="x") }}')
    told = refusal(sr.analyze, "y ~ x", tmp_path / "absent.csv", text=str(tmp_path / "text.md"))
    mentions(told, 'no predictor "z"', 'no figure "nothing"', "where gives")
