// Each target reads its input as a command would, and then uses what it read: a fault often lies in the use.
#include "tests/fuzz/targets.h"

#include <algorithm>
#include <filesystem>

#include <zstd.h>

#include "model/lds/lds_banks.h"
#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/formats/counters/profile.h"
#include "sim/formats/saved/perfetto.h"
#include "sim/formats/saved/saved_trace.h"
#include "sim/isa/register_use.h"
#include "sim/isa/timing_class.h"
#include "sim/launch/buffer_contents.h"
#include "sim/launch/npy.h"
#include "sim/launch/probe.h"
#include "sim/support/files.h"
#include "sim/support/text.h"
#include "sim/tools/banks/lds_pattern.h"
#include "sim/tools/check/check.h"
#include "sim/tools/compare/compare.h"
#include "sim/tools/inspect/inspect.h"
#include "sim/tools/replay/replay.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "sim/tools/schedule/schedule_report.h"
#include "sim/tools/study/study.h"
#include "tests/fuzz/seeds.h"

namespace cdnasim::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxInstructions = 300;
const EngineOptions kBrief{.threads = 1, .max_instructions = kMaxInstructions, .record = {.cus = {{}}}};

/// Setting up a whole GPU's caches would take most of each run.
const std::vector<std::string> kSmallGpu{"device.xcds=2", "device.cus_per_xcd=2", "l2.sets=4", "llc.sets=2"};

/// A folder with the files of one input.
class InputFiles {
 public:
  InputFiles(const std::string& name, std::string_view bytes) { write(name, bytes); }

  explicit InputFiles(std::string_view marked) {
    while (marked.starts_with(kFileMark) && contains(marked, "\n")) {
      const std::size_t start = marked.find('\n') + 1;
      const std::size_t end = std::min(marked.find(kFileMark, start), marked.size());
      write(std::string(marked.substr(kFileMark.size(), start - kFileMark.size() - 1)),
            marked.substr(start, end - start));
      marked.remove_prefix(end);
    }
    if (first_.empty()) throw InputError("no file");
  }

  const fs::path& folder() const { return folder_.path(); }
  const fs::path& first() const { return first_; }

 private:
  void write(const std::string& name, std::string_view bytes) {
    const auto plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '.'; };
    if (name.empty() || name[0] == '.' || !std::ranges::all_of(name, plain)) throw InputError("not a file's name");
    write_file(folder() / name, bytes);
    if (first_.empty()) first_ = folder() / name;
  }

  TemporaryFolder folder_;
  fs::path first_;
};

/// Two workgroups on a small GPU, with a buffer for each pointer and 64 for each number.
Job small_job(Program program) {
  static const std::shared_ptr<const Machine> machines[] = {
      std::make_shared<Machine>(load_machine("mi300x", kSmallGpu)),
      std::make_shared<Machine>(load_machine("mi355x", kSmallGpu))};
  Job job{.machine = machines[static_cast<int>(program.target)], .launch = {.grid = {2, 1, 1}, .block = {96, 1, 1}}};
  if (program.descriptor.max_workgroup_size < 96) job.launch.block[0] = 64;
  const LaunchArgument buffer{.buffer = {{.count = 1 << 16, .fill = BufferSpec::Fill::Random}}};
  for (const KernelArgument& argument : program.arguments) {
    if (argument.kind == "global_buffer") job.launch.arguments.push_back(buffer);
    if (argument.kind == "by_value") job.launch.arguments.push_back({.bits = 64});
  }
  if (program.descriptor.present && !program.has_metadata) job.launch.arguments.push_back(buffer);
  job.program = std::make_shared<const Program>(std::move(program));
  return job;
}

void run_and_check(const Job& job, bool values, bool check) {
  simulate(job, {.values = values, .save = false, .engine = kBrief});
  if (check) check_kernel(job, {.workgroups = 1, .advice = false, .max_instructions = kMaxInstructions});
}

void use_launch(const Launch& launch) {
  for (const LaunchArgument& argument : launch.arguments) {
    std::array<std::byte, 40> bytes{};
    if (argument.buffer) BufferContents(*argument.buffer).read(argument.buffer->bytes() / 2, bytes);
  }
  if (is_probe(launch)) read_probe(launch);
}

void use_machine(const Machine& machine) {
  static const Job sample = small_job(load_kernel("tests/fuzz/every_unit.s").program);
  Job job = sample;
  job.machine = std::make_shared<const Machine>(machine);
  run_and_check(job, false, false);
}

void use_toml(std::string_view input) {
  const InputFiles files(input);
  const std::string kind = files.first().stem();
  if (kind == "launch") {
    use_launch(read_launch(files.first()));
  } else if (kind == "machine") {
    use_machine(load_machine(files.first()));
  } else if (kind == "study") {
    read_study(files.first());
  } else {
    const std::string text = read_text(files.first(), kMiB);
    use_launch({.arguments = {parse_argument(trim(text), 0)}});
  }
}

/// An opcode, an address and the active lanes, a line each.
void use_formulas(std::string_view input) {
  static const Machine machine = load_machine("mi355x");
  std::vector<std::string_view> lines = split(input, '\n');
  lines.resize(3);
  lds_pattern(machine, {std::string(lines[0]), std::string(lines[1]), std::string(lines[2])});
}

/// Takes the options from a comment, as the shipped schedules have them.
void use_schedule(std::string_view input) {
  const auto option = [&](const std::string& name) {
    const std::size_t at = input.find("--" + name + " ");
    const std::string_view rest = at == std::string_view::npos ? "" : input.substr(at + name.size() + 3);
    return std::string(rest.substr(0, rest.find_first_of(" \n")));
  };
  const Schedule schedule = parse_schedule(
      input, "s.py", {option("tile"), option("layout"), option("dtype"), parse_integer(option("buffers")).value_or(0)});
  print_schedule(schedule);
  // Timing takes a thousand times as long as reading.
  if (input.size() % 64 == 0) evaluate_schedule(schedule, {.settings = kSmallGpu, .threads = 1});
}

/// Lines as LLVM prints them, assembly, or a Triton cache folder.
void use_instructions(std::string_view input) {
  const InputFiles files(input);
  if (files.first().filename() != "printed") {
    const fs::path code = files.first().extension() == ".amdgcn" ? files.folder() : files.first();
    return run_and_check(small_job(load_kernel(code).program), false, true);
  }
  const std::string text = read_text(files.first(), kMiB);
  for (const std::string_view line : split(trim(text), '\n')) {
    const Instruction instruction = parse_instruction(line);
    timing_class(instruction, Target::Gfx950);
    register_use(instruction);
  }
}

void use_binary(std::string_view input) {
  const InputFiles files("k.hsaco", input);
  if (input.size() % 4 == 1) return Inspector({}).inspect(files.first(), [](const InspectedKernel&) {});
  run_and_check(small_job(load_kernel(files.first()).program), false, false);
}

void use_npy(std::string_view input) {
  const InputFiles files("a.npy", input);
  for (const ElementType type : {ElementType::U8, ElementType::Bf16, ElementType::F32}) {
    try {
      read_npy(files.first(), type);
      return;
    } catch (const InputError&) {
      continue;
    }
  }
  read_npy(files.first(), ElementType::I64);
}

void use_replay(const fs::path& trace, bool recorded) {
  const MemoryTiming memory = recorded ? MemoryTiming::Recorded : MemoryTiming::Model;
  const Replay replayed = replay({.trace = trace, .memory = memory}, {.threads = 1});
  compare(replayed.measured, replayed.predicted);
}

void use_profiler_files(std::string_view input) {
  const InputFiles files(input);
  if (files.first().filename() == "measurement.json") {
    read_measurement(files.first());
  } else if (files.first().extension() == ".json") {
    use_replay(files.folder(), input.size() % 2 == 0);
  } else {
    read_counter_profile(files.folder(), [](const DispatchIdentity&) { return true; });
  }
}

void use_rocpd(std::string_view input) {
  const InputFiles files("a_results.db", input);
  read_counter_profile(files.first(), [](const DispatchIdentity&) { return true; });
}

/// A checksum guards the fields, so an input without the first line stands for the fields themselves: keyed ones if it
/// starts with the first key, and otherwise those of version 1.
void use_saved_trace(std::string_view input) {
  std::string file(input);
  if (!input.starts_with("cdnasim")) {
    file.resize(ZSTD_compressBound(input.size()));
    file.resize(ZSTD_compress(file.data(), file.size(), input.data(), input.size(), 1));
    file.insert(0, input.starts_with("\x08name") ? "cdnasim trace 2\n" : "cdnasim trace 1\n");
  }
  const InputFiles files("t.cdnatrace", file);
  const Result result = load_trace(files.first());
  export_perfetto(files.folder() / "t.json", result);
  compare(result, result);
  use_replay(files.first(), result.cycles % 2 == 0);
}

/// A byte of choices, and then machine code.
void use_machine_code(std::string_view input) {
  if (input.empty()) throw InputError("no code");
  const auto chosen = [&](int bit) { return (input[0] >> bit & 1) != 0; };
  run_and_check(small_job(kernel_around(input.substr(1), chosen(0))), chosen(1), chosen(2));
}

constexpr FuzzTarget kTargets[] = {
    {"launch", use_toml, launch_seeds},
    {"formula", use_formulas, formula_seeds},
    {"schedule", use_schedule, schedule_seeds},
    {"instruction", use_instructions, instruction_seeds},
    {"bundle", use_binary, bundle_seeds},
    {"npy", use_npy, npy_seeds},
    {"profiler", use_profiler_files, profiler_seeds},
    {"rocpd", use_rocpd, rocpd_seeds},
    {"saved_trace", use_saved_trace, saved_trace_seeds},
    {"executor", use_machine_code, executor_seeds},
};

}  // namespace

std::span<const FuzzTarget> targets() { return kTargets; }

bool accepts(const FuzzTarget& target, std::string_view input) {
  try {
    target.use(input);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const KernelFault&) {
    return false;
  }
}

}  // namespace cdnasim::fuzz
