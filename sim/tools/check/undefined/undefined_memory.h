// Which bytes of a workgroup's LDS, or of a wave's scratch, hold undefined values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "sim/tools/check/undefined/origin.h"

namespace cdnasim::check {

class UndefinedMemory {
 public:
  UndefinedMemory(Origin::Source source, std::size_t size)
      : source_(source), size_(size), marks_(size + kWidest, kUnwritten) {}

  /// `bytes` are at most 16.
  bool defined(std::uint64_t address, int bytes) const {
    if (address >= size_) return false;
    unsigned __int128 marks = 0;
    std::memcpy(&marks, &marks_[address], kWidest);
    return marks << 8 * (kWidest - bytes) == 0;
  }

  /// Of at most a dword, which counts as defined if any of its bytes is.
  std::optional<Origin> origin(std::uint64_t address, int bytes, InstructionIndex reader) const {
    if (address >= size_) return Origin{.reader = reader, .source = Origin::Source::PastLds};
    if (std::count(&marks_[address], &marks_[address + bytes], kDefined) > 0) return std::nullopt;
    return marks_[address] == kUnwritten ? Origin{.reader = reader, .source = source_} : origins_[address / 4];
  }

  void define(std::uint64_t address, int bytes) {
    if (!defined(address, bytes)) mark(address, bytes, kDefined);
  }

  void spoil(std::uint64_t address, int bytes, const Origin& origin) {
    if (address >= size_) return;
    mark(address, bytes, kSpoiled);
    origins_.resize(marks_.size() / 4);
    origins_[address / 4] = origins_[(address + bytes - 1) / 4] = origin;
  }

 private:
  static constexpr int kWidest = 16;
  static constexpr std::uint8_t kDefined = 0, kUnwritten = 1, kSpoiled = 2;

  void mark(std::uint64_t address, int bytes, std::uint8_t value) {
    if (address < size_) std::fill_n(&marks_[address], std::min<std::size_t>(bytes, size_ - address), value);
  }

  Origin::Source source_;
  std::size_t size_;
  std::vector<std::uint8_t> marks_;
  std::vector<Origin> origins_;  ///< By dword, of what is spoiled.
};

}  // namespace cdnasim::check
