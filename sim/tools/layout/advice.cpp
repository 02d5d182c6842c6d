// Splits LDS into arrays, searches each, and puts the proposals together.
#include "sim/tools/layout/advice.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "sim/support/ranking.h"
#include "sim/tools/layout/search.h"
#include "sim/tools/layout/triton_form.h"

namespace cdnasim {
namespace {

constexpr std::size_t kMaxArrays = 8;

/// Covers `lds_bytes` with ranges such that each instruction stays within one.
std::vector<ByteRange> find_arrays(const std::vector<LdsUse>& uses, std::uint32_t lds_bytes) {
  std::map<int, ByteRange> reach_of_site;
  for (const LdsUse& use : uses) {
    const ByteRange span = use.span();
    ByteRange& reach = reach_of_site.try_emplace(use.site, span).first->second;
    reach = {std::min(reach.begin, span.begin), std::max(reach.end, span.end)};
  }
  std::vector<ByteRange> reaches;
  reaches.reserve(reach_of_site.size());
  for (const auto& [site, reach] : reach_of_site) reaches.push_back(reach);
  std::ranges::sort(reaches);

  std::vector<ByteRange> arrays{{0, 0}};
  for (const ByteRange reach : reaches) {
    const std::uint32_t begin = reach.begin / kArrayAlignment * kArrayAlignment;
    if (arrays.back().end > 0 && begin >= arrays.back().end) {
      arrays.back().end = begin;
      arrays.push_back({begin, begin});
    }
    arrays.back().end = std::max(arrays.back().end, reach.end);
  }
  arrays.back().end = lds_bytes;

  // So many pieces are an unrolled walk over fewer arrays: join the smallest neighbours.
  while (arrays.size() > kMaxArrays) {
    auto smallest = arrays.begin();
    for (auto first = arrays.begin(); first + 1 != arrays.end(); ++first) {
      if (first[1].end - first->begin < smallest[1].end - smallest->begin) smallest = first;
    }
    smallest->end = smallest[1].end;
    arrays.erase(smallest + 1);
  }
  return arrays;
}

class Adviser {
 public:
  Adviser(const std::vector<Machine>& machines, const std::vector<LdsUse>& uses, std::uint32_t lds_bytes,
          const LayoutOptions& options)
      : machines_(machines), uses_(uses), lds_bytes_(lds_bytes), options_(options) {
    for (const Machine& machine : machines) capacity_ = std::min<std::uint32_t>(capacity_, machine.lds.size);
  }

  LayoutProposal present() const { return proposal(problem({0, lds_bytes_}, 0), {0, lds_bytes_}, {}); }

  /// Best first. The arrays before `range` have grown by `growth`.
  std::vector<LayoutProposal> proposals(ByteRange range, std::uint32_t growth) const {
    const ArrayProblem array = problem(range, growth);
    const std::int64_t now = proposal(array, range, {}).conflict_cycles;
    std::vector<LayoutProposal> found;
    for (const AddressMap& map : search_layouts(array)) {
      found.push_back(proposal(array, range, map));
      found.back().new_begin += growth;
      found.back().conflict_cycles_now = now;
    }
    return found;
  }

  /// Each array's own proposals, the best of each chosen.
  std::vector<LayoutProposal> proposals_by_array(const std::vector<ByteRange>& arrays) const {
    std::vector<LayoutProposal> found;
    std::uint32_t growth = 0;
    for (const ByteRange range : arrays) {
      std::vector<LayoutProposal> own = proposals(range, growth);
      own.front().chosen = true;
      growth += round_up(own.front().lds_bytes - lds_bytes_, kArrayAlignment);
      found.insert(found.end(), own.begin(), own.end());
    }
    return found;
  }

 private:
  ArrayProblem problem(ByteRange range, std::uint32_t growth) const {
    ArrayProblem array{.machines = machines_, .size = range.size()};
    array.room = range.size() + (capacity_ - std::min(capacity_, lds_bytes_ + growth));
    for (const LdsUse& use : uses_) {
      if (!range.holds(use.span().begin)) continue;
      for (Lanes& addresses : array.uses.emplace_back(use).access.addresses) {
        for (std::uint32_t& address : addresses) address -= range.begin;
      }
    }
    return array;
  }

  LayoutProposal proposal(const ArrayProblem& array, ByteRange range, const AddressMap& map) const {
    std::vector<LostCycles> lost(machines_.size());
    for (const LdsUse& use : array.uses) {
      const LostCycles own = lost_cycles(machines_[use.gpu], use, map).value();
      lost[use.gpu].conflicts += own.conflicts;
      lost[use.gpu].unaligned += own.unaligned;
    }
    LayoutProposal result{.range = range,
                          .new_begin = range.begin,
                          .map = map,
                          .lds_bytes = lds_bytes_ - range.size() + map.size_after(range.size()),
                          .triton = triton_form(map, array.uses, options_.element_bytes)};
    for (const auto& [conflicts, unaligned] : lost) {
      result.gpus.push_back({.conflict_cycles = std::llround(conflicts)});
      result.conflict_cycles += std::llround(conflicts);
      result.unaligned_cycles += std::llround(unaligned);
    }
    return result;
  }

  const std::vector<Machine>& machines_;
  const std::vector<LdsUse>& uses_;
  std::uint32_t lds_bytes_;
  const LayoutOptions& options_;
  std::uint32_t capacity_ = ~0U;
};

std::int64_t lost_by(const LayoutProposal& proposal) { return proposal.conflict_cycles + proposal.unaligned_cycles; }

std::int64_t lost_by_chosen(const std::vector<LayoutProposal>& proposals) {
  std::int64_t lost = 0;
  for (const LayoutProposal& proposal : proposals) lost += proposal.chosen ? lost_by(proposal) : 0;
  return lost;
}

/// Puts first one formula for all arrays, if it does as well as their own: it is less to write.
void add_shared_layout(const Adviser& adviser, LayoutAdvice& advice) {
  const auto changes = [](const LayoutProposal& proposal) { return proposal.chosen && !proposal.map.is_identity(); };
  if (std::ranges::count_if(advice.proposals, changes) < 2) return;
  LayoutProposal shared = adviser.proposals({0, advice.lds_bytes}, 0).front();
  std::uint32_t separate_bytes = advice.lds_bytes;
  for (const LayoutProposal& proposal : advice.proposals) {
    if (proposal.chosen) separate_bytes += proposal.lds_bytes - advice.lds_bytes;
  }
  if (std::pair(lost_by(shared), shared.lds_bytes) > std::pair(lost_by_chosen(advice.proposals), separate_bytes))
    return;
  for (LayoutProposal& proposal : advice.proposals) proposal.chosen = false;
  shared.chosen = true;
  advice.proposals.insert(advice.proposals.begin(), std::move(shared));
}

}  // namespace

std::string LayoutProposal::address() const {
  // An XOR alone needs no rebasing if the bits that it reads start from zero at the array's first byte.
  const bool in_place = std::ranges::all_of(
      map.terms, [&](XorTerm term) { return range.begin % std::bit_ceil((term.mask << term.shift) + 1) == 0; });
  if (range.begin == 0 || (map.paddings.empty() && in_place && new_begin == range.begin)) return map.formula();
  if (map.is_identity()) return fmt::format("offset + {}", new_begin - range.begin);
  return fmt::format("{} + ({})", new_begin, map.formula(fmt::format("(offset - {})", range.begin)));
}

bool LayoutAdvice::repeats_chosen(const LayoutProposal& proposal) const {
  return !proposal.chosen && std::ranges::any_of(proposals, [&](const LayoutProposal& other) {
    return other.chosen && other.range.holds(proposal.range.begin) && other.map == proposal.map;
  });
}

LdsAccess LayoutAdvice::rearranged(LdsAccess access) const {
  for (Lanes& addresses : access.addresses) {
    for (std::uint32_t& address : addresses) {
      const auto applies = [&](const LayoutProposal& proposal) {
        return proposal.chosen && proposal.range.holds(address);
      };
      if (const auto found = std::ranges::find_if(proposals, applies); found != proposals.end()) {
        address = (*found)(address);
      } else if (address >= access.limit) {
        address = ~0U;
      }
    }
  }
  access.limit = ~0U;
  return access;
}

LayoutAdvice propose_layouts(const std::vector<Machine>& machines, const std::vector<LdsUse>& uses,
                             std::uint32_t lds_bytes, const LayoutOptions& options) {
  for (const LdsUse& use : uses) lds_bytes = std::max(lds_bytes, use.span().end);
  const Adviser adviser(machines, uses, lds_bytes, options);
  const LayoutProposal present = adviser.present();
  LayoutAdvice advice{.conflict_cycles = present.conflict_cycles,
                      .unaligned_cycles = present.unaligned_cycles,
                      .lds_bytes = lds_bytes,
                      .arrays = find_arrays(uses, lds_bytes)};
  for (std::size_t gpu = 0; gpu < machines.size(); ++gpu) {
    advice.gpus.push_back({.name = machines[gpu].name, .conflict_cycles = present.gpus[gpu].conflict_cycles});
  }
  advice.proposals = adviser.proposals_by_array(advice.arrays);
  rank_by<std::less<>>(advice.proposals, [](const LayoutProposal& proposal) {
    return std::tuple(lost_by(proposal), !proposal.chosen, proposal.map.is_identity());
  });
  add_shared_layout(adviser, advice);
  advice.lost_cycles_left = lost_by_chosen(advice.proposals);
  return advice;
}

LayoutAdvice advise_layout(const std::vector<Machine>& machines, const std::vector<LdsFormulas>& accesses,
                           const LayoutOptions& options) {
  std::vector<LdsUse> uses;
  for (int gpu = 0; gpu < std::ssize(machines); ++gpu) {
    for (const LdsFormulas& formulas : accesses) {
      const LdsPattern pattern = lds_pattern(machines[gpu], formulas);
      if (!addresses_memory(pattern.mnemonic, pattern.opcode)) {
        throw InputError(fmt::format("{} moves data between lanes, so no layout changes it", pattern.mnemonic));
      }
      // The accesses are given as those of one array, so they share a site.
      if (pattern.access.active != 0) uses.push_back({.opcode = pattern.opcode, .access = pattern.access, .gpu = gpu});
    }
  }
  // The formulas seldom reach the array's last byte, so it is taken to end with a whole row of banks.
  std::uint32_t lds_bytes = 0;
  for (const LdsUse& use : uses) {
    const std::uint32_t row_bytes = 4 * machines[use.gpu].lds.banking[static_cast<int>(use.opcode.kind)].banks;
    lds_bytes = std::max(lds_bytes, round_up(use.span().end, row_bytes));
  }
  return propose_layouts(machines, uses, lds_bytes, options);
}

}  // namespace cdnasim
