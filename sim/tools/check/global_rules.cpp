#include "sim/tools/check/global_rules.h"

namespace cdnasim::check {
namespace {

constexpr int kWidestAtomic = 8;

bool only_reads(const Accessor& access) { return access.role < Role::Atomic; }

bool is_complete(const Stamp& known, const Accessor& access) {
  return access.sequence <= known.complete.of(access.queue) || access.number == known.observed;
}

}  // namespace

bool is_coherent(const InstructionFacts& facts) {
  const MemoryShape& memory = facts.timing.memory;
  return memory.op == MemoryOp::Atomic || (facts.timing.unit == Unit::Smem ? memory.policy.sc0 : memory.policy.sc1);
}

bool GlobalRules::misses_l1(const Accessor& access) const {
  return is_coherent(facts[access.instruction]) || facts[access.instruction].timing.memory.policy.nt;
}

/// What the earlier access's side has left out, as far as `known` tells.
Gap GlobalRules::release_gap(const Stamp& known, const Accessor& earlier, const Accessor& later) const {
  if (earlier.number > known.issued) return Gap::Order;
  if (earlier.workgroup == later.workgroup || earlier.number <= known.flushed) return Gap::None;
  if (earlier.role == Role::Write && !is_coherent(facts[earlier.instruction]))
    return earlier.number <= known.flushing ? Gap::WriteBackWait : Gap::WriteBack;
  // Resetting a counter: the atomics on it are done, or their count could not have been read.
  const bool resets = earlier.role == Role::Atomic && later.role == Role::Write;
  return resets || is_complete(known, earlier) ? Gap::None : Gap::Wait;
}

GlobalVerdict GlobalRules::missing_between(const Accessor& earlier, const Accessor& later) const {
  const bool together = earlier.workgroup == later.workgroup;
  const Stamp known = ordering.known(later.wave, earlier);
  const Gap gap = together && earlier.wave == later.wave ? Gap::None : release_gap(known, earlier, later);
  const bool cached = only_reads(later) && !misses_l1(later);
  const Stamp in_l1 = cached && !together ? ordering.known_to_l1(later.wave, earlier) : known;
  if (gap == Gap::WriteBack && earlier.workgroup % xcds == later.workgroup % xcds && is_complete(in_l1, earlier))
    return {gap, Race::Excuse::SameXcd};
  if (gap != Gap::None || !cached) return {gap};

  const bool acquired = together || release_gap(in_l1, earlier, later) == Gap::None;
  if (later.queue != Queue::Scalar) return {acquired ? Gap::None : Gap::Invalidate};
  const bool own_scalar_store = together && earlier.queue == Queue::Scalar;
  if (own_scalar_store || release_gap(ordering.known_to_scalar_cache(later.wave, earlier), earlier, later) == Gap::None)
    return {};
  // LLVM keeps a uniform load scalar across fences and barriers if no store comes before it in the code.
  return {Gap::ScalarInvalidate, acquired ? Race::Excuse::Acquired : Race::Excuse::None};
}

GlobalVerdict GlobalRules::judge(const Accessor& earlier, const Accessor& later) const {
  const GlobalVerdict verdict = missing_between(earlier, later);
  const auto shape = [&](const Accessor& access) -> const MemoryShape& {
    return facts[access.instruction].timing.memory;
  };
  const auto in_scope = [&](const Accessor& access) {
    return is_coherent(facts[access.instruction]) || (shape(access).policy.sc0 && earlier.workgroup == later.workgroup);
  };
  if (verdict.gap == Gap::None || !in_scope(earlier) || !in_scope(later)) return verdict;

  // Both may be atomics, which never race. But sc1 also marks data that is handed over behind a flag.
  const auto reads_data = [&](const Accessor& access) { return only_reads(access) && !steers[access.instruction]; };
  if (reads_data(later) && verdict.gap != Gap::Order) return verdict;
  const auto misses_store = [&](const Accessor& read, const Accessor& store) {
    return store.role == Role::Write && tests_before_store.contains(read.instruction);
  };
  if (verdict.gap == Gap::Order && (misses_store(earlier, later) || misses_store(later, earlier)))
    return {verdict.gap, Race::Excuse::MayBeAtomic};
  const auto synchronises = [&](const Accessor& access) { return access.role != Role::Write && !reads_data(access); };
  if (synchronises(earlier) || synchronises(later)) return {};
  // Lanes that read different places and decide nothing by them take a tile, not a flag's value.
  const auto is_data = [&](const Accessor& access) {
    const bool is_volatile = shape(access).policy.sc0 && shape(access).policy.sc1;
    return shape(access).bytes > kWidestAtomic || (access.bulk && (is_volatile || reads_data(access)));
  };
  return {verdict.gap, is_data(earlier) || is_data(later) ? Race::Excuse::None : Race::Excuse::MayBeAtomic};
}

}  // namespace cdnasim::check
