#include "sim/launch/pointers.h"

#include "sim/launch/buffer_contents.h"
#include "sim/launch/launch_record.h"
#include "sim/launch/launch_text.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

constexpr const char* kFormat2 = "tests/sim/launch/format_2.toml";

TEST_CASE("launch format 2 opens, and reads back the same from another folder") {
  const Launch launch = read_launch(kFormat2);
  CHECK(launch.arguments.at(0).pointer.plus == 16);
  CHECK(launch.arguments.at(1).pointer.target == "rows");
  CHECK(launch.arguments.at(1).pointer.plus == -4);
  CHECK(launch.variables.at(0).name == "ns::scale");

  const testing::ScratchFolder folder;
  const std::string text = launch_text(launch, folder.path());
  CHECK(text.starts_with("format = 2\n"));
  Launch again = read_launch(folder.write("again.toml", text));
  CHECK(difference(record_of(launch), record_of(again)) == "");
  again.buffers.at(0).pointers.at(4).plus = 9;
  CHECK(difference(record_of(launch), record_of(again)) != "");
  CHECK(launch_text(read_launch("tests/sim/launch/format_1.toml"), folder.path()).starts_with("format = 1\n"));
}

TEST_CASE("a pointer replaces eight bytes of its buffer, however they are read") {
  const BufferContents table(read_launch(kFormat2).buffers.at(0), {{"rows", 0x0807060504030100 - 8}, {"ns::scale", 9}});
  const std::string expected("\xFF\xFF\xFF\xFF\0\1\3\4\5\6\7\x08\xFF\xFF\xFF\xFF\x09\0\0\0\0\0\0\0", 24);
  for (std::size_t offset = 0; offset + 3 <= expected.size(); ++offset) {
    std::string part(3, ' ');
    table.read(offset, std::as_writable_bytes(std::span(part)));
    CHECK(part == expected.substr(offset, 3));
  }
}

TEST_CASE("a pointer that leads nowhere or does not fit is refused with its line") {
  const auto refused = [](const std::string& text) {
    const testing::ScratchFolder folder;
    return testing::error_message([&] { read_launch(folder.write("k.toml", "code = 'k.hip'\n" + text)); });
  };
  const std::string table = "buffers.table = { buffer = 'u64', count = 2, pointers = ";
  CHECK_CONTAINS(refused("args = [{ pointer = 'tabel' }]\n" + table + "[] }"), "k.toml:2: no buffer or variable");
  CHECK_CONTAINS(refused(table + "[{ at = 9, pointer = 'table' }] }"), "k.toml:2: a pointer at byte 9 ends past");
  CHECK_CONTAINS(refused(table + "[{ at = 7, pointer = 'table' }, { at = 0, pointer = 'table' }] }"), "overlap");
  CHECK_CONTAINS(refused("args = [{ buffer = 'u8', count = 1, name = 'table' }]\n" + table + "[] }"), "two buffers");
  CHECK_CONTAINS(refused("variables.scale = 2"), "k.toml:2:");
}

}  // namespace
}  // namespace cdnasim
