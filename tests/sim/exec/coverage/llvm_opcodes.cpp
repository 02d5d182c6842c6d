#include "tests/sim/exec/coverage/llvm_opcodes.h"

#include <algorithm>
#include <map>
#include <optional>

#include <fmt/format.h>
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

const std::vector<std::string> kSharedRegisters = {"VGPR0", "VGPR0", "VGPR0", "VGPR1",  "VGPR2", "AGPR0", "AGPR2",
                                                   "SGPR0", "SGPR0", "VCC",   "VCC_LO", "M0",    "EXEC",  "EXEC_LO"};
const std::vector<std::string> kSelections = {"[0,1]", "[0,0,1]", "[0,0,1,0]", "[0,0,0,1]", "[1,0,0]"};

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
  explicit Surveyor(Target target, std::mt19937* random = nullptr)
      : random_(random),
        subtarget_(mc_.subtarget(target)),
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

  std::vector<OpcodeExample> vary(const std::vector<unsigned>& opcodes) {
    std::string text;
    for (const unsigned opcode : opcodes) {
      std::string line = print(with_operands(opcode));
      const llvm::StringRef name = mc_.opcodes->getName(opcode);
      const auto replace = [&](const std::string& from, const std::string& to) {
        if (contains(line, from)) line.replace(line.find(from), from.size(), to);
      };
      if (name.starts_with("V_DOT") || one_in(2)) line = line.substr(0, line.find(" op_sel"));
      if (name.contains("_MIX") && one_in(2)) line += " op_sel_hi:[1,0,0]";
      if (name.starts_with("V_") && !name.contains("_e32") && !contains(line, ":B") && one_in(3))
        line += " op_sel:" + any_of(kSelections);
      if (one_in(2)) replace("dst_sel:BYTE_0", "dst_sel:DWORD");
      if (one_in(2)) replace("UNUSED_PAD", "UNUSED_PRESERVE");
      if (one_in(2)) replace("row_mask:0x0 bank_mask:0x0", "row_mask:0xf bank_mask:0xf bound_ctrl:1");
      if (name.contains("F8F6F4") && one_in(2)) line += " cbsz:4 blgp:4";
      if (name.contains("_RTN") && !name.starts_with("DS_")) line += name.starts_with("S_") ? " glc" : " sc0";
      text += line + "\n";
    }
    assemble(text);
    return std::move(survey_.examples);
  }

 private:
  bool one_in(unsigned count) const { return (*random_)() % count == 0; }
  const std::string& any_of(const std::vector<std::string>& list) const { return list[(*random_)() % list.size()]; }

  int class_of(const llvm::MCOperandInfo& operand) const {
    return mc_.opcodes->getOpRegClassID(operand, subtarget_->getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo));
  }

  /// The register of a class that starts at `first`, if there is one.
  llvm::MCRegister starting_at(int register_class, const std::string& first) {
    const auto [entry, added] = registers_.try_emplace({register_class, first});
    if (!added) return entry->second;
    for (const llvm::MCPhysReg choice : mc_.registers->getRegClass(register_class)) {
      const llvm::StringRef name = mc_.registers->getName(choice);
      if (name == first || (name.contains("GPR") && name.split('_').first == first)) return entry->second = choice;
    }
    return {};
  }

  /// A vector register where there can be one, and a different one for each `position`.
  llvm::MCRegister pick(int register_class, int position) {
    for (int tries = random_ != nullptr && !one_in(3) ? 3 : 0; tries > 0; --tries) {
      if (const llvm::MCRegister shared = starting_at(register_class, any_of(kSharedRegisters)); shared && one_in(2))
        return shared;
    }
    if (random_ != nullptr) position = 1 + static_cast<int>((*random_)() % 5);
    for (const std::string& first : {"VGPR" + std::to_string(32 * position), "AGPR" + std::to_string(32 * position),
                                     "SGPR" + std::to_string(16 * position)}) {
      if (const llvm::MCRegister found = starting_at(register_class, first)) return found;
    }
    return mc_.registers->getRegClass(register_class).getRegister(0);
  }

  llvm::MCInst with_operands(unsigned opcode) {
    const llvm::MCInstrDesc& description = mc_.opcodes->get(opcode);
    const llvm::StringRef name = mc_.opcodes->getName(opcode);
    llvm::MCInst instruction;
    instruction.setOpcode(opcode);
    for (int position = 0; const llvm::MCOperandInfo& operand : description.operands()) {
      int tied = description.getOperandConstraint(instruction.size(), llvm::MCOI::TIED_TO);
      if (name.starts_with("V_DIV_SCALE") && instruction.size() == 5) tied = 3;  // It scales one of its own sources.
      const int register_class = class_of(operand);
      const bool takes_constant = instruction.size() >= description.getNumDefs() && !name.contains("_sdwa") &&
                                  operand.OperandType >= llvm::MCOI::OPERAND_FIRST_TARGET;
      if (tied >= 0) {
        instruction.addOperand(instruction.getOperand(tied));
      } else if (random_ != nullptr && takes_constant && one_in(6)) {
        instruction.addOperand(llvm::MCOperand::createImm(0));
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

  /// The compiler's own opcode, which has the name of the encoded one without its generation.
  std::optional<unsigned> pseudo_of(unsigned opcode) const {
    static const auto pseudos = [&] {
      std::map<std::string, unsigned> by_name;
      for (unsigned each = 0; each < mc_.opcodes->getNumOpcodes(); ++each) {
        if (mc_.opcodes->get(each).isPseudo()) by_name[mc_.opcodes->getName(each).str()] = each;
      }
      return by_name;
    }();
    const std::string name = mc_.opcodes->getName(opcode).str();
    std::string stem = name.substr(0, std::min(name.rfind("_vi"), name.rfind("_gfx9")));
    if (name.ends_with("_vcd")) stem += "_vgprcd";
    if (stem.starts_with("V_ADDC_CO") || stem.starts_with("V_SUBB")) stem.erase(stem.find("_CO"), 3);
    for (const std::string& candidate : {stem, stem + "_e64"}) {
      if (pseudos.contains(candidate)) return pseudos.at(candidate);
    }
    return std::nullopt;
  }

  std::string mir_of(const llvm::MCInst& instruction, const std::string& text) const {
    const std::optional<unsigned> pseudo = pseudo_of(instruction.getOpcode());
    if (!pseudo) return "";
    const llvm::MCInstrDesc& description = mc_.opcodes->get(*pseudo);
    const auto named = [&](llvm::MCRegister which) {
      const std::string name = lower_case(mc_.registers->getName(which));
      return "$" + name.substr(0, std::min(name.find("_gfx"), name.find("_vi")));
    };
    std::vector<std::string> results, operands;
    for (unsigned i = 0; i < description.getNumOperands(); ++i) {
      const int tied = description.getOperandConstraint(i, llvm::MCOI::TIED_TO);
      const unsigned from = tied >= 0 ? tied : i;
      const llvm::MCOperand operand = from < instruction.size() ? instruction.getOperand(from) : llvm::MCOperand();
      const std::string word =
          operand.isReg() ? named(operand.getReg()) : std::to_string(operand.isImm() ? operand.getImm() : 0);
      const int allowed = class_of(description.operands()[i]);
      if (contains(word, "gpr") && (allowed < 0 || !mc_.registers->getRegClass(allowed).contains(operand.getReg())))
        return "";
      (i < description.getNumDefs() ? results : operands).push_back(word);
    }
    if (contains(text, "_tr_b6 v[1:")) return "";  // Only the assembler takes it at an odd register.
    // LLVM's tables have these write VCC, whatever destination they name.
    if (contains(text, "_class_") && contains(text, "_sdwa") && results.at(0) != "$vcc") return "";
    for (const llvm::MCPhysReg which : description.implicit_defs()) operands.push_back("implicit-def " + named(which));
    for (const llvm::MCPhysReg which : description.implicit_uses()) operands.push_back("implicit " + named(which));
    if (contains(text, "UNUSED_PRESERVE")) operands.push_back("implicit " + results.at(0) + "(tied-def 0)");
    return fmt::format("{}{}{} {}", fmt::join(results, ", "), results.empty() ? "" : " = ",
                       mc_.opcodes->getName(*pseudo).str(), fmt::join(operands, ", "));
  }

  OpcodeExample example_of(const llvm::MCInst& instruction) const {
    const llvm::MCInstrDesc& description = mc_.opcodes->get(instruction.getOpcode());
    OpcodeExample example{.instruction = parse_instruction(print(instruction)), .opcode = instruction.getOpcode()};
    if (random_ != nullptr) {
      example.mir = mir_of(instruction, example.instruction.text);
      return example;
    }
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
  std::mt19937* random_;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
  std::map<std::pair<int, std::string>, llvm::MCRegister> registers_;
  OpcodeSurvey survey_;
};

}  // namespace

const OpcodeSurvey& llvm_opcodes(Target target) {
  static std::map<Target, OpcodeSurvey> surveys;
  if (!surveys.contains(target)) surveys[target] = Surveyor(target).survey();
  return surveys[target];
}

std::vector<OpcodeExample> varied_examples(Target target, const std::vector<unsigned>& opcodes, std::mt19937& random) {
  return Surveyor(target, &random).vary(opcodes);
}

}  // namespace cdnasim::testing
