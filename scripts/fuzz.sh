#!/usr/bin/env bash
# Fuzzes each reader and the checkpoint loader.
# Usage: scripts/fuzz.sh [SECONDS [TARGET...]]    (300 seconds for each target by default)
# Needs cargo-fuzz. The crate has no unsafe code, so no sanitizer is used and stable Rust will do.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-300}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(lines grid json csplib rows fen answers table recognised replies checkpoint)

seed() {
    case $1 in
        lines) printf 'n,col,row\n8,4,4,,\r\n11 (4, 4) 6.0 03 # note\n'; head -8 testdata/grading.txt ;;
        grid) printf '2 Queens Solutions\n####\n*,-,\n-,x,\n\nQ..\n...\n.Q_\n' ;;
        json) printf '{"n": 8, "queens": [[4, 4]],\n "blocked": [[1, 1.0]]}\n{"line":1,"n":4,"status":"unsolvable"}\n' ;;
        csplib) printf 'language E\nletting n = 4\ninit = [[0, 1]]\nblocks be [[1,2],]\nnumdiags = 1\ndiags = [[1, 0]]\n' ;;
        rows) printf '2 0 0 0\n[2, None, 1]\n24.3\n' ;;
        fen) printf '4/4/Q3/4 w - - 0 1\n1q/2\n' ;;
        answers) printf '1 2 2 4 3 1 4 3 \nNo solution\nUnknown\nInvalid Input\n' ;;
        table) printf 'N,row1,col1,note,queens,blocked\n7,4,2,1,"a,\nb"\n8,5,,\n' ;;
        recognised) printf 'Title\n  a b\n+---+\n2 |Q| |\n1 |x|.|\n\n[["Q.",".."],[[0,1],[0,0]]]\n' ;;
        replies) printf '[1, 3, 0, 2]\n\n.Q\n..\n\nNo Solution\n{"id": "b", "answer": "a1"}\n[\n 1,\n 2\n]\n"<think>x</think><answer>\\\\boxed{\\\\text{1}} Final answer: 2</answer>"\n' ;;
        checkpoint) printf 'nqueens-checkpoint 1\nboard {}\nwork a units 90 shard 2/3\ndone 0-4,7-7 tally 12' ;;
    esac
}

mkdir -p target/fuzz
cp scripts/fuzz/manifest.toml target/fuzz/Cargo.toml
for target in "${targets[@]}"; do
    mkdir -p "target/fuzz/corpus/$target"
    seed "$target" > "target/fuzz/corpus/$target/seed"
    awk -F ' => ' -v folder="target/fuzz/corpus/$target/" \
        '!/^#/ { gsub(/\\n/, "\n", $2); print $2 > (folder NR); close(folder NR) }' testdata/spellings.txt
    RAYON_NUM_THREADS=1 cargo fuzz run --fuzz-dir target/fuzz --sanitizer none "$target" -- -max_total_time="$seconds" -max_len=1024 ||
        status=1
done
exit "${status:-0}"
