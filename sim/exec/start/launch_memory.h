// What device memory holds when a launch starts: buffers, arguments, the dispatch packet and the code object.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/exec/memory/device_memory.h"
#include "sim/isa/program.h"
#include "sim/isa/wave_source.h"
#include "sim/launch/argument_layout.h"
#include "sim/launch/launch.h"

namespace cdnasim {

inline constexpr std::uint64_t kQueueAddress = kDispatchAddress + 256;
inline constexpr std::uint64_t kGridSyncAddress = slot_address(14);

std::vector<DeclaredArgument> declared_arguments(const Program& program);

/// What one of the launch's variables sets. Throws InputError if there is none, or it is too small.
const DataSymbol& symbol_of(const Program& program, const Launch& launch, const BufferSpec& variable);

/// Returns the address of each argument's buffer, or 0 for a scalar. With `reads_much`, pages that are only read are
/// kept too. Throws InputError.
std::vector<std::uint64_t> map_launch(const Program& program, const Launch& launch, bool reads_much,
                                      DeviceMemory& memory);

/// Scratch memory and every buffer, by address. `addresses` are those that map_launch returned.
std::vector<BufferRange> buffer_ranges(const Program& program, const Launch& launch,
                                       const std::vector<std::uint64_t>& addresses, const DeviceMemory& memory);

}  // namespace cdnasim
