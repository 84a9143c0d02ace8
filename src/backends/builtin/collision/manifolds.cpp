// Keeps a contact's patches: reuses them while its bodies barely move against each other, and otherwise makes new ones
// that inherit the old ones' impulses.
#include "backends/builtin/collision/narrow_phase.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// Patches are reused until b has moved this far against a, or by this share of the thinner one. Their separations stay
// exact meanwhile; only the outline of the contact is out of date.
constexpr float reuse_distance = 0.005f; // m
constexpr float reuse_share = 0.02f;

// The cosine within which a new patch carries on from an old one.
constexpr float same_normal = 0.9f;

struct Sides {
    const Collider &collider_a, &collider_b;
    const Body &a, &b;
    phy_vec3 offset; // between their centres of mass

    // Of b's centre in this step, as a sees it.
    phy_vec3 seen_travel() const {
        return b.travel - a.travel - cross(a.spin, offset);
    }

    // Whether no point of b moves against a by more in this step than patches are reused for.
    bool are_slow() const {
        return length(seen_travel()) + length(b.spin - a.spin) * collider_b.reach < reuse_distance;
    }
};

// The pose of b's centre of mass in a's frame.
struct RelativePose {
    Position position;
    phy_quat rotation;
};

Position cross_positions(Position a, Position b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

RelativePose relative_pose(const Body &a, const Body &b) {
    const Position axis = {-a.rotation.x, -a.rotation.y, -a.rotation.z}, v = b.center - a.center;
    const Position once = cross_positions(axis, v), twice = cross_positions(axis, once);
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
        std::memcpy(&bits, &body_at(scene, body).mass.mass, sizeof bits);
        return body_at(scene, body).type == PHY_DYNAMIC ? bits >> 23 : 0;
    };
    const uint64_t ids = collider_at(scene, pair.a).id * 0x9e3779b97f4a7c15u + collider_at(scene, pair.b).id;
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
    patch.rolling_resistance = a.rolling_resistance + b.rolling_resistance > 0
                                   ? phy_pair_rolling_resistance(&a, &encounter.a.shape, &b, &encounter.b.shape)
                                   : 0;
    patch.surface_velocity = {};
    if (!is_zero(a.surface_velocity) || !is_zero(b.surface_velocity)) {
        patch.surface_velocity = phy_quat_rotate(encounter.pose_b.rotation, b.surface_velocity) -
                                 phy_quat_rotate(encounter.pose_a.rotation, a.surface_velocity);
    }
}

// With no impulses.
void make_patch(const Encounter &encounter, const Sides &sides, const Touch &touch, Patch &patch) {
    const phy_manifold &manifold = touch.manifold;
    for (uint32_t i = 0; i < max_points; i++) {
        patch.points[i] = {{}, absent};
        patch.normal_impulses[i] = 0;
    }
    patch.friction_impulse = patch.stretch = patch.rolling_impulse = {};
    patch.twist_impulse = patch.twist_stretch = patch.slide = 0;
    patch.normal = manifold.normal;
    patch.local_normal = phy_quat_unrotate(sides.a.rotation, manifold.normal);
    patch.point_count = manifold.point_count;
    uint32_t nearest = 0;
    for (uint32_t i = 0; i < manifold.point_count; i++) {
        const phy_manifold_point &point = manifold.points[i];
        const phy_vec3 arm = point.position + manifold.normal * (point.separation / 2) - touch.shift;
        patch.points[i] = {phy_quat_unrotate(sides.b.rotation, arm), touch.separation(i) - dot(arm, manifold.normal)};
        nearest = point.separation < manifold.points[nearest].separation ? i : nearest;
    }
    patch.triangle = manifold.points[nearest].triangle;
    patch.offset = sides.offset + touch.shift - manifold.normal * manifold.points[nearest].separation;
    mix_materials(encounter, manifold.material, patch);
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
void hand_over_impulses(const Patch &old, Patch *const *patches, uint32_t count, float reach) {
    Patch *heir = nullptr;
    float best = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const float cosine = dot(old.local_normal, patches[i]->local_normal);
        const float gap = count == 1 ? 0 : nearest_point(*patches[i], old.points[0].anchor).second;
        const float mismatch = gap + 2 * (1 - cosine) * reach * reach;
        if (cosine > same_normal && mismatch < best) {
            heir = patches[i];
            best = mismatch;
        }
    }
    if (heir == nullptr) {
        return;
    }
    for (uint32_t i = 0; i < old.point_count; i++) {
        const uint32_t nearest = heir->point_count == 1 ? 0 : nearest_point(*heir, old.points[i].anchor).first;
        heir->normal_impulses[nearest] += old.normal_impulses[i];
    }
    heir->friction_impulse += old.friction_impulse;
    heir->twist_impulse += old.twist_impulse;
    heir->stretch = old.stretch;
    heir->twist_stretch = old.twist_stretch;
    if (heir->rolling_resistance > 0) {
        heir->rolling_impulse += old.rolling_impulse;
    }
}

Encounter describe(World &world, const phy_scene &scene, const Pair &pair, const Sides &sides) {
    const phy_scene_collider &a = collider_at(scene, pair.a), &b = collider_at(scene, pair.b);
    const Collider &collider_a = sides.collider_a, &collider_b = sides.collider_b;
    // A kinematic body may be long, like a blade, so its turn counts as b's travel rather than as a margin.
    const phy_vec3 travel = sides.a.type == PHY_KINEMATIC ? sides.seen_travel() : sides.b.travel - sides.a.travel;
    const float swing = sides.a.type == PHY_KINEMATIC ? collider_b.swing(sides.b.spin - sides.a.spin)
                                                      : collider_a.slack + collider_b.slack - contact_margin;
    return {world.geometry,
            a,
            b,
            world.contacts[pair.contact].hint,
            {collider_a.pose.position - sides.offset, collider_a.pose.rotation},
            collider_b.pose,
            sides.a.ccd || sides.b.ccd ? travel : limit_length(travel, longest_look_ahead),
            swing,
            std::min(collider_a.thickness, collider_b.thickness),
            collider_a.convex && collider_b.convex,
            is_smooth(a.shape) || is_smooth(b.shape),
            sides.a.type != PHY_DYNAMIC,
            0,
            nullptr};
}

void replace_patches(Contacts &contacts, Pair &pair, const Encounter &encounter, const Sides &sides,
                     const Touches &touches) {
    Contact &contact = contacts[pair.contact];
    const uint32_t old_count = touches.count > 0 ? contact.state.patch_count : 0;
    Patch old[max_patches], *patches[max_patches];
    for (uint32_t i = 0; i < old_count; i++) {
        old[i] = contacts.patch(contact, i);
    }
    for (uint32_t i = 0; i < touches.count; i++) {
        patches[i] = &contacts.patch(contact, i);
        make_patch(encounter, sides, touches.items[i], *patches[i]);
        pair.belt = pair.belt || !is_zero(patches[i]->surface_velocity);
    }
    for (uint32_t i = 0; i < old_count; i++) {
        hand_over_impulses(old[i], patches, touches.count, sides.collider_b.reach);
    }
    contact.state.patch_count = static_cast<uint16_t>(touches.count);
}

void find_patches(World &world, const phy_scene &scene, Pair &pair, const Sides &sides) {
    Contact &contact = world.contacts[pair.contact];
    ContactState &state = contact.state;
    Encounter encounter = describe(world, scene, pair, sides);
    phy_vec3 bearing_normals[max_patches];
    encounter.bearing_normals = bearing_normals;
    for (uint32_t i = 0; i < state.patch_count; i++) {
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
    replace_patches(world.contacts, pair, encounter, sides, touches);

    // A round shape that rested on a point fixed in it would topple off that point.
    const bool rolls = touches.count > 0 && (sides.collider_a.round || sides.collider_b.round);
    state.tolerance =
        rolls || pair.belt || !sides.are_slow() ? 0 : std::min(reuse_distance, reuse_share * encounter.thickness);
    if (state.tolerance > 0) {
        const RelativePose pose = relative_pose(sides.a, sides.b);
        state.relative_position = pose.position;
        state.relative_rotation = pose.rotation;
    }
}

// Returns whether the patches still serve.
bool reuse_patches(Contacts &contacts, Contact &contact, const Sides &sides) {
    const ContactState &state = contact.state;
    if (state.tolerance == 0 || !sides.are_slow()) {
        return false;
    }
    const RelativePose pose = relative_pose(sides.a, sides.b);
    const phy_vec3 moved = to_vector(pose.position - state.relative_position);
    const float turned = angle_between(pose.rotation, state.relative_rotation);
    if (!(length(moved) + turned * sides.collider_b.reach < state.tolerance)) {
        return false;
    }
    for (uint32_t i = 0; i < state.patch_count; i++) {
        Patch &patch = contacts.patch(contact, i);
        patch.normal = phy_quat_rotate(sides.a.rotation, patch.local_normal);
        patch.slide = dot(patch.local_normal, moved);
        patch.offset = sides.offset;
    }
    return true;
}

} // namespace

void forget_what_changed(World &world, const phy_scene &scene, const Pair &pair) {
    Contact &contact = world.contacts[pair.contact];
    const uint64_t present = signature(scene, pair);
    const bool replaced = std::exchange(contact.state.signature, present) != present;
    if (replaced) {
        contact.state.patch_count = 0;
    }
    if (replaced || world.colliders[pair.a].edited || world.colliders[pair.b].edited) {
        contact.state.tolerance = 0;
        contact.hint = {};
    }
}

void update_patches(World &world, const phy_scene &scene, Pair &pair) {
    const Body &a = world.bodies[pair.body_a], &b = world.bodies[pair.body_b];
    const Sides sides = {world.colliders[pair.a], world.colliders[pair.b], a, b, to_vector(b.center - a.center)};
    Contact &contact = world.contacts[pair.contact];
    pair.belt = false;
    if (!reuse_patches(world.contacts, contact, sides)) {
        find_patches(world, scene, pair, sides);
    }

    pair.point_counts = 0;
    for (uint32_t i = 0; i < contact.state.patch_count; i++) {
        Patch &patch = world.contacts.patch(contact, i);
        pair.point_counts |= patch.point_count << (4 * i);
        const bool falls = patch.restitution > 0 && a.type != PHY_DYNAMIC;
        patch.pull = falls ? -dot(scene.gravity, patch.normal) * body_at(scene, pair.body_b).gravity_scale : 0;
    }
    pair.substeps = 0;
    if (a.type == PHY_DYNAMIC && pair.point_counts != 0) {
        if (a.mass > crushing_ratio * b.mass) {
            pair.substeps = substeps_to_bear(world, scene, {a, b, sides.collider_b.thickness, -contact.first.normal});
        } else if (b.mass > crushing_ratio * a.mass) {
            pair.substeps = substeps_to_bear(world, scene, {b, a, sides.collider_a.thickness, contact.first.normal});
        }
    }
}

} // namespace phy_builtin
