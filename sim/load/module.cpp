#include "sim/load/module.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/load/code_unit.h"
#include "sim/load/demangle.h"
#include "sim/load/isolation/tasks.h"
#include "sim/load/kernel_search.h"
#include "sim/support/error.h"

namespace cdnasim::load {

Module::Module(std::filesystem::path path, const LoadOptions& options, Memory memory)
    : path_(std::move(path)), memory_(std::move(memory)) {
  for_each_unit(path_, options, [&](const CodeUnit& unit) { units_.push_back(unit); });
}

Module::Module(const std::string& name, std::string bytes, const LoadOptions& options, Memory memory)
    : path_(name), memory_(std::move(memory)) {
  for_each_unit(share(std::move(bytes)), name, options, [&](const CodeUnit& unit) { units_.push_back(unit); });
}

Module::~Module() = default;

void Module::map(CodeUnit& unit) const {
  if (unit.object->base() != kImageBase) return;
  std::uint64_t end = 0;
  for (const Segment& segment : unit.object->image().segments) end = std::max(end, segment.address + segment.size);
  const std::uint64_t base = memory_.allocate(round_up<std::uint64_t>(end, 4096));
  unit.object = std::make_shared<const CodeObject>(*unit.object, base);
  for (const Segment& segment : unit.object->image().segments) memory_.write(base + segment.address, segment.bytes);
}

std::shared_ptr<const Program> Module::kernel(const std::string& name) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
  const auto one_process = hold_llvm_process();
  KernelSearch search(path_, name);
  for (const CodeUnit& unit : units_) search.consider(unit);
  const FoundKernel found = search.only_match();
  CodeUnit& unit = *std::ranges::find(units_, found.unit.object, &CodeUnit::object);
  map(unit);
  Program program = build_program(unit, *found.kernel, Detail::Everything);
  program.assumptions.insert(program.assumptions.end(), found.unit.assumptions.begin() + std::ssize(unit.assumptions),
                             found.unit.assumptions.end());
  // The device holds the image, and the host may set any variable in it.
  program.segments.clear();
  program.unset_variables.clear();
  return kernels_[name] = std::make_shared<const Program>(std::move(program));
}

std::string Module::first_contents(std::uint64_t address, std::uint64_t bytes) const {
  std::string contents(bytes, '\0');
  for (const CodeUnit& unit : units_) {
    if (unit.object->base() == kImageBase) continue;
    const std::uint64_t offset = address - unit.object->base();
    const Segment* segment = unit.object->image().segment_at(offset);
    if (segment != nullptr && offset - segment->address < segment->bytes.size())
      segment->bytes.copy(contents.data(), bytes, offset - segment->address);
  }
  return contents;
}

Module::Variable Module::variable(const std::string& name) {
  for (CodeUnit& unit : units_) {
    for (const ElfFile::Symbol& symbol : unit.object->elf().symbols) {
      if (symbol.variable_bytes == 0 || (symbol.name != name && signature(std::string(symbol.name)) != name)) continue;
      const Variable unmapped{unit.object->address_of(symbol), symbol.variable_bytes};
      map(unit);
      return {unit.object->base() + unmapped.address, unmapped.bytes};
    }
  }
  throw InputError(path_, 0, fmt::format("it has no __device__ or __constant__ variable '{}'", name));
}

}  // namespace cdnasim::load
