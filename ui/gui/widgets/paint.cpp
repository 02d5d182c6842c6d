#include "ui/gui/widgets/paint.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

constexpr std::string_view kEllipsis = "…";

void draw_text(float x, const Box& box, std::string_view text, const Ink& ink) {
  const ImFont* font = font_of(ink.font);
  const ImVec2 corner{std::round(x), std::round(box.y + (box.height - font->FontSize) / 2)};
  ImGui::GetWindowDrawList()->AddText(font, font->FontSize, corner, ink.color, text.data(), text.data() + text.size());
}

float draw_label(const Box& box, std::string_view text, const Ink& ink) {
  text = text.substr(0, text.find('\n'));
  if (text.empty()) return 0;
  const float width = text_width(text, ink.font);
  if (width <= box.width + 0.5F) {
    draw_text(box.x + (box.width - width) * static_cast<float>(ink.align) / 2, box, text, ink);
    return width;
  }
  const ImFont* font = font_of(ink.font);
  const float room = box.width - text_width(kEllipsis, ink.font);
  if (room <= 0) return 0;
  const char* end = nullptr;
  const float shown = font->CalcTextSizeA(font->FontSize, room, 0, text.data(), text.data() + text.size(), &end).x;
  draw_text(box.x, box, {text.data(), end}, ink);
  draw_text(box.x + shown, box, kEllipsis, ink);
  return box.width;
}

/// The last operands give way first, since the modifiers behind them tell instructions apart.
std::string with_fewer_operands(std::string_view text, float width, Font font) {
  std::string shown(text);
  std::size_t comma = text.rfind(", ");
  if (comma == std::string_view::npos) return shown;
  const std::string_view modifiers = text.substr(std::min(text.find(' ', comma + 2), text.size()));
  for (std::size_t kept = 0; text_width(shown, font) > width && kept != text.find(' ') + 1;
       comma = text.rfind(", ", comma - 1)) {
    kept = comma != std::string_view::npos ? comma + 2 : text.find(' ') + 1;
    shown = std::string(text.substr(0, kept)).append(kEllipsis).append(modifiers);
  }
  return shown;
}

}  // namespace

Box Box::columns(double from, double to) const {
  const auto edge = [&](double fraction) { return static_cast<float>(std::round(x + width * fraction)); };
  return {edge(from), y, edge(to) - edge(from), height};
}

Box Box::rows(double from, double to) const {
  const auto edge = [&](double fraction) { return static_cast<float>(std::round(y + height * fraction)); };
  return {x, edge(from), width, edge(to) - edge(from)};
}

void fill(const Box& box, Color color, float rounding) {
  if (box.width > 0 && box.height > 0) ImGui::GetWindowDrawList()->AddRectFilled(box.min(), box.max(), color, rounding);
}

void outline(const Box& box, Color color, float thickness) {
  ImGui::GetWindowDrawList()->AddRect(box.min(), box.max(), color, 0, 0, std::max(px(thickness), 1.0F));
}

void fill_cell(const Box& box, Color color) {
  const auto less_gap = [](float size) { return size >= px(5) ? size - px(1) : size; };
  fill({box.x, box.y, less_gap(box.width), less_gap(box.height)}, color);
}

float text_width(std::string_view text, Font font) {
  if (text.empty()) return 0;
  const ImFont* face = font_of(font);
  return face->CalcTextSizeA(face->FontSize, FLT_MAX, 0, text.data(), text.data() + text.size()).x;
}

float label(const Box& box, std::string_view text, const Ink& ink) {
  const float width = draw_label(box, text, ink);
  const float left = box.x + (box.width - width) * static_cast<float>(ink.align) / 2;
  const bool cut = (width == box.width || width == 0) && text_width(text, ink.font) > box.width + 0.5F;
  note_text({left, box.y, width, box.height}, text, ink.font, cut);
  return width;
}

void label_if_fits(const Box& box, std::string_view text, const Ink& ink) {
  if (box.height >= font_of(ink.font)->FontSize * 0.8F && text_width(text, ink.font) <= box.width)
    draw_label(box, text, ink);
}

void assembly_label(Box box, std::string_view text, Unit unit, Font font, bool dimmed) {
  const Color color = unit == Unit::Valu ? rgb(0xDDD89A) : color_of(activity_of(unit));
  note_text(box, text, font, text_width(text, font) > box.width);
  const std::string shown = with_fewer_operands(text, box.width, font);
  text = shown;
  const std::size_t operands = std::min(text.find(' '), text.size());
  box.cut_left(draw_label(box, text.substr(0, operands), {dimmed ? kFaint : color, font}));
  draw_label(box, text.substr(operands), {dimmed ? kFaint : kText, font});
}

void stacked_bar(const Box& box, const Mix& mix, double whole) {
  if (whole <= 0) return;
  double done = 0;
  for (int i = 0; i < kActivities; ++i) {
    const double next = std::min(done + mix[i] / whole, 1.0);
    fill(box.columns(done, next), color_of(static_cast<Activity>(i)));
    done = next;
  }
}

void meter(const Box& box, double fraction, Color color) {
  fill(box, kRaised);
  fill(box.columns(0, std::clamp(fraction, 0.0, 1.0)), color);
}

void triangle(ImVec2 center, ImVec2 tip, Color color) {
  ImGui::GetWindowDrawList()->AddTriangleFilled(
      {center.x + tip.x, center.y + tip.y}, {center.x - tip.x * 0.7F - tip.y, center.y - tip.y * 0.7F + tip.x},
      {center.x - tip.x * 0.7F + tip.y, center.y - tip.y * 0.7F - tip.x}, color);
}

void arrow(ImVec2 from, ImVec2 to, ImVec2 bend, Color color) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const float scale = px(6) / std::max(std::hypot(bend.x, bend.y), 1.0F);
  const ImVec2 back{bend.x * scale, bend.y * scale}, base{to.x + back.x, to.y + back.y};
  list.AddBezierCubic(from, {from.x + bend.x, from.y + bend.y}, {base.x + bend.x, base.y + bend.y}, base, color,
                      px(3) / 2);
  list.AddTriangleFilled(to, {base.x + back.y * 0.6F, base.y - back.x * 0.6F},
                         {base.x - back.y * 0.6F, base.y + back.x * 0.6F}, color);
}

}  // namespace cdnasim::gui
