// The results of a validation, and the walk over a folder of launches.
#include "sim/tools/validate/validation.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "sim/launch/launch_checks.h"
#include "sim/tools/validate/calibration.h"
#include "sim/tools/validate/rows.h"
#include "sim/tools/validate/validate_launch.h"
#include "sim/tools/validate/validate_program.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;

template <class Judged>
bool none_fails(const std::vector<Judged>& items) {
  return std::ranges::count(items, Verdict::Fail, &Judged::verdict) == 0;
}

fs::path measurement_for(const fs::path& launch, const fs::path& folder) {
  return folder / (launch.stem().string() + ".json");
}

/// The launches so far, and the readings of those that are probes.
class Gathered {
 public:
  void add(const Request& request, const ValidationOptions& options) {
    std::optional<validation::MeasuredProbe> probe;
    launches_.push_back(validation::validate_launch(request, options, probe));
    if (!probe) return;
    probes_.push_back(std::move(*probe));
    launch_of_probe_.push_back(launches_.size() - 1);
  }

  std::vector<Validation> finish(const ValidationOptions& options) && {
    for (std::size_t probe = 0; auto& values : validation::find_machine_values(probes_, options))
      launches_[launch_of_probe_[probe++]].probed = std::move(values);
    return std::move(launches_);
  }

 private:
  std::vector<Validation> launches_;
  std::vector<validation::MeasuredProbe> probes_;
  std::vector<std::size_t> launch_of_probe_;
};

ValidationReport validate_folder(Request request, ValidationOptions options, const std::vector<fs::path>& launches) {
  const fs::path results = options.against;
  ValidationReport report{.folder = true};
  Gathered gathered;
  for (int done = 0; const fs::path& launch : launches) {
    const std::string name = launch.stem().string();
    if (options.on_launch) options.on_launch(name, done++, static_cast<int>(launches.size()));
    request.input = launch;
    options.against = measurement_for(launch, results);
    if (!fs::exists(options.against)) {
      report.unmeasured.push_back(name);
      continue;
    }
    try {
      gathered.add(request, options);
    } catch (const InputError& error) {
      report.refused.emplace_back(error.what());
    } catch (const KernelFault& fault) {
      report.refused.push_back(fmt::format("{}: {}", name, fault.what()));
    }
  }
  if (report.unmeasured.size() == launches.size()) {
    throw InputError(results, 0,
                     fmt::format("holds no measurement of a launch of the folder, such as {}",
                                 measurement_for(launches.front(), {}).string()));
  }
  report.launches = std::move(gathered).finish(options);
  return report;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return verdict == Verdict::Pass ? "ok" : verdict == Verdict::Fail ? "FAIL" : "ignored";
}

double ValidationRow::error() const {
  if (measured != 0) return (predicted - measured) / measured;
  return predicted == 0 ? 0 : std::numeric_limits<double>::infinity();
}

bool Validation::ok() const { return none_fails(rows) && none_fails(outputs) && none_fails(probed); }

const ValidationRow* Validation::row(std::string_view name) const {
  const auto found = std::ranges::find(rows, name, &ValidationRow::name);
  return found == rows.end() ? nullptr : &*found;
}

bool ValidationReport::ok() const { return refused.empty() && std::ranges::all_of(launches, &Validation::ok); }

ValidationRow ValidationReport::total_time() const {
  ValidationRow total{.name = validation::kTime, .unit = "us", .samples = 0, .verdict = Verdict::Ignored};
  for (const Validation& launch : launches) {
    const ValidationRow* time = launch.row(validation::kTime);
    for (const MatchedCall& call : launch.calls) {
      if (time == nullptr || !call.time_us) continue;
      total.predicted += time->predicted;
      total.measured += *call.time_us;
      ++total.samples;
    }
  }
  return total;
}

std::vector<ProbedValue> ValidationReport::contradicted() const {
  std::vector<ProbedValue> values;
  for (const Validation& launch : launches) {
    std::ranges::copy_if(launch.probed, std::back_inserter(values),
                         [](const ProbedValue& value) { return value.verdict == Verdict::Fail; });
  }
  return values;
}

ValidationReport validate(const Request& request, const ValidationOptions& options) {
  if (std::error_code ignored; !fs::exists(options.against, ignored)) {
    throw InputError(options.against, 0, "no such file or folder");
  }
  const std::vector<fs::path> launches = launch_files_in(request.input);
  const auto is_measured = [&](const fs::path& launch) { return fs::exists(measurement_for(launch, options.against)); };
  if (validation::is_program(request.input) && std::ranges::none_of(launches, is_measured))
    return validation::validate_program(request, options);
  if (!launches.empty()) return validate_folder(request, options, launches);
  ValidationOptions chosen = options;
  if (const fs::path file = measurement_for(request.input, options.against); fs::exists(file)) chosen.against = file;
  Gathered gathered;
  gathered.add(request, chosen);
  return {.launches = std::move(gathered).finish(options)};
}

}  // namespace cdnasim
