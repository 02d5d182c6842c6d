// A patience diff. Instructions whose text is unique in both programs are anchors; those anchors that keep their
// order split the programs into stretches, which are matched in the same way. What is left has moved or changed.
#include "sim/analysis/match_lines.h"

#include <algorithm>
#include <unordered_map>

namespace cdnasim {
namespace {

using Pair = std::pair<InstructionIndex, InstructionIndex>;

/// How alike two instructions must be to match, strictest first.
enum class Likeness : std::uint8_t { Text, AllButRegisters, Mnemonic };
constexpr int kMaxDepth = 32;

std::string key_of(const Instruction& instruction, Likeness likeness) {
  // A branch's offset changes with any edit between it and its target.
  if (likeness == Likeness::Mnemonic || instruction.branch_target != kNoInstruction) return instruction.mnemonic;
  if (likeness == Likeness::Text) return instruction.text;
  std::string key = instruction.mnemonic;
  for (const Modifier& modifier : instruction.modifiers) key += ' ' + modifier.name + modifier.text;
  return key;
}

/// The longest run of `pairs`, which rise in A, that also rises in B.
std::vector<Pair> longest_rising(const std::vector<Pair>& pairs) {
  std::vector<int> ends;
  std::vector<int> before(pairs.size());
  for (int i = 0; i < std::ssize(pairs); ++i) {
    const auto length =
        std::ranges::lower_bound(ends, pairs[i].second, {}, [&](int end) { return pairs[end].second; }) - ends.begin();
    before[i] = length > 0 ? ends[length - 1] : -1;
    if (length == std::ssize(ends)) ends.push_back(i);
    ends[length] = i;
  }
  std::vector<Pair> run;
  for (int i = ends.empty() ? -1 : ends.back(); i >= 0; i = before[i]) run.push_back(pairs[i]);
  std::ranges::reverse(run);
  return run;
}

class Matcher {
 public:
  Matcher(const Program& a, const Program& b)
      : a_(a), b_(b), partner_(a.instructions.size(), kNoInstruction), taken_(b.instructions.size()) {}

  std::vector<LineMatch> match() {
    // Equal text anywhere beats a similar instruction in the same place.
    for (const Likeness likeness : {Likeness::Text, Likeness::AllButRegisters, Likeness::Mnemonic}) {
      likeness_ = likeness;
      match_between(in_place(), {0, 0}, {partner_.size(), taken_.size()}, 0);
      for (const Pair& pair : candidates({0, 0}, {partner_.size(), taken_.size()}, false)) join(pair);
    }
    return describe();
  }

 private:
  void join(Pair pair) {
    partner_[pair.first] = pair.second;
    taken_[pair.second] = true;
  }

  /// The matches that keep their order.
  std::vector<Pair> in_place() const {
    std::vector<Pair> pairs;
    for (InstructionIndex i = 0; i < partner_.size(); ++i) {
      if (partner_[i] != kNoInstruction) pairs.emplace_back(i, partner_[i]);
    }
    return longest_rising(pairs);
  }

  /// Pairs the n-th free instruction of A that has some key with the n-th of B.
  std::vector<Pair> candidates(Pair first, Pair end, bool unique_only) const {
    std::unordered_map<std::string, std::array<std::vector<InstructionIndex>, 2>> by_key;
    for (InstructionIndex i = first.first; i < end.first; ++i) {
      if (partner_[i] == kNoInstruction) by_key[key_of(a_.instructions[i], likeness_)][0].push_back(i);
    }
    for (InstructionIndex i = first.second; i < end.second; ++i) {
      if (!taken_[i]) by_key[key_of(b_.instructions[i], likeness_)][1].push_back(i);
    }
    std::vector<Pair> pairs;
    for (const auto& [key, sides] : by_key) {
      if (unique_only && (sides[0].size() != 1 || sides[1].size() != 1)) continue;
      for (std::size_t n = 0; n < std::min(sides[0].size(), sides[1].size()); ++n) {
        pairs.emplace_back(sides[0][n], sides[1][n]);
      }
    }
    std::ranges::sort(pairs);
    return pairs;
  }

  void match_between(const std::vector<Pair>& anchors, Pair first, Pair end, int depth) {
    for (const Pair& anchor : anchors) {
      match_stretch(first, anchor, depth);
      join(anchor);
      first = {anchor.first + 1, anchor.second + 1};
    }
    match_stretch(first, end, depth);
  }

  void match_stretch(Pair first, Pair end, int depth) {
    if (first.first == end.first || first.second == end.second || depth == kMaxDepth) return;
    std::vector<Pair> anchors = longest_rising(candidates(first, end, true));
    if (anchors.empty()) anchors = longest_rising(candidates(first, end, false));
    if (!anchors.empty()) match_between(anchors, first, end, depth + 1);
  }

  std::vector<LineMatch> describe() const {
    std::vector<LineMatch> matches;
    matches.reserve(partner_.size());
    for (InstructionIndex i = 0; i < partner_.size(); ++i) {
      matches.push_back({i, partner_[i], partner_[i] == kNoInstruction ? LineChange::Removed : LineChange::Moved});
    }
    for (const auto& [i, j] : in_place()) {
      const bool same = key_of(a_.instructions[i], Likeness::Text) == key_of(b_.instructions[j], Likeness::Text);
      matches[i].change = same ? LineChange::Same : LineChange::Edited;
    }
    for (InstructionIndex j = 0; j < taken_.size(); ++j) {
      if (!taken_[j]) matches.push_back({kNoInstruction, j, LineChange::Added});
    }
    return matches;
  }

  const Program& a_;
  const Program& b_;
  Likeness likeness_ = Likeness::Text;
  std::vector<InstructionIndex> partner_;  ///< For each instruction of A.
  std::vector<bool> taken_;                ///< For each instruction of B.
};

}  // namespace

std::vector<LineMatch> match_lines(const Program& a, const Program& b) { return Matcher(a, b).match(); }

std::string_view name_of(LineChange change) {
  static constexpr std::array<std::string_view, 5> kNames{"same", "edited", "moved", "removed", "added"};
  return kNames[static_cast<int>(change)];
}

}  // namespace cdnasim
