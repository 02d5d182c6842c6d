#include "sim/tools/validate/dispatches.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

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
      : id_(id), launch_(job.program->name, job.program->symbol, job.launch.grid, job.launch.block) {}

  bool has_name(const DispatchIdentity& dispatch) const { return launch_.names.contains(dispatch.kernel); }

  bool accepts(const DispatchIdentity& dispatch) {
    const bool chosen = id_ ? dispatch.id == *id_ : has_name(dispatch);
    if (chosen && launch_.has_shape_of(dispatch)) return true;
    auto& rejected = chosen ? other_launches_ : other_kernels_;
    rejected.try_emplace(dispatch_text(dispatch), dispatch.id);
    return false;
  }

  std::string why_none() const {
    if (!other_launches_.empty()) {
      return fmt::format("no matching dispatch: this is a measurement of another launch. The input has {}; measured:{}",
                         shape_text(launch_.dispatch), list_of(other_launches_));
    }
    const std::string wanted =
        id_ ? fmt::format("none has the id {}", *id_) : "none is of the kernel " + launch_.dispatch.kernel;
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
  LaunchIdentity launch_;
  FirstIds other_launches_, other_kernels_;
};

void add_times(const std::vector<const ProfiledDispatch*>& dispatches, ProfiledLaunch& launch) {
  if (dispatches.empty()) return;
  if (!std::ranges::all_of(dispatches, [](const ProfiledDispatch* one) { return one->time_us.has_value(); })) {
    launch.warnings.emplace_back(
        "Time is not compared: the timestamps have too few digits, as when a spreadsheet has rounded them.");
    return;
  }
  for (const ProfiledDispatch* dispatch : dispatches) launch.samples[kTime].values.push_back(*dispatch->time_us);
  if (!dispatches.front()->counters.empty())
    launch.warnings.emplace_back("The time was taken while counters were collected, which can slow a kernel.");
}

}  // namespace

LaunchIdentity::LaunchIdentity(const std::string& name, const std::string& symbol, Dimensions grid, Dimensions block)
    // rocprofv3 --truncate-kernels keeps only the last of these.
    : names{plain_kernel_name(symbol), plain_kernel_name(name), base_kernel_name(plain_kernel_name(name))},
      dispatch{.kernel = name} {
  for (int axis = 0; axis < 3; ++axis) {
    dispatch.grid.push_back(std::uint64_t{grid[axis]} * block[axis]);
    dispatch.block.push_back(block[axis]);
  }
}

bool LaunchIdentity::has_shape_of(const DispatchIdentity& other) const {
  return same_size(other.grid, dispatch.grid) && same_size(other.block, dispatch.block);
}

std::string dispatch_text(const DispatchIdentity& dispatch) {
  return fmt::format("{:.70}, {}", dispatch.kernel, shape_text(dispatch));
}

std::vector<const ProfiledDispatch*> best_timed(std::span<const ProfiledDispatch* const> dispatches) {
  std::vector<const ProfiledDispatch*> traced, counted;
  for (const ProfiledDispatch* dispatch : dispatches) {
    if (dispatch->timed) (dispatch->counters.empty() ? traced : counted).push_back(dispatch);
  }
  return traced.empty() ? counted : traced;
}

void add_samples(std::span<const ProfiledDispatch* const> dispatches, ProfiledLaunch& launch) {
  for (const ProfiledDispatch* dispatch : dispatches) {
    for (const auto& [name, number] : dispatch->counters) {
      Samples& samples = launch.samples[name];
      samples.values.push_back(number.value);
      if (number.step > 1) samples.rounding = std::max(samples.rounding, number.step / 2);
    }
  }
  add_times(best_timed(dispatches), launch);
}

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
  std::vector<const ProfiledDispatch*> dispatches;
  dispatches.reserve(profile.dispatches.size());
  for (const ProfiledDispatch& dispatch : profile.dispatches) dispatches.push_back(&dispatch);
  add_samples(dispatches, launch);
  return launch;
}

}  // namespace cdnasim::validation
