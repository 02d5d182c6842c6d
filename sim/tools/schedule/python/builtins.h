// The functions and methods that schedules call: a few of Python's, and TensileLite's helpers and classes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/tools/schedule/python/value.h"

namespace cdnasim::python {

struct Call {
  std::string name;
  int line = 0;
  Values positional;
  std::vector<std::pair<std::string, Value>> keywords;
};

struct Parameter {
  std::string name;  ///< Other spellings follow after '|'.
  std::optional<Value> fallback;
};

/// One value for each parameter. Throws Error.
Values bind_arguments(const Call& call, const std::vector<Parameter>& parameters);

/// Nothing if there is no such function. Each throws Error.
std::optional<Value> call_builtin(Heap& heap, const Call& call);
Value call_method(Heap& heap, const Value& self, const Call& call);

std::vector<std::string> builtin_names();

}  // namespace cdnasim::python
