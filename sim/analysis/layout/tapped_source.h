#pragma once

#include <functional>
#include <memory>

#include "sim/isa/wave_source.h"

namespace cdnasim {

/// Sees an instruction's effects before the engine does, and may change them.
using Tap = std::function<void(InstructionIndex, Effects&)>;

/// Passes `source`, which must outlive it, through `tap`, and has each workgroup take `extra_lds` more bytes.
std::unique_ptr<WaveSource> tapped(WaveSource& source, Tap tap, int extra_lds);

}  // namespace cdnasim
