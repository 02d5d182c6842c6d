// LLVM's tables for one target. For the sources of this folder alone.
#pragma once

#include <memory>

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include "model/machine/basics.h"

namespace cdnasim::load {

struct McTarget {
  llvm::Triple triple{"amdgcn-amd-amdhsa"};
  llvm::MCTargetOptions options;
  const llvm::Target* llvm_target = nullptr;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCInstrInfo> opcodes;

  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(Target target, std::string_view features = {}) const {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        llvm_target->createMCSubtargetInfo(triple, name_of(target), features));
  }
};

inline const McTarget& mc_target() {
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

}  // namespace cdnasim::load
