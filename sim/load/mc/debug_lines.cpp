#include <algorithm>
#include <map>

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

/// The compiler gives line 0 to code that it has merged, and such frames are left out.
InlineStack stack_of(const llvm::DIInliningInfo& frames) {
  InlineStack stack;
  for (unsigned depth = 0; depth < frames.getNumberOfFrames(); ++depth) {
    const llvm::DILineInfo& frame = frames.getFrame(depth);
    const bool named = frame.FunctionName != llvm::DILineInfo::BadString;
    if (frame.Line != 0)
      stack.push_back({named ? frame.FunctionName : "", frame.FileName, static_cast<int>(frame.Line)});
  }
  return stack;
}

/// A library can lie anywhere, so the user's files are those in the kernel's own folder, or else any but the system's.
const InlineFrame& own_frame(const InlineStack& stack) {
  const auto folder = [](std::string_view path) { return path.substr(0, path.rfind('/') + 1); };
  const auto is_own = [&](const InlineFrame& frame) {
    return !is_system_file(frame.path) &&
           (is_system_file(stack.back().path) || folder(frame.path) == folder(stack.back().path));
  };
  const auto found = std::ranges::find_if(stack, is_own);
  return found != stack.end() ? *found : stack.back();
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
  const llvm::DILineInfoSpecifier wanted(llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
                                         llvm::DINameKind::ShortName);

  DebugLines reply;
  auto& [paths, locations, stacks] = reply;
  std::map<InlineStack, int> numbers;
  for (const auto& [address, section] : task.places) {
    llvm::object::SectionedAddress place{address};
    if (!task.section_addresses.empty()) place.SectionIndex = section;
    const InlineStack stack = stack_of(dwarf->getInliningInfoForAddress(place, wanted));
    SourceLocation& location = locations.emplace_back();
    if (stack.empty()) continue;
    const InlineFrame& frame = own_frame(stack);
    location = {.file = static_cast<int>(std::ranges::find(paths, frame.path) - paths.begin()), .line = frame.line};
    if (std::cmp_equal(location.file, paths.size())) paths.push_back(frame.path);
    if (stack.size() == 1) continue;
    const auto [number, added] = numbers.try_emplace(stack, static_cast<int>(stacks.size()));
    if (added) stacks.push_back(stack);
    location.calls = number->second;
  }
  return reply;
}

}  // namespace cdnasim::load
