#include "sim/tools/grid/gemm_shape.h"

#include <fmt/core.h>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {

std::string GemmShape::text() const { return fmt::format("{}x{}x{}", m, n, k); }

GemmShape parse_gemm_shape(std::string_view text, std::string_view option) {
  constexpr std::int64_t kLargest = 1 << 20;
  const std::string lower = lower_case(text);
  const auto parts = split(lower, 'x');
  const auto size = [&](std::size_t index) {
    const auto value = parts.size() == 3 ? parse_integer(trim(parts[index])) : std::nullopt;
    if (!value || *value < 1 || *value > kLargest) {
      throw InputError(fmt::format("{} {}: expected MxNxK, three sizes from 1 to {}", option, text, kLargest));
    }
    return *value;
  };
  return {size(0), size(1), size(2)};
}

}  // namespace cdnasim
