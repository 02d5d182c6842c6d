#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>

#include "sim/load/mc/mc_target.h"
#include "sim/load/mc/perform.h"
#include "sim/support/text.h"

namespace cdnasim::load {
namespace {

struct Disassembler {
  Disassembler(const McTarget& mc, Target target)
      : subtarget(mc.subtarget(target)),
        context(mc.triple, mc.syntax.get(), mc.registers.get(), subtarget.get()),
        decoder(mc.llvm_target->createMCDisassembler(*subtarget, context)),
        printer(mc.llvm_target->createMCInstPrinter(mc.triple, 0, *mc.syntax, *mc.opcodes, *mc.registers)) {}

  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCDisassembler> decoder;
  std::unique_ptr<llvm::MCInstPrinter> printer;
};

/// The instruction that `bytes` start with, or else a kDataWord.
std::pair<std::string, int> decode(const Disassembler& parts, std::string_view bytes) {
  llvm::MCInst instruction;
  std::uint64_t size = 0;
  std::string text;
  llvm::raw_string_ostream out(text);
  if (parts.decoder->getInstruction(instruction, size, llvm::arrayRefFromStringRef(bytes), 0, out) ==
      llvm::MCDisassembler::Success) {
    text.clear();
    parts.printer->printInst(&instruction, 0, "", *parts.subtarget, out);
    // The printer puts a comment in the place of an operand that cannot be.
    if (!contains(text, "/*")) return {std::string(trim(text)), size};
  }
  std::uint32_t word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof word);
  return {fmt::format("{} {:#010x}", kDataWord, word), sizeof word};
}

}  // namespace

DisassemblyTask::Reply perform(const DisassemblyTask& task, std::string_view code) {
  static std::map<Target, Disassembler> made;
  const Disassembler& disassembler = made.try_emplace(task.target, mc_target(), task.target).first->second;
  DisassemblyTask::Reply reply;
  for (std::size_t offset = 0; offset < task.end && offset + 4 <= code.size(); offset += reply.back().second) {
    reply.push_back(decode(disassembler, code.substr(offset)));
  }
  return reply;
}

}  // namespace cdnasim::load
