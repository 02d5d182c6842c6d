#include "sim/launch/launch.h"

#include <utility>

#include "sim/launch/launch_record.h"
#include "sim/launch/launch_text.h"
#include "sim/launch/npy.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

using testing::error_message;
using testing::ScratchFolder;

std::string refusal(const std::string& text) {
  const ScratchFolder folder;
  return error_message([&] { read_launch(folder.write("k.toml", "code = 'k.hip'\n" + text)); });
}

TEST_CASE("a launch that is written in another folder reads back the same") {
  const ScratchFolder folder;
  Launch launch = read_launch("tests/sim/launch/format_1.toml");
  write_npy(folder.path() / "a \"b\".npy", ElementType::U8, "abc");
  for (const std::string& argument : std::vector<std::string>{
           "u64=0xffffffffffffffff", "i64=-9007199254740993", "f32=-0.0", "f64=1e300", "f16=inf", "f32=0.1",
           "buffer=i8,count=3,fill=index", "buffer=u8,file='" + (folder.path() / "a \"b\".npy").string() + "'"})
    launch.arguments.insert(launch.arguments.begin(), parse_argument(argument, 9));

  const Launch again = read_launch(folder.write("in/k.toml", launch_text(launch, folder.path() / "in")));
  CHECK(difference(record_of(launch), record_of(again)) == "");
  CHECK(weakly_canonical(again.code) == weakly_canonical(absolute(launch.code)));
  CHECK(weakly_canonical(again.arguments[10].buffer->save) ==
        weakly_canonical(absolute(launch.arguments[10].buffer->save)));
  CHECK(again.kernel == "gemm");
  CHECK(again.gpu == "mi300x");
  CHECK(again.registers == launch.registers);
  CHECK(again.trips == 100);
}

TEST_CASE("format 1 is read, with paths relative to the file") {
  const Launch launch = read_launch("tests/sim/launch/format_1.toml");
  CHECK(launch.code == "tests/sim/launch/gemm.hip");
  CHECK(launch.kernel == "gemm");
  CHECK(launch.gpu == "mi300x");
  CHECK(launch.grid == Dimensions{32, 16, 1});
  CHECK(launch.block == Dimensions{256, 1, 1});
  CHECK(launch.dynamic_lds == 4096);
  CHECK(launch.defines == Defines{{"PITCH", "33"}, {"SCALE", "2.0"}, {"TYPE", "float"}, {"FAST", "1"}});
  CHECK(launch.registers == Defines{{"v1", "lane * 16"}, {"s4", "8"}});
  CHECK(launch.trips == 100);
  CHECK(launch.key_lines.at("grid") == 6);
  REQUIRE(launch.arguments.size() == 5);
  CHECK(launch.arguments[0].buffer->fill == BufferSpec::Fill::Random);
  CHECK(launch.arguments[0].buffer->bytes() == 2097152);
  CHECK(launch.arguments[1].buffer->constant == 0xC000);
  CHECK(launch.arguments[1].buffer->seed == 7);
  CHECK(launch.arguments[2].buffer->save == "tests/sim/launch/c.npy");
  CHECK(launch.arguments[2].buffer->seed != launch.arguments[0].buffer->seed);
  CHECK(launch.arguments[3].bits == 0xFFFFFC00);
  CHECK(launch.arguments[3].line == 14);
  CHECK(launch.arguments[4].bits == 0x3F000000);
  CHECK(launch.arguments[4].offset == 0x40);
}

TEST_CASE("a byte-order mark, CRLF, capitals and short lists change nothing") {
  const ScratchFolder folder;
  const Launch launch = read_launch(folder.write("k.toml",
                                                 "\xEF\xBB\xBF"
                                                 "code = 'k.s'\r\ngpu = 'mine.toml'\r\ngrid = 4\r\nblock = [8, 8]\r\n"
                                                 "[[args]]\r\nbuffer = 'F32'\r\ncount = 1\r\nfill = 'Index'\r\n"));
  CHECK(launch.gpu == (folder.path() / "mine.toml").string());
  CHECK(launch.grid == Dimensions{4, 1, 1});
  CHECK(launch.block == Dimensions{8, 8, 1});
  CHECK(launch.arguments.at(0).buffer->fill == BufferSpec::Fill::Index);
}

TEST_CASE("a buffer takes its count from its file") {
  const ScratchFolder folder;
  write_npy(folder.path() / "b.npy", ElementType::U16, "aabbcc");
  const auto file = folder.write("k.toml", "code = 'k.s'\nargs = [{ buffer = 'u16', file = 'b.npy' }]");
  CHECK(read_launch(file).arguments.at(0).buffer->count == 3);
  folder.write("k.toml", "code = 'k.s'\nargs = [{ buffer = 'u16', file = 'b.npy', count = 4 }]");
  CHECK_CONTAINS(error_message([&] { read_launch(file); }), "k.toml:2: 'count' is 4, but the file holds 3");
}

TEST_CASE("each mistake is named with its line") {
  const std::pair<const char*, const char*> mistakes[] = {
      {"format = 3\nnovelty = 1", "k.toml:2: launch format 3 is newer"},
      {"\ngird = [1]", "k.toml:3: unknown key 'gird'; did you mean 'grid'?"},
      {"grid = [1,", "k.toml:2:"},
      {"grid = '4'", "k.toml:2: 'grid' must be a list"},
      {"grid = [1, 0]", "'grid' must be a whole number from 1"},
      {"grid = [1.5]", "'grid' must be a whole number"},
      {"grid = [65536, 65536, 65536]", "k.toml:2: a grid has 1 to 4294967295 workgroups"},
      {"grid = 1000000000\nblock = 256", "'grid' counts workgroups"},
      {"block = [64, 32]", "k.toml:2: a block has 1 to 1024 threads, not 2048"},
      {"kernel = 3", "'kernel' must be text"},
      {"dynamic_lds = -1", "'dynamic_lds' must be a whole number"},
      {"defines = { 'A B' = 1 }", "'A B' cannot be the name of a macro"},
      {"defines = { A = [1] }", "'A' must be a number or text"},
      {"registers = { v1 = 0.5 }", "'v1' must be a whole number or a formula"},
      {"args = 3", "'args' must be a list"},
      {"args = [3]", "an argument must be a table"},
      {"args = [{}]", "an argument is one buffer"},
      {"args = [{ i32 = 1, f32 = 1 }]", "an argument is one buffer"},
      {"args = [{ bufer = 'f32' }]", "did you mean 'buffer'?"},
      {"args = [\n{ buffer = 'f32', cuont = 1 }]", "k.toml:3: unknown key 'cuont'; did you mean 'count'?"},
      {"args = [{ buffer = 'float', count = 1 }]", "unknown buffer type 'float'"},
      {"args = [{ buffer = 'f32' }]", "needs a 'count'"},
      {"args = [{ buffer = 'f64', count = 9000000000000000000 }]", "'count' must be a whole number from 1 to"},
      {"args = [{ buffer = 'f32', count = 1, fill = 'randm' }]", "did you mean 'random'?"},
      {"args = [{ buffer = 'u8', count = 1, fill = 256 }]", "256 does not fit in u8"},
      {"args = [{ buffer = 'u8', file = 'absent.npy' }]", "absent.npy: cannot read"},
      {"args = [{ buffer = 'u8', count = 1, save = 'a' }, { buffer = 'u8', count = 1, save = './a' }]", "two buffers"},
      {"args = [{ i32 = 2147483648 }]", "does not fit in i32"},
      {"args = [{ i8 = -129 }]", "does not fit in i8"},
      {"args = [{ u64 = -1 }]", "does not fit in u64"},
      {"args = [{ i32 = 1.5 }]", "must be a whole number"},
      {"args = [{ f16 = 1e6 }]", "does not fit in f16"},
      {"args = [{ f32 = 'one' }]", "must be a number"},
  };
  for (const auto& [text, message] : mistakes) CHECK_CONTAINS(refusal(text), message);
}

TEST_CASE("deep nesting is refused, not followed") {
  std::string dotted;
  for (int level = 0; level < 8000; ++level) dotted += "a.";
  CHECK_CONTAINS(refusal(dotted + "a = 1"), "unknown key 'a'");
  CHECK_CONTAINS(refusal(dotted + dotted + "a = 1"), "over the limit");
  CHECK_CONTAINS(refusal("args = " + std::string(100000, '[')), "nested");
}

TEST_CASE("a file from init 0.1 is refused while its numbers are all as they were written") {
  const ScratchFolder folder;
  const auto file = [&](const std::string& count, const std::string& value) {
    return folder.write("k.toml",
                        "# k: the grid, the buffers' sizes and the values are placeholders to fill in.\n"
                        "code = 'k.hip'\ngrid = [64, 1, 1]\nargs = [\n{ buffer = 'u8', count = " +
                            count + ", offset = 0 },\n{ i32 = " + value + ", offset = 8 }]\n");
  };
  CHECK_CONTAINS(error_message([&] { read_launch(file("16777216", "0")); }), "line 6: the value of argument 2");
  CHECK(read_launch(file("16777216", "7")).arguments.size() == 2);
  CHECK(read_launch(file("4096", "0")).arguments.size() == 2);
}

TEST_CASE("--arg takes bare pairs, quoted pairs and inline tables") {
  for (const char* text : {"buffer=f32,count=0x10,fill=random,save='a,b.npy'",
                           R"( buffer = "f32", count = 16, fill = "random", save = "a,b.npy" )",
                           R"({ buffer = "f32", count = 16, fill = "random", save = "a,b.npy" })"}) {
    const BufferSpec buffer = *parse_argument(text, 3).buffer;
    CHECK(buffer.count == 16);
    CHECK(buffer.fill == BufferSpec::Fill::Random);
    CHECK(buffer.save == "a,b.npy");
    CHECK(buffer.seed == 3);
  }
  CHECK(parse_argument("f64=-2", 0).bits == 0xC000000000000000);
  CHECK(parse_argument("i8=-128,offset=5", 0).bits == 0x80);
  CHECK(parse_argument("u64=0xFFFFFFFFFFFFFFFF", 0).bits == UINT64_MAX);
  CHECK_CONTAINS(error_message([] { parse_argument("7", 0); }), "--arg '7': expected KEY=VALUE");
  CHECK_CONTAINS(error_message([] { parse_argument("i32=1,i32=2", 0); }), "given twice");
  CHECK_CONTAINS(error_message([] { parse_argument("{ i32 = }", 0); }), "--arg '{ i32 = }': ");
}

}  // namespace
}  // namespace cdnasim
