#include "sim/formats/thread_trace/thread_trace.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "sim/formats/counters/devices.h"
#include "sim/formats/thread_trace/measured_waves.h"
#include "sim/formats/thread_trace/workgroups.h"
#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;
using namespace thread_trace;

constexpr std::size_t kMaxInstructions = 100'000'000;
constexpr std::size_t kMaxSourceBytes = 16 * kMiB;
constexpr int kXcdsUsed = 4;  ///< Every product has as many.
constexpr int kMaxCus = 64;

struct WaveName {
  int shader_engine = 0, simd = 0, slot = 0;
};

/// Takes apart se0_sm1_sl2_wv3.json.
std::optional<WaveName> parse_wave_name(std::string_view name) {
  constexpr std::array<std::string_view, 4> kPrefixes{"se", "sm", "sl", "wv"};
  if (!name.ends_with(".json")) return {};
  const auto parts = split(name.substr(0, name.size() - 5), '_');
  if (parts.size() != kPrefixes.size()) return {};
  std::array<int, 4> numbers{};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto number = parts[i].starts_with(kPrefixes[i]) ? parse_integer(parts[i].substr(2)) : std::nullopt;
    if (!number) return {};
    numbers[i] = static_cast<int>(*number);
  }
  return WaveName{numbers[0], numbers[1], numbers[2]};
}

std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) names.insert(entry.path().filename());
  return names;
}

class FolderReader {
 public:
  explicit FolderReader(const fs::path& folder) : folder_(folder), names_(names_in(folder)) {}

  ThreadTrace read(std::optional<Target> target) {
    require_listing();
    Listing listing(read_code(folder_ / "code.json"));
    Program& program = listing.program();
    program.file = folder_;
    const DeviceDescription device = device_beside();
    const std::optional<Target> named = target_named(device.target);
    const bool is_named = named && listing.first_lacked_by(*named) == nullptr && target.value_or(*named) == *named;
    program.target = is_named ? *named : choose_target(listing, target);
    const std::vector<TimingClass> classes = classify(program);
    read_waves(listing, classes);
    listing.set_entry(waves_.front().trace.events.front().instruction);
    add_sources(program);

    ThreadTrace trace = arrange();
    if (is_named) trace.gpu = product_like(device, *named);
    if (is_named) notes_.push_back(fmt::format("The agent file beside the trace says that it is from {}.", trace.gpu));
    Result& result = trace.measured;
    result.program = std::make_shared<const Program>(std::move(program));
    trace.durations = infer_memory_durations(result.recording.waves, classes);
    add_totals(result, classes);
    result.clock_mhz = optional_file("realtime.json", read_clock_mhz);
    if (result.clock_mhz > 0) result.time_us = static_cast<double>(result.cycles) / result.clock_mhz;
    result.assumptions = std::move(notes_);
    return trace;
  }

 private:
  struct Wave {
    std::string file;
    std::pair<int, int> cu;  ///< The shader engine, and the CU within it.
    WaveTrace trace;
  };

  void require_listing() const {
    if (names_.contains("code.json")) return;
    if (!fs::is_directory(folder_)) throw InputError(folder_, 0, "no such folder");
    if (names_.empty()) throw InputError(folder_, 0, "the folder is empty; a thread trace has code.json and waves");
    const auto inner = std::ranges::find_if(names_, [&](const auto& name) { return is_thread_trace(folder_ / name); });
    throw InputError(folder_ / "code.json", 0,
                     inner == names_.end()
                         ? "no such file; a thread trace is a ui_output_agent_*_dispatch_* folder of rocprofv3 --att"
                         : fmt::format("no such file; did you mean the folder {}?", (folder_ / *inner).string()));
  }

  /// What `parse` finds in a file that a replay can do without. Damage becomes a note.
  template <class Value>
  Value optional_file(const std::string& name, Value (*parse)(const fs::path&)) {
    try {
      return names_.contains(name) ? parse(folder_ / name) : Value{};
    } catch (const InputError& error) {
      notes_.push_back(fmt::format("An optional file was ignored. {}", error.what()));
      return {};
    }
  }

  /// rocprofv3 writes the agent file next to the trace's folder. A copy may have it inside.
  DeviceDescription device_beside() {
    for (const fs::path& folder : {folder_, folder_ / ".."}) {
      std::optional<DeviceDescription> found;
      for (const std::string& name : names_in(folder)) {
        if (!lower_case(name).ends_with("agent_info.csv")) continue;
        try {
          const DeviceDescription device = read_agent(folder / name, "");
          if (found && (found->target != device.target || found->cus != device.cus || found->name != device.name)) {
            notes_.emplace_back("The agent files beside the trace name different GPUs, and are ignored.");
            return {};
          }
          found = device;
        } catch (const InputError& error) {
          notes_.push_back(fmt::format("An optional file was ignored. {}", error.what()));
        }
      }
      if (found) return *found;
    }
    return {};
  }

  Target choose_target(const Listing& listing, std::optional<Target> given) {
    const Target tried = given.value_or(kDefaultTarget);
    const Instruction* lacked = listing.first_lacked_by(tried);
    Target target = tried;
    for (const Target other : all_targets()) {
      if (listing.first_lacked_by(target) != nullptr) target = other;
    }
    if (given && lacked != nullptr) {
      throw InputError(
          folder_ / "code.json", 0,
          fmt::format("line {} is {}, which {} lacks; the trace is from a {} such as --gpu {}", lacked->line,
                      lacked->mnemonic, name_of(tried), name_of(target), traits_of(target).product));
    }
    if (given) return *given;
    const std::string reason = lacked != nullptr ? lacked->mnemonic + " implies" : "its instructions suit";
    notes_.push_back(fmt::format("The trace does not name its GPU; {} {} (--gpu).", reason, name_of(target)));
    return target;
  }

  std::vector<TimingClass> classify(const Program& program) const {
    std::vector<TimingClass> classes;
    for (const Instruction& instruction : program.instructions) {
      try {
        classes.push_back(timing_class(instruction, program.target));
      } catch (const InputError& error) {
        throw InputError(folder_ / "code.json", 0, fmt::format("line {}: {}", instruction.line, error.what()));
      }
    }
    return classes;
  }

  /// Every wave file, which must be just those that filenames.json lists if it is there.
  std::vector<std::string> wave_names() const {
    std::vector<std::string> found;
    std::ranges::copy_if(names_, std::back_inserter(found),
                         [](auto& name) { return parse_wave_name(name).has_value(); });
    if (!names_.contains("filenames.json")) return found;
    const std::vector<std::string> entries = read_filenames(folder_ / "filenames.json");
    const std::set<std::string> listed(entries.begin(), entries.end());
    for (const std::string& name : listed) {
      if (!names_.contains(name))
        throw InputError(folder_ / name, 0, "filenames.json lists this wave, but it is missing");
    }
    for (const std::string& name : found) {
      if (!listed.contains(name)) {
        throw InputError(folder_ / name, 0, "filenames.json does not list this wave; is it from another trace?");
      }
    }
    return found;
  }

  void read_waves(const Listing& listing, std::span<const TimingClass> classes) {
    std::size_t instructions = 0;
    int incomplete = 0;
    for (const std::string& name : wave_names()) {
      const fs::path path = folder_ / name;
      const WaveName named = *parse_wave_name(name);
      const WaveFile file = read_wave(path);
      if (file.simd != named.simd || file.slot != named.slot) {
        throw InputError(
            path, 0,
            fmt::format("holds the wave of SIMD {}, slot {}, not the one that its name says", file.simd, file.slot));
      }
      instructions += file.records.size();
      if (instructions > kMaxInstructions) {
        throw InputError(folder_, 0, fmt::format("over the limit of {} instructions", with_commas(kMaxInstructions)));
      }
      WaveTrace trace = measured_wave(path, file, listing, classes);
      if (trace.truncated || trace.events.empty()) ++incomplete;
      if (!trace.events.empty()) waves_.push_back({name, {named.shader_engine, file.cu}, std::move(trace)});
    }
    if (waves_.empty()) throw InputError(folder_, 0, "no wave file (se*_sm*_sl*_wv*.json) holds an instruction");
    if (incomplete > 0) notes_.push_back(fmt::format("The recording of {} waves stops before their end.", incomplete));
  }

  void add_sources(Program& program) {
    const auto copies = optional_file("snapshots.json", read_snapshots);
    for (SourceFile& source : program.source_files) {
      const auto copy = copies.find(source.path);
      if (copy == copies.end() || !names_.contains(copy->second)) continue;
      source.text =
          optional_file<std::string>(copy->second, [](auto& path) { return read_text(path, kMaxSourceBytes); });
    }
  }

  /// Finds the size of a workgroup and of the launch.
  void read_starts(ThreadTrace& trace) {
    std::vector<WaveStart> traced;
    traced.reserve(waves_.size());
    for (const auto& [file, cu, wave] : waves_)
      traced.push_back({cu.first, wave.begin, cu.second, wave.simd, wave.slot});
    StartsEverywhere occupancy = optional_file("occupancy.json", read_occupancy);
    keep_kernel_of(traced.front(), occupancy.starts);
    if (occupancy.starts.size() >= traced.size())
      trace.waves_per_shader_engine = static_cast<double>(occupancy.starts.size()) / occupancy.shader_engines;
    const int waves = trace.measured.resources.waves = waves_per_workgroup(traced, occupancy.starts);
    notes_.push_back(fmt::format("Waves start {0} at a time, so a workgroup is taken to have {0}.", waves));
  }

  /// Gives each traced CU a place in the device and its own time origin, and groups its waves.
  ThreadTrace arrange() {
    ThreadTrace trace;
    Result& result = trace.measured;
    read_starts(trace);
    std::ranges::sort(waves_, {}, [](const Wave& wave) { return std::tie(wave.cu, wave.trace.begin, wave.file); });
    Cycle origin = 0;
    for (int traced = -1, i = 0; i < std::ssize(waves_); ++i) {
      WaveTrace& wave = waves_[i].trace;
      if (i == 0 || waves_[i].cu != waves_[i - 1].cu) {
        if (++traced == kMaxCus) throw InputError(folder_, 0, fmt::format("over the limit of {} traced CUs", kMaxCus));
        origin = wave.begin;
      }
      wave.xcd = traced % kXcdsUsed;
      wave.cu = traced / kXcdsUsed * 2;  // Neighbours would share their scalar and instruction caches.
      wave.begin -= origin;
      wave.end -= origin;
      for (Event& event : wave.events) event.attempt -= origin;
      result.xcds = std::max(result.xcds, wave.xcd + 1);
      result.cus_per_xcd = wave.cu + 1;
    }
    std::ranges::sort(waves_, {}, [](const Wave& wave) {
      return std::tie(wave.trace.xcd, wave.trace.cu, wave.trace.begin, wave.file);
    });
    auto& waves = result.recording.waves;
    for (Wave& wave : waves_) {
      trace.files.push_back(wave.file);
      waves.push_back(std::move(wave.trace));
    }
    std::uint64_t next_workgroup = 0;
    for (auto first = waves.begin(); first != waves.end();) {
      const auto last =
          std::find_if(first, waves.end(), [&](auto& w) { return w.xcd != first->xcd || w.cu != first->cu; });
      number_workgroups({first, last}, result.resources.waves, next_workgroup);
      first = last;
    }
    return trace;
  }

  fs::path folder_;
  std::set<std::string> names_;
  std::vector<Wave> waves_;
  std::vector<std::string> notes_;
};

}  // namespace

bool is_thread_trace(const fs::path& path) {
  return std::ranges::any_of(names_in(path), [](const std::string& name) {
    return name == "code.json" || name == "filenames.json" || name == "occupancy.json" || parse_wave_name(name);
  });
}

ThreadTrace read_thread_trace(const fs::path& folder, std::optional<Target> target) {
  return FolderReader(folder).read(target);
}

}  // namespace cdnasim
