#include "ui/gui/panels/summary_panel.h"

#include <set>

#include <fmt/core.h>

#include "sim/analysis/summary.h"
#include "ui/gui/panels/parts.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kListedHotSpots = 6;

struct Figure {
  std::string title, value, note;
  double number = 0;  // Lower is better.
};

std::string_view resource_name(std::string_view resource) {
  static const std::map<std::string_view, std::string_view> kNames{{"mfma", "Matrix units"},
                                                                   {"valu", "Vector ALUs"},
                                                                   {"lds", "LDS"},
                                                                   {"l1", "L1"},
                                                                   {"l2", "L2"},
                                                                   {"hbm", "HBM"},
                                                                   {"llc", "Infinity Cache"},
                                                                   {"vgprs", "VGPRs"},
                                                                   {"sgprs", "SGPRs"},
                                                                   {"wave_slots", "wave slots"}};
  const auto found = kNames.find(resource);
  return found != kNames.end() ? found->second : resource;
}

Figure lds_figure(const Run& run) {
  double lost = 0, busy = 0, unknown = 0;
  for (const BankRow& row : run.lds.rows()) {
    const InstructionStats& stats = run.result.instructions[row.instruction];
    lost += stats.lds_conflict_cycles + stats.lds_unaligned_cycles;
    busy += stats.busy_cycles;
    unknown += row.banks == 0 || stats.unknown_addresses > 0;
  }
  if (run.lds.rows().empty()) return {"LDS conflicts", "none", "LDS is not used"};
  if (unknown > 0 && lost == 0) return {"LDS conflicts", "unknown", "addresses are not known"};
  if (lost == 0) return {"LDS conflicts", "none", "no LDS cycle is lost"};
  return {"LDS conflicts", percent(share(lost, busy)), "of LDS cycles are lost", share(lost, busy)};
}

std::vector<Figure> figures_of(const Run& run) {
  const Result& result = run.result;
  const Occupancy& occupancy = result.occupancy;
  const HitCounts l2 = summed_over_xcds(result).l2;
  std::vector<Figure> figures{
      {run.preview      ? "Time of the first workgroup"
       : result.sampled ? "Time, extrapolated"
                        : "Time",
       time_text(result.time_us), fmt::format("{} at {:.0f} MHz", counted(result.cycles, "cycle"), result.clock_mhz),
       result.time_us},
      {"Occupancy", counted(occupancy.waves_per_simd, "wave"),
       fmt::format("per SIMD, limited by {}", resource_name(occupancy.limit)), -1.0 * occupancy.waves_per_simd},
      lds_figure(run),
      {"L2 hit rate", l2.requests() > 0 ? percent(l2.hit_rate()) : "–",
       byte_size(result.hbm_read_bytes) + " read from HBM", -l2.hit_rate()}};
  if (run.measured) {  // A thread trace holds neither a kernel's resources nor the rest of its launch.
    figures[0].title = "Predicted time of the traced waves";
    figures[1] = {"Prediction against trace", change_text(1, 1 + run.measured->error), "in the mean wave's lifetime",
                  std::abs(run.measured->error)};
    figures.pop_back();
  }
  if (!result.loops.empty()) {
    const Loop& loop = result.loops.front();
    const std::string mfma =
        loop.mfma_efficiency > 0 ? fmt::format(", MFMA {} busy", percent(loop.mfma_efficiency)) : "";
    figures.push_back({"Hottest loop", with_commas(std::llround(loop.cycles_per_iteration)), "cycles a turn" + mfma,
                       loop.cycles_per_iteration});
  }
  return figures;
}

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

void draw_figure(Box box, const Figure& figure, const Figure* before) {
  fill(box, kSurface, px(6));
  box = box.inset(px(14), px(9));
  label(box.cut_top(px(16)), figure.title, {kDim, Font::Small});
  label(box.cut_bottom(px(16)), figure.note, {kDim, Font::Small});
  box.cut_left(label(box, figure.value, {kText, Font::Large}) + px(10));
  if (before != nullptr && before->value != figure.value) {
    label(box, "was " + before->value, {change_color(before->number, figure.number), Font::Strong});
  }
}

}  // namespace

void SummaryPanel::draw() {
  draw_figures();
  divide(
      "summary", Axis::SideBySide, 0.58F, [&] { pane("findings", [&] { draw_findings(); }); },
      [&] {
        pane("breakdown", [&] {
          draw_breakdown();
          draw_hot_spots();
        });
      });
}

void SummaryPanel::draw_figures() const {
  const std::vector<Figure> figures = figures_of(run());
  const auto before = workspace().baseline() != nullptr ? figures_of(*workspace().baseline()) : std::vector<Figure>{};
  const Box strip = reserve(0, px(86)).inset(-px(4), 0);
  for (int i = 0; i < std::ssize(figures); ++i) {
    const Box box = strip.column(i, static_cast<int>(figures.size())).inset(px(4), 0);
    draw_figure(box, figures[i], i < std::ssize(before) ? &before[i] : nullptr);
  }
}

void SummaryPanel::draw_findings() const {
  heading("What limits it");
  paragraph(result().limiter);
  gap();
  draw_comparison();
  heading("Findings", run().job ? "ranked by the cycles that a what-if run says they cost" : "");
  if (run().findings.empty()) paragraph("Nothing stands out.", kDim);
  std::map<std::string_view, int> advised;
  std::vector<int> folded;
  for (int id = 0; id < std::ssize(run().findings); ++id) {
    const Finding& finding = run().findings[id];
    const bool repeats = finding.severity == Severity::Advice && ++advised[finding.kind] > 1;
    repeats ? folded.push_back(id) : finding_card(workspace(), finding, id);
  }
  if (!folded.empty() &&
      ImGui::TreeNodeEx("more", ImGuiTreeNodeFlags_NoTreePushOnOpen, "%zu more of the same kinds", folded.size())) {
    for (const int id : folded) finding_card(workspace(), run().findings[id], id);
  }
  gap();
  heading("What this rests on");
  for (const std::string& assumption : result().assumptions) paragraph(assumption, kDim, Font::Small);
  paragraph(run().check_coverage, kDim, Font::Small);
}

void SummaryPanel::draw_comparison() const {
  const Run* baseline = workspace().baseline();
  if (baseline == nullptr) return;
  const Comparison& comparison = workspace().comparison();
  const double before = baseline->result.time_us, after = result().time_us;
  card(change_color(before, after), [&] {
    const std::string verdict =
        std::abs(after - before) <= before * 0.001
            ? "As fast as the baseline"
            : fmt::format("{} {} time than the baseline", fine_percent(std::abs(share(after, before) - 1)),
                          after < before ? "less" : "more");
    heading(verdict, fmt::format("{} on {}", baseline->title, baseline->result.gpu));
    list_findings_only_in(*baseline, run(), "Gone", kGood);
    list_findings_only_in(run(), *baseline, "New", kBad);
    paragraph(fmt::format("The mean wave lives {} cycles; it was {}. What changed most, in cycles for each wave:",
                          with_commas(std::llround(comparison.wave_cycles.b)),
                          with_commas(std::llround(comparison.wave_cycles.a))),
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
  if (run().measured) return;
  heading("How busy each resource is", "share of the launch");
  for (const Utilization& use : result().utilization) {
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
  if (run().measured) return;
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
