#include "sim/formats/saved/perfetto.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/support/files.h"

namespace cdnasim {
namespace {

constexpr int kIdsPerLevel = 100;

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// The format counts in microseconds.
std::string microseconds(Cycle cycles) { return fmt::format("{}.{:03}", cycles / 1000, cycles % 1000); }

/// Instructions attempted from this cycle on are left out.
Cycle cutoff(const Recording& recording) {
  std::vector<Cycle> attempts;
  for (const WaveTrace& wave : recording.waves) {
    for (const Event& event : wave.events) attempts.push_back(event.attempt);
  }
  if (attempts.size() <= kMaxPerfettoInstructions) return kNever;
  std::ranges::nth_element(attempts, attempts.begin() + kMaxPerfettoInstructions);
  return attempts[kMaxPerfettoInstructions];
}

class EventWriter {
 public:
  explicit EventWriter(const Program& program) {
    for (InstructionIndex index = 0; const Instruction& instruction : program.instructions) {
      labels_.push_back(fmt::format(R"("name":{},"args":{{"line":{},"text":{},"source":{}}})",
                                    json_string(instruction.mnemonic), instruction.line, json_string(instruction.text),
                                    json_string(program.source_of(index++))));
    }
  }

  void add_wave(const WaveTrace& wave, Cycle until) {
    const int process = wave.xcd * kIdsPerLevel + wave.cu + 1;
    const int thread = (process * kSimdsPerCu + wave.simd) * kIdsPerLevel + wave.slot;
    track_ = fmt::format(R"("pid":{},"tid":{})", process, thread);
    if (named_.insert(thread).second) {
      name_track("process_name", fmt::format("XCD {} CU {}", wave.xcd, wave.cu));
      name_track("thread_name", fmt::format("SIMD {} slot {}", wave.simd, wave.slot));
    }
    slice(fmt::format(R"("name":"workgroup {} wave {}")", wave.workgroup, wave.wave), "wave", wave.begin, wave.end);
    for (const Event& event : wave.events) {
      if (event.attempt >= until) break;
      slice(labels_[event.instruction], "instruction", event.attempt, event.end());
      if (event.stall > 0)
        slice(fmt::format(R"("name":"{}")", name_of(event.cause)), "stall", event.attempt, event.issue());
    }
  }

  std::string finish() { return std::move(text_) + "\n]}\n"; }

 private:
  void add(const std::string& members) {
    text_ += fmt::format("{}\n{{{},{}}}", text_.ends_with('[') ? "" : ",", track_, members);
  }

  void name_track(std::string_view kind, const std::string& name) {
    add(fmt::format(R"("ph":"M","name":"{}","args":{{"name":"{}"}})", kind, name));
  }

  void slice(const std::string& label, std::string_view category, Cycle begin, Cycle end) {
    add(fmt::format(R"("ph":"X","cat":"{}","ts":{},"dur":{},{})", category, microseconds(begin),
                    microseconds(end - begin), label));
  }

  std::vector<std::string> labels_;  ///< For each instruction.
  std::set<int> named_;
  std::string track_;
  std::string text_ = R"({"displayTimeUnit":"ns","traceEvents":[)";
};

}  // namespace

bool export_perfetto(const std::filesystem::path& path, const Result& result) {
  const Cycle until = cutoff(result.recording);
  EventWriter writer(*result.program);
  for (const WaveTrace& wave : result.recording.waves) {
    if (wave.begin < until) writer.add_wave(wave, until);
  }
  write_file(path, writer.finish());
  return until == kNever;
}

}  // namespace cdnasim
