// Finds the kernel that a user means by part of its name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/load/code_unit.h"

namespace cdnasim::load {

struct FoundKernel {
  CodeUnit unit;
  const ObjectKernel* kernel = nullptr;  ///< In `unit`.
};

struct Candidate {
  const ObjectKernel* kernel = nullptr;
  std::string variant;  ///< Triton's, or from "2" on for a library's further kernels with the same symbol.
  bool copy = false;

  /// "NAME@VARIANT", or just the name.
  std::string qualified(const std::string& name) const { return variant.empty() ? name : name + "@" + variant; }
};

/// Sees an input's units one by one, and keeps only those that it may choose from.
class KernelSearch {
 public:
  /// `wanted` is part of a name or of a variant, or one of each as NAME@VARIANT.
  KernelSearch(std::string file, const std::string& wanted);

  /// Returns the unit's kernels that match.
  std::vector<Candidate> consider(const CodeUnit& unit);

  /// Throws InputError, listing what there is, if nothing has matched.
  void require_match() const;

  /// A whole name beats a part, an older target a newer, and a kernel beats its copies. Throws InputError unless that
  /// leaves one.
  FoundKernel only_match() const;

 private:
  enum class Match : std::uint8_t { Symbol, Name, Part, None };

  struct Group {
    FoundKernel first;
    std::size_t count = 0;
    std::vector<std::string> examples;

    std::string listed() const;
  };

  Match match_name(const std::string& symbol) const;
  Match match(const Candidate& candidate) const;

  std::string file_;
  std::string wanted_, name_, variant_;
  std::map<std::pair<Target, std::string>, int> copies_;
  std::map<std::pair<Match, Target>, Group> groups_;
};

}  // namespace cdnasim::load
