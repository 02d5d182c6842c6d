// What a saved trace holds, in order. Any change here is a new version of the format.
#pragma once

#include "sim/load/kernel_code.h"
#include "sim/result/result.h"
#include "sim/trace/saved/archive.h"

namespace cdnasim::saved {

/// Operands and modifiers follow from the text.
void fields(auto& archive, Instruction& it) {
  archive(it.text);
  if constexpr (std::remove_reference_t<decltype(archive)>::kReads) it = load::parse_decoded(it.text);
  archive(it.address, it.size, it.branch_target, it.line, it.source.file, it.source.line);
}

void fields(auto& archive, KernelArgument& it) { archive(it.name, it.kind, it.offset, it.size); }
void fields(auto& archive, SourceFile& it) { archive(it.path, it.text); }

void fields(auto& archive, KernelDescriptor& it) {
  archive(it.present, it.code_object_version, it.vgprs, it.agprs, it.sgprs, it.allocated_vgprs, it.lds_bytes,
          it.scratch_bytes, it.kernarg_bytes, it.dynamic_stack, it.max_workgroup_size, it.required_workgroup_size,
          it.private_segment_buffer, it.dispatch_ptr, it.queue_ptr, it.kernarg_ptr, it.dispatch_id,
          it.flat_scratch_init, it.private_segment_size, it.preload_dwords, it.preload_offset_dwords, it.user_sgprs,
          it.workgroup_id, it.workgroup_info, it.workitem_id_dimensions, it.mode);
}

void fields(auto& archive, Program& it) {
  archive(it.name, it.symbol, it.file, it.target, it.instructions, it.entry, it.descriptor, it.has_metadata,
          it.arguments, it.listing, it.listing_is_input, it.source_files, it.assumptions);
}

void fields(auto& archive, LdsAccess& it) { archive(it.addresses, it.active, it.limit); }
void fields(auto& archive, LineRange& it) { archive(it.first, it.count); }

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

void fields(auto& archive, WaveTrace& it) {
  Cycle attempt = it.events.empty() ? it.begin : it.events.front().attempt;
  archive(it.workgroup, it.wave, it.xcd, it.cu, it.simd, it.slot, it.begin, it.end, it.causes, it.truncated, attempt,
          it.events);
  if constexpr (std::remove_reference_t<decltype(archive)>::kReads) {
    if (attempt < 0 || attempt >= kNever) throw InputError("a wave's time is out of range");
    for (Event& event : it.events) {
      event.attempt = attempt;
      attempt = event.end();
    }
  }
}

void fields(auto& archive, Recording& it) { archive(it.waves, it.lds_accesses, it.footprints, it.lines, it.truncated); }

void fields(auto& archive, InstructionStats& it) {
  archive(it.executions, it.taken, it.cycles, it.busy_cycles, it.lds_conflict_cycles, it.lds_unaligned_cycles,
          it.unknown_addresses, it.lines);
}

void fields(auto& archive, WaitEdge& it) { archive(it.wait, it.producer, it.cycles); }
void fields(auto& archive, WorstLdsAccess& it) { archive(it.instruction, it.workgroup, it.wave, it.access); }
void fields(auto& archive, HitCounts& it) { archive(it.hits, it.misses); }

void fields(auto& archive, XcdStats& it) {
  archive(it.workgroups, it.l1_reads, it.l2_reads, it.l2, it.l2_channels, it.l1_sets, it.fabric_read_bytes,
          it.fabric_write_bytes);
}

void fields(auto& archive, WorkgroupSpan& it) { archive(it.workgroup, it.xcd, it.cu, it.begin, it.end); }

void fields(auto& archive, Loop& it) {
  archive(it.first, it.last, it.iterations, it.cycles, it.cycles_per_iteration, it.mfma_efficiency);
}

void fields(auto& archive, Utilization& it) { archive(it.resource, it.busy); }
void fields(auto& archive, WorkgroupResources& it) { archive(it.waves, it.vgprs, it.sgprs, it.lds_bytes); }

void fields(auto& archive, Occupancy& it) {
  archive(it.workgroups_per_cu, it.waves_per_simd, it.lds_allocated, it.limit, it.next_step);
}

void fields(auto& archive, Finding& it) {
  archive(it.kind, it.severity, it.instructions, it.message, it.fix, it.what_if, it.cost);
}

/// All but the program, which goes first.
void fields(auto& archive, Result& it) {
  archive(it.gpu, it.gpu_argument, it.settings, it.xcds, it.cus_per_xcd, it.workgroups, it.resources, it.occupancy,
          it.cycles, it.clock_mhz, it.time_us, it.wave_instructions, it.sampled, it.workgroup_cycles.min,
          it.workgroup_cycles.median, it.workgroup_cycles.max, it.simd_active_cycles, it.wave_cycles, it.counters,
          it.utilization, it.xcd_stats, it.llc_reads, it.hbm_read_bytes, it.hbm_write_bytes, it.instructions, it.waits,
          it.worst_lds, it.workgroup_spans, it.recording, it.limiter, it.loops, it.findings, it.assumptions);
}

}  // namespace cdnasim::saved
