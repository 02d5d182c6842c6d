#pragma once

#include <vector>

#include "sim/load/object/code_object.h"

namespace cdnasim::load {

std::vector<DataSymbol> find_data_symbols(const CodeObject& object);

/// The variables that hold only zeros, by address. A code object does not tell an initialiser of zeros from none, so
/// those that `sources` declare with one are left out.
std::vector<UnsetVariable> find_unset_variables(const CodeObject& object, const std::vector<SourceFile>& sources);

}  // namespace cdnasim::load
