// What MODE and the output modifiers do to floats. Each function changes every element of a value in place.
#pragma once

#include "model/machine/basics.h"
#include "sim/exec/alu/mode.h"

namespace cdnasim::alu {

void flush_denormals(Lanes* value, Type type);

/// Multiplies by 2 to the power of `exponent`. Whatever is or becomes too small to be normal ends as +0.
void scale_output(Lanes* value, Type type, int exponent);

/// Clamps to the range from 0 to 1.
void clamp_output(Lanes* value, Type type, bool nan_becomes_zero);

/// Makes the host round in this way while it lives.
class HostRounding {
 public:
  explicit HostRounding(Rounding rounding);
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding();

 private:
  bool changed_;
};

}  // namespace cdnasim::alu
