#include "ui/gui/panels/parts.h"

#include <cstring>

#include <fmt/core.h>

#include "model/machine/machine_file.h"
#include "sim/support/installation.h"
#include "ui/gui/state/browse.h"
#include "ui/gui/widgets/copying.h"

namespace cdnasim::gui {
namespace {

void finding_title(const Finding& finding, double launch_us) {
  Box box = reserve(0, line_height());
  const bool estimated = finding.estimate_us > 0 && (finding.cost_us < 0 || finding.what_if.empty());
  if (finding.cost > 0 && !estimated)
    box.cut_right(label(box, counted(finding.cost, "cycle"), {kDim, Font::Small, Align::Right}) + px(8));
  if (const double cost_us = estimated ? finding.estimate_us : finding.cost_us; cost_us > 0) {
    const std::string cost = fmt::format("{} {} · {}", estimated ? "by estimate" : "costs", time_text(cost_us),
                                         fine_percent(share(cost_us, launch_us)));
    box.cut_right(label(box, cost, {kWarning, Font::Strong, Align::Right}) + px(8));
  } else if (finding.cost_us == 0) {
    box.cut_right(label(box, "costs no time beyond the noise", {kDim, Font::Text, Align::Right}) + px(8));
  }
  box.cut_left(label(box, title_of_kind(finding.kind), {kText, Font::Strong}) + px(8));
  label(box, name_of(finding.severity), {color_of(finding.severity), Font::Small});
}

/// The checker's findings begin with two instructions that do not go together. Others list any number that are alike.
bool has_two_places(const Finding& finding) {
  constexpr std::string_view kKinds[] = {"missing_wait", "missing_wait_states", "lds_race",      "global_race",
                                         "stale_read",   "uninitialized_read",  "out_of_bounds", "divergent_barrier"};
  return finding.instructions.size() > 1 && std::ranges::count(kKinds, finding.kind) > 0;
}

void show_places(Workspace& workspace, const Finding& finding) {
  const Run& run = workspace.run();
  for (int place = 0; place < (finding.instructions[0] == finding.instructions[1] ? 1 : 2); ++place) {
    const InstructionIndex index = finding.instructions[place];
    if (instruction_row(place, run, index, run.program().source_of(index), kDim)) {
      workspace.go_to(index);
      workspace.view = View::Code;
    }
  }
}

bool names_launch_option(std::string_view text) {
  constexpr std::string_view kOptions[] = {"--launch", "--register", "--lds", "--grid", "--block", "--arg", "--values"};
  return std::ranges::any_of(kOptions, [&](std::string_view option) { return contains(text, option); });
}

void offer_edit(Workspace& workspace, const Finding& finding) {
  const std::string lines = joined(finding.edit->lines, "\n");
  ImGui::BeginDisabled(!workspace.can_apply(finding));
  if (next_button("Apply the fix", "Edit the assembly and run again. Your file changes only when you save.", true))
    workspace.apply(finding);
  ImGui::EndDisabled();
  if (!lines.empty() && next_button("Copy the code", lines)) copy_text(lines);
}

}  // namespace

void instruction_label(Box box, const Run& run, InstructionIndex index, Font font) {
  const int digits = static_cast<int>(std::to_string(run.program().instructions.back().line).size());
  const Instruction& instruction = run.instruction(index);
  label(box.cut_left(digits * text_width("0", font) + 1), std::to_string(instruction.line),
        {kFaint, font, Align::Right});
  box.cut_left(px(8));
  assembly_label(box, instruction.text, run.timing[index].unit, font);
}

bool instruction_row(int id, const Run& run, InstructionIndex index, std::string_view figure, Color color) {
  Box box;
  const bool clicked = row_button(id, false, box);
  if (ImGui::IsItemHovered()) tooltip([&] { instruction_facts(run, index); });
  box.cut_right(label(box, figure, {color, Font::Text, Align::Right}) + px(8));
  instruction_label(box, run, index);
  return clicked;
}

void instruction_facts(const Run& run, InstructionIndex index) {
  const InstructionStats& stats = run.result.instructions[index];
  const auto each = [&](double total) { return compact(share(total, stats.executions)); };
  paragraph(run.instruction(index).text, kText, Font::Mono);
  paragraph(run.program().where(index), kDim, Font::Small);
  if (stats.executions == 0)
    return paragraph(run.replayed  ? "No traced wave ran it."
                     : run.preview ? "The first workgroup did not run it."
                                   : "It never ran.",
                     kDim);
  fact("Executions", with_commas(stats.executions));
  if (run.measured)
    fact("Measured cycles for each", each(run.measured->run->result.instructions[index].cycles.total()));
  fact(run.measured ? "Predicted cycles for each" : "Cycles for each",
       fmt::format("{}  ({} of all)", each(stats.cycles.total()),
                   fine_percent(share(stats.cycles.total(), run.code.cycles))));
  if (stats.lds_conflict_cycles > 0)
    fact("LDS cycles lost to conflicts", each(stats.lds_conflict_cycles) + " each", kBad);
  if (stats.lds_unaligned_cycles > 0)
    fact("LDS cycles lost to misalignment", each(stats.lds_unaligned_cycles) + " each", kBad);
  if (stats.unknown_addresses > 0) fact("Addresses unknown", counted(stats.unknown_addresses, "time"), kWarning);
  if (stats.lines > 0 && stats.unknown_addresses == 0) fact("Cache lines touched", each(stats.lines) + " each");
  cause_list(stats.cycles, run.timing[index].unit);
}

std::string verdict_text(const TimeChange& change) {
  return change.verdict == TimeVerdict::Same ? "no different from the baseline" : change.text() + " than the baseline";
}

Color color_of(TimeVerdict verdict) {
  return verdict == TimeVerdict::Same ? kDim : verdict == TimeVerdict::Faster ? kGood : kBad;
}

std::string verdict_text(const TimeChange& change, const Run& run) {
  if (!run.is_wrong()) return verdict_text(change);
  return std::string(run.outputs.verdict == OutputCheck::Verdict::Different ? "the outputs differ" : "it has errors") +
         ", so its time is no win";
}

Color verdict_color(const TimeChange& change, const Run& run) {
  if (run.is_wrong()) return kBad;
  const bool unproven = !run.outputs.is_settled() && change.verdict == TimeVerdict::Faster;
  return unproven ? kDim : color_of(change.verdict);
}

Color change_color(const Workspace& workspace, double before, double after) {
  const Run& run = workspace.run();
  const bool counts = verdict_color(workspace.comparison().time, run) != kDim && !run.is_wrong();
  return counts ? change_color(before, after) : kDim;
}

std::string wave_name(const WaveTrace& wave) { return fmt::format("workgroup {}, wave {}", wave.workgroup, wave.wave); }
std::string cu_name(CuId cu) { return fmt::format("XCD {} · CU {}", cu.xcd, cu.cu); }

void offer_examples(Workspace& workspace, const std::string& folder) {
  static std::map<std::string, std::vector<Example>> found;
  if (!found.contains(folder)) found[folder] = find_examples(data_folder() / "kernels" / folder);
  for (int id = 0; const Example& example : found[folder]) {
    card(id++, kBorder, [&] {
      if (button(title_of(example.file), "Open this example")) workspace.open(example.file);
      ImGui::SameLine(px(150));
      paragraph(example.summary.substr(0, example.summary.find(" cdnasim ")), kDim, Font::Small);
    });
  }
}

std::string title_of_kind(std::string kind) {
  std::ranges::replace(kind, '_', ' ');
  for (const auto& [word, capitals] :
       {std::pair("lds", "LDS"), {"mfma", "MFMA"}, {"l1", "L1"}, {"l2", "L2"}, {"cus", "CUs"}}) {
    if (const std::size_t at = kind.find(word); at != std::string::npos) kind.replace(at, std::strlen(word), capitals);
  }
  if (!kind.empty()) kind[0] = static_cast<char>(std::toupper(kind[0]));
  return kind;
}

void finding_card(Workspace& workspace, const Finding& finding, int id) {
  card(id, color_of(finding.severity), [&] {
    finding_title(finding, workspace.run().result.time_us);
    paragraph(finding.message);
    if (!finding.fix.empty()) paragraph(finding.fix, kDim);
    if (has_two_places(finding)) show_places(workspace, finding);
    if (button("Show me", "Go to its place")) workspace.jump_to(finding);
    landmark("show " + finding.kind, last_item());
    if (finding.edit) offer_edit(workspace, finding);
    if (names_launch_option(finding.fix) && next_button("Edit the launch…", "It has a control for that option (L)"))
      workspace.wants_launch_form = true;
    if (finding.what_if.empty() || !workspace.run().job) return;
    if (finding.kind == "lds_bank_conflict") {
      if (next_button("Find a fix", "Search for a padding or swizzle")) {
        workspace.view = View::Lds;
        workspace.wants_layout = true;
      }
    }
    const WhatIf& what_if = what_if_named(finding.what_if);
    if (next_button("What if it were gone?", what_if.description))
      workspace.session.set_values(what_if.settings, "What if: " + what_if.name);
  });
}

const LineDifference* difference_rows(const Comparison& comparison, const Run& a, const Run& b, std::size_t most,
                                      std::optional<Color> color) {
  const LineDifference* clicked = nullptr;
  ImGui::PushID("differences");
  for (std::size_t i = 0; i < std::min(most, comparison.lines.size()); ++i) {
    const LineDifference& line = comparison.lines[i];
    if (std::abs(line.cycles.change()) < 0.5) break;
    const bool removed = line.b == kNoInstruction;
    const std::string note = line.change == LineChange::Same ? "" : std::string(name_of(line.change)) + " · ";
    const std::string figure = fmt::format("{}{} → {}", note, compact(line.cycles.a), compact(line.cycles.b));
    const Color ink = color.value_or(change_color(line.cycles.a, line.cycles.b));
    if (instruction_row(static_cast<int>(i), removed ? a : b, removed ? line.a : line.b, figure, ink) && !removed)
      clicked = &line;
  }
  ImGui::PopID();
  return clicked;
}

}  // namespace cdnasim::gui
