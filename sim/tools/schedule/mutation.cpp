#include "sim/tools/schedule/mutation.h"

#include <algorithm>

#include "sim/tools/schedule/rules.h"
#include "sim/tools/schedule/sync_placement.h"

namespace cdnasim::schedule {
namespace {

/// With this order of keys, a stream may share an index with the one that it must follow.
constexpr Stream kKeyOrder[] = {Stream::GrIncA, Stream::GrIncB, Stream::LrA0, Stream::LrB0, Stream::LrsA,
                                Stream::LrsB,   Stream::GrA,    Stream::GrB,  Stream::LwsA, Stream::LwsB,
                                Stream::LrA1,   Stream::LrB1,   Stream::Lcc};
constexpr Stream kMemoryStreams[] = {Stream::GrA, Stream::GrB, Stream::LrA0, Stream::LrB0, Stream::LrA1, Stream::LrB1};
constexpr int kOldestAge = 16;

/// From `low` to `high`. The standard distributions differ between libraries, and a seed must give one result.
int between(std::mt19937_64& random, int low, int high) {
  return high <= low ? low : low + static_cast<int>(random() % (high - low + 1));
}

bool one_in(std::mt19937_64& random, int chances) { return random() % chances == 0; }

int small_shift(std::mt19937_64& random) {
  const int size = one_in(random, 3) ? between(random, 2, 5) : 1;
  return one_in(random, 2) ? size : -size;
}

/// Spreads a list evenly from `low` to `high`. Runs of `together` entries share an index.
void spread(std::vector<int>& list, int low, int high, int together) {
  const int gaps = std::max(1, (static_cast<int>(list.size()) - 1) / together);
  for (int entry = 0; entry < std::ssize(list); ++entry)
    list[entry] = low + entry / together * std::max(high - low, 0) / gaps;
}

/// Waves compete less for LDS and memory if each path runs a memory stream one MFMA later than the one before.
void spread_paths(Schedule& schedule, Stream stream, int low, int high, bool staggered) {
  const int last = schedule.shape.mfmas() - 1;
  const int together = family_of(stream) == Stream::GrA      ? schedule.entry_of_load(0) + 1
                       : family_of(stream) == Stream::GrIncA ? 3
                                                             : 1;
  for (int path = 0; std::vector<int>& list : schedule.find(stream)->lists) {
    const int delay = staggered ? path++ % 2 : 0;
    spread(list, low, high, together);
    for (int& index : list) index = std::clamp(index + delay, -1, last);
  }
}

/// Spreads the two streams of a pair over one window, that of side `leading` first.
void spread_pair(Schedule& schedule, Stream family, Side leading, int low, int high, bool staggered) {
  const int together = family == Stream::GrA ? 2 : 1;
  const int ahead = schedule.length_of(of_side(family, leading)) / together;
  const int gaps = ahead + schedule.length_of(of_side(family, 1 - leading)) / together - 1;
  spread_paths(schedule, of_side(family, leading), low, low + (high - low) * (ahead - 1) / gaps, staggered);
  spread_paths(schedule, of_side(family, 1 - leading), low + (high - low) * ahead / gaps, high, staggered);
}

void shift_entries(Schedule& schedule, Stream stream, std::mt19937_64& random) {
  const int length = schedule.length_of(stream);
  if (length == 0) return;
  int first = between(random, 0, length - 1);
  int last = first;
  if (one_in(random, 2)) {
    first = one_in(random, 2) ? 0 : first;
    last = one_in(random, 2) ? length - 1 : between(random, first, length - 1);
  } else if (family_of(stream) == Stream::GrA && schedule.shape.direct_to_lds && one_in(random, 2)) {
    first -= first % 2;
    last = first + 1;
  }
  const int shift = small_shift(random);
  const int only = one_in(random, 3) ? between(random, 0, schedule.code_paths - 1) : kAllPaths;
  for (int path = 0; path < schedule.code_paths; ++path) {
    const std::vector<int> before = schedule.find(stream)->on(path);
    for (int entry = first; entry <= last && (only == kAllPaths || only == path); ++entry) {
      move_instruction(schedule, stream, entry, before[entry] + shift, path);
    }
  }
}

/// A barrier of a stream's own lets the wait for the other operand come later. It goes as late as it can.
void add_barrier_before(Schedule& schedule, Stream stream) {
  int index = schedule.shape.mfmas();
  for (const std::vector<int>& list : schedule.find(stream)->lists)
    index = std::min(index, list[family_of(stream) == Stream::GrA ? schedule.entry_of_load(0) : 0]);
  const std::vector<int>& taken = schedule.find(Stream::Sync)->on(0);
  for (int entry = 0; entry < std::ssize(taken); ++entry) {
    if (taken[entry] == index && schedule.sync[entry].barrier) return;
  }
  add_sync(schedule, {.barrier = true}, index);
}

/// Puts the barriers back before the streams that need one, after those have moved.
void redraw_barriers(Schedule& schedule, std::mt19937_64& random) {
  while (!schedule.sync.empty()) remove_sync(schedule, 0);
  for (const Side side : kSides) {
    if (!one_in(random, 4)) add_barrier_before(schedule, of_side(Stream::LrA1, side));
    if (schedule.shape.buffers == 2 && one_in(random, 2)) add_barrier_before(schedule, of_side(Stream::GrA, side));
  }
}

void change_barriers(Schedule& schedule, std::mt19937_64& random) {
  std::vector<int> barriers;
  for (int entry = 0; entry < std::ssize(schedule.sync); ++entry) {
    if (schedule.sync[entry].barrier) barriers.push_back(entry);
  }
  if (barriers.empty()) return;
  const int entry = barriers[between(random, 0, static_cast<int>(barriers.size()) - 1)];
  if (one_in(random, 2)) {
    remove_sync(schedule, entry);
  } else {
    move_instruction(schedule, Stream::Sync, entry, schedule.find(Stream::Sync)->on(0)[entry] + small_shift(random));
  }
}

void follow_memory_streams(Schedule& schedule, int path) {
  const auto list = [&](Stream stream) -> std::vector<int>& { return schedule.find(stream)->lists[path]; };
  const auto keep_within = [&](Stream stream, int low, int high) {
    for (int& index : list(stream)) index = std::min(std::max(index, low), high);
  };
  const int last = schedule.shape.mfmas() - 1;
  const bool shared = schedule.shape.buffers == 3;
  for (const Side side : kSides) {
    const std::vector<int>& loads = list(of_side(Stream::GrA, schedule.loaded_side(side)));
    const int address_used = schedule.shape.direct_to_lds ? loads[0] : list(of_side(Stream::LwA, side)).back();
    keep_within(of_side(Stream::GrIncA, side), -1, loads[schedule.entry_of_load(0)]);
    keep_within(shared ? Stream::LwsA : of_side(Stream::LwsA, side), address_used, last);
    const int offset_ready = shared && side == kSideB ? list(Stream::LrsA)[2] : -1;
    keep_within(of_side(Stream::LrsA, side), std::max(offset_ready, list(of_side(Stream::LrA0, side)).back()),
                list(of_side(Stream::LrA1, side)).front());
  }
}

/// The first and last MFMA that use the registers which LR*1 fills (`early`), or else those of LR*0.
std::pair<int, int> users_of(const Schedule& schedule, Side side, bool early) {
  std::pair range(schedule.shape.mfmas(), 0);
  for (int mfma = 0; mfma < schedule.shape.mfmas(); ++mfma) {
    const int read = schedule.shape.last_read_of(side, schedule.fragments_at(mfma)[side]);
    if ((read < schedule.shape.early_reads(side)) == early) range = {std::min(range.first, mfma), mfma};
  }
  return range;
}

}  // namespace

Candidate candidate_of(const Schedule& schedule) {
  Candidate candidate{schedule};
  Schedule& own = candidate.schedule;
  own.sync.clear();
  own.code_paths = std::max(schedule.code_paths, 2);
  own.streams = {{Stream::Sync, {{}}}};
  std::vector<Stream> keys(std::begin(kKeyOrder), std::end(kKeyOrder));
  if (schedule.shape.packs(kSideA) + schedule.shape.packs(kSideB) > 0 || !schedule.shape.direct_to_lds) {
    // Packs and LDS writes rely on the order of their author's keys.
    std::erase_if(keys, [&](Stream stream) { return schedule.find(stream) != nullptr; });
    for (const StreamPlan& plan : schedule.streams) keys.push_back(plan.stream);
    std::erase(keys, Stream::Sync);
  } else {
    own.nops.clear();
  }
  for (const Stream stream : keys) {
    const StreamPlan* plan = schedule.find(stream);
    own.streams.push_back({stream});
    for (int path = 0; path < own.code_paths; ++path) {
      std::vector<int>& list =
          own.streams.back().lists.emplace_back(plan != nullptr ? plan->on(path) : std::vector<int>{});
      if (!is_pack(stream)) std::ranges::sort(list);
    }
  }
  for (int entry = 0; entry < std::ssize(schedule.sync); ++entry) {
    if (schedule.sync[entry].barrier) add_sync(own, {.barrier = true}, schedule.find(Stream::Sync)->on(0)[entry]);
  }
  return candidate;
}

Candidate random_candidate(Candidate candidate, std::mt19937_64& random) {
  Schedule& schedule = candidate.schedule;
  candidate.age = between(random, 3, kOldestAge);
  const int last = schedule.shape.mfmas() - 1;
  const bool staggered = !one_in(random, 4);

  const Side first = schedule.loaded_side(kSideA);
  const int needed = std::min(users_of(schedule, kSideA, false).first, users_of(schedule, kSideB, false).first);
  const int reads_end = between(random, needed / 3, needed - 3);
  const Side leading = one_in(random, 4) ? 1 - first : first;
  spread_pair(schedule, Stream::LrA0, leading, between(random, -1, 0), reads_end, staggered);
  const int freed = std::max(users_of(schedule, kSideA, true).second, users_of(schedule, kSideB, true).second);
  const int reads_start = between(random, freed, (freed + last) / 2);
  spread_pair(schedule, Stream::LrA1, first, reads_start, last - between(random, 1, 5), staggered);

  // Loads can start at once only with a spare buffer, and memory is used best by a wide spread.
  const int loads_start =
      schedule.shape.buffers == 3 ? between(random, 1, needed / 3) : between(random, reads_end / 2, reads_end + 6);
  spread_pair(schedule, Stream::GrA, kSideA, loads_start, between(random, last - (last - loads_start) / 4, last - 1),
              staggered);

  const int increments = between(random, -1, std::max(-1, loads_start - 5));
  spread_paths(schedule, of_side(Stream::GrIncA, first), increments, increments + 2, false);
  spread_paths(schedule, of_side(Stream::GrIncA, 1 - first), increments + 3, increments + 5, false);
  for (const Stream stream : {Stream::LrsA, Stream::LrsB, Stream::LwsA, Stream::LwsB}) {
    const int index = between(random, 0, last);
    spread_paths(schedule, stream, index, index, false);
  }
  spread_paths(schedule, Stream::Lcc, last, last, false);
  redraw_barriers(schedule, random);
  return candidate;
}

void mutate(Candidate& candidate, std::mt19937_64& random) {
  Schedule& schedule = candidate.schedule;
  const Stream memory = kMemoryStreams[between(random, 0, std::size(kMemoryStreams) - 1)];
  const int choice = between(random, 0, 19);
  if (choice < 9) {
    shift_entries(schedule, memory, random);
  } else if (choice < 13) {
    shift_entries(schedule, schedule.streams[between(random, 1, static_cast<int>(schedule.streams.size()) - 1)].stream,
                  random);
  } else if (choice < 17) {
    const std::vector<int> list = schedule.find(memory)->on(0);
    const int low = list.front() + between(random, -3, 3);
    const int high = list.back() + between(random, -3, 3);
    spread_paths(schedule, memory, low, high, !one_in(random, 4));
    if (one_in(random, 2)) redraw_barriers(schedule, random);
  } else if (choice < 18) {
    change_barriers(schedule, random);
  } else if (choice < 19) {
    redraw_barriers(schedule, random);
  } else {
    candidate.age = between(random, 3, kOldestAge);
  }
}

bool settle(Candidate& candidate) {
  for (int path = 0; path < candidate.schedule.code_paths; ++path) follow_memory_streams(candidate.schedule, path);
  return check_order(candidate.schedule).empty() && place_sync(candidate.schedule, candidate.age);
}

}  // namespace cdnasim::schedule
