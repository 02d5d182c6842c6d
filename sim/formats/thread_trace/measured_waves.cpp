#include "sim/formats/thread_trace/measured_waves.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/result/branches.h"
#include "sim/support/error.h"

namespace cdnasim::thread_trace {
namespace {

/// Records are stamped a slot early or late now and then; more than this is damage.
constexpr Cycle kJitter = 64;
constexpr Cycle kLongestPause = Cycle{1} << 31;
/// No interlock lasts longer, so a longer pause between instructions is a fetch.
constexpr Cycle kLongestInterlock = 24;
/// The decoder itself mislabels a record now and then.
constexpr std::size_t kRecordsPerMismatch = 100;

bool agrees(Category category, Unit unit) {
  if (category == Category::Internal) return true;
  const bool memory = category == Category::Vmem || category == Category::Flat;
  return (category == Category::Valu) == (unit == Unit::Valu || unit == Unit::Mfma) &&
         (category == Category::Lds) == (unit == Unit::Lds) && (!memory || unit == Unit::Vmem);
}

/// The likeliest reason for an instruction of this class to stall.
Cause stall_cause(const TimingClass& timing) {
  if (timing.kind == TimingKind::Barrier) return Cause::Barrier;
  if (timing.kind == TimingKind::Nop || timing.kind == TimingKind::Sleep) return Cause::Nop;
  if (timing.kind == TimingKind::End) return Cause::Drain;
  switch (timing.unit) {
    case Unit::Mfma: return Cause::MfmaBusy;
    case Unit::Valu: return Cause::ValuBusy;
    case Unit::Lds: return Cause::LdsQueue;
    case Unit::Vmem: return Cause::MemoryQueue;
    case Unit::Internal: return Cause::Fetch;
    default: return Cause::Arbitration;
  }
}

/// `length` runs to the next attempt. An internal instruction's record counts its own slot as stall; here it issues
/// in that slot, as does s_endpgm once the last store has completed.
Event event_of(const Record& record, InstructionIndex index, const TimingClass& timing, Cycle attempt, Cycle length) {
  const bool internal = timing.unit == Unit::Internal || timing.kind == TimingKind::End;
  const Cycle stall = std::clamp<Cycle>(internal ? record.duration - kIssueSlot : record.stall, 0, length);
  return {.attempt = attempt,
          .instruction = index,
          .stall = static_cast<std::uint32_t>(stall),
          .hold = static_cast<std::uint32_t>(length - stall),
          .cause = stall > 0 ? stall_cause(timing) : Cause::Issue};
}

/// The records that are instructions, up to the first that the decoder could not place.
std::vector<Record> placed_records(const std::filesystem::path& path, const WaveFile& file, const Listing& listing) {
  std::vector<Record> records;
  records.reserve(file.records.size());
  for (const Record& record : file.records) {
    if (record.category == Category::ContextSwitch) continue;
    if (const InstructionIndex index = listing.index_of(record.line); index != kNoInstruction) {
      // Some decoders give s_barrier two records, for the arrival and for the wait.
      const bool repeats = !records.empty() && records.back().line == record.line;
      if (repeats && listing.program().instructions[index].mnemonic == "s_barrier") {
        records.back().duration += record.duration;
      } else {
        records.push_back(record);
      }
      continue;
    }
    if (!file.stitched) break;
    throw InputError(path, 0,
                     fmt::format("the wave runs line {}, which is no instruction in code.json; are the files from "
                                 "different traces?",
                                 record.line));
  }
  return records;
}

CauseCycles causes_of(const Event& event, const TimingClass& timing, bool jumps) {
  CauseCycles causes{};
  const Cycle issuing = std::min<Cycle>(event.hold, kIssueSlot);
  const Cycle rest = event.hold - issuing;
  causes.of(event.cause) += event.stall;
  causes.of(timing.kind == TimingKind::Nop ? Cause::Nop : Cause::Issue) += issuing;
  const bool sends = timing.unit == Unit::Lds && timing.lds.dwords_sent > 0;
  const Cause pause = rest > kLongestInterlock || timing.unit == Unit::Branch ? Cause::Fetch : Cause::Interlock;
  causes.of(jumps ? Cause::Branch : sends ? Cause::Issue : pause) += rest;
  return causes;
}

void add_workgroups(Result& result) {
  auto& spans = result.workgroup_spans;
  for (const WaveTrace& wave : result.recording.waves) {
    if (spans.size() == wave.workgroup) spans.push_back({wave.workgroup, wave.xcd, wave.cu, wave.begin, wave.end});
    spans.back().end = std::max(spans.back().end, wave.end);
    result.cycles = std::max(result.cycles, wave.end);
  }
  std::vector<Cycle> lengths;
  lengths.reserve(spans.size());
  for (const WorkgroupSpan& span : spans) lengths.push_back(span.end - span.begin);
  std::ranges::sort(lengths);
  result.workgroups = spans.size();
  result.workgroup_cycles = {lengths.front(), lengths[lengths.size() / 2], lengths.back()};
}

void add_counters(Result& result, std::span<const TimingClass> classes) {
  // As in hardware, an MFMA also counts as VALU.
  constexpr std::array<std::pair<const char*, Unit>, 8> kCounted{{{"SQ_INSTS_VALU", Unit::Valu},
                                                                  {"SQ_INSTS_VALU", Unit::Mfma},
                                                                  {"SQ_INSTS_MFMA", Unit::Mfma},
                                                                  {"SQ_INSTS_SALU", Unit::Salu},
                                                                  {"SQ_INSTS_SMEM", Unit::Smem},
                                                                  {"SQ_INSTS_LDS", Unit::Lds},
                                                                  {"SQ_INSTS_VMEM", Unit::Vmem},
                                                                  {"SQ_INSTS_BRANCH", Unit::Branch}}};
  for (const auto& [name, unit] : kCounted) {
    std::int64_t& counter = result.counters[name];
    for (std::size_t i = 0; i < classes.size(); ++i) {
      if (classes[i].unit == unit) counter += result.instructions[i].executions;
    }
  }
  result.counters["SQ_WAVES"] = std::ssize(result.recording.waves);
}

}  // namespace

WaveTrace measured_wave(const std::filesystem::path& path, const WaveFile& file, const Listing& listing,
                        std::span<const TimingClass> classes) {
  const std::vector<Record> records = placed_records(path, file, listing);
  WaveTrace wave{.simd = file.simd, .slot = file.slot, .begin = file.begin};
  if (records.empty()) return wave;
  wave.events.reserve(records.size());
  std::vector<const Record*> mismatches;
  Cycle attempt = std::max(file.begin, records.front().attempt);
  for (const Record& record : records) {
    const Cycle next = &record == &records.back() ? attempt + record.duration : (&record + 1)->attempt;
    if (next < attempt - kJitter || next - attempt > kLongestPause) {
      throw InputError(path, 0, fmt::format("the time jumps from {} to {} after line {}", attempt, next, record.line));
    }
    const InstructionIndex index = listing.index_of(record.line);
    if (!agrees(record.category, classes[index].unit)) mismatches.push_back(&record);
    wave.events.push_back(event_of(record, index, classes[index], attempt, std::max<Cycle>(next - attempt, 0)));
    attempt = wave.events.back().end();
  }
  if (mismatches.size() * kRecordsPerMismatch > records.size()) {
    const Record& record = *mismatches.front();
    throw InputError(path, 0,
                     fmt::format("line {} ran as category {}, but code.json has `{}` there; are the files from "
                                 "different traces?",
                                 record.line, static_cast<int>(record.category),
                                 listing.program().instructions[listing.index_of(record.line)].text));
  }
  wave.end = attempt;
  wave.truncated = classes[wave.events.back().instruction].kind != TimingKind::End;
  return wave;
}

void add_totals(Result& result, std::span<const TimingClass> classes) {
  result.instructions.resize(classes.size());
  std::map<std::pair<InstructionIndex, InstructionIndex>, Cycle> waits;
  for (WaveTrace& wave : result.recording.waves) {
    wave.causes.of(Cause::Start) = wave.events.front().attempt - wave.begin;
    for (std::size_t i = 0; i < wave.events.size(); ++i) {
      const Event& event = wave.events[i];
      const bool jumps = classes[event.instruction].unit == Unit::Branch && takes_branch(*result.program, wave, i);
      const CauseCycles causes = causes_of(event, classes[event.instruction], jumps);
      InstructionStats& stats = result.instructions[event.instruction];
      ++stats.executions;
      stats.taken += jumps ? 1 : 0;
      stats.cycles += causes;
      wave.causes += causes;
      if (event.link != kNoLink) waits[{event.instruction, wave.events[event.link].instruction}] += event.stall;
    }
    result.wave_cycles += wave.causes;
    result.wave_instructions += std::ssize(wave.events);
    result.recording.truncated |= wave.truncated;
  }
  for (const auto& [edge, cycles] : waits) result.waits.push_back({edge.first, edge.second, cycles});
  add_workgroups(result);
  add_counters(result, classes);
}

}  // namespace cdnasim::thread_trace
