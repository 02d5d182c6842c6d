// Gives each pair of an instruction and a buffer the number under which the caches count its requests.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "model/memory/vector_memory.h"
#include "sim/engine/issue_rules.h"
#include "sim/engine/line_set.h"
#include "sim/isa/wave_source.h"
#include "sim/result/traffic.h"

namespace cdnasim {

/// One for each XCD.
class TrafficLog {
 public:
  struct Pair {
    InstructionIndex instruction = 0;
    int buffer = kNoBuffer;  ///< In Dispatch::buffers.
    std::int64_t lines = 0, halves = 0;
  };

  /// Keeps references to both.
  TrafficLog(const std::vector<BufferRange>& buffers, const std::vector<TimedOp>& ops);

  /// Counts an access, and returns the requester of each of its lines. They last until the next call.
  const VectorMemory::Requesters& add(InstructionIndex instruction, std::span<const LineTouch> lines) {
    for (std::size_t done = 0; done < lines.size();) {
      Place& place = places_[instruction];
      if (static_cast<std::uint64_t>(lines[done].line()) - place.first_line >= place.lines) [[unlikely]]
        place = place_of(instruction, lines[done]);
      done = place.read != nullptr ? add_while_inside<true>(place, lines, done)
                                   : add_while_inside<false>(place, lines, done);
    }
    return requesters_;
  }

  /// By requester. The first stands for those that no number was left for.
  const std::vector<Pair>& pairs() const { return pairs_; }

  /// What loads and atomics touched, by buffer.
  const std::map<int, LineSet>& read_lines() const { return read_lines_; }

 private:
  /// The buffer that an instruction reached last, or the gap between two.
  struct Place {
    std::uint64_t first_line = 0, lines = 0;
    LineSet* read = nullptr;
    Requester requester{};
  };

  /// By value, so that it stays in registers.
  template <bool kReads>
  std::size_t add_while_inside(Place place, std::span<const LineTouch> lines, std::size_t first) {
    std::size_t index = first;
    std::int64_t halves = 0;
    LineSet::Cursor read(place.read);
    for (; index < lines.size(); ++index) {
      const std::uint64_t offset = static_cast<std::uint64_t>(lines[index].line()) - place.first_line;
      if (offset >= place.lines) break;
      if (kReads) read.add(offset);
      requesters_[index] = place.requester;
      halves += lines[index].half_count();
    }
    Pair& pair = pairs_[static_cast<std::size_t>(place.requester)];
    pair.lines += static_cast<std::int64_t>(index - first);
    pair.halves += halves;
    return index;
  }

  Place place_of(InstructionIndex instruction, LineTouch touch);

  const std::vector<BufferRange>* buffers_;
  const std::vector<TimedOp>* ops_;
  std::vector<Place> places_;  ///< By instruction.
  std::vector<Pair> pairs_{Pair{}};
  std::map<std::pair<InstructionIndex, int>, Requester> numbers_;
  std::map<int, LineSet> read_lines_;
  VectorMemory::Requesters requesters_{};
};

}  // namespace cdnasim
