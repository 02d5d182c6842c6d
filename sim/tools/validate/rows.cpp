#include "sim/tools/validate/rows.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "sim/support/statistics.h"
#include "sim/support/text.h"

namespace cdnasim::validation {
namespace {

struct RowRule {
  std::string_view names;
  std::string_view unit;
  double tolerance;
  bool elapsed = false;  ///< It counts time passing, so it is as unreliable as the run's time.
  bool rough = false;    ///< It is only estimated, and is judged only against a tolerance of the user's.
};

// The first rule that matches applies.
constexpr auto kRules = std::to_array<RowRule>({
    {"time_us", "us", 0.15},
    {"SQ_WAVES*", "waves", 0},
    {"SQ_INSTS_VALU_MFMA_MOPS*", "512 operations", 0},
    {"SQ_INSTS*", "instructions", 0},
    {"SQ_LDS_*", "cycles", 0},
    {"TCP_TCC_*", "requests", 0},
    {"SQ_VALU_MFMA_BUSY_CYCLES", "cycles", 0.05},
    {"SQ_WAVE_CYCLES", "4 cycles", 0.05, true},
    {"SQ_WAIT_*", "4 cycles", 0.05, true},
    {"SQ_BUSY_*", "cycles", 0.05, true},
    {"GRBM_*", "cycles", 0.05, true},
    {"SQ_ACTIVE_INST_*", "4 cycles", 0.05},
    {"TC*", "requests", 0.05},
    {"OccupancyPercent", "%", 0.15, true},
    {"VALUBusy", "%", 0.15, true},
    {"MfmaUtil", "%", 0.15, true},
    {"LDSBankConflict", "%", 0.15, true},
    {"MemUnitStalled", "%", 0.15, true, true},
    {"LdsBankConflict", "per access", 0.05},
    {"VALUUtilization", "%", 0.05},
    {"L2CacheHit", "%", 0.05},
    {"FETCH_SIZE", "KiB", 0.05},
    {"FetchSize", "KiB", 0.05},
    {"WRITE_SIZE", "KiB", 0.05},
    {"WriteSize", "KiB", 0.05},
    {"*", "", 0.05},
});

/// In any letter case, and with or without the profilers' "_sum".
bool matches(std::string_view pattern, std::string_view name) {
  const std::string wanted = lower_case(pattern), given = lower_case(name);
  if (wanted.ends_with('*')) return given.starts_with(wanted.substr(0, wanted.size() - 1));
  return wanted == given || wanted == given + "_sum";
}

const RowRule& rule_for(std::string_view name) {
  if (const auto* exact = std::ranges::find(kRules, name, &RowRule::names); exact != kRules.end()) return *exact;
  return *std::ranges::find_if(kRules, [&](const RowRule& rule) { return matches(rule.names, name); });
}

bool is_ignored(const std::string& name, const ValidationOptions& options) {
  if (rule_for(name).rough && tolerance_for(name, -1, options) < 0) return true;
  return std::ranges::any_of(options.ignored, [&](const std::string& pattern) {
    return matches(pattern, name) || (rule_for(name).elapsed && matches(pattern, kTime));
  });
}

ValidationRow row_of(const std::string& name, double predicted, const Samples& samples) {
  const auto [lowest, highest] = std::ranges::minmax(samples.values);
  return {.name = name,
          .unit = std::string(rule_for(name).unit),
          .predicted = predicted,
          .measured = median(samples.values),
          .lowest = lowest,
          .highest = highest,
          .samples = static_cast<int>(samples.values.size()),
          .tolerance = rule_for(name).tolerance};
}

void add_notes(const ValidationRow& row, Validation& validation) {
  if (rule_for(row.name).rough)
    validation.warnings.push_back(
        fmt::format("{} is only a rough estimate, so it is not judged by default.", row.name));
  if ((row.name == "FETCH_SIZE" || row.name == "FetchSize") && std::fabs(row.error() - 1) < 0.1) {
    validation.warnings.push_back(fmt::format(
        "On the MI350 series, a rocprofv3 from before 2026 gives half the true {}. Compare TCC_EA0_RDREQ_sum instead.",
        row.name));
  }
}

}  // namespace

double tolerance_for(const std::string& name, double usual, const ValidationOptions& options) {
  // In the map's order a pattern comes before the names that it covers, so the most specific is applied last.
  for (const auto& [pattern, tolerance] : options.tolerances) {
    if (matches(pattern, name)) usual = tolerance;
  }
  return usual;
}

Verdict verdict_for(const std::string& name, bool within_tolerance, const ValidationOptions& options) {
  if (is_ignored(name, options)) return Verdict::Ignored;
  return within_tolerance ? Verdict::Pass : Verdict::Fail;
}

ValidationRow judged(ValidationRow row, const ValidationOptions& options) {
  row.tolerance = tolerance_for(row.name, row.tolerance, options);
  row.verdict = verdict_for(row.name, std::fabs(row.error()) <= row.tolerance, options);
  return row;
}

void add_rows(const SampleTable& samples, const Prediction& prediction, const ValidationOptions& options,
              Validation& validation) {
  if (const auto time = samples.find(kTime); time != samples.end()) {
    validation.rows.push_back(judged(row_of(kTime, prediction.time_us, time->second), options));
  }
  bool repeats_differ = false;
  for (const auto& [name, measured] : samples) {
    const std::optional<double> predicted = prediction.find(name);
    if (!predicted) {
      if (name != kTime) validation.unmodelled.push_back(name);
      continue;
    }
    ValidationRow row = row_of(name, *predicted, measured);
    add_notes(row, validation);
    repeats_differ |= row.tolerance == 0 && row.lowest != row.highest;
    if (measured.rounding > row.tolerance * row.measured && row.measured > 0) {
      row.tolerance = measured.rounding / row.measured;
      validation.warnings.push_back(fmt::format("The file has {} rounded, so its tolerance allows for that.", name));
    }
    validation.rows.push_back(judged(std::move(row), options));
  }
  if (repeats_differ) {
    validation.warnings.emplace_back(
        "Counts that should repeat exactly differ between the dispatches, which may have had different arguments. "
        "Choose one with --dispatch.");
  }
  if (prediction.sampled)
    validation.warnings.emplace_back("The prediction's time is sampled; --full times every instruction.");
}

void check_names(const Prediction& prediction, const ValidationOptions& options, Validation& validation) {
  std::vector<std::string> names = validation.unmodelled;
  names.insert(names.end(), {kTime, kOutputs, "wave_cycles", "workgroup_cycles"});
  std::ranges::copy(derived_metric_names(), std::back_inserter(names));
  for (const auto& [name, value] : prediction.counters) names.push_back(name);
  for (const ValidationRow& row : validation.rows) names.push_back(row.name);
  const auto names_nothing = [&](const std::string& pattern) {
    // A machine key, which has a dot, may belong to another probe of a folder.
    return !contains(pattern, ".") &&
           std::ranges::none_of(names, [&](const auto& name) { return matches(pattern, name); });
  };
  for (const auto& [pattern, tolerance] : options.tolerances) {
    if (!names_nothing(pattern)) continue;
    throw InputError(fmt::format("--tolerance: no row is named '{}'{}", pattern, suggestion(pattern, names)));
  }
  for (const std::string& pattern : options.ignored) {
    if (!names_nothing(pattern)) continue;
    validation.warnings.push_back(fmt::format("--ignore: no row is named '{}'{}", pattern, suggestion(pattern, names)));
  }
}

}  // namespace cdnasim::validation
