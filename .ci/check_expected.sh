#!/usr/bin/env bash
# Holds the stored records of the evaluator's test programs against $LLVM_TBLGEN.
# With --write, stores them anew.
set -euo pipefail
cd "$(dirname "$0")/../semantics/evaluate/src/tests/programs"

count=0
for program in *.td; do
  for format in records:--print-records json:--dump-json; do
    stored="${program%.td}.${format%:*}"
    if [ "${1:-}" = --write ]; then
      "$LLVM_TBLGEN" -no-warn-on-unused-template-args "${format#*:}" "$program" > "$stored"
    fi
    "$LLVM_TBLGEN" -no-warn-on-unused-template-args "${format#*:}" "$program" | cmp - "$stored"
    count=$((count + 1))
  done
done
echo "expected records: $count files are llvm-tblgen's"
