#include "sim/engine/recorder.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace cdnasim {

void WaveRecorder::issue(InstructionIndex instruction, Cycle now, int busy) {
  note_completed();
  if (cu_->events_left_ == 0) trace_.truncated = cu_->details_.truncated = true;
  if (trace_.truncated) return;
  --cu_->events_left_;
  const auto longest = std::ranges::max_element(since_issue_) - since_issue_.begin();
  trace_.events.push_back({.attempt = attempt_,
                           .instruction = instruction,
                           .stall = static_cast<std::uint32_t>(now - attempt_),
                           .link = std::exchange(awaited_, kNoLink),
                           .busy = static_cast<std::uint16_t>(busy),
                           .cause = static_cast<Cause>(longest)});
}

void WaveRecorder::note_completion(const Cycle* done) {
  if (!trace_.truncated) outstanding_.push_back({trace_.events.size() - 1, done});
}

void WaveRecorder::note_completed() {
  std::erase_if(outstanding_, [&](const Outstanding& operation) {
    if (*operation.done == kNever) return false;
    Event& event = trace_.events[operation.event];
    event.latency = static_cast<std::uint32_t>(round_up(*operation.done - event.issue(), kIssueSlot));
    return true;
  });
}

void WaveRecorder::note_lds(const LdsAccess& access, int addresses) {
  if (trace_.truncated) return;
  LdsAccess used{.addresses = {}, .active = access.active, .limit = access.limit};
  std::copy_n(access.addresses.begin(), addresses, used.addresses.begin());
  trace_.events.back().link = cu_->intern(used);
  lds_events_.push_back(trace_.events.size() - 1);
}

void WaveRecorder::note_footprint(const Footprint& footprint) {
  if (trace_.truncated) return;
  trace_.events.back().link = cu_->store(footprint);
  memory_events_.push_back(trace_.events.size() - 1);
}

void WaveRecorder::next_attempt(Cycle attempt) {
  if (!trace_.truncated && !trace_.events.empty()) {
    trace_.events.back().hold = static_cast<std::uint32_t>(attempt - trace_.events.back().issue());
  }
  attempt_ = attempt;
  since_issue_ = {};
}

void WaveRecorder::finish(Cycle end) {
  note_completed();
  next_attempt(end);
  trace_.end = end;
  trace_.events.shrink_to_fit();
}

void WaveRecorder::cut(Cycle end) {
  finish(end);
  trace_.truncated = true;
}

WaveRecorder* CuRecorder::begin_wave(WaveTrace trace) {
  if (events_left_ > 0) return &waves_.emplace_back(*this, std::move(trace));
  details_.truncated = true;
  return nullptr;
}

bool CuRecorder::spend(std::size_t bytes) {
  if (bytes > bytes_left_) return false;
  bytes_left_ -= bytes;
  return true;
}

std::uint32_t CuRecorder::intern(const LdsAccess& access) {
  const std::size_t hash =
      std::hash<std::string_view>{}({reinterpret_cast<const char*>(&access.addresses), sizeof access.addresses});
  for (auto [found, end] = lds_by_hash_.equal_range(hash); found != end; ++found) {
    const LdsAccess& known = details_.lds_accesses[found->second];
    if (known.active == access.active && known.addresses == access.addresses) return found->second;
  }
  if (!spend(sizeof access)) return kNoLink;
  details_.lds_accesses.push_back(access);
  return lds_by_hash_.emplace(hash, details_.lds_accesses.size() - 1)->second;
}

std::uint32_t CuRecorder::store(const Footprint& footprint) {
  const auto touches = footprint.touches();
  if (!spend(sizeof(LineRange) + touches.size_bytes())) return kNoLink;
  details_.footprints.push_back(
      {static_cast<std::uint32_t>(details_.lines.size()), static_cast<std::uint32_t>(touches.size())});
  details_.lines.insert(details_.lines.end(), touches.begin(), touches.end());
  return details_.footprints.size() - 1;
}

void CuRecorder::append_to(Recording& recording) {
  for (WaveRecorder& wave : waves_) {
    const auto shift_links = [&](const std::vector<std::uint32_t>& events, std::size_t offset) {
      for (const std::uint32_t event : events) {
        if (std::uint32_t& link = wave.trace_.events[event].link; link != kNoLink) link += offset;
      }
    };
    shift_links(wave.lds_events_, recording.lds_accesses.size());
    shift_links(wave.memory_events_, recording.footprints.size());
    recording.waves.push_back(std::move(wave.trace_));
  }
  for (LineRange range : details_.footprints) {
    range.first += recording.lines.size();
    recording.footprints.push_back(range);
  }
  recording.lines.insert(recording.lines.end(), details_.lines.begin(), details_.lines.end());
  recording.lds_accesses.insert(recording.lds_accesses.end(), details_.lds_accesses.begin(),
                                details_.lds_accesses.end());
  recording.truncated |= details_.truncated;
}

}  // namespace cdnasim
