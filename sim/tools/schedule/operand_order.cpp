// Walks the steps in an order that is known to be right, and notes each pair that shares a register.
#include "sim/tools/schedule/operand_order.h"

#include <algorithm>
#include <map>
#include <optional>

#include "sim/tools/schedule/generate/operand_code.h"
#include "sim/tools/schedule/generate/phases.h"

namespace cdnasim::schedule {
namespace {

class RegisterWalk {
 public:
  void reads(Step step, RegisterRange range) {
    for (int number = range.first; number < range.first + range.count; ++number) {
      Use& use = uses_[number];
      if (use.writer) note({*use.writer, step});
      use.readers.push_back(step);
    }
  }

  void writes(Step step, RegisterRange range) {
    for (int number = range.first; number < range.first + range.count; ++number) {
      for (const Step reader : uses_[number].readers) note({reader, step, true});
      uses_[number] = {step, {}};
    }
  }

  void note(const Precedence& order) {
    for (auto known = found.rbegin(); known != found.rend() && known->second == order.second; ++known) {
      if (known->first == order.first) return;
    }
    if (order.first != order.second) found.push_back(order);
  }

  std::vector<Precedence> found;

 private:
  struct Use {
    std::optional<Step> writer;
    std::vector<Step> readers;
  };

  std::map<int, Use> uses_;
};

void walk_pack(RegisterWalk& walk, Step step, const Pack& pack) {
  if (pack.kind == Pack::Kind::Subtract) walk.note({{step.stream, step.entry - 1}, step});
  for (const RegisterRange source : pack.sources) walk.reads(step, source);
  walk.writes(step, pack.target);
  if (pack.kind != Pack::Kind::Swap) return;
  for (const RegisterRange source : pack.sources) walk.writes(step, source);
}

}  // namespace

std::vector<Precedence> operand_order(const Schedule& schedule, Side side) {
  const LoopShape& shape = schedule.shape;
  const OperandRegisters registers(shape);
  std::vector<Stream> families{Stream::LrA0, Stream::PackA0, Stream::Mfma, Stream::LrA1};
  families.insert(shape.packs_ahead ? families.end() : families.begin(), Stream::PackA1);
  RegisterWalk walk;
  for (const Stream family : families) {
    const Stream stream = family == Stream::Mfma ? family : of_side(family, side);
    for (Step step{stream}; step.entry < schedule.length_of(stream); ++step.entry) {
      if (stream == Stream::Mfma) {
        walk.reads(step, registers.factor(side, schedule.mfma_at(step.entry)));
      } else if (is_pack(stream)) {
        walk_pack(walk, step, registers.pack(side, number_in_tile(shape, step)));
      } else {
        walk.writes(step, registers.read_target(side, number_in_tile(shape, step)));
      }
    }
  }
  return std::move(walk.found);
}

}  // namespace cdnasim::schedule
