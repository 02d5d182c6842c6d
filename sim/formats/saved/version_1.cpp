// The layout below is that of released files, so it never changes, whatever becomes of the structs.
#include "sim/formats/saved/version_1.h"

#include <functional>

#include "sim/result/noise.h"
#include "sim/support/archive.h"
#include "sim/support/files.h"
#include "sim/support/text.h"

namespace cdnasim::saved {
namespace {

/// Keys make a record many times as long, so a damaged count could otherwise exhaust memory.
constexpr std::size_t kMaxKeyedBytes = 3072 * kMiB;

/// Copies one value.
using Step = std::function<void(ArchiveReader&, ArchiveWriter&)>;

template <class Value>
Value copy(ArchiveReader& in, ArchiveWriter& out) {
  Value value{};
  in(value);
  out(value);
  return value;
}

Step numbers(int count) {
  return [count](ArchiveReader& in, ArchiveWriter& out) {
    for (int i = 0; i < count; ++i) copy<std::int64_t>(in, out);
  };
}

Step list(const Step& element) {
  return [element](ArchiveReader& in, ArchiveWriter& out) {
    for (auto left = copy<std::uint64_t>(in, out); left > 0; --left) element(in, out);
  };
}

/// Neighbouring members of one type.
struct Members {
  std::string_view keys;
  Step step = numbers(1);
};

Step record(const std::vector<Members>& members) {
  std::vector<std::pair<std::string, Step>> entries;
  for (const auto& [keys, step] : members) {
    for (const std::string_view key : split(keys, ' ')) entries.emplace_back(key, step);
  }
  return [entries](ArchiveReader& in, ArchiveWriter& out) {
    for (const auto& entry : entries) out.write_entry(entry.first, [&] { entry.second(in, out); });
    out.end_record();
    if (out.output().size() > kMaxKeyedBytes) throw InputError("it unpacks to too much");
  };
}

Step program_layout() {
  const Step text = copy<std::string>;
  const Step descriptor = record(
      {{"present code_object_version vgprs agprs sgprs allocated_vgprs lds_bytes scratch_bytes kernarg_bytes "
        "dynamic_stack max_workgroup_size"},
       {"required_workgroup_size", numbers(3)},
       {"private_segment_buffer dispatch_ptr queue_ptr kernarg_ptr dispatch_id flat_scratch_init private_segment_size "
        "preload_dwords preload_offset_dwords user_sgprs"},
       {"workgroup_id", numbers(3)},
       {"workgroup_info workitem_id_dimensions mode"}});
  return record(
      {{"name symbol file", text},
       {"target"},
       {"instructions", list(record({{"text", text}, {"address size branch_target line source_file source_line"}}))},
       {"entry"},
       {"descriptor", descriptor},
       {"has_metadata"},
       {"arguments", list(record({{"name kind", text}, {"offset size"}}))},
       {"listing", text},
       {"listing_is_input"},
       {"source_files", list(record({{"path text", text}}))},
       {"assumptions", list(text)}});
}

Step result_layout() {
  const Step text = copy<std::string>;
  const Step hits = numbers(2);
  const Step lds_access = numbers(2 * 64 + 2);
  const Step counter = [text](ArchiveReader& in, ArchiveWriter& out) {
    text(in, out);
    copy<std::int64_t>(in, out);
  };
  const Step causes =
      record({{"issue start fetch arbitration valu_busy mfma_busy interlock lds_queue memory_queue wait_lds wait_vmem "
               "wait_smem barrier branch nop drain"}});
  const Step xcd = record({{"workgroups"},
                           {"l1_reads l2_reads l2", hits},
                           {"l2_channels", list(hits)},
                           {"l1_sets", list(numbers(1))},
                           {"fabric_read_bytes fabric_write_bytes"}});
  const Step instruction = record({{"executions taken"},
                                   {"cycles", causes},
                                   {"busy_cycles lds_conflict_cycles lds_unaligned_cycles unknown_addresses lines"}});
  const Step wave = record({{"workgroup wave xcd cu simd slot begin end"},
                            {"causes", causes},
                            {"truncated first_attempt"},
                            {"events", list(numbers(7))}});
  const Step recording = record({{"waves", list(wave)},
                                 {"lds_accesses", list(lds_access)},
                                 {"footprints lines", list(numbers(2))},
                                 {"truncated"}});
  const Step loop = record({{"first last iterations"}, {"cycles", causes}, {"cycles_per_iteration mfma_efficiency"}});
  const Step finding = record(
      {{"kind", text}, {"severity"}, {"instructions", list(numbers(1))}, {"message fix what_if", text}, {"cost"}});
  return record({{"gpu gpu_argument", text},
                 {"settings", list(text)},
                 {"xcds cus_per_xcd workgroups"},
                 {"resources", record({{"waves vgprs sgprs lds_bytes"}})},
                 {"occupancy", record({{"workgroups_per_cu waves_per_simd lds_allocated"}, {"limit next_step", text}})},
                 {"cycles clock_mhz time_us wave_instructions sampled min_workgroup_cycles median_workgroup_cycles "
                  "max_workgroup_cycles simd_active_cycles"},
                 {"wave_cycles", causes},
                 {"counters", list(counter)},
                 {"utilization", list(record({{"resource", text}, {"busy"}}))},
                 {"xcd_stats", list(xcd)},
                 {"llc_reads", hits},
                 {"hbm_read_bytes hbm_write_bytes"},
                 {"instructions", list(instruction)},
                 {"waits", list(record({{"wait producer cycles"}}))},
                 {"worst_lds", list(record({{"instruction workgroup wave"}, {"access", lds_access}}))},
                 {"workgroup_spans", list(numbers(5))},
                 {"recording", recording},
                 {"limiter", text},
                 {"loops", list(loop)},
                 {"findings", list(finding)},
                 {"assumptions", list(text)}});
}

/// The last setting of `key` decides.
bool is_on(const Result& result, const std::string& key) {
  bool on = false;
  for (const std::string& setting : result.settings) {
    const auto parts = split(setting, '=');
    if (parts.size() == 2 && trim(parts[0]) == key) on = trim(parts[1]) == "true";
  }
  return on;
}

}  // namespace

std::string keyed_from_version_1(std::string_view bytes) {
  ArchiveReader in(bytes);
  ArchiveWriter out;
  program_layout()(in, out);
  result_layout()(in, out);
  if (!in.exhausted()) throw InputError("bytes follow its end");
  return out.output();
}

void complete_version_1(Result& result) {
  result.noise = timing_noise(result);
  const bool warm = is_on(result, "l2.starts_warm") || is_on(result, "llc.starts_warm");
  // A machine file of the user's own may have had warm caches too.
  const bool own_machine = lower_case(result.gpu_argument).ends_with(".toml");
  if (warm || !own_machine) result.cache_state = warm ? CacheState::Warm : CacheState::Cold;
}

}  // namespace cdnasim::saved
