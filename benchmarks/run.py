"""Print every speed and memory ratio as a Markdown table. Name some benchmarks to run those alone."""

import sys
import warnings

import absorbed_counts
import absorbed_effects
import analysis
import generalised_mixed_models
import imputing
import linear_mixed
import matching
import other_families
import partitions
import reading
import rerunning
import resampling
import single_fits
import subdistribution
import survival
import tuning
import two_stages
import whole_report
import whole_study
from threadpoolctl import threadpool_limits

BENCHMARKS = {
    "bootstrap": resampling.run,
    "families": other_families.run,
    "analysis": analysis.run,
    "cliffs": analysis.cliffs,
    "reading": reading.run,
    "imputation": imputing.run,
    "fits": single_fits.run,
    "cox": survival.run,
    "fine-gray": subdistribution.run,
    "absorbed": absorbed_effects.run,
    "absorbed-poisson": absorbed_counts.run,
    "instruments": two_stages.run,
    "lmm": linear_mixed.run,
    "lmm-optima": linear_mixed.optima,
    "glmm": generalised_mixed_models.run,
    "glmm-optima": generalised_mixed_models.hard_fits,
    "matching": matching.run,
    "tuning": tuning.run,
    "rerun": rerunning.run,
    "studies": whole_study.run,
    "strata": whole_study.strata,
    "start": whole_report.cold_start,
    "partitions": partitions.run,
    "growth": whole_report.growth,
}


def main():
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        raise SystemExit(f"Unknown benchmark {unknown}. Choose from {', '.join(BENCHMARKS)}.")
    warnings.simplefilter("ignore")
    print("| work | against | statreport | the other | ratio | target |\n|---|---|--:|--:|--:|---|")
    with threadpool_limits(1):
        for name in sys.argv[1:] or BENCHMARKS:
            for ratio in BENCHMARKS[name]():
                print(ratio, flush=True)


if __name__ == "__main__":
    main()
