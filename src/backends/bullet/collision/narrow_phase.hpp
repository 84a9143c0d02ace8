// Finds a pair's contacts for the coming substep: speculative ones too, which stop a body at a surface before it is
// inside. It walks compounds and meshes with Bullet's trees.
#pragma once

#include "backends/bullet/collision/convex.hpp"
#include "backends/bullet/collision/surroundings.hpp"

namespace phy_bullet {

// Shapes this near have a contact even at rest, in metres. It covers PHY_PART_DISTANCE and a small change of velocity.
constexpr float contact_margin = 0.01f;

class NarrowPhase {
public:
    explicit NarrowPhase(Surroundings &surroundings) : surroundings_(surroundings) {}

    // Replaces the pair's contacts with those that the bodies' motion over `seconds` may need. They inherit the old
    // ones' forces.
    void update(const phy_scene &scene, Pair &pair, float seconds);

private:
    // How one part moves against another over the time.
    struct Motion {
        btVector3 travel; // of a, as b sees it
        float margin;     // m: how far turning and forces may take it from that path
    };
    struct MeshPoint : ContactPoint {
        btVector3 normal;
        uint32_t triangle;
        const phy_material *material;
        bool on_face;
    };

    // One of those near the part in hand.
    struct Triangle {
        btVector3 corners[3], face;
        uint32_t index;

        bool rises_above(const btVector3 &point, const btVector3 &normal, float graze) const;
    };

    bool may_reuse(Pair &pair) const;
    Motion motion_of(const Convex &a, const Convex &b) const;
    void collide_parts(const Part &part_a, const Part &part_b);
    bool sweep(Convex a, const Convex &b, const Tolerances &tolerances);
    void collide_triangle(const Convex &a, const Convex &mesh, const btVector3 *corners, uint32_t index);
    void collide_with_plane(const Convex &a, const btVector3 &point, const btVector3 &normal, float graze);
    void replace_inner_edges(const Convex &a, float graze);
    void collide_mesh(const Convex &a, const Convex &mesh);
    void merge_mesh_points(const Convex &a, const Convex &mesh);
    template <typename Point>
    Contact &add_contact(const Convex &a, const Convex &b, const btVector3 &normal, std::vector<Point> &points,
                         const phy_material *material_b);

    void inherit();
    bool control(Contact *first, const Contact *last) const;
    void control_contacts() const;

    // Of the pair in hand. The poses are in a frame with a's centre of mass at its origin, which keeps their precision.
    const phy_scene *scene_ = nullptr;
    Pair *pair_ = nullptr;
    float seconds_ = 0, margin_ = 0;
    btTransform pose_a_, pose_b_;
    btVector3 hint_;
    Motion motion_{};

    Surroundings &surroundings_;
    ConvexCollider collider_;
    Manifold manifold_, ahead_;
    std::vector<Contact> found_;
    std::vector<MeshPoint> mesh_points_, cluster_;
    std::vector<Triangle> triangles_;
    std::vector<uint32_t> near_a_, near_b_;
    btNodeStack stack_;
};

} // namespace phy_bullet
