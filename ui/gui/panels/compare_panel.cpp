#include "ui/gui/panels/compare_panel.h"

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "ui/gui/logic/listing_diff.h"
#include "ui/gui/panels/counter_table.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/state/conditions.h"
#include "ui/gui/state/figures.h"
#include "ui/gui/widgets/data_table.h"
#include "ui/gui/widgets/keys.h"

namespace cdnasim::gui {
namespace {

enum DiffPage : int { ChangesPage, WholePage, CountersPage };

constexpr int kRowsToFill = 40;

constexpr DataColumn kDiffColumns[] = {
    {"Was", 42, Align::Right, "Its line in the baseline"},
    {"Line", 42, Align::Right, "Its line now"},
    {"", 24, Align::Center, "+ added, − removed, ↕ moved. An edited instruction has both − and +."},
    {"Instruction"},
    {"Source", 130},
    {"Baseline", 62, Align::Right, "Cycles of the mean wave"},
    {"Now", 54, Align::Right, "Cycles of the mean wave"},
    {"Change", 58, Align::Right, "Cycles of the mean wave"},
};

// In the order of LineChange.
constexpr std::string_view kChangeMarks[] = {"", "+", "↕", "−", "+"};
constexpr Color kChangeColors[] = {0, kGood, kAccent, kBad, kGood};

DataCell code_cell(std::string text, Color color) {
  return {.text = std::move(text), .color = color, .font = Font::SmallMono};
}

DataCell line_cell(const Run& run, InstructionIndex index) {
  return code_cell(index == kNoInstruction ? "" : std::to_string(run.instruction(index).line), kFaint);
}

DataCell cycles_cell(const Run& run, InstructionIndex index) {
  if (index == kNoInstruction) return {};
  const double cycles = per_wave(run.result, run.result.instructions[index].cycles.total());
  return {compact(cycles), kDim, cycles, Font::Small};
}

bool named_row(int id, bool selected, std::string_view name, std::string_view figure, Color color = kText) {
  Box box;
  const bool pressed = row_button(id, selected, box);
  landmark("baseline " + std::string(name), box);
  box.cut_right(label(box, figure, {color, Font::Text, Align::Right}) + px(8));
  label(box, name);
  return pressed;
}

}  // namespace

void ComparePanel::draw() {
  const bool compares = workspace().chosen_baseline() != nullptr;
  if (compares) prepare();
  const Draw left = in_pane("baselines", [&] {
    draw_baselines();
    compares ? draw_verdict() : draw_candidates();
  });
  divide("compare", Axis::SideBySide, 0.3F, left, in_pane("differences", [&] {
           if (compares) return draw_differences();
           heading("Counters of this result", "with a baseline, this shows both, and a diff of the listings");
           draw_counters(run(), nullptr);
         }));
}

void ComparePanel::draw_baselines() {
  heading("Baselines");
  const Run* chosen = workspace().chosen_baseline();
  const std::uint64_t in_force =
      session().baseline() && session().baseline()->variant ? session().baseline()->variant->id : 0;
  const std::vector<KeptBaseline> kept = workspace().baselines.all();
  for (int id = 0; const KeptBaseline& one : kept) {
    if (one.name.empty()) continue;
    const std::string figure = one.run             ? time_text(one.run->result.time_us)
                               : one.error.empty() ? "not run yet"
                                                   : "failed";
    if (named_row(id++, one.variant.id == in_force, one.name, figure, one.error.empty() ? kText : kBad))
      workspace().use_baseline(one.variant.id);
    hint(one.run ? described(*one.run) : one.error);
  }
  const KeptBaseline* own = workspace().baselines.find(in_force);
  if (chosen != nullptr && own == nullptr) {
    if (named_row(-1, true, workspace().name_of_baseline(*chosen), "click to keep", kDim))
      workspace().keep_baseline(session().baseline());
  }
  if (chosen == nullptr && kept.empty()) paragraph("None is kept yet.", kDim);
  if (own != nullptr) draw_kept(KeptBaseline(*own));
  ImGui::BeginDisabled(run().preview);
  if (button("Keep this result", "As a baseline, which stays whatever you change or open (B)"))
    workspace().keep_baseline(workspace().shared_run());
  ImGui::EndDisabled();
  if (next_button("Compare with…", "Open another kernel, launch or trace as the baseline"))
    workspace().wanted_file = FilePurpose::Baseline;
  if (chosen != nullptr && next_button("None", "Stop comparing")) workspace().use_baseline(0);
  const auto failed = std::ranges::find_if(kept, [](const KeptBaseline& one) { return !one.error.empty(); });
  if (failed != kept.end() && next_button("Remove the failed one")) workspace().baselines.remove(failed->variant.id);
  gap();
}

void ComparePanel::draw_kept(const KeptBaseline& kept) {
  if (std::exchange(renamed_, kept.variant.id) != kept.variant.id) new_name_.clear();
  const float width = ImGui::GetContentRegionAvail().x - button_width("Remove") - px(8);
  if (text_field("baseline name", new_name_, "a new name, then Enter", std::max(width, px(40)), true))
    workspace().baselines.rename(kept.variant.id, std::exchange(new_name_, {}));
  ImGui::SameLine();
  if (!button("Remove", "Forget this baseline")) return;
  workspace().baselines.remove(kept.variant.id);
  workspace().use_baseline(0);
}

void ComparePanel::draw_candidates() {
  paragraph(
      "Any two kernels, launches or traces can be compared. Keep this result and then change or open something, "
      "or take a baseline from below.",
      kDim);
  const std::vector<Session::Step>& steps = session().steps();
  if (steps.size() > 1) heading("Earlier results");
  for (int index = 0; index < std::ssize(steps); ++index) {
    const auto& made = steps[index].run;
    if (index == session().position() || !made || made->preview) continue;
    if (named_row(index, false, workspace().name_of_baseline(*made), time_text(made->result.time_us)))
      workspace().keep_baseline(made);
  }
  const std::filesystem::path& input = session().variant().source->request.input;
  if (std::exchange(listed_input_, input) != input) neighbours_ = find_neighbours(input);
  if (!neighbours_.empty()) heading("In the same folder");
  ImGui::PushID("neighbours");
  for (int id = 0; const Example& other : neighbours_) {
    if (named_row(id++, false, title_of(other.file), "")) workspace().open_baseline(other.file);
    hint(other.summary);
  }
  ImGui::PopID();
}

bool ComparePanel::has_measurement() const {
  const Run& baseline = *workspace().chosen_baseline();
  return (baseline.measured || run().measured) && baseline.program().file != run().program().file;
}

void ComparePanel::prepare() {
  const bool measured = has_measurement() && workspace().page("compare predictions") == 0;
  const auto side = [&](const Run& of) { return measured && of.measured ? of.measured->run.get() : &of; };
  const Run& baseline = *workspace().chosen_baseline();
  before_ = side(baseline);
  after_ = side(run());
  const std::pair wanted{before_->id, after_->id};
  if (std::exchange(prepared_for_, wanted) == wanted) return;
  comparison_ = compare(before_->result, after_->result);
  by_wave_ = baseline.replayed != run().replayed || time_basis(before_->result, after_->result) > TimeBasis::Cycles;
  if (by_wave_ && time_basis(before_->result, after_->result) == TimeBasis::Time) {
    const auto life = [](const Result& of) { return NoisyTime{mean_wave_cycles(of) / of.clock_mhz, of.noise}; };
    comparison_.time = time_change(life(before_->result), life(after_->result));
  }
  all_rows_ = listing_diff(before_->program(), after_->program());
  const auto changes = std::ssize(all_rows_) - std::ranges::count(all_rows_, LineChange::Same, &LineMatch::change);
  changed_rows_ = changes_only(all_rows_, static_cast<int>(std::max<std::int64_t>(kRowsToFill / (2 * changes + 1), 3)));
}

void ComparePanel::draw_verdict() {
  if (workspace().chosen_baseline() == nullptr) return;
  if (run().preview) return paragraph("The verdict follows when the whole launch has run.", kDim);
  if (has_measurement()) choose_page("compare predictions", {"As measured", "As predicted"});
  const TimeChange& change = comparison_.time;
  card(0, verdict_color(change, run()), [&] {
    paragraph(title_of_kind(verdict_text(change, run())), verdict_color(change, run()), Font::Strong);
    if (by_wave_)
      paragraph("By the life of the mean wave, since a trace covers only part of its launch.", kDim, Font::Small);
    for (const auto& [name, side] : {std::pair("Baseline", before_), {"Now", after_}}) {
      const Result& of = side->result;
      const std::string time = has_time(of) ? time_text(of.time_us) : counted(of.cycles, "cycle");
      fact(std::string(name) + (is_from_hardware(of) ? ", measured" : ""),
           by_wave_ ? rounded(mean_wave_cycles(of)) + " cycles a wave" : time);
    }
    if (change.noise > 0) fact("Noise", fine_percent(change.noise));
    paragraph("The baseline is " + described(*workspace().chosen_baseline()) + ".", kDim, Font::Small);
    if (!run().outputs.text.empty()) paragraph(run().outputs.text, run().is_wrong() ? kBad : kDim, Font::Small);
  });
  heading("By cause", "cycles of the mean wave");
  const bool counts = change.verdict != TimeVerdict::Same && !run().is_wrong();
  for (const auto& [cause, cycles] : comparison_.causes) {
    if (std::max(cycles.a, cycles.b) < 0.5) continue;
    fact(describe(cause), fmt::format("{} → {}", compact(cycles.a), compact(cycles.b)),
         counts ? change_color(cycles.a, cycles.b) : kDim);
  }
}

void ComparePanel::draw_differences() {
  const int page = choose_page("compare", {"Changes", "Whole listing", "Counters"});
  if (page == CountersPage) return draw_counters(*after_, before_);
  std::vector<std::string> counts;
  const auto count_of = [&](LineChange change) {
    return std::ranges::count(changed_rows_, change, &LineMatch::change);
  };
  for (const LineChange change : {LineChange::Edited, LineChange::Moved, LineChange::Removed, LineChange::Added}) {
    if (const auto count = count_of(change) - (change == LineChange::Removed ? count_of(LineChange::Edited) : 0))
      counts.push_back(fmt::format("{} {}", with_commas(count), name_of(change)));
  }
  ImGui::SameLine();
  caption(counts.empty() ? "the instructions are the same" : joined(counts));
  const bool whole = page == WholePage || changed_rows_.empty();
  const std::vector<LineMatch>& rows = whole ? all_rows_ : changed_rows_;
  if (const int direction = pressed(Key::Row)) {
    auto at = std::ranges::find(rows, selection().instruction, &LineMatch::b) - rows.begin();
    at = at == std::ssize(rows) ? 0 : at + direction;
    while (at >= 0 && at < std::ssize(rows) && rows[at].b == kNoInstruction) at += direction;
    if (at >= 0 && at < std::ssize(rows)) workspace().select(rows[at].b);
  }
  const std::tuple wanted{run().id + before_->id, selection().instruction, page};
  draw_listings(rows, std::exchange(revealed_, wanted) != wanted);
}

void ComparePanel::draw_listings(const std::vector<LineMatch>& rows, bool reveals) {
  const bool counts = comparison_.time.verdict != TimeVerdict::Same && !run().is_wrong() && !run().preview;
  DataTable table{.name = "Listings", .columns = kDiffColumns, .rows = rows.size(), .sorts = false};
  table.cells = [&](std::size_t row) {
    const LineMatch& match = rows[row];
    const int kind = static_cast<int>(match.change);
    const auto [run_of, index] = match.b != kNoInstruction ? std::pair(after_, match.b) : std::pair(before_, match.a);
    const bool is_replaced = row + 1 < rows.size() && match.b == kNoInstruction && rows[row + 1].a == match.a;
    const DataCell before = cycles_cell(*before_, is_replaced ? kNoInstruction : match.a),
                   after = cycles_cell(*after_, match.b);
    const double change = after.number.value_or(0) - before.number.value_or(0);
    return std::vector<DataCell>{line_cell(*before_, match.a),
                                 line_cell(*after_, match.b),
                                 code_cell(std::string(kChangeMarks[kind]), kChangeColors[kind]),
                                 code_cell(run_of->instruction(index).text, kind == 0 ? kDim : kText),
                                 {.text = run_of->program().source_of(index), .color = kFaint, .font = Font::Small},
                                 before,
                                 after,
                                 {std::abs(change) < 0.5 ? "" : signed_text(change),
                                  counts ? change_color(0, change) : kDim, change, Font::Small}};
  };
  table.is_selected = [&](std::size_t row) { return rows[row].b == selection().instruction; };
  table.decorate = [&](std::size_t row, const Box& line) {
    const LineMatch& match = rows[row];
    if (match.change != LineChange::Same) fill(line, faded(kChangeColors[static_cast<int>(match.change)], 0.12F));
    const bool skips = row > 0 && match.change == LineChange::Same && rows[row - 1].change == LineChange::Same &&
                       match.b != rows[row - 1].b + 1;
    if (skips) fill({line.x, line.y, line.width, px(1)}, kBorder);
  };
  const auto selected = std::ranges::find(rows, selection().instruction, &LineMatch::b);
  if (reveals && selected != rows.end()) table.revealed = selected - rows.begin();
  if (const auto clicked = draw_table(table)) workspace().select(rows[*clicked].b);
}

}  // namespace cdnasim::gui
