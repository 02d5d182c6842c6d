#include "sim/engine/xcd.h"

#include <algorithm>
#include <utility>

namespace cdnasim {
namespace {

constexpr int kScalarRequestsPerCu = 96;

}  // namespace

Xcd::Xcd(const LaunchContext& launch, int number)
    : context_(launch, number),
      dispatcher_(context_),
      l2_(launch.machine.memory.l2, number,
          dispatcher_.cus_needed() * (launch.machine.memory.l1.misses_in_flight + kScalarRequestsPerCu)) {
  const MemoryValues& memory = launch.machine.memory;
  for (int cu = 0; cu < dispatcher_.cus_needed(); ++cu) {
    if (cu % 2 == 0)
      caches_.push_back({{memory.scalar_cache, context_.requests}, {memory.instruction_cache, context_.requests}});
    cus_.emplace_back(context_, cu, caches_.back());
  }
}

void Xcd::run(Window window) {
  collect();
  context_.window = window;
  if (!std::exchange(started_, true)) start_first_workgroups();
  due_.clear();
  for (ComputeUnit& cu : cus_) {
    cu.open_window();
    if (cu.has_attempts()) due_.push_back(&cu);
  }
  for (std::ptrdiff_t turn = -2, count = std::ssize(due_); turn < count; ++turn) {
    if (turn + 2 < count) due_[turn + 2]->prefetch_self();
    if (turn + 1 < count && turn + 1 >= 0) due_[turn + 1]->prefetch_waves();
    if (turn >= 0) run_cu(*due_[turn]);
  }
  next_event_ = kNever;
  for (const ComputeUnit& cu : cus_) next_event_ = std::min(next_event_, cu.next_event());
  l2_.serve(context_.requests, window);
  if (!context_.requests.empty()) next_event_ = 0;
}

void Xcd::run_cu(ComputeUnit& cu) {
  cu.prefetch_streams();
  while (cu.has_attempts()) {
    const auto vacated = cu.run();
    while (vacated && dispatcher_.start_one(cu, *vacated)) {
    }
  }
}

void Xcd::collect() {
  if (context_.requests.empty()) return;
  l2_.complete(context_.requests);
  for (SharedCaches& caches : caches_) {
    caches.scalar.collect();
    caches.instruction.collect();
  }
  for (ComputeUnit& cu : cus_) cu.collect();
  context_.requests.clear();
}

void Xcd::start_first_workgroups() {
  for (bool started_any = true; started_any;) {
    started_any = false;
    for (ComputeUnit& cu : cus_) started_any |= dispatcher_.start_one(cu, 0);
  }
}

}  // namespace cdnasim
