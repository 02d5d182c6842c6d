#include "sim/launch/npy.h"

#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& descr, const std::string& order, const std::string& shape, const std::string& data) {
  const std::string header = "{'descr': " + descr + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\2\0"s + static_cast<char>(header.size()) + "\0\0\0"s + header + data;
}

std::string read(const std::string& contents, ElementType type) {
  const testing::ScratchFolder folder;
  return read_npy(folder.write("a.npy", contents), type);
}

std::string npy_refusal(const std::string& contents) {
  return testing::error_message([&] { read(contents, ElementType::U16); });
}

TEST_CASE("a written file has the header that NumPy's format description gives") {
  const testing::ScratchFolder folder;
  write_npy(folder.path() / "a.npy", ElementType::F32, "12345678");
  std::string expected = "\x93NUMPY\1\0v\0{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }"s;
  expected.resize(127, ' ');
  CHECK(read_file(folder.path() / "a.npy", kMiB) == expected + "\n12345678");
  CHECK(read_npy(folder.path() / "a.npy", ElementType::F32) == "12345678");
}

TEST_CASE("shapes are flattened, and types that NumPy lacks are read from same-sized ones") {
  CHECK(read(npy("'<u2'", "False", "(2, 2)", "aabbccdd"), ElementType::U16) == "aabbccdd");
  CHECK(read(npy("'<f2'", "False", "()", "aa"), ElementType::F16) == "aa");
  CHECK(read(npy("'<V2'", "True", "(1, 2)", "aabb"), ElementType::Bf16) == "aabb");
  CHECK(read(npy("'|b1'", "False", "(1,)", "\1"), ElementType::U8) == "\1");
}

TEST_CASE("what would be misread is refused") {
  CHECK_CONTAINS(npy_refusal("1,2,3,4,5,6,7,8"), "not a NumPy");
  CHECK_CONTAINS(npy_refusal(npy("'<f2'", "False", "(1,)", "aa")),
                 "holds NumPy type 'f2', but a buffer of u16 needs 'u2'");
  CHECK_CONTAINS(npy_refusal(npy("'>u2'", "False", "(1,)", "aa")), "big-endian");
  CHECK_CONTAINS(npy_refusal(npy("[('a', '<u2')]", "False", "(1,)", "aa")), "no plain element type");
  CHECK_CONTAINS(npy_refusal(npy("'<u2'", "True", "(2, 2)", "aabbccdd")), "Fortran");
  CHECK_CONTAINS(npy_refusal(npy("'<u2'", "False", "(3,)", "aa")), "needs 6 bytes of data, but it holds 2");
  CHECK_CONTAINS(npy_refusal(npy("'<u2'", "False", "(4294967296, 4294967296)", "")), "shape");
  CHECK_CONTAINS(npy_refusal("\x93NUMPY\4\0\0\0\0\0"s), "version 4 is newer");
  const std::string whole = npy("'<u2'", "False", "(1,)", "aa");
  for (std::size_t size = 0; size < whole.size(); ++size) CHECK_CONTAINS(npy_refusal(whole.substr(0, size)), "a.npy: ");
}

}  // namespace
}  // namespace cdnasim
