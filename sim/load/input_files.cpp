// Tells the kinds of input apart, and finds the code objects in each.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "sim/bundle/bundle.h"
#include "sim/load/code_unit.h"
#include "sim/load/hip/compile.h"
#include "sim/load/object/processor.h"
#include "sim/load/triton_folder.h"
#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/hip_source.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kAssemblyLimit = 256 * kMiB;
constexpr std::string_view kBinaryExtensions[] = {".hsaco", ".co", ".o", ".so", ".hipfb"};

constexpr std::pair<std::string_view, std::string_view> kOtherFormats[] = {
    {kBitcodeMagic, "this bundle holds LLVM bitcode, not machine code; build it without -fgpu-rdc, or link it"},
    {"\xFF\xFE", "this is UTF-16 text; save it as UTF-8"},
    {"\xFE\xFF", "this is UTF-16 text; save it as UTF-8"},
    {"!<arch>", "this is a static library; give one of its objects (ar x), or the program that it is linked into"},
    {"\x1F\x8B", "this is a gzip file; unpack it first"},
    {"\x50\xED\x55\xBA", "the code is for NVIDIA, another GPU family"},
    {"version https://git-lfs", "this is a Git LFS pointer, not the file itself; run git lfs pull"},
};

/// Files that lie beside the right one, by the ends of their names.
constexpr std::string_view kNotMachineCode =
    "this is no machine code; give the .amdgcn or .hsaco file, or the Triton cache folder";
constexpr std::pair<std::string_view, std::string_view> kNeighbours[] = {
    {"-linux-gnu.s", "this is the host's assembly; give the file with amdgcn in its name"},
    {".py", kNotMachineCode},
    {".json", kNotMachineCode},
    {".ttir", kNotMachineCode},
    {".ttgir", kNotMachineCode},
};

bool is_named_as_binary(const fs::path& path) {
  return std::ranges::count(kBinaryExtensions, lower_case(path.extension().string())) > 0;
}

class InputReader {
 public:
  InputReader(const LoadOptions& options, const UnitVisitor& visit) : options_(options), visit_(visit) {}

  void read(const fs::path& path) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      for (const TritonVariant& variant : find_triton_variants(path)) {
        read_file(variant.code, {.variant = variant.label, .assembly_beside = variant.assembly}, true);
      }
    } else {
      read_file(path, {}, false);
    }
    require_code(path);
  }

  void read(const SharedBytes& bytes, const std::string& name) {
    if (!is_elf(bytes.view) && !is_bundle(bytes.view)) throw InputError(name, 0, "this is no code object or bundle");
    read_binary(bytes, name, {});
    require_code(name);
  }

 private:
  void require_code(const std::string& path) const {
    if (found_) return;
    if (unsuitable_.empty()) throw InputError(path, 0, "it holds no code for a GPU");
    throw InputError(path, 0, wrong_gpu(fmt::format("{}", fmt::join(unsuitable_, ", ")), options_.target));
  }

  /// `known` holds what the unit will have besides its code.
  void read_file(const fs::path& path, CodeUnit known, bool one_of_many) {
    const SharedBytes bytes = map_file(path);
    if (bytes.view.empty()) throw InputError(path, 0, "the file is empty");
    known.hints = triton_hints(path);
    const bool binary = is_elf(bytes.view) || is_bundle(bytes.view);
    const bool ir = !binary && (is_llvm_ir(path) || bytes.view.starts_with(kBitcodeMagic));
    if ((binary || ir) && !options_.defines.empty())
      known.assumptions.emplace_back("The code is already compiled, so defines have no effect.");
    if (binary) return read_binary(bytes, path, known);
    if (!ir) refuse_other_formats(bytes.view, path);
    if (ir || is_hip_source(path)) {
      const CompileOptions options{options_.target, options_.defines, options_.include_folders};
      CompiledHip compiled = ir ? compile_llvm_ir(path, options) : compile_hip(path, options);
      known.assumptions.push_back(compiled.note);
      return read_binary(share(std::move(compiled.object)), path, known);
    }
    if (bytes.view.size() > kAssemblyLimit) {
      throw InputError(path, 0,
                       fmt::format("the file is over the limit of {} MiB for assembly", kAssemblyLimit / kMiB));
    }
    if (one_of_many) {
      const std::string processor = prepare_assembly(bytes.view).processor;
      if (!processor.empty() && !suitable(processor, options_.target)) return;
    }
    CodeUnit unit = assembly_unit(bytes.view, path, options_);
    unit.hints = known.hints;
    unit.variant = known.variant;
    deliver(unit);
  }

  static void refuse_other_formats(std::string_view bytes, const fs::path& path) {
    for (const auto& [magic, cause] : kOtherFormats) {
      if (bytes.starts_with(magic)) throw InputError(path, 0, std::string(cause));
    }
    for (const auto& [ending, cause] : kNeighbours) {
      if (path.string().ends_with(ending)) throw InputError(path, 0, std::string(cause));
    }
    if (is_named_as_binary(path) || bytes.substr(0, 4096).find('\0') != std::string_view::npos) {
      throw InputError(path, 0, "this is no code object, bundle or text, or it is truncated or damaged");
    }
  }

  void read_binary(const SharedBytes& bytes, const std::string& file, const CodeUnit& known) {
    const BundleVisitor read_each = [&](const auto& entries) { read_bundle(entries, file, known); };
    if (is_bundle(bytes.view)) return for_each_bundle(bytes, file, read_each);
    ElfFile elf = read_elf(bytes.view, file);
    if (!elf.processor.empty()) return read_object(bytes, std::move(elf), file, known, options_.target);
    if (elf.find_section(".nv_fatbin") != nullptr) unsuitable_.insert("NVIDIA");
    for_each_bundle_in_host_file(bytes, file, read_each);
  }

  void read_bundle(const std::vector<BundleEntry>& entries, const std::string& file, const CodeUnit& known) {
    for (const BundleEntry& entry : entries) suitable(processor_in(entry.id), options_.target);
    std::set<const BundleEntry*> taken{nullptr};
    for (const Target target : all_targets()) {
      const BundleEntry* entry = best_entry(entries, name_of(target));
      if (options_.target.value_or(target) != target || !taken.insert(entry).second) continue;
      const SharedBytes& contents = entry->contents;
      if (!is_elf(contents.view)) {
        refuse_other_formats(contents.view, file);
        throw InputError(
            file, 0, fmt::format("the bundle's entry for {} is damaged or is no code object", processor_in(entry->id)));
      }
      read_object(contents, read_elf(contents.view, file), file, known, target);
    }
  }

  void read_object(const SharedBytes& bytes, ElfFile elf, const std::string& file, CodeUnit unit,
                   std::optional<Target> wanted) {
    const std::optional<Target> target = suitable(elf.processor, wanted);
    if (!target) return;
    unit.target = *target;
    unit.bytes = bytes;
    unit.object = std::make_shared<const CodeObject>(std::move(elf), file);
    deliver(unit);
  }

  std::optional<Target> suitable(const std::string& processor, std::optional<Target> wanted) {
    const std::optional<Target> target = target_running(processor, wanted);
    if (!target && !processor.empty()) unsuitable_.insert(processor);
    return target;
  }

  void deliver(const CodeUnit& unit) {
    found_ = true;
    visit_(unit);
  }

  const LoadOptions& options_;
  const UnitVisitor& visit_;
  std::set<std::string> unsuitable_;
  bool found_ = false;
};

}  // namespace

void for_each_unit(const fs::path& path, const LoadOptions& options, const UnitVisitor& visit) {
  InputReader(options, visit).read(path);
}

void for_each_unit(const SharedBytes& bytes, const std::string& name, const LoadOptions& options,
                   const UnitVisitor& visit) {
  InputReader(options, visit).read(bytes, name);
}

}  // namespace cdnasim::load
