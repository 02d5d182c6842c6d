#include "ui/gui/state/file_tasks.h"

#include <algorithm>
#include <cctype>

#include "sim/report/report.h"
#include "sim/support/installation.h"
#include "sim/support/text.h"
#include "ui/gui/state/workspace_file.h"

namespace cdnasim::gui {
namespace {

namespace fs = std::filesystem;

/// Beside the input, unless that is an example or lies in a temporary folder.
fs::path suggested_export(const Workspace& workspace, std::string_view ending) {
  if (!workspace.has_run()) return "cdnasim" + std::string(ending);
  const Source& source = *workspace.session.variant().source;
  const fs::path& input = source.request.input;
  const bool is_ours =
      (source.program && source.program->temporary) || input.string().starts_with((data_folder() / "kernels").string());
  return (is_ours ? "" : (input.has_filename() ? input : input.parent_path()).parent_path()) /
         (fs::path(title_of(input)).stem() += ending);
}

FileTask export_task(std::string title, std::string note, std::string_view ending, Workspace& workspace) {
  return {.title = std::move(title),
          .note = std::move(note),
          .suggestion = suggested_export(workspace, ending),
          .files = [ending](const fs::path& path) { return std::vector{exported_file(path, ending)}; },
          .write =
              [&workspace](const std::vector<SavedFile>& files) {
                write_saved(files.front());
                workspace.notice = "Wrote " + files.front().path.string();
              }};
}

/// As they stand after pricing and checking, so far.
std::vector<Finding> findings_for_report(const Run& run) {
  std::vector<Finding> findings = run.findings;
  if (!run.outputs.is_settled())
    findings.insert(findings.begin(),
                    {.kind = "outputs_not_compared", .severity = Severity::Warning, .message = run.outputs.text});
  return findings;
}

Result reviewed_result(const Run& run, std::vector<Finding> findings) {
  Result result = run.result;
  result.findings = std::move(findings);
  return result;
}

FileTask report_task(Workspace& workspace) {
  const bool compares = workspace.baseline() != nullptr;
  FileTask task =
      export_task("Export the report",
                  compares ? "one page, with the baseline beside this result" : "one page, which needs no cdnasim",
                  ".html", workspace);
  task.write = [&workspace](const std::vector<SavedFile>& files) {
    const auto now = workspace.shared_run();
    const auto before = workspace.baseline() != nullptr ? workspace.session.baseline() : nullptr;
    const std::array names{before ? workspace.name_of_baseline(*before) : "", workspace.name_of_baseline(*now)};
    workspace.write_later(files.front().path, [now, before, names, findings = findings_for_report(*now),
                                               earlier = before ? before->findings : std::vector<Finding>()] {
      const Result result = reviewed_result(*now, findings);
      return before ? html_report(reviewed_result(*before, earlier), result, names[0], names[1]) : html_report(result);
    });
  };
  return task;
}

FileTask picture_task(Workspace& workspace) {
  FileTask task = export_task("Export a picture", "the window as it is behind this dialog", ".png", workspace);
  task.suggestion.replace_filename(task.suggestion.stem() += "-" + std::string(name_of(workspace.view)) + ".png");
  task.write = [&workspace](const std::vector<SavedFile>& files) { workspace.wanted_picture = files.front().path; };
  return task;
}

FileTask workspace_task(Workspace& workspace) {
  FileTask task = export_task("Save the workspace", "the input's name, changes, edits, baselines, selection and zoom",
                              kWorkspaceEnding, workspace);
  task.files = [&workspace](const fs::path& path) { return workspace_files(workspace.snapshot(), path); };
  task.write = [&workspace](const std::vector<SavedFile>& files) {
    workspace.session.save(files);
    workspace.notice = "Wrote " + files.front().path.string();
  };
  return task;
}

FileTask code_task(Workspace& workspace) {
  return {.title = "Save as",
          .note = workspace.run().schedule ? "the schedule with its comments; indices become plain lists"
                                           : "the assembly and its launch, without what-ifs, layouts or machine values",
          .suggestion = suggested_save_path(workspace.run(), workspace.session.variant()),
          .files = [&workspace](const fs::path& path) { return workspace.session.files_for(path); },
          .write = [&workspace](const std::vector<SavedFile>& files) { workspace.session.save(files); }};
}

}  // namespace

std::optional<FileTask> task_for(FilePurpose purpose, Workspace& workspace) {
  if (purpose == FilePurpose::Open) {
    return FileTask{"Open", "a launch file, code, a trace, a schedule, a profile, a workspace or a folder",
                    [&workspace](const fs::path& path) { workspace.open(path); }};
  }
  if (purpose == FilePurpose::Measurement) {
    return FileTask{"Open a measurement",
                    "a measurement file, a profiler's CSV, or a folder of either or of a thread trace",
                    [&workspace](const fs::path& path) { workspace.validation.against = path; }};
  }
  if (purpose == FilePurpose::Picture) return picture_task(workspace);
  if (!workspace.has_run()) return std::nullopt;
  if (purpose == FilePurpose::Baseline) {
    return FileTask{"Compare with", "a launch file, code, a trace or a schedule, which becomes the baseline",
                    [&workspace](const fs::path& path) { workspace.open_baseline(path); }};
  }
  if (purpose == FilePurpose::Save) return code_task(workspace);
  return purpose == FilePurpose::Workspace ? workspace_task(workspace) : report_task(workspace);
}

FileTask sheet_task(const Sheet& sheet, Workspace& workspace) {
  FileTask task = export_task("Export as CSV", sheet.name, ".csv", workspace);
  std::string name = lower_case(sheet.name);
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  task.suggestion.replace_filename(task.suggestion.stem() += "-" + name + ".csv");
  task.files = [text = csv_text(sheet)](const fs::path& path) {
    return std::vector{exported_file(path, ".csv", text)};
  };
  return task;
}

FileTask launch_task(const Launch& launch, const fs::path& input, Workspace& workspace) {
  FileTask task = export_task("Save the launch file", "it holds no comments, and not how the launch is simulated",
                              ".toml", workspace);
  task.suggestion = fs::path(input).replace_extension(launch.file.empty() ? ".toml" : ".edited.toml");
  task.files = [launch](const fs::path& path) { return std::vector{exported_launch(path, launch)}; };
  return task;
}

}  // namespace cdnasim::gui
