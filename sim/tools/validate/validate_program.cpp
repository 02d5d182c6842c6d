#include "sim/tools/validate/validate_program.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/formats/counters/devices.h"
#include "sim/support/statistics.h"
#include "sim/support/text.h"
#include "sim/tools/profile/profile.h"
#include "sim/tools/validate/active_lanes.h"
#include "sim/tools/validate/dispatches.h"
#include "sim/tools/validate/measured_gpu.h"

namespace cdnasim::validation {
namespace {

using Dispatches = std::vector<const ProfiledDispatch*>;

/// Pairs the n-th dispatch of a kernel and shape in each recording with the n-th such launch. Whatever else lies
/// between them, on either side, then does no harm.
class Pairing {
 public:
  Pairing(const Profile& profile, const CounterProfile& recorded) : of_launch_(profile.launches.size()) {
    for (const TimedLaunch& launch : profile.timed)
      identities_.emplace_back(launch.kernel, launch.symbol, launch.grid, launch.block);
    for (std::size_t launch = 0; launch < profile.launches.size(); ++launch) {
      const LaunchIdentity& identity = identities_[profile.launches[launch]];
      for (const std::string& name : identity.names) by_kind_[kind_of(name, identity.dispatch)].push_back(launch);
    }
    Dispatches ordered;
    for (const ProfiledDispatch& dispatch : recorded.dispatches) ordered.push_back(&dispatch);
    std::ranges::sort(ordered, {}, [](const ProfiledDispatch* one) { return std::tuple(one->id, one); });
    for (const ProfiledDispatch* dispatch : ordered) pair(profile, *dispatch);
  }

  const Dispatches& of_launch(std::size_t launch) const { return of_launch_[launch]; }
  const LaunchIdentity& identity(std::size_t timed) const { return identities_[timed]; }

  /// By their description.
  const std::map<std::string, std::int64_t>& left_over() const { return left_over_; }

  bool has_left_over(const LaunchIdentity& launch) const {
    return std::ranges::any_of(launch.names,
                               [&](const std::string& name) { return kernels_left_over_.contains(name); });
  }

 private:
  /// Some files give only the product of each three sizes.
  using Kind = std::tuple<std::string, std::uint64_t, std::uint64_t>;

  static Kind kind_of(const std::string& name, const DispatchIdentity& dispatch) {
    const auto product = [](const auto& sizes) {
      return sizes.size() == 1 ? sizes[0] : sizes[0] * sizes[1] * sizes[2];
    };
    return {name, product(dispatch.grid), product(dispatch.block)};
  }

  void pair(const Profile& profile, const ProfiledDispatch& dispatch) {
    const Kind kind = kind_of(dispatch.kernel, dispatch);
    const auto launches = by_kind_.find(kind);
    // Shapes with one product, such as 2x4 and 4x2, each go through those launches at their own pace.
    std::size_t& taken = taken_[{dispatch.recording, dispatch_text(dispatch)}];
    for (; launches != by_kind_.end() && taken < launches->second.size(); ++taken) {
      const std::size_t launch = launches->second[taken];
      if (!identities_[profile.launches[launch]].has_shape_of(dispatch)) continue;
      of_launch_[launch].push_back(&dispatch);
      ++taken;
      return;
    }
    ++left_over_[dispatch_text(dispatch)];
    kernels_left_over_.insert(dispatch.kernel);
  }

  std::vector<LaunchIdentity> identities_;  ///< Of the timed launches.
  std::map<Kind, std::vector<std::size_t>> by_kind_;
  std::map<std::pair<int, std::string>, std::size_t> taken_;
  std::set<std::string> kernels_left_over_;
  std::vector<Dispatches> of_launch_;
  std::map<std::string, std::int64_t> left_over_;
};

std::vector<std::string> counted_kinds(const std::map<std::string, std::int64_t>& counts) {
  std::vector<std::string> lines;
  lines.reserve(counts.size());
  for (const auto& [kind, count] : counts)
    lines.push_back(count == 1 ? kind : fmt::format("{} ({} times)", kind, count));
  return lines;
}

/// A profile names a machine file only by its stem, and its launch files name it in full.
std::string profiled_gpu(const Profile& profile, const std::filesystem::path& folder) {
  if (std::ranges::count(product_names(), profile.gpu) > 0) return profile.gpu;
  const auto saved =
      std::ranges::find_if(profile.timed, [](const TimedLaunch& one) { return !one.launch_file.empty(); });
  if (saved == profile.timed.end()) throw InputError(folder, 0, "no launch file says which machine was simulated");
  return read_unchecked_launch(folder / saved->launch_file).gpu;
}

class ProgramJudge {
 public:
  ProgramJudge(const std::filesystem::path& folder, const Profile& profile, const CounterProfile& recorded,
               const ValidationOptions& options)
      : folder_(folder),
        gpu_(profiled_gpu(profile, folder)),
        settings_(profile.settings),
        machine_(load_machine(gpu_, settings_)),
        options_(options) {
    common_ = {.gpu = machine_.name, .gpu_argument = gpu_, .source = recorded.tool};
    describe_device(recorded.device, machine_, common_);
    if (!recorded.device.target.empty()) {
      if (const std::string fitting = gpu_for(recorded.device, "", options.against);
          load_machine(fitting).target != machine_.target)
        throw InputError(
            options.against, 0,
            fmt::format("this is a measurement of another target: {}; profile the program again with --gpu {}",
                        recorded.device.target, fitting));
      const std::string measured = product_like(recorded.device, machine_.target);
      if (gpu_ == profile.gpu && measured != gpu_ && contains(lower_case(recorded.device.name), measured))
        common_.warnings.push_back(fmt::format("The profile is for {}; make it again with --gpu {}.", gpu_, measured));
    }
    if (!settings_.empty()) common_.warnings.push_back("The program was profiled with " + joined(settings_, " ") + ".");
    if (!profile.error.empty()) common_.warnings.push_back("The simulated program did not finish: " + profile.error);
  }

  Validation judge(const TimedLaunch& launch, std::vector<MatchedCall> calls, const Dispatches& dispatches) const {
    Validation validation = common_;
    validation.launch = fmt::format("{} {}", calls.front().launch, launch.kernel);
    validation.kernel = launch.kernel;
    validation.cache_state = launch.time.cache_state;
    validation.calls = std::move(calls);
    ProfiledLaunch profiled;
    add_samples(dispatches, profiled);
    std::ranges::copy(profiled.warnings, std::back_inserter(validation.warnings));
    if (profiled.samples.size() > profiled.samples.count(kTime)) {
      validation.warnings.emplace_back(
          "Collecting counters empties L2 before each dispatch, while the prediction keeps what the last one left.");
    }
    const Prediction prediction = prediction_for(launch);
    add_rows(profiled.samples, prediction, options_, validation);
    check_names(prediction, options_, validation);
    return validation;
  }

 private:
  Prediction prediction_for(const TimedLaunch& launch) const {
    const auto from_saved_launch = [this, &launch](double (*find)(const Job&, const RunOptions&)) {
      return [this, &launch, find]() -> std::optional<double> {
        if (launch.launch_file.empty()) return std::nullopt;
        return find(prepare({.input = folder_ / launch.launch_file, .settings = settings_}),
                    {.save = false, .engine = options_.run.engine});
      };
    };
    return {.time_us = launch.time.time_us,
            .clock_mhz = launch.time.clock_mhz,
            .cus = machine_.cus(),
            .shader_engines = machine_.device.xcds * machine_.device.shader_engines,
            .counters = launch.counters,
            .active_lanes = from_saved_launch(active_lane_share),
            .stalled_cycles = from_saved_launch(
                [](const Job& job, const RunOptions& run) { return l1_stalled_cycles(simulate(job, run)); })};
  }

  std::filesystem::path folder_;
  std::string gpu_;
  std::vector<std::string> settings_;
  Machine machine_;
  const ValidationOptions& options_;
  Validation common_;
};

void refuse_changes(const Request& request, const ValidationOptions& options) {
  const bool changed = !request.settings.empty() || !request.what_ifs.empty() || !request.kernel.empty() ||
                       request.grid || request.block || request.dynamic_lds || !request.arguments.empty() ||
                       !request.defines.empty();
  if (!changed && !options.dispatch) return;
  throw InputError(request.input, 0,
                   "a program is compared as it was profiled. Give options for the machine to `cdnasim profile`, or "
                   "validate one of the folder's launch files");
}

MatchedCall matched_call(std::size_t launch, const Dispatches& dispatches) {
  MatchedCall call{static_cast<std::int64_t>(launch + 1), dispatches.front()->id};
  std::vector<double> times;
  for (const ProfiledDispatch* dispatch : best_timed(dispatches)) {
    if (dispatch->time_us) times.push_back(*dispatch->time_us);
  }
  if (!times.empty()) call.time_us = median(times);
  return call;
}

}  // namespace

bool is_program(const std::filesystem::path& input) {
  std::error_code missing;
  return input.filename() == kProfileFile || std::filesystem::is_regular_file(input / kProfileFile, missing);
}

ValidationReport validate_program(const Request& request, const ValidationOptions& options) {
  refuse_changes(request, options);
  const Profile profile = read_profile(request.input);
  if (!request.gpu.empty() && load_machine(request.gpu).name != profile.gpu)
    throw InputError(request.input, 0, fmt::format("the program was profiled on {}; profile it again", profile.gpu));
  // The runtime fills and copies memory with kernels of its own.
  const CounterProfile recorded = read_counter_profile(
      options.against, [](const DispatchIdentity& dispatch) { return !dispatch.kernel.starts_with("__amd_rocclr_"); });
  const ProgramJudge judge(is_directory(request.input) ? request.input : request.input.parent_path(), profile, recorded,
                           options);
  const Pairing pairing(profile, recorded);

  std::map<std::size_t, std::pair<std::vector<MatchedCall>, Dispatches>> by_timed;
  std::map<std::string, std::int64_t> unmeasured;
  for (std::size_t launch = 0; launch < profile.launches.size(); ++launch) {
    const Dispatches& paired = pairing.of_launch(launch);
    if (paired.empty()) {
      ++unmeasured[dispatch_text(pairing.identity(profile.launches[launch]).dispatch)];
      continue;
    }
    auto& [calls, dispatches] = by_timed[profile.launches[launch]];
    calls.push_back(matched_call(launch, paired));
    dispatches.insert(dispatches.end(), paired.begin(), paired.end());
  }
  ValidationReport report{.folder = true,
                          .program = true,
                          .unmeasured = counted_kinds(unmeasured),
                          .unsimulated = counted_kinds(pairing.left_over())};
  if (by_timed.empty()) {
    const auto example = [](const auto& kinds) { return kinds.empty() ? "nothing" : kinds.front(); };
    throw InputError(options.against, 0,
                     fmt::format("no dispatch matches a launch of the program, which runs {}; this has {}",
                                 example(report.unmeasured), example(report.unsimulated)));
  }
  std::set<std::string> judged;
  for (const auto& [timed, matched] : by_timed) judged.insert(profile.timed[timed].kernel);
  for (std::size_t timed = 0; timed < profile.timed.size(); ++timed) {
    const std::string& kernel = profile.timed[timed].kernel;
    if (pairing.has_left_over(pairing.identity(timed)) && judged.insert(kernel).second)
      report.refused.push_back(fmt::format("{} is on both sides, but never with the same grid and block", kernel));
  }
  for (auto& [timed, matched] : by_timed) {
    if (options.on_launch)
      options.on_launch(profile.timed[timed].kernel, static_cast<int>(report.launches.size()),
                        static_cast<int>(by_timed.size()));
    report.launches.push_back(judge.judge(profile.timed[timed], std::move(matched.first), matched.second));
    if (unmeasured.contains(dispatch_text(pairing.identity(timed).dispatch))) {
      report.launches.back().warnings.emplace_back(
          "The recording has fewer calls of this kernel and shape. They are paired from the first, which is wrong if "
          "it skipped early ones.");
    }
  }
  if (std::ranges::all_of(report.launches, [](const Validation& launch) { return launch.rows.empty(); }))
    throw InputError(options.against, 0, "holds nothing to compare: no usable time, and no counter that is modelled");
  return report;
}

}  // namespace cdnasim::validation
