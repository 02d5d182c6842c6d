#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/isa/program.h"

namespace cdnasim::load {

/// An entry of amdhsa.kernels. What it leaves out is zero.
struct KernelMetadata {
  std::vector<KernelArgument> arguments;
  int vgprs = 0;  ///< With the AGPRs.
  int sgprs = 0;
  int kernarg_bytes = 0;
  int max_workgroup_size = 0;
  std::array<int, 3> required_workgroup_size{};
};

struct Metadata {
  std::map<std::string_view, KernelMetadata> kernels;  ///< By the symbol of the kernel's descriptor.
  std::vector<std::string> printf_formats;
};

/// Reads the MessagePack documents of a code object's notes. Throws InputError, naming `file`.
Metadata read_metadata(const std::vector<std::string_view>& documents, const std::string& file);

}  // namespace cdnasim::load
