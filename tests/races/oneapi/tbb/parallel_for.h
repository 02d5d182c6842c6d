// Takes the place of oneTBB's header in `./dev races`. The thread sanitizer cannot see the synchronisation inside the
// system's libtbb, and would report every sync point. With a thread for each index, any two can race on any host.
#pragma once

#include <future>
#include <vector>

#include <oneapi/tbb/partitioner.h>

namespace tbb {

template <class Index, class Body, class... Partitioner>
void parallel_for(Index first, Index last, const Body& body, const Partitioner&... /*unused*/) {
  std::vector<std::future<void>> running;
  for (Index index = first; index < last; ++index) running.push_back(std::async(std::launch::async, body, index));
  for (std::future<void>& one : running) one.get();
}

}  // namespace tbb
