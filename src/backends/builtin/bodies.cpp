#include "backends/builtin/sleep.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// A run of changes, for range-based loops.
struct Changes {
    const phy_change *first;
    uint32_t count;

    const phy_change *begin() const {
        return first;
    }

    const phy_change *end() const {
        return first + count;
    }

    bool adds(uint32_t slot) const {
        const phy_change *found =
            std::partition_point(begin(), end(), [slot](const phy_change &change) { return change.slot < slot; });
        return found != end() && found->slot == slot && (found->what & PHY_CHANGE_ADDED) != 0;
    }
};

void mark_edited(World &world, uint32_t slot) {
    if (!world.colliders[slot].edited) {
        world.edited.push_back(slot);
        world.colliders[slot].edited = true;
    }
}

// From the shape's own origin to its farthest point. `half` is that of the box around it.
float outer_radius(const World &world, const phy_shape &shape, phy_vec3 half) {
    if (shape.type == PHY_CYLINDER) {
        return std::hypot(shape.radius, shape.half_height);
    }
    if (shape.type != PHY_MESH || world.geometry.mesh_type(shape.mesh) != PHY_MESH_HULL) {
        return is_smooth(shape) ? half.y : length(half);
    }
    uint32_t count = 0;
    const phy_hull &hull = *world.geometry.mesh_hulls(shape.mesh, &count);
    float squared = 0;
    for (uint32_t i = 0; i < hull.vertex_count; i++) {
        squared = std::max(squared, dot(hull.vertices[i], hull.vertices[i]));
    }
    return std::sqrt(squared);
}

// The half extents of a box about the origin that holds a shape.
phy_vec3 half_extents(const World &world, const phy_shape &shape, phy_pose pose) {
    const phy_aabb box = world.geometry.bounds(&shape, pose);
    return phy_aabb_union(box, {-box.upper, -box.lower}).upper;
}

void measure_shape(World &world, const phy_scene_collider &record, Collider &collider) {
    const phy_shape &shape = record.shape;
    const phy_pose pose = {record.pose.position - world.bodies[record.body].local_center, record.pose.rotation};
    collider.round = phy_rolling_radius(&shape) < INFINITY;
    collider.convex = shape.type != PHY_MESH || world.geometry.mesh_type(shape.mesh) == PHY_MESH_HULL;
    const float thickness = world.geometry.inner_radius(&shape);
    collider.thickness = thickness > 0 ? thickness : INFINITY;
    if (is_smooth(shape)) {
        collider.swing_radius = length(pose.position) + (shape.type == PHY_CAPSULE ? shape.half_height : 0);
        collider.reach = collider.swing_radius + shape.radius;
    } else {
        collider.reach = collider.swing_radius = length(half_extents(world, shape, pose));
    }
    collider.half = half_extents(world, shape, phy_pose_identity());
    collider.radius = outer_radius(world, shape, collider.half);
}

// Has a collider's pairs and contacts found again.
void revise_collider(World &world, const phy_scene &scene, uint32_t slot) {
    Collider &collider = world.colliders[slot];
    collider.body = collider_at(scene, slot).body;
    measure_shape(world, collider_at(scene, slot), collider);
    measure_bounds(world, scene, slot);
    if (collider.leaf == none) {
        world.broad_phase.insert(collider, slot, world.bodies[collider.body]);
    } else {
        world.broad_phase.move(collider, slot, world.bodies[collider.body]);
        world.broad_phase.request_search(collider, slot);
    }
    mark_edited(world, slot);
}

// Wakes the sleepers that a still collider touches, except those that arrived asleep with it.
void disturb_sleepers(World &world, const phy_scene &scene, uint32_t slot, const Changes &bodies) {
    const phy_scene_collider &record = collider_at(scene, slot);
    const Body &body = world.bodies[record.body];
    if (body.type == PHY_DYNAMIC && (body.moving || bodies.adds(record.body))) {
        return;
    }
    const phy_pose pose = phy_pose_multiply(body_at(scene, record.body).state.pose, record.pose);
    world.broad_phase.query(world.colliders[slot].bounds, false, [&](uint32_t other_slot) {
        const phy_scene_collider &other = collider_at(scene, other_slot);
        if (!world.bodies[other.body].sleeps() || bodies.adds(other.body) ||
            !phy_scene_collides(&scene, slot, other_slot)) {
            return;
        }
        const phy_pose other_pose = phy_pose_multiply(body_at(scene, other.body).state.pose, other.pose);
        phy_manifold manifold;
        if (world.geometry.collide(&record.shape, pose, &other.shape, other_pose, PHY_PART_DISTANCE, &manifold, 1) >
            0) {
            wake(world, other.body);
        }
    });
}

// The core wakes the bodies that it has seen touch an edited collider. It has seen nothing of those that the game put
// to sleep, which are in no ring, so they count as disturbed if they are within the bounds that the collider had.
void find_unproven_sleepers(World &world, uint32_t slot) {
    const Collider &collider = world.colliders[slot];
    if (collider.leaf == none ||
        (world.bodies[collider.body].type == PHY_DYNAMIC && world.bodies[collider.body].moving)) {
        return;
    }
    world.broad_phase.query(collider.bounds, false, [&](uint32_t other_slot) {
        const Collider &other = world.colliders[other_slot];
        const Body &body = world.bodies[other.body];
        if (other.body != collider.body && body.sleeps() && body.next_sleeper == none &&
            phy_aabb_overlaps(collider.bounds, other.bounds)) {
            world.disturbed.push_back(other.body);
        }
    });
}

void remove_objects(World &world, const Changes &bodies, const Changes &colliders, const Changes &joints) {
    for (const phy_change &change : joints) {
        if ((change.what & PHY_CHANGE_REMOVED) != 0) {
            world.joint_graph.remove(change.slot, world.bodies);
        }
    }
    for (const phy_change &change : colliders) {
        if ((change.what & PHY_CHANGE_REMOVED) != 0) {
            world.broad_phase.remove(world.colliders[change.slot]);
            mark_edited(world, change.slot);
        }
    }
    for (const phy_change &change : bodies) { // first, so that no ring or list is cut
        if ((change.what & PHY_CHANGE_REMOVED) != 0 && world.bodies[change.slot].sleeps()) {
            wake(world, change.slot);
        }
    }
    for (const phy_change &change : bodies) {
        if ((change.what & PHY_CHANGE_REMOVED) != 0) {
            Body &body = world.bodies[change.slot];
            const bool listed = body.listed;
            body = Body{};
            body.listed = listed;
        }
    }
}

void change_body(World &world, const phy_scene &scene, const phy_change &change) {
    const phy_scene_body &record = body_at(scene, change.slot);
    Body &body = world.bodies[change.slot];
    const uint32_t placing = PHY_CHANGE_ADDED | PHY_CHANGE_POSE | (record.type == PHY_STATIC ? 0 : PHY_CHANGE_MASS);
    if ((change.what & placing) != 0) {
        read_body(world, scene, change.slot);
    }
    body.ccd = record.ccd;
    if (record.type != PHY_DYNAMIC || (change.what & (PHY_CHANGE_ADDED | PHY_CHANGE_AWAKE)) == 0) {
        return;
    }
    if (record.awake) {
        wake(world, change.slot);
    } else {
        body.moving = false;
        body.travel = body.spin = {};
    }
}

} // namespace

void JointGraph::add(const phy_scene &scene, uint32_t joint, Array<Body> &bodies) {
    grow(ends_, size_t{scene.joint_slots} * ends_per_joint);
    const phy_scene_joint &record = joint_at(scene, joint);
    const bool gear = record.type == PHY_GEAR;
    const uint32_t tied[ends_per_joint] = {record.body_a, record.body_b,
                                           gear ? joint_at(scene, record.joint_a).body_a : none,
                                           gear ? joint_at(scene, record.joint_b).body_a : none};
    for (uint32_t i = 0; i < ends_per_joint; i++) {
        const uint32_t end = joint * ends_per_joint + i;
        if (tied[i] == none || std::find(tied, tied + i, tied[i]) != tied + i) {
            continue;
        }
        uint32_t &first = bodies[tied[i]].first_joint_end;
        ends_[end] = {tied[i], none, first};
        if (first != none) {
            ends_[first].previous = end;
        }
        first = end;
    }
}

void JointGraph::remove(uint32_t joint, Array<Body> &bodies) {
    for (uint32_t i = 0; i < ends_per_joint; i++) {
        End &end = ends_[joint * ends_per_joint + i];
        if (end.body == none) {
            continue;
        }
        (end.previous == none ? bodies[end.body].first_joint_end : ends_[end.previous].next) = end.next;
        if (end.next != none) {
            ends_[end.next].previous = end.previous;
        }
        end = {};
    }
}

void clear_edits(World &world) {
    for (const uint32_t slot : world.edited) {
        world.colliders[slot].edited = false;
    }
    world.edited.clear();
}

void read_body(World &world, const phy_scene &scene, uint32_t slot) {
    const phy_scene_body &record = body_at(scene, slot);
    Body &body = world.bodies[slot];
    body.present = true;
    body.type = record.type;
    body.mass = record.mass.mass;
    body.ccd = record.ccd;
    body.local_center = record.type == PHY_STATIC ? phy_vec3{} : record.mass.center;
    body.place(record.state.pose);
    body.travel = body.spin = {};
}

void commit(World &world, const phy_scene &scene, const phy_changes &changes) {
    const Changes bodies = {changes.bodies, changes.body_count};
    const Changes colliders = {changes.colliders, changes.collider_count};
    const Changes joints = {changes.joints, changes.joint_count};
    grow(world.bodies, scene.body_slots);
    grow(world.colliders, scene.collider_slots);
    // Visits the colliders that a change concerns, of itself or of its body.
    const auto for_each_changed = [&](uint32_t of_collider, uint32_t of_body, auto visit) {
        for (const phy_change &change : colliders) {
            if ((change.what & of_collider) != 0) {
                visit(change.slot);
            }
        }
        for (const phy_change &change : bodies) {
            const bool is_static = world.bodies[change.slot].type == PHY_STATIC;
            if ((change.what & of_body & ~(is_static ? uint32_t{PHY_CHANGE_MASS} : 0)) != 0) {
                for_each_collider(scene, change.slot, visit);
            }
        }
    };
    constexpr uint32_t unsupporting = PHY_CHANGE_POSE | PHY_CHANGE_FILTER;
    world.islands_stale = true;
    world.disturbed.clear();
    for_each_changed(unsupporting | PHY_CHANGE_REMOVED | PHY_CHANGE_SHAPE | PHY_CHANGE_MATERIAL, unsupporting,
                     [&](uint32_t slot) { find_unproven_sleepers(world, slot); });
    for (const uint32_t slot : world.disturbed) {
        wake(world, slot);
    }
    remove_objects(world, bodies, colliders, joints);

    for (const phy_change &change : bodies) {
        if (change.what != PHY_CHANGE_REMOVED) {
            change_body(world, scene, change);
        }
    }
    constexpr uint32_t any_change = ~uint32_t{PHY_CHANGE_REMOVED};
    for_each_changed(any_change, PHY_CHANGE_POSE | PHY_CHANGE_MASS | PHY_CHANGE_FILTER,
                     [&](uint32_t slot) { revise_collider(world, scene, slot); });
    for (const phy_change &change : bodies) {
        if ((change.what & PHY_CHANGE_AWAKE) != 0 && world.bodies[change.slot].sleeps()) {
            refresh_bounds(world, scene, change.slot);
        }
    }
    for_each_changed(any_change, PHY_CHANGE_POSE, [&](uint32_t slot) { disturb_sleepers(world, scene, slot, bodies); });

    for (const phy_change &change : joints) {
        if ((change.what & PHY_CHANGE_ADDED) != 0) {
            world.joint_graph.add(scene, change.slot, world.bodies);
        }
    }
    world.joints->commit(scene, changes);
    world.contacts.merge_proposed();
}

} // namespace phy_builtin
