// A program's kernels in a table, and then the hottest in full or what the checker found.
#include <algorithm>

#include "sim/analysis/short_names.h"
#include "sim/report/page.h"
#include "sim/report/phrases.h"

namespace cdnasim {
namespace {

constexpr std::size_t kKernelsShown = 20;
constexpr std::size_t kProgramFindingsShown = 20;
constexpr std::size_t kProgramNotesShown = 8;
constexpr std::size_t kKernelColumns = 26;
constexpr std::size_t kLimiterColumns = 25;

void add_kernel_table(Page& page, const Profile& profile) {
  const std::vector<KernelTotal> totals = kernel_totals(profile);
  double all_us = 0;
  std::vector<std::string> names;
  for (const KernelTotal& total : totals) {
    all_us += total.time_us;
    names.push_back(total.typical->kernel);
  }
  names = short_names(names, kKernelColumns);
  std::size_t columns = std::string_view("kernel").size();
  for (const std::string& name : names) columns = std::max(columns, name.size());
  page.section(fmt::format("{:<{}} {:>6} {:>10} {:>5}  {:<{}} {}", "kernel", columns, "calls", "time", "share",
                           "limiter", kLimiterColumns, "first finding"));
  for (std::size_t row = 0; const auto& [calls, time_us, typical] : page.first(totals, kKernelsShown)) {
    page.line("{:<{}} {:>6} {:>10} {:>5}  {:<{}} {}", names[row++], columns, with_commas(calls), microseconds(time_us),
              percent(share(time_us, all_us)),
              short_name(std::string(limiter_in_brief(typical->limiter)), kLimiterColumns), kLimiterColumns,
              typical->findings.empty() ? "-" : typical->findings.front().kind);
  }
  page.left_out(totals.size(), kKernelsShown);
}

std::string launches_text(std::size_t count) {
  return fmt::format("{} {}", with_commas(static_cast<std::int64_t>(count)), count == 1 ? "launch" : "launches");
}

}  // namespace

std::string_view limiter_in_brief(std::string_view sentence) {
  sentence = sentence.substr(0, sentence.find_first_of(",:;."));
  for (const std::string_view start : {"Limited by ", "the "}) {
    if (sentence.starts_with(start)) sentence.remove_prefix(start.size());
  }
  return sentence;
}

std::string headline_of(const Profile& profile) {
  if (profile.launches.empty() && profile.findings.empty()) {
    if (profile.untimed_launches > 0)
      return "no kernel's name matches --kernel, in " + launches_text(profile.untimed_launches);
    return profile.error.empty() ? "the program launched no kernel" : "no launch was completed";
  }
  if (profile.checked) {
    std::vector<ProfiledFinding> findings(profile.findings.size());
    std::ranges::transform(profile.findings, findings.begin(), &ProgramFinding::finding);
    return fmt::format("{} in {}{}", verdict_text(findings),
                       profile.error.empty() ? launches_text(profile.launches.size()) : "the launches before it ended",
                       profile.partly_checked > 0 ? "; some were checked only in part" : "");
  }
  double time_us = 0;
  for (const std::size_t index : profile.launches) time_us += profile.timed[index].time.time_us;
  return fmt::format("{} of {}, {} in all", launches_text(profile.launches.size()),
                     counted(std::ssize(kernel_totals(profile)), "kernel"), microseconds(time_us));
}

std::string report_of(const Profile& profile, const ReportOptions& options) {
  if (options.json) return profile_json(profile);
  Page page{options};
  page.section(fmt::format("{}{}{}: {}", std::filesystem::path(profile.command.at(0)).filename().string(),
                           profile.gpu.empty() ? "" : " on ", profile.gpu, headline_of(profile)));
  if (!profile.launches.empty() && profile.untimed_launches > 0)
    page.line("--kernel left {} untimed{}.", launches_text(profile.untimed_launches),
              profile.checked ? " and unchecked" : "");
  for (const auto& [kernel, launch, finding] : page.first(profile.findings, kProgramFindingsShown)) {
    page.diagnostic(
        finding.where, finding.severity,
        fmt::format("In {}, launch {}: {}", short_name(kernel, 2 * kKernelColumns), launch, finding.message),
        finding.fix);
  }
  page.left_out(profile.findings.size(), kProgramFindingsShown);
  if (!profile.launches.empty()) add_kernel_table(page, profile);
  if (!profile.notes.empty()) page.section("Notes");
  page.paragraphs("  - ", page.first(profile.notes, kProgramNotesShown));
  page.left_out(profile.notes.size(), kProgramNotesShown);
  if (profile.hottest && !profile.checked) page.text += "\n" + report_of(*profile.hottest, options);
  return page.text;
}

}  // namespace cdnasim
