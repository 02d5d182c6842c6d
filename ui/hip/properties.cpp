// What the device says about itself, from the machine file.
#include <cctype>
#include <cstring>
#include <vector>

#include <fmt/core.h>

#include "model/machine/machine.h"
#include "ui/hip/runtime.h"

namespace cdnasim::hip {
namespace {

constexpr int kNone = -1;
constexpr std::size_t kNameBytes = 256;

/// hipDeviceProp_t, which HIP 6 laid out anew.
struct PropertiesLayout {
  std::size_t bytes, architecture_name;
  int column;
};
constexpr PropertiesLayout kHip5Properties{792, 396, 0}, kHip6Properties{1472, 1160, 1};

struct Property {
  int attribute;               ///< In hipDeviceAttribute_t.
  std::array<int, 2> offsets;  ///< In each layout.
  std::uint64_t value;
  int bytes = 4;
};

/// Those that are not listed are zero.
std::vector<Property> properties_of(const Machine& machine, std::uint64_t memory_bytes) {
  const MemoryValues& memory = machine.memory;
  const std::uint64_t lds = machine.lds.size, cus = machine.cus(), version = traits_of(machine.target).isa_version;
  const std::uint64_t threads = kSimdsPerCu * kLanes * machine.cu.wave_slots, most = INT32_MAX, block = 1024;
  const std::uint64_t registers = kSimdsPerCu * kLanes * machine.cu.vgprs, bus_bits = 64 * memory.llc.channels;
  const std::uint64_t l2_bytes = kLineBytes * memory.l2.channels * memory.l2.sets * memory.l2.ways;
  const auto khz = static_cast<std::uint64_t>(1000 * memory.clock.peak_mhz);
  // HBM3 moves four bits a clock on each wire.
  const auto memory_khz = static_cast<std::uint64_t>(memory.hbm.peak_gb_per_s * 2e6 / static_cast<double>(bus_bits));
  return {{84, {256, 288}, memory_bytes, 8},     // totalGlobalMem
          {74, {264, 296}, lds, 8},              // sharedMemPerBlock
          {75, {kNone, 696}, lds, 8},            // sharedMemPerBlockOptin
          {76, {kNone, 640}, lds, 8},            // sharedMemPerMultiprocessor
          {10002, {376, 1416}, lds, 8},          // maxSharedMemoryPerMultiProcessor
          {71, {272, 304}, registers},           // regsPerBlock
          {72, {kNone, 648}, registers},         // regsPerMultiprocessor
          {87, {276, 308}, kLanes},              // warpSize
          {56, {280, 320}, block},               // maxThreadsPerBlock
          {26, {284, 324}, block},               // maxThreadsDim
          {27, {288, 328}, block},               //
          {28, {292, 332}, block},               //
          {29, {296, 336}, most},                // maxGridSize
          {30, {300, 340}, 1 << 16},             //
          {31, {304, 344}, 1 << 16},             //
          {57, {344, 624}, threads},             // maxThreadsPerMultiProcessor
          {25, {kNone, 712}, threads / block},   // maxBlocksPerMultiProcessor
          {63, {336, 388}, cus},                 // multiProcessorCount
          {10015, {kNone, kNone}, cus},          // the same, physical
          {5, {308, 348}, khz},                  // clockRate
          {10000, {352, 1424}, 1'000'000},       // clockInstructionRate
          {10017, {kNone, kNone}, 100'000},      // the wall clock's rate
          {60, {312, 608}, memory_khz},          // memoryClockRate
          {59, {316, 612}, bus_bits},            // memoryBusWidth
          {19, {340, 616}, l2_bytes},            // l2CacheSize
          {23, {328, 360}, version / 1000},      // major
          {61, {332, 364}, version / 100 % 10},  // minor
          {83, {320, 352}, most, 8},             // totalConstMem
          {58, {712, 312}, most, 8},             // memPitch
          {81, {720, 368}, 256, 8},              // textureAlignment
          {82, {728, 376}, 256, 8},              // texturePitchAlignment
          {kNone, {356, 1428}, 0x97FF},          // arch: atomics, doubles, votes, shuffles, fences and 3D grids
          {2, {kNone, 600}, 2},                  // asyncEngineCount
          {3, {388, 400}, 1},                    // canMapHostMemory
          {4, {kNone, 684}, 1},                  // canUseHostPointerForRegisteredMem
          {8, {360, 576}, 1},                    // concurrentKernels
          {9, {780, 676}, 1},                    // concurrentManagedAccess
          {10, {656, 688}, 1},                   // cooperativeLaunch
          {12, {kNone, 384}, 1},                 // deviceOverlap
          {14, {kNone, 632}, 1},                 // globalL1CacheSupported
          {20, {kNone, 636}, 1},                 // localL1CacheSupported
          {24, {772, 652}, 1},                   // managedMemory
          {78, {kNone, 628}, 1},                 // streamPrioritiesSupported
          {85, {kNone, 604}, 1},                 // unifiedAddressing
          {88, {kNone, 744}, 1},                 // memoryPoolsSupported
          {90, {kNone, 728}, 1}};                // hostRegisterSupported
}

/// cdnasim-measure knows by the last word that nothing here is a measurement.
std::string device_name(const Machine& machine) {
  std::string product = machine.name;
  for (char& letter : product) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return fmt::format("AMD Instinct {:.200} (cdnasim stand-in)", product);
}

Error give_properties(const char* name, void* out, int device, const PropertiesLayout& layout) {
  return call(name, [&](Runtime& runtime) {
    require(out != nullptr);
    require(device == 0, Error::InvalidDevice);
    const Machine& machine = runtime.machine();
    char* bytes = static_cast<char*>(std::memset(out, 0, layout.bytes));
    device_name(machine).copy(bytes, kNameBytes - 1);
    fmt::format("{}:sramecc+:xnack-", name_of(machine.target)).copy(bytes + layout.architecture_name, kNameBytes - 1);
    for (const Property& property : properties_of(machine, runtime.allocations.capacity())) {
      if (const int offset = property.offsets[layout.column]; offset != kNone)
        std::memcpy(bytes + offset, &property.value, property.bytes);
    }
  });
}

}  // namespace

extern "C" {

Error hipGetDevicePropertiesR0000(void* out, int device) {
  return give_properties(__func__, out, device, kHip5Properties);
}

Error hipGetDevicePropertiesR0600(void* out, int device) {
  return give_properties(__func__, out, device, kHip6Properties);
}

Error hipDeviceGetAttribute(int* out, int attribute, int device) {
  return call(__func__, [&](Runtime& runtime) {
    constexpr int kLastCommon = 91, kFirstOfAmd = 10000, kLastOfAmd = 10017, kXcds = 10018;
    require(device == 0, Error::InvalidDevice);
    if (attribute == kXcds) return give(out, runtime.machine().device.xcds);
    if (attribute < 0 || (attribute > kLastCommon && attribute < kFirstOfAmd) || attribute > kLastOfAmd)
      throw Failure{Error::InvalidValue, fmt::format("attribute {} is not known", attribute)};
    give(out, 0);
    for (const Property& property : properties_of(runtime.machine(), runtime.allocations.capacity())) {
      if (property.attribute == attribute) give(out, std::min<std::uint64_t>(property.value, INT32_MAX));
    }
  });
}

Error hipDeviceGetName(char* out, int bytes, int device) {
  return call(__func__, [&](Runtime& runtime) {
    require(device == 0, Error::InvalidDevice);
    require(out != nullptr && bytes > 0);
    out[device_name(runtime.machine()).copy(out, bytes - 1)] = '\0';
  });
}

Error hipDeviceGetPCIBusId(char* out, int bytes, int device) {
  return call(__func__, [&](Runtime&) {
    constexpr std::string_view kAddress = "0000:00:00.0";
    require(device == 0, Error::InvalidDevice);
    require(out != nullptr && bytes > std::ssize(kAddress));
    out[kAddress.copy(out, kAddress.size())] = '\0';
  });
}

Error hipDeviceComputeCapability(int* major, int* minor, int device) {
  constexpr int kMajor = 23, kMinor = 61;
  const Error error = hipDeviceGetAttribute(major, kMajor, device);
  return error != Error::Success ? error : hipDeviceGetAttribute(minor, kMinor, device);
}

Error hipDeviceTotalMem(std::size_t* out, int device) {
  return call(__func__, [&](Runtime& runtime) {
    require(device == 0, Error::InvalidDevice);
    give(out, runtime.allocations.capacity());
  });
}

}  // extern "C"

CDNASIM_HIP_ALIAS(hipGetDeviceProperties, hipGetDevicePropertiesR0000);

}  // namespace cdnasim::hip
