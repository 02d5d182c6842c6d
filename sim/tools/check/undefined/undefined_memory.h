// Which bytes of a workgroup's LDS, or of a wave's scratch, hold undefined values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "sim/exec/registers/lanes.h"
#include "sim/tools/check/undefined/origin.h"

namespace cdnasim::check {

class UndefinedMemory {
 public:
  UndefinedMemory(Origin::Source source, std::size_t size)
      : source_(source), size_(size), undefined_bytes_(size), marks_(size + kWidest, kUnwritten) {}

  /// Those of the lanes for which any of `bytes` bytes, at most 16, is undefined or outside.
  LaneMask undefined_lanes(const Lanes& addresses, LaneMask lanes, int bytes) const {
    std::uint32_t highest = 0;
    for (const std::uint32_t address : addresses) highest = std::max(highest, address);
    if (undefined_bytes_ == 0 && std::size_t{highest} + bytes <= size_) return 0;
    const unsigned __int128 wanted = ~static_cast<unsigned __int128>(0) >> 8 * (kWidest - bytes);
    LaneMask undefined = 0;
    for_each_lane(lanes, [&](int lane) {
      unsigned __int128 marks = 0;
      std::memcpy(&marks, &marks_[std::min<std::size_t>(addresses[lane], size_)], kWidest);
      undefined |= LaneMask{(marks & wanted) != 0} << lane;
    });
    return undefined;
  }

  /// Of at most a dword, which counts as defined if any of its bytes is.
  std::optional<Origin> origin(std::uint64_t address, int bytes, InstructionIndex reader) const {
    if (address >= size_) return Origin{.reader = reader, .source = Origin::Source::PastLds};
    if (std::count(&marks_[address], &marks_[address + bytes], kDefined) > 0) return std::nullopt;
    return marks_[address] == kUnwritten ? Origin{.reader = reader, .source = source_} : origins_[address / 4];
  }

  void define(const Lanes& addresses, LaneMask lanes, int bytes) {
    for_each_lane(undefined_lanes(addresses, lanes, bytes), [&](int lane) { mark(addresses[lane], bytes, kDefined); });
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
    for (std::uint64_t at = address; at < std::min<std::uint64_t>(address + bytes, size_); ++at) {
      undefined_bytes_ += (value != kDefined ? 1 : 0) - (marks_[at] != kDefined ? 1 : 0);
      marks_[at] = value;
    }
  }

  Origin::Source source_;
  std::size_t size_;
  std::size_t undefined_bytes_;
  std::vector<std::uint8_t> marks_;
  std::vector<Origin> origins_;  ///< By dword, of what is spoiled.
};

}  // namespace cdnasim::check
