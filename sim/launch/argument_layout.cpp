#include "sim/launch/argument_layout.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "sim/launch/launch_checks.h"
#include "sim/support/error.h"
#include "sim/support/hip_source.h"

namespace cdnasim {
namespace {

constexpr std::size_t kTritonScratchPointers = 2;

std::uint32_t bytes_of(const LaunchArgument& argument) { return argument.bytes(); }

bool overlap(std::uint32_t a, std::uint32_t a_bytes, std::uint32_t b, std::uint32_t b_bytes) {
  return a < b + b_bytes && b < a + a_bytes;
}

bool is_pointer(const DeclaredArgument& declared) { return declared.kind == "global_buffer"; }

std::string describe(const DeclaredArgument& declared) {
  return fmt::format("{}{} at offset {}", declared.name.empty() ? "" : "'" + declared.name + "', ",
                     is_pointer(declared) ? "a pointer" : fmt::format("a value of {} bytes", declared.size),
                     declared.offset);
}

InputError argument_error(const Launch& launch, std::size_t index, const std::string& cause) {
  const std::string text = fmt::format("argument {} {}", index + 1, cause);
  const int line = launch.arguments[index].line;
  return line > 0 ? InputError(launch.file, line, text) : InputError(text);
}

std::vector<std::uint32_t> pack(const Launch& launch) {
  std::vector<std::uint32_t> offsets;
  std::uint32_t end = 0;
  for (const LaunchArgument& argument : launch.arguments) {
    const std::uint32_t bytes = bytes_of(argument);
    offsets.push_back(argument.offset.value_or((end + bytes - 1) / bytes * bytes));
    end = offsets.back() + bytes;
  }
  return offsets;
}

/// The declared arguments that entries without an offset have to fill, in order.
std::vector<DeclaredArgument> open_slots(const Launch& launch, std::vector<DeclaredArgument> declared) {
  std::erase_if(declared, [&](const DeclaredArgument& slot) {
    return slot.kind.starts_with("hidden_") || std::ranges::any_of(launch.arguments, [&](const LaunchArgument& entry) {
             return entry.offset && overlap(*entry.offset, bytes_of(entry), slot.offset, slot.size);
           });
  });
  return declared;
}

/// Metadata does not say that Triton wrote a kernel, so this holds for any kernel that is not HIP source.
bool could_be_triton_scratch(const Launch& launch, std::span<const DeclaredArgument> missing) {
  return !is_hip_source(launch.code) && missing.size() <= kTritonScratchPointers &&
         std::ranges::all_of(missing, is_pointer);
}

/// "9 arguments", without the trailing pointers that may be left out.
std::string arguments_wanted(const Launch& launch, std::span<const DeclaredArgument> slots) {
  std::size_t optional = 0;
  while (optional + 1 < slots.size() && could_be_triton_scratch(launch, slots.last(optional + 1))) ++optional;
  const std::size_t wanted = slots.size() - optional;
  return fmt::format("{} argument{}{}", wanted, wanted == 1 ? "" : "s",
                     optional == 0 ? "" : " (not counting trailing pointers that may be Triton's scratch)");
}

std::vector<std::uint32_t> follow_declarations(const Launch& launch, const std::vector<DeclaredArgument>& declared) {
  const std::vector<DeclaredArgument> slots = open_slots(launch, declared);
  std::span<const DeclaredArgument> left = slots;
  std::vector<std::uint32_t> offsets;
  for (const LaunchArgument& argument : launch.arguments) {
    if (argument.offset) {
      offsets.push_back(*argument.offset);
      continue;
    }
    if (left.empty()) {
      throw argument_error(launch, offsets.size(), fmt::format("is one too many: the kernel takes {}", offsets.size()));
    }
    const DeclaredArgument& slot = left.front();
    if (bytes_of(argument) != slot.size || (is_pointer(slot) && !argument.is_address() && argument.bits != 0)) {
      throw argument_error(launch, offsets.size(),
                           fmt::format("is {}, but the kernel declares {}{}",
                                       argument.is_address() ? "a buffer" : name_of(argument.type), describe(slot),
                                       slot.size > 8 ? "; fill a struct with entries that have an 'offset'" : ""));
    }
    offsets.push_back(slot.offset);
    left = left.subspan(1);
  }
  const bool by_offset = std::ranges::any_of(launch.arguments, [](const auto& entry) { return !!entry.offset; });
  if (!left.empty() && !by_offset && (offsets.empty() || !could_be_triton_scratch(launch, left))) {
    throw launch_error(launch, "args",
                       fmt::format("the kernel takes {} and the launch gives {}; the next is {}. `cdnasim init` writes "
                                   "a launch file that lists them",
                                   arguments_wanted(launch, slots), offsets.size(), describe(left.front())));
  }
  return offsets;
}

}  // namespace

std::vector<std::uint32_t> lay_out_arguments(const Launch& launch, const std::vector<DeclaredArgument>& declared,
                                             bool has_metadata, std::uint32_t segment_bytes) {
  std::vector<std::uint32_t> offsets = has_metadata ? follow_declarations(launch, declared) : pack(launch);
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const std::uint32_t bytes = bytes_of(launch.arguments[i]);
    if (has_metadata && std::uint64_t{offsets[i]} + bytes > segment_bytes) {
      throw argument_error(
          launch, i,
          fmt::format("at offset {} ends past the kernel's {} bytes of arguments", offsets[i], segment_bytes));
    }
    for (std::size_t j = 0; j < i; ++j) {
      if (!overlap(offsets[i], bytes, offsets[j], bytes_of(launch.arguments[j]))) continue;
      throw argument_error(launch, i, fmt::format("at offset {} overlaps argument {}", offsets[i], j + 1));
    }
  }
  return offsets;
}

}  // namespace cdnasim
