#pragma once

#include <string>
#include <vector>

namespace cdnasim {

/// Cuts kernels' names to at most `columns`, which is 16 or more. Names that differ still do: each keeps its start, and
/// then the words that tell it from the others.
std::vector<std::string> short_names(const std::vector<std::string>& names, std::size_t columns);

inline std::string short_name(const std::string& name, std::size_t columns) { return short_names({name}, columns)[0]; }

}  // namespace cdnasim
