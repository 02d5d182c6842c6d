#include "sim/launch/placeholders.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

using Placeholders = std::vector<Launch::Placeholder>;

// Version 0.1 wrote numbers that could be real ones, under this first line.
constexpr std::string_view kUnmarkedHeader = "the grid, the buffers' sizes and the values are placeholders to fill in";
constexpr std::int64_t kUnmarkedCount = 1 << 24;

int line_of(const toml::node& node) { return static_cast<int>(node.source().begin.line); }

bool is_mark(const toml::node& node) { return node.value_or(std::string_view()).starts_with(kPlaceholderMark); }

/// A buffer's count or a scalar's value; null if the entry has neither.
const toml::node* amount_of(const toml::node& argument) {
  const toml::table* entry = argument.as_table();
  if (entry == nullptr) return nullptr;
  if (entry->contains("buffer")) return entry->get("count");
  for (const auto& [key, node] : *entry) {
    if (key != "offset") return &node;
  }
  return nullptr;
}

bool is_buffer(const toml::node& argument) { return argument.is_table() && argument.as_table()->contains("buffer"); }

Launch::Placeholder in_argument(const toml::array& arguments, std::size_t index) {
  const toml::node& argument = arguments[index];
  const std::string mark = amount_of(argument)->value_or(std::string());
  return {"args",
          fmt::format("the {} of argument {}{}", is_buffer(argument) ? "count" : "value", index + 1,
                      mark.size() > 1 ? fmt::format(", {:.40}", mark.substr(1)) : ""),
          line_of(argument)};
}

/// With no marks to go by, a file counts as unfilled if no argument was touched, and the launch is one workgroup or has
/// scalars, which are then all 0.
Placeholders find_unmarked(const toml::table& document, const toml::array& arguments) {
  const auto untouched = [](const toml::node& argument) {
    const toml::node* amount = amount_of(argument);
    return amount != nullptr && amount->value<std::int64_t>() == (is_buffer(argument) ? kUnmarkedCount : 0);
  };
  const toml::array* grid = document.get_as<toml::array>("grid");
  const bool one_workgroup = grid != nullptr && std::all_of(grid->begin(), grid->end(),
                                                            [](const auto& size) { return size.value_or(0) == 1; });
  if (arguments.empty() || !std::all_of(arguments.begin(), arguments.end(), untouched)) return {};
  if (!one_workgroup && std::all_of(arguments.begin(), arguments.end(), is_buffer)) return {};

  Placeholders found;
  // All count as arguments, since one workgroup may well be meant once the command line replaces those.
  if (one_workgroup) found.push_back({"args", "the grid", line_of(*grid)});
  for (std::size_t index = 0; index < arguments.size(); ++index) found.push_back(in_argument(arguments, index));
  found.back().name += " (if all these are meant as they are, delete the file's first line)";
  return found;
}

}  // namespace

Placeholders find_placeholders(const toml::table& document, std::string_view text) {
  Placeholders found;
  for (const std::string key : {"grid", "block"}) {
    const toml::node* size = document.get(key);
    if (size == nullptr) continue;
    const toml::array* axes = size->as_array();
    if (axes != nullptr ? std::any_of(axes->begin(), axes->end(), is_mark) : is_mark(*size))
      found.push_back({key, "the " + key, line_of(*size)});
  }
  const toml::array* arguments = document.get_as<toml::array>("args");
  if (arguments == nullptr) return found;
  for (std::size_t index = 0; index < arguments->size(); ++index) {
    const toml::node* amount = amount_of((*arguments)[index]);
    if (amount != nullptr && is_mark(*amount)) found.push_back(in_argument(*arguments, index));
  }
  const bool unmarked = found.empty() && contains(text.substr(0, text.find('\n')), kUnmarkedHeader);
  return unmarked ? find_unmarked(document, *arguments) : found;
}

void refuse_placeholders(const Launch& launch) {
  if (launch.placeholders.empty()) return;
  std::string list;
  for (const Launch::Placeholder& left : launch.placeholders)
    list += fmt::format("\n  line {}: {}", left.line, left.name);
  throw InputError(launch.file, launch.placeholders.front().line,
                   "these placeholders from `cdnasim init` were never filled in:" + list);
}

}  // namespace cdnasim
