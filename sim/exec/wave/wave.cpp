#include "sim/exec/wave/wave.h"

#include <utility>

#include <fmt/core.h>

#include "sim/exec/registers/lookahead.h"
#include "sim/isa/program.h"
#include "sim/support/error.h"

namespace cdnasim {

InstructionIndex Wave::first() const { return workgroup->program->entry; }

InstructionIndex Wave::step(Cycle cycle, Effects& effects) {
  current = stops[next];
  next = current + 1;
  now = cycle;
  if (next_registers != nullptr) next_registers[current].prefetch(state);
  if (const Operation& operation = operations[current]) operation(*this, effects);
  effects.deferred = std::exchange(deferred, false);
  return next;
}

std::uint64_t Wave::state_hash() const {
  std::uint64_t hash = 2 * std::uint64_t{snippet.trips} + (state.scc ? 1 : 0);
  const auto add = [&](std::span<const std::byte> bytes) {
    hash = hash * 31 + std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  };
  decltype(state.scalars) relevant{};
  for (const int scalar : workgroup->timing_relevant_scalars) relevant[scalar] = state.scalars[scalar];
  add(std::as_bytes(std::span(relevant)));
  for (const int slot : workgroup->timing_relevant_vectors) {
    // The same whether or not the register is kept as a pattern.
    const Patterned known = state.patterned != nullptr ? state.patterned[slot] : Patterned{};
    hash = hash * 31 + (known.pattern != nullptr ? known.shift : state.vectors[slot][0]);
    hash = hash * 31 + (known.pattern != nullptr ? known.pattern->hash : Pattern(state.vectors[slot]).hash);
  }
  add(scratch.bytes());
  return hash | 1;
}

void Wave::prefetch() {
  if (next != kNoInstruction) lookahead[next].prefetch(state, std::exchange(used_lanes, false));
}

void Wave::fault(const std::string& cause) const {
  const Program& program = *workgroup->program;
  throw KernelFault(fmt::format("{}: {}\n  in workgroup {}, at: {}", program.where(current), cause, workgroup->number,
                                program.instructions[current].text));
}

}  // namespace cdnasim
