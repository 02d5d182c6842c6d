#include "kernels/runner/module.h"

#include "kernels/runner/profiler.h"
#include "sim/bundle/code_choice.h"
#include "tests/support/error_message.h"

namespace cdnasim::runner {
namespace {

TEST_CASE("PTX parameters lie at their alignment") {
  const auto kernels = kernels_in_ptx(R"(
.visible .entry first(
	.param .u8 first_param_0,
	.param .u64 .ptr .align 1 first_param_1,
	.param .f32 first_param_2,
	.param .align 16 .b8 first_param_3[32]
)
.maxntid 256, 1, 1
{ ret; }
.visible .entry _Z6secondv()
{ ret; })");
  REQUIRE(kernels.size() == 2);
  std::vector<std::pair<int, int>> places;
  for (const DeclaredArgument& argument : kernels[0].arguments) places.emplace_back(argument.offset, argument.size);
  CHECK(places == std::vector<std::pair<int, int>>{{0, 1}, {8, 8}, {16, 4}, {32, 32}});
  CHECK(kernels[0].argument_bytes == 64);
  CHECK(kernels[1].symbol == "_Z6secondv");
  CHECK(kernels[1].arguments.empty());
}

TEST_CASE("a kernel is chosen by its mangled name, its plain name or a unique part") {
  const std::vector<ModuleKernel> kernels{{"_Z4gemmPf"}, {"_Z9gemm_tailPf"}, {"_Z5scaleILi4EEvPf"}};
  const auto choose = [&](const char* name) { return choose_kernel({.kernel = name}, kernels).symbol; };
  CHECK(choose("_Z9gemm_tailPf") == "_Z9gemm_tailPf");
  CHECK(choose("gemm") == "_Z4gemmPf");
  CHECK(choose("scale") == "_Z5scaleILi4EEvPf");
  CHECK_CONTAINS(testing::error_message([&] { choose(""); }), "must name one of:\n  gemm\n  gemm_tail\n  scale<4>");
  CHECK_CONTAINS(testing::error_message([&] { choose("copy"); }), "no kernel is named 'copy'");
}

TEST_CASE("a kernel that a library holds twice is no ambiguity") {
  CHECK(choose_kernel({.kernel = "scale"}, {{"_Z5scalePf", "first"}, {"_Z5scalePf", "second"}}).file == "first");
}

TEST_CASE("a GPU with XNACK on gets the code for that") {
  const std::vector<load::BundleEntry> entries{{"hipv4-amdgcn-amd-amdhsa--gfx942:xnack-"},
                                               {"hipv4-amdgcn-amd-amdhsa--gfx942:xnack+"},
                                               {"hipv4-amdgcn-amd-amdhsa--gfx9-4-generic"}};
  CHECK(load::best_entry(entries, "gfx942:sramecc+:xnack+") == &entries[1]);
  CHECK(load::best_entry(entries, "gfx950:sramecc+:xnack+") == &entries[2]);
  CHECK(load::best_entry(entries, "gfx90a") == nullptr);
}

TEST_CASE("a pass holds as many counters as each block can collect, and a derived counter has its own") {
  using Passes = std::vector<std::vector<std::string>>;
  CHECK(counter_passes({"TA_A", "MfmaUtil", "TA_B", "TA_A", "TA_C", "SQ_WAVES"}) ==
        Passes{{"TA_A", "TA_B", "SQ_WAVES"}, {"TA_C"}, {"MfmaUtil"}});
  CHECK(counter_passes(default_counters()).size() == 2);
}

}  // namespace
}  // namespace cdnasim::runner
