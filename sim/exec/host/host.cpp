#include "sim/exec/host/host.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "sim/exec/host/heap.h"
#include "sim/exec/host/printf_text.h"
#include "sim/exec/wave/stores_needed.h"
#include "sim/exec/wave/wave.h"
#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

constexpr std::size_t kMostOutput = 64 * kMiB;

struct HostcallBuffer {
  std::uint64_t headers, payloads, doorbell, free_stack, ready_stack, index_mask;
};

struct PacketHeader {
  std::uint64_t next;
  LaneMask lanes;
  std::uint32_t service, control;
};

constexpr std::uint64_t kPackets = 1 << 16;
constexpr std::uint64_t kSlotBytes = 64;  ///< Of one lane in a packet's payload.
constexpr HostcallBuffer kBuffer{.headers = kHostcallAddress + 4096,
                                 .payloads = kHostcallAddress + 2 * kMiB,
                                 .doorbell = kHostcallAddress + 128,
                                 .index_mask = kPackets - 1};
constexpr std::uint64_t kFreeStack = kHostcallAddress + offsetof(HostcallBuffer, free_stack);
constexpr std::uint64_t kReadyStack = kHostcallAddress + offsetof(HostcallBuffer, ready_stack);

constexpr std::uint32_t kPrintfService = 2, kMemoryService = 3;

// A message comes in parts, each behind a descriptor: these two bits, its length in words from bit 5, and its number.
constexpr std::uint64_t kBegins = 1, kEnds = 2;
constexpr int kNumberShift = 8;

/// The printf buffer starts with the offset of its next record and its size; the offset counts from their end.
constexpr std::uint64_t kRecords = kPrintfAddress + 8;
constexpr std::uint32_t kFirstRecord = 8;
constexpr std::uint32_t kFormatIsHashed = 2;

bool declares(const Program& program, std::string_view kind) {
  return std::ranges::count(program.arguments, kind, &KernelArgument::kind) > 0;
}

std::string bytes_at(const DeviceMemory& memory, std::uint64_t address, std::size_t size) {
  std::string bytes(size, '\0');
  memory.read(address, bytes.data(), static_cast<int>(size));
  return bytes;
}

[[noreturn]] void fail_assertion(std::string_view text, const Wave& wave, int lane) {
  KernelFault fault(
      fmt::format("{}\n  in workgroup {}, thread {}", trim(text), wave.workgroup->number, wave.index * kLanes + lane));
  fault.assertion_failed = true;
  throw KernelFault(fault);
}

}  // namespace

Host::Host(const Program& program, DeviceMemory& memory, DeviceMemory* lasting, bool has_values)
    : program_(&program), memory_(&memory), has_values_(has_values) {
  if (declares(program, "hidden_hostcall_buffer")) {
    const std::uint64_t size = kBuffer.payloads - kHostcallAddress + kPackets * kLanes * kSlotBytes;
    memory.add({.name = "the hostcall buffer", .base = kHostcallAddress, .size = size});
    memory.put(kHostcallAddress, kBuffer);
  }
  if (declares(program, "hidden_hostcall_buffer") || declares(program, "hidden_heap_v1"))
    Heap::map(lasting != nullptr ? *lasting : memory);
  if (declares(program, "hidden_printf_buffer")) {
    memory.add({.name = "the printf buffer", .base = kPrintfAddress, .size = kMostOutput});
    memory.put<std::uint32_t>(kPrintfAddress + 4, kMostOutput);
  }
}

bool Host::answer(Access& access, Wave& wave) {
  if (access.reached == 0) return false;
  const std::uint64_t address = access.addresses[std::countr_zero(access.reached)];
  if (address != kFreeStack && address != kReadyStack && address != kPrintfAddress) return false;
  if (!has_values_) throw StoresNeeded({});
  called_ = true;
  auto& data = access.data;
  for_each_lane(access.reached, [&](int lane) {
    const auto pair = [&](int first) { return data[first][lane] | std::uint64_t{data[first + 1][lane]} << 32; };
    std::uint64_t old = 0;
    if (address == kPrintfAddress) {
      old = reserve_record(data[1][lane], data[0][lane]);
    } else if (address == kFreeStack) {
      old = exchange_packet(pair(2), pair(0));
    } else {
      serve_packet(pair(0) % kPackets, wave);
    }
    data[0][lane] = static_cast<std::uint32_t>(old);
    data[1][lane] = static_cast<std::uint32_t>(old >> 32);
  });
  return true;
}

/// The stack seems to hold only packet 0. A wave that tries to take that one is told of another, which is then its own.
std::uint64_t Host::exchange_packet(std::uint64_t expected, std::uint64_t desired) {
  if (expected != 0) return expected;
  if (desired != 0) {
    free_packets_.push_back(desired % kPackets);
    return 0;
  }
  if (free_packets_.empty()) {
    if (++packets_made_ >= kPackets)
      throw KernelFault(fmt::format("over {} waves call the host at once", kPackets - 1));
    return packets_made_;
  }
  const std::uint64_t packet = free_packets_.back();
  free_packets_.pop_back();
  return packet;
}

/// Likewise, the next record seems to be at 0. An offset past the end makes printf give up.
std::uint32_t Host::reserve_record(std::uint32_t expected, std::uint32_t desired) {
  if (expected != 0) return expected;
  const std::uint64_t start = record_ends_.empty() ? kFirstRecord : record_ends_.back();
  if (kRecords + start + desired > kPrintfAddress + kMostOutput) {
    output_dropped_ = true;
    return kMostOutput;
  }
  record_ends_.push_back(start + desired);
  return start;
}

void Host::serve_packet(std::uint64_t packet, Wave& wave) {
  const std::uint64_t place = kBuffer.headers + packet * sizeof(PacketHeader);
  auto header = memory_->get<PacketHeader>(place);
  if (header.service != kPrintfService && header.service != kMemoryService) {
    throw KernelFault(
        fmt::format("{}: the kernel calls service {} of the host; only printf, assert and malloc are served",
                    program_->file, header.service));
  }
  for_each_lane(header.lanes, [&](int lane) {
    const std::uint64_t slots = kBuffer.payloads + (packet * kLanes + lane) * kSlotBytes;
    memory_->put(slots,
                 header.service == kPrintfService ? continue_message(slots, wave, lane) : serve_memory(slots, wave));
  });
  header.control = 0;
  memory_->put(place, header);
}

/// Returns the descriptor for the next part, or after the last what printf returns.
std::uint64_t Host::continue_message(std::uint64_t slots, Wave& wave, int lane) {
  const auto descriptor = memory_->get<std::uint64_t>(slots);
  const std::uint64_t number = (descriptor & kBegins) != 0 ? ++messages_begun_ : descriptor >> kNumberShift;
  std::string& so_far = messages_[number];
  so_far += bytes_at(*memory_, slots + 8, 8 * (descriptor >> 5 & 7));
  const bool asserts = so_far.starts_with('\1') && contains(so_far, "Device-side assertion");
  if (asserts && asserting_ == nullptr) asserting_ = &wave;
  if ((descriptor & kEnds) == 0) return number << kNumberShift;

  // A word that is 1 for standard error comes first, then the format.
  const std::string message = std::move(messages_.extract(number).mapped());
  std::string_view rest = std::string_view(message).substr(std::min<std::size_t>(message.size(), 8));
  const std::string_view format = take_padded_string(rest);
  const std::string text = printf_text(format, rest);
  if (asserts) fail_assertion(text, wave, lane);
  output_dropped_ |= output_.size() + text.size() > kMostOutput;
  if (!output_dropped_) output_ += text;
  return text.size();
}

std::uint64_t Host::serve_memory(std::uint64_t slots, const Wave& wave) const {
  const Heap heap(*memory_);
  const auto address = memory_->get<std::uint64_t>(slots);
  if (address == 0) return heap.allocate(memory_->get<std::uint64_t>(slots + 8));
  if (heap.free(address)) return 0;
  throw KernelFault(
      fmt::format("{}: free({:#x}) of memory that malloc did not return, or that is already free\n"
                  "  in workgroup {}",
                  program_->file, address, wave.workgroup->number));
}

/// A record is its size and flags, the format or its hash, and the arguments. The metadata has "0:0:HASH,FORMAT".
std::string Host::buffered_output() const {
  std::map<std::uint64_t, std::string_view> formats;
  for (const std::string_view entry : program_->printf_formats) {
    const std::size_t comma = entry.find(',');
    if (!entry.starts_with("0:0:") || comma == std::string_view::npos) continue;
    formats[parse_integer(fmt::format("0x{}", entry.substr(4, comma - 4))).value_or(0)] = entry.substr(comma + 1);
  }
  std::string text;
  for (std::uint32_t start = kFirstRecord; const std::uint32_t end : record_ends_) {
    const std::uint64_t record = kRecords + start;
    const std::uint32_t size = end - std::exchange(start, end);
    const auto control = memory_->get<std::uint32_t>(record);
    // A fault may have come before the record was written.
    if (control >> 2 != size || size < 12 || text.size() > kMostOutput) continue;
    const std::string bytes = bytes_at(*memory_, record + 4, size - 4);
    std::string_view rest = bytes;
    if ((control & kFormatIsHashed) != 0) {
      text += printf_text(formats[memory_->get<std::uint64_t>(record + 4)], rest.substr(8));
    } else {
      const std::string_view format = take_padded_string(rest);
      text += printf_text(format, rest);
    }
  }
  return text;
}

std::string Host::output() const { return output_ + buffered_output(); }

std::vector<std::string> Host::assumptions() const {
  std::vector<std::string> list;
  if (called_) list.emplace_back("The host serves printf and malloc at once; on a GPU they take longer.");
  if (output_dropped_) list.push_back(fmt::format("Output past {} MiB was dropped.", kMostOutput / kMiB));
  return list;
}

}  // namespace cdnasim
