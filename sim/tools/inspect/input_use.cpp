#include "sim/tools/inspect/input_use.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "sim/exec/slice/flow_graph.h"
#include "sim/isa/mnemonic.h"
#include "sim/isa/timing_class.h"

namespace cdnasim {
namespace {

using Inputs = RegisterSet;

struct Value {
  Inputs derived;  ///< The inputs that it depends on.
  Inputs carried;  ///< Those that reach it by copying, adding and masking alone, as the halves of a pointer do.
  Inputs loaded;   ///< The pointers whose data it depends on.
  std::optional<std::int64_t> segment_offset;  ///< Where it points in the argument segment.

  void merge(const Value& other) {
    derived |= other.derived;
    carried |= other.carried;
    loaded |= other.loaded;
    if (!segment_offset) segment_offset = other.segment_offset;
  }
};

/// By RegisterSet bit; beyond those, by the VGPR lanes that scalars are spilled to.
using State = std::map<int, Value>;

constexpr std::string_view kCopying[] = {"s_mov_b",   "v_mov_b",         "s_cselect",
                                         "v_cndmask", "v_readfirstlane", "v_accvgpr"};
constexpr std::string_view kAdding[] = {"s_add",          "s_sub",     "s_and_b",  "s_or_b",    "s_bitset",
                                        "v_add_co",       "v_addc_co", "v_sub_co", "v_subb_co", "v_add_u32",
                                        "v_lshl_add_u64", "v_mad_u64", "v_mad_i64"};

int bit_of(const Operand& operand, int dword) {
  return operand.index + dword + (operand.kind == Operand::Kind::Vector ? kFirstVectorBit : 0);
}

class Tracer {
 public:
  explicit Tracer(const Program& program) : program_(program) {
    const KernelDescriptor& descriptor = program.descriptor;
    if (!descriptor.present) {
      for (int bit = 0; bit < kSccBit; ++bit) state_[bit] = input(bit);
      return;
    }
    const int pointer = (descriptor.private_segment_buffer ? 4 : 0) + (descriptor.dispatch_ptr ? 2 : 0) +
                        (descriptor.queue_ptr ? 2 : 0);
    if (descriptor.kernarg_ptr) state_[pointer].segment_offset = 0;
    const int preloaded = pointer + (descriptor.kernarg_ptr ? 2 : 0) + (descriptor.dispatch_id ? 2 : 0) +
                          (descriptor.flat_scratch_init ? 2 : 0) + (descriptor.private_segment_size ? 1 : 0);
    for (int i = 0; i < descriptor.preload_dwords; ++i)
      state_[preloaded + i] = input(descriptor.preload_offset_dwords + i);
  }

  std::map<int, InputUse> trace() {
    bool reached = true;
    for (InstructionIndex index = program_.entry; index < program_.instructions.size(); ++index) {
      if (auto arriving = waiting_.extract(index)) {
        if (!reached) state_.clear();
        merge(arriving.mapped(), state_);
      }
      const Instruction& instruction = program_.instructions[index];
      step(instruction, index);
      if (instruction.branch_target > index && instruction.branch_target != kNoInstruction)
        merge(state_, waiting_[instruction.branch_target]);
      reached = flow_of(instruction) != Flow::Jump && flow_of(instruction) != Flow::End;
    }
    return std::move(uses_);
  }

 private:
  static Value input(std::int64_t number) {
    Value value;
    if (number >= 0 && std::cmp_less(number, value.derived.size())) value.carried = value.derived.set(number);
    return value;
  }

  static void merge(const State& from, State& into) {
    for (const auto& [place, value] : from) into[place].merge(value);
  }

  /// Leaves out EXEC and the mode, on which everything depends.
  Value value_of(RegisterSet registers) const {
    Value value;
    for_each_register(registers.reset(kExec).reset(kExec + 1).reset(kModeBit), [&](int bit) {
      if (const auto found = state_.find(bit); found != state_.end()) value.merge(found->second);
    });
    return value;
  }

  void mark(const Inputs& inputs, int roles) {
    for_each_register(inputs, [&](int number) { uses_[number].roles |= roles; });
  }

  void note_role(const Value& value, InputUse::Role role) {
    mark(value.derived, role);
    mark(value.loaded, InputUse::HoldsAddresses);
  }

  /// Whether a branch goes back, or past a later branch that comes back over it.
  bool ends_loop(InstructionIndex index) const {
    const InstructionIndex target = program_.instructions[index].branch_target;
    for (InstructionIndex later = index; target != kNoInstruction && later < std::max(target, index + 1); ++later) {
      if (program_.instructions[later].branch_target <= index) return true;
    }
    return false;
  }

  void step(const Instruction& instruction, InstructionIndex index) {
    const RegisterUse use = register_use(instruction);
    const Value read = value_of(use.reads);
    mark(read.carried, InputUse::Used);
    const TimingClass timing = timing_class(instruction, program_.target);
    if (timing.kind == TimingKind::Smem || timing.kind == TimingKind::Vmem)
      return access_memory(instruction, use, timing);
    if (timing.kind == TimingKind::Lds) mark(value_of(use.address).derived, InputUse::LdsAddress);
    if (flow_of(instruction) == Flow::Branch) note_role(read, ends_loop(index) ? InputUse::Loop : InputUse::Condition);
    if (use.writes[kExec]) note_role(read, InputUse::Condition);
    if (use.reads[kModeBit] && !instruction.mnemonic.starts_with("v_cvt")) mark(read.carried, InputUse::Float);
    if (!spill(instruction)) compute(instruction, use, timing.kind == TimingKind::Lds ? value_of(use.data) : read);
  }

  bool spill(const Instruction& instruction) {
    const bool saves = instruction.mnemonic == "v_writelane_b32";
    if (!saves && instruction.mnemonic != "v_readlane_b32") return false;
    const std::vector<Operand>& operands = instruction.operands;
    if (operands[2].kind != Operand::Kind::Integer) return false;
    const int lane = bit_of(operands[saves ? 0 : 1], 0) * kLanes + static_cast<int>(operands[2].integer & (kLanes - 1));
    if (saves) state_[lane] = value_of(registers_of(operands[1]));
    if (!saves && state_.contains(lane)) state_[bit_of(operands[0], 0)] = state_[lane];
    return state_.contains(lane);
  }

  void compute(const Instruction& instruction, const RegisterUse& use, const Value& read) {
    State written;
    for_each_register(use.writes, [&](int bit) { written[bit] = {.derived = read.derived, .loaded = read.loaded}; });
    const bool copies = in_family(instruction.mnemonic, kCopying);
    if (use.destinations > 0 && (copies || in_family(instruction.mnemonic, kAdding))) {
      const Operand& destination = instruction.operands[0];
      // s_addk and s_bitset change their destination in place.
      const int first_source = !copies && instruction.operands.size() == 2 ? 0 : use.destinations;
      for (int dword = 0; dword < destination.count; ++dword) {
        Value sources;
        std::int64_t constant = 0;
        for (const Operand& operand : std::span(instruction.operands).subspan(first_source)) {
          if (operand.count == destination.count) sources.merge(value_of(RegisterSet().set(bit_of(operand, dword))));
          constant += operand.integer;
        }
        Value& result = written[bit_of(destination, dword)];
        result.carried = sources.carried;
        if (sources.segment_offset)
          result.segment_offset = *sources.segment_offset + (instruction.mnemonic.starts_with("s_add") ? constant : 0);
      }
    }
    for (auto& [bit, value] : written) state_[bit] = value;
  }

  /// The operand that holds the 64-bit base: a descriptor, a scalar pair, or else a vector pair.
  static const Operand* base_of(const Instruction& instruction, const RegisterUse& use) {
    const Operand* base = nullptr;
    for (const Operand& operand : instruction.operands) {
      const bool candidate = operand.count >= 2 && (registers_of(operand) & ~use.address).none();
      if (candidate &&
          (base == nullptr || base->kind == Operand::Kind::Vector || operand.kind == Operand::Kind::Scalar))
        base = &operand;
    }
    return base;
  }

  void access_memory(const Instruction& instruction, const RegisterUse& use, const TimingClass& timing) {
    const Operand* base = base_of(instruction, use);
    const auto part = [&](int dword) {
      return base != nullptr && dword < base->count ? value_of(RegisterSet().set(bit_of(*base, dword))) : Value();
    };
    if (const auto start = part(0).segment_offset; start && timing.kind == TimingKind::Smem && use.destinations == 1) {
      const std::int64_t offset = *start + instruction.operands.back().integer + instruction.modifier("offset");
      for (int dword = 0; dword < instruction.operands[0].count; ++dword)
        state_[bit_of(instruction.operands[0], dword)] = input(offset / 4 + dword);
      return;
    }
    // An index is added to the low half too, but seldom to the high half.
    const Inputs pointers = (part(1).carried >> 1) & part(0).derived;
    const MemoryOp op = timing.memory.op;
    mark(pointers,
         op == MemoryOp::Load ? InputUse::Read : (op == MemoryOp::Store ? InputUse::Written : InputUse::Atomic));
    mark(part(2).derived, InputUse::BufferSize);
    RegisterSet address = use.address;
    if (base != nullptr && base->count > 2) address.reset(bit_of(*base, 2));
    note_role(value_of(address), InputUse::Address);
    for_each_register(use.writes, [&](int bit) { state_[bit] = {.loaded = pointers}; });
  }

  const Program& program_;
  State state_;
  std::map<InstructionIndex, State> waiting_;  ///< At the targets of forward branches.
  std::map<int, InputUse> uses_;
};

}  // namespace

std::map<int, InputUse> trace_inputs(const Program& program) { return Tracer(program).trace(); }

}  // namespace cdnasim
