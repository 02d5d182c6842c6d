// A simulated device whose memory and caches last from one launch to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "sim/run/run.h"

namespace cdnasim {

class DeviceMemory;

/// A pointer as kernels see it. It may be moved within its allocation by adding bytes.
using DeviceAddress = std::uint64_t;

/// A code file that a Gpu has loaded.
enum class ModuleId : std::size_t {};

struct DeviceVariable {
  DeviceAddress address = 0;
  std::uint64_t bytes = 0;
};

struct Allocation {
  DeviceAddress address = 0;
  std::uint64_t bytes = 0;
};

/// What a run did with an allocation, or with a module's variables.
struct AllocationUse {
  DeviceAddress address = 0;
  bool read = false;  ///< Without RunOptions::values: its data reached an address or a branch.
  bool changed = false;
  bool written = false;  ///< A store or an atomic was aimed at it, whether or not that was carried out.
};

/// The bytes of one of a kernel's arguments: a DeviceAddress, a number or a struct, of the size that the kernel
/// declares.
struct ArgumentValue {
  template <class Value>
    requires(std::is_trivially_copyable_v<Value> && !std::is_pointer_v<Value>)
  ArgumentValue(const Value& value) : ArgumentValue(&value, sizeof value) {}  // NOLINT(google-explicit-constructor)
  ArgumentValue(const void* value, std::size_t size) : bytes(static_cast<const char*>(value), size) {}

  std::string bytes;
};

struct KernelCall {
  ModuleId module{};
  std::string kernel;        ///< Any unique part of its name.
  Dimensions grid{1, 1, 1};  ///< In workgroups.
  Dimensions block{64, 1, 1};
  std::uint32_t dynamic_lds = 0;
  std::vector<ArgumentValue> arguments;
};

/// One thread uses a Gpu at a time; several Gpus may be used at once. A bad address or name throws InputError, and a
/// launch that throws leaves memory as it was.
class Gpu {
 public:
  /// `name` is a product or a machine file, and `settings` are KEY=VALUE.
  explicit Gpu(const std::string& name, const std::vector<std::string>& settings = {});
  explicit Gpu(const Job& job);  ///< The machine that the job was prepared for.
  Gpu(Gpu&&) noexcept;
  Gpu& operator=(Gpu&&) noexcept;
  ~Gpu();

  const Machine& machine() const;

  /// Holds zeros, and takes the host's memory only where it is written. Messages use `name`, or else a number.
  DeviceAddress allocate(std::uint64_t bytes, std::string name = {});
  void free(DeviceAddress allocation);

  /// Lets kernels use the host's memory at its own address, until that is given to `free`.
  DeviceAddress map(void* memory, std::uint64_t bytes);

  /// The allocation or module that holds the address, or else one that lies within `reach` bytes of it.
  std::optional<Allocation> allocation_at(DeviceAddress address, std::uint64_t reach = 0) const;

  /// Changes whenever the contents of the allocation do, and when it is freed.
  std::uint64_t fingerprint(DeviceAddress allocation) const;

  // What these write is in no cache afterwards. A copy or a fill that is larger than a cache empties it.
  void write(DeviceAddress to, const void* from, std::uint64_t bytes);
  void copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes);
  void fill(DeviceAddress to, std::uint8_t value, std::uint64_t bytes);
  void read(void* to, DeviceAddress from, std::uint64_t bytes) const;

  /// Does to the caches what a fill does, and changes no data.
  void displace(DeviceAddress to, std::uint64_t bytes);

  /// The clocks that kernels read also advance with each launch that is timed with values.
  void advance_clocks(double microseconds);

  /// Takes any code file that `run` does. Its kernels share its variables.
  ModuleId load_module(const std::filesystem::path& path, const Defines& defines = {});

  /// Takes the bytes of a code object or a bundle. `name` stands for the file in messages.
  ModuleId load_module_data(std::string bytes, const std::string& name);
  DeviceVariable variable(ModuleId module, const std::string& name);

  /// What a variable held when its module was loaded.
  std::string first_contents(ModuleId module, DeviceVariable variable) const;

  std::shared_ptr<const Program> kernel(ModuleId module, const std::string& name);

  /// Computes all values into memory, and times the launch from what the caches hold.
  Result launch(const KernelCall& call, const EngineOptions& options = {});

  /// Computes the same values sooner, and leaves the caches as they are.
  UntimedResult launch_untimed(const KernelCall& call, const EngineOptions& options = {});

  /// For the two that follow, which change memory only with RunOptions::values.
  Job job(const KernelCall& call);
  Result simulate(const Job& job, const RunOptions& options = {});
  UntimedResult run_untimed(const Job& job, const RunOptions& options = {});

  /// The allocations that the last launch or run touched.
  const std::vector<AllocationUse>& last_uses() const;

  /// For the tools that run a job on this memory, such as check_kernel.
  DeviceMemory& memory();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cdnasim
