#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "sim/analysis/findings/rules.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

// An access is worth a finding if it touches this many times the lines that its bytes need, and the excess is this
// share of all the launch's lines.
constexpr int kUncoalescedFactor = 2;
constexpr double kUncoalescedShare = 0.1;

// Camping is worth a finding if one set takes this many times its even share of enough reads.
constexpr double kCampingFactor = 2.5;
constexpr std::int64_t kCampingReads = 1024;

int dense_lines(const TimingClass& timing) { return divide_up(kLanes * timing.memory.bytes, kLineBytes); }

constexpr int kWidestAccess = 16;

// A larger tile is worth advising if each byte is loaded this often, and a level of memory is this busy or a lane
// keeps next to nothing.
constexpr double kLowReuseReads = 8;
constexpr double kLowReuseBusy = 0.5;
constexpr int kFewVgprs = 64;

bool is_plain_access(const TimingClass& timing) {
  return timing.kind == TimingKind::Vmem && !timing.memory.scratch && timing.memory.op != MemoryOp::Atomic;
}

bool is_scattered(const Evidence& evidence, InstructionIndex index) {
  const InstructionStats& stats = evidence.result.instructions[index];
  // A dense access that starts inside a line touches one more.
  return is_plain_access(evidence.timing[index]) &&
         stats.lines > kUncoalescedFactor * stats.executions * dense_lines(evidence.timing[index]);
}

}  // namespace

Findings unknown_addresses(const Evidence& evidence) {
  Findings findings;
  for (const Unit unit : {Unit::Lds, Unit::Vmem}) {
    Site site;
    for (InstructionIndex index = 0; index < evidence.timing.size(); ++index) {
      if (evidence.timing[index].unit == unit && evidence.result.instructions[index].unknown_addresses > 0) {
        site.instructions.push_back(index);
      }
    }
    if (site.instructions.empty()) continue;
    const bool lds = unit == Unit::Lds;
    findings.push_back({
        .kind = lds ? "lds_address_unknown" : "memory_address_unknown",
        .severity = lds ? Severity::Warning : Severity::Advice,
        .instructions = site.instructions,
        .message = fmt::format("The addresses of {} are unknown, and so {}. The first is {} at {}.",
                               counted(site.instructions.size(), lds ? "LDS instruction" : "memory instruction"),
                               lds ? "are any bank conflicts" : "is the use of the caches",
                               evidence.program.instructions[site.instructions.front()].mnemonic,
                               evidence.program.where(site.instructions.front())),
        .fix = "Give the address registers as formulas (--register v1=lane*16), or run the whole kernel.",
    });
  }
  return findings;
}

Findings uncoalesced_accesses(const Evidence& evidence) {
  const auto& stats = evidence.result.instructions;
  std::int64_t all_lines = 0;
  for (InstructionIndex index = 0; index < stats.size(); ++index) {
    if (evidence.timing[index].unit == Unit::Vmem) all_lines += stats[index].lines;
  }
  const auto needed = [&](InstructionIndex index) {
    return stats[index].executions * dense_lines(evidence.timing[index]);
  };
  const auto excess = [&](InstructionIndex index) {
    return is_scattered(evidence, index) ? stats[index].lines - needed(index) : 0;
  };
  const auto coalesce = [&](Terms& terms, InstructionIndex index) {
    evidence.estimator.limit_lines(terms, index, static_cast<double>(needed(index)));
  };

  // Mending one of several may gain little until the others are mended too, so they share the gain of all.
  const std::vector<Site> sites = heaviest_sites(evidence, excess);
  const Site all = merged_site(sites);
  const double gain_us = evidence.estimator.gain_us(terms_after(evidence, all, coalesce));
  Findings findings;
  for (const Site& site : sites) {
    if (share(site.weight, all_lines) < kUncoalescedShare) break;
    const int dense = dense_lines(evidence.timing[site.instructions.front()]);
    findings.push_back({
        .kind = "uncoalesced_access",
        .instructions = site.instructions,
        .message = fmt::format("{}: touches {:.0f} cache lines each time, where its bytes would fit {}.",
                               site.describe(evidence.program), dense + share(site.weight, site.executions), dense),
        .fix =
            "Let neighbouring lanes use neighbouring addresses: pass a tile through LDS, or sort a gather's indices.",
        .what_if = "coalesced",
        .estimate_us = gain_us * share(site.weight, all.weight),
    });
  }
  return findings;
}

Findings l1_set_camping(const Evidence& evidence) {
  const std::vector<std::int64_t> reads = summed_over_xcds(evidence.result).l1_sets;
  const std::int64_t total = std::accumulate(reads.begin(), reads.end(), std::int64_t{0});
  if (total < kCampingReads) return {};
  const double busiest = share(std::ranges::max(reads), total);
  if (busiest * reads.size() < kCampingFactor) return {};
  Terms spread = evidence.estimator.terms();
  spread.of(Term::InFlight) /= busiest * static_cast<double>(reads.size());
  return {{
      .kind = "l1_set_camping",
      .message = fmt::format("{} of the L1's reads fall on one of its {} sets, so most of the cache is unused.",
                             percent(busiest), reads.size()),
      .fix = fmt::format("Add {} bytes to strides that are multiples of {}.", kLineBytes, kLineBytes * reads.size()),
      .what_if = evidence.machine.memory.l1.hashes_sets ? "" : "no-set-camping",
      .estimate_us = evidence.estimator.gain_us(spread),
  }};
}

// Widening shortens a kernel only if it has nothing but narrow accesses to wait for: each wave then does the work of
// several, for the same trips to memory.
Findings narrow_accesses(const Evidence& evidence) {
  constexpr double kLeastNarrowShare = 0.75, kLeastFilled = 0.75;
  const Result& result = evidence.result;
  const Estimator& estimator = evidence.estimator;
  std::map<InstructionIndex, Traffic> traffic = traffic_by_instruction(result);
  const auto bytes = [&](InstructionIndex index) { return traffic[index].read_bytes + traffic[index].written_bytes; };
  std::int64_t all_bytes = 0;
  for (const auto& [index, own] : traffic) all_bytes += evidence.timing[index].unit == Unit::Vmem ? bytes(index) : 0;
  const Site site = merged_site(heaviest_sites(evidence, [&](InstructionIndex index) -> std::int64_t {
    const TimingClass& timing = evidence.timing[index];
    if (!is_plain_access(timing) || 2 * timing.memory.bytes > kWidestAccess || is_scattered(evidence, index)) return 0;
    // Its data may lead to the next address.
    if (std::ranges::binary_search(result.steering_loads, index)) return 0;
    // Lanes that share an address, or are idle, have nothing to widen.
    const double filled = share(bytes(index), result.instructions[index].executions * kLanes * timing.memory.bytes);
    return filled >= kLeastFilled && filled < 2 ? bytes(index) : 0;
  }));
  if (site.instructions.empty() || share(site.weight, all_bytes) < kLeastNarrowShare) return {};
  if (!evidence.has_rounds() && !evidence.is_repeated(site.instructions.front())) return {};

  const int width = evidence.timing[site.instructions.front()].memory.bytes;
  // Wider lanes change how a tile lies in LDS, which costs about what a single pass of dwords would gain.
  if (width >= 4 && counter_of(result, "SQ_INSTS_LDS") > 0 && !evidence.is_repeated(site.instructions.front()))
    return {};
  const double saved = 1 - share(width, kWidestAccess);
  Terms terms = terms_after(evidence, site, [&](Terms& after, InstructionIndex index) {
    // The address unit takes as long for a byte as for a dword, and for two dwords as for four.
    const int own = evidence.timing[index].memory.bytes;
    estimator.remove_pipe_time(after, index, 1 - share(own, own > 4 ? kWidestAccess : 4));
    estimator.remove_waits_for(after, index, saved);
  });
  for (InstructionIndex index = 0; index < result.instructions.size(); ++index) {
    // The indexing that goes with each access shrinks with them. Arithmetic and inner loops do not.
    const Unit unit = evidence.timing[index].unit;
    const bool indexes = unit == Unit::Salu || unit == Unit::Branch || unit == Unit::Internal ||
                         (unit == Unit::Valu && !contains(evidence.program.instructions[index].mnemonic, "_f"));
    if (indexes && evidence.per_wave(index) < 2 * evidence.per_wave(site.instructions.front()))
      estimator.remove_issue(terms, index, saved);
  }
  for (const Cause cause : {Cause::Start, Cause::WaitSmem}) estimator.remove_cause(terms, cause, saved);
  // A thread that only stores has computed what it stores, and merging such threads is another finding.
  const auto loads = [&](InstructionIndex index) { return evidence.timing[index].memory.op == MemoryOp::Load; };
  if (std::ranges::any_of(site.instructions, loads)) terms.of(Term::Dispatch) *= 1 - saved;
  return {{
      .kind = "narrow_access",
      .instructions = site.instructions,
      .message = fmt::format("{}: each lane moves {}, where it could move {}.", site.describe(evidence.program),
                             counted(width, "byte"), kWidestAccess),
      .fix = fmt::format("Give each thread {} neighbouring elements, as one aligned vector such as float4.",
                         kWidestAccess / width),
      .estimate_us = estimator.gain_us(terms),
  }};
}

Findings low_reuse(const Evidence& evidence) {
  const Result& result = evidence.result;
  const Estimator& estimator = evidence.estimator;
  const MemoryValues& memory = evidence.machine.memory;
  const Term level = estimator.busiest_memory();
  // A tile of twice the sides has a quarter of the workgroups, and about four times the accumulators.
  const bool has_room = evidence.working_workgroups() >= 3 * static_cast<std::uint64_t>(evidence.machine.cus()) &&
                        3 * result.resources.vgprs <= evidence.machine.cu.vgprs;
  const bool hardly_tiled = result.resources.vgprs <= kFewVgprs && evidence.has_rounds();
  if (!has_room || level > Term::Hbm || (estimator.terms().of(level) < kLowReuseBusy && !hardly_tiled)) return {};
  const auto reads_of = [](const BufferStats& buffer) {
    return share(buffer.traffic.read_bytes, buffer.distinct_lines * kLineBytes);
  };
  std::map<InstructionIndex, std::int64_t> repeated;
  const BufferStats* worst = nullptr;
  for (const auto& [index, buffer, traffic] : result.traffic) {
    if (buffer == kNoBuffer || reads_of(result.buffers[buffer]) < kLowReuseReads ||
        !is_plain_access(evidence.timing[index]))
      continue;
    if (traffic.read_bytes == 0 || !evidence.is_repeated(index) || is_scattered(evidence, index)) continue;
    repeated[index] += traffic.read_bytes;
    if (worst == nullptr || result.buffers[buffer].traffic.read_bytes > worst->traffic.read_bytes)
      worst = &result.buffers[buffer];
  }
  if (worst == nullptr) return {};
  const Site site = merged_site(heaviest_sites(evidence, [&](InstructionIndex index) { return repeated[index]; }));
  Terms terms = terms_after(
      evidence, site, [&](Terms& after, InstructionIndex index) { estimator.remove_instruction(after, index, 0.5); });
  // A wave still goes through as many iterations, and the first to want each line waits for it.
  const double trip =
      memory.l2.latency +
      (memory.llc.latency_ns + (result.hbm_read_bytes > 0 ? memory.hbm.latency_ns : 0)) * result.clock_mhz / 1000;
  terms.of(Term::Waves) =
      std::max(terms.of(Term::Waves), share(trip * evidence.per_wave(site.instructions.front()), result.cycles));
  return {{
      .kind = "low_reuse",
      .instructions = site.instructions,
      .message = fmt::format("{}: each byte of {} is loaded {:.0f} times, {:.0f} of them from L2 or beyond.",
                             site.describe(evidence.program), worst->name, reads_of(*worst),
                             share(worst->traffic.l2_reads.requests(), worst->distinct_lines)),
      .fix = "Use a larger tile, so that more outputs share each load. Twice the sides take half the loads.",
      .what_if = "half-loads",
      .estimate_us = estimator.gain_us(terms),
  }};
}

}  // namespace cdnasim
