#include "sim/tools/validate/dispatches.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "sim/formats/counters/profile.h"
#include "sim/launch/kernel_name.h"

namespace cdnasim::validation {
namespace {

constexpr std::size_t kDispatchesShown = 8;

using Sizes = std::vector<std::uint64_t>;

bool same_size(const Sizes& recorded, const Sizes& launched) {
  return recorded.size() == 1 ? recorded[0] == launched[0] * launched[1] * launched[2] : recorded == launched;
}

std::string shape_text(const DispatchIdentity& dispatch) {
  return fmt::format("{} threads in workgroups of {}", fmt::join(dispatch.grid, "x"), fmt::join(dispatch.block, "x"));
}

/// Decides which dispatches are the launch's, and remembers the others for the message if none is.
class Matcher {
 public:
  Matcher(const Job& job, std::optional<std::int64_t> id)
      : id_(id), names_{plain_kernel_name(job.program->symbol), plain_kernel_name(job.program->name)} {
    launch_.kernel = job.program->name;
    for (int axis = 0; axis < 3; ++axis) {
      launch_.grid.push_back(std::uint64_t{job.launch.grid[axis]} * job.launch.block[axis]);
      launch_.block.push_back(job.launch.block[axis]);
    }
    // rocprofv3 --truncate-kernels keeps only this much.
    names_.insert(base_kernel_name(plain_kernel_name(job.program->name)));
  }

  bool has_name(const DispatchIdentity& dispatch) const { return names_.contains(dispatch.kernel); }

  bool accepts(const DispatchIdentity& dispatch) {
    const bool chosen = id_ ? dispatch.id == *id_ : has_name(dispatch);
    if (chosen && same_size(dispatch.grid, launch_.grid) && same_size(dispatch.block, launch_.block)) return true;
    auto& rejected = chosen ? other_launches_ : other_kernels_;
    rejected.try_emplace(fmt::format("{:.70}, {}", dispatch.kernel, shape_text(dispatch)), dispatch.id);
    return false;
  }

  std::string why_none() const {
    if (!other_launches_.empty()) {
      return fmt::format("no matching dispatch: this is a measurement of another launch. The input has {}; measured:{}",
                         shape_text(launch_), list_of(other_launches_));
    }
    const std::string wanted =
        id_ ? fmt::format("none has the id {}", *id_) : "none is of the kernel " + launch_.kernel;
    return fmt::format("no matching dispatch: {}. Choose with --dispatch ID among:{}", wanted, list_of(other_kernels_));
  }

 private:
  using FirstIds = std::map<std::string, std::int64_t>;  ///< By a dispatch's description.

  static std::string list_of(const FirstIds& dispatches) {
    std::vector<std::pair<std::string, std::int64_t>> sorted(dispatches.begin(), dispatches.end());
    // The shortest names first: a framework's own kernels have long ones.
    std::ranges::sort(sorted, {}, [](const auto& entry) { return std::pair(entry.first.size(), entry.second); });
    std::string text;
    for (std::size_t i = 0; i < std::min(sorted.size(), kDispatchesShown); ++i) {
      text += fmt::format("\n  dispatch {}: {}", sorted[i].second, sorted[i].first);
    }
    if (sorted.size() > kDispatchesShown)
      text += fmt::format("\n  and {} other kinds", sorted.size() - kDispatchesShown);
    return text;
  }

  std::optional<std::int64_t> id_;
  std::set<std::string> names_;
  DispatchIdentity launch_;
  FirstIds other_launches_, other_kernels_;
};

void add_times(const CounterProfile& profile, ProfiledLaunch& launch) {
  // Collecting counters slows a dispatch, so a kernel trace's times are preferred.
  const bool traced = std::ranges::any_of(profile.dispatches, [](const auto& one) { return one.counters.empty(); });
  bool lost = false;
  for (const ProfiledDispatch& dispatch : profile.dispatches) {
    if (!dispatch.timed || (traced && !dispatch.counters.empty())) continue;
    if (dispatch.time_us) launch.samples[kTime].values.push_back(*dispatch.time_us);
    lost |= !dispatch.time_us;
  }
  if (lost) {
    launch.samples.erase(kTime);
    launch.warnings.emplace_back(
        "Time is not compared: the timestamps have too few digits, as when a spreadsheet has rounded them.");
  } else if (!traced && launch.samples.contains(kTime)) {
    launch.warnings.emplace_back("The time was taken while counters were collected, which can slow a kernel.");
  }
}

}  // namespace

ProfiledLaunch find_dispatches(const std::filesystem::path& path, const Job& job, std::optional<std::int64_t> id) {
  Matcher matcher(job, id);
  const CounterProfile profile =
      read_counter_profile(path, [&](const DispatchIdentity& one) { return matcher.accepts(one); });
  if (profile.dispatches.empty()) throw InputError(path, 0, matcher.why_none());

  const ProfiledDispatch& first = profile.dispatches.front();
  ProfiledLaunch launch{.device = profile.device};
  launch.source = profile.dispatches.size() == 1 || id
                      ? fmt::format("{}, dispatch {}", profile.tool, first.id)
                      : fmt::format("{}, median of {} dispatches", profile.tool, profile.dispatches.size());
  if (!matcher.has_name(first)) {
    launch.warnings.push_back(
        fmt::format("Dispatch {} is of {:.200}, not {}.", first.id, first.kernel, job.program->name));
  }
  for (const ProfiledDispatch& dispatch : profile.dispatches) {
    for (const auto& [name, number] : dispatch.counters) {
      Samples& samples = launch.samples[name];
      samples.values.push_back(number.value);
      if (number.step > 1) samples.rounding = std::max(samples.rounding, number.step / 2);
    }
  }
  add_times(profile, launch);
  return launch;
}

}  // namespace cdnasim::validation
