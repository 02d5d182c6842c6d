#include "sim/load/mc/debug_lines.h"

#include <algorithm>

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include "sim/load/mc/isolation.h"
#include "sim/support/archive.h"
#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

constexpr std::string_view kSystemFolders[] = {"/usr/include/", "/include/hip/",     "/include/c++/",
                                               "/lib/clang/",   "/triton/language/", "/opt/rocm"};

bool is_system_file(std::string_view path) {
  return std::ranges::any_of(kSystemFolders, [&](std::string_view folder) { return contains(path, folder); });
}

/// Null if no frame has a line. The compiler gives line 0 to code that it has merged.
const llvm::DILineInfo* telling_frame(const llvm::DIInliningInfo& frames) {
  const llvm::DILineInfo* outermost = nullptr;
  for (unsigned depth = 0; depth < frames.getNumberOfFrames(); ++depth) {
    const llvm::DILineInfo& frame = frames.getFrame(depth);
    if (frame.Line == 0) continue;
    if (!is_system_file(frame.FileName)) return &frame;
    outermost = &frame;
  }
  return outermost;
}

/// Before linking, every section starts at zero, and LLVM would mix up their code.
class Placement : public llvm::LoadedObjectInfoHelper<Placement> {
 public:
  explicit Placement(const ElfFile& elf) : elf_(&elf) {}

  std::uint64_t getSectionLoadAddress(const llvm::object::SectionRef& section) const override {
    return elf_->relocatable ? elf_->sections[section.getIndex()].address : 0;
  }

 private:
  const ElfFile* elf_;
};

std::string read_here(const CodeObject& object, std::span<const Instruction> instructions) {
  auto file = llvm::object::ObjectFile::createELFObjectFile({object.elf().bytes, ""});
  if (!file) throw InputError(object.file(), 0, llvm::toString(file.takeError()));
  const Placement placement(object.elf());
  const std::unique_ptr<llvm::DWARFContext> dwarf =
      llvm::DWARFContext::create(**file, llvm::DWARFContext::ProcessDebugRelocations::Process, &placement);
  const llvm::DILineInfoSpecifier wanted(llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath);

  ArchiveWriter reply;
  std::vector<std::string> paths;
  for (const Instruction& instruction : instructions) {
    llvm::object::SectionedAddress place{instruction.address};
    if (object.elf().relocatable) place.SectionIndex = object.function_at(instruction.address)->section;
    const llvm::DIInliningInfo frames = dwarf->getInliningInfoForAddress(place, wanted);
    SourceLocation location;
    if (const llvm::DILineInfo* frame = telling_frame(frames)) {
      location = {.file = static_cast<int>(std::ranges::find(paths, frame->FileName) - paths.begin()),
                  .line = static_cast<int>(frame->Line)};
      if (std::cmp_equal(location.file, paths.size())) paths.push_back(frame->FileName);
    }
    reply(location.file, location.line);
  }
  reply(paths);
  return reply.output();
}

}  // namespace

DebugLines read_debug_lines(const CodeObject& object, std::span<const Instruction> instructions) {
  const ElfFile& elf = object.elf();
  if (elf.find_section(".debug_info") == nullptr) return {};

  const IsolatedJob job{.file = object.file(),
                        .activity = "reading debug information",
                        .cpu_seconds = 20,
                        .memory_bytes = 512 * kMiB + 16 * elf.bytes.size()};
  const std::string packed = run_isolated(job, [&] { return read_here(object, instructions); });
  ArchiveReader reply(packed);
  DebugLines lines{.locations = std::vector<SourceLocation>(instructions.size())};
  for (SourceLocation& location : lines.locations) reply(location.file, location.line);
  reply(lines.paths);
  return lines;
}

}  // namespace cdnasim::load
