#include <algorithm>

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include "sim/load/mc/perform.h"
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
  explicit Placement(const std::vector<std::uint64_t>& addresses) : addresses_(&addresses) {}

  std::uint64_t getSectionLoadAddress(const llvm::object::SectionRef& section) const override {
    return addresses_->empty() ? 0 : (*addresses_)[section.getIndex()];
  }

 private:
  const std::vector<std::uint64_t>* addresses_;
};

}  // namespace

DebugLines perform(const DebugLinesTask& task, std::string_view elf) {
  auto file = llvm::object::ObjectFile::createELFObjectFile({elf, ""});
  if (!file) throw InputError(llvm::toString(file.takeError()));
  const Placement placement(task.section_addresses);
  const std::unique_ptr<llvm::DWARFContext> dwarf =
      llvm::DWARFContext::create(**file, llvm::DWARFContext::ProcessDebugRelocations::Process, &placement);
  const llvm::DILineInfoSpecifier wanted(llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath);

  DebugLines reply;
  auto& [paths, locations] = reply;
  for (const auto& [address, section] : task.places) {
    llvm::object::SectionedAddress place{address};
    if (!task.section_addresses.empty()) place.SectionIndex = section;
    const llvm::DIInliningInfo frames = dwarf->getInliningInfoForAddress(place, wanted);
    SourceLocation location;
    if (const llvm::DILineInfo* frame = telling_frame(frames)) {
      location = {.file = static_cast<int>(std::ranges::find(paths, frame->FileName) - paths.begin()),
                  .line = static_cast<int>(frame->Line)};
      if (std::cmp_equal(location.file, paths.size())) paths.push_back(frame->FileName);
    }
    locations.push_back(location);
  }
  return reply;
}

}  // namespace cdnasim::load
