// Copies and fills. Their times are estimates from bandwidths, since they are no kernels of the program.
#include <cstring>
#include <vector>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/support/files.h"
#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

/// One side of a copy or a fill.
struct Box {
  char* start;
  std::size_t pitch, slice;

  char* row(std::size_t y, std::size_t z) const { return start + y * pitch + z * slice; }
};

Box box_of(const PitchedPointer& pitched, const Position& position, const Extent& extent) {
  const bool flat = extent.height == 1 && extent.depth == 1;
  require(flat || pitched.pitch >= position.x + extent.width, Error::InvalidPitchValue);
  require(extent.depth == 1 || pitched.height >= position.y + extent.height);
  require(pitched.pointer != nullptr);
  const Box whole{static_cast<char*>(pitched.pointer), pitched.pitch, pitched.pitch * pitched.height};
  return {whole.row(position.y, position.z) + position.x, whole.pitch, whole.slice};
}

/// Whether the runtime knows the memory. If so, all of the box must lie in one block.
bool is_known(Runtime& runtime, const Box& box, const Extent& extent) {
  const Block block = runtime.allocations.block_at(box.start);
  if (block.bytes == 0 && !is_on_device(box.start)) return false;
  const auto span = static_cast<long double>(extent.width) + static_cast<long double>(extent.height - 1) * box.pitch +
                    static_cast<long double>(extent.depth - 1) * box.slice;
  if (block.bytes == 0)
    throw Failure{Error::InvalidValue, "the device pointer is in no allocation, and may have been freed"};
  if (span > block.address + block.bytes - address_of(box.start)) {
    // Only part of a host's array may be registered.
    if (block.kind == MemoryKind::Registered) return false;
    throw Failure{Error::InvalidValue, fmt::format("{} bytes from offset {} end past an allocation of {}", span,
                                                   address_of(box.start) - block.address, block.bytes)};
  }
  return true;
}

double transfer_us(const MemoryValues& memory, Engine engine, double bytes) {
  const double gb_per_s =
      engine == Engine::Compute ? memory.hbm.peak_gb_per_s * memory.hbm.efficiency : memory.host.gb_per_s;
  return memory.clock.launch_us + bytes / gb_per_s / 1000;
}

void copy_row(Gpu& gpu, char* to, const char* from, std::size_t bytes) {
  if (is_on_device(to) && is_on_device(from)) return gpu.copy(address_of(to), address_of(from), bytes);
  if (is_on_device(to)) return gpu.write(address_of(to), from, bytes);
  if (is_on_device(from)) return gpu.read(to, address_of(from), bytes);
  std::memmove(to, from, bytes);
}

void fill_row(Gpu& gpu, DeviceAddress to, std::string_view pattern, std::size_t bytes) {
  if (pattern.find_first_not_of(pattern[0]) == std::string_view::npos) return gpu.fill(to, pattern[0], bytes);
  std::string part;
  while (part.size() < std::min(bytes, kMiB)) part += pattern;
  for (std::size_t done = 0; done < bytes; done += part.size())
    gpu.write(to + done, part.data(), std::min(part.size(), bytes - done));
}

}  // namespace

CopyParameters linear_copy(void* to, const void* from, std::size_t bytes, CopyKind kind) {
  return {
      .from = {const_cast<void*>(from), bytes, bytes, 1}, .to = {to, bytes, bytes, 1}, .extent = {bytes}, .kind = kind};
}

void* part_of_variable(Runtime& runtime, const void* shadow, std::size_t offset, std::size_t bytes) {
  const DeviceVariable variable = runtime.modules.variable(shadow);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return pointer_to(variable.address + offset);
}

Operation copy_operation(Runtime& runtime, const CopyParameters& parameters) {
  const auto [from_array, from_position, from_pointer, to_array, to_position, to_pointer, size, kind] = parameters;
  const Extent extent = size;
  if (from_array != nullptr || to_array != nullptr) throw Failure{Error::NotSupported, "these GPUs have no arrays"};
  require((kind >= CopyKind::HostToHost && kind <= CopyKind::Default) || kind == CopyKind::DeviceToDeviceNoCu,
          Error::InvalidMemcpyDirection);
  Operation copy{.type = NodeType::Copy, .parameters = std::make_shared<CopyParameters>(parameters)};
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return copy;

  const Box to = box_of(to_pointer, to_position, extent), from = box_of(from_pointer, from_position, extent);
  const bool to_known = is_known(runtime, to, extent), from_known = is_known(runtime, from, extent);
  // As in HIP, the pointers decide the direction, whatever `kind` says.
  copy.engine = !is_on_device(to.start)    ? Engine::ToHost
                : is_on_device(from.start) ? Engine::Compute
                                           : Engine::ToDevice;
  copy.blocks_host = !to_known || !from_known;
  copy.perform = [&runtime, to, from, extent, engine = copy.engine] {
    for (std::size_t z = 0; z < extent.depth; ++z) {
      for (std::size_t y = 0; y < extent.height; ++y)
        copy_row(runtime.gpu(), to.row(y, z), from.row(y, z), extent.width);
    }
    const std::size_t bytes = extent.width * extent.height * extent.depth;
    if (is_on_device(to.start)) runtime.profiled().note_write(address_of(to.start), bytes);
    return transfer_us(runtime.machine().memory, engine,
                       static_cast<double>(bytes) * (engine == Engine::Compute ? 2 : 1));
  };
  return copy;
}

Operation fill_operation(Runtime& runtime, const FillParameters& parameters) {
  const unsigned element = parameters.element_bytes;
  require((element == 1 || element == 2 || element == 4) && parameters.width <= SIZE_MAX / element);
  const Extent extent{parameters.width * element, parameters.height};
  Operation fill{.type = NodeType::Fill, .parameters = std::make_shared<FillParameters>(parameters)};
  if (extent.width == 0 || extent.height == 0) return fill;
  require(extent.height == 1 || parameters.pitch >= extent.width);
  const Box to = box_of({parameters.to, parameters.pitch}, {}, extent);
  if (!is_known(runtime, to, extent)) throw Failure{Error::InvalidValue, "that is no memory of the device"};
  fill.engine = Engine::Compute;
  fill.perform = [&runtime, to, extent,
                  pattern = std::string(reinterpret_cast<const char*>(&parameters.value), element)] {
    for (std::size_t y = 0; y < extent.height; ++y)
      fill_row(runtime.gpu(), address_of(to.row(y, 0)), pattern, extent.width);
    runtime.profiled().note_write(address_of(to.start), extent.width * extent.height);
    return transfer_us(runtime.machine().memory, Engine::Compute, static_cast<double>(extent.width * extent.height));
  };
  return fill;
}

}  // namespace cdnasim::hip
