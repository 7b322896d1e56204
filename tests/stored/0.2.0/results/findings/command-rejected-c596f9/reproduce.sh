#!/bin/sh
# Exits with status 0 while the bug shows.
# Usage: reproduce.sh [MODULE]
here=$(dirname "$0")
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
cp "${1:-$here/variant.spv}" "$work/variant.spv" || exit 1
export MORPH_IN="$work/variant.spv" MORPH_OUT="$work/out.spv"
ulimit -c 0
cd /home/user/shaders 2>/dev/null
(
case $(spirv-dis "$MORPH_IN") in *OpCopyMemory*) kill -SEGV $$;; *Flatten*) echo "error: cannot keep a branch" >&2; exit 1;; esac
) >"$work/log" 2>&1
status=$?
cat "$work/log"
[ $status = 1 ] && grep -qF -e 'error: cannot keep a branch' "$work/log"
