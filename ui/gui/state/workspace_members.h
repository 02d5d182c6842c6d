// The keys of a saved workspace, listed once for writing and reading. A key that is missing keeps its default, and one
// that is unknown is skipped, so a new key needs no new format.
#pragma once

#include "ui/gui/state/workspace_file.h"

namespace cdnasim::gui::stored {

void members(auto& key, Request& it) {
  key("input", it.input);
  key("code", it.code);
  key.file_or_name("gpu", it.gpu);
  key("settings", it.settings);
  key("what_ifs", it.what_ifs);
  key("kernel", it.kernel);
  key("grid", it.grid);
  key("block", it.block);
  key("dynamic_lds", it.dynamic_lds);
  key("arguments", it.arguments);
  key("defines", it.defines);
  key("registers", it.registers);
  key("trips", it.trips);
  std::vector<std::filesystem::path> folders(it.include_folders.begin(), it.include_folders.end());
  key("include_folders", folders);
  it.include_folders.assign(folders.begin(), folders.end());
}

void members(auto& key, Source& it) {
  members(key, it.request);
  key("memory", it.memory);
  key("launch", it.launch);
  key("tile", it.loop.tile);
  key("layout", it.loop.layout);
  key("dtype", it.loop.dtype);
  key("buffers", it.loop.buffers);
  key("wave_group", it.loop.wave_group);
  key("vector_widths", it.loop.vector_widths);
  key("mfma", it.loop.mfma);
  key("wgm", it.schedule.mapping.wgm, 1, 1024);
  key("wgm_xcc", it.schedule.mapping.wgm_xcc, 1, 1024);
  key("stagger", it.schedule.mapping.stagger, 0, 1024);
  key("gemm", it.schedule.gemm);
  key("whole_launch", it.schedule.whole_launch);
  key("latency", it.schedule.latency, 0, 1'000'000);
  key("samples", it.samples);
  key("values", it.values);
  key("check_budget", it.check_budget);
  key("program", it.program);
  key("timed_launch", it.timed_launch);
}

void members(auto& key, Padding& it) {
  key("period", it.period, 1, kMiB);
  key("bytes", it.bytes, 0, kMiB);
}

void members(auto& key, XorTerm& it) {
  key("shift", it.shift, 0, 20);
  key("mask", it.mask, 0, 0x7FF);
}

void members(auto& key, LayoutProposal& it) {
  key("begin", it.range.begin, 0, kMiB);
  key("end", it.range.end, 0, kMiB);
  key("new_begin", it.new_begin, 0, kMiB);
  key("paddings", it.map.paddings);
  key("xors", it.map.terms);
}

void members(auto& key, LdsRemap& it) {
  key("moves", it.moves);
  key("extra_bytes", it.extra_bytes, 0, kMiB);
}

void members(auto& key, CuId& it) {
  key("xcd", it.xcd, 0, 1023);
  key("cu", it.cu, 0, 1023);
}

void members(auto& key, Variant& it) {
  key("id", it.id);
  key("description", it.description);
  key("source", it.source);
  key("settings", it.settings);
  key("remap", it.remap);
  key("remapped_code", it.remapped_code);
  key("recorded", it.cu);
  key("schedule", it.schedule);
  key("listing", it.listing);
}

void members(auto& key, Session::Step& it) {
  key("time_us", it.time_us);
  members(key, it.variant);
}

void members(auto& key, KeptBaseline& it) {
  key("name", it.name);
  key("time_us", it.saved_us);
  key("frozen", it.variant.frozen);
  members(key, it.variant);
}

void members(auto& key, TimeRange& it) {
  key("begin", it.begin, -1e15, 1e15);
  key("end", it.end, it.begin, 1e15);
}

void members(auto& key, Place& it) {
  key("view", it.view);
  key("instruction", it.selection.instruction);
  key("wave", it.selection.wave);
  key("cursor", it.selection.cursor, 0, 1e15);
  key("range", it.range);
  members(key, it.cu);
}

void members(auto& key, Bookmark& it) {
  key("name", it.name);
  key("kernel", it.kernel);
  members(key, it.place);
}

void members(auto& key, SavedWorkspace& it) {
  key("place", it.place);
  key("back", it.trail.back);
  key("ahead", it.trail.ahead);
  key("measured", it.measured);
  key("bookmarks", it.bookmarks);
  key("pages", it.pages);
  key("panes", it.panes);
  key("against", it.validation.against);
  key("dispatch", it.validation.dispatch);
  key("tolerances", it.validation.tolerances);
  key("ignored", it.validation.ignored);
  key("baseline", it.baseline);
  key("baseline_is_chosen", it.baseline_is_chosen);
  key("baselines", it.baselines);
  key("steps", it.steps);
  key("position", it.position, 0, static_cast<double>(it.steps.size()) - 1);
}

}  // namespace cdnasim::gui::stored
