// The ds_* instructions that read, write or update the LDS.
#include <optional>
#include <string>

#include <fmt/core.h>

#include "sim/exec/memory/memory.h"
#include "sim/exec/memory/spaces.h"
#include "sim/exec/patterns/shortcuts.h"
#include "sim/exec/wave/notes.h"
#include "sim/support/vectorized.h"

namespace cdnasim {
namespace {

constexpr std::uint32_t kM0AddressBits = 0xFFFF;

struct LdsInstruction {
  DataUse use;
  int address_register = 0;
  int parts = 1;  ///< 2 for read2, write2 and wrxchg2.
  std::array<std::uint32_t, 2> offsets{};
  std::array<Transfer, 2> transfers;
};

/// Returns the highest address.
CDNASIM_VECTORIZED std::uint32_t offset_lanes(const Lanes& __restrict base, std::uint32_t offset,
                                              Lanes& __restrict addresses) {
  std::uint32_t highest = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    addresses[lane] = base[lane] + offset;
    highest = std::max(highest, addresses[lane]);
  }
  return highest;
}

[[gnu::noinline]] void warn_if_out_of_range(const Lanes& addresses, LaneMask active, const Wave& wave) {
  const Workgroup& workgroup = *wave.workgroup;
  for_each_lane(active, [&](int lane) {
    if (addresses[lane] < workgroup.lds_bytes) return;
    workgroup.notes->warn("lds-out-of-range", wave.current, workgroup.number, [&] {
      return fmt::format(
          "in workgroup {}, lane {} is at LDS byte {}, but {} bytes are allocated; such reads give "
          "zero, and such writes are dropped",
          workgroup.number, lane, addresses[lane], workgroup.lds_bytes);
    });
  });
}

[[gnu::noinline]] void move_data(const LdsInstruction& lds, const LdsAccess& where, Wave& wave) {
  std::array accesses{Access(lds.transfers[0], where.active), Access(lds.transfers[1], where.active)};
  for (int part = 0; part < lds.parts; ++part) {
    std::ranges::copy(where.addresses[part], accesses[part].addresses.begin());
    if (moves_data(lds.use)) capture(accesses[part], wave);
  }
  for (int part = 0; part < lds.parts; ++part) reach_lds(accesses[part], lds.use, wave);
}

void run(const LdsInstruction& lds, const Lanes& base, Wave& wave, LdsAccess& where) {
  where.active = wave.state.exec();
  where.limit = wave.workgroup->lds_bytes;
  for (int part = 0; part < lds.parts; ++part) {
    if (offset_lanes(base, lds.offsets[part], where.addresses[part]) >= where.limit) {
      warn_if_out_of_range(where.addresses[part], where.active, wave);
    }
  }
  if (matters_to_lds(lds.transfers[0], lds.use, wave)) move_data(lds, where, wave);
}

[[gnu::noinline]] void run_by_lanes(const LdsInstruction& lds, Wave& wave, LdsAccess& where) {
  run(lds, wave.state.written_out(lds.address_register), wave, where);
}

bool run_by_pattern(const LdsInstruction& lds, Wave& wave, ShiftedLdsAccess& where) {
  if (matters_to_lds(lds.transfers[0], lds.use, wave)) return false;
  const Patterned* base = address_pattern(wave, lds.address_register);
  const std::uint32_t limit = wave.workgroup->lds_bytes;
  if (base == nullptr || !stays_below(*base, lds.offsets[0], limit) ||
      (lds.parts == 2 && !stays_below(*base, lds.offsets[1], limit))) {
    return false;
  }
  where = {&base->pattern->distances, {base->shift + lds.offsets[0], base->shift + lds.offsets[1]}, limit};
  return true;
}

/// Sixteen lanes together hold a matrix with rows of 16 elements. Each lane gets one column.
template <int kBits>
void transpose(Access& access) {
  const int dwords = access.bytes / 4;
  const int per_lane = 32 * dwords / kBits;
  const std::array<Lanes, 4> rows = access.data;
  for (int lane = 0; lane < kLanes; ++lane) {
    unsigned __int128 column = 0;
    for (int row = 0; row < per_lane; ++row) {
      const int element = 16 * row + lane % 16;
      const int source = lane / 16 * 16 + element / per_lane;
      const int bit = element % per_lane * kBits;
      const std::uint64_t window =
          rows[bit / 32][source] | std::uint64_t{rows[std::min(bit / 32 + 1, dwords - 1)][source]} << 32;
      column |= static_cast<unsigned __int128>(window >> bit % 32 & ((1U << kBits) - 1)) << row * kBits;
    }
    for (int i = 0; i < dwords; ++i) access.data[i][lane] = static_cast<std::uint32_t>(column >> 32 * i);
  }
}

constexpr std::pair<std::string_view, void (*)(Access&)> kTransposes[] = {
    {"_tr_b4", transpose<4>}, {"_tr_b6", transpose<6>}, {"_tr_b8", transpose<8>}, {"_tr_b16", transpose<16>}};

/// Removes the first `part` from `text`, if there is one.
bool take(std::string& text, std::string_view part) {
  const std::size_t position = text.find(part);
  if (position != std::string::npos) text.erase(position, part.size());
  return position != std::string::npos;
}

/// `name` is "read_b64_tr_b16", "write_b8" or "add_u32".
std::optional<Transfer> transfer_named(std::string name) {
  void (*rearrange)(Access&) = nullptr;
  for (const auto& [suffix, function] : kTransposes) {
    if (take(name, suffix)) rearrange = function;
  }
  const bool reads = take(name, "read_");
  if (!reads && !take(name, "write_")) return atomic_transfer(lds_atomic(name));
  std::optional<Transfer> transfer = plain_transfer(reads ? MemoryOp::Load : MemoryOp::Store, name);
  if (transfer) transfer->rearrange = rearrange;
  return transfer;
}

/// `data` are the operands after the result and the address.
void assign_registers(LdsInstruction& lds, const Operand* result, std::span<const Operand> data, bool compares_first) {
  for (int part = 0; part < lds.parts; ++part) {
    Transfer& transfer = lds.transfers[part];
    if (result != nullptr) {
      transfer.receive(*result, result->count / lds.parts);
      transfer.first_result += part * transfer.result_count;
    }
    if (lds.parts == 2 && !data.empty()) {
      // Equal offsets make one access, with the first data.
      transfer.send(data[lds.offsets[0] == lds.offsets[1] ? 0 : part]);
    } else {
      for (std::size_t i = 0; i < data.size(); ++i) transfer.send(data[compares_first ? data.size() - 1 - i : i]);
    }
  }
}

/// ds_append and ds_consume: the wave adds or subtracts its number of active lanes, and all get the old value.
Operation bind_counter(const Instruction& instruction, std::string_view atomic, DataUse use) {
  Transfer transfer = *atomic_transfer(lds_atomic(atomic));
  transfer.receive(instruction.operands.at(0));
  transfer.rearrange = [](Access& access) {
    access.data[0].fill(access.data[0][std::countr_zero(access.lanes) % kLanes]);
  };
  const auto offset = static_cast<std::uint32_t>(instruction.modifier("offset"));
  return [transfer, offset, use](Wave& wave, Effects& effects) {
    Access access(transfer, wave.state.exec());
    const std::uint32_t address = (wave.state.scalars[kM0] & kM0AddressBits) + offset;
    access.reached &= -access.reached;
    access.addresses.fill(address);
    access.data[0].fill(std::popcount(access.lanes));
    effects.lds.addresses[0].fill(address);
    effects.lds.active = access.reached;
    effects.lds.limit = wave.workgroup->lds_bytes;
    reach_lds(access, use, wave);
  };
}

}  // namespace

Operation bind_lds(const Instruction& instruction, DataUse use) {
  if (!instruction.mnemonic.starts_with("ds_") || instruction.has("gds")) return {};
  std::string name = instruction.mnemonic.substr(3);
  if (name == "append") return bind_counter(instruction, "add_u32", use);
  if (name == "consume") return bind_counter(instruction, "sub_u32", use);
  if (name == "nop") return [](Wave&, Effects& effects) { effects.lds.active = 0; };

  take(name, "_rtn");
  const bool by_lane = take(name, "_addtid");
  const int stride = take(name, "st64") ? 64 : 1;
  const bool two = name.starts_with("read2") || name.starts_with("write2") || name.starts_with("wrxchg2");
  if (two) take(name, "2");
  const std::optional<Transfer> transfer = transfer_named(name);
  if (!transfer) return {};

  LdsInstruction lds{.use = use, .parts = two ? 2 : 1, .transfers = {*transfer, *transfer}};
  const auto offset = [&](std::string_view field) { return static_cast<std::uint32_t>(instruction.modifier(field)); };
  const std::uint32_t scale = stride * transfer->bytes;
  lds.offsets = {two ? offset("offset0") * scale : offset("offset"), offset("offset1") * scale};
  const std::span operands(instruction.operands);
  const std::size_t results = register_use(instruction).destinations;
  assign_registers(lds, results > 0 ? operands.data() : nullptr, operands.subspan(results + (by_lane ? 0 : 1)),
                   name.starts_with("cmpst"));
  if (by_lane) {
    return [lds](Wave& wave, Effects& effects) {
      Lanes base;
      for (int lane = 0; lane < kLanes; ++lane) base[lane] = (wave.state.scalars[kM0] & kM0AddressBits) + 4 * lane;
      run(lds, base, wave, effects.lds);
    };
  }
  lds.address_register = operands[results].index;
  return [lds](Wave& wave, Effects& effects) {
    if (!run_by_pattern(lds, wave, effects.shifted_lds)) run_by_lanes(lds, wave, effects.lds);
  };
}

}  // namespace cdnasim
