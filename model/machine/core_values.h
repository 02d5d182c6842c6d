// Timing inside a CU, in cycles unless the name says otherwise. configs/cdna3.toml explains each value.
#pragma once

#include <cstdint>

namespace cdnasim {

/// LDS opcodes that share lane groups and a bank count. Each is a section of the machine file.
enum class LdsClass : std::uint8_t {
  ReadB32,  ///< Also narrower reads and each half of read2_b32.
  ReadB64,
  ReadB96,
  ReadB128,
  Read2B64,
  ReadTransposedB64,
  WriteB32,  ///< Also narrower writes, 32-bit atomics, permutes and each half of write2_b32.
  WriteB64,  ///< Also 64-bit atomics and each half of write2_b64.
  WriteB96,
  WriteB128,
};
inline constexpr int kLdsClasses = 10;

struct CoreValues {
  struct Issue {
    int valu_to_memory, valu_to_salu, valu_to_branch, salu_to_branch, salu_to_vmem, taken_branch, barrier, sleep;
  } issue;

  struct Fetch {
    int block_bytes, latency, interval;
  } fetch;

  struct Valu {
    int slow, transcendental, transcendental_f64;
    bool pairs;
  } valu;

  struct Mfma {
    int pass, valu_block, wide_valu_block, wide_memory_block, scaled_hold, scaled_lead, packed_gap;
  } mfma;

  struct LdsTiming {
    int latency, write_latency, return_bytes, send_dword, queue, data_queue, queue_linger, swizzle;
  } lds;

  struct Dispatch {
    int wave_interval, first_issue, refill, jitter, seed;
    double workgroup_interval;
  } dispatch;
};

}  // namespace cdnasim
