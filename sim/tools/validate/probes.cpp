#include "sim/tools/validate/probes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "sim/analysis/wording.h"
#include "sim/launch/element_type.h"
#include "sim/launch/launch_checks.h"
#include "sim/launch/npy.h"
#include "sim/support/files.h"
#include "sim/support/statistics.h"
#include "sim/support/text.h"
#include "sim/tools/validate/probe_readings.h"
#include "sim/tools/validate/rows.h"

namespace cdnasim::validation {
namespace {

constexpr double kCyclesTolerance = 0.05;
constexpr double kSearchRange = 8;  ///< A value is looked for within this factor of the configured one.
constexpr std::array kGroupings{"whole", "halves", "quarters", "eighths", "crossed_quarters", "crossed_eighths"};

/// A key whose value is counted in steps: tenths if it may be a fraction and 1 is more than the tolerance, else ones.
struct SteppedKey {
  std::string name;
  double steps_per_unit;

  std::string text(long steps) const { return fmt::format("{}", static_cast<double>(steps) / steps_per_unit); }
  std::string setting(long steps) const { return name + "=" + text(steps); }
};

class ProbeJudge {
 public:
  ProbeJudge(const Job& job, const std::string& readings, const ValidationOptions& options)
      : job_(job), options_(options), measured_(numbers(readings)) {}

  std::vector<ProbedValue> cycles(const std::string& key) const {
    ProbedValue value = unjudged(key);
    const double measured = median(measured_);
    const double predicted = median(simulated({}));
    const bool close = std::fabs(predicted - measured) <= tolerance_for(key, kCyclesTolerance, options_) * measured;
    value.evidence = fmt::format("{:.1f} cycles measured, {:.1f} simulated", measured, predicted);
    value.verdict = verdict_for(key, close, options_);
    const double configured = parse_real(value.configured).value_or(1);
    const bool in_tenths =
        configured * kCyclesTolerance < 1 && allowed(fmt::format("{}={}", key, std::floor(configured) + 0.5));
    const SteppedKey stepped{key, in_tenths ? 10.0 : 1.0};
    if (const auto fitted = fit(stepped, std::max(1L, std::lround(configured * stepped.steps_per_unit)), measured)) {
      value.measured = stepped.text(*fitted);
    }
    return {value};
  }

  std::vector<ProbedValue> lane_groups(const std::string& groups_key, const std::string& banks_key) const {
    const auto reading = decode_lane_groups(measured_);
    if (!reading) return {judged_equal(groups_key, "", "bank conflicts did not show in the times")};
    const auto explains = [&](std::string_view name) {
      const auto candidate = decode_lane_groups(simulated({fmt::format("{}={}", groups_key, name)}));
      return candidate && candidate->with_lane_0 == reading->with_lane_0;
    };
    std::string grouping = unjudged(groups_key).configured;
    if (!explains(grouping)) {
      const auto* other = std::ranges::find_if(kGroupings, explains);
      grouping = other == kGroupings.end() ? "" : *other;
    }
    return {
        judged_equal(groups_key, grouping, "lane 0 is served with the odd lanes " + lane_list(reading->with_lane_0)),
        judged_equal(banks_key, std::to_string(reading->banks),
                     fmt::format("addresses {} bytes apart collide", 4 * reading->banks))};
  }

  std::vector<ProbedValue> placement(const std::vector<std::string>& keys) const {
    const PlacementReading reading = decode_placement(measured_);
    const std::string evidence = fmt::format("hardware ids of {} workgroups", measured_.size() / 2);
    return {reading.round_robin
                ? judged_equal(keys[0], std::to_string(reading.xcds), "workgroups go round the XCDs")
                : judged_equal(keys[0], "", fmt::format("workgroups do not go round the {} XCDs", reading.xcds)),
            judged_equal(keys[1], std::to_string(reading.cus_per_xcd), evidence),
            judged_equal(keys[2], std::to_string(reading.shader_engines), evidence)};
  }

 private:
  std::vector<double> numbers(const std::string& bytes) const {
    const ElementType type = job_.launch.arguments[kProbeReadings].buffer->type;
    std::vector<double> values(bytes.size() / size_of(type));
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double value = decode_element(type, element_at(type, bytes, i));
      values[i] = std::isfinite(value) ? value : 0;
    }
    return values;
  }

  std::vector<double> simulated(const std::vector<std::string>& settings) const {
    return numbers(simulated_readings(job_, settings, options_));
  }

  ProbedValue unjudged(const std::string& key) const {
    const std::vector<MachineValue> values = list_machine_values(job_.gpu, job_.settings);
    const auto found = std::ranges::find(values, key, &MachineValue::key);
    if (found == values.end()) throw launch_error(job_.launch, "probe", fmt::format("unknown machine key '{}'", key));
    return {.key = key, .configured = found->value};
  }

  ProbedValue judged_equal(const std::string& key, const std::string& measured, const std::string& evidence) const {
    ProbedValue value = unjudged(key);
    value.measured = measured;
    value.evidence = evidence;
    value.verdict = verdict_for(key, measured == value.configured, options_);
    return value;
  }

  bool allowed(const std::string& setting) const {
    try {
      with_settings(job_, {setting});
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  /// `configured` times `factor`, or as near to that as the machine file allows.
  long furthest_allowed(const SteppedKey& key, long configured, double factor) const {
    for (long value = std::lround(configured * factor); value != configured; value += value < configured ? 1 : -1) {
      if (allowed(key.setting(value))) return value;
    }
    return configured;
  }

  /// The value whose reading is closest to `measured`. Readings rise in steps as the machine slows; of the values
  /// on one step this takes the slowest, which is the one that fills its last issue slot.
  std::optional<long> fit(const SteppedKey& key, long configured, double measured) const {
    std::map<long, double> known;
    const auto reading = [&](long value) {
      if (!known.contains(value)) known[value] = median(simulated({key.setting(value)}));
      return known[value];
    };
    long fast = furthest_allowed(key, configured, 1.0 / kSearchRange);
    long slow = furthest_allowed(key, configured, kSearchRange);
    const bool rising = reading(slow) > reading(fast);
    if (!rising) std::swap(fast, slow);
    const auto last_within = [&](double limit) {
      long within = fast, beyond = slow;
      const auto narrow = [&](long value) {
        if (value > std::min(within, beyond) && value < std::max(within, beyond)) {
          (reading(value) <= limit ? within : beyond) = value;
        }
      };
      for (const long likely : {configured, configured + 4, configured - 4}) narrow(likely);
      while (std::labs(beyond - within) > 1) narrow((within + beyond) / 2);
      return within;
    };
    const long below = last_within(measured);
    if (reading(below) == measured) return below;
    const long above = last_within(reading(below + (rising ? 1 : -1)));
    const auto miss = [&](long value) { return std::fabs(reading(value) - measured); };
    const long best = miss(above) < miss(below) ? above : below;
    if (miss(best) > 2 * kCyclesTolerance * measured) return std::nullopt;
    return best;
  }

  const Job& job_;
  const ValidationOptions& options_;
  std::vector<double> measured_;
};

}  // namespace

std::string simulated_readings(const Job& job, const std::vector<std::string>& settings,
                               const ValidationOptions& options) {
  // Through a file, because on_buffer copies every buffer, and some probes walk hundreds of megabytes.
  const TemporaryFolder folder;
  Job probe = with_settings(job, settings);
  for (LaunchArgument& argument : probe.launch.arguments) {
    if (argument.buffer) argument.buffer->save.clear();
  }
  BufferSpec& readings = *probe.launch.arguments[kProbeReadings].buffer;
  readings.save = folder.path() / "readings.npy";
  RunOptions run = options.run;
  run.save = true;
  simulate(probe, run);
  return read_npy(readings.save, readings.type);
}

std::vector<ProbedValue> judge_probe(const Job& job, const Probe& probe, const std::string& readings,
                                     const ValidationOptions& options) {
  if (readings.find_first_not_of('\0') == std::string::npos) return {};
  const ProbeJudge judge(job, readings, options);
  switch (probe.method) {
    case Probe::Method::Cycles: return judge.cycles(probe.values[0]);
    case Probe::Method::LaneGroups: return judge.lane_groups(probe.values[0], probe.values[1]);
    default: return judge.placement(probe.values);
  }
}

}  // namespace cdnasim::validation
