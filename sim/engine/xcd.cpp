#include "sim/engine/xcd.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace cdnasim {

Xcd::Xcd(const LaunchContext& launch, int number)
    : context_(launch, number), dispatcher_(context_), l2_(launch.machine.memory, number) {
  const MemoryValues& memory = launch.machine.memory;
  for (int cu = 0; cu < dispatcher_.cus_needed(); ++cu) {
    if (cu % 2 == 0)
      caches_.push_back({{memory, ScalarCache::Holds::Data, context_.requests},
                         {memory, ScalarCache::Holds::Code, context_.requests}});
    cus_.push_back(std::make_unique<ComputeUnit>(context_, cu, caches_.back()));
    outlooks_.push_back({cus_.back().get()});
  }
}

void Xcd::run_cus(Window window, Cycle horizon) {
  if (next_event_ >= window.end) return;
  collect();
  context_.window = window;
  context_.horizon = horizon;
  if (!std::exchange(started_, true)) start_first_workgroups();
  due_.clear();
  for (const Outlook& outlook : outlooks_) {
    if (outlook.next_event < window.end) due_.push_back(outlook.cu);
  }
  for (int index = -5; index < std::ssize(due_); ++index) {
    const auto ahead = [&](int distance, auto step) {
      const int place = index + distance;
      if (static_cast<std::size_t>(place) < due_.size()) std::invoke(step, *due_[place]);
    };
    ahead(5, &ComputeUnit::prefetch_self);
    ahead(3, &ComputeUnit::take_answers);
    ahead(1, &ComputeUnit::wake_answered);
    ahead(2, &ComputeUnit::prefetch_counters);
    ahead(4, &ComputeUnit::prefetch_parts);
    ahead(0, [&](ComputeUnit& cu) { run_cu(cu); });
  }
  next_event_ = kNever;
  for (const Outlook& outlook : outlooks_) next_event_ = std::min(next_event_, outlook.next_event);
}

void Xcd::run_l2(Window window) {
  l2_.serve(context_.requests, window);
  if (!l2_.idle()) next_event_ = 0;
}

void Xcd::skip(Cycle cycles) {
  context_.skipped += cycles;
  for (const auto& cu : cus_) context_.tally.simd_active_cycles += cycles * cu->active_simds();
  for (Outlook& outlook : outlooks_) outlook.next_event = 0;
  next_event_ = 0;
}

void Xcd::run_cu(ComputeUnit& cu) {
  cu.open_window();
  while (cu.has_attempts()) {
    const auto vacated = cu.run();
    while (vacated && dispatcher_.start_one(cu, *vacated)) {
    }
  }
  context_.tally.stepped += cu.take_stepped();
  outlooks_[cu.index()].next_event = cu.next_event();
}

void Xcd::collect() {
  if (l2_.idle()) return;
  l2_.complete();
  for (SharedCaches& caches : caches_) caches.collect(context_.window.end);
}

void Xcd::inherit(const CacheContents& caches) {
  if (caches.l2.contains(number())) l2_.inherit(caches.l2.at(number()));
  for (int pair = 0; pair < std::ssize(caches_); ++pair) {
    if (const auto found = caches.instructions.find({number(), pair}); found != caches.instructions.end())
      caches_[pair].instruction.inherit(found->second);
  }
}

void Xcd::bequeath(CacheContents& caches) {
  caches.l2.insert_or_assign(number(), std::move(l2_.tags()));
  for (int pair = 0; pair < std::ssize(caches_); ++pair)
    caches.instructions.insert_or_assign({number(), pair}, std::move(caches_[pair].instruction.tags()));
}

void Xcd::start_first_workgroups() {
  for (bool started_any = true; started_any;) {
    started_any = false;
    for (const auto& cu : cus_) started_any |= dispatcher_.start_one(*cu, 0);
  }
}

}  // namespace cdnasim
