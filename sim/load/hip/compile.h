// From source to machine code. Results are cached. All of these throw InputError with the compiler's messages.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/machine/basics.h"

namespace cdnasim::load {

inline constexpr std::string_view kBitcodeMagic = "BC\xC0\xDE";

struct CompileOptions {
  std::optional<Target> target;
  std::map<std::string, std::string> defines;
  std::vector<std::string> include_folders;
};

struct CompiledHip {
  std::string object;  ///< Linked, with line tables.
  std::string note;    ///< Which compiler made it.
};

/// The device code of a HIP file.
CompiledHip compile_hip(const std::filesystem::path& source, const CompileOptions& options);

/// LLVM IR, as text or bitcode. Without a target in `options`, it is compiled for the one that it names.
CompiledHip compile_llvm_ir(const std::filesystem::path& source, const CompileOptions& options);

/// Compiles and links a HIP file that has `main` into the host program `executable`, and returns the note on the
/// compiler. `runtime` is the libamdhip64 to link against, and the program finds it in that folder when it starts.
std::string build_hip_program(const std::filesystem::path& source, const CompileOptions& options,
                              const std::filesystem::path& runtime, const std::filesystem::path& executable);

}  // namespace cdnasim::load
