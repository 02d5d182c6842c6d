#include "sim/engine/traffic_log.h"

#include <algorithm>
#include <limits>

namespace cdnasim {

TrafficLog::TrafficLog(const std::vector<BufferRange>& buffers, const std::vector<TimedOp>& ops)
    : buffers_(&buffers), ops_(&ops), places_(ops.size()) {}

TrafficLog::Place TrafficLog::place_of(InstructionIndex instruction, LineTouch touch) {
  const auto first_line = [](const BufferRange& range) { return range.first / kLineBytes; };
  const auto end_line = [](const BufferRange& range) {
    return divide_up<std::uint64_t>(range.first + range.bytes, kLineBytes);
  };
  const auto line = static_cast<std::uint64_t>(touch.line());
  const auto next = std::ranges::upper_bound(*buffers_, line, {}, first_line);
  const std::uint64_t gap_begin = next != buffers_->begin() ? end_line(next[-1]) : 0;
  const std::uint64_t gap_end = next != buffers_->end() ? first_line(*next) : std::numeric_limits<std::uint64_t>::max();
  const int buffer = line < gap_begin ? static_cast<int>(next - buffers_->begin()) - 1 : kNoBuffer;

  Place place{gap_begin, gap_end - gap_begin};
  if (buffer != kNoBuffer) {
    place = {first_line(next[-1]), gap_begin - first_line(next[-1])};
    if ((*ops_)[instruction].timing.memory.op != MemoryOp::Store) place.read = &read_lines_[buffer];
  }
  const auto [number, added] = numbers_.try_emplace({instruction, buffer});
  if (added && pairs_.size() <= std::numeric_limits<std::underlying_type_t<Requester>>::max()) {
    number->second = static_cast<Requester>(pairs_.size());
    pairs_.push_back({instruction, buffer});
  }
  place.requester = number->second;
  return place;
}

}  // namespace cdnasim
