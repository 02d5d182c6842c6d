#include "ui/gui/panels/device_panel.h"

#include <fmt/core.h>

#include "sim/analysis/totals.h"
#include "ui/gui/panels/parts.h"
#include "ui/gui/state/figures.h"

namespace cdnasim::gui {
namespace {

int columns_of(const Box& box) { return std::max(static_cast<int>(box.width / px(2)), 1); }

void level_row(std::string_view name, const HitCounts& hits, const std::string& traffic, Color color) {
  Box box = reserve(0, px(16));
  label(box.cut_left(px(104)), name, {kDim});
  label(box.cut_right(std::round(box.width * 0.52F)), traffic, {kDim, Font::Small, Align::Right});
  label(box.cut_right(px(44)), hit_text(hits), {kText, Font::Text, Align::Right});
  meter(box.inset(0, px(3)), hits.hit_rate(), color);
}

/// A bar for each slice of one L2: its height is the traffic and its colour the hit rate.
void draw_slices(const Box& box, const XcdStats& stats, std::int64_t busiest) {
  const int slices = static_cast<int>(stats.l2_channels.size());
  for (int slice = 0; slice < slices; ++slice) {
    const HitCounts& hits = stats.l2_channels[slice];
    const Box cell = box.column(slice, slices);
    fill_cell(cell, kBackground);
    fill_cell(cell.rows(1 - share(hits.requests(), busiest), 1),
              heat_color(0.2F + 0.8F * static_cast<float>(hits.hit_rate())));
    if (cell.contains(ImGui::GetMousePos()))
      hint(fmt::format("Slice {}: {}, hit rate {}", slice, counted(hits.requests(), "request"), hit_text(hits)));
  }
}

}  // namespace

void DevicePanel::draw() {
  choice(shows_grid_, {"This launch", "GEMM grid order"});
  if (shows_grid_) return grid_.draw();
  divide("device", Axis::SideBySide, 0.63F, in_pane("cus", [&] { draw_cus(); }),
         in_pane("caches", [&] { draw_caches(); }));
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
  for (int xcd = 0; xcd < result().xcds; ++xcd) {
    const Box band = grid.row(xcd, result().xcds).inset(0, px(2));
    label(names.row(xcd, result().xcds), fmt::format("XCD {}", xcd), {xcd_color(xcd), Font::Small});
    fill(band, kBackground);
    if (!run().device.is_used(xcd)) label(band, absence_text(run()), {kFaint, Font::Small, Align::Center});
    for (int cu = 0; cu < per_xcd; ++cu) {
      const Box row = band.row(cu, per_xcd);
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

void DevicePanel::draw_caches() const {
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
  level_row("L1 reads", all.l1_reads, byte_size(all.l1_reads.requests() * kLineBytes) + " read", kAccent);
  level_row("L2", all.l2, compact(all.l2.requests()) + " requests", kAccent);
  level_row("Infinity Cache", result().llc_reads, both(all.fabric_read_bytes, all.fabric_write_bytes), kAccent);
  fact("HBM",
       fmt::format("{} read, {} written", byte_size(result().hbm_read_bytes), byte_size(result().hbm_write_bytes)));
  gap();
  heading("Each XCD's L2", "a bar for each slice, as high as its traffic");
  for (const int rate : {0, 25, 50, 75, 100}) {
    if (rate > 0) same_line_if_fits(px(70));
    legend_entry(fmt::format("{}%{}", rate, rate == 100 ? " hit" : ""), heat_color(0.2F + 0.008F * rate));
  }
  std::int64_t busiest = 0;
  for (const XcdStats& stats : result().xcd_stats) {
    for (const HitCounts& slice : stats.l2_channels) busiest = std::max(busiest, slice.requests());
  }
  const float room =
      ImGui::GetContentRegionAvail().y / static_cast<float>(std::max<std::size_t>(result().xcd_stats.size(), 1));
  const float height = std::clamp(std::floor(room) - px(6), px(32), px(80));
  for (int xcd = 0; const XcdStats& stats : result().xcd_stats) {
    Box box = reserve(0, height);
    const Box slices = box.cut_right(std::round(box.width * 0.45F));
    const bool ran = run().device.is_used(xcd) || (run().job && stats.workgroups > 0);
    if (ran) draw_slices(slices, stats, busiest);
    box = box.inset(0, (height - px(32)) / 2);
    Box title = box.cut_top(px(16));
    label(title.cut_left(px(52)), fmt::format("XCD {}", xcd), {xcd_color(xcd), Font::Strong});
    if (ran && stats.l2.requests() > 0) {
      label(title, fmt::format("{} of {} hit", hit_text(stats.l2), compact(stats.l2.requests())));
      label(box, both(stats.fabric_read_bytes, stats.fabric_write_bytes), {kDim, Font::Small});
    } else {
      label(title, ran ? "no requests" : absence_text(run()), {kDim});
    }
    ++xcd;
  }
}

}  // namespace cdnasim::gui
