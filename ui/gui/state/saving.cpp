#include "ui/gui/state/saving.h"

#include <algorithm>
#include <fstream>
#include <utility>

#include <fmt/core.h>

#include "sim/launch/launch_text.h"
#include "sim/support/files.h"
#include "sim/support/text.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "ui/gui/state/profiled_program.h"

namespace cdnasim::gui {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAssemblyEndings[] = {".s", ".asm", ".amdgcn"};
constexpr std::size_t kInspectedBytes = 4096;
constexpr std::size_t kLargestSchedule = 2 * kMiB;

bool is_file(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

std::string start_of(const fs::path& path) {
  std::string bytes(kInspectedBytes, '\0');
  std::ifstream stream(path, std::ios::binary);
  bytes.resize(stream.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

/// Writing follows a link, so the name at its other end counts too.
bool has_ending(const fs::path& path, std::span<const std::string_view> endings) {
  std::error_code missing;
  const fs::path target = fs::canonical(path, missing);
  const auto fits = [&](const fs::path& name) {
    return std::ranges::count(endings, lower_case(name.extension().string())) > 0;
  };
  return fits(path) && (missing || fits(target));
}

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
  throw InputError(path.filename().string(), 0, std::string(cause));
}

SavedFile saved_file(const fs::path& path, std::string text) {
  std::error_code missing;
  if (fs::exists(path, missing) && !is_file(path)) refuse(path, "this is no plain file; choose another name");
  return {path, std::move(text), is_file(path)};
}

fs::path launch_beside(fs::path assembly) { return assembly += ".toml"; }

/// Nothing if `file` is no launch file, or one for other code.
std::optional<Launch> launch_of(const fs::path& code, const fs::path& file) {
  try {
    Launch launch = read_unchecked_launch(file);
    if (fs::weakly_canonical(fs::absolute(launch.code)) == fs::weakly_canonical(fs::absolute(code))) return launch;
    return std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

bool is_open_assembly(const Run& run, const fs::path& path) {
  return run.job && run.program().listing_is_input && is_file(path) && same_file(run.job->launch.code, path);
}

SavedFile schedule_file(const Schedule& schedule, const fs::path& path) {
  constexpr std::string_view kEndings[] = {".py"};
  if (!has_ending(path, kEndings)) refuse(path, "this names another kind of file; a schedule's name ends in .py");
  if (is_file(path) && fs::file_size(path) > 0 && !is_lone_schedule(read_text(path, kLargestSchedule)))
    refuse(path, "it holds other code than one schedule, which would be lost; choose another name");
  return saved_file(path, print_commented_schedule(schedule));
}

SavedFile assembly_file(const Run& run, std::string text, const fs::path& path) {
  if (!is_open_assembly(run, path) && !has_ending(path, kAssemblyEndings))
    refuse(path, "this names another kind of file; the name of assembly ends in .s");
  if (is_file(path) && contains(start_of(path), std::string_view("\0", 1)))
    refuse(path, "it holds something other than assembly; choose another name");
  return saved_file(path, std::move(text));
}

/// Whether the input's folder is removed with the window.
bool is_temporary(const Variant& variant) { return variant.source->program && variant.source->program->temporary; }

/// Moves the buffers of `launch` to copies in `folder`. Their names are hashes, so a file that is there is right.
void copy_data(Launch& launch, const fs::path& folder, std::vector<SavedFile>& files) {
  const auto copy = [&](BufferSpec& buffer) {
    if (buffer.fill != BufferSpec::Fill::File) return;
    const fs::path original = std::exchange(buffer.file, folder / buffer.file.filename());
    if (!is_file(buffer.file) && std::ranges::count(files, buffer.file, &SavedFile::path) == 0)
      files.push_back({.path = buffer.file, .copy_of = original});
  };
  for (LaunchArgument& argument : launch.arguments) {
    if (argument.buffer) copy(*argument.buffer);
  }
  std::ranges::for_each(launch.buffers, copy);
  std::ranges::for_each(launch.variables, copy);
}

/// Nothing if the user's launch file for `assembly` says the same already.
std::optional<SavedFile> launch_file(const Run& run, Launch launch, const fs::path& assembly) {
  const fs::path path = launch_beside(assembly), folder = assembly.parent_path();
  const auto holds_it = [&](const fs::path& file) {
    const std::optional<Launch> stored = launch_of(assembly, file);
    return stored && launch_text(*stored, folder) == launch_text(launch, folder);
  };
  if (holds_it(launch.file)) return std::nullopt;
  launch.code = assembly;
  launch.kernel = run.program().descriptor.present ? run.program().symbol : "";
  if (!run.program().listing_is_input) launch.defines.clear();  // The compiler has used them up.
  if (holds_it(path)) return std::nullopt;
  if (is_file(path) && !launch_of(assembly, path))
    refuse(path, "the launch would go here, but it holds something else; choose another name");
  return saved_file(path, launch_text(launch, folder));
}

}  // namespace

std::vector<SavedFile> files_to_save(const Run& run, const Variant& variant, fs::path path) {
  if (!path.has_extension() && !is_open_assembly(run, path)) path += run.schedule ? ".py" : ".s";
  if (run.schedule) return {schedule_file(variant.schedule ? *variant.schedule : *run.schedule, path)};
  std::vector files{assembly_file(run, variant.listing ? variant.listing->text() : run.program().listing, path)};
  if (!run.job) return files;
  Launch launch = run.job->launch;
  if (is_temporary(variant)) copy_data(launch, fs::path(path) += ".data", files);
  if (auto file = launch_file(run, std::move(launch), path)) files.push_back(std::move(*file));
  return files;
}

SavedFile exported_file(fs::path path, std::string_view ending, std::string text) {
  if (!path.has_extension()) path += ending;
  if (!has_ending(path, {&ending, 1}))
    refuse(path, fmt::format("this names another kind of file; the name has to end in {}", ending));
  return saved_file(path, std::move(text));
}

SavedFile exported_launch(const fs::path& path, const Launch& launch) {
  SavedFile file = exported_file(path, ".toml", launch_text(launch, path.parent_path()));
  try {
    if (file.replaces && fs::file_size(file.path) > 0) read_unchecked_launch(file.path);
  } catch (const std::runtime_error&) {
    refuse(file.path, "it holds something other than a launch; choose another name");
  }
  return file;
}

void write_saved(const SavedFile& file) {
  if (file.copy_of.empty()) return write_file(file.path, file.text);
  try {
    fs::create_directories(file.path.parent_path());
    const TemporaryFolder staging(file.path.parent_path());
    fs::copy_file(file.copy_of, staging.path() / "copy");
    fs::rename(staging.path() / "copy", file.path);
  } catch (const fs::filesystem_error& error) {
    throw InputError(file.path, 0, "cannot write: " + error.code().message());
  }
}

fs::path suggested_save_path(const Run& run, const Variant& variant) {
  if (run.job && is_open_assembly(run, run.job->launch.code)) return run.job->launch.code;
  const fs::path& input = variant.source->request.input;
  std::string name = fs::path(title_of(input)).stem();
  if (!name.ends_with(".edited")) name += ".edited";
  return (is_temporary(variant) ? "" : input.parent_path()) / (name + (run.schedule ? ".py" : ".s"));
}

fs::path with_saved_launch(const fs::path& input) {
  return is_file(input) && launch_of(input, launch_beside(input)) ? launch_beside(input) : input;
}

void check_output(std::string_view option, const fs::path& path, std::string_view signature) {
  if (!is_file(path)) return;
  if (const std::string start = start_of(path); start.empty() || start.starts_with(signature)) return;
  throw InputError(fmt::format("{}: {} is another kind of file, and is left as it is", option, path.string()));
}

}  // namespace cdnasim::gui
