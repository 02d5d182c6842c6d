#include "sim/exec/host/printf_text.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <optional>

#include "model/machine/basics.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// A larger width or precision counts as this.
constexpr std::int64_t kWidest = 4096;

/// One conversion, read from the front of the format and of the arguments.
class Conversion {
 public:
  Conversion(std::string_view& format, std::string_view& arguments) : format_(format), arguments_(arguments) {}

  std::optional<std::string> text() {
    flags_ = take_any_of("-+ #0");
    width_ = take_count();
    if (take(".")) precision_ = take_count();
    const std::string_view length = take_any_of("hljztL");
    if (format_.empty()) return std::nullopt;
    const char letter = format_.front();
    format_.remove_prefix(1);
    if (letter == '%') return "%";
    if (arguments_.size() < sizeof(std::uint64_t)) return std::nullopt;
    if (letter == 's') return printed("s", std::string(take_padded_string(arguments_)).c_str());

    const std::uint64_t bits = take_number();
    const int unused = length.empty() ? 32 : (length == "h" ? 48 : (length == "hh" ? 56 : 0));
    const std::string ending(1, letter);
    if (contains("di", ending)) return printed("ll" + ending, static_cast<long long>(bits << unused) >> unused);
    if (contains("ouxX", ending))
      return printed("ll" + ending, static_cast<unsigned long long>(bits << unused >> unused));
    if (contains("fFeEgGaA", ending)) return printed(ending, std::bit_cast<double>(bits));
    if (letter == 'c') return printed(ending, static_cast<int>(bits));
    if (letter == 'p') return printed(ending, std::bit_cast<void*>(bits));
    return letter == 'n' ? std::optional<std::string>("") : std::nullopt;
  }

 private:
  bool take(std::string_view mark) {
    const bool found = format_.starts_with(mark);
    if (found) format_.remove_prefix(mark.size());
    return found;
  }

  std::string_view take_any_of(std::string_view letters) {
    const std::string_view taken = format_.substr(0, format_.find_first_not_of(letters));
    format_.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t take_number() {
    std::uint64_t bits = 0;
    arguments_.remove_prefix(arguments_.copy(reinterpret_cast<char*>(&bits), sizeof bits));
    return bits;
  }

  int take_count() {
    if (take("*"))
      return static_cast<int>(std::clamp<std::int64_t>(static_cast<int>(take_number()), -kWidest, kWidest));
    std::int64_t count = 0;
    for (const char digit : take_any_of("0123456789")) count = std::min(count * 10 + (digit - '0'), kWidest);
    return static_cast<int>(count);
  }

  /// The specification is put together from parts that have been checked, and takes exactly these three values.
  std::string printed(const std::string& ending, auto value) const {
    const std::string specification = "%" + std::string(flags_) + "*.*" + ending;
    std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), width_, precision_, value), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, specification.c_str(), width_, precision_, value);
    return text;
  }

  std::string_view& format_;
  std::string_view& arguments_;
  std::string_view flags_;
  int width_ = 0;
  int precision_ = -1;
};

}  // namespace

std::string_view take_padded_string(std::string_view& bytes) {
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  bytes.remove_prefix(std::min(bytes.size(), round_up<std::size_t>(text.size() + 1, 8)));
  return text;
}

std::string printf_text(std::string_view format, std::string_view arguments) {
  std::string text;
  for (std::size_t mark = 0; (mark = format.find('%')) != std::string_view::npos;) {
    std::string_view rest = format.substr(mark + 1);
    const std::optional<std::string> converted = Conversion(rest, arguments).text();
    if (!converted) break;
    text.append(format.substr(0, mark)).append(*converted);
    format = rest;
  }
  return text.append(format);
}

}  // namespace cdnasim
