#include "ui/gui/panels/scratch_pad.h"

namespace cdnasim::gui {
namespace {

constexpr std::array kCommonOpcodes{"ds_read_b32",  "ds_read_b64",  "ds_read_b96",        "ds_read_b128",
                                    "ds_read2_b32", "ds_read2_b64", "ds_read_b64_tr_b16", "ds_write_b16",
                                    "ds_write_b32", "ds_write_b64", "ds_write_b128",      "ds_add_u32"};

bool named_field(const char* name, std::string& text, const char* example, float width = 0) {
  label(reserve(px(58), ImGui::GetFrameHeight()), name, {kDim});
  ImGui::SameLine();
  return text_field(name, text, example, width);
}

}  // namespace

void ScratchPad::draw() {
  bool changed = named_field("opcode", formulas_.opcode, "ds_read_b128", ImGui::GetContentRegionAvail().x - px(190));
  ImGui::SameLine();
  menu_button("opcodes", "Common", [&] {
    for (const char* opcode : kCommonOpcodes) {
      if (!has_opcode(run().machine->target, opcode) || !menu_item(opcode, formulas_.opcode == opcode)) continue;
      formulas_.opcode = opcode;
      changed = true;
    }
  });
  changed |= named_field("address", formulas_.address, "bytes, as a C expression in lane");
  changed |= named_field("active", formulas_.active, "all lanes, or such as lane < 32");
  if (changed || prepared_for_ != run().id) prepare();

  // The line keeps its place, so that the picture does not jump while a formula is half typed.
  label(reserve(0, px(16)), error_, {kWarning, Font::Small});
  hint(error_);
  picture_.draw(banks_.explanation, banks_.pattern.access);
}

void ScratchPad::prepare() {
  prepared_for_ = run().id;
  error_.clear();
  try {
    banks_ = analyse_banks(*run().machine, formulas_);
  } catch (const InputError& error) {
    error_ = error.what();
  }
}

}  // namespace cdnasim::gui
