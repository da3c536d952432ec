"""A report as one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Mapping

from engine.export.report.blocks import Plot, Report, ReportTable, column_bands

TAGS = {"title": "h1", "heading": "h2", "subheading": "h3", "table_title": "h3"}
# In letters of a wide font: a printed page, the space between columns, a cell kept on one line, and a word kept whole.
PAGE_WIDTH, PADDING, LONGEST_LINE, LONGEST_WORD = 86, 2, 18, 24
# The policy makes the browser itself refuse scripts and anything from a network.
TEMPLATE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ report.title }}</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff; max-width: 52em; margin: 2em auto;
  padding: 0 1em; overflow-wrap: break-word; }
h1 { font-size: 1.8em; line-height: 1.2; margin-bottom: 0; }
h2 { font-size: 1.3em; color: #1769aa; margin: 1.6em 0 .4em; break-after: avoid; }
h3 { font-size: 1em; margin: 1.2em 0 .3em; break-after: avoid; }
p, li, figcaption { white-space: pre-line; }
.strong, .marked { font-weight: 600; }
.faint, figcaption { color: #5b6575; font-size: .9em; }
.warning { background: #fff3dc; border-left: 3px solid #b26a00; padding: .5em .8em; }
figure { margin: 1.2em 0; overflow-x: auto; }
figcaption { margin-top: .4em; break-before: avoid; }
img { width: 100%; height: auto; }
table { border-collapse: collapse; width: 100%; font-size: .9em; }
table + table { margin-top: 1em; }
th { background: #f3f4f6; }
th, td { text-align: left; vertical-align: top; padding: .25em .6em; border-bottom: 1px solid #d3d8e0; }
.figure { text-align: right; font-variant-numeric: tabular-nums; }
td.short { white-space: nowrap; }
td:not(.short) { min-width: 11em; }
.long { overflow-wrap: anywhere; }
tr, .plot, .warning { break-inside: avoid; }
tbody tr:first-child { break-after: avoid; }
tbody tr:last-child { break-before: avoid; }
@page { margin: 16mm; }
@media print { body { font-size: 10pt; margin: 0; padding: 0; max-width: none; } figure { overflow: visible; } }
</style>
</head>
<body>
{% for block in report.blocks %}
{% if block.words is defined %}
{% set tag = tags.get(block.look, "p") %}
<{{ tag }} class="{{ block.look }}">{{ block.words }}</{{ tag }}>
{% elif block.lines is defined %}
{% set tag = "ol" if block.numbered else "ul" %}
<{{ tag }}>{% for line in block.lines %}<li>{{ line }}</li>{% endfor %}</{{ tag }}>
{% elif block.chart is defined %}
<figure class="plot"><img src="data:image/svg+xml;base64,{{ drawings[block] }}" alt="{{ block.chart.title }}">
<figcaption>{{ block.caption }}</figcaption></figure>
{% else %}
<figure>
{% for looks in bands(block) %}
<table>
<thead><tr>
{% for place, look in looks.items() %}<th scope="col" class="{{ look }}">{{ block.headings[place] }}</th>{% endfor %}
</tr></thead>
{% for row in block.rows %}
<tr{% if loop.index0 == block.marked %} class="marked"{% endif %}>
{% for place, look in looks.items() %}<td class="{{ look }}">{{ row[place] }}</td>{% endfor %}
</tr>
{% endfor %}
</table>
{% endfor %}
{% if block.caption %}<figcaption>{{ block.caption }}</figcaption>{% endif %}</figure>
{% endif %}
{% endfor %}
</body>
</html>
"""


def web_page(report: Report, svgs: Mapping[Plot, bytes]) -> bytes:
    """Each drawing is an image of its own, so that the names of their clips cannot collide."""
    from jinja2 import Environment, StrictUndefined  # here, so that opening the first table does not wait for it

    template = Environment(autoescape=True, trim_blocks=True, undefined=StrictUndefined).from_string(TEMPLATE)
    drawings = {plot: b64encode(svg).decode() for plot, svg in svgs.items()}
    return template.render(report=report, drawings=drawings, tags=TAGS, bands=_bands).encode(errors="replace")


def _bands(grid: ReportTable) -> list[dict[int, str]]:
    """For each band of the table, the classes of its columns. A browser would cut off a table too wide to print."""
    widths, looks = [], []
    for (heading, *cells), figures in zip(zip(grid.headings, *grid.rows, strict=True), grid.figures, strict=True):
        line = max(map(len, cells), default=0)
        word = max((len(each) for text in (heading, *cells) for each in text.split()), default=0)
        widths.append(max(min(line, LONGEST_LINE), min(word, LONGEST_WORD)) + PADDING)
        classes = {"figure": figures, "short": line <= LONGEST_LINE, "long": word > LONGEST_WORD}
        looks.append(" ".join(name for name, applies in classes.items() if applies))
    return [{place: looks[place] for place in band} for band in column_bands(widths, PAGE_WIDTH)]
