// The rules are those of TensileLite's Components/SIA.py. The distances are read from generated loops that upstream's
// schedules for 256x208x64, 256x240x64 and 160x256x64 started from, and none is fitted to a measurement.
//
// The reads for this iteration come first. Once they have arrived, a barrier frees the buffer, and the loads are spread
// evenly up to a second barrier, which leaves just enough MFMAs for the next iteration's reads.
#include "sim/tools/schedule/default_schedule.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "sim/support/error.h"
#include "sim/tools/schedule/generate/operand_code.h"
#include "sim/tools/schedule/operand_order.h"
#include "sim/tools/schedule/sync_placement.h"

namespace cdnasim {
namespace {

/// With this order of keys, a stream may share an index with the one that it must follow.
constexpr Stream kDefaultKeys[] = {Stream::GrIncA, Stream::LrA0, Stream::PackA1, Stream::PackA0, Stream::LrsA,
                                   Stream::LwA,    Stream::GrA,  Stream::LwsA,   Stream::LrA1};

/// The cycles that TensileLite allows for a wide LDS read to arrive, and for a narrower one.
constexpr int kWideReadCycles = 112;
constexpr int kNarrowReadCycles = 80;
constexpr int kIncrementsPerMfma = 3;

class DefaultPlacer {
 public:
  explicit DefaultPlacer(const LoopShape& shape)
      : schedule_{.file = "default", .shape = shape}, shape_(schedule_.shape) {
    shape_.swap_global_reads = shape_.packs_ahead = false;
    shape_.split_packs = kSplitBySubtraction;
    shape_.quadrants = shape_.steps() == 1;
    last_ = shape_.mfmas() - 1;
    schedule_.streams.push_back({Stream::Sync, {{}}});
    for (const Stream family : kDefaultKeys) {
      for (const Side side : kSides) add_stream(of_side(family, side));
    }
    add_stream(Stream::Lcc);
  }

  Schedule place() {
    const bool wide = read_mnemonic(shape_, kSideB) == "ds_read_b128";
    const int arrival = (wide ? kWideReadCycles : kNarrowReadCycles) / shape_.mfma_cycles();
    const int reads_end = place_reads(Stream::LrA0, 0);
    const int swap = std::max(reads_end, last_ / 2 - 1);
    const int second = std::clamp(last_ - reads_end - arrival, std::min(std::max(swap, reads_end + 1), last_), last_);
    place_reads(Stream::LrA1, second + 1);
    for (const Side side : kSides) {
      for (int entry = 0; int& index : list(Stream::GrIncA, side))
        index = std::min((side * schedule_.length_of(Stream::GrIncA) + entry++) / kIncrementsPerMfma, second);
      follow_registers(side);
    }
    const int increments_end = list(Stream::GrIncA, kSideB).back();
    const bool frees = shape_.buffers == 2 && shape_.direct_to_lds;
    const int first = std::min(std::max(frees ? reads_end + arrival : 0, increments_end + 1), second);
    place_loads(first, shape_.buffers == 3 ? last_ : std::max(first, second - 1));
    for (const Side side : kSides) std::ranges::fill(list(Stream::LrsA, side), std::min(swap, second));
    if (frees) add_sync(schedule_, {.barrier = true}, first);
    add_sync(schedule_, {.barrier = true}, second);
    // Where B is read along K, the first MFMAs wait only for their own part of it.
    if (!schedule::place_sync(schedule_, wide ? shape_.tiles(kSideB) : 0))
      throw InputError(shape_.text() + ": the default schedule has no safe waits");
    return std::move(schedule_);
  }

 private:
  void add_stream(Stream stream) {
    if (const int length = schedule_.length_of(stream); length > 0 || family_of(stream) == Stream::LwsA)
      schedule_.streams.push_back({stream, {std::vector(length, last_)}});
  }

  std::vector<int>& list(Stream family, Side side = kSideA) { return schedule_.find(of_side(family, side))->lists[0]; }
  int& index_of(Step step) { return list(step.stream)[step.entry]; }

  /// The first of A, the first of B, the rest of A and the rest of B. Returns the last index.
  int place_reads(Stream family, int start) {
    int cycles = 0, index = start;
    const auto place = [&](Side side, int entry) {
      list(family, side)[entry] = index = std::min(start + cycles / shape_.mfma_cycles(), last_);
      cycles += read_mnemonic(shape_, side) == "ds_read_b128" ? 16 : 8;
    };
    for (const Side side : kSides) place(side, 0);
    for (const Side side : kSides) {
      for (int entry = 1; entry < std::ssize(list(family, side)); ++entry) place(side, entry);
    }
    return index;
  }

  /// Packs go just before the MFMA that needs them, and reads stay clear of the users of their registers.
  void follow_registers(Side side) {
    const std::vector<schedule::Precedence> orders = schedule::operand_order(schedule_, side);
    for (std::size_t i = orders.size(); i-- > 0;) {
      const auto& [first, second, overwrites] = orders[i];
      if (first.stream == Stream::Mfma || family_of(second.stream) == Stream::LrA1) continue;
      const bool feeds_mfma = second.stream == Stream::Mfma;
      const int for_wait = is_pack(first.stream) ? 0 : 1;  // A wait comes first at its index.
      index_of(first) = std::min(index_of(first), (feeds_mfma ? second.entry - 1 : index_of(second)) - for_wait);
      if (feeds_mfma && is_pack(first.stream)) last_packs_.insert(index_of(first));
    }
    for (const auto& [first, second, overwrites] : orders) {
      if (first.stream == Stream::Mfma && family_of(second.stream) == Stream::LrA1)
        move_instruction(schedule_, second.stream, second.entry, std::max(index_of(second), first.entry));
    }
    std::vector<int>& reads = list(Stream::LrA0, side);
    for (std::size_t i = reads.size() - 1; i > 0; --i) reads[i - 1] = std::min(reads[i - 1], reads[i]);
    if (side == kSideA || last_packs_.empty()) return;
    schedule_.streams.push_back({Stream::Snop, {{last_packs_.begin(), last_packs_.end()}}});
    schedule_.nops.assign(last_packs_.size(), 1);
  }

  void place_loads(int first, int last) {
    for (int load = 0; const Side side : kSides) {
      for (int own = 0; own < shape_.loads(side); ++own, ++load) {
        const int index = first + load * (last - first) / (shape_.loads() - 1);
        list(Stream::GrA, side)[schedule_.entry_of_load(own)] = index;
        (shape_.direct_to_lds ? list(Stream::GrA, side)[2 * own] : list(Stream::LwA, side)[own]) = index;
      }
      std::ranges::fill(list(Stream::LwsA, side), last);
    }
  }

  Schedule schedule_;
  LoopShape& shape_;
  int last_ = 0;
  std::set<int> last_packs_;  ///< Indices whose MFMA needs wait states after a pack.
};

}  // namespace

Schedule default_schedule(const LoopShape& shape) { return DefaultPlacer(shape).place(); }

}  // namespace cdnasim
