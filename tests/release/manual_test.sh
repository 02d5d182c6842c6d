#!/usr/bin/env bash
# Runs the examples of README.md and docs/: each command that starts with `cdnasim` in an sh block, or follows "$ " in
# a console block. One whose comment starts with "# needs" or "# slow" only has its options checked, as do those of --help.
# shellcheck source=tests/release/scratch.sh
source "$(dirname "$0")/scratch.sh"
[[ -v MANUAL_TEST_DISPLAY ]] || { cd "$root" && MANUAL_TEST_DISPLAY=1 xvfb-run -a "$0" "$build"; exit; }

# A window would wait for its user.
cdnasim-gui() { command cdnasim-gui --size 800x500 --screenshot window.png "$@"; }

join_continued_lines() { sed -e ':more' -e '/\\$/{N;s/\\\n *//;b more' -e '}'; }

# shellcheck disable=SC2016 # the backticks are Markdown
examples_in() {
  sed -n -e '/^```sh$/,/^```$/p' -e '/^```console$/,/^```$/s/^\$ //p' "$1" | join_continued_lines |
    sed -n -e 's/^xvfb-run //' -e '/^cdnasim/p'
}

check_options() {
  local words word known
  word=${1%% # *}
  read -ra words <<<"${word%% -- *}"
  known=$(command "${words[0]}" --complete "${words[1]:-}" -)
  for word in "${words[@]}"; do
    [[ $word != -* ]] || grep -qxFe "$word" <<<"$known" || fail "unknown option $word in: $1"
  done
}

ran=0
for page in "$root"/README.md "$root"/docs/*.md "$root"/docs/*/*.md; do
  while read -r example; do
    if [[ $example =~ \#\ (needs|slow) ]]; then
      check_options "$example"
      continue
    fi
    expected=0 status=0
    [[ $example =~ \#\ exits\ with\ ([0-9]) ]] && expected=${BASH_REMATCH[1]}
    echo "${SECONDS}s $example"
    # By their own paths, the kernels are found in the other tests' compile cache.
    (eval "${example// kernels\// \"\$root\"/kernels/}") </dev/null >output || status=$?
    ((status == expected)) || fail "${page#"$root"/}: status $status from: $example"
    ran=$((ran + 1))
  done < <(examples_in "$page")
done
((ran > 0)) || fail "no example was found"

mapfile -t commands < <(cdnasim --complete '')
for program in cdnasim "${commands[@]/#/cdnasim }" cdnasim-gui cdnasim-measure; do
  examples=$(eval "command $program --help" | sed -n '/^Examples:/,$s/^  //p' | join_continued_lines | grep '^cdnasim') ||
    fail "$program --help has no examples"
  while read -r example; do check_options "$example"; done <<<"$examples"
done
