// The arguments are those that hipBLASLt passes, in tensilelite's ContractionSolution.cpp.
#include "sim/tools/inspect/tensile_launch.h"

#include <algorithm>
#include <map>
#include <optional>
#include <regex>
#include <utility>

#include <fmt/core.h>

#include "model/machine/basics.h"
#include "model/machine/target.h"
#include "sim/support/error.h"
#include "sim/support/text.h"

namespace cdnasim {
namespace {

/// TensileLite's defaults: WorkGroupMapping, and StaggerU 32 with starts two K tiles apart.
constexpr std::uint32_t kMapping = 8;
constexpr std::uint32_t kStagger = (32 | 1 << 8) << 16;
constexpr std::uint32_t kOneSplit = 1;

constexpr std::string_view kOneGemm = "Gemm info";

struct TensileType {
  std::string_view name;  ///< In the metadata's .value_type.
  std::string_view ours;
};

constexpr TensileType kTensileTypes[] = {{"f16", "f16"}, {"bf16", "bf16"}, {"f32", "f32"},    {"f64", "f64"},
                                         {"i8", "i8"},   {"i32", "i32"},   {"fp8", "f8e4m3"}, {"bf8", "f8e5m2"}};

/// The first group of `pattern` in `text`, or nothing.
std::string group_in(std::string_view text, const char* pattern) {
  std::match_results<std::string_view::const_iterator> match;
  return std::regex_search(text.begin(), text.end(), match, std::regex(pattern)) ? match[1].str() : "";
}

class GemmFiller {
 public:
  GemmFiller(const Program& program, const GemmShape& product) : program_(program), product_(product) {
    const std::string& name = program.symbol;
    if (group_in(name, "(Cijk_A(ilk|lik)_B(ljk|jlk))").empty() || !has("SizesSum0"))
      refuse("--gemm is for TensileLite's kernels, whose names hold Cijk_A..._B... and whose metadata has SizesSum0");
    transposed_ = {contains(name, "_Alik_"), contains(name, "_Bjlk")};
    if (has("ItersPerTile") || has("AddressFlags")) refuse("--gemm does not fill in the arguments of Stream-K");
    if (contains(name, "_GG_")) refuse("--gemm does not fill in a grouped GEMM, whose arguments lie in a buffer");
    if (has("Synchronizer")) refuse("--gemm does not fill in a kernel that reduces its splits of K by itself");
    read_tile();
    require_multiple("M", product.m, "Free0");
    require_multiple("N", product.n, "Free1");
    require_multiple("K", product.k, "Summation");
  }

  GemmLaunch fill() {
    const std::int64_t rows = divide_up(product_.m, tile_[0]), columns = divide_up(product_.n, tile_[1]);
    const bool linear = has("numWG");
    GemmLaunch launch{{static_cast<std::uint32_t>(linear ? rows * columns : rows),
                       static_cast<std::uint32_t>(linear ? 1 : columns), 1},
                      {static_cast<std::uint32_t>(program_.descriptor.max_workgroup_size), 1, 1}};
    const std::map<std::string, GemmArgument> known = known_arguments(rows * columns);
    for (const std::string& name : names()) {
      const auto argument = known.find(name);
      if (argument == known.end()) refuse(fmt::format("--gemm does not know the argument '{}'", name));
      launch.arguments.push_back({argument->second.value, name + ": " + argument->second.comment});
    }
    return launch;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const { throw InputError(program_.file, 0, cause); }
  bool has(std::string_view name) const {
    return std::ranges::count(program_.arguments, name, &KernelArgument::name) > 0;
  }

  /// The listing from the first `word` on, as far as one entry of the metadata could reach.
  std::string_view listing_after(std::string_view word, std::size_t from = 0) const {
    return std::string_view(program_.listing)
        .substr(std::min(program_.listing.find(word, from), program_.listing.size()), 400);
  }

  /// One side of a comment such as "ThreadTile= 32 x 1", or 0.
  std::int64_t commented(std::string_view word, int side) const {
    return parse_integer(
               group_in(listing_after(word), side == 0 ? "^\\w+= ([0-9]{1,4}) x" : "^\\w+= [0-9]+ x ([0-9]{1,4})"))
        .value_or(0);
  }

  void read_tile() {
    for (const int side : {0, 1}) {
      std::string size = group_in(program_.symbol, side == 0 ? "_MT([0-9]{1,4})x" : "_MT[0-9]+x([0-9]{1,4})x");
      if (size.empty()) size = group_in(listing_after(fmt::format(".set MT{},", side)), "^.set MT., *([0-9]{1,4})");
      tile_[side] = parse_integer(size).value_or(0);
      if (tile_[side] == 0) tile_[side] = commented("ThreadTile=", side) * commented("SubGroup=", side);
      if (tile_[side] == 0) refuse("the macro tile is neither in the kernel's name nor in a '.set MT0' line");
    }
  }

  /// hipBLASLt chooses the kernel only for sizes that meet its assertions.
  void require_multiple(std::string_view side, std::int64_t size, std::string_view index) const {
    const std::string key = fmt::format("Assert{}ElementMultiple", index);
    const std::int64_t multiple = parse_integer(group_in(listing_after(key), "^\\w+: *([0-9]{1,6})")).value_or(0);
    if (multiple > 0 && size % multiple != 0)
      refuse(fmt::format("{} is {}, but the kernel's {} asks for a multiple of {}", side, size, key, multiple));
  }

  /// Some generators list the sizes first, although the two words about the launch come before them.
  std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (const KernelArgument& argument : program_.arguments) {
      if (!argument.kind.starts_with("hidden")) names.push_back(argument.name);
    }
    const auto first = std::ranges::find(names, kOneGemm);
    if (names.end() - first > 1 && first != names.begin()) std::rotate(names.begin(), first, first + 2);
    return names;
  }

  std::string type_of(const std::string& matrix) const {
    const std::size_t arguments = program_.listing.find("SizesSum0");
    std::string type;
    for (std::size_t at = arguments; type.empty() && at < program_.listing.size();
         at = program_.listing.find(".name:", at + 1)) {
      const std::string_view entry = std::string_view(program_.listing).substr(at, 400);
      if (group_in(entry, "^.name: *(\\w+)") == matrix) type = group_in(entry, "value_type: *(\\w+)");
    }
    const auto* found = std::ranges::find(kTensileTypes, type, &TensileType::name);
    if (found == std::end(kTensileTypes))
      refuse(fmt::format("the metadata gives {} no .value_type that --gemm knows", matrix));
    return found->ours.starts_with("f8") && traits_of(program_.target).fnuz_fp8 ? std::string(found->ours) + "fnuz"
                                                                                : std::string(found->ours);
  }

  void add_matrix(std::map<std::string, GemmArgument>& known, const std::string& name, std::int64_t rows,
                  std::int64_t columns) const {
    known[name] = {
        fmt::format("buffer={},count={}{}", type_of(name), rows * columns, name == "D" ? "" : ",fill=random"),
        fmt::format("{} by {}, column-major", rows, columns)};
    known["stride" + name + "0"] = {fmt::format("u32={}", rows), "from column to column"};
    const std::int64_t batch_stride = std::in_range<std::uint32_t>(rows * columns) ? rows * columns : 0;  // One batch.
    known["stride" + name + "1"] = {fmt::format("u32={}", batch_stride), "from batch to batch"};
  }

  std::map<std::string, GemmArgument> known_arguments(std::int64_t workgroups) const {
    const auto number = [](std::int64_t value, const char* comment) {
      return GemmArgument{fmt::format("u32={}", value), comment};
    };
    const auto ones = [](std::int64_t count) {
      return GemmArgument{fmt::format("buffer=f32,count={},fill=1", count), "no scaling"};
    };
    const std::int64_t longest = std::max(product_.m, product_.n);
    const bool has_groups = group_in(listing_after("KernArgsVersion"), "^KernArgsVersion: *([0-9])") != "1";
    const GemmArgument packed =
        number(kStagger | kMapping << 8 | kOneSplit, "StaggerU 32, WorkGroupMapping 8, GlobalSplitU 1");
    const GemmArgument zero{"f32=0", "unused"};
    std::map<std::string, GemmArgument> known = {
        {std::string(kOneGemm), number(1, "one product, with its arguments here")},
        {"kernel info", packed},
        {"internalArgs", packed},
        {"kernel info0", number(kStagger | kOneSplit, "StaggerU 32, GlobalSplitU 1")},
        {"kernel info1", number((has_groups ? 1 << 16 : 0) | kMapping, "WorkGroupMapping 8")},
        {"numWG", number(workgroups, "workgroups")},
        {"SizesFree0", number(product_.m, "M")},
        {"SizesFree1", number(product_.n, "N")},
        {"SizesFree2", number(1, "batches")},
        {"SizesSum0", number(product_.k, "K")},
        {"alpha", {"f32=1", "the product's factor"}},
        {"beta", {"f32=0", "C's factor"}},
        {"AddressScaleA", ones(longest)},
        {"AddressScaleB", ones(longest)},
        {"AddressScaleC", ones(1)},
        {"AddressScaleD", ones(1)},
        {"AddressScaleAlphaVec", ones(longest)},
        {"bias", {fmt::format("buffer=f32,count={}", longest), "zeros"}},
        {"biasType", number(0, "f32")},
        {"StrideBias", number(0, "one bias for all batches")},
        {"factorDim", number(0, "the bias runs along M")},
        {"activationAlpha", zero},
        {"activationBeta", zero},
        {"activationType", number(0, "none")}};
    add_matrix(known, "A", transposed_[0] ? product_.k : product_.m, transposed_[0] ? product_.m : product_.k);
    add_matrix(known, "B", transposed_[1] ? product_.n : product_.k, transposed_[1] ? product_.k : product_.n);
    for (const char* name : {"C", "D"}) add_matrix(known, name, product_.m, product_.n);
    return known;
  }

  const Program& program_;
  GemmShape product_;
  std::array<bool, 2> transposed_{};
  std::array<std::int64_t, 2> tile_{};
};

}  // namespace

GemmLaunch gemm_launch(const Program& program, const GemmShape& product) { return GemmFiller(program, product).fill(); }

Request with_gemm_launch(Request request, const GemmShape& product) {
  if (!request.arguments.empty()) throw InputError("give --gemm or --arg, not both");
  const GemmLaunch launch = gemm_launch(*prepare(request).program, product);
  request.grid = request.grid.value_or(launch.grid);
  request.block = request.block.value_or(launch.block);
  for (const GemmArgument& argument : launch.arguments) request.arguments.push_back(argument.value);
  return request;
}

}  // namespace cdnasim
