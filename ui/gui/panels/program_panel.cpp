#include "ui/gui/panels/program_panel.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "sim/report/phrases.h"
#include "sim/support/hip_source.h"
#include "sim/support/installation.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/widgets/data_table.h"
#include "ui/gui/widgets/focus.h"
#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kListedProgramFindings = 50;
constexpr float kLongestKernelButton = 220;

constexpr DataColumn kKernelColumns[] = {
    {"kernel"},  {"calls", 64, Align::Right}, {"time", 80, Align::Right, "In CSV, in µs"}, {"share", 60, Align::Right},
    {"limiter"}, {"first finding", 150}};
constexpr DataColumn kLaunchColumns[] = {
    {"launch", 124}, {"kernel"},          {"calls", 64, Align::Right}, {"each", 80, Align::Right, "In CSV, in µs"},
    {"caches", 80},  {"grid, block", 160}};

std::string sizes_text(const Dimensions& sizes) {
  const int used = sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(std::span(sizes).first(used), "x"));
}

std::string numbers_text(const LaunchRow& row) {
  const auto number = [](std::size_t index) { return with_commas(static_cast<std::int64_t>(index) + 1); };
  if (row.count == 1) return number(row.first);
  if (row.period == 1) return number(row.first) + " to " + number(row.last());
  const std::string two = number(row.first) + ", " + number(row.first + row.period);
  return row.count == 2 ? two : two + " … " + number(row.last());
}

/// Returns the saved launch that was clicked.
std::optional<std::size_t> draw_launch_table(const ProfiledProgram& program, std::optional<std::size_t> open) {
  const auto timed_of = [&](std::size_t index) { return program.profile.launches[program.rows[index].first]; };
  const auto launch_of = [&](std::size_t index) -> auto& { return program.profile.timed[timed_of(index)]; };
  DataTable table{.name = "Launches", .columns = kLaunchColumns, .rows = program.rows.size(), .sorts = false};
  table.cells = [&](std::size_t index) -> std::vector<DataCell> {
    const LaunchRow& row = program.rows[index];
    const TimedLaunch& launch = launch_of(index);
    return {{numbers_text(row), kDim},
            {launch.kernel, launch.launch_file.empty() ? kFaint : kText},
            {with_commas(static_cast<std::int64_t>(row.count)), kText, row.count},
            {time_text(launch.time.time_us), kText, launch.time.time_us},
            {std::string(name_of(launch.time.cache_state)), kDim},
            {sizes_text(launch.grid) + ", " + sizes_text(launch.block), kDim}};
  };
  table.is_selected = [&](std::size_t index) { return timed_of(index) == open; };
  table.decorate = [&](std::size_t index, const Box& box) {
    const LaunchRow& row = program.rows[index];
    const TimedLaunch& launch = launch_of(index);
    if (ImGui::IsItemHovered())
      hint(launch.kernel + "\n" +
           (launch.launch_file.empty() ? "It was not saved, and cannot be opened." : launch.launch_file));
    landmark(fmt::format("launch {}", row.first + 1), box);
    if (row.period > 1) fill({box.x, box.y, px(2), box.height - (row.place + 1 < row.period ? 0 : px(4))}, kAccent);
  };
  const auto clicked = draw_table(table);
  return clicked && !launch_of(*clicked).launch_file.empty() ? std::optional(timed_of(*clicked)) : std::nullopt;
}

bool is_open_kernel(const ProfiledProgram& program, const KernelTotal& kernel, std::optional<std::size_t> open) {
  return open && program.profile.timed[*open].symbol == kernel.typical->symbol;
}

}  // namespace

void ProgramPanel::draw() {
  shown_count_ += std::exchange(shown_, workspace().program()) != workspace().program();
  if (!shown_) return draw_absence();
  draw_title();
  const Draw lower = [&] {
    divide("advice", Axis::Stacked, 0.52F, in_pane("launches", [&] { draw_launches(); }),
           in_pane("advice", [&] { draw_advice(); }));
  };
  const Draw tables = [&] {
    divide("kernels", Axis::Stacked, 0.28F, in_pane("kernels", [&] { draw_kernels(); }), lower);
  };
  const Draw remarks = in_pane("remarks", [&] { draw_remarks(); });
  const Draw words = [&] {
    if (!program().request) return remarks();
    divide("printed", Axis::Stacked, 0.6F, remarks, in_pane("printed", [&] { draw_printed(); }));
  };
  divide("program", Axis::SideBySide, 0.66F, tables, words);
}

void ProgramPanel::draw_absence() const {
  if (const Worker::Status status = workspace().program_status(); status.busy)
    return empty_state(status.stage + "…", "Esc stops it, and shows its launches so far.");
  empty_state("No program is open",
              "Run a HIP program on the simulated GPU, or open the folder that cdnasim profile --output wrote.", [&] {
                if (button("Choose a program…")) workspace().wants_program_form = true;
                if (next_button("Run the attention example"))
                  workspace().open(data_folder() / "kernels" / "programs" / "attention.hip");
                const auto& last = workspace().last_program;
                if (session().error().empty() || !last || !is_hip_source(last->command[0])) return;
                if (next_button("Open only its kernels", "Ignore the host code, and give the launch yourself"))
                  workspace().open_code(last->command[0]);
              });
}

void ProgramPanel::draw_title() const {
  const Profile& profile = program().profile;
  const char* again = program().request ? "Run again" : "Read again";
  Box box =
      reserve(std::max(ImGui::GetContentRegionAvail().x - button_width(again) - px(8), 1.0F), ImGui::GetFrameHeight());
  hint(joined(profile.command, " "));
  const std::string name = program().title + (profile.gpu.empty() ? "" : " on " + profile.gpu);
  box.cut_left(label(box, name, {kText, Font::Strong}) + px(10));
  label(box, program().headline, {kDim});
  ImGui::SameLine();
  if (button(again, "F5")) workspace().reload();
}

void ProgramPanel::show(std::optional<std::size_t> timed) const {
  if (!timed || workspace().program() != shown_) return;
  if (timed != workspace().open_timed_launch()) workspace().open_launch(*timed);
  workspace().view = View::Summary;
}

void ProgramPanel::draw_kernels() const {
  heading("Kernels", "a click opens the launch that takes most time");
  const auto open = workspace().open_timed_launch();
  const std::vector<KernelTotal>& kernels = program().kernels;
  DataTable table{.name = "Kernels", .columns = kKernelColumns, .rows = kernels.size(), .version = shown_count_};
  table.cells = [&](std::size_t index) -> std::vector<DataCell> {
    const KernelTotal& kernel = kernels[index];
    const std::vector<ProfiledFinding>& findings = kernel.typical->findings;
    const double part = share(kernel.time_us, program().time_us);
    return {{kernel.typical->kernel},
            {with_commas(kernel.calls), kText, kernel.calls},
            {time_text(kernel.time_us), kText, kernel.time_us},
            {percent(part), kText, part},
            {std::string(limiter_in_brief(kernel.typical->limiter)), kDim},
            findings.empty() ? DataCell{"none", kFaint}
                             : DataCell{title_of_kind(findings[0].kind), color_of(findings[0].severity)}};
  };
  table.is_selected = [&](std::size_t index) { return is_open_kernel(program(), kernels[index], open); };
  table.decorate = [&](std::size_t index, const Box& box) {
    const TimedLaunch& typical = *kernels[index].typical;
    if (ImGui::IsItemHovered())
      hint(fmt::format("{}\n{}\n{}", typical.kernel, typical.limiter,
                       typical.findings.empty() ? "" : typical.findings[0].message));
    landmark(fmt::format("kernel {}", index + 1), box);
  };
  if (const auto clicked = draw_table(table)) show(program().saved_launch_of(kernels[*clicked]));
}

void ProgramPanel::draw_launches() const {
  heading("Launches", "in the program's order, with repeats folded; a click opens one");
  show(draw_launch_table(program(), workspace().open_timed_launch()));
}

void ProgramPanel::draw_advice() const {
  heading("Findings", "of the kernels with the most time first; a click opens the launch");
  int listed = 0;
  for (const KernelTotal& kernel : program().kernels) {
    for (const ProfiledFinding& finding : kernel.typical->findings) {
      if (std::cmp_equal(listed, kListedProgramFindings)) return;
      Box box;
      if (row_button(listed++, false, box)) show(program().saved_launch_of(kernel));
      box.cut_left(label(box, title_of_kind(finding.kind), {color_of(finding.severity)}) + px(10));
      label(box, kernel.typical->kernel);
      paragraph(finding.message, kDim, Font::Small);
    }
  }
  if (listed == 0) paragraph("Nothing stands out.", kDim);
}

void ProgramPanel::draw_remarks() const {
  const Profile& profile = program().profile;
  if (!profile.error.empty() || profile.exit_status != 0) {
    card(-1, kBad, [&] {
      heading(profile.error.empty() ? "The program failed" : "The program did not finish");
      paragraph(profile.error.empty() ? fmt::format("Its exit status is {}.", profile.exit_status) : profile.error);
    });
  }
  if (profile.checked) {
    heading("Checker");
    if (profile.findings.empty()) paragraph("It found no race or hazard.", kDim);
  }
  for (int id = 0; id < static_cast<int>(std::min(profile.findings.size(), kListedProgramFindings)); ++id) {
    const auto& [kernel, launch, finding] = profile.findings[id];
    card(id, color_of(finding.severity), [&] {
      heading(finding.where, fmt::format("{}, launch {}", kernel, with_commas(launch)));
      paragraph(finding.message);
      if (!finding.fix.empty()) paragraph(finding.fix, kDim);
      if (button("Open its launch")) show(program().saved_launch_with(profile.findings[id]));
    });
  }
  if (profile.findings.size() > kListedProgramFindings)
    paragraph(fmt::format("{} has {} more.", kProfileFile, profile.findings.size() - kListedProgramFindings), kDim);

  heading("Notes");
  if (profile.unlisted_launches > 0) {
    paragraph(fmt::format("The program made {} more launches, which {} does not list. They are in neither table.",
                          with_commas(profile.unlisted_launches), kProfileFile),
              kWarning);
  }
  if (profile.untimed_launches > 0)
    paragraph("Only some kernels were timed. Launches that are not in the tables: " +
              with_commas(profile.untimed_launches) + ".");
  if (program().request && !program().request->options.settings.empty())
    paragraph("It ran with " + joined(program().request->options.settings) + ".", kAccent);
  for (const std::string& note : profile.notes) paragraph(note);
  paragraph(
      "In the program, each launch found the caches as the earlier ones left them. Opened alone, it starts with cold "
      "caches, or with warm ones if it followed the same launch. Its time can therefore differ from the one here.",
      kDim);
  if (!profile.checked) paragraph("The program was not checked for races, but each launch that you open is.", kDim);
  paragraph(program().temporary ? "Its launch files are temporary. To keep them, run it with an output folder."
                                : "Its launch files are in " + program().folder.string() + ".",
            kDim);
}

void ProgramPanel::draw_printed() const {
  const std::vector<std::string>& lines = program().printed;
  heading("Output", lines.empty() ? "the program printed nothing" : "");
  offer_table("Output", [&] {
    Sheet sheet;
    for (const std::string& line : lines) sheet.rows.push_back({line});
    return sheet;
  });
  if (ImGui::BeginChild("lines", {}, false, ImGuiWindowFlags_HorizontalScrollbar)) {
    scroll_by_keys("output");
    visible_rows(lines.size(), 0, [&](int index) {
      label(reserve(text_width(lines[index], Font::SmallMono) + 1, px(12)), lines[index], {kText, Font::SmallMono});
    });
  }
  ImGui::EndChild();
}

void draw_program_shortcuts(Workspace& workspace) {
  const std::shared_ptr<const ProfiledProgram> program = workspace.program();
  const auto open = workspace.open_timed_launch();
  std::optional<std::size_t> chosen;
  menu_button("launches", "Launches", [&] {
    const float rows = static_cast<float>(std::min<std::size_t>(program->rows.size(), 16) + 1);
    if (ImGui::BeginChild("list", {px(720), rows * line_height() + px(6)})) chosen = draw_launch_table(*program, open);
    ImGui::EndChild();
    if (chosen) ImGui::CloseCurrentPopup();
  });
  ImGui::PushStyleColor(ImGuiCol_Button, kSurface);
  for (const KernelTotal& kernel : program->kernels) {
    const std::string& name = kernel.typical->kernel;
    const std::string text = button_width(name) > px(kLongestKernelButton) ? name.substr(0, 24) + "…" : name;
    ImGui::SameLine(0, px(4));
    if (ImGui::GetContentRegionAvail().x < button_width(text)) break;
    ImGui::PushID(&kernel);
    if (button(text, fmt::format("{}: {} of the time", name, percent(share(kernel.time_us, program->time_us))),
               is_open_kernel(*program, kernel, open)))
      chosen = program->saved_launch_of(kernel);
    ImGui::PopID();
  }
  ImGui::PopStyleColor();
  if (!chosen) return;
  if (chosen != open) workspace.open_launch(*chosen);
  if (workspace.view == View::Program) workspace.view = View::Summary;
}

}  // namespace cdnasim::gui
