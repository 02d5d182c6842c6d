// The assembly of a schedule's kernel, in its parts. schedule_kernel.cpp puts them together.
#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

#include "sim/tools/schedule/generate/kernel_plan.h"
#include "sim/tools/schedule/generate/phases.h"
#include "sim/tools/schedule/generate/schedule_kernel.h"

namespace cdnasim {

/// Registers with fixed jobs. Those of A are followed by those of B.
namespace kernel_registers {
inline constexpr int kWorkgroupId = 2;    // s2, s3; s[0:1] points to the arguments.
inline constexpr int kDescriptor = 4;     // s[4:7], s[8:11], and C's in s[12:15].
inline constexpr int kShadowLimit = 16;   // s[16:17], s[18:19]
inline constexpr int kIncrement = 20;     // s20, s21
inline constexpr int kStep = 22;          // s[22:23]: the temporaries that GRIncA and GRIncB share.
inline constexpr int kWriteAddress = 24;  // s24, s25
inline constexpr int kWriteSwap = 26;     // s26, s27
inline constexpr int kWriteOffset = 28;   // With three buffers.
inline constexpr int kReadOffset = 29;
inline constexpr int kLoopCounter = 30;
inline constexpr int kWave = 31;
inline constexpr int kScalarTemporary = 32;
inline constexpr int kWrapIteration = 36;  // The loop counter's value where a staggered K wraps round.
inline constexpr int kFirstTile = 37;
inline constexpr int kWrap = 38;  // s[38:39], s[40:41]
inline constexpr int kScalars = 42;

inline constexpr int kReadAddress = 1;  // v1, v2
inline constexpr int kReadSwap = 3;     // v3, v4: the XOR mask, or with three buffers the address in the first.
inline constexpr int kOutputOffset = 5;
inline constexpr int kLaneWriteAddress = 12;  // v12, v13: without DirectToLds.
inline constexpr int kLaneWriteSwap = 14;     // v14, v15
}  // namespace kernel_registers

class Assembly {
 public:
  /// Adds one instruction or directive, indented.
  template <class... Arguments>
  void operator()(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    line("  " + fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void line(std::string_view content) {
    text_ += content;
    text_ += '\n';
    ++lines_;
  }

  int lines() const { return lines_; }
  std::string& text() { return text_; }

 private:
  std::string text_;
  int lines_ = 0;
};

/// The instruction that a step stands for.
std::string instruction_of(const Schedule& schedule, const KernelPlan& plan, Phase phase, Step step);

/// Turns the workgroup's number into its tile's, and finds the K tile at which it starts.
void write_mapping(Assembly& out, const KernelPlan& plan, const Expansion& expansion);

/// Sets up every register for the first load.
void write_setup(Assembly& out, const KernelPlan& plan, const Expansion& expansion);

/// Stores the accumulators to C.
void write_results(Assembly& out, const KernelPlan& plan);

}  // namespace cdnasim
