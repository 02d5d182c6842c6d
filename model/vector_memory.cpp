#include "model/vector_memory.h"

#include <algorithm>

namespace cdnasim {

VectorMemory::VectorMemory(const MemoryValues::L1& values, L2Requests& requests, Stats& stats)
    : values_(values),
      requests_(&requests),
      stats_(&stats),
      tags_(values.sets, values.ways, TagArray::Kind::TagsOnly),
      set_of_(values.sets),
      queue_(values.queue),
      in_flight_(values.sets * values.ways),
      assumed_in_flight_(values.misses_in_flight),
      l2_places_(values.misses_in_flight) {
  stats.reads_by_set.resize(values.sets);
}

int VectorMemory::address_cycles(const MemoryValues::L1& values, int bytes_per_lane, std::span<const LineTouch> lines) {
  // Anything wider than a dword goes four lanes at a time, as a dwordx4 does.
  const int lane_bytes = kLanes * (bytes_per_lane > 4 ? 16 : 4);
  int line_bytes = 0;
  for (const LineTouch touch : lines) line_bytes += touch.half_count() * kHalfLineBytes;
  return divide_up(std::max(lane_bytes, line_bytes), values.bytes_per_cycle);
}

void VectorMemory::collect() {
  if (!sent_.empty()) l2_places_.catch_up(window_.end);
  for (const Sent& sent : sent_) {
    Operation& operation = operations_[sent.operation];
    Cycle ready = operation.ready;
    for (std::uint32_t i = 0; i < sent.count; ++i) {
      const Cycle done = (*requests_)[sent.first_request + i].done;
      in_flight_.at(sent.first_in_flight + i) = done;
      l2_places_.give_back(done);
      ready = std::max(ready, done);
    }
    operation.ready = ready;
    operation.unanswered -= static_cast<int>(sent.count);
  }
  sent_.clear();
}

CDNASIM_VECTORIZED void VectorMemory::look_up(const Access& access, std::span<const LineTouch> lines) {
  const bool load = access.op == MemoryOp::Load;
  const bool cached = load && !access.policy.sc1 && !access.policy.nt;
  std::int64_t hits = 0, halves = 0;
  for (const LineTouch touch : lines) {
    const PhysicalLine line = physical(touch.line());
    const std::uint32_t set_number = set_of_.of(static_cast<std::uint32_t>(line));
    const TagArray::Set set = tags_[set_number];
    const int way = set.find(line);
    const bool hit = cached && way >= 0;
    if (hit) {
      set.renew(way, line);
    } else if (cached) {
      set.renew(set.oldest(), line);
    } else if (way >= 0) {
      set.remove(way);
    }
    lines_.push({line, static_cast<std::uint8_t>(hit ? 0 : touch.halves())});
    stats_->reads_by_set[set_number] += load ? 1 : 0;
    hits += hit ? 1 : 0;
    halves += touch.half_count();
  }
  if (load) stats_->reads += {.hits = hits, .misses = std::ssize(lines) - hits};
  if (!load) (access.op == MemoryOp::Store ? stats_->write_requests : stats_->atomic_requests) += halves;
}

void VectorMemory::send(const Access& access, std::span<const LineTouch> lines) {
  port_free_ = access.issued + kIssueSlot;
  look_up(access, lines);
  operations_.push({.access = access, .lines = static_cast<int>(lines.size()), .leaves_queue = &queue_.add(kNever)});
  advance();
}

bool VectorMemory::pass_lines(Operation& operation) {
  const Window window = window_;
  double time = address_time_;
  if (time >= static_cast<double>(window.end)) return false;
  const Access& access = operation.access;
  const double cycles_per_line = static_cast<double>(access.cycles) / operation.lines;
  const int lines = operation.lines - operation.next_line;
  const L2Request request{.op = access.op, .sc0 = access.policy.sc0, .sc1 = access.policy.sc1, .nt = access.policy.nt};
  Sent sent{in_address_unit_, static_cast<std::uint32_t>(requests_->size()), in_flight_.position(), 0};
  int passed = 0;
  for (; passed < lines && time < static_cast<double>(window.end); ++passed, lines_.pop()) {
    if (const QueuedLine queued = lines_.front(); queued.halves != 0) {
      const Cycle vacancy = std::max(in_flight_.next_vacancy(), l2_places_.next_vacancy(window.end));
      if (vacancy >= window.end) break;
      time = std::max(time, static_cast<double>(vacancy));
      in_flight_.add(kNever);
      l2_places_.take();
      L2Request& added = requests_->emplace_back(request);
      added.sent = std::max(static_cast<Cycle>(time), window.begin);
      added.line = queued.line;
      added.halves = queued.halves;
      ++sent.count;
    }
    time += cycles_per_line;
  }
  address_time_ = time;
  operation.next_line += passed;
  operation.unanswered += static_cast<int>(sent.count);
  if (sent.count > 0) sent_.push_back(sent);
  return passed == lines;
}

void VectorMemory::advance() {
  for (; in_address_unit_ != operations_.end(); ++in_address_unit_) {
    Operation& operation = operations_[in_address_unit_];
    address_time_ = std::max(address_time_, static_cast<double>(operation.access.issued));
    if (operation.lines == 0) {
      pass_unknown_lines(operation);
    } else if (!pass_lines(operation)) {
      break;
    }
    const auto left = static_cast<Cycle>(address_time_ + 1e-6);
    *operation.leaves_queue = left;
    // Latencies are those of a dword load, which is in the address unit for one slot.
    operation.ready = std::max(operation.ready,
                               left - kIssueSlot + std::max<Cycle>(values_.latency, operation.access.assumed_latency));
  }
  complete_ready();
}

void VectorMemory::pass_unknown_lines(Operation& operation) {
  const Access& access = operation.access;
  if (access.assumed_misses == 0) address_time_ += access.cycles;
  for (; operation.next_line < access.assumed_misses; ++operation.next_line) {
    address_time_ = std::max(address_time_, static_cast<double>(assumed_in_flight_.next_vacancy()));
    assumed_in_flight_.add(static_cast<Cycle>(address_time_) + access.assumed_latency);
    address_time_ += static_cast<double>(access.cycles) / access.assumed_misses;
  }
  address_time_ = std::max(address_time_, static_cast<double>(access.issued + access.queued));
}

void VectorMemory::complete_ready() {
  // Stores are acknowledged apart from the loads' data, so loads overtake those that are still unanswered.
  for (std::uint64_t serial = next_to_return_; serial != in_address_unit_; next_to_return_ = ++serial) {
    Operation& operation = operations_[serial];
    if (operation.access.op != MemoryOp::Load) continue;
    if (operation.unanswered > 0) break;
    operation.ready = last_return_ = std::max(operation.ready, last_return_ + operation.access.cycles);
    report(operation);
  }
  for (; operations_.first() != next_to_return_ && operations_.front().unanswered == 0; operations_.pop()) {
    if (operations_.front().access.op != MemoryOp::Load) report(operations_.front());
  }
}

void VectorMemory::report(const Operation& operation) {
  for (Cycle* counter : operation.access.counters) {
    if (counter != nullptr) *counter = operation.ready;
  }
}

}  // namespace cdnasim
