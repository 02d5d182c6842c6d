// Finds, in pasted text, the schedule for the kernel that the user names.
#include <algorithm>

#include <fmt/format.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/ranking.h"
#include "sim/support/text.h"
#include "sim/tools/schedule/generate/schedule_comments.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "sim/tools/schedule/generate/schedule_values.h"

namespace cdnasim {
namespace {

using python::Block;
using python::Call;
using python::Error;
using python::Interpreter;
using python::LogicalLine;
using python::Value;

constexpr std::size_t kMaxText = 2 * kMiB;
constexpr std::size_t kMaxFunctionsTried = 4;
constexpr std::string_view kOtherCode[] = {"def", "class", "if", "elif", "else"};
constexpr std::string_view kTypePredicates[] = {"is16bit", "is8bit", "isTF32", "isMixed"};

/// Statements that may define a schedule, and what their @RegisterSchedule line or their name says of the kernel.
struct Source {
  Block body;
  LoopRequest kernel;
  std::string type = "is16bit";
  std::string unsupported;
};

LoopRequest completed(const LoopRequest& request, const LoopRequest& defaults) {
  const auto either = [&](std::string LoopRequest::* field) {
    return (request.*field).empty() ? defaults.*field : request.*field;
  };
  return {either(&LoopRequest::tile),       either(&LoopRequest::layout),
          either(&LoopRequest::dtype),      request.buffers != 0 ? request.buffers : defaults.buffers,
          either(&LoopRequest::wave_group), either(&LoopRequest::vector_widths)};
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
  return {value("--tile"),       value("--layout"),
          value("--dtype"),      parse_integer(value("--buffers")).value_or(0),
          value("--wave-group"), value("--vector-widths")};
}

bool defines_schedule(const LogicalLine& line) {
  return std::ranges::adjacent_find(line.tokens, [](const python::Token& name, const python::Token& next) {
           return (name.is("optSchedule") && next.is("=")) || (name.is("ScheduleInfo") && next.is("("));
         }) != line.tokens.end();
}

/// TileConfig has gained an argument, DtlPlusLdsBuf, before its last two.
void read_tile_config(const Call& call, Source& source) {
  constexpr std::size_t kWithBuffers = 9;
  if (call.positional.size() < kWithBuffers - 1) throw Error{call.line, "TileConfig needs 8 or 9 positional arguments"};
  const auto argument = [&](std::size_t index) {
    return call.positional[index].as_int("a TileConfig argument", call.line);
  };
  const bool names_buffers = call.positional.size() >= kWithBuffers;
  source.kernel.tile = fmt::format("{}x{}x{}", argument(0), argument(1), argument(2));
  if (names_buffers) source.kernel.buffers = argument(6) != 0 ? 3 : 2;
  if (argument(3) != 2) source.unsupported = fmt::format("PrefetchGlobalRead {}", argument(3));
  if (argument(5) != 1) source.unsupported = "a loop without DirectToLds for both operands";
}

void read_registration(const LogicalLine& decorator, Source& source) {
  Interpreter python([&](const Call& call) -> std::optional<Value> {
    if (call.name == "TileConfig") read_tile_config(call, source);
    if (call.name != "RegisterSchedule") return Value{};
    for (const auto& [name, value] : call.keywords) {
      if (name == "dtype_predicate") source.type = value.text;
      if (name == "vector_widths") source.kernel.vector_widths = fmt::format("{}", fmt::join(value.as_ints(name), ","));
      if (name == "mfma_wave_group") source.kernel.wave_group = fmt::format("{}", fmt::join(value.as_ints(name), "x"));
      if (name == "matrix_inst" && value.as_ints(name) != std::vector{kMfmaEdge, kMfmaEdge, kMfmaDepth, 1}) {
        source.unsupported = fmt::format("the matrix instruction {}", fmt::join(value.as_ints(name), "x"));
      }
    }
    return Value{};
  });
  for (const std::string_view name : kTypePredicates) python.variables[std::string(name)] = Value::string(name);
  python.evaluate(python::Parser(decorator, 1).expression());
}

Source function_at(Block lines, std::size_t position) {
  Source source{python::block_under(lines.subspan(position))};
  for (const std::string_view part : split(lines[position].tokens[1].text, '_')) {
    if (std::ranges::count(part, 'x') == 2 && parse_integer(part.substr(0, part.find('x')))) source.kernel.tile = part;
    if (part == "TF32" || part == "8bit") source.type = fmt::format("is{}", part);
  }
  if (position > 0 && lines[position - 1].starts_with("@") && lines[position - 1].tokens[1].is("RegisterSchedule")) {
    read_registration(lines[position - 1], source);
  }
  return source;
}

/// The whole text if it defines a schedule outside any function; else each function that does.
std::vector<Source> sources_in(Block lines) {
  std::vector<Source> functions;
  for (std::size_t position = 0; position < lines.size(); ++position) {
    const LogicalLine& line = lines[position];
    if (line.starts_with("def") || line.starts_with("class")) {
      const Block body = python::block_under(lines.subspan(position));
      if (line.starts_with("def") && std::ranges::any_of(body, defines_schedule)) {
        functions.push_back(function_at(lines, position));
      }
      position += body.size();
    } else if (defines_schedule(line)) {
      return {{lines}};
    }
  }
  if (functions.empty()) throw Error{0, "no schedule found: expected optSchedule = {...}"};
  return functions;
}

std::vector<Source> sources_for(std::vector<Source> sources, const LoopRequest& request) {
  if (request.tile.empty() && sources.size() > 1) throw Error{0, "there are several schedules: give --tile MxNxK"};
  const std::string tile = request.tile.empty() ? "" : parse_gemm_shape(request.tile, "--tile").text();
  const auto keep = [&](const auto& fits, const std::string& cause) {
    const int line = sources.size() == 1 ? sources[0].body.front().number() : 0;
    std::erase_if(sources, std::not_fn(fits));
    if (sources.empty()) throw Error{line, cause};
  };
  keep([&](const Source& source) { return tile.empty() || source.kernel.tile.empty() || source.kernel.tile == tile; },
       "no schedule is for tile " + tile);
  keep([](const Source& source) { return source.type == "is16bit"; },
       "TF32 and 8-bit schedules are not supported, only 16-bit ones");
  keep([](const Source& source) { return source.unsupported.empty(); }, sources[0].unsupported + " is not supported");
  rank_by(sources,
          [&](const Source& source) { return source.kernel.buffers == (request.buffers != 0 ? request.buffers : 2); });
  sources.resize(std::min(sources.size(), kMaxFunctionsTried));
  return sources;
}

Value kernel_of(python::Heap& heap, const LoopShape& shape) {
  Value kernel = heap.make(Value::Kind::Dict, {}, 0);
  const auto set = [&](const std::string& key, int number) { kernel.set(Value::string(key), Value::integer(number)); };
  set("DepthU", shape.depth());
  set("DtlPlusLdsBuf", shape.buffers == 3 ? 1 : 0);
  set("SwapGlobalReadOrder", 0);
  set("ForceUnrollSubIter", 0);
  for (const Side side : kSides) {
    set(fmt::format("MacroTile{}", side), shape.extent(side));
    set(fmt::format("MIWaveTile{}", side_letter(side)), shape.tiles(side));
    set(fmt::format("GlobalReadVectorWidth{}", side_letter(side)), shape.load_bytes[side] / 2);
  }
  return kernel;
}

/// Runs `body` as TensileLite would for this kernel. Returns nothing if it has no schedule for it.
std::optional<Schedule> run_source(Block body, Block file, LoopShape shape, int transposed_reads, int transpose_lds) {
  Interpreter python([&](const Call& call) -> std::optional<Value> {
    const bool asks_layout = call.name.size() == 4 && call.name.starts_with("is");
    if (!asks_layout && std::ranges::count(kTypePredicates, call.name) == 0) return std::nullopt;
    return Value::integer(call.name == "is" + shape.layout || call.name == "is16bit" ? 1 : 0);
  });
  const Value kernel = kernel_of(python.heap, shape);
  python.variables = {
      {"kernel", kernel}, {"useLDSTr", Value::integer(transposed_reads)}, {"TLDS", Value::integer(transpose_lds)}};
  python.define_functions(file);
  const std::optional<Value> returned = python.run(body);

  python::Values results = returned ? python::Values{*returned} : python::Values{};
  if (returned && returned->kind == Value::Kind::List) results = *returned->items;
  if (results.size() == 2 && !results[0].truth()) return std::nullopt;
  for (const auto& [name, value] : python.variables) results.push_back(value);
  python::Variables fields = python.variables;
  const auto info = std::ranges::find_if(results, [](const Value& value) { return value.is_object("ScheduleInfo"); });
  if (info != results.end()) {
    fields.clear();
    for (std::size_t i = 0; i < info->items->size(); i += 2) fields[(*info->items)[i].text] = (*info->items)[i + 1];
  }
  if (!fields.contains("optSchedule") || !fields.at("optSchedule").truth()) return std::nullopt;
  shape.swap_global_reads = kernel.find("SwapGlobalReadOrder")->truth();
  return schedule_from(fields, shape);
}

Schedule find_schedule(Block lines, const LoopRequest& request) {
  for (const Source& source : sources_for(sources_in(lines), request)) {
    const LoopShape shape = make_loop_shape(completed(request, source.kernel));
    const int usual = shape.layout == "NT" ? 0 : 1;
    for (const int transpose_lds : {usual, 1 - usual}) {
      for (const int transposed_reads : {1, 0}) {
        if (auto schedule = run_source(source.body, lines, shape, transposed_reads, transpose_lds)) return *schedule;
      }
    }
  }
  throw Error{0, fmt::format("no branch gives a schedule for layout {}", request.layout)};
}

}  // namespace

Schedule parse_schedule(std::string_view text, const std::string& file, const LoopRequest& request) {
  if (text.size() > kMaxText) throw InputError(file, 0, fmt::format("larger than {} MiB", kMaxText / kMiB));
  try {
    const std::vector<LogicalLine> lines = python::split_lines(text);
    Schedule schedule = find_schedule(lines, completed(request, options_in(text)));
    schedule.file = file;
    schedule.text = std::make_shared<const std::string>(text);
    validate(schedule);
    return schedule;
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
  return parse_schedule(read_text(path, kMaxText), path.string(), request);
}

}  // namespace cdnasim
