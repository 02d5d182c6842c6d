#include "ui/gui/state/conditions.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/machine/machine_file.h"
#include "sim/support/text.h"

namespace cdnasim::gui {
namespace {

std::vector<std::string> last_of_each(const std::vector<std::string>& assignments) {
  std::vector<std::string> kept;
  for (const std::string& assignment : assignments) assign(kept, assignment);
  return kept;
}

}  // namespace

std::vector<std::string_view> launch_options_in(const Request& request) {
  std::vector<std::string_view> options;
  for (const auto& [given, option] : {std::pair(!request.code.empty(), "code"),
                                      {!request.kernel.empty(), "kernel"},
                                      {request.grid.has_value(), "grid"},
                                      {request.block.has_value(), "block"},
                                      {request.dynamic_lds.has_value(), "dynamic LDS"},
                                      {!request.arguments.empty(), "arguments"},
                                      {!request.registers.empty(), "registers"},
                                      {request.trips.has_value(), "trips"}}) {
    if (given) options.emplace_back(option);
  }
  return options;
}

std::vector<std::string> changes_of(const Source& source, std::vector<std::string> settings) {
  std::vector<std::string> changes;
  settings = last_of_each(settings);
  for (const WhatIf& what_if : what_ifs()) {
    const auto in_force = [&](const std::string& setting) { return std::ranges::count(settings, setting) > 0; };
    if (!std::ranges::all_of(what_if.settings, in_force)) continue;
    changes.push_back("what if: " + what_if.name);
    for (const std::string& setting : what_if.settings) std::erase(settings, setting);
  }
  for (const std::string& name : source.request.what_ifs) {
    const bool changes_code = std::ranges::count(what_ifs(), lower_case(name), &WhatIf::name) == 0;
    if (changes_code) changes.push_back("what if: " + lower_case(name));
  }
  for (const std::string& setting : settings) changes.push_back("set " + setting);
  for (const std::string& define : last_of_each(source.request.defines)) changes.push_back("define " + define);
  if (const auto options = launch_options_in(source.request); !options.empty() && !is_bare_code(source.request.input))
    changes.push_back(fmt::format("other {}", fmt::join(options, ", ")));
  return changes;
}

std::string_view cache_text(CacheState state) {
  if (state == CacheState::Unknown) return "caches not known to be cold or warm";
  return state == CacheState::Cold ? "cold caches" : "warm caches";
}

std::string described(const Run& run) {
  std::string text = fmt::format("{}{} on {}, {}", run.title, run.edited ? " (edited)" : "", run.result.gpu,
                                 cache_text(run.result.cache_state));
  for (const std::string& change : run.changes) text.append(", ").append(change);
  return text;
}

}  // namespace cdnasim::gui
