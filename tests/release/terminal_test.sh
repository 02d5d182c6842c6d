#!/usr/bin/env bash
# Styles and progress are for a terminal, and for nothing else.
# shellcheck source=tests/release/scratch.sh
source "$(dirname "$0")/scratch.sh"
cp "$root/kernels/loop.s" .
export SHELL=/bin/sh TERM=xterm NO_COLOR=
escape=$'\e'

on_terminal() { script --quiet --command "$1" /dev/null </dev/null; }

[[ $(on_terminal "cdnasim run loop.s --trips 2") == *"${escape}[1m"* ]] || fail "a terminal gets no bold"
for command in "cdnasim run loop.s --trips 2 | cat" {NO_COLOR=1,TERM=dumb}" cdnasim run loop.s --trips 2"; do
  output=$(on_terminal "$command")
  [[ $output == *cycles* && $output != *$escape* ]] || fail "styles, or no report, from: $command"
done

# Progress appears after a second, so both runs are stopped soon after that.
endless="timeout --foreground 3 cdnasim run loop.s --threads 1 --full --waves 16 --trips 1000000000 --max-instructions 9000000000"
on_terminal "$endless 2>errors" >/dev/null &
[[ $(on_terminal "$endless") == *"workgroups done"* ]] || fail "a terminal gets no progress"
wait
[[ $(<errors) != *"workgroups done"* ]] || fail "a file got progress"
