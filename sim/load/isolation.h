// LLVM trusts its input: it can abort, crash or expand a macro without end. Such work runs in a forked copy of this
// process, where it has limits and can fail alone.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cdnasim::load {

struct IsolatedJob {
  std::string file;      ///< Named in messages.
  std::string activity;  ///< "assembling"
  std::string advice;    ///< Follows a message about time or memory.
  double cpu_seconds = 0;
  std::size_t memory_bytes = 0;
};

/// Returns what `work` returns, and throws InputError for whatever else ends it. Nothing else that `work` changes
/// is seen by the caller.
std::string run_isolated(const IsolatedJob& job, const std::function<std::string()>& work);

/// Inside isolated work: makes run_isolated throw InputError with this message.
[[noreturn]] void fail_isolated(std::string_view message);

/// Inside isolated work: how to find the line to blame for a crash or a limit. A signal handler calls it.
void blame_line_with(int (*current_line)());

/// Packs the result of isolated work.
class Packer {
 public:
  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  void value(const Value& item) {
    bytes_.append(reinterpret_cast<const char*>(&item), sizeof item);
  }
  void text(std::string_view item) {
    value(item.size());
    bytes_ += item;
  }
  void texts(const std::vector<std::string>& items) {
    value(items.size());
    for (const std::string& item : items) text(item);
  }
  std::string finish() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }
  template <class Value>
  Value value() {
    Value item{};
    take(sizeof item).copy(reinterpret_cast<char*>(&item), sizeof item);
    return item;
  }
  std::string_view text() { return take(value<std::size_t>()); }
  std::vector<std::string> texts() {
    std::vector<std::string> items(value<std::size_t>());
    for (std::string& item : items) item = text();
    return items;
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

}  // namespace cdnasim::load
