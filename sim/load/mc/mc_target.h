// LLVM's tables for one target. For the sources of this folder alone.
#pragma once

#include <memory>

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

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

/// Made once. Call it before isolating work, so that no child makes it again or finds it half made.
const McTarget& mc_target();

}  // namespace cdnasim::load
