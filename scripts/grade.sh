#!/usr/bin/env bash
# Times and grades a program of the form PROGRAM INPUT OUTPUT on testdata/grading.txt.
# Usage: scripts/grade.sh [PROGRAM [ARGUMENT...]]    (./nqueens by default)
#
#   10  every answer is right, in time
#    8  too slow, but right in time without size 11
#    6  right on the boards with one queen
#    5  right on those whose one queen is in column 1
#    0  otherwise
#
# Exits with 0 for a 10, 1 for any other score, and 2 if it could not grade.
# GRADE_SECONDS is the limit for each run (120), and NQUEENS the program that checks the answers.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
checker=${NQUEENS:-$root/nqueens}
limit=${GRADE_SECONDS:-120}
[ $# -gt 0 ] || set -- "$checker"
if [ -f "$1" ] && [[ $1 != */* ]]; then set -- "./$1" "${@:2}"; fi
program=("$@")

give_up() { echo "grade.sh: $*" >&2; exit 2; }
command -v "$checker" > /dev/null || give_up "$checker is missing; run make first"
command -v "$1" > /dev/null || give_up "$1 is not a program that can be run"
timeout=$(command -v timeout || command -v gtimeout) || give_up "it needs timeout, from GNU coreutils"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# In memory, where no submission can change them.
boards=$(< "$root/testdata/grading.txt")

# timeout gives the program a process group of its own, which Ctrl-C does not reach.
running=
stop() {
    [ -z "$running" ] || kill -KILL -- "-$running" "$running" 2> /dev/null || true
    rm -rf "$scratch"
    trap - "$1"
    kill -"$1" $$
}
trap 'stop INT' INT
trap 'stop TERM' TERM

# attempt TITLE FILTER: runs the program on the boards that pass an awk filter, and sets `verdict`.
attempt() {
    local folder status=0 seconds TIMEFORMAT=%R
    folder=$(mktemp -d "$scratch/run.XXXXXX")
    awk "$2" <<< "$boards" > "$folder/input.txt"
    { time {
        "$timeout" --kill-after=2 "$limit" "${program[@]}" "$folder/input.txt" "$folder/output.txt" \
            < /dev/null > /dev/null 2>&1 &
        running=$!
        wait "$running" || status=$?
    }; } 2> "$folder/time"
    running=
    seconds=$(tail -n 1 "$folder/time" | tr , .)
    : > "$folder/report"
    if awk -v took="$seconds" -v limit="$limit" 'BEGIN { exit !(took + 0 >= limit + 0) }'; then
        verdict="too slow"
    elif [ "$status" -ne 0 ]; then
        verdict="crashed with status $status"
    elif [ ! -f "$folder/output.txt" ]; then
        verdict="wrote no output"
    # The boards are cut afresh, in case the program changed its input.
    elif awk "$2" <<< "$boards" |
        "$checker" check -i - --answers "$folder/output.txt" > "$folder/report" 2>&1; then
        verdict=right
    else
        verdict=wrong
    fi
    echo "$1: $verdict, $seconds s"
    [ "$verdict" = right ] || sed "s|$folder/||; s/^/    /" "$folder/report" | tail -n 6
    [ "$verdict" = right ]
}

# shellcheck disable=SC2016 # The dollars are awk's.
if attempt "all 50 boards" 1; then
    score=10
elif [ "$verdict" = "too slow" ] && attempt "sizes up to 10" '$1 <= 10'; then
    score=8
elif attempt "one queen" 'NF == 3'; then
    score=6
elif attempt "one queen, in column 1" 'NF == 3 && $2 == 1'; then
    score=5
else
    score=0
fi
echo "score: $score"
[ "$score" -eq 10 ]
