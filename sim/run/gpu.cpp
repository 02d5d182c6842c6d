#include "sim/run/gpu.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <map>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "model/machine/machine_file.h"
#include "model/memory/cache_contents.h"
#include "sim/exec/memory/device_memory.h"
#include "sim/load/module.h"
#include "sim/run/execution.h"
#include "sim/support/files.h"
#include "sim/support/hash.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// Appends `bytes` as scalars, each at its offset in the kernel's arguments.
void add_scalars(std::string_view bytes, std::uint32_t offset, std::vector<LaunchArgument>& scalars) {
  constexpr ElementType kTypes[] = {ElementType::U8, ElementType::U16, ElementType::U32, ElementType::U64};
  while (!bytes.empty()) {
    const std::size_t size = std::bit_floor(std::min(bytes.size(), sizeof(std::uint64_t)));
    LaunchArgument& scalar =
        scalars.emplace_back(LaunchArgument{.type = kTypes[std::countr_zero(size)], .offset = offset});
    std::memcpy(&scalar.bits, bytes.data(), size);
    bytes.remove_prefix(size);
    offset += size;
  }
}

std::vector<LaunchArgument> scalars_of(const Program& program, const std::vector<ArgumentValue>& values) {
  std::vector<KernelArgument> declared = program.arguments;
  std::erase_if(declared, [](const KernelArgument& argument) { return argument.kind.starts_with("hidden_"); });
  const auto refuse = [&](const std::string& cause) { throw InputError(program.file, 0, program.name + " " + cause); };
  if (program.has_metadata && values.size() != declared.size())
    refuse(fmt::format("takes {} arguments, not {}", declared.size(), values.size()));

  std::vector<LaunchArgument> scalars;
  for (std::size_t index = 0, end = 0; index < values.size(); ++index) {
    const std::size_t size = values[index].bytes.size();
    if (program.has_metadata && size != declared[index].size)
      refuse(fmt::format("takes {} bytes as argument {}, not {}", declared[index].size, index + 1, size));
    const std::size_t alignment = std::size_t{1} << std::min(std::countr_zero(size), 3);
    const std::size_t offset = program.has_metadata ? declared[index].offset : round_up(end, alignment);
    add_scalars(values[index].bytes, offset, scalars);
    end = offset + size;
  }
  return scalars;
}

}  // namespace

struct Gpu::State {
  /// The allocation that holds all of a range.
  Region& holder(DeviceAddress address, std::uint64_t bytes) const {
    Region* region = memory.region_near(address);
    if (region != nullptr && region->holds(address, address) && bytes <= region->end() - address) return *region;
    throw InputError(
        fmt::format("no allocation holds {} bytes at {:#x}, {}", with_commas(bytes), address, memory.locate(address)));
  }

  void write(DeviceAddress to, const void* from, std::uint64_t bytes) {
    if (bytes == 0) return;
    holder(to, bytes).update(to, from, bytes);
    caches.evict(machine->memory, to, bytes);
  }

  /// The device copies and fills with kernels of its own, whose data passes through the caches.
  void passed_through(DeviceAddress to, std::uint64_t written, std::uint64_t moved) {
    const MemoryValues& values = machine->memory;
    const auto capacity = [](const auto& cache) {
      return std::uint64_t{kLineBytes} * cache.channels * cache.sets * cache.ways;
    };
    if (moved >= capacity(values.l2) * machine->device.xcds) caches.l2.clear();
    if (moved >= capacity(values.llc)) caches.llc.reset();
    caches.evict(values, to, written);
  }

  load::Module::Memory module_memory(const std::filesystem::path& path) {
    return {[this, label = "the module " + path.filename().string()](std::uint64_t bytes) {
              return memory.allocate(label, bytes).about().base;
            },
            [this](DeviceAddress to, const std::string& bytes) { write(to, bytes.data(), bytes.size()); }};
  }

  template <class Run>
  auto noting_uses(const Run& run) {
    for (const auto& [base, region] : memory.regions()) region->clear_uses();
    auto result = run();
    uses.clear();
    for (const auto& [base, region] : memory.regions()) {
      if (const unsigned use = region->uses(); use != 0)
        uses.push_back({base, (use & Region::Read) != 0, (use & Region::Changed) != 0, (use & Region::Written) != 0});
    }
    return result;
  }

  load::Module& module(ModuleId id) {
    if (static_cast<std::size_t>(id) >= modules.size()) throw InputError("this Gpu has loaded no such module");
    return modules[static_cast<std::size_t>(id)];
  }

  /// The host writes a launch's arguments, buffers and code anew, at addresses that earlier launches had.
  void evict_own_data(const Job& job) {
    for (const DeviceAddress address : {kKernargAddress, kDispatchAddress})
      caches.evict(machine->memory, address, 4096);
    if (job.program->image_base == kImageBase && !job.program->instructions.empty()) {
      caches.evict(machine->memory, kImageBase, job.program->instructions.back().address + 1);
      caches.instructions.clear();
    }
    for (int buffer = 0; const LaunchArgument& argument : job.launch.arguments) {
      if (argument.buffer) caches.evict(machine->memory, buffer_address(buffer++), argument.buffer->bytes());
    }
  }

  Job on_this_machine(Job job) const {
    if (job.machine != machine && job.program->target != machine->target) {
      throw InputError(job.program->file, 0,
                       fmt::format("the code is for {}, but {} is a {}", name_of(job.program->target), machine->name,
                                   name_of(machine->target)));
    }
    job.gpu = name;
    job.settings = settings;
    job.machine = machine;
    return job;
  }

  std::string name;
  std::vector<std::string> settings;
  std::shared_ptr<const Machine> machine;
  DeviceMemory memory;
  CacheContents caches;
  std::deque<load::Module> modules;
  std::map<DeviceAddress, std::uint64_t> allocations;  ///< With the number of each.
  std::vector<AllocationUse> uses;
  std::uint64_t allocations_made = 0;
  double now_us = 0;
};

Gpu::Gpu(const std::string& name, const std::vector<std::string>& settings)
    : Gpu(Job{.gpu = name,
              .settings = settings,
              .machine = std::make_shared<const Machine>(load_machine(name, settings))}) {}

Gpu::Gpu(const Job& job) : state_(new State{.name = job.gpu, .settings = job.settings, .machine = job.machine}) {}
Gpu::Gpu(Gpu&&) noexcept = default;
Gpu& Gpu::operator=(Gpu&&) noexcept = default;
Gpu::~Gpu() = default;

const Machine& Gpu::machine() const { return *state_->machine; }

DeviceAddress Gpu::allocate(std::uint64_t bytes, std::string name) {
  ++state_->allocations_made;
  if (name.empty()) name = fmt::format("allocation {}", state_->allocations_made);
  const Region& region = state_->memory.allocate(std::move(name), bytes);
  return state_->allocations.emplace(region.about().base, state_->allocations_made).first->first;
}

DeviceAddress Gpu::map(void* memory, std::uint64_t bytes) {
  const auto base = reinterpret_cast<DeviceAddress>(memory);
  const auto& regions = state_->memory.regions();
  const auto after = regions.lower_bound(base + bytes);
  if (base == 0 || bytes == 0 || bytes > kMaxBufferBytes ||
      (after != regions.begin() && std::prev(after)->second->end() > base))
    throw InputError(fmt::format("{} bytes at {:#x} cannot be mapped, or are already", with_commas(bytes), base));
  state_->memory.add({.name = fmt::format("host allocation {}", ++state_->allocations_made),
                      .base = base,
                      .size = bytes,
                      .host = static_cast<std::byte*>(memory)});
  return state_->allocations.emplace(base, state_->allocations_made).first->first;
}

std::optional<Allocation> Gpu::allocation_at(DeviceAddress address, std::uint64_t reach) const {
  const Region* region = state_->memory.region_near(address);
  if (region == nullptr || address + reach - region->about().base >= region->about().size + 2 * reach) return {};
  return Allocation{region->about().base, region->about().size};
}

std::uint64_t Gpu::fingerprint(DeviceAddress allocation) const {
  const auto region = state_->memory.regions().find(allocation);
  if (region == state_->memory.regions().end()) return 0;
  // A later allocation may have the same address.
  const auto number = state_->allocations.find(allocation);
  return region->second->fingerprint() + hash_bits(number != state_->allocations.end() ? number->second + 1 : 1, 64);
}

void Gpu::free(DeviceAddress allocation) {
  if (state_->allocations.erase(allocation) == 0)
    throw InputError(fmt::format("no allocation starts at {:#x}", allocation));
  const Region& region = *state_->memory.region_near(allocation);
  state_->caches.evict(state_->machine->memory, allocation, region.about().size);
  state_->memory.free(region);
}

void Gpu::write(DeviceAddress to, const void* from, std::uint64_t bytes) { state_->write(to, from, bytes); }

void Gpu::read(void* to, DeviceAddress from, std::uint64_t bytes) const {
  if (bytes > 0) state_->holder(from, bytes).read(from, to, bytes);
}

void Gpu::copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) {
  if (bytes == 0) return;
  Region &source = state_->holder(from, bytes), &target = state_->holder(to, bytes);
  std::vector<std::byte> part(std::min<std::uint64_t>(bytes, kMiB));
  for (std::uint64_t done = 0; done < bytes; done += part.size()) {
    const std::uint64_t size = std::min(part.size(), bytes - done);
    // From the end, if the ranges may overlap that way.
    const std::uint64_t offset = to > from ? bytes - done - size : done;
    source.read(from + offset, part.data(), size);
    target.update(to + offset, part.data(), size);
  }
  state_->passed_through(to, bytes, 2 * bytes);
}

void Gpu::fill(DeviceAddress to, std::uint8_t value, std::uint64_t bytes) {
  if (bytes == 0) return;
  Region& region = state_->holder(to, bytes);
  const std::vector<std::uint8_t> part(std::min<std::uint64_t>(bytes, kMiB), value);
  for (std::uint64_t done = 0; done < bytes; done += part.size())
    region.update(to + done, value != 0 ? part.data() : nullptr, std::min(part.size(), bytes - done));
  state_->passed_through(to, bytes, bytes);
}

void Gpu::displace(DeviceAddress to, std::uint64_t bytes) { state_->passed_through(to, bytes, bytes); }

void Gpu::advance_clocks(double microseconds) { state_->now_us += microseconds; }

ModuleId Gpu::load_module(const std::filesystem::path& path, const Defines& defines) {
  state_->modules.emplace_back(path, LoadOptions{.target = machine().target, .defines = defines},
                               state_->module_memory(path));
  return ModuleId{state_->modules.size() - 1};
}

ModuleId Gpu::load_module_data(std::string bytes, const std::string& name) {
  state_->modules.emplace_back(name, std::move(bytes), LoadOptions{.target = machine().target},
                               state_->module_memory(name));
  return ModuleId{state_->modules.size() - 1};
}

std::string Gpu::first_contents(ModuleId module, DeviceVariable variable) const {
  return state_->module(module).first_contents(variable.address, variable.bytes);
}

std::shared_ptr<const Program> Gpu::kernel(ModuleId module, const std::string& name) {
  return state_->module(module).kernel(name);
}

const std::vector<AllocationUse>& Gpu::last_uses() const { return state_->uses; }

DeviceVariable Gpu::variable(ModuleId module, const std::string& name) {
  const auto [address, bytes] = state_->module(module).variable(name);
  return {address, bytes};
}

Job Gpu::job(const KernelCall& call) {
  const std::shared_ptr<const Program> program = kernel(call.module, call.kernel);
  return state_->on_this_machine({.launch = {.code = program->file,
                                             .kernel = call.kernel,
                                             .grid = call.grid,
                                             .block = call.block,
                                             .dynamic_lds = call.dynamic_lds,
                                             .arguments = scalars_of(*program, call.arguments)},
                                  .program = program});
}

Result Gpu::launch(const KernelCall& call, const EngineOptions& options) {
  return simulate(job(call), {.values = true, .engine = options});
}

UntimedResult Gpu::launch_untimed(const KernelCall& call, const EngineOptions& options) {
  return run_untimed(job(call), {.values = true, .engine = options});
}

Result Gpu::simulate(const Job& job, const RunOptions& options) {
  state_->evict_own_data(job);
  Result result = state_->noting_uses([&] {
    return cdnasim::simulate(state_->on_this_machine(job), options,
                             {.memory = &state_->memory, .caches = &state_->caches, .start_us = state_->now_us});
  });
  if (options.values) advance_clocks(result.time_us);
  return result;
}

UntimedResult Gpu::run_untimed(const Job& job, const RunOptions& options) {
  return state_->noting_uses([&] {
    return cdnasim::run_untimed(state_->on_this_machine(job), options,
                                {.memory = &state_->memory, .start_us = state_->now_us});
  });
}

DeviceMemory& Gpu::memory() { return state_->memory; }

Result simulate(const Job& job, const RunOptions& options) { return Gpu(job).simulate(job, options); }
UntimedResult run_untimed(const Job& job, const RunOptions& options) { return Gpu(job).run_untimed(job, options); }

}  // namespace cdnasim
