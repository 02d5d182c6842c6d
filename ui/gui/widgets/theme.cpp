#include "ui/gui/widgets/theme.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include <stb_truetype.h>

#include "sim/support/error.h"
#include "sim/support/files.h"
#include "sim/support/installation.h"

namespace cdnasim::gui {
namespace {

struct Face {
  const char* file;
  float size;
};

constexpr std::array<Face, 6> kFaces{{
    {"Inter-Regular.otf", 16},
    {"Inter-SemiBold.otf", 16},
    {"Inter-Regular.otf", 14},
    {"Inter-SemiBold.otf", 28},
    {"JetBrainsMono-Regular.ttf", 17},
    {"JetBrainsMono-Regular.ttf", 14},
}};

// Latin, punctuation, arrows and the minus sign.
constexpr std::array<ImWchar, 9> kGlyphs{0x20, 0x17F, 0x2010, 0x2026, 0x2190, 0x2193, 0x2212, 0x2212, 0};

// What comments in code and programs' output use beyond that: Greek, comparisons, lines, blocks, shapes and ticks.
// Only the monospaced face has them all, so it lends them to the other.
constexpr std::array<ImWchar, 13> kBorrowedGlyphs{0x391,  0x3C9,  0x2194, 0x2195, 0x2248, 0x2248, 0x2260,
                                                  0x2265, 0x2500, 0x25CF, 0x2713, 0x2717, 0};

std::array<ImFont*, kFaces.size()> fonts{};
float current_scale = 1;

std::vector<std::filesystem::path> font_folders() {
  if (const char* folder = std::getenv("CDNASIM_FONTS")) return {folder};
  return {data_folder() / "fonts", "/usr/share/fonts/opentype/inter", "/usr/share/fonts/truetype/jetbrains-mono"};
}

/// stb trusts a font's table of contents, so it would read past the end of a file that was cut short.
bool is_whole_font(const std::string& bytes) {
  constexpr std::size_t kHeader = 12, kEntry = 16;
  const auto number = [&](std::size_t at, int size) {
    std::size_t value = 0;
    for (int i = 0; i < size; ++i) value = value << 8 | static_cast<unsigned char>(bytes[at + i]);
    return value;
  };
  if (bytes.size() < kHeader || bytes.size() < kHeader + number(4, 2) * kEntry) return false;
  for (std::size_t entry = kHeader; entry < kHeader + number(4, 2) * kEntry; entry += kEntry) {
    if (number(entry + 8, 4) + number(entry + 12, 4) > bytes.size()) return false;
  }
  stbtt_fontinfo info;
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  return stbtt_GetFontOffsetForIndex(data, 0) == 0 && stbtt_InitFont(&info, data, 0) != 0;
}

/// Empty if there is no usable one. Dear ImGui would abort instead.
std::string read_font(const char* name) {
  for (const std::filesystem::path& folder : font_folders()) {
    try {
      if (std::string bytes = read_file(folder / name, 32 * kMiB); is_whole_font(bytes)) return bytes;
    } catch (const InputError&) {
      continue;
    }
  }
  return {};
}

std::string load_fonts(float scale) {
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  std::string problem;
  const std::string lender = read_font(kFaces.back().file);
  for (std::size_t i = 0; i < kFaces.size(); ++i) {
    ImFontConfig config;
    config.SizePixels = std::round(kFaces[i].size * scale);
    const std::string bytes = read_font(kFaces[i].file);
    if (bytes.empty()) {
      problem = std::string("The font ") + kFaces[i].file + " is missing or damaged, so a plain one stands in. " +
                "Install fonts-inter and fonts-jetbrains-mono, or name their folder in CDNASIM_FONTS.";
      config.SizePixels = std::round(config.SizePixels * 0.8F);
      fonts[i] = atlas.AddFontDefault(&config);
      continue;
    }
    config.OversampleH = 2;
    config.RasterizerMultiply = scale < 1.5F ? 1.25F : 1;
    const auto add = [&](const std::string& font, const ImWchar* glyphs) {
      void* owned_by_atlas = std::memcpy(IM_ALLOC(font.size()), font.data(), font.size());
      return atlas.AddFontFromMemoryTTF(owned_by_atlas, static_cast<int>(font.size()), config.SizePixels, &config,
                                        glyphs);
    };
    fonts[i] = add(bytes, kGlyphs.data());
    config.MergeMode = true;
    if (!lender.empty() && static_cast<Font>(i) != Font::Large) add(lender, kBorrowedGlyphs.data());
  }
  atlas.Build();
  return problem;
}

void set_style(float scale) {
  ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
  style.WindowPadding = {12, 10};
  style.FramePadding = {9, 4};
  style.ItemSpacing = {8, 6};
  style.CellPadding = {6, 2};
  style.ScrollbarSize = 11;
  style.WindowBorderSize = style.ChildBorderSize = 0;
  style.ChildRounding = style.PopupRounding = 6;
  style.FrameRounding = style.GrabRounding = 4;
  style.ScaleAllSizes(scale);

  const auto paint = [&](Color color, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(color);
  };
  paint(kText, {ImGuiCol_Text});
  paint(kFaint, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
  paint(kBackground, {ImGuiCol_WindowBg});
  paint(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_NavHighlight});
  paint(rgb(0x20242C), {ImGuiCol_PopupBg, ImGuiCol_TableHeaderBg});
  paint(rgb(0x2E333E), {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_TableBorderLight});
  paint(kBorder, {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_ScrollbarGrab, ImGuiCol_TableBorderStrong,
                  ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered});
  paint(faded(kAccent, 0.12F), {ImGuiCol_HeaderHovered});
  paint(kSelected, {ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_ButtonActive, ImGuiCol_FrameBgActive});
  paint(faded(kAccent, 0.35F), {ImGuiCol_TextSelectedBg});
  paint(kAccent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram,
                  ImGuiCol_DragDropTarget, ImGuiCol_SeparatorHovered, ImGuiCol_SeparatorActive});
  paint(faded(rgb(0), 0.55F), {ImGuiCol_ModalWindowDimBg});
}

Color along(std::span<const Color> stops, float fraction) {
  const float position = std::clamp(fraction, 0.0F, 1.0F) * static_cast<float>(stops.size() - 1);
  const std::size_t lower = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  Color color = IM_COL32_A_MASK;
  for (const int shift : {0, 8, 16}) {
    const auto channel = [&](Color stop) { return static_cast<float>(stop >> shift & 0xFF); };
    const float mixed = std::lerp(channel(stops[lower]), channel(stops[lower + 1]), position - lower);
    color |= static_cast<Color>(mixed) << shift;
  }
  return color;
}

}  // namespace

// Issuing is bright, and waiting is the darker shade of what is waited for.
Color color_of(Activity activity) {
  constexpr std::array<Color, kActivities> kColors{rgb(0x19C79A), rgb(0xF0E442), rgb(0xC8CCD6), rgb(0xE69F00),
                                                   rgb(0x56B4E9), rgb(0xF2542D), rgb(0x1B6B58), rgb(0x96621A),
                                                   rgb(0x1B5E94), rgb(0xA5659A), rgb(0x4D5362)};
  return kColors[static_cast<int>(activity)];
}

Color color_of(Severity severity) {
  return severity == Severity::Error ? kBad : severity == Severity::Warning ? kWarning : kAccent;
}

Color xcd_color(int xcd) {
  constexpr std::array kColors{rgb(0x56B4E9), rgb(0xE69F00), rgb(0x19B58C), rgb(0xF0E442),
                               rgb(0x4477D0), rgb(0xE2601A), rgb(0xCC79A7), rgb(0xBBBFC9)};
  return kColors[xcd % kColors.size()];
}

Color heat_color(float fraction) {
  constexpr std::array kStops{rgb(0x262B3D), rgb(0x33608D), rgb(0x22A08A), rgb(0x84CE58), rgb(0xF4E53C)};
  return along(kStops, fraction);
}

Color depth_color(float passes) {
  constexpr std::array kCalm{kRaised, rgb(0x2C6693)};
  constexpr std::array kHot{rgb(0xF7DC8A), rgb(0xF5A73B), rgb(0xF8742F), rgb(0xFF4757)};
  return passes < 1.01F ? along(kCalm, passes) : along(kHot, (std::log2(passes) - 1) / 4);
}

Color change_color(double before, double after) {
  if (std::abs(after - before) <= std::abs(before) * 0.001) return kDim;
  return after < before ? kGood : kBad;
}

Color ink_on(Color background) {
  const ImVec4 color = ImGui::ColorConvertU32ToFloat4(background);
  return 0.3F * color.x + 0.59F * color.y + 0.11F * color.z > 0.5F ? rgb(0x101216) : rgb(0xFFFFFF);
}

ImFont* font_of(Font font) { return fonts[static_cast<int>(font)]; }

float px(float length) { return std::round(length * current_scale); }

std::string apply_theme(float scale) {
  current_scale = scale;
  set_style(scale);
  return load_fonts(scale);
}

}  // namespace cdnasim::gui
