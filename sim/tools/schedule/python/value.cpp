#include "sim/tools/schedule/python/value.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

namespace cdnasim::python {
namespace {

using Kind = Value::Kind;

constexpr std::int64_t kMaxSteps = 1'000'000;
constexpr std::int64_t kLargest = (std::int64_t{1} << 31) - 1;
constexpr std::size_t kMaxKeys = 256;
constexpr int kMaxComparedDepth = 16;

std::string name_of(const Value& value) {
  constexpr const char* kNames[] = {"None", "a number", "a string", "a list", "a dict"};
  return value.kind == Kind::Object ? value.text : kNames[static_cast<int>(value.kind)];
}

bool equal_scalars(const Value& left, const Value& right) {
  return left.kind == right.kind && left.number == right.number && left.text == right.text && left.items == right.items;
}

bool equal(Budget& budget, const Value& left, const Value& right, int line, int depth = 0) {
  budget.spend(1, line);
  if (left.kind != Kind::List || right.kind != Kind::List || depth > kMaxComparedDepth)
    return equal_scalars(left, right);
  return std::ranges::equal(*left.items, *right.items,
                            [&](const Value& a, const Value& b) { return equal(budget, a, b, line, depth + 1); });
}

std::int64_t floor_divide(std::int64_t left, std::int64_t right, int line) {
  if (right == 0) throw Error{line, "division by zero"};
  return left / right - (left % right != 0 && (left < 0) != (right < 0) ? 1 : 0);
}

std::int64_t power(std::int64_t base, std::int64_t exponent, int line) {
  if (exponent < 0 || exponent > 31)
    throw Error{line, fmt::format("an exponent or shift of {} is out of range", exponent)};
  std::int64_t result = 1;
  for (; exponent > 0 && std::abs(result) <= kLargest; --exponent) result *= base;
  return result;
}

std::int64_t arithmetic(std::string_view symbol, std::int64_t left, std::int64_t right, int line) {
  if (symbol == "+") return left + right;
  if (symbol == "-") return left - right;
  if (symbol == "*") return left * right;
  if (symbol == "//") return floor_divide(left, right, line);
  if (symbol == "%") return left - right * floor_divide(left, right, line);
  if (symbol == "**") return power(left, right, line);
  if (symbol == "<<") return left * power(2, right, line);
  if (symbol == ">>") return floor_divide(left, power(2, right, line), line);
  if (symbol == "&") return left & right;
  if (symbol == "|") return left | right;
  if (symbol == "^") return left ^ right;
  if (symbol == "<") return left < right ? 1 : 0;
  if (symbol == "<=") return left <= right ? 1 : 0;
  if (symbol == ">") return left > right ? 1 : 0;
  if (symbol == ">=") return left >= right ? 1 : 0;
  const std::int64_t quotient = floor_divide(left, right, line);
  if (quotient * right != left) throw Error{line, fmt::format("{} / {} is not a whole number: use //", left, right)};
  return quotient;
}

Value repeated(Heap& heap, const Values& items, std::int64_t times, int line) {
  heap.budget.spend(std::max<std::int64_t>(times, 0) * (std::ssize(items) + 1), line);
  Values result;
  for (; times > 0; --times) result.insert(result.end(), items.begin(), items.end());
  return heap.list(std::move(result), line);
}

/// Fills in conversions such as %u and %s, which is how keys are built. Widths are not read.
Value formatted(std::string text, const Value& arguments, int line) {
  std::size_t at = 0;
  for (const Value& argument : arguments.kind == Kind::List ? *arguments.items : Values{arguments}) {
    at = text.find('%', at);
    if (at > kMaxKeys) break;
    const std::string part = argument.kind == Kind::Integer ? std::to_string(argument.number) : argument.text;
    text.replace(at, 2, part);
    at += part.size();
  }
  return Value::string(text.substr(0, kMaxKeys), line);
}

}  // namespace

void Budget::spend(std::int64_t steps, int line) {
  spent_ += steps;
  if (spent_ > kMaxSteps)
    throw Error{line, fmt::format("working out the schedule takes more than {} steps", kMaxSteps)};
}

bool Value::truth() const { return number != 0 || !text.empty() || (items != nullptr && !items->empty()); }

int Value::as_int(std::string_view what, int at) const {
  if (kind == Kind::Integer) return static_cast<int>(number);
  throw Error{line > 0 ? line : at, fmt::format("{} must be a number, not {}", what, name_of(*this))};
}

Values& Value::as_list(std::string_view what, int at) const {
  if (kind == Kind::List) return *items;
  throw Error{line > 0 ? line : at, fmt::format("{} must be a list, not {}", what, name_of(*this))};
}

std::vector<int> Value::as_ints(std::string_view what, int at) const {
  const std::string each = fmt::format("an entry of {}", what);
  std::vector<int> numbers;
  for (const Value& item : as_list(what, at)) numbers.push_back(item.as_int(each, at));
  return numbers;
}

Value* Value::find(const Value& key) const {
  if (kind != Kind::Dict && kind != Kind::Object) return nullptr;
  for (std::size_t i = 0; i < items->size(); i += 2) {
    if (equal_scalars((*items)[i], key)) return &(*items)[i + 1];
  }
  return nullptr;
}

void Value::set(const Value& key, const Value& value) const {
  if (Value* present = find(key)) {
    *present = value;
  } else if (items->size() < 2 * kMaxKeys) {
    items->insert(items->end(), {key, value});
  } else {
    throw Error{key.line, fmt::format("a dict has more than {} keys", kMaxKeys)};
  }
}

Value Heap::make(Kind kind, Values items, int line) {
  budget.spend(std::ssize(items) + 1, line);
  lists_.push_back(std::make_unique<Values>(std::move(items)));
  return {.kind = kind, .line = line, .items = lists_.back().get()};
}

Value apply(Heap& heap, std::string_view symbol, const Value& left, const Value& right, int line) {
  const auto is_left = [&](const Value& other) { return equal(heap.budget, left, other, line); };
  if (symbol == "==" || symbol == "!=") return Value::integer(is_left(right) == (symbol == "==") ? 1 : 0, line);
  if (symbol == "in" || symbol == "not") {
    const Values choices = elements_of(heap, right, line);
    return Value::integer(std::ranges::any_of(choices, is_left) == (symbol == "in") ? 1 : 0, line);
  }
  if (left.kind == Kind::Integer && right.kind == Kind::Integer) {
    const std::int64_t result = arithmetic(symbol, left.number, right.number, line);
    if (std::abs(result) > kLargest) throw Error{line, "a number is too large"};
    return Value::integer(result, line);
  }
  if (symbol == "+" && left.kind == Kind::List && right.kind == Kind::List) {
    Values joined = *left.items;
    joined.insert(joined.end(), right.items->begin(), right.items->end());
    return heap.list(std::move(joined), line);
  }
  if (symbol == "*" && left.kind == Kind::List)
    return repeated(heap, *left.items, right.as_int("a repeat count"), line);
  if (symbol == "*" && right.kind == Kind::List)
    return repeated(heap, *right.items, left.as_int("a repeat count"), line);
  if (left.kind == Kind::String && symbol == "%") return formatted(left.text, right, line);
  if (left.kind == Kind::String && symbol == "+" && right.kind == Kind::String) {
    return Value::string((left.text + right.text).substr(0, kMaxKeys), line);  // Strings are keys and comments.
  }
  throw Error{line, fmt::format("'{}' does not apply to {} and {}", symbol, name_of(left), name_of(right))};
}

Value& item_of(const Value& container, const Value& key, int line) {
  if (container.kind == Kind::Dict) {
    if (Value* value = container.find(key)) return *value;
    throw Error{line, fmt::format("the key '{}' is not known", key.kind == Kind::String ? key.text : name_of(key))};
  }
  Values& items = container.as_list("what is indexed", line);
  const std::int64_t index = key.as_int("an index", line);
  if (index < -std::ssize(items) || index >= std::ssize(items)) {
    throw Error{line, fmt::format("index {} is outside a list of {}", index, items.size())};
  }
  return items[index < 0 ? index + std::ssize(items) : index];
}

Value slice_of(Heap& heap, const Value& list, const Value& start, const Value& stop, const Value& step, int line) {
  const Values& items = list.as_list("what is sliced", line);
  const std::int64_t size = std::ssize(items);
  const std::int64_t stride = step.kind == Kind::None ? 1 : step.as_int("a slice's step", line);
  if (stride == 0) throw Error{line, "a slice's step is 0"};
  const std::int64_t low = stride > 0 ? 0 : -1;
  const auto bound = [&](const Value& given, bool at_low_end) {
    if (given.kind == Kind::None) return at_low_end ? low : size + low;
    const std::int64_t index = given.as_int("a slice's bound", line);
    return std::clamp(index < 0 ? index + size : index, low, size + low);
  };
  Values part;
  const std::int64_t end = bound(stop, stride < 0);
  for (std::int64_t i = bound(start, stride > 0); stride > 0 ? i < end : i > end; i += stride) part.push_back(items[i]);
  return heap.list(std::move(part), line);
}

Values elements_of(Heap& heap, const Value& value, int line) {
  if (value.items != nullptr) heap.budget.spend(std::ssize(*value.items), line);
  if (value.kind != Kind::Dict) return value.as_list("what is run over", line);
  Values keys;
  for (std::size_t i = 0; i < value.items->size(); i += 2) keys.push_back((*value.items)[i]);
  return keys;
}

}  // namespace cdnasim::python
