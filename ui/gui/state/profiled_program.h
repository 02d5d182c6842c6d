// A program's profile with the indexes that its view draws from. It is built off the window's thread.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/support/files.h"
#include "sim/tools/profile/profile.h"
#include "ui/gui/logic/launch_rows.h"

namespace cdnasim::gui {

struct ProfiledProgram {
  ProfiledProgram(Profile made, std::filesystem::path launch_folder);
  ProfiledProgram(const ProfiledProgram&) = delete;  // The totals point into it.
  ProfiledProgram& operator=(const ProfiledProgram&) = delete;

  /// Of a kernel's saved launches, the one whose calls take the most time. Like the next two, an index of `timed`.
  std::optional<std::size_t> saved_launch_of(const KernelTotal& kernel) const;

  /// That of the first kernel that has one.
  std::optional<std::size_t> hottest_launch() const;
  std::optional<std::size_t> saved_launch_with(const ProgramFinding& found) const;

  Profile profile;
  std::filesystem::path folder;
  std::string title, headline;
  std::vector<KernelTotal> kernels;
  double time_us = 0;
  std::vector<LaunchRow> rows;

  /// For each timed launch, whether it first ran straight after the same work, as `warm-caches` assumes.
  std::vector<bool> follows_itself;

  // Only of a program that the window ran.
  std::optional<ProfileRequest> request;
  std::unique_ptr<TemporaryFolder> temporary;  ///< Holds `folder`, if the user named none.
  std::vector<std::string> printed;            ///< The last lines of its output.
};

/// Whether it is a folder that `profile --output` wrote, or its profile.json.
bool is_profile(const std::filesystem::path& input);

/// Whether it is HIP source that defines `main`.
bool is_program_source(const std::filesystem::path& input);

/// Both throw InputError.
std::shared_ptr<const ProfiledProgram> read_program(const std::filesystem::path& input);
std::shared_ptr<const ProfiledProgram> run_program(ProfileRequest request);

}  // namespace cdnasim::gui
