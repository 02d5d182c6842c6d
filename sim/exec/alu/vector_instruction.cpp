#include "sim/exec/alu/vector_instruction.h"

#include "sim/exec/alu/float_modifiers.h"
#include "sim/support/vectorized.h"

namespace cdnasim::alu {
namespace {

/// Room for a source that is not simply a register. Wider sources always are.
using Scratch = std::array<Lanes, 2>;

constexpr int kHalfWave = kLanes / 2;

constexpr std::array<U32, kHalfWave> kLaneBits = [] {
  std::array<U32, kHalfWave> bits{};
  for (int lane = 0; lane < kHalfWave; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

CDNASIM_INLINE void expand_mask(LaneMask mask, Lanes& flags) {
  for (int first = 0; first < kLanes; first += kHalfWave) {
    const U32 half = mask >> first;
    for (int i = 0; i < kHalfWave; ++i) flags[first + i] = -U32{(half & kLaneBits[i]) != 0};
  }
}

CDNASIM_INLINE LaneMask collect_mask(const Lanes& flags) {
  U32 low = 0;
  U32 high = 0;
  for (int i = 0; i < kHalfWave; ++i) {
    low |= flags[i] & kLaneBits[i];
    high |= flags[kHalfWave + i] & kLaneBits[i];
  }
  return join(low, high);
}

CDNASIM_INLINE const Lanes* fetch(const Source& source, const WaveState& wave, Scratch& scratch) {
  if (source.kind == Source::Kind::Vector) return source_registers(wave, source.index, source.dwords, source.slot);
  const U64 value = source.uniform.read(wave, source.dwords == 2);
  if (source.kind == Source::Kind::Mask) {
    expand_mask(value, scratch[0]);
  } else {
    scratch[0].fill(value);
    if (source.dwords == 2) scratch[1].fill(value >> 32);
  }
  return scratch.data();
}

CDNASIM_INLINE void write_lanes(const Lanes* __restrict result, Lanes* __restrict registers, int dwords,
                                LaneMask lanes) {
  if (lanes == kAllLanes) {
    registers[0] = result[0];
    for (int dword = 1; dword < dwords; ++dword) __builtin_memcpy(&registers[dword], &result[dword], sizeof(Lanes));
    return;
  }
  Lanes chosen;
  expand_mask(lanes, chosen);
  for (int dword = 0; dword < dwords; ++dword) {
    for (int lane = 0; lane < kLanes; ++lane) {
      registers[dword][lane] = (result[dword][lane] & chosen[lane]) | (registers[dword][lane] & ~chosen[lane]);
    }
  }
}

CDNASIM_INLINE void write_flags(const VectorInstruction& in, const Lanes& flags, LaneMask lanes, WaveState& wave) {
  if (in.flag_destination < 0) return;
  const LaneMask mask = collect_mask(flags) & lanes;
  wave.set_scalar_pair(in.flag_destination, mask);
  if (in.writes_exec) wave.set_scalar_pair(kExec, mask);
}

CDNASIM_VECTORIZED void run_plain(const VectorInstruction& in, WaveState& wave) {
  std::array<Scratch, kMaxSources> scratch;
  Scratch result;
  Lanes flags;
  Frame frame{.result = result.data(), .flags = &flags, .context = in.context};
  frame.context.mode = wave.mode;
  for (int i = 0; i < in.source_count; ++i) frame.sources[i] = fetch(in.sources[0][i], wave, scratch[i]);
  in.kernel(frame);
  const LaneMask active = wave.exec();
  if (in.result_dwords > 0) write_lanes(result.data(), &wave.vector(in.destination), in.result_dwords, active);
  write_flags(in, flags, active, wave);
}

bool flushes(const VectorOperation& operation, Type type, U32 mode, U32 allowing_bit) {
  if (!type.is_float()) return false;
  return operation.is(kFlushesDenormals) || (type.number == Type::Number::Float && (mode & allowing_bit) == 0);
}

CDNASIM_INLINE void apply_input_modifiers(const Source& source, Lanes& dword) {
  const int above = 32 - source.field.offset - source.field.width;
  const int unused = 32 - source.field.width;
  const U32 kept = (source.field.sign_extended ? ~0U : ones<U32>(source.field.width)) & ~source.cleared;
  const U32 flipped = source.flipped;
  for (U32& bits : dword) bits = (static_cast<I32>(bits << above) >> unused & kept) ^ flipped;
}

CDNASIM_INLINE const Lanes* fetch_modified(const VectorInstruction& in, const Source& source, const WaveState& wave,
                                           Scratch& scratch) {
  const Lanes* value = fetch(source, wave, scratch);
  const bool gathers = in.dpp && source.slot == Slot::Source0;
  const bool flush = !in.operation->is(kKeepsInputDenormals) &&
                     flushes(*in.operation, source.type, wave.mode, input_denormals_bit(source.type));
  if (source.dwords > 2 || !(gathers || flush || source.is_modified())) return value;

  for (int i = 0; i < source.dwords; ++i) scratch[i] = gathers ? in.dpp->gather(value[i], wave.exec()) : value[i];
  if (source.is_modified()) apply_input_modifiers(source, scratch[source.dwords - 1]);
  if (flush) flush_denormals(scratch.data(), source.type);
  return scratch.data();
}

Rounding rounding_of(const VectorOperation& operation, U32 mode) {
  if (operation.is(kRoundsTowardZero)) return Rounding::TowardZero;
  if (operation.is(kRoundsToNearest) || !operation.result.is_float()) return Rounding::NearestEven;
  return static_cast<Rounding>(mode >> rounding_shift(operation.result) & 3);
}

void apply_output_modifiers(const VectorInstruction& in, U32 mode, Lanes* result) {
  const Type type = in.operation->result;
  if (!type.is_float()) return;
  if (flushes(*in.operation, type, mode, output_denormals_bit(type))) flush_denormals(result, type);
  if (in.output_exponent != 0 && (mode & (kIeee | output_denormals_bit(type))) == 0) {
    scale_output(result, type, in.output_exponent);
  }
  if (in.context.clamp) clamp_output(result, type, (mode & kDx10Clamp) != 0);
}

/// Moves the result into its field. Below the field are zeros or old bits; above it those, or copies of the sign.
CDNASIM_INLINE void place_result(const VectorInstruction& in, const Lanes& __restrict old, Lanes& __restrict result) {
  const Field field = in.result_field;
  const int unused = 32 - field.width;
  const U32 inside = ones<U32>(field.width) << field.offset;
  const U32 taken = field.sign_extended ? ~0U : inside;
  const U32 kept = in.preserves ? ~inside : 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    const U32 extended = static_cast<I32>(result[lane] << unused) >> unused;
    result[lane] = (extended << field.offset & taken) | (old[lane] & kept);
  }
}

CDNASIM_VECTORIZED void run_modified(const VectorInstruction& in, WaveState& wave) {
  std::array<Scratch, kMaxSources> scratch;
  std::array<Lanes, kMaxDwords> result;
  Lanes flags;
  Frame frame{.flags = &flags, .context = in.context};
  frame.context.mode = wave.mode;
  frame.context.rounding = rounding_of(*in.operation, wave.mode);
  const HostRounding rounding(frame.context.rounding);

  const int passes = in.operation->is(kPacked) ? 2 : 1;
  for (int pass = 0; pass < passes; ++pass) {
    for (int i = 0; i < in.source_count; ++i)
      frame.sources[i] = fetch_modified(in, in.sources[pass][i], wave, scratch[i]);
    frame.result = &result[pass];
    in.kernel(frame);
    apply_output_modifiers(in, wave.mode, frame.result);
  }
  if (passes > in.result_dwords && passes == 2) {
    for (int lane = 0; lane < kLanes; ++lane) result[0][lane] |= result[1][lane] << 16;
  }

  const LaneMask lanes = in.dpp ? in.dpp->written_lanes(wave.exec()) : wave.exec();
  Lanes* registers =
      in.result_dwords > 0 ? indexed_registers(wave, in.destination, in.result_dwords, Slot::Destination) : nullptr;
  if (registers != nullptr) {
    if (!in.result_field.is_whole()) place_result(in, registers[0], result[0]);
    write_lanes(result.data(), registers, in.result_dwords, lanes);
  }
  write_flags(in, flags, lanes, wave);
}

}  // namespace

void VectorInstruction::operator()(WaveState& wave) const {
  if (is_plain && ((wave.mode ^ kHostLikeMode) & mode_bits) == 0) {
    run_plain(*this, wave);
  } else {
    run_modified(*this, wave);
  }
}

}  // namespace cdnasim::alu
