#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "sim/tools/schedule/generate/operand_code.h"
#include "sim/tools/schedule/generate/phases.h"
#include "sim/tools/schedule/operand_order.h"
#include "sim/tools/schedule/rules.h"

namespace cdnasim::schedule {
namespace {

/// What an instruction does with the scalar condition bit.
struct SccUse {
  bool writes = false;
  int reads_from = -1;  ///< The entry of its own stream that sets the bit for it.
};

constexpr SccUse kIncrement[] = {{true}, {false, 0}, {false, 0}, {true},    {true, 3},
                                 {true}, {true, 5},  {true},     {false, 7}};
constexpr SccUse kRotation[] = {{true}, {true}, {false, 1}, {}};

/// For each entry of GRInc that uses one of the two shared temporaries, the entry that sets it.
constexpr int kTemporarySetBy[] = {-1, -1, -1, 1, 2, 1, 2, -1, -1};

SccUse scc_use(const LoopShape& shape, Step step) {
  const bool rotates = shape.buffers == 3;
  switch (family_of(step.stream)) {
    case Stream::GrIncA: return kIncrement[step.entry];
    case Stream::GrA: return {shape.direct_to_lds && step.entry % 2 == 0 && (step.entry > 0 || rotates)};
    case Stream::LrsA: return rotates && step.stream == Stream::LrsA ? kRotation[step.entry] : SccUse{};
    case Stream::LwsA: return rotates ? kRotation[step.entry] : SccUse{shape.direct_to_lds};
    case Stream::Lcc: return {true};
    default: return {};
  }
}

/// A rule, with the wording of its finding: {0} stands for the instructions at fault and {1} for those they clash with.
struct Rule {
  const char* kind;
  const char* message;
  const char* fix;
};

constexpr Rule kDecreasing{"stream_order", "{0} comes before {1}, which precedes it in its stream.",
                           "Write the indices so that they never decrease."};
constexpr Rule kSplitsGroup{"scc_clobbered", "{0} writes SCC inside a group that is joined by it, before {1} reads it.",
                            "Move {0} out of the group, or the group clear of it."};
constexpr Rule kSplitsBranch{"scc_clobbered", "{0} writes SCC between the compare {1} and the loop's branch.",
                             "Move LCC to the last index, and its key to the end."};
constexpr Rule kTemporary{"increment_clobbered",
                          "{0} overwrites a temporary that both increments share, before {1} has used it.",
                          "Let one GRInc stream end before the other starts."};
constexpr Rule kLateIncrement{"late_increment", "{0} loads before {1} has advanced its descriptor to the next K tile.",
                              "Let the GRInc stream end before its operand's first load."};
constexpr Rule kM0{"m0_chain", "{0} loads to the wrong place in LDS, because {1} changed m0 in between.",
                   "There is one m0: let one GR stream end before the other starts."};
constexpr Rule kEarlyWriteSwap{
    "buffer_rotation",
    "{0} moves the write address on before {1} has set m0 from it, so that operand goes to the "
    "wrong buffer.",
    "Move {0} after {1}."};
constexpr Rule kEarlyReadSwap{"buffer_rotation",
                              "{0} moves the read address on too early, so {1} reads the wrong buffer.",
                              "Move {0} after {1}."};
constexpr Rule kLateReadSwap{"buffer_rotation",
                             "{0} moves the read address on too late, so {1} reads the wrong buffer.",
                             "Move {0} before {1}."};
constexpr Rule kStaleReadOffset{
    "buffer_rotation", "{0} takes the read offset before {1} has advanced it, so B is read from the wrong buffer.",
    "Move {0} after {1}."};
constexpr Rule kOverwrites{"register_overwritten", "{0} overwrites registers that are still needed by {1}.",
                           "Move them after the last use of their registers."};
constexpr Rule kUnpacked{"pack_order", "{0} takes registers before {1} has packed them.", "Move the packs earlier."};
constexpr Rule kSplitsPair{"pack_order", "{0} overwrites the packs' one temporary before {1} has subtracted it.",
                           "Keep each conversion next to its subtraction."};
constexpr Rule kEarlyCounter{"late_increment", "{0} changes the loop counter before {1} has compared it.",
                             "Move LCC after both GRInc streams."};
constexpr Rule kEarlyLocalWriteSwap{"buffer_rotation", "{0} moves the write address on before {1} has used it.",
                                    "Move {0} after {1}."};

class OrderCheck {
 public:
  explicit OrderCheck(const Schedule& schedule)
      : schedule_(schedule), orders_{operand_order(schedule, kSideA), operand_order(schedule, kSideB)} {}

  std::vector<ScheduleFinding> run() {
    for (path_ = 0; path_ < schedule_.code_paths; ++path_) {
      body_ = schedule_.body(path_);
      for (int stream = 0; stream <= kStreams; ++stream) {
        positions_[stream].resize(schedule_.length_of(static_cast<Stream>(stream)));
      }
      for (int position = 0; const Step step : body_)
        positions_[static_cast<int>(step.stream)][step.entry] = position++;
      check_lists();
      check_scc();
      if (schedule_.shape.direct_to_lds) check_m0();
      if (schedule_.shape.emulated()) check_pack_temporary();
      for (const Side side : kSides) {
        check_increment(side);
        check_rotation(side);
        check_registers(side);
        check_staging(side);
      }
    }
    std::vector<ScheduleFinding> findings;
    for (const Breach& breach : breaches_) {
      const std::string positions = list_positions(schedule_, breach.positions);
      const std::string others = list_positions(schedule_, breach.others);
      findings.push_back(
          with_lines(schedule_, {.kind = breach.rule->kind,
                                 .positions = breach.positions,
                                 .others = breach.others,
                                 .message = fmt::format(fmt::runtime(breach.rule->message), positions, others),
                                 .fix = fmt::format(fmt::runtime(breach.rule->fix), positions, others)}));
    }
    return findings;
  }

 private:
  /// One rule, broken between two streams.
  struct Breach {
    const Rule* rule;
    std::vector<SchedulePosition> positions, others;
  };

  int position(Stream stream, int entry) const { return positions_[static_cast<int>(stream)][entry]; }
  int last_position(Stream stream) const { return positions_[static_cast<int>(stream)].back(); }

  void report(const Rule& rule, int at, int other) {
    auto breach = std::ranges::find_if(breaches_, [&](const Breach& known) {
      return known.rule == &rule && known.positions[0].step.stream == body_[at].stream &&
             known.others[0].step.stream == body_[other].stream;
    });
    if (breach == breaches_.end()) breach = breaches_.insert(breach, {&rule});
    add_position(breach->positions, {path_, body_[at]});
    add_position(breach->others, {path_, body_[other]});
  }

  void require_after(const Rule& rule, int at, int other) {
    if (at < other) report(rule, at, other);
  }

  void check_lists() {
    for (const StreamPlan& plan : schedule_.streams) {
      for (int entry = 1; entry < schedule_.length_of(plan.stream) && !is_pack(plan.stream); ++entry) {
        require_after(kDecreasing, position(plan.stream, entry), position(plan.stream, entry - 1));
      }
    }
  }

  void check_scc() {
    int writer = -1;
    for (int at = 0; at < std::ssize(body_); ++at) {
      const SccUse use = scc_use(schedule_.shape, body_[at]);
      if (use.reads_from >= 0 && writer >= 0 && body_[writer].stream != body_[at].stream)
        report(kSplitsGroup, writer, at);
      if (use.writes) writer = at;
    }
    if (body_[writer].stream != Stream::Lcc) report(kSplitsBranch, writer, position(Stream::Lcc, 1));
  }

  /// Each m0 update after a stream's first adds to what the one before left, so one intruder spoils the rest.
  void check_m0() {
    std::array<std::optional<int>, 2> spoiled_by;
    for (int at = 0; at < std::ssize(body_); ++at) {
      const Step step = body_[at];
      if (family_of(step.stream) != Stream::GrA) continue;
      const Side side = side_of(step.stream);
      if (schedule_.is_load(step)) {
        if (spoiled_by[side]) report(kM0, at, *spoiled_by[side]);
      } else {
        if (step.entry == 0) spoiled_by[side].reset();
        if (!spoiled_by[1 - side]) spoiled_by[1 - side] = at;
      }
    }
  }

  void check_increment(Side side) {
    const Stream stream = of_side(Stream::GrIncA, side);
    const Stream other = of_side(Stream::GrIncA, 1 - side);
    for (int entry = 0; entry < schedule_.length_of(stream); ++entry) {
      const int setter = kTemporarySetBy[entry];
      if (setter < 0) continue;
      const int intruder = position(other, setter);
      if (position(stream, setter) < intruder && intruder < position(stream, entry)) {
        report(kTemporary, intruder, position(stream, entry));
      }
    }
    require_after(kLateIncrement,
                  position(of_side(Stream::GrA, schedule_.loaded_side(side)), schedule_.entry_of_load(0)),
                  last_position(stream));
    require_after(kEarlyCounter, position(Stream::Lcc, 0), position(stream, 0));
  }

  void check_rotation(Side side) {
    const bool shared = schedule_.shape.buffers == 3;
    const int write_swap = position(shared ? Stream::LwsA : of_side(Stream::LwsA, side), 0);
    if (schedule_.shape.direct_to_lds) {
      require_after(kEarlyWriteSwap, write_swap, position(of_side(Stream::GrA, schedule_.loaded_side(side)), 0));
    } else {
      require_after(kEarlyLocalWriteSwap, write_swap, last_position(of_side(Stream::LwA, side)));
    }
    const int swap = last_position(of_side(Stream::LrsA, side));
    require_after(kEarlyReadSwap, swap, last_position(of_side(Stream::LrA0, side)));
    if (const int read = position(of_side(Stream::LrA1, side), 0); read < swap) report(kLateReadSwap, swap, read);
    if (shared && side == kSideB) require_after(kStaleReadOffset, swap, position(Stream::LrsA, 2));
  }

  /// What takes an LDS read's registers needs a wait, so check_waits reports that.
  void check_registers(Side side) {
    for (const auto& [first, second, overwrites] : orders_[side]) {
      if (is_read(first)) continue;
      require_after(overwrites ? kOverwrites : kUnpacked, position(second.stream, second.entry),
                    position(first.stream, first.entry));
    }
  }

  void check_staging(Side side) {
    const Stream writes = of_side(Stream::LwA, side);
    for (int load = 0; load < schedule_.length_of(writes); ++load)
      require_after(kOverwrites, position(of_side(Stream::GrA, schedule_.loaded_side(side)), load),
                    position(writes, load));
  }

  void check_pack_temporary() {
    const OperandRegisters registers(schedule_.shape);
    int writer = -1;
    for (int at = 0; at < std::ssize(body_); ++at) {
      const Step step = body_[at];
      if (!is_pack(step.stream)) continue;
      const Pack pack = registers.pack(side_of(step.stream), number_in_tile(schedule_.shape, step));
      if (pack.fills_temporary()) writer = at;
      if (pack.kind == Pack::Kind::Subtract && writer > position(step.stream, step.entry - 1))
        report(kSplitsPair, writer, at);
    }
  }

  const Schedule& schedule_;
  std::array<std::vector<Precedence>, 2> orders_;
  int path_ = 0;
  std::vector<Step> body_;
  std::array<std::vector<int>, kStreams + 1> positions_;  ///< In `body_`, by stream and entry.
  std::vector<Breach> breaches_;
};

}  // namespace

std::vector<ScheduleFinding> check_order(const Schedule& schedule) { return OrderCheck(schedule).run(); }

}  // namespace cdnasim::schedule
