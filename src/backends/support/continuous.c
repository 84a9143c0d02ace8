#include "backends/support/continuous.h"

#include "backends/support/one_way.h"

/* A collider may press this share of its inner radius into another, and still be pushed back out the way it came. */
static const float harmless_share = 0.5f;

typedef struct body_sweep {
    const phyi_broad_phase *broad_phase;
    const phy_scene *scene;
    phyi_path_fn path_of;
    const void *context;
    phyi_path path;

    uint32_t collider; /* the one that is being swept, and its motion */
    phy_motion motion;

    float time; /* of the first impact so far, and what that is with */
    uint32_t obstacle;
    phy_motion obstacle_motion;
} body_sweep;

/* Measured from the swept body's centre of mass, which keeps its precision far from the origin. */
static phy_motion collider_motion(const body_sweep *sweep, uint32_t collider, const phyi_path *path) {
    const double *from = sweep->path.center;
    const phy_vec3 center = {(float)(path->center[0] - from[0]), (float)(path->center[1] - from[1]),
                             (float)(path->center[2] - from[2])};
    const phy_pose origin = {phy_vec3_sub(center, phy_quat_rotate(path->rotation, path->local_center)), path->rotation};
    return (phy_motion){phy_pose_multiply(origin, phy_scene_collider_at(sweep->scene, collider)->pose), center,
                        path->travel, path->turn};
}

/* A pair that starts in overlap is left to its contact, which knows how it came there. */
static bool passes_one_way(const phy_scene_collider *a, const phy_motion *motion_a, const phy_scene_collider *b,
                           const phy_motion *motion_b, const phy_impact *impact) {
    phyi_one_way rule =
        phyi_one_way_begin(a, motion_a->start.rotation, b, motion_b->start.rotation, PHYI_ONE_WAY_APART);
    return phyi_is_one_way(a, b) && (impact->time == 0 || !phyi_one_way_blocks(&rule, impact->normal, 0));
}

static bool sweep_against(uint32_t slot, void *context) {
    body_sweep *sweep = context;
    if (!phy_scene_collides(sweep->scene, sweep->collider, slot)) {
        return true;
    }
    const phyi_proxy *own = &sweep->broad_phase->proxies.items[sweep->collider],
                     *other = &sweep->broad_phase->proxies.items[slot];
    const phyi_path path = sweep->path_of(other->body, sweep->context);
    const float graze = harmless_share * own->extent.inner_radius;
    const float most_closing = phy_vec3_distance(sweep->path.travel, path.travel) +
                               phyi_extent_swing(&own->extent, sweep->path.turn) +
                               phyi_extent_swing(&other->extent, path.turn);
    if (most_closing < graze) {
        return true;
    }
    const phy_scene_collider *a = phy_scene_collider_at(sweep->scene, slot),
                             *b = phy_scene_collider_at(sweep->scene, sweep->collider);
    const phy_motion motion = collider_motion(sweep, slot, &path);
    phy_impact impact;
    if (sweep->broad_phase->host->geometry->time_of_impact(&a->shape, &motion, &b->shape, &sweep->motion, graze,
                                                           &impact) &&
        !passes_one_way(a, &motion, b, &sweep->motion, &impact) &&
        (impact.time < sweep->time || (impact.time == sweep->time && slot < sweep->obstacle))) {
        sweep->time = impact.time;
        sweep->obstacle = slot;
        sweep->obstacle_motion = motion;
    }
    return true;
}

static void sweep_collider(body_sweep *sweep, uint32_t collider) {
    const phyi_broad_phase *broad_phase = sweep->broad_phase;
    const double *center = sweep->path.center;
    sweep->collider = collider;
    sweep->motion = collider_motion(sweep, collider, &sweep->path);
    phy_pose start = sweep->motion.start;
    start.position = phy_vec3_add(start.position, phy_vec3_make((float)center[0], (float)center[1], (float)center[2]));
    const phy_aabb box =
        broad_phase->host->geometry->bounds(&phy_scene_collider_at(sweep->scene, collider)->shape, start);
    const float swing = phyi_extent_swing(&broad_phase->proxies.items[collider].extent, sweep->path.turn);
    phyi_broad_phase_query(broad_phase, phyi_swept_box(phy_aabb_expand(box, swing), sweep->path.travel), true,
                           sweep_against, sweep);
}

/* Where a point ends that a motion carries from some time on. */
static phy_vec3 carry(const phy_motion *motion, float time, phy_vec3 point) {
    const phy_vec3 arm = phy_vec3_sub(point, phy_vec3_add_scaled(motion->pivot, motion->translation, time));
    const phy_quat turn = phy_quat_from_rotation_vector(phy_vec3_scale(motion->rotation, 1 - time));
    return phy_vec3_add(phy_vec3_add(motion->pivot, motion->translation), phy_quat_rotate(turn, arm));
}

bool phyi_clamp_motion(const phyi_broad_phase *broad_phase, const phy_scene *scene, uint32_t body, phyi_path_fn path_of,
                       const void *context, phyi_path *clamped) {
    body_sweep sweep = {.broad_phase = broad_phase,
                        .scene = scene,
                        .path_of = path_of,
                        .context = context,
                        .path = path_of(body, context),
                        .time = INFINITY,
                        .obstacle = PHY_NO_SLOT};
    PHYI_EACH_ACTIVE_COLLIDER (collider, scene, body) {
        sweep_collider(&sweep, collider);
    }
    if (sweep.obstacle == PHY_NO_SLOT) {
        return false;
    }
    /* It rides with what stopped it, which would otherwise pass over it in the rest of the step. */
    const phy_vec3 end = carry(&sweep.obstacle_motion, sweep.time, phy_vec3_scale(sweep.path.travel, sweep.time));
    *clamped = sweep.path;
    clamped->travel = phy_vec3_multiply(end, phyi_free_axes(phy_scene_body_at(scene, body)->locks));
    clamped->turn = phy_vec3_scale(sweep.path.turn, sweep.time);
    return true;
}
