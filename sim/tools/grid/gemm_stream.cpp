#include "sim/tools/grid/gemm_stream.h"

#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "sim/isa/program.h"
#include "sim/isa/timing_class.h"

namespace cdnasim {
namespace {

constexpr int kWaves = kSimdsPerCu;
constexpr std::int64_t kLinesPerAccess = 64;
constexpr std::uint64_t kMatrixSpacing = std::uint64_t{1} << 44;

/// The rows of a matrix that one wave touches in one step, as byte ranges of equal length.
struct Rows {
  std::uint64_t address = 0;
  std::uint64_t pitch = 0;
  std::int64_t bytes = 0;
  std::int64_t count = 0;
  std::int64_t done = 0;  ///< Bytes of the current row.

  /// Moves lines into the footprint until either runs out.
  void take(Footprint& footprint) {
    while (count > 0 && footprint.count < kLinesPerAccess) {
      const std::uint64_t first = address + done;
      const std::uint64_t end = std::min<std::uint64_t>(address + bytes, (first / kLineBytes + 1) * kLineBytes);
      const unsigned halves = 1U << (first / kHalfLineBytes % 2) | 1U << ((end - 1) / kHalfLineBytes % 2);
      footprint.lines[footprint.count++] = {Line{first / kLineBytes}, halves};
      done = static_cast<std::int64_t>(end - address);
      if (done < bytes) continue;
      *this = {address + pitch, pitch, bytes, count - 1};
    }
  }
};

/// A step's loads, a wait for those of the step before, a barrier and an MFMA; then the stores of a tile.
struct StreamProgram {
  StreamProgram(const TiledGemm& gemm, Target target) {
    const std::int64_t row_lines = divide_up<std::int64_t>(gemm.tile.k * gemm.input_bits / 8, kLineBytes) + 1;
    const auto wave_rows = [&](std::int64_t rows) { return divide_up<std::int64_t>(rows, gemm.row_stride * kWaves); };
    const auto loads =
        static_cast<int>(divide_up((wave_rows(gemm.tile.m) + wave_rows(gemm.tile.n)) * row_lines, kLinesPerAccess));
    program = {.name = "grid", .file = "grid", .target = target};
    for (int i = 0; i < loads; ++i) add("global_load_dword v0, v[0:1], off");
    wait = add(fmt::format("s_waitcnt vmcnt({})", std::min(loads, kMaxVmcnt - 1)));
    add("s_barrier");
    mfma = add(kStepMfma);
    drain = add("s_waitcnt vmcnt(0)");
    add("s_barrier");
    add(kStepMfma);
    add("v_pk_mov_b32 v[0:1], v[0:1], v[0:1]");  // It waits for the matrix unit to finish.
    store = add("global_store_dword v[0:1], v0, off");
    atomic = add("global_atomic_pk_add_bf16 v[0:1], v0, off");
    end = add("s_endpgm");
  }

  InstructionIndex add(std::string_view text) {
    program.instructions.push_back(parse_instruction(text));
    program.instructions.back().address = 4 * (program.instructions.size() - 1);
    return program.instructions.size() - 1;
  }

  Program program;
  InstructionIndex wait, mfma, drain, store, atomic, end;
};

class GemmWave : public WaveStream {
 public:
  GemmWave(const StreamProgram& code, const TiledGemm& gemm, const std::vector<TileWork>& work, int wave)
      : code_(code), gemm_(gemm), work_(work), wave_(wave), step_(work.front().first_step) {}

  InstructionIndex first() const override { return 0; }

  InstructionIndex step(Cycle /*now*/, Effects& effects) override {
    const InstructionIndex at = next_++;
    effects.footprint.count = 0;
    if (at == 0) begin_step();
    if (at < code_.wait) {
      a_.take(effects.footprint);
      b_.take(effects.footprint);
    }
    // The first step of a tile has nothing to multiply yet.
    if (at == code_.mfma || (at + 1 == code_.wait && step_ == tile().first_step))
      next_ = ++step_ < tile().end_step ? 0 : code_.drain;
    if (at + 1 == code_.store) begin_output();
    if (at == code_.store || at == code_.atomic) {
      c_.take(effects.footprint);
      next_ = c_.count > 0 ? at : next_tile();
    }
    return at == code_.end ? kNoInstruction : next_;
  }

 private:
  const TileWork& tile() const { return work_[part_]; }

  /// This wave's quarter of the rows from `first` up to `end`.
  Rows rows(int matrix, std::int64_t first, std::int64_t end, std::int64_t pitch, std::int64_t offset,
            std::int64_t bytes) const {
    first = divide_up<std::int64_t>(first, gemm_.row_stride);
    const std::int64_t count = divide_up<std::int64_t>(end, gemm_.row_stride) - first;
    const std::int64_t begin = count * wave_ / kWaves;
    return {.address = kMatrixSpacing * (matrix + 1) + (first + begin) * pitch + offset,
            .pitch = static_cast<std::uint64_t>(pitch),
            .bytes = bytes,
            .count = count * (wave_ + 1) / kWaves - begin};
  }

  void begin_step() {
    const auto& [problem, size, bits, stride] = gemm_;
    const auto bytes_of = [&](std::int64_t elements) {
      return divide_up<std::int64_t>(elements * gemm_.input_bits, 8);
    };
    const std::int64_t k = step_ * size.k;
    const std::int64_t bytes = bytes_of(std::min(size.k, problem.k - k));
    const std::int64_t m = tile().row * size.m;
    const std::int64_t n = tile().column * size.n;
    a_ = rows(0, m, std::min(m + size.m, problem.m), bytes_of(problem.k), bytes_of(k), bytes);
    b_ = rows(1, n, std::min(n + size.n, problem.n), bytes_of(problem.k), bytes_of(k), bytes);
  }

  void begin_output() {
    const auto& [problem, size, bits, stride] = gemm_;
    const std::int64_t element = std::max(bits / 8, 2);
    const std::int64_t m = tile().row * size.m;
    const std::int64_t n = tile().column * size.n;
    c_ = rows(2, m, std::min(m + size.m, problem.m), problem.n * element, n * element,
              std::min(size.n, problem.n - n) * element);
    if (tile().end_step - tile().first_step < divide_up(problem.k, size.k)) next_ = code_.atomic;
  }

  InstructionIndex next_tile() {
    if (part_ + 1 == work_.size()) return code_.end;
    step_ = work_[++part_].first_step;
    return 0;
  }

  const StreamProgram& code_;
  const TiledGemm& gemm_;
  const std::vector<TileWork>& work_;
  int wave_;
  std::size_t part_ = 0;
  std::int64_t step_;
  InstructionIndex next_ = 0;
  Rows a_, b_, c_;
};

struct GemmWorkgroup : WorkgroupStream {
  WaveStream& wave(int index) override { return waves[index]; }
  std::deque<GemmWave> waves;
};

class GemmStream : public WaveSource {
 public:
  GemmStream(const Machine& machine, const TiledGemm& gemm, const std::vector<std::vector<TileWork>>& work)
      : gemm_(gemm), code_(gemm, machine.target), resources_(tile_resources(machine, gemm)), work_(work) {}

  const Program& program() const override { return code_.program; }
  Dispatch dispatch() const override { return {.workgroups = work_.size(), .resources = resources_}; }

  std::unique_ptr<WorkgroupStream> start(std::uint64_t number, const Placement& /*placement*/) override {
    auto workgroup = std::make_unique<GemmWorkgroup>();
    for (int wave = 0; wave < kWaves; ++wave) workgroup->waves.emplace_back(code_, gemm_, work_[number], wave);
    return workgroup;
  }

 private:
  TiledGemm gemm_;
  StreamProgram code_;
  WorkgroupResources resources_;
  const std::vector<std::vector<TileWork>>& work_;
};

}  // namespace

std::unique_ptr<WaveSource> make_gemm_stream(const Machine& machine, const TiledGemm& gemm,
                                             const std::vector<std::vector<TileWork>>& work) {
  return std::make_unique<GemmStream>(machine, gemm, work);
}

}  // namespace cdnasim
