#include "sim/launch/toml_text.h"

#include <cctype>

#include <fmt/core.h>

namespace cdnasim {

std::string toml_escaped(std::string_view text) {
  std::string result;
  for (const unsigned char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += std::iscntrl(letter) != 0 ? fmt::format("\\u{:04x}", letter) : std::string(1, static_cast<char>(letter));
  }
  return result;
}

}  // namespace cdnasim
