#include "sim/engine/wave.h"

#include <tuple>

namespace cdnasim {
inline namespace engine {
namespace {

bool precedes(const Wave& one, const Wave& other) {
  if (one.priority != other.priority) return one.priority > other.priority;
  if (one.begin != other.begin) return one.begin < other.begin;
  return std::tie(one.workgroup->number, one.index) < std::tie(other.workgroup->number, other.index);
}

}  // namespace

void WaveList::place(std::size_t rank, Entry entry) {
  entry.wave->rank = rank;
  entries_.at(rank) = {{entry.attempt.cycle(), static_cast<int>(rank), entry.attempt.form()}, entry.wave};
}

void WaveList::move_up(std::size_t rank) {
  const Entry moved = entries_[rank];
  for (; rank > 0 && precedes(*moved.wave, *entries_[rank - 1].wave); --rank) place(rank, entries_[rank - 1]);
  place(rank, moved);
}

void WaveList::insert(Wave& wave) {
  place(size_, {{wave.ready, 0, wave.form}, &wave});
  move_up(size_++);
  first_ = find_first();
}

void WaveList::erase(const Wave& wave) {
  for (std::size_t rank = wave.rank; rank + 1 < size_; ++rank) place(rank, entries_[rank + 1]);
  entries_[--size_] = {};
  first_ = find_first();
}

void WaveList::sort() {
  for (std::size_t rank = 1; rank < size_; ++rank) move_up(rank);
  first_ = find_first();
}

}  // namespace engine
}  // namespace cdnasim
