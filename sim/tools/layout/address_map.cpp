#include "sim/tools/layout/address_map.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace cdnasim {

void AddressMap::set_flips(int source, std::uint32_t targets) {
  for (int target = 0; target < source; ++target) {
    const int shift = source - target;
    const std::uint32_t bit = 1U << target;
    auto term = std::ranges::lower_bound(terms, shift, {}, &XorTerm::shift);
    if (term == terms.end() || term->shift != shift) {
      if ((targets & bit) == 0) continue;
      term = terms.insert(term, {shift, 0});
    }
    term->mask = (term->mask & ~bit) | (targets & bit);
    if (term->mask == 0) terms.erase(term);
  }
}

std::uint32_t AddressMap::size_after(std::uint32_t size) const {
  std::uint32_t padded = size;
  for (const auto& [period, bytes] : paddings) padded += size / period * bytes;

  // The XORs permute aligned blocks within themselves, so only a last, partial block can reach further.
  std::uint32_t flipped = 0;
  for (const XorTerm& term : terms) flipped |= term.mask;
  const AddressMap xors{.terms = terms};
  std::uint32_t end = padded;
  for (std::uint32_t offset = padded & ~(std::bit_ceil(flipped + 1) - 1); offset < padded; ++offset) {
    end = std::max(end, xors(offset) + 1);
  }
  return end;
}

int AddressMap::complexity() const {
  constexpr int kOperation = 16;  // More than the bits of any mask.
  int total = 0;
  for (const Padding& padding : paddings) total += std::has_single_bit(padding.period) ? kOperation : 2 * kOperation;
  for (const XorTerm& term : terms) total += kOperation + std::popcount(term.mask);
  return total;
}

std::string AddressMap::formula(const std::string& offset) const {
  std::string padded = offset;
  for (const auto& [period, bytes] : paddings) padded += fmt::format(" + {} / {} * {}", offset, period, bytes);
  if (terms.empty()) return padded;
  if (!paddings.empty()) padded = "(" + padded + ")";
  std::string text = padded;
  for (const auto& [shift, mask] : terms) text += fmt::format(" ^ (({} >> {}) & {:#x})", padded, shift, mask);
  return text;
}

}  // namespace cdnasim
