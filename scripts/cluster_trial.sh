#!/usr/bin/env bash
# Runs the recipes of docs/clusters.md: GNU parallel, and then a one-node Slurm on loopback, in which one task
# is killed and requeued. The daemons use a scratch folder, and are stopped when the script exits.
# Run it as root after `make`. On Debian it needs: parallel slurmctld slurmd slurm-client munge
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
export PATH=$root:$PATH
scratch=$(mktemp -d)
daemons=()
trap '[ ${#daemons[@]} -eq 0 ] || kill "${daemons[@]}"; wait; rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
cd "$scratch"

published() { awk -v n="$1" '$1 == n { print $2 }' "$root/testdata/counts.txt"; }
await() {
    for _ in $(seq 3000); do
        if "$@"; then return; fi
        sleep 0.1
    done
    tail ./*.log q/*.log >&2
    echo "gave up waiting for: $*" >&2
    exit 1
}

seq 8 | parallel --will-cite nqueens count 17 --quiet --threads 1 --shard {}/8 --checkpoint q17-{}.part
[ "$(nqueens merge q17-*.part)" = "$(published 17)" ]
# Two lines in three are not boards, so some pieces begin with such a line, and every piece exits with 4.
nqueens generate --boards 300000 --seed 1 | sed '2,$s/^/---\nTotal\n/' > boards.txt
PARALLEL_SHELL=bash parallel --will-cite --pipepart -a boards.txt --block 500k --keep-order --joblog pieces.log \
    'set -o pipefail; (echo 1; cat) | nqueens solve --threads 1 | tail -n +2' > answers.txt 2> /dev/null || true
[ "$(tail -n +2 pieces.log | cut -f 7 | sort -u)" = 4 ]
cmp answers.txt <(nqueens boards.txt 2> /dev/null)
echo "GNU parallel: the shards add up, and the split batch keeps its order and its statuses"

host=$(hostname -s)
export SLURM_CONF=$scratch/slurm.conf
cat > "$SLURM_CONF" << CONF
ClusterName=trial
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$scratch/munge.socket,cred_expire=10
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MaxArraySize=11
SchedulerParameters=sched_interval=2
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=2
PartitionName=trial Nodes=ALL Default=YES State=UP
CONF
mkdir state spool
(umask 077 && head -c 128 /dev/urandom > munge.key)
munged --foreground --force --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
    --pid-file="$scratch/munge.pid" --seed-file="$scratch/munge.seed" 2> munged.log &
daemons+=($!)
await test -S munge.socket
slurmctld -D > slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D > slurmd.log 2>&1 &
daemons+=($!)
node_is_idle() { [ "$(sinfo --noheader --format=%t 2> /dev/null)" = idle ]; }
await node_is_idle

read -r array _ < <("$root/scripts/slurm_count.sh" q 2 20 --export=NONE)
await grep -qs '^done' q/shard-1.part
scontrol requeue "${array}_1"
nqueens merge q/shard-1.part 2>&1 | grep unfinished || [ "${PIPESTATUS[1]}" -eq 0 ]
await test -s q/total.txt
grep 'REQUEUE' q/shard-1.log
[ "$(cat q/total.txt)" = "$(published 20)" ]
echo "Slurm: $(cat q/total.txt), with no environment exported, and one task killed and requeued"

refused() { { "$root/scripts/slurm_count.sh" "${@:2}" 2>&1 || true; } | grep -q -- "$1"; }
refused "another count" q 2 12
refused "allows 10 shards" other 11 12
refused "the array is the shards" other 2 12 --array=1
# The merge must wait for the shards, though the user's dependency is met long before they are done.
first=$(sbatch --parsable --output=/dev/null --wrap=true)
"$root/scripts/slurm_count.sh" whole 1 19 --exclusive --dependency="afterany:$first" > /dev/null
await pgrep -f -- "$root/nqueens count 19 --threads 2 " > /dev/null
await test -s whole/total.txt
[ "$(cat whole/total.txt)" = "$(published 19)" ]
echo "Slurm: a whole node's cores are used, and options that would break the count are refused or overridden"
