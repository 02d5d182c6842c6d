#include "ui/gui/panels/grid_panel.h"

#include <fmt/core.h>

#include "ui/gui/state/conditions.h"
#include "ui/gui/state/figures.h"

namespace cdnasim::gui {
namespace {

constexpr std::size_t kRanked = 8;

void name_field(std::string_view name) {
  label(reserve(px(64), ImGui::GetFrameHeight()), name, {kDim});
  ImGui::SameLine();
}

void named_slider(const char* name, std::int64_t& value, int most) {
  int shown = static_cast<int>(value);
  name_field(name);
  if (slider(name, shown, 1, most)) value = shown;
}

void draw_tiles(const GridReport& report, bool stale) {
  const TileGrid& grid = report.grid;
  heading("Tiles of the result, by XCD", fmt::format("{} rows by {} columns", grid.rows, grid.columns));
  if (stale) label(last_item(), "Stale: from before the last change", {kWarning, Font::Strong, Align::Right});
  for (int xcd = 0; xcd < grid.xcds; ++xcd) {
    if (xcd > 0) same_line_if_fits(px(60));
    legend_entry(fmt::format("XCD {}", xcd), xcd_color(xcd));
  }
  Box box = canvas("tiles", 0, 0);
  const float side = std::min(box.width / static_cast<float>(grid.columns), box.height / static_cast<float>(grid.rows));
  box.width = std::min(box.width, 2 * side * static_cast<float>(grid.columns));
  box.height = std::min(box.height, 2 * side * static_cast<float>(grid.rows));
  const auto stride = static_cast<std::int64_t>(std::ceil(px(3) / side));  // Tiles too small to see are sampled.
  for (std::int64_t row = 0; row < grid.rows; row += stride) {
    for (std::int64_t column = 0; column < grid.columns; column += stride) {
      const int xcd = report.tile_xcds[row * grid.columns + column];
      const Box cell = box.rows(share(row, grid.rows), share(row + stride, grid.rows))
                           .columns(share(column, grid.columns), share(column + stride, grid.columns));
      fill_cell(cell, xcd_color(xcd));
      label_if_fits(cell, std::to_string(xcd), {ink_on(xcd_color(xcd)), Font::Small, Align::Center});
      if (cell.contains(ImGui::GetMousePos())) hint(fmt::format("Row {}, column {}: XCD {}", row, column, xcd));
    }
  }
}

}  // namespace

GridRequest GridPanel::Form::request(const Worker::Context& context) const {
  context.stage("Running the grid order");
  return {.gemm = parse_gemm_shape(gemm, "GEMM"),
          .tile = parse_gemm_shape(tile, "tile"),
          .dtype = dtype,
          .order = order,
          .progress = context.progress()};
}

void GridPanel::draw() {
  report_.want({run().machine, form_.shape_text() + form_.order.text()},
               [machine = run().machine, form = form_](const Worker::Context& context) {
                 return run_grid(*machine, form.request(context));
               });
  const Draw tiles = in_pane("tiles", [&] {
    if (report_.last_good() != nullptr) draw_tiles(*report_.last_good(), report_.current() == nullptr);
  });
  divide("grid", Axis::SideBySide, 0.63F, tiles, in_pane("controls", [&] {
           draw_controls();
           draw_figures();
           draw_ranking();
         }));
}

void GridPanel::draw_controls() {
  heading("A GEMM's grid order", "on " + result().gpu + "; it needs no kernel");
  for (const auto& [name, text] : {std::pair("M×N×K", &form_.gemm), {"tile", &form_.tile}, {"type", &form_.dtype}}) {
    name_field(name);
    text_field(name, *text, "", 0);
  }
  Remap& remap = form_.order.remap;
  int kind = static_cast<int>(remap.kind);
  name_field("remap");
  if (choice(kind, {"none", "contiguous", "chunked", "formula"})) remap.kind = static_cast<Remap::Kind>(kind);
  if (remap.kind == Remap::Kind::Chunked) named_slider("chunk", remap.chunk, 256);
  if (remap.kind == Remap::Kind::Formula)
    text_field("formula", remap.formula, "in id, workgroups, xcds, rows, columns", 0);
  named_slider("group", form_.order.group, 32);
  checkbox("Stream-K", form_.order.stream_k);
}

void GridPanel::draw_figures() {
  ImGui::Separator();
  const GridReport* report = awaited(report_, "Running…");
  if (report == nullptr) return;
  fact("Time", fmt::format("{} · {:.0f} TFLOP/s", time_text(report->time_us), report->tflops));
  fact("Cycles", fmt::format("{} at {:.0f} MHz", with_commas(report->cycles), report->clock_mhz));
  fact("Began with", cache_text(report->cache_state));
  fact("L2 read hit rate", hit_text(report->l2_reads));
  Box strip = reserve(0, px(20));
  for (int xcd = 0; xcd < std::ssize(report->xcds); ++xcd) {
    const Box cell = strip.column(xcd, static_cast<int>(report->xcds.size()));
    fill_cell(cell, xcd_color(xcd));
    label_if_fits(cell, hit_text(report->xcds[xcd].l2_reads), {ink_on(xcd_color(xcd)), Font::Small, Align::Center});
  }
  fact("Infinity Cache hit rate", hit_text(report->llc_reads));
  fact("Read from HBM", byte_size(report->hbm_read_bytes));
  fact("Idle CUs in the last round", std::to_string(report->idle_cus));
  for (const std::string& assumption : report->assumptions) paragraph(assumption, kDim, Font::Small);
}

void GridPanel::draw_ranking() {
  if (button("Rank the orders", "Tries remaps and row groups", ranks_)) ranks_ = !ranks_;
  if (!ranks_) return;
  const std::string shape = form_.shape_text() + (form_.order.stream_k ? " --stream-k" : "");
  ranking_.want({run().machine, shape}, [machine = run().machine, form = form_](const Worker::Context& context) {
    return search_grid(*machine, form.request(context));
  });
  const std::vector<GridReport>* ranking = awaited(ranking_, "Searching…");
  for (std::size_t i = 0; ranking != nullptr && i < std::min(ranking->size(), kRanked); ++i) {
    const GridReport& report = (*ranking)[i];
    Box box;
    if (row_button(static_cast<int>(i), report.order.text() == form_.order.text(), box)) form_.order = report.order;
    hint(time_text(report));
    const std::string change = i == 0 ? "first" : time_change(ranking->front(), report).short_text();
    label(box.cut_right(px(46)), change, {kDim, Font::Small, Align::Right});
    box.cut_right(label(box, time_text(report.time_us), {kText, Font::Text, Align::Right}));
    label(box, report.order.text(), {kDim, Font::SmallMono});
  }
}

}  // namespace cdnasim::gui
