#include "sim/tools/schedule/python/builtins.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include <fmt/core.h>

#include "sim/support/ranking.h"
#include "sim/support/text.h"

namespace cdnasim::python {
namespace {

using Kind = Value::Kind;

/// A call whose arguments have been matched to parameters.
struct Bound {
  Heap& heap;
  const Call& call;
  Values values;

  std::string what(std::size_t index) const { return fmt::format("argument {} of {}", index + 1, call.name); }
  std::int64_t number(std::size_t index) const { return values[index].as_int(what(index), call.line); }
  std::int64_t number_or(std::size_t index, std::int64_t absent) const {
    return values[index].kind == Kind::None ? absent : number(index);
  }
  Values elements(std::size_t index) const { return elements_of(heap, values[index], call.line); }
  std::vector<int> numbers(std::size_t index) const { return list(elements(index)).as_ints(what(index), call.line); }
  Value integer(std::int64_t value) const {
    return apply(heap, "+", Value::integer(value), Value::integer(0), call.line);
  }
  Value list(Values items) const { return heap.list(std::move(items), call.line); }

  /// The list of `element(i)` for each i below `count`.
  template <class Element>
  Value generate(std::int64_t count, const Element& element) const {
    heap.budget.spend(std::max<std::int64_t>(count, 0), call.line);
    Values items;
    for (std::int64_t i = 0; i < count; ++i) items.push_back(element(i));
    return list(std::move(items));
  }
};

Value range(const Bound& call) {
  const bool from_zero = call.values[1].kind == Kind::None;
  const std::int64_t start = from_zero ? 0 : call.number(0);
  const std::int64_t step = call.number(2);
  if (step == 0) throw Error{call.call.line, "a range's step is 0"};
  const std::int64_t count = (call.number(from_zero ? 0 : 1) - start + step - (step > 0 ? 1 : -1)) / step;
  return call.generate(count, [&](std::int64_t i) { return call.integer(start + i * step); });
}

Value create_range(const Bound& call) {
  const std::int64_t repeat = std::max<std::int64_t>(call.number(4), 0);
  return call.generate(call.number(1) * repeat, [&](std::int64_t i) {
    const std::int64_t value = call.number(0) + i / repeat * call.number(3);
    return call.integer(call.number(2) == -1 ? value : std::min(value, call.number(2)));
  });
}

Value duplicate_list_items(const Bound& call) {
  const std::vector<int> items = call.numbers(0);
  const std::int64_t times = call.number(1);
  return call.generate(std::ssize(items) * times,
                       [&](std::int64_t i) { return call.integer(items[i / times] + i % times * call.number(2)); });
}

Value count_items(const Bound& call) {
  const std::vector<int> items = call.numbers(0);
  if (items.empty()) return call.integer(0);
  const std::int64_t low = call.number_or(1, items.front());
  const std::int64_t high = call.number_or(2, items.back());
  return call.integer(std::ranges::count_if(items, [&](int item) { return low <= item && item < high; }));
}

Value inflight(const Bound& call) {
  return call.integer(std::ranges::count_if(call.numbers(0), [&](int item) { return item < call.number(1); }));
}

Value switch_sides(const Bound& call) {
  Value result = call.heap.make(Kind::Dict, {}, call.call.line);
  for (const Value& key : call.elements(0)) {
    Value other = key;
    const std::size_t at = other.text.find_last_of("AB");
    if (at != std::string::npos && at + 2 >= other.text.size()) other.text[at] = other.text[at] == 'A' ? 'B' : 'A';
    result.set(other, item_of(call.values[0], key, call.call.line));
  }
  return result;
}

Value sorted(const Bound& call) {
  Values items = call.elements(0);
  rank_by<std::less<>>(items, [&](const Value& item) {
    return (item.kind == Kind::List ? item_of(item, call.integer(0), call.call.line) : item).as_int("what is sorted");
  });
  return call.list(std::move(items));
}

Value reversed(const Bound& call) {
  const Values items = call.elements(0);
  return call.list({items.rbegin(), items.rend()});
}

Value enumerate(const Bound& call) {
  const Values items = call.elements(0);
  return call.generate(std::ssize(items), [&](std::int64_t i) { return call.list({call.integer(i), items[i]}); });
}

Value zip(const Bound& call) {
  const Values left = call.elements(0);
  const Values right = call.elements(1);
  return call.generate(std::min(std::ssize(left), std::ssize(right)),
                       [&](std::int64_t i) { return call.list({left[i], right[i]}); });
}

Value sum(const Bound& call) {
  Value total = call.values[1];
  for (const Value& item : call.elements(0)) total = apply(call.heap, "+", total, item, call.call.line);
  return total;
}

Value copy(const Bound& call) {
  const Value& original = call.values[0];
  return original.items == nullptr ? original : call.heap.make(original.kind, *original.items, call.call.line);
}

Value extreme(Heap& heap, const Call& call) {
  const Value all = call.positional.size() == 1 ? call.positional[0] : heap.list(call.positional, call.line);
  const std::vector<int> numbers = Bound{heap, call, {all}}.numbers(0);
  if (numbers.empty()) throw Error{call.line, call.name + " of an empty list"};
  return Value::integer(call.name == "max" ? std::ranges::max(numbers) : std::ranges::min(numbers), call.line);
}

Value dict(Heap& heap, const Call& call) {
  Value result = heap.make(Kind::Dict, {}, call.line);
  for (const Value& source : call.positional) {
    for (const Value& entry : elements_of(heap, source, call.line)) {
      const auto part = [&](int index) { return item_of(entry, Value::integer(index), call.line); };
      source.kind == Kind::Dict ? result.set(entry, *source.find(entry)) : result.set(part(0), part(1));
    }
  }
  for (const auto& [key, value] : call.keywords) result.set(Value::string(key, value.line), value);
  return result;
}

struct Builtin {
  /// "name" is required; "name=5" and "name=" (None) are not.
  std::string_view parameters;

  /// Null for a class: its object holds the arguments under their first names.
  Value (*function)(const Bound&) = nullptr;
};

const std::map<std::string, Builtin, std::less<>> kBuiltins = {
    {"len", {"x", [](const Bound& call) { return call.integer(std::ssize(call.elements(0))); }}},
    {"abs", {"x", [](const Bound& call) { return call.integer(std::abs(call.number(0))); }}},
    {"int", {"x", [](const Bound& call) { return call.integer(call.number(0)); }}},
    {"list", {"x=", [](const Bound& call) { return call.list(call.values[0].truth() ? call.elements(0) : Values{}); }}},
    {"deepcopy", {"x", copy}},
    {"range", {"start stop= step=1", range}},
    {"sorted", {"x", sorted}},
    {"reversed", {"x", reversed}},
    {"enumerate", {"x", enumerate}},
    {"zip", {"x y", zip}},
    {"sum", {"x start=0", sum}},
    {"create_range", {"min_val|lo num|n max_val|cap=-1 step=1 repeat=2", create_range}},
    {"duplicate_list_items", {"input_list|list repeat_count|n step=0", duplicate_list_items}},
    {"count_items", {"input_list|list sv= ev=", count_items}},
    {"inflight", {"lst|list index|i", inflight}},
    {"switch_A_B_schedule", {"optSchedule", switch_sides}},
    {"SWaitCnt", {"dscnt|lgkmcnt=-1 vlcnt|vmcnt=-1 vscnt=-1 comment= kmcnt=-1"}},
    {"SBarrier", {"comment="}},
    {"SNop", {"waitState comment="}},
    {"SyncSchedule", {"schedule="}},
    {"ScheduleInfo",
     {"numCodePaths numMfma optSchedule syncCode nglshift nllshift nllZeroDscnt=0 mfmaReorder= snopCode="}},
};

std::vector<Parameter> parameters_of(std::string_view signature) {
  std::vector<Parameter> parameters;
  for (const std::string_view word : split(signature, ' ')) {
    const auto parts = split(word, '=');
    parameters.push_back({std::string(parts[0])});
    if (parts.size() > 1)
      parameters.back().fallback = parts[1].empty() ? Value{} : Value::integer(*parse_integer(parts[1]));
  }
  return parameters;
}

Value call_sync_method(Heap& heap, const Value& self, const Call& call) {
  Value& entries = *self.find("schedule");
  if (entries.kind != Kind::List) entries = heap.list({}, call.line);
  if (call.name == "add") {
    const Values given = bind_arguments(
        call, parameters_of("idx dscnt=-1 vlcnt=-1 vscnt=-1 comment= barrier=0 barrier_idx= barrier_comment="));
    const auto append = [&](const Value& index, const std::string& name, const Values& arguments) {
      entries.items->push_back(heap.list({index, *call_builtin(heap, {name, call.line, arguments})}, call.line));
    };
    append(given[0], "SWaitCnt", {given.begin() + 1, given.begin() + 5});
    if (given[5].truth()) append(given[6].kind == Kind::None ? given[0] : given[6], "SBarrier", {given[7]});
    return {};
  }
  if (call.name != "get_code" && call.name != "get_indicies" && call.name != "get_indices") {
    throw Error{call.line, fmt::format("SyncSchedule.{} is not supported", call.name)};
  }
  Values column;
  for (const Value& entry : *entries.items) {
    column.push_back(item_of(entry, Value::integer(call.name == "get_code" ? 1 : 0), call.line));
  }
  return heap.list(std::move(column), call.line);
}

Value call_dict_method(Heap& heap, const Value& self, const Call& call) {
  if (call.name == "get") {
    const Values given = bind_arguments(call, parameters_of("key default="));
    const Value* found = self.find(given[0]);
    return found != nullptr ? *found : given[1];
  }
  if (call.name == "update") {
    const Value more = dict(heap, call);
    for (const Value& key : elements_of(heap, more, call.line)) self.set(key, *more.find(key));
    return {};
  }
  if (call.name != "items") throw Error{call.line, fmt::format("dict.{} is not supported", call.name)};
  Values pairs;
  for (const Value& key : elements_of(heap, self, call.line))
    pairs.push_back(heap.list({key, *self.find(key)}, call.line));
  return heap.list(std::move(pairs), call.line);
}

}  // namespace

Values bind_arguments(const Call& call, const std::vector<Parameter>& parameters) {
  if (call.positional.size() > parameters.size()) {
    throw Error{call.line, fmt::format("{} takes at most {} arguments", call.name, parameters.size())};
  }
  std::vector<std::optional<Value>> given(call.positional.begin(), call.positional.end());
  given.resize(parameters.size());
  for (const auto& keyword : call.keywords) {
    const auto named = std::ranges::find_if(
        parameters, [&](const Parameter& one) { return std::ranges::count(split(one.name, '|'), keyword.first) > 0; });
    if (named == parameters.end())
      throw Error{call.line, fmt::format("{} has no argument '{}'", call.name, keyword.first)};
    given[named - parameters.begin()] = keyword.second;
  }
  Values values;
  for (const Parameter& parameter : parameters) {
    const auto& value = given[values.size()] ? given[values.size()] : parameter.fallback;
    if (!value)
      throw Error{call.line, fmt::format("{} needs the argument '{}'", call.name, split(parameter.name, '|')[0])};
    values.push_back(*value);
  }
  return values;
}

std::optional<Value> call_builtin(Heap& heap, const Call& call) {
  if (call.name == "print") return Value{};
  if (call.name == "max" || call.name == "min") return extreme(heap, call);
  if (call.name == "dict" || call.name == "OrderedDict") return dict(heap, call);
  const auto builtin = kBuiltins.find(call.name);
  if (builtin == kBuiltins.end()) return std::nullopt;

  const std::vector<Parameter> parameters = parameters_of(builtin->second.parameters);
  const Values values = bind_arguments(call, parameters);
  if (builtin->second.function != nullptr) return builtin->second.function({heap, call, values});
  Value object = heap.make(Kind::Object, {}, call.line);
  object.text = call.name;
  heap.budget.spend(std::ssize(values), call.line);
  for (std::size_t i = 0; i < values.size(); ++i)
    object.set(Value::string(split(parameters[i].name, '|')[0]), values[i]);
  return object;
}

Value call_method(Heap& heap, const Value& self, const Call& call) {
  if (self.is_object("SyncSchedule")) return call_sync_method(heap, self, call);
  if (self.is_object("ScheduleInfo")) return {};  // Its methods only print, or configure TensileLite's own validator.
  if (call.name == "copy") return copy({heap, call, {self}});
  if (self.kind == Kind::Dict) return call_dict_method(heap, self, call);
  if (self.kind == Kind::String && call.name == "format") return self;
  if (self.kind == Kind::List && call.name == "sort" && call.keywords.empty()) {
    *self.items = *sorted({heap, call, {self}}).items;
  } else if (self.kind == Kind::List && (call.name == "append" || call.name == "extend")) {
    const Bound given{heap, call, bind_arguments(call, parameters_of("x"))};
    const Values more = call.name == "append" ? given.values : given.elements(0);
    self.items->insert(self.items->end(), more.begin(), more.end());
  } else {
    throw Error{call.line, fmt::format("the method '{}' is not supported", call.name)};
  }
  return {};
}

std::vector<std::string> builtin_names() {
  std::vector<std::string> names;
  names.reserve(kBuiltins.size());
  for (const auto& [name, builtin] : kBuiltins) names.push_back(name);
  return names;
}

}  // namespace cdnasim::python
