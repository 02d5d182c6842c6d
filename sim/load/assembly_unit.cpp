// Assembles text for the target that it is meant for.
#include <fmt/core.h>

#include "sim/load/code_unit.h"
#include "sim/load/object/processor.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

std::map<std::string, std::int64_t> symbols_from(const LoadOptions& options, const std::string& file) {
  std::map<std::string, std::int64_t> symbols;
  for (const auto& [name, text] : options.defines) {
    const std::optional<std::int64_t> value = parse_integer(text);
    if (!value)
      throw InputError(file, 0, fmt::format("in assembly a define is an integer, but {} is '{}'", name, text));
    symbols[name] = *value;
  }
  return symbols;
}

/// Text that names no target may still tell it, by its instructions.
Assembled assemble_for_likely_target(const AssemblyText& text, const std::string& file, const LoadOptions& options,
                                     CodeUnit& unit) {
  const std::map<std::string, std::int64_t> symbols = symbols_from(options, file);
  try {
    return assemble(text, file, unit.target, symbols);
  } catch (const InputError& error) {
    const bool unknown_here = contains(error.what(), "not supported on this GPU");
    if (!text.processor.empty() || !(unknown_here || contains(error.what(), "operand"))) throw;
    std::optional<InputError> on_other;
    for (const Target other : all_targets()) {
      if (other == unit.target) continue;
      Assembled assembled;
      try {
        assembled = assemble(text, file, other, symbols);
      } catch (const InputError& other_error) {
        on_other = other_error;
        continue;
      }
      if (options.target)
        throw InputError(fmt::format("{}\n{}", error.what(), wrong_gpu(name_of(other), options.target)));
      unit.target = other;
      return assembled;
    }
    if (options.target || !unknown_here) throw;
    throw InputError(on_other.value_or(error));
  }
}

}  // namespace

CodeUnit assembly_unit(std::string_view text, const std::string& file, const LoadOptions& options) {
  const auto input = std::make_shared<AssemblyInput>(plain_text(text));
  const AssemblyText prepared = prepare_assembly(input->text);
  CodeUnit unit{.assembly = input, .target = options.target.value_or(kDefaultTarget)};
  if (!prepared.processor.empty()) {
    const std::optional<Target> target = target_running(prepared.processor, options.target);
    if (!target) throw InputError(file, prepared.processor_line, wrong_gpu(prepared.processor, options.target));
    unit.target = *target;
  }
  input->assembled = assemble_for_likely_target(prepared, file, options, unit);

  if (prepared.processor.empty() && !options.target) {
    unit.assumptions.push_back(
        fmt::format("The code names no target, so it is taken as {} (--gpu).", name_of(unit.target)));
  }
  unit.bytes = {input->assembled.object, input};
  unit.object = std::make_shared<const CodeObject>(read_elf(unit.bytes.view, file), file);
  return unit;
}

}  // namespace cdnasim::load
