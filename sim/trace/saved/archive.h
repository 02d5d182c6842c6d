// Values as bytes and back. One `fields(archive, value)` for each struct lists its members for both directions.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "sim/support/error.h"

namespace cdnasim::saved {

/// Integers are zigzag varints, doubles go as their bits, and containers follow their size.
template <bool kReading>
class Archive {
 public:
  static constexpr bool kReads = kReading;

  Archive() = default;
  explicit Archive(std::string_view input) : input_(input) {}

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

  const std::string& output() const { return output_; }
  bool exhausted() const { return input_.empty(); }

 private:
  /// What a few bytes may unpack to, so that a wrong count cannot exhaust memory.
  static constexpr std::uint64_t kMaxMemory = std::uint64_t{8} << 30;

  void transfer_integer(std::int64_t& value) {
    if constexpr (kReading) {
      std::uint64_t bits = 0;
      for (int shift = 0;; shift += 7) {
        if (input_.empty() || shift >= 64) throw InputError("a number is cut short or too long");
        const auto byte = static_cast<std::uint8_t>(input_.front());
        input_.remove_prefix(1);
        bits |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) break;
      }
      value = static_cast<std::int64_t>(bits >> 1 ^ (0 - (bits & 1)));
    } else {
      std::uint64_t bits = static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
      for (; bits >= 0x80; bits >>= 7) output_.push_back(static_cast<char>(bits | 0x80));
      output_.push_back(static_cast<char>(bits));
    }
  }

  std::size_t transfer_size(std::size_t size, std::size_t element_bytes) {
    transfer(size);
    memory_ += size * element_bytes;
    if (kReading && (size > input_.size() || memory_ > kMaxMemory)) {
      throw InputError("a list is longer than the file");
    }
    return size;
  }

  template <class Value>
  void transfer(Value& value) {
    if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      auto wide = static_cast<std::int64_t>(value);
      transfer_integer(wide);
      if constexpr (kReading) value = static_cast<Value>(wide);
    } else if constexpr (std::is_same_v<Value, double>) {
      auto bits = std::bit_cast<std::int64_t>(value);
      transfer_integer(bits);
      if constexpr (kReading) value = std::bit_cast<double>(bits);
    } else if constexpr (requires { value.fill(value[0]); }) {
      for (auto& element : value) transfer(element);
    } else {
      fields(*this, value);
    }
  }

  void transfer(std::string& text) {
    const std::size_t size = transfer_size(text.size(), 1);
    if constexpr (kReading) {
      text = input_.substr(0, size);
      input_.remove_prefix(size);
    } else {
      output_ += text;
    }
  }

  template <class Element>
  void transfer(std::vector<Element>& list) {
    const std::size_t size = transfer_size(list.size(), sizeof(Element));
    // Reserving touches no memory, so a wrong count costs only as much as is really read.
    if constexpr (kReading) list.reserve(size);
    for (std::size_t i = 0; i < size; ++i) transfer(kReading ? list.emplace_back() : list[i]);
  }

  template <class Key, class Mapped>
  void transfer(std::map<Key, Mapped>& map) {
    std::vector<std::pair<Key, Mapped>> entries(map.begin(), map.end());
    transfer(entries);
    if constexpr (kReading) map.insert(entries.begin(), entries.end());
  }

  template <class First, class Second>
  void transfer(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }

  std::string_view input_;
  std::string output_;
  std::uint64_t memory_ = 0;
};

using Reader = Archive<true>;
using Writer = Archive<false>;

}  // namespace cdnasim::saved
