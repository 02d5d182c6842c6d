// A hipBLASLt custom main-loop schedule: after which MFMA each instruction of one K iteration goes.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/tools/schedule/generate/loop_shape.h"

namespace cdnasim {

/// Streams with a side come in pairs, A first. Mfma is no stream of the author's: it stands for the MFMAs in a Step.
enum class Stream : std::uint8_t {
  GrIncA,
  GrIncB,
  GrA,
  GrB,
  LrA0,
  LrB0,
  LrA1,
  LrB1,
  LrsA,
  LrsB,
  LwsA,
  LwsB,
  PackA0,
  PackB0,
  PackA1,
  PackB1,
  LwA,
  LwB,
  Lcc,
  Sync,
  Snop,
  Mfma,
};
inline constexpr int kStreams = 21;

/// The stream of `side` in the pair that starts at `first`.
constexpr Stream of_side(Stream first, Side side) { return static_cast<Stream>(static_cast<int>(first) + side); }

/// The side in the stream's name.
constexpr Side side_of(Stream stream) { return static_cast<int>(stream) % 2; }

/// The A stream of a pair; any other stream itself.
constexpr Stream family_of(Stream stream) { return stream < Stream::Lcc ? of_side(stream, -side_of(stream)) : stream; }

/// Only the packs of a stream may run in another order than that of their entries.
constexpr bool is_pack(Stream stream) { return stream >= Stream::PackA0 && stream <= Stream::PackB1; }

inline constexpr int kNoCondition = -1;

/// An entry of syncCode.
struct SyncOp {
  bool barrier = false;
  int dscnt = kNoCondition;
  int vlcnt = kNoCondition;
  std::string comment;
  int line = 0;
};

/// An entry of optSchedule. Index i is after MFMA i, and -1 is the top of the loop.
struct StreamPlan {
  Stream stream = Stream::Sync;
  std::vector<std::vector<int>> lists;  ///< One for all code paths, or one for each.
  int line = 0;

  const std::vector<int>& on(int path) const { return lists[lists.size() == 1 ? 0 : path]; }
};

/// One instruction of the loop body.
struct Step {
  Stream stream = Stream::Mfma;
  int entry = 0;  ///< In its stream; for an MFMA, its position.
  int index = 0;
  friend bool operator==(Step, Step) = default;
};

/// A plain value: copy it to keep a version for undo.
struct Schedule {
  std::string file;                         ///< For messages.
  std::shared_ptr<const std::string> text;  ///< As it was read, for its comments.
  LoopShape shape;
  int code_paths = 1;
  std::vector<StreamPlan> streams;  ///< In the order of their keys, which is their order within an index.
  std::vector<SyncOp> sync;
  std::vector<int> nops;        ///< The operand of each s_nop.
  std::vector<int> mfma_order;  ///< Empty, or the default position of the MFMA at each position.
  int ngl_shift = 0;
  int nll_shift = 0;
  bool nll_zero_dscnt = false;
  std::vector<std::string> unknown_flags;  ///< Those of its required_flags that the expanded kernel does not follow.

  /// Null if the key is absent.
  const StreamPlan* find(Stream stream) const;
  StreamPlan* find(Stream stream);

  /// How many instructions the stream has.
  int length_of(Stream stream) const;

  /// The key: "GRIncA".
  std::string_view name_of(Stream stream) const;

  /// "LRA0[3] at 5", "the barrier at 9", "MFMA 24".
  std::string describe(Step step) const;

  /// The side that GRA or GRB loads; the other way round, the stream's side for an operand.
  Side loaded_side(Side side) const { return shape.swap_global_reads ? 1 - side : side; }
  int mfma_at(int position) const { return mfma_order.empty() ? position : mfma_order[position]; }
  std::array<Fragment, 2> fragments_at(int position) const { return shape.fragments_of_mfma(mfma_at(position)); }

  /// Whether the step is a global load, and not the m0 update before one.
  bool is_load(Step step) const {
    return family_of(step.stream) == Stream::GrA && (!shape.direct_to_lds || step.entry % 2 == 1);
  }

  /// The entry of GRA or GRB that is its load number `load`.
  int entry_of_load(int load) const { return shape.direct_to_lds ? 2 * load + 1 : load; }

  /// The loop body of one code path in program order, MFMAs included.
  std::vector<Step> body(int path) const;
};

/// Throws InputError, with each stream's line and the length expected, if the lists do not fit the kernel.
void validate(const Schedule& schedule);

inline constexpr int kAllPaths = -1;

/// Moves one instruction, pushing along those of its stream that it would pass, unless they are packs. Moving it on one
/// path gives the stream a list for each. A wait or barrier passes the others instead, on every path, and so may change
/// its entry.
void move_instruction(Schedule& schedule, Stream stream, int entry, int index, int path = kAllPaths);

/// Adds a wait after the waits at `index`, or a barrier after everything of SYNC there. Returns its entry.
int add_sync(Schedule& schedule, const SyncOp& sync, int index);
void remove_sync(Schedule& schedule, int entry);

}  // namespace cdnasim
