#include "sim/exec/start/launch_memory.h"

#include <algorithm>
#include <map>
#include <memory>

#include <fmt/core.h>

#include "sim/exec/host/heap.h"
#include "sim/exec/host/host.h"
#include "sim/exec/registers/wave_state.h"
#include "sim/exec/start/launch_fit.h"
#include "sim/launch/buffer_contents.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::size_t kMaxArgumentBytes = 1 << 20;
constexpr std::uint64_t kMaxImageBytes = std::uint64_t{1} << 36;

/// Compilers widen loads of arguments past the last one.
constexpr std::size_t kArgumentPadding = 256;

void put(std::string& bytes, std::size_t offset, std::size_t size, std::uint64_t value) {
  if (offset + size <= bytes.size()) std::memcpy(&bytes[offset], &value, std::min(size, sizeof(value)));
}

Region::Description fixed_region(std::string name, std::uint64_t base, std::string bytes) {
  const std::uint64_t size = bytes.size();
  const auto contents = [bytes = std::move(bytes)](std::uint64_t offset, std::span<std::byte> out) {
    std::memcpy(out.data(), &bytes[offset], out.size());
  };
  return {.name = std::move(name), .base = base, .size = size, .contents = contents, .keeps_reads = true};
}

int dimensions_of(const Launch& launch) {
  const auto used = [&](int axis) { return launch.grid[axis] > 1 || launch.block[axis] > 1; };
  return used(2) ? 3 : (used(1) ? 2 : 1);
}

/// hsa_kernel_dispatch_packet_t, and after it the part of amd_queue_t that kernels read.
std::string dispatch_packet(const Program& program, const Launch& launch) {
  constexpr std::size_t kApertures = kQueueAddress - kDispatchAddress + 0x40;
  std::string packet(512, '\0');
  put(packet, 2, 2, dimensions_of(launch));
  for (int axis = 0; axis < 3; ++axis) {
    put(packet, 4 + 2 * axis, 2, launch.block[axis]);
    put(packet, 12 + 4 * axis, 4, std::uint64_t{launch.grid[axis]} * launch.block[axis]);
  }
  put(packet, 24, 4, program.descriptor.scratch_bytes);
  put(packet, 28, 4, resources_of(program, launch).lds_bytes);
  put(packet, 40, 8, kKernargAddress);
  put(packet, kApertures, 4, kSharedAperture >> 32);
  put(packet, kApertures + 4, 4, kPrivateAperture >> 32);
  return packet;
}

/// What a cooperative launch on one GPU gives the device library: its mg_info, and then the counter for several grids.
std::string grid_sync_state(const Launch& launch) {
  const std::uint64_t workgroups = std::uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  std::string state(64, '\0');
  put(state, 0, 8, kGridSyncAddress + 48);
  put(state, 12, 4, 1);
  put(state, 24, 8, workgroups * threads_of(launch));
  put(state, 40, 4, workgroups);
  return state;
}

/// Those that are not listed are zero.
std::map<std::string, std::uint64_t> hidden_arguments(const Launch& launch) {
  std::map<std::string, std::uint64_t> values{{"hidden_grid_dims", dimensions_of(launch)},
                                              {"hidden_dynamic_lds_size", launch.dynamic_lds},
                                              {"hidden_shared_base", kSharedAperture >> 32},
                                              {"hidden_private_base", kPrivateAperture >> 32},
                                              {"hidden_queue_ptr", kQueueAddress},
                                              {"hidden_hostcall_buffer", kHostcallAddress},
                                              {"hidden_printf_buffer", kPrintfAddress},
                                              {"hidden_heap_v1", Heap::kAddress},
                                              {"hidden_multigrid_sync_arg", kGridSyncAddress}};
  for (int axis = 0; axis < 3; ++axis) {
    values[std::string("hidden_block_count_") + "xyz"[axis]] = launch.grid[axis];
    values[std::string("hidden_group_size_") + "xyz"[axis]] = launch.block[axis];
  }
  return values;
}

std::string argument_segment(const Program& program, const Launch& launch, const std::vector<std::uint64_t>& buffers,
                             const NamedAddresses& named) {
  std::size_t size = static_cast<std::uint32_t>(program.descriptor.kernarg_bytes);
  const std::vector<std::uint32_t> offsets =
      lay_out_arguments(launch, declared_arguments(program), program.has_metadata, size);
  for (const std::size_t offset : offsets) size = std::max(size, offset + 8);
  if (size > kMaxArgumentBytes) throw launch_error(launch, "args", "the arguments take more than 1 MiB");

  std::string segment(size + kArgumentPadding, '\0');
  std::map<std::string, std::uint64_t> hidden = hidden_arguments(launch);
  for (const KernelArgument& argument : program.arguments)
    put(segment, argument.offset, argument.size, hidden[argument.kind]);
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const LaunchArgument& argument = launch.arguments[i];
    std::uint64_t bits = argument.bits;
    if (argument.is_address())
      bits = argument.buffer ? buffers[i] + argument.pointer.plus : address_of(argument.pointer, named);
    put(segment, offsets[i], argument.bytes(), bits);
  }
  return segment;
}

Region::Description image_region(const Program& program) {
  std::uint64_t size = 0;
  for (const Segment& segment : program.segments) {
    if (segment.address > kMaxImageBytes || segment.size > kMaxImageBytes) {
      throw InputError(program.file, 0, "a segment of the code object lies beyond 64 GiB");
    }
    size = std::max(size, segment.address + segment.size);
  }
  const auto contents = [&program](std::uint64_t offset, std::span<std::byte> out) {
    for (const Segment& segment : program.segments) {
      const std::uint64_t first = std::max(offset, segment.address);
      const std::uint64_t end = std::min(offset + out.size(), segment.address + segment.bytes.size());
      if (first < end) std::memcpy(&out[first - offset], &segment.bytes[first - segment.address], end - first);
    }
  };
  return {.name = "the code object",
          .base = kImageBase,
          .size = round_up<std::uint64_t>(size, 4096),
          .contents = contents,
          .keeps_reads = true,
          .watched = !program.unset_variables.empty()};
}

/// `argument` is -1 for a buffer that is none.
Region::Description buffer_region(const BufferSpec& spec, int argument, const NamedAddresses& named, bool reads_much) {
  Region::Description region{
      .name = argument < 0 ? fmt::format("buffer '{}'", spec.name) : fmt::format("argument {}", argument + 1),
      .base = named.contains(spec.name) ? named.at(spec.name) : 0,
      .size = spec.bytes()};
  if (spec.fill != BufferSpec::Fill::File && spec.pointers.empty()) region.filled_argument = argument;
  if (spec.fill == BufferSpec::Fill::Zero && spec.pointers.empty()) return region;
  region.keeps_reads = reads_much && spec.fill != BufferSpec::Fill::File;
  region.contents = [contents = std::make_shared<const BufferContents>(spec, named)](
                        std::uint64_t offset, std::span<std::byte> out) { contents->read(offset, out); };
  return region;
}

/// The buffers that only pointers reach follow one another, beyond the slots of the arguments.
NamedAddresses place_names(const Program& program, const Launch& launch, const std::vector<std::uint64_t>& arguments) {
  constexpr std::uint64_t kGap = 8 << 20;
  NamedAddresses named;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto& buffer = launch.arguments[i].buffer;
    if (buffer && !buffer->name.empty()) named[buffer->name] = arguments[i];
  }
  for (std::uint64_t next = buffer_address(kMaxBuffers); const BufferSpec& buffer : launch.buffers) {
    named[buffer.name] = next;
    next += round_up<std::uint64_t>(buffer.bytes() + kGap, 2 << 20);
    if (next > kImageBase) throw launch_error(launch, "buffers", "the buffers take more than 3 TiB");
  }
  for (const BufferSpec& variable : launch.variables)
    named[variable.name] = program.image_base + symbol_of(program, launch, variable).address;
  return named;
}

}  // namespace

std::vector<DeclaredArgument> declared_arguments(const Program& program) {
  std::vector<DeclaredArgument> declared;
  declared.reserve(program.arguments.size());
  for (const auto& [name, kind, offset, size] : program.arguments) declared.push_back({name, kind, offset, size});
  return declared;
}

const DataSymbol& symbol_of(const Program& program, const Launch& launch, const BufferSpec& variable) {
  const auto& symbols = program.data_symbols;
  const auto found = std::ranges::find_if(
      symbols, [&](const DataSymbol& one) { return one.symbol == variable.name || one.name == variable.name; });
  if (found == symbols.end()) {
    std::vector<std::string> names(symbols.size());
    std::ranges::transform(symbols, names.begin(), &DataSymbol::name);
    throw InputError(launch.file, variable.line,
                     fmt::format("the code has no __device__ or __constant__ variable '{}'{}", variable.name,
                                 suggestion(variable.name, names)));
  }
  if (variable.bytes() <= found->size) return *found;
  throw InputError(launch.file, variable.line,
                   fmt::format("'{}' has {} bytes, and is given {}", variable.name, found->size, variable.bytes()));
}

std::vector<std::uint64_t> map_launch(const Program& program, const Launch& launch, bool reads_much,
                                      DeviceMemory& memory) {
  std::vector<std::uint64_t> addresses;
  addresses.reserve(launch.arguments.size());
  int buffers = 0;
  for (const LaunchArgument& argument : launch.arguments)
    addresses.push_back(argument.buffer ? buffer_address(buffers++) : 0);
  const NamedAddresses named = place_names(program, launch, addresses);
  memory.add(
      fixed_region("the kernel's arguments", kKernargAddress, argument_segment(program, launch, addresses, named)));
  memory.add(fixed_region("the dispatch packet", kDispatchAddress, dispatch_packet(program, launch)));
  memory.add(fixed_region("the grid's barrier", kGridSyncAddress, grid_sync_state(launch)));
  if (program.image_base == kImageBase) {
    Region& image = memory.add(image_region(program));
    for (const BufferSpec& variable : launch.variables) {
      std::vector<std::byte> bytes(variable.bytes());
      BufferContents(variable, named).read(0, bytes);
      const std::uint64_t address = named.at(variable.name);
      if (!image.holds(address, address + bytes.size() - 1))
        throw InputError(program.file, 0, fmt::format("'{}' lies outside the code object", variable.name));
      image.write(address, bytes.data(), bytes.size());
    }
  }
  for (int i = 0; i < std::ssize(launch.arguments); ++i) {
    if (!launch.arguments[i].buffer) continue;
    Region::Description region = buffer_region(*launch.arguments[i].buffer, i, named, reads_much);
    region.base = addresses[i];
    memory.add(std::move(region));
  }
  for (const BufferSpec& buffer : launch.buffers) memory.add(buffer_region(buffer, -1, named, reads_much));
  return addresses;
}

std::vector<BufferRange> buffer_ranges(const Program& program, const Launch& launch,
                                       const std::vector<std::uint64_t>& addresses, const DeviceMemory& memory) {
  std::vector<BufferRange> ranges{{{kScratchAddress, kMaxBufferBytes}, "scratch", -1, false}};
  for (const auto& [base, region] : memory.regions()) {
    if (base >= buffer_address(0) && region->about().size > 0)
      ranges.push_back({{base, region->about().size}, region->about().name});
  }
  const std::vector<std::uint32_t> offsets =
      lay_out_arguments(launch, declared_arguments(program), program.has_metadata, program.descriptor.kernarg_bytes);
  // Backwards, so that the first argument to point into a buffer names it.
  for (int index = static_cast<int>(offsets.size()); index-- > 0;) {
    const LaunchArgument& argument = launch.arguments[index];
    const std::uint64_t address = argument.buffer ? addresses[index] : argument.bits;
    const auto range = std::ranges::find_if(ranges, [&](const BufferRange& one) { return one.contains(address); });
    if (range == ranges.end() || !range->sized) continue;
    // A struct is given as several scalars, so the kernel's own argument is found by its offset.
    const auto declared = std::ranges::find_if(
        program.arguments, [&](const KernelArgument& one) { return offsets[index] - one.offset < one.size; });
    const bool is_declared = declared != program.arguments.end();
    range->argument = is_declared && !argument.buffer ? static_cast<int>(declared - program.arguments.begin()) : index;
    range->name = argument.buffer ? argument.buffer->name : "";
    if (range->name.empty() && is_declared) range->name = declared->name;
    if (range->name.empty()) range->name = fmt::format("argument {}", range->argument + 1);
  }
  return ranges;
}

}  // namespace cdnasim
