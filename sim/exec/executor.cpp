#include "sim/exec/executor.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "sim/exec/bound_program.h"
#include "sim/exec/host/host.h"
#include "sim/exec/memory/global_wave_sync.h"
#include "sim/exec/memory/memory_port.h"
#include "sim/exec/patterns/patterns.h"
#include "sim/exec/start/initial_registers.h"
#include "sim/exec/start/launch_fit.h"
#include "sim/exec/start/launch_memory.h"
#include "sim/exec/wave/notes.h"

namespace cdnasim {
namespace {

using Keeping = BoundProgram::Keeping;

/// A workgroup's waves and storage. It is used again by later workgroups of its XCD.
struct Resident {
  Workgroup workgroup;
  std::vector<Wave> waves;
  std::unique_ptr<Lanes[]> vectors;  ///< Not initialised, so that registers cost memory only if they are used.
  std::vector<Patterned> patterned;
};

/// All that one XCD's thread changes.
struct alignas(64) Xcd {
  explicit Xcd(const DeviceMemory& memory) : port(memory) {}

  MemoryPort port;
  Notes notes;
  std::vector<GwsRequest> gws_requests;
  int resident = 0;  ///< Workgroups.
  std::unique_ptr<Patterns> patterns;
  std::vector<Patterned> thread_ids;  ///< With `patterns`: v0 of each wave of a workgroup.
  std::vector<std::unique_ptr<Resident>> idle;
};

class RunningWorkgroup final : public WorkgroupStream {
 public:
  RunningWorkgroup(std::unique_ptr<Resident> resident, Xcd& xcd) : resident_(std::move(resident)), xcd_(&xcd) {
    ++xcd.resident;
  }
  RunningWorkgroup(const RunningWorkgroup&) = delete;
  RunningWorkgroup& operator=(const RunningWorkgroup&) = delete;
  ~RunningWorkgroup() override {
    --xcd_->resident;
    xcd_->port.forget(resident_->workgroup);
    xcd_->idle.push_back(std::move(resident_));
  }

  WaveStream& wave(int index) override { return resident_->waves.at(index); }

 private:
  std::unique_ptr<Resident> resident_;
  Xcd* xcd_;
};

void reset(LocalMemory& memory, std::size_t size, Keeping keeping) {
  if (keeping != Keeping::Nothing) memory.reset(size, keeping == Keeping::DataAndPoison);
}

/// The first instruction to name a vector register that the descriptor does not allocate.
std::optional<ExecutionWarning> register_beyond_allocation(const Program& program) {
  const KernelDescriptor& descriptor = program.descriptor;
  if (!descriptor.present || descriptor.allocated_vgprs == 0) return std::nullopt;
  for (InstructionIndex index = 0; index < program.instructions.size(); ++index) {
    for (const Operand& operand : program.instructions[index].operands) {
      if (operand.kind != Operand::Kind::Vector) continue;
      const int first =
          operand.index < kFirstAgpr ? operand.index : operand.index - kFirstAgpr + round_up(descriptor.vgprs, 4);
      if (first + operand.count <= descriptor.allocated_vgprs) continue;
      return ExecutionWarning{
          "register-beyond-allocation", index,
          fmt::format("{} at {} is beyond the {} vector registers that the descriptor allocates. It is simulated as if "
                      "it existed; raise .amdhsa_next_free_vgpr.",
                      register_names(registers_of(operand)), program.where(index), descriptor.allocated_vgprs)};
    }
  }
  return std::nullopt;
}

/// "k.s:3", or "k.s:3 and 5 more places".
template <class Indices>
std::string places(const Program& program, const Indices& indices) {
  const std::string first = program.where(*indices.begin());
  return indices.size() == 1 ? first : fmt::format("{} and {} more places", first, indices.size() - 1);
}

class ProgramExecutor final : public Executor {
 public:
  ProgramExecutor(const Program& program, const Launch& launch, const ExecutorOptions& options)
      : program_(&program),
        options_(options),
        dispatch_{std::uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2], resources_of(program, launch)},
        bound_(program, launch, options),
        buffers_(map_launch(program, launch, bound_.computes_everything(), memory_)),
        host_(program, memory_, options.lasting, bound_.computes_everything()),
        initial_(program, launch, memory_),
        zeroed_vectors_(bound_.zeroed_vectors()),
        timing_relevant_vectors_(bound_.timing_relevant_vectors()),
        timing_relevant_scalars_(bound_.timing_relevant_scalars()),
        stops_(bound_.stops(options.engine_only)),
        lookahead_(bound_.lookahead()),
        next_registers_(bound_.next_registers()),
        lds_(bound_.lds()),
        scratch_(bound_.scratch()) {
    if (options.lasting != nullptr) memory_.overlay(*options.lasting);
    for (const std::uint64_t buffer : options.scrambled) memory_.region_near(buffer)->scramble();
    for (InstructionIndex index = 0; index < stops_.size(); ++index)
      dispatch_.passed_over.push_back(stops_[index] != index);
    dispatch_.arguments = {kKernargAddress, memory_.region_near(kKernargAddress)->about().size};
    dispatch_.host_memory = {kDispatchAddress, memory_.region_near(kDispatchAddress)->about().size};
    dispatch_.buffers = buffer_ranges(program, launch, buffers_, memory_);
    dispatch_.reads_memory = bound_.reads_memory();
    dispatch_.depends_on_timing = bound_.depends_on_timing();
    for (int xcd = 0; xcd < options.xcds; ++xcd) {
      ports_.push_back(&xcds_.emplace_back(std::make_unique<Xcd>(memory_))->port);
    }
  }

  const Program& program() const override { return *program_; }
  Dispatch dispatch() const override { return dispatch_; }
  const WaveState& state(const WaveStream& wave) const override { return static_cast<const Wave&>(wave).state; }

  bool steers(InstructionIndex instruction) const override { return bound_.steers(instruction); }
  const DeviceMemory& memory() const override { return memory_; }

  bool knows(const WaveStream& wave, const RegisterSet& registers) const override {
    return program_->descriptor.present || (registers & ~static_cast<const Wave&>(wave).snippet.known).none();
  }

  std::unique_ptr<WorkgroupStream> start(std::uint64_t number, const Placement& placement) override {
    Xcd& xcd = *xcds_.at(placement.xcd);
    if (xcd.idle.empty()) xcd.idle.push_back(make_resident(xcd));
    std::unique_ptr<Resident> resident = std::move(xcd.idle.back());
    xcd.idle.pop_back();

    Workgroup& workgroup = resident->workgroup;
    workgroup.number = number;
    workgroup.cu = placement.cu;
    reset(workgroup.lds, workgroup.lds_bytes, lds_);
    if (options_.soils_lds) workgroup.lds.soil();
    for (int index = 0; Wave& wave : resident->waves) start_wave(wave, index++, placement);
    return std::make_unique<RunningWorkgroup>(std::move(resident), xcd);
  }

  void synchronize() override {
    apply_accesses();
    if (Wave* wave = host_.asserting_wave()) finish_assertion(*wave);
    int resident = 0;
    for (const std::unique_ptr<Xcd>& xcd : xcds_) {
      if (!xcd->gws_requests.empty()) gws_.serve(std::exchange(xcd->gws_requests, {}));
      resident += xcd->resident;
    }
    gws_.watch(resident);
  }

  std::string device_output() const override { return host_.output(); }

  std::vector<std::string> assumptions() const override {
    const Notes notes = all_notes();
    std::vector<std::string> list = host_.assumptions();
    for (const int argument : notes.filled_arguments) {
      list.push_back(
          fmt::format("Invented data: the fill of argument {} reached an address or a branch; give the "
                      "buffer a file with real data.",
                      argument + 1));
    }
    if (const std::vector<InstructionIndex> tests = bound_.assumed_finite(); !tests.empty()) {
      list.push_back(
          fmt::format("Values are taken to be finite where the code tests for that, as in rounding to bf16 "
                      "({}); --values computes them.",
                      places(*program_, tests)));
    }
    if (initial_.guesses_v0() && bound_.timing_relevant_inputs()[kFirstVectorBit]) {
      list.emplace_back(
          "v0 is taken to be the thread's number, and reaches an address or a branch; give it with --register if it "
          "holds anything else.");
    }
    if (!notes.guessed_branches.empty()) {
      list.push_back(
          fmt::format("Branches whose condition is unknown are not taken ({}); give the trips, or the registers.",
                      places(*program_, notes.guessed_branches)));
    }
    if (!notes.guessed_masks.empty()) {
      list.push_back(fmt::format("EXEC keeps its value where the new one is unknown ({}).",
                                 places(*program_, notes.guessed_masks)));
    }
    return list;
  }

  std::vector<ExecutionWarning> warnings() const override {
    const Notes notes = all_notes();
    std::vector<ExecutionWarning> list;
    list.reserve(notes.warnings.size());
    for (const auto& [instruction, first] : notes.warnings) list.push_back(first.warning);
    if (auto warning = register_beyond_allocation(*program_)) list.push_back(std::move(*warning));
    std::ranges::move(notes.variables.warnings(*program_), std::back_inserter(list));
    std::ranges::move(unset_register_reads(*program_, initial_.given()), std::back_inserter(list));
    return list;
  }

  std::string buffer_bytes(int argument) const override {
    Region* region = memory_.region_near(buffers_.at(argument));
    return region != nullptr ? region->all_bytes() : std::string();
  }

  void commit() override { memory_.commit(); }

 private:
  void apply_accesses() {
    if (std::ranges::any_of(ports_, &MemoryPort::has_news))
      MemoryPort::synchronize(ports_, [&](Access& access, Wave& wave) { return host_.answer(access, wave); });
  }

  /// The launch is lost, so the wave sends the rest of its message alone. Thousands of others may be about to send
  /// theirs.
  [[noreturn]] void finish_assertion(Wave& wave) {
    constexpr int kMostSteps = 10'000'000;
    Effects effects;
    for (int step = 0; step < kMostSteps && wave.step(wave.now + 1, effects) != kNoInstruction; ++step)
      apply_accesses();
    wave.fault("an assertion failed, but its message has no end");
  }

  std::uint32_t lds_bytes() const {
    // A snippet does not say how much it uses.
    if (!program_->descriptor.present && dispatch_.resources.lds_bytes == 0) return options_.lds_size;
    return round_up(dispatch_.resources.lds_bytes, options_.lds_granule);
  }

  std::unique_ptr<Resident> make_resident(Xcd& xcd) const {
    const int count = bound_.registers().vgprs() + bound_.registers().agprs();
    if (bound_.shares_patterns() && !xcd.patterns) {
      xcd.patterns = std::make_unique<Patterns>(program_->instructions.size());
      for (int wave = 0; wave < dispatch_.resources.waves; ++wave)
        xcd.thread_ids.push_back(xcd.patterns->find(initial_.thread_ids(wave)));
    }
    auto resident = std::make_unique<Resident>();
    resident->workgroup = {.program = program_,
                           .port = &xcd.port,
                           .notes = &xcd.notes,
                           .patterns = xcd.patterns.get(),
                           .reached = options_.reached,
                           .gws_requests = &xcd.gws_requests,
                           .timing_relevant_vectors = timing_relevant_vectors_,
                           .timing_relevant_scalars = timing_relevant_scalars_,
                           .lds_bytes = lds_bytes(),
                           .scratch_bytes = scratch_bytes_of(program_->descriptor)};
    resident->waves.resize(dispatch_.resources.waves);
    resident->vectors = std::make_unique_for_overwrite<Lanes[]>(resident->waves.size() * count);
    if (xcd.patterns) resident->patterned.resize(resident->waves.size() * count);
    for (int first = 0; Wave& wave : resident->waves) {
      wave.operations = bound_.operations();
      wave.stops = stops_.data();
      wave.lookahead = lookahead_.data();
      wave.next_registers = next_registers_.empty() ? nullptr : next_registers_.data();
      wave.workgroup = &resident->workgroup;
      wave.state = {.vectors = &resident->vectors[first],
                    .patterned = xcd.patterns ? &resident->patterned[first] : nullptr,
                    .first_agpr = bound_.registers().vgprs(),
                    .vector_count = count};
      first += count;
    }
    return resident;
  }

  void start_wave(Wave& wave, int index, const Placement& placement) const {
    const Workgroup& workgroup = *wave.workgroup;
    wave.next = program_->entry;
    wave.index = index;
    wave.awaits_sync = false;
    if (options_.landing == LoadLanding::Latest) wave.late = std::make_unique<LateLanding>();
    const std::uint64_t scratch_bytes = std::uint64_t{workgroup.scratch_bytes} * kLanes;
    wave.scratch_address = kScratchAddress + device_slot(placement, index) * scratch_bytes;
    reset(wave.scratch, scratch_bytes, scratch_);
    initial_.set_scalars(workgroup.number, index, placement, wave);
    const WaveState& state = wave.state;
    if (state.patterned != nullptr) {
      const Xcd& xcd = *xcds_[placement.xcd];
      if (xcd.thread_ids[index].pattern != nullptr && !initial_.has_vector_formulas()) {
        std::fill_n(state.patterned, state.vector_count, xcd.patterns->uniform(0).unwritten_copy());
        state.patterned[0] = xcd.thread_ids[index].unwritten_copy();
        return;
      }
      std::fill_n(state.patterned, state.vector_count, Patterned{});
    }
    for (const int slot : zeroed_vectors_) state.vectors[slot] = {};
    initial_.set_vectors(index, state);
  }

  /// A number that no other resident wave has.
  std::uint64_t device_slot(const Placement& placement, int wave) const {
    constexpr int kSlotsPerCu = 32;
    const bool placed = std::cmp_less(wave, placement.waves.size());
    const int slot = placed ? placement.waves[wave].slot * kSimdsPerCu + placement.waves[wave].simd : wave;
    return (placement.cu * xcds_.size() + placement.xcd) * kSlotsPerCu + slot;
  }

  Notes all_notes() const {
    Notes notes;
    for (const std::unique_ptr<Xcd>& xcd : xcds_) notes.merge(xcd->notes);
    return notes;
  }

  const Program* program_;
  ExecutorOptions options_;
  Dispatch dispatch_;
  BoundProgram bound_;
  DeviceMemory memory_;
  std::vector<std::uint64_t> buffers_;  ///< The address of each argument.
  Host host_;
  GlobalWaveSync gws_;
  InitialRegisters initial_;
  std::vector<int> zeroed_vectors_;
  std::vector<int> timing_relevant_vectors_;
  std::vector<int> timing_relevant_scalars_;
  std::vector<InstructionIndex> stops_;
  std::vector<Lookahead> lookahead_;
  std::vector<NextRegisters> next_registers_;
  Keeping lds_;
  Keeping scratch_;
  std::vector<std::unique_ptr<Xcd>> xcds_;
  std::vector<MemoryPort*> ports_;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Program& program, const Launch& launch, const ExecutorOptions& options) {
  check_suits(program, launch);
  return std::make_unique<ProgramExecutor>(program, launch, options);
}

}  // namespace cdnasim
