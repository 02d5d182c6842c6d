#include "tests/sim/exec/coverage/llvm_opcodes.h"

#include <algorithm>
#include <map>
#include <optional>

#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Support/SourceMgr.h>

#include "sim/load/mc/mc_target.h"
#include "sim/support/text.h"

namespace cdnasim::testing {
namespace {

constexpr std::string_view kOtherGenerations[] = {"_gfx6", "_gfx7", "_gfx10", "_gfx11", "_gfx12", "_si", "_ci"};

/// Keeps what the assembler accepts.
class Collector : public llvm::MCStreamer {
 public:
  explicit Collector(llvm::MCContext& context) : MCStreamer(context) {}
  std::vector<llvm::MCInst> accepted;

  void emitInstruction(const llvm::MCInst& instruction, const llvm::MCSubtargetInfo&) override {
    accepted.push_back(instruction);
  }
  bool emitSymbolAttribute(llvm::MCSymbol*, llvm::MCSymbolAttr) override { return true; }
  void emitCommonSymbol(llvm::MCSymbol*, std::uint64_t, llvm::Align) override {}
};

class Surveyor {
 public:
  explicit Surveyor(Target target)
      : subtarget_(mc_.subtarget(target)),
        printer_(mc_.llvm_target->createMCInstPrinter(mc_.triple, 0, *mc_.syntax, *mc_.opcodes, *mc_.registers)) {}

  OpcodeSurvey survey() {
    std::set<std::string> lines;
    for (unsigned opcode = 0; opcode < mc_.opcodes->getNumOpcodes(); ++opcode) {
      const llvm::StringRef name = mc_.opcodes->getName(opcode);
      const bool foreign = std::ranges::any_of(kOtherGenerations, [&](std::string_view suffix) {
        return suffix.starts_with("_gfx") ? name.contains(suffix) : name.ends_with(suffix);
      });
      if (foreign || mc_.opcodes->get(opcode).isPseudo()) continue;
      const std::string line = print(with_operands(opcode));
      lines.insert(line);
      // Dot products take no op_sel, and v_writelane_b32 only one SGPR.
      if (name.starts_with("V_DOT")) lines.insert(line.substr(0, line.find(" op_sel")));
      if (name.starts_with("V_WRITELANE")) lines.insert(line.substr(0, line.rfind(' ')) + " 0");
      // An atomic that returns the old value must say so.
      if (name.contains("_RTN") && !name.starts_with("DS_"))
        lines.insert(line + (name.starts_with("S_") ? " glc" : " sc0"));
    }
    std::string text;
    for (const std::string& line : lines) text += line + "\n";
    assemble(text);
    for (const OpcodeExample& example : survey_.examples) survey_.without_example.erase(example.instruction.mnemonic);
    return std::move(survey_);
  }

 private:
  /// A vector register where there can be one, and a different one for each `position`.
  llvm::MCRegister pick(int register_class, int position) {
    const auto [entry, added] = picked_.try_emplace({register_class, position});
    if (!added) return entry->second;
    const llvm::MCRegisterClass& choices = mc_.registers->getRegClass(register_class);
    for (const std::string& first : {"VGPR" + std::to_string(32 * position), "AGPR" + std::to_string(32 * position),
                                     "SGPR" + std::to_string(16 * position)}) {
      const auto* found = std::ranges::find_if(choices, [&](llvm::MCPhysReg choice) {
        return llvm::StringRef(mc_.registers->getName(choice)).split('_').first == first;
      });
      if (found != choices.end()) return entry->second = *found;
    }
    return entry->second = choices.getRegister(0);
  }

  llvm::MCInst with_operands(unsigned opcode) {
    const llvm::MCInstrDesc& description = mc_.opcodes->get(opcode);
    llvm::MCInst instruction;
    instruction.setOpcode(opcode);
    for (int position = 0; const llvm::MCOperandInfo& operand : description.operands()) {
      const int tied = description.getOperandConstraint(instruction.size(), llvm::MCOI::TIED_TO);
      const int register_class =
          mc_.opcodes->getOpRegClassID(operand, subtarget_->getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo));
      if (tied >= 0) {
        instruction.addOperand(instruction.getOperand(tied));
      } else {
        instruction.addOperand(register_class >= 0 ? llvm::MCOperand::createReg(pick(register_class, position++))
                                                   : llvm::MCOperand::createImm(0));
      }
    }
    return instruction;
  }

  std::string print(const llvm::MCInst& instruction) const {
    std::string text;
    llvm::raw_string_ostream out(text);
    printer_->printInst(&instruction, 0, "", *subtarget_, out);
    // A remark on an operand would hide the line's end.
    return std::string(trim(text.substr(0, text.find("/*"))));
  }

  RegisterSet bits_of(llvm::MCRegister which) const {
    const llvm::StringRef name = mc_.registers->getName(which);
    if (name == "SCC") return RegisterSet().set(kSccBit);
    if (name == "MODE") return RegisterSet().set(kModeBit);
    const auto named = [](const std::string& text) {
      return registers_of(parse_instruction("s_nop " + lower_case(text)).operands[0]);
    };
    if (!name.contains("GPR")) return named(name.str());
    RegisterSet bits;
    for (const std::string_view part : split(name, '_')) bits |= named(std::string(part).erase(1, 3));  // VGPR4 is v4.
    return bits;
  }

  OpcodeExample example_of(const llvm::MCInst& instruction) const {
    const llvm::MCInstrDesc& description = mc_.opcodes->get(instruction.getOpcode());
    OpcodeExample example{.instruction = parse_instruction(print(instruction))};
    for (unsigned i = 0; i < instruction.size(); ++i) {
      if (!instruction.getOperand(i).isReg() || !instruction.getOperand(i).getReg()) continue;
      (i < description.getNumDefs() ? example.writes : example.reads) |= bits_of(instruction.getOperand(i).getReg());
    }
    for (const llvm::MCPhysReg implicit : description.implicit_uses()) example.reads |= bits_of(implicit);
    for (const llvm::MCPhysReg implicit : description.implicit_defs()) example.writes |= bits_of(implicit);
    return example;
  }

  void assemble(const std::string& text) {
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
    sources.setDiagHandler(
        [](const llvm::SMDiagnostic& error, void* missed) {
          const bool unknown = error.getMessage().starts_with("instruction not supported") ||
                               error.getMessage().starts_with("invalid instruction");
          const std::string mnemonic = error.getLineContents().split(' ').first.str();
          if (!unknown) static_cast<std::set<std::string>*>(missed)->insert(parse_instruction(mnemonic).mnemonic);
        },
        &survey_.without_example);
    llvm::MCContext context(mc_.triple, mc_.syntax.get(), mc_.registers.get(), subtarget_.get(), &sources);
    const std::unique_ptr<llvm::MCObjectFileInfo> sections(mc_.llvm_target->createMCObjectFileInfo(context, true));
    context.setObjectFileInfo(sections.get());
    Collector collector(context);
    mc_.llvm_target->createNullTargetStreamer(collector);
    const std::unique_ptr<llvm::MCAsmParser> parser(llvm::createMCAsmParser(sources, context, collector, *mc_.syntax));
    const std::unique_ptr<llvm::MCTargetAsmParser> operands(
        mc_.llvm_target->createMCAsmParser(*subtarget_, *parser, *mc_.opcodes, mc_.options));
    parser->setTargetParser(*operands);
    parser->Run(false, true);
    for (const llvm::MCInst& instruction : collector.accepted) survey_.examples.push_back(example_of(instruction));
  }

  const load::McTarget& mc_ = load::mc_target();
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
  std::map<std::pair<int, int>, llvm::MCRegister> picked_;
  OpcodeSurvey survey_;
};

}  // namespace

const OpcodeSurvey& llvm_opcodes(Target target) {
  static std::map<Target, OpcodeSurvey> surveys;
  if (!surveys.contains(target)) surveys[target] = Surveyor(target).survey();
  return surveys[target];
}

}  // namespace cdnasim::testing
