#include "ui/gui/panels/layout_panel.h"

#include <fmt/core.h>

#include "ui/gui/panels/parts.h"
#include "ui/gui/state/figures.h"

namespace cdnasim::gui {
namespace {

std::string family_of(const AddressMap& map) {
  return map.terms.empty() ? "padding" : map.paddings.empty() ? "swizzle" : "padded swizzle";
}

/// A single padding needs no formula: the array is declared with longer rows.
std::string declaration_text(const AddressMap& map) {
  if (map.paddings.size() != 1 || !map.terms.empty()) return {};
  const auto [period, bytes] = map.paddings.front();
  const std::uint32_t element = period % 4 == 0 && bytes % 4 == 0 ? 4 : period % 2 == 0 && bytes % 2 == 0 ? 2 : 1;
  return fmt::format("If a row is {} bytes, declare it {} longer: with {}-byte elements, [{}] becomes [{}].", period,
                     bytes, element, period / element, (period + bytes) / element);
}

void draw_effects(const LayoutProposal& proposal, const LayoutAdvice& advice) {
  const LayoutProposal::OnGpu& gpu = proposal.gpus.front();
  const LayoutAdvice::Gpu& now = advice.gpus.front();
  fact("Conflict cycles",
       fmt::format("{} → {}", with_commas(proposal.conflict_cycles_now), with_commas(proposal.conflict_cycles)),
       proposal.conflict_cycles == 0 ? kGood : kText);
  const int waves = gpu.waves_per_simd.value_or(0), waves_now = now.waves_per_simd.value_or(0);
  fact("LDS, and waves per SIMD",
       fmt::format("{} → {} bytes, {} → {}", with_commas(advice.lds_bytes), with_commas(proposal.lds_bytes), waves_now,
                   waves),
       waves < waves_now ? kWarning : kText);
  if (!now.time || !gpu.time) return;
  const TimeChange change = time_change(*now.time, *gpu.time);
  paragraph(fmt::format("At {}, the launch is {}.", time_text(gpu.time->time_us), change.text()),
            color_of(change.verdict), Font::Strong);
}

}  // namespace

void LayoutPanel::draw() {
  const Variant& variant = session().variant();
  if (run().code.conflicts.empty() && !variant.remap)
    return paragraph("No conflict is known, so there is nothing to fix.", kDim);
  if (!run().job) return paragraph("The search runs the kernel: open its launch file in place of the trace.", kDim);
  if (!run().preview || variant.remap) {
    const RunOptions options = options_for(*variant.source, session().options());
    advice_.want({variant.source, variant.listing, variant.schedule, variant.settings},
                 [shown = workspace().shared_run(), options](const Worker::Context& context) {
                   context.stage("Searching for a layout");
                   Job job = *shown->job;
                   job.rearrange = nullptr;
                   LayoutOptions layout{.engine = options.engine};
                   layout.engine.progress = context.progress();
                   return advise_layout({job}, layout);
                 });
  }
  const LayoutAdvice* advice = awaited(advice_, "Searching paddings and swizzles…");
  if (advice == nullptr) return;

  std::vector<LayoutProposal> shown = advice->proposals;
  std::erase_if(shown, [&](const LayoutProposal& one) { return one.map.is_identity() || advice->repeats_chosen(one); });
  const bool clean = advice->lost_cycles_left == 0;
  paragraph(clean           ? "Found a layout without conflicts"
            : shown.empty() ? "No layout that was tried is better than this one"
                            : "No layout that was tried is free of conflicts",
            clean ? kGood : kWarning, Font::Strong);
  if (const auto& now = advice->gpus.front().time) fact("As it is written", time_text(*now));
  if (std::ranges::count_if(shown, &LayoutProposal::chosen) > 1 && button("Try all that are advised", {}, true)) {
    std::vector<LayoutProposal> chosen = shown;
    std::erase_if(chosen, [](const LayoutProposal& one) { return !one.chosen; });
    try_layout(*advice, std::move(chosen), "Try the advised layouts");
  }
  for (int id = 0; const LayoutProposal& proposal : shown)
    card(id++, proposal.chosen ? kGood : kFaint, [&] { draw_proposal(proposal, *advice); });
  paragraph(
      "In every read and write, the formula replaces the byte address, offset. Trying it moves the addresses, and "
      "leaves the code as it is.",
      kDim, Font::Small);
  for (const std::string& assumption : advice->assumptions) paragraph(assumption, kDim, Font::Small);
}

std::vector<LayoutProposal> LayoutPanel::in_force() const {
  const auto& remap = session().newest_edit().remap;
  std::vector<LayoutProposal> moves = remap ? remap->moves : std::vector<LayoutProposal>();
  std::erase_if(moves, [](const LayoutProposal& move) { return move.map.is_identity(); });
  return moves;
}

void LayoutPanel::draw_proposal(const LayoutProposal& proposal, const LayoutAdvice& advice) const {
  const std::string family = family_of(proposal.map);
  const std::string bytes =
      fmt::format("for bytes {} to {}", with_commas(proposal.range.begin), with_commas(proposal.range.end));
  heading(title_of_kind(family), (proposal.chosen ? "advised " : "") + (advice.arrays.size() > 1 ? bytes : ""));
  std::vector<LayoutProposal> others = in_force();
  const bool on = std::ranges::any_of(
      others, [&](const LayoutProposal& move) { return move.range == proposal.range && move.map == proposal.map; });
  std::erase_if(others, [&](const LayoutProposal& move) {
    return move.range.begin < proposal.range.end && proposal.range.begin < move.range.end;
  });
  if (button(on ? "Take it back" : "Try the " + family, proposal.address(), on)) {
    if (!on) others.push_back(proposal);
    try_layout(advice, std::move(others), (on ? "Take back the " : "Try the ") + family);
  }
  draw_effects(proposal, advice);
  if (const std::string declaration = declaration_text(proposal.map); !declaration.empty())
    paragraph(declaration, kDim);
  copyable(fmt::format("__device__ unsigned lds_offset(unsigned offset) {{ return {}; }}", proposal.address()));
  if (!proposal.triton.empty()) copyable(proposal.triton);
}

void LayoutPanel::try_layout(const LayoutAdvice& advice, std::vector<LayoutProposal> proposals,
                             const std::string& description) const {
  session().set_layout(
      proposals.empty() ? nullptr : std::make_shared<const LdsRemap>(remap_of(advice, std::move(proposals))),
      description);
}

}  // namespace cdnasim::gui
