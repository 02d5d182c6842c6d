#pragma once

#include <string>
#include <vector>

#include "sim/tools/layout/address_map.h"
#include "sim/tools/layout/lds_use.h"

namespace cdnasim {

/// `map` as the parameters of a Gluon shared layout, with the row and element size that they hold for.
/// Empty if it has no such form. `element_bytes` of 0 is guessed from the accesses.
std::string triton_form(const AddressMap& map, const std::vector<LdsUse>& uses, int element_bytes);

}  // namespace cdnasim
