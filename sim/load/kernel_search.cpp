#include "sim/load/kernel_search.h"

#include <fmt/core.h>

#include "sim/load/kernel_name.h"
#include "sim/load/processor.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

constexpr std::size_t kExamples = 12;
constexpr std::size_t kExampleWidth = 240;

std::string with_variant(const std::string& name, const CodeUnit& unit) {
  return unit.variant.empty() ? name : name + "@" + unit.variant;
}

std::string example(const CodeUnit& unit, const ObjectKernel& kernel) {
  std::string text =
      with_variant(kernel.symbol.empty() ? plain_name("", unit.object->file()) : signature(kernel.symbol), unit);
  if (text.size() > kExampleWidth) text.replace(kExampleWidth / 2, text.size() - kExampleWidth, "...");
  if (unit.hints.block_threads == 0) return text;
  return fmt::format("{}  ({} warps, {} bytes of LDS)", text, unit.hints.block_threads / kLanes,
                     with_commas(unit.hints.dynamic_lds));
}

}  // namespace

std::string selector_of(const CodeUnit& unit, const ObjectKernel& kernel) { return with_variant(kernel.symbol, unit); }

std::string KernelSearch::Group::listed() const {
  std::string text;
  for (const std::string& line : examples) text += "\n  " + line;
  if (count > examples.size())
    text += fmt::format("\n  and {} more, which `cdnasim inspect` lists", with_commas(count - examples.size()));
  return text;
}

KernelSearch::Match KernelSearch::match(const CodeUnit& unit, const ObjectKernel& kernel) const {
  if (wanted_.empty()) return Match::Part;
  const std::string selector = selector_of(unit, kernel);
  if (wanted_ == selector || wanted_ == selector + ".kd") return Match::Symbol;
  const std::string name = plain_name(kernel.symbol, unit.object->file());
  if (wanted_ == name || name.ends_with("::" + wanted_)) return Match::Name;
  const bool part =
      contains(selector, wanted_) || contains(name, wanted_) || contains(signature(kernel.symbol), wanted_);
  return part ? Match::Part : Match::None;
}

std::vector<const ObjectKernel*> KernelSearch::consider(const CodeUnit& unit) {
  std::vector<const ObjectKernel*> matches;
  for (const ObjectKernel& kernel : unit.object->kernels()) {
    if (!seen_.emplace(unit.target, selector_of(unit, kernel)).second) continue;
    const Match quality = match(unit, kernel);
    Group& group = groups_[{quality, unit.target}];
    if (group.count++ < kExamples) group.examples.push_back(example(unit, kernel));
    if (quality == Match::None) continue;
    // A unit can hold a whole expanded bundle in memory.
    group.first = group.count == 1 ? FoundKernel{unit, &kernel} : FoundKernel{};
    matches.push_back(&kernel);
  }
  return matches;
}

void KernelSearch::require_match() const {
  if (groups_.empty()) throw InputError(file_, 0, "it holds no kernel and no instructions");
  const auto& [key, group] = *groups_.begin();
  if (key.first != Match::None) return;
  throw InputError(file_, 0, fmt::format("no kernel's name contains '{}'; it holds:{}", wanted_, group.listed()));
}

FoundKernel KernelSearch::only_match() const {
  require_match();
  const auto& [key, group] = *groups_.begin();
  if (group.count > 1) {
    const std::string kernels = wanted_.empty()
                                    ? fmt::format("it holds {} kernels", with_commas(group.count))
                                    : fmt::format("{} kernels match '{}'", with_commas(group.count), wanted_);
    throw InputError(
        file_, 0,
        fmt::format("{}; choose one with --kernel and any unique part of its name:{}", kernels, group.listed()));
  }
  FoundKernel found = group.first;
  if (key.second == Target::Gfx942 && groups_.contains({key.first, Target::Gfx950})) {
    found.unit.assumptions.push_back(fmt::format(
        "There is code for both targets; that for gfx942 is used ({} takes the other).", gpu_option(Target::Gfx950)));
  }
  return found;
}

}  // namespace cdnasim::load
