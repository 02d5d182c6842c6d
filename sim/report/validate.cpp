#include <cmath>

#include "sim/report/json.h"
#include "sim/report/page.h"
#include "sim/report/phrases.h"

namespace cdnasim {
namespace {

constexpr std::size_t kUnmodelledShown = 8;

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

Json launch_json(const Validation& launch) {
  return {{"launch", launch.launch},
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
}

Json folder_json(const ValidationReport& report) {
  return {{"ok", report.ok()},
          {"launches", json_list(report.launches, launch_json)},
          {"contradicted", json_list(report.contradicted(), std::mem_fn(&ProbedValue::key))},
          {"unmeasured", report.unmeasured},
          {"refused", report.refused}};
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
    const std::string error = std::isfinite(row.error()) ? fmt::format("{:+.3g}%", 100 * row.error()) : "-";
    page.line(kRow, row.name, predicted, number_text(row.measured), row.unit, row.error() == 0 ? "none" : error,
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
  constexpr auto kRow = "{:<26}{:<18}{:<18}{:<9}{}";
  if (!values.empty()) page.line(kRow, "machine value", "configured", "measured", "verdict", "from");
  for (const auto& [key, configured, measured, evidence, verdict] : values)
    page.line(kRow, key, configured, measured.empty() ? "no value fits" : measured, name_of(verdict), evidence);
}

std::string launch_text(const Validation& launch, const ReportOptions& options) {
  Page page{options};
  page.heading("{} on {}: {}", launch.kernel, launch.gpu, launch.ok() ? "ok" : "out of tolerance");
  page.line("against {}{}\n", launch.source, launch.hardware ? "" : " (not hardware)");
  if (!launch.rows.empty()) add_rows(page, launch);
  add_probed(page, launch.probed);
  for (const OutputComparison& output : launch.outputs) add_output(page, output);
  if (const std::span shown = page.first(launch.unmodelled, kUnmodelledShown); !shown.empty()) {
    const std::size_t more = launch.unmodelled.size() - shown.size();
    page.paragraph("not modelled: ", "{}{}", joined(shown),
                   more > 0 ? fmt::format(" and {} more, which --json lists", more) : "");
  }
  page.paragraphs("warning: ", launch.warnings);
  return page.text;
}

/// Probes share one table, and the other launches come before it in full.
std::string folder_text(const ValidationReport& report, const ReportOptions& options) {
  Page page{options};
  std::string probe_source;
  std::vector<ProbedValue> probed;
  std::vector<std::string> warnings;
  for (const Validation& launch : report.launches) {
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
  if (validation.folder)
    return options.json ? json_document(folder_json(validation)) : folder_text(validation, options);
  const Validation& launch = validation.launches.front();
  return options.json ? json_document(launch_json(launch)) : launch_text(launch, options);
}

}  // namespace cdnasim
