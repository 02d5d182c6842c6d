#include "sim/load/triton_folder.h"

#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestFolder = 3;
constexpr int kEntryLimit = 200'000;
constexpr std::size_t kJsonLimit = kMiB;
constexpr std::size_t kIrLimit = 16 * kMiB;

/// Empty if there is no such file.
fs::path beside(fs::path file, const char* extension) {
  std::error_code ignored;
  return fs::is_regular_file(file.replace_extension(extension), ignored) ? file : fs::path();
}

int whole_number(const nlohmann::json& object, const char* key, int least, int most, const fs::path& file) {
  const auto value = object.find(key);
  if (value == object.end() || !value->is_number_integer() || *value < least || *value > most) {
    throw InputError(file, 0, fmt::format("\"{}\" must be a whole number from {} to {}", key, least, most));
  }
  return value->get<int>();
}

/// From `tt.func public @name(%a_ptr: !tt.ptr<f16> {...} loc(...), %M: i32 loc(...))`.
std::vector<SourceParameter> parameters_in(std::string_view ir) {
  const std::size_t start = ir.find("tt.func public");
  if (start == std::string_view::npos) return {};
  std::vector<SourceParameter> parameters;
  for (const std::string_view part : split(ir.substr(start, ir.find('\n', start) - start), '%')) {
    const std::size_t colon = part.find(": ");
    if (colon == std::string_view::npos || part.starts_with("tt.func")) continue;
    std::string_view type = part.substr(colon + 2);
    constexpr std::string_view kPointer = "!tt.ptr<";
    const bool pointer = type.starts_with(kPointer);
    if (pointer) type.remove_prefix(kPointer.size());
    parameters.push_back({.name = std::string(part.substr(0, colon)),
                          .type = std::string(type.substr(0, type.find_first_of(" ,>)"))) + (pointer ? "*" : "")});
  }
  return parameters;
}

}  // namespace

std::vector<TritonVariant> find_triton_variants(const fs::path& folder) {
  std::set<fs::path> stems;
  std::error_code error;
  int entries = 0;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::end(entry); entry.increment(error)) {
    if (++entries > kEntryLimit)
      throw InputError(folder, 0, fmt::format("the folder is over the limit of {} files", with_commas(kEntryLimit)));
    if (entry.depth() >= kDeepestFolder) entry.disable_recursion_pending();
    const fs::path& path = entry->path();
    if (path.extension() == ".hsaco" || path.extension() == ".amdgcn")
      stems.insert(fs::path(path).replace_extension(".hsaco"));
  }
  if (error) throw InputError(folder, 0, "cannot read: " + error.message());
  if (stems.empty()) {
    throw InputError(folder, 0,
                     "this is no Triton cache folder for an AMD GPU: it holds no .hsaco or .amdgcn file. Give other "
                     "code as files, and a thread trace to `cdnasim replay`");
  }

  std::multiset<fs::path> folders;
  for (const fs::path& object : stems) folders.insert(object.parent_path());
  std::vector<TritonVariant> variants;
  for (const fs::path& object : stems) {
    TritonVariant variant{.code = beside(object, ".hsaco"), .assembly = beside(object, ".amdgcn")};
    if (variant.code.empty()) std::swap(variant.code, variant.assembly);
    if (variant.code.empty()) continue;
    const fs::path relative = object.lexically_relative(folder).replace_extension();
    const bool alone = folders.count(object.parent_path()) == 1;
    if (stems.size() > 1) variant.label = alone && relative.has_parent_path() ? relative.parent_path() : relative;
    variants.push_back(std::move(variant));
  }
  return variants;
}

LaunchHints triton_hints(const fs::path& code) {
  const fs::path file = beside(code, ".json");
  if (file.empty() || (code.extension() != ".hsaco" && code.extension() != ".amdgcn")) return {};
  nlohmann::json json;
  try {
    json = nlohmann::json::parse(read_text(file, kJsonLimit));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(file, 0, fmt::format("not valid JSON: {}", cause.substr(cause.find(' ') + 1)));
  }
  if (!json.contains("num_warps") && !json.contains("shared")) return {};

  LaunchHints hints{.block_threads = kLanes * whole_number(json, "num_warps", 1, kMaxWavesPerWorkgroup, file),
                    .dynamic_lds = whole_number(json, "shared", 0, 1 << 30, file)};
  // Gluon kernels start at the second of these.
  for (const char* stage : {".ttir", ".ttgir"}) {
    if (const fs::path ir = beside(code, stage); hints.parameters.empty() && !ir.empty())
      hints.parameters = parameters_in(read_text(ir, kIrLimit));
  }
  return hints;
}

}  // namespace cdnasim::load
