#include "sim/tools/check/undefined/undefined_registers.h"

#include <algorithm>
#include <bit>

#include "sim/exec/matrix/layout.h"
#include "sim/exec/registers/lanes.h"

namespace cdnasim::check {
namespace {

constexpr LaneMask kWholeScalar = 0xFFFF'FFFF;
constexpr int kMostResults = 32;

constexpr LaneMask all_if(bool condition) { return condition ? kAllLanes : 0; }

std::uint32_t look_up(std::uint8_t truth_table, const std::array<std::uint32_t, 3>& sources) {
  std::uint32_t result = 0;
  for (int row = 0; row < 8; ++row) {
    const auto term = [&](int position) {
      return (row >> (2 - position) & 1) != 0 ? sources[position] : ~sources[position];
    };
    if ((truth_table >> row & 1) != 0) result |= term(0) & term(1) & term(2);
  }
  return result;
}

}  // namespace

/// One instruction that reads something undefined.
class UndefinedRegisters::Step {
 public:
  Step(UndefinedRegisters& registers, InstructionIndex index, const InstructionFacts& facts, const FlowRule& rule,
       const WaveState& state, Computed computed)
      : registers_(registers),
        index_(index),
        facts_(facts),
        rule_(rule),
        state_(state),
        exact_(computed != Computed::Nothing),
        has_vectors_(computed == Computed::Everything),
        active_(facts.timing.unit == Unit::Valu ? state.exec() : kAllLanes),
        written_(rule.dpp ? rule.dpp->written_lanes(active_) : active_) {}

  std::optional<UndefinedUse> run() {
    switch (rule_.kind) {
      case FlowRule::Kind::Opaque: finish(0); break;
      case FlowRule::Kind::Computes:
      case FlowRule::Kind::Merges:
      case FlowRule::Kind::Masks: compute(); break;
      case FlowRule::Kind::Selects: select(); break;
      case FlowRule::Kind::Logic: apply_gate(); break;
      case FlowRule::Kind::ReadsLane: read_lane(); break;
      case FlowRule::Kind::WritesLane: write_lane(); break;
      case FlowRule::Kind::Swaps: swap(); break;
      case FlowRule::Kind::Multiplies: multiply(); break;
      case FlowRule::Kind::Branches: branch(); break;
    }
    if (steering_ == 0) return std::nullopt;
    return UndefinedUse{origin(), UndefinedUse::Sink::Branch,
                        steering_ == kAllLanes ? -1 : std::countr_zero(steering_)};
  }

 private:
  Origin origin() const {
    Origin origin = origin_.value_or(Origin{});
    origin.computed |= !rule_.copies;
    return origin;
  }

  /// Keeps the origin that is most likely to be a mistake.
  LaneMask blame(int bit, LaneMask undefined) {
    const Origin origin = registers_.origin(bit, index_);
    const auto rank = [](const Origin& one) { return std::pair(one.in_memory(), one.computed); };
    if (undefined != 0 && (!origin_ || rank(origin) > rank(*origin_))) origin_ = origin;
    return undefined;
  }

  LaneMask moved_by_dpp(LaneMask undefined) const {
    Lanes marks{};
    for_each_lane(undefined, [&](int lane) { marks[lane] = 1; });
    marks = rule_.dpp->gather(marks, active_);
    LaneMask moved = 0;
    for (int lane = 0; lane < kLanes; ++lane) moved |= LaneMask{marks[lane]} << lane;
    return moved;
  }

  std::uint64_t bits(const FlowOperand& operand) {
    std::uint64_t undefined = 0;
    for (int dword = 0; dword < std::min(operand.count, 2); ++dword)
      undefined |= blame(operand.first + dword, registers_.undefined_[operand.first + dword]) << 32 * dword;
    return undefined;
  }

  std::uint64_t value(const FlowOperand& operand) const {
    if (operand.count == 0) return operand.constant;
    if (operand.first == kSccBit) return all_if(state_.scc);
    return operand.count == 1 ? state_.scalars[operand.first] : state_.scalar_pair(operand.first);
  }

  std::uint32_t value_in_lane(std::size_t position, int lane) const {
    const FlowOperand& source = rule_.sources[position];
    return is_vector_bit(source.first) ? state_.vector(source.first - kFirstVectorBit)[lane] : value(source);
  }

  /// The lanes whose result depends on the undefined bits of a scalar source, such as a ballot that they mask.
  LaneMask using_unset_bits(const FlowOperand& source) const {
    const std::uint64_t unset = registers_.undefined_[source.first];
    const std::size_t position = &source - rule_.sources.data();
    if (unset == 0 || source.count != 1) return kAllLanes;
    if (rule_.counts_from && position == 0) return ~LaneMask{1} << (std::countr_zero(unset) + *rule_.counts_from);
    if (!rule_.truth_table || !has_vectors_) return kAllLanes;
    LaneMask lanes = 0;
    for_each_lane(written_, [&](int lane) {
      // With the same register as two sources, neither can hide the other.
      std::array<std::uint32_t, 3> clear{}, set{};
      for (std::size_t other = 0; other < rule_.sources.size(); ++other) {
        const bool same = rule_.sources[other].count > 0 && rule_.sources[other].first == source.first;
        clear[other] = value_in_lane(other, lane) & ~(same ? unset : 0);
        set[other] = clear[other] | (same ? unset : 0);
      }
      lanes |= look_up(*rule_.truth_table, clear) != look_up(*rule_.truth_table, set) ? lane_bit(lane) : 0;
    });
    return lanes;
  }

  /// The lanes in which a source spoils one dword of the result.
  LaneMask spoiled_by(const FlowOperand& source, int dword) {
    if (source.count == 0) return 0;
    if (source.lane_mask) return bits(source) & written_;
    const auto of = [&](int bit) {
      const LaneMask lanes =
          is_vector_bit(bit) ? registers_.lanes(bit) : registers_.lanes(bit) & using_unset_bits(source);
      return (rule_.dpp && lanes != 0 && &source == rule_.sources.data() ? moved_by_dpp(lanes) : lanes) & written_;
    };
    const int pick = dword < 2 ? source.picks[dword] : -1;
    if (pick == kUnpicked) return 0;
    if (pick >= 0 || source.count == rule_.result.count) {
      const int bit = source.first + std::min(pick >= 0 ? pick : dword, source.count - 1);
      return blame(bit, of(bit));
    }
    // Part of a wide operand may be unset on purpose.
    LaneMask whole = kAllLanes, from_memory = 0;
    for (int bit = source.first; bit < source.first + source.count; ++bit) {
      whole &= of(bit);
      if (registers_.origins_[bit].in_memory()) from_memory |= blame(bit, of(bit));
    }
    return blame(source.first, whole) | from_memory;
  }

  /// Moves the undefined bits of a scalar, such as a ballot. Returns false if the instruction does something else.
  bool shift() {
    const bool scalar = !is_vector_bit(rule_.result.first);
    const FlowOperand &shifted = rule_.sources[scalar ? 0 : 1], &distance = rule_.sources[scalar ? 1 : 0];
    if (shifted.count == 0 || is_vector_bit(shifted.first) || !has_vectors_) return false;
    const std::uint64_t unset = bits(shifted);
    if (unset == 0 || !origin_.value_or(Origin{}).in_memory() || spoiled_by(distance, 0) != 0) return false;
    const auto moved = [&](int lane, int dword) {
      const int by = value_in_lane(scalar ? 1 : 0, lane) % (32 * shifted.count);
      return (rule_.shifts > 0 ? unset << by : unset >> by) >> 32 * dword & kWholeScalar;
    };
    for (int dword = 0; dword < rule_.result.count; ++dword) {
      if (scalar) results_[dword] = moved(0, dword);
      for_each_lane(scalar ? 0 : written_,
                    [&](int lane) { results_[dword] |= LaneMask{moved(lane, dword) != 0} << lane; });
    }
    finish(all_if((results_[0] | results_[1]) != 0));
    return true;
  }

  void compute() {
    if (rule_.shifts != 0 && shift()) return;
    LaneMask in_any = 0;
    for (int dword = 0; dword < std::max(rule_.result.count, 1); ++dword) {
      LaneMask any = 0, all = kAllLanes;
      for (const FlowOperand& source : rule_.sources) {
        const LaneMask lanes = spoiled_by(source, dword);
        any |= lanes;
        if (source.count > 0 && (is_vector_bit(source.first) || !is_vector_bit(rule_.result.first))) all &= lanes;
      }
      const bool is_bitwise = rule_.kind == FlowRule::Kind::Merges || rule_.kind == FlowRule::Kind::Masks;
      if (is_bitwise && origin_.value_or(Origin{}).may_be_on_purpose()) any &= all;
      if (rule_.kind == FlowRule::Kind::Masks && has_vectors_) any &= ~cleared_lanes();
      in_any |= results_[dword] = any;
    }
    finish(in_any);
  }

  /// Where a source of an AND is surely zero.
  LaneMask cleared_lanes() const {
    LaneMask cleared = 0;
    for (const FlowOperand& source : rule_.sources) {
      if (!is_vector_bit(source.first) || rule_.dpp) continue;
      const Lanes& values = state_.vector(source.first - kFirstVectorBit);
      for_each_lane(~registers_.lanes(source.first),
                    [&](int lane) { cleared |= values[lane] == 0 ? lane_bit(lane) : 0; });
    }
    return cleared;
  }

  void select() {
    const FlowOperand& condition = rule_.sources.back();
    // v_cndmask takes its second source where the condition holds, and s_cselect its first.
    const LaneMask second = condition.lane_mask ? value(condition) : ~value(condition);
    const LaneMask doubt = condition.lane_mask ? bits(condition) : spoiled_by(condition, 0);
    for (int dword = 0; dword < rule_.result.count; ++dword) {
      results_[dword] = doubt | (spoiled_by(rule_.sources[0], dword) & (exact_ ? ~second : kAllLanes)) |
                        (spoiled_by(rule_.sources[1], dword) & (exact_ ? second : kAllLanes));
    }
    finish(0);
  }

  void apply_gate() {
    using Op = FlowRule::Gate::Op;
    const FlowRule::Gate& gate = rule_.gate;
    const FlowOperand &first = rule_.sources[0], &second = rule_.sources[1];
    const std::uint64_t a = value(first) ^ all_if(gate.inverts_first), b = value(second) ^ all_if(gate.inverts_second);
    const std::uint64_t unknown_a = bits(first), unknown_b = bits(second);
    const auto decides = [&](const FlowOperand& operand, std::uint64_t known, std::uint64_t ones) -> std::uint64_t {
      if (gate.op == Op::Xor || (!exact_ && operand.count > 0 && operand.first != kExec)) return 0;
      return known & (gate.op == Op::And ? ~ones : ones);
    };
    const std::uint64_t width = rule_.result.count == 1 ? kWholeScalar : kAllLanes;
    const std::uint64_t undefined =
        (unknown_a | unknown_b) & ~decides(first, ~unknown_a, a) & ~decides(second, ~unknown_b, b) & width;
    const std::uint64_t result =
        (gate.op == Op::And ? a & b : (gate.op == Op::Or ? a | b : a ^ b)) ^ all_if(gate.inverts_result);
    for (const int bit : facts_.writes) {
      if (bit == kSccBit) {
        const bool surely_nonzero = exact_ && (result & ~undefined & width) != 0;
        set_bits(bit, all_if(undefined != 0 && !surely_nonzero));
      } else {
        const bool holds_old_exec = rule_.saves_exec && bit / 2 != kExec / 2;
        set_bits(bit, holds_old_exec ? 0 : undefined >> (rule_.result.count == 1 ? 0 : bit % 2 * 32));
      }
    }
  }

  LaneMask named_lane() const {
    if (rule_.sources.size() < 2) return active_ == 0 ? 1 : active_ & -active_;
    return exact_ || rule_.sources[1].count == 0 ? lane_bit(value(rule_.sources[1]) % kLanes) : kAllLanes;
  }

  void read_lane() {
    const int bit = rule_.sources[0].first;
    const bool undefined = rule_.sources[0].count > 0 && blame(bit, registers_.lanes(bit) & named_lane()) != 0;
    set_bits(rule_.result.first, all_if(undefined));
  }

  /// A spilled lane mask that is defined in part comes back as defined.
  void write_lane() {
    const bool undefined = bits(rule_.sources[0]) == kWholeScalar;
    if (!undefined && named_lane() == kAllLanes) return;
    registers_.assign(rule_.result.first, named_lane(), all_if(undefined), origin());
  }

  void swap() {
    const int a = rule_.sources[0].first, b = rule_.sources[1].first, distance = rule_.swap_distance;
    const LaneMask of_a = blame(a, registers_.lanes(a)), of_b = blame(b, registers_.lanes(b));
    // The upper rows of the first change places with the lower rows of the second.
    const LaneMask lower = distance == 0 ? kAllLanes : (distance == 16 ? 0x0000'FFFF'0000'FFFF : kWholeScalar);
    registers_.assign(a, active_ & lower << distance, of_b << distance, origin());
    registers_.assign(b, active_ & lower, of_a >> distance, origin());
  }

  /// An undefined lane of A spoils one row of the result, and one of B a column.
  void multiply() {
    const MatrixLayout layout(facts_.timing.mfma);
    const int across = layout.m * layout.blocks, dwords = rule_.result.count / layout.output_items();
    std::array<LaneMask, 2> lines{};
    for (int side = 0; side < 2; ++side) {
      const FlowOperand& source = rule_.sources[side];
      for (int bit = source.first; bit < source.first + source.count; ++bit)
        for_each_lane(blame(bit, registers_.lanes(bit)), [&](int lane) { lines[side] |= lane_bit(lane % across); });
    }
    for (int dword = 0; dword < rule_.result.count; ++dword) results_[dword] = spoiled_by(rule_.sources[2], dword);
    for (int line = 0; line < across; ++line) {
      for (int other = 0; other < layout.m && has_lane(lines[0] | lines[1], line); ++other) {
        const auto spoil = [&](int position) { results_[position / kLanes * dwords] |= lane_bit(position % kLanes); };
        if (has_lane(lines[0], line)) spoil(layout.output(line / layout.m, line % layout.m, other));
        if (has_lane(lines[1], line)) spoil(layout.output(line / layout.m, other, line % layout.m));
      }
    }
    finish(0);
  }

  void branch() {
    for (const FlowOperand& source : rule_.sources) {
      const std::uint64_t undefined = bits(source);
      const bool surely_nonzero = source.first == kVcc && (value(source) & ~undefined) != 0;
      if (undefined != 0 && !surely_nonzero) steering_ = kAllLanes;
    }
    finish(0);
  }

  void set_bits(int bit, std::uint64_t undefined) {
    undefined &= kWholeScalar;
    if (bit / 2 == kExec / 2) {
      steering_ |= undefined << bit % 2 * 32;
    } else if (bit != kModeBit) {
      registers_.undefined_[bit] = undefined;
      if (undefined != 0) registers_.origins_[bit] = origin();
    }
  }

  /// Writes results_, and `flags` to the lane masks and SCC.
  void finish(LaneMask flags) {
    for (const int bit : facts_.writes) {
      const int dword = bit - rule_.result.first;
      const bool is_result = dword >= 0 && dword < rule_.result.count;
      if (is_vector_bit(bit)) {
        registers_.assign(bit, written_, is_result ? results_[dword] : 0, origin());
      } else {
        set_bits(bit, is_result ? results_[dword] : flags >> bit % 2 * 32);
      }
    }
  }

  UndefinedRegisters& registers_;
  InstructionIndex index_;
  const InstructionFacts& facts_;
  const FlowRule& rule_;
  const WaveState& state_;
  bool exact_, has_vectors_;
  LaneMask active_, written_;
  std::array<LaneMask, kMostResults> results_{};
  std::optional<Origin> origin_;
  LaneMask steering_ = 0;
};

UndefinedRegisters::UndefinedRegisters(const RegisterSet& unset) {
  for_each_register(unset, [&](int bit) {
    undefined_[bit] = is_vector_bit(bit) ? kAllLanes : kWholeScalar;
    origins_[bit].unset_register = bit;
  });
}

std::optional<UndefinedUse> UndefinedRegisters::execute(InstructionIndex index, const InstructionFacts& facts,
                                                        const FlowRule& rule, const WaveState& state,
                                                        Computed computed) {
  const LaneMask active = facts.timing.unit == Unit::Mfma ? kAllLanes : state.exec();
  const LaneMask read = facts.lane_wise ? active : kAllLanes;
  LaneMask undefined = 0;
  for (const int bit : facts.reads) undefined |= undefined_[bit] & (is_vector_bit(bit) ? read : kAllLanes);
  const LaneMask surely_written = knows_exec_ ? active : 0;
  if (facts.use.writes[kExec] || facts.use.writes[kExec + 1]) knows_exec_ = computed != Computed::Nothing;
  if (undefined != 0) return Step(*this, index, facts, rule, state, computed).run();
  for (const int bit : facts.writes) undefined_[bit] &= is_vector_bit(bit) ? ~surely_written : 0;
  return std::nullopt;
}

LaneMask UndefinedRegisters::lanes(int bit) const {
  const LaneMask undefined = undefined_[bit];
  if (is_vector_bit(bit)) return undefined;
  return all_if(undefined == kWholeScalar || (undefined != 0 && origins_[bit].in_memory()));
}

Origin UndefinedRegisters::origin(int bit, InstructionIndex reader) const {
  Origin origin = origins_[bit];
  if (origin.reader == kNoInstruction) origin.reader = reader;
  return origin;
}

void UndefinedRegisters::assign(int bit, LaneMask written, LaneMask undefined, const Origin& origin) {
  undefined &= written;
  if (is_vector_bit(bit)) {
    undefined_[bit] = (undefined_[bit] & ~(knows_exec_ ? written : 0)) | undefined;
  } else {
    undefined_[bit] = undefined != 0 && bit / 2 != kExec / 2 ? kWholeScalar : 0;
  }
  if (undefined != 0) origins_[bit] = origin;
}

}  // namespace cdnasim::check
