#include "ui/gui/panels/summary_panel.h"

#include <set>

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/state/conditions.h"
#include "ui/gui/state/figures.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kListedHotSpots = 6;
constexpr std::size_t kListedRows = 7;

/// The errors and warnings of `run` of a kind that `other` has none of.
void list_findings_only_in(const Run& run, const Run& other, std::string_view prefix, Color color) {
  std::set<std::string_view> kinds;
  for (const Finding& finding : other.findings) kinds.insert(finding.kind);
  for (const Finding& finding : run.findings) {
    const bool comparable =
        finding.severity == Severity::Warning || (finding.severity == Severity::Error && other.reviewed);
    if (comparable && kinds.insert(finding.kind).second)
      paragraph(fmt::format("{}: {}", prefix, finding.message), color);
  }
}

void draw_figure(const Workspace& workspace, Box box, const Figure& figure, const Figure* before) {
  fill(box, kSurface, px(6));
  box = box.inset(px(14), px(9));
  label(box.cut_top(px(16)), figure.title, {kDim, Font::Small});
  label(box.cut_bottom(px(16)), figure.note, {kDim, Font::Small});
  box.cut_left(label(box, figure.value, {kText, Font::Large}) + px(10));
  if (before != nullptr && before->value != figure.value) {
    const Color color = figure.noisy || workspace.run().is_wrong()
                            ? change_color(workspace, before->number, figure.number)
                            : change_color(before->number, figure.number);
    label(box, "was " + before->value, {color, Font::Strong});
  }
}

}  // namespace

void SummaryPanel::draw() {
  draw_figures();
  const int page = choose_page("summary", {"Findings", "Roofline and memory", "Lines, loop and loads"});
  if (page == 1) return draw_charts();
  if (page == 2) return draw_lines();
  const Draw breakdown = in_pane("breakdown", [&] {
    draw_breakdown();
    draw_hot_spots();
  });
  divide("summary", Axis::SideBySide, 0.58F, in_pane("findings", [&] { draw_findings(); }), breakdown);
}

void SummaryPanel::draw_charts() {
  if (result().levels.empty())
    return empty_state(
        "No rates",
        "A trace holds only part of its launch, and one saved by an older release has no rates. Open its launch file.");
  const auto room_for = [](float below, const Draw& picture) {
    const float height = std::max(ImGui::GetContentRegionAvail().y - px(below), px(364));
    pane("picture", picture, {0, height});
  };
  const Draw left = in_pane("roofline", [&] {
    heading("Roofline", "a point for each level; one near its own slope is limited by that level");
    room_for(210, [&] {
      if (!roofline_.draw(workspace(), 0)) paragraph("The kernel does no floating-point or matrix arithmetic.", kDim);
    });
    rates_.draw(workspace(), kListedRows);
  });
  const Draw right = in_pane("memory chart", [&] {
    heading("Memory chart", "a link is the thicker the fuller it is");
    room_for(210, [&] { memory_chart_.draw(workspace(), 0); });
    buffers_.draw(workspace(), kListedRows);
  });
  divide("charts", Axis::SideBySide, 0.48F, left, right);
}

void SummaryPanel::draw_lines() {
  const Draw loop = in_pane("loop", [&] {
    loop_.draw(workspace(), kListedRows);
    if (result().barriers.empty() && result().traffic.empty()) draw_hot_spots();
  });
  divide("lines", Axis::SideBySide, 0.48F, in_pane("sources", [&] { sources_.draw(workspace(), 2 * kListedRows); }),
         loop);
}

void SummaryPanel::draw_figures() const {
  const std::vector<Figure> figures = figures_of(run());
  const auto before = workspace().baseline() != nullptr ? figures_of(*workspace().baseline()) : std::vector<Figure>{};
  const Box strip = reserve(0, px(86)).inset(-px(4), 0);
  for (int i = 0; i < std::ssize(figures); ++i) {
    const Box box = strip.column(i, static_cast<int>(figures.size())).inset(px(4), 0);
    const auto earlier = std::ranges::find(before, figures[i].kind, &Figure::kind);
    draw_figure(workspace(), box, figures[i], earlier != before.end() ? &*earlier : nullptr);
  }
}

void SummaryPanel::draw_findings() {
  heading("What limits it");
  paragraph(result().limiter);
  if (const std::string note = coverage_note(run()); !note.empty()) paragraph(note, kDim, Font::Small);
  gap();
  draw_comparison();
  heading("Findings", "ranked by the time that they cost");
  if (run().findings.empty()) paragraph("Nothing stands out.", kDim);
  std::map<std::string_view, int> advised;
  std::vector<int> folded;
  for (int id = 0; id < std::ssize(run().findings); ++id) {
    const Finding& finding = run().findings[id];
    const bool repeats = finding.severity == Severity::Advice && ++advised[finding.kind] > 1;
    repeats ? folded.push_back(id) : finding_card(workspace(), finding, id);
  }
  if (!folded.empty() && disclosure(fmt::format("{} more of the same kinds", folded.size()))) {
    for (const int id : folded) finding_card(workspace(), run().findings[id], id);
  }
  gap();
  if (!run().replayed) time_.draw(workspace(), 5);
  heading("What this rests on");
  for (const std::string& assumption : result().assumptions) paragraph(assumption, kDim, Font::Small);
  if (!run().schedule) paragraph(run().reviewed ? run().check_coverage : "Not checked for races.", kDim, Font::Small);
}

void SummaryPanel::draw_comparison() const {
  const Run* baseline = workspace().baseline();
  if (baseline == nullptr) return;
  const Comparison& comparison = workspace().comparison();
  const TimeChange& change = workspace().comparison().time;
  card(-1, verdict_color(change, run()), [&] {
    std::string verdict = verdict_text(change, run());
    verdict[0] = static_cast<char>(std::toupper(verdict[0]));
    heading(verdict, change.noise > 0 ? "the noise is " + fine_percent(change.noise) : "");
    paragraph("The baseline is " + described(*baseline) + ".", kDim, Font::Small);
    for (const auto& [name, side] : {std::pair("Baseline", &baseline->result), {"Now", &result()}})
      fact(name, time_text(launch_time(*side)));
    list_findings_only_in(*baseline, run(), "Gone", kGood);
    list_findings_only_in(run(), *baseline, "New", kBad);
    if (change.verdict == TimeVerdict::Same || run().is_wrong()) return;  // There is nothing to explain.
    paragraph(fmt::format("The mean wave lives {} cycles; it was {}. What changed most, in cycles for each wave:",
                          rounded(comparison.wave_cycles.b), rounded(comparison.wave_cycles.a)),
              kDim);
    for (const auto& [cause, cycles] :
         std::span(comparison.causes).first(std::min<std::size_t>(3, comparison.causes.size()))) {
      if (std::abs(cycles.change()) < 0.5) break;
      fact(describe(cause), fmt::format("{} → {}", compact(cycles.a), compact(cycles.b)),
           change_color(cycles.a, cycles.b));
    }
    ImGui::Separator();
    if (const LineDifference* line = difference_rows(comparison, *baseline, run(), 3)) workspace().jump_to(line->b);
  });
  gap();
}

void SummaryPanel::draw_breakdown() const {
  heading("Where a wave's cycles go",
          counted(std::llround(run().per_wave(result().wave_cycles.total())), "cycle") + " on average");
  const Run* baseline = workspace().baseline();
  const auto lifetime = [](const Run& of) { return of.per_wave(of.result.wave_cycles.total()); };
  for (const Run* shown : {&run(), baseline}) {
    if (shown == nullptr) continue;
    Box box = reserve(0, px(20));
    if (baseline != nullptr) label(box.cut_left(px(62)), shown == baseline ? "baseline" : "now", {kDim, Font::Small});
    const double longest = std::max(lifetime(run()), baseline != nullptr ? lifetime(*baseline) : 0);
    const Cycle total = shown->result.wave_cycles.total();
    Mix mix = shown->code.mix;
    mix.of(Activity::OtherStall) += static_cast<float>(total - shown->code.cycles);  // Before the first instruction.
    stacked_bar(box, mix, total * share(longest, lifetime(*shown)));
  }
  wave_legend();
  gap(2);
  cause_list(result().wave_cycles, Unit::Salu);
  gap();
  if (run().replayed) return;
  heading("How busy each resource is", "share of the launch");
  const bool knows_traffic = why_no_traffic(run()).empty();
  for (const Utilization& use : result().utilization) {
    if (!knows_traffic && (use.resource == "l2" || use.resource == "llc" || use.resource == "hbm")) {
      fact(resource_name(use.resource), "unknown");
      continue;
    }
    Box box = reserve(0, px(16));
    label(box.cut_right(px(48)), fine_percent(use.busy), {kText, Font::Text, Align::Right});
    meter(box.cut_right(box.width * 0.35F).inset(0, px(3)), use.busy, kAccent);
    label(box, resource_name(use.resource), {kDim});
  }
  gap();
}

void SummaryPanel::draw_hot_spots() const {
  heading("Hottest instructions", "share of all wave cycles");
  for (std::size_t i = 0; i < std::min(kListedHotSpots, run().code.hottest.size()); ++i) {
    const InstructionIndex index = run().code.hottest[i];
    const double part = share(result().instructions[index].cycles.total(), run().code.cycles);
    if (instruction_row(static_cast<int>(i), run(), index, fine_percent(part))) workspace().jump_to(index);
  }
  gap();
  if (run().replayed) return;
  heading("Launch");
  const WorkgroupResources& resources = result().resources;
  fact("Workgroups", fmt::format("{} of {}", with_commas(result().workgroups), counted(resources.waves, "wave")));
  fact("Cycles of a workgroup",
       fmt::format("{} to {}, median {}", with_commas(result().workgroup_cycles.min),
                   with_commas(result().workgroup_cycles.max), with_commas(result().workgroup_cycles.median)));
  fact("Resources",
       fmt::format("{} VGPRs, {} SGPRs, {} LDS", resources.vgprs, resources.sgprs, byte_size(resources.lds_bytes)));
  paragraph(result().occupancy.next_step, kDim, Font::Small);
}

}  // namespace cdnasim::gui
