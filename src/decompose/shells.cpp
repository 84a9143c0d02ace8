#include "decompose/shells.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace decompose {
namespace {

using Triangle = std::array<int, 3>;
using Cell = std::array<long long, 3>;

// Gives one index to the points that share a cell, or lie in cells that touch.
class Welder {
public:
    Welder(coacd::Mesh &mesh, double distance) : mesh_(mesh), distance_(distance) {}

    int index_of(phy_vec3 point) {
        const Cell cell = {std::llround(point.x / distance_), std::llround(point.y / distance_),
                           std::llround(point.z / distance_)};
        if (const auto same = indices_.find(cell); same != indices_.end()) {
            return same->second;
        }
        for (int i = 0; i < 27; i++) {
            const auto found = indices_.find({cell[0] + i % 3 - 1, cell[1] + i / 3 % 3 - 1, cell[2] + i / 9 - 1});
            if (found != indices_.end()) {
                return found->second;
            }
        }
        mesh_.vertices.push_back({point.x, point.y, point.z});
        return indices_[cell] = static_cast<int>(mesh_.vertices.size()) - 1;
    }

private:
    coacd::Mesh &mesh_;
    double distance_;
    std::map<Cell, int> indices_;
};

coacd::Mesh weld(const phy_mesh_def &given, double distance) {
    coacd::Mesh mesh;
    Welder welder(mesh, distance);
    std::set<Triangle> seen;
    for (size_t t = 0; t < given.triangle_count; t++) {
        Triangle triangle;
        for (size_t k = 0; k < 3; k++) {
            triangle[k] = welder.index_of(given.vertices[given.indices[3 * t + k]]);
        }
        Triangle sorted = triangle;
        std::sort(sorted.begin(), sorted.end());
        if (sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted).second) {
            mesh.indices.push_back(triangle);
        }
    }
    return mesh;
}

bool runs(const Triangle &triangle, int from, int to) {
    return (triangle[0] == from && triangle[1] == to) || (triangle[1] == from && triangle[2] == to) ||
           (triangle[2] == from && triangle[0] == to);
}

// Hands out the surfaces that are joined by edges of exactly two triangles.
class Surfaces {
public:
    explicit Surfaces(coacd::Mesh mesh) : mesh_(std::move(mesh)), taken_(mesh_.indices.size()) {
        for (size_t t = 0; t < mesh_.indices.size(); t++) {
            for (size_t k = 0; k < 3; k++) {
                users_[std::minmax(mesh_.indices[t][k], mesh_.indices[t][(k + 1) % 3])].push_back(t);
            }
        }
    }

    std::vector<coacd::Mesh> take_all() {
        std::vector<coacd::Mesh> shells;
        std::vector<size_t> all;
        for (size_t first = 0; first < taken_.size(); first++) {
            if (!taken_[first]) {
                const std::vector<size_t> members = flood(first);
                if (enclosed_volume(extract(members)) < 0) {
                    for (const size_t t : members) {
                        flip(t);
                    }
                }
                shells.push_back(extract(members));
                all.insert(all.end(), members.begin(), members.end());
            }
        }
        return closed_ ? shells : std::vector<coacd::Mesh>{extract(all)};
    }

private:
    void flip(size_t t) {
        std::swap(mesh_.indices[t][0], mesh_.indices[t][1]);
    }

    // Winds each triangle that it reaches to agree with the one that it came from.
    std::vector<size_t> flood(size_t first) {
        std::vector<size_t> members = {first};
        taken_[first] = true;
        for (size_t next = 0; next < members.size(); next++) {
            const Triangle triangle = mesh_.indices[members[next]];
            for (size_t k = 0; k < 3; k++) {
                const std::vector<size_t> &users = users_[std::minmax(triangle[k], triangle[(k + 1) % 3])];
                closed_ = closed_ && users.size() == 2;
                const size_t other = users.front() == members[next] ? users.back() : users.front();
                if (users.size() == 2 && !taken_[other]) {
                    if (runs(mesh_.indices[other], triangle[k], triangle[(k + 1) % 3])) {
                        flip(other);
                    }
                    taken_[other] = true;
                    members.push_back(other);
                }
            }
        }
        return members;
    }

    coacd::Mesh extract(const std::vector<size_t> &members) const {
        coacd::Mesh part;
        std::map<int, int> renumbered;
        for (const size_t t : members) {
            Triangle triangle = mesh_.indices[t];
            for (int &index : triangle) {
                const auto [place, is_new] = renumbered.emplace(index, static_cast<int>(part.vertices.size()));
                if (is_new) {
                    part.vertices.push_back(mesh_.vertices[static_cast<size_t>(index)]);
                }
                index = place->second;
            }
            part.indices.push_back(triangle);
        }
        return part;
    }

    coacd::Mesh mesh_;
    std::vector<bool> taken_;
    std::map<std::pair<int, int>, std::vector<size_t>> users_;
    bool closed_ = true;
};

} // namespace

double enclosed_volume(const coacd::Mesh &surface) {
    // From the mean vertex, an open surface gets the sign that it would have if it were closed.
    std::array<double, 3> mean = {0, 0, 0};
    for (const auto &vertex : surface.vertices) {
        for (size_t axis = 0; axis < 3; axis++) {
            mean[axis] += vertex[axis] / static_cast<double>(surface.vertices.size());
        }
    }
    double volume = 0;
    for (const Triangle &triangle : surface.indices) {
        const auto at = [&](size_t corner, size_t axis) {
            return surface.vertices[static_cast<size_t>(triangle[corner])][axis % 3] - mean[axis % 3];
        };
        for (size_t i = 0; i < 3; i++) {
            volume += at(0, i) * (at(1, i + 1) * at(2, i + 2) - at(1, i + 2) * at(2, i + 1)) / 6;
        }
    }
    return volume;
}

double open_share(const coacd::Mesh &surface) {
    const auto doubled_area = [&](int a, int b, int c) {
        const auto at = [&](int index) { return point_of(surface.vertices[static_cast<size_t>(index)]); };
        return phy_vec3_cross(phy_vec3_sub(at(b), at(a)), phy_vec3_sub(at(c), at(a)));
    };
    // An edge that its neighbour does not run back along is on a rim.
    std::set<std::pair<int, int>> rim;
    double total = 0;
    for (const Triangle &triangle : surface.indices) {
        total += phy_vec3_length(doubled_area(triangle[0], triangle[1], triangle[2]));
        for (size_t k = 0; k < 3; k++) {
            if (rim.erase({triangle[(k + 1) % 3], triangle[k]}) == 0) {
                rim.emplace(triangle[k], triangle[(k + 1) % 3]);
            }
        }
    }
    double widest = 0;
    while (!rim.empty()) {
        const int start = rim.begin()->first;
        phy_vec3 hole = phy_vec3_zero();
        int at = start;
        for (auto edge = rim.begin(); edge != rim.end() && edge->first == at; edge = rim.lower_bound({at, 0})) {
            hole = phy_vec3_add(hole, doubled_area(start, at, edge->second));
            at = edge->second;
            rim.erase(edge);
        }
        widest = std::max(widest, static_cast<double>(phy_vec3_length(hole)));
    }
    return total > 0 ? widest / total : 0;
}

std::vector<coacd::Mesh> shells_of(const phy_mesh_def &mesh, double weld_distance) {
    return Surfaces(weld(mesh, weld_distance)).take_all();
}

} // namespace decompose
