"""The Plotly attributes that web/plot knows. It would pass over any other in silence."""

# Before listing another one here, draw it in web/plot.
_DRAWN = """
    annotation.font.color annotation.font.size annotation.name annotation.text
    annotation.textangle annotation.x annotation.xanchor annotation.xref annotation.xshift
    annotation.y annotation.yanchor annotation.yref annotation.yshift bar.cliponaxis
    bar.hoverinfo bar.hovertemplate bar.hovertext bar.marker.color bar.meta bar.name bar.opacity
    bar.text bar.type bar.x bar.xaxis bar.y bar.yaxis heatmap.colorbar.thickness
    heatmap.colorbar.tickvals heatmap.colorbar.title.text heatmap.colorbar.x
    heatmap.colorbar.xpad heatmap.colorbar.ypad heatmap.colorscale heatmap.customdata heatmap.dx
    heatmap.hovertemplate heatmap.meta heatmap.name heatmap.showscale heatmap.text
    heatmap.textfont.size heatmap.type heatmap.x0 heatmap.xaxis heatmap.xgap heatmap.y
    heatmap.yaxis heatmap.ygap heatmap.z heatmap.zmax heatmap.zmin legend.font.size
    legend.title.text legend.x legend.xanchor legend.y legend.yanchor legend.yref margin.b
    margin.l margin.r margin.t meta paper_bgcolor scatter.cliponaxis scatter.fillpattern.fgcolor
    scatter.fillpattern.size scatter.fillpattern.solidity scatter.hoverinfo
    scatter.hovertemplate scatter.line.color scatter.line.dash scatter.line.width
    scatter.marker.color scatter.marker.line.width scatter.marker.size scatter.marker.symbol
    scatter.meta scatter.mode scatter.name scatter.showlegend scatter.text
    scatter.textfont.color scatter.textfont.size scatter.textposition scatter.type scatter.x
    scatter.xaxis scatter.y scatter.yaxis shape.fillcolor shape.layer shape.line.color
    shape.line.dash shape.line.width shape.type shape.x0 shape.x1 shape.xref shape.y0 shape.y1
    shape.yref showlegend template xaxis.automargin xaxis.domain xaxis.dtick xaxis.labelalias
    xaxis.nticks xaxis.range xaxis.showgrid xaxis.showticklabels xaxis.tick0 xaxis.ticktext
    xaxis.tickvals xaxis.title.text xaxis.type yaxis.automargin yaxis.domain yaxis.dtick
    yaxis.labelalias yaxis.nticks yaxis.range yaxis.rangemode yaxis.scaleanchor yaxis.showgrid
    yaxis.showticklabels yaxis.tick0 yaxis.ticktext yaxis.tickvals yaxis.title.text
"""
# These only make Plotly do what web/plot always does, or set a legend's entries side by side.
_NEEDLESS = """
    bar.constraintext
    annotation.showarrow bar.orientation bar.textposition barmode dragmode
    heatmap.colorbar.outlinewidth heatmap.colorbar.ticklabeloverflow heatmap.colorbar.title.side
    heatmap.hoverongaps legend.itemclick legend.itemdoubleclick legend.orientation scatter.fill
    scatter.fillpattern.bgcolor scatter.fillpattern.shape scatter.marker.angleref
    scatter.marker.opacity xaxis.anchor xaxis.fixedrange xaxis.matches yaxis.anchor
    yaxis.fixedrange
"""
KNOWN = {*_DRAWN.split(), *_NEEDLESS.split()}


def attributes_of(figure):
    """As dotted paths, such as `scatter.line.width` and `xaxis.range`."""
    found = set()
    for trace in figure["data"]:
        found |= set(_paths(trace, trace["type"]))
    for name, value in figure["layout"].items():
        found |= set(_paths(value, name.rstrip("0123456789")))
    return found


def _paths(value, path):
    is_data = path.rpartition(".")[2] in ("meta", "labelalias", "template")
    if isinstance(value, dict) and not is_data and "bdata" not in value:
        for name, each in value.items():
            yield from _paths(each, f"{path}.{name}")
    elif path in ("annotations", "shapes"):
        for each in value:
            yield from _paths(each, path[:-1])
    else:
        yield path
