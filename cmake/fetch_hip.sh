#!/usr/bin/env bash
# fetch_hip.sh FOLDER lays out AMD's HIP headers and device libraries there as ROCm does, for clang 22. Debian 12's
# own are older than both targets, so they come from a later Debian, through apt and its signatures; nothing is installed.
set -euo pipefail
folder=$1

# The first two have today's headers, and may move on to what clang 22 cannot read. The last is released, and stays.
read -ra suites <<<"${CDNASIM_HIP_SUITES:-forky sid trixie}"

work=$(mktemp -d)
trap 'rm -rf "$work" "$folder.part"' EXIT
mkdir -p "$(dirname "$folder")"

# An old library lacks the modules that only hold the number of a newer target or code object version.
add_constant() {
  [[ -f $1 ]] || clang-22 -x ir --target=amdgcn-amd-amdhsa -nogpulib -w -emit-llvm -c -o "$1" - \
    <<<"@$2 = linkonce_odr protected addrspace(4) constant i32 $3"
}

download() {
  local mirror libraries
  # shellcheck disable=SC2016 # apt expands the field
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  echo "deb ${mirror:-http://deb.debian.org/debian} $1 main" >sources.list
  mkdir -p lists/partial
  local apt=(-o Dir::Etc::sourcelist="$PWD/sources.list" -o Dir::Etc::sourceparts=- -o Dir::State::lists="$PWD/lists"
    -o Dir::State::status=/dev/null -o Dir::Cache="$PWD" -o Acquire::Languages=none -o Acquire::Retries=1
    -o Acquire::http::Timeout=20)
  apt-get "${apt[@]}" update -qq &&
    libraries=$(apt-cache "${apt[@]}" pkgnames rocm-device-libs | grep -Ex 'rocm-device-libs(-(1[7-9]|2[0-2]))?' | sort | tail -1) &&
    apt-get "${apt[@]}" download -qq libamdhip64-dev "$libraries"
}

lay_out() {
  local package bitcode=$1/amdgcn/bitcode
  for package in *.deb; do dpkg-deb -x "$package" . || return; done
  mkdir -p "$1"/{include,share,amdgcn,licences} &&
    cp -RL usr/include/hip "$1/include" && cp -RL usr/share/hip "$1/share" &&
    cp -RL "$(dirname "$(find usr -name ockl.bc | head -1)")" "$bitcode" &&
    cp usr/share/doc/libamdhip64-dev/copyright "$1/licences/hip.txt" &&
    cp usr/share/doc/rocm-device-libs*/copyright "$1/licences/rocm-device-libs.txt" &&
    add_constant "$bitcode/oclc_isa_version_950.bc" __oclc_ISA_version 9500 &&
    add_constant "$bitcode/oclc_abi_version_600.bc" __oclc_ABI_version 600
}

compiles() {
  clang++-22 -x hip -std=c++20 -O1 -w --cuda-device-only --no-gpu-bundle-output --offload-arch=gfx950 --rocm-path="$1" \
    -isystem "$1/include" -D__AMDGCN_WAVEFRONT_SIZE=64 -c -o probe.hsaco - <<'EOF'
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
__global__ void probe(unsigned* p) { __syncthreads(); printf("%f", sinf(atomicInc(p, 9))); }
EOF
}

for suite in "${suites[@]}"; do
  mkdir -p "$work/$suite"
  rm -rf "$folder.part"
  if (cd "$work/$suite" && download "$suite" && lay_out "$folder.part" && compiles "$folder.part") >"$work/log" 2>&1; then
    rm -rf "$folder"
    mv "$folder.part" "$folder"
    echo "Debian $suite" >"$folder/source"
    exit
  fi
  echo "hip: no usable HIP headers from Debian $suite: $(tail -1 "$work/log")" >&2
done
echo "hip: HIP source will need ROCm; the next build tries again, unless -DCDNASIM_FETCH_HIP=OFF is given" >&2
