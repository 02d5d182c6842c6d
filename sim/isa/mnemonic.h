#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace cdnasim {

/// Whether `mnemonic` belongs to one of the families that `prefixes` name.
inline bool in_family(std::string_view mnemonic, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return mnemonic.starts_with(prefix); });
}

}  // namespace cdnasim
