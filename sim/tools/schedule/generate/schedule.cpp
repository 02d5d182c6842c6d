#include "sim/tools/schedule/generate/schedule.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "sim/support/error.h"
#include "sim/tools/schedule/generate/operand_code.h"

namespace cdnasim {
namespace {

constexpr std::string_view kStreamNames[] = {"GRIncA", "GRIncB", "GRA",  "GRB",  "LRA0",   "LRB0",   "LRA1",   "LRB1",
                                             "LRSA",   "LRSB",   "LWSA", "LWSB", "PackA0", "PackB0", "PackA1", "PackB1",
                                             "LWA",    "LWB",    "LCC",  "SYNC", "SNOP",   "MFMA"};
constexpr int kLongestNop = 15;
constexpr int kMostSyncs = 4096;

std::string why_that_long(const Schedule& schedule, Stream stream) {
  const LoopShape& shape = schedule.shape;
  const Side side = side_of(stream);
  switch (family_of(stream)) {
    case Stream::GrA:
      return fmt::format("{} for each of {} loads", shape.direct_to_lds ? "an m0 update and a load" : "one",
                         shape.loads(schedule.loaded_side(side)));
    case Stream::LrA0:
    case Stream::LrA1: return fmt::format("{} in layout {}", read_mnemonic(shape, side), shape.layout);
    case Stream::PackA0:
    case Stream::PackA1: return fmt::format("for {} read with {}", shape.dtype, read_mnemonic(shape, side));
    case Stream::LwA: return shape.direct_to_lds ? "with DirectToLds" : "one for each load";
    case Stream::LrsA:
    case Stream::LwsA: return fmt::format("with {} LDS buffers", shape.buffers);
    case Stream::Sync: return "one for each entry of syncCode";
    case Stream::Snop: return "one for each entry of snopCode";
    case Stream::Lcc: return "subtract and compare";
    default: return "the scalar instructions that advance a buffer descriptor";
  }
}

/// Collects every fault, so that the author can mend them in one go.
class Faults {
 public:
  explicit Faults(const Schedule& schedule) : schedule_(schedule) {}

  void add(int line, const std::string& cause) { lines_.emplace_back(InputError(schedule_.file, line, cause).what()); }

  void check_lists(const StreamPlan& plan) {
    const std::string_view name = schedule_.name_of(plan.stream);
    if (plan.lists.size() != 1 && std::ssize(plan.lists) != schedule_.code_paths) {
      add(plan.line, fmt::format("{} has {} lists, expected 1 or one for each of the {} code paths", name,
                                 plan.lists.size(), schedule_.code_paths));
    }
    const int expected = schedule_.length_of(plan.stream);
    const int last = schedule_.shape.mfmas() - 1;
    for (int path = 0; const std::vector<int>& list : plan.lists) {
      const std::string which = plan.lists.size() > 1 ? fmt::format("{} of path {}", name, path++) : std::string(name);
      if (std::ssize(list) != expected) {
        add(plan.line, fmt::format("{} has {} entries, expected {} ({})", which, list.size(), expected,
                                   why_that_long(schedule_, plan.stream)));
      }
      const auto outside = std::ranges::find_if(list, [&](int index) { return index < -1 || index > last; });
      if (outside != list.end()) {
        add(plan.line, fmt::format("{} has index {}, expected -1 to {}", which, *outside, last));
      }
    }
  }

  void throw_if_any() const {
    if (!lines_.empty()) throw InputError(fmt::format("{}", fmt::join(lines_, "\n")));
  }

 private:
  const Schedule& schedule_;
  std::vector<std::string> lines_;
};

void move_in_list(std::vector<int>& list, int entry, int index) {
  for (int other = 0; other < std::ssize(list); ++other) {
    if (other <= entry) list[other] = std::min(list[other], index);
    if (other >= entry) list[other] = std::max(list[other], index);
  }
}

}  // namespace

const StreamPlan* Schedule::find(Stream stream) const {
  const auto plan = std::ranges::find(streams, stream, &StreamPlan::stream);
  return plan == streams.end() ? nullptr : &*plan;
}

StreamPlan* Schedule::find(Stream stream) { return const_cast<StreamPlan*>(std::as_const(*this).find(stream)); }

int Schedule::length_of(Stream stream) const {
  const Side side = side_of(stream);
  const bool rotates = shape.buffers == 3;
  switch (family_of(stream)) {
    case Stream::GrIncA: return shape.shadow_limit ? 9 : 6;
    case Stream::GrA: return (shape.direct_to_lds ? 2 : 1) * shape.loads(loaded_side(side));
    case Stream::LrA0: return shape.reads(side) - shape.early_reads(side);
    case Stream::LrA1: return shape.early_reads(side);
    case Stream::LrsA: return rotates && side == kSideA ? 4 : 1;
    case Stream::LwsA: return !rotates ? 1 : side == kSideA ? 3 : 0;
    case Stream::PackA0:
    case Stream::PackA1: return shape.packs(side) / 2;
    case Stream::LwA: return shape.direct_to_lds ? 0 : shape.loads(side);
    case Stream::Lcc: return 2;
    case Stream::Sync: return static_cast<int>(sync.size());
    case Stream::Snop: return static_cast<int>(nops.size());
    default: return shape.mfmas();
  }
}

std::string_view Schedule::name_of(Stream stream) const {
  if (shape.quadrants && family_of(stream) == Stream::LrA1) return stream == Stream::LrA1 ? "LRA3" : "LRB3";
  if (shape.quadrants && family_of(stream) == Stream::PackA1) return stream == Stream::PackA1 ? "PackA3" : "PackB3";
  return kStreamNames[static_cast<int>(stream)];
}

std::string Schedule::describe(Step step) const {
  if (step.stream == Stream::Mfma) return fmt::format("MFMA {}", step.index);
  if (step.stream == Stream::Sync) {
    return fmt::format("the {} at {}", sync[step.entry].barrier ? "barrier" : "wait", step.index);
  }
  return fmt::format("{}[{}] at {}", name_of(step.stream), step.entry, step.index);
}

std::vector<Step> Schedule::body(int path) const {
  std::array<int, kStreams + 1> key_order{};
  std::vector<Step> steps;
  steps.reserve(4 * shape.mfmas());
  for (int position = 0; position < shape.mfmas(); ++position) steps.push_back({Stream::Mfma, position, position});
  for (int keys = 0; const StreamPlan& plan : streams) {
    key_order[static_cast<int>(plan.stream)] = ++keys;
    for (int entry = 0; const int index : plan.on(path)) steps.push_back({plan.stream, entry++, index});
  }
  std::ranges::sort(steps, {}, [&](Step step) {
    return std::tuple(step.index, key_order[static_cast<int>(step.stream)], step.entry);
  });
  return steps;
}

void validate(const Schedule& schedule) {
  validate(schedule.shape);
  Faults faults(schedule);
  const int first_line = schedule.streams.empty() ? 0 : schedule.streams.front().line;
  for (const StreamPlan& plan : schedule.streams) faults.check_lists(plan);
  for (int number = 0; number < kStreams; ++number) {
    const auto stream = static_cast<Stream>(number);
    if (schedule.find(stream) != nullptr || schedule.length_of(stream) == 0) continue;
    faults.add(first_line, fmt::format("{} is missing, expected {} entries ({})", schedule.name_of(stream),
                                       schedule.length_of(stream), why_that_long(schedule, stream)));
  }
  if (schedule.sync.size() + schedule.nops.size() > kMostSyncs) {
    faults.add(first_line, fmt::format("more than {} waits, barriers and no-ops", kMostSyncs));
  }
  for (const SyncOp& sync : schedule.sync) {
    if (std::min(sync.dscnt, sync.vlcnt) < kNoCondition) faults.add(sync.line, "a wait's count must be -1 or more");
  }
  if (std::ranges::any_of(schedule.nops, [](int nop) { return nop < 0 || nop > kLongestNop; })) {
    faults.add(first_line, fmt::format("an SNop must be 0 to {}", kLongestNop));
  }
  std::vector<int> positions(schedule.mfma_order.empty() ? 0 : schedule.shape.mfmas());
  std::iota(positions.begin(), positions.end(), 0);
  if (!std::ranges::is_permutation(positions, schedule.mfma_order)) {
    faults.add(first_line, fmt::format("mfmaReorder has {} entries, expected each of 0 to {} once",
                                       schedule.mfma_order.size(), schedule.shape.mfmas() - 1));
  }
  faults.throw_if_any();
}

void move_instruction(Schedule& schedule, Stream stream, int entry, int index, int path) {
  index = std::clamp(index, -1, schedule.shape.mfmas() - 1);
  if (stream == Stream::Sync) {
    const SyncOp sync = schedule.sync[entry];
    remove_sync(schedule, entry);
    add_sync(schedule, sync, index);
    return;
  }
  auto& lists = schedule.find(stream)->lists;
  if (path != kAllPaths) lists.resize(schedule.code_paths, std::vector<int>(lists.front()));
  for (int number = 0; number < std::ssize(lists); ++number) {
    if (path != kAllPaths && path != number) continue;
    lists[number][entry] = index;
    if (!is_pack(stream)) move_in_list(lists[number], entry, index);
  }
}

int add_sync(Schedule& schedule, const SyncOp& sync, int index) {
  if (schedule.find(Stream::Sync) == nullptr) schedule.streams.insert(schedule.streams.begin(), {Stream::Sync, {{}}});
  auto& lists = schedule.find(Stream::Sync)->lists;
  int entry = 0;
  for (const int other : lists.front()) {
    if (other > index || (other == index && !sync.barrier && schedule.sync[entry].barrier)) break;
    ++entry;
  }
  schedule.sync.insert(schedule.sync.begin() + entry, sync);
  for (std::vector<int>& list : lists) list.insert(list.begin() + entry, index);
  return entry;
}

void remove_sync(Schedule& schedule, int entry) {
  schedule.sync.erase(schedule.sync.begin() + entry);
  for (std::vector<int>& list : schedule.find(Stream::Sync)->lists) list.erase(list.begin() + entry);
}

}  // namespace cdnasim
