#pragma once

#include <functional>
#include <memory>

#include "sim/isa/wave_source.h"

namespace cdnasim {

/// Sees an instruction's effects before the engine does, and may change them. Calls for different XCDs may overlap.
using Tap = std::function<void(int xcd, InstructionIndex, Effects&)>;

/// Passes the `wanted` instructions of `source`, which must outlive it, through `tap`, and has each workgroup take
/// `extra_lds` more bytes.
std::unique_ptr<WaveSource> tapped(WaveSource& source, const std::vector<bool>& wanted, Tap tap, int extra_lds);

}  // namespace cdnasim
