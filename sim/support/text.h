#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cdnasim {

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// The parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string joined(std::span<const std::string> parts, std::string_view separator = ", ");

/// For the content of an element, or an attribute in double quotes, of SVG or HTML.
std::string xml_escaped(std::string_view text);

/// A whole decimal or 0x number with an optional sign. Values up to 2^64 - 1 keep their bit pattern.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_real(std::string_view text);

/// 1234567 as "1,234,567".
std::string with_commas(std::int64_t value);

/// 1234.56 as "1,235".
std::string rounded(double value);

/// 1234.56 to one place as "1234.6".
std::string decimals(double value, int places);

/// "; did you mean 'x'?" for the choice that is closest to `word`, or nothing if none is close.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

}  // namespace cdnasim
