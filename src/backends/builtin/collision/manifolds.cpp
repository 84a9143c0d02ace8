// Keeps a contact's manifolds: reuses them while its bodies barely move against each other, and otherwise makes new
// ones that inherit the old ones' impulses.
#include "backends/builtin/collision/narrow_phase.hpp"
#include "backends/builtin/world.hpp"
#include "backends/support/continuous.h"
#include "backends/support/planar.h"
#include "backends/support/seams.h"

namespace phy_builtin {
namespace {

// Manifolds are reused until b has moved this far against a, or by this share of the thinner one. Their separations
// stay exact meanwhile; only the outline of the contact is out of date.
constexpr float reuse_distance = 0.005f; // m
constexpr float reuse_share = 0.02f;

// The cosine within which a new manifold carries on from an old one.
constexpr float same_normal = 0.9f;

// A lever swings by this share of the other collider's outer radius in a step, and turns by this many radians.
constexpr float lever_swing = 0.25f, least_lever_turn = 0.02f;

struct BodyPair {
    const phyi_proxy &proxy_a, &proxy_b;
    const Body &a, &b;
    phy_vec3 offset; // between their centres of mass

    // Of b's centre in this step, as a sees it.
    phy_vec3 seen_travel() const {
        return b.travel - a.travel - cross(a.spin, offset);
    }

    // Bodies that turn together, as a rotor's blades do, would seem to collide if each went straight on.
    bool turn_together() const {
        const phy_vec3 seen = seen_travel(), straight = b.travel - a.travel;
        return 4 * dot(seen, seen) < dot(straight, straight) &&
               4 * dot(b.spin - a.spin, b.spin - a.spin) < dot(a.spin, a.spin);
    }

    // The collider whose turn carries its surface further, if that is far for the other's size.
    Lever lever(const World &world, const phy_scene &scene) const {
        const float swing_a = proxy_a.slack - contact_margin / 2, swing_b = proxy_b.slack - contact_margin / 2;
        const bool is_a = swing_a > swing_b;
        const Body &body = is_a ? a : b;
        const float swing = std::max(swing_a, swing_b);
        if (swing < lever_swing * (is_a ? proxy_b : proxy_a).extent.outer_radius ||
            dot(body.spin, body.spin) < least_lever_turn * least_lever_turn || turn_together()) {
            return {};
        }
        return {is_a ? Lever::a : Lever::b, is_a ? -offset : phy_vec3{}, body.spin,
                phyi_orbit_velocity(&world.joint_graph, &scene, (is_a ? proxy_a : proxy_b).body) * world.clock.dt,
                swing};
    }

    // Whether no point of b moves against a by more in this step than manifolds are reused for.
    bool are_slow() const {
        return length(seen_travel()) + length(b.spin - a.spin) * proxy_b.extent.reach < reuse_distance;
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

// Leaves the manifolds that a one-way collider blocks.
void apply_one_way(const ShapePair &shapes, ContactState &state, SweptManifolds &found) {
    phyi_one_way rule = phyi_one_way_begin(&shapes.a, shapes.pose_a.rotation, &shapes.b, shapes.pose_b.rotation,
                                           static_cast<phyi_one_way_state>(state.one_way));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        if (phyi_one_way_blocks(&rule, found.items[i].manifold.normal, found.items[i].least_separation())) {
            found.items[kept++] = found.items[i];
        }
    }
    found.count = kept;
    state.one_way = static_cast<uint8_t>(phyi_one_way_end(&rule));
}

void keep_overlap_in_plane(const phy_scene &scene, const ShapePair &shapes, SweptManifolds &found) {
    const auto is_across = [&](const SweptManifold &swept) {
        return phyi_overlaps_across_plane(&scene, shapes.a.body, shapes.b.body, swept.manifold.normal,
                                          swept.least_separation());
    };
    if (std::any_of(found.items, found.items + found.count, is_across)) {
        phy_manifold planar[max_manifolds];
        found.count = shapes.geometry.collide_in_plane(&shapes.a.shape, shapes.pose_a, &shapes.b.shape, shapes.pose_b,
                                                       contact_margin, planar, shapes.convex ? 1 : max_manifolds);
        for (uint32_t i = 0; i < found.count; i++) {
            found.items[i] = swept_manifold(shapes, planar[i], 0);
        }
    }
}

bool is_ghost(const World &world, const phy_scene &scene, const Pair &pair, const ShapePair &shapes,
              const SweptManifold &swept) {
    const phy_manifold &manifold = swept.manifold;
    const auto is_same = [&](phy_vec3 normal) { return dot(normal, manifold.normal) > PHYI_UNTURNED_NORMAL; };
    if (std::any_of(shapes.bearing_normals, shapes.bearing_normals + shapes.bearing, is_same)) {
        return false;
    }
    const phyi_surroundings around = phyi_broad_phase_surroundings(&world.broad_phase, &scene);
    const uint32_t tiled = phyi_tile_of_pair(&around, pair.a, pair.b);
    if (tiled == none) {
        return false;
    }
    const phyi_tile tile =
        tiled == pair.a ? phyi_tile{pair.a, pair.b, swept.pose.a} : phyi_tile{pair.b, pair.a, swept.pose.b};
    const phy_vec3 outward = tiled == pair.a ? manifold.normal : -manifold.normal;
    phy_vec3 points[max_points];
    for (uint32_t i = 0; i < manifold.point_count; i++) {
        points[i] = manifold.points[i].position - outward * (manifold.points[i].separation / 2);
    }
    return phyi_is_seam(&around, &tile, outward, points, manifold.point_count);
}

// A probe presses a ball on past its first touch, and perhaps over the edge of the tile that it really strikes. Takes
// it back to that touch, and returns whether there was one.
bool back_off(const ShapePair &shapes, SweptManifold &swept) {
    const float pressed = -swept.manifold.points[0].separation, closed = swept.closed[0];
    if (!shapes.smooth || pressed <= 0 || closed <= pressed / 2) {
        return false;
    }
    const float time = swept.time * std::max(1 - pressed / closed, 0.0f);
    const PairPose pose = pose_at(shapes, time);
    phy_manifold first;
    if (shapes.geometry.collide(&shapes.a.shape, pose.a, &shapes.b.shape, pose.b, contact_margin, &first, 1) == 0) {
        return false;
    }
    swept = swept_manifold(shapes, first, time);
    return true;
}

void drop_ghosts(const World &world, const phy_scene &scene, const Pair &pair, const ShapePair &shapes,
                 SweptManifolds &found) {
    for (uint32_t i = found.count; i-- > 0;) {
        SweptManifold &swept = found.items[i];
        if (is_ghost(world, scene, pair, shapes, swept) &&
            (!back_off(shapes, swept) || is_ghost(world, scene, pair, shapes, swept))) {
            swept = found.items[--found.count];
        }
    }
}

void mix_materials(const ShapePair &shapes, const phy_material *of_triangle, Manifold &manifold) {
    const phy_material &a = of_triangle != nullptr ? *of_triangle : shapes.a.material, &b = shapes.b.material;
    manifold.friction = phy_pair_friction(&a, &b);
    manifold.restitution = phy_pair_restitution(&a, &b);
    manifold.rolling_resistance = a.rolling_resistance + b.rolling_resistance > 0
                                      ? phy_pair_rolling_resistance(&a, &shapes.a.shape, &b, &shapes.b.shape)
                                      : 0;
    manifold.surface_velocity = {};
    if (!is_zero(a.surface_velocity) || !is_zero(b.surface_velocity)) {
        manifold.surface_velocity = phy_quat_rotate(shapes.pose_b.rotation, b.surface_velocity) -
                                    phy_quat_rotate(shapes.pose_a.rotation, a.surface_velocity);
    }
}

// A rod or a plank that rocks on a round support moves its point of contact by the radius R times the angle, which acts
// as a spring of N R. The point stays put for a whole step, and so late a spring feeds the rocking. A damper of N R dt
// more than makes up for that. It is returned as a rolling resistance, in metres.
float rocking_damper(const ShapePair &shapes, const BodyPair &bodies, const phy_manifold &found) {
    if (bodies.a.type == PHY_DYNAMIC || !bodies.proxy_a.extent.round || shapes.b.shape.type == PHY_SPHERE ||
        found.point_count > 1) {
        return 0;
    }
    phy_vec3 rocking = bodies.b.spin;
    if (bodies.proxy_b.extent.round) { // it only rolls about its own axis
        rocking = cross(rocking, phy_quat_rotate(shapes.pose_b.rotation, {0, 1, 0}));
    }
    return shapes.a.shape.radius *
           std::min(length(rocking), length(cross(bodies.b.spin - bodies.a.spin, found.normal)));
}

// With no impulses.
void make_manifold(const ShapePair &shapes, const BodyPair &bodies, const SweptManifold &swept, Manifold &manifold) {
    const phy_manifold &found = swept.manifold;
    for (uint32_t i = 0; i < max_points; i++) {
        manifold.points[i] = {{}, absent};
        manifold.normal_impulses[i] = 0;
    }
    manifold.friction_impulse = manifold.stretch = manifold.rolling_impulse = {};
    manifold.twist_impulse = manifold.twist_stretch = manifold.slide = 0;
    manifold.normal = found.normal;
    manifold.local_normal = phy_quat_unrotate(bodies.a.rotation, found.normal);
    manifold.point_count = found.point_count;
    uint32_t nearest = 0;
    for (uint32_t i = 0; i < found.point_count; i++) {
        const phy_manifold_point &point = found.points[i];
        const phy_vec3 arm = point.position + found.normal * (point.separation / 2) - swept.pose.shift;
        manifold.points[i] = {phy_quat_unrotate(bodies.b.rotation, arm), swept.separation(i) - dot(arm, found.normal)};
        nearest = point.separation < found.points[nearest].separation ? i : nearest;
    }
    manifold.triangle = found.points[nearest].triangle;
    manifold.offset = bodies.offset + swept.pose.shift - found.normal * found.points[nearest].separation;
    mix_materials(shapes, found.material, manifold);
    manifold.rolling_resistance += rocking_damper(shapes, bodies, found);
}

// Which of a manifold's points is nearest to an anchor, and the square of how near.
std::pair<uint32_t, float> nearest_point(const Manifold &manifold, phy_vec3 anchor) {
    std::pair<uint32_t, float> best = {0, INFINITY};
    for (uint32_t i = 0; i < manifold.point_count; i++) {
        const phy_vec3 gap = manifold.points[i].anchor - anchor;
        if (dot(gap, gap) < best.second) {
            best = {i, dot(gap, gap)};
        }
    }
    return best;
}

// Each old point's load goes to the nearest new one, so that the total is kept when points come and go.
void transfer_impulses(const Manifold &old, Manifold *const *manifolds, uint32_t count, float reach) {
    Manifold *heir = nullptr;
    float best = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const float cosine = dot(old.local_normal, manifolds[i]->local_normal);
        const float gap = count == 1 ? 0 : nearest_point(*manifolds[i], old.points[0].anchor).second;
        const float mismatch = gap + 2 * (1 - cosine) * reach * reach;
        if (cosine > same_normal && mismatch < best) {
            heir = manifolds[i];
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

ShapePair describe(World &world, const phy_scene &scene, const Pair &pair, const BodyPair &bodies) {
    const phy_scene_collider &a = collider_at(scene, pair.a), &b = collider_at(scene, pair.b);
    const phyi_proxy &proxy_a = bodies.proxy_a, &proxy_b = bodies.proxy_b;
    const phy_pose &pose_a = world.colliders[pair.a].pose, &pose_b = world.colliders[pair.b].pose;
    const Lever lever = bodies.lever(world, scene);
    // In a's turning frame its turn counts as b's travel, rather than as a margin.
    const bool turning_frame =
        lever.side == Lever::neither &&
        (bodies.a.type == PHY_KINEMATIC || (bodies.a.type == PHY_DYNAMIC && bodies.turn_together()));
    const phy_vec3 travel = turning_frame ? bodies.seen_travel() : bodies.b.travel - bodies.a.travel;
    const float swing = turning_frame ? phyi_extent_swing(&proxy_b.extent, bodies.b.spin - bodies.a.spin)
                                      : proxy_a.slack + proxy_b.slack - contact_margin - lever.swing;
    return {world.geometry,
            a,
            b,
            world.contacts[pair.contact].hint,
            {pose_a.position - bodies.offset, pose_a.rotation},
            pose_b,
            bodies.a.ccd || bodies.b.ccd ? travel : limit_length(travel, longest_look_ahead),
            lever,
            swing,
            phyi_contact_margin(&scene, &world.joint_graph, pair.a, pair.b, world.clock.dt, contact_margin),
            std::min(proxy_a.extent.inner_radius, proxy_b.extent.inner_radius),
            proxy_a.extent.convex && proxy_b.extent.convex,
            is_smooth(a.shape) || is_smooth(b.shape),
            0,
            nullptr};
}

void replace_manifolds(Contacts &contacts, Pair &pair, const ShapePair &shapes, const BodyPair &bodies,
                       const SweptManifolds &found) {
    Contact &contact = contacts[pair.contact];
    const uint32_t old_count = found.count > 0 ? contact.state.manifold_count : 0;
    Manifold old[max_manifolds], *manifolds[max_manifolds];
    for (uint32_t i = 0; i < old_count; i++) {
        old[i] = contacts.manifold(contact, i);
    }
    for (uint32_t i = 0; i < found.count; i++) {
        manifolds[i] = &contacts.manifold(contact, i);
        make_manifold(shapes, bodies, found.items[i], *manifolds[i]);
        pair.belt = pair.belt || !is_zero(manifolds[i]->surface_velocity);
    }
    for (uint32_t i = 0; i < old_count; i++) {
        transfer_impulses(old[i], manifolds, found.count, bodies.proxy_b.extent.reach);
    }
    contact.state.manifold_count = static_cast<uint16_t>(found.count);
}

void find_manifolds(World &world, const phy_scene &scene, Pair &pair, const BodyPair &bodies) {
    Contact &contact = world.contacts[pair.contact];
    ContactState &state = contact.state;
    ShapePair shapes = describe(world, scene, pair, bodies);
    phy_vec3 bearing_normals[max_manifolds];
    shapes.bearing_normals = bearing_normals;
    for (uint32_t i = 0; i < state.manifold_count; i++) {
        const Manifold &old = world.contacts.manifold(contact, i);
        if (load_on(old) > 0) {
            bearing_normals[shapes.bearing++] = phy_quat_rotate(bodies.a.rotation, old.local_normal);
        }
    }
    SweptManifolds found;
    find_speculative_manifolds(shapes, found);
    if (body_at(scene, pair.body_b).locks != 0) {
        keep_overlap_in_plane(scene, shapes, found);
    }
    drop_ghosts(world, scene, pair, shapes, found);
    if (phyi_is_one_way(&shapes.a, &shapes.b)) {
        apply_one_way(shapes, state, found);
    }
    replace_manifolds(world.contacts, pair, shapes, bodies, found);

    // A round shape that rested on a point fixed in it would topple off that point.
    const bool rolls = found.count > 0 && (bodies.proxy_a.extent.round || bodies.proxy_b.extent.round);
    state.tolerance =
        rolls || pair.belt || !bodies.are_slow() ? 0 : std::min(reuse_distance, reuse_share * shapes.thickness);
    if (state.tolerance > 0) {
        const RelativePose pose = relative_pose(bodies.a, bodies.b);
        state.relative_position = pose.position;
        state.relative_rotation = pose.rotation;
    }
}

// Returns whether the manifolds still serve.
bool reuse_manifolds(Contacts &contacts, Contact &contact, const BodyPair &bodies) {
    const ContactState &state = contact.state;
    if (state.tolerance == 0 || !bodies.are_slow()) {
        return false;
    }
    const RelativePose pose = relative_pose(bodies.a, bodies.b);
    const phy_vec3 moved = to_vector(pose.position - state.relative_position);
    const float turned = angle_between(pose.rotation, state.relative_rotation);
    if (!(length(moved) + turned * bodies.proxy_b.extent.reach < state.tolerance)) {
        return false;
    }
    for (uint32_t i = 0; i < state.manifold_count; i++) {
        Manifold &manifold = contacts.manifold(contact, i);
        manifold.normal = phy_quat_rotate(bodies.a.rotation, manifold.local_normal);
        manifold.slide = dot(manifold.local_normal, moved);
        manifold.offset = bodies.offset;
    }
    return true;
}

} // namespace

void forget_what_changed(World &world, const phy_scene &scene, const Pair &pair) {
    Contact &contact = world.contacts[pair.contact];
    const uint64_t present = signature(scene, pair);
    const bool replaced = std::exchange(contact.state.signature, present) != present;
    if (replaced) {
        contact.state.manifold_count = 0;
    }
    if (replaced || world.colliders[pair.a].edited || world.colliders[pair.b].edited) {
        contact.state.tolerance = 0;
        contact.hint = {};
    }
}

float pull_on(const World &world, const phy_scene &scene, const Pair &pair, const Manifold &manifold) {
    const bool falls = manifold.restitution > 0 && world.bodies[pair.body_a].type != PHY_DYNAMIC;
    return falls ? -dot(scene.gravity, manifold.normal) * body_at(scene, pair.body_b).gravity_scale : 0;
}

void update_manifolds(World &world, const phy_scene &scene, Pair &pair) {
    const Body &a = world.bodies[pair.body_a], &b = world.bodies[pair.body_b];
    const BodyPair bodies = {world.broad_phase[pair.a], world.broad_phase[pair.b], a, b,
                             to_vector(b.center - a.center)};
    Contact &contact = world.contacts[pair.contact];
    pair.belt = false;
    if (!reuse_manifolds(world.contacts, contact, bodies)) {
        find_manifolds(world, scene, pair, bodies);
    }

    pair.point_counts = 0;
    for (uint32_t i = 0; i < contact.state.manifold_count; i++) {
        Manifold &manifold = world.contacts.manifold(contact, i);
        pair.point_counts |= manifold.point_count << (4 * i);
        manifold.pull = pull_on(world, scene, pair, manifold);
    }
}

} // namespace phy_builtin
