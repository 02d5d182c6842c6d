// For writing TOML with comments, which toml++ cannot.
#pragma once

#include <string>
#include <string_view>

namespace cdnasim {

/// Fit to stand between double quotes, or in a comment without ending it.
std::string toml_escaped(std::string_view text);

inline std::string toml_string(std::string_view text) { return '"' + toml_escaped(text) + '"'; }

}  // namespace cdnasim
