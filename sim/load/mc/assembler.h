#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/machine/basics.h"
#include "sim/isa/instruction.h"
#include "sim/load/text/assembly_text.h"

namespace cdnasim::load {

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

/// `symbols` are defined beforehand. Throws InputError, naming `file` and the line.
Assembled assemble(const AssemblyText& input, const std::string& file, Target target,
                   const std::map<std::string, std::int64_t>& symbols);

}  // namespace cdnasim::load
