/* phy_character_move, whose stages are in simulate: follow the ground, depenetrate, share momentum, walk or fall, and
 * move with the ground.
 *
 * The character moves among bodies that are where the last step left them. Its ground is about to move too, so it is
 * then carried by that ground's velocity, and the next move corrects for what the ground really did. */
#include "base/check.h"
#include "kit/character/depenetrate.h"
#include "kit/character/planes.h"
#include "kit/character/push.h"
#include "kit/character/shove.h"
#include "kit/character/slide.h"
#include "kit/character/surroundings.h"
#include "kit/character/walk.h"

/* s. A shorter move takes no time, which keeps the velocity that it reports in range. */
static const double SHORTEST_MOVE = 1e-7;

static phy_vec3 belt_velocity(const phyi_mover *mover) {
    const phy_hit *ground = &mover->ground;
    const phy_vec3 belt = phy_quat_rotate(phy_collider_world_pose(mover->world, ground->collider).rotation,
                                          phyi_mover_ground_material(mover).surface_velocity);
    return phy_vec3_add_scaled(belt, ground->normal, -phy_vec3_dot(belt, ground->normal));
}

static phy_vec3 platform_velocity(const phyi_mover *mover) {
    return phy_body_velocity_at(mover->world, mover->ground.body, phyi_mover_stance(mover));
}

static phy_vec3 ground_velocity(const phyi_mover *mover) {
    phy_vec3 velocity = phy_vec3_zero();
    if (phyi_mover_is_grounded(mover)) {
        velocity = phy_vec3_add(platform_velocity(mover), belt_velocity(mover));
    }
    return phy_vec3_make(velocity.x, velocity.y, mover->planar ? 0 : velocity.z);
}

/* Where the ground's body will be at the end of the move, if it keeps its velocity. */
static phy_pose expected_pose(const phyi_mover *mover) {
    const phy_body body = mover->ground.body;
    const phy_pose pose = phy_body_pose(mover->world, body);
    const phy_vec3 travel = phy_vec3_scale(phy_body_linear_velocity(mover->world, body), mover->dt);
    const phy_vec3 spin = phy_vec3_scale(phy_body_angular_velocity(mover->world, body), mover->dt);
    if (phyi_is_zero(spin)) {
        return phy_pose_make(phy_vec3_add(pose.position, travel), pose.rotation);
    }
    const phy_quat turn = phy_quat_from_rotation_vector(spin);
    const phy_vec3 arm = phy_vec3_sub(pose.position, phy_body_center_of_mass(mover->world, body));
    const phy_vec3 swing = phy_vec3_sub(phy_quat_rotate(turn, arm), arm);
    return phy_pose_make(phy_vec3_add(pose.position, phy_vec3_add(travel, swing)),
                         phy_quat_normalize(phy_quat_multiply(turn, pose.rotation)));
}

/* How the ground going from one pose to another moves and turns whoever stands on it. */
typedef struct ground_motion {
    phy_vec3 displacement;
    float turn;
} ground_motion;

static ground_motion ground_motion_between(const phyi_mover *mover, phy_pose from, phy_pose to) {
    ground_motion carried = {phy_vec3_sub(to.position, from.position), 0};
    if (!phyi_same_rotation(from.rotation, to.rotation)) {
        const phy_quat turn = phy_quat_normalize(phy_quat_multiply(to.rotation, phy_quat_inverse(from.rotation)));
        const phy_vec3 arm = phy_vec3_sub(phyi_mover_stance(mover), from.position);
        carried.displacement = phy_vec3_add(carried.displacement, phy_vec3_sub(phy_quat_rotate(turn, arm), arm));
        carried.turn = mover->planar ? 0 : phyi_mover_height(mover, phy_quat_to_rotation_vector(turn));
    }
    return carried;
}

/* Only still bodies block this motion, since a moving one may be on the same platform. */
static void carry(phyi_mover *mover, phy_vec3 displacement) {
    const phy_vec3 start = mover->position;
    mover->obstacles = PHYI_STILL_BODIES;
    phyi_mover_slide(mover, displacement);
    mover->obstacles = PHYI_ALL_BODIES;
    const phy_vec3 moved = phy_vec3_sub(mover->position, start);
    mover->ground.point = phy_vec3_add(mover->ground.point, moved);
    mover->step_base += phyi_mover_height(mover, moved);
}

/* Moves it by the difference between the ground's predicted and real poses, and returns the turn. It loses its ground
 * if that was destroyed, or is off by more than the character's height. */
static float correct_for_ground(phyi_mover *mover, phy_pose expected) {
    if (!phyi_mover_is_grounded(mover)) {
        return 0;
    }
    if (phy_body_is_valid(mover->world, mover->ground.body) &&
        phy_collider_is_valid(mover->world, mover->ground.collider) && mover->settings.gravity_scale > 0) {
        const ground_motion missed =
            ground_motion_between(mover, expected, phy_body_pose(mover->world, mover->ground.body));
        if (phy_vec3_length(missed.displacement) <= mover->settings.height) {
            carry(mover, missed.displacement);
            return missed.turn;
        }
    }
    mover->ground = (phy_hit){0};
    return 0;
}

static void leave_overlaps(phyi_mover *mover) {
    const phy_hit support = phyi_mover_depenetrate(mover);
    if (support.body.id != 0 && !phyi_mover_is_grounded(mover)) {
        phyi_mover_land(mover, &support);
    }
}

/* Moves by the mean of the velocities before and after, which is exact under constant gravity. */
static float fall(phyi_mover *mover, phy_vec3 delay, const phyi_neighbors *neighbors) {
    const phy_vec3 before = mover->velocity;
    const float pull = mover->settings.gravity_scale * mover->dt;
    phy_vec3 after = phy_vec3_add_scaled(before, phy_world_gravity(mover->world), pull);
    const float excess = -phyi_mover_height(mover, after) - mover->settings.max_fall_speed;
    after = phy_vec3_add_scaled(after, mover->up, fmaxf(excess, 0));
    mover->velocity = after;
    return phyi_mover_fall(mover, phy_vec3_add_scaled(delay, phy_vec3_add(before, after), mover->dt / 2), neighbors);
}

/* Walks at its free velocity, and loses the part of that which walls take. */
static void skid(phyi_mover *mover, phy_vec3 delay) {
    mover->velocity = phyi_mover_horizontal(mover, mover->velocity);
    mover->obstacles = PHYI_FIRM_BODIES;
    phyi_mover_walk(mover, phy_vec3_add_scaled(delay, mover->velocity, mover->dt));
    mover->obstacles = PHYI_ALL_BODIES;
    phyi_planes walls = {.count = 0};
    for (uint32_t i = 0; i < mover->hit_count; i++) {
        const phy_hit *hit = &mover->hits[i];
        if (phy_body_type_of(mover->world, hit->body) != PHY_DYNAMIC &&
            !phyi_character_is_movable(mover->world, hit->body)) {
            phyi_planes_add(&walls, phy_vec3_normalize(phyi_mover_horizontal(mover, hit->normal)), 0);
        }
    }
    mover->velocity = phyi_planes_clip(&walls, mover->velocity);
}

static void travel(phyi_mover *mover, phy_vec3 velocity, phy_vec3 delay, phyi_neighbors *neighbors) {
    if (mover->settings.gravity_scale == 0) {
        phyi_mover_slide(mover, phy_vec3_scale(velocity, mover->dt));
    } else if (!phyi_mover_is_grounded(mover)) {
        phyi_mover_walk(mover, phy_vec3_scale(phyi_mover_horizontal(mover, velocity), mover->dt));
    } else {
        const phy_vec3 momentum = ground_velocity(mover);
        velocity = phy_vec3_add(velocity, belt_velocity(mover));
        phyi_mover_walk(mover, phy_vec3_scale(phyi_mover_horizontal(mover, velocity), mover->dt));
        phy_vec3 skidded = phy_vec3_zero();
        if (phyi_mover_is_grounded(mover) && !phyi_is_zero(mover->velocity)) {
            skid(mover, delay);
            skidded = mover->velocity;
        }
        if (phyi_mover_is_grounded(mover)) {
            return;
        }
        mover->velocity = phy_vec3_add(mover->velocity, momentum);
        delay = phy_vec3_scale(skidded, -mover->dt);
    }
    phyi_mover_find_neighbors(mover, mover->velocity, neighbors);
    const float airborne = fall(mover, delay, neighbors);
    if (phyi_mover_is_grounded(mover) && !phyi_is_zero(mover->velocity)) {
        skid(mover, phy_vec3_scale(mover->velocity, -airborne));
    }
}

/* Carries it by the ground's predicted motion in the coming step, and returns the turn. */
static float move_with_ground(phyi_mover *mover, phy_pose *expected) {
    if (!phyi_mover_is_grounded(mover)) {
        return 0;
    }
    *expected = expected_pose(mover);
    const ground_motion ahead =
        ground_motion_between(mover, phy_body_pose(mover->world, mover->ground.body), *expected);
    carry(mover, ahead.displacement);
    return ahead.turn;
}

/* Trades momentum with its ground and with what hits it. Returns what that adds to its displacement, and leaves the
 * velocity that it intended in the record. */
static phy_vec3 share_momentum(phyi_mover *mover, phy_world *world, phyi_character_record *record, phy_vec3 walk) {
    if (mover->settings.mass == 0 && phyi_mover_is_grounded(mover)) {
        mover->velocity = phy_vec3_zero(); /* with no mass it has no skid */
    }
    if (mover->dt == 0 || mover->settings.mass == 0) {
        record->fastest_approach = 0;
        return phy_vec3_zero();
    }
    if (phyi_mover_is_grounded(mover) && mover->ground.body.id == record->ground.body.id) {
        phyi_mover_grip_ground(mover, world, phy_vec3_sub(record->ground_velocity, ground_velocity(mover)),
                               record->inertial_force);
    }
    record->ground_velocity = ground_velocity(mover);
    phyi_mover_settle_contacts(mover, world, record, walk);
    phyi_neighbors neighbors;
    record->velocity = phy_vec3_add(phy_vec3_add(record->ground_velocity, mover->velocity), walk);
    phyi_mover_find_neighbors(mover, record->velocity, &neighbors);
    record->fastest_approach = neighbors.fastest;
    return phyi_mover_foresee_blows(mover, world, record, walk, &neighbors);
}

static void write_record(const phyi_mover *mover, phyi_character_record *record) {
    record->ground = phyi_character_contact_of(&mover->ground);
    record->step_base =
        phyi_mover_is_grounded(mover) ? mover->step_base - phyi_mover_height(mover, mover->position) : 0;
    record->free_velocity = mover->velocity;
    record->landing_speed = mover->landing_speed;
    record->inertial_force = mover->inertial_force;
    record->shove_speed = mover->shove_speed;
    const bool skidding = mover->skidding && !phyi_is_zero(mover->velocity);
    record->flags = (mover->crushed ? PHYI_CHARACTER_CRUSHED : 0) | (skidding ? PHYI_CHARACTER_SKIDDING : 0);
    record->hit_count = mover->hit_count;
    for (uint32_t i = 0; i < PHY_MAX_CHARACTER_HITS; i++) {
        record->hits[i] = phyi_character_contact_of(&mover->hits[i]);
    }
}

static phyi_mover simulate(phy_world *world, phyi_character *character, phy_vec3 velocity, float dt) {
    phyi_character_record *record = &character->record;
    phyi_mover mover = phyi_mover_start(world, character, dt);
    mover.step_base = phyi_mover_height(&mover, mover.position) + record->step_base;

    record->turn = correct_for_ground(&mover, record->ground_pose);
    leave_overlaps(&mover);
    const phy_vec3 start = mover.position;
    const phy_vec3 delay = share_momentum(&mover, world, record, velocity);
    phyi_mover_measure_headroom(&mover);
    phyi_neighbors neighbors;
    travel(&mover, velocity, delay, &neighbors);
    if (!phyi_same_vector(start, mover.position)) {
        leave_overlaps(&mover);
    }
    mover.neighbors = NULL;
    mover.stance = mover.ground.point;
    record->ground_velocity = ground_velocity(&mover);
    record->turn += move_with_ground(&mover, &record->ground_pose);

    if (mover.ground.body.id != record->ground.body.id) {
        mover.inertial_force = phy_vec3_zero();
    }
    write_record(&mover, record);
    if (dt > 0) {
        const phy_vec3 intended = record->velocity;
        record->velocity = phy_vec3_scale(phy_vec3_sub(mover.position, start), 1 / dt);
        record->fastest_approach += phy_vec3_distance(record->velocity, intended);
    }
    character->pose.position = mover.position;
    if (record->turn != 0) {
        character->pose.rotation = phy_quat_normalize(
            phy_quat_multiply(mover.rotation, phy_quat_from_axis_angle(phy_vec3_make(0, 1, 0), record->turn)));
    }
    return mover;
}

static bool check_move(const phy_world *world, const phyi_character *character, phy_vec3 velocity, double dt) {
    return phyi_character_check_velocity(world, velocity) &&
           ((dt >= 0 && dt <= 1) || PHYI_REFUSE("dt is %g; it must be from 0 to 1 second", dt)) &&
           (phy_body_type_of(world, character->body) == PHY_KINEMATIC ||
            PHYI_REFUSE("its body is not kinematic; change it back with phy_body_set_type")) &&
           (phy_body_is_enabled(world, character->body) || PHYI_REFUSE("its body is disabled"));
}

phy_status phy_character_move(phy_world *world, phy_character handle, phy_vec3 velocity, double dt) {
    phyi_character character;
    phy_status status = phyi_character_open_to_edit(world, handle, &character);
    if (status != PHY_OK) {
        return status;
    }
    if (!check_move(world, &character, velocity, dt)) {
        return phyi_character_report(world, &character);
    }
    status = phyi_mover_prepare_queries(world, character.pose.position);
    if (status != PHY_OK) {
        return status;
    }

    const phy_pose before = character.pose;
    const phyi_mover mover = simulate(world, &character, velocity, dt < SHORTEST_MOVE ? 0 : (float)dt);
    if (!phyi_character_record_is_valid(&character.record)) {
        phyi_fail(PHY_ERROR_INVALID, "the move would take its speed or place past 1e12; look at its gravity_scale, the "
                                     "world's gravity and what it stands on");
        return phyi_character_report(world, &character);
    }
    if (!phyi_same_pose(before, character.pose)) { /* an unchanged target would keep the bodies that touch it awake */
        status = phy_node_set_world_pose(world, character.node, character.pose);
    }
    if (status == PHY_OK) {
        phyi_character_store(world, &character);
        phyi_mover_push(&mover, world,
                        phy_vec3_add(phy_vec3_add(velocity, mover.velocity), character.record.ground_velocity));
    }
    return status;
}
