#include "sim/tools/check/lds_shadow.h"

#include <algorithm>
#include <bit>

#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

constexpr int kWaveBits = 4;
constexpr std::size_t kRemembered = 64;
constexpr std::size_t kMaxClashesOfPair = 1024;
constexpr std::uint16_t kLoadedMark = 0x8000;
constexpr std::uint16_t kUnknownMark = 0x100;  // Equal to no value, not even itself.

int wave_of(std::uint32_t id) { return static_cast<int>(id & ((1U << kWaveBits) - 1)); }

/// Loads of the same lines to the same place are taken to bring the same bytes.
std::uint16_t mark_of(const Footprint& footprint) {
  std::uint64_t hash = 0;
  for (const LineTouch touch : footprint.touches())
    hash = (hash + touch.address() + touch.halves()) * 0x9E3779B97F4A7C15;
  return kLoadedMark | hash >> 49;
}

/// The register that holds what a store writes at its first or second address.
int data_register(const Instruction& store, int address) {
  const int addresses = contains(store.mnemonic, "addtid") ? 0 : 1;
  return store.operands[addresses + address].index;
}

}  // namespace

LdsShadow::LdsShadow(const std::vector<InstructionFacts>& facts, std::span<WaveHistory> waves, int bytes,
                     bool has_values)
    : facts_(facts),
      waves_(waves),
      bytes_(bytes),
      has_values_(has_values),
      last_write_(bytes),
      values_(bytes),
      last_read_(bytes * waves.size()),
      ordered_(kRemembered) {}

Operation& LdsShadow::operation(AccessId id) { return waves_[wave_of(id)].operation(id >> kWaveBits); }
LdsRole LdsShadow::role(AccessId id) { return facts_[operation(id).instruction].lds_role; }

void LdsShadow::access(int wave, std::uint32_t number, const Effects& effects, const WaveState& state,
                       bool data_known) {
  current_ = number << kWaveBits | wave;
  std::ranges::fill(ordered_, 0);
  const InstructionFacts& facts = facts_[operation(current_).instruction];
  const bool is_ds = facts.timing.kind == TimingKind::Lds;
  const std::uint32_t width = is_ds ? facts.timing.lds.bytes : facts.timing.memory.bytes;
  const std::uint32_t limit = std::min(bytes_, effects.lds.limit);
  const bool stores = facts.lds_role == LdsRole::Write && has_values_ && data_known;
  const std::uint32_t skipped = contains(facts.instruction->mnemonic, "_d16_hi") ? 2 : 0;
  const bool loads = facts.lds_role == LdsRole::Fill && !effects.addresses_unknown;
  const std::uint16_t mark = loads ? mark_of(effects.footprint) : kUnknownMark;

  for (int address = 0; address < (is_ds ? facts.timing.lds.addresses : 1); ++address) {
    const int data = stores ? data_register(*facts.instruction, address) : 0;
    for (LaneMask left = effects.lds.active; left != 0; left &= left - 1) {
      const int lane = std::countr_zero(left);
      const std::uint32_t first = effects.lds.addresses[address][lane];
      if (first >= limit) continue;
      const std::uint32_t end = std::min(first + width, limit);
      if (facts.lds_role == LdsRole::Read) {
        read(first, end);
        continue;
      }
      for (std::uint32_t byte = first; byte < end; ++byte) {
        const std::uint32_t part = byte - first + skipped;
        write(byte, stores ? state.vector(data + part / 4)[lane] >> (part % 4 * 8) & 0xFF : mark);
      }
    }
  }

  for (const Clash& clash : open_) {
    auto& known = clashes_[{operation(clash.earlier).instruction, operation(clash.later).instruction}];
    if (known.size() < kMaxClashesOfPair) known.push_back(clash);
  }
  open_.clear();
}

void LdsShadow::read(std::uint32_t first, std::uint32_t end) {
  for (std::uint32_t byte = first; byte < end; ++byte) {
    if (races_with(last_write_[byte])) note(last_write_[byte], byte, false);
    last_read_[byte * waves_.size() + wave_of(current_)] = current_;
  }
}

void LdsShadow::write(std::uint32_t byte, std::uint16_t value) {
  bool repeats = false;
  if (const AccessId earlier = last_write_[byte]; races_with(earlier)) {
    const bool alike = role(earlier) == role(current_);
    if (alike && role(current_) == LdsRole::Write && !has_values_) throw ValuesNeeded();
    repeats = alike && value != kUnknownMark && values_[byte] == value;
    note(earlier, byte, repeats);
  }
  last_write_[byte] = current_;
  values_[byte] = value;
  if (repeats) return;
  for (const AccessId earlier : std::span(last_read_).subspan(byte * waves_.size(), waves_.size())) {
    if (races_with(earlier)) note(earlier, byte, false);
  }
}

bool LdsShadow::races_with(AccessId earlier) {
  // Neighbouring bytes nearly always have the same history, so the answer is usually at hand.
  AccessId& remembered = ordered_[(earlier + (earlier >> 2)) % kRemembered];
  if (earlier == 0 || earlier == remembered) return false;
  if (find_clash(earlier)) return true;
  remembered = earlier;
  return false;
}

bool LdsShadow::find_clash(AccessId earlier) {
  if (std::ranges::find(open_, earlier, &Clash::earlier) != open_.end()) return true;
  Operation& before = operation(earlier);
  const Operation& after = operation(current_);
  const WaveHistory& owner = waves_[wave_of(earlier)];
  if (role(earlier) == LdsRole::Atomic && role(current_) == LdsRole::Atomic) return false;

  Moment deadline;
  if (wave_of(earlier) == wave_of(current_)) {
    if (before.queue == after.queue) return false;
    deadline = owner.now();
  } else if (after.epoch > 0) {
    deadline = owner.entering(after.epoch);
  }
  if (WaveHistory::require(before, deadline)) return false;
  open_.push_back({.earlier = earlier, .later = current_, .deadline = deadline});
  return true;
}

void LdsShadow::note(AccessId earlier, std::uint32_t byte, bool same_value) {
  Clash& clash = *std::ranges::find(open_, earlier, &Clash::earlier);
  clash.low_byte = std::min(clash.low_byte, byte);
  clash.high_byte = std::max(clash.high_byte, byte);
  clash.bytes = std::min(clash.bytes + 1, clash.high_byte - clash.low_byte + 1);
  clash.same_value &= same_value;
}

Race LdsShadow::race_of(const Clash& clash) {
  AccessId first = clash.earlier;
  AccessId second = clash.later;
  const bool concurrent = wave_of(first) != wave_of(second) && operation(first).epoch == operation(second).epoch;
  if (concurrent && operation(second).offset < operation(first).offset) std::swap(first, second);
  const Operation& before = operation(first);
  const WaveHistory& owner = waves_[wave_of(first)];

  Race race{.kind = Race::Kind::Lds,
            .excuse = excuse_for(clash),
            .first = {before.instruction, wave_of(first), before.offset},
            .second = {operation(second).instruction, wave_of(second), operation(second).offset},
            .low_byte = clash.low_byte,
            .high_byte = clash.high_byte,
            .bytes = clash.bytes,
            .deadline = clash.deadline.instruction};
  if (concurrent) {
    const InstructionIndex barrier = before.epoch > 0 ? owner.entering(before.epoch).instruction : kNoInstruction;
    race.remedy = {Remedy::Kind::AddBarrier, barrier, counter_of(before.queue), 0};
  } else {
    race.remedy = owner.remedy(before, clash.deadline);
  }

  return race;
}

Race::Excuse LdsShadow::excuse_for(const Clash& clash) {
  const auto unused = [&](AccessId id) { return role(id) == LdsRole::Read && !operation(id).result_used; };
  if (clash.same_value) return Race::Excuse::SameValue;
  if (unused(clash.earlier) || unused(clash.later)) return Race::Excuse::ResultUnused;

  const Operation& later = operation(clash.later);
  const bool one_wave = wave_of(clash.earlier) == wave_of(clash.later);
  if (!one_wave && operation(clash.earlier).epoch == later.epoch) return Race::Excuse::None;
  if (overflows_counter(operation(clash.earlier), clash.deadline)) return Race::Excuse::CounterFull;
  if (one_wave) return role(clash.later) == LdsRole::Fill ? Race::Excuse::OwnLoadIsSlower : Race::Excuse::None;

  // Triton's ping-pong schedule leaves this wait out on purpose. For waves in step, compilers always write it.
  const bool out_of_step = waves_[wave_of(clash.later)].entering(later.epoch).instruction != clash.deadline.instruction;
  const bool overwrites = role(clash.earlier) == LdsRole::Read && role(clash.later) == LdsRole::Write;
  return out_of_step && overwrites ? Race::Excuse::PingPong : Race::Excuse::None;
}

void LdsShadow::report(std::uint64_t workgroup, RaceLog& log) {
  for (const auto& [pair, clashes] : clashes_) {
    for (const Clash& clash : clashes) {
      Race race = race_of(clash);
      race.workgroup = workgroup;
      log.add(race);
    }
  }
}

}  // namespace cdnasim::check
