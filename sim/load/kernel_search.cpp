#include "sim/load/kernel_search.h"

#include <fmt/core.h>

#include "sim/load/demangle.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

constexpr std::size_t kExamples = 12;
constexpr std::size_t kExampleWidth = 240;

std::string example(const CodeUnit& unit, const Candidate& candidate) {
  const std::string& symbol = candidate.kernel->symbol;
  std::string text = candidate.qualified(symbol.empty() ? plain_name(symbol, unit.object->file()) : signature(symbol));
  if (text.size() > kExampleWidth) text.replace(kExampleWidth / 2, text.size() - kExampleWidth, "...");
  if (unit.hints.block_threads == 0) return text;
  return fmt::format("{}  ({} warps, {} bytes of LDS)", text, unit.hints.block_threads / kLanes,
                     with_commas(unit.hints.dynamic_lds));
}

}  // namespace

KernelSearch::KernelSearch(std::string file, const std::string& wanted)
    : file_(std::move(file)), wanted_(wanted), name_(wanted.substr(0, wanted.find('@'))) {
  if (name_.size() < wanted.size()) variant_ = wanted.substr(name_.size() + 1);
}

std::string KernelSearch::Group::listed() const {
  std::string text;
  for (const std::string& line : examples) text += "\n  " + line;
  if (count > examples.size())
    text += fmt::format("\n  and {} more, which `cdnasim inspect` lists", with_commas(count - examples.size()));
  return text;
}

KernelSearch::Match KernelSearch::match_name(const std::string& symbol) const {
  if (name_.empty()) return Match::Part;
  if (name_ == symbol || name_ == symbol + ".kd") return Match::Symbol;
  const std::string name = plain_name(symbol, file_);
  if (name_ == name || name.ends_with("::" + name_)) return Match::Name;
  return contains(symbol, name_) || contains(name, name_) || contains(signature(symbol), name_) ? Match::Part
                                                                                                : Match::None;
}

KernelSearch::Match KernelSearch::match(const Candidate& candidate) const {
  const Match by_name = match_name(candidate.kernel->symbol);
  const auto in_variant = [&](const std::string& part) { return !candidate.copy && contains(candidate.variant, part); };
  if (variant_.empty()) return by_name == Match::None && in_variant(name_) ? Match::Part : by_name;
  if (variant_ == candidate.variant) return by_name;
  return by_name != Match::None && in_variant(variant_) ? Match::Part : Match::None;
}

std::vector<Candidate> KernelSearch::consider(const CodeUnit& unit) {
  std::vector<Candidate> matches;
  for (const ObjectKernel& kernel : unit.object->kernels()) {
    Candidate candidate{.kernel = &kernel, .variant = unit.variant};
    const int number = ++copies_[{unit.target, candidate.qualified(kernel.symbol)}];
    candidate.copy = number > 1;
    if (candidate.copy) candidate.variant += std::to_string(number);
    const Match quality = match(candidate);
    if (quality != Match::None) matches.push_back(candidate);
    if (candidate.copy && candidate.variant != variant_) continue;

    Group& group = groups_[{quality, unit.target}];
    if (group.count++ < kExamples) group.examples.push_back(example(unit, candidate));
    // A unit can hold a whole expanded bundle in memory.
    group.first = group.count == 1 && quality != Match::None ? FoundKernel{unit, &kernel} : FoundKernel{};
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
  std::vector<std::string>& assumptions = found.unit.assumptions;
  for (const Target other : all_targets()) {
    if (other == key.second || !groups_.contains({key.first, other})) continue;
    assumptions.push_back(fmt::format("There is code for {0} too; that for {1} is used (--gpu {2} takes the other).",
                                      name_of(other), name_of(key.second), traits_of(other).product));
  }
  const auto copies = copies_.find({key.second, found.kernel->symbol});
  if (variant_.empty() && copies != copies_.end() && copies->second > 1) {
    assumptions.push_back(fmt::format(
        "{} kernels have this symbol; the first is used (--kernel NAME@2 takes the second).", copies->second));
  }
  return found;
}

}  // namespace cdnasim::load
