#include "ui/hip/modules.h"

#include <algorithm>
#include <set>

#include <dlfcn.h>
#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "sim/bundle/bundle.h"
#include "sim/load/object/processor.h"
#include "sim/support/text.h"
#include "ui/hip/runtime.h"

namespace cdnasim::hip {

Module* Modules::add_registered(const void* bundle) {
  Dl_info holder{};
  const bool named = dladdr(bundle, &holder) != 0 && holder.dli_fname != nullptr;
  const std::string name = named ? std::filesystem::path(holder.dli_fname).filename() : "the program";
  Module* module = modules_.add(std::make_shared<Module>(Module{name, bundle}));
  last_registered_ = module;
  return module;
}

Module* Modules::load(std::string code, const std::string& name) {
  const auto module = std::make_shared<Module>(Module{.name = name, .code = std::move(code)});
  try {
    loaded(*module);
  } catch (const InputError& error) {
    const bool is_code = module->code.starts_with("\177ELF") || load::is_bundle(module->code);
    throw Failure{is_code && !contains(error.what(), "damaged") ? Error::NoBinaryForGpu : Error::InvalidImage,
                  error.what()};
  }
  return modules_.add(module);
}

ModuleId Modules::loaded(Module& module) {
  if (module.id) return *module.id;
  if (module.registered != nullptr) module.code = load::code_at(module.registered, module.name);
  Gpu& gpu = runtime_.gpu();
  module.id = gpu.load_module_data(module.code, module.name);
  for (const auto& [name, memory] : module.managed)
    gpu.write(gpu.variable(*module.id, name).address, static_cast<const void*>(&memory), sizeof memory);
  return *module.id;
}

void Modules::remove(const Module* module) {
  modules_.remove(module);
  if (last_registered_ == module) last_registered_ = nullptr;
  for (auto* symbols : {&kernels_, &variables_})
    std::erase_if(*symbols, [&](const auto& entry) { return entry.second->module.get() == module; });
}

void Modules::add_kernel(const void* stub, const Module* module, const std::string& name) {
  kernels_.try_emplace(stub, std::make_shared<Symbol>(Symbol{modules_[module], name}));
}

void Modules::add_variable(const void* shadow, const Module* module, const std::string& name) {
  variables_.try_emplace(shadow, std::make_shared<Symbol>(Symbol{modules_[module], name}));
}

void Modules::add_managed_variable(void* memory, const Module* module, const std::string& name) {
  modules_[module]->managed[name] = memory;
}

bool Modules::is_managed_variable(std::uint64_t address) const {
  for (const auto& [handle, module] : modules_.all()) {
    if (std::ranges::any_of(module->managed, [&](const auto& one) { return address_of(one.second) == address; }))
      return true;
  }
  return false;
}

const void* Modules::find_kernel(const Module* module, const std::string& name) {
  for (const auto& [handle, known] : kernels_) {
    if (known->module.get() == module && known->name == name) return handle;
  }
  const auto symbol = std::make_shared<Symbol>(Symbol{modules_[module], name});
  try {
    require(program(*symbol)->symbol == name, Error::NotFound);
  } catch (const InputError& error) {
    // Libraries try names to see which exist, so only a damaged kernel is worth a word.
    const bool absent = contains(error.what(), "no kernel") || contains(error.what(), "kernels match");
    throw Failure{Error::NotFound, absent ? "" : error.what()};
  }
  return kernels_.emplace(symbol.get(), symbol).first->first;
}

const Symbol& Modules::kernel(const void* handle) {
  const auto found = kernels_.find(handle);
  if (found == kernels_.end()) throw Failure{Error::InvalidDeviceFunction, "that is no kernel of the program"};
  return *found->second;
}

std::shared_ptr<const Program> Modules::program(const Symbol& kernel) {
  return runtime_.gpu().kernel(loaded(*kernel.module), kernel.name);
}

DeviceVariable Modules::find_variable(const Module* module, const std::string& name) {
  const ModuleId id = loaded(*modules_[module]);
  try {
    return runtime_.gpu().variable(id, name);
  } catch (const InputError&) {
    throw Failure{Error::NotFound};
  }
}

DeviceVariable Modules::variable(const void* shadow) {
  if (is_managed_variable(address_of(shadow))) return {address_of(shadow), runtime_.allocations.block_at(shadow).bytes};
  const auto found = variables_.find(shadow);
  require(found != variables_.end(), Error::InvalidSymbol);
  return find_variable(found->second->module.get(), found->second->name);
}

std::string Modules::usual_gpu() const {
  std::set<Target> targets;
  if (last_registered_ != nullptr) {
    const auto add = [&](const std::vector<load::BundleEntry>& entries) {
      for (const load::BundleEntry& entry : entries) {
        if (const auto target = load::target_running(load::processor_in(entry.id), std::nullopt))
          targets.insert(*target);
      }
    };
    const std::string& name = last_registered_->name;
    load::for_each_bundle({load::code_at(last_registered_->registered, name)}, name, add);
  }
  return default_product(targets.empty() ? kDefaultTarget : *targets.begin());
}

}  // namespace cdnasim::hip
