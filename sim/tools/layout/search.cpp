// Candidates are tried on a few of the accesses. The winners are then judged on all of them, and the accesses that
// they serve worst join the few for another round.
#include "sim/tools/layout/search.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <random>
#include <set>
#include <tuple>
#include <utility>

#include "model/lds/lds_banks.h"
#include "model/machine/machine.h"
#include "sim/support/ranking.h"

namespace cdnasim {
namespace {

constexpr std::size_t kFirstSample = 12;
constexpr std::size_t kAddedEachRound = 6;
constexpr int kRounds = 4;
constexpr std::size_t kPitches = 6;
constexpr std::size_t kFirstLevels = 6;
constexpr int kRestarts = 6;
constexpr double kUnusable = std::numeric_limits<double>::infinity();

using Uses = std::vector<const LdsUse*>;

struct Candidate {
  AddressMap map;
  double lost = kUnusable;
  std::uint32_t size = 0;

  auto rank() const { return std::tuple(lost, size, map.complexity()); }
};

std::uint32_t alignment_of(const LdsUse& use) { return std::bit_ceil(std::uint32_t{use.opcode.bytes}); }

class Search {
 public:
  Search(const ArrayProblem& problem, Uses sample) : problem_(problem), sample_(std::move(sample)) {
    std::uint32_t misalignment = 0;
    for (const LdsUse& use : problem.uses) {
      const LdsBanking& banking = problem.machines[use.gpu].lds.banking[static_cast<int>(use.opcode.kind)];
      bank_bytes_ = std::max(bank_bytes_, std::bit_ceil(4U * banking.banks));
      granule_ = std::max(granule_, alignment_of(use));
    }
    for (const LdsUse* use : sample_) {
      use->for_each_address([&](std::uint32_t address) { misalignment |= address % alignment_of(*use); });
    }
    // Padding can repair a pitch that misaligns its rows.
    pad_step_ = misalignment != 0 ? 1U << std::countr_zero(misalignment) : granule_;

    // Such amounts are safe only at the end of a row.
    for (std::uint32_t period = granule_; period < problem.size && misalignment == 0; period *= 2)
      periods_.insert(period);
    for (const std::uint32_t pitch : likely_pitches(problem.uses)) {
      for (std::uint32_t period = pitch; period < problem.size && period <= 16 * pitch; period *= 2)
        periods_.insert(period);
    }
  }

  /// The best of each family. The costlier families are tried only while conflicts remain.
  std::vector<AddressMap> winners() const {
    const Candidate swizzled = best_swizzle();
    std::vector<Candidate> padded = best_padding_of_each_period({});
    std::vector<Candidate> found{swizzled, padded.front()};
    const auto solved = [&] { return std::ranges::min(found, {}, &Candidate::lost).lost == 0; };
    if (swizzled.lost > 0) found.push_back(best_xors({}));
    if (!solved()) found.push_back(best_two_paddings(padded));
    if (!solved() && !padded.front().map.is_identity()) found.push_back(best_xors(padded.front().map));

    std::vector<AddressMap> maps(found.size());
    std::ranges::transform(found, maps.begin(), &Candidate::map);
    return maps;
  }

 private:
  /// Replaces `best` if `map` is better. Gives up as soon as it cannot be.
  bool consider(const AddressMap& map, Candidate& best) const {
    Candidate candidate{map, 0, map.size_after(problem_.size)};
    if (candidate.size > problem_.room) return false;
    for (const LdsUse* use : sample_) {
      if (candidate.rank() >= best.rank()) return false;
      const auto lost = lost_cycles(problem_.machines[use->gpu], *use, map);
      if (!lost) return false;
      candidate.lost += lost->total();
    }
    if (candidate.rank() >= best.rank()) return false;
    best = std::move(candidate);
    return true;
  }

  Candidate judged(const AddressMap& map) const {
    Candidate candidate;
    consider(map, candidate);
    return candidate;
  }

  /// One field of the address XORed into another, as Triton and CuTe swizzle.
  Candidate best_swizzle() const {
    Candidate best = judged({});
    for (std::uint32_t low = granule_; low < bank_bytes_; low *= 2) {
      for (int bits = 1; (low << bits) <= bank_bytes_; ++bits) {
        for (int shift = bits; (low << shift) < problem_.size; ++shift) {
          consider({.terms = {{shift, (low << bits) - low}}}, best);
        }
      }
    }
    return best;
  }

  /// `base` with one more padding, best first. `base` itself is among them.
  std::vector<Candidate> best_padding_of_each_period(const AddressMap& base) const {
    std::vector<Candidate> found{judged(base)};
    AddressMap map = base;
    map.paddings.emplace_back();
    for (const std::uint32_t period : periods_) {
      if (!base.paddings.empty() && period <= base.paddings.back().period) continue;
      Candidate best;
      for (std::uint32_t bytes = pad_step_; bytes < bank_bytes_ && bytes <= period; bytes += pad_step_) {
        map.paddings.back() = {period, bytes};
        consider(map, best);
      }
      if (best.lost != kUnusable) found.push_back(best);
    }
    rank_by<std::less<>>(found, &Candidate::rank);
    return found;
  }

  /// The best single padding may be a poor first level, so all amounts are tried at each of the best periods.
  Candidate best_two_paddings(const std::vector<Candidate>& singles) const {
    Candidate best = singles.front();
    for (const Candidate& single : std::span(singles).first(std::min(singles.size(), kFirstLevels))) {
      if (single.map.is_identity()) continue;
      const std::uint32_t period = single.map.paddings.front().period;
      for (std::uint32_t first = pad_step_; first <= 4 * granule_; first += pad_step_) {
        for (std::uint32_t rows = 2; rows <= 16 && rows * period < problem_.size; rows *= 2) {
          for (std::uint32_t second = granule_; second < bank_bytes_; second += granule_) {
            consider({.paddings = {{period, first}, {rows * period, second}}}, best);
          }
        }
      }
    }
    return best;
  }

  /// The bank bits that address bit `source` may flip.
  std::uint32_t targets_below(int source) const { return (std::min(bank_bytes_, 1U << source) - 1) & ~(granule_ - 1); }

  /// Changes what one address bit flips at a time, for as long as that helps.
  Candidate descend(const AddressMap& start, int address_bits) const {
    Candidate best = judged(start);
    for (bool improved = best.lost != kUnusable; improved;) {
      improved = false;
      for (int source = 0; source < address_bits; ++source) {
        AddressMap map = best.map;
        for (std::uint32_t targets = 0; targets <= targets_below(source); targets += granule_) {
          map.set_flips(source, targets);
          improved |= consider(map, best);
        }
      }
    }
    return best;
  }

  /// Any XOR of higher address bits into the bank bits, after the paddings of `base`.
  Candidate best_xors(const AddressMap& base) const {
    const int address_bits = std::bit_width(base.size_after(problem_.size) - 1);
    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same input gives the same advice.
    Candidate best = descend(base, address_bits);
    for (int restart = 0; restart < kRestarts && best.lost > 0; ++restart) {
      AddressMap start = base;
      for (int source = 0; source < address_bits; ++source) start.set_flips(source, random() & targets_below(source));
      best = std::ranges::min(best, descend(start, address_bits), {}, &Candidate::rank);
    }
    return best;
  }

  const ArrayProblem& problem_;
  Uses sample_;
  std::uint32_t granule_ = 4;     ///< The widest access. Nothing smaller moves on its own.
  std::uint32_t bank_bytes_ = 4;  ///< Addresses this far apart share a bank.
  std::uint32_t pad_step_ = 4;
  std::set<std::uint32_t> periods_;
};

/// Judges `map` on every access, and adds to `sample` up to `count` others that fare worst, one for each instruction.
Candidate verify(const ArrayProblem& problem, const AddressMap& map, Uses& sample, std::size_t count) {
  Candidate candidate{map, 0, map.size_after(problem.size)};
  std::map<int, std::pair<double, const LdsUse*>> worst_of_site;
  for (const LdsUse& use : problem.uses) {
    const auto cycles = lost_cycles(problem.machines[use.gpu], use, map);
    const double lost = cycles ? cycles->total() : kUnusable;
    candidate.lost += lost;
    if (lost > worst_of_site[use.site].first && std::ranges::count(sample, &use) == 0)
      worst_of_site[use.site] = {lost, &use};
  }
  std::vector<std::pair<double, const LdsUse*>> worst;
  for (const auto& [site, entry] : worst_of_site) {
    if (entry.second != nullptr) worst.push_back(entry);
  }
  rank_by(worst, [](const auto& entry) { return entry.first; });
  for (std::size_t i = 0; i < std::min(count, worst.size()); ++i) sample.push_back(worst[i].second);
  return candidate;
}

/// Uses spread evenly over the list, with the first of each kind, slabs ahead since they refuse a map soonest.
Uses first_sample(const std::vector<LdsUse>& uses) {
  Uses sample;
  std::set<std::tuple<int, LdsClass, bool>> kinds;
  const std::size_t step = divide_up(uses.size(), kFirstSample) | 1;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const bool new_kind = kinds.emplace(uses[i].gpu, uses[i].opcode.kind, uses[i].slab).second;
    if (new_kind || i % step == 0 || uses.size() <= kFirstSample) sample.push_back(&uses[i]);
  }
  rank_by(sample, [](const LdsUse* use) { return use->slab; });
  return sample;
}

}  // namespace

std::optional<LostCycles> lost_cycles(const Machine& machine, const LdsUse& use, const AddressMap& map) {
  const std::uint32_t alignment = alignment_of(use);
  const auto moves_whole = [&](std::uint32_t first, std::uint32_t bytes, std::uint32_t moved) {
    for (std::uint32_t inner = 4 - first % 4; inner < bytes; inner += 4) {
      if (map(first + inner) != moved + inner) return false;
    }
    const bool keeps_alignment = first % alignment != 0 || moved % alignment == 0;
    return keeps_alignment && map(first + bytes - 1) == moved + bytes - 1;
  };
  if (use.slab) {
    const ByteRange slab = use.span();
    return moves_whole(slab.begin, slab.size(), map(slab.begin)) ? std::optional(LostCycles{}) : std::nullopt;
  }
  LdsAccess moved = use.access;
  for (int which = 0; which < use.opcode.addresses; ++which) {
    for (LaneMask lanes = moved.active; lanes != 0; lanes &= lanes - 1) {
      std::uint32_t& address = moved.addresses[which][std::countr_zero(lanes)];
      const std::uint32_t old = std::exchange(address, map(address));
      if (!moves_whole(old, use.opcode.bytes, address)) return std::nullopt;
    }
  }
  const LdsCost cost = lds_cost(machine, use.opcode, moved);
  return LostCycles{use.count * cost.conflict_cycles, use.count * cost.unaligned_cycles};
}

std::vector<std::uint32_t> likely_pitches(const std::vector<LdsUse>& uses) {
  std::map<std::uint32_t, int> counts;
  for (const LdsUse& use : uses) {
    std::uint32_t previous = ~0U;
    use.for_each_address([&](std::uint32_t address) {
      if (address > previous && address - previous > use.opcode.bytes) ++counts[address - previous];
      previous = address;
    });
    if (use.slab) counts[use.span().size()] += kLanes;
  }
  std::vector<std::uint32_t> pitches;
  pitches.reserve(counts.size());
  for (const auto& [pitch, count] : counts) pitches.push_back(pitch);
  rank_by(pitches, [&](std::uint32_t pitch) { return counts[pitch]; });
  pitches.resize(std::min(pitches.size(), kPitches));
  return pitches;
}

std::vector<AddressMap> search_layouts(const ArrayProblem& problem) {
  Uses sample = first_sample(problem.uses);
  const Candidate present = verify(problem, {}, sample, kAddedEachRound);
  std::vector<Candidate> best_of_family;
  for (int round = 0; round < kRounds && present.lost > 0; ++round) {
    const std::size_t before = sample.size();
    const std::vector<AddressMap> winners = Search(problem, sample).winners();
    best_of_family.resize(std::max(best_of_family.size(), winners.size()), present);
    for (std::size_t family = 0; family < winners.size(); ++family) {
      const Candidate candidate = verify(problem, winners[family], sample, kAddedEachRound / 2);
      best_of_family[family] = std::ranges::min(best_of_family[family], candidate, {}, &Candidate::rank);
    }
    if (sample.size() == before) break;
  }

  rank_by<std::less<>>(best_of_family, &Candidate::rank);
  std::vector<AddressMap> maps;
  for (const Candidate& candidate : best_of_family) {
    // A long formula is worth showing only if it does as well as any.
    if (candidate.map.terms.size() > 2 && candidate.lost > best_of_family.front().lost) continue;
    if (candidate.lost < present.lost && std::ranges::count(maps, candidate.map) == 0) maps.push_back(candidate.map);
  }
  return maps.empty() ? std::vector<AddressMap>{{}} : maps;
}

}  // namespace cdnasim
