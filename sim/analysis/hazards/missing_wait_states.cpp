#include "sim/analysis/hazards/missing_wait_states.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "sim/analysis/hazards/hazard_rules.h"
#include "sim/support/text.h"

namespace cdnasim::check {
namespace {

constexpr int kLongestNop = 16;

/// A point on a path from the first instruction. Times are in wait states since that issued.
struct Walk {
  InstructionIndex at = 0;
  int states = 0;        ///< As the tables count them.
  int elapsed = 0;       ///< At least this many issue slots, since an MFMA must wait for the matrix pipe.
  int pipe_free = 0;     ///< The value of `elapsed` from which the next MFMA can issue.
  bool was_run = true;   ///< Some wave has gone each way that the path takes at a conditional branch.
  bool drained = false;  ///< A packed f32 instruction has come between, and those wait for an MFMA to finish.
  RegisterSet live;
};

/// Why a missing wait state is, or is not, certain to do harm; the worst first.
enum class Doubt : std::uint8_t { None, SourcesDisagree, PathNotRun, PipeHidesIt };

struct Shortfall {
  InstructionIndex first = 0;
  HazardMatch match;
  int states = 0;
  Doubt doubt = Doubt::None;

  int missing() const { return match.states.required - states; }
};

class Search {
 public:
  Search(const Program& program, const std::vector<InstructionFacts>& facts, const std::vector<Exits>& exits)
      : program_(program), facts_(facts), exits_(exits) {}

  /// The worst shortfall of each second instruction.
  std::map<InstructionIndex, Shortfall> run() {
    for (first_ = 0; first_ < facts_.size(); ++first_) {
      const InstructionFacts& first = facts_[first_];
      reach_ = hazard_reach(first, program_.target);
      seen_.clear();
      const int pipe_free = first.timing.unit == Unit::Mfma ? first.timing.mfma.passes - 1 : 0;
      go_on({.at = first_, .pipe_free = pipe_free, .live = first.use.writes});
    }
    for (InstructionIndex second = 0; second < facts_.size() && program_.descriptor.xnack; ++second) {
      const auto [first, match] = match_clause(facts_, second, program_.target);
      if (match.states.required > 0) found_.try_emplace(second, Shortfall{first, match, 0, Doubt::SourcesDisagree});
    }
    return std::move(found_);
  }

 private:
  void go_on(Walk walk) {
    if (walk.states >= reach_) return;
    const Instruction& from = program_.instructions[walk.at];
    const Exits exits = exits_[walk.at];
    const bool conditional = from.mnemonic.starts_with("s_cbranch");
    const auto follow = [&](InstructionIndex next, bool was_taken) {
      if (next >= facts_.size()) return;
      Walk onward = walk;
      onward.at = next;
      onward.was_run = walk.was_run && (was_taken || !conditional);
      // Paths multiply at branches, so each is followed once from a point.
      if (!conditional || seen_.emplace(next, walk.states, onward.was_run).second) visit(onward);
    };
    follow(from.branch_target, exits.jumped);
    const TimingKind kind = facts_[walk.at].timing.kind;
    const bool leaves = kind == TimingKind::End || (kind == TimingKind::Branch && !conditional);
    if (!leaves) follow(walk.at + 1, exits.fell_through);
  }

  void visit(Walk walk) {
    const InstructionFacts& second = facts_[walk.at];
    const bool mfma = second.timing.unit == Unit::Mfma;
    const HazardMatch match = match_hazard(facts_[first_], walk.live, second, walk.elapsed, program_.target);
    if (walk.states < match.states.required) note(walk, match);

    if (mfma) {
      walk.elapsed = std::max(walk.elapsed, walk.pipe_free);
      walk.pipe_free = walk.elapsed + second.timing.mfma.passes;
    }
    walk.drained |= second.timing.kind == TimingKind::PackedF32 && facts_[first_].timing.unit == Unit::Mfma;
    const int states = second.timing.kind == TimingKind::Nop ? second.timing.immediate + 1 : 1;
    walk.states += states;
    walk.elapsed += states;
    if (!second.is_memory()) walk.live &= ~second.use.writes;
    go_on(walk);
  }

  void note(const Walk& walk, const HazardMatch& match) {
    Shortfall shortfall{first_, match, walk.states};
    if (walk.elapsed >= match.states.required || walk.drained) {
      shortfall.doubt = Doubt::PipeHidesIt;
    } else if (walk.elapsed >= match.states.certain) {
      shortfall.doubt = Doubt::SourcesDisagree;
    } else if (!walk.was_run) {
      shortfall.doubt = Doubt::PathNotRun;
    }
    const auto rank = [](const Shortfall& one) { return std::tuple(one.doubt, -one.missing()); };
    const auto [place, is_new] = found_.try_emplace(walk.at, shortfall);
    if (!is_new && rank(shortfall) < rank(place->second)) place->second = shortfall;
  }

  const Program& program_;
  const std::vector<InstructionFacts>& facts_;
  const std::vector<Exits>& exits_;
  InstructionIndex first_ = 0;
  int reach_ = 0;
  std::set<std::tuple<InstructionIndex, int, bool>> seen_;
  std::map<InstructionIndex, Shortfall> found_;
};

std::string_view describe(Basis basis) {
  switch (basis) {
    case Basis::Llvm: return " LLVM leaves that many, but the ISA guide does not ask for them.";
    case Basis::Guide: return " The ISA guide asks for that many, but LLVM does not leave them.";
    case Basis::BothButUnheeded: return " LLVM and the ISA guide ask for that many, but AMD's own kernels leave none.";
    case Basis::Xnack: return " This matters only with XNACK on, where a page fault replays the whole clause.";
    default: return " The sources disagree on whether the hardware needs that many.";
  }
}

std::string_view describe(Doubt doubt, Basis basis) {
  switch (doubt) {
    case Doubt::SourcesDisagree: return describe(basis);
    case Doubt::PathNotRun: return " No wave that was run took this path.";
    case Doubt::PipeHidesIt: return " What stands in between has to wait for the matrix pipe, which should cover it.";
    default: return "";
  }
}

std::vector<std::string> nops_for(int states) {
  std::vector<std::string> nops;
  for (; states > 0; states -= kLongestNop) nops.push_back(fmt::format("s_nop {}", std::min(states, kLongestNop) - 1));
  return nops;
}

Finding finding_of(const Program& program, InstructionIndex second, const Shortfall& shortfall) {
  const WaitStates states = shortfall.match.states;
  Finding finding{.kind = "missing_wait_states",
                  .severity = shortfall.doubt == Doubt::None ? Severity::Error : Severity::Warning,
                  .instructions = {shortfall.first, second}};
  finding.message = fmt::format("{} {} ({}), {} wait states after {}; {} needs {}.{}", mention(program, second),
                                describe(shortfall.match.hazard), register_names(shortfall.match.registers),
                                shortfall.states, mention(program, shortfall.first), name_of(program.target),
                                states.required, describe(shortfall.doubt, shortfall.match.basis));
  finding.edit = CodeEdit{.at = second, .lines = nops_for(shortfall.missing())};
  finding.fix = fmt::format("Add {} before {}.", joined(finding.edit->lines, " and "), line_of(program, second));
  if (states.certain < states.required && shortfall.states < states.certain) {
    finding.fix +=
        fmt::format(" {} was enough on hardware.", joined(nops_for(states.certain - shortfall.states), " and "));
  }
  return finding;
}

}  // namespace

std::vector<Finding> find_missing_wait_states(const Program& program, const std::vector<InstructionFacts>& facts,
                                              const std::vector<Exits>& exits) {
  // Every error stands alone. Doubtful cases come by the hundred in hand-written code, so each kind is one warning.
  std::vector<Finding> findings;
  std::map<std::tuple<Hazard, Basis, Doubt>, std::size_t> warnings;
  for (const auto& [second, shortfall] : Search(program, facts, exits).run()) {
    const auto [place, is_new] =
        warnings.try_emplace({shortfall.match.hazard, shortfall.match.basis, shortfall.doubt}, findings.size());
    if (is_new || shortfall.doubt == Doubt::None) {
      findings.push_back(finding_of(program, second, shortfall));
    } else {
      findings[place->second].instructions.push_back(second);
    }
  }
  for (Finding& finding : findings) {
    const std::size_t more = finding.instructions.size() - 2;
    if (more > 0) finding.message += fmt::format(" The same holds in {} more places.", more);
  }
  return findings;
}

}  // namespace cdnasim::check
