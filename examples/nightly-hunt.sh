#!/bin/sh
# A nightly hunt that fails only for a bug that no earlier night found.
# Usage: nightly-hunt.sh CACHE [ARGUMENTS FOR 'spirv-morph hunt']
# CACHE is a folder that the CI system keeps between runs. The report ends up in CACHE/last, and JUnit in hunt.xml.
cache=$1
shift
rm -rf "$cache/tonight"
mkdir -p "$cache/last" || exit 1
# Each night's results carry the bugs that were known to it, so the last night stands for all.
spirv-morph hunt "$@" --known "$cache/last" --junit hunt.xml -o "$cache/tonight"
status=$?
if [ $status = 0 ] || [ $status = 2 ]; then
  rm -rf "$cache/last" && mv "$cache/tonight" "$cache/last" || exit 1
fi
exit $status
