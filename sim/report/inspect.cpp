// The reports that need no run: a file's kernels, its listing, a launch file to fill in, and a machine's values.
#include <utility>

#include "sim/report/json.h"
#include "sim/report/page.h"
#include "sim/support/error.h"

namespace cdnasim {
namespace {

/// More kernels than this get a row each.
constexpr std::size_t kMostInDetail = 3;

Json argument_json(const ArgumentGuide& argument) {
  return {{"offset", argument.offset}, {"name", argument.name}, {"type", argument.type_name()}, {"use", argument.use}};
}

std::string code_json(const std::optional<InspectedKernel::Code>& code) {
  if (!code) return R"("instructions":null,"unsupported":null)";
  return fmt::format(R"("instructions":{},"unsupported":{},"arguments":{})", code->instructions,
                     dumped(code->unsupported), dumped(json_list(code->arguments, argument_json)));
}

/// A library can hold 200,000 kernels, for which a tree would take seconds and a gigabyte.
std::string kernels_json(Inspector& inspector, const std::string& file) {
  std::string text;
  inspector.inspect(file, [&](const InspectedKernel& kernel) {
    const auto& [listed, descriptor, machine, resources, occupancy, code] = kernel;
    text += fmt::format(
        R"({}    {{"file":{},"name":{},"symbol":{},"variant":{},"target":"{}","vgprs":{},"agprs":{},"sgprs":{},)"
        R"("lds_bytes":{},"scratch_bytes":{},"block_threads":{},"occupancy":{{"waves_per_simd":{},"limit":"{}"}},{}}})",
        text.empty() ? "" : ",\n", dumped(file), dumped(listed.name), dumped(listed.symbol), dumped(listed.variant),
        name_of(listed.target), descriptor.vgprs, descriptor.agprs, descriptor.sgprs, resources.lds_bytes,
        descriptor.scratch_bytes, resources.waves * kLanes, occupancy.waves_per_simd, occupancy.limit, code_json(code));
  });
  return text;
}

std::string full_name(const ListedKernel& kernel) {
  return kernel.variant.empty() ? kernel.name : kernel.name + "@" + kernel.variant;
}

std::string unsupported_note(const std::optional<InspectedKernel::Code>& code) {
  return !code || code->unsupported.empty() ? "" : "; unsupported: " + joined(code->unsupported);
}

void add_details(Page& page, const InspectedKernel& kernel) {
  const auto& [listed, descriptor, machine, resources, occupancy, code] = kernel;
  page.section(fmt::format("{} ({})", full_name(listed), name_of(listed.target)));
  if (!listed.symbol.empty() && listed.symbol != listed.name) page.paragraph("  symbol     ", "{}", listed.symbol);
  page.paragraph("  registers  ", "{} VGPRs, {} AGPRs, {} SGPRs{}", descriptor.vgprs, descriptor.agprs,
                 descriptor.sgprs, descriptor.present ? "" : ", counted in the code, which has no descriptor");
  page.paragraph("  memory     ", "{} bytes of LDS, {} bytes of scratch for each lane",
                 with_commas(resources.lds_bytes), with_commas(descriptor.scratch_bytes));
  page.paragraph("  occupancy  ", "{} per SIMD on {} with {} in a workgroup{}{}",
                 counted(occupancy.waves_per_simd, "wave"), machine.name, counted(resources.waves, "wave"),
                 occupancy.next_step.empty() ? "" : "; ", occupancy.next_step);
  if (!code) return;
  page.paragraph("  code       ", "{}{}", counted(code->instructions, "instruction"), unsupported_note(code));
  std::size_t width = 0;
  for (const ArgumentGuide& argument : code->arguments)
    width = std::max(width, argument.name.size() + (argument.name.empty() ? 0 : 2));
  for (std::string_view label = "arguments"; const ArgumentGuide& argument : code->arguments) {
    if (argument.padding()) continue;
    page.text += wrapped(fmt::format("  {:<11}{:#05x}  {:<7}{:<{}}", std::exchange(label, ""), argument.offset,
                                     argument.type_name(), argument.name, width),
                         argument.use);
  }
}

std::string kernels_text(Inspector& inspector, const std::string& file, const ReportOptions& options) {
  Page table{options}, details{options};
  table.line("target  VGPRs AGPRs SGPRs      LDS  scratch waves/SIMD  instructions  kernel");
  std::size_t count = 0;
  bool decoded = true;
  inspector.inspect(file, [&](const InspectedKernel& kernel) {
    const auto& [listed, descriptor, machine, resources, occupancy, code] = kernel;
    table.line("{:<7}{:>6}{:>6}{:>6}{:>9}{:>9}{:>11}{:>14}  {}{}", name_of(listed.target), descriptor.vgprs,
               descriptor.agprs, descriptor.sgprs, with_commas(resources.lds_bytes),
               with_commas(descriptor.scratch_bytes), occupancy.waves_per_simd,
               code ? with_commas(code->instructions) : "-", full_name(listed), unsupported_note(code));
    if (++count <= kMostInDetail) add_details(details, kernel);
    decoded &= code.has_value();
  });
  Page& page = count > kMostInDetail ? table : details;
  if (count > kMostInDetail || !decoded)
    page.line("--kernel with part of a name shows that kernel's code and arguments.");
  return fmt::format("{}: {}\n{}", file, counted(count, "kernel"), page.text);
}

Json machine_value_json(const MachineValue& entry) {
  const auto& [key, value, unit, grade, source] = entry;
  return {{"key", key}, {"value", value}, {"unit", unit}, {"grade", grade}, {"source", source}};
}

}  // namespace

std::string report_of(Inspector& inspector, const std::vector<std::string>& files, std::vector<std::string>& errors,
                      const ReportOptions& options) {
  const char* opening = options.json ? "{\n  \"schema\": 1,\n  \"kernels\": [\n" : "";
  const char* separator = options.json ? ",\n" : "\n";
  std::string text;
  for (const std::string& file : files) {
    try {
      text += (text.empty() ? opening : separator) +
              (options.json ? kernels_json(inspector, file) : kernels_text(inspector, file, options));
    } catch (const InputError& error) {
      errors.emplace_back(error.what());
    }
  }
  if (options.json && !text.empty()) text += "\n  ]\n}\n";
  return text;
}

std::string listing_report(const Program& program, const ReportOptions& options) {
  return options.json ? json_document({{"listing", program.listing}}) : program.listing;
}

std::string template_report(const std::string& text, const std::filesystem::path& file, const ReportOptions& options) {
  if (options.json) return json_document({{"launch", text}});
  return file.empty() ? text : fmt::format("Wrote {0}. Fill it in, then: cdnasim run {0}\n", file.string());
}

std::string report_of(const std::string& gpu, const std::vector<MachineValue>& values, const ReportOptions& options) {
  if (options.json) return json_document({{"gpu", gpu}, {"values", json_list(values, machine_value_json)}});
  Page page{options};
  for (const auto& [key, value, unit, grade, source] : values) {
    page.line("{} = {}{}{} ({})", page.bold(key), value, unit.empty() ? "" : " ", unit, grade);
    if (!source.empty()) page.paragraph("    ", "{}", source);
  }
  return page.text;
}

}  // namespace cdnasim
