// The caches, memory and clock. Latencies are unloaded, in cycles, from a load's issue to the end of its wait.
// configs/cdna3.toml explains each value.
#pragma once

namespace cdnasim {

inline constexpr int kMostL1Ways = 128;

struct MemoryValues {
  struct L1 {
    int sets, ways, latency, bytes_per_cycle, queue, bytes_in_flight;
    bool hashes_sets;
  } l1;

  struct ScalarCache {
    int size, latency, prefetch_lines;
    bool always_hits, starts_warm;
  } scalar_cache, instruction_cache;

  struct Tlb {
    int entries;
    double miss_ns;
  } tlb;

  struct L2 {
    int channels, sets, ways, latency, scalar_latency, store_latency, dirty_bytes, misses_per_channel;
    double read_bytes_per_cycle, write_bytes_per_cycle, atomic_cycles, merge_cycles, write_back_ns, invalidate_ns;
    bool always_hits, starts_warm;
  } l2;

  struct Fabric {
    double read_gb_per_s, write_gb_per_s;
    int borrowed_bytes;  ///< No key. On a share of a link, a burst of this size passes in time that others leave free.
  } fabric;

  struct Llc {
    int channels, sets, ways;
    double latency_ns, spread_ns, gb_per_s, queue_ns, atomic_ns, same_line_atomic_ns;
    bool starts_warm;
  } llc;

  struct Hbm {
    double gib, latency_ns, peak_gb_per_s, efficiency, queue_ns, refresh_ns, refresh_interval_ns;
  } hbm;

  struct Host {
    double latency_ns, gb_per_s;
  } host;

  struct Clock {
    double peak_mhz, mhz, launch_us, write_back_us_per_mb, longest_write_back_us;
  } clock;

  struct Power {
    double budget_w;
    double product_pj_32_bit, product_pj_16_bit, product_pj_8_bit, product_pj_4_bit, product_pj_int8;
    double lds_pj_per_byte, l2_pj_per_byte, hbm_pj_per_byte;
  } power;

  /// load_machine has already divided the other values by these.
  struct Partition {
    int compute, memory;
  } partition;
};

}  // namespace cdnasim
