// A rearrangement of an LDS array: the new byte address as a function of the old.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cdnasim {

/// `bytes` of padding after every `period` bytes.
struct Padding {
  std::uint32_t period = 0;
  std::uint32_t bytes = 0;
  friend bool operator==(Padding, Padding) = default;
};

/// XORs `(address >> shift) & mask` into the address.
struct XorTerm {
  int shift = 0;
  std::uint32_t mask = 0;
  friend bool operator==(XorTerm, XorTerm) = default;
};

/// Paddings, then XORs. Paddings keep the order of addresses and each XOR moves higher bits into lower ones, so every
/// map is one-to-one.
struct AddressMap {
  std::vector<Padding> paddings;
  std::vector<XorTerm> terms;

  std::uint32_t operator()(std::uint32_t offset) const {
    std::uint32_t padded = offset;
    for (const auto& [period, bytes] : paddings) padded += offset / period * bytes;
    std::uint32_t address = padded;
    for (const auto& [shift, mask] : terms) address ^= (padded >> shift) & mask;
    return address;
  }

  bool is_identity() const { return paddings.empty() && terms.empty(); }

  /// Makes address bit `source` flip exactly the lower bits in `targets`.
  void set_flips(int source, std::uint32_t targets);

  /// The bytes that an array of `size` needs afterwards.
  std::uint32_t size_after(std::uint32_t size) const;

  /// How much arithmetic the formula takes, for preferring the simpler of two.
  int complexity() const;

  /// A C expression in `offset`, which may be a name or a bracketed expression.
  std::string formula(const std::string& offset = "offset") const;

  friend bool operator==(const AddressMap&, const AddressMap&) = default;
};

}  // namespace cdnasim
