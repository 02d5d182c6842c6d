// Finds the kernel that a user means by part of its name.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/load/code_unit.h"

namespace cdnasim::load {

struct FoundKernel {
  CodeUnit unit;
  const ObjectKernel* kernel = nullptr;  ///< In `unit`.
};

/// The symbol, with "@" and the variant if there is one.
std::string selector_of(const CodeUnit& unit, const ObjectKernel& kernel);

/// Sees an input's units one by one, and keeps only those that it may choose from.
class KernelSearch {
 public:
  KernelSearch(std::string file, std::string wanted) : file_(std::move(file)), wanted_(std::move(wanted)) {}

  /// Returns the unit's kernels that match and have not been seen before.
  std::vector<const ObjectKernel*> consider(const CodeUnit& unit);

  /// Throws InputError, listing what there is, if nothing has matched.
  void require_match() const;

  /// A whole name beats a part, and gfx942 beats gfx950. Throws InputError unless that leaves one kernel.
  FoundKernel only_match() const;

 private:
  enum class Match : std::uint8_t { Symbol, Name, Part, None };

  struct Group {
    FoundKernel first;
    std::size_t count = 0;
    std::vector<std::string> examples;

    std::string listed() const;
  };

  Match match(const CodeUnit& unit, const ObjectKernel& kernel) const;

  std::string file_;
  std::string wanted_;
  std::set<std::pair<Target, std::string>> seen_;
  std::map<std::pair<Match, Target>, Group> groups_;
};

}  // namespace cdnasim::load
