// Clang's offload bundles, plain and compressed. LLVM's reader is not used: it takes the next "CCOB" in the
// compressed data for the next bundle, and allocates whatever size a header claims.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "sim/load/object/shared_bytes.h"

namespace cdnasim::load {

bool is_bundle(std::string_view bytes);

/// The bundle or ELF file that starts at `start`, by the sizes in its headers. Throws InputError, naming `file`.
std::string_view code_at(const void* start, const std::string& file);

/// Gets an entry's name, such as "hipv4-amdgcn-amd-amdhsa--PROCESSOR:xnack-", and its contents.
using BundleVisitor = std::function<void(std::string_view id, const SharedBytes& contents)>;

/// Visits the entries of the bundles that follow one another in `bytes`, expanding one bundle at a time.
/// Throws InputError, naming `file`.
void for_each_bundle_entry(const SharedBytes& bytes, const std::string& file, const BundleVisitor& visit);

}  // namespace cdnasim::load
