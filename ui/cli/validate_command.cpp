#include <cmath>
#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/analysis/wording.h"
#include "sim/support/files.h"
#include "sim/support/text.h"
#include "sim/tools/validate/validation.h"
#include "ui/cli/output.h"
#include "ui/options/common_options.h"
#include "ui/options/validation_options.h"

namespace cdnasim::ui {
namespace {

constexpr std::size_t kUnmodelledShown = 8;

struct ValidateArguments : CommonOptions {
  std::string input, machine_file;
  ValidationOptions validation;
};

Json with_verdict(Json object, Verdict verdict) {
  object["ok"] = verdict != Verdict::Fail;
  object["ignored"] = verdict == Verdict::Ignored;
  return object;
}

/// Counts stay whole numbers.
Json number_json(double value) {
  return value == std::floor(value) && std::fabs(value) < 0x1p62 ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json launch_json(const Validation& launch) {
  Json rows = Json::array(), outputs = Json::array(), values = Json::array();
  for (const ValidationRow& row : launch.rows) {
    rows.push_back(with_verdict({{"name", row.name},
                                 {"unit", row.unit},
                                 {"predicted", number_json(row.predicted)},
                                 {"measured", number_json(row.measured)},
                                 {"samples", row.samples},
                                 {"error", row.error()},
                                 {"tolerance", row.tolerance}},
                                row.verdict));
    if (row.predicted_cold) rows.back()["predicted_cold"] = number_json(*row.predicted_cold);
    if (row.predicted_warm) rows.back()["predicted_warm"] = number_json(*row.predicted_warm);
  }
  for (const OutputComparison& output : launch.outputs) {
    outputs.push_back(with_verdict({{"argument", output.argument},
                                    {"name", output.name},
                                    {"elements", output.elements},
                                    {"unequal", output.unequal},
                                    {"wrong", output.wrong},
                                    {"tolerance", output.tolerance}},
                                   output.verdict));
  }
  for (const ProbedValue& value : launch.probed) {
    values.push_back(with_verdict({{"key", value.key},
                                   {"configured", value.configured},
                                   {"measured", value.measured},
                                   {"evidence", value.evidence}},
                                  value.verdict));
  }
  return {{"launch", launch.launch},
          {"kernel", launch.kernel},
          {"gpu", launch.gpu},
          {"source", launch.source},
          {"hardware", launch.hardware},
          {"cache_state", name_of(launch.cache_state)},
          {"ok", launch.ok()},
          {"rows", rows},
          {"outputs", outputs},
          {"machine_values", values},
          {"unmodelled", launch.unmodelled},
          {"warnings", launch.warnings}};
}

Json report_json(const ValidationReport& report) {
  if (!report.folder) return launch_json(report.launches.front());
  Json launches = Json::array(), contradicted = Json::array();
  for (const Validation& launch : report.launches) launches.push_back(launch_json(launch));
  for (const ProbedValue& value : report.contradicted()) contradicted.push_back(value.key);
  return {{"ok", report.ok()},
          {"launches", launches},
          {"contradicted", contradicted},
          {"unmeasured", report.unmeasured},
          {"refused", report.refused}};
}

std::string figure(double value) {
  return value == std::floor(value) && value < 0x1p62 ? with_commas(static_cast<std::int64_t>(value))
                                                      : fmt::format("{:.2f}", value);
}

std::string rows_text(const Validation& launch) {
  const std::vector<ValidationRow>& rows = launch.rows;
  if (rows.empty()) return {};
  const bool both = rows.front().predicted_warm.has_value();
  const auto predictions = [&](const ValidationRow& row) {
    if (!both) return figure(row.predicted);
    return fmt::format("{:>14}{:>14}", figure(row.predicted_cold.value_or(0)), figure(row.predicted_warm.value_or(0)));
  };
  constexpr auto kLine = "{:<28}{:>15}{:>14} {:<14}{:>8}{:>8}  {}\n";
  std::string text =
      both ? wrapped("", fmt::format(
                             "The file does not say how the caches began, so both are predicted. The {} one is judged.",
                             name_of(launch.cache_state)))
           : fmt::format("Caches start {}.\n", name_of(launch.cache_state));
  text += fmt::format(kLine, "", both ? fmt::format("{:>14}{:>14}", "cold", "warm") : "predicted", "measured", "",
                      "error", "allowed", "verdict");
  for (const ValidationRow& row : rows) {
    const std::string error = row.error() == 0             ? "none"
                              : std::isfinite(row.error()) ? fmt::format("{:+.3g}%", 100 * row.error())
                                                           : "-";
    text +=
        fmt::format(kLine, row.name, predictions(row), figure(row.measured), row.unit, error,
                    row.tolerance == 0 ? "none" : fmt::format("{:.3g}%", 100 * row.tolerance), name_of(row.verdict));
  }
  return text;
}

std::string output_text(const OutputComparison& output) {
  const std::string all = counted(static_cast<std::int64_t>(output.elements), "element");
  if (output.unequal == 0)
    return fmt::format("{}: {} equal bit for bit: {}\n", output.name, all, name_of(output.verdict));
  return wrapped("",
                 fmt::format("{}: {} of {} differ, {} by more than {:g}; the worst is element {}, {} against {}: {}",
                             output.name, output.unequal, all, output.wrong, output.tolerance, output.worst_index,
                             output.worst_predicted, output.worst_measured, name_of(output.verdict)));
}

std::string probed_text(const std::vector<ProbedValue>& values) {
  if (values.empty()) return {};
  constexpr auto kLine = "{:<26}{:<18}{:<18}{:<9}{}\n";
  std::string text = fmt::format(kLine, "machine value", "configured", "measured", "verdict", "from");
  for (const ProbedValue& value : values) {
    text += fmt::format(kLine, value.key, value.configured, value.measured.empty() ? "no value fits" : value.measured,
                        name_of(value.verdict), value.evidence);
  }
  return text;
}

std::string warnings_text(const std::vector<std::string>& warnings) {
  std::string text;
  for (const std::string& warning : warnings) text += wrapped("warning: ", warning);
  return text;
}

std::string launch_text(const Validation& launch) {
  std::string text =
      heading(fmt::format("{} on {}: {}", launch.kernel, launch.gpu, launch.ok() ? "ok" : "out of tolerance"));
  text += fmt::format("\nagainst {}{}\n\n", launch.source, launch.hardware ? "" : " (not hardware)");
  text += rows_text(launch) + probed_text(launch.probed);
  for (const OutputComparison& output : launch.outputs) text += output_text(output);
  if (const std::size_t count = launch.unmodelled.size(); count > 0) {
    const std::span shown(launch.unmodelled.data(), std::min(count, kUnmodelledShown));
    text += wrapped(
        "not modelled: ",
        fmt::format("{}{}", fmt::join(shown, ", "),
                    count > shown.size() ? fmt::format(" and {} more, which --json lists", count - shown.size()) : ""));
  }
  return text + warnings_text(launch.warnings);
}

/// Probes share one table, and the other launches follow in full.
std::string folder_text(const ValidationReport& report) {
  std::string text, probe_source;
  std::vector<ProbedValue> probed;
  std::vector<std::string> warnings;
  for (const Validation& launch : report.launches) {
    if (launch.probed.empty()) {
      text += fmt::format("{}: {}\n", launch.launch, launch_text(launch));
      continue;
    }
    probe_source = fmt::format("probes on {} against {}", launch.gpu, launch.source);
    probed.insert(probed.end(), launch.probed.begin(), launch.probed.end());
    for (const std::string& warning : launch.warnings) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
  }
  if (!probed.empty()) text += heading(probe_source) + "\n" + probed_text(probed) + warnings_text(warnings) + "\n";
  for (const std::string& reason : report.refused) text += wrapped("refused: ", reason);
  if (!report.unmeasured.empty())
    text += wrapped("not measured: ", fmt::format("{}", fmt::join(report.unmeasured, ", ")));
  for (const ProbedValue& value : report.contradicted())
    text += fmt::format("The hardware contradicts {}.\n", value.key);
  return text + fmt::format("Within tolerance: {} of {}.\n", std::ranges::count_if(report.launches, &Validation::ok),
                            report.launches.size() + report.refused.size());
}

ValidationReport run_validation(ValidateArguments options) {
  ProgressLine progress;
  options.request.input = options.input;
  options.validation.run = options.run;
  options.validation.run.engine.progress = progress.callback();
  return validate(options.request, options.validation);
}

void write_machine(const std::filesystem::path& file, const ValidationReport& report) {
  for (const Validation& launch : report.launches) {
    if (std::error_code absent; std::filesystem::equivalent(file, launch.gpu_argument, absent)) {
      throw InputError(file, 0, "the corrected machine builds on this file, so write it to another");
    }
  }
  write_file(file, corrected_machine(report));
}

ExitStatus run(const ValidateArguments& options) {
  if (options.validation.against.empty()) throw InputError("validate needs --against PATH (see --help)");
  const ValidationReport report = run_validation(options);
  if (!options.machine_file.empty()) write_machine(options.machine_file, report);
  if (options.json) {
    print_json(report_json(report));
  } else {
    print(report.folder ? folder_text(report) : launch_text(report.launches.front()));
  }
  if (!report.refused.empty()) return ExitStatus::BadInput;
  return report.ok() ? ExitStatus::Done : ExitStatus::Findings;
}

}  // namespace

void add_validate_command(Command& root) {
  Command command =
      root.add_command("validate", "Set a prediction beside a measurement",
                       "  cdnasim validate transpose.toml --against transpose.json\n"
                       "  cdnasim validate gemm.toml --against run_counter_collection.csv --ignore time_us\n"
                       "  cdnasim validate kernels/probes --against results --write-machine mine.toml");
  const auto options = std::make_shared<ValidateArguments>();
  command.required("INPUT", options->input, "What `run` takes, or a folder of launch files");
  add_validation_options(command, options->validation);
  command.option("--write-machine", "FILE.toml", options->machine_file, "Write the machine as the probes correct it");
  add_common_options(command, *options);
  add_launch_options(command, *options);
  add_run_options(command, *options);
  command.action([options] { return run(*options); });
}

}  // namespace cdnasim::ui
