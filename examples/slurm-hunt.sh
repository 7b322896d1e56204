#!/bin/sh
# One shard of a hunt for each task of a Slurm array. Arguments go to 'spirv-morph hunt'.
#
#   job=$(sbatch --parsable examples/slurm-hunt.sh shaders/ --target spirv-opt --time 1h)
#   sbatch --dependency=afterany:$job --wrap 'spirv-morph report shards/* -o merged; [ $? != 1 ]'
#
# A task that is preempted, or submitted again as with --array=7, resumes its shard.
# Leave Slurm's limit three minutes above the hunt's.
#SBATCH --job-name=spirv-morph
#SBATCH --array=1-16
#SBATCH --cpus-per-task=1
#SBATCH --time=01:05:00
#SBATCH --requeue

# Slurm counts only the tasks of this submission, so the first one records how many shards there are.
mkdir -p shards
shards=${SHARDS:-$(cat shards/.count 2>/dev/null)}
if [ -z "$shards" ] && [ "${SLURM_ARRAY_TASK_MAX:-$SLURM_ARRAY_TASK_ID}" -gt "$SLURM_ARRAY_TASK_COUNT" ]; then
  echo "This is only part of an array. Set SHARDS to the size of the whole." >&2
  exit 1
fi
shards=${shards:-$SLURM_ARRAY_TASK_COUNT}
echo "$shards" >"shards/.count-$SLURM_ARRAY_TASK_ID" && mv "shards/.count-$SLURM_ARRAY_TASK_ID" shards/.count

spirv-morph hunt "$@" --seed "${SEED:-1}" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" -o "shards/$SLURM_ARRAY_TASK_ID"
status=$?
# Finding bugs is a success.
[ $status = 2 ] || exit $status
