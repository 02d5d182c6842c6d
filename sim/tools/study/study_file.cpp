#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "sim/launch/toml_fields.h"
#include "sim/support/files.h"
#include "sim/support/installation.h"
#include "sim/support/text.h"
#include "sim/tools/study/study.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kFormat = 1;
constexpr std::size_t kMaxCells = 10'000;
constexpr std::size_t kMaxTables = 100;
constexpr const char* kStudyFile = "study.toml";

fs::path studies_folder() { return data_folder() / "kernels" / "studies"; }

fs::path study_file(const std::string& study) {
  std::error_code ignored;
  for (const fs::path& file : {fs::path(study), fs::path(study) / kStudyFile, studies_folder() / study / kStudyFile}) {
    if (fs::is_regular_file(file, ignored)) return file;
  }
  throw InputError(
      fmt::format("'{}' is neither a study file nor one of {}", study, fmt::join(shipped_studies(), ", ")));
}

/// Empty if the key is absent and not `required`.
const toml::array& list_at(const TomlFields& fields, std::string_view key, bool required) {
  static const toml::array none;
  if (!fields.has(key) && required) fields.fail(fields.table(), fmt::format("'{}' is missing", key));
  if (!fields.has(key)) return none;
  const toml::array* list = fields[key].as_array();
  if (list == nullptr || list->empty()) fields.fail(fields[key], fmt::format("'{}' must be a list with entries", key));
  return *list;
}

std::vector<std::string> texts_at(const TomlFields& fields, std::string_view key, bool required = false) {
  std::vector<std::string> texts;
  for (const toml::node& node : list_at(fields, key, required)) {
    if (!node.is_string()) fields.fail(node, fmt::format("the entries of '{}' must be strings", key));
    texts.push_back(node.as_string()->get());
  }
  return texts;
}

std::string text_at(const TomlFields& fields, std::string_view key) {
  if (!fields.has(key)) fields.fail(fields.table(), fmt::format("'{}' is missing", key));
  return fields.text(key);
}

Variant read_variant(const TomlFields& fields) {
  fields.allow_only({"label", "launch", "gpu", "block", "defines", "set", "what_if"});
  Variant variant{text_at(fields, "label"),
                  {.settings = texts_at(fields, "set"),
                   .what_ifs = texts_at(fields, "what_if"),
                   .defines = texts_at(fields, "defines")}};
  if (fields.has("launch")) variant.changes.input = fields.path("launch");
  if (fields.has("gpu")) variant.changes.gpu = fields.text("gpu");
  if (fields.has("block")) variant.changes.block = fields.dimensions("block");
  return variant;
}

using Axes = std::map<std::string, Axis>;

Axes read_axes(const TomlFields& top) {
  if (!top.has("axes")) top.fail(top.table(), "[axes] is missing");
  const TomlFields fields = top.nested(top["axes"], "'axes'");
  Axes axes;
  for (const auto& entry : fields.table()) {
    const std::string name(entry.first.str());
    Axis& axis = axes[name] = {name, {}};
    for (const toml::node& node : list_at(fields, name, true))
      axis.variants.push_back(read_variant(fields.nested(node, "a variant")));
  }
  return axes;
}

StudyTable read_table(const TomlFields& fields, const Axes& axes) {
  fields.allow_only({"title", "rows", "columns", "measures"});
  std::size_t cells = 1;
  bool has_launch = false;
  std::set<std::string> used;
  const auto axes_at = [&](std::string_view key, bool required) {
    std::vector<Axis> chosen;
    for (const std::string& name : texts_at(fields, key, required)) {
      if (!axes.contains(name)) fields.fail(fields[key], fmt::format("there is no axis '{}'", name));
      if (!used.insert(name).second) fields.fail(fields[key], fmt::format("the table uses '{}' twice", name));
      const Axis& axis = chosen.emplace_back(axes.at(name));
      has_launch |=
          std::ranges::none_of(axis.variants, [](const Variant& variant) { return variant.changes.input.empty(); });
      cells *= axis.variants.size();
      if (cells > kMaxCells) fields.fail(fields[key], fmt::format("a table may have at most {} cells", kMaxCells));
    }
    return chosen;
  };
  StudyTable table{text_at(fields, "title"), axes_at("rows", true), axes_at("columns", false),
                   texts_at(fields, "measures", true)};
  if (!has_launch) fields.fail(fields.table(), "the table needs an axis whose every variant has a 'launch'");
  return table;
}

}  // namespace

std::vector<std::string> shipped_studies() {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(studies_folder(), ignored)) {
    if (fs::exists(entry.path() / kStudyFile, ignored)) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

Study read_study(const std::string& study) {
  Study result{.file = study_file(study)};
  const toml::table root = parse_toml(read_text(result.file, kMiB), result.file);
  const TomlFields top(root, result.file, result.file.parent_path());
  if (!top.has("format")) top.fail(root, fmt::format("'format = {}' is missing", kFormat));
  top.check_format("study", kFormat);
  top.allow_only({"format", "axes", "tables"});
  const Axes axes = read_axes(top);
  const toml::array& tables = list_at(top, "tables", true);
  if (tables.size() > kMaxTables) top.fail(tables, fmt::format("a study may have at most {} tables", kMaxTables));
  for (const toml::node& node : tables) result.tables.push_back(read_table(top.nested(node, "a table"), axes));
  return result;
}

}  // namespace cdnasim
