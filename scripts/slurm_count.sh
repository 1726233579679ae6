#!/usr/bin/env bash
# Counts a board on a Slurm cluster: a job array with a task for each shard, then a job that merges.
# Usage: scripts/slurm_count.sh FOLDER SHARDS BOARD [SBATCH_OPTION...]
#        scripts/slurm_count.sh q24 64 24 --cpus-per-task=8 --mem-per-cpu=300M --time=4:00:00
#
# FOLDER must be shared by the nodes. It gets the checkpoints, the logs and, at the end, total.txt.
# A requeued task resumes its checkpoint, and so does submitting the same command again.
# SHARDS must be below the cluster's MaxArraySize. A --dependency delays the whole count.
# NQUEENS is the program, at a path that every node has. Prints the ids of the two jobs.
set -euo pipefail

if [ $# -lt 3 ]; then
    sed -n '2,9s/^# \{0,1\}//p' "$0" >&2
    exit 2
fi
folder=$1
shards=$2 board=$3
shift 3
NQUEENS=$(realpath "$(command -v "${NQUEENS:-$(dirname "$0")/../nqueens}")")
"$NQUEENS" check "$board" --quiet > /dev/null || [ $? -eq 1 ]

refuse() { echo "slurm_count.sh: $*" >&2; exit 2; }
[[ $shards =~ ^[1-9][0-9]{0,8}$ ]] || refuse "SHARDS must be a number from 1"
for option in "$@"; do
    case $option in
        -a* | --ar*) refuse "$option: the array is the shards; \`scontrol update ArrayTaskThrottle\` limits it" ;;
    esac
done
unset SBATCH_ARRAY_INX
most=$(scontrol show config | awk '$1 == "MaxArraySize" { print $3 - 1 }')
[ -z "$most" ] || [ "$shards" -le "$most" ] || refuse "this cluster's MaxArraySize allows $most shards"

mkdir -p "$folder"
cd "$folder"
# Finished shards of another count would be merged, and give that count's total.
count="board $board, $shards shards"
[ ! -e count.txt ] || [ "$(cat count.txt)" = "$count" ] || refuse "$folder holds another count: $(cat count.txt)"
rm -f total.txt
echo "$count" > count.txt

# The job scripts carry their settings as text. In the environment, a user's --export=NONE or --export=NAME
# would drop them.
quoted() { printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"; }
settings="program=$(quoted "$NQUEENS") board=$(quoted "$board") shards=$shards"
submit() { { printf '#!/bin/sh\n%s\n' "$settings"; cat; } | sbatch "$@"; }

# sbatch takes the last value of a repeated option, so the options that the count depends on follow the user's.
array=$(submit --job-name=nqueens --export=ALL --requeue --open-mode=append --output=shard-%a.log "$@" \
    --parsable --array="1-$shards" << 'TASK'
exec "$program" count "$board" --threads "${SLURM_CPUS_ON_NODE:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/$shards" --checkpoint "shard-$SLURM_ARRAY_TASK_ID.part"
TASK
)
# The merge runs even if a task failed (afterany), so that merge.log names the unfinished shards.
merge=$(submit --job-name=nqueens-merge --export=ALL --output=merge.log "$@" \
    --parsable --dependency="afterany:${array%%;*}" << 'MERGE'
# This counts nothing. It exits with 2 if the first checkpoint belongs to another count.
"$program" count "$board" --shard "1/$shards" --checkpoint shard-1.part --timeout 0s --quiet
[ $? -ne 2 ] && total=$("$program" merge shard-*.part) && echo "$total" > total.txt
MERGE
)
echo "${array%%;*} ${merge%%;*}"
