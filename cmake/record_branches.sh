#!/usr/bin/env bash
# usage: record_branches.sh CDNASIM OUTPUT
# Runs a cdnasim that counts its branches on launches of many kinds, and writes the counts of its hot functions.
set -euo pipefail

cdnasim=$1
output=$2
cd "$(dirname "$0")/.."
counts=$(mktemp -d)
trap 'rm -r "$counts"' EXIT
export LLVM_PROFILE_FILE=$counts/%m.profraw

run() { "$cdnasim" run --threads 1 "$@" >/dev/null; }

floats=buffer=f32,count=67108864
own() { run tests/sim/sampling/kernels.hip --block 256 --kernel "$1" --grid "$2" "${@:3}"; }

run kernels/gemm_4096.toml
run kernels/gemm.toml --gpu mi355x -D SWIZZLE=0
run kernels/gemm.toml --values
run kernels/transpose.toml --values
run kernels/reduction.toml
own triad 60000 --arg $floats --arg $floats --arg $floats
own softmax 3000 --arg $floats --arg $floats --arg u32=4096
own stencil_2d 30000 --arg $floats --arg $floats --arg u32=8192
own transpose 16384 --arg $floats --arg $floats --arg u32=4096
own gather 6000 --arg buffer=u32,count=2097152,fill=random --arg $floats --arg $floats --arg u32=8388607
own arithmetic 2000 --arg $floats --arg u32=800 --arg u32=4294967295 --arg u32=0
own causal 1000 --arg $floats --arg $floats --arg u32=64

# A function's record ends with an empty line, and has its counters after the line "# Counter Values:".
{
  echo :ir
  llvm-profdata-22 merge --text --output=- "$counts"/*.profraw | awk -v RS= -v FS='\n' '
    { sub(/^(#[^\n]*\n:[^\n]*\n)+/, ""); hot = 0; counting = 0; record = "" }
    {
      for (line = 1; line <= NF; ++line) {
        if ($line ~ /^#/) { counting = $line ~ /Counter Values/; continue }
        if (counting && $line + 0 >= 100000) hot = 1
        record = record $line "\n"
      }
    }
    hot { print record }'
} >"$output.new"
mv "$output.new" "$output"
