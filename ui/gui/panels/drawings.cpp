#include "ui/gui/panels/drawings.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

Color ink_of(const Picture::Paint& paint) {
  constexpr std::array kTones{Color{0}, kText, kDim, kBorder, kRaised, kAccent, kWarning};
  if (paint.tone == Picture::Tone::None) return 0;
  const Color color =
      paint.tone == Picture::Tone::Series ? xcd_color(paint.series) : kTones[static_cast<int>(paint.tone)];
  return faded(color, static_cast<float>(paint.opacity));
}

void paint_picture(const Picture& picture, const Box& place) {
  const float scale = px(1000) / 1000;
  const auto at = [&](Picture::Point point) {
    return ImVec2{place.x + scale * static_cast<float>(point.x), place.y + scale * static_cast<float>(point.y)};
  };
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const bool hovered = ImGui::IsWindowHovered();
  const std::string* pointed = nullptr;
  for (const Picture::Area& area : picture.areas) {
    const ImVec2 min = at({area.x, area.y}), max = at({area.x + area.width, area.y + area.height});
    list.AddRectFilled(min, max, ink_of(area.paint));
    if (hovered && !area.hint.empty() && ImGui::IsMouseHoveringRect(min, max)) pointed = &area.hint;
  }
  for (const auto& [from, to, paint, width] : picture.strokes)
    list.AddLine(at(from), at(to), ink_of(paint), scale * static_cast<float>(width));
  const float radius = px(Picture::kDotRadius);
  for (const auto& [center, paint, hollow] : picture.dots)
    hollow ? list.AddCircle(at(center), radius, ink_of(paint), 0, px(1.5F))
           : list.AddCircleFilled(at(center), radius, ink_of(paint));
  for (const auto& [point, text, paint, anchor] : picture.labels) {
    const float width = text_width(text, Font::Small) + 1;
    const ImVec2 middle = at(point);
    const float left = std::round(middle.x - width * static_cast<float>(anchor) / 2);
    label({left, std::round(middle.y - px(8)), std::min(width, place.right() + 1 - left), px(16)}, text,
          {ink_of(paint), Font::Small});
  }
  if (pointed != nullptr) tooltip([&] { paragraph(*pointed); });
}

Sheet sheet_of(const ResultTable& table) {
  Sheet sheet{table.title, {{}}};
  for (const ResultTable::Column& column : table.columns) sheet.rows[0].push_back(column.name);
  for (const ResultTable::Row& row : table.rows) sheet.rows.push_back(row.cells);
  return sheet;
}

/// What the figures leave goes to the columns of text.
std::vector<float> fitted_widths(const ResultTable& table, std::vector<float> widths, float room) {
  float text = 0;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    if (table.columns[i].is_text) text += widths[i];
    if (!table.columns[i].is_text) room -= widths[i];
  }
  for (std::size_t i = widths.size(); i-- > 0;) {
    if (!table.columns[i].is_text) continue;
    // The last gives up its room first, as it holds code.
    text -= widths[i];
    widths[i] = std::max(room - text, std::min(widths[i], px(90)));
    room -= widths[i];
  }
  return widths;
}

}  // namespace

bool Drawing::draw(const Workspace& workspace, float least_height) {
  const Run* baseline = workspace.baseline();
  const float scale = px(1000) / 1000;
  const ImVec2 room = ImGui::GetContentRegionAvail();
  const float height = std::max((room.y - ImGui::GetScrollY()) / scale - 4, least_height);
  const std::tuple wanted{workspace.run().id, baseline != nullptr ? baseline->id : 0, static_cast<int>(room.x / scale),
                          static_cast<int>(height)};
  if (std::exchange(made_for_, wanted) != wanted)
    picture_ = make_(workspace.run().result, baseline != nullptr ? &baseline->result : nullptr, std::get<2>(wanted),
                     std::get<3>(wanted));
  if (picture_.height > 0) paint_picture(picture_, reserve(0, scale * static_cast<float>(picture_.height)));
  return picture_.height > 0;
}

void Tables::draw(Workspace& workspace, std::size_t most_rows) {
  constexpr std::size_t kMostUnfolded = 200;
  if (const std::pair wanted{workspace.run().id, px(100)}; std::exchange(made_for_, wanted) != wanted) {
    made_.clear();
    for (const Maker make : makers_) {
      Made& made = made_.emplace_back(Made{make(workspace.run().result)});
      for (const ResultTable::Column& column : made.table.columns)
        made.widths.push_back(text_width(column.name, Font::Small) + px(12));
      for (const ResultTable::Row& row :
           std::span(made.table.rows).first(std::min(made.table.rows.size(), kMostUnfolded))) {
        for (std::size_t i = 0; i < row.cells.size(); ++i)
          made.widths[i] = std::max(made.widths[i], text_width(row.cells[i], Font::Small) + px(12));
      }
    }
  }
  for (const Made& made : made_) {
    const ResultTable& table = made.table;
    if (table.rows.empty()) continue;
    ImGui::PushID(table.title.c_str());
    heading(table.title);
    offer_table(table.title, [&] { return sheet_of(table); });
    const std::vector<float> widths = fitted_widths(table, made.widths, ImGui::GetContentRegionAvail().x);
    const auto draw_cell = [&](Box& box, std::size_t column, std::string_view text, Color color) {
      label(box.cut_left(widths[column]).inset(px(5), 0), text,
            {color, Font::Small, table.columns[column].is_text ? Align::Left : Align::Right});
    };
    Box box = reserve(0, px(16));
    for (std::size_t column = 0; column < widths.size(); ++column)
      draw_cell(box, column, table.columns[column].name, kFaint);
    for (std::size_t index = 0; index < std::min(table.rows.size(), kMostUnfolded); ++index) {
      if (index == most_rows &&
          !disclosure(fmt::format("{} more", std::min(table.rows.size(), kMostUnfolded) - most_rows)))
        break;
      const auto& [cells, instruction] = table.rows[index];
      if (instruction == kNoInstruction) box = reserve(0, px(16));
      if (instruction != kNoInstruction && row_button(static_cast<int>(index), false, box))
        workspace.jump_to(instruction);
      for (std::size_t column = 0; column < cells.size(); ++column) draw_cell(box, column, cells[column], kText);
    }
    ImGui::PopID();
    gap();
  }
}

}  // namespace cdnasim::gui
