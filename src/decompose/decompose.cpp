// Approximate convex decomposition. shells.hpp repairs the mesh, CoACD cuts it into convex parts, and parts.hpp merges
// those. CoACD's own merging is not used, because it depends on the order in which its threads finish.
#include <physics/decompose.h>

#include "base/defs.h"
#include "decompose/parts.hpp"
#include "decompose/shells.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <stdexcept>

namespace decompose {
namespace {

constexpr float DEFAULT_TOLERANCE = 0.025F;
constexpr float MIN_TOLERANCE = 0.005F; // below this CoACD's sampling is coarser than what it measures
constexpr float MAX_TOLERANCE = 0.5F;

// Vertices this close, as a share of the longest side, were one before an exporter split and rounded them.
constexpr double WELD_SHARE = 1e-6;

// A surface with a wider hole, as a share of its area, is a sheet, such as a bowl, and not a solid with a flaw.
constexpr double MAX_OPEN_SHARE = 0.05;

// CoACD's own defaults: voxels along a side for a repair, surface samples, and the size of its search.
constexpr int REPAIR_RESOLUTION = 50;
constexpr int SAMPLES = 2000;
constexpr int SEARCH_NODES = 20;
constexpr int SEARCH_ITERATIONS = 150;
constexpr int SEARCH_DEPTH = 3;

template <typename... Values>
phy_mesh *refuse(phy_status status, const char *format, Values... values) {
    std::array<char, 512> message = {"decomposition: "};
    const size_t used = std::strlen(message.data());
    std::snprintf(message.data() + used, message.size() - used, format, values...);
    phy_report_error(nullptr, status, message.data());
    return nullptr;
}

double longest_side(const coacd::Mesh &shell) {
    double longest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const auto [lowest, highest] =
            std::minmax_element(shell.vertices.begin(), shell.vertices.end(),
                                [axis](const auto &a, const auto &b) { return a[axis] < b[axis]; });
        longest = std::max(longest, (*highest)[axis] - (*lowest)[axis]);
    }
    return longest;
}

std::vector<phy_vec3> points_of(const coacd::Mesh &mesh) {
    std::vector<phy_vec3> points;
    points.reserve(mesh.vertices.size());
    for (const auto &vertex : mesh.vertices) {
        points.push_back(point_of(vertex));
    }
    return points;
}

// Returns false if a part is flat and wider than the slack, so that leaving it out would leave a hole.
bool cut(const coacd::Mesh &shell, double slack, bool repair, std::vector<Part> &parts) {
    static std::mutex one_at_a_time; // its logger is shared by the process
    const std::lock_guard<std::mutex> lock(one_at_a_time);
    coacd::set_log_level("off");
    const double threshold = std::min(2 * slack / longest_side(shell), 1.0); // it scales the longest side to 2
    bool whole = true;
    for (const coacd::Mesh &piece :
         coacd::CoACD(shell, threshold, -1, repair ? "on" : "off", REPAIR_RESOLUTION, SAMPLES, SEARCH_NODES,
                      SEARCH_ITERATIONS, SEARCH_DEPTH, /*pca=*/false, /*merge=*/false)) {
        if (std::optional<Part> part = hull_of(points_of(piece))) {
            parts.push_back(std::move(*part));
        } else {
            whole = whole && (piece.vertices.empty() || longest_side(piece) <= slack);
        }
    }
    return whole;
}

// The repair wraps any surface in a closed one, but it is slow and thickens the shape, so it comes last.
std::vector<Part> parts_of(const coacd::Mesh &shell, double slack) {
    const std::optional<Part> hull = open_share(shell) <= MAX_OPEN_SHARE ? hull_of(points_of(shell)) : std::nullopt;
    if (hull && std::abs(hull->volume - enclosed_volume(shell)) <= slack * slack * slack) {
        return {*hull};
    }
    std::vector<Part> parts;
    try {
        if (hull && cut(shell, slack, false, parts) && !parts.empty()) {
            return parts;
        }
    } catch (const std::runtime_error &) {
        // It could not cut the surface as it stands.
    }
    parts.clear();
    cut(shell, slack, true, parts);
    return parts;
}

phy_mesh *make_set(const std::vector<Part> &parts, const phy_allocator *allocator) {
    std::vector<phy_vec3> points;
    std::vector<uint32_t> sizes;
    for (const Part &part : parts) {
        points.insert(points.end(), part.corners.begin(), part.corners.end());
        sizes.push_back(static_cast<uint32_t>(part.corners.size()));
    }
    phy_mesh_def def = phy_mesh_def_default(PHY_MESH_HULL_SET);
    def.vertices = points.data();
    def.vertex_count = points.size();
    def.hull_sizes = sizes.data();
    def.hull_count = sizes.size();
    def.allocator = allocator;
    return phy_mesh_create(&def);
}

phy_mesh *run(const phy_mesh *triangles, const phy_decompose_def &def) {
    const phy_aabb bounds = phy_mesh_bounds(triangles);
    const phy_vec3 sides = phy_vec3_sub(bounds.upper, bounds.lower);
    const double size = std::max({sides.x, sides.y, sides.z});
    const double slack = def.tolerance * size;
    const std::vector<coacd::Mesh> shells =
        size > 0 ? shells_of(phy_mesh_definition(triangles), WELD_SHARE * size) : std::vector<coacd::Mesh>();
    if (shells.size() > PHY_MAX_HULLS) {
        return refuse(PHY_ERROR_LIMIT, "the mesh has %zu separate solids; the limit is %d", shells.size(),
                      PHY_MAX_HULLS);
    }
    std::vector<Part> parts;
    for (const coacd::Mesh &shell : shells) {
        const std::vector<Part> more = parts_of(shell, slack);
        parts.insert(parts.end(), more.begin(), more.end());
    }
    if (parts.empty()) {
        return refuse(PHY_ERROR_INVALID, "the mesh's %zu triangles enclose no volume",
                      phy_mesh_definition(triangles).triangle_count);
    }
    join_parts(parts, slack, def.max_hulls);
    return make_set(parts, def.allocator);
}

phy_mesh *check_and_run(const phy_mesh *triangles, const phy_decompose_def &def) {
    if (def.size != sizeof def) {
        return refuse(PHY_ERROR_INVALID, "the def's size is %u; start from phy_decompose_def_default", def.size);
    }
    if (!(def.tolerance >= MIN_TOLERANCE && def.tolerance <= MAX_TOLERANCE)) {
        return refuse(PHY_ERROR_INVALID, "tolerance is %g; it must be from %g to %g", def.tolerance, MIN_TOLERANCE,
                      MAX_TOLERANCE);
    }
    if (def.max_hulls == 0 || def.max_hulls > PHY_MAX_HULLS) {
        return refuse(PHY_ERROR_INVALID, "max_hulls is %u; it must be from 1 to %d", def.max_hulls, PHY_MAX_HULLS);
    }
    const phy_mesh_def mesh = phy_mesh_definition(triangles);
    if (mesh.type != PHY_MESH_TRIANGLES) {
        return refuse(PHY_ERROR_INVALID, "the mesh is %s; make it with phy_mesh_create_triangles",
                      triangles ? "not of triangles" : "NULL");
    }
    if (mesh.triangle_count > PHY_MAX_DECOMPOSE_TRIANGLES) {
        return refuse(PHY_ERROR_LIMIT, "the mesh has %zu triangles; the limit is %d", mesh.triangle_count,
                      PHY_MAX_DECOMPOSE_TRIANGLES);
    }
    return run(triangles, def);
}

} // namespace
} // namespace decompose

void phy_decompose_def_init(phy_decompose_def *def, size_t size) {
    const phy_decompose_def defaults = {0, decompose::DEFAULT_TOLERANCE, PHY_MAX_HULLS, nullptr};
    phyi_write_def(def, size, &defaults, sizeof defaults);
}

phy_mesh *phy_mesh_decompose(const phy_mesh *triangles, const phy_decompose_def *def) {
    try {
        return decompose::check_and_run(triangles, def != nullptr ? *def : phy_decompose_def_default());
    } catch (const std::bad_alloc &) {
        return decompose::refuse(PHY_ERROR_OUT_OF_MEMORY, "%s", "out of memory");
    } catch (const std::exception &error) {
        return decompose::refuse(PHY_ERROR_INVALID, "CoACD could not cut the mesh: %s", error.what());
    }
}
