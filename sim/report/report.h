// What each command prints, as text or as JSON. docs/reference/commands.md describes the keys of the JSON.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/machine/machine_file.h"
#include "sim/tools/check/check.h"
#include "sim/tools/compare/compare.h"
#include "sim/tools/grid/grid.h"
#include "sim/tools/inspect/inspect.h"
#include "sim/tools/layout/advice.h"
#include "sim/tools/profile/profile.h"
#include "sim/tools/replay/replay.h"
#include "sim/tools/schedule/loop/main_loop.h"
#include "sim/tools/schedule/optimizer.h"
#include "sim/tools/study/study.h"
#include "sim/tools/validate/validation.h"

namespace cdnasim {

struct ReportOptions {
  bool json = false;
  bool bold = false;      ///< Marks headings with a terminal's escape sequences.
  bool all = false;       ///< Leaves out nothing for the sake of brevity.
  bool annotate = false;  ///< Adds to a run's text each instruction's cycles, main stall and conflicts.
  bool waits = false;     ///< Adds to a check's text what each wait guards.
};

std::string report_of(const Result& result, const ReportOptions& options = {});
std::string report_of(const Job& job, const CheckReport& check, const ReportOptions& options = {});
std::string report_of(const Profile& profile, const ReportOptions& options = {});
std::string report_of(const ComparedRun& a, const ComparedRun& b, const ReportOptions& options = {});
std::string report_of(const BankAnalysis& banks, const ReportOptions& options = {});
std::string report_of(const LayoutAdvice& advice, const ReportOptions& options = {});
std::string report_of(const Replay& replay, const ReportOptions& options = {});
std::string report_of(const ValidationReport& validation, const ReportOptions& options = {});
std::string report_of(const std::vector<FilledTable>& study, const ReportOptions& options = {});
std::string report_of(const std::string& gpu, const std::vector<MachineValue>& values,
                      const ReportOptions& options = {});

/// The one order of run_grid in detail, or the ranking of search_grid.
std::string report_of(const Machine& machine, const GridRequest& request, const std::vector<GridReport>& orders,
                      const ReportOptions& options = {});

/// A kernel's hottest loop against its MFMAs; and what the search made of it.
std::string report_of(const MainLoop& loop, const ReportOptions& options = {});
std::string report_of(const MainLoop& given, const OptimizedLoop& optimized, const ReportOptions& options = {});

/// One schedule in detail, or a row for each of several.
std::string report_of(const std::vector<EvaluatedSchedule>& schedules, const ReportOptions& options = {});
std::string report_of(const std::vector<ScheduleRow>& rows, const ReportOptions& options = {});
std::string report_of(const EvaluatedSchedule& given, const OptimizedSchedule& optimized,
                      const ReportOptions& options = {});

/// Inspects the files as it goes, since a library can hold too many kernels to keep. A bad file does not hide the
/// others: it is left out, and its message is added to `errors`.
std::string report_of(Inspector& inspector, const std::vector<std::string>& files, std::vector<std::string>& errors,
                      const ReportOptions& options = {});

/// What `inspect --listing` prints.
std::string listing_report(const Program& program, const ReportOptions& options = {});

/// What `init` prints about the launch file `text`, which it wrote to `file` unless that is empty.
std::string template_report(const std::string& text, const std::filesystem::path& file,
                            const ReportOptions& options = {});

/// One page of HTML that loads nothing else. It has the L2s' contents and the buffers' maps if the run was recorded.
std::string html_report(const Result& result);
std::string html_report(const Result& a, const Result& b, const std::string& name_a = "",
                        const std::string& name_b = "");
std::string html_report(const Profile& profile);

/// An SVG bar chart of the table's first measure: a group of bars for each row.
std::string chart_svg(const FilledTable& table);

}  // namespace cdnasim
