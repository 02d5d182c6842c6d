#include "model/lds/lds_banks.h"

#include <algorithm>
#include <bit>
#include <span>

#include "model/machine/machine.h"

namespace cdnasim {
namespace {

constexpr int kMostBanks = 128;
constexpr int kMostGroups = 8;

constexpr int group_of(LaneGrouping grouping, int lane) {
  const auto bit = [lane](int position) { return lane >> position & 1; };
  switch (grouping) {
    case LaneGrouping::Whole: return 0;
    case LaneGrouping::Halves: return lane / 32;
    case LaneGrouping::Quarters: return lane / 16;
    case LaneGrouping::Eighths: return lane / 8;
    case LaneGrouping::CrossedQuarters: return 2 * bit(5) + (bit(2) ^ bit(3) ^ bit(4));
    case LaneGrouping::CrossedEighths: return 4 * bit(5) + 2 * bit(3) + (bit(2) ^ bit(4));
  }
  return 0;
}

std::span<const LaneMask> groups_of(LaneGrouping grouping) {
  static constexpr auto kGroups = [] {
    std::array<std::array<LaneMask, kMostGroups>, 6> groups{};
    for (std::size_t kind = 0; kind < groups.size(); ++kind) {
      for (int lane = 0; lane < kLanes; ++lane)
        groups[kind][group_of(static_cast<LaneGrouping>(kind), lane)] |= LaneMask{1} << lane;
    }
    return groups;
  }();
  const auto& groups = kGroups[static_cast<int>(grouping)];
  return {groups.begin(), std::ranges::find(groups, LaneMask{0})};
}

template <class Predicate>
LaneMask lanes_where(LaneMask lanes, const Lanes& addresses, const Predicate& predicate) {
  LaneMask found = 0;
  for (int lane = 0; lane < kLanes; ++lane) found |= LaneMask{predicate(addresses[lane])} << lane;
  return found & lanes;
}

/// The distinct dwords that one lane group asks of each bank, in lane order.
class BankQueues {
 public:
  /// Returns the pass that serves the dword. Requests with equal keys share one.
  int request(int bank, std::uint32_t key, bool takes_turns) {
    std::uint32_t* queue = keys_[bank].data();
    const int length = lengths_[bank];
    const int position = static_cast<int>(std::find(queue, queue + length, key) - queue);
    if (position < length && !takes_turns) return position;
    if (position == length) distinct_passes_ = std::max<int>(distinct_passes_, ++distinct_[bank]);
    queue[length] = key;
    if (++lengths_[bank] > passes_) {
      passes_ = lengths_[bank];
      worst_bank_ = bank;
    }
    return length;
  }

  int passes() const { return passes_; }
  int distinct_passes() const { return distinct_passes_; }
  int worst_bank() const { return worst_bank_; }

 private:
  std::array<std::array<std::uint32_t, 4 * kLanes>, kMostBanks> keys_;
  std::array<std::uint16_t, kMostBanks> lengths_{};
  std::array<std::uint16_t, kMostBanks> distinct_{};
  int passes_ = 1;
  int distinct_passes_ = 1;
  int worst_bank_ = 0;
};

class BankRule {
 public:
  /// Keeps the lane-by-lane detail only if `explained`.
  BankRule(const Machine& machine, const LdsOpcode& opcode, bool explained)
      : lds_(machine.lds),
        banking_(lds_.banking[static_cast<int>(opcode.kind)]),
        opcode_(opcode),
        explained_(explained) {
    result_.banks = banking_.banks;
    result_.groups_measured = banking_.measured;
  }

  LdsExplanation apply(const LdsAccess& access) && {
    const bool one_access = opcode_.addresses == 2 && lanes_differing(access) == 0;
    for (int which = 0; which < (one_access ? 1 : opcode_.addresses); ++which) serve_address(access, which);
    return std::move(result_);
  }

 private:
  static LaneMask lanes_differing(const LdsAccess& access) {
    LaneMask differing = 0;
    for (int lane = 0; lane < kLanes; ++lane)
      differing |= LaneMask{access.addresses[0][lane] != access.addresses[1][lane]} << lane;
    return differing & (access.active != 0 ? access.active : kAllLanes);
  }

  void serve_address(const LdsAccess& access, int which) {
    const Lanes& addresses = access.addresses[which];
    const std::uint32_t alignment = std::bit_ceil(std::uint32_t{opcode_.bytes});
    const LaneMask outside =
        lanes_where(access.active, addresses, [&](auto address) { return address >= access.limit; });
    const LaneMask misaligned = lanes_where(access.active & ~outside, addresses,
                                            [&](auto address) { return (address & (alignment - 1)) != 0; });
    result_.out_of_range |= outside;
    result_.misaligned |= misaligned;

    const auto groups = groups_of(banking_.groups);
    // A misaligned access goes lane by lane, and the hardware counts no conflicts in it.
    const LaneMask served = misaligned != 0 ? 0 : access.active & ~outside;
    for (const LaneMask group : groups) serve_group(group, served, addresses, which);
    if (misaligned != 0)
      result_.cost.unaligned_cycles += std::max(0, lds_.misaligned_cycles - static_cast<int>(groups.size()));
  }

  void serve_group(LaneMask group, LaneMask served, const Lanes& addresses, int which) {
    const bool keyed_by_byte = opcode_.bytes < 4 && opcode_.dwords_sent > 0 && !lds_.merges_narrow_writes;
    const int dwords = divide_up<int>(opcode_.bytes, 4);
    BankQueues queues;
    LaneGroupPasses detail{.lanes = group, .address = which};
    for (LaneMask lanes = group & served; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      for (int i = 0; i < dwords; ++i) {
        const std::uint32_t dword = addresses[lane] / 4 + i;
        const int bank = static_cast<int>(dword % banking_.banks);
        const int pass = queues.request(bank, keyed_by_byte ? addresses[lane] : dword, opcode_.atomic);
        if (explained_) detail.touches.push_back({lane, dword * 4, bank, pass});
      }
    }
    result_.cost.bank_cycles += 1 + (queues.passes() - 1) * lds_.conflict_cycles;
    result_.cost.conflict_cycles += (queues.distinct_passes() - 1) * lds_.conflict_cycles;
    result_.cost.address_cycles += (queues.passes() - queues.distinct_passes()) * lds_.conflict_cycles;
    if (!explained_) return;

    detail.passes = queues.passes();
    detail.worst_bank = queues.worst_bank();
    for (const BankTouch& touch : detail.touches) {
      if (detail.passes > 1 && touch.bank == detail.worst_bank) detail.colliding |= LaneMask{1} << touch.lane;
    }
    result_.groups.push_back(std::move(detail));
  }

  const Machine::Lds& lds_;
  const LdsBanking& banking_;
  LdsOpcode opcode_;
  bool explained_;
  LdsExplanation result_;
};

}  // namespace

LdsCost lds_cost(const Machine& machine, const LdsOpcode& opcode, const LdsAccess& access) {
  return BankRule(machine, opcode, false).apply(access).cost;
}

LdsExplanation explain_lds(const Machine& machine, const LdsOpcode& opcode, const LdsAccess& access) {
  return BankRule(machine, opcode, true).apply(access);
}

}  // namespace cdnasim
