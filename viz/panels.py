"""What a page is made of. Panels know nothing of Streamlit, so anything can draw them."""

from dataclasses import dataclass

from plotly.graph_objects import Figure


@dataclass(frozen=True)
class Chart:
    figure: Figure


@dataclass(frozen=True)
class Formula:
    latex: str


@dataclass(frozen=True)
class Caption:
    text: str


@dataclass(frozen=True)
class Explorer:
    data: bytes  # see viz.explorer.packing


Panel = Chart | Formula | Caption | Explorer
