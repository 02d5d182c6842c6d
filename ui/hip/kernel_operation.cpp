// From a launch's parameters to a call on the Gpu, with HIP's checks.
#include <algorithm>

#include <fmt/format.h>

#include "model/machine/machine.h"
#include "sim/exec/start/launch_fit.h"
#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

// The marks in a launch's `extra`.
constexpr std::uint64_t kBufferPointer = 1, kBufferSize = 2, kEndOfExtra = 3;

/// A kernel node's parameters, with copies of the arguments that they point to.
struct HeldLaunch : KernelParameters {
  KernelCall call;
  std::vector<void*> pointers;
};

std::string_view argument_buffer(void** extra) {
  const char* start = nullptr;
  const std::size_t* bytes = nullptr;
  for (; address_of(*extra) != kEndOfExtra; extra += 2) {
    require(address_of(*extra) == kBufferPointer || address_of(*extra) == kBufferSize);
    if (address_of(*extra) == kBufferPointer) start = static_cast<const char*>(extra[1]);
    if (address_of(*extra) == kBufferSize) bytes = static_cast<const std::size_t*>(extra[1]);
  }
  require(start != nullptr && bytes != nullptr);
  return {start, *bytes};
}

std::vector<ArgumentValue> arguments_of(const Program& program, const KernelParameters& parameters) {
  require(parameters.arguments == nullptr || parameters.extra == nullptr);
  const std::string_view buffer = parameters.extra != nullptr ? argument_buffer(parameters.extra) : "";
  if (!program.has_metadata) return {ArgumentValue(buffer.data(), buffer.size())};
  std::vector<ArgumentValue> values;
  for (const KernelArgument& argument : program.arguments) {
    if (argument.kind.starts_with("hidden_")) continue;
    if (parameters.extra != nullptr) {
      std::string bytes(buffer.substr(std::min<std::size_t>(argument.offset, buffer.size()), argument.size));
      bytes.resize(argument.size);
      values.emplace_back(bytes.data(), bytes.size());
    } else {
      require(parameters.arguments != nullptr && parameters.arguments[values.size()] != nullptr);
      values.emplace_back(parameters.arguments[values.size()], argument.size);
    }
  }
  return values;
}

void check_shape(const Machine& machine, const Program& program, const KernelCall& call, bool cooperative) {
  const auto refuse = [&](Error error, const std::string& cause) {
    throw Failure{error, fmt::format("{}<<<({}), ({}), {}>>> {}", program.name, fmt::join(call.grid, ", "),
                                     fmt::join(call.block, ", "), call.dynamic_lds, cause)};
  };
  double threads = 1, workgroups = 1;
  for (int axis = 0; axis < 3; ++axis) {
    threads *= call.block[axis];
    workgroups *= call.grid[axis];
    if (std::uint64_t{call.grid[axis]} * call.block[axis] > UINT32_MAX)
      refuse(Error::InvalidConfiguration, "has 2^32 threads or more along one axis");
  }
  if (threads == 0 || workgroups == 0) refuse(Error::InvalidConfiguration, "has no threads");
  if (threads > kLanes * kMaxWavesPerWorkgroup) refuse(Error::InvalidConfiguration, "has over 1024 threads in a block");
  if (threads > program.descriptor.max_workgroup_size)
    refuse(Error::LaunchFailure,
           fmt::format("is over its launch bound of {} threads", program.descriptor.max_workgroup_size));
  const Occupancy fit =
      occupancy(machine, resources_of(program, {.block = call.block, .dynamic_lds = call.dynamic_lds}));
  if (fit.workgroups_per_cu == 0) refuse(Error::InvalidValue, "does not fit a CU: " + fit.next_step);
  if (const int room = fit.workgroups_per_cu * machine.cus(); cooperative && workgroups > room)
    refuse(Error::CooperativeLaunchTooLarge, fmt::format("has more than the {} blocks that can run at once", room));
}

}  // namespace

Operation kernel_operation(Runtime& runtime, const KernelParameters& parameters, bool cooperative) {
  const Symbol& kernel = runtime.modules.kernel(parameters.function);
  const std::shared_ptr<const Program> program = runtime.modules.program(kernel);
  const auto held = std::make_shared<HeldLaunch>(HeldLaunch{parameters});
  held->call = {.module = *kernel.module->id,
                .kernel = kernel.name,
                .grid = {parameters.grid.x, parameters.grid.y, parameters.grid.z},
                .block = {parameters.block.x, parameters.block.y, parameters.block.z},
                .dynamic_lds = parameters.dynamic_lds};
  check_shape(runtime.machine(), *program, held->call, cooperative);
  held->call.arguments = arguments_of(*program, parameters);
  for (ArgumentValue& argument : held->call.arguments) held->pointers.push_back(argument.bytes.data());
  held->arguments = held->pointers.data();
  held->extra = nullptr;
  return {.type = NodeType::Kernel,
          .engine = Engine::Compute,
          .perform = [&runtime, held, module = kernel.module] { return runtime.launch(held->call, module->code); },
          .parameters = std::shared_ptr<const KernelParameters>(held)};
}

}  // namespace cdnasim::hip
