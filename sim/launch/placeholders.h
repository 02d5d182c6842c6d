// What `cdnasim init` leaves for the user to fill in. A launch that still has any would give a result that means
// nothing.
#pragma once

#include <string_view>
#include <vector>

#include "sim/launch/toml_fields.h"

namespace cdnasim {

/// `text` is what `document` was parsed from.
std::vector<Launch::Placeholder> find_placeholders(const toml::table& document, std::string_view text);

/// Throws InputError, naming them all, if the launch has any.
void refuse_placeholders(const Launch& launch);

}  // namespace cdnasim
