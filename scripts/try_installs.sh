#!/usr/bin/env bash
# Installs a wheel, and the last commit by its git URL, outside the checkout. Each must run the demo, a Cox study
# with imputation and a mixed model with a composed table, which shows that it holds the templates and the example.
set -euo pipefail
tools=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
root=$PWD
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT

"$tools/pip" wheel --quiet --no-deps --wheel-dir "$place" .
sources=("$place"/statreport-*.whl)
if git rev-parse --quiet --verify HEAD >/dev/null 2>&1; then
    sources+=("git+file://$root")
fi

"$tools/python" -m venv "$place/venv"
PATH=$place/venv/bin:$PATH
for source in "${sources[@]}"; do
    cd "$(mktemp -d -p "$place")"
    pip install --quiet "$source"
    statreport demo --format docx --format tex
    statreport verify statreport-demo
    # Every tenth patient loses their age.
    awk -F, -v OFS=, 'NR % 10 == 0 { $4 = "" } 1' "$root/reports/colon/colon.csv" >colon.csv
    statreport report colon.csv "Surv(years, died) ~ treatment + age + nodes" --impute 5 -o cox
    grep -q '"sets": 5' cox/results.json
    cp "$root/reports/beat-the-blues/beat-the-blues.csv" "$root/scripts/mixed-study.toml" .
    statreport run mixed-study.toml --format md --format docx -o mixed
    grep -A8 'Table .* Two mixed models' mixed/report.md | grep 'Intraclass correlation.*| 0\.' >/dev/null
    pip uninstall --quiet --yes statreport
done
