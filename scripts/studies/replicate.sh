#!/usr/bin/env bash
# Runs the two papers' studies into a folder, at low priority. Run it again to resume.
# Usage: scripts/studies/replicate.sh FOLDER [more flags for wekalr replicate]
set -euo pipefail
out=$1
shift
run() { nice -n 19 wekalr replicate "$@" "${flags[@]}"; }
flags=("$@")

run lr2mc --out "$out/lr2mc" --learners j48
run selection --out "$out/selection"
run synthetic --out "$out/synthetic" --learners j48
run lr2mc --out "$out/lr2mc"
run synthetic --out "$out/synthetic" --max-rows 2000
run synthetic --out "$out/synthetic" --repeats 20
