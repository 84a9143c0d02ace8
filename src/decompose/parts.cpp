#include "decompose/parts.hpp"

#include "decompose/shells.hpp"

#include <algorithm>
#include <memory>
#include <queue>
#include <tuple>

namespace decompose {
namespace {

bool comes_before(const Part &a, const Part &b) {
    return std::lexicographical_compare(
        a.corners.begin(), a.corners.end(), b.corners.begin(), b.corners.end(),
        [](phy_vec3 p, phy_vec3 q) { return std::tie(p.x, p.y, p.z) < std::tie(q.x, q.y, q.z); });
}

std::optional<Part> joined(const Part &a, const Part &b) {
    std::vector<phy_vec3> points = a.corners;
    points.insert(points.end(), b.corners.begin(), b.corners.end());
    std::optional<Part> both = hull_of(points);
    if (both) {
        both->solid = a.solid + b.solid;
    }
    return both;
}

// Joins only parts whose bounds are within `reach`. A joined part goes on the end, and leaves two empty ones.
void join_within(std::vector<Part> &parts, float reach, double free_volume, size_t max_count) {
    using Candidate = std::tuple<double, size_t, size_t>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto pair_with_earlier = [&](size_t last) {
        for (size_t i = 0; i < last; i++) {
            if (!parts[i].corners.empty() &&
                phy_aabb_overlaps(phy_aabb_expand(parts[i].bounds, reach), parts[last].bounds)) {
                if (const std::optional<Part> both = joined(parts[i], parts[last])) {
                    candidates.emplace(both->volume - both->solid, i, last);
                }
            }
        }
    };
    size_t count = parts.size();
    for (size_t i = 0; i < count; i++) {
        pair_with_earlier(i);
    }
    while (!candidates.empty()) {
        const auto [empty_volume, first, second] = candidates.top();
        candidates.pop();
        if (parts[first].corners.empty() || parts[second].corners.empty() ||
            (count <= max_count && empty_volume > free_volume)) {
            continue;
        }
        if (std::optional<Part> both = joined(parts[first], parts[second])) {
            parts[first].corners.clear();
            parts[second].corners.clear();
            parts.push_back(std::move(*both));
            pair_with_earlier(parts.size() - 1);
            count--;
        }
    }
    parts.erase(std::remove_if(parts.begin(), parts.end(), [](const Part &part) { return part.corners.empty(); }),
                parts.end());
}

} // namespace

std::optional<Part> hull_of(const std::vector<phy_vec3> &points) {
    const std::unique_ptr<phy_mesh, void (*)(phy_mesh *)> hull(phy_mesh_create_hull(points.data(), points.size()),
                                                               phy_mesh_release);
    if (!hull) {
        if (phy_last_error().status == PHY_ERROR_OUT_OF_MEMORY) {
            throw std::bad_alloc();
        }
        return std::nullopt;
    }
    const phy_mesh_def def = phy_mesh_definition(hull.get());
    Part part = {{def.vertices, def.vertices + def.vertex_count}, phy_mesh_bounds(hull.get()), 0, 0};
    coacd::Mesh surface;
    for (const phy_vec3 corner : part.corners) {
        surface.vertices.push_back({corner.x, corner.y, corner.z});
    }
    for (const uint32_t *index = def.indices; index < def.indices + 3 * def.triangle_count; index += 3) {
        surface.indices.push_back({static_cast<int>(index[0]), static_cast<int>(index[1]), static_cast<int>(index[2])});
    }
    part.volume = part.solid = enclosed_volume(surface);
    return part;
}

void join_parts(std::vector<Part> &parts, double slack, size_t max_count) {
    std::sort(parts.begin(), parts.end(), comes_before);
    // Far parts are tried only if near ones are not enough. No coordinate reaches 1e13.
    float reach = static_cast<float>(slack) / 8;
    do {
        join_within(parts, reach, slack * slack * slack, max_count);
        reach *= 4;
    } while (parts.size() > max_count && reach < 1e13F);
}

} // namespace decompose
