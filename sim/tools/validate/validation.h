// Sets a prediction beside a measurement.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/run/run.h"

namespace cdnasim {

struct ValidationOptions {
  /// A measurement file, a profiler's file or folder, a thread-trace folder, or a folder of measurement files.
  std::filesystem::path against;
  std::optional<std::int64_t> dispatch;
  std::map<std::string, double> tolerances;  ///< By row name, or "outputs". A final * stands for any ending.
  std::vector<std::string> ignored;          ///< Names as in `tolerances`.
  RunOptions run;

  /// Called before each launch of a folder, and before each search for a machine value. May throw Cancelled.
  std::function<void(const std::string& launch, int done, int total)> on_launch;
};

enum class Verdict : std::uint8_t { Pass, Fail, Ignored };

/// "ok", "FAIL" or "ignored".
std::string_view name_of(Verdict verdict);

struct ValidationRow {
  std::string name;  ///< "time_us", a counter, or for a thread trace "wave_cycles" and "workgroup_cycles".
  std::string unit;  ///< Such as "us", "cycles" or "requests".
  double predicted = 0;
  double measured = 0;  ///< The median of the samples.
  double lowest = 0, highest = 0;
  int samples = 1;
  double tolerance = 0;
  Verdict verdict = Verdict::Pass;

  /// Where the measurement does not say how the caches began. `predicted` is one of the two.
  std::optional<double> predicted_cold, predicted_warm;

  /// (predicted - measured) / measured; infinite if only the measurement is zero.
  double error() const;
};

/// A saved buffer, as the simulator and the GPU computed it.
struct OutputComparison {
  int argument = 0;  ///< From 0.
  std::string name;  ///< Of the file that the launch saves it to.
  std::uint64_t elements = 0;
  std::uint64_t unequal = 0;  ///< Elements whose bits differ.
  std::uint64_t wrong = 0;    ///< Those of them that are out of tolerance.
  std::uint64_t worst_index = 0;
  double worst_predicted = 0, worst_measured = 0;
  double tolerance = 0;
  Verdict verdict = Verdict::Pass;
};

/// A machine value as a probe found it.
struct ProbedValue {
  std::string key;  ///< As --set takes it.
  std::string configured;
  std::string measured;             ///< Empty if no value explains the readings.
  std::string evidence;             ///< The readings, in a phrase.
  Verdict verdict = Verdict::Pass;  ///< Fail where the hardware contradicts the machine.
};

/// One of a program's launches, and the dispatch that was matched with it.
struct MatchedCall {
  std::int64_t launch = 0;  ///< From 1, in the program's order.
  std::int64_t dispatch = 0;
  std::optional<double> time_us;  ///< As measured.
};

struct Validation {
  std::string launch;  ///< The input's file name without its extension. In a program, a number and the kernel.
  std::string kernel;
  std::string gpu;           ///< The simulated machine.
  std::string gpu_argument;  ///< With `settings`, loads that machine again.
  std::vector<std::string> settings;
  std::string source;  ///< What was measured and how, in a phrase for a heading.
  /// False for the stand-in for HIP, whose figures must never be shown as hardware's.
  bool hardware = true;
  CacheState cache_state = CacheState::Unknown;  ///< Of the prediction that is judged.

  std::vector<ValidationRow> rows;  ///< Time first. Empty unless an AMD GPU was measured.
  std::vector<OutputComparison> outputs;
  std::vector<ProbedValue> probed;
  std::vector<std::string> unmodelled;  ///< Measured counters that the simulator does not predict.
  std::vector<std::string> warnings;
  std::vector<MatchedCall> calls;  ///< In a program: the launches that do this same work, and share this prediction.

  bool ok() const;

  /// Null if there is no such row. Over a report's launches, one name gives the points of a plot.
  const ValidationRow* row(std::string_view name) const;
};

struct ValidationReport {
  std::vector<Validation> launches;  ///< One, unless the input is a folder.
  bool folder = false;
  bool program = false;                  ///< The folder is one that `profile --output` wrote.
  std::vector<std::string> unmeasured;   ///< Launches of the folder that have no measurement.
  std::vector<std::string> refused;      ///< Why each other launch of the folder is missing.
  std::vector<std::string> unsimulated;  ///< In a program: what was recorded and matches no launch.

  bool ok() const;

  /// Over the calls of a program whose times were measured. Its verdict counts for nothing.
  ValidationRow total_time() const;

  /// The probed values that fail, over all launches.
  std::vector<ProbedValue> contradicted() const;
};

/// `request.input` is what `run` takes, or a folder of launch files. NAME.toml of a folder goes with NAME.json of
/// `against`. A program's folder also goes with a profiler's recording of it. Where no GPU is named, it is the one that
/// was measured. Throws InputError and KernelFault.
ValidationReport validate(const Request& request, const ValidationOptions& options);

/// A machine file: the simulated machine with the values that the probes found.
/// Throws InputError if the report holds no probe.
std::string corrected_machine(const ValidationReport& report);

/// Writes corrected_machine to `file`, which must not be the machine file that it builds on.
void write_corrected_machine(const ValidationReport& report, const std::filesystem::path& file);

}  // namespace cdnasim
