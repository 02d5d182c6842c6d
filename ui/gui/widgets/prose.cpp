// Text that wraps, and the tooltips that hold it. Dear ImGui would also break a line at the point inside a number.
#include <algorithm>
#include <cctype>
#include <cfloat>

#include <imgui_internal.h>

#include "sim/support/text.h"
#include "ui/gui/widgets/focus.h"
#include "ui/gui/widgets/transcript.h"
#include "ui/gui/widgets/widgets.h"

namespace cdnasim::gui {
namespace {

int tooltip_frame = -1;

/// Whether the space at `at` stands between a number and its unit.
bool binds_unit(std::string_view line, std::size_t at) {
  constexpr std::string_view kUnitWords[] = {"µs", "us", "ms", "MHz", "B", "KiB", "MiB", "GiB"};
  const std::string_view rest = line.substr(at + 1);
  return at > 0 && std::isdigit(static_cast<unsigned char>(line[at - 1])) != 0 &&
         std::ranges::count(kUnitWords, rest.substr(0, rest.find_first_of(" .,:;)"))) > 0;
}

/// How many bytes of `line` go on its first row.
std::size_t first_row_of(std::string_view line, float width, const ImFont& font) {
  const char* end = nullptr;
  font.CalcTextSizeA(font.FontSize, width + 0.5F, 0, line.data(), line.data() + line.size(), &end);
  std::size_t fitting = end - line.data();
  if (fitting == line.size()) return fitting;
  for (std::size_t at = fitting; at > 0; --at) {
    if (line[at] == ' ' && !binds_unit(line, at)) return at;
  }
  while (fitting == 0 || (fitting < line.size() && (line[fitting] & 0xC0) == 0x80)) ++fitting;  // One whole letter.
  return fitting;
}

void flow(std::string_view text, float width, Color color, Font font) {
  const ImFont* face = font_of(font);
  const std::vector<std::string_view> rows = wrapped_rows(text, width, font);
  float widest = 0;
  for (const std::string_view row : rows) widest = std::max(widest, text_width(row, font));
  const float lowered = ImGui::GetCurrentWindowRead()->DC.CurrLineTextBaseOffset;
  ImGui::Dummy({widest, lowered + face->FontSize * static_cast<float>(rows.size())});
  Box box = last_item();
  box.cut_top(lowered);
  note_text(box, text, font);
  if (!ImGui::IsItemVisible()) return;
  for (const std::string_view row : rows) {
    const ImVec2 corner = box.cut_top(face->FontSize).min();
    if (row.empty()) continue;
    ImGui::GetWindowDrawList()->AddText(face, face->FontSize, corner, ImGui::GetColorU32(color), row.data(),
                                        row.data() + row.size());
  }
}

}  // namespace

std::vector<std::string_view> wrapped_rows(std::string_view text, float width, Font font) {
  std::vector<std::string_view> rows;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (std::string_view line : split(text, '\n')) {
    if (line.empty()) rows.emplace_back();
    while (!line.empty()) {
      rows.push_back(line.substr(0, first_row_of(line, width, *font_of(font))));
      line.remove_prefix(std::min(line.find_first_not_of(' ', rows.back().size()), line.size()));
    }
  }
  return rows;
}

void paragraph(std::string_view text, Color color, Font font) {
  flow(text, std::max(ImGui::GetContentRegionAvail().x, 1.0F), color, font);
}

Font font_for_message(std::string_view text) { return contains(trim(text), "\n") ? Font::SmallMono : Font::Text; }

void tooltip(const Draw& content) {
  tooltip_frame = ImGui::GetFrameCount();
  ImGui::SetNextWindowSize({px(380), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(6));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), px(4)});
  ImGui::BeginTooltip();
  content();
  ImGui::EndTooltip();
  ImGui::PopStyleVar(2);
}

void hint(std::string_view text) {
  const bool focused = last_item_has_focus() && !shows_tooltip();
  if (text.empty() || !(focused || ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled))) return;
  // Beside the mouse, a button's hint would cover its neighbours.
  if (const Box item = last_item(); focused || (item.height <= ImGui::GetFrameHeight() && item.width < px(200))) {
    const ImVec2 display = ImGui::GetIO().DisplaySize;
    const ImVec2 pivot{item.x > display.x / 2 ? 1.0F : 0, item.y > display.y * 0.75F ? 1.0F : 0};
    ImGui::SetNextWindowPos({item.x + pivot.x * item.width, pivot.y > 0 ? item.y - px(6) : item.bottom() + px(6)}, 0,
                            pivot);
  }
  tooltip_frame = ImGui::GetFrameCount();
  ImGui::BeginTooltip();
  flow(text, px(410), kText, Font::Text);
  ImGui::EndTooltip();
}

bool shows_tooltip() { return tooltip_frame == ImGui::GetFrameCount(); }

}  // namespace cdnasim::gui
