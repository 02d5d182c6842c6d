#include "sim/support/files.h"
#include "sim/support/text.h"
#include "tests/sim/tools/schedule/schedules.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

std::string draft_text() { return read_text("kernels/schedules/nt_draft.py", kMiB); }

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  REQUIRE(contains(text, from));
  return text.replace(text.find(from), from.size(), to);
}

std::string refusal(const std::string& text, const LoopRequest& request = {}) {
  return error_message([&] { parse_schedule(text, "s.py", request); });
}

/// What `expression` gives after `before`, read through SNOP, which may have any length.
std::vector<int> evaluated(const std::string& expression, const std::string& before = "") {
  const std::string text =
      replaced(draft_text(), "opt1 = ScheduleInfo",
               before + "\nx = " + expression + "\noptSchedule['SNOP'] = [x]\nsnopCode = [SNop(0)] * len(x)\n# ");
  return parse_schedule(text, "s.py", {}).find(Stream::Snop)->lists[0];
}

TEST_CASE("expressions give what Python and TensileLite's helpers give") {
  using List = std::vector<int>;
  CHECK(evaluated("[1, 2,] * 2 + 2 * [7 // 2, -7 // 2 + 4, -7 % 5]") == List{1, 2, 1, 2, 3, 0, 3, 3, 0, 3});
  CHECK(evaluated("a[::2] + a[1::2] + a[-2:] + a[::-3]", "a = b = list(range(5))") == List{0, 2, 4, 1, 3, 3, 4, 4, 1});
  CHECK(evaluated("[i + j for i in range(0, 30, 10) if i != 10 for j in (1, 2)]") == List{1, 2, 21, 22});
  CHECK(evaluated("[1 if 0 < 3 <= 2 else 2, max(3, 9), min([4, 5]), sum(v for v in [1, 2]), *[6, 7]]") ==
        List{2, 9, 4, 3, 6, 7});
  CHECK(evaluated("b", "a = b = [1]\na += [2]\nfor i, v in enumerate([5, 6]):\n\ta.append(i * v)") == List{1, 2, 0, 6});
  CHECK(evaluated("later([1, 2], by=3)",
                  "def later(xs: list[int], by: int = 1) -> list:\n  return [x + by for x in xs]") == List{4, 5});
  CHECK(evaluated("create_range(0, 4, 5, 2) + create_range(min_val=9, num=2, repeat=1)") ==
        List{0, 0, 2, 2, 4, 4, 5, 5, 9, 10});
  CHECK(evaluated("[d['k3'], len(d)] + a", "d = {'k%u' % 3: 7, 'b': 1, 'c': 2}\na = [1, 2]\ndel d['b'], a[0]") ==
        List{7, 2, 2});
  CHECK(evaluated("duplicate_list_items([1, 5], 3, 1)") == List{1, 2, 3, 5, 6, 7});
  CHECK(evaluated("[count_items(a, sv=2, ev=5), count_items(a), inflight(a, 3)]", "a = [1, 2, 3, 4, 5]") ==
        List{3, 4, 2});
}

TEST_CASE("a whole file gives the function and branch for the kernel") {
  std::string branch;
  const std::string draft = replaced(draft_text(), "# cdnasim", "#");
  for (const std::string_view line : split(draft, '\n')) branch += "        " + std::string(line) + "\n";
  const auto function = [&](const std::string& config) {
    return "@RegisterSchedule(\n  tile_config=TileConfig(" + config + "),\n  dtype_predicate=is16bit,\n" +
           "  vector_widths=[8, 8, 8], matrix_inst=[16, 16, 32, 1], mfma_wave_group=[2, 2])\n" +
           "def _get_schedule(kernel, useLDSTr, TLDS):\n    \"\"\"Two\n lines.\"\"\"\n    optSchedule = dict()\n" +
           "    if isTN(kernel) and TLDS == 1:\n        while True: pass\n    elif isNT(kernel) and useLDSTr:\n" +
           branch + "    else:\n        return False, None\n    return True, opt1\n";
  };
  const std::string file = "import os\nclass Other:\n    x = lambda: 0\n" + function("128, 96, 64, 2, 1, True, 0, 0") +
                           function("256, 96, 64, 2, 1, True, True, 0, 0");
  CHECK(print_schedule(parse_schedule(file, "s.py", {"256x96x64", "nt"})) == print_schedule(example("nt_draft")));
  CHECK_CONTAINS(refusal(file, {"256x96x64", "NN"}), "no branch gives a schedule for layout NN");
  CHECK_CONTAINS(refusal(file, {"256x96x64", "TN"}), "'while' is not supported");
  CHECK_CONTAINS(refusal(file, {"256x256x64", "NT"}), "no schedule is for tile 256x256x64");
  CHECK_CONTAINS(refusal(file), "--tile");
  CHECK(parse_schedule("    elif isNT(kernel):\n" + branch, "s.py", {"256x96x64", "NT", "bf16", 3}).sync.size() == 8);
}

TEST_CASE("switch_A_B_schedule mirrors a schedule") {
  const std::string text = replaced(read_text("kernels/schedules/tn_merged.py", kMiB), "nglshift = nllshift",
                                    "optSchedule = switch_A_B_schedule(optSchedule)\nnglshift = nllshift");
  CHECK(parse_schedule(text, "s.py", {.tile = "96x256x64"}).find(Stream::LrA1)->lists[0] == std::vector{44, 45, 46});
}

TEST_CASE("what is printed reads back the same") {
  Schedule schedule = example("nt_merged");
  schedule.sync[0].comment = "a \"quoted\" \\ comment";
  schedule.nll_zero_dscnt = true;
  schedule.nops = {1, 2};
  schedule.streams.push_back({Stream::Snop, {{3, 4}}});
  for (int mfma = 0; mfma < 48; ++mfma) schedule.mfma_order.push_back(mfma ^ 1);
  const Schedule again = parse_schedule(print_schedule(schedule), "s.py", {});
  CHECK(again.sync[0].comment == schedule.sync[0].comment);
  CHECK(again.nll_zero_dscnt);
  CHECK(again.nops == schedule.nops);
  CHECK(again.mfma_order == schedule.mfma_order);
  for (const int path : {0, 1}) CHECK(again.body(path) == schedule.body(path));
}

TEST_CASE("comments stay with their stream or wait when a schedule is edited and printed") {
  std::string text = "# Mine.\n" + draft_text() + "# The end.\n";
  const auto insert_before = [&](std::string_view position, std::string_view comment) {
    text.insert(text.find(position), comment);
  };
  insert_before("    'GRB':", "    # B comes late.\n");
  insert_before("\n    'LRB1':", "  # Spread out.");
  insert_before("\n     9, SWaitCnt", "  # Wait #1.");
  insert_before("optSchedule = {", "# The streams.\n");
  insert_before("nglshift =", "unused = '# text'  # A helper.\n");
  Schedule schedule = parse_schedule(text, "s.py", {});
  move_instruction(schedule, Stream::Sync, 0, 30);
  move_instruction(schedule, Stream::GrB, 0, 28);

  const std::string printed = print_commented_schedule(schedule);
  CHECK(printed.starts_with("# Mine.\n# A draft for the NT loop"));
  CHECK_CONTAINS(printed, "    # B comes late.\n    'GRB':    [[28, 29,");
  CHECK_CONTAINS(printed, "38, 39]],  # Spread out.\n");
  CHECK_CONTAINS(printed, "30, SWaitCnt(dscnt=0, vlcnt=-1, vscnt=-1, comment=\"LRA1 and LRB1\"),  # Wait #1.\n");
  CHECK_CONTAINS(printed, "# The streams.\noptSchedule = {");
  CHECK_CONTAINS(printed, "# A helper.\n# The end.\n");
  CHECK(printed.find("# text") == std::string::npos);
  CHECK(print_commented_schedule(parse_schedule(printed, "s.py", {})) == printed);
}

TEST_CASE("the comments of other functions are not a schedule's") {
  std::string text = "def other():\n    # Not mine.\n    pass\ndef mine(kernel):\n    # Mine.\n";
  const std::string draft = draft_text();
  for (const std::string_view line : split(draft, '\n')) text.append("    ").append(line).append("\n");
  text += "def last():\n    pass  # Not mine.\n";
  const std::string printed = print_commented_schedule(parse_schedule(text, "s.py", {}));
  CHECK_CONTAINS(printed, "# Mine.");
  CHECK(printed.find("Not mine") == std::string::npos);
  CHECK_FALSE(is_lone_schedule(text));
  CHECK(is_lone_schedule(printed));
}

TEST_CASE("a file saved on Windows reads the same") {
  std::string text = "\xEF\xBB\xBF";
  for (const char letter : draft_text()) text += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  const ScratchFolder folder;
  CHECK(print_schedule(read_schedule(folder.write("s.py", text), {})) == print_schedule(example("nt_draft")));
}

TEST_CASE("a malformed schedule gets its line, its stream and the length expected") {
  const std::string text = draft_text();
  const std::string at = "s.py:" + std::to_string(example("nt_draft").find(Stream::LrB0)->line) + ": ";
  const auto with_reads = [&](const std::string& list) {
    return refusal(replaced(text, "[[9, 11, 13, 15, 17, 19]]", list));
  };
  CHECK_CONTAINS(with_reads("[[9, 11]]"), at + "LRB0 has 2 entries, expected 6");
  CHECK_CONTAINS(with_reads("[[9, 11, 13, 15, 17, 48]]"), at + "LRB0 has index 48, expected -1 to 47");
  CHECK_CONTAINS(with_reads("[[9] * 6, [9] * 6]"), at + "LRB0 has 2 lists");
  CHECK_CONTAINS(with_reads("[[9, 'x']]"), at + "an entry of LRB0 must be a number");
  CHECK_CONTAINS(with_reads("[[9 11]]"), at + "expected ',' or ']', found '11'");
  CHECK_CONTAINS(with_reads("[syncTabel]"), at + "'syncTabel' is not defined; did you mean 'syncTable'?");
  CHECK_CONTAINS(refusal(replaced(text, "'LRB0'", "'LBR0'")), at + "'LBR0' is not a stream");
  CHECK_CONTAINS(refusal(replaced(text, "    'LRB0'", "#")), "LRB0 is missing, expected 6 entries");
  CHECK_CONTAINS(refusal(replaced(text, "(1, 48,", "(1, 96,")), "numMfma is 96, expected 48");

  const std::string two_buffers = refusal(text, {.buffers = 2});
  for (const char* fault :
       {"LRSA has 4 entries, expected 1", "LWSA has 3 entries, expected 1", "LWSB has 0 entries, expected 1"}) {
    CHECK_CONTAINS(two_buffers, fault);
  }
}

TEST_CASE("what is not supported is refused by name") {
  const std::string text = draft_text();
  CHECK_CONTAINS(refusal(replaced(text, "'LCC'", "'PackA0': [[1]], 'LCC'")), "PackA0 has 1 entries");
  CHECK_CONTAINS(refusal(replaced(text, "'LCC'", "'LWA': [[1]], 'LCC'")), "DirectToLds");
  CHECK_CONTAINS(refusal(replaced(text, "vscnt=-1", "vscnt=0")), "vscnt");
  CHECK_CONTAINS(refusal(text, {.dtype = "f64"}), "f64 is not supported");
  CHECK_CONTAINS(refusal(text, {.mfma = "32x32x16"}), "32x32x16 is not supported for bf16");
  CHECK_CONTAINS(refusal(text, {.tile = "256x96x128"}), "DepthU of 128");
  CHECK_CONTAINS(refusal(text, {.tile = "250x96x64"}), "multiple of 16");
  CHECK_CONTAINS(error_message([] { evaluate_schedule(example("nt_draft"), {.gpu = "mi300x"}); }), "gfx950 only");
  CHECK_CONTAINS(error_message([] { evaluate_schedule(example("nt_draft"), {.gemm = GemmShape{256, 100, 512}}); }),
                 "multiple of the tile");
  CHECK_CONTAINS(error_message([] { evaluate_schedule(plain_schedule(make_loop_shape({"256x256x64", "TN", "", 3}))); }),
                 "bytes of LDS");
}

TEST_CASE("text that is no schedule, or would run for ever, is refused") {
  const auto after = [](const std::string& code) { return refusal(code + "\n" + draft_text()); };
  CHECK_CONTAINS(refusal(""), "no schedule found");
  CHECK_CONTAINS(refusal("\x7f"
                         "ELF"),
                 "is this Python text?");
  CHECK_CONTAINS(after("x = [1"), "s.py:1: '[' is never closed");
  CHECK_CONTAINS(after("x = 'a"), "s.py:1: a string is never closed");
  CHECK_CONTAINS(after("x = " + std::string(5000, '[') + std::string(5000, ']')), "nested");
  CHECK_CONTAINS(after("x = [0] * 2000000000"), "steps");
  CHECK_CONTAINS(after("x = [i for i in range(2000) for j in range(2000)]"), "steps");
  CHECK_CONTAINS(after("x = [0] * 100000\ndef f():\n  for i in x: return i\nfor j in range(20): f()"), "steps");
  CHECK_CONTAINS(after("def f(): return f()\nf()"), "nested");
  CHECK_CONTAINS(after("x = 2 ** 31 * 4"), "too large");
  CHECK_CONTAINS(after("x = 1 // 0"), "division by zero");
  CHECK_CONTAINS(after("open('x', 'w')"), "the function 'open' is not supported");
}

TEST_CASE("moving an instruction pushes its neighbours, and a wait passes the others") {
  Schedule schedule = example("nt_merged");
  move_instruction(schedule, Stream::LrB0, 1, 15, 0);
  CHECK(schedule.find(Stream::LrB0)->lists ==
        std::vector<std::vector<int>>{{9, 15, 15, 15, 16, 16}, {10, 12, 14, 16, 17, 17}});
  move_instruction(schedule, Stream::Sync, sync_at(schedule, 7), 27);
  CHECK(schedule.find(Stream::Sync)->lists[0] == std::vector{-1, 23, 27, 27, 27, 41, 41});
  CHECK(schedule.sync[3].dscnt == 6);
}

}  // namespace
}  // namespace cdnasim::testing
