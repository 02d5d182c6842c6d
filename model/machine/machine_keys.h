// The key of each machine value, and the range that it may take.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/machine/machine.h"

namespace cdnasim {

struct MachineKey {
  std::string name;
  std::variant<int*, double*, bool*, LaneGrouping*> value;
  double min = 0;
  double max = 100'000;
  bool optional = false;  ///< A file that lacks it takes the value of its target's usual product.

  /// Throws InputError, naming the key, if `text` is not a value that it may take.
  void assign(const std::string& text) const;
};

/// The keys point into `machine`.
std::vector<MachineKey> keys_of(Machine& machine);

/// "lds.read_b128"
std::string section_of(LdsClass kind);

}  // namespace cdnasim
