#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "sim/launch/launch.h"

namespace cdnasim {

/// What a buffer holds before the launch. Fills are computed from the offset, so they take no memory.
class BufferContents {
 public:
  /// Reads the buffer's file, if it has one. Throws InputError.
  explicit BufferContents(BufferSpec spec);

  const BufferSpec& spec() const { return spec_; }

  /// Any range of bytes; those past the end are zero. Safe to call from several threads.
  void read(std::uint64_t offset, std::span<std::byte> out) const;

 private:
  BufferSpec spec_;
  std::string file_bytes_;
};

}  // namespace cdnasim
