#!/bin/sh
# A hunt in shards under GNU parallel, and their merged report.
# Usage: parallel-hunt.sh SHARDS [ARGUMENTS FOR 'spirv-morph hunt']
# For several machines that share this folder, set PARALLEL='--sshloginfile hosts --workdir .'.
shards=$1
shift
seq "$shards" | parallel --quote -I @SHARD@ spirv-morph hunt "$@" --seed "${SEED:-1}" --shard "@SHARD@/$shards" -o shards/@SHARD@
spirv-morph report shards/* -o merged
