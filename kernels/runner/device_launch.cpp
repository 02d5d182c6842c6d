#include "kernels/runner/device_launch.h"

#include <cmath>
#include <utility>

#include "sim/support/files.h"

namespace cdnasim::runner {
namespace {

/// Twice the Infinity Cache.
constexpr std::uint64_t kEvictorBytes = 512 * kMiB;

Owned<hipEvent_t> create_event() {
  hipEvent_t event = nullptr;
  check(hipEventCreate(&event), "creating an event");
  return Owned<hipEvent_t>(event);
}

Owned<hipModule_t> load_module(const std::filesystem::path& file) {
  hipModule_t module = nullptr;
  check(hipModuleLoad(&module, file.c_str()), "loading the code object");
  return Owned<hipModule_t>(module);
}

}  // namespace

DeviceLaunch::DeviceLaunch(const Launch& launch, const Measurement& plan)
    : grid_(launch.grid),
      block_(launch.block),
      dynamic_lds_(launch.dynamic_lds),
      module_(load_module(plan.code_object())),
      start_(create_event()),
      stop_(create_event()),
      segment_(plan.argument_bytes, '\0') {
  check(hipModuleGetFunction(&kernel_, module_.get(), plan.kernel.c_str()), "finding the kernel " + plan.kernel);
  for (int index = 0; const LaunchArgument& argument : launch.arguments) {
    std::uint64_t bits = argument.bits;
    if (argument.buffer) {
      bits = reinterpret_cast<std::uintptr_t>(buffers_.try_emplace(index, *argument.buffer).first->second.address());
    }
    const std::size_t bytes = argument.buffer ? sizeof bits : size_of(argument.type);
    segment_.replace(plan.argument_offsets.at(index++), bytes, reinterpret_cast<const char*>(&bits), bytes);
  }
  if (plan.cold_caches) evictor_ = allocate(kEvictorBytes);
}

double DeviceLaunch::run() {
  for (auto& [argument, buffer] : buffers_) buffer.restore();
  // The host does not wait for this, so the launch is already queued when the GPU gets to it.
  if (evictor_) check(hipMemsetAsync(evictor_.get(), 0, kEvictorBytes, nullptr), "emptying the caches");

  // The runtime copies the declared arguments from this buffer and fills in the hidden ones.
  std::size_t bytes = segment_.size();
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, segment_.data(), HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                   HIP_LAUNCH_PARAM_END};
  check(hipExtModuleLaunchKernel(kernel_, grid_[0] * block_[0], grid_[1] * block_[1], grid_[2] * block_[2], block_[0],
                                 block_[1], block_[2], dynamic_lds_, nullptr, nullptr, bytes > 0 ? extra : nullptr,
                                 start_.get(), stop_.get(), 0),
        "starting the kernel with this block and dynamic LDS");
  check<KernelFault>(hipEventSynchronize(stop_.get()), "running the kernel");
  float milliseconds = 0;
  check(hipEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "reading the kernel's time");
  if (!std::exchange(ran_, true)) {
    for (auto& [argument, buffer] : buffers_) buffer.note_changes();
  }
  return std::round(milliseconds * 1e6) / 1e3;
}

}  // namespace cdnasim::runner
