// The machine file that a folder of probes gives.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "sim/launch/toml_text.h"
#include "sim/support/files.h"
#include "sim/support/text.h"
#include "sim/tools/validate/validation.h"

namespace cdnasim {
namespace {

std::string toml_value(const std::string& text) {
  return parse_real(text) || text == "true" || text == "false" ? text : toml_string(text);
}

/// What the probes of one key say: the line that sets it, or why there is none.
std::string entry_for(const std::vector<ProbedValue>& probes, const std::string& source) {
  const ProbedValue& first = probes.front();
  // Values were found together, so one that is within its tolerance is written too.
  const auto stays = [](const ProbedValue& one) {
    return one.verdict == Verdict::Ignored || one.measured == one.configured;
  };
  if (std::ranges::all_of(probes, stays)) return {};
  if (std::ranges::count(probes, first.measured, &ProbedValue::measured) != std::ssize(probes)) {
    return fmt::format("# {} is unchanged: its probes disagree.\n", first.key);
  }
  if (first.measured.empty())
    return fmt::format("# {} is unchanged: no value explains it ({}).\n", first.key, first.evidence);
  return fmt::format("# Was {}; {}.\n{} = {{ value = {}, grade = \"measured\", source = {} }}\n", first.configured,
                     first.evidence, first.key, toml_value(first.measured), toml_string(source));
}

}  // namespace

std::string corrected_machine(const ValidationReport& report) {
  const Validation* probed = nullptr;
  std::map<std::string, std::vector<ProbedValue>> by_key;
  for (const Validation& launch : report.launches) {
    if (launch.probed.empty()) continue;
    if (probed != nullptr && probed->gpu_argument != launch.gpu_argument) {
      throw InputError(fmt::format("the probes were measured on both {} and {}", probed->gpu, launch.gpu));
    }
    probed = &launch;
    for (const ProbedValue& value : launch.probed) by_key[value.key].push_back(value);
  }
  if (probed == nullptr)
    throw InputError("no machine file to write: none of the launches is a probe measured on an AMD GPU");

  const std::string& gpu = probed->gpu_argument;
  const bool is_file = lower_case(gpu).ends_with(".toml") || contains(gpu, "/");
  std::string text = fmt::format("# Written by cdnasim validate from probes.\nformat = 1\nbase = {}\n\n",
                                 toml_string(is_file ? std::filesystem::absolute(gpu).string() : gpu));
  for (const MachineValue& value : list_machine_values(gpu, probed->settings)) {
    const std::string entry = by_key.contains(value.key) ? entry_for(by_key[value.key], probed->source) : "";
    text += entry;
    if (value.source == "--set" && !contains(entry, "{ value ="))
      text += fmt::format("{} = {}\n", value.key, toml_value(value.value));
  }
  return text;
}

void write_corrected_machine(const ValidationReport& report, const std::filesystem::path& file) {
  for (const Validation& launch : report.launches) {
    if (std::error_code absent; std::filesystem::equivalent(file, launch.gpu_argument, absent))
      throw InputError(file, 0, "the corrected machine builds on this file, so write it to another");
  }
  write_file(file, corrected_machine(report));
}

}  // namespace cdnasim
