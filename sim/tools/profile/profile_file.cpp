// profile.json. It has a line for each launch, so that a program with many needs no tree of them in memory.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/tools/profile/output_folder.h"

namespace cdnasim {
namespace {

using ProfileJson = nlohmann::ordered_json;

constexpr int kProfileFormat = 1;
constexpr std::size_t kMostListedLaunches = 100'000;
constexpr std::size_t kMaxProfileBytes = 1024 * kMiB;
constexpr int kMaxProfileDepth = 16;

std::string compact(const ProfileJson& value) {
  return value.dump(-1, ' ', false, ProfileJson::error_handler_t::replace);
}

ProfileJson json_of(const ProfiledFinding& finding) {
  return {{"kind", finding.kind},       {"severity", name_of(finding.severity)},
          {"lines", finding.lines},     {"where", finding.where},
          {"message", finding.message}, {"fix", finding.fix}};
}

ProfileJson json_of(const TimedLaunch& launch) {
  ProfileJson findings = ProfileJson::array();
  for (const ProfiledFinding& finding : launch.findings) findings.push_back(json_of(finding));
  return {{"kernel", launch.kernel},
          {"symbol", launch.symbol},
          {"grid", launch.grid},
          {"block", launch.block},
          {"dynamic_lds", launch.dynamic_lds},
          {"time_us", launch.time.time_us},
          {"noise", launch.time.noise},
          {"cycles", launch.time.cycles},
          {"clock_mhz", launch.time.clock_mhz},
          {"cache_state", name_of(launch.time.cache_state)},
          {"limiter", launch.limiter},
          {"counters", launch.counters},
          {"findings", findings},
          {"launch_file", launch.launch_file.empty() ? ProfileJson() : ProfileJson(launch.launch_file)}};
}

ProfileJson summary_of(const Profile& profile) {
  ProfileJson kernels = ProfileJson::array(), findings = ProfileJson::array();
  double time_us = 0;
  for (const KernelTotal& total : kernel_totals(profile)) {
    time_us += total.time_us;
    kernels.push_back({{"kernel", total.typical->kernel},
                       {"calls", total.calls},
                       {"time_us", total.time_us},
                       {"limiter", total.typical->limiter}});
  }
  for (const auto& [kernel, launch, finding] : profile.findings) {
    findings.push_back(json_of(finding));
    findings.back().update({{"kernel", kernel}, {"launch", launch}});
  }
  return {{"schema", 1},
          {"format", kProfileFormat},
          {"command", profile.command},
          {"gpu", profile.gpu},
          {"settings", profile.settings},
          {"exit_status", profile.exit_status},
          {"error", profile.error.empty() ? ProfileJson() : ProfileJson(profile.error)},
          {"time_us", time_us},
          {"kernels", kernels},
          {"checked", profile.checked},
          {"partly_checked", profile.partly_checked},
          {"findings", findings},
          {"assumptions", profile.notes},
          {"device_output", profile.device_output},
          {"untimed_launches", profile.untimed_launches},
          {"unlisted_launches", profile.launches.size() - std::min(profile.launches.size(), kMostListedLaunches)}};
}

/// It is joined to the folder's path, so it must not lead out of it.
std::string plain_file_name(const std::string& name) {
  if (name.find('/') != std::string::npos || !name.ends_with(".toml"))
    throw InputError(fmt::format("'{}' is not the name of a launch file in this folder", name));
  return name;
}

ProfiledFinding finding_in(const ProfileJson& entry) {
  ProfiledFinding finding{.kind = entry.at("kind"),
                          .lines = entry.at("lines"),
                          .where = entry.at("where"),
                          .message = entry.at("message"),
                          .fix = entry.at("fix")};
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    if (entry.at("severity") == name_of(severity)) finding.severity = severity;
  }
  return finding;
}

TimedLaunch launch_in(const ProfileJson& entry) {
  TimedLaunch launch{.kernel = entry.at("kernel"),
                     .symbol = entry.at("symbol"),
                     .grid = entry.at("grid"),
                     .block = entry.at("block"),
                     .dynamic_lds = entry.at("dynamic_lds"),
                     .limiter = entry.at("limiter"),
                     .counters = entry.at("counters")};
  launch.time.time_us = entry.at("time_us");
  launch.time.noise = entry.at("noise");
  launch.time.cycles = entry.at("cycles");
  launch.time.clock_mhz = entry.at("clock_mhz");
  launch.time.cache_state = entry.at("cache_state") == name_of(CacheState::Warm) ? CacheState::Warm : CacheState::Cold;
  for (const ProfileJson& finding : entry.at("findings")) launch.findings.push_back(finding_in(finding));
  if (!entry.at("launch_file").is_null()) launch.launch_file = plain_file_name(entry.at("launch_file"));
  return launch;
}

/// Gives each launch to `visit` as it is parsed, and the rest to `finish`.
void parse_profile(const std::filesystem::path& file, const std::function<void(const ProfileJson&)>& visit,
                   const std::function<void(const ProfileJson&)>& finish) {
  using Event = ProfileJson::parse_event_t;
  const std::string text = read_text(file, kMaxProfileBytes);
  bool in_launches = false;
  ProfileJson key;
  const auto keep = [&](int depth, Event event, const ProfileJson& value) {
    if (depth > kMaxProfileDepth) throw InputError("it is nested too deeply");
    if (depth == 1 && event == Event::key) in_launches = (key = value) == "launches";
    if (depth == 1 && event == Event::value && key == "format" && value != kProfileFormat)
      throw InputError(
          fmt::format("profile format {} is not format {}, which this version reads", compact(value), kProfileFormat));
    if (!in_launches || depth != 2 || event != Event::object_end) return true;
    visit(value);
    return false;
  };
  try {
    const ProfileJson document = ProfileJson::parse(text, keep);
    if (!document.contains("format") || !document.contains("launches"))
      throw InputError("cdnasim profile did not write this");
    finish(document);
  } catch (const ProfileJson::exception& error) {
    throw InputError(file, 0, fmt::format("it is damaged: {}", error.what()));
  } catch (const InputError& error) {
    throw InputError(file, 0, error.what());
  }
}

}  // namespace

std::string profiling::profile_json(const Profile& profile, const WrittenFiles& files) {
  std::string text = "{\n";
  const ProfileJson summary = summary_of(profile);
  for (const auto& [key, value] : summary.items()) text += fmt::format("  \"{}\": {},\n", key, compact(value));
  text += fmt::format("  \"files\": {},\n  \"launches\": [", compact(nlohmann::json(files)));
  std::map<std::size_t, std::string> lines;
  for (std::size_t at = 0; at < std::min(profile.launches.size(), kMostListedLaunches); ++at) {
    const auto [line, is_new] = lines.try_emplace(profile.launches[at]);
    if (is_new) line->second = compact(json_of(profile.timed[line->first]));
    text += fmt::format("{}\n    {{\"repeated\":{},{}", at == 0 ? "" : ",", !is_new, line->second.substr(1));
  }
  return text + "\n  ]\n}\n";
}

profiling::WrittenFiles profiling::read_written_files(const std::filesystem::path& file) {
  WrittenFiles files;
  parse_profile(
      file, [](const ProfileJson&) {},
      [&](const ProfileJson& document) {
        for (const auto& [name, hash] : document.at("files").items()) files[plain_file_name(name)] = hash;
      });
  return files;
}

std::string profile_json(const Profile& profile) { return profiling::profile_json(profile, {}); }

Profile read_profile(const std::filesystem::path& path) {
  Profile profile;
  std::map<std::string, std::size_t> seen;
  const auto add_launch = [&](ProfileJson entry) {
    entry.erase("repeated");
    const auto [timed, is_new] = seen.try_emplace(compact(entry), profile.timed.size());
    if (is_new) profile.timed.push_back(launch_in(entry));
    ++profile.timed[timed->second].calls;
    profile.launches.push_back(timed->second);
  };
  parse_profile(std::filesystem::is_directory(path) ? path / kProfileFile : path, add_launch,
                [&](const ProfileJson& document) {
                  profile.command = document.at("command");
                  profile.gpu = document.at("gpu");
                  profile.settings = document.value("settings", std::vector<std::string>());
                  profile.exit_status = document.at("exit_status");
                  if (!document.at("error").is_null()) profile.error = document.at("error");
                  profile.checked = document.at("checked");
                  profile.partly_checked = document.at("partly_checked");
                  for (const ProfileJson& entry : document.at("findings"))
                    profile.findings.push_back({entry.at("kernel"), entry.at("launch"), finding_in(entry)});
                  profile.notes = document.at("assumptions");
                  profile.device_output = document.at("device_output");
                  profile.untimed_launches = document.at("untimed_launches");
                  profile.unlisted_launches = document.at("unlisted_launches");
                });
  return profile;
}

}  // namespace cdnasim
