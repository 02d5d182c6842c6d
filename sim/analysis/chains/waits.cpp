// Memory instructions keep their order, so a wait's guarantee can be stated as "all before the Nth have completed",
// which holds wherever the wait stands.
#include <algorithm>
#include <limits>
#include <optional>

#include <fmt/core.h>

#include "sim/analysis/chains/region.h"

namespace cdnasim::chains {
namespace {

using check::InstructionFacts;

constexpr int kNone = std::numeric_limits<int>::min() / 2;

/// How many operations have completed, counted from the region's start; those before it have negative numbers.
struct Completed {
  int lds = kNone;
  int vector_memory = kNone;
  bool scalar_memory = false;

  void include(const Completed& other) {
    lds = std::max(lds, other.lds);
    vector_memory = std::max(vector_memory, other.vector_memory);
    scalar_memory |= other.scalar_memory;
  }
};

struct Issued {
  int lds = 0;
  int vector_memory = 0;

  void count(const InstructionFacts& facts) {
    lds += facts.timing.unit == Unit::Lds ? 1 : 0;
    vector_memory += facts.timing.unit == Unit::Vmem ? 1 : 0;
  }

  Completed after_wait(int vmcnt, int lgkmcnt) const {
    return {lgkmcnt < kMaxLgkmcnt ? lds - lgkmcnt : kNone, vmcnt < kMaxVmcnt ? vector_memory - vmcnt : kNone,
            lgkmcnt == 0};
  }
};

/// What each instruction needs complete before it issues, and last what the code after the region does.
std::vector<Completed> needs_of(Region region, const LoadTargets& targets) {
  std::vector<Completed> needs;
  std::vector<std::optional<Completed>> of_register(RegisterSet().size());
  Completed given;
  Issued issued;
  for (const InstructionFacts& facts : region) {
    if (facts.timing.kind == TimingKind::WaitCount)
      given.include(issued.after_wait(facts.timing.vmcnt, facts.timing.lgkmcnt));
    Completed need;
    for_each_register(facts.use.reads | facts.use.writes, [&](int bit) {
      // A load from before the region was covered where its register was first used.
      if (!of_register[bit]) {
        of_register[bit] = {targets.lds[bit] ? std::min(given.lds, 0) : kNone,
                            targets.vector_memory[bit] ? std::min(given.vector_memory, 0) : kNone,
                            targets.scalar_memory[bit] && given.scalar_memory};
      }
      need.include(*of_register[bit]);
    });
    // Loads of one kind may overwrite each other unwaited, so no need exceeds what was given.
    need = {std::min(need.lds, given.lds), std::min(need.vector_memory, given.vector_memory), need.scalar_memory};

    // What memory holds may depend on any earlier wait, except that the LDS serves a wave in order.
    if (facts.is_memory())
      need.include(facts.timing.unit == Unit::Lds ? Completed{.vector_memory = given.vector_memory} : given);
    needs.push_back(need);

    issued.count(facts);
    if (!facts.is_memory()) continue;
    const Completed own = facts.timing.unit == Unit::Lds ? Completed{.lds = issued.lds}
                                                         : Completed{.vector_memory = issued.vector_memory};
    for_each_register(facts.use.writes, [&](int bit) { of_register[bit]->include(own); });
  }
  needs.push_back(given);
  return needs;
}

/// Adds the wait, if any, that takes `done` to `need`.
void wait_for(const Completed& need, const Issued& issued, const Instruction& near, Completed& done,
              std::vector<Instruction>& code) {
  const int vmcnt = need.vector_memory > done.vector_memory
                        ? std::min(issued.vector_memory - need.vector_memory, kMaxVmcnt - 1)
                        : kMaxVmcnt;
  int lgkmcnt = need.lds > done.lds ? std::min(issued.lds - need.lds, kMaxLgkmcnt - 1) : kMaxLgkmcnt;
  if (need.scalar_memory && !done.scalar_memory) lgkmcnt = 0;
  if (vmcnt == kMaxVmcnt && lgkmcnt == kMaxLgkmcnt) return;

  Instruction& wait = code.emplace_back(
      parse_instruction(fmt::format("s_waitcnt{}{}", vmcnt < kMaxVmcnt ? fmt::format(" vmcnt({})", vmcnt) : "",
                                    lgkmcnt < kMaxLgkmcnt ? fmt::format(" lgkmcnt({})", lgkmcnt) : "")));
  wait.line = near.line;
  wait.source = near.source;
  done.include(issued.after_wait(vmcnt, lgkmcnt));
}

}  // namespace

std::vector<Instruction> with_waits(Region region, const Order& order, const LoadTargets& targets) {
  const std::vector<Completed> needs = needs_of(region, targets);
  std::vector<Instruction> code;
  Completed done;
  Issued issued;
  for (const int at : order) {
    wait_for(needs[at], issued, *region[at].instruction, done, code);
    code.push_back(*region[at].instruction);
    issued.count(region[at]);
  }
  wait_for(needs.back(), issued, *region.back().instruction, done, code);
  return code;
}

}  // namespace cdnasim::chains
