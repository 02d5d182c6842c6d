#include "ui/gui/widgets/time_axis.h"

#include "ui/gui/logic/words.h"
#include "ui/gui/widgets/keys.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {
namespace {

constexpr double kZoomPerNotch = 0.75;

}  // namespace

void TimeAxis::draw_ruler(const Box& strip) const {
  const float label_room = text_width(with_commas(static_cast<Cycle>(range.end)), Font::Small) + px(36);
  const auto step =
      static_cast<Cycle>(round_step(std::max(range.length() * label_room / std::max(box.width, 1.0F), 1.0)));
  for (Cycle tick = round_up(static_cast<Cycle>(std::ceil(range.begin)), step); tick < range.end; tick += step) {
    const float x = std::round(x_of(static_cast<double>(tick)));
    fill({x, strip.y + px(3), px(1), strip.height - px(6)}, kFaint);
    label_if_fits({x + px(4), strip.y, box.right() - x - px(4), strip.height}, with_commas(tick), {kDim, Font::Small});
  }
}

void TimeAxis::draw_cursor(double cycle, Color color) const {
  if (range.contains(cycle)) fill({std::round(x_of(cycle)), box.y, px(1), box.height}, color);
}

bool TimeNavigator::navigate(const Box& box, TimeRange& range, const TimeRange& whole) {
  const ImGuiIO& io = ImGui::GetIO();
  range = range.within(whole);
  const TimeAxis axis{box, range};
  const double under_mouse = axis.cycle_at(std::clamp(io.MousePos.x, box.x, std::max(box.right(), box.x)));
  if (ImGui::IsItemHovered() && !io.KeyShift) {
    range = range.zoomed(under_mouse, std::pow(kZoomPerNotch, io.MouseWheel));
    range = range.moved(-io.MouseWheelH * range.length() / 10);
  }
  if (ImGui::IsItemActive()) {
    if (ImGui::IsMouseDragging(ImGuiMouseButton_Right, 0))
      range = range.moved(-io.MouseDelta.x * range.length() / box.width);
    for (const ImGuiMouseButton button : {ImGuiMouseButton_Left, ImGuiMouseButton_Middle}) {
      if (!ImGui::IsMouseDown(button) || !was_dragged(button)) continue;
      const double start = std::clamp(axis.cycle_at(io.MouseClickedPos[button].x), range.begin, range.end);
      measured_ = {std::round(std::min(start, under_mouse)), std::round(std::max(start, under_mouse))};
    }
  }
  const bool released = ImGui::IsItemDeactivated();
  if (released && ImGui::IsMouseReleased(ImGuiMouseButton_Middle) && measured_ && measured_->length() > 0) {
    range = measured_->zoomed(measured_->at(0.5), 1);
    measured_.reset();
  }
  range = range.within(whole);
  const bool clicked = released && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && !was_dragged(ImGuiMouseButton_Left);
  if (clicked) measured_.reset();
  return clicked;
}

void TimeNavigator::follow_keys(TimeRange& range, const TimeRange& whole, double anchor) {
  range = range.within(whole);
  range =
      range.zoomed(range.contains(anchor) ? anchor : range.at(0.5), std::pow(kZoomPerNotch, 2 * pressed(Key::Zoom)));
  range = range.moved(pressed(Key::Pan) * range.length() / 8);
  if (pressed(Key::Fit)) {
    range = measured_ && measured_->length() > 0 ? measured_->zoomed(measured_->at(0.5), 1) : whole;
    measured_.reset();
  }
  range = range.within(whole);
}

void TimeNavigator::draw_measure(const TimeAxis& axis, double clock_mhz) const {
  if (!measured_) return;
  const Clip clip(axis.box);
  const float left = axis.x_of(measured_->begin), right = axis.x_of(measured_->end);
  fill({left, axis.box.y, right - left, axis.box.height}, faded(kText, 0.14F));
  axis.draw_cursor(measured_->begin, kText);
  axis.draw_cursor(measured_->end, kText);

  std::string text = counted(static_cast<Cycle>(measured_->length()), "cycle");
  if (clock_mhz > 0) text += " · " + time_text(measured_->length() / clock_mhz);
  const float width = text_width(text) + px(16);
  const float x = std::max(std::min((left + right - width) / 2, axis.box.right() - width), axis.box.x);
  const Box tag{x, ImGui::GetWindowDrawList()->GetClipRectMin().y + px(4), width, px(22)};
  fill(tag, kText, px(4));
  label(tag, text, {kBackground, Font::Text, Align::Center});
}

}  // namespace cdnasim::gui
