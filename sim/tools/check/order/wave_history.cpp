#include "sim/tools/check/order/wave_history.h"

#include <algorithm>

namespace cdnasim::check {

std::uint32_t WaveHistory::issue(Queue queue, LaneMask lanes) {
  operations_.push_back({.instruction = now_.instruction,
                         .sequence = ++now_.issued.of(queue),
                         .epoch = static_cast<std::uint32_t>(barriers_.size()),
                         .offset = offset_,
                         .queue = queue,
                         .lanes = lanes});
  return operations_.size();
}

void WaveHistory::wait(const TimingClass& counts) {
  const auto leave = [&](Queue queue, std::uint32_t outstanding) {
    const std::uint32_t issued = now_.issued.of(queue);
    now_.complete.of(queue) = std::max(now_.complete.of(queue), issued - std::min(issued, outstanding));
  };
  leave(Queue::Vmem, counts.vmcnt);
  leave(Queue::Lds, counts.lgkmcnt);
  if (counts.lgkmcnt == 0) leave(Queue::Scalar, 0);

  for (const Counter counter : {Counter::Vm, Counter::Lgkm}) {
    const int count = count_of(counts, counter);
    if (count >= largest_count(counter)) continue;
    waits_[static_cast<int>(counter)].push_back({now_.instruction, count, now_.issued});
    ++now_.waits[static_cast<int>(counter)];
  }
}

void WaveHistory::arrive_at_barrier() {
  barriers_.push_back(now_);
  offset_ = 0;
}

void WaveHistory::end() {
  now_.complete = now_.issued;
  now_.waits.fill(kNeverNeeded);
}

std::size_t WaveHistory::bytes_held() const {
  return operations_.capacity() * sizeof(Operation) + (waits_[0].capacity() + waits_[1].capacity()) * sizeof(Wait) +
         barriers_.capacity() * sizeof(Moment);
}

bool WaveHistory::require(Operation& operation, const Moment& deadline) {
  const int counter = static_cast<int>(counter_of(operation.queue));
  operation.needed_by = std::min(operation.needed_by, deadline.waits[counter]);
  return operation.complete_at(deadline);
}

int WaveHistory::Wait::count_for(const Operation& operation) const {
  const int younger = static_cast<int>(issued.of(operation.queue)) - static_cast<int>(operation.sequence);
  return operation.queue == Queue::Scalar ? std::min(younger, 0) : younger;
}

Remedy WaveHistory::remedy(const Operation& operation, const Moment& deadline) const {
  const Counter counter = counter_of(operation.queue);
  if (const std::uint32_t passed = deadline.waits[static_cast<int>(counter)]; passed > 0) {
    const Wait& last = waits_[static_cast<int>(counter)][passed - 1];
    const int count = last.count_for(operation);
    if (count >= 0) return {Remedy::Kind::TightenWait, last.instruction, counter, count};
  }
  const int count = Wait{.issued = deadline.issued}.count_for(operation);
  return {Remedy::Kind::AddWait, deadline.instruction, counter, std::min(count, largest_count(counter) - 1)};
}

void WaveHistory::add_duties(WaitDuties& duties) const {
  for (const Counter counter : {Counter::Vm, Counter::Lgkm}) {
    for (const Wait& wait : waits_[static_cast<int>(counter)]) duties[{wait.instruction, counter}];
  }
  for (const Operation& operation : operations_) {
    if (operation.needed_by == kNeverNeeded) continue;
    const Counter counter = counter_of(operation.queue);
    for (std::uint32_t passed = operation.needed_by; passed > 0; --passed) {
      const Wait& wait = waits_[static_cast<int>(counter)][passed - 1];
      const int count = wait.count_for(operation);
      if (count < 0) break;
      if (count < wait.count) continue;
      WaitDuty& duty = duties[{wait.instruction, counter}];
      duty.loosest = std::min({duty.loosest.value_or(count), count, largest_count(counter) - 1});
      duty.guards.insert(operation.instruction);
      break;
    }
  }
}

}  // namespace cdnasim::check
