#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cdnasim {

/// The sizes of a matrix product, or of one workgroup's tile of it.
struct GemmShape {
  std::int64_t m = 0, n = 0, k = 0;

  std::string text() const;
  friend bool operator==(const GemmShape&, const GemmShape&) = default;
};

/// Reads "MxNxK". `option` names it in the InputError.
GemmShape parse_gemm_shape(std::string_view text, std::string_view option);

}  // namespace cdnasim
