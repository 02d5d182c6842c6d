#include "sim/exec/start/launch_fit.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/exec/memory/device_memory.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::uint32_t kMaxScratchBytes = 128 << 10;  // What the hardware can give a lane.
constexpr std::uint32_t kDynamicStackBytes = 2 << 10;  // Twice what HIP gives by default.
constexpr std::uint32_t kMaxLdsBytes = 1 << 24;

void check_block(const Program& program, const Launch& launch) {
  const KernelDescriptor& descriptor = program.descriptor;
  if (threads_of(launch) > descriptor.max_workgroup_size) {
    throw launch_error(launch, "block",
                       fmt::format("{} was compiled for blocks of at most {} threads, not {}", program.name,
                                   descriptor.max_workgroup_size, threads_of(launch)));
  }
  const auto& required = descriptor.required_workgroup_size;
  if (required[0] != 0 && !std::ranges::equal(required, launch.block, std::cmp_equal<int, std::uint32_t>)) {
    throw launch_error(
        launch, "block",
        fmt::format("{} needs a block of [{}, {}, {}]", program.name, required[0], required[1], required[2]));
  }
}

void check_buffers(const Launch& launch) {
  int buffers = 0;
  for (const LaunchArgument& argument : launch.arguments) {
    if (!argument.buffer) continue;
    if (++buffers > kMaxBuffers)
      throw launch_error(launch, "args", fmt::format("a launch has at most {} buffers", kMaxBuffers));
    if (argument.buffer->count > kMaxBufferBytes / size_of(argument.buffer->type)) {
      throw launch_error(launch, "args", fmt::format("a buffer has at most {} GiB", kMaxBufferBytes >> 30));
    }
  }
}

}  // namespace

void check_suits(const Program& program, const Launch& launch) {
  if (program.entry >= program.instructions.size())
    throw InputError(program.file, 0, "there are no instructions to run");
  check_launch(launch);
  check_block(program, launch);
  check_buffers(launch);
  if (static_cast<std::uint32_t>(program.descriptor.scratch_bytes) > kMaxScratchBytes) {
    throw InputError(program.file, 0,
                     fmt::format("{} asks for more than {} bytes of scratch memory a lane", program.name,
                                 with_commas(kMaxScratchBytes)));
  }
  if (program.descriptor.present && (launch.trips != 0 || !launch.registers.empty())) {
    throw launch_error(
        launch, launch.trips != 0 ? "trips" : "registers",
        fmt::format("trips and registers are for a snippet, but {} has a kernel descriptor", program.name));
  }
  if (!program.descriptor.present && !launch.arguments.empty()) {
    throw launch_error(
        launch, "args",
        fmt::format("{} has no kernel descriptor, so it takes no arguments; set its registers instead", program.file));
  }
}

WorkgroupResources resources_of(const Program& program, const Launch& launch) {
  const KernelDescriptor& descriptor = program.descriptor;
  const std::uint64_t lds_bytes = std::uint64_t{launch.dynamic_lds} + static_cast<std::uint32_t>(descriptor.lds_bytes);
  const int named_vgprs = descriptor.agprs > 0 ? round_up(descriptor.vgprs, 4) + descriptor.agprs : descriptor.vgprs;
  return {.waves = divide_up(threads_of(launch), kLanes),
          .vgprs = descriptor.allocated_vgprs > 0 ? descriptor.allocated_vgprs : named_vgprs,
          .sgprs = descriptor.sgprs,
          .lds_bytes = static_cast<int>(std::min<std::uint64_t>(lds_bytes, kMaxLdsBytes))};
}

std::uint32_t scratch_bytes_of(const KernelDescriptor& descriptor) {
  return round_up<std::uint32_t>(descriptor.scratch_bytes, 16) + (descriptor.dynamic_stack ? kDynamicStackBytes : 0);
}

}  // namespace cdnasim
