#include <random>

#include <zlib.h>
#include <zstd.h>

#include "sim/load/catalog.h"
#include "sim/support/process.h"
#include "tests/sim/load/fixtures.h"

namespace cdnasim::testing {
namespace {

const std::string kLoop = "s_mov_b32 s0, 4\nagain: s_sub_u32 s0, s0, 1\ns_cbranch_scc0 again\ns_endpgm\n";

std::string object_with(const std::string& kernel, const std::string& processor = "gfx942") {
  return link_assembly(kernel_assembly(kernel, kLoop), processor);
}

/// A bundle of one kernel for several GPUs, by clang-offload-bundler.
std::string bundle_with(const std::string& kernel, bool compress,
                        const std::vector<std::string>& processors = {"gfx90a", "gfx942:xnack-", "gfx950"}) {
  const ScratchFolder folder;
  std::vector<std::string> command{"clang-offload-bundler-22", "-type=o", "-input=/dev/null",
                                   "-output=" + (folder.path() / "bundle").string()};
  std::string targets = "-targets=host-x86_64-unknown-linux-gnu";
  for (const std::string& processor : processors) {
    targets += ",hipv4-amdgcn-amd-amdhsa--" + processor;
    command.push_back("-input=" + folder.write(processor, object_with(kernel, processor)).string());
  }
  command.push_back(targets);
  if (compress) command.emplace_back("-compress");
  run_tool(command);
  return read_file(folder.path() / "bundle", kMiB);
}

std::string little_endian(std::uint64_t value, std::size_t size) {
  return {reinterpret_cast<const char*>(&value), size};
}

/// With the header of clang's ClangOffloadBundler documentation.
std::string compressed(const std::string& contents, int version, bool zstd) {
  std::string packed(ZSTD_compressBound(contents.size()) + 64, '\0');
  std::size_t size = packed.size();
  if (zstd) {
    size = ZSTD_compress(packed.data(), size, contents.data(), contents.size(), 1);
  } else {
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(contents.data()),
             contents.size());
  }
  const std::size_t width = version >= 3 ? 8 : 4;
  return "CCOB" + little_endian(version, 2) + little_endian(zstd ? 1 : 0, 2) +
         (version >= 2 ? little_endian(16 + 2 * width + size, width) : "") + little_endian(contents.size(), width) +
         little_endian(0, 8) + packed.substr(0, size);
}

std::vector<std::string> kernels_in(const std::filesystem::path& path, const LoadOptions& options = {}) {
  std::vector<std::string> kernels;
  for_each_kernel(path, options, [&](const ListedKernel& kernel) {
    kernels.push_back(kernel.selector + " " + std::string(name_of(kernel.target)));
  });
  return kernels;
}

}  // namespace

TEST_CASE("a code object gives the kernel that its assembly does, and a listing that assembles to it") {
  const ScratchFolder folder;
  const Program program = load_kernel(folder.write("k.hsaco", object_with("count", "gfx950"))).program;
  CHECK(program.target == Target::Gfx950);
  CHECK(texts_of(program) == texts_of(load_assembly(kernel_assembly("count", kLoop), "k.s")));
  CHECK_FALSE(program.listing_is_input);
  check_listing(program);

  std::string edited = program.listing;
  edited.insert(edited.find("\ts_cbranch"), "\ts_nop 0\n");
  CHECK(load_assembly(edited, "k.s").instructions[3].branch_target == 1);
}

TEST_CASE("an empty, cut, foreign or mismatched code object is refused by name") {
  const ScratchFolder folder;
  const std::string object = object_with("count");
  CHECK_CONTAINS(load_error(folder.path() / "absent.co"), "absent.co: cannot read");
  CHECK_CONTAINS(load_error(folder.write("empty.co", "")), "empty.co: the file is empty");
  for (const std::size_t size : {std::size_t{2}, std::size_t{40}, object.size() / 2, object.size() - 1}) {
    CHECK_CONTAINS(load_error(folder.write("cut.co", object.substr(0, size))), "truncated or damaged");
  }
  CHECK_CONTAINS(load_error(folder.write("k.co", object), {.target = Target::Gfx950}),
                 "k.co: the code is for gfx942, but the GPU is a gfx950");
  CHECK_CONTAINS(load_error(folder.write("old.co", object_with("count", "gfx90a"))), "gfx90a, another GPU family");
  CHECK_CONTAINS(load_error(*find_program("true")), "no code for a GPU");
}

TEST_CASE("a code object with damaged bytes loads or is refused") {
  const ScratchFolder folder;
  const std::string object = object_with("count");
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::string damaged = object;
    for (int i = 0; i < 8; ++i) damaged[random() % damaged.size()] = static_cast<char>(random());
    try {
      load_kernel(folder.write("damaged.co", damaged));
    } catch (const InputError& error) {
      CHECK_CONTAINS(error.what(), "damaged.co");
      ++refused;
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("bundles and libraries") {
  using Names = std::vector<std::string>;
  const ScratchFolder folder;
  static const std::string plain = bundle_with("first", false);

  SUBCASE("a bundle gives the target that is asked for, whatever its compression") {
    for (const std::string& bundle : {plain, compressed(plain, 1, false), compressed(plain, 1, true),
                                      compressed(plain, 2, false), compressed(plain, 3, true)}) {
      const auto file = folder.write("k.hsaco", std::string(bundle).append(100, '\0').append(bundle));
      CHECK(kernels_in(file) == Names{"first gfx942", "first gfx950", "first@2 gfx942", "first@2 gfx950"});
      CHECK(load_kernel(file, {.kernel = "fir@2"}).program.name == "first");
      CHECK(load_kernel(file).program.target == Target::Gfx942);
      CHECK(load_kernel(file, {.target = Target::Gfx950}).program.target == Target::Gfx950);
    }
  }
  SUBCASE("a library holds bundles on page boundaries") {
    std::string assembly = ".section .hip_fatbin,\"a\"\n";
    for (const auto& file : {folder.write("a", bundle_with("second", true)), folder.write("b", plain)}) {
      assembly += ".p2align 12\n.incbin \"" + file.string() + "\"\n";
    }
    const auto library = folder.path() / "lib.so";
    run_tool({"clang-22", "-shared", "-nostdlib", "-fuse-ld=lld", folder.write("lib.s", assembly), "-o", library});
    CHECK(kernels_in(library, {.target = Target::Gfx950}) == Names{"second gfx950", "first gfx950"});
    CHECK(load_kernel(library, {.kernel = "sec"}).program.instructions.size() == 4);
  }
  SUBCASE("of several entries for one GPU, the one that it would run is taken") {
    const auto file =
        folder.write("k.hsaco", bundle_with("k", false, {"gfx9-4-generic", "gfx942:xnack+", "gfx942:xnack-"}));
    CHECK(kernels_in(file) == Names{"k gfx942", "k gfx950"});
    CHECK_FALSE(load_kernel(file).program.descriptor.xnack);
  }
  SUBCASE("a library whose kernels are in kpack archives says so") {
    const auto source = folder.write(
        "lib.s", ".section .hip_fatbin,\"a\",@nobits\n.zero 4096\n.section .rocm_kpack_ref,\"a\"\n.byte 128\n");
    run_tool({"clang-22", "-c", source, "-o", folder.path() / "lib.o"});
    CHECK_CONTAINS(load_error(folder.path() / "lib.o"), "lib.o: its kernels have been moved to kpack archives");
  }
  SUBCASE("a damaged bundle or a bomb is refused") {
    const auto error = [&](const std::string& bytes) { return load_error(folder.write("k.hsaco", bytes)); };
    std::string packed = compressed(plain, 3, true);
    CHECK_CONTAINS(error(plain.substr(0, 40)), "header is cut short");
    CHECK_CONTAINS(error(plain.substr(0, plain.size() - 1)), "an entry lies past its end");
    CHECK_CONTAINS(error(packed.substr(0, packed.size() - 1)), "cut short");
    CHECK_CONTAINS(error(compressed(plain, 4, true)), "version 4");
    CHECK_CONTAINS(error(std::string(packed).replace(32, 4, "junk")), "does not decompress");
    CHECK_CONTAINS(error(std::string(packed).replace(16, 8, little_endian(100, 8))), "does not decompress");
    CHECK_CONTAINS(error(packed.replace(16, 8, little_endian(1000 * kMiB, 8))), "decompression bomb");
  }
}

TEST_CASE("a Triton cache folder gives its variants, with block size, LDS and parameters") {
  const ScratchFolder folder;
  const std::string assembly = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n" + kernel_assembly("add", kLoop);
  folder.write("AB12/add.hsaco", link_assembly(assembly));
  folder.write("AB12/add.amdgcn", assembly);
  folder.write("AB12/add.json", R"({"num_warps": 4, "shared": 1024})");
  folder.write("AB12/add.ttir",
               "module {\n  tt.func public @add(%x: !tt.ptr<bf16> {tt.divisibility = 16 : i32} loc(#l), %n: i32) {\n");
  folder.write("CD34/add.amdgcn", assembly);
  folder.write("CD34/add.json", R"({"num_warps": 8, "shared": 0})");
  folder.write("EF56/launcher.so", "");

  const auto [program, hints] = load_kernel(folder.path() / "AB12");
  CHECK_CONTAINS(program.where(0), "add.amdgcn:7");
  CHECK(hints.block_threads == 256);
  CHECK(hints.dynamic_lds == 1024);
  REQUIRE(hints.parameters.size() == 2);
  CHECK(hints.parameters[0].type == "bf16*");
  CHECK(hints.parameters[1].name == "n");
  CHECK(load_kernel(folder.path() / "AB12/add.hsaco").hints.block_threads == 256);

  CHECK(kernels_in(folder.path()) == std::vector<std::string>{"add@AB12 gfx942", "add@CD34 gfx942"});
  CHECK(load_kernel(folder.path(), {.kernel = "CD3"}).hints.block_threads == 512);
  CHECK_CONTAINS(load_error(folder.path(), {.kernel = "add"}), "add@CD34  (8 warps");
  CHECK_CONTAINS(load_error(folder.path() / "EF56"), "no .hsaco or .amdgcn");
  folder.write("CD34/add.json", R"({"num_warps": "many", "shared": 0})");
  CHECK_CONTAINS(load_error(folder.path() / "CD34"), "add.json: \"num_warps\" must be");
}

}  // namespace cdnasim::testing
