#include "sim/launch/probe.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "sim/launch/toml_fields.h"
#include "sim/support/files.h"

namespace cdnasim {
namespace {

constexpr std::uint64_t kLongestDuration = 10'000'000;

struct MethodRule {
  std::string_view name;
  Probe::Method method;
  std::size_t values;
};

constexpr std::array<MethodRule, 5> kMethods{{
    {"cycles", Probe::Method::Cycles, 1},
    {"time", Probe::Method::Time, 1},
    {"clock", Probe::Method::Clock, 1},
    {"lane_groups", Probe::Method::LaneGroups, 2},
    {"placement", Probe::Method::Placement, 3},
}};

}  // namespace

Probe read_probe(const Launch& launch) {
  const toml::table document = parse_toml(read_text(launch.file, kMiB), launch.file);
  const TomlFields top(document, launch.file, {});
  const TomlFields fields = top.nested(top["probe"], "'probe'");
  fields.allow_only({"method", "values", "simulated_duration"});
  const auto* rule = std::ranges::find(kMethods, fields.has("method") ? fields.text("method") : "", &MethodRule::name);
  if (rule == kMethods.end())
    fields.fail(fields.table(), "a probe's 'method' is cycles, time, clock, lane_groups or placement");

  const toml::array* values = fields.table().get_as<toml::array>("values");
  if (values == nullptr || values->size() != rule->values || !values->is_homogeneous<std::string>()) {
    fields.fail(fields.table(), fmt::format("'values' must list {} machine keys for {}", rule->values, rule->name));
  }
  if (launch.arguments.empty() || !launch.arguments[kProbeReadings].buffer) {
    fields.fail(fields.table(), "a probe's first argument must be the buffer for its readings");
  }
  Probe probe{.method = rule->method};
  for (const toml::node& value : *values) probe.values.push_back(**value.as_string());
  if (fields.has("simulated_duration")) {
    probe.simulated_duration = fields.whole("simulated_duration", 2, kLongestDuration);
    if (std::ssize(launch.arguments) <= kProbeDuration || launch.arguments[kProbeDuration].bytes() != 4)
      fields.fail(fields.table(), "'simulated_duration' replaces the second argument, which must have 32 bits");
  } else if (probe.method == Probe::Method::Clock) {
    fields.fail(fields.table(), "a probe of the clock needs a 'simulated_duration'");
  }
  return probe;
}

}  // namespace cdnasim
