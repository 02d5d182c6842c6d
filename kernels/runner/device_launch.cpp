#include "kernels/runner/device_launch.h"

#include <cmath>
#include <utility>

#include <fmt/core.h>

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
  // All need their addresses before any is filled, since they may point to each other.
  std::map<const BufferSpec*, void*> places;
  for (const BufferSpec& variable : launch.variables) places[&variable] = variable_address(launch, variable);
  NamedAddresses named;
  for (const BufferSpec* buffer : all_buffers(launch)) {
    if (!places.contains(buffer)) places[buffer] = memory_.emplace_back(allocate(*buffer)).get();
    named[buffer->name] = reinterpret_cast<std::uintptr_t>(places[buffer]);
  }

  int index = 0;
  const auto fill = [&](const BufferSpec& buffer) { buffers_.try_emplace(index, buffer, places[&buffer], named); };
  for (const LaunchArgument& argument : launch.arguments) {
    std::uint64_t bits = argument.bits;
    if (argument.buffer) {
      fill(*argument.buffer);
      bits = reinterpret_cast<std::uintptr_t>(places[&*argument.buffer]) + argument.pointer.plus;
    } else if (argument.is_address()) {
      bits = address_of(argument.pointer, named);
    }
    segment_.replace(plan.argument_offsets.at(index++), argument.bytes(), reinterpret_cast<const char*>(&bits),
                     argument.bytes());
  }
  for (const auto* others : {&launch.buffers, &launch.variables}) {
    for (const BufferSpec& buffer : *others) {
      fill(buffer);
      ++index;
    }
  }
  if (plan.cold_caches) evictor_ = allocate(kEvictorBytes);
}

void* DeviceLaunch::variable_address(const Launch& launch, const BufferSpec& variable) const {
  void* address = nullptr;
  std::size_t bytes = 0;
  if (hipModuleGetGlobal(&address, &bytes, module_.get(), variable.name.c_str()) != hipSuccess ||
      bytes < variable.bytes()) {
    throw InputError(
        launch.file, variable.line,
        fmt::format("the code exports no variable of {} bytes with the symbol '{}'", variable.bytes(), variable.name));
  }
  return address;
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
