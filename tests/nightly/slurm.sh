#!/bin/bash
# On a real two-node Slurm cluster, with one task killed, --slurm gives the results of one process.
# The cluster lives in a network namespace of its own, on loopback, and is stopped at the end. It needs root or sudo.
# Usage: slurm.sh BIN
set -euo pipefail
bin=$(realpath "$1")
script=$(realpath "$0")
here=$(dirname "$script")

if [[ ${2-} != --inside ]]; then
  sudo=$([[ $EUID == 0 ]] || echo sudo)
  if ! PATH=$PATH:/usr/sbin hash slurmctld slurmd sbatch munged ip 2>/dev/null; then
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      slurmctld slurmd slurm-client munge iproute2
  fi
  exec $sudo unshare --net "$script" "$bin" --inside
fi

work=$(mktemp -d)
daemons=()
stop() {
  status=$?
  ((status == 0)) || tail -n 20 "$work"/*.log "$work"/run/*/slurm/*.log >&2 || true
  timeout 10 scancel --partition=p 2>/dev/null || true
  for pid in "${daemons[@]}"; do
    kill "$pid" 2>/dev/null || true
    wait "$pid" 2>/dev/null || true
  done
  rm -rf "$work"
}
trap stop EXIT

fail() {
  echo "FAIL $1" >&2
  exit 1
}

# Waits up to a minute for a command to succeed.
await() {
  local deadline=$((SECONDS + 60))
  until "$@" 2>/dev/null; do
    ((SECONDS < deadline)) || fail "gave up waiting for: $*"
    sleep 0.05
  done
}

# Starts a daemon. The last to start is the first to stop.
start() {
  "$@" >"$work/daemon-${#daemons[@]}.log" 2>&1 &
  daemons=("$!" "${daemons[@]}")
}

ip link set lo up
# Slurm's look-ups ask for an address other than 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
chmod 755 "$work"
mkdir -p "$work"/{state,spool/n1,spool/n2}
export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=t
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.sock,cred_expire=5
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool/%n
SlurmctldPidFile=$work/ctld.pid
SlurmdPidFile=$work/%n.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
ReturnToService=2
SchedulerParameters=bf_interval=2
NodeName=n[1-2] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[16818-16819] CPUs=1 RealMemory=2000
PartitionName=p Nodes=ALL Default=YES
EOF
echo CgroupPlugin=cgroup/v1 >"$work/cgroup.conf"
mungekey -c -k "$work/key"
start munged -F --key-file="$work/key" --socket="$work/munge.sock" --pid-file="$work/munge.pid" --seed-file="$work/seed"
await test -S "$work/munge.sock"
start slurmctld -D
start slurmd -D -N n1
start slurmd -D -N n2
both_idle() { [[ $(sinfo -h -t idle -o %D) == 2 ]]; }
await both_idle

"$here/farm/ranked.sh" "$bin" "$work/run" 1200 128
cd "$work/run"
"$bin" batch tries --frames frames --out whole --top 2 >/dev/null

# The oracle is slow enough that a task can be caught at work.
"$bin" batch tries --frames frames --out '100% spread' --top 2 --backend oracle --threads 1 \
  --slurm --shards 3 --sbatch=--partition=p >/dev/null 2>"$work/submit.log" &
submitter=$!
daemons=("$submitter" "${daemons[@]}")
await grep -q meanMae '100% spread/slurm/1/.rigfarm-resume/1-of-3/journal'
read -r task node < <(squeue -h -t running -o '%K %A %N' | sed -n 's/^1 //p')
# The task is the one process of its job that is not Slurm's own.
for pid in $(SLURMD_NODENAME=$node scontrol listpids "$task" | awk 'NR > 1 && $1 > 0 { print $1 }'); do
  if [[ /proc/$pid/exe -ef $bin ]]; then kill -KILL "$pid"; fi
done
wait "$submitter" || fail "batch --slurm exited $?"
daemons=("${daemons[@]:1}")
grep -q 'resubmitted lost shards 1 as' "$work/submit.log" || fail "the killed task was not submitted again"
cmp whole/results.jsonl '100% spread/results.jsonl' || fail "the cluster's results are not those of one process"
echo "batch: shard 1 was killed and submitted again, and the results are the same bytes"

mkdir assets
cp tries/white.* assets
head -4 expected | xargs cp -t assets
"$bin" regress assets --baseline baseline --out accepted --accept >/dev/null
cp "$(tail -1 expected)" "assets/$(basename "$(head -1 expected)")"
for way in '' --slurm; do
  status=0
  "$bin" regress assets --baseline baseline --out "report$way" ${way:+"$way"} >/dev/null || status=$?
  ((status == 1)) || fail "regress $way exited $status for a changed rig"
done
cmp report/results.jsonl report--slurm/results.jsonl || fail "the cluster's regress differs from that of one process"
echo "regress: the changed rig fails the run, and the results are the same bytes"

status=0
"$bin" batch tries --frames frames --out refused --slurm --gres gpu:1 2>"$work/refused.log" || status=$?
if ((status != 3)) || ! grep -q 'sbatch refused' "$work/refused.log"; then fail "a GPU that the cluster lacks was not refused"; fi
