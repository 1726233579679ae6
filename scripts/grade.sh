#!/usr/bin/env bash
# Times and grades a program of the form PROGRAM INPUT OUTPUT on testdata/grading.txt.
# `nqueens grade` does this for a whole class, on secret boards.
# Usage: scripts/grade.sh [PROGRAM [ARGUMENT...]]    (./nqueens by default)
#
#   10  every answer is right, in time
#    8  too slow, but right in time on sizes 4 to 10
#    6  right on the boards with one queen
#    5  right on those whose one queen is in column 1
#    0  otherwise
#
# Exits with 0 for a 10, 1 for any other score, and 2 if it could not grade.
# GRADE_SECONDS is the limit for each run (120), and NQUEENS the program that checks the answers.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
checker=${NQUEENS:-$root/nqueens}
[ $# -gt 0 ] || set -- "$checker"
if [ -f "$1" ] && [[ $1 != */* ]]; then set -- "./$1" "${@:2}"; fi

give_up() { echo "grade.sh: $*" >&2; exit 2; }
command -v "$checker" > /dev/null || give_up "$checker is missing; run make first"
program=$(type -P -- "$1") || give_up "$1 is not a program that can be run"
[[ $program != -* ]] || program=./$program

exec "$checker" grade --steps --quiet --boards "$root/testdata/grading.txt" --timeout "${GRADE_SECONDS:-120}" \
    "$program" -- "${@:2}"
