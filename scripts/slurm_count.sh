#!/usr/bin/env bash
# Counts a board on a Slurm cluster: a job array with a task for each shard, then a job that merges.
# Usage: scripts/slurm_count.sh FOLDER SHARDS BOARD [SBATCH_OPTION...]
#        scripts/slurm_count.sh q24 64 24 --cpus-per-task=8 --mem-per-cpu=300M --time=4:00:00
#
# FOLDER must be shared by the nodes. It gets the checkpoints, the logs and, at the end, total.txt.
# A requeued task resumes its checkpoint, and so does submitting the same command again.
# SHARDS must be below the cluster's MaxArraySize. A --dependency holds back the whole count.
# NQUEENS is the program, at a path that every node has. Prints the ids of the two jobs.
set -euo pipefail

if [ $# -lt 3 ]; then
    sed -n '2,9s/^# \{0,1\}//p' "$0" >&2
    exit 2
fi
folder=$1
export NQUEENS_SHARDS=$2 NQUEENS_BOARD=$3
shift 3
NQUEENS=$(realpath "$(command -v "${NQUEENS:-$(dirname "$0")/../nqueens}")")
export NQUEENS
"$NQUEENS" check "$NQUEENS_BOARD" > /dev/null || [ $? -eq 1 ]

refuse() { echo "slurm_count.sh: $*" >&2; exit 2; }
[[ $NQUEENS_SHARDS =~ ^[1-9][0-9]{0,8}$ ]] || refuse "SHARDS must be a number from 1"
for option in "$@"; do
    case $option in
        -a* | --ar*) refuse "$option: the array is the shards; \`scontrol update ArrayTaskThrottle\` limits it" ;;
    esac
done
unset SBATCH_ARRAY_INX
most=$(scontrol show config | awk '$1 == "MaxArraySize" { print $3 - 1 }')
[ -z "$most" ] || [ "$NQUEENS_SHARDS" -le "$most" ] || refuse "this cluster's MaxArraySize allows $most shards"

mkdir -p "$folder"
cd "$folder"
# Another count's finished shards would merge into its total.
count="board $NQUEENS_BOARD, $NQUEENS_SHARDS shards"
[ ! -e count.txt ] || [ "$(cat count.txt)" = "$count" ] || refuse "$folder holds another count: $(cat count.txt)"
rm -f total.txt
echo "$count" > count.txt

# The last of two options wins, so those that the count depends on follow the user's.
array=$(sbatch --job-name=nqueens --export=ALL --requeue --open-mode=append --output=shard-%a.log "$@" \
    --parsable --array="1-$NQUEENS_SHARDS" << 'TASK'
#!/bin/sh
exec "$NQUEENS" count "$NQUEENS_BOARD" --threads "${SLURM_CPUS_ON_NODE:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/$NQUEENS_SHARDS" --checkpoint "shard-$SLURM_ARRAY_TASK_ID.part"
TASK
)
# After any ending, not only success: then merge.log says which shards are unfinished.
merge=$(sbatch --job-name=nqueens-merge --export=ALL --output=merge.log "$@" \
    --parsable --dependency="afterany:${array%%;*}" << 'MERGE'
#!/bin/sh
# A finished shard is only read, and is refused if it is of another count.
"$NQUEENS" count "$NQUEENS_BOARD" --shard "1/$NQUEENS_SHARDS" --checkpoint shard-1.part --timeout 0s --quiet
[ $? -ne 2 ] && total=$("$NQUEENS" merge shard-*.part) && echo "$total" > total.txt
MERGE
)
echo "${array%%;*} ${merge%%;*}"
