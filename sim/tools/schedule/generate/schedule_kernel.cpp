#include "sim/tools/schedule/generate/schedule_kernel.h"

#include <bit>

#include "model/machine/basics.h"
#include "model/machine/target.h"
#include "sim/tools/schedule/generate/kernel_writer.h"

namespace cdnasim {
namespace {

using namespace kernel_registers;

constexpr std::string_view kName = "scheduled_gemm";

class KernelWriter {
 public:
  KernelWriter(const Schedule& schedule, const GemmShape& product)
      : schedule_(schedule), plan_(schedule.shape, product) {}

  ScheduleKernel write(const Expansion& expansion) {
    const int loop_only = expansion.loop_only;
    write_heading();
    write_setup(out_, plan_, expansion);
    write_prologue(loop_only == 0);
    write_loops();
    if (loop_only == 0) {
      write_phase(Phase::NoGlobalLoad, 0, "The last tile but one: no more loads (NGL).");
      write_phase(Phase::NoLoad, 0, "The last tile (NLL).");
      write_results(out_, plan_);
    }
    out_("s_endpgm");
    write_descriptor();
    return {std::move(out_.text()), std::move(origins_)};
  }

 private:
  void write_heading() {
    const GemmShape& product = plan_.product();
    const GemmShape& tile = schedule_.shape.tile;
    const std::string_view type = name_of(input_type(schedule_.shape));
    out_.line(
        fmt::format("; C = op(A) op(B) for {}, column-major, in tiles of {}.", product.text(), schedule_.shape.text()));
    out_.line(
        fmt::format("; Run it with: --grid {},{} --arg buffer={},count={} --arg buffer={},count={} "
                    "--arg buffer={},count={}",
                    product.m / tile.m, product.n / tile.n, type, product.m * product.k, type, product.n * product.k,
                    name_of(result_type(schedule_.shape)), product.m * product.n));
    out_(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"", name_of(kScheduleTarget));
    out_(".text");
    out_(".globl {}", kName);
    out_(".p2align 8");
    out_(".type {},@function", kName);
    out_.line(fmt::format("{}:", kName));
  }

  void write_step(Phase phase, int path, Step step) {
    const std::string text = instruction_of(schedule_, plan_, phase, step);
    if (phase == Phase::Prologue) {
      out_("{}", text);
    } else {
      out_("{:<76}; {}", text, schedule_.describe(step));
    }
    origins_[out_.lines()] = {phase, path, step};
  }

  void write_streams(Stream family) {
    for (const Side side : kSides) {
      const Stream stream = of_side(family, side);
      for (int entry = 0; entry < schedule_.length_of(stream); ++entry) {
        if (schedule_.is_load({stream, entry})) out_("s_nop 0");
        const bool multiplies = is_pack(stream) && plan_.registers().pack(side, entry).kind == Pack::Kind::Residuals;
        if (multiplies) out_("s_nop 1");
        write_step(Phase::Prologue, 0, {stream, entry, -1});
        if (multiplies) out_("s_nop 5");
      }
    }
  }

  void write_prologue(bool clear) {
    const LoopShape& shape = schedule_.shape;
    out_("; Load the first two K tiles, and read the first part of the first.");
    write_streams(Stream::GrA);
    if (!shape.direct_to_lds) out_("s_waitcnt vmcnt(0)");
    for (const Stream family : {Stream::LwA, Stream::LwsA, Stream::GrIncA, Stream::GrA}) write_streams(family);
    if (shape.direct_to_lds) write_streams(Stream::LwsA);
    for (int tile = 0; clear && tile < shape.tiles(kSideA) * shape.tiles(kSideB); ++tile) {
      const auto [file, first] = plan_.registers().accumulator(tile, 0);
      for (int i = 0; i < plan_.registers().accumulator_size(); ++i)
        out_("{} {}{}, 0", file == 'a' ? "v_accvgpr_write_b32" : "v_mov_b32", file, first + i);
    }
    out_("s_waitcnt vmcnt({}) lgkmcnt(0)", std::min(shape.loads(), 63));
    out_("s_barrier");
    write_streams(Stream::LrA1);
    out_("s_waitcnt lgkmcnt(0)");
    if (shape.packs_ahead) write_streams(Stream::PackA1);
    out_("s_nop 1");
  }

  void write_phase(Phase phase, int path, std::string_view comment) {
    out_("; {}", comment);
    for (const Step step : steps_in(schedule_, phase, path)) write_step(phase, path, step);
  }

  void write_loops() {
    const int paths = schedule_.code_paths;
    if (paths > 1) {
      out_("; The number of the wave's SIMD chooses its copy of the loop.");
      out_("s_getreg_b32 s{}, hwreg(HW_REG_HW_ID, 4, {})", kScalarTemporary,
           std::countr_zero(static_cast<unsigned>(paths)));
    }
    for (int path = 1; path < paths; ++path) {
      out_("s_cmp_eq_u32 s{}, {}", kScalarTemporary, path);
      out_("s_cbranch_scc1 .Lloop{}", path);
    }
    for (int path = 0; path < paths; ++path) {
      out_(".p2align 4");
      out_.line(fmt::format(".Lloop{}:", path));
      write_phase(Phase::Loop, path, fmt::format("Code path {}.", path));
      out_("s_cbranch_scc0 .Lloop{}", path);
      if (path + 1 < paths) out_("s_branch .Lloop_end");
    }
    out_.line(".Lloop_end:");
  }

  void write_descriptor() {
    const int first_agpr = round_up(plan_.registers().vgprs(), 4);
    out_.text() += fmt::format(R"(.Lend:
  .size {0}, .Lend - {0}

  .rodata
  .p2align 6
  .amdhsa_kernel {0}
    .amdhsa_group_segment_fixed_size {1}
    .amdhsa_kernarg_size 24
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_system_sgpr_workgroup_id_y 1
    .amdhsa_next_free_vgpr {2}
    .amdhsa_accum_offset {3}
    .amdhsa_next_free_sgpr {4}
    .amdhsa_float_denorm_mode_32 3
  .end_amdhsa_kernel

  .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: {0}
    .symbol: {0}.kd
    .args:
      - {{.name: a, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}}
      - {{.name: b, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}}
      - {{.name: c, .offset: 16, .size: 8, .value_kind: global_buffer, .address_space: global}}
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: {1}
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .vgpr_count: {2}
    .agpr_count: {5}
    .sgpr_count: {4}
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [256, 1, 1]
...
  .end_amdgpu_metadata
)",
                               kName, plan_.lds_bytes(), first_agpr + plan_.registers().agprs(), first_agpr, kScalars,
                               plan_.registers().agprs());
  }

  const Schedule& schedule_;
  KernelPlan plan_;
  Assembly out_;
  std::map<int, StepOrigin> origins_;
};

}  // namespace

ElementType input_type(const LoopShape& shape) {
  if (shape.element_bytes() == 1) return shape.dtype == "fp8" ? ElementType::F8E4M3 : ElementType::F8E5M2;
  return shape.emulated() ? ElementType::F32 : shape.dtype == "bf16" ? ElementType::Bf16 : ElementType::F16;
}

ElementType result_type(const LoopShape& shape) {
  return shape.element_bytes() == 1 ? ElementType::Bf16 : input_type(shape);
}

ScheduleKernel expand_schedule(const Schedule& schedule, const GemmShape& product, const Expansion& expansion) {
  return KernelWriter(schedule, product).write(expansion);
}

}  // namespace cdnasim
