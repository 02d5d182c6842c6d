#include "sim/tools/layout/triton_form.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "sim/tools/layout/search.h"

namespace cdnasim {
namespace {

std::uint32_t guessed_element(const std::vector<LdsUse>& uses) {
  std::uint32_t narrowest = ~0U;
  for (const LdsUse& use : uses) narrowest = std::min<std::uint32_t>(narrowest, use.opcode.bytes);
  return narrowest <= 4 ? narrowest : 2;
}

std::string padded_form(const std::vector<Padding>& paddings, std::uint32_t element) {
  std::vector<std::string> pairs;
  for (const auto& [period, bytes] : paddings) {
    if (!std::has_single_bit(period) || !std::has_single_bit(bytes) || bytes < element) return {};
    pairs.push_back(fmt::format("[{}, {}]", period / element, bytes / element));
  }
  return fmt::format("PaddedSharedLayout with interval_padding_pairs=[{}], for {}-byte elements",
                     fmt::join(pairs, ", "), element);
}

/// Triton XORs (row / per_phase) % max_phase into the number of the vector within its row.
std::string swizzled_form(XorTerm term, const std::vector<LdsUse>& uses, std::uint32_t element) {
  const std::uint32_t vector = 1U << std::countr_zero(term.mask);
  const std::uint32_t phases = term.mask / vector + 1;
  const std::uint32_t phase_bytes = vector << term.shift;
  if (!std::has_single_bit(phases) || vector < element || phase_bytes < vector * phases) return {};
  std::uint32_t row = phase_bytes;
  for (const std::uint32_t pitch : likely_pitches(uses)) {
    if (std::has_single_bit(pitch) && pitch >= vector * phases) row = std::min(row, pitch);
  }
  return fmt::format("SwizzledSharedLayout(vec={}, per_phase={}, max_phase={}), for rows of {} {}-byte elements",
                     vector / element, phase_bytes / row, phases, row / element, element);
}

}  // namespace

std::string triton_form(const AddressMap& map, const std::vector<LdsUse>& uses, int element_bytes) {
  const std::uint32_t element = element_bytes > 0 ? element_bytes : guessed_element(uses);
  if (map.terms.empty() && !map.paddings.empty()) return padded_form(map.paddings, element);
  if (map.terms.size() == 1 && map.paddings.empty()) return swizzled_form(map.terms.front(), uses, element);
  return {};
}

}  // namespace cdnasim
