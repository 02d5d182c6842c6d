#include "ui/gui/shell/app.h"

#include <fmt/core.h>

#include "ui/gui/panels/changes_panel.h"
#include "ui/gui/panels/code_panel.h"
#include "ui/gui/panels/compare_panel.h"
#include "ui/gui/panels/device_panel.h"
#include "ui/gui/panels/launch_form.h"
#include "ui/gui/panels/lds_panel.h"
#include "ui/gui/panels/program_form.h"
#include "ui/gui/panels/program_panel.h"
#include "ui/gui/panels/schedule_panel.h"
#include "ui/gui/panels/summary_panel.h"
#include "ui/gui/panels/timeline_panel.h"
#include "ui/gui/panels/validation_panel.h"
#include "ui/gui/shell/bars.h"
#include "ui/gui/state/file_tasks.h"
#include "ui/gui/widgets/copying.h"
#include "ui/gui/widgets/focus.h"
#include "ui/gui/widgets/keys.h"
#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

template <class Kind>
std::unique_ptr<Panel> make_panel(Workspace& workspace) {
  return std::make_unique<Kind>(workspace);
}

struct Tab {
  std::string_view title;
  std::unique_ptr<Panel> (*make)(Workspace&);
};

/// In the order of View.
constexpr Tab kTabs[] = {
    {"Summary", make_panel<SummaryPanel>},   {"Code", make_panel<CodePanel>},
    {"LDS", make_panel<LdsPanel>},           {"Timeline", make_panel<TimelinePanel>},
    {"Device", make_panel<DevicePanel>},     {"Validation", make_panel<ValidationPanel>},
    {"Schedule", make_panel<SchedulePanel>}, {"Program", make_panel<ProgramPanel>},
    {"Compare", make_panel<ComparePanel>},
};
static_assert(std::size(kTabs) == kViewNames.size());

/// Whether the view has something to show, and not only the way to get something.
bool has_content(const Workspace& workspace, View view) {
  if (view == View::Program) return workspace.program() != nullptr;
  if (view == View::Validation && !workspace.validation.against.empty()) return true;
  if (!workspace.has_run()) return false;
  if (view == View::Validation) return workspace.run().measured.has_value();
  return view != View::Schedule || workspace.run().schedule || !workspace.run().result.loops.empty();
}

void draw_help() {
  heading("Keys and mouse", "Esc closes this");
  if (!ImGui::BeginTable("help", 2, ImGuiTableFlags_NoSavedSettings)) return;
  std::string_view topic;
  for (int topics = 0; const HelpLine& line : help_lines()) {
    if (std::exchange(topic, line.topic) != line.topic) {
      if (topics++ < 2) ImGui::TableNextColumn();
      gap(2);
      paragraph(topic, kAccent, Font::Strong);
    }
    Box box = reserve(0, px(16));
    label(box.cut_left(px(150)), line.keys, {kText, Font::SmallMono});
    label(box, line.effect, {kDim});
  }
  ImGui::EndTable();
}

/// Returns true when it is dismissed. A long message scrolls, so that the views keep their room.
bool message_bar(const char* name, std::string_view text, Color color, const Draw& more = nullptr) {
  const float buttons = px(more ? 180 : 90),
              width = std::max(ImGui::GetContentRegionAvail().x - buttons - px(8), px(60));
  const Font font = font_for_message(text);
  const float needed =
      static_cast<float>(wrapped_rows(text, width - px(24), font).size()) * font_of(font)->FontSize + px(20);
  ImGui::PushID(name);
  pane(name, [&] { paragraph(text, color, font); }, {width, std::min(needed, px(130))});
  fill(last_item().cut_left(px(3)), color);
  ImGui::SameLine();
  ImGui::BeginGroup();
  ImGui::SetCursorPosY(ImGui::GetCursorPosY() + px(6));
  const bool dismissed = button("Dismiss");
  if (more) more();
  ImGui::EndGroup();
  ImGui::PopID();
  return dismissed;
}

void ask_about_edits(Workspace& workspace) {
  EditGuard& guard = workspace.session.guard();
  bool open = true, discards = false;
  dialog("unsaved edits", open, {640, 112}, [&] {
    paragraph(fmt::format("Save the edits before {}?", guard.held()), kText, Font::Strong);
    paragraph(
        workspace.run().schedule ? "The edited schedule is in no file yet." : "The edited assembly is in no file yet.",
        kDim);
    gap();
    if (button("Save first…", {}, true)) workspace.wanted_file = FilePurpose::Save;
    ImGui::SameLine();
    if (button("Save the workspace…")) workspace.wanted_file = FilePurpose::Workspace;
    ImGui::SameLine();
    discards = button("Discard the edits");
    ImGui::SameLine();
    open = !button("Keep editing") && !discards;
  });
  if (!open) discards ? guard.proceed() : guard.stay();
}

}  // namespace

App::App(Workspace& workspace)
    : Panel(workspace),
      changes_(std::make_unique<ChangesPanel>(workspace)),
      launch_form_(std::make_unique<LaunchForm>(workspace)),
      program_form_(std::make_unique<ProgramForm>(workspace)),
      file_chooser_(workspace),
      top_bar_(workspace),
      palette_(workspace, top_bar_.examples()) {
  std::ranges::transform(kTabs, views_.begin(), [&](const Tab& tab) { return tab.make(workspace); });
}

void App::draw() {
  constexpr ImGuiWindowFlags kBare = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                                     ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoScrollWithMouse |
                                     ImGuiWindowFlags_NoBringToFrontOnFocus;
  landmarks().clear();
  begin_transcript();
  follow_focus_keys();
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::Begin("cdnasim", nullptr, kBare);
  follow_keys();
  top_bar_.draw();
  draw_tabs();
  draw_conditions(workspace());
  start_tab_here();
  draw_messages();
  if (ImGui::BeginChild("view", {0, -px(24)}, false, ImGuiWindowFlags_NoScrollbar)) {
    const bool shows_changes = workspace().preferences.number("show changes", 0) != 0 && workspace().has_run();
    const TextGroup group(true);
    divide(
        "changes", Axis::SideBySide, 0.76F, [&] { draw_view(); }, shows_changes ? [&] { changes_->draw(); } : Draw());
  }
  ImGui::EndChild();
  draw_status_bar(workspace());
  draw_dialogs();
  offer_copying([&shared = workspace()](const Sheet& sheet) { shared.wanted_task = sheet_task(sheet, shared); });
  ImGui::End();
}

void App::draw_dialogs() {
  // The close button works while another dialog is open, and its question then takes that one's place.
  if (!session().guard().held().empty())
    return file_chooser_.saves() ? file_chooser_.draw() : ask_about_edits(workspace());
  palette_.draw();
  const bool chooses_file = file_chooser_.is_open();
  file_chooser_.draw();
  if (chooses_file) return;  // A form that asks for a file comes back afterwards.
  program_form_->draw();
  launch_form_->draw();
  dialog("help", workspace().wants_help, {1000, 596}, [&] {
    draw_help();
    if (button("Close")) workspace().wants_help = false;
  });
}

void App::follow_keys() const {
  const ImGuiIO& io = ImGui::GetIO();
  if (std::ranges::count(io.KeysDownDuration, 0.0F) > 0 || ImGui::IsMouseClicked(ImGuiMouseButton_Left))
    workspace().notice.clear();
  follow_command_keys(workspace());
  if (workspace().view != View::Timeline) workspace().playing = false;
}

void App::draw_tabs() const {
  for (int index = 0; index < std::ssize(kTabs); ++index) {
    const std::string name = fmt::format("view {}", kViewNames[index]);
    const auto view = static_cast<View>(index);
    if (blank_control(name, std::round(text_width(kTabs[index].title, Font::Strong)) + px(20), px(28)))
      workspace().view = view;
    Box box = last_item();
    const bool shown = workspace().view == view;
    const Color resting = has_content(workspace(), view) ? kDim : faded(kFaint, 0.7F);
    label(box, kTabs[index].title,
          {shown || ImGui::IsItemHovered() ? kText : resting, shown ? Font::Strong : Font::Text, Align::Center});
    if (shown) fill(box.cut_bottom(px(2)).inset(px(6), 0), kAccent);
    ImGui::SameLine(0, 0);
  }
  const Box rest = reserve(0, px(28));
  if (!workspace().has_run()) return;
  draw_headline(workspace(), rest.inset(px(4), 0));
}

void App::draw_messages() {
  if (!notice_.empty() && message_bar("notice", notice_, kWarning)) notice_.clear();
  if (session().error().empty()) return;
  const Source* unopened = session().unopened();
  const Draw launch = [&] {
    ImGui::SameLine();
    if (button("Launch…", "Say which kernel, grid and arguments")) workspace().wants_launch_form = true;
  };
  std::error_code missing;
  const bool asks = unopened != nullptr && exists(unopened->request.input, missing);
  if (message_bar("error", session().error(), kBad, asks ? launch : nullptr)) session().set_error({});
}

void App::draw_view() const {
  if (workspace().has_run() || workspace().view == View::Validation || workspace().view == View::Program)
    return views_[static_cast<int>(workspace().view)]->draw();
  if (const Worker::Status status = workspace().status(); status.busy)
    return empty_state(status.stage + "…", "Esc cancels.");
  empty_state("Open a kernel",
              "Drop a launch file, HIP source, assembly, a code object, a Triton cache folder, a trace or a profile on "
              "this window, or pick an example above.");
}

}  // namespace cdnasim::gui
