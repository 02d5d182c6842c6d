// Inputs for the loader, made by LLVM's own tools wherever there is one.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/load/load.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {

/// A kernel with a descriptor. Its first instruction is on line 6.
std::string kernel_assembly(const std::string& name, const std::string& body = "s_endpgm\n",
                            const std::string& directives = "");

/// Runs a program that must succeed, and returns what it prints.
std::string run_tool(const std::vector<std::string>& command);

/// The bytes of the linked code object.
std::string link_assembly(const std::string& assembly, const std::string& processor = "gfx942");

std::string load_error(const std::filesystem::path& path, const LoadOptions& options = {});
std::string assembly_error(const std::string& text, const LoadOptions& options = {});

std::vector<std::string> texts_of(const Program& program);

/// Assembles the program's listing, and checks that the same kernel comes out.
void check_listing(const Program& program);

}  // namespace cdnasim::testing
