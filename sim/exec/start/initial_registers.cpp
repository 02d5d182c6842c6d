#include "sim/exec/start/initial_registers.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/exec/registers/lanes.h"
#include "sim/exec/start/launch_fit.h"
#include "sim/exec/start/launch_memory.h"
#include "sim/launch/launch_checks.h"
#include "sim/support/formula.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

using Scalars = std::array<std::uint32_t, kScalarRegisters>;

constexpr int kMaxUserSgprs = 32;

/// In the order of LLVM's AMDGPU user guide, "Initial Kernel Execution State".
Scalars user_scalars(const KernelDescriptor& descriptor, const DeviceMemory& memory) {
  Scalars scalars{};
  int next = descriptor.private_segment_buffer ? 4 : 0;
  const auto add = [&](bool enabled, int dwords, std::uint64_t value) {
    for (int i = 0; enabled && i < dwords; ++i) scalars[next++] = static_cast<std::uint32_t>(value >> 32 * i);
  };
  add(descriptor.dispatch_ptr, 2, kDispatchAddress);
  add(descriptor.queue_ptr, 2, kQueueAddress);
  add(descriptor.kernarg_ptr, 2, kKernargAddress);
  add(descriptor.dispatch_id, 2, 0);
  add(descriptor.flat_scratch_init, 2, kScratchAddress);
  add(descriptor.private_segment_size, 1, descriptor.scratch_bytes);
  const int preloaded = std::min(descriptor.preload_dwords, kMaxUserSgprs - next);
  memory.read(kKernargAddress + 4 * descriptor.preload_offset_dwords, &scalars[next], 4 * preloaded);
  return scalars;
}

/// A kernel gets x, y and z in ten bits each, as far as it asks for them. A snippet gets the thread's number.
Lanes packed_thread_ids(const KernelDescriptor& descriptor, const Dimensions& block, int wave) {
  Lanes ids;
  for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
    const std::uint32_t thread = wave * kLanes + lane;
    const std::uint32_t packed =
        thread % block[0] | thread / block[0] % block[1] << 10 | thread / block[0] / block[1] << 20;
    ids[lane] =
        descriptor.present ? packed & ((1U << 10 * std::clamp(descriptor.workitem_id_dimensions, 1, 3)) - 1) : thread;
  }
  return ids;
}

/// HW_ID has the slot, the SIMD, the CU within its shader engine, and the engine.
std::uint32_t hardware_id(const Placement& placement, int wave) {
  constexpr int kShaderEngines = 4;
  const Placement::Wave where = std::cmp_less(wave, placement.waves.size()) ? placement.waves[wave] : Placement::Wave{};
  return where.slot | where.simd << 4 | (placement.cu / kShaderEngines & 15) << 8 | placement.shader_engine << 13;
}

Operand register_named(const std::string& name) {
  const Instruction parsed = parse_instruction("s_mov_b32 " + lower_case(name));
  const bool is_register =
      parsed.operands.size() == 1 && parsed.modifiers.empty() &&
      (parsed.operands[0].kind == Operand::Kind::Scalar || parsed.operands[0].kind == Operand::Kind::Vector);
  if (!is_register || parsed.operands[0].count > 2)
    throw InputError("expected one register or a pair, such as v1 or s[4:5]");
  return parsed.operands[0];
}

}  // namespace

bool v0_is_address(const FlowGraph& graph) {
  std::vector<bool> seen(graph.program().instructions.size());
  std::vector<InstructionIndex> open{graph.program().entry};
  while (!open.empty()) {
    const InstructionIndex index = open.back();
    open.pop_back();
    if (index >= seen.size() || seen[index]) continue;
    seen[index] = true;
    if (graph.use(index).address[kFirstVectorBit]) return true;
    if (graph.use(index).writes[kFirstVectorBit]) continue;
    for (const InstructionIndex next : graph.successors(index)) open.push_back(next);
  }
  return false;
}

InitialRegisters::InitialRegisters(const Program& program, const Launch& launch, const DeviceMemory& memory)
    : descriptor_(&program.descriptor), grid_(launch.grid), waves_(divide_up(threads_of(launch), kLanes)) {
  const Scalars user = descriptor_->present ? user_scalars(*descriptor_, memory) : Scalars{};
  for (int wave = 0; WaveValues& values : waves_) {
    const LaneMask exec = first_lanes(threads_of(launch) - wave * kLanes);
    values.scalars = user;
    values.scalars[kExec] = static_cast<std::uint32_t>(exec);
    values.scalars[kExec + 1] = static_cast<std::uint32_t>(exec >> 32);
    values.vectors.emplace_back(0, packed_thread_ids(*descriptor_, launch.block, wave++));
  }
  known_.set(kExec).set(kExec + 1).set(kModeBit);
  add_formulas(launch);
  guesses_v0_ = !descriptor_->present && !known_[kFirstVectorBit] && !v0_is_address(FlowGraph(program));
  if (guesses_v0_) known_.set(kFirstVectorBit);
}

void InitialRegisters::add_formulas(const Launch& launch) {
  for (const auto& [name, text] : launch.registers) {
    try {
      const Operand operand = register_named(name);
      const Formula formula(text, {"lane", "wave"});
      known_ |= registers_of(operand);
      for (std::int64_t wave = 0; WaveValues& values : waves_) {
        for (int dword = 0; dword < operand.count; ++dword) {
          Lanes lanes;
          for (int lane = 0; lane < kLanes; ++lane)
            lanes[lane] = formula(std::array<std::int64_t, 2>{lane, wave}) >> 32 * dword;
          if (operand.kind == Operand::Kind::Vector) {
            values.vectors.emplace_back(operand.index + dword, lanes);
          } else if (std::ranges::count(lanes, lanes[0]) == kLanes) {
            values.scalars.at(operand.index + dword) = lanes[0];
          } else {
            throw InputError("a scalar register cannot depend on the lane");
          }
        }
        ++wave;
      }
    } catch (const InputError& error) {
      throw launch_error(launch, "registers", fmt::format("register '{}': {}", name, error.what()));
    }
  }
}

void InitialRegisters::set_vectors(int wave_index, const WaveState& state) const {
  for (const auto& [index, lanes] : waves_[wave_index].vectors) {
    const bool exists =
        index < kFirstAgpr ? index < state.first_agpr : index - kFirstAgpr + state.first_agpr < state.vector_count;
    if (exists) state.vector(index) = lanes;
  }
}

void InitialRegisters::set_scalars(std::uint64_t workgroup, int wave_index, const Placement& placement,
                                   Wave& wave) const {
  WaveState& state = wave.state;
  state.scalars = waves_[wave_index].scalars;
  state.scc = false;
  state.mode = descriptor_->mode;
  state.hardware_id = hardware_id(placement, wave_index);
  state.xcd = placement.xcd;
  if (!descriptor_->present) {
    wave.snippet = {known_};
    return;
  }

  const auto number = static_cast<std::uint32_t>(workgroup);
  const Dimensions id{number % grid_[0], number / grid_[0] % grid_[1], number / grid_[0] / grid_[1]};
  int next = std::min(descriptor_->user_sgprs, kMaxUserSgprs);
  for (int axis = 0; axis < 3; ++axis) {
    if (descriptor_->workgroup_id[axis]) state.scalars[next++] = id[axis];
    state.scalars[kFirstTtmp + 8 + axis] = id[axis];
  }
  state.scalars[kFirstTtmp + 11] = wave_index;
  if (descriptor_->workgroup_info)
    state.scalars[next] = (wave_index == 0 ? 1U << 31 : 0) | wave_index << 20 | waves_.size();
  state.set_scalar_pair(kFlatScratch, wave.scratch_address);
}

}  // namespace cdnasim
