// Threads that share out the XCDs. Only headers, so that a program that never includes this needs no oneTBB.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace cdnasim {

/// Calls `body(threaded)` with up to `threads` threads at hand for run_each, or one for each core if that is 0.
template <class Body>
void with_workers(int threads, std::size_t tasks, const Body& body) {
  const int cores = tbb::info::default_concurrency();
  const int used = std::min({threads > 0 ? threads : cores, cores, static_cast<int>(tasks)});
  if (used <= 1) return body(false);
  tbb::task_arena(used).execute([&] { body(true); });
}

template <class Task>
std::exception_ptr fault_of(const Task& task, std::size_t number) {
  try {
    task(number);
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

inline void rethrow_first(const std::vector<std::exception_ptr>& faults) {
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

/// Calls `task` with each number below `tasks`. Of several exceptions it throws the first task's, as one thread would.
template <class Task>
void run_each(std::size_t tasks, bool threaded, const Task& task) {
  if (!threaded) {
    for (std::size_t number = 0; number < tasks; ++number) task(number);
    return;
  }
  std::vector<std::exception_ptr> faults(tasks);
  tbb::parallel_for(
      std::size_t{0}, tasks, [&](std::size_t number) { faults[number] = fault_of(task, number); },
      tbb::static_partitioner());
  rethrow_first(faults);
}

/// As run_each, and also calls `then` with each number, in order and one at a time, while later tasks still run.
template <class Task, class Then>
void run_each_then(std::size_t tasks, bool threaded, const Task& task, const Then& then) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> faults(tasks);
  std::vector<bool> done(tasks);
  std::size_t followed = 0;
  std::mutex mutex;
  run_each(tasks, threaded, [&](std::size_t) {
    const std::size_t number = next++;
    faults[number] = fault_of(task, number);
    const std::scoped_lock lock(mutex);
    for (done[number] = true; followed < tasks && done[followed]; ++followed) then(followed);
  });
  rethrow_first(faults);
}

}  // namespace cdnasim
