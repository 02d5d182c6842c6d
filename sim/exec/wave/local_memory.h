#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "sim/exec/wave/host_span.h"
#include "sim/isa/instruction.h"

namespace cdnasim {

/// A workgroup's LDS or a wave's scratch. It has no storage unless something is loaded from it.
class LocalMemory {
 public:
  /// Zeroes `size` bytes. With `poisoning`, each dword remembers a skipped store that should have written it.
  void reset(std::size_t size, bool poisoning);

  /// Fills it with what is a NaN in f16, bf16, f32 and f64, so that using what nothing wrote shows in the results.
  void soil();

  std::span<const std::byte> bytes() const { return bytes_; }
  bool tracks_poison() const { return !poison_.empty(); }
  void poison(std::uint64_t address, int bytes, InstructionIndex store);

  /// Where reading or writing needs no check.
  HostSpan span_at(std::uint64_t, bool) { return {0, poison_.empty() ? bytes_.size() : 0, bytes_.data()}; }

  /// As read, for any number of bytes. False, having read nothing, if they need a check.
  bool read_all(std::uint64_t address, void* out, std::size_t bytes) {
    const HostSpan all = span_at(address, false);
    if (all.holds(address, bytes)) std::memcpy(out, all.at(address), bytes);
    return all.holds(address, bytes);
  }

  /// Bytes out of range read as zero. Throws StoresNeeded if any is poisoned.
  void read(std::uint64_t address, void* out, int bytes) const {
    if (address + bytes <= bytes_.size() && poison_.empty()) {
      std::memcpy(out, &bytes_[address], bytes);
    } else {
      read_checked(address, out, bytes);
    }
  }

  /// Bytes out of range are dropped.
  void write(std::uint64_t address, const void* in, int bytes) {
    if (address + bytes <= bytes_.size() && poison_.empty()) {
      std::memcpy(&bytes_[address], in, bytes);
    } else {
      write_checked(address, in, bytes);
    }
  }

 private:
  std::size_t in_range(std::uint64_t address, int bytes) const;
  void read_checked(std::uint64_t address, void* out, int bytes) const;
  void write_checked(std::uint64_t address, const void* in, int bytes);

  std::vector<std::byte> bytes_;
  std::vector<InstructionIndex> poison_;
};

}  // namespace cdnasim
