// The values of the Python that schedules are written in, and its operators.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/tools/schedule/python/lexer.h"

namespace cdnasim::python {

/// Bounds the work and memory of one text, however it loops.
class Budget {
 public:
  /// Throws Error once too much is spent.
  void spend(std::int64_t steps, int line);

 private:
  std::int64_t spent_ = 0;
};

struct Value;
using Values = std::vector<Value>;

/// Lists, dicts and objects share their items between copies, as in Python. The Heap owns them.
struct Value {
  /// A tuple is a List, and a bool an Integer. An Object is a dict of fields with a class name.
  enum class Kind : std::uint8_t { None, Integer, String, List, Dict, Object } kind = Kind::None;
  int line = 0;  ///< Where it was written.
  std::int64_t number = 0;
  std::string text;         ///< A String, or an Object's class.
  Values* items = nullptr;  ///< Of a Dict or Object: keys and values in turn.

  static Value integer(std::int64_t value, int line = 0) { return {Kind::Integer, line, value}; }
  static Value string(std::string_view value, int line = 0) { return {Kind::String, line, 0, std::string(value)}; }

  bool truth() const;
  bool is_object(std::string_view name) const { return kind == Kind::Object && text == name; }

  /// These throw Error, with `what` in it, for a value of another kind. `at` is used if the value has no line.
  int as_int(std::string_view what, int at = 0) const;
  Values& as_list(std::string_view what, int at = 0) const;
  std::vector<int> as_ints(std::string_view what, int at = 0) const;

  /// Of a Dict or Object. Null if the key is absent.
  Value* find(const Value& key) const;
  Value* find(std::string_view key) const { return find(string(key)); }
  void set(const Value& key, const Value& value) const;
};

/// Owns every list, so that one that contains itself is freed too.
class Heap {
 public:
  Value make(Value::Kind kind, Values items, int line);
  Value list(Values items, int line) { return make(Value::Kind::List, std::move(items), line); }

  Budget budget;

 private:
  std::vector<std::unique_ptr<Values>> lists_;
};

/// Each throws Error.
Value apply(Heap& heap, std::string_view symbol, const Value& left, const Value& right, int line);
Value& item_of(const Value& container, const Value& key, int line);
Value slice_of(Heap& heap, const Value& list, const Value& start, const Value& stop, const Value& step, int line);

/// A list's items, or a dict's keys.
Values elements_of(Heap& heap, const Value& value, int line);

}  // namespace cdnasim::python
