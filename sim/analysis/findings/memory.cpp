#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "sim/analysis/findings/rules.h"
#include "sim/analysis/totals.h"
#include "sim/analysis/wording.h"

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
  const auto excess = [&](InstructionIndex index) -> std::int64_t {
    if (evidence.timing[index].unit != Unit::Vmem) return 0;
    // A dense access that starts inside a line touches one more.
    const std::int64_t needed = stats[index].executions * dense_lines(evidence.timing[index]);
    return stats[index].lines > kUncoalescedFactor * needed ? stats[index].lines - needed : 0;
  };

  Findings findings;
  for (const Site& site : heaviest_sites(evidence, excess)) {
    if (share(site.weight, all_lines) < kUncoalescedShare) break;
    const int dense = dense_lines(evidence.timing[site.instructions.front()]);
    findings.push_back({
        .kind = "uncoalesced_access",
        .instructions = site.instructions,
        .message = fmt::format("{}: touches {:.0f} cache lines each time, where its bytes would fit {}.",
                               site.describe(evidence.program), dense + share(site.weight, site.executions), dense),
        .fix = "Let neighbouring lanes use neighbouring addresses, passing the data through LDS if need be.",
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
  return {{
      .kind = "l1_set_camping",
      .message = fmt::format("{} of the L1's reads fall on one of its {} sets, so most of the cache is unused.",
                             percent(busiest), reads.size()),
      .fix = fmt::format("Add {} bytes to strides that are multiples of {}.", kLineBytes, kLineBytes * reads.size()),
  }};
}

}  // namespace cdnasim
