#include "sim/tools/schedule/generate/schedule_sources.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

using python::Block;
using python::Call;
using python::Error;
using python::LogicalLine;
using python::Value;

constexpr std::size_t kMostImports = 16;

/// TileConfig has gained an argument, DtlPlusLdsBuf, before its last two.
void read_tile_config(const Call& call, ScheduleSource& source) {
  constexpr std::size_t kWithBuffers = 9;
  if (call.positional.size() < kWithBuffers - 1) throw Error{call.line, "TileConfig needs 8 or 9 positional arguments"};
  const auto argument = [&](std::size_t index) {
    return call.positional[index].as_int("a TileConfig argument", call.line);
  };
  const bool names_buffers = call.positional.size() >= kWithBuffers;
  source.kernel.tile = fmt::format("{}x{}x{}", argument(0), argument(1), argument(2));
  if (names_buffers) source.kernel.buffers = argument(6) != 0 ? 3 : 2;
  if (argument(3) != 2) source.unsupported = fmt::format("PrefetchGlobalRead {}", argument(3));
  if (argument(5) > 1) source.unsupported = "DirectToLds for only one operand";
}

void read_required_flags(const Value& table, ScheduleSource& source) {
  const auto refuse = [&] { throw Error{table.line, "required_flags must map (layout, useLDSTr, TLDS) to a dict"}; };
  if (table.kind != Value::Kind::Dict) refuse();
  for (std::size_t i = 0; i < table.items->size(); i += 2) {
    const python::Values& key = (*table.items)[i].as_list("a key of required_flags");
    const Value& flags = (*table.items)[i + 1];
    if (key.size() != 3 || flags.kind != Value::Kind::Dict) refuse();
    auto& known = source.flags[{key[0].text, key[1].as_int("useLDSTr"), key[2].as_int("TLDS")}];
    for (std::size_t j = 0; j < flags.items->size(); j += 2)
      known[(*flags.items)[j].text] = (*flags.items)[j + 1].as_int("a required flag");
  }
}

void read_registration(const LogicalLine& decorator, ScheduleSource& source) {
  source.registered = true;
  python::Interpreter python([&](const Call& call) -> std::optional<Value> {
    if (call.name == "TileConfig") read_tile_config(call, source);
    if (call.name != "RegisterSchedule") return Value{};
    for (const auto& [name, value] : call.keywords) {
      if (name == "dtype_predicate") source.type = value.text;
      if (name == "vector_widths") source.kernel.vector_widths = fmt::format("{}", fmt::join(value.as_ints(name), ","));
      if (name == "mfma_wave_group") source.kernel.wave_group = fmt::format("{}", fmt::join(value.as_ints(name), "x"));
      if (name == "required_flags") read_required_flags(value, source);
      if (name != "matrix_inst") continue;
      std::vector<int> sizes = value.as_ints(name);
      if (sizes.size() == 4 && sizes.back() == 1) sizes.pop_back();
      source.kernel.mfma = fmt::format("{}", fmt::join(sizes, "x"));
    }
    return Value{};
  });
  for (const std::string_view name : kTypePredicates) python.variables[std::string(name)] = Value::string(name);
  python.evaluate(python::Parser(decorator, 1).expression());
}

ScheduleSource function_at(Block lines, std::size_t position) {
  ScheduleSource source{python::block_under(lines.subspan(position)), lines[position].tokens[1].text};
  for (const std::string_view part : split(source.function, '_')) {
    if (std::ranges::count(part, 'x') == 2 && parse_integer(part.substr(0, part.find('x')))) source.kernel.tile = part;
    if (part == "TF32" || part == "8bit" || part == "16bit") source.type = fmt::format("is{}", part);
  }
  if (position > 0 && lines[position - 1].starts_with("@") && lines[position - 1].tokens[1].is("RegisterSchedule")) {
    read_registration(lines[position - 1], source);
  }
  if (source.type == "isTF32") source.kernel.dtype = "tf32";
  if (source.type == "is8bit") source.kernel.dtype = "fp8";
  if (source.type == "isMixed") source.unsupported = "a product of two types";
  return source;
}

/// The module of `from .name import ...`, or nothing.
std::string sibling_in(const LogicalLine& line) {
  const auto& tokens = line.tokens;
  const bool imports = tokens.size() > 4 && tokens[0].is("from") && tokens[1].is(".") &&
                       tokens[2].kind == python::Token::Kind::Name && tokens[3].is("import");
  return imports ? tokens[2].text : "";
}

}  // namespace

bool defines_schedule(const LogicalLine& line) {
  return std::ranges::adjacent_find(line.tokens, [](const python::Token& name, const python::Token& next) {
           return (name.is("optSchedule") && next.is("=")) || (name.is("ScheduleInfo") && next.is("("));
         }) != line.tokens.end();
}

std::vector<ScheduleSource> sources_in(Block lines) {
  std::vector<ScheduleSource> functions;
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
  return functions;
}

std::vector<LogicalLine> imported_lines(Block lines, const std::string& file) {
  std::vector<LogicalLine> imported;
  std::set<std::string> seen{""};
  const auto follow = [&](const std::string& module, int line) {
    const std::filesystem::path path = std::filesystem::path(file).parent_path() / (module + ".py");
    std::error_code ignored;
    if (!seen.insert(module).second || !std::filesystem::is_regular_file(path, ignored)) return;
    if (seen.size() > kMostImports + 1) throw Error{line, fmt::format("more than {} files are imported", kMostImports)};
    try {
      for (LogicalLine& more : python::split_lines(read_text(path, kLongestScheduleText))) {
        for (python::Token& token : more.tokens) token.line = line;
        imported.push_back(std::move(more));
      }
    } catch (const Error& error) {
      throw Error{line, fmt::format("in {}.py at line {}: {}", module, error.line, error.cause)};
    }
  };
  for (const LogicalLine& line : lines) follow(sibling_in(line), line.number());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (std::size_t i = 0; i < imported.size(); ++i) follow(sibling_in(imported[i]), imported[i].number());
  return imported;
}

}  // namespace cdnasim
