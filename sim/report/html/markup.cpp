#include "sim/report/html/markup.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "sim/support/text.h"

namespace cdnasim {
namespace {

// The series follow Okabe and Ito's palette, which colour-blind readers can tell apart.
constexpr std::array kSeriesColours{"#56b4e9", "#e69f00", "#009e73", "#cc79a7",
                                    "#d5c832", "#0072b2", "#d55e00", "#999999"};

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --page: #fff; --text: #1b1e24; --dim: #5b6372; --grid: #dde1e8; --panel: #eef0f4; --accent: #0072b2; --warning: #d55e00 }
@media (prefers-color-scheme: dark) {
  :root { --page: #14161b; --text: #e6e8ee; --dim: #9ea5b4; --grid: #393e4b; --panel: #242832; --accent: #56b4e9; --warning: #ff7a45 }
}
body { background: var(--page); color: var(--text); font: 14px/1.45 system-ui, sans-serif; max-width: 1120px; margin: 24px auto; padding: 0 20px }
h1 { font-size: 22px; margin: 32px 0 0 } h2 { font-size: 15px; margin: 26px 0 8px } h1, p, td { overflow-wrap: anywhere }
p { margin: 6px 0 } .dim, th { color: var(--dim) } section { min-width: 0; overflow-x: auto }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); column-gap: 36px }
.figures { display: flex; flex-wrap: wrap; gap: 10px; margin: 16px 0 }
.figures div { flex: 1 1 140px; background: var(--panel); border-radius: 6px; padding: 8px 14px } .figures b { display: block; font-size: 20px }
.finding { border-left: 3px solid var(--accent); background: var(--panel); padding: 3px 12px; margin: 8px 0 } .alarm { border-color: var(--warning) }
table { border-collapse: collapse; width: 100% } th { font-weight: normal } th, td { text-align: right; padding: 2px 8px; white-space: nowrap }
td { border-top: 1px solid var(--grid) } .text { text-align: left; white-space: normal }
.code td { border: 0; padding: 0 8px; font: 12px/1.5 ui-monospace, monospace } .code .text { white-space: pre-wrap; width: 100% }
.code .why { text-align: left; color: var(--dim) }
svg { max-width: 100%; height: auto; font-size: 12px; display: block } rect { shape-rendering: crispEdges }
text { dominant-baseline: central; pointer-events: none } summary { cursor: pointer; color: var(--dim); margin: 6px 0 }
)";

/// For `property`, which is fill or stroke.
std::string painted(std::string_view property, const Picture::Paint& paint) {
  constexpr std::array kTones{"transparent",  "var(--text)",   "var(--dim)",    "var(--grid)",
                              "var(--panel)", "var(--accent)", "var(--warning)"};
  const char* colour = paint.tone == Picture::Tone::Series ? kSeriesColours[paint.series % kSeriesColours.size()]
                                                           : kTones[static_cast<int>(paint.tone)];
  return fmt::format(R"({}="{}"{})", property, colour,
                     paint.opacity < 1 ? fmt::format(R"( opacity="{:.2f}")", paint.opacity) : "");
}

Html rows_of(const ResultTable& table, std::span<const ResultTable::Row> rows) {
  Html head, body;
  for (const ResultTable::Column& column : table.columns)
    head += element(column.is_text ? "th class=text" : "th", column.name);
  for (const ResultTable::Row& row : rows) {
    Html cells;
    for (std::size_t i = 0; i < row.cells.size(); ++i)
      cells += element(table.columns[i].is_text ? "td class=text" : "td", row.cells[i]);
    body += element("tr", cells);
  }
  return element("table", element("tr", head) + body);
}

}  // namespace

Html escaped(std::string_view text) { return {xml_escaped(text)}; }

Html element(std::string_view tag, const Html& content) {
  return {fmt::format("<{}>{}</{}>", tag, content.markup, tag.substr(0, tag.find(' ')))};
}

Html titled(std::string_view title, const Html& content) {
  return content.markup.empty() ? Html{} : element("section", element("h2", title) + content) + Html{"\n"};
}

Html svg_of(const Picture& picture) {
  if (picture.height <= 0) return {};
  Html shapes;
  for (const auto& [x, y, width, height, paint, hint] : picture.areas) {
    shapes += element(fmt::format(R"(rect x="{:.5g}" y="{:.5g}" width="{:.4g}" height="{:.4g}" {})", x, y, width,
                                  height, painted("fill", paint)),
                      hint.empty() ? Html{} : element("title", hint));
  }
  for (const auto& [from, to, paint, width] : picture.strokes)
    shapes.markup += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke-width="{:.1f}" {}/>)", from.x, from.y,
                                 to.x, to.y, width, painted("stroke", paint));
  for (const auto& [at, paint, hollow] : picture.dots) {
    shapes.markup +=
        fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" stroke-width="1.5" pointer-events="none" {} {}/>)", at.x,
                    at.y, Picture::kDotRadius, painted("stroke", paint),
                    painted("fill", hollow ? Picture::Paint{Picture::Tone::None} : paint));
  }
  constexpr std::array kAnchors{"start", "middle", "end"};
  for (const auto& [at, text, paint, anchor] : picture.labels)
    shapes += element(fmt::format(R"(text x="{:.1f}" y="{:.1f}" text-anchor="{}" {})", at.x, at.y,
                                  kAnchors[static_cast<int>(anchor)], painted("fill", paint)),
                      text);
  return element(fmt::format(R"(svg width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}")", picture.width,
                             picture.height),
                 shapes);
}

Html table_of(const ResultTable& table, std::size_t most_rows) {
  if (table.rows.empty()) return {};
  const std::span rows(table.rows);
  const std::size_t shown = std::min(rows.size(), most_rows);
  Html content = rows_of(table, rows.first(shown));
  if (shown < rows.size())
    content += element("details", element("summary", fmt::format("{} more", rows.size() - shown)) +
                                      rows_of(table, rows.subspan(shown)));
  return titled(table.title, content);
}

std::string document(std::string_view title, const Html& body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
{}<style>{}</style></head>
<body>{}</body></html>
)",
                     element("title", title).markup, kStyle, body.markup);
}

}  // namespace cdnasim
