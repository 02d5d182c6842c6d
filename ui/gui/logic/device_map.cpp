#include "ui/gui/logic/device_map.h"

#include <algorithm>

namespace cdnasim::gui {

DeviceMap::DeviceMap(const Result& result) : result_(&result), cus_(result.xcds * result.cus_per_xcd) {
  for (const WorkgroupSpan& span : result.workgroup_spans) {
    if (span.end <= span.begin || span.xcd >= result.xcds || span.cu >= result.cus_per_xcd) continue;
    Cu& cu = cus_[span.xcd * result.cus_per_xcd + span.cu];
    cu.begins.push_back(span.begin);
    cu.ends.push_back(span.end);
    cu.spans.push_back(&span);
    ++workgroups_;
  }
  for (Cu& cu : cus_) {
    std::ranges::sort(cu.begins);
    std::ranges::sort(cu.ends);
  }
}

std::vector<WorkgroupSpan> DeviceMap::resident(CuId cu, Cycle cycle) const {
  std::vector<WorkgroupSpan> spans;
  for (const WorkgroupSpan* span : of(cu).spans) {
    if (span->begin <= cycle && cycle < span->end) spans.push_back(*span);
  }
  return spans;
}

bool DeviceMap::is_used(int xcd) const {
  for (int cu = 0; cu < result_->cus_per_xcd; ++cu) {
    if (is_used({xcd, cu})) return true;
  }
  return false;
}

const WorkgroupSpan* DeviceMap::find(std::uint64_t workgroup) const {
  const auto found = std::ranges::find(result_->workgroup_spans, workgroup, &WorkgroupSpan::workgroup);
  return found != result_->workgroup_spans.end() && found->end > found->begin ? &*found : nullptr;
}

std::vector<DeviceMap::Stretch> DeviceMap::stretches(CuId cu, const TimeRange& range, int columns) const {
  constexpr int kNarrowestMarked = 4;
  const Cu& held = of(cu);
  std::vector<Stretch> stretches;
  auto begun = held.begins.begin(), ended = held.ends.begin();
  for (int column = 0; column < columns; ++column) {
    const auto cycle = static_cast<Cycle>(range.at((column + 0.5) / columns));
    const bool starts = begun != held.begins.end() && *begun <= cycle;
    if (starts) begun = std::upper_bound(begun, held.begins.end(), cycle);
    if (ended != held.ends.end() && *ended <= cycle) ended = std::upper_bound(ended, held.ends.end(), cycle);
    const auto workgroups = static_cast<int>((begun - held.begins.begin()) - (ended - held.ends.begin()));
    if (workgroups == 0) continue;

    Stretch* last = stretches.empty() || stretches.back().end_column != column ? nullptr : &stretches.back();
    const bool marked = starts && last != nullptr && column - last->first_column >= kNarrowestMarked;
    if (last != nullptr && last->workgroups == workgroups && !marked) {
      last->end_column = column + 1;
    } else {
      stretches.push_back({column, column + 1, workgroups, marked});
    }
  }
  return stretches;
}

}  // namespace cdnasim::gui
