#include "model/vector_memory.h"

#include <algorithm>

namespace cdnasim {

VectorMemory::VectorMemory(const MemoryValues::L1& values, L2Requests& requests, Stats& stats)
    : values_(values),
      requests_(&requests),
      stats_(&stats),
      tags_(values.sets, values.ways),
      queue_(values.queue),
      in_flight_(values.misses_in_flight) {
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
  for (const Sent& sent : sent_) {
    const Cycle done = (*requests_)[sent.request].done;
    Operation& operation = operations_[sent.operation];
    operation.ready = std::max(operation.ready, done);
    --operation.unanswered;
    *sent.in_flight = done;
  }
  sent_.clear();
}

void VectorMemory::open(Window window) {
  window_ = window;
  advance();
}

void VectorMemory::send(const Access& access, std::span<const LineTouch> lines) {
  port_free_ = access.issued + kIssueSlot;
  for (const LineTouch touch : lines) lines_.push(touch);
  operations_.push({.access = access, .lines = static_cast<int>(lines.size()), .leaves_queue = &queue_.add(kNever)});
  advance();
}

void VectorMemory::advance() {
  for (; in_address_unit_ != operations_.end(); ++in_address_unit_) {
    Operation& operation = operations_[in_address_unit_];
    address_time_ = std::max(address_time_, static_cast<double>(operation.access.issued));
    if (!pass_lines(operation)) break;
    const auto left = static_cast<Cycle>(address_time_ + 1e-6);
    *operation.leaves_queue = left;
    // Latencies are those of a dword load, which is in the address unit for one slot.
    operation.ready = std::max(operation.ready,
                               left - kIssueSlot + std::max<Cycle>(values_.latency, operation.access.assumed_latency));
  }
  complete_ready();
}

bool VectorMemory::pass_lines(Operation& operation) {
  if (operation.lines == 0) return pass_unknown_lines(operation);
  const double cycles_per_line = static_cast<double>(operation.access.cycles) / operation.lines;
  for (; operation.next_line < operation.lines; ++operation.next_line) {
    if (!pass_line(operation, lines_.front())) return false;
    lines_.pop();
    address_time_ += cycles_per_line;
  }
  return true;
}

bool VectorMemory::pass_unknown_lines(Operation& operation) {
  const Access& access = operation.access;
  if (access.assumed_misses == 0) address_time_ += access.cycles;
  for (; operation.next_line < access.assumed_misses; ++operation.next_line) {
    if (in_flight_.next_vacancy() == kNever) return false;
    address_time_ = std::max(address_time_, static_cast<double>(in_flight_.next_vacancy()));
    in_flight_.add(static_cast<Cycle>(address_time_) + access.assumed_latency);
    address_time_ += static_cast<double>(access.cycles) / access.assumed_misses;
  }
  address_time_ = std::max(address_time_, static_cast<double>(access.issued + access.queued));
  return true;
}

bool VectorMemory::pass_line(Operation& operation, LineTouch touch) {
  if (address_time_ >= static_cast<double>(window_.end)) return false;
  const Access& access = operation.access;
  const Line line = touch.line();
  const std::size_t set = static_cast<std::uint32_t>(line) % static_cast<std::uint32_t>(values_.sets);
  const bool load = access.op == MemoryOp::Load;
  const bool cached = load && !access.policy.sc1 && !access.policy.nt;

  const Cycle vacancy = in_flight_.next_vacancy();
  if (vacancy >= window_.end && !(cached && tags_.find(set, line) != nullptr)) return false;
  bool hit = false;
  if (cached) {
    const auto lookup = tags_.use(set, line);
    lookup.entry->line = line;
    hit = lookup.hit;
  } else {
    tags_.demote(set, line, true);
  }
  if (load) {
    stats_->reads.count(hit);
    ++stats_->reads_by_set[set];
  } else {
    (access.op == MemoryOp::Store ? stats_->write_requests : stats_->atomic_requests) += touch.half_count();
  }
  if (hit) return true;

  address_time_ = std::max(address_time_, static_cast<double>(vacancy));
  sent_.push_back({in_address_unit_, requests_->size(), &in_flight_.add(kNever)});
  requests_->push_back({.sent = std::max(static_cast<Cycle>(address_time_), window_.begin),
                        .touch = touch,
                        .op = access.op,
                        .policy = access.policy});
  ++operation.unanswered;
  return true;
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
