// Clang's offload bundles, plain and compressed. LLVM's reader is not used: it takes the next "CCOB" in the
// compressed data for the next bundle, and allocates whatever size a header claims.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/bundle/shared_bytes.h"

namespace cdnasim::load {

inline bool is_elf(std::string_view bytes) { return bytes.starts_with("\177ELF"); }
bool is_bundle(std::string_view bytes);

/// The bundle or ELF file that starts at `start`, by the sizes in its headers. Throws InputError, naming `file`.
std::string_view code_at(const void* start, const std::string& file);

struct BundleEntry {
  std::string_view id;  ///< Such as "hipv4-amdgcn-amd-amdhsa--PROCESSOR:xnack-".
  SharedBytes contents;
};

/// Gets the entries of one bundle that are not empty.
using BundleVisitor = std::function<void(const std::vector<BundleEntry>&)>;

/// Visits the bundles that follow one another in `bytes`, expanding one at a time. Throws InputError, naming `file`.
void for_each_bundle(const SharedBytes& bytes, const std::string& file, const BundleVisitor& visit);

}  // namespace cdnasim::load
