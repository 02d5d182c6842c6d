// One piece of work for a stream or a graph.
#pragma once

#include <functional>
#include <memory>

#include "ui/hip/abi.h"

namespace cdnasim::hip {

struct Event;
class Runtime;

/// The parts of the device that work side by side in simulated time. Kernels never overlap each other.
enum class Engine : std::uint8_t { Compute, ToDevice, ToHost, None };

struct Operation {
  NodeType type = NodeType::Empty;
  Engine engine = Engine::None;
  std::function<double()> perform;  ///< Returns the microseconds that it takes.
  std::function<void()> callback;   ///< The program's own.
  std::shared_ptr<Event> event;     ///< To record or to wait for.
  bool blocks_host = false;         ///< It uses pageable memory, which the program may reuse once the call returns.
  std::shared_ptr<const void> parameters;  ///< As a graph's node gives them back: the struct for `type`.
};

// These check their parameters, and throw Failure.
Operation kernel_operation(Runtime& runtime, const KernelParameters& parameters, bool cooperative = false);
Operation copy_operation(Runtime& runtime, const CopyParameters& parameters);
Operation fill_operation(Runtime& runtime, const FillParameters& parameters);
Operation host_operation(const HostParameters& parameters);

CopyParameters linear_copy(void* to, const void* from, std::size_t bytes, CopyKind kind);

/// `bytes` of a variable, from `offset` on.
void* part_of_variable(Runtime& runtime, const void* shadow, std::size_t offset, std::size_t bytes);

}  // namespace cdnasim::hip
