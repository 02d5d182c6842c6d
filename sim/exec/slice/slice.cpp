#include "sim/exec/slice/slice.h"

#include <algorithm>
#include <array>
#include <span>

#include "sim/exec/slice/exec_regions.h"
#include "sim/exec/slice/finite_tests.h"
#include "sim/isa/mnemonic.h"

namespace cdnasim {
namespace {

/// For each register, the depth of the outermost EXEC region whose lanes of it are needed.
using Needs = std::array<std::uint8_t, RegisterSet().size()>;
constexpr std::uint8_t kUnneeded = 255;

constexpr std::string_view kAcrossLanes[] = {"v_readlane", "v_permlane", "v_mfma", "v_smfmac"};
constexpr std::string_view kInAllLanes[] = {"v_writelane", "v_mfma", "v_smfmac"};

std::vector<std::uint16_t> listed(const RegisterSet& registers) {
  std::vector<std::uint16_t> list;
  for_each_register(registers, [&](int bit) { list.push_back(bit); });
  return list;
}

/// One instruction as the slice sees it.
struct Node {
  std::vector<std::uint16_t> reads;
  std::vector<std::uint16_t> writes;
  std::vector<std::uint16_t> always_read;
  std::uint8_t depth = 0;
  std::uint8_t read_depth = 0;
  std::uint8_t write_depth = 0;           ///< kUnneeded if the write may not happen at all.
  std::uint8_t shared_depth = kUnneeded;  ///< Of the region that covers EXEC before and after, if it changes.
};

class Slicer {
 public:
  Slicer(const FlowGraph& graph, const ExecRegions& regions) : graph_(graph), regions_(regions) {
    const std::vector<Instruction>& instructions = graph.program().instructions;
    bool may_skip = false;
    for (InstructionIndex index = 0; index < instructions.size(); ++index) {
      const Instruction& instruction = instructions[index];
      if (instruction.mnemonic == "s_setvskip") {
        may_skip = instruction.operands[0].kind != Operand::Kind::Integer || instruction.operands[0].integer != 0;
      }
      nodes_.push_back(node_of(index, may_skip));
    }
    Needs none;
    none.fill(kUnneeded);
    entering_.assign(graph.blocks().size(), none);
    landing_ = none;
    needed_.resize(instructions.size());
  }

  void require(InstructionIndex index) { needed_[index] = true; }
  void set_reads(InstructionIndex index, const RegisterSet& reads) { nodes_[index].reads = listed(reads); }
  const std::vector<bool>& needed() const { return needed_; }

  void solve() {
    for (bool changed = true; changed;) {
      changed = false;
      for (int block = static_cast<int>(entering_.size()); block-- > 0;) {
        const Needs needs = needs_before(graph_.blocks()[block].first);
        changed = changed || needs != entering_[block];
        entering_[block] = needs;
      }
      const Needs before = landing_;
      for (const InstructionIndex target : graph_.jump_targets())
        add_needs(entering_[graph_.block_of(target)], 0, landing_);
      changed = changed || landing_ != before;
    }
  }

  Needs needs_before(InstructionIndex first) {
    const FlowGraph::Block& block = graph_.blocks()[graph_.block_of(first)];
    Needs needs = needs_after(block);
    for (InstructionIndex index = block.last + 1; index-- > first;) step_back(index, needs);
    return needs;
  }

 private:
  std::uint8_t depth(int region) const { return std::min(regions_.depth(region), kUnneeded - 1); }

  Node node_of(InstructionIndex index, bool may_skip) const {
    const Instruction& instruction = graph_.program().instructions[index];
    const RegisterUse& use = graph_.use(index);
    RegisterSet always_read = flow_of(instruction) == Flow::Next ? use.address : use.reads;
    if (may_skip) always_read.set(kModeBit);
    Node node{listed(use.reads), listed(use.writes), listed(always_read), depth(regions_.before(index))};
    node.read_depth =
        instruction.form == Instruction::Form::Dpp || in_family(instruction.mnemonic, kAcrossLanes) ? 0 : node.depth;
    node.write_depth = may_skip ? kUnneeded : (in_family(instruction.mnemonic, kInAllLanes) ? 0 : node.depth);
    if (instruction.mnemonic.starts_with("v_writelane")) node.read_depth = 0;
    if (regions_.before(index) != regions_.after(index)) {
      node.shared_depth = depth(regions_.common(regions_.before(index), regions_.after(index)));
    }
    return node;
  }

  /// Past a change of EXEC, what is needed is needed in all the lanes of the region that covers both values.
  static std::uint8_t widened(std::uint8_t need, std::uint8_t shared_depth) {
    return need == kUnneeded ? need : std::min(need, shared_depth);
  }

  static void add_needs(const Needs& later, std::uint8_t shared_depth, Needs& needs) {
    for (std::size_t bit = 0; bit < needs.size(); ++bit)
      needs[bit] = std::min(needs[bit], widened(later[bit], shared_depth));
  }

  Needs needs_after(const FlowGraph::Block& block) const {
    if (block.jumps_anywhere) return landing_;
    Needs needs;
    needs.fill(kUnneeded);
    const auto add = [&](int successor) {
      const InstructionIndex first = graph_.blocks()[successor].first;
      add_needs(entering_[successor], depth(regions_.common(regions_.after(block.last), regions_.before(first))),
                needs);
    };
    std::ranges::for_each(block.successors, add);
    // A snippet with no loop of its own may be repeated as a whole.
    if (!graph_.program().descriptor.present && block.successors.empty()) add(graph_.block_of(graph_.program().entry));
    return needs;
  }

  void step_back(InstructionIndex index, Needs& needs) {
    const Node& node = nodes_[index];
    if (node.shared_depth != kUnneeded) {
      for (std::uint8_t& need : needs) need = widened(need, node.shared_depth);
    }
    for (const int bit : node.writes) {
      if (needs[bit] == kUnneeded) continue;
      needed_[index] = true;
      const bool covers = is_vector_bit(bit) ? node.write_depth <= needs[bit] : node.write_depth != kUnneeded;
      if (covers) needs[bit] = kUnneeded;
    }
    for (const int bit : node.always_read) needs[bit] = std::min(needs[bit], node.depth);
    if (!needed_[index]) return;
    for (const int bit : node.reads) needs[bit] = std::min(needs[bit], node.read_depth);
  }

  const FlowGraph& graph_;
  const ExecRegions& regions_;
  std::vector<Node> nodes_;
  std::vector<Needs> entering_;  ///< For each block.
  Needs landing_;                ///< Of all the places that a computed jump may reach.
  std::vector<bool> needed_;
};

}  // namespace

bool indexes_registers(const Program& program) {
  return std::ranges::count(program.instructions, "s_set_gpr_idx_on", &Instruction::mnemonic) > 0;
}

bool has_unfollowed_state(const Program& program) {
  return std::ranges::any_of(program.instructions, [](const Instruction& instruction) {
    return is_global_wave_sync(instruction) || instruction.mnemonic.ends_with("_fork");
  });
}

Slice find_slice(const FlowGraph& graph, bool starts_full, const std::vector<InstructionIndex>& stores) {
  const Program& program = graph.program();
  if (indexes_registers(program) || has_unfollowed_state(program))
    return {std::vector<bool>(program.instructions.size(), true), ~RegisterSet()};

  const ExecRegions regions(graph, starts_full);
  Slicer slicer(graph, regions);
  for (const InstructionIndex store : stores) slicer.require(store);
  std::vector<FiniteTest> tests = find_finite_tests(graph, regions);
  for (const FiniteTest& test : tests) slicer.set_reads(test.comparison, register_use(test.on_finite_value).reads);

  // A test needs its real value after all if what it guards is needed.
  const auto gives_up = [&](const FiniteTest& test) {
    if (std::ranges::none_of(test.guarded, [&](InstructionIndex index) { return slicer.needed()[index]; }))
      return false;
    slicer.set_reads(test.comparison, graph.use(test.comparison).reads);
    return true;
  };
  do {
    slicer.solve();
  } while (std::erase_if(tests, gives_up) > 0);

  Slice slice{slicer.needed()};
  const Needs at_entry = slicer.needs_before(program.entry);
  for (std::size_t bit = 0; bit < at_entry.size(); ++bit) slice.needed_at_entry[bit] = at_entry[bit] != kUnneeded;
  for (FiniteTest& test : tests) {
    if (slice.needed[test.comparison]) slice.stand_ins.emplace(test.comparison, std::move(test.on_finite_value));
  }
  return slice;
}

}  // namespace cdnasim
