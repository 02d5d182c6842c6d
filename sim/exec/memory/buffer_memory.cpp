// buffer_* and tbuffer_*: addresses and range checks from a descriptor in four SGPRs.
#include <optional>

#include "sim/exec/memory/buffer_descriptor.h"
#include "sim/exec/memory/buffer_formats.h"
#include "sim/exec/memory/memory.h"
#include "sim/exec/memory/spaces.h"
#include "sim/exec/patterns/shortcuts.h"

namespace cdnasim {
namespace {

constexpr Lanes kZeros{};

struct BufferInstruction {
  Transfer transfer;
  DataUse use;
  int descriptor;
  int index_register;
  int offset_register;
  ScalarOffset scalar_offset;
  std::uint32_t offset;
  std::optional<std::uint32_t> format;  ///< Of tbuffer_*, which overrides the descriptor's.
};

const Lanes& lanes_or_zeros(const WaveState& state, int index) {
  return index == kAbsent ? kZeros : state.written_out(index);
}

/// Keeps what ends within `records` bytes. Plain accesses are checked dword by dword, and others as a whole.
void clip_lane(Access& access, int lane, std::uint64_t offset, std::uint64_t records) {
  if (offset + access.bytes <= records) return;
  const bool by_dword = access.transfer->op != MemoryOp::Atomic && access.transfer->channels == 0;
  if (by_dword && offset + 4 <= records) {
    access.clipped |= lane_bit(lane);
    access.clipped_bytes[lane] = (records - offset) / 4 * 4;
  } else {
    access.reached &= ~lane_bit(lane);
  }
}

/// The common case: a byte offset, with no index. The scalar offset counts in the range check.
Extent raw_addresses(const BufferInstruction& buffer, const BufferDescriptor& descriptor, const WaveState& state,
                     Access& access) {
  const std::uint64_t scalar_offset = buffer.scalar_offset(state);
  const std::uint64_t base = descriptor.base() + scalar_offset;
  const Extent offsets =
      add_offsets(base, lanes_or_zeros(state, buffer.offset_register), buffer.offset, access.addresses);
  if (scalar_offset + offsets.high + access.bytes > descriptor.records()) {
    for_each_lane(access.lanes, [&](int lane) {
      clip_lane(access, lane, access.addresses[lane] - descriptor.base(), descriptor.records());
    });
  }
  return {base + offsets.low, base + offsets.high};
}

Extent indexed_addresses(const BufferInstruction& buffer, const BufferDescriptor& descriptor, const WaveState& state,
                         Access& access) {
  const Lanes& indices = lanes_or_zeros(state, buffer.index_register);
  const Lanes& offsets = lanes_or_zeros(state, buffer.offset_register);
  const std::uint64_t scalar_offset = buffer.scalar_offset(state);
  const std::uint64_t stride = descriptor.stride(buffer.transfer.channels > 0);
  const std::uint64_t group = descriptor.index_stride();
  if (descriptor.swizzles()) access.dword_stride = static_cast<int>(4 * group);
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::uint64_t index = indices[lane] + (descriptor.adds_lane() ? lane : 0);
    const std::uint64_t offset = offsets[lane] + buffer.offset;
    const std::uint64_t within =
        descriptor.swizzles() ? (index / group * stride + offset / 4 * 4) * group + index % group * 4 + offset % 4
                              : index * stride + offset;
    access.addresses[lane] = descriptor.base() + scalar_offset + within;
    if (descriptor.adds_lane() || !has_lane(access.reached, lane)) continue;
    if (buffer.index_register == kAbsent || stride == 0) {
      clip_lane(access, lane, scalar_offset + offset, descriptor.records());
    } else if (index >= descriptor.records()) {
      access.reached &= ~lane_bit(lane);
    }
  }
  return extent_of(access.addresses);
}

void find_lines(const Access& access, Footprint& footprint) {
  if (access.dword_stride == 4) {
    coalesce(access, access.reached & ~access.clipped, footprint);
    for_each_lane(access.clipped, [&](int lane) { footprint.add(access.addresses[lane], access.bytes_of(lane)); });
    return;
  }
  footprint.count = 0;
  for_each_lane(access.reached, [&](int lane) {
    for (int dword = 0; 4 * dword < access.bytes_of(lane); ++dword) {
      footprint.add(access.addresses[lane] / 4 * 4 + dword * access.dword_stride, 4);
    }
  });
}

bool run_raw_by_pattern(const BufferInstruction& buffer, const BufferDescriptor& descriptor, Wave& wave,
                        Footprint& footprint) {
  const Patterned* offsets =
      buffer.offset_register == kAbsent ? nullptr : address_pattern(wave, buffer.offset_register);
  const std::int64_t scalar_offset = buffer.scalar_offset(wave.state);
  const std::int64_t end = descriptor.records() - scalar_offset - buffer.transfer.bytes + 1;
  if (offsets == nullptr || !stays_below(*offsets, buffer.offset, end)) return false;
  const std::uint32_t first = offsets->shift + buffer.offset;
  return reach_by_pattern(buffer.transfer, *offsets, descriptor.base() + scalar_offset + first, wave, footprint);
}

void run(const BufferInstruction& buffer, Wave& wave, Effects& effects) {
  const Transfer& transfer = buffer.transfer;
  const BufferDescriptor descriptor(wave.state, buffer.descriptor);
  const bool raw = buffer.index_register == kAbsent && !descriptor.swizzles() && !descriptor.adds_lane();
  if (raw && buffer.use == DataUse::Skipped && run_raw_by_pattern(buffer, descriptor, wave, effects.footprint)) return;
  Access access(transfer, wave.state.exec());
  if (transfer.destination == Transfer::Destination::Lds)
    aim_at_lds(access, buffer.offset, buffer.use, wave, effects.lds);
  if (transfer.channels > 0) {
    access.format = buffer.format.value_or(descriptor.format());
    access.bytes = std::max(1, format_bytes(access.format));
    if (format_bytes(access.format) == 0) access.reached = 0;
  }
  const Extent extent = (raw ? raw_addresses : indexed_addresses)(buffer, descriptor, wave.state, access);
  find_lines(access, effects.footprint);
  if (moves_data(buffer.use) && transfer.op != MemoryOp::Load) {
    capture(access, wave);
    if (transfer.channels > 0) pack_format(access);
  }
  reach_global(access, extent, effects.footprint, buffer.use, wave);
}

/// `name` is "load_format_xy", "store_format_d16_hi_x" or the like.
std::optional<Transfer> format_transfer(std::string_view name) {
  Transfer transfer{.op = name.starts_with("load") ? MemoryOp::Load : MemoryOp::Store, .rearrange = unpack_format};
  if (!take_prefix(name, "load_format_") && !take_prefix(name, "store_format_")) return std::nullopt;
  transfer.packed_halves = take_prefix(name, "d16_");
  transfer.half = transfer.high = take_prefix(name, "hi_");
  if (name.empty() || !std::string_view("xyzw").starts_with(name)) return std::nullopt;
  transfer.channels = name.size();
  return transfer;
}

}  // namespace

/// The operands are: the data unless it goes to LDS, the vector address, the descriptor and the scalar offset.
Operation bind_buffer_memory(const Instruction& instruction, DataUse use) {
  std::string_view name = instruction.mnemonic;
  if (name == "buffer_inv" || name == "buffer_wbl2")
    return [](Wave&, Effects& effects) { effects.footprint.count = 0; };
  const bool typed = take_prefix(name, "tbuffer_");
  if (!typed && !take_prefix(name, "buffer_")) return {};
  std::optional<Transfer> transfer = memory_transfer(name);
  if (!transfer) transfer = format_transfer(name);
  const std::vector<Operand>& operands = instruction.operands;
  if (!transfer || transfer->bytes > 16 || operands.size() < 3) return {};

  if (instruction.has("lds")) {
    if (transfer->op != MemoryOp::Load) return {};
    transfer->destination = Transfer::Destination::Lds;
  } else if (transfer->op == MemoryOp::Load) {
    transfer->receive(operands[0]);
  } else {
    transfer->send(operands[0]);
    if (register_use(instruction).destinations > 0) transfer->receive(operands[0], transfer->bytes / 4);
  }
  const Operand* address = &operands[operands.size() - 3];
  const bool indexed = instruction.has("idxen");
  BufferInstruction buffer{.transfer = *transfer,
                           .use = use,
                           .descriptor = address[1].index,
                           .index_register = indexed ? address->index : kAbsent,
                           .offset_register = instruction.has("offen") ? address->index + (indexed ? 1 : 0) : kAbsent,
                           .scalar_offset = ScalarOffset(address[2]),
                           .offset = static_cast<std::uint32_t>(instruction.modifier("offset"))};
  const Modifier* format = instruction.find_modifier("format");
  if (typed) buffer.format = named_format(format != nullptr ? format->text : "");
  return [buffer](Wave& wave, Effects& effects) { run(buffer, wave, effects); };
}

}  // namespace cdnasim
