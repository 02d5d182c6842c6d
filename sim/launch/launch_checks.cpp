#include "sim/launch/launch_checks.h"

#include <set>

#include <fmt/core.h>

#include "sim/launch/placeholders.h"
#include "sim/launch/pointers.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr double kMaxBlockThreads = 1024;
constexpr double kMaxCount = UINT32_MAX;  // The dispatch packet counts each dimension's threads in 32 bits.

double volume(const Dimensions& size) { return static_cast<double>(size[0]) * size[1] * size[2]; }

}  // namespace

InputError launch_error(const Launch& launch, const std::string& key, const std::string& cause) {
  if (launch.file.empty()) return InputError(cause);
  const auto line = launch.key_lines.find(key);
  return {launch.file, line == launch.key_lines.end() ? 0 : line->second, cause};
}

void check_launch(const Launch& launch) {
  refuse_placeholders(launch);
  check_pointers(launch);
  if (volume(launch.block) < 1 || volume(launch.block) > kMaxBlockThreads) {
    throw launch_error(launch, "block",
                       fmt::format("a block has 1 to {} threads, not {}", kMaxBlockThreads, volume(launch.block)));
  }
  if (volume(launch.grid) < 1 || volume(launch.grid) > kMaxCount) {
    throw launch_error(launch, "grid",
                       fmt::format("a grid has 1 to {} workgroups, not {}", kMaxCount, volume(launch.grid)));
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (static_cast<double>(launch.grid[axis]) * launch.block[axis] <= kMaxCount) continue;
    throw launch_error(launch, "grid",
                       fmt::format("over {} threads along {}; 'grid' counts workgroups", kMaxCount, "xyz"[axis]));
  }
  std::set<std::filesystem::path> saved;
  for (const LaunchArgument& argument : launch.arguments) {
    if (!argument.buffer || argument.buffer->save.empty()) continue;
    if (saved.insert(argument.buffer->save.lexically_normal()).second) continue;
    throw launch_error(launch, "args", fmt::format("two buffers are saved to '{}'", argument.buffer->save.string()));
  }
}

std::vector<std::filesystem::path> launch_files_in(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> files;
  std::error_code not_a_folder;
  for (const auto& entry : std::filesystem::directory_iterator(folder, not_a_folder)) {
    if (lower_case(entry.path().extension().string()) == ".toml") files.insert(entry.path());
  }
  return {files.begin(), files.end()};
}

}  // namespace cdnasim
