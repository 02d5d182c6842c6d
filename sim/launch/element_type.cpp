#include "sim/launch/element_type.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

using enum ElementTraits::Kind;

// In the order of ElementType.
constexpr std::array<ElementTraits, 16> kTraits{{
    {"u8", 1, Unsigned},
    {"i8", 1, Signed},
    {"u16", 2, Unsigned},
    {"i16", 2, Signed},
    {"u32", 4, Unsigned},
    {"i32", 4, Signed},
    {"u64", 8, Unsigned},
    {"i64", 8, Signed},
    {"f16", 2, Float, &kF16},
    {"bf16", 2, Float, &kBf16},
    {"f32", 4, Float},
    {"f64", 8, Float},
    {"f8e4m3", 1, Float, &kE4M3},
    {"f8e5m2", 1, Float, &kE5M2},
    {"f8e4m3fnuz", 1, Float, &kE4M3Fnuz},
    {"f8e5m2fnuz", 1, Float, &kE5M2Fnuz},
}};

std::uint64_t wrap_to_integer(double value) {
  if (!std::isfinite(value)) return 0;
  const auto magnitude = static_cast<std::uint64_t>(std::fmod(std::fabs(value), 0x1p64));
  return value < 0 ? -magnitude : magnitude;
}

}  // namespace

const ElementTraits& traits_of(ElementType type) { return kTraits[static_cast<std::size_t>(type)]; }
int size_of(ElementType type) { return traits_of(type).size; }
std::string_view name_of(ElementType type) { return traits_of(type).name; }

std::optional<ElementType> find_element_type(std::string_view name) {
  const auto* found = std::ranges::find(kTraits, lower_case(name), &ElementTraits::name);
  if (found == kTraits.end()) return std::nullopt;
  return static_cast<ElementType>(found - kTraits.begin());
}

std::vector<std::string> element_type_names() {
  std::vector<std::string> names;
  names.reserve(kTraits.size());
  for (const ElementTraits& traits : kTraits) names.emplace_back(traits.name);
  return names;
}

std::uint64_t element_at(ElementType type, std::string_view bytes, std::size_t index) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * size_of(type)], size_of(type));
  return bits;
}

std::uint64_t encode_element(ElementType type, double value) {
  const ElementTraits& traits = traits_of(type);
  if (traits.minifloat != nullptr) return traits.minifloat->encode(value);
  if (type == ElementType::F32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (type == ElementType::F64) return std::bit_cast<std::uint64_t>(value);
  return wrap_to_integer(value) & traits.mask();
}

double decode_element(ElementType type, std::uint64_t bits) {
  const ElementTraits& traits = traits_of(type);
  bits &= traits.mask();
  if (traits.minifloat != nullptr) return traits.minifloat->decode(static_cast<std::uint32_t>(bits));
  if (type == ElementType::F32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == ElementType::F64) return std::bit_cast<double>(bits);
  if (traits.kind == Unsigned) return static_cast<double>(bits);
  const int unused = 64 - 8 * traits.size;
  return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

}  // namespace cdnasim
