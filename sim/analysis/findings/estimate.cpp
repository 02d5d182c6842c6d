#include "sim/analysis/findings/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/machine/machine.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"

namespace cdnasim {
namespace {

// Between these loads, waiting for a resource turns from its latency into its queue.
constexpr double kQueuesFrom = 0.3, kQueuesOnlyFrom = 0.85;
constexpr double kHighestPower = 12;

double queued_share(double busy) {
  return std::clamp((busy - kQueuesFrom) / (kQueuesOnlyFrom - kQueuesFrom), 0.0, 1.0);
}

double norm_of(const Terms& terms, double power) {
  double sum = 0;
  for (const double term : terms) sum += std::pow(std::max(term, 0.0), power);
  return std::pow(sum, 1 / power);
}

double busy_share(const Result& result, std::string_view resource) {
  const auto found = std::ranges::find(result.utilization, resource, &Utilization::resource);
  return found != result.utilization.end() ? found->busy : 0;
}

/// A CU is refilled for as long as there are workgroups, so it is in use from its first start to its last end.
double share_of_cus_in_use(const Result& result) {
  if (result.workgroup_spans.size() < result.workgroups) return 1;
  std::vector<std::pair<Cycle, Cycle>> cus(static_cast<std::size_t>(result.xcds) * result.cus_per_xcd, {kNever, 0});
  for (const WorkgroupSpan& span : result.workgroup_spans) {
    auto& [begin, end] = cus[span.xcd * result.cus_per_xcd + span.cu];
    begin = std::min(begin, span.begin);
    end = std::max(end, span.end);
  }
  double cycles = 0;
  for (const auto& [begin, end] : cus) cycles += static_cast<double>(std::max<Cycle>(end - begin, 0));
  return std::min(1.0, share(cycles, static_cast<double>(result.cycles) * static_cast<double>(cus.size())));
}

/// The cycles for which loads that miss hold room in an L1, times that room, if nothing else delays them.
double line_cycles_in_flight(const Machine& machine, const Traffic& traffic, double mhz) {
  const MemoryValues& memory = machine.memory;
  const double beyond_l2 = memory.llc.latency_ns * static_cast<double>(traffic.l2_reads.misses) +
                           memory.hbm.latency_ns * static_cast<double>(traffic.llc_reads.misses);
  return static_cast<double>(memory.l2.latency * traffic.l2_reads.requests()) + beyond_l2 * mhz / 1000;
}

double fence_ns(const Machine& machine, const TimingClass& timing) {
  if (timing.memory.fence == Fence::None) return 0;
  return timing.memory.fence == Fence::WriteBack ? machine.memory.l2.write_back_ns : machine.memory.l2.invalidate_ns;
}

Term pipe_of(Unit unit) {
  constexpr std::array kPipes{Term::Valu, Term::Mfma, Term::Salu, Term::Salu,
                              Term::Lds,  Term::L1,   Term::Salu, Term::Salu};
  return kPipes[static_cast<int>(unit)];
}

}  // namespace

Estimator::Estimator(const Machine& machine, const Result& result, const std::vector<TimingClass>& timing)
    : machine_(&machine),
      result_(&result),
      timing_(&timing),
      traffic_(traffic_by_instruction(result)),
      waited_for_(timing.size()),
      cus_in_use_(share_of_cus_in_use(result)) {
  for (const auto& [index, traffic] : traffic_) all_traffic_ += traffic;
  for (const WaitEdge& edge : result.waits) waited_for_[edge.producer] += edge.cycles;
  for (InstructionIndex index = 0; index < timing.size(); ++index) {
    busy_cycles_[static_cast<int>(timing[index].unit)] += pipe_cycles(index);
    fence_ns_ += fence_ns(machine, timing[index]) * static_cast<double>(result.instructions[index].executions);
  }
  add_resources();
  // A wave at a barrier waits for what holds up another, so those cycles shrink with the rest.
  wave_cycles_ = std::max<double>(result.wave_cycles.total() - result.wave_cycles.of(Cause::Barrier), 1);
  for (int cause = 0; cause < kCauses; ++cause)
    terms_.of(Term::Waves) +=
        unqueued(static_cast<Cause>(cause)) * static_cast<double>(result.wave_cycles[cause]) / wave_cycles_;
  // The waves would live as long if they started sooner, but more of them side by side.
  if (terms_.of(Term::Dispatch) >= kDispatchBound)
    terms_.of(Term::Waves) *= std::min(
        1.0, share(result.wave_cycles.total(),
                   result.cycles * machine.cus() * result.occupancy.workgroups_per_cu * result.resources.waves));
  fit_power();
}

/// A simple vector instruction can share its slot with one of another wave.
double Estimator::pipe_cycles(InstructionIndex index) const {
  const TimingClass& timing = (*timing_)[index];
  const bool pairs = machine_->core.valu.pairs && timing.unit == Unit::Valu && timing.pairing >= Pairing::Integer;
  return static_cast<double>(result_->instructions[index].busy_cycles) / (pairs ? 2 : 1);
}

void Estimator::add_resources() {
  const Result& result = *result_;
  const Machine& machine = *machine_;
  const auto cycles = static_cast<double>(result.cycles);
  const double cu_cycles = cycles * machine.cus() * cus_in_use_;
  for (const Unit unit : {Unit::Mfma, Unit::Valu, Unit::Salu})
    terms_.of(pipe_of(unit)) = share(busy_cycles_[static_cast<int>(unit)], result.simd_active_cycles);
  for (const Unit unit : {Unit::Lds, Unit::Vmem})
    terms_.of(pipe_of(unit)) = share(busy_cycles_[static_cast<int>(unit)], cu_cycles);

  // A miss holds a way of its set, so reads that crowd one set have less room.
  const std::vector<std::int64_t> sets = summed_over_xcds(result).l1_sets;
  const double reads = std::accumulate(sets.begin(), sets.end(), 0.0);
  const double ways = reads > 0 ? machine.memory.l1.ways * reads / static_cast<double>(std::ranges::max(sets)) : 0;
  const double room = std::min<double>(ways, share(machine.memory.l1.bytes_in_flight, kLineBytes));
  terms_.of(Term::InFlight) = share(line_cycles_in_flight(machine, all_traffic_, result.clock_mhz), cu_cycles * room);

  const double xcds = std::min<double>(machine.device.xcds, static_cast<double>(result.workgroups));
  terms_.of(Term::L2) = busy_share(result, "l2") * share(machine.device.xcds, xcds);
  terms_.of(Term::Llc) = busy_share(result, "llc");
  terms_.of(Term::Hbm) = busy_share(result, "hbm");
  terms_.of(Term::Atomics) = busy_share(result, "atomics");
  terms_.of(Term::Fences) = share(fence_ns_ * result.clock_mhz / 1000, xcds * cycles);
  const CoreValues::Dispatch& dispatch = machine.core.dispatch;
  const double to_start = std::max(dispatch.workgroup_interval, share(result.resources.waves * dispatch.wave_interval,
                                                                      machine.device.shader_engines));
  terms_.of(Term::Dispatch) = share(static_cast<double>(result.workgroups) * to_start, xcds * cycles);
  for (double& term : terms_) term = std::min(term, 1.0);
}

void Estimator::fit_power() {
  double low = 1, high = kHighestPower;
  while (high - low > 0.01) {
    const double middle = (low + high) / 2;
    (norm_of(terms_, middle) > 1 ? low : high) = middle;
  }
  power_ = high;
}

Term Estimator::busiest_memory() const {
  return std::ranges::max(kMemoryTerms, {}, [&](Term term) { return terms_.of(term); });
}

double Estimator::unqueued(Cause cause) const {
  switch (cause) {
    case Cause::Arbitration:
    case Cause::ValuBusy:
    case Cause::MfmaBusy:
    case Cause::LdsQueue:
    case Cause::MemoryQueue:
    case Cause::Barrier: return 0;
    case Cause::WaitLds: return 1 - queued_share(terms_.of(Term::Lds));
    case Cause::WaitVmem:
    case Cause::WaitSmem:
    case Cause::Drain: return 1 - queued_share(terms_.of(busiest_memory()));
    default: return 1;
  }
}

double Estimator::gain_us(const Terms& after) const {
  return running_us(*result_) * std::max(0.0, 1 - share(norm_of(after, power_), norm_of(terms_, power_)));
}

void Estimator::remove_cycles(Terms& terms, Cause cause, double cycles) const {
  terms.of(Term::Waves) -= unqueued(cause) * cycles / wave_cycles_;
}

void Estimator::remove_cause(Terms& terms, Cause cause, double part) const {
  remove_cycles(terms, cause, part * static_cast<double>(result_->wave_cycles.of(cause)));
}

void Estimator::remove_pipe_time(Terms& terms, InstructionIndex index, double part) const {
  const Unit unit = (*timing_)[index].unit;
  const double own = share(pipe_cycles(index), busy_cycles_[static_cast<int>(unit)]);
  terms.of(pipe_of(unit)) -= part * own * terms_.of(pipe_of(unit));
}

void Estimator::remove_issue(Terms& terms, InstructionIndex index, double part) const {
  const InstructionStats& stats = result_->instructions[index];
  for (const Cause cause : {Cause::Issue, Cause::Interlock, Cause::Branch, Cause::Nop, Cause::Fetch})
    remove_cycles(terms, cause, part * static_cast<double>(stats.cycles.of(cause)));
  remove_pipe_time(terms, index, part);
}

void Estimator::remove_waits_for(Terms& terms, InstructionIndex index, double part) const {
  const TimingClass& timing = (*timing_)[index];
  remove_cycles(terms, timing.unit == Unit::Lds ? Cause::WaitLds : Cause::WaitVmem,
                part * static_cast<double>(waited_for_[index]));
  if (const auto own = traffic_.find(index); own != traffic_.end())
    remove_cause(terms, Cause::Drain, part * share(own->second.written_bytes, all_traffic_.written_bytes));
}

/// An instruction's part of the terms beyond the L1's address unit.
Terms Estimator::load_of(InstructionIndex index) const {
  Terms load{};
  const double own_fences =
      fence_ns(*machine_, (*timing_)[index]) * static_cast<double>(result_->instructions[index].executions);
  load.of(Term::Fences) = share(own_fences, fence_ns_);
  if (const auto found = traffic_.find(index); found != traffic_.end()) {
    const Traffic &own = found->second, &all = all_traffic_;
    const auto in_flight = [&](const Traffic& of) { return line_cycles_in_flight(*machine_, of, result_->clock_mhz); };
    // Write-backs have no requester, so they go by what each instruction wrote.
    const double written = share(own.written_bytes, all.written_bytes);
    const XcdStats xcds = summed_over_xcds(*result_);
    load.of(Term::InFlight) = share(in_flight(own), in_flight(all));
    load.of(Term::L2) = share(own.l2().requests(), all.l2().requests());
    load.of(Term::Llc) = share(
        static_cast<double>(own.l2_reads.misses * kLineBytes) + written * static_cast<double>(xcds.fabric_write_bytes),
        xcds.fabric_read_bytes + xcds.fabric_write_bytes);
    load.of(Term::Hbm) =
        share(static_cast<double>(own.hbm_read_bytes) + written * static_cast<double>(result_->hbm_write_bytes),
              result_->hbm_read_bytes + result_->hbm_write_bytes);
  }
  for (int term = 0; term < kTerms; ++term) load[term] *= terms_[term];
  return load;
}

void Estimator::remove_traffic(Terms& terms, InstructionIndex index, double part) const {
  const Terms load = load_of(index);
  for (int term = 0; term < kTerms; ++term) terms[term] -= part * load[term];
}

void Estimator::remove_instruction(Terms& terms, InstructionIndex index, double part) const {
  remove_issue(terms, index, part);
  remove_waits_for(terms, index, part);
  remove_traffic(terms, index, part);
}

void Estimator::limit_lines(Terms& terms, InstructionIndex index, double lines) const {
  const auto excess = [&](double count) { return std::max(0.0, 1 - share(lines, count)) * (count > 0 ? 1 : 0); };
  const InstructionStats& stats = result_->instructions[index];
  // A scattered access takes half of each line that it touches, and the time for that is part of its latency.
  const double freed = excess(static_cast<double>(stats.lines) / 2) * static_cast<double>(stats.busy_cycles);
  remove_pipe_time(terms, index, share(freed, stats.busy_cycles));
  remove_cycles(terms, Cause::WaitVmem, std::min<double>(freed, waited_for_[index]));
  const auto found = traffic_.find(index);
  if (found == traffic_.end()) return;
  const Traffic& own = found->second;
  const Terms load = load_of(index);
  for (const auto& [term, count] : {std::pair{Term::InFlight, own.l2_reads.requests()},
                                    {Term::L2, own.l2().requests()},
                                    {Term::Llc, own.l2().misses},
                                    {Term::Hbm, own.hbm_read_bytes / kLineBytes}})
    terms.of(term) -= load.of(term) * excess(static_cast<double>(count));
}

void Estimator::spread(Terms& terms, double factor) {
  for (int term = 0; term <= static_cast<int>(Term::InFlight); ++term) terms[term] *= factor;
}

}  // namespace cdnasim
