// What the compiler's start-up code registers, and modules that the program loads itself.
#include <cstring>

#include "sim/bundle/bundle.h"
#include "sim/support/files.h"
#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

constexpr std::size_t kMaxModuleBytes = 4096 * kMiB;

struct BundleWrapper {
  std::uint32_t magic, version;
  const void* bundle;
};

}  // namespace

extern "C" {

Module* __hipRegisterFatBinary(const BundleWrapper* wrapper) {
  Module* module = nullptr;
  call(__func__, [&](Runtime& runtime) { module = runtime.modules.add_registered(wrapper->bundle); });
  return module;
}

void __hipUnregisterFatBinary(Module* module) {
  if (is_forked()) return;
  call(__func__, [&](Runtime& runtime) {
    // As in ROCm, a program's end waits for its work.
    runtime.streams.wait_for_all();
    runtime.modules.remove(module);
  });
}

void __hipRegisterFunction(Module* module, const void* stub, const char* /*host_name*/, const char* name) {
  call(__func__, [&](Runtime& runtime) { runtime.modules.add_kernel(stub, module, name); });
}

void __hipRegisterVar(Module* module, const void* shadow, const char* /*host_name*/, const char* name) {
  call(__func__, [&](Runtime& runtime) { runtime.modules.add_variable(shadow, module, name); });
}

void __hipRegisterManagedVar(Module* module, void** pointer, const void* first_value, const char* name,
                             std::size_t bytes) {
  call(__func__, [&](Runtime& runtime) {
    *pointer = std::memcpy(runtime.allocations.allocate(MemoryKind::Managed, bytes), first_value, bytes);
    runtime.modules.add_managed_variable(*pointer, module, name);
  });
}

Error hipModuleLoad(Module** out, const char* file) {
  return call(__func__, [&](Runtime& runtime) {
    require(out != nullptr && file != nullptr);
    std::string code;
    try {
      code = read_file(file, kMaxModuleBytes);
    } catch (const InputError& error) {
      throw Failure{Error::FileNotFound, error.what()};
    }
    give(out, runtime.modules.load(std::move(code), file));
  });
}

Error hipModuleLoadData(Module** out, const void* image) {
  return call(__func__, [&](Runtime& runtime) {
    const std::string name = "a module in memory";
    require(out != nullptr && image != nullptr);
    std::string code;
    try {
      code = load::code_at(image, name);
    } catch (const InputError& error) {
      throw Failure{Error::InvalidImage, error.what()};
    }
    give(out, runtime.modules.load(std::move(code), name));
  });
}

Error hipModuleUnload(Module* module) {
  return call(__func__, [&](Runtime& runtime) { runtime.modules.remove(module); });
}

Error hipModuleGetFunction(const void** out, Module* module, const char* name) {
  return call(__func__, [&](Runtime& runtime) {
    require(out != nullptr && name != nullptr && *name != '\0');
    give(out, runtime.modules.find_kernel(module, name));
  });
}

Error hipModuleGetGlobal(void** address, std::size_t* bytes, Module* module, const char* name) {
  return call(__func__, [&](Runtime& runtime) {
    require(name != nullptr);
    const DeviceVariable variable = runtime.modules.find_variable(module, name);
    give_if_wanted(address, pointer_to(variable.address));
    give_if_wanted(bytes, variable.bytes);
  });
}

}  // extern "C"

// Its options are for a compiler that AMD's runtime does not have.
CDNASIM_HIP_ALIAS(hipModuleLoadDataEx, hipModuleLoadData);
CDNASIM_HIP_ALIAS(hipModuleLoadFatBinary, hipModuleLoadData);

}  // namespace cdnasim::hip
