// A reading depends mostly on its own value, and less on others. So each probe in turn finds its value on the machine
// as corrected so far, and the round is repeated until no value moves, as in the Gauss-Seidel method.
#include "sim/tools/validate/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "model/machine/machine_keys.h"
#include "sim/analysis/wording.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/text.h"
#include "sim/tools/validate/probe_readings.h"
#include "sim/tools/validate/rows.h"
#include "sim/tools/validate/value_search.h"

namespace cdnasim::validation {
namespace {

constexpr double kValueTolerance = 0.05;
constexpr double kLargestMiss = 0.1;  ///< Beyond it, no value explains a reading.
constexpr double kLeastMove = 0.01;   ///< That is worth another round.
constexpr int kMostRounds = 12;
constexpr std::array kGroupings{"whole", "halves", "quarters", "eighths", "crossed_quarters", "crossed_eighths"};

using Corrections = std::map<std::string, std::string>;

/// Whether two values of a key differ by more than `share`, or at all if they are no numbers.
bool differ(const std::string& first, const std::string& second, double share) {
  const auto one = parse_real(first), other = parse_real(second);
  return one && other ? std::fabs(*other - *one) > share * std::fabs(*one) : first != second;
}

/// Finds the values of one probe.
class ProbeSolver {
 public:
  ProbeSolver(const MeasuredProbe& measured, const ValidationOptions& options)
      : measured_(measured), options_(options) {
    const Job& job = measured.job;
    const std::vector<MachineValue> values = list_machine_values(job.gpu, job.settings);
    for (const std::string& key : measured.probe.values) {
      const auto found = std::ranges::find(values, key, &MachineValue::key);
      if (found == values.end()) throw launch_error(job.launch, "probe", fmt::format("unknown machine key '{}'", key));
      values_.push_back({.key = key, .configured = found->value});
    }
  }

  const MeasuredProbe& measured() const { return measured_; }
  const std::vector<ProbedValue>& values() const { return values_; }

  /// Structure comes first, since all else depends on it. Then come the probes that load the machine least.
  auto turn() const {
    const Launch& launch = measured_.job.launch;
    const Probe::Method method = measured_.probe.method;
    return std::tuple(method != Probe::Method::Placement, method != Probe::Method::LaneGroups,
                      method == Probe::Method::Clock, launch.grid[0], launch.file);
  }

  void solve(const Corrections& corrections) {
    const bool first = !std::exchange(solved_, true);
    others_ = corrections;
    for (const ProbedValue& value : values_) others_.erase(value.key);
    if (measured_.probe.method == Probe::Method::Placement) {
      if (first) find_placement();
    } else if (measured_.probe.method == Probe::Method::LaneGroups) {
      if (first) find_lane_groups();
    } else {
      find_one_value();
    }
  }

 private:
  MeasuredProbe simulated(const std::string& own_value) const {
    std::vector<std::string> settings{values_[0].key + "=" + own_value};
    for (const auto& [key, value] : others_) settings.push_back(fmt::format("{}={}", key, value));
    return simulate_probe(measured_.job, measured_.probe, settings, options_.run);
  }

  void conclude(std::size_t index, const std::string& found, const std::string& evidence, double tolerance = 0) {
    ProbedValue& value = values_[index];
    value.measured = found;
    value.evidence = evidence;
    value.verdict = verdict_for(value.key, !differ(value.configured, found, tolerance), options_);
  }

  void find_placement() {
    const PlacementReading reading = decode_placement(measured_.readings);
    const std::string evidence = fmt::format("hardware ids of {} workgroups", measured_.readings.size() / 2);
    if (reading.round_robin) {
      conclude(0, std::to_string(reading.xcds), "workgroups go round the XCDs");
    } else {
      conclude(0, "", fmt::format("workgroups do not go round the {} XCDs", reading.xcds));
    }
    conclude(1, std::to_string(reading.cus_per_xcd), evidence);
    conclude(2, std::to_string(reading.shader_engines), evidence);
  }

  void find_lane_groups() {
    const auto reading = decode_lane_groups(measured_.readings);
    if (!reading) {
      values_.resize(1);
      return conclude(0, "", "bank conflicts did not show in the times");
    }
    const auto explains = [&](const std::string& name) {
      const auto candidate = decode_lane_groups(simulated(name).readings);
      return candidate && candidate->with_lane_0 == reading->with_lane_0;
    };
    std::string grouping = values_[0].configured;
    if (!explains(grouping)) {
      const auto* other = std::ranges::find_if(kGroupings, explains);
      grouping = other == kGroupings.end() ? "" : *other;
    }
    conclude(0, grouping, "lane 0 is served with the odd lanes " + lane_list(reading->with_lane_0));
    conclude(1, std::to_string(reading->banks), fmt::format("addresses {} bytes apart collide", 4 * reading->banks));
  }

  void find_one_value() {
    const ProbedValue& value = values_[0];
    const double measured = measured_.reading();
    const auto reading_at = [&](const std::string& text) {
      const double reading = simulated(text).reading();
      if (!first_reading_) first_reading_ = reading;
      return reading;
    };
    std::string found = value.configured;
    double miss = 0;
    if (const auto configured = parse_real(value.configured)) {
      const auto text = [&](double number) {
        return number == *configured ? value.configured : fmt::format("{:.10g}", number);
      };
      if (!search_) search_.emplace(*configured, allowed_range(), measured);
      search_->run([&](double number) { return reading_at(text(number)); });
      found = text(search_->value());
      miss = search_->miss();
    } else {
      const auto miss_at = [&](const std::string& text) { return std::fabs(reading_at(text) / measured - 1); };
      const std::string opposite = value.configured == "true" ? "false" : "true";
      miss = miss_at(found);
      if (const double other = miss_at(opposite); other < miss) std::tie(found, miss) = std::pair(opposite, other);
    }
    const Probe::Method method = measured_.probe.method;
    const char* unit = method == Probe::Method::Time ? "us" : method == Probe::Method::Clock ? "MHz" : "cycles";
    conclude(0, std::fabs(miss) <= kLargestMiss ? found : "",
             fmt::format("{:.5g} {} measured, {:.5g} simulated", measured, unit, *first_reading_),
             tolerance_for(value.key, kValueTolerance, options_));
  }

  ValueSearch::Range allowed_range() const {
    Machine machine = *measured_.job.machine;
    const std::vector<MachineKey> keys = keys_of(machine);
    const MachineKey& key = *std::ranges::find(keys, values_[0].key, &MachineKey::name);
    return {key.min, key.max, std::holds_alternative<int*>(key.value)};
  }

  const MeasuredProbe& measured_;
  const ValidationOptions& options_;
  std::vector<ProbedValue> values_;
  Corrections others_;
  std::optional<ValueSearch> search_;
  std::optional<double> first_reading_;  ///< With its own value as configured.
  bool solved_ = false;
};

bool machine_takes(const Job& job, const ProbedValue& value) {
  try {
    with_settings(job, {value.key + "=" + value.measured});
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// The machine as the probes of one GPU have corrected it so far.
class Corrected {
 public:
  /// Gives each a turn, and returns those that changed a value.
  std::vector<ProbeSolver*> run_round(const std::vector<ProbeSolver*>& solvers, const ValidationOptions& options) {
    std::vector<ProbeSolver*> changed;
    moved_ = false;
    for (int done = 0; ProbeSolver* solver : solvers) {
      if (options.on_launch) options.on_launch(solver->values()[0].key, done++, static_cast<int>(solvers.size()));
      solver->solve(values_);
      if (take_values(*solver)) changed.push_back(solver);
    }
    return changed;
  }

  /// Whether the last round changed a value by enough to matter to others.
  bool moved() const { return moved_; }

 private:
  bool take_values(const ProbeSolver& solver) {
    bool changed = false;
    for (const ProbedValue& value : solver.values()) {
      if (first_for_key_.try_emplace(value.key, &solver).first->second != &solver) continue;
      const bool usable = value.verdict != Verdict::Ignored && machine_takes(solver.measured().job, value);
      const std::string& next = usable ? value.measured : value.configured;
      const std::string last = std::exchange(values_.try_emplace(value.key, value.configured).first->second, next);
      changed |= last != next;
      moved_ |= differ(last, next, kLeastMove);
    }
    return changed;
  }

  Corrections values_;
  std::map<std::string, const ProbeSolver*> first_for_key_;
  bool moved_ = false;
};

/// Most probes settle at once, so later rounds are only for those that still change. The last is for all again.
void solve_together(const std::vector<ProbeSolver*>& solvers, const ValidationOptions& options) {
  Corrected machine;
  std::vector<ProbeSolver*> unsettled = solvers;
  for (int round = 1; round <= kMostRounds; ++round) {
    const std::vector<ProbeSolver*> changed = machine.run_round(unsettled, options);
    if (!machine.moved() && unsettled == solvers) return;
    unsettled = machine.moved() && changed.size() > 1 && round > 1 && round + 1 < kMostRounds ? changed : solvers;
  }
}

}  // namespace

std::vector<std::vector<ProbedValue>> find_machine_values(const std::vector<MeasuredProbe>& probes,
                                                          const ValidationOptions& options) {
  std::vector<ProbeSolver> solvers;
  solvers.reserve(probes.size());
  std::map<std::string, std::vector<ProbeSolver*>> by_gpu;
  for (const MeasuredProbe& probe : probes) {
    ProbeSolver& solver = solvers.emplace_back(probe, options);
    if (probe.has_readings()) by_gpu[probe.job.gpu].push_back(&solver);
  }
  for (auto& [gpu, own] : by_gpu) {
    std::ranges::sort(own, {}, &ProbeSolver::turn);
    solve_together(own, options);
  }
  std::vector<std::vector<ProbedValue>> values;
  values.reserve(solvers.size());
  for (const ProbeSolver& solver : solvers)
    values.push_back(solver.measured().has_readings() ? solver.values() : std::vector<ProbedValue>());
  return values;
}

}  // namespace cdnasim::validation
