"""The convex hull of lattice points, in exact arithmetic. Qhull takes ten times as long."""

import numpy as np

from imaging.compiled import kernel, lean_kernel


def hull_volume_and_area(points: np.ndarray, steps: np.ndarray) -> tuple[float, float]:
    """Of (points, 3) whole numbers that do not lie in one plane, in units of `steps`."""
    points = points.astype(np.float64)
    # A tetrahedron to start from. After it, a shuffled order keeps the changes small.
    offsets = points - points[0]
    second = (offsets**2).sum(axis=1).argmax()
    normals = offsets @ np.cross(np.eye(3), offsets[second])
    third = (normals**2).sum(axis=1).argmax()
    fourth = np.abs(offsets @ normals[third]).argmax()
    order = np.argsort(np.arange(len(points)) * 0.618033988749895 % 1)
    planes = _face_planes(points, np.concatenate([[0, second, third, fourth], order]))
    areas = np.sqrt((steps.prod() / steps) ** 2 @ planes[:3] ** 2) / 2
    return planes[3].sum() / 6 * steps.prod(), areas.sum()


@kernel
def _face_planes(points: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Each face's outward normal, twice as long as its area, and that times a point on it."""
    most = 2 * len(points) + 2
    faces, planes = np.empty((most, 3), np.int64), np.empty((4, most))
    beyond, rim = np.zeros(most, np.bool_), np.empty((3 * most, 2), np.int64)
    _set_face(points, order[0], order[1], order[2], faces, planes, 0)
    _set_face(points, order[0], order[2], order[1], faces, planes, 1)
    count = 2
    for point in order[3:]:
        z, y, x = points[point, 0], points[point, 1], points[point, 2]
        along_z, along_y, along_x, level, seen = planes[0], planes[1], planes[2], planes[3], 0
        for face in range(count):
            beyond[face] = along_z[face] * z + along_y[face] * y + along_x[face] * x > level[face]
            seen += beyond[face]
        # Remove the faces that the point sees. Edges that two of them share cancel out.
        edges, face = 0, count
        while seen:
            face -= 1
            if beyond[np.uint64(face)]:
                for corner in range(3):
                    edges = _toggle(rim, edges, faces[face, corner], faces[face, (corner + 1) % 3])
                count, seen = count - 1, seen - 1
                _set_face(
                    points, faces[count, 0], faces[count, 1], faces[count, 2], faces, planes, face
                )
        for edge in range(edges):
            _set_face(points, rim[edge, 0], rim[edge, 1], point, faces, planes, count)
            count += 1
    return planes[:, :count]


@lean_kernel
def _toggle(rim: np.ndarray, edges: int, start: int, end: int) -> int:
    for edge in range(edges):
        if rim[edge, 0] == end and rim[edge, 1] == start:
            rim[edge, 0], rim[edge, 1] = rim[edges - 1, 0], rim[edges - 1, 1]
            return edges - 1
    rim[edges, 0], rim[edges, 1] = start, end
    return edges + 1


@lean_kernel
def _set_face(
    points: np.ndarray, a: int, b: int, c: int, faces: np.ndarray, planes: np.ndarray, face: int
) -> None:
    faces[face, 0], faces[face, 1], faces[face, 2], planes[3, face] = a, b, c, 0.0
    for axis in range(3):
        u, v = (axis + 1) % 3, (axis + 2) % 3
        planes[axis, face] = (points[b, u] - points[a, u]) * (points[c, v] - points[a, v]) - (
            points[b, v] - points[a, v]
        ) * (points[c, u] - points[a, u])
        planes[3, face] += planes[axis, face] * points[a, axis]
