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
    mentions(page, *(f"| {name} |" for name in DAYS), "vs Monday", "The pattern depends on")
    mentions(page, f"{wait[day == 4].mean():.1f}; {frame['late'].mean():.0%}; 2,000")
    assert "Picking out" not in page and "Gaps in the" not in supplement
    bins = result._results.observed["waits"].variables[0].histogram
    assert np.allclose(bins.shares, np.histogram(wait, bins.edges)[0] / 2000)


def test_wrong_placeholders_are_named_before_the_data_are_read(tmp_path):
    (tmp_path / "text.md").write_text('{{ effect("z") }} {{ figure("nothing") }} {{ mean("y", where="x") }}')
    told = refusal(sr.analyze, "y ~ x", tmp_path / "absent.csv", text=str(tmp_path / "text.md"))
    mentions(told, 'no predictor "z"', 'no figure "nothing"', "where gives")


def test_a_logged_outcome_is_told_in_percent_and_for_each_step(tmp_path):
    random = np.random.default_rng(1)
    speed, own, large = random.uniform(20, 100, 600), random.random(600) < 0.5, random.random(600) < 0.5
    logged = 7 + 0.004 * speed - own * (0.1 + 0.3 * large) + random.normal(0, 0.05, 600)
    frame = pd.DataFrame({"price": np.exp(logged), "speed": speed, "brand": np.where(own, "Own", "Other")})
    frame["size"] = np.where(large, "Large", "Small")
    slope = 10 * np.linalg.lstsq(np.column_stack([np.ones(600), speed, own, large]), logged, rcond=None)[0][1]
    percent = f"{100 * np.expm1(slope):.1f}"
    (tmp_path / "text.md").write_text(
        '# Conclusions\n\nUp {{ effect("speed") }}, or {{ effect("speed", scale="log", digits=4, interval=false) }}.'
    )
    rows = ["brand", "speed"]
    options = {"style": "plain", "bootstrap": 0, "text": str(tmp_path / "text.md"), "per": {"speed": 10}}
    options |= {"exposure": "brand", "subgroups": ["size"], "labels": {"speed": "Speed, MHz"}}
    options |= {"tables": [{"name": "steps", "rows": rows}], "figures": [{"name": "chart", "rows": rows}]}
    page = markdown(sr.analyze("log(price) ~ brand + speed + size", frame, **options), tmp_path).split("# Supplement")[
        0
    ]
    mentions(page, f"about {percent}% higher for each extra 10 MHz", f"Up {percent}% (likely range", f"or {slope:.4f}.")
    mentions(page, f"(per 10 MHz): {percent} (", "Own against Other", "That estimate varies with size")
    mentions(page, f"the figures were {np.exp(logged[own & ~large].mean()):,.0f} and", "95 times in 100")
    assert "95 times in 100" in next(line for line in page.splitlines() if "likely range" in line and "Up " not in line)
    assert not any(words in page for words in ("regardless", "% CI", "HC3", "geometric", "log price"))


def test_a_tiny_group_does_not_set_the_axis():
    frame = pd.DataFrame({"month": [*np.repeat([1, 2, 3], 50), 4, 4], "price": [*np.linspace(90, 110, 150), 70, 130]})
    result = sr.analyze(None, frame, figures=[{"name": "monthly", "describe": ["price"], "by": ["month"]}])
    low, high = result.figure("monthly").axes[0].get_ylim()
    assert 85 < low < 93 and 107 < high < 115


def test_a_total_of_counts_has_no_reversed_item():
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.multinomial(3, [0.2] * 5, 400)[:, :4], columns=list("abcd"))
    frame["y"] = random.normal(size=400)
    stored = sr.analyze("y ~ items", frame, derive={"items": "a + b + c + d"}, bootstrap=0).to_dict()
    assert not stored["scales"] and "opposed-items" not in str(stored)


def test_gains_by_tenth_and_the_size_of_a_rare_group(tmp_path):
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"x": random.normal(size=2000), "boat": np.arange(2000) % 1000 < 30})
    frame["y"] = random.random(2000) < 1 / (1 + np.exp(2 - frame["x"] - 3 * frame["boat"]))
    new = frame[1000:].assign(boat=False)  # so x alone ranks them
    new.to_csv(tmp_path / "new.csv", index=False)
    options = {"tables": [{"name": "gains", "show": "gains"}], "validation": {"data": str(tmp_path / "new.csv")}}
    result = sr.analyze("y ~ x + boat", frame[:1000], style="plain", bootstrap=0, unit="customers", **options)
    page = markdown(result, tmp_path).partition("# Supplement")[0]
    events = new.sort_values("x", ascending=False)["y"].to_numpy().reshape(10, 100).sum(axis=1)
    lift, found = 10 * events[1] / events.sum(), events[:2].sum() / events.sum()
    mentions(page, f"| 2 | {events[1]}% | {lift:.2f} | {found:.0%} | {5 * found:.2f} |", "rests on only 30 customers")
    mentions(page, "would find 20% (Figure 1)")
    options = {"tables": options["tables"], "subgroups": ["high"], "style": "plain", "bootstrap": 0}
    page = markdown(sr.analyze("x ~ boat + y", frame.assign(high=frame.index > 999), **options), tmp_path)
    mentions(page, "With all higher tenths", "rests on only 60 ")
