#include "ui/gui/panels/source_view.h"

#include "ui/gui/widgets/transcript.h"

namespace cdnasim::gui {
namespace {

constexpr float kNumberRoom = 28, kShareRoom = 44, kBarRoom = 40;

std::string without_tabs(std::string_view text) {
  std::string spaced;
  for (const char letter : text) spaced.append(letter == '\t' ? 4 : 1, letter == '\t' ? ' ' : letter);
  return spaced;
}

Sheet source_sheet(const Run& run, const SourceProfile& source) {
  Sheet sheet{.rows = {{"Line", "Text", "Runs (all waves)", "Share (of all cycles)", "Conflict (cycles)"}}};
  for (const SourceLine& line : source.lines) {
    sheet.rows.push_back({std::to_string(sheet.rows.size()), std::string(line.text), exact(line.executions),
                          exact(share(line.cycles, run.code.cycles)), exact(line.conflict_cycles)});
  }
  return sheet;
}

}  // namespace

void SourceView::draw() {
  const SourceLocation where =
      selection().instruction == kNoInstruction ? SourceLocation{} : run().instruction(selection().instruction).source;
  const std::vector<SourceProfile>& sources = run().code.sources;
  const bool found = where.file >= 0 && where.file < std::ssize(sources) && !sources[where.file].lines.empty();
  const int file = found ? where.file : run().code.main_source, selected = found ? where.line : 0;
  const SourceProfile& source = sources[file];
  heading(title_of(run().program().source_files[file].path),
          fine_percent(share(source.cycles, run().code.cycles)) +
              (run().measured ? " of all predicted cycles" : " of all wave cycles"));
  offer_table("Source", [&] { return source_sheet(run(), source); });
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(8), 0});
  if (ImGui::BeginChild("lines", {}, false, ImGuiWindowFlags_AlwaysVerticalScrollbar)) {
    const float room = ImGui::GetContentRegionAvail().x;
    const bool has_bars = room > px(340);
    const float width = room - px(kNumberRoom) - px(kShareRoom) - px(has_bars ? kBarRoom : 8);
    if (const std::tuple wanted{run().id, file, width}; std::exchange(wrapped_for_, wanted) != wanted)
      wrap(source, width);
    visible_rows(rows_.size(), line_height(),
                 [&](int row) { draw_row(source, row, rows_[row].number == selected, has_bars); });
    if (const std::tuple wanted{run().id, file, selected, width};
        selected > 0 && std::exchange(revealed_, wanted) != wanted)
      scroll_to_row(std::ranges::lower_bound(rows_, selected, {}, &Row::number) - rows_.begin(), line_height());
    keep_scroll("source scroll");
  }
  ImGui::EndChild();
  ImGui::PopStyleVar();
}

void SourceView::wrap(const SourceProfile& source, float width) {
  const auto letters = static_cast<std::size_t>(std::max(width / text_width("0", Font::SmallMono), 12.0F));
  rows_.clear();
  for (int number = 1; number <= std::ssize(source.lines); ++number) {
    const std::string text = without_tabs(source.lines[number - 1].text);
    const std::size_t indent = std::min(text.find_first_not_of(' '), letters / 4);
    const float room = static_cast<float>(letters - indent - 2) * text_width("0", Font::SmallMono);
    if (text.size() <= letters) {
      rows_.push_back({number, false, text});
      continue;
    }
    for (bool continues = false; const std::string_view part : wrapped_rows(trim(text), room, Font::SmallMono)) {
      rows_.push_back({number, continues, std::string(indent + (continues ? 2 : 0), ' ').append(part)});
      continues = true;
    }
  }
}

void SourceView::draw_row(const SourceProfile& source, int row, bool selected, bool has_bars) const {
  const auto& [number, continues, text] = rows_[row];
  const SourceLine& line = source.lines[number - 1];
  Box box;
  if (row_button(row, selected, box, line_height())) workspace().go_to(line.hottest);
  if (ImGui::IsItemHovered() && line.executions > 0) {
    tooltip([&] {
      fact("Executions", with_commas(line.executions));
      fact("Cycles for each wave", compact(run().per_wave(line.cycles)));
      if (line.conflict_cycles > 0) fact("LDS cycles lost to conflicts", with_commas(line.conflict_cycles), kBad);
    });
  }
  if (line.conflict_cycles > 0 && !selected) fill(box, faded(kBad, 0.16F));
  const Box number_box = box.cut_left(px(kNumberRoom)), share_box = box.cut_left(px(kShareRoom));
  const Box bar = box.cut_left(px(has_bars ? kBarRoom : 8)).inset(px(5), px(4));
  label(box, text, {line.executions > 0 ? kText : kDim, Font::SmallMono});
  if (continues) return;
  label(number_box, std::to_string(number), {line.conflict_cycles > 0 ? kBad : kFaint, Font::SmallMono, Align::Right});
  if (line.cycles > 0)
    label(share_box, fine_percent(share(line.cycles, run().code.cycles)), {kDim, Font::Small, Align::Right});
  if (has_bars) stacked_bar(bar, line.mix, static_cast<double>(source.hottest_line_cycles));
}

}  // namespace cdnasim::gui
