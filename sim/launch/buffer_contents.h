#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/launch/pointers.h"

namespace cdnasim {

/// What a buffer holds before the launch. Fills are computed from the offset, so they take no memory.
class BufferContents {
 public:
  /// Reads the buffer's file, if it has one. `addresses` has the targets of its pointers. Throws InputError.
  explicit BufferContents(BufferSpec spec, const NamedAddresses& addresses = {});

  const BufferSpec& spec() const { return spec_; }

  /// Any range of bytes; those past the end are zero. Safe to call from several threads.
  void read(std::uint64_t offset, std::span<std::byte> out) const;

 private:
  void read_data(std::uint64_t offset, std::span<std::byte> out) const;

  /// The eight bytes at offset `8 * index` of a fill.
  std::uint64_t word(std::uint64_t index) const;
  std::uint64_t random_element(std::uint64_t random_bits) const;

  BufferSpec spec_;
  int element_bits_;
  std::string file_bytes_;
  std::map<std::uint64_t, std::uint64_t> pointers_;
  std::vector<std::uint16_t> random_minifloats_;  ///< Every value that a random fill of a narrow float can take.
};

}  // namespace cdnasim
