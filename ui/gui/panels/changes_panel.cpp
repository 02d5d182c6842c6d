#include "ui/gui/panels/changes_panel.h"

#include <fmt/core.h>

#include "sim/support/hip_source.h"
#include "ui/gui/widgets/focus.h"

namespace cdnasim::gui {
namespace {

/// A name, and a field that returns true on Enter.
bool value_field(const std::string& name, std::string& value, Color color, std::string_view meaning) {
  const float field = px(92);
  label(reserve(std::max(ImGui::GetContentRegionAvail().x - field - px(8), 1.0F), ImGui::GetFrameHeight()), name,
        {color, Font::SmallMono});
  hint(meaning);
  ImGui::SameLine();
  return text_field(name.c_str(), value, "", field, true);
}

}  // namespace

void ChangesPanel::draw() {
  prepare();
  const int frame = ImGui::GetFrameCount();
  if (std::exchange(drawn_in_, frame) != frame - 1) start_tab_here(true);
  pane("changes", [&] {
    draw_history();
    draw_defines();
    draw_what_ifs();
    draw_machine_values();
  });
}

void ChangesPanel::prepare() {
  // What was typed stays while it runs or its error is shown, and then gives way to what the run had.
  const bool waits = session().pending() != nullptr || !session().error().empty();
  const bool waited = std::exchange(waits_, waits);
  if (std::exchange(prepared_for_, run().id) == run().id && (waits || !waited)) return;
  defines_ = run().job ? run().job->launch.defines : Defines{};
  try {
    values_ = list_machine_values(result().gpu_argument, result().settings);
  } catch (const InputError& error) {  // The machine file has changed since the run.
    if (!waited) session().set_error(error.what());
  }
}

void ChangesPanel::draw_history() const {
  heading("History", "click to go back");
  const std::vector<Session::Step>& steps = session().steps();
  for (int index = 0; index < std::ssize(steps); ++index) {
    Box box;
    const bool clicked = row_button(index, index == session().position(), box);
    const auto baseline = session().baseline();
    hint(steps[index].variant.description);
    if (steps[index].time_us > 0)
      box.cut_right(label(box, time_text(steps[index].time_us), {kText, Font::Text, Align::Right}) + px(6));
    if (baseline && baseline->variant && baseline->variant->id == steps[index].variant.id)
      box.cut_right(label(box, "baseline", {kAccent, Font::Small, Align::Right}) + px(6));
    label(box, steps[index].variant.description, {index > session().position() ? kFaint : kText, Font::Small});
    if (clicked) session().go_to(index);
  }
  ImGui::BeginDisabled(run().preview);
  if (button("Make baseline", "Keep this result, and compare what follows with it (B)"))
    workspace().keep_baseline(workspace().shared_run());
  ImGui::EndDisabled();
  if (next_button("Save…", "Write the assembly or schedule as it is now (Ctrl+S)"))
    workspace().wanted_file = FilePurpose::Save;
  gap();
}

void ChangesPanel::draw_defines() {
  if (!run().prepared || !is_hip_source(run().prepared->launch.code)) return;
  heading("Defines", "Enter compiles and runs");
  for (auto& [name, value] : defines_) {
    if (value_field(name, value, kText, {})) session().set_define(name, value);
  }
  if (text_field("new define", new_define_, "NAME=VALUE", 0, true) && !trim(new_define_).empty()) {
    const std::size_t equals = new_define_.find('=');
    session().set_define(std::string(trim(new_define_.substr(0, equals))),
                         equals == std::string::npos ? "1" : new_define_.substr(equals + 1));
    new_define_.clear();
  }
  gap();
}

void ChangesPanel::draw_what_ifs() const {
  heading("What if");
  for (const WhatIf& what_if : what_ifs()) {
    if (what_if.settings.empty()) continue;
    const bool on = std::ranges::count(run().changes, "what if: " + what_if.name) > 0;
    if (next_button(what_if.name, what_if.description, on) && !on)
      session().set_values(what_if.settings, "What if: " + what_if.name);
  }
  gap();
}

void ChangesPanel::draw_machine_values() {
  heading("Machine values", "Enter runs again");
  text_field("filter", filter_, "Filter, such as lds", 0);
  const std::string wanted = lower_case(trim(filter_));
  for (MachineValue& value : values_) {
    if (!contains(value.key, wanted)) continue;
    const std::string meaning = fmt::format("{}, in {}\n{}: {}", value.key, value.unit, value.grade, value.source);
    if (!value_field(value.key, value.value, value.grade == "given" ? kAccent : kDim, meaning)) continue;
    const std::string setting = value.key + "=" + value.value;
    session().set_values({setting}, "Set " + setting);
  }
}

}  // namespace cdnasim::gui
