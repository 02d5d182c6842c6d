// Values as bytes and back. A struct lists its members once, for both directions, in one of two functions:
//
//   void fields(auto& archive, Point& it) { archive(it.x, it.y); }                     // Packed, by position.
//   void keys(auto& record, Point& it) { record(Keyed{"x", it.x}, Keyed{"y", it.y}); }  // By key.
//
// Reading a record skips the keys that it does not know, and leaves the members whose keys are missing as they are.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "sim/support/error.h"

namespace cdnasim {

template <class Value>
struct Keyed {
  std::string_view key;
  Value& value;
};

template <class Value>
Keyed(std::string_view, Value&) -> Keyed<Value>;

/// Integers are zigzag varints, doubles go as their bits, and text and lists follow their size. A record is a run of
/// key, length in four bytes and value, which an empty key ends.
template <bool kReading>
class Archive {
 public:
  static constexpr bool kReads = kReading;

  Archive() = default;
  explicit Archive(std::string_view input) : input_(input) {}

  template <class... Values>
  void operator()(Values&&... values) {
    // Both directions share one list of members, which is therefore not const; a writer changes nothing.
    static_assert(!kReading || (!std::is_const_v<std::remove_reference_t<Values>> && ...));
    (transfer(const_cast<std::remove_cvref_t<Values>&>(values)), ...);
  }

  const std::string& output() const { return output_; }
  bool exhausted() const { return input_.empty(); }

  /// One entry of a record, whose value `write_value` writes.
  template <class Write>
  void write_entry(std::string key, const Write& write_value) {
    transfer(key);
    const std::size_t start = output_.append(sizeof(Length), '\0').size();
    write_value();
    const auto length = static_cast<Length>(output_.size() - start);
    std::memcpy(&output_[start - sizeof(Length)], &length, sizeof(Length));
  }
  void end_record() { (*this)(std::string()); }

 private:
  using Length = std::uint32_t;

  /// What a few bytes may unpack to, so that a wrong count cannot exhaust memory.
  static constexpr std::uint64_t kMaxMemory = std::uint64_t{8} << 30;

  /// What `keys` is given.
  struct Record {
    static constexpr bool kReads = kReading;

    Archive& archive;
    std::vector<std::pair<std::string_view, std::string_view>> entries;  ///< Those that were read.

    template <class... Values>
    void operator()(Keyed<Values>... members) {
      (transfer(members.key, members.value), ...);
    }

    template <class Value>
    void transfer(std::string_view key, Value& value) {
      if constexpr (kReading) {
        const auto entry = std::ranges::find_if(entries, [&](const auto& one) { return one.first == key; });
        if (entry == entries.end()) return;
        const std::string_view rest = std::exchange(archive.input_, entry->second);
        archive.transfer(value);
        if (!archive.exhausted()) throw InputError("bytes follow the value of '" + std::string(key) + "'");
        archive.input_ = rest;
      } else {
        archive.write_entry(std::string(key), [&] { archive.transfer(value); });
      }
    }
  };

  std::string_view take(std::size_t size) {
    if (size > input_.size()) throw InputError("a value is longer than the file");
    return std::exchange(input_, input_.substr(size)).substr(0, size);
  }

  template <class Value>
  void transfer_record(Value& value) {
    Record record{*this, {}};
    if constexpr (kReading) {
      while (const std::size_t key_size = transfer_size(0, 0)) {
        const std::string_view key = take(key_size);
        Length length = 0;
        std::memcpy(&length, take(sizeof(Length)).data(), sizeof(Length));
        record.entries.emplace_back(key, take(length));
      }
    }
    keys(record, value);
    if constexpr (!kReading) end_record();
  }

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
    } else if constexpr (requires(Record record) { keys(record, value); }) {
      transfer_record(value);
    } else if constexpr (requires { value.fill(value[0]); }) {
      for (auto& element : value) transfer(element);
    } else {
      fields(*this, value);
    }
  }

  void transfer(std::string& text) {
    const std::size_t size = transfer_size(text.size(), 1);
    if constexpr (kReading) {
      text = take(size);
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

using ArchiveReader = Archive<true>;
using ArchiveWriter = Archive<false>;

}  // namespace cdnasim
