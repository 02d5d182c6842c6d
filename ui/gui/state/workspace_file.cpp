#include "ui/gui/state/workspace_file.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/support/text.h"
#include "sim/tools/schedule/generate/schedule_text.h"
#include "ui/gui/state/workspace_members.h"

namespace cdnasim::gui {
namespace stored {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* kFormatKey = "cdnasim_workspace";
constexpr std::size_t kLargestWorkspace = 256 * kMiB;

bool names_file(const std::string& gpu) { return lower_case(gpu).ends_with(".toml"); }

/// Writes the members of one object.
struct Writer {
  struct Target {
    fs::path folder, data;
    std::map<fs::path, fs::path> copies;  // Of temporary folders.
  };

  Target& target;
  Json tree = Json::object();

  void operator()(const char* key, auto& value, double = 0, double = 0) {
    Json made = tree_of(value);
    if (!(made.is_string() ? made.get<std::string>().empty() : made.empty())) tree[key] = std::move(made);
  }
  void file_or_name(const char* key, std::string& value) {
    fs::path file = value;
    names_file(value) ? (*this)(key, file) : (*this)(key, value);
  }

  template <class Value>
  Json tree_of(const Value& value) {
    if constexpr (requires(Writer writer, Value changeable) { members(writer, changeable); }) {
      Writer inner{target};
      Value copy = value;  // members() serves the reader too.
      members(inner, copy);
      return inner.tree;
    } else {
      return value;
    }
  }
  template <class Value>
  Json tree_of(const std::vector<Value>& values) {
    Json list = Json::array();
    for (const Value& value : values) list.push_back(tree_of(value));
    return list;
  }
  template <class Value>
  Json tree_of(const std::optional<Value>& value) {
    return value ? tree_of(*value) : Json();
  }
  template <class Value>
  Json tree_of(const std::shared_ptr<const Value>& value) {
    return value ? tree_of(*value) : Json();
  }
  static Json tree_of(View view) { return name_of(view); }
  static Json tree_of(MemoryTiming memory) { return name_of(memory); }
  static Json tree_of(const GemmShape& shape) { return shape.text(); }
  static Json tree_of(const Schedule& schedule) { return print_commented_schedule(schedule); }
  Json tree_of(const ProfiledProgram& program) { return tree_of(program.folder); }

  static Json tree_of(const Listing& listing) {
    Json lines = Json::array();
    for (const auto& [text, origin] : listing.lines())
      lines.push_back(fmt::format("{}|{}", origin == kNoInstruction ? "" : std::to_string(origin), text));
    return {{"checksum", listing.checksum()}, {"lines", std::move(lines)}};
  }

  /// Arguments may name files too.
  Json tree_of(std::string text) {
    for (const auto& [temporary, copy] : target.copies) {
      if (const std::size_t at = text.find(temporary.string()); at != std::string::npos)
        text.replace(at, temporary.string().size(), copy.string());
    }
    return text;
  }

  Json tree_of(const fs::path& path) {
    if (path.empty()) return {};
    std::error_code error;
    const fs::path whole = tree_of(fs::absolute(path).string()).get<std::string>();
    const fs::path relative = fs::proximate(whole, target.folder, error);
    return (error ? whole : relative).string();
  }
};

/// Reads the members of one object.
struct Reader {
  struct Origin {
    fs::path file, folder, first_folder;
    std::map<fs::path, std::shared_ptr<const ProfiledProgram>> programs;
  };

  Origin& origin;
  const Json& tree;

  void operator()(const char* key, auto& value) {
    if (!tree.is_object()) throw InputError(fmt::format("expected an object with '{}'", key));
    try {
      if (tree.contains(key)) take(tree[key], value);
    } catch (const Json::exception&) {
      throw InputError(fmt::format("'{}' has a value of the wrong kind", key));
    }
  }
  void operator()(const char* key, auto& value, double least, double most) {
    (*this)(key, value);
    const auto number = static_cast<double>(value);
    if (number < least || number > most) throw InputError(fmt::format("'{}' is out of range", key));
  }
  void file_or_name(const char* key, std::string& value) {
    (*this)(key, value);
    if (names_file(value)) value = resolved(value);
  }

  /// From where the workspace is now, or else from where it was saved.
  fs::path resolved(const fs::path& path) const {
    std::error_code missing;
    const bool left_behind = !fs::exists(origin.folder / path, missing) && !origin.first_folder.empty() &&
                             fs::exists((origin.first_folder / path).lexically_normal(), missing);
    return ((left_behind ? origin.first_folder : origin.folder) / path).lexically_normal();
  }

  template <class Value>
  void take(const Json& from, Value& value) {
    if constexpr (requires(Reader reader) { members(reader, value); }) {
      Reader inner{origin, from};
      members(inner, value);
    } else {
      from.get_to(value);
    }
  }
  template <class Value>
  void take(const Json& from, std::vector<Value>& values) {
    for (const Json& element : from.get_ref<const Json::array_t&>()) take(element, values.emplace_back());
  }
  template <class Value>
  void take(const Json& from, std::optional<Value>& value) {
    take(from, value.emplace());
  }
  template <class Value>
  void take(const Json& from, std::shared_ptr<const Value>& value) {
    const auto made = std::make_shared<Value>();
    take(from, *made);
    value = made;
  }
  void take(const Json& from, fs::path& path) { path = resolved(from.get<std::string>()); }
  static void take(const Json& from, View& view) { view = view_named(from.get<std::string>()); }
  static void take(const Json& from, GemmShape& shape) { shape = parse_gemm_shape(from.get<std::string>(), "gemm"); }
  static void take(const Json& from, MemoryTiming& memory) {
    memory = from.get<std::string>() == name_of(MemoryTiming::Model) ? MemoryTiming::Model : MemoryTiming::Recorded;
  }
  void take(const Json& from, Schedule& schedule) {
    schedule = parse_schedule(from.get<std::string>(), title_of(origin.file), {});
  }

  static void take(const Json& from, std::shared_ptr<const Listing>& listing) {
    std::vector<Listing::Line> lines;
    for (const std::string& line : from.at("lines").get<std::vector<std::string>>()) {
      const std::size_t bar = line.find('|');
      const auto index = parse_integer(std::string_view(line).substr(0, bar));
      lines.push_back({line.substr(bar + 1), static_cast<InstructionIndex>(index.value_or(kNoInstruction))});
    }
    listing = std::make_shared<const Listing>(std::move(lines), from.at("checksum").get<std::uint32_t>());
  }

  /// The launch opens without its program if that is gone.
  void take(const Json& from, std::shared_ptr<const ProfiledProgram>& program) {
    const fs::path folder = resolved(from.get<std::string>());
    if (!origin.programs.contains(folder) && is_profile(folder)) origin.programs[folder] = read_program(folder);
    program = origin.programs[folder];
  }
};

void for_each_variant(SavedWorkspace& saved, const std::function<void(Variant&)>& visit) {
  for (Session::Step& step : saved.steps) visit(step.variant);
  for (KeptBaseline& kept : saved.baselines) visit(kept.variant);
}

/// Gives the variants ids that no other has, and refuses what the keys alone cannot.
void settle_variants(SavedWorkspace& saved) {
  if (saved.baselines.size() > Baselines::kMost + 1) throw InputError("it has too many baselines");
  std::map<std::uint64_t, std::uint64_t> ids;
  for_each_variant(saved, [&](Variant& variant) {
    const Source* source = variant.source.get();
    if (source == nullptr || source->request.input.empty()) throw InputError("a step or baseline has no input");
    if (source->program && source->timed_launch >= source->program->profile.timed.size())
      throw InputError(fmt::format("{} no longer has its launch", source->program->folder.string()));
    variant.id = ids.try_emplace(variant.id, new_variant_id()).first->second;
  });
  saved.baseline = ids[saved.baseline];
}

}  // namespace
}  // namespace stored

bool is_workspace_file(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == kWorkspaceEnding;
}

std::vector<SavedFile> workspace_files(SavedWorkspace saved, const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::vector files{exported_file(path, kWorkspaceEnding)};
  const fs::path whole = fs::weakly_canonical(fs::absolute(files[0].path));
  stored::Writer::Target target{whole.parent_path(), fs::path(whole) += ".data"};
  stored::for_each_variant(saved, [&](const Variant& variant) {
    const auto& program = variant.source->program;
    if (!program || !program->temporary || target.copies.contains(program->folder)) return;
    // A baseline may still use the copy that an earlier save made of another folder.
    const fs::path copy = target.data / fmt::format("{:016x}", fs::hash_value(program->folder));
    target.copies[program->folder] = copy;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(program->folder)) {
      if (entry.is_regular_file())
        files.push_back({.path = copy / entry.path().lexically_relative(program->folder), .copy_of = entry.path()});
    }
  });
  stored::Writer writer{target, {{stored::kFormatKey, SavedWorkspace::kFormat}, {"folder", target.folder.string()}}};
  stored::members(writer, saved);
  files[0].text = writer.tree.dump(1, ' ', false, stored::Json::error_handler_t::replace) + "\n";
  return files;
}

SavedWorkspace read_workspace(const std::filesystem::path& path) {
  const auto tree = stored::Json::parse(read_text(path, stored::kLargestWorkspace), nullptr, false);
  if (!tree.is_object() || !tree.contains(stored::kFormatKey))
    throw InputError(path, 0, "it is damaged, or no saved workspace");
  try {
    stored::Reader::Origin origin{path, std::filesystem::canonical(path).parent_path()};
    stored::Reader reader{origin, tree};
    int format = 0;
    std::string folder;
    reader(stored::kFormatKey, format);
    if (format > SavedWorkspace::kFormat)
      throw InputError(fmt::format("format {} is newer than this program's, {}", format, SavedWorkspace::kFormat));
    reader("folder", folder);
    origin.first_folder = folder;
    SavedWorkspace saved;
    stored::members(reader, saved);
    stored::settle_variants(saved);
    return saved;
  } catch (const std::runtime_error& error) {
    throw InputError(path, 0, error.what());
  }
}

}  // namespace cdnasim::gui
