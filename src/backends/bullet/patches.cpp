// Keeps a contact's patches: reuses them while its bodies barely move against each other, and otherwise makes new ones
// that inherit the old ones' impulses.
#include "narrow_phase.hpp"
#include "world.hpp"

namespace phy_bullet {
namespace {

// Patches are reused until b has moved this far against a, or by this share of the thinner one. Their separations stay
// exact meanwhile; only the outline of the contact is out of date.
constexpr float reuse_distance = 0.005f; // m
constexpr float reuse_share = 0.02f;

// The cosine within which a new patch carries on from an old one.
constexpr float same_normal = 0.9f;

constexpr Patch blank_patch = [] {
    Patch patch{};
    for (PatchPoint &point : patch.points) {
        point.base = absent;
    }
    return patch;
}();

struct Sides {
    const Collider &collider_a, &collider_b;
    const Body &a, &b;
};

// The pose of b's centre of mass in a's frame.
struct RelativePose {
    Position position;
    phy_quat rotation;
};

Position cross(Position a, Position b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

RelativePose relative_pose(const Body &a, const Body &b) {
    const Position axis = {-a.rotation.x, -a.rotation.y, -a.rotation.z}, v = b.center - a.center;
    const Position once = cross(axis, v), twice = cross(axis, once);
    const double w = a.rotation.w;
    return {{v.x + 2 * (w * once.x + twice.x), v.y + 2 * (w * once.y + twice.y), v.z + 2 * (w * once.z + twice.z)},
            phy_quat_multiply(phy_quat_inverse(a.rotation), b.rotation)};
}

// About the angle between two rotations that are near each other.
float angle_between(phy_quat p, phy_quat q) {
    const phy_quat difference = {p.x - q.x, p.y - q.y, p.z - q.z, p.w - q.w};
    return 2 * std::sqrt(phy_quat_dot(difference, difference));
}

uint64_t signature(const phy_scene &scene, const Pair &pair) {
    const auto exponent = [&scene](uint32_t body) { // so that a mass that slowly changes keeps its impulses
        uint32_t bits = 0;
        std::memcpy(&bits, &scene.bodies[body].mass.mass, sizeof bits);
        return scene.bodies[body].type == PHY_DYNAMIC ? bits >> 23 : 0;
    };
    const uint64_t ids = scene.colliders[pair.a].id * 0x9e3779b97f4a7c15u + scene.colliders[pair.b].id;
    return (ids * 1021 + exponent(pair.body_a)) * 1021 + exponent(pair.body_b);
}

// A one-way collider's patches stop a body that they already hold, however deep it is pressed.
void apply_one_way(const Encounter &encounter, bool held, ContactState &state, Touches &touches) {
    const phy_vec3 side_a = phy_quat_rotate(encounter.pose_a.rotation, encounter.a.one_way);
    const phy_vec3 side_b = phy_quat_rotate(encounter.pose_b.rotation, encounter.b.one_way);
    uint32_t kept = 0;
    bool overlaps = false;
    for (uint32_t i = 0; i < touches.count; i++) {
        const phy_vec3 normal = touches.items[i].manifold.normal;
        const float separation = touches.items[i].least_separation(), judged = held ? 0 : separation;
        overlaps = overlaps || separation < (state.passing != 0 ? PHY_PART_DISTANCE : 0);
        if ((is_zero(side_a) || phy_one_way_stops(side_a, normal, judged)) &&
            (is_zero(side_b) || phy_one_way_stops(side_b, -normal, judged))) {
            touches.items[kept++] = touches.items[i];
        }
    }
    state.passing = overlaps && (state.passing != 0 || kept == 0) ? 1 : 0;
    touches.count = state.passing != 0 ? 0 : kept;
}

void mix_materials(const Encounter &encounter, const phy_material *of_triangle, Patch &patch) {
    const phy_material &a = of_triangle != nullptr ? *of_triangle : encounter.a.material, &b = encounter.b.material;
    patch.friction = phy_pair_friction(&a, &b);
    patch.restitution = phy_pair_restitution(&a, &b);
    patch.rolling_resistance = phy_pair_rolling_resistance(&a, &encounter.a.shape, &b, &encounter.b.shape);
    if (!is_zero(a.surface_velocity) || !is_zero(b.surface_velocity)) {
        patch.surface_velocity = phy_quat_rotate(encounter.pose_b.rotation, b.surface_velocity) -
                                 phy_quat_rotate(encounter.pose_a.rotation, a.surface_velocity);
    }
}

Patch make_patch(const Encounter &encounter, const Sides &sides, const Touch &touch) {
    const phy_manifold &manifold = touch.manifold;
    const btMatrix3x3 basis_b(to_bullet(sides.b.rotation));
    Patch patch = blank_patch;
    patch.normal = manifold.normal;
    patch.local_normal = phy_quat_unrotate(sides.a.rotation, manifold.normal);
    patch.point_count = manifold.point_count;
    uint32_t nearest = 0;
    for (uint32_t i = 0; i < manifold.point_count; i++) {
        const phy_manifold_point &point = manifold.points[i];
        const phy_vec3 arm = point.position + manifold.normal * (point.separation / 2) - touch.shift;
        patch.points[i] = {from_bullet(to_bullet(arm) * basis_b), touch.separation(i) - dot(arm, manifold.normal)};
        nearest = point.separation < manifold.points[nearest].separation ? i : nearest;
    }
    patch.triangle = manifold.points[nearest].triangle;
    patch.offset = to_vector(sides.b.center - sides.a.center) + touch.shift -
                   manifold.normal * manifold.points[nearest].separation;
    mix_materials(encounter, manifold.material, patch);
    return patch;
}

// Which of a patch's points is nearest to an anchor, and the square of how near.
std::pair<uint32_t, float> nearest_point(const Patch &patch, phy_vec3 anchor) {
    std::pair<uint32_t, float> best = {0, INFINITY};
    for (uint32_t i = 0; i < patch.point_count; i++) {
        const phy_vec3 gap = patch.points[i].anchor - anchor;
        if (dot(gap, gap) < best.second) {
            best = {i, dot(gap, gap)};
        }
    }
    return best;
}

// Each old point's load goes to the nearest new one, so that the total is kept when points come and go.
void hand_over_impulses(const Patch &old, Patch *patches, uint32_t count, float reach) {
    Patch *heir = nullptr;
    float best = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const float cosine = dot(old.local_normal, patches[i].local_normal);
        const float gap = count == 1 ? 0 : nearest_point(patches[i], old.points[0].anchor).second;
        const float mismatch = gap + 2 * (1 - cosine) * reach * reach;
        if (cosine > same_normal && mismatch < best) {
            heir = &patches[i];
            best = mismatch;
        }
    }
    if (heir == nullptr) {
        return;
    }
    for (uint32_t i = 0; i < old.point_count; i++) {
        heir->normal_impulses[nearest_point(*heir, old.points[i].anchor).first] += old.normal_impulses[i];
    }
    heir->friction_impulse += old.friction_impulse;
    heir->twist_impulse += old.twist_impulse;
    heir->stretch = old.stretch;
    heir->twist_stretch = old.twist_stretch;
    if (heir->rolling_resistance > 0) {
        heir->rolling_impulse += old.rolling_impulse;
    }
}

Encounter describe(const World &world, const phy_scene &scene, const Pair &pair, const Sides &sides, phy_vec3 travel) {
    const phy_scene_collider &a = scene.colliders[pair.a], &b = scene.colliders[pair.b];
    const float distance = length(travel);
    const bool limited = !sides.a.ccd && !sides.b.ccd && distance > longest_look_ahead;
    const float swing = sides.a.type == PHY_DYNAMIC
                            ? sides.collider_a.swing(sides.a.spin) + sides.collider_b.swing(sides.b.spin)
                            : sides.collider_b.swing(sides.b.spin - sides.a.spin);
    return {world.geometry,
            a,
            b,
            phy_pose_multiply(sides.a.pose_from(sides.b.center), a.pose),
            phy_pose_multiply(sides.b.pose_from(sides.b.center), b.pose),
            limited ? travel * (longest_look_ahead / distance) : travel,
            swing,
            std::min(sides.collider_a.thickness, sides.collider_b.thickness),
            sides.collider_a.convex && sides.collider_b.convex,
            is_smooth(a.shape) || is_smooth(b.shape),
            sides.a.type != PHY_DYNAMIC,
            0,
            nullptr};
}

void find_patches(World &world, const phy_scene &scene, Pair &pair, const Sides &sides, phy_vec3 travel) {
    Contact &contact = world.contacts[pair.contact];
    ContactState &state = contact.state;
    const uint64_t present = signature(scene, pair);
    const uint32_t old_count = state.signature == present ? state.patch_count : 0;
    state.signature = present;

    Encounter encounter = describe(world, scene, pair, sides, travel);
    phy_vec3 bearing_normals[max_patches];
    encounter.bearing_normals = bearing_normals;
    for (uint32_t i = 0; i < old_count; i++) {
        const Patch &old = world.contacts.patch(contact, i);
        if (load_on(old) > 0) {
            bearing_normals[encounter.bearing++] = phy_quat_rotate(sides.a.rotation, old.local_normal);
        }
    }
    Touches touches;
    find_touches(encounter, touches);
    if (!is_zero(encounter.a.one_way) || !is_zero(encounter.b.one_way)) {
        apply_one_way(encounter, encounter.bearing > 0, state, touches);
    }

    Patch patches[max_patches];
    pair.belt = false;
    for (uint32_t i = 0; i < touches.count; i++) {
        patches[i] = make_patch(encounter, sides, touches.items[i]);
        pair.belt = pair.belt || !is_zero(patches[i].surface_velocity);
    }
    for (uint32_t i = 0; i < old_count; i++) {
        hand_over_impulses(world.contacts.patch(contact, i), patches, touches.count, sides.collider_b.reach);
    }
    for (uint32_t i = 0; i < touches.count; i++) {
        world.contacts.patch(contact, i) = patches[i];
    }
    state.patch_count = static_cast<uint16_t>(touches.count);

    // A round shape that rested on a point fixed in it would topple off that point.
    const bool rolls = touches.count > 0 && (sides.collider_a.round || sides.collider_b.round);
    state.tolerance = rolls || pair.belt ? 0 : std::min(reuse_distance, reuse_share * encounter.thickness);
}

} // namespace

void update_patches(World &world, const phy_scene &scene, Pair &pair) {
    const Sides sides = {world.colliders[pair.a], world.colliders[pair.b], world.bodies[pair.body_a],
                         world.bodies[pair.body_b]};
    Contact &contact = world.contacts[pair.contact];
    ContactState &state = contact.state;
    const RelativePose pose = relative_pose(sides.a, sides.b);
    const phy_vec3 offset = to_vector(sides.b.center - sides.a.center), travel = sides.b.travel - sides.a.travel;
    const phy_vec3 seen_travel = travel - phy_vec3_cross(sides.a.spin, offset);
    const phy_vec3 moved = to_vector(pose.position - state.relative_position);
    const float turned = angle_between(pose.rotation, state.relative_rotation);
    const bool reusable =
        !sides.collider_a.edited && !sides.collider_b.edited &&
        length(moved) + turned * sides.collider_b.reach < state.tolerance &&
        length(seen_travel) + length(sides.b.spin - sides.a.spin) * sides.collider_b.reach < reuse_distance;
    if (reusable) {
        for (uint32_t i = 0; i < state.patch_count; i++) {
            Patch &patch = world.contacts.patch(contact, i);
            patch.normal = phy_quat_rotate(sides.a.rotation, patch.local_normal);
            patch.slide = dot(patch.local_normal, moved);
            patch.offset = offset;
        }
        pair.belt = false;
    } else {
        // A kinematic body may be long, like a blade, so its turn counts as b's travel rather than as a margin.
        find_patches(world, scene, pair, sides, sides.a.type == PHY_KINEMATIC ? seen_travel : travel);
        state.relative_position = pose.position;
        state.relative_rotation = pose.rotation;
    }

    pair.point_counts = 0;
    for (uint32_t i = 0; i < state.patch_count; i++) {
        Patch &patch = world.contacts.patch(contact, i);
        pair.point_counts |= patch.point_count << (4 * i);
        const bool falls = patch.restitution > 0 && sides.a.type != PHY_DYNAMIC;
        patch.pull = falls ? -dot(scene.gravity, patch.normal) * scene.bodies[pair.body_b].gravity_scale : 0;
    }
}

} // namespace phy_bullet
