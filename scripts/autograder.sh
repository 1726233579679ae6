#!/usr/bin/env bash
# Packs the program as an autograder for Gradescope. Options of `nqueens grade` may follow the zip's name.
# Usage: scripts/autograder.sh OUT.zip [OPTION...]
#
# NQUEENS is the program to pack (./nqueens). In the zip, AUTOGRADER_ROOT stands in for /autograder.
set -euo pipefail

give_up() { echo "autograder.sh: $*" >&2; exit 2; }
[[ $# -gt 0 && $1 != -* ]] || give_up "usage: scripts/autograder.sh OUT.zip [OPTION...]"
program=${NQUEENS:-$(cd "$(dirname "$0")/.." && pwd)/nqueens}
[ -x "$program" ] || give_up "$program is missing; run make first"
[ "$(uname -sm)" = "Linux x86_64" ] || give_up "Gradescope runs Linux on x86-64, so build and pack the program there"
command -v python3 > /dev/null || give_up "python3 is needed, to write the zip"
zip=$(realpath -- "$1")
shift

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/source" "$folder/submission" "$folder/results"
cp -- "$program" "$folder/source/nqueens"

options=()
while [ $# -gt 0 ]; do
    case $1 in
        --) options+=("$@"); break ;;
        --boards=*) set -- --boards "${1#*=}" "${@:2}" ;;
        --boards)
            cp -- "${2:?--boards needs a file}" "$folder/source/boards"
            options+=(--boards boards)
            shift 2
            ;;
        *) options+=("$1"); shift ;;
    esac
done

cat > "$folder/source/setup.sh" << 'END'
#!/usr/bin/env bash
set -eu
for tool in make g++ python3; do
    command -v "$tool" > /dev/null || { apt-get update && apt-get install -y make g++ python3; }
done
END

{
    cat << 'END'
#!/usr/bin/env bash
set -u
root=$(cd "${AUTOGRADER_ROOT:-/autograder}" && pwd) && mkdir -p "$root/results" && cd "$root/source" || exit
chmod +x nqueens
END
    echo "./nqueens grade \"\$root/submission\" --gradescope \"\$root/results/results.json\" ${options[*]@Q}"
    echo '# Status 1 is a score below 10, and no failure of the autograder.'
    echo '[ $? -le 1 ]'
} > "$folder/source/run_autograder"
chmod +x "$folder/source/setup.sh" "$folder/source/run_autograder"

# A wrong option should fail now, and not for the first student.
AUTOGRADER_ROOT=$folder "$folder/source/run_autograder" > /dev/null 2> "$folder/errors" || give_up "$(cat "$folder/errors")"
(cd "$folder/source" && python3 -m zipfile --create "$zip" ./*)
