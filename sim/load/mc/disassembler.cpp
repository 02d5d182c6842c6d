#include "sim/load/mc/disassembler.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/Support/TargetSelect.h>

#include "sim/load/mc/mc_target.h"
#include "sim/support/text.h"

namespace cdnasim::load {

const McTarget& mc_target() {
  static const McTarget* const shared = [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmParser();
    LLVMInitializeAMDGPUDisassembler();
    auto* mc = new McTarget;
    std::string ignored;
    mc->llvm_target = llvm::TargetRegistry::lookupTarget(mc->triple, ignored);
    mc->registers.reset(mc->llvm_target->createMCRegInfo(mc->triple));
    mc->syntax.reset(mc->llvm_target->createMCAsmInfo(*mc->registers, mc->triple, mc->options));
    mc->opcodes.reset(mc->llvm_target->createMCInstrInfo());
    return mc;
  }();
  return *shared;
}

struct Disassembler::Parts {
  Parts(const McTarget& mc, Target target)
      : subtarget(mc.subtarget(target)),
        context(mc.triple, mc.syntax.get(), mc.registers.get(), subtarget.get()),
        decoder(mc.llvm_target->createMCDisassembler(*subtarget, context)),
        printer(mc.llvm_target->createMCInstPrinter(mc.triple, 0, *mc.syntax, *mc.opcodes, *mc.registers)) {}

  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCDisassembler> decoder;
  std::unique_ptr<llvm::MCInstPrinter> printer;
};

Disassembler::Disassembler(Target target) : parts_(std::make_unique<Parts>(mc_target(), target)) {}
Disassembler::~Disassembler() = default;

Disassembler::Decoded Disassembler::decode(std::string_view bytes) const {
  llvm::MCInst instruction;
  std::uint64_t size = 0;
  std::string text;
  llvm::raw_string_ostream out(text);
  if (parts_->decoder->getInstruction(instruction, size, llvm::arrayRefFromStringRef(bytes), 0, out) ==
      llvm::MCDisassembler::Success) {
    text.clear();
    parts_->printer->printInst(&instruction, 0, "", *parts_->subtarget, out);
    // The printer puts a comment in the place of an operand that cannot be.
    if (!contains(text, "/*")) return {std::string(trim(text)), size};
  }
  std::uint32_t word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof word);
  return {fmt::format("{} {:#010x}", kDataWord, word), sizeof word};
}

}  // namespace cdnasim::load
