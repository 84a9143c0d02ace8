#include "backends/builtin/collision/continuous.hpp"
#include "backends/builtin/world.hpp"

namespace phy_builtin {
namespace {

// A collider may press this share of its thickness into another, and still be pushed back out the way it came.
constexpr float harmless_share = 0.5f;

// A collider's solved motion, measured from a point.
phy_motion motion_of(const World &world, const phy_scene &scene, uint32_t collider, Position from) {
    const uint32_t slot = world.colliders[collider].body;
    const Body &body = world.bodies[slot];
    phy_motion motion = {phy_pose_multiply(body.pose_from(from), collider_at(scene, collider).pose),
                         to_vector(body.center - from), body.travel, body.spin};
    if (body.type == PHY_DYNAMIC && body.moving) {
        const Motion &solved = world.solver.motions[world.islands.index_by_slot[slot]];
        motion.translation = solved.translation;
        motion.rotation = solved.turn;
    }
    return motion;
}

// Where a point ends that a motion carries from some time on.
phy_vec3 carry(const phy_motion &motion, float time, phy_vec3 point) {
    const phy_vec3 arm = point - (motion.pivot + motion.translation * time);
    const phy_quat turn = phy_quat_from_rotation_vector(motion.rotation * (1 - time));
    return motion.pivot + motion.translation + phy_quat_rotate(turn, arm);
}

bool lets_through(const phy_scene_collider &collider, const phy_motion &motion, phy_vec3 normal, float time) {
    const phy_vec3 side = phy_quat_rotate(motion.start.rotation, collider.one_way);
    return !is_zero(side) && (time == 0 || !phy_one_way_stops(side, normal, 0));
}

struct Stop {
    float time = INFINITY;
    uint32_t collider = none;
    phy_motion obstacle{};
};

void sweep_collider(World &world, const phy_scene &scene, uint32_t slot, Stop &stop) {
    const Collider &collider = world.colliders[slot];
    const phy_scene_collider &record = collider_at(scene, slot);
    const Body &body = world.bodies[collider.body];
    const phy_motion motion = motion_of(world, scene, slot, body.center);
    const float graze = harmless_share * collider.thickness, swing = collider.swing(motion.rotation);
    const phy_aabb start = world.geometry.bounds(&record.shape, phy_pose_multiply(body.pose_from({}), record.pose));
    const phy_aabb path = sweep(phy_aabb_expand(start, swing), motion.translation);
    world.broad_phase.query(path, true, [&](uint32_t other_slot) {
        const Collider &other = world.colliders[other_slot];
        if (!phy_aabb_overlaps(path, other.bounds) || !phy_scene_collides(&scene, slot, other_slot)) {
            return;
        }
        const phy_motion obstacle = motion_of(world, scene, other_slot, body.center);
        const phy_scene_collider &other_record = collider_at(scene, other_slot);
        phy_impact impact;
        if (length(motion.translation - obstacle.translation) + swing + other.swing(obstacle.rotation) < graze ||
            !world.geometry.time_of_impact(&other_record.shape, &obstacle, &record.shape, &motion, graze, &impact) ||
            lets_through(other_record, obstacle, impact.normal, impact.time) ||
            lets_through(record, motion, -impact.normal, impact.time)) {
            return;
        }
        if (std::tie(impact.time, other_slot) < std::tie(stop.time, stop.collider)) {
            stop = {impact.time, other_slot, obstacle};
        }
    });
}

} // namespace

void sweep_fast_bodies(World &world, const phy_scene &scene) {
    for (const uint32_t slot : world.continuous) {
        Stop stop;
        for_each_collider(scene, slot, [&](uint32_t collider) { sweep_collider(world, scene, collider, stop); });
        if (stop.collider == none) {
            continue;
        }
        // It rides with what stopped it, which would otherwise pass over it in the rest of the step.
        const uint32_t index = world.islands.index_by_slot[slot];
        Motion &motion = world.solver.motions[index];
        const phy_vec3 end = carry(stop.obstacle, stop.time, motion.translation * stop.time);
        motion.translation = phy_vec3_multiply(end, freedom(body_at(scene, slot).locks));
        motion.turn = motion.turn * stop.time;
        world.solver.placements[index].rotation = turned(world.bodies[slot].rotation, motion.turn);
    }
}

} // namespace phy_builtin
