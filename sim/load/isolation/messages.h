// What the loader asks of cdnasim-llvm. A request is two messages: an archive of a task's kind, its job and the task,
// and then the bytes to work on. The reply is an archive of the task's Reply or the text of an error, and its outcome.
#pragma once

#include "model/machine/basics.h"
#include "sim/isa/inline_frame_keys.h"
#include "sim/load/text/assembly_text.h"
#include "sim/support/archive.h"

namespace cdnasim {
void fields(auto& archive, SourceLocation& it) { archive(it.file, it.line, it.calls); }
}  // namespace cdnasim

namespace cdnasim::load {

enum class TaskKind : std::uint8_t { Assemble, Disassemble, ReadDebugLines };

/// The last byte of a reply. After a failure the program has ended.
inline constexpr std::string_view kSucceeded = "S", kFailed = "F";

struct IsolatedJob {
  std::string file;      ///< Named in messages.
  std::string activity;  ///< "assembling"
  std::string advice;    ///< Follows a message about time or memory.
  double cpu_seconds = 0;
  std::size_t memory_bytes = 0;
};
void fields(auto& archive, IsolatedJob& it) {
  archive(it.file, it.activity, it.advice, it.cpu_seconds, it.memory_bytes);
}

struct Assembled {
  /// Where the code of a statement starts. Inside a macro or an included file, `line` is that of the call.
  struct Statement {
    int section = 0;
    int line = 0;
    std::uint64_t offset = 0;
    SourceLocation source;  ///< From .loc; the file is in `source_paths`.
  };

  std::string object;                 ///< A relocatable ELF file.
  std::vector<Statement> statements;  ///< By section and offset.
  std::vector<std::string> source_paths;
};
void fields(auto& archive, Assembled::Statement& it) { archive(it.section, it.line, it.offset, it.source); }
void fields(auto& archive, Assembled& it) { archive(it.object, it.statements, it.source_paths); }

struct AssemblyTask {
  static constexpr TaskKind kKind = TaskKind::Assemble;
  using Reply = Assembled;

  AssemblyText input;
  Target target = kDefaultTarget;
  std::map<std::string, std::int64_t> symbols;
};
void fields(auto& archive, AssemblyTask& it) {
  archive(it.input.text, it.input.lines, it.input.features, it.input.has_descriptor, it.target, it.symbols);
}

/// The mnemonic of a word that is no instruction.
inline constexpr std::string_view kDataWord = ".long";

/// The bytes are code.
struct DisassemblyTask {
  static constexpr TaskKind kKind = TaskKind::Disassemble;
  using Reply = std::vector<std::pair<std::string, int>>;  ///< The text and size of each instruction or kDataWord.

  Target target = kDefaultTarget;
  std::size_t end = 0;  ///< No instruction starts here or later.
};
void fields(auto& archive, DisassemblyTask& it) { archive(it.target, it.end); }

struct DebugLines {
  std::vector<std::string> paths;
  std::vector<SourceLocation> locations;  ///< One for each instruction, or none without debug information.
  std::vector<InlineStack> stacks;
};
void fields(auto& archive, DebugLines& it) { archive(it.paths, it.locations, it.stacks); }

/// The bytes are an ELF file.
struct DebugLinesTask {
  static constexpr TaskKind kKind = TaskKind::ReadDebugLines;
  using Reply = DebugLines;

  std::vector<std::uint64_t> section_addresses;       ///< Empty for a linked file.
  std::vector<std::pair<std::uint64_t, int>> places;  ///< Address and section.
};
void fields(auto& archive, DebugLinesTask& it) { archive(it.section_addresses, it.places); }

}  // namespace cdnasim::load
