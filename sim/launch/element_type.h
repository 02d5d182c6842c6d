// What each element type of a buffer or scalar is.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/launch/launch.h"
#include "sim/support/minifloat.h"

namespace cdnasim {

struct ElementTraits {
  enum class Kind : std::uint8_t { Unsigned, Signed, Float };

  std::string_view name;
  int size;
  Kind kind;
  const Minifloat* minifloat = nullptr;  ///< For floats narrower than 32 bits.

  bool is_float() const { return kind == Kind::Float; }
  std::uint64_t mask() const { return ~std::uint64_t{0} >> (64 - 8 * size); }
};

const ElementTraits& traits_of(ElementType type);

/// By its name in a launch file, in any letter case.
std::optional<ElementType> find_element_type(std::string_view name);
std::vector<std::string> element_type_names();

/// The bits of element `index` of an array.
std::uint64_t element_at(ElementType type, std::string_view bytes, std::size_t index);

}  // namespace cdnasim
