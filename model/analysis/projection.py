"""Long vectors as points that can be drawn."""

from itertools import permutations

import numpy as np

from headscope.model.trace import Floats

_STEADINESS = 3  # how much a move counts against a misfit, where two orders compete


def directions(vectors: Floats) -> Floats:
    """Each with a length of 1, so that the distance between two depends only on their cosine."""
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-30)
    return unit


def distances(points: Floats) -> Floats:
    between: Floats = np.linalg.norm(points[:, None] - points[None], axis=-1)
    return between


def on_a_plane(vectors: Floats) -> tuple[Floats, float]:
    """Their places on their first two principal axes, and the share of the variance on those."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh[:2]
    points = np.zeros((len(vectors), 2), vectors.dtype)
    points[:, : len(axes)] = centred @ axes.T
    points[:, points[0] > 0] *= -1  # an axis has no direction of its own
    variance = float(np.square(centred).sum())
    return points, float(np.square(points).sum()) / variance if variance else 1


def on_a_line(vectors: Floats, near: Floats) -> Floats:
    """Places whose gaps fit the true distances by least squares. It tries every order of a few.

    A principal axis could put two very different vectors on one spot, and this does not. Of orders
    that fit about equally well, it takes the one that is closest to the places `near`.
    """
    true = distances(vectors)

    def best_in(order: tuple[int, ...]) -> Floats:
        ranks = np.array(order)
        places: Floats = (true * np.sign(ranks[:, None] - ranks)).mean(axis=1)
        return places

    def cost(places: Floats) -> float:
        misfit = np.square(distances(places[:, None]) - true).sum()
        return float(misfit + _STEADINESS * np.square(places - near).sum())

    return min(map(best_in, permutations(range(len(vectors)))), key=cost)


def parting(stages: Floats) -> Floats:
    """From (stage, vector, d_model) to (stage, vector): each stage's directions on a line."""
    near: Floats = np.zeros(stages.shape[1], np.float32)
    lines = []
    for vectors in stages[::-1]:
        near = on_a_line(directions(vectors), near)
        lines.append(near)
    places = np.stack(lines[::-1])
    return -places if places[-1, 0] > 0 else places  # the first vector ends on the low side
