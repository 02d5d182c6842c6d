#include "ui/gui/shell/app.h"

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "sim/support/installation.h"
#include "ui/gui/panels/changes_panel.h"
#include "ui/gui/panels/code_panel.h"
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
#include "ui/gui/widgets/keys.h"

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
};
static_assert(std::size(kTabs) == kViewNames.size());

void draw_help() {
  heading("Keys and mouse", "Esc closes this");
  if (!ImGui::BeginTable("help", 2, ImGuiTableFlags_NoSavedSettings)) return;
  std::string_view topic;
  for (int topics = 0; const HelpLine& line : help_lines()) {
    if (std::exchange(topic, line.topic) != line.topic) {
      if (topics++ % 2 == 0) ImGui::TableNextColumn();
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
  const float needed = ImGui::CalcTextSize(text.data(), text.data() + text.size(), false, width - px(36)).y + px(20);
  ImGui::PushID(name);
  pane(name, [&] { paragraph(text, color); }, {width, std::min(needed, px(130))});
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
  dialog("unsaved edits", open, {520, 112}, [&] {
    paragraph(fmt::format("Save the edits before {}?", guard.held()), kText, Font::Strong);
    paragraph(
        workspace.run().schedule ? "The edited schedule is in no file yet." : "The edited assembly is in no file yet.",
        kDim);
    gap();
    if (button("Save first…", {}, true)) workspace.wanted_file = FilePurpose::Save;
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
      examples_(find_examples(data_folder() / "kernels")),
      products_(product_names()) {
  std::ranges::transform(kTabs, views_.begin(), [&](const Tab& tab) { return tab.make(workspace); });
}

void App::draw() {
  constexpr ImGuiWindowFlags kBare = ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                                     ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoScrollWithMouse |
                                     ImGuiWindowFlags_NoBringToFrontOnFocus;
  landmarks().clear();
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::Begin("cdnasim", nullptr, kBare);
  follow_keys();
  draw_top_bar();
  draw_tabs();
  draw_conditions(workspace());
  draw_messages();
  if (ImGui::BeginChild("view", {0, -px(24)}, false, ImGuiWindowFlags_NoScrollbar)) {
    if (shows_changes() != 0 && workspace().has_run()) {
      divide("changes", Axis::SideBySide, 0.76F, [&] { draw_view(); }, [&] { changes_->draw(); });
    } else {
      draw_view();
    }
  }
  ImGui::EndChild();
  draw_status_bar(workspace());
  draw_dialogs();
  ImGui::End();
}

void App::draw_dialogs() {
  // The close button works while another dialog is open, and its question then takes that one's place.
  if (!session().guard().held().empty())
    return file_chooser_.saves() ? file_chooser_.draw() : ask_about_edits(workspace());
  const bool chooses_file = file_chooser_.is_open();
  file_chooser_.draw();
  if (!chooses_file) program_form_->draw();
  launch_form_->draw();
  dialog("help", shows_help_, {960, 602}, [&] {
    draw_help();
    if (button("Close")) shows_help_ = false;
  });
}

void App::follow_keys() {
  if (const int digit = pressed_digit(); digit >= 0 && digit < std::ssize(views_))
    workspace().view = static_cast<View>(digit);
  if (pressed(Key::Open)) workspace().wanted_file = FilePurpose::Open;
  if (pressed(Key::RunProgram)) workspace().wants_program_form = true;
  if (pressed(Key::Save)) workspace().wanted_file = FilePurpose::Save;
  if (pressed(Key::Reload)) workspace().reload();
  if (pressed(Key::Undo)) session().undo();
  if (pressed(Key::Redo)) session().redo();
  if (pressed(Key::Changes)) shows_changes() = shows_changes() == 0;
  if (pressed(Key::Help)) shows_help_ = true;
  if (pressed(Key::Quit)) workspace().quit();
  if (pressed(Key::Cancel)) session().error().empty() ? workspace().cancel() : session().set_error({});
  if (const int direction = pressed(Key::Conflict); direction != 0 && workspace().has_run())
    workspace().select_next_conflict(direction);
  if (const int direction = pressed(Key::Scale)) {
    float& zoom = workspace().preferences.number("zoom", 1);
    zoom = std::clamp(zoom + 0.125F * static_cast<float>(direction), 0.75F, 2.5F);
  }
  if (workspace().view != View::Timeline) workspace().playing = false;
}

void App::draw_top_bar() {
  if (button(
          "Open…",
          "A launch file, HIP, assembly, a code object, a trace, a schedule or a profile (Ctrl+O). Or drop it here."))
    workspace().wanted_file = FilePurpose::Open;
  ImGui::SameLine();
  if (button("Run a program…", "Run a whole HIP program, and list its launches (Ctrl+R)"))
    workspace().wants_program_form = true;
  ImGui::SameLine();
  const std::string gpu = workspace().has_run() ? result().gpu : "GPU";
  const float right = button_width(gpu) + button_width("Undo") + button_width("Redo") + button_width("Try a change") +
                      button_width("Help") + px(14 + 4 * 8);
  if (ImGui::BeginChild("examples",
                        {std::max(ImGui::GetContentRegionAvail().x - right - px(8), 1.0F), ImGui::GetFrameHeight()},
                        false, ImGuiWindowFlags_NoScrollbar))
    draw_examples();
  ImGui::EndChild();
  ImGui::SameLine();
  ImGui::BeginDisabled(!workspace().has_run());
  menu_button("gpu", gpu, [&] {
    for (const std::string& product : products_) {
      if (menu_item(product, product == gpu)) session().set_gpu(product);
    }
  });
  ImGui::SameLine();
  ImGui::BeginDisabled(session().position() == 0);
  if (button("Undo", "Ctrl+Z")) session().undo();
  ImGui::EndDisabled();
  ImGui::SameLine();
  ImGui::BeginDisabled(session().position() + 1 >= std::ssize(session().steps()));
  if (button("Redo", "Ctrl+Y")) session().redo();
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (button("Try a change", "Defines, what-ifs and machine values (T)", shows_changes() != 0))
    shows_changes() = shows_changes() == 0;
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (button("Help", "Keys and mouse (F1)")) shows_help_ = true;
}

// The examples beside the open one, or the kernels of a program, are a click away, and the rest are in the menu.
void App::draw_examples() const {
  const auto input = workspace().has_run() ? session().variant().source->request.input : "";
  const auto in_group = [&](std::string_view group) {
    return std::ranges::equal_range(examples_, group, {},
                                    [](const Example& example) -> std::string_view { return example.group; });
  };
  const auto items = [&](std::string_view group) {
    for (const Example& example : in_group(group)) {
      if (menu_item(example.file.stem().string(), example.file == input, example.summary))
        workspace().open(example.file);
    }
  };
  menu_button("examples", "Examples", [&] {
    items("");
    ImGui::Separator();
    for (std::string_view group; const Example& example : examples_) {
      if (std::exchange(group, example.group) == example.group ||
          !ImGui::TreeNodeEx(example.group.c_str(), ImGuiTreeNodeFlags_SpanAvailWidth))
        continue;
      items(group);
      ImGui::TreePop();
    }
  });
  if (workspace().program()) {
    ImGui::SameLine();
    return draw_program_shortcuts(workspace());
  }
  const auto open = std::ranges::find(examples_, input, &Example::file);
  if (open == examples_.end() && workspace().has_run()) return;
  ImGui::PushStyleColor(ImGuiCol_Button, kSurface);
  for (const Example& example : in_group(open == examples_.end() ? "" : open->group)) {
    const std::string name = example.file.stem().string();
    ImGui::SameLine(0, px(4));
    if (ImGui::GetContentRegionAvail().x < button_width(name)) break;
    if (button(name, example.summary, example.file == input)) workspace().open(example.file);
  }
  ImGui::PopStyleColor();
}

void App::draw_tabs() const {
  for (int index = 0; index < std::ssize(kTabs); ++index) {
    const std::string name = fmt::format("view {}", kViewNames[index]);
    Box box = canvas(name.c_str(), std::round(text_width(kTabs[index].title, Font::Strong)) + px(26), px(28));
    landmark(name, box);
    if (ImGui::IsItemClicked()) workspace().view = static_cast<View>(index);
    const bool shown = workspace().view == static_cast<View>(index);
    label(box, kTabs[index].title,
          {shown || ImGui::IsItemHovered() ? kText : kDim, shown ? Font::Strong : Font::Text, Align::Center});
    if (shown) fill(box.cut_bottom(px(2)).inset(px(6), 0), kAccent);
    ImGui::SameLine(0, 0);
  }
  const Box rest = reserve(0, px(28));
  if (!workspace().has_run()) return;
  draw_headline(workspace(), rest.inset(px(4), 0));
  if (text_width(run().program().name) > rest.width / 2) hint(run().program().name);
}

void App::draw_messages() {
  if (!notice_.empty() && message_bar("notice", notice_, kWarning)) notice_.clear();
  if (session().error().empty()) return;
  const Source* unopened = session().unopened();
  const Draw launch = [&] {
    ImGui::SameLine();
    if (button("Launch…", "Say which kernel, grid and arguments")) workspace().wants_launch_form = true;
  };
  const bool asks = unopened != nullptr && is_bare_code(unopened->request.input);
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
