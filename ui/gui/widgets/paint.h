// Drawing at given places in the current window. Text is always drawn as it is: `%` and `##` mean nothing.
#pragma once

#include <string_view>
#include <utility>

#include "ui/gui/widgets/theme.h"

namespace cdnasim::gui {

struct Box {
  float x = 0, y = 0, width = 0, height = 0;

  float right() const { return x + width; }
  float bottom() const { return y + height; }
  ImVec2 min() const { return {x, y}; }
  ImVec2 max() const { return {right(), bottom()}; }
  ImVec2 center() const { return {x + width / 2, y + height / 2}; }
  bool contains(ImVec2 point) const { return point.x >= x && point.x < right() && point.y >= y && point.y < bottom(); }
  Box inset(float sides, float ends) const { return {x + sides, y + ends, width - 2 * sides, height - 2 * ends}; }

  /// The part between two fractions of the width, on whole pixels.
  Box columns(double from, double to) const;
  Box rows(double from, double to) const;
  Box column(int index, int count) const { return columns(1.0 * index / count, (index + 1.0) / count); }
  Box row(int index, int count) const { return rows(1.0 * index / count, (index + 1.0) / count); }

  // Each takes a strip off one side and returns it.
  Box cut_left(float size) { return {std::exchange(x, x + size), y, (width -= size, size), height}; }
  Box cut_top(float size) { return {x, std::exchange(y, y + size), width, (height -= size, size)}; }
  Box cut_right(float size) { return {x + (width -= size), y, size, height}; }
  Box cut_bottom(float size) { return {x, y + (height -= size), width, size}; }
};

enum class Align : std::uint8_t { Left, Center, Right };

struct Ink {
  Color color = kText;
  Font font = Font::Text;
  Align align = Align::Left;
};

void fill(const Box& box, Color color, float rounding = 0);
void outline(const Box& box, Color color, float thickness = 1);

/// A grid's cell, which leaves a hairline to its neighbours where there is room.
void fill_cell(const Box& box, Color color);

float text_width(std::string_view text, Font font = Font::Text);

/// One line, centred vertically, and cut short with an ellipsis if it is too long. Returns its width.
float label(const Box& box, std::string_view text, const Ink& ink = {});

/// For the marks in a picture. As label, but it draws nothing unless all of it fits, and cannot be copied.
void label_if_fits(const Box& box, std::string_view text, const Ink& ink);

/// An instruction, with its mnemonic in the colour of its unit. If it is too long, it loses whole operands.
void assembly_label(Box box, std::string_view text, Unit unit, Font font = Font::Mono, bool dimmed = false);

/// From the left, so that `whole` fills the box.
void stacked_bar(const Box& box, const Mix& mix, double whole);

/// A track that is filled to `fraction`.
void meter(const Box& box, double fraction, Color color);

/// `tip` is from its center.
void triangle(ImVec2 center, ImVec2 tip, Color color);

/// A curve that leaves `from` and reaches `to` heading away from `bend`, with a head at `to`.
void arrow(ImVec2 from, ImVec2 to, ImVec2 bend, Color color);

/// Keeps drawing inside a box for as long as it lives.
class Clip {
 public:
  explicit Clip(const Box& box) { ImGui::PushClipRect(box.min(), box.max(), true); }
  ~Clip() { ImGui::PopClipRect(); }
  Clip(const Clip&) = delete;
  Clip& operator=(const Clip&) = delete;
};

}  // namespace cdnasim::gui
