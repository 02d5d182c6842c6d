#include "ui/gui/panels/program_panel.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/report/phrases.h"
#include "sim/support/hip_source.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kListedProgramFindings = 50;
constexpr float kLongestKernelButton = 220;

struct TableCell {
  std::string text;
  Color color = kText;
};

struct TableColumn {
  std::string_view title;
  float share;  ///< Of the width.
  Align align = Align::Left;
};

constexpr TableColumn kKernelColumns[] = {
    {"kernel", 0.34F}, {"calls", 0.08F, Align::Right}, {"time", 0.11F, Align::Right}, {"share", 0.08F, Align::Right},
    {"limiter", 0.2F}, {"first finding", 0.19F}};
constexpr TableColumn kLaunchColumns[] = {
    {"launch", 0.18F}, {"kernel", 0.34F},    {"calls", 0.08F, Align::Right}, {"each", 0.11F, Align::Right},
    {"caches", 0.09F}, {"grid, block", 0.2F}};

void draw_cells(Box box, std::span<const TableColumn> columns, std::initializer_list<TableCell> cells) {
  const float width = box.width;
  for (std::size_t i = 0; const TableCell& cell : cells) {
    const TableColumn& column = columns[i++];
    label(box.cut_left(std::round(width * column.share)).inset(px(6), 0), cell.text,
          {cell.color, Font::Text, column.align});
  }
}

/// The titles stay while the rows scroll. `draw_row` is called only for those in sight.
void draw_long_table(const char* name, std::span<const TableColumn> columns, std::size_t rows,
                     const std::function<void(int)>& draw_row) {
  Box titles = reserve(0, px(16));
  titles.cut_right(ImGui::GetStyle().ScrollbarSize);
  for (const float width = titles.width; const TableColumn& column : columns)
    label(titles.cut_left(std::round(width * column.share)).inset(px(6), 0), column.title,
          {kDim, Font::Small, column.align});
  if (ImGui::BeginChild(name, {}, false, ImGuiWindowFlags_AlwaysVerticalScrollbar)) visible_rows(rows, 0, draw_row);
  ImGui::EndChild();
}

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
  std::optional<std::size_t> clicked;
  draw_long_table("launch rows", kLaunchColumns, program.rows.size(), [&](int index) {
    const LaunchRow& row = program.rows[index];
    const std::size_t timed = program.profile.launches[row.first];
    const TimedLaunch& launch = program.profile.timed[timed];
    const bool saved = !launch.launch_file.empty();
    Box box;
    if (row_button(index, timed == open, box) && saved) clicked = timed;
    if (ImGui::IsItemHovered())
      hint(launch.kernel + "\n" + (saved ? launch.launch_file : "It was not saved, and cannot be opened."));
    landmark(fmt::format("launch {}", row.first + 1), box);
    if (row.period > 1) {  // One line joins the rows of a loop.
      const float reach = row.place + 1 < row.period ? ImGui::GetStyle().ItemSpacing.y : 0;
      fill({box.x, box.y, px(2), box.height + reach}, kAccent);
    }
    draw_cells(box, kLaunchColumns,
               {{numbers_text(row), kDim},
                {launch.kernel, saved ? kText : kFaint},
                {with_commas(static_cast<std::int64_t>(row.count))},
                {time_text(launch.time.time_us)},
                {std::string(name_of(launch.time.cache_state)), kDim},
                {sizes_text(launch.grid) + ", " + sizes_text(launch.block), kDim}});
  });
  return clicked;
}

bool is_open_kernel(const ProfiledProgram& program, const KernelTotal& kernel, std::optional<std::size_t> open) {
  return open && program.profile.timed[*open].symbol == kernel.typical->symbol;
}

}  // namespace

void ProgramPanel::draw() {
  shown_ = workspace().program();
  if (!shown_) return draw_absence();
  draw_title();
  const Draw tables = [&] {
    divide("kernels", Axis::Stacked, 0.36F, in_pane("kernels", [&] { draw_kernels(); }),
           in_pane("launches", [&] { draw_launches(); }));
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
  draw_long_table("kernel rows", kKernelColumns, program().kernels.size(), [&](int index) {
    const KernelTotal& kernel = program().kernels[index];
    const TimedLaunch& typical = *kernel.typical;
    const ProfiledFinding* finding = typical.findings.empty() ? nullptr : &typical.findings.front();
    Box box;
    if (row_button(index, is_open_kernel(program(), kernel, open), box)) show(program().saved_launch_of(kernel));
    if (ImGui::IsItemHovered())
      hint(fmt::format("{}\n{}\n{}", typical.kernel, typical.limiter, finding != nullptr ? finding->message : ""));
    landmark(fmt::format("kernel {}", index + 1), box);
    draw_cells(
        box, kKernelColumns,
        {{typical.kernel},
         {with_commas(kernel.calls)},
         {time_text(kernel.time_us)},
         {percent(share(kernel.time_us, program().time_us))},
         {std::string(limiter_in_brief(typical.limiter)), kDim},
         finding != nullptr ? TableCell{finding->kind, color_of(finding->severity)} : TableCell{"none", kFaint}});
  });
}

void ProgramPanel::draw_launches() const {
  heading("Launches", "in the program's order, with repeats folded; a click opens one");
  show(draw_launch_table(program(), workspace().open_timed_launch()));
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
    paragraph("--kernel left launches untimed, and out of the tables: " + with_commas(profile.untimed_launches) + ".");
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
  if (ImGui::BeginChild("lines", {}, false, ImGuiWindowFlags_HorizontalScrollbar)) {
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
    if (ImGui::BeginChild("list", {px(720), rows * (px(16) + ImGui::GetStyle().ItemSpacing.y) + px(4)}))
      chosen = draw_launch_table(*program, open);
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
