#include "sim/load/load.h"

#include "sim/load/catalog.h"
#include "sim/load/code_unit.h"
#include "sim/load/demangle.h"
#include "sim/load/kernel_search.h"
#include "sim/load/triton_folder.h"

namespace cdnasim {
namespace {

LaunchHints with_parameters(LaunchHints hints, const std::string& symbol) {
  if (hints.parameters.empty()) {
    for (std::string& type : load::parameter_types(symbol)) hints.parameters.push_back({.type = std::move(type)});
  }
  return hints;
}

}  // namespace

LoadedKernel load_kernel(const std::filesystem::path& path, const LoadOptions& options) {
  const auto one_process = load::hold_llvm_process();
  load::KernelSearch search(path, options.kernel);
  load::for_each_unit(path, options, [&](const load::CodeUnit& unit) { search.consider(unit); });
  const auto [unit, kernel] = search.only_match();
  if (!unit.assembly_beside.empty()) {
    return load_kernel(unit.assembly_beside, {.target = unit.target, .kernel = kernel->symbol});
  }
  return {load::build_program(unit, *kernel, load::Detail::Everything), with_parameters(unit.hints, kernel->symbol)};
}

Program load_assembly(std::string_view text, const std::string& name, const LoadOptions& options) {
  const auto one_process = load::hold_llvm_process();
  load::KernelSearch search(name, options.kernel);
  search.consider(load::assembly_unit(text, name, options));
  const auto [unit, kernel] = search.only_match();
  return load::build_program(unit, *kernel, load::Detail::Everything);
}

LaunchHints launch_hints(const Program& program) {
  return with_parameters(load::triton_hints(program.file), program.symbol);
}

void for_each_kernel(const std::filesystem::path& path, const LoadOptions& options,
                     const std::function<void(const ListedKernel&)>& visit) {
  const auto one_process = load::hold_llvm_process();
  load::KernelSearch search(path, options.kernel);
  load::for_each_unit(path, options, [&](const load::CodeUnit& unit) {
    for (const load::Candidate& candidate : search.consider(unit)) {
      const load::ObjectKernel* kernel = candidate.kernel;
      visit({.name = load::plain_name(kernel->symbol, unit.object->file()),
             .symbol = kernel->symbol,
             .variant = candidate.variant,
             .selector = candidate.qualified(kernel->symbol),
             .target = unit.target,
             .descriptor = kernel->descriptor,
             .arguments = kernel->arguments,
             .hints = with_parameters(unit.hints, kernel->symbol),
             .decode = [&] { return load::build_program(unit, *kernel, load::Detail::CodeOnly); }});
    }
  });
  search.require_match();
}

}  // namespace cdnasim
