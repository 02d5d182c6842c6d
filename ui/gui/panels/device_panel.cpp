#include "ui/gui/panels/device_panel.h"

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/state/figures.h"

namespace cdnasim::gui {
namespace {

int columns_of(const Box& box) { return std::max(static_cast<int>(box.width / px(2)), 1); }

void level_row(std::string_view name, const HitCounts& hits, const HitCounts* before, const std::string& traffic) {
  Box box = reserve(0, px(16));
  label(box.cut_left(px(104)), name, {kDim});
  label(box.cut_right(std::round(box.width * 0.42F)), traffic, {kDim, Font::Small, Align::Right});
  if (before != nullptr) label(box.cut_right(px(64)), "was " + hit_text(*before), {kDim, Font::Small, Align::Right});
  label(box.cut_right(px(44)), hit_text(hits), {kText, Font::Text, Align::Right});
  meter(box.inset(0, px(3)), hits.hit_rate(), kAccent);
}

/// One value of the machine's `mend` section, with the choices that are worth a try.
struct OrderChoice {
  const char* name;
  const char* key;
  int Machine::Mending::* value;
  std::vector<std::pair<const char*, int>> options;
};

const std::array kOrderChoices{
    OrderChoice{"Each XCD takes",
                "mend.xcd_run",
                &Machine::Mending::xcd_run,
                {{"ids in turn", 0}, {"runs of 8", 8}, {"of 32", 32}, {"one run", 1'000'000'000}}},
    OrderChoice{"Rows in a group",
                "mend.group_rows",
                &Machine::Mending::group_rows,
                {{"1", 1}, {"2", 2}, {"4", 4}, {"8", 8}, {"16", 16}}},
};

}  // namespace

void DevicePanel::draw() {
  const int page = choose_page("device", {"CUs and L2", "Grid and buffers", "GEMM grid order"});
  if (page == 2) return grid_.draw();
  if (page == 0)
    return divide(run().replayed ? "device" : "l2", Axis::SideBySide, run().replayed ? 0.72F : 0.38F,
                  in_pane("cus", [&] { draw_cus(); }), in_pane("caches", [&] { draw_caches(); }));
  if (result().grid[0] == 0)
    return empty_state("No grid", "A trace holds only part of its launch. Open its launch file.");
  const Draw buffers = in_pane("buffers", [&] {
    heading("What each XCD read", "a square for each XCD, with the buffer's start at the top");
    if (!buffer_maps_.draw(workspace(), 0)) paragraph("The kernel reads no buffer.", kDim);
    buffers_.draw(workspace(), 8);
  });
  divide("order", Axis::SideBySide, 0.38F, in_pane("order", [&] { draw_order(); }), buffers);
}

void DevicePanel::draw_order() {
  if (run().job) heading("Try another order", "of the workgroups' ids, before the kernel sees them");
  for (const auto& [name, key, value, options] : std::span(kOrderChoices).first(run().job ? kOrderChoices.size() : 0)) {
    caption(name);
    for (const auto& [text, number] : options) {
      const bool on = run().machine->mend.*value == number;
      const std::string setting = fmt::format("{}={}", key, number);
      if (next_button(text, setting, on) && !on) session().set_values({setting}, fmt::format("{}: {}", name, text));
    }
  }
  const Run* baseline = workspace().baseline();
  const auto l2_hits = [](const Run& of) { return hit_text(summed_over_xcds(of.result).l2); };
  fact("L2 hit rate", l2_hits(run()) + (baseline != nullptr ? ", was " + l2_hits(*baseline) : ""));
  gap();
  heading("The grid by XCD");
  grid_map_.draw(workspace(), 200);
}

void DevicePanel::prepare(const TimeAxis& axis) {
  const std::tuple wanted{run().id, axis.range, columns_of(axis.box)};
  if (std::exchange(prepared_for_, wanted) == wanted) return;
  stretches_.clear();
  for (int xcd = 0; xcd < result().xcds; ++xcd) {
    for (int cu = 0; cu < result().cus_per_xcd; ++cu)
      stretches_.push_back(run().device.stretches({xcd, cu}, axis.range, columns_of(axis.box)));
  }
}

void DevicePanel::draw_cus() {
  heading("Workgroups on each CU", "brighter holds more; click one to see its timeline");
  if (result().workgroup_spans.empty()) return paragraph("This result does not say where workgroups ran.", kDim);
  if (const std::string note = coverage_note(run()); !note.empty()) paragraph(note, kWarning, Font::Small);
  if (const std::uint64_t listed = run().device.workgroups(); !run().preview && listed < result().workgroups)
    paragraph(fmt::format("Only {} are drawn.", counted(listed, "workgroup")), kWarning, Font::Small);
  const TimeRange whole{0, std::max<double>(result().cycles, TimeRange::kNarrowest)};
  if (std::get<0>(prepared_for_) != run().id) range_ = whole;
  navigator_.follow_keys(range_, whole, range_.at(0.5));

  Box grid = canvas("cus", 0, 0);
  Box names = grid.cut_left(px(52));
  const Box ruler = grid.cut_top(px(18));
  label(names.cut_top(px(18)), "cycle", {kDim, Font::Small});
  landmark("cus", grid);
  const bool clicked = navigator_.navigate(grid, range_, whole);
  const TimeAxis axis{grid, range_};
  prepare(axis);
  axis.draw_ruler(ruler);
  const int columns = columns_of(grid), per_xcd = result().cus_per_xcd,
            most = std::max(result().occupancy.workgroups_per_cu, 1);
  // A trace holds a CU or a few, which then get all the room.
  const auto shown = [&](int count, const auto& place_of) {
    std::vector<int> numbers;
    for (int number = 0; number < count; ++number) {
      if (!run().replayed || run().device.is_used(place_of(number))) numbers.push_back(number);
    }
    return numbers;
  };
  const std::vector<int> xcds = shown(result().xcds, std::identity());
  for (int place = 0; const int xcd : xcds) {
    const Box band = grid.row(place, static_cast<int>(xcds.size())).inset(0, px(2));
    label(names.row(place++, static_cast<int>(xcds.size())), fmt::format("XCD {}", xcd), {xcd_color(xcd), Font::Small});
    fill(band, kBackground);
    if (!run().device.is_used(xcd)) label(band, absence_text(run()), {kFaint, Font::Small, Align::Center});
    const std::vector<int> cus = shown(per_xcd, [&](int cu) { return CuId{xcd, cu}; });
    for (int line = 0; const int cu : cus) {
      const Box row = band.row(line++, static_cast<int>(cus.size()));
      for (const DeviceMap::Stretch& stretch : stretches_[xcd * per_xcd + cu]) {
        Box box = row.columns(share(stretch.first_column, columns), share(stretch.end_column, columns));
        if (stretch.starts_workgroup) box.cut_left(1);
        fill(box,
             faded(xcd_color(xcd), 0.3F + 0.6F * std::min(static_cast<float>(share(stretch.workgroups, most)), 1.0F)));
      }
      if (CuId{xcd, cu} == workspace().timeline().cu()) fill({row.x - px(8), row.y - 1, px(6), row.height + 2}, kText);
      if (!ImGui::IsItemHovered() || !row.contains(ImGui::GetMousePos())) continue;
      outline(row.inset(0, -1), kText);
      point_at({xcd, cu}, static_cast<Cycle>(axis.cycle_at(ImGui::GetMousePos().x)), clicked);
    }
  }
  axis.draw_cursor(static_cast<double>(selection().cursor), faded(kText, 0.7F));
  navigator_.draw_measure(axis, result().clock_mhz);
}

void DevicePanel::point_at(CuId cu, Cycle cycle, bool clicked) const {
  const std::vector<WorkgroupSpan> spans = run().device.resident(cu, cycle);
  tooltip([&] {
    heading(cu_name(cu), "at cycle " + with_commas(cycle));
    if (spans.empty()) paragraph(absence_text(run()), kDim);
    for (const WorkgroupSpan& span : spans)
      fact(fmt::format("Workgroup {}", span.workgroup), counted(span.end - span.begin, "cycle"));
  });
  if (clicked && !spans.empty()) workspace().show_cu(cu, spans.front().workgroup, cycle);
}

void DevicePanel::draw_caches() {
  const XcdStats all = summed_over_xcds(result());
  const auto both = [](std::int64_t read, std::int64_t written) {
    return fmt::format("{} in, {} out", byte_size(read), byte_size(written));
  };
  heading("Hit rates", run().replayed  ? "and traffic, of the traced waves alone"
                       : run().preview ? "and traffic, of the first workgroup alone"
                                       : "and traffic");
  if (const std::string_view why = why_no_traffic(run()); !why.empty()) {
    for (const char* level : {"L1 reads", "L2", "Infinity Cache", "HBM"}) fact(level, "unknown");
    return paragraph(why, kDim, Font::Small);
  }
  const Run* baseline = workspace().baseline();
  const XcdStats before = baseline != nullptr ? summed_over_xcds(baseline->result) : XcdStats{};
  const bool compares = before.l2.requests() > 0;
  level_row("L1 reads", all.l1_reads, compares ? &before.l1_reads : nullptr,
            byte_size(all.l1_reads.requests() * kLineBytes) + " read");
  level_row("L2", all.l2, compares ? &before.l2 : nullptr, compact(all.l2.requests()) + " requests");
  level_row("Infinity Cache", result().llc_reads, compares ? &baseline->result.llc_reads : nullptr,
            both(all.fabric_read_bytes, all.fabric_write_bytes));
  fact("HBM",
       fmt::format("{} read, {} written", byte_size(result().hbm_read_bytes), byte_size(result().hbm_write_bytes)));
  gap();
  heading("Each XCD's L2");
  if (l2_.draw(workspace(), 330)) return;
  for (int xcd = 0; const XcdStats& stats : result().xcd_stats) {
    if (stats.l2.requests() > 0 && (run().job || run().device.is_used(xcd)))
      level_row(fmt::format("XCD {}", xcd), stats.l2, nullptr, both(stats.fabric_read_bytes, stats.fabric_write_bytes));
    ++xcd;
  }
  paragraph("What the L2s hold over time is recorded for a launch, but not for a replayed trace.", kDim, Font::Small);
}

}  // namespace cdnasim::gui
