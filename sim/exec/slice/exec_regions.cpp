// Lane masks are combined only bit by bit. So we run the mask arithmetic once over the graph, on a very wide imagined
// wave whose conditions are random: two masks that come out equal, or one inside the other, are so for any data.
#include "sim/exec/slice/exec_regions.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <map>
#include <random>

namespace cdnasim {
namespace {

using Half = std::bitset<512>;  ///< Stands for one SGPR.
using Mask = std::array<Half, 2>;

/// A mask with fewer lanes than this could lie inside another by chance.
constexpr std::size_t kTellingLanes = 48;

/// Bit 2a + b of `table` is the result for the bits a and b.
struct Logic {
  std::string_view name;
  unsigned table;
};
constexpr Logic kLogic[] = {{"mov", 0b1100},   {"not", 0b0011},   {"and", 0b1000},  {"or", 0b1110},
                            {"xor", 0b0110},   {"nand", 0b0111},  {"nor", 0b0001},  {"xnor", 0b1001},
                            {"andn1", 0b0010}, {"andn2", 0b0100}, {"orn1", 0b1011}, {"orn2", 0b1101}};

Half combine(unsigned table, const Half& a, const Half& b) {
  Half result;
  for (unsigned row = 0; row < 4; ++row) {
    if ((table >> row & 1) != 0) result |= ((row & 2) != 0 ? a : ~a) & ((row & 1) != 0 ? b : ~b);
  }
  return result;
}

const Logic* logic_of(std::string_view mnemonic) {
  if (!mnemonic.starts_with("s_") || !(mnemonic.ends_with("_b32") || mnemonic.ends_with("_b64"))) return nullptr;
  const Logic* logic = std::ranges::find(kLogic, mnemonic.substr(2, mnemonic.find('_', 2) - 2), &Logic::name);
  return logic == std::end(kLogic) ? nullptr : logic;
}

}  // namespace

class ExecRegions::Finder {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the slice must be the same in every run.
  Finder(const FlowGraph& graph, ExecRegions& regions) : graph_(graph), regions_(regions) {
    add_region(kRoot, {~Half(), ~Half()});
  }

  void run(bool starts_full) {
    const int entry = graph_.block_of(graph_.program().entry);
    State start = unknown_state();
    if (starts_full) start.scalars[kExec] = start.scalars[kExec + 1] = ~Half();
    start.region = region_of(start);
    arriving_.emplace(entry, start);

    std::vector<bool> seen(graph_.blocks().size());
    for (const int block : forward_order(entry, seen)) visit(block);
    for (int root = 0; root < static_cast<int>(seen.size()); ++root) {
      for (const int block : forward_order(root, seen)) visit(block);
    }
  }

 private:
  struct State {
    std::array<Half, kScalarRegisters> scalars;
    int region = kRoot;

    Mask exec() const { return {scalars[kExec], scalars[kExec + 1]}; }
  };

  /// Calls are stepped over, since they keep EXEC, and what computed jumps reach starts from nothing.
  std::vector<int> successors(int block) const {
    const InstructionIndex last = graph_.blocks()[block].last;
    const std::vector<Instruction>& instructions = graph_.program().instructions;
    if (is_call(flow_of(instructions[last])))
      return last + 1 < instructions.size() ? std::vector{block + 1} : std::vector<int>{};
    return graph_.blocks()[block].successors;
  }

  /// The unseen blocks that `root` reaches, each before its successors except round loops.
  std::vector<int> forward_order(int root, std::vector<bool>& seen) const {
    std::vector<int> order;
    std::vector<std::pair<int, bool>> stack{{root, false}};
    while (!stack.empty()) {
      const auto [block, finished] = stack.back();
      stack.pop_back();
      if (finished) order.push_back(block);
      if (seen[block]) continue;
      seen[block] = true;
      stack.emplace_back(block, true);
      for (const int successor : successors(block)) stack.emplace_back(successor, false);
    }
    std::ranges::reverse(order);
    return order;
  }

  void visit(int block) {
    auto arrived = arriving_.extract(block);
    State state = arrived ? arrived.mapped() : unknown_state();
    state.region = region_of(state);
    for (InstructionIndex index = graph_.blocks()[block].first; index <= graph_.blocks()[block].last; ++index) {
      regions_.before_[index] = state.region;
      step(index, state);
      const RegisterSet& writes = graph_.use(index).writes;
      if (writes[kExec] || writes[kExec + 1]) state.region = region_of(state);
      regions_.after_[index] = state.region;
    }
    for (const int successor : successors(block)) {
      if (regions_.before_[graph_.blocks()[successor].first] >= 0) continue;
      const auto [other, first] = arriving_.try_emplace(successor, state);
      if (!first) join(other->second, state);
    }
  }

  /// Each imagined lane comes by one of the two ways.
  void join(State& state, const State& other) {
    const Half chosen = random();
    for (int i = 0; i < kScalarRegisters; ++i)
      state.scalars[i] = (state.scalars[i] & chosen) | (other.scalars[i] & ~chosen);
    state.region = regions_.common(state.region, other.region);
  }

  void step(InstructionIndex index, State& state) {
    const Instruction& instruction = graph_.program().instructions[index];
    if (const Logic* logic = logic_of(instruction.mnemonic)) return step_logic(instruction, logic->table, state);
    const Mask exec = state.exec();
    const bool compares = instruction.mnemonic.starts_with("v_cmp");
    const Mask condition = compares ? Mask{random() & exec[0], random() & exec[1]} : Mask{};
    for_each_register(graph_.use(index).writes, [&](int bit) {
      if (bit < kScalarRegisters) state.scalars[bit] = compares ? condition[bit % 2] : random();
    });
  }

  void step_logic(const Instruction& instruction, unsigned table, State& state) {
    const std::vector<Operand>& operands = instruction.operands;
    const bool with_exec = instruction.mnemonic.ends_with("exec_b64");
    const bool saves = instruction.mnemonic.ends_with("saveexec_b64");
    for (int half = 0; half < operands.at(0).count; ++half) {
      const Half exec = state.scalars[kExec + half];
      const Half result =
          combine(table, value(operands.at(1), half, state), with_exec ? exec : value(operands.back(), half, state));
      state.scalars[operands[0].index + half] = saves ? exec : result;
      if (with_exec) state.scalars[kExec + half] = result;
    }
  }

  Half value(const Operand& operand, int half, const State& state) {
    if (operand.kind == Operand::Kind::Scalar) return state.scalars[operand.index + half];
    if (operand.kind == Operand::Kind::Integer && operand.integer == 0) return {};
    return operand.kind == Operand::Kind::Integer && operand.integer == -1 ? ~Half() : random();
  }

  /// The enclosing region that has the state's EXEC, or else a new one inside the innermost that covers it.
  int region_of(const State& state) {
    const Mask exec = state.exec();
    const bool telling = exec[0].count() + exec[1].count() >= kTellingLanes;
    int region = telling ? state.region : kRoot;
    while (((exec[0] & ~masks_[region][0]) | (exec[1] & ~masks_[region][1])).any())
      region = regions_.regions_[region].parent;
    return masks_[region] == exec ? region : add_region(region, exec);
  }

  int add_region(int parent, const Mask& mask) {
    regions_.regions_.push_back({parent, masks_.empty() ? 0 : regions_.depth(parent) + 1});
    masks_.push_back(mask);
    return static_cast<int>(masks_.size()) - 1;
  }

  State unknown_state() {
    State state;
    std::ranges::generate(state.scalars, [&] { return random(); });
    return state;
  }

  Half random() {
    Half bits;
    for (std::size_t filled = 0; filled < bits.size(); filled += 64) bits = bits << 64 | Half(generator_());
    return bits;
  }

  const FlowGraph& graph_;
  ExecRegions& regions_;
  std::vector<Mask> masks_;  ///< Of each region.
  std::map<int, State> arriving_;
  std::mt19937_64 generator_;
};

ExecRegions::ExecRegions(const FlowGraph& graph, bool starts_full)
    : before_(graph.program().instructions.size(), -1), after_(before_) {
  Finder(graph, *this).run(starts_full);
}

int ExecRegions::common(int first, int second) const {
  while (first != second) {
    int& deeper = depth(first) > depth(second) ? first : second;
    deeper = regions_[deeper].parent;
  }
  return first;
}

}  // namespace cdnasim
