// What a saved trace holds. A key may be added at any time, but never given another meaning. What there is much of is
// packed by position, and stays as it is.
#pragma once

#include "sim/isa/inline_frame_keys.h"
#include "sim/load/kernel_code.h"
#include "sim/result/result.h"
#include "sim/support/archive.h"

namespace cdnasim {

void fields(auto& archive, LdsAccess& it) { archive(it.addresses, it.active, it.limit); }
void fields(auto& archive, LineRange& it) { archive(it.first, it.count); }
void fields(auto& archive, HitCounts& it) { archive(it.hits, it.misses); }
void fields(auto& archive, WorkgroupSpan& it) { archive(it.workgroup, it.xcd, it.cu, it.begin, it.end); }

void fields(auto& archive, LineTouch& it) {
  Line line = it.line();
  unsigned halves = it.halves();
  archive(line, halves);
  if constexpr (std::remove_reference_t<decltype(archive)>::kReads) it = {line, halves & LineTouch::kBothHalves};
}

/// A wave's events have no gaps, so only the first one's time is stored.
void fields(auto& archive, Event& it) {
  archive(it.instruction, it.stall, it.hold, it.latency, it.link, it.busy, it.cause);
}

void keys(auto& record, CauseCycles& it) {
  for (int cause = 0; cause < kCauses; ++cause) record(Keyed{name_of(static_cast<Cause>(cause)), it[cause]});
}

/// Operands and modifiers follow from the text.
void keys(auto& record, Instruction& it) {
  record(Keyed{"text", it.text});
  if constexpr (std::remove_reference_t<decltype(record)>::kReads) it = load::parse_decoded(it.text);
  record(Keyed{"address", it.address}, Keyed{"size", it.size}, Keyed{"branch_target", it.branch_target},
         Keyed{"line", it.line}, Keyed{"source_file", it.source.file}, Keyed{"source_line", it.source.line},
         Keyed{"source_calls", it.source.calls});
}

void keys(auto& record, KernelArgument& it) {
  record(Keyed{"name", it.name}, Keyed{"kind", it.kind}, Keyed{"offset", it.offset}, Keyed{"size", it.size});
}

void keys(auto& record, SourceFile& it) { record(Keyed{"path", it.path}, Keyed{"text", it.text}); }

void keys(auto& record, KernelDescriptor& it) {
  record(Keyed{"present", it.present}, Keyed{"code_object_version", it.code_object_version}, Keyed{"vgprs", it.vgprs},
         Keyed{"agprs", it.agprs}, Keyed{"sgprs", it.sgprs}, Keyed{"allocated_vgprs", it.allocated_vgprs},
         Keyed{"lds_bytes", it.lds_bytes}, Keyed{"scratch_bytes", it.scratch_bytes},
         Keyed{"kernarg_bytes", it.kernarg_bytes}, Keyed{"dynamic_stack", it.dynamic_stack},
         Keyed{"max_workgroup_size", it.max_workgroup_size},
         Keyed{"required_workgroup_size", it.required_workgroup_size},
         Keyed{"private_segment_buffer", it.private_segment_buffer}, Keyed{"dispatch_ptr", it.dispatch_ptr},
         Keyed{"queue_ptr", it.queue_ptr}, Keyed{"kernarg_ptr", it.kernarg_ptr}, Keyed{"dispatch_id", it.dispatch_id},
         Keyed{"flat_scratch_init", it.flat_scratch_init}, Keyed{"private_segment_size", it.private_segment_size},
         Keyed{"preload_dwords", it.preload_dwords}, Keyed{"preload_offset_dwords", it.preload_offset_dwords},
         Keyed{"user_sgprs", it.user_sgprs}, Keyed{"workgroup_id", it.workgroup_id},
         Keyed{"workgroup_info", it.workgroup_info}, Keyed{"workitem_id_dimensions", it.workitem_id_dimensions},
         Keyed{"mode", it.mode}, Keyed{"xnack", it.xnack});
}

void keys(auto& record, Program& it) {
  record(Keyed{"name", it.name}, Keyed{"symbol", it.symbol}, Keyed{"file", it.file}, Keyed{"target", it.target},
         Keyed{"instructions", it.instructions}, Keyed{"entry", it.entry}, Keyed{"descriptor", it.descriptor},
         Keyed{"has_metadata", it.has_metadata}, Keyed{"arguments", it.arguments}, Keyed{"listing", it.listing},
         Keyed{"listing_is_input", it.listing_is_input}, Keyed{"source_files", it.source_files},
         Keyed{"inline_stacks", it.inline_stacks}, Keyed{"assumptions", it.assumptions});
}

void keys(auto& record, WaveTrace& it) {
  Cycle attempt = it.events.empty() ? it.begin : it.events.front().attempt;
  record(Keyed{"first_attempt", attempt});
  record(Keyed{"workgroup", it.workgroup}, Keyed{"wave", it.wave}, Keyed{"xcd", it.xcd}, Keyed{"cu", it.cu},
         Keyed{"simd", it.simd}, Keyed{"slot", it.slot}, Keyed{"begin", it.begin}, Keyed{"end", it.end},
         Keyed{"causes", it.causes}, Keyed{"truncated", it.truncated}, Keyed{"events", it.events});
  if constexpr (std::remove_reference_t<decltype(record)>::kReads) {
    if (attempt < 0 || attempt >= kNever) throw InputError("a wave's time is out of range");
    for (Event& event : it.events) {
      event.attempt = attempt;
      attempt = event.end();
    }
  }
}

void keys(auto& record, Recording& it) {
  record(Keyed{"waves", it.waves}, Keyed{"lds_accesses", it.lds_accesses}, Keyed{"footprints", it.footprints},
         Keyed{"lines", it.lines}, Keyed{"truncated", it.truncated});
}

void keys(auto& record, InstructionStats& it) {
  record(Keyed{"executions", it.executions}, Keyed{"taken", it.taken}, Keyed{"cycles", it.cycles},
         Keyed{"busy_cycles", it.busy_cycles}, Keyed{"lds_conflict_cycles", it.lds_conflict_cycles},
         Keyed{"lds_unaligned_cycles", it.lds_unaligned_cycles}, Keyed{"unknown_addresses", it.unknown_addresses},
         Keyed{"lines", it.lines}, Keyed{"idle_lanes", it.idle_lanes});
}

void keys(auto& record, BarrierStats& it) {
  record(Keyed{"instruction", it.instruction}, Keyed{"last", it.last}, Keyed{"most_instructions", it.most_instructions},
         Keyed{"all_instructions", it.all_instructions});
}

void keys(auto& record, Traffic& it) {
  record(Keyed{"read_bytes", it.read_bytes}, Keyed{"written_bytes", it.written_bytes}, Keyed{"reads", it.reads},
         Keyed{"l2_reads", it.l2_reads}, Keyed{"l2_writes", it.l2_writes}, Keyed{"llc_reads", it.llc_reads},
         Keyed{"hbm_read_bytes", it.hbm_read_bytes}, Keyed{"timed_loads", it.timed_loads},
         Keyed{"load_cycles", it.load_cycles});
}

void keys(auto& record, InstructionTraffic& it) {
  record(Keyed{"instruction", it.instruction}, Keyed{"buffer", it.buffer}, Keyed{"traffic", it.traffic});
}

void keys(auto& record, BufferMap& it) {
  record(Keyed{"rows", it.rows}, Keyed{"columns", it.columns}, Keyed{"row_bytes", it.row_bytes},
         Keyed{"cells", it.cells});
}

void keys(auto& record, BufferStats& it) {
  record(Keyed{"name", it.name}, Keyed{"argument", it.argument}, Keyed{"bytes", it.bytes}, Keyed{"traffic", it.traffic},
         Keyed{"distinct_lines", it.distinct_lines}, Keyed{"xcd_lines", it.xcd_lines}, Keyed{"map", it.map});
}

void keys(auto& record, L2State& it) { record(Keyed{"lines", it.lines}, Keyed{"channels", it.channels}); }
void keys(auto& record, L2Sample& it) { record(Keyed{"cycle", it.cycle}, Keyed{"xcds", it.xcds}); }
void keys(auto& record, TimePart& it) { record(Keyed{"name", it.name}, Keyed{"time_us", it.time_us}); }

void keys(auto& record, MatrixIdle& it) {
  record(Keyed{"instruction", it.instruction}, Keyed{"cause", it.cause}, Keyed{"cycles", it.cycles});
}

void keys(auto& record, FlopCount& it) {
  record(Keyed{"type", it.type}, Keyed{"matrix", it.matrix}, Keyed{"operations", it.operations},
         Keyed{"peak", it.peak});
}

void keys(auto& record, LevelBytes& it) {
  record(Keyed{"level", it.level}, Keyed{"read", it.read}, Keyed{"written", it.written}, Keyed{"peak", it.peak});
}

void keys(auto& record, WaitEdge& it) {
  record(Keyed{"wait", it.wait}, Keyed{"producer", it.producer}, Keyed{"cycles", it.cycles});
}

void keys(auto& record, WorstLdsAccess& it) {
  record(Keyed{"instruction", it.instruction}, Keyed{"workgroup", it.workgroup}, Keyed{"wave", it.wave},
         Keyed{"access", it.access});
}

void keys(auto& record, XcdStats& it) {
  record(Keyed{"workgroups", it.workgroups}, Keyed{"l1_reads", it.l1_reads}, Keyed{"l2_reads", it.l2_reads},
         Keyed{"l2", it.l2}, Keyed{"l2_channels", it.l2_channels}, Keyed{"l1_sets", it.l1_sets},
         Keyed{"fabric_read_bytes", it.fabric_read_bytes}, Keyed{"fabric_write_bytes", it.fabric_write_bytes});
}

void keys(auto& record, Loop& it) {
  record(Keyed{"first", it.first}, Keyed{"last", it.last}, Keyed{"iterations", it.iterations},
         Keyed{"cycles", it.cycles}, Keyed{"cycles_per_iteration", it.cycles_per_iteration},
         Keyed{"mfma_efficiency", it.mfma_efficiency}, Keyed{"matrix_idle", it.matrix_idle});
}

void keys(auto& record, Utilization& it) { record(Keyed{"resource", it.resource}, Keyed{"busy", it.busy}); }

void keys(auto& record, WorkgroupResources& it) {
  record(Keyed{"waves", it.waves}, Keyed{"vgprs", it.vgprs}, Keyed{"sgprs", it.sgprs},
         Keyed{"lds_bytes", it.lds_bytes});
}

void keys(auto& record, Occupancy& it) {
  record(Keyed{"workgroups_per_cu", it.workgroups_per_cu}, Keyed{"waves_per_simd", it.waves_per_simd},
         Keyed{"lds_allocated", it.lds_allocated}, Keyed{"limit", it.limit}, Keyed{"next_step", it.next_step},
         Keyed{"limits", it.limits});
  if constexpr (std::remove_reference_t<decltype(record)>::kReads) {
    if (it.limits.empty() && !it.limit.empty()) it.limits = {it.limit};
  }
}

void keys(auto& record, Finding& it) {
  record(Keyed{"kind", it.kind}, Keyed{"severity", it.severity}, Keyed{"instructions", it.instructions},
         Keyed{"message", it.message}, Keyed{"fix", it.fix}, Keyed{"what_if", it.what_if}, Keyed{"cost", it.cost},
         Keyed{"cost_us", it.cost_us}, Keyed{"estimate_us", it.estimate_us});
}

/// All but the program, which goes first.
void keys(auto& record, Result& it) {
  record(Keyed{"gpu", it.gpu}, Keyed{"gpu_argument", it.gpu_argument}, Keyed{"settings", it.settings},
         Keyed{"xcds", it.xcds}, Keyed{"cus_per_xcd", it.cus_per_xcd}, Keyed{"workgroups", it.workgroups},
         Keyed{"resources", it.resources}, Keyed{"occupancy", it.occupancy}, Keyed{"cycles", it.cycles},
         Keyed{"clock_mhz", it.clock_mhz}, Keyed{"time_us", it.time_us}, Keyed{"noise", it.noise},
         Keyed{"cache_state", it.cache_state}, Keyed{"wave_instructions", it.wave_instructions},
         Keyed{"sampled", it.sampled}, Keyed{"min_workgroup_cycles", it.workgroup_cycles.min},
         Keyed{"median_workgroup_cycles", it.workgroup_cycles.median},
         Keyed{"max_workgroup_cycles", it.workgroup_cycles.max}, Keyed{"simd_active_cycles", it.simd_active_cycles},
         Keyed{"wave_cycles", it.wave_cycles}, Keyed{"counters", it.counters}, Keyed{"utilization", it.utilization},
         Keyed{"xcd_stats", it.xcd_stats}, Keyed{"llc_reads", it.llc_reads}, Keyed{"hbm_read_bytes", it.hbm_read_bytes},
         Keyed{"hbm_write_bytes", it.hbm_write_bytes}, Keyed{"instructions", it.instructions}, Keyed{"waits", it.waits},
         Keyed{"worst_lds", it.worst_lds}, Keyed{"workgroup_spans", it.workgroup_spans},
         Keyed{"recording", it.recording}, Keyed{"limiter", it.limiter}, Keyed{"loops", it.loops},
         Keyed{"device_output", it.device_output}, Keyed{"findings", it.findings}, Keyed{"assumptions", it.assumptions},
         Keyed{"grid", it.grid}, Keyed{"code_miss_cycles", it.code_miss_cycles}, Keyed{"buffers", it.buffers},
         Keyed{"traffic", it.traffic}, Keyed{"l2_history", it.l2_history}, Keyed{"l2_lines", it.l2_lines},
         Keyed{"barriers", it.barriers}, Keyed{"steering_loads", it.steering_loads}, Keyed{"lifts", it.lifts},
         Keyed{"account", it.account}, Keyed{"flops", it.flops}, Keyed{"levels", it.levels});

  std::vector<std::int64_t> lengths;
  if constexpr (!std::remove_reference_t<decltype(record)>::kReads) {
    for (const WorkgroupSpan& span : it.workgroup_spans) lengths.push_back(span.instructions);
  }
  record(Keyed{"workgroup_instructions", lengths});
  if constexpr (std::remove_reference_t<decltype(record)>::kReads) {
    lengths.resize(it.workgroup_spans.size());
    for (std::size_t index = 0; index < lengths.size(); ++index)
      it.workgroup_spans[index].instructions = lengths[index];
  }
}

}  // namespace cdnasim
