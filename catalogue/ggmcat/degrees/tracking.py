"""Following solutions of the likelihood equations while the data move along a curve.

Each step extrapolates a cubic through the last two points and their velocities, and corrects it by
two Newton steps. It is taken only if the second is much shorter than the first. Eight paths are
followed at once, each with its own step size, and a lane that ends takes up the next path.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.degrees.equations import Equations, find_velocity, get, newton_step, plus_scaled, put
from ggmcat.runtime.arrays import Complexes, Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.lanes import LANES, load, store, zeros

_FIRST_STEP = 0.01
_LEAST_STEP = 1e-10
_MOST_STEPS = 1000  # for one path, which usually takes about 50
_SETTLED = 1e-7  # a Newton step this short, relative to the point, may be only rounding
_PATHS_A_CALL = 2048  # so that Ctrl-C is prompt

# The rows of `_Paths.clock`. Each has a number for each lane.
_TIME, _STEP, _LAST_STEP, _STEPS_TAKEN, _FIRST_MOVE, _SECOND_MOVE, _LENGTH = range(7)


class _Paths(NamedTuple):
    """The paths now in the lanes. Vectors are laid out as in `equations`."""

    which: Ints
    """Each lane's path, or −1."""
    clock: Floats
    known: Floats
    """Four vectors: the present point, its velocity, the point before, and its velocity."""
    trial: Floats
    trial_velocity: Floats


def track(
    gaps: Ints, curves: Complexes, curve_of: ArrayLike, starts: Complexes, pace: float
) -> tuple[Complexes, Floats]:
    """Follow each solution from time 0 of its curve. Give where it ends, and at what time.

    That time is 1 unless the path was lost.

    gaps : The two vertices of each non-edge, as `np.argwhere` lists them in the lower triangle.
    curves : For each, matrices A, B and C, which are zero at the gaps. The data are A + tB + t²C.
    pace : The ratio of the second Newton step to the first that the step size aims for.
    """
    order, count, ends = curves.shape[-1], len(gaps), np.array(starts, order="C")
    which, times = np.array(curve_of, int), np.zeros(len(starts))
    size, flat = order * order, curves.reshape(len(curves), -1)
    equations = Equations(order, gaps, *map(_rows, (3 * size, size, count**2, size + order)))
    paths = _Paths(np.full(LANES, -1), *map(_rows, (_LENGTH + 1, 4 * count, count, count)))
    for first in range(0, len(ends), _PATHS_A_CALL):
        some = slice(first, first + _PATHS_A_CALL)
        _follow(equations, paths, flat, which[some], ends[some], times[some], pace)
    return ends, times


def _rows(count: int) -> Floats:
    """Zeros that start on a 64-byte line of the processor's cache."""
    memory = np.zeros((2 * count + 1) * LANES)
    return memory[-memory.ctypes.data % 64 // 8 :][: 2 * count * LANES].reshape(count, 2 * LANES)


@jit(allocates=False)
def _follow(
    equations: Equations,
    paths: _Paths,
    curves: Complexes,
    curve_of: Ints,
    points: Complexes,
    times: Floats,
    pace: float,
) -> None:
    begun = ended = 0
    while ended < len(points):
        for lane in range(LANES):
            if paths.which[lane] < 0 and begun < len(points):
                paths.which[lane] = begun
                _set_lane(equations.curve, lane, curves, curve_of[begun])
                _set_lane(paths.known, lane, points, begun)
                for row in range(len(paths.clock)):
                    paths.clock[row, lane] = 0.0
                begun += 1
        _try_step(equations, paths)
        for lane in range(LANES):
            path = paths.which[lane]
            if path < 0:
                continue
            has_arrived = _judge_step(paths, lane, pace)
            if has_arrived or paths.clock[_STEPS_TAKEN, lane] > _MOST_STEPS:
                for gap in range(len(paths.trial)):
                    real, imaginary = paths.known[gap, lane], paths.known[gap, LANES + lane]
                    points[path, gap] = complex(real, imaginary)
                times[path] = 1.0 if has_arrived else min(paths.clock[_TIME, lane], 1 - _LEAST_STEP)
                paths.which[lane] = -1
                ended += 1


@jit(allocates=False)
def _set_lane(array: Floats, lane: int, source: Complexes, which: int) -> None:
    """Rows past the source's length become zero."""
    for row in range(len(array)):
        value = source[which, row] if row < source.shape[1] else 0j
        array[row, lane], array[row, LANES + lane] = value.real, value.imag


@jit(allocates=False)
def _try_step(equations: Equations, paths: _Paths) -> None:
    clock, known, count = paths.clock, paths.known, len(paths.trial)
    step, last = load(clock, _STEP, 0), load(clock, _LAST_STEP, 0)
    # Hermite's cubic. With no last step the ratio is 0, which leaves the tangent line.
    ratio = step * last / (last * last + _LEAST_STEP**4)
    squared, length = ratio * ratio, zeros() + 1.0
    back = squared * (3.0 + 2.0 * ratio)
    for gap in range(count):
        point = get(known, gap)
        length += point[0] * point[0] + point[1] * point[1]
        value = plus_scaled(point, 0.0 - back, point)
        value = plus_scaled(value, step * (1.0 + ratio) * (1.0 + ratio), get(known, count + gap))
        value = plus_scaled(value, back, get(known, 2 * count + gap))
        value = plus_scaled(value, step * (ratio + squared), get(known, 3 * count + gap))
        put(paths.trial, gap, value)
    time = load(clock, _TIME, 0) + step
    for row in range(_FIRST_MOVE, _SECOND_MOVE + 1):
        store(clock, row, 0, newton_step(equations, time, paths.trial, paths.trial_velocity))
    store(clock, _LENGTH, 0, length)
    find_velocity(equations, time, paths.trial_velocity)


@jit(allocates=False)
def _judge_step(paths: _Paths, lane: int, pace: float) -> bool:
    """Take or refuse one lane's step, choose its next, and say whether its path has ended."""
    clock, known, count = paths.clock, paths.known, len(paths.trial)
    step, second = clock[_STEP, lane], clock[_SECOND_MOVE, lane]
    is_settled = second < _SETTLED**2 * clock[_LENGTH, lane]
    contraction = 0.0 if is_settled else np.sqrt(second / clock[_FIRST_MOVE, lane])
    clock[_STEPS_TAKEN, lane] += 1
    if contraction < 4 * pace:
        for gap in range(count):
            for part in range(lane, 2 * LANES, LANES):
                known[2 * count + gap, part] = known[gap, part]
                known[3 * count + gap, part] = known[count + gap, part]
                known[gap, part] = paths.trial[gap, part]
                known[count + gap, part] = paths.trial_velocity[gap, part]
        clock[_TIME, lane] += step
        clock[_LAST_STEP, lane] = step
        growth = np.sqrt(np.sqrt(pace / max(contraction, pace / 16)))  # the error goes as step⁴
        step = step * growth if step else _FIRST_STEP
    else:
        step /= 2
        if step < _LEAST_STEP:
            clock[_STEPS_TAKEN, lane] = np.inf
    left = 1.0 - clock[_TIME, lane]
    clock[_STEP, lane] = min(step, left)
    return is_settled and left <= 0.0
