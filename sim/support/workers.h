// Threads that share out the XCDs. Only headers, so that a program that never includes this needs no oneTBB.
#pragma once

#include <algorithm>
#include <exception>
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

/// Calls `task` with each number below `tasks`. Of several exceptions it throws the first task's, as one thread would.
template <class Task>
void run_each(std::size_t tasks, bool threaded, const Task& task) {
  if (!threaded) {
    for (std::size_t number = 0; number < tasks; ++number) task(number);
    return;
  }
  std::vector<std::exception_ptr> faults(tasks);
  const auto run_keeping_fault = [&](std::size_t number) {
    try {
      task(number);
    } catch (...) {
      faults[number] = std::current_exception();
    }
  };
  tbb::parallel_for(std::size_t{0}, tasks, run_keeping_fault, tbb::static_partitioner());
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

}  // namespace cdnasim
