#include "sim/formats/counters/dispatch_list.h"

#include <algorithm>
#include <set>

namespace cdnasim::counters {

bool is_block_counter(std::string_view name) {
  static const std::set<std::string_view> kBlocks{"SQ",  "SQC", "TA",  "TD",  "TCP",  "TCC",
                                                  "TCA", "CPC", "CPF", "SPI", "GRBM", "GDS"};
  return kBlocks.contains(name.substr(0, name.find('_')));
}

void CounterSums::add(std::string_view given_name, CsvNumber number) {
  std::string name = upper_case(given_name);
  // LDSBankConflict and LdsBankConflict are different metrics.
  if (!is_block_counter(name)) name = given_name;
  const bool instance = name.ends_with(']');
  name.resize(std::min(name.find('['), name.size()));
  const bool total = name.ends_with("_SUM");
  if (total) name.resize(name.size() - 4);
  CsvNumber& sum = sums_[{name, total ? 2 : instance ? 0 : 1}];
  sum = {sum.value + number.value, sum.step + number.step};
}

std::map<std::string, CsvNumber> CounterSums::totals() const {
  std::map<std::string, CsvNumber> totals;
  for (const auto& [key, sum] : sums_) totals[key.first] = sum;
  return totals;
}

CounterSums* DispatchList::add(ProfiledDispatch dispatch, const std::string& run) {
  if (!(*wanted_)(dispatch)) return nullptr;
  dispatch.recording = recordings_.try_emplace(run, static_cast<int>(recordings_.size())).first->second;
  kept_.push_back(std::move(dispatch));
  return &sums_.emplace_back();
}

std::vector<ProfiledDispatch> DispatchList::finish() && {
  for (std::size_t index = 0; index < kept_.size(); ++index) kept_[index].counters = sums_[index].totals();
  return std::move(kept_);
}

}  // namespace cdnasim::counters
