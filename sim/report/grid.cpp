#include <cmath>

#include "sim/report/json.h"
#include "sim/report/page.h"

namespace cdnasim {
namespace {

Json order_json(const GridReport& report) {
  return {{"remap", report.order.remap.text()},
          {"group", report.order.group},
          {"stream_k", report.order.stream_k},
          {"time_us", report.time_us},
          {"noise", report.noise},
          {"cache_state", name_of(report.cache_state)},
          {"tflops", report.tflops},
          {"cycles", report.cycles},
          {"clock_mhz", report.clock_mhz},
          {"l2_read_requests", report.l2_reads.requests()},
          {"l2_read_misses", report.l2_reads.misses},
          {"l2_hit_rate", report.l2_reads.hit_rate()},
          {"llc_hit_rate", report.llc_reads.hit_rate()},
          {"hbm_read_bytes", report.hbm_read_bytes},
          {"idle_cus", report.idle_cus},
          {"idle_share", report.idle_share}};
}

Json grid_json(const Machine& machine, const std::vector<GridReport>& orders) {
  const GridReport& best = orders.front();
  Json object = {{"gpu", machine.name}, {"tiles", best.grid.tiles()}, {"sampled", best.row_stride > 1}};
  object.update(order_json(best));
  object["xcds"] = xcds_json(best.xcds);
  // Here, as at the top, the rate is that of reads.
  for (Json& xcd : object["xcds"]) xcd["l2_hit_rate"] = xcd["l2_read_hit_rate"];
  if (orders.size() > 1) {
    for (const GridReport& order : orders)
      object["orders"].push_back(merged(order_json(order), change_json(time_change(best, order))));
  }
  return merged(object, {{"assumptions", best.assumptions}});
}

void add_order(Page& page, const GridReport& report) {
  page.line("time            {:.1f} us: {} cycles at {:.0f} MHz, {:.0f} TFLOPS", report.time_us,
            with_commas(report.cycles), report.clock_mhz, report.tflops);
  page.line("                {}", conditions_text(report.cache_state, report.noise));
  page.line("order           {}", report.order.text());
  const auto hits = [](const HitCounts& reads) {
    return fmt::format("{} of {} reads hit", percent(reads.hit_rate()), with_commas(reads.requests()));
  };
  page.line("L2              {}", hits(report.l2_reads));
  page.line("Infinity Cache  {}; {} come from HBM", hits(report.llc_reads), byte_size(report.hbm_read_bytes));
  page.line("idle CUs        {} in the last round; {} of all CU time\n", report.idle_cus, percent(report.idle_share));
  constexpr auto kRow = "{:>3}{:>8}{:>15}{:>9}{:>14}";
  page.line(kRow, "XCD", "tiles", "L2 reads", "L2 hits", "beyond L2");
  for (std::size_t xcd = 0; xcd < report.xcds.size(); ++xcd) {
    const XcdStats& stats = report.xcds[xcd];
    page.line(kRow, xcd, std::ranges::count(report.tile_xcds, xcd), with_commas(stats.l2_reads.requests()),
              percent(stats.l2_reads.hit_rate()), byte_size(stats.fabric_read_bytes));
  }
}

void add_ranking(Page& page, const std::vector<GridReport>& orders) {
  constexpr auto kRow = "{:>9}{:>10}{:>7}{:>12}{:>6}{:>9}{:>10}  {}";
  const GridReport& best = orders.front();
  page.line(kRow, "time, us", "vs first", "TFLOPS", "cycles", "MHz", "L2 hits", "LLC hits", "order");
  for (const GridReport& report : orders) {
    const std::string change = &report == &best ? "" : time_change(best, report).short_text();
    page.line(kRow, decimals(report.time_us, 1), change, std::llround(report.tflops), with_commas(report.cycles),
              std::llround(report.clock_mhz), percent(report.l2_reads.hit_rate()), percent(report.llc_reads.hit_rate()),
              report.order.text());
  }
  page.line("{} Orders marked \"same\" are within the noise of the first.",
            conditions_text(best.cache_state, best.noise));
}

}  // namespace

std::string report_of(const Machine& machine, const GridRequest& request, const std::vector<GridReport>& orders,
                      const ReportOptions& options) {
  if (options.json) return json_document(grid_json(machine, orders));
  const GridReport& best = orders.front();
  Page page{options};
  page.heading("{} {} on {}: {} x {} tiles of {}, {} per CU", request.gemm.text(), request.dtype, machine.name,
               best.grid.rows, best.grid.columns, request.tile.text(), best.workgroups_per_cu);
  orders.size() > 1 ? add_ranking(page, orders) : add_order(page, best);
  page.line("");
  page.paragraphs("- ", best.assumptions);
  return page.text;
}

}  // namespace cdnasim
