#!/bin/sh
# One shard of a hunt for each task of a Slurm array. Arguments go to 'spirv-morph hunt'.
#
#   job=$(sbatch --parsable examples/slurm-hunt.sh shaders/ --target spirv-opt --time 1h)
#   sbatch --dependency=afterany:$job --wrap 'spirv-morph report shards/* -o merged; [ $? != 1 ]'
#
# A task that is preempted or submitted again resumes its shard. Leave Slurm's limit three minutes above the hunt's.
#SBATCH --job-name=spirv-morph
#SBATCH --array=1-16
#SBATCH --cpus-per-task=1
#SBATCH --time=01:05:00
#SBATCH --requeue

spirv-morph hunt "$@" --seed "${SEED:-1}" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" -o "shards/$SLURM_ARRAY_TASK_ID"
status=$?
# Finding bugs is a success.
[ $status = 2 ] || exit $status
