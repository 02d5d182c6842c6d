#!/usr/bin/env bash
# Makes the tarball, unpacks it elsewhere, and uses its programs, completion and library as a stranger would.
# shellcheck source=tests/release/scratch.sh
source "$(dirname "$0")/scratch.sh"

cpack --config "$build/CPackConfig.cmake" -G TGZ -B "$scratch" >/dev/null
prefix="$scratch/moved hère"
mkdir "$prefix"
tar -xf cdnasim-*.tar.gz --strip-components=1 -C "$prefix"
data=$prefix/share/cdnasim
PATH=$prefix/bin:$PATH

[[ $(cd "$prefix/bin" && echo *) == "cdnasim cdnasim-gui cdnasim-measure" ]] || fail "bin/ holds $(ls "$prefix/bin")"
for file in fonts/Inter-Regular.otf licences/llvm.txt docs/guide/install.md; do
  [[ -s $data/$file ]] || fail "$file is missing"
done

# A library that is neither bundled nor among the .deb's dependencies would be missing on another machine.
for library in $(objdump -p "$prefix"/bin/* "$prefix"/lib*/cdnasim/*.so* | awk '$1 == "NEEDED" { print $2 }' | sort -u); do
  [[ $library =~ ^(ld-linux|lib(c|m|dl|pthread|rt|gcc_s|stdc\+\+|z|zstd|GL|X11)\.so) ]] ||
    [[ $(ldd "$prefix"/bin/*) == *"$library => $prefix/"* ]] || fail "$library is not bundled"
done

without_compiler() { PATH=/nonexistent ROCM_PATH=/nonexistent "$prefix/bin/cdnasim" "$@"; }
[[ $(cdnasim --help) == *"$data"* ]] || fail "the programs do not use their own data folder"
without_compiler run "$data/kernels/loop.s" --trips 2 >/dev/null
message=$(without_compiler run "$data/kernels/copy.toml" 2>&1) && fail "HIP was compiled with no compiler"
[[ $message == *"apt install"* ]] || fail "the message does not say what to install: $message"

# shellcheck source=cmake/completion/bash
source "$prefix/share/bash-completion/completions/cdnasim"
COMP_WORDS=(cdnasim run --gpu mi32) COMP_CWORD=3
_cdnasim cdnasim
[[ ${COMPREPLY[*]} == mi325x ]] || fail "--gpu mi32 was completed as '${COMPREPLY[*]}'"

cmake -S "$data/examples/autotuner" -B autotuner -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build autotuner
[[ $(autotuner/autotuner) == *"best: PITCH=33" ]] || fail "the example did not choose the padded tile"
