// Runs a file's schedule functions as TensileLite would, for one kernel or for all that they have a branch for.
#include <algorithm>

#include <fmt/format.h>

#include "sim/support/error.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"
#include "sim/tools/schedule/generate/schedule_comments.h"
#include "sim/tools/schedule/generate/schedule_sources.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "sim/tools/schedule/generate/schedule_values.h"

namespace cdnasim {
namespace {

using python::Call;
using python::Error;
using python::LogicalLine;
using python::Value;

constexpr std::size_t kMaxFunctionsTried = 4;
constexpr std::size_t kMostFunctions = 256;
constexpr std::string_view kOtherCode[] = {"def", "class", "if", "elif", "else"};
constexpr const char* kNoSchedule = "no schedule found: expected optSchedule = {...}";

/// Flags that the expanded kernel follows, or whose effect shows in the lists.
constexpr std::string_view kKnownFlags[] = {"SwapGlobalReadOrder",  "UsePLRPack",       "UseMFMAF32XEmulation",
                                            "UseDot2F32XEmulation", "MfmaInitCVgprs",   "UseDirect32XEmulation",
                                            "Use64bShadowLimit",    "UseF32XEmulation", "ForceUnrollSubIter"};

LoopRequest completed(const LoopRequest& request, const LoopRequest& defaults) {
  const auto either = [&](std::string LoopRequest::* field) {
    return (request.*field).empty() ? defaults.*field : request.*field;
  };
  return {either(&LoopRequest::tile),       either(&LoopRequest::layout),
          either(&LoopRequest::dtype),      request.buffers != 0 ? request.buffers : defaults.buffers,
          either(&LoopRequest::wave_group), either(&LoopRequest::vector_widths),
          either(&LoopRequest::mfma)};
}

/// Reads a line such as "# cdnasim schedule --tile 256x96x64 --layout NT".
LoopRequest options_in(std::string_view text) {
  const std::size_t start = text.find(kOptionsComment);
  if (start == std::string_view::npos) return {};
  const auto words = split(trim(text.substr(start, text.find('\n', start) - start)), ' ');
  const auto value = [&](std::string_view option) {
    const auto word = std::ranges::find(words, option);
    return words.end() - word > 1 ? std::string(word[1]) : "";
  };
  return {
      value("--tile"),       value("--layout"),        value("--dtype"), parse_integer(value("--buffers")).value_or(0),
      value("--wave-group"), value("--vector-widths"), value("--mfma")};
}

std::string type_predicate_of(std::string_view dtype) {
  const std::string name = lower_case(trim(dtype));
  return name == "tf32" ? "isTF32" : name.ends_with('8') ? "is8bit" : "is16bit";
}

bool has_tile(const ScheduleSource& source, const LoopRequest& request) {
  return request.tile.empty() || source.kernel.tile.empty() ||
         source.kernel.tile == parse_gemm_shape(request.tile, "--tile").text();
}

bool has_type(const ScheduleSource& source, const LoopRequest& request) {
  return request.dtype.empty() || source.type.empty() || source.type == type_predicate_of(request.dtype);
}

Value kernel_of(python::Heap& heap, const LoopShape& shape, int vector_width) {
  Value kernel = heap.make(Value::Kind::Dict, {}, 0);
  const auto set = [&](const std::string& key, int number) { kernel.set(Value::string(key), Value::integer(number)); };
  set("DepthU", shape.depth());
  set("DtlPlusLdsBuf", shape.buffers == 3 ? 1 : 0);
  set("SwapGlobalReadOrder", 0);
  set("ForceUnrollSubIter", shape.steps() == 1 ? 1 : 0);
  for (const Side side : kSides) {
    set(fmt::format("MacroTile{}", side), shape.extent(side));
    set(fmt::format("MIWaveTile{}", side_letter(side)), shape.tiles(side));
    set(fmt::format("VectorWidth{}", side_letter(side)), vector_width);
    set(fmt::format("GlobalReadVectorWidth{}", side_letter(side)), shape.load_bytes[side] / shape.element_bytes());
  }
  return kernel;
}

/// The arguments of the ScheduleInfo that a run built, or else its variables. Empty if it declined.
python::Variables fields_of(const std::optional<Value>& returned, const python::Variables& variables) {
  python::Values results = returned ? python::Values{*returned} : python::Values{};
  if (returned && returned->kind == Value::Kind::List) results = *returned->items;
  if (results.size() == 2 && !results[0].truth()) return {};
  for (const auto& [name, value] : variables) results.push_back(value);
  const auto info = std::ranges::find_if(results, [](const Value& value) { return value.is_object("ScheduleInfo"); });
  if (info == results.end()) return variables;
  python::Variables fields;
  for (std::size_t i = 0; i < info->items->size(); i += 2) fields[(*info->items)[i].text] = (*info->items)[i + 1];
  return fields;
}

/// Each function throws python::Error or InputError.
class ScheduleFile {
 public:
  ScheduleFile(std::string_view text, const std::string& file)
      : file_(file),
        text_(std::make_shared<const std::string>(text)),
        lines_(python::split_lines(text)),
        imported_(imported_lines(lines_, file)),
        sources_(sources_in(lines_)),
        callable_(sources_in(imported_)) {
    callable_.insert(callable_.end(), sources_.begin(), sources_.end());
  }

  const std::vector<ScheduleSource>& sources() const { return sources_; }

  /// The different schedules that `source` has for the request's layout, the usual one first; at most `most`.
  std::vector<Schedule> branches(const ScheduleSource& source, const LoopRequest& request, std::size_t most) const {
    if (!source.unsupported.empty())
      throw Error{source.body.front().number(), source.unsupported + " is not supported"};
    const LoopShape shape = make_loop_shape(completed(request, source.kernel));
    const int usual = shape.layout == "NT" ? 0 : 1;
    std::vector<BranchKey> keys{
        {shape.layout, 1, usual}, {shape.layout, 0, usual}, {shape.layout, 1, 1 - usual}, {shape.layout, 0, 1 - usual}};
    rank_by(keys, [&](const BranchKey& key) { return source.flags.contains(key); });
    std::vector<Schedule> found;
    for (const BranchKey& key : keys) {
      for (const int vector_width : {1, 2, 4, 8}) {
        std::optional<Schedule> schedule = run(source, shape, key, vector_width);
        const auto is_same = [&](const Schedule& known) {
          return std::ranges::equal(known.streams, schedule->streams, {}, &StreamPlan::lists, &StreamPlan::lists);
        };
        if (schedule && std::ranges::none_of(found, is_same)) found.push_back(std::move(*schedule));
        if (found.size() == most) return found;
        if (schedule && !source.registered) break;
      }
    }
    return found;
  }

 private:
  std::optional<Schedule> run(const ScheduleSource& source, LoopShape shape, const BranchKey& key, int width) const {
    Value kernel;
    std::vector<std::string> unknown;
    const auto require_flags = [&](const ScheduleSource& function) {
      auto flags = function.flags.find(key);
      // A call may pass another useLDSTr or TLDS than its own.
      if (flags == function.flags.end() && &function != &source)
        flags = std::ranges::find(function.flags, key.layout, [](const auto& entry) { return entry.first.layout; });
      if (flags == function.flags.end()) return;
      for (const auto& [name, value] : flags->second) {
        kernel.set(Value::string(name), Value::integer(value));
        if (std::ranges::count(kKnownFlags, name) + std::ranges::count(unknown, name) == 0) unknown.push_back(name);
      }
    };
    python::Interpreter python([&](const Call& call) -> std::optional<Value> {
      // A schedule that is derived from another needs that one's flags too.
      const auto called = std::ranges::find(callable_, call.name, &ScheduleSource::function);
      if (called != callable_.end()) require_flags(*called);
      const bool asks_layout = call.name.size() == 4 && call.name.starts_with("is");
      if (!asks_layout && std::ranges::count(kTypePredicates, call.name) == 0) return std::nullopt;
      return Value::integer(call.name == "is" + shape.layout || call.name == type_predicate_of(shape.dtype) ? 1 : 0);
    });
    kernel = kernel_of(python.heap, shape, width);
    require_flags(source);
    python.variables = {{"kernel", kernel},
                        {"useLDSTr", Value::integer(key.transposed_reads)},
                        {"TLDS", Value::integer(key.transpose_lds)}};
    python.define_functions(imported_);
    python.define_functions(lines_);
    const std::optional<Value> returned = python.run(source.body);
    const python::Variables fields = fields_of(returned, python.variables);
    if (!fields.contains("optSchedule") || !fields.at("optSchedule").truth()) return std::nullopt;
    const Value* swapped = kernel.find("SwapGlobalReadOrder");
    shape.swap_global_reads = swapped != nullptr && swapped->truth();
    Schedule schedule = schedule_from(fields, shape);
    schedule.file = file_;
    schedule.text = text_;
    schedule.unknown_flags = std::move(unknown);
    return schedule;
  }

  std::string file_;
  std::shared_ptr<const std::string> text_;
  std::vector<LogicalLine> lines_, imported_;
  std::vector<ScheduleSource> sources_, callable_;
};

std::vector<ScheduleSource> sources_for(std::vector<ScheduleSource> sources, const LoopRequest& request) {
  if (sources.empty()) throw Error{0, kNoSchedule};
  if (request.tile.empty() && sources.size() > 1) throw Error{0, "there are several schedules: give --tile MxNxK"};
  const auto keep = [&](const auto& fits, const std::string& cause) {
    const int line = sources.size() == 1 ? sources[0].body.front().number() : 0;
    std::erase_if(sources, [&](const ScheduleSource& source) { return !fits(source, request); });
    if (sources.empty()) throw Error{line, cause};
  };
  keep(has_tile, "no schedule is for tile " + request.tile);
  keep(has_type, "no schedule is for type " + request.dtype);
  rank_by(sources, [&](const ScheduleSource& source) {
    return std::tuple(source.unsupported.empty(), source.kernel.dtype.empty(),
                      request.mfma.empty() || source.kernel.mfma == request.mfma,
                      source.kernel.buffers == (request.buffers != 0 ? request.buffers : 2));
  });
  sources.resize(std::min(sources.size(), kMaxFunctionsTried));
  return sources;
}

/// Calls `work`, and adds its error to `found` as a branch that could not be read.
template <class Work>
void or_note_error(const std::string& file, const std::string& kernel, std::vector<ScheduleBranch>& found, Work work) {
  try {
    work();
  } catch (const Error& error) {
    found.push_back({file, kernel, {}, InputError(file, error.line, error.cause).what()});
  } catch (const InputError& error) {
    found.push_back({file, kernel, {}, error.what()});
  }
}

void add_branches(const std::string& file, LoopRequest request, bool in_folder, std::vector<ScheduleBranch>& found) {
  const std::string text = read_text(file, kLongestScheduleText);
  request = completed(request, options_in(text));
  const ScheduleFile parsed(text, file);
  if (parsed.sources().empty() && !in_folder) throw Error{0, kNoSchedule};
  if (parsed.sources().size() > kMostFunctions) throw Error{0, fmt::format("more than {} schedules", kMostFunctions)};
  for (const ScheduleSource& source : parsed.sources()) {
    const bool helper = !source.function.empty() && source.kernel.tile.empty() && (in_folder || request.tile.empty());
    if (helper || !has_tile(source, request) || !has_type(source, request)) continue;
    const bool probes = request.layout.empty() && !source.function.empty();
    for (const std::string& layout :
         probes ? std::vector<std::string>{"NN", "NT", "TN", "TT"} : std::vector{request.layout}) {
      if (probes && source.type == "is8bit" && layout != "TN") continue;
      LoopRequest one = request;
      one.layout = layout;
      const std::string kernel = fmt::format("{} {}", completed(one, source.kernel).tile, layout);
      or_note_error(file, kernel, found, [&] {
        for (const Schedule& schedule : parsed.branches(source, one, kMostFunctions)) {
          or_note_error(file, kernel, found, [&] {
            validate(schedule);
            found.push_back({file, kernel, schedule, {}});
          });
        }
      });
    }
  }
}

}  // namespace

Schedule parse_schedule(std::string_view text, const std::string& file, const LoopRequest& request) {
  if (text.size() > kLongestScheduleText)
    throw InputError(file, 0, fmt::format("larger than {} MiB", kLongestScheduleText / kMiB));
  try {
    const ScheduleFile parsed(text, file);
    const LoopRequest whole = completed(request, options_in(text));
    for (const ScheduleSource& source : sources_for(parsed.sources(), whole)) {
      const std::vector<Schedule> found = parsed.branches(source, whole, 1);
      if (found.empty()) continue;
      validate(found.front());
      return found.front();
    }
    throw Error{0, fmt::format("no branch gives a schedule for layout {}", whole.layout)};
  } catch (const Error& error) {
    throw InputError(file, error.line, error.cause);
  }
}

bool is_lone_schedule(std::string_view text) {
  try {
    const std::vector<LogicalLine> lines = python::split_lines(text);
    const auto holds_more = [](const LogicalLine& line) {
      return std::ranges::any_of(kOtherCode, [&](std::string_view word) { return line.starts_with(word); });
    };
    return std::ranges::any_of(lines, defines_schedule) && std::ranges::none_of(lines, holds_more);
  } catch (const Error&) {
    return false;
  }
}

Schedule read_schedule(const std::filesystem::path& path, const LoopRequest& request) {
  return parse_schedule(read_text(path, kLongestScheduleText), path.string(), request);
}

std::vector<ScheduleBranch> read_branches(const std::filesystem::path& path, const LoopRequest& request) {
  const bool in_folder = std::filesystem::is_directory(path);
  std::vector<std::string> files;
  if (!in_folder) files.push_back(path.string());
  std::error_code ignored;
  for (std::filesystem::recursive_directory_iterator at(path, ignored), end; at != end; at.increment(ignored)) {
    if (at->path().extension() == ".py" && at->is_regular_file(ignored)) files.push_back(at->path().string());
  }
  std::ranges::sort(files);
  std::vector<ScheduleBranch> found;
  for (const std::string& file : files)
    or_note_error(file, "", found, [&] { add_branches(file, request, in_folder, found); });
  if (found.empty()) throw InputError(path.string(), 0, "no schedule found for that kernel");
  return found;
}

}  // namespace cdnasim
