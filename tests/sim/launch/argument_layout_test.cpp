#include "sim/launch/argument_layout.h"

#include "tests/support/error_message.h"

namespace cdnasim {
namespace {

using Offsets = std::vector<std::uint32_t>;
using Texts = std::vector<std::string>;

constexpr const char* kBuffer = "buffer=f32,count=1";

const std::vector<DeclaredArgument> kPlain{
    {"in", "global_buffer", 0, 8}, {"n", "by_value", 8, 4}, {"", "global_buffer", 16, 8}, {"", "hidden_none", 24, 8}};
const std::vector<DeclaredArgument> kWithStruct{{"", "by_value", 0, 16}, {"", "by_value", 16, 4}};

Offsets lay_out(const Texts& texts, const std::vector<DeclaredArgument>& declared, const char* code = "k.hip") {
  Launch launch{.file = "k.toml", .code = code};
  for (const std::string& text : texts) {
    launch.arguments.push_back(parse_argument(text, 0));
    launch.arguments.back().line = static_cast<int>(launch.arguments.size());
  }
  return lay_out_arguments(launch, declared, !declared.empty(), declared.empty() ? 0 : 32);
}

std::string refusal(const Texts& texts, const std::vector<DeclaredArgument>& declared, const char* code = "k.hip") {
  return testing::error_message([&] { lay_out(texts, declared, code); });
}

TEST_CASE("entries follow the declared arguments") {
  CHECK(lay_out({kBuffer, "i32=1", kBuffer}, kPlain) == Offsets{0, 8, 16});
  CHECK(lay_out({kBuffer, "i32=1", "u64=0"}, kPlain) == Offsets{0, 8, 16});
}

TEST_CASE("Triton's trailing scratch pointers may be left out, but not a HIP kernel's") {
  CHECK(lay_out({kBuffer, "i32=1"}, kPlain, "k.hsaco") == Offsets{0, 8});
  CHECK_CONTAINS(refusal({kBuffer, "i32=1"}, kPlain), "takes 3 arguments and the launch gives 2");
  CHECK_CONTAINS(refusal({}, kPlain, "k.hsaco"), "takes 2 arguments (not counting");
  CHECK_CONTAINS(refusal({}, kPlain, "k.hsaco"), "cdnasim init");
  CHECK_CONTAINS(refusal({kBuffer}, kPlain, "k.hsaco"), "the next is 'n', a value of 4 bytes at offset 8");
}

TEST_CASE("offsets fill a struct, and the other entries take what is left") {
  CHECK(lay_out({"i32=1", "buffer=u8,count=1,offset=0", "f32=1,offset=12"}, kWithStruct) == Offsets{16, 0, 12});
  CHECK_CONTAINS(refusal({kBuffer}, kWithStruct), "fill a struct with entries that have an 'offset'");
}

TEST_CASE("without metadata entries are packed at their natural alignment") {
  CHECK(lay_out({"u8=1", "f16=1", kBuffer, "i32=1,offset=0x40", kBuffer}, {}) == Offsets{0, 2, 8, 0x40, 0x48});
}

TEST_CASE("a mismatch names the entry's line") {
  CHECK_CONTAINS(refusal({kBuffer, "i64=1", kBuffer}, kPlain),
                 "k.toml:2: argument 2 is i64, but the kernel declares 'n'");
  CHECK_CONTAINS(refusal({"u64=4096"}, kPlain), "declares 'in', a pointer");
  CHECK_CONTAINS(refusal({kBuffer, "i32=1", kBuffer, "i32=1"}, kPlain), "k.toml:4: argument 4 is one too many");
  CHECK_CONTAINS(refusal({"i64=1,offset=28"}, kPlain), "ends past the kernel's 32 bytes");
  CHECK_CONTAINS(refusal({kBuffer, "i32=1,offset=4"}, {}), "k.toml:2: argument 2 at offset 4 overlaps argument 1");
}

}  // namespace
}  // namespace cdnasim
