// A code file whose kernels share their variables, as when a program loads it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/load/load.h"

namespace cdnasim::load {

struct CodeUnit;

/// A library may hold thousands of code objects, so each is mapped when it is first used. All calls throw InputError.
class Module {
 public:
  /// How the device takes a code object: it finds room for `bytes`, and is then given what goes there.
  struct Memory {
    std::function<std::uint64_t(std::uint64_t bytes)> allocate;
    std::function<void(std::uint64_t address, const std::string& bytes)> write;
  };

  struct Variable {
    std::uint64_t address = 0, bytes = 0;
  };

  Module(std::filesystem::path path, const LoadOptions& options, Memory memory);

  /// Of a code object or a bundle in memory. `name` stands for the file in messages.
  Module(const std::string& name, std::string bytes, const LoadOptions& options, Memory memory);
  ~Module();

  /// `name` is as LoadOptions::kernel. The program has no segments of its own.
  std::shared_ptr<const Program> kernel(const std::string& name);

  /// By its symbol or its qualified name.
  Variable variable(const std::string& name);

  /// What a mapped code object held before anything wrote to it.
  std::string first_contents(std::uint64_t address, std::uint64_t bytes) const;

 private:
  void map(CodeUnit& unit) const;

  std::filesystem::path path_;
  Memory memory_;
  std::vector<CodeUnit> units_;
  std::map<std::string, std::shared_ptr<const Program>> kernels_;
};

}  // namespace cdnasim::load
