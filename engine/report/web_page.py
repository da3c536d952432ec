"""A report as one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Mapping

from engine.report.blocks import Plot, Report

TAGS = {"title": "h1", "heading": "h2", "subheading": "h3"}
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
p, figcaption { white-space: pre-line; }
.strong, .marked { font-weight: 600; }
.faint, figcaption { color: #5b6575; font-size: .9em; }
.warning { background: #fff3dc; padding: .5em .8em; }
figure { margin: 1em 0; overflow-x: auto; }
figcaption { margin-top: .4em; }
img { width: 100%; height: auto; }
table { border-collapse: collapse; width: 100%; font-size: .9em; }
th { background: #f3f4f6; }
th, td { text-align: left; vertical-align: top; padding: .25em .6em; border-bottom: 1px solid #d3d8e0; }
.figure { text-align: right; font-variant-numeric: tabular-nums; }
td.figure { white-space: nowrap; }
tr, .plot { break-inside: avoid; }
@media print { body { font-size: 10pt; margin: 0; } figure { overflow: visible; } td { overflow-wrap: anywhere; } }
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
<figure><table>
<thead><tr>
{% for heading in block.headings %}
<th scope="col"{% if block.figures[loop.index0] %} class="figure"{% endif %}>{{ heading }}</th>
{% endfor %}
</tr></thead>
{% for row in block.rows %}
<tr{% if loop.index0 == block.marked %} class="marked"{% endif %}>
{% for cell in row %}<td{% if block.figures[loop.index0] %} class="figure"{% endif %}>{{ cell }}</td>{% endfor %}
</tr>
{% endfor %}
</table>{% if block.caption %}<figcaption>{{ block.caption }}</figcaption>{% endif %}</figure>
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
    return template.render(report=report, drawings=drawings, tags=TAGS).encode(errors="replace")
