#include <algorithm>
#include <filesystem>

#include <fmt/core.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAssembler.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCELFStreamer.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "sim/load/mc/mc_target.h"
#include "sim/load/mc/perform.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

constexpr std::size_t kExpansionLimit = 1'000'000;  ///< Statements beyond those that the text could hold.
constexpr unsigned kMainBuffer = 1;

/// The real files, but without the byte-order mark that LLVM's lexer would refuse.
class IncludedFiles : public llvm::vfs::ProxyFileSystem {
 public:
  IncludedFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto bytes = getUnderlyingFS().getBufferForFile(path);
    if (!bytes) return bytes.getError();
    llvm::StringRef text = (*bytes)->getBuffer();
    const bool binary = text.contains('\0');
    if (!binary && text.consume_front("\xEF\xBB\xBF")) bytes = llvm::MemoryBuffer::getMemBufferCopy(text);
    const std::string name = std::to_string(opened_++);
    copies_.addFile(name, 0, std::move(*bytes));
    return copies_.openFileForRead(name);
  }

 private:
  llvm::vfs::InMemoryFileSystem copies_;
  int opened_ = 0;
};

/// Follows the parser through the input. Failing ends the process.
class Tracker {
 public:
  Tracker(const AssemblyText& input, const std::string& file) : input_(input), file_(file) {
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input.text, file), {});
    sources.setVirtualFileSystem(llvm::makeIntrusiveRefCnt<IncludedFiles>());
    sources.setIncludeDirs({std::filesystem::path(file).parent_path()});
    sources.setDiagHandler(
        [](const llvm::SMDiagnostic& note, void* self) { static_cast<Tracker*>(self)->report(note); }, this);
  }

  llvm::SourceMgr sources;
  llvm::MCAsmParser* parser = nullptr;

  void report(const llvm::SMDiagnostic& diagnostic) {
    // After a message, the parser notes the macro calls that led to it, the outermost last.
    if (diagnostic.getKind() == llvm::SourceMgr::DK_Note && diagnostic.getMessage() == "while in macro instantiation") {
      outermost_ = diagnostic.getLoc();
    }
    if (diagnostic.getKind() != llvm::SourceMgr::DK_Error) return;
    const std::string_view statement = trim(diagnostic.getLineContents());
    constexpr std::size_t kQuoted = 120;
    fail(
        line_of(diagnostic.getLoc()),
        diagnostic.getMessage().str() + (statement.empty() ? "" : fmt::format("\n  {}", statement.substr(0, kQuoted))));
  }

  [[noreturn]] void fail(int line, const std::string& cause) const { fail_task(InputError(file_, line, cause).what()); }

  int line_of(llvm::SMLoc location) {
    if (!location.isValid()) return 0;
    in_call_ = !in_main_text(location);
    // Each way out of the main text opens a buffer, so without a new one the call is still the same.
    if (in_call_ && sources.getNumBuffers() == buffers_at_call_) return line_;
    if (in_call_) {
      buffers_at_call_ = sources.getNumBuffers();
      outermost_ = location;
      parser->clearPendingErrors();
      parser->Note(llvm::SMLoc::getFromPointer(input_.text.data()), "");
      location = outermost_;
    }
    while (location.isValid() && !in_main_text(location)) {
      const unsigned buffer = sources.FindBufferContainingLoc(location);
      location = buffer != 0 ? sources.getParentIncludeLoc(buffer) : llvm::SMLoc();
    }
    if (location.isValid()) line_ = input_line(sources.FindLineNumber(location, kMainBuffer));
    return line_;
  }

  /// As line_of, but safe in a signal handler, and so blind to a call that has emitted nothing.
  int line_without_asking(llvm::SMLoc location) const {
    if (in_main_text(location)) return input_line(std::count(input_.text.data(), location.getPointer(), '\n') + 1);
    return in_call_ ? line_ : 0;
  }

  std::size_t statement_limit() const { return input_.text.size() / 2 + kExpansionLimit; }

 private:
  bool in_main_text(llvm::SMLoc location) const {
    return location.getPointer() >= input_.text.data() &&
           location.getPointer() <= input_.text.data() + input_.text.size();
  }
  int input_line(std::size_t line) const { return input_.lines[std::min(line, input_.lines.size()) - 1]; }

  const AssemblyText& input_;
  const std::string& file_;
  llvm::SMLoc outermost_;
  unsigned buffers_at_call_ = 0;
  int line_ = 0;
  bool in_call_ = false;
};

/// LLVM's hooks are plain function pointers.
Tracker* tracker = nullptr;

/// Writes the object as usual, and notes which statement each piece of code came from.
class RecordingStreamer : public llvm::MCELFStreamer {
 public:
  using MCELFStreamer::MCELFStreamer;

  void emitInstruction(const llvm::MCInst& instruction, const llvm::MCSubtargetInfo& subtarget) override {
    record();
    const bool branches = mc_target().opcodes->get(instruction.getOpcode()).isBranch();
    for (const llvm::MCOperand& operand : instruction) {
      const auto* label =
          branches && operand.isExpr() ? llvm::dyn_cast<llvm::MCSymbolRefExpr>(operand.getExpr()) : nullptr;
      if (label != nullptr) branches_.emplace_back(&label->getSymbol(), tracker->line_of(getStartTokLoc()));
    }
    MCELFStreamer::emitInstruction(instruction, subtarget);
  }
  void emitBytes(llvm::StringRef data) override {
    record();
    MCELFStreamer::emitBytes(data);
  }
  void emitValueImpl(const llvm::MCExpr* value, unsigned size, llvm::SMLoc location) override {
    record();
    MCELFStreamer::emitValueImpl(value, size, location);
  }
  void emitDwarfLocDirective(unsigned file, unsigned line, unsigned column, unsigned flags, unsigned isa,
                             unsigned discriminator, llvm::StringRef name, llvm::StringRef comment) override {
    source_ = {.file = static_cast<int>(file), .line = static_cast<int>(line)};
    MCELFStreamer::emitDwarfLocDirective(file, line, column, flags, isa, discriminator, name, comment);
  }

  /// Puts the labels that a snippet branches to, but does not hold, at its end.
  void end_of_input(bool snippet) {
    recording_ = false;
    for (const auto& [symbol, line] : branches_) {
      if (symbol->isDefined() || symbol->isVariable()) continue;
      if (!snippet || !is_generated_label(symbol->getName())) {
        tracker->fail(line, fmt::format("undefined label '{}'", symbol->getName().str()));
      }
      emitLabel(getContext().getOrCreateSymbol(symbol->getName()));
    }
  }

  /// Valid once the object is written.
  std::vector<Assembled::Statement> statements() {
    std::vector<Assembled::Statement> result;
    result.reserve(marks_.size());
    for (const Mark& mark : marks_) {
      result.push_back({.section = static_cast<int>(mark.fragment->getParent()->getOrdinal()),
                        .line = mark.line,
                        .offset = getAssembler().getFragmentOffset(*mark.fragment) + mark.offset,
                        .source = mark.source});
    }
    return result;
  }

 private:
  struct Mark {
    const llvm::MCFragment* fragment;
    std::size_t offset;
    int line;
    SourceLocation source;
  };

  void record() {
    if (!recording_ || !getCurrentSectionOnly()->isText()) return;
    marks_.push_back({getCurrentFragment(), getCurFragSize(), tracker->line_of(getStartTokLoc()), source_});
    if (marks_.size() > tracker->statement_limit()) {
      tracker->fail(marks_.back().line, fmt::format("a runaway macro or .rept expands to over {} instructions",
                                                    with_commas(kExpansionLimit)));
    }
  }

  std::vector<Mark> marks_;
  std::vector<std::pair<const llvm::MCSymbol*, int>> branches_;
  SourceLocation source_;
  bool recording_ = true;
};

/// Only the registry can attach the AMDGPU directives to a streamer, so it is told to make ours.
std::unique_ptr<RecordingStreamer> make_streamer(llvm::MCContext& context, const llvm::MCSubtargetInfo& subtarget,
                                                 llvm::raw_pwrite_stream& out) {
  const McTarget& mc = mc_target();
  llvm::Target target = *mc.llvm_target;
  llvm::TargetRegistry::RegisterELFStreamer(
      target,
      [](const llvm::Triple&, llvm::MCContext& owner, std::unique_ptr<llvm::MCAsmBackend>&& backend,
         std::unique_ptr<llvm::MCObjectWriter>&& writer,
         std::unique_ptr<llvm::MCCodeEmitter>&& emitter) -> llvm::MCStreamer* {
        return new RecordingStreamer(owner, std::move(backend), std::move(writer), std::move(emitter));
      });
  std::unique_ptr<llvm::MCAsmBackend> backend(target.createMCAsmBackend(subtarget, *mc.registers, mc.options));
  std::unique_ptr<llvm::MCObjectWriter> writer = backend->createObjectWriter(out);
  std::unique_ptr<llvm::MCCodeEmitter> emitter(target.createMCCodeEmitter(*mc.opcodes, context));
  return std::unique_ptr<RecordingStreamer>(static_cast<RecordingStreamer*>(target.createMCObjectStreamer(
      mc.triple, context, std::move(backend), std::move(writer), std::move(emitter), subtarget)));
}

/// By the numbers that .file gave them.
std::vector<std::string> source_paths(llvm::MCContext& context) {
  const llvm::MCDwarfLineTable& table = context.getMCDwarfLineTable(0);
  std::vector<std::string> paths;
  for (const llvm::MCDwarfFile& file : table.getMCDwarfFiles()) {
    const std::filesystem::path folder =
        file.DirIndex > 0 ? table.getMCDwarfDirs()[file.DirIndex - 1] : context.getCompilationDir().str();
    paths.push_back(folder / file.Name);
  }
  if (paths.empty()) paths.emplace_back();
  paths[0] = std::filesystem::path(context.getCompilationDir().str()) / table.getRootFile().Name;
  return paths;
}

}  // namespace

Assembled perform(const AssemblyTask& task, const std::string& file) {
  const McTarget& mc = mc_target();
  const auto subtarget = mc.subtarget(task.target, task.input.features);
  Tracker following(task.input, file);
  tracker = &following;
  llvm::MCContext context(mc.triple, mc.syntax.get(), mc.registers.get(), subtarget.get(), &following.sources,
                          &mc.options);
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(mc.llvm_target->createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(sections.get());
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  const std::unique_ptr<RecordingStreamer> streamer = make_streamer(context, *subtarget, out);
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(following.sources, context, *streamer, *mc.syntax));
  const std::unique_ptr<llvm::MCTargetAsmParser> operands(
      mc.llvm_target->createMCAsmParser(*subtarget, *parser, *mc.opcodes, mc.options));
  parser->setTargetParser(*operands);
  following.parser = parser.get();
  context.setDiagnosticHandler([](const llvm::SMDiagnostic& diagnostic, auto&&...) { tracker->report(diagnostic); });
  blame_line_with([] { return tracker->line_without_asking(tracker->parser->getStreamer().getStartTokLoc()); });
  for (const auto& [name, value] : task.symbols) context.setSymbolValue(*streamer, name, value);

  if (parser->Run(false, true)) following.fail(0, "LLVM cannot assemble this");
  streamer->end_of_input(!task.input.has_descriptor);
  const std::vector<std::string> paths = source_paths(context);
  streamer->finish();
  blame_line_with(nullptr);
  return {.object = object.str().str(), .statements = streamer->statements(), .source_paths = paths};
}

}  // namespace cdnasim::load
