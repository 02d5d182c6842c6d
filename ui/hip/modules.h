// The code that a program has registered or loaded, with its kernels and variables.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/run/gpu.h"
#include "ui/hip/handles.h"

namespace cdnasim::hip {

class Runtime;

struct Module {
  std::string name;                  ///< Of the file that holds it.
  const void* registered = nullptr;  ///< A bundle in the program, which is loaded when it is first used.
  std::string code;
  std::optional<ModuleId> id;
  std::map<std::string, void*> managed;  ///< Variables that are pointers to managed memory.
};

/// A kernel or a variable.
struct Symbol {
  std::shared_ptr<Module> module;
  std::string name;
};

class Modules {
 public:
  explicit Modules(Runtime& runtime) : runtime_(runtime) {}

  Module* add_registered(const void* bundle);
  Module* load(std::string code, const std::string& name);

  /// With its kernels and variables.
  void remove(const Module* module);

  /// A program names these by the addresses of their stubs and shadows on the host.
  void add_kernel(const void* stub, const Module* module, const std::string& name);
  void add_variable(const void* shadow, const Module* module, const std::string& name);
  void add_managed_variable(void* memory, const Module* module, const std::string& name);
  bool is_managed_variable(std::uint64_t address) const;

  /// Returns a handle that `kernel` takes.
  const void* find_kernel(const Module* module, const std::string& name);
  const Symbol& kernel(const void* handle);
  std::shared_ptr<const Program> program(const Symbol& kernel);

  DeviceVariable find_variable(const Module* module, const std::string& name);
  DeviceVariable variable(const void* shadow);

  /// The usual product for the first target that the program's own code has.
  std::string usual_gpu() const;

 private:
  ModuleId loaded(Module& module);

  Runtime& runtime_;
  Handles<Module> modules_;
  const Module* last_registered_ = nullptr;  ///< The program's own code follows that of its libraries.
  std::map<const void*, std::shared_ptr<Symbol>> kernels_, variables_;
};

}  // namespace cdnasim::hip
