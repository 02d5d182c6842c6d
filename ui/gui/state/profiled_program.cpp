#include "ui/gui/state/profiled_program.h"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <utility>

#include "sim/report/phrases.h"
#include "sim/support/hip_source.h"
#include "sim/support/text.h"

namespace cdnasim::gui {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestProgramSource = 64 * kMiB;
constexpr std::uintmax_t kKeptOutputBytes = kMiB;
constexpr std::size_t kLongestOutputLine = 400;

std::vector<std::string> last_lines(const fs::path& file) {
  std::vector<std::string> lines;
  std::ifstream stream(file, std::ios::binary);
  std::error_code missing;
  if (const auto size = fs::file_size(file, missing); !missing && size > kKeptOutputBytes) {
    stream.seekg(static_cast<std::streamoff>(size - kKeptOutputBytes));
    lines.emplace_back("(The earlier output is left out.)");
  }
  for (std::string line; std::getline(stream, line);) {
    // A line that redraws itself on a terminal ends as its last part.
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(line.substr(line.rfind('\r') + 1, kLongestOutputLine));
  }
  return lines;
}

/// Takes a word, a comment, a literal or a single character off `text`.
std::string_view take_token(std::string_view& text) {
  const auto in_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  std::size_t end = 1;
  if (text.starts_with("//")) {
    end = text.find('\n');
  } else if (text.starts_with("/*")) {
    end = std::min(text.find("*/", 2), text.size()) + 2;
  } else if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    ++end;
  } else if (in_word(text[0])) {
    end = std::ranges::find_if_not(text, in_word) - text.begin();
  }
  const std::string_view token = text.substr(0, end);
  text.remove_prefix(token.size());
  return token;
}

}  // namespace

ProfiledProgram::ProfiledProgram(Profile made, fs::path launch_folder)
    : profile(std::move(made)),
      folder(std::move(launch_folder)),
      title(profile.command.empty() ? "" : fs::path(profile.command[0]).filename()),
      headline(headline_of(profile)),
      kernels(kernel_totals(profile)),
      rows(fold_launches(profile.launches)),
      follows_itself(profile.timed.size()) {
  profile.hottest.reset();
  for (const KernelTotal& kernel : kernels) time_us += kernel.time_us;
  // Backwards, so that a launch's first place decides.
  for (std::size_t at = profile.launches.size(); at-- > 0;) {
    const std::string& file = profile.timed[profile.launches[at]].launch_file;
    follows_itself[profile.launches[at]] = at > 0 && profile.timed[profile.launches[at - 1]].launch_file == file;
  }
}

std::optional<std::size_t> ProfiledProgram::saved_launch_of(const KernelTotal& kernel) const {
  std::optional<std::size_t> best;
  double most_us = -1;
  for (std::size_t index = 0; index < profile.timed.size(); ++index) {
    const TimedLaunch& launch = profile.timed[index];
    const double all_us = launch.time.time_us * static_cast<double>(launch.calls);
    if (launch.launch_file.empty() || all_us <= most_us || launch.symbol != kernel.typical->symbol) continue;
    best = index;
    most_us = all_us;
  }
  return best;
}

std::optional<std::size_t> ProfiledProgram::hottest_launch() const {
  for (const KernelTotal& kernel : kernels) {
    if (const auto launch = saved_launch_of(kernel)) return launch;
  }
  return std::nullopt;
}

std::optional<std::size_t> ProfiledProgram::saved_launch_with(const ProgramFinding& found) const {
  const auto is_it = [&](const ProfiledFinding& finding) {
    return finding.kind == found.finding.kind && finding.lines == found.finding.lines;
  };
  const auto launch = std::ranges::find_if(profile.timed, [&](const TimedLaunch& timed) {
    return timed.kernel == found.kernel && !timed.launch_file.empty() && std::ranges::any_of(timed.findings, is_it);
  });
  return launch == profile.timed.end() ? std::nullopt : std::optional<std::size_t>(launch - profile.timed.begin());
}

bool is_profile(const fs::path& input) {
  std::error_code missing;
  return input.filename() == kProfileFile || fs::is_regular_file(input / kProfileFile, missing);
}

bool is_program_source(const fs::path& input) {
  std::error_code missing;
  if (!is_hip_source(input) || !fs::is_regular_file(input, missing)) return false;
  std::string source;
  try {
    source = read_text(input, kLargestProgramSource);
  } catch (const InputError&) {
    return false;  // Opening it as a kernel says why.
  }
  std::string_view before, last;
  for (std::string_view rest = source; !rest.empty();) {
    const std::string_view token = take_token(rest);
    if (trim(token).empty() || token.starts_with("//") || token.starts_with("/*")) continue;
    if (token == "(" && last == "main" && (before == "int" || before == "auto")) return true;
    before = std::exchange(last, token);
  }
  return false;
}

std::shared_ptr<const ProfiledProgram> read_program(const fs::path& input) {
  const fs::path folder = fs::is_directory(input) ? input : fs::absolute(input).parent_path();
  return std::make_shared<const ProfiledProgram>(read_profile(input), folder);
}

std::shared_ptr<const ProfiledProgram> run_program(ProfileRequest request) {
  const TemporaryFolder scratch;
  auto temporary = request.output.empty() ? std::make_unique<TemporaryFolder>() : nullptr;
  ProfileRequest running = request;
  if (temporary) running.output = temporary->path();
  running.streams = scratch.path() / "printed";
  auto program = std::make_shared<ProfiledProgram>(profile_program(running), running.output);
  request.keep_going = nullptr;
  program->request = std::move(request);
  program->temporary = std::move(temporary);
  program->printed = last_lines(running.streams);
  return program;
}

}  // namespace cdnasim::gui
