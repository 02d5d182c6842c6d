// Runs a HIP program, unchanged, on a simulated GPU. docs/guide/programs.md is its manual.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/time_change.h"
#include "sim/tools/check/check.h"

namespace cdnasim {

/// How a program's launches are run.
struct ProfileOptions {
  std::string gpu;                    ///< If empty, the usual product for the program's code.
  std::vector<std::string> settings;  ///< KEY=VALUE
  std::string kernel;                 ///< If given, kernels whose name lacks it run untimed.
  bool check = false;                 ///< Runs the checker on each launch that is timed.
  bool show_progress = false;         ///< On standard error, which must be a terminal.
  bool hold_device_output = false;    ///< Keeps what kernels print for the result, instead of printing it.
  int threads = 0;
  std::int64_t max_instructions = EngineOptions{}.max_instructions;
  int check_workgroups = CheckOptions{}.workgroups;  ///< For each launch, as is the budget.
  std::int64_t check_budget = CheckOptions{}.budget;
};

struct ProfileRequest {
  std::vector<std::string> command;  ///< A program, or HIP source with `main`; then its arguments.
  ProfileOptions options;
  std::vector<std::string> defines;          ///< NAME=VALUE, for HIP source.
  std::vector<std::string> include_folders;  ///< For HIP source.
  std::filesystem::path output;              ///< A folder for profile.json and the launch files.
  std::filesystem::path streams;  ///< If given, a file for all that the program prints. It then has no input.

  /// Called often, with the number of launches so far. Returning false stops the program.
  std::function<bool(std::int64_t launches)> keep_going;
};

/// A Finding that stands without its program.
struct ProfiledFinding {
  std::string kind;
  Severity severity = Severity::Advice;
  std::vector<int> lines;  ///< Of the listing.
  std::string where;       ///< For messages.
  std::string message, fix;
};

/// A launch that was timed, and the later ones that did the same work from the same state of the caches.
struct TimedLaunch {
  std::string kernel, symbol;
  Dimensions grid{}, block{};
  std::uint32_t dynamic_lds = 0;
  LaunchTime time;
  std::string limiter;
  std::map<std::string, std::int64_t> counters;
  std::vector<ProfiledFinding> findings;  ///< The checker's first.
  std::string launch_file;                ///< Relative to the output folder. Empty if it was not saved.
  std::int64_t calls = 0;
};

struct ProgramFinding {
  std::string kernel;
  std::int64_t first_launch = 0;  ///< From 1.
  ProfiledFinding finding;
};

struct Profile {
  enum class Ending : std::uint8_t { Exited, Crashed, Stopped, BadInput, KernelFault };

  std::vector<std::string> command;
  std::string gpu;
  std::vector<std::string> settings;
  std::vector<TimedLaunch> timed;
  std::vector<std::size_t> launches;   ///< In the program's order, each as an index into `timed`.
  std::int64_t untimed_launches = 0;   ///< Those that ProfileOptions::kernel left out.
  std::int64_t unlisted_launches = 0;  ///< From read_profile: the later ones, for which profile.json had no room.

  bool checked = false;
  std::int64_t partly_checked = 0;       ///< Launches in which the checker left workgroups out.
  std::vector<ProgramFinding> findings;  ///< The checker's, each once.
  std::vector<std::string> notes;

  std::optional<Result> hottest;  ///< The launch that stands for the kernel with the most time.
  std::string device_output;      ///< With ProfileOptions::hold_device_output.

  Ending ending = Ending::Exited;
  int exit_status = 0;  ///< As a shell would give it.
  std::string error;    ///< Unless it exited by itself.
};

struct KernelTotal {
  std::int64_t calls = 0;
  double time_us = 0;
  const TimedLaunch* typical = nullptr;  ///< The one whose calls take the most time.
};

/// Most time first.
std::vector<KernelTotal> kernel_totals(const Profile& profile);

/// Throws InputError if the program cannot be started. However it then ends, the result has the launches so far.
Profile profile_program(const ProfileRequest& request);

/// What profile.json holds.
std::string profile_json(const Profile& profile);

/// Takes an output folder or its profile.json. The result has no `hottest`. Throws InputError.
Profile read_profile(const std::filesystem::path& path);

inline constexpr const char* kProfileFile = "profile.json";

}  // namespace cdnasim
