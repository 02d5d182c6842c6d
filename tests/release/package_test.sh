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
for file in fonts/Inter-Regular.otf licences/llvm.txt licences/hip.txt docs/guide/install.md; do
  [[ -s $data/$file ]] || fail "$file is missing"
done

# A library that is neither bundled nor among the .deb's dependencies would be missing on another machine.
for library in $(objdump -p "$prefix"/bin/* "$prefix"/lib*/{,cdnasim/}*.so* | awk '$1 == "NEEDED" { print $2 }' | sort -u); do
  [[ $library =~ ^(ld-linux|lib(c|m|dl|pthread|rt|gcc_s|stdc\+\+|z|zstd|sqlite3|GL|X11)\.so) ]] ||
    [[ $(ldd "$prefix"/bin/*) == *"$library => $prefix/"* ]] || fail "$library is not bundled"
done

# Ubuntu 22.04 has glibc 2.35 and the C++ library of GCC 12.
newer=$(find "$prefix" -type f \( -path '*/bin/*' -o -name '*.so*' -o -name cdnasim-llvm \) -exec objdump -p {} + |
  grep -E 'GLIBC_(2\.(3[6-9]|[4-9][0-9])|ABI)|GLIBCXX_3\.4\.(3[1-9]|[4-9][0-9])') && fail "Ubuntu 22.04 lacks $newer"
grep -q 'DEPENDS "libc6 (>= 2.35)' "$build/CPackConfig.cmake" || fail "the .deb asks for another glibc than it needs"

without_compiler() { PATH=/nonexistent ROCM_PATH='' "$prefix/bin/cdnasim" "$@"; }
[[ $(cdnasim --help) == *"$data"* ]] || fail "the programs do not use their own data folder"
without_compiler run "$data/kernels/loop.s" --trips 2 >/dev/null
message=$(without_compiler run "$data/kernels/copy.toml" 2>&1) && fail "HIP was compiled with no compiler"
[[ $message == *"apt install"* ]] || fail "the message does not say what to install: $message"
printf '#include <hip/hip_runtime.h>\n#include <hip/hip_fp8.h>\n__global__ void k() { printf("from the device"); }' >k.hip
[[ $(ROCM_PATH='' cdnasim run k.hip --block 1) == "from the device"* ]] || fail "the shipped headers do not work"
printf '\nint main() { k<<<1, 1>>>(); return hipDeviceSynchronize(); }' >>k.hip
[[ $(cdnasim profile k.hip) == "from the device"*"1 launch of 1 kernel"* ]] || fail "the stand-in for HIP does not work"
[[ -z $(find "$prefix"/lib*/ -maxdepth 2 -name 'libamdhip64*' -not -path '*/libexec/*') ]] || fail "the stand-in can be found by accident"

[[ $(cdnasim-gui --help) == *--threads* && $(cdnasim-gui --help) != *--json* ]] || fail "cdnasim-gui offers --json"

# shellcheck source=cmake/completion/bash
source "$prefix/share/bash-completion/completions/cdnasim"
COMP_WORDS=(cdnasim run --gpu mi32) COMP_CWORD=3
_cdnasim cdnasim
[[ ${COMPREPLY[*]} == mi325x ]] || fail "--gpu mi32 was completed as '${COMPREPLY[*]}'"

headers=$(cd "$prefix/include/cdnasim" && echo *)
[[ $headers == "cdnasim.h report.h result.h run.h tools.h" ]] || fail "include/cdnasim holds $headers"
for header in $headers; do
  "$CXX" -std=c++20 -Wall -Wextra -Werror -fsyntax-only -I "$prefix/include" -x c++ - <<<"#include <cdnasim/$header>"
done
foreign=$(nm --dynamic --defined-only "$prefix"/lib*/libcdnasim.so | grep -Ev ' _Z(T[ISV])?NK?7cdnasim') &&
  fail "libcdnasim.so exports $foreign"

mkdir -p leaky/sim/api
echo '#include "named.h"' >leaky/sim/api/run.h
echo '#include "internal.h"' >leaky/named.h
message=$(cmake -Droot="$scratch/leaky" -Dstaging="$scratch/staged" -DCMAKE_INSTALL_PREFIX="$scratch/leaked" \
  -P "$root/cmake/install_headers.cmake" 2>&1) && fail "a header that no API header names was installed"
[[ $message == *"named.h includes internal.h"* ]] || fail "the message does not name both headers: $message"

# The shared library must do without the packages that cdnasim was built from.
build_against_shared() {
  cmake -S "$1" -B "$2" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" --no-warn-unused-cli \
    -DCMAKE_DISABLE_FIND_PACKAGE_{LLVM,fmt,TBB}=ON >/dev/null
  cmake --build "$2"
}

[[ $(find "$prefix" -name autotuner.cpp | wc -l) == 1 ]] || fail "the example is not installed exactly once"
[[ -s $data/docs/examples/autotuner/autotuner.cpp ]] || fail "the manual's link to the example is broken"
build_against_shared "$data/examples/autotuner" autotuner
[[ $(autotuner/autotuner) == *"best: PITCH=33" ]] || fail "the example did not choose the padded tile"

# manual_block LANGUAGE N prints the Nth such block of the library's manual.
manual_block() {
  awk -v fence='```'"$1" -v wanted="$2" '/^```/ { inside = $0 == fence && ++seen == wanted; next } inside' \
    "$data/docs/library.md"
}

[[ -z $(manual_block cpp 4) ]] || fail "docs/library.md has a program that is not tested"
mkdir example
manual_block cmake 1 >example/CMakeLists.txt
manual_block cpp 1 >example/main.cpp
build_against_shared example shared
expected=$(cd "$data" && cdnasim run kernels/transpose.toml -D PITCH=32 &&
  cdnasim check kernels/transpose.toml -D PITCH=32 --json)
[[ $(cd "$data" && "$scratch/shared/example") == *" lost to conflicts"$'\n'"$expected" ]] ||
  fail "the manual's first program differs from run and check"

manual_block cpp 2 >example/main.cpp
cmake --build shared
[[ $(cd "$data" && "$scratch/shared/example") == "copied 2.5 in "* ]] || fail "the manual's second program copied nothing"

manual_block cpp 3 >example/main.cpp
# A program that was written for 0.1 still asks for that version.
sed -i -e 's/0.2 REQUIRED/0.1 REQUIRED COMPONENTS static/' -e 's/cdnasim::cdnasim/cdnasim::static/' example/CMakeLists.txt
cmake -S example -B static -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build static
[[ $(static/example) == "$(cdnasim banks --op ds_read_b32 --address '128*lane')" ]] ||
  fail "the manual's third program, linked statically, differs from banks"
