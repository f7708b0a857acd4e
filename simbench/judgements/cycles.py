"""Light sets of edges whose removal leaves a directed graph acyclic.

The lightest set is NP-hard to find. Here nodes are put in order, greedily and then by local moves, and the edges that
point backwards go. A graph is given by node: entries start[v] to start[v + 1] are v's edges, with the node at the
`other` end and a `signed` weight that is positive for an edge leaving v.
"""

import heapq
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from simbench.base.compiling import compiled
from simbench.base.types import Array, Indices, Mask

# Below this many edges, the interpreter finishes before numba has compiled.
COMPILE_FROM = 5_000
PASSES = 10
SEARCH_STEPS_PER_EDGE = 200


def feedback_edges(tail: Indices, head: Indices, weights: Array, nodes: int) -> Mask:
    """Which of the edges tail → head to remove. Edges that lie on no cycle always stay."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    _, component = connected_components(coo_array((weights, (tail, head)), shape=(nodes, nodes)), connection="strong")
    removed = component[tail] == component[head]
    if removed.any():
        removed[removed] = _on_cycles(tail[removed], head[removed], weights[removed], component[tail[removed]])
    return removed


def _on_cycles(tail: Indices, head: Indices, weights: Array, component: Indices) -> Mask:
    greedy, sift, restore = (_runner(step, len(tail) >= COMPILE_FROM) for step in (_greedy, _sift, _restore))
    ends = np.unique(np.concatenate([tail, head]), return_inverse=True)[1]
    tail, head = ends.reshape(2, -1)
    order = np.argsort(ends, kind="stable")
    start = np.append(0, np.cumsum(np.bincount(ends)))
    other, signed = np.concatenate([head, tail])[order], np.concatenate([weights, -weights])[order]
    candidates = []
    for gain, direction in ((1.0, 1), (0.0, 1), (0.0, -1)):
        position = sift(start, other, signed, direction * greedy(start, other, direction * signed, gain))
        candidates.append(position[tail] >= position[head])
    best = np.argmin([np.bincount(component, weights * backward) for backward in candidates], axis=0)
    removed = np.choose(best[component], candidates)
    heaviest = np.flatnonzero(removed)[np.argsort(-weights[removed], kind="stable")]
    return restore(start, order, tail, head, removed, heaviest)


@cache
def _runner(function: Any, is_large: bool) -> Callable[..., Any]:
    return compiled(function) if is_large else function


def _greedy(start: Indices, other: Indices, signed: Array, gain: float) -> Array:
    """Sinks go last, sources first, and otherwise the node with the most `gain` · weight out − weight in goes first.

    A gain of 1 is the rule of Eades, Lin and Smyth (1993). A gain of 0 cuts a lone cycle at its lightest edge.
    """
    nodes = len(start) - 1
    outs, ins, cost = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64), np.zeros(nodes)
    for v in range(nodes):
        for weight in signed[start[v] : start[v + 1]]:
            (outs if weight > 0 else ins)[v] += 1
            cost[v] -= gain * weight if weight > 0 else weight
    heap = [(cost[v], v) for v in range(nodes)]
    heapq.heapify(heap)
    position, placed = np.zeros(nodes), 0
    while heap:
        key, v = heapq.heappop(heap)
        if position[v] or key != cost[v]:
            continue
        placed += 1
        position[v] = placed if outs[v] else 2 * nodes + 1 - placed
        for entry in range(start[v], start[v + 1]):
            u, weight = other[entry], signed[entry]
            if not position[u]:
                (ins if weight > 0 else outs)[u] -= 1
                cost[u] -= weight if weight > 0 else gain * weight
                if not (ins[u] and outs[u]):
                    cost[u] = -np.inf
                heapq.heappush(heap, (cost[u], u))
    return position


def _sift(start: Indices, other: Indices, signed: Array, position: Array) -> Array:
    """Move one node at a time to the place among its neighbours where the least weight points backwards."""
    for _ in range(PASSES):
        position = np.argsort(np.argsort(position, kind="mergesort")).astype(np.float64)
        moved = False
        for v in range(len(position)):
            places = position[other[start[v] : start[v + 1]]]
            order = np.argsort(places, kind="mergesort")
            cost = now = least = 0.0
            target = places[order[0]] - 0.5
            for rank, entry in enumerate(order):
                cost += signed[start[v] + entry]
                following = places[order[rank + 1]] if rank + 1 < len(order) else places[entry] + 1
                if places[entry] < position[v]:
                    now = cost
                if cost < least and places[entry] < following:
                    least, target = cost, (places[entry] + following) / 2
            if least < now:
                position[v], moved = target, True
        if not moved:
            break
    return np.argsort(np.argsort(position, kind="mergesort")).astype(np.float64)


def _restore(start: Indices, edges: Indices, tail: Indices, head: Indices, removed: Mask, candidates: Indices) -> Mask:
    """Put back each candidate that closes no cycle, for as long as the search stays linear in the graph's size."""
    steps = SEARCH_STEPS_PER_EDGE * len(tail)
    seen = np.full(len(start) - 1, -1)
    for candidate in candidates:
        stack = [head[candidate]]
        while stack and seen[tail[candidate]] != candidate:
            v = stack.pop()
            steps -= start[v + 1] - start[v]
            for edge in edges[start[v] : start[v + 1]]:
                if edge < len(tail) and not removed[edge] and seen[head[edge]] != candidate:
                    seen[head[edge]] = candidate
                    stack.append(head[edge])
        removed[candidate] = seen[tail[candidate]] == candidate
        if steps < 0:
            break
    return removed
