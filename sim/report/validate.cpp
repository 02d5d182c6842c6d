#include <cmath>
#include <set>

#include "sim/report/json.h"
#include "sim/report/page.h"
#include "sim/report/phrases.h"

namespace cdnasim {
namespace {

constexpr std::size_t kItemsShown = 8;
constexpr auto kProgramRow = "{:>6}  {:<34.34}{:>7}{:>14}{:>14}{:>9}  {}";

bool is_count(double value) { return value == std::floor(value) && std::fabs(value) < 0x1p62; }
Json number_json(double value) { return is_count(value) ? Json(static_cast<std::int64_t>(value)) : Json(value); }
std::string number_text(double value) { return is_count(value) ? rounded(value) : decimals(value, 2); }

Json judged(Verdict verdict, const Json& object) {
  return merged(object, {{"ok", verdict != Verdict::Fail}, {"ignored", verdict == Verdict::Ignored}});
}

Json validation_row_json(const ValidationRow& row) {
  Json entry = judged(row.verdict, {{"name", row.name},
                                    {"unit", row.unit},
                                    {"predicted", number_json(row.predicted)},
                                    {"measured", number_json(row.measured)},
                                    {"samples", row.samples},
                                    {"error", row.error()},
                                    {"tolerance", row.tolerance}});
  if (row.predicted_cold) entry["predicted_cold"] = number_json(*row.predicted_cold);
  if (row.predicted_warm) entry["predicted_warm"] = number_json(*row.predicted_warm);
  return entry;
}

Json output_json(const OutputComparison& output) {
  return judged(output.verdict, {{"argument", output.argument},
                                 {"name", output.name},
                                 {"elements", output.elements},
                                 {"unequal", output.unequal},
                                 {"wrong", output.wrong},
                                 {"tolerance", output.tolerance}});
}

Json probed_json(const ProbedValue& value) {
  const auto& [key, configured, measured, evidence, verdict] = value;
  return judged(verdict, {{"key", key}, {"configured", configured}, {"measured", measured}, {"evidence", evidence}});
}

Json call_json(const MatchedCall& call) {
  return {
      {"launch", call.launch}, {"dispatch", call.dispatch}, {"time_us", call.time_us ? Json(*call.time_us) : Json()}};
}

Json launch_json(const Validation& launch) {
  Json entry{{"launch", launch.launch},
             {"kernel", launch.kernel},
             {"gpu", launch.gpu},
             {"source", launch.source},
             {"hardware", launch.hardware},
             {"cache_state", name_of(launch.cache_state)},
             {"ok", launch.ok()},
             {"rows", json_list(launch.rows, validation_row_json)},
             {"outputs", json_list(launch.outputs, output_json)},
             {"machine_values", json_list(launch.probed, probed_json)},
             {"unmodelled", launch.unmodelled},
             {"warnings", launch.warnings}};
  if (!launch.calls.empty()) entry["calls"] = json_list(launch.calls, call_json);
  return entry;
}

Json folder_json(const ValidationReport& report) {
  Json document{{"ok", report.ok()},
                {"launches", json_list(report.launches, launch_json)},
                {"contradicted", json_list(report.contradicted(), std::mem_fn(&ProbedValue::key))},
                {"unmeasured", report.unmeasured},
                {"refused", report.refused}};
  if (!report.program) return document;
  const ValidationRow total = report.total_time();
  return merged(document, {{"unsimulated", report.unsimulated},
                           {"total_time_us", {{"predicted", total.predicted}, {"measured", total.measured}}}});
}

std::string error_text(const ValidationRow& row) {
  if (row.error() == 0) return "none";
  return std::isfinite(row.error()) ? fmt::format("{:+.3g}%", 100 * row.error()) : "-";
}

void add_rows(Page& page, const Validation& launch) {
  constexpr auto kRow = "{:<28}{:>15}{:>14} {:<14}{:>8}{:>8}  {}";
  constexpr auto kBoth = "{:>14}{:>14}";
  const bool both = launch.rows.front().predicted_warm.has_value();
  page.paragraph("", "{}", predicted_caches_text(launch));
  page.line(kRow, "", both ? fmt::format(kBoth, "cold", "warm") : "predicted", "measured", "", "error", "allowed",
            "verdict");
  for (const ValidationRow& row : launch.rows) {
    const std::string predicted = both ? fmt::format(kBoth, number_text(row.predicted_cold.value_or(0)),
                                                     number_text(row.predicted_warm.value_or(0)))
                                       : number_text(row.predicted);
    page.line(kRow, row.name, predicted, number_text(row.measured), row.unit, error_text(row),
              row.tolerance == 0 ? "none" : fmt::format("{:.3g}%", 100 * row.tolerance), name_of(row.verdict));
  }
}

void add_output(Page& page, const OutputComparison& output) {
  const std::string all = counted(static_cast<std::int64_t>(output.elements), "element");
  if (output.unequal == 0) return page.line("{}: {} equal bit for bit: {}", output.name, all, name_of(output.verdict));
  page.paragraph("", "{}: {} of {} differ, {} by more than {:g}; the worst is element {}, {} against {}: {}",
                 output.name, output.unequal, all, output.wrong, output.tolerance, output.worst_index,
                 output.worst_predicted, output.worst_measured, name_of(output.verdict));
}

void add_probed(Page& page, const std::vector<ProbedValue>& values) {
  constexpr auto kRow = "{:<{}}{:<18}{:<18}{:<9}{}";
  std::size_t width = 26;
  for (const ProbedValue& value : values) width = std::max(width, value.key.size() + 2);
  if (!values.empty()) page.line(kRow, "machine value", width, "configured", "measured", "verdict", "from");
  for (const auto& [key, configured, measured, evidence, verdict] : values)
    page.line(kRow, key, width, configured, measured.empty() ? "no value fits" : measured, name_of(verdict), evidence);
}

void add_list(Page& page, std::string_view title, const std::vector<std::string>& items,
              std::string_view separator = ", ") {
  const std::span shown = page.first(items, kItemsShown);
  if (shown.empty()) return;
  const std::size_t more = items.size() - shown.size();
  page.paragraph(title, "{}{}", joined(shown, separator),
                 more > 0 ? fmt::format(" and {} more, which --json lists", more) : "");
}

std::string launch_text(const Validation& launch, const ReportOptions& options) {
  Page page{options};
  page.heading("{} on {}: {}", launch.kernel, launch.gpu, launch.ok() ? "ok" : "out of tolerance");
  page.line("against {}{}\n", launch.source, launch.hardware ? "" : " (not hardware)");
  if (!launch.rows.empty()) add_rows(page, launch);
  add_probed(page, launch.probed);
  for (const OutputComparison& output : launch.outputs) add_output(page, output);
  add_list(page, "not modelled: ", launch.unmodelled);
  page.paragraphs("warning: ", launch.warnings);
  return page.text;
}

/// Each once, in order.
std::vector<std::string> once_each(const ValidationReport& report, std::vector<std::string> Validation::* list) {
  std::vector<std::string> all;
  std::set<std::string_view> seen;
  for (const Validation& launch : report.launches) {
    std::ranges::copy_if(launch.*list, std::back_inserter(all),
                         [&](const std::string& one) { return seen.insert(one).second; });
  }
  return all;
}

void add_program_row(Page& page, const Validation& launch) {
  const ValidationRow* time = launch.row("time_us");
  page.line(kProgramRow, launch.calls.front().launch, launch.kernel, launch.calls.size(),
            time != nullptr ? decimals(time->predicted, 2) : "-", time != nullptr ? decimals(time->measured, 2) : "-",
            time != nullptr ? error_text(*time) : "-", time != nullptr ? name_of(time->verdict) : "");
  for (const ValidationRow& row : launch.rows) {
    if (&row == time) continue;
    page.line(kProgramRow, "", "  " + row.name, "", number_text(row.predicted), number_text(row.measured),
              error_text(row), name_of(row.verdict));
  }
}

std::string program_text(const ValidationReport& report, const ReportOptions& options) {
  Page page{options};
  const Validation& first = report.launches.front();
  page.heading("The program on {}: {}", first.gpu, report.ok() ? "ok" : "out of tolerance");
  page.line("against {}. Times are in us, and the median of the calls.\n", first.source);
  page.line(kProgramRow, "launch", "kernel", "calls", "predicted", "measured", "error", "verdict");
  for (const Validation& launch : report.launches) add_program_row(page, launch);
  if (const ValidationRow total = report.total_time(); total.samples > 0) {
    page.line("{:>6}  {:<34}{:>7}{:>14.2f}{:>14.2f}{:>9}", "", "all calls together", total.samples, total.predicted,
              total.measured, error_text(total));
  }
  page.line("");
  add_list(page, "not modelled: ", once_each(report, &Validation::unmodelled));
  add_list(page, "not measured: ", report.unmeasured, "; ");
  add_list(page, "not simulated: ", report.unsimulated, "; ");
  page.paragraphs("warning: ", once_each(report, &Validation::warnings));
  page.line("Within tolerance: {} of {}.", std::ranges::count_if(report.launches, &Validation::ok),
            report.launches.size());
  return page.text;
}

/// Probes share one table, and the other launches come before it in full.
std::string folder_text(const ValidationReport& report, const ReportOptions& options) {
  Page page{options};
  std::string probe_source;
  std::vector<ProbedValue> probed;
  std::vector<std::string> warnings;
  for (const Validation& launch : report.launches) {
    if (launch.probed.empty() && launch.rows.empty() && launch.outputs.empty()) {
      page.paragraphs(launch.launch + ": ", launch.warnings);
      continue;
    }
    if (launch.probed.empty()) {
      page.line("{}: {}", launch.launch, launch_text(launch, options));
      continue;
    }
    probe_source = fmt::format("probes on {} against {}", launch.gpu, launch.source);
    probed.insert(probed.end(), launch.probed.begin(), launch.probed.end());
    for (const std::string& warning : launch.warnings) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
  }
  if (!probed.empty()) {
    page.heading("{}", probe_source);
    add_probed(page, probed);
    page.paragraphs("warning: ", warnings);
    page.line("");
  }
  page.paragraphs("refused: ", report.refused);
  if (!report.unmeasured.empty()) page.paragraph("not measured: ", "{}", joined(report.unmeasured));
  for (const ProbedValue& value : report.contradicted()) page.line("The hardware contradicts {}.", value.key);
  page.line("Within tolerance: {} of {}.", std::ranges::count_if(report.launches, &Validation::ok),
            report.launches.size() + report.refused.size());
  return page.text;
}

}  // namespace

std::string predicted_caches_text(const Validation& validation) {
  const std::string_view state = name_of(validation.cache_state);
  if (!validation.rows.front().predicted_warm) return fmt::format("Caches start {}.", state);
  return fmt::format("The file does not say how the caches began, so both are predicted. The {} one is judged.", state);
}

std::string report_of(const ValidationReport& validation, const ReportOptions& options) {
  if (validation.program && !options.json) return program_text(validation, options);
  if (validation.folder)
    return options.json ? json_document(folder_json(validation)) : folder_text(validation, options);
  const Validation& launch = validation.launches.front();
  return options.json ? json_document(launch_json(launch)) : launch_text(launch, options);
}

}  // namespace cdnasim
