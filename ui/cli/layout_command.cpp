#include <algorithm>
#include <bit>
#include <memory>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "model/machine/machine_file.h"
#include "sim/analysis/wording.h"
#include "sim/support/text.h"
#include "sim/tools/layout/advice.h"
#include "ui/cli/output.h"
#include "ui/cli/result_json.h"
#include "ui/options/common_options.h"

namespace cdnasim::ui {
namespace {

constexpr std::size_t kMaxAccesses = 1024;

struct LayoutArguments : CommonOptions {
  std::string input;
  std::vector<std::string> accesses;
  std::int64_t element_bytes = 0;
};

/// OPCODE:EXPR. The opcode's own offsets, as in "ds_read2_b32 offset1:8:4*lane", hold colons too.
LdsFormulas parse_access(const std::string& text) {
  std::size_t colon = text.find(':');
  const auto ends_an_offset = [&] {
    const std::string_view before(text.data(), colon);
    return before.ends_with(" offset") || before.ends_with(" offset0") || before.ends_with(" offset1");
  };
  while (colon != std::string::npos && ends_an_offset()) colon = text.find(':', colon + 1);
  if (colon == std::string::npos) throw InputError(fmt::format("--access: expected OPCODE:EXPR, not '{}'", text));
  return {.opcode = text.substr(0, colon), .address = text.substr(colon + 1)};
}

LayoutAdvice advise_on_formulas(const LayoutArguments& options, const LayoutOptions& layout) {
  if (options.accesses.size() > kMaxAccesses)
    throw InputError(fmt::format("at most {} --access may be given", kMaxAccesses));
  std::vector<LdsFormulas> accesses;
  std::ranges::transform(options.accesses, std::back_inserter(accesses), parse_access);
  std::vector<Machine> machines;
  machines.reserve(options.gpus.size());
  for (const std::string& gpu : options.gpus) machines.push_back(load_machine(gpu, options.request.settings));
  if (machines.empty()) machines.push_back(chosen_machine(options));
  return advise_layout(machines, accesses, layout);
}

LayoutAdvice advise_on_kernel(const LayoutArguments& options, LayoutOptions layout) {
  Request request = options.request;
  request.input = options.input;
  const std::vector<Job> jobs = prepare_for_each(request, options.gpus);
  ProgressLine progress;
  layout.engine.progress = progress.callback();
  return advise_layout(jobs, layout);
}

template <class Value>
void add_if_known(Json& object, const char* key, const std::optional<Value>& value) {
  if (value) object[key] = *value;
}

Json proposal_json(const LayoutAdvice& advice, const LayoutProposal& proposal) {
  Json entry = {{"address", proposal.address()},
                {"lds_bytes", proposal.lds_bytes},
                {"conflict_cycles", proposal.conflict_cycles},
                {"unaligned_cycles", proposal.unaligned_cycles},
                {"chosen", proposal.chosen}};
  if (advice.arrays.size() > 1) entry["range"] = {proposal.range.begin, proposal.range.end};
  if (!proposal.triton.empty()) entry["triton"] = proposal.triton;
  for (std::size_t gpu = 0; gpu < advice.gpus.size(); ++gpu) {
    Json figures = {{"gpu", advice.gpus[gpu].name}, {"conflict_cycles", proposal.gpus[gpu].conflict_cycles}};
    add_if_known(figures, "waves_per_simd", proposal.gpus[gpu].waves_per_simd);
    add_if_known(figures, "cycles_saved", proposal.gpus[gpu].cycles_saved);
    if (const auto &now = advice.gpus[gpu].time, &then = proposal.gpus[gpu].time; now && then) {
      figures.update(time_json(*then));
      figures.update(change_json(time_change(*now, *then)));
    }
    entry["gpus"].push_back(std::move(figures));
  }
  return entry;
}

Json advice_json(const LayoutAdvice& advice) {
  Json object = {{"conflict_cycles", advice.conflict_cycles},
                 {"unaligned_cycles", advice.unaligned_cycles},
                 {"lds_bytes", advice.lds_bytes},
                 {"conflict_free", advice.lost_cycles_left == 0}};
  for (const LayoutAdvice::Gpu& gpu : advice.gpus) {
    Json figures = {{"gpu", gpu.name}, {"conflict_cycles", gpu.conflict_cycles}};
    add_if_known(figures, "waves_per_simd", gpu.waves_per_simd);
    if (gpu.time) figures.update(time_json(*gpu.time));
    object["gpus"].push_back(std::move(figures));
  }
  if (const auto& time = advice.gpus.front().time) object["cache_state"] = name_of(time->cache_state);
  for (const LayoutProposal& proposal : advice.proposals)
    object["proposals"].push_back(proposal_json(advice, proposal));
  object["assumptions"] = advice.assumptions;
  return object;
}

std::string lost_text(std::int64_t conflicts, std::int64_t unaligned) {
  const std::string text = conflicts > 0 ? counted(conflicts, "conflict cycle") : "no conflicts";
  return unaligned > 0 ? fmt::format("{}, {} lost to misalignment", text, counted(unaligned, "cycle")) : text;
}

std::string gpu_text(const LayoutAdvice::Gpu& now, const LayoutProposal::OnGpu& then, bool with_conflicts) {
  std::vector<std::string> parts;
  if (with_conflicts) parts.push_back(lost_text(then.conflict_cycles, 0));
  if (then.waves_per_simd) {
    const bool same = then.waves_per_simd == now.waves_per_simd;
    parts.push_back(fmt::format("{}{} per SIMD{}", same ? "still " : "", counted(*then.waves_per_simd, "wave"),
                                same ? "" : fmt::format(" instead of {}", *now.waves_per_simd)));
  }
  std::string text = parts.empty() ? "" : wrapped("   ", fmt::format("{}: {}", now.name, fmt::join(parts, ", ")));
  if (!now.time || !then.time) return text;
  return text + wrapped("     ", fmt::format("{}: {}", time_change(*now.time, *then.time).text(), then.time->text()));
}

/// What the times say of the chosen proposals, where that is not that they are faster.
std::string caution_text(const LayoutAdvice& advice) {
  std::set<TimeVerdict> verdicts;
  for (const LayoutProposal& proposal : advice.proposals) {
    for (std::size_t gpu = 0; proposal.chosen && gpu < advice.gpus.size(); ++gpu) {
      if (const auto &now = advice.gpus[gpu].time, &then = proposal.gpus[gpu].time; now && then)
        verdicts.insert(time_change(*now, *then).verdict);
    }
  }
  if (verdicts.contains(TimeVerdict::Slower))
    return "Removing the conflicts makes the launch slower where that is said below.\n";
  if (verdicts.empty() || verdicts.contains(TimeVerdict::Faster)) return "";
  return "No starred proposal by itself gains more time than the noise.\n";
}

std::string proposal_text(const LayoutAdvice& advice, const LayoutProposal& proposal) {
  std::string text = fmt::format("\n{} {}\n", proposal.chosen ? " *" : " -", heading(proposal.address()));
  if (proposal.range.size() < advice.lds_bytes) {
    text += fmt::format("   for bytes {} to {}, which have {} now\n", proposal.range.begin, proposal.range.end - 1,
                        lost_text(proposal.conflict_cycles_now, 0));
  }
  const std::uint32_t growth = proposal.lds_bytes - advice.lds_bytes;
  text += fmt::format("   {}; {}\n", lost_text(proposal.conflict_cycles, proposal.unaligned_cycles),
                      growth > 0 ? fmt::format("{} more bytes of LDS", with_commas(growth)) : "no more LDS");
  for (std::size_t gpu = 0; gpu < advice.gpus.size(); ++gpu) {
    text += gpu_text(advice.gpus[gpu], proposal.gpus[gpu], advice.gpus.size() > 1 && proposal.conflict_cycles > 0);
  }
  return proposal.triton.empty() ? text : text + wrapped("   Triton: ", proposal.triton);
}

std::string advice_text(const LayoutAdvice& advice) {
  std::vector<std::string> gpus;
  gpus.reserve(advice.gpus.size());
  for (const LayoutAdvice::Gpu& gpu : advice.gpus) {
    gpus.push_back(advice.gpus.size() > 1 ? fmt::format("{} ({})", gpu.name, with_commas(gpu.conflict_cycles))
                                          : gpu.name);
  }
  std::string text = heading(wrapped(
      "Now: ", fmt::format("{} on {}, in {} bytes of LDS", lost_text(advice.conflict_cycles, advice.unaligned_cycles),
                           fmt::join(gpus, " and "), with_commas(advice.lds_bytes))));
  for (const LayoutAdvice::Gpu& gpu : advice.gpus) {
    if (!gpu.time) continue;
    text += wrapped("     ", fmt::format("{}{}. {}", advice.gpus.size() > 1 ? gpu.name + ": " : "", gpu.time->text(),
                                         conditions_text(gpu.time->cache_state, gpu.time->noise)));
  }
  const std::int64_t lost = advice.conflict_cycles + advice.unaligned_cycles;
  if (lost == 0) {
    text += "There is nothing to improve.\n";
  } else if (advice.lost_cycles_left == lost) {
    text += "No layout was found that is free of conflicts, or better than this one.\n";
  } else {
    if (advice.lost_cycles_left > 0) {
      text += fmt::format("No layout was found that is free of conflicts. The best still loses {}.\n",
                          counted(advice.lost_cycles_left, "cycle"));
    }
    text += caution_text(advice);
    text += "Each formula maps the old byte address `offset` to the new one; * marks the advice.\n";
    for (const LayoutProposal& proposal : advice.proposals) {
      if (proposal.address() != "offset" && !advice.repeats_chosen(proposal)) text += proposal_text(advice, proposal);
    }
  }
  if (!advice.assumptions.empty()) text += "\n" + heading("Assumptions") + "\n";
  for (const std::string& assumption : advice.assumptions) text += wrapped("  - ", assumption);
  return text;
}

ExitStatus run(const LayoutArguments& options) {
  if (options.input.empty() == options.accesses.empty())
    throw InputError("layout needs either INPUT or --access (see --help)");
  if (options.element_bytes != 0 && !std::has_single_bit<std::uint64_t>(options.element_bytes)) {
    throw InputError("--element-bytes: expected 1, 2, 4 or 8");
  }
  const LayoutOptions layout{.element_bytes = static_cast<int>(options.element_bytes), .engine = options.run.engine};
  const LayoutAdvice advice =
      options.input.empty() ? advise_on_formulas(options, layout) : advise_on_kernel(options, layout);
  if (options.json) {
    print_json(advice_json(advice));
  } else {
    print(advice_text(advice));
  }
  return ExitStatus::Done;
}

}  // namespace

void add_layout_command(Command& root) {
  Command command = root.add_command(
      "layout", "Search for an LDS padding or swizzle without bank conflicts",
      "  cdnasim layout kernels/transpose.toml --gpu mi300x --gpu mi355x\n"
      "  cdnasim layout --access 'ds_write_b32:4*lane' --access 'ds_read_b32:128*(lane%32) + 4*(lane/32)'");
  const auto options = std::make_shared<LayoutArguments>();
  command.option("INPUT", "", options->input, "A launch file, a code file or a Triton cache folder");
  command.option("--access", "OPCODE:EXPR...", options->accesses,
                 "An access to the array: its byte address as a formula of `lane`");
  command.option("--element-bytes", options->element_bytes, 1, 8, "The element size, for Triton's parameters");
  add_common_options(command, *options, GpuCount::Several);
  add_launch_options(command, *options);
  add_run_options(command, *options);
  command.action([options] { return run(*options); });
}

}  // namespace cdnasim::ui
