// The pages that --report writes.
#include <cmath>
#include <filesystem>

#include <fmt/core.h>

#include "sim/analysis/short_names.h"
#include "sim/analysis/totals.h"
#include "sim/report/html/code.h"
#include "sim/report/phrases.h"
#include "sim/support/installation.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr double kFullWidth = 1080, kHalfWidth = 520, kChartHeight = 380;
constexpr std::size_t kTitleColumns = 64;

Html side_by_side(const Html& left, const Html& right) { return element("div class=pair", left + right); }

Html figure(std::string_view name, std::string_view value, std::string_view note) {
  return element("div", element("span class=dim", name) + element("b", value) + element("span class=dim", note));
}

Html figures_of(const Result& result) {
  Html figures = figure(is_from_hardware(result) ? "Measured time" : "Predicted time",
                        has_time(result) ? microseconds(result.time_us) : "unknown", counted(result.cycles, "cycle"));
  const auto add_rate = [&](std::string_view name, double amount, double peak, std::string_view unit) {
    const double rate = per_second(result, amount);
    figures += figure(name, with_prefix(rate, unit), percent(share(rate, peak)) + " of peak");
  };
  if (!result.flops.empty())
    add_rate(result.flops[0].type, result.flops[0].operations, result.flops[0].peak, rate_unit(result.flops[0]));
  if (!result.levels.empty())
    add_rate("HBM", result.levels.back().read + result.levels.back().written, result.levels.back().peak, "B/s");
  if (!result.occupancy.limits.empty()) {
    figures += figure("Waves per SIMD",
                      fmt::format("{:.1f} of {}", achieved_waves_per_simd(result), result.occupancy.waves_per_simd),
                      "limited by " + limits_text(result.occupancy.limits));
  }
  if (const std::int64_t cycles = counter_of(result, "SQ_LDS_IDX_ACTIVE"); cycles > 0)
    figures += figure("Bank conflicts", percent(share(counter_of(result, "SQ_LDS_BANK_CONFLICT"), cycles)),
                      "of the banks' cycles");
  return element("div class=figures", figures);
}

Html summary_of(const Result& result) {
  if (!result.program) throw InputError("the result has no program; it must come from a run or a saved trace");
  const std::string launch = fmt::format(
      "{} ({}){}{}: {} of {}. {}", result.gpu, name_of(result.program->target), result.settings.empty() ? "" : " with ",
      joined(result.settings, " "), counted(result.workgroups, "workgroup"), counted(result.resources.waves, "wave"),
      is_from_hardware(result) ? "" : conditions_text(result.cache_state, result.noise));
  Html findings;
  for (const Finding& finding : result.findings) {
    findings += element(finding.severity == Severity::Advice ? "div class=finding" : R"(div class="finding alarm")",
                        element("p", escaped(finding.message + " ") + element("b", cost_text(finding, result))) +
                            element("p class=dim", finding.fix));
  }
  return element("p class=dim", launch) + figures_of(result) + element("p", result.limiter) +
         titled("Findings", result.findings.empty() ? element("p class=dim", "Nothing stands out.") : findings);
}

Html charts_of(const Result& result, const Result* baseline) {
  return side_by_side(titled("Roofline", svg_of(roofline(result, baseline, kHalfWidth, kChartHeight))),
                      titled("Memory chart", svg_of(memory_chart(result, baseline, kHalfWidth, kChartHeight))));
}

Html details_of(const Result& result) {
  Html assumptions = result.program->name.size() > kTitleColumns
                         ? element("p class=dim", "The kernel is " + result.program->name + ".")
                         : Html{};
  for (const std::string& assumption : result.assumptions) assumptions += element("p class=dim", assumption);
  return side_by_side(table_of(account_table(result)), table_of(lifts_table(result))) +
         side_by_side(table_of(rates_table(result)), table_of(mix_table(result))) +
         table_of(matrix_idle_table(result), 6) + table_of(barriers_table(result), 4) +
         titled("LDS banks", bank_heatmaps(result, kFullWidth)) + table_of(buffers_table(result)) +
         table_of(loads_table(result), 6) +
         titled("Each XCD's L2", svg_of(l2_over_time(result, nullptr, kFullWidth, 480))) +
         side_by_side(titled("The grid by XCD", svg_of(grid_map(result, kHalfWidth, 300))),
                      titled("What each XCD read", svg_of(buffer_maps(result, kHalfWidth)))) +
         annotated_code(result) + titled("What this rests on", assumptions);
}

Html whole_run(const Result& result) {
  const Html summary = summary_of(result);
  return element("h1", short_name(result.program->name, kTitleColumns)) + summary + charts_of(result, nullptr) +
         details_of(result);
}

std::string page_of(std::string_view title, const Html& body) {
  return document(title, body + element("p class=dim", fmt::format("Made by cdnasim {}, a simulator.", version())));
}

ResultTable causes_table(const Comparison& comparison) {
  ResultTable table{"The mean wave's cycles, by cause", {{"cause", true}, {"A"}, {"B"}, {"B - A"}}};
  for (const auto& [cause, cycles] : comparison.causes)
    table.rows.push_back({{std::string(describe(cause)), rounded(cycles.a), rounded(cycles.b),
                           fmt::format("{:+}", std::llround(cycles.change()))}});
  return table;
}

}  // namespace

std::string html_report(const Result& result) {
  const Html body = whole_run(result);
  return page_of(short_name(result.program->name, kTitleColumns), body);
}

std::string html_report(const Result& a, const Result& b, const std::string& name_a, const std::string& name_b) {
  const Html of_a = summary_of(a), of_b = summary_of(b);
  const Comparison comparison = compare(a, b);
  const std::vector<std::string> kernels = short_names({a.program->name, b.program->name}, kTitleColumns);
  const auto name = [](std::string_view side, const std::string& input, const std::string& kernel) {
    return fmt::format("{}: {}{}{}", side, input, input.empty() ? "" : ", ", kernel);
  };
  const auto errors = [](const Result& of) {
    return std::ranges::count(of.findings, Severity::Error, &Finding::severity);
  };
  const std::string verdict =
      errors(b) > errors(a) ? "B has errors, so its time is no win" : "B is " + comparison.time.text();
  Html body = element("h1", verdict) +
              side_by_side(titled(name("A", name_a, kernels[0]), of_a), titled(name("B", name_b, kernels[1]), of_b));
  body += element("p class=dim", "The charts show B, with A as the baseline.") + charts_of(b, &a);
  if (comparison.time.verdict != TimeVerdict::Same) body += table_of(causes_table(comparison));
  body += element("h1", "A in detail") + details_of(a) + element("h1", "B in detail") + details_of(b);
  return page_of(verdict, body);
}

std::string html_report(const Profile& profile) {
  const std::vector<KernelTotal> totals = kernel_totals(profile);
  std::vector<std::string> names;
  names.reserve(totals.size());
  for (const KernelTotal& total : totals) names.push_back(total.typical->kernel);
  names = short_names(names, kTitleColumns);
  ResultTable kernels{"Kernels", {{"kernel", true}, {"calls"}, {"time"}, {"limiter", true}, {"first finding", true}}};
  for (std::size_t row = 0; const auto& [calls, time_us, typical] : totals) {
    kernels.rows.push_back(
        {{names[row++], with_commas(calls), microseconds(time_us), std::string(limiter_in_brief(typical->limiter)),
          typical->findings.empty() ? "-" : typical->findings.front().message}});
  }
  const std::string title =
      fmt::format("{}: {}", std::filesystem::path(profile.command.at(0)).filename().string(), headline_of(profile));
  Html body = element("h1", title) + element("p", profile.error) + table_of(kernels, 20);
  for (const std::string& note : profile.notes) body += element("p class=dim", note);
  return page_of(title, profile.hottest ? body + whole_run(*profile.hottest) : body);
}

}  // namespace cdnasim
