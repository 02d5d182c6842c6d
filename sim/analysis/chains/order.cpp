#include <algorithm>

#include "sim/analysis/chains/region.h"
#include "sim/support/ranking.h"

namespace cdnasim::chains {
namespace {

using check::InstructionFacts;

bool is_mfma(const InstructionFacts& facts) { return facts.timing.unit == Unit::Mfma; }
bool is_wait(const InstructionFacts& facts) { return facts.timing.kind == TimingKind::WaitCount; }

RegisterSet shared_registers(const InstructionFacts& a, const InstructionFacts& b) {
  return (a.use.writes & (b.use.reads | b.use.writes)) | (a.use.reads & b.use.writes);
}

/// For each MFMA, the first MFMA of its chain. One continues a chain if it accumulates onto that chain's last result.
std::vector<int> chain_heads(Region region) {
  std::vector<int> heads(region.size(), -1);
  std::vector<bool> continued(region.size());
  for (int at = 0; at < std::ssize(region); ++at) {
    if (!is_mfma(region[at])) continue;
    const auto& operands = region[at].instruction->operands;
    const RegisterSet accumulator = registers_of(operands[region[at].timing.mfma.sparse ? 0 : 3]);
    int writer = at - 1;
    while (writer >= 0 && (region[writer].use.writes & accumulator).none()) --writer;
    const bool continues = writer >= 0 && is_mfma(region[writer]) && !continued[writer];
    if (continues) continued[writer] = true;
    heads[at] = continues ? heads[writer] : at;
  }
  return heads;
}

class Scheduler {
 public:
  explicit Scheduler(Region region) : region_(region), heads_(chain_heads(region)), placed_(region.size()) {
    for (int at = 0; at < std::ssize(region); ++at) {
      if (is_mfma(region[at])) wanted_.push_back(at);
    }
    for (const int at : wanted_) result_.chains += heads_[at] == at && std::ranges::count(heads_, at) > 1 ? 1 : 0;
    rank_by<std::less<>>(wanted_, [&](int at) { return heads_[at]; });
  }

  /// Each place that an MFMA had goes to the next one that is wanted.
  Reordering run() && {
    int mfma_places = 0;
    for (int at = 0; at < std::ssize(region_); ++at) {
      if (is_mfma(region_[at])) {
        if (++mfma_places > mfmas_placed_) place(next_wanted());
      } else if (!is_wait(region_[at])) {
        place(at);
      }
    }
    return std::move(result_);
  }

 private:
  int next_wanted() const {
    return *std::ranges::find_if(wanted_, [&](int at) { return !placed_[at]; });
  }

  bool must_precede(int earlier, int later) const {
    if (is_wait(region_[earlier])) return false;
    return (!is_mfma(region_[earlier]) && !is_mfma(region_[later])) ||
           shared_registers(region_[earlier], region_[later]).any();
  }

  /// Places `last`, after all that it depends on.
  void place(int last) {
    if (placed_[last]) return;
    Order needed{last};
    for (int earlier = last - 1; earlier >= 0; --earlier) {
      if (placed_[earlier]) continue;
      const auto later = std::ranges::find_if(needed, [&](int at) { return must_precede(earlier, at); });
      if (later == needed.end()) continue;
      if (is_mfma(region_[earlier]) && heads_[earlier] > heads_[next_wanted()] && result_.blocker < 0) {
        result_.blocker = earlier;
        result_.blocked = *later;
        result_.registers = shared_registers(region_[earlier], region_[*later]);
      }
      needed.push_back(earlier);
    }
    std::for_each(needed.rbegin(), needed.rend(), [&](int at) { append(at); });
  }

  void append(int at) {
    placed_[at] = true;
    result_.order.push_back(at);
    if (!is_mfma(region_[at])) return;
    result_.moved |= at < last_mfma_;
    last_mfma_ = at;
    ++mfmas_placed_;
  }

  Region region_;
  std::vector<int> heads_;
  std::vector<bool> placed_;
  Order wanted_;
  int mfmas_placed_ = 0;
  int last_mfma_ = -1;
  Reordering result_;
};

}  // namespace

Reordering serial_order(Region region) { return Scheduler(region).run(); }

}  // namespace cdnasim::chains
