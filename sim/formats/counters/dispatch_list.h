// Gathers the dispatches of one file, whose counters may come in any order.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/formats/counters/profile.h"

namespace cdnasim::counters {

/// The hardware's counters are BLOCK_NAME in a few blocks. `name` is in capitals.
bool is_block_counter(std::string_view name);

/// Rows or columns for the instances of a block add up. They count only where the file has no total.
class CounterSums {
 public:
  void add(std::string_view given_name, CsvNumber number);
  std::map<std::string, CsvNumber> totals() const;

 private:
  std::map<std::pair<std::string, int>, CsvNumber> sums_;  ///< By name and rising precedence.
};

class DispatchList {
 public:
  explicit DispatchList(const DispatchFilter& wanted) : wanted_(&wanted) {}

  /// Where its counters go, or null if it is not wanted. Dispatches with the same `run` are one recording.
  CounterSums* add(ProfiledDispatch dispatch, const std::string& run);

  std::vector<ProfiledDispatch> finish() &&;

 private:
  const DispatchFilter* wanted_;
  std::map<std::string, int> recordings_;
  std::vector<ProfiledDispatch> kept_;
  std::deque<CounterSums> sums_;  ///< One for each that is kept.
};

}  // namespace cdnasim::counters
