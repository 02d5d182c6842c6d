#pragma once

#include <string>
#include <string_view>

namespace cdnasim {

/// Takes a string from the front of `bytes`, with its terminator and its padding to 8 bytes.
std::string_view take_padded_string(std::string_view& bytes);

/// What C's printf prints. `arguments` are as a device sends them: 8 bytes for each number, and strings in place. From
/// a conversion that is malformed or lacks its argument, the format is printed as it stands.
std::string printf_text(std::string_view format, std::string_view arguments);

}  // namespace cdnasim
