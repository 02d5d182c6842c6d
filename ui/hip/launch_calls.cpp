// Launching kernels, and asking what they need.
#include <algorithm>

#include "model/machine/machine.h"
#include "sim/exec/start/launch_fit.h"
#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

using std::size_t;
using std::uint32_t;

struct Configuration {
  Dim3 grid, block;
  size_t dynamic_lds;
  Stream* stream;
};

struct FunctionAttributes {
  int binary_version, cache_mode;
  size_t constant_bytes, scratch_bytes;
  int most_dynamic_lds, most_threads, registers, preferred_carveout, ptx_version;
  size_t lds_bytes;
};

/// What <<<...>>> has said, until the kernel's stub takes it.
std::vector<Configuration>& configurations() {
  thread_local std::vector<Configuration> stack;
  return stack;
}

struct Extras {
  void** extra = nullptr;
  Event *start = nullptr, *stop = nullptr;
  bool cooperative = false;
};

Error launch(const char* name, const void* function, const Configuration& shape, void** arguments,
             const Extras& extras = {}) {
  return call(name, [&](Runtime& runtime) {
    const auto lds = static_cast<unsigned>(std::min<size_t>(shape.dynamic_lds, INT32_MAX));
    Operation kernel = kernel_operation(runtime, {shape.block, extras.extra, function, shape.grid, arguments, lds},
                                        extras.cooperative);
    const auto record = [&](const Event* event) {
      if (event != nullptr)
        runtime.streams.submit(shape.stream, {.type = NodeType::RecordEvent, .event = runtime.streams.events[event]});
    };
    record(extras.start);
    runtime.streams.submit(shape.stream, std::move(kernel));
    record(extras.stop);
  });
}

std::shared_ptr<const Program> program_of(Runtime& runtime, const void* function) {
  return runtime.modules.program(runtime.modules.kernel(function));
}

int workgroups_per_cu(Runtime& runtime, const Program& program, int threads, size_t dynamic_lds) {
  if (threads > program.descriptor.max_workgroup_size) return 0;
  const Launch shape{.block = {static_cast<uint32_t>(threads), 1, 1},
                     .dynamic_lds = static_cast<uint32_t>(std::min<size_t>(dynamic_lds, INT32_MAX))};
  return occupancy(runtime.machine(), resources_of(program, shape)).workgroups_per_cu;
}

FunctionAttributes attributes_of(Runtime& runtime, const void* function) {
  const KernelDescriptor descriptor = program_of(runtime, function)->descriptor;
  const int version = traits_of(runtime.machine().target).isa_version / 100;
  return {.binary_version = version,
          .scratch_bytes = static_cast<size_t>(descriptor.scratch_bytes),
          .most_dynamic_lds = runtime.machine().lds.size - descriptor.lds_bytes,
          .most_threads = descriptor.max_workgroup_size,
          .registers = descriptor.vgprs + descriptor.agprs,
          .ptx_version = version,
          .lds_bytes = static_cast<size_t>(descriptor.lds_bytes)};
}

}  // namespace

extern "C" {

Error __hipPushCallConfiguration(Dim3 grid, Dim3 block, size_t dynamic_lds, Stream* stream) {
  configurations().push_back({grid, block, dynamic_lds, stream});
  return Error::Success;
}

Error __hipPopCallConfiguration(Dim3* grid, Dim3* block, size_t* dynamic_lds, Stream** stream) {
  if (configurations().empty()) return last_error() = Error::MissingConfiguration;
  const Configuration last = configurations().back();
  configurations().pop_back();
  std::tie(*grid, *block, *dynamic_lds, *stream) = std::tie(last.grid, last.block, last.dynamic_lds, last.stream);
  return Error::Success;
}

Error hipLaunchKernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t lds, Stream* stream) {
  return launch(__func__, function, {grid, block, lds, stream}, arguments);
}

Error hipExtLaunchKernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t lds, Stream* stream,
                         Event* start, Event* stop, int /*flags*/) {
  return launch(__func__, function, {grid, block, lds, stream}, arguments, {.start = start, .stop = stop});
}

Error hipLaunchCooperativeKernel(const void* function, Dim3 grid, Dim3 block, void** arguments, unsigned lds,
                                 Stream* stream) {
  return launch(__func__, function, {grid, block, lds, stream}, arguments, {.cooperative = true});
}

Error hipModuleLaunchKernel(const void* function, uint32_t x, uint32_t y, uint32_t z, uint32_t block_x,
                            uint32_t block_y, uint32_t block_z, uint32_t lds, Stream* stream, void** arguments,
                            void** extra) {
  return launch(__func__, function, {{x, y, z}, {block_x, block_y, block_z}, lds, stream}, arguments, {.extra = extra});
}

Error hipModuleLaunchCooperativeKernel(const void* function, uint32_t x, uint32_t y, uint32_t z, uint32_t block_x,
                                       uint32_t block_y, uint32_t block_z, uint32_t lds, Stream* stream,
                                       void** arguments) {
  return launch(__func__, function, {{x, y, z}, {block_x, block_y, block_z}, lds, stream}, arguments,
                {.cooperative = true});
}

/// This one counts its grid in threads.
Error hipExtModuleLaunchKernel(const void* function, uint32_t x, uint32_t y, uint32_t z, uint32_t block_x,
                               uint32_t block_y, uint32_t block_z, size_t lds, Stream* stream, void** arguments,
                               void** extra, Event* start, Event* stop, uint32_t /*flags*/) {
  const Dim3 block{std::min(x, block_x), std::min(y, block_y), std::min(z, block_z)};
  if (block.x == 0 || block.y == 0 || block.z == 0)
    return launch(__func__, function, {{x, y, z}, block, lds, stream}, arguments);
  if (x % block.x != 0 || y % block.y != 0 || z % block.z != 0)
    return call(__func__, [](Runtime&) {
      throw Failure{Error::InvalidValue, "the grid's threads are no multiple of the block's"};
    });
  return launch(__func__, function, {{x / block.x, y / block.y, z / block.z}, block, lds, stream}, arguments,
                {extra, start, stop});
}

Error hipOccupancyMaxActiveBlocksPerMultiprocessor(int* out, const void* function, int threads, size_t lds) {
  return call(__func__, [&](Runtime& runtime) {
    require(threads > 0);
    give(out, workgroups_per_cu(runtime, *program_of(runtime, function), threads, lds));
  });
}

/// The largest block among those that put the most threads on a CU.
Error hipOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* function, size_t lds, int limit) {
  return call(__func__, [&](Runtime& runtime) {
    require(grid != nullptr && block != nullptr && limit >= 0);
    const std::shared_ptr<const Program> program = program_of(runtime, function);
    const int most = std::min(limit > 0 ? limit : INT32_MAX, program->descriptor.max_workgroup_size);
    std::pair<int, int> best;
    for (int threads = most; threads > 0; threads = (threads - 1) / kLanes * kLanes)
      best = std::max(best, {threads * workgroups_per_cu(runtime, *program, threads, lds), threads});
    *block = best.second;
    *grid = best.first / best.second * runtime.machine().cus();
  });
}

Error hipFuncGetAttributes(FunctionAttributes* out, const void* function) {
  return call(__func__, [&](Runtime& runtime) { give(out, attributes_of(runtime, function)); });
}

Error hipFuncGetAttribute(int* out, unsigned attribute, const void* function) {
  return call(__func__, [&](Runtime& runtime) {
    const FunctionAttributes all = attributes_of(runtime, function);
    // In the order of hipFunction_attribute.
    const std::array<size_t, 10> values{static_cast<size_t>(all.most_threads),
                                        all.lds_bytes,
                                        all.constant_bytes,
                                        all.scratch_bytes,
                                        static_cast<size_t>(all.registers),
                                        static_cast<size_t>(all.ptx_version),
                                        static_cast<size_t>(all.binary_version),
                                        0,
                                        static_cast<size_t>(all.most_dynamic_lds),
                                        0};
    require(attribute < values.size());
    give(out, values[attribute]);
  });
}

/// All of the LDS is a kernel's without asking, and none of it is cache.
Error hipFuncSetAttribute(const void* function, int attribute, int value) {
  return call(__func__, [&](Runtime& runtime) {
    constexpr int kMostDynamicLds = 8, kPreferredCarveout = 9;
    const int most = attributes_of(runtime, function).most_dynamic_lds;
    require(attribute == kPreferredCarveout || (attribute == kMostDynamicLds && value >= 0 && value <= most));
  });
}

Error hipFuncSetCacheConfig(const void* function, int /*config*/) {
  return call(__func__, [&](Runtime& runtime) { runtime.modules.kernel(function); });
}

Error hipGetFuncBySymbol(const void** out, const void* stub) {
  return call(__func__, [&](Runtime& runtime) {
    runtime.modules.kernel(stub);
    give(out, stub);
  });
}

}  // extern "C"

// The flags of the variants that have them make no difference on AMD's GPUs.
CDNASIM_HIP_ALIAS(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, hipOccupancyMaxActiveBlocksPerMultiprocessor);
CDNASIM_HIP_ALIAS(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, hipOccupancyMaxActiveBlocksPerMultiprocessor);
CDNASIM_HIP_ALIAS(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
                  hipOccupancyMaxActiveBlocksPerMultiprocessor);
CDNASIM_HIP_ALIAS(hipModuleOccupancyMaxPotentialBlockSize, hipOccupancyMaxPotentialBlockSize);
CDNASIM_HIP_ALIAS(hipModuleOccupancyMaxPotentialBlockSizeWithFlags, hipOccupancyMaxPotentialBlockSize);
CDNASIM_HIP_ALIAS(hipFuncSetSharedMemConfig, hipFuncSetCacheConfig);

// HIP 5 declares this one outside extern "C".
CDNASIM_HIP_ALIAS(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j,
                  hipExtModuleLaunchKernel);

}  // namespace cdnasim::hip
