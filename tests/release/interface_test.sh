#!/usr/bin/env bash
# Runs each command of interface.txt, and fails if it no longer gives one of the names below it.
# shellcheck source=tests/release/scratch.sh
source "$(dirname "$0")/scratch.sh"
cd "$root"

# The words of the output, or with --json the path of each key, with no array indexes.
names_given_by() {
  local output
  output=$(eval "$1" </dev/null) || (($? == 1)) || fail "$1"
  if [[ $1 == *--json* ]]; then
    jq -r '[paths | map(strings) | join(".")] | unique[]' <<<"$output"
  else
    tr -s ' ' '\n' <<<"$output"
  fi
}

checked=0
while read -r first rest; do
  case $first in
    '' | '#') ;;
    '$')
      command=$rest
      names=$(names_given_by "$command")
      ;;
    *)
      if [[ $first == *. ]]; then prefix=$first; else prefix='' rest="$first $rest"; fi
      for name in $rest; do
        [[ $'\n'$names$'\n' == *$'\n'"$prefix$name"$'\n'* ]] || fail "'$command' no longer gives $prefix$name"
        checked=$((checked + 1))
      done
      ;;
  esac
done <"$root/tests/release/interface.txt"
((checked > 0)) || fail "interface.txt promises nothing"
echo "$checked names are as promised"
