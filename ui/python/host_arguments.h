// A kernel's arguments as Python gives them, and their types held against the kernel's.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "sim/run/run.h"

namespace cdnasim::python {

/// A view into the storage of an array or a tensor.
struct HostArray {
  std::uintptr_t storage = 0;
  std::uint64_t bytes = 0;  ///< Of the storage.
  std::uintptr_t first = 0;
  bool writable = true;
  std::optional<ElementType> type;
};

struct HostScalar {
  ElementType type = ElementType::U32;
  std::uint64_t bits = 0;
};

/// Python's own numbers take the type that the kernel declares. Text is as --arg takes it.
using HostArgument = std::variant<HostArray, HostScalar, std::int64_t, double, std::string>;
using HostArguments = std::vector<HostArgument>;

/// Words in the arrays, by their address, that point into other arrays.
using HostPointers = std::vector<std::pair<std::uintptr_t, HostArray>>;

/// Each with its offset, and an array's as a null address. Throws InputError for a wrong count, size or type.
std::vector<LaunchArgument> laid_out(const Job& job, const HostArguments& arguments, bool checks_types);

/// Storage that one or more of the arrays share.
struct HostRange {
  std::uintptr_t start = 0, end = 0;
  bool writable = true;
  std::vector<std::size_t> arguments;  ///< In order.
};

/// In the order of the arguments.
std::vector<HostRange> ranges_of(const HostArguments& arguments);

/// For the tools that start from a new device: the arrays become buffers, whose files lie in `folder`.
Job with_saved_arrays(Job job, const HostArguments& arguments, const std::filesystem::path& folder);

}  // namespace cdnasim::python
