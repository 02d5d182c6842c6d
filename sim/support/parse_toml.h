// Inline, so that only the layers that read TOML depend on toml++.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <fmt/core.h>
#include <toml++/toml.h>

#include "sim/support/error.h"

namespace cdnasim {

/// `origin` is the file, or the option, that messages name. Throws InputError.
inline toml::table parse_toml(std::string_view text, const std::string& origin) {
  // toml++ limits the nesting of brackets but recurses without a limit on dotted keys.
  constexpr int kMaxDots = 8192;
  if (std::ranges::count(text, '.') > kMaxDots) {
    throw InputError(origin, 0, fmt::format("more than {} dots is over the limit for a TOML file", kMaxDots));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(origin, origin.starts_with("--") ? 0 : error.source().begin.line,
                     std::string(error.description()));
  }
}

}  // namespace cdnasim
