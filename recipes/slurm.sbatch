#!/usr/bin/env bash
# sbatch --nodes=N --ntasks-per-node=8 --gpus-per-node=8 slurm.sbatch python train.py
# Dumps stay on each node's own disk. Only the reports go to cuwhy-JOBID, beside the job's output.
set -u
dumps=${TMPDIR:-/tmp}/cuwhy-$SLURM_JOB_ID
reports=$PWD/cuwhy-$SLURM_JOB_ID

# The other ranks get five minutes to finish their dumps, and are then ended.
srun --kill-on-bad-exit=0 --wait=300 cuwhy run --quiet --dir "$dumps" --keep shrunk -- "$@"
status=$?
if [ "$status" != 0 ]; then
    mkdir -p "$reports"
    # shellcheck disable=SC2016 # each node's shell expands these
    srun --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 --kill-on-bad-exit=0 --wait=0 \
        sh -c 'mkdir -p "$1" && cuwhy diagnose --format json "$1" >"$2/$SLURMD_NODENAME.json"; [ $? -le 2 ]' sh "$dumps" "$reports"
    cuwhy diagnose "$reports"
fi
exit "$status"
