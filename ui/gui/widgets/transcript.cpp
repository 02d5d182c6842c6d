#include "ui/gui/widgets/transcript.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <imgui_internal.h>

#include "ui/gui/widgets/focus.h"

namespace cdnasim::gui {
namespace {

struct Section {
  std::string title;
  int pane = 0;
  bool offered = false;
};

struct FrameText {
  std::vector<DrawnText> texts;
  std::vector<Section> sections{1};
  int panes = 0;
  int pane = 0, section = 0;  // That are being drawn.
};

FrameText this_frame, last_frame;
std::string requested_table;
std::function<void(const Sheet&)> table_user;

bool in_tooltip() { return (ImGui::GetCurrentWindowRead()->RootWindow->Flags & ImGuiWindowFlags_Tooltip) != 0; }

std::vector<std::vector<std::string>> rows_where(const std::function<bool(const DrawnText&)>& wanted) {
  std::vector<const DrawnText*> pieces;
  for (const DrawnText& piece : last_frame.texts) {
    if (wanted(piece)) pieces.push_back(&piece);
  }
  std::ranges::sort(pieces, {}, [](const DrawnText* piece) { return std::pair(piece->pane, piece->box.center().y); });
  std::vector<std::vector<std::string>> rows;
  for (auto first = pieces.begin(); first != pieces.end();) {
    const auto end = std::find_if(first, pieces.end(), [&](const DrawnText* piece) {
      return piece->pane != (*first)->pane || piece->box.center().y - (*first)->box.center().y > px(4);
    });
    std::ranges::sort(first, end, {}, [](const DrawnText* piece) { return piece->box.x; });
    for (rows.emplace_back(); first != end; ++first) rows.back().push_back((*first)->text);
  }
  return rows;
}

/// Without the heading, and without the sentences between the rows.
Sheet sheet_of(int section) {
  Sheet sheet{last_frame.sections[section].title,
              rows_where([&](const DrawnText& piece) { return piece.section == section; })};
  std::erase_if(sheet.rows, [&](const auto& row) { return row.size() < 2 || row.front() == sheet.name; });
  return sheet;
}

}  // namespace

void begin_transcript() {
  last_frame = std::exchange(this_frame, {});
  this_frame.texts.reserve(last_frame.texts.size());
  if (!table_user) return;
  const auto found = std::ranges::find(last_frame.sections, requested_table, &Section::title);
  if (found != last_frame.sections.end() && found->offered) return;
  const auto use = std::exchange(table_user, nullptr);
  if (found != last_frame.sections.end()) use(sheet_of(static_cast<int>(found - last_frame.sections.begin())));
}

void note_text(const Box& box, std::string_view text, Font font, bool cut) {
  if (text.empty() || in_tooltip()) return;
  this_frame.texts.push_back({std::string(text), box, font, cut, ImGui::GetCurrentWindowRead()->ID, popup_layer(),
                              this_frame.pane, this_frame.section});
}

void begin_section(std::string_view title) {
  if (in_tooltip()) return;
  this_frame.section = static_cast<int>(this_frame.sections.size());
  this_frame.sections.push_back({popup_layer() == 0 ? std::string(title) : "", this_frame.pane});
}

TextGroup::TextGroup(bool is_pane) : pane_(this_frame.pane), section_(this_frame.section) {
  if (is_pane) this_frame.pane = ++this_frame.panes;
  begin_section({});
}

TextGroup::~TextGroup() {
  this_frame.pane = pane_;
  this_frame.section = section_;
}

void offer_table(std::string_view name, const std::function<Sheet()>& make) {
  if (popup_layer() > 0) return;
  if (this_frame.section == 0 || this_frame.sections[this_frame.section].offered) begin_section({});
  this_frame.sections[this_frame.section] = {std::string(name), this_frame.pane, true};
  if (!table_user || name != requested_table) return;
  Sheet sheet = make();
  sheet.name = name;
  std::exchange(table_user, nullptr)(sheet);
}

const std::vector<DrawnText>& drawn_texts() { return last_frame.texts; }

std::string text_where(const std::function<bool(const DrawnText&)>& wanted) {
  std::string text;
  for (const std::vector<std::string>& row : rows_where(wanted)) {
    for (const std::string& piece : row) text.append(&piece == row.data() ? "" : "\t").append(piece);
    text.push_back('\n');
  }
  if (!text.empty()) text.pop_back();
  return text;
}

std::vector<std::string> tables_on_show(std::optional<int> pane) {
  std::vector<std::string> names;
  for (int index = 0; index < std::ssize(last_frame.sections); ++index) {
    const Section& section = last_frame.sections[index];
    if (section.title.empty() || pane.value_or(section.pane) != section.pane) continue;
    if (section.offered || sheet_of(index).rows.size() > 1) names.push_back(section.title);
  }
  return names;
}

void request_table(std::string name, std::function<void(const Sheet&)> use) {
  requested_table = std::move(name);
  table_user = std::move(use);
}

}  // namespace cdnasim::gui
