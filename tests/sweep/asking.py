"""Counts the studies of real tables that are refused before anything is fitted, and lists those that are new."""

import argparse
import json
import re
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import chdir
from itertools import count, islice
from pathlib import Path

import statreport as sr
from sweep import studies, tables, trial


class FittingError(Exception):
    """Ends a study that got past its questions."""


def parse(arguments):
    parser = argparse.ArgumentParser(prog="python -m sweep.asking", description=__doc__)
    parser.add_argument("record", type=Path, help="the JSON file to keep each study's refusal in")
    parser.add_argument("--against", type=Path, metavar="FILE", help="another version's record, to compare with")
    parser.add_argument("--count", type=int, default=1000, help="how many studies (default: 1000)")
    parser.add_argument("--seed", type=int, default=studies.SEED)
    return parser.parse_args(arguments)


def refusal_of(study):
    """None if the fitting begins."""

    def stop_at_fitting(stage, done, total):
        if "Fitting" in stage:
            raise FittingError

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        try:
            sr.analyze(study.formula, trial.laid_out(study), workers=1, progress=stop_at_fitting, **study.options)
        except sr.StatReportError as refusal:
            return str(refusal)
        except FittingError:
            return None
        except Exception:
            return f"Crashed: {traceback.format_exc(limit=-4)}"
    return None


def kind_of(refusal, columns):
    """Its first words, without the study's own names and numbers."""
    words = re.findall(r"(?<![\w.])[A-Za-z]+(?![\w.])", re.sub(r'"[^"]*"|\([^)]*\)', "", refusal))
    return " ".join(islice((word for word in words if word not in columns), 6))


def main(arguments=None):
    settings = parse(arguments)
    earlier = json.loads(settings.against.read_text(encoding="utf-8")) if settings.against else {}
    refusals = {}
    kinds = Counter()
    for number in islice(filter(studies.uses_real_table, count()), settings.count):
        study = tables.with_unused_columns(studies.study(number, settings.seed))
        refusal = refusals[str(number)] = refusal_of(study)
        if refusal and settings.against and not earlier[str(number)]:
            kinds[kind_of(refusal, study.frame.columns)] += 1
            print(f"Study {number}: {study.description()}\n{refusal}\n", flush=True)
    settings.record.write_text(json.dumps(refusals, indent=1), encoding="utf-8")
    for kind, times in kinds.most_common():
        print(f"{times / len(refusals):6.1%}  {kind} ...")
    refused = sum(map(bool, refusals.values()))
    print(f"{refused:,} of {len(refusals):,} refused" + (f", {kinds.total():,} newly." if settings.against else "."))
    return int(any(refusal.startswith("Crashed") for refusal in filter(None, refusals.values())))


if __name__ == "__main__":
    sys.exit(main())
