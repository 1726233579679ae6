#!/usr/bin/env bash
# Counts a board on a Slurm cluster: a job array with a task for each shard, then a job that merges.
# Usage: scripts/slurm_count.sh FOLDER SHARDS BOARD [SBATCH_OPTION...]
#        scripts/slurm_count.sh q24 64 24 --cpus-per-task=8 --mem-per-cpu=300M --time=4:00:00
#
# FOLDER must be shared by the nodes. It gets the checkpoints, the logs and, at the end, total.txt.
# A requeued task resumes its checkpoint, and so does submitting the same command again.
# NQUEENS is the program, at a path that every node has. Prints the ids of the two jobs.
set -euo pipefail

if [ $# -lt 3 ]; then
    sed -n '2,8s/^# \{0,1\}//p' "$0" >&2
    exit 2
fi
folder=$1
export NQUEENS_SHARDS=$2 NQUEENS_BOARD=$3
shift 3
NQUEENS=$(realpath "$(command -v "${NQUEENS:-$(dirname "$0")/../nqueens}")")
export NQUEENS
"$NQUEENS" check "$NQUEENS_BOARD" > /dev/null || [ $? -eq 1 ]
mkdir -p "$folder"
cd "$folder"

array=$(sbatch --parsable --job-name=nqueens --export=ALL --array="1-$NQUEENS_SHARDS" --requeue \
    --open-mode=append --output=shard-%a.log "$@" << 'TASK'
#!/bin/sh
exec "$NQUEENS" count "$NQUEENS_BOARD" --threads "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/$NQUEENS_SHARDS" --checkpoint "shard-$SLURM_ARRAY_TASK_ID.part"
TASK
)
# After any ending, not only success: then merge.log says which shards are unfinished.
merge=$(sbatch --parsable --job-name=nqueens-merge --export=ALL --dependency="afterany:${array%%;*}" \
    --output=merge.log "$@" << 'MERGE'
#!/bin/sh
total=$("$NQUEENS" merge shard-*.part) && echo "$total" > total.txt
MERGE
)
echo "${array%%;*} ${merge%%;*}"
