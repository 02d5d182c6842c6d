// The commands that take a GEMM's description in place of a kernel: grid and schedule.
#include <limits>

#include <fmt/core.h>

#include "sim/support/files.h"
#include "sim/support/text.h"
#include "sim/tools/inspect/tensile_launch.h"
#include "sim/tools/schedule/default_schedule.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "ui/cli/terminal.h"
#include "ui/options/tool_options.h"

namespace cdnasim::ui {
namespace {

constexpr std::int64_t kMostCandidates = 1'000'000;

struct GridArguments : CommonOptions {
  GridRequest grid;
  std::string gemm, tile, remap, map;
  bool search = false;
};

ExitStatus grid_action(GridArguments& options, Terminal& terminal) {
  if (options.gemm.empty() || options.tile.empty()) throw InputError("grid needs --gemm and --tile (see --help)");
  if (!options.remap.empty() && !options.map.empty()) throw InputError("give --remap or --map, not both");
  GridRequest& request = options.grid;
  request.gemm = parse_gemm_shape(options.gemm, "--gemm");
  request.tile = parse_gemm_shape(options.tile, "--tile");
  if (!options.remap.empty()) request.order.remap = parse_remap(options.remap);
  if (!options.map.empty()) request.order.remap = {.kind = Remap::Kind::Formula, .formula = options.map};
  request.threads = options.run.engine.threads;
  request.progress = options.run.engine.progress;
  const Machine machine = chosen_machine(options);
  const auto orders = options.search ? search_grid(machine, request) : std::vector{run_grid(machine, request)};
  terminal.print(report_of(machine, request, orders, options.report));
  return ExitStatus::Done;
}

struct ScheduleArguments : CommonOptions {
  std::vector<std::string> files;
  LoopRequest loop;
  ScheduleOptions schedule;
  std::string emit;
  bool optimize = false;
  bool default_schedule = false;
  std::int64_t seed = static_cast<std::int64_t>(OptimizeOptions{}.seed);
  std::int64_t candidates = OptimizeOptions{}.candidates;
};

OptimizeOptions search_options(const ScheduleArguments& options, Terminal& terminal) {
  const auto progress = [&](int timed, double best) {
    terminal.show_progress(fmt::format("{} of {} candidates timed; the best takes {} cycles", with_commas(timed),
                                       with_commas(options.candidates), rounded(best)));
    return true;
  };
  return {static_cast<std::uint64_t>(options.seed), static_cast<int>(options.candidates), progress};
}

/// Options that name one kernel choose one schedule of each file. Otherwise each branch has a row.
std::vector<ScheduleRow> schedule_rows(const ScheduleArguments& options, const ScheduleOptions& timing) {
  const bool folders =
      std::ranges::any_of(options.files, [](const std::string& file) { return std::filesystem::is_directory(file); });
  if (folders || options.loop.layout.empty()) return evaluate_branches(options.files, options.loop, timing);
  std::vector<ScheduleRow> rows;
  for (const std::string& file : options.files) {
    const Schedule schedule = read_schedule(file, options.loop);
    rows.push_back({file, {}, EvaluatedSchedule{schedule, evaluate_schedule(schedule, timing)}, {}});
  }
  return rows;
}

/// A launch file or code, as opposed to Python, which may be pasted into a file of any other name.
bool holds_kernel(const std::filesystem::path& path) {
  constexpr std::string_view kCode[] = {".toml", ".s",  ".S",     ".asm", ".amdgcn", ".hip",
                                        ".cpp",  ".ll", ".hsaco", ".co",  ".o",      ".so"};
  return std::ranges::count(kCode, path.extension().string()) > 0;
}

void refuse_to_overwrite(const ScheduleArguments& options, const std::filesystem::path& input) {
  if (std::error_code absent; std::filesystem::equivalent(options.emit, input, absent))
    throw InputError(options.emit, 0, "--emit would overwrite this input; give it another name");
}

ExitStatus main_loop_action(ScheduleArguments& options, Terminal& terminal) {
  if (options.files.size() > 1) throw InputError("give one kernel; cdnasim compare sets two side by side");
  const LoopRequest& loop = options.loop;
  const TileMapping& mapping = options.schedule.mapping;
  const bool shaped =
      !(loop.tile + loop.layout + loop.dtype + loop.wave_group + loop.vector_widths + loop.mfma).empty() ||
      loop.buffers > 0;
  const bool mapped =
      mapping.wgm != TileMapping{}.wgm || mapping.wgm_xcc != TileMapping{}.wgm_xcc || mapping.stagger > 0;
  if (shaped || mapped || options.default_schedule || options.schedule.latency > 0)
    throw InputError(
        "--tile, --buffers, --wgm, --default, --latency and the like are for a custom schedule, and this is a kernel");
  options.request.input = options.files.front();
  if (options.schedule.gemm) options.request = with_gemm_launch(options.request, *options.schedule.gemm);
  const Job job = prepare(options.request);
  refuse_to_overwrite(options, job.launch.code);
  const MainLoop given = time_main_loop(job, options.run.engine);
  std::optional<OptimizedLoop> found;
  if (options.optimize) found = optimize_loop(given, search_options(options, terminal), options.run.engine);
  if (!options.emit.empty()) write_file(options.emit, (found ? found->loop : given).job.program->listing);
  terminal.print(found ? report_of(given, *found, options.report) : report_of(given, options.report));
  return ExitStatus::Done;
}

ExitStatus schedule_action(ScheduleArguments& options, Terminal& terminal) {
  if (options.files.empty()) throw InputError("FILE is required (see --help)");
  for (const std::string& file : options.files) refuse_to_overwrite(options, file);
  if (std::ranges::any_of(options.files, [](const std::string& file) { return holds_kernel(file); }))
    return main_loop_action(options, terminal);
  ScheduleOptions timing = with_common_options(options.schedule, options);
  timing.baseline = !options.default_schedule;
  std::vector<ScheduleRow> rows = schedule_rows(options, timing);
  std::vector<std::string> errors;
  for (ScheduleRow& row : rows) {
    if (!row.evaluated) errors.push_back(row.error);
    if (!row.evaluated || !options.default_schedule) continue;
    const Schedule usual = default_schedule(row.evaluated->schedule.shape);
    row.evaluated = {usual, evaluate_schedule(usual, timing)};
  }
  if (errors.size() == rows.size()) throw InputError(joined(errors, "\n"));
  if (rows.size() > 1 && (options.optimize || !options.emit.empty()))
    throw InputError(
        "--optimize and --emit take one schedule: give one file, with --tile and --layout if it has several");

  std::optional<OptimizedSchedule> found;
  timing.baseline = false;
  if (options.optimize)
    found = optimize_schedule(rows[0].evaluated->schedule, timing, search_options(options, terminal));
  if (!options.emit.empty())
    write_file(options.emit,
               schedule_job(found ? found->schedule : rows[0].evaluated->schedule, timing).program->listing);
  std::string text = found ? report_of(*rows[0].evaluated, *found, options.report) : report_of(rows, options.report);
  if (options.default_schedule && rows.size() == 1 && !found && !options.report.json)
    text += "\n" + print_schedule(rows[0].evaluated->schedule);
  terminal.print(text);
  if (!errors.empty()) throw InputError(joined(errors, "\n"));
  const bool clean = std::ranges::all_of(rows, [](const ScheduleRow& row) { return row.evaluated->report.clean(); });
  return clean ? ExitStatus::Done : ExitStatus::Findings;
}

}  // namespace

void add_grid_command(Command& root) {
  Command command = root.add_command(
      "grid", "Show what the order of a GEMM's tiles does to the caches",
      "  cdnasim grid --gpu mi355x --gemm 4096x4096x8192 --tile 256x256x64 --remap contiguous --group 4\n"
      "  cdnasim grid --gemm 8192x8192x8192 --tile 256x256x64 --search\n"
      "  cdnasim grid --gemm 4096x4096x4096 --tile 256x256x64 --map '32*(id%8) + id/8'");
  GridArguments& options = set_action(command, grid_action);
  command.option("--gemm", "MxNxK", options.gemm, "The size of the product");
  command.option("--tile", "MxNxK", options.tile, "What one workgroup computes, and how much of K it loads in a step");
  command.option("--dtype", "TYPE", options.grid.dtype, "Of A and B: f32, f16, bf16 (the default), fp8, i8 or fp4");
  command.option("--remap", "REMAP", options.remap, "none (the default), contiguous or chunked:C");
  command.option("--map", "EXPR", options.map,
                 "A remap of your own: a C expression in id, workgroups, xcds, rows and columns");
  command.option("--group", options.grid.order.group, 1, 1 << 20, "Walk down bands of this many tile rows");
  command.flag("--stream-k", options.grid.order.stream_k, "Split the last rounds of tiles along K");
  command.flag("--search", options.search, "Rank orders by predicted time");
  command.flag("--full", options.grid.full, "Touch every row: no sampling");
  add_common_options(command, options);
}

void add_schedule_command(Command& root) {
  Command command =
      root.add_command("schedule", "Check, time and improve a hipBLASLt schedule or any kernel's main loop",
                       "  cdnasim schedule kernels/schedules/nt_merged.py\n"
                       "  cdnasim schedule loop.py --tile 256x96x64 --layout NT --dtype bf16 --buffers 3\n"
                       "  cdnasim schedule CustomSchedule/gfx950\n"
                       "  cdnasim schedule kernels/gemm.toml --optimize --emit faster.s");
  ScheduleArguments& options = set_action(command, schedule_action);
  command.option("FILE", "", options.files,
                 "Schedules in Python or a folder of them, with a row for each; or a launch file or code");
  add_schedule_options(command, options.loop, options.schedule);
  command.option("--emit", "FILE.s", options.emit, "Write the complete kernel; with --optimize, the new one");
  command.flag("--default", options.default_schedule,
               "Take TensileLite's default schedule for the same kernel instead");
  command.flag("--optimize", options.optimize, "Search for a faster schedule that is still clean");
  command.option("--seed", options.seed, 0, std::numeric_limits<std::int64_t>::max(), "Of the search");
  command.option("--candidates", options.candidates, 1, kMostCandidates,
                 fmt::format("How many schedules the search times; {} by default", options.candidates));
  command.flag("--all", options.report.all, "List every stall, or every instruction of a kernel's loop");
  add_launch_options(command, options);
  add_common_options(command, options);
}

}  // namespace cdnasim::ui
