#include "sim/tools/profile/launch_saver.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstring>
#include <deque>
#include <optional>

#include <fmt/core.h>

#include "sim/analysis/wording.h"
#include "sim/exec/host/heap.h"
#include "sim/launch/launch_text.h"
#include "sim/launch/npy.h"
#include "sim/launch/pointers.h"
#include "sim/load/catalog.h"
#include "sim/support/files.h"
#include "sim/support/text.h"
#include "sim/tools/inspect/arguments.h"

namespace cdnasim::profiling {
namespace {

constexpr int kMostSavedLaunches = 10'000;
constexpr std::uint64_t kMostSavedBytes = std::uint64_t{16} << 30;
constexpr std::size_t kMostPointers = 250'000;
constexpr std::size_t kMostBufferArguments = 100;  ///< Further pointers lead to named buffers.
constexpr std::size_t kLongestFileName = 40;

/// Programs form pointers to the end of a buffer, and a little before it where indices start at 1.
constexpr std::uint64_t kPointerReach = 1 << 16;

std::string name_by_contents(std::string_view bytes) {
  return fmt::format("{:016x}-{}", std::hash<std::string_view>()(bytes), bytes.size());
}

std::string file_name_of(std::string_view kernel, std::int64_t number) {
  kernel = kernel.substr(0, kernel.find('<'));
  std::string name(kernel.substr(kernel.rfind(':') + 1, kLongestFileName));
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return fmt::format("{:04}-{}", number, name);
}

std::uint64_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint64_t word = 0;
  bytes.copy(reinterpret_cast<char*>(&word), sizeof word, offset);
  return word;
}

}  // namespace

/// One launch file while it is being put together.
class LaunchSaver::Draft {
 public:
  Draft(LaunchSaver& saver, const KernelCall& call, const std::vector<AllocationUse>& uses)
      : saver_(saver), gpu_(*saver.gpu_), call_(call), job_(gpu_.job(call)), program_(*job_.program) {
    for (const AllocationUse& use : uses) uses_.emplace(use.address, use);
    for (const ArgumentGuide& guide : describe_arguments(program_, launch_hints(program_)))
      guides_.emplace(guide.offset, guide);
  }

  Launch launch() {
    add_arguments();
    for (const auto& [address, use] : uses_) {
      if (address != program_.image_base && address != Heap::kAddress) name_of_buffer(*gpu_.allocation_at(address));
    }
    if (uses_.contains(program_.image_base)) add_set_variables();
    // Filling one may lead to more.
    while (!unfilled_.empty()) {
      const auto [buffer, place] = unfilled_.front();
      unfilled_.pop_front();
      fill(*buffer, place);
    }

    Launch launch = job_.launch;
    launch.kernel = program_.symbol;
    launch.gpu = job_.gpu;
    for (auto& [index, address] : owners_) {
      arguments_[index].buffer = std::move(buffers_.extract(address).mapped());
      arguments_[index].pointer.target.clear();
    }
    launch.arguments = std::move(arguments_);
    for (auto& [address, buffer] : buffers_) launch.buffers.push_back(std::move(buffer));
    for (auto& [address, variable] : variables_) launch.variables.push_back(std::move(variable));
    if (launch.buffers.size() > kMaxNamedBuffers)
      throw LimitReached{fmt::format("it uses over {} allocations", with_commas(kMaxNamedBuffers))};
    return launch;
  }

 private:
  /// Gpu::job has split each argument into words of up to eight bytes, from its start.
  void add_arguments() {
    for (LaunchArgument argument : job_.launch.arguments) {
      const auto guide = guides_.find(*argument.offset);
      const bool known = guide != guides_.end();
      const auto allocation =
          size_of(argument.type) == 8 ? gpu_.allocation_at(argument.bits, kPointerReach) : std::nullopt;
      const bool first = allocation && !buffers_.contains(allocation->address);
      if (const std::optional<Pointer> pointer = allocation ? pointer_to(argument.bits, *allocation) : std::nullopt) {
        argument.pointer = *pointer;
        if (first && buffers_.contains(allocation->address) && owners_.size() < kMostBufferArguments) {
          owners_.emplace(arguments_.size(), allocation->address);
          if (known && allocation->bytes % size_of(guide->second.type) == 0)
            buffers_[allocation->address].type = guide->second.type;
        }
      } else if (known && !guide->second.pointer && size_of(guide->second.type) == size_of(argument.type) &&
                 std::isfinite(decode_element(guide->second.type, argument.bits))) {
        argument.type = guide->second.type;
      }
      arguments_.push_back(std::move(argument));
    }
  }

  const std::string& name_of_buffer(const Allocation& allocation) {
    const auto [entry, added] = buffers_.try_emplace(allocation.address);
    if (added) {
      entry->second.name = fmt::format("buffer{}", buffers_.size());
      unfilled_.emplace_back(&entry->second, allocation);
    }
    return entry->second.name;
  }

  const std::string& name_of_variable(const DataSymbol& symbol) {
    const auto [entry, added] = variables_.try_emplace(symbol.address);
    if (added) {
      entry->second.name = symbol.symbol;
      unfilled_.emplace_back(&entry->second, Allocation{program_.image_base + symbol.address, symbol.size});
    }
    return entry->second.name;
  }

  /// An address in the kernel's own module goes by the variable that holds it, or else by the nearest.
  std::optional<Pointer> pointer_to(DeviceAddress address, const Allocation& allocation) {
    if (allocation.address == Heap::kAddress) throw LimitReached{"it uses what an earlier launch got from malloc"};
    if (allocation.address != program_.image_base)
      return Pointer{name_of_buffer(allocation), static_cast<std::int64_t>(address - allocation.address)};
    const auto offset = static_cast<std::int64_t>(address - program_.image_base);
    const auto plus = [&](const DataSymbol& symbol) { return offset - static_cast<std::int64_t>(symbol.address); };
    const auto nearest = std::ranges::min_element(program_.data_symbols, {}, [&](const DataSymbol& symbol) {
      return std::tuple(static_cast<std::uint64_t>(plus(symbol)) >= symbol.size, !symbol.external,
                        std::abs(plus(symbol)));
    });
    if (nearest == program_.data_symbols.end()) return std::nullopt;
    return Pointer{name_of_variable(*nearest), plus(*nearest)};
  }

  /// Zeros are saved too, or the launch would be warned that nothing set them.
  void add_set_variables() {
    for (const DataSymbol& symbol : program_.data_symbols) {
      const DeviceAddress address = program_.image_base + symbol.address;
      const std::string bytes = contents_of({address, symbol.size});
      const bool is_users = symbol.external && !contains(lower_case(symbol.symbol), "__hip_");
      if (bytes != gpu_.first_contents(call_.module, {address, symbol.size}) ||
          (is_users && bytes.find_first_not_of('\0') == std::string::npos))
        name_of_variable(symbol);
    }
  }

  std::string contents_of(const Allocation& place) const {
    if (place.bytes > kMostSavedBytes)
      throw LimitReached{fmt::format("it reaches an allocation of over {}", byte_size(kMostSavedBytes))};
    std::string bytes(place.bytes, '\0');
    gpu_.read(bytes.data(), place.address, place.bytes);
    return bytes;
  }

  /// Only data that reaches an address can hold a pointer that matters, and only to an allocation that is used.
  void take_pointers(std::string& bytes, BufferSpec& buffer) {
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 4) {
      const std::uint64_t word = word_at(bytes, at);
      if (word + kPointerReach < uses_.begin()->first) continue;
      const auto allocation = gpu_.allocation_at(word, kPointerReach);
      if (!allocation || !uses_.contains(allocation->address)) continue;
      const std::optional<Pointer> pointer = pointer_to(word, *allocation);
      if (!pointer) continue;
      if (++pointers_ > kMostPointers)
        throw LimitReached{fmt::format("its buffers hold over {} pointers", with_commas(kMostPointers))};
      buffer.pointers.emplace(at, *pointer);
      std::memset(&bytes[at], 0, sizeof word);
      at += 4;
    }
  }

  void fill(BufferSpec& buffer, const Allocation& place) {
    buffer.count = place.bytes / size_of(buffer.type);
    const auto use = uses_.find(gpu_.allocation_at(place.address)->address);
    if (use == uses_.end()) return;
    std::string bytes = contents_of(place);
    if (use->second.read) take_pointers(bytes, buffer);
    // A fill counts as invented data, which must not be said of what steers the kernel.
    if (use->second.read || bytes.find_first_not_of('\0') != std::string::npos) saver_.store(bytes, buffer);
  }

  LaunchSaver& saver_;
  Gpu& gpu_;
  const KernelCall& call_;
  const Job job_;
  const Program& program_;
  std::map<DeviceAddress, AllocationUse> uses_;
  std::map<std::uint32_t, ArgumentGuide> guides_;  ///< By offset.
  std::vector<LaunchArgument> arguments_;
  std::map<std::size_t, DeviceAddress> owners_;  ///< The arguments that are the first to point into an allocation.
  std::map<DeviceAddress, BufferSpec> buffers_, variables_;
  std::deque<std::pair<BufferSpec*, Allocation>> unfilled_;
  std::size_t pointers_ = 0;
};

void LaunchSaver::store(std::string_view bytes, BufferSpec& buffer) {
  const std::string name = name_by_contents(bytes) + ".npy";
  buffer.fill = BufferSpec::Fill::File;
  buffer.file = folder_ / "data" / name;
  if (!stored_.contains(name)) {
    if (stored_bytes_ + bytes.size() > kMostSavedBytes)
      throw LimitReached{fmt::format("the saved data would exceed {}", byte_size(kMostSavedBytes))};
    stored_bytes_ += bytes.size();
    std::filesystem::create_directories(buffer.file.parent_path());
    write_npy(buffer.file, buffer.type, bytes);
    stored_.emplace(name, buffer.type);
  }
  buffer.type = stored_.at(name);
  buffer.count = bytes.size() / size_of(buffer.type);
}

std::string LaunchSaver::save(const KernelCall& call, std::string_view code, const std::vector<AllocationUse>& uses,
                              std::int64_t number) {
  if (++launches_ > kMostSavedLaunches)
    throw LimitReached{fmt::format("{} launches are saved already", with_commas(kMostSavedLaunches))};
  Launch launch = Draft(*this, call, uses).launch();
  if (!code_files_.contains(call.module)) {
    const std::filesystem::path file = folder_ / "code" / (name_by_contents(code) + ".hsaco");
    std::filesystem::create_directories(file.parent_path());
    write_file(file, code);
    code_files_.emplace(call.module, file);
  }
  launch.code = code_files_.at(call.module);
  const std::string name = file_name_of(gpu_->kernel(call.module, call.kernel)->name, number) + ".toml";
  write_file(folder_ / name, launch_text(launch, folder_));
  return name;
}

}  // namespace cdnasim::profiling
