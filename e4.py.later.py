from ed import *

R(
    "tests/sweep/studies.py",
    *(
        '    "adoption": 0.1,\n',
        '    "adoption": 0.1,\n    "two-way": 0.06,\n',
        "Only a linear model without",
        "Only a linear or Poisson model without",
        'absorbing = name == "linear" and',
        'absorbing = name in ("linear", "poisson") and',
        '    if "exit_time" in frame and',
        '    crossable = not {"penalty", "strata", "correlation", "propensity", "mediator"} & chosen.keys()\n    if crossable and not any("|" in part.partition(")")[0] for part in formula.split("(")[1:]):\n        if Dice(seed, number, 27).chance(chances["two-way"]):\n            frame, chosen = panels.with_two_way_clusters(dice, frame, chosen)\n    if "exit_time" in frame and',
        '    if crossable and not any("|" in part.partition(")")[0] for part in formula.split("(")[1:]):\n        if Dice(seed, number, 27).chance(chances["two-way"]):\n            frame,',
        '    if crossable and "school" not in frame and Dice(seed, number, 27).chance(chances["two-way"]):\n        frame,',
    ),
)
go()
