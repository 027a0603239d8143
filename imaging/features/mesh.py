"""The marching-cubes mesh of a mask: its area, its volume, and its outermost vertices.

No mesh is built. Area and volume follow from how often, and where, each kind of cube occurs.
"""

from functools import cache

import numpy as np

from imaging.compiled import kernel, lean_kernel
from imaging.features.extent import longest_distance

# The classic triangulation (Lorensen and Cline, in Bourke's numbering), which IBSI and pyradiomics
# use. A word lists, three edges to a triangle, the cube whose corners inside are its place's bits.
# The other 128 cubes are these turned inside out.
_TRIANGLES = """
- 083 190 183198 12a 08312a 92a029 2832a8a98 b23 b2008b 190b23 b2119b98b 3a1ba3 a1008a8ba 9033b9ba9
98aba8 478 043473 190478 194147173 12a478 34730412a 92a902478 2a9297273479 478b23 b47b24204
190478b23 47b94bb29192 3a1ba3478 ba114b10447b 4789033b9ba9 47b4b99ba 954 954083 054015 854835315
12a954 08312a954 2a5542240 2a5325354834 954b23 b2008b954 054015b23 215258b28548 3a1ba3954
549a1008a8ba 54050ba5bb03 548a58ba8 789579 309539357 780017715 157173 78957912a 12a309395357
0288258572a5 2a5253357 579789b23 579972209b27 b23018178157 21b17b157 7895793a1ba3 5705097b0a10ba0
ba003ba50078570 ba557b 65a 08365a 19065a 18319865a 165126 165126083 965906026 598582526832 b2365a
b2008b65a 190b2365a b2119b98b65a 63b653513 08b0b50515b6 63b036065059 65969bb98 47865a 04347365a
19047865a 19414717365a 478165126 043473165126 478965906026 739479329596269 b2347865a b47b2420465a
190b2347865a 47b94bb2919265a 47863b653513 51b5b610b47b04b 47863b036065059 65969b4797b9 a4964a
a4964a083 01aa60640 18316886461a 149124264 149124264083 024426 832824426 b23a4964a b2008ba4964a
b2301aa60640 64161a148b2118b 964369139b63 18b081b61149641 63b036640 86468b 67a78a89a 67a0a709a073
67a1a7178018 67a1a7173 126168189678 269129679309739 078706602 273267 b2367a78a89a 207b2709767a9a7
67a1a7178018b23 b2117ba61167 896678169b63136 09167b 07870603bb60 67b
"""
_CORNERS = np.array([(z, y, x) for z in (0, 1) for y, x in ((0, 0), (0, 1), (1, 1), (1, 0))])
_EDGES = [(first + k, first + (k + 1) % 4) for first in (0, 4) for k in range(4)]
_EDGES += [(k, k + 4) for k in range(4)]


@cache
def _cube_table() -> tuple[np.ndarray, np.ndarray]:
    """For each cube, its triangles' outward normals (twice their area), and six times the
    volume that they span with its first corner."""
    middles = np.vstack([_CORNERS[_EDGES].mean(axis=1), np.zeros(3)])
    words = [word.strip("-").ljust(15, "c") for word in _TRIANGLES.split()]
    edges = np.array([[int(edge, 16) for edge in word] for word in words]).reshape(128, 5, 3)
    first, second, third = np.moveaxis(middles[np.vstack([edges, edges[::-1, :, ::-1]])], 2, 0)
    normals = np.cross(second - first, third - first)
    return normals, (normals * first).sum(axis=(1, 2))


def area_and_volume(padded: np.ndarray, spacing: np.ndarray) -> tuple[float, float]:
    """Of a mask with a rim of background."""
    normals, spanned = _cube_table()
    tally = _tally_cubes(padded.view(np.uint8))
    areas = np.sqrt(((normals * (spacing.prod() / spacing)) ** 2).sum(axis=2)).sum(axis=1) / 2
    volume = tally[:, 3] @ spanned + (tally[:, :3] * normals.sum(axis=1)).sum()
    return tally[:, 3] @ areas, volume / 6 * spacing.prod()


@kernel
def _tally_cubes(padded: np.ndarray) -> np.ndarray:
    """For each kind of cube that the surface crosses, its summed (z, y, x) and its count."""
    depth, height, width = padded.shape
    flat, plane = padded.ravel(), height * width
    kinds = np.zeros(len(flat) - plane - width - 1, np.uint8)
    for bit in range(8):
        corner = flat[_CORNERS[bit, 0] * plane + _CORNERS[bit, 1] * width + _CORNERS[bit, 2] :]
        value = np.uint8(1 << bit)
        for i in range(len(kinds)):
            kinds[i] |= value if corner[i] else np.uint8(0)
    tally = np.zeros((256, 4), np.int64)
    for z in range(depth - 1):
        for y in range(height - 1):
            for x, kind in enumerate(kinds[z * plane + y * width :][: width - 1]):
                if 0 < kind < 255:
                    tally[kind, 0] += z
                    tally[kind, 1] += y
                    tally[kind, 2] += x
                    tally[kind, 3] += 1
    return tally


def extreme_vertices(padded: np.ndarray, spacing: np.ndarray) -> tuple[np.ndarray, list[float]]:
    """The vertices that may be corners of the convex hull, in half voxels, and the longest
    distance within any plane across each axis.

    A corner of the hull is a corner of the outline in each of the three planes through it.
    """
    vertices = _line_ends(padded.view(np.uint8))
    votes, diameters = np.zeros(len(vertices), np.uint8), []
    for axes in ((0, 1, 2), (1, 0, 2), (2, 0, 1)):
        sizes = 2 * np.array(padded.shape)[list(axes)]
        diameters.append(_vote(vertices, np.array(axes), sizes, spacing / 2, votes))
    return vertices[votes == 0b111], diameters


@kernel
def _line_ends(padded: np.ndarray) -> np.ndarray:
    """The first and last vertex on each line of voxels, in half voxels."""
    depth, height, width = padded.shape
    vertices = np.empty((2 * (depth * height + depth * width + height * width), 3), np.int32)
    # Each pair holds, counted from either end, the farthest voxel of a line; 0 if it has none.
    deep, tall = np.zeros((2, height * width), np.int16), np.zeros((2, width), np.int16)
    found = 0
    for z in range(depth):
        _extend(deep, padded[z].ravel(), z, depth)
        tall[:] = 0
        for y in range(height):
            row = padded[z, y]
            _extend(tall, row, y, height)
            first, last = _ends(row)
            if row[first]:
                found = _put(vertices, found, 2, 2 * z, 2 * y, 0, first, last)
        for x in range(width):
            if tall[1, x]:
                found = _put(vertices, found, 1, 2 * z, 0, 2 * x, height - tall[0, x], tall[1, x])
    for y in range(height):
        for x in range(width):
            at = y * width + x
            if deep[1, at]:
                found = _put(vertices, found, 0, 0, 2 * y, 2 * x, depth - deep[0, at], deep[1, at])
    return vertices[:found]


@lean_kernel
def _ends(row: np.ndarray) -> tuple[int, int]:
    first, last = 0, len(row) - 1
    while first < last and not row[first]:
        first += 1
    while first < last and not row[last]:
        last -= 1
    return first, last


@lean_kernel
def _extend(ends: np.ndarray, inside: np.ndarray, index: int, size: int) -> None:
    from_end, from_start = np.int16(size - index), np.int16(index)
    for i in range(len(inside)):
        ends[0, i] = max(ends[0, i], from_end if inside[i] else np.int16(0))
        ends[1, i] = max(ends[1, i], from_start if inside[i] else np.int16(0))


@lean_kernel
def _put(
    vertices: np.ndarray, found: int, axis: int, z: int, y: int, x: int, first: int, last: int
) -> int:
    for row in (found, found + 1):
        vertices[row, 0], vertices[row, 1], vertices[row, 2] = z, y, x
    vertices[found, axis], vertices[found + 1, axis] = 2 * first - 1, 2 * last + 1
    return found + 2


@kernel
def _vote(
    vertices: np.ndarray, axes: np.ndarray, sizes: np.ndarray, steps: np.ndarray, votes: np.ndarray
) -> float:
    """Vote for the corners of each plane's convex outline, and return the longest diameter."""
    across, down, along = axes[0], axes[1], axes[2]
    outermost = np.full((sizes[0], 2, sizes[1]), -1, np.int32)  # a vertex for each side of a row
    for k in range(len(vertices)):
        for side in range(2):
            place = (vertices[k, across], side, vertices[k, down])
            other = outermost[place]
            if other < 0 or (vertices[k, along] > vertices[other, along]) == side:
                outermost[place] = k

    chain, longest = np.empty(2 * sizes[1], np.int32), 0.0
    corners = np.zeros((3, len(chain)))
    for plane in range(sizes[0]):
        one_side = _convex_chain(vertices, outermost[plane, 0], down, along, 1, chain)
        count = one_side + _convex_chain(
            vertices, outermost[plane, 1], down, along, -1, chain[one_side:]
        )
        for i in range(count):
            corners[0, i] = vertices[chain[i], down] * steps[down]
            corners[1, i] = vertices[chain[i], along] * steps[along]
            votes[chain[i]] |= 1 << across
        longest = max(
            longest, longest_distance(corners[0, :count], corners[1, :count], corners[2, :count])
        )
    return longest


@lean_kernel
def _convex_chain(
    vertices: np.ndarray, by_row: np.ndarray, down: int, along: int, sign: int, chain: np.ndarray
) -> int:
    """Andrew's monotone chain down one side. Returns its length."""
    count = 0
    for k in by_row:
        if k < 0:
            continue
        while (
            count > 1
            and sign * _turn(vertices, chain[count - 2], chain[count - 1], k, down, along) <= 0
        ):
            count -= 1
        chain[count] = k
        count += 1
    return count


@lean_kernel
def _turn(vertices: np.ndarray, a: int, b: int, c: int, down: int, along: int) -> int:
    first = (vertices[b, down] - vertices[a, down]) * (vertices[c, along] - vertices[a, along])
    return first - (vertices[c, down] - vertices[a, down]) * (
        vertices[b, along] - vertices[a, along]
    )
