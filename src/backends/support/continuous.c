#include "backends/support/continuous.h"

#include "backends/support/broad_phase.h"
#include "backends/support/contact_control.h"
#include "backends/support/one_way.h"

/* A body without `ccd` is stopped only if it would plunge in by this share of its outer radius, so that the corners of
 * a thin one can dip as it tumbles. */
static const float plunge_share = 0.25f;

/* For one that bounces, this share of its inner radius turns a normal by under 2 degrees in a cut of 45. */
static const float bouncing_share = 0.05f;

/* A core leaves room for the overlap of a hard-pressed contact: the first share of the inner radius or, in a small
 * piece, up to the second share or this many metres. */
static const float least_room_share = 0.2f, most_room_share = 0.5f, usual_room = 0.005f;

/* A core that cannot slide, as in a slot that is too tight for its body, is tried again at this share of its size. */
static const float wedged_share = 0.25f;

/* A core that slides ends this share of its radius clear, so that rounding cannot work it in. */
static const float skin_share = 0.01f;

/* Three planes make a corner, and the last sweep shows that the way is clear. */
enum {
    MOST_SLIDES = 4
};

typedef struct hit {
    uint32_t obstacle; /* PHY_NO_SLOT for none */
    uint32_t collider; /* the one that was swept */
    phy_impact impact;
    phy_motion obstacle_motion, motion;
    float radius; /* of a core */
} hit;

/* Positions are measured from the swept body's first centre of mass, which keeps their precision far from the origin.
 */
typedef struct body_sweep {
    const phyi_surroundings *around;
    uint32_t body;
    phyi_path path;
    phyi_path_fn path_of; /* NULL in a sweep against static bodies */
    const void *context;
    bool only_one_way;
    float dt, begins; /* of a deflected body: the step, and the share of it that lies before `path`; else 0 */

    /* What is being swept: a collider, or a core of it. */
    uint32_t collider;
    phy_shape shape;
    phy_motion motion;
    float graze, swing;

    hit first;
} body_sweep;

static const hit no_hit = {.obstacle = PHY_NO_SLOT, .impact.time = INFINITY};

static phy_motion collider_motion(const body_sweep *sweep, uint32_t collider, const phyi_path *path) {
    const double *from = sweep->path.center;
    const phy_vec3 center = {(float)(path->center[0] - from[0]), (float)(path->center[1] - from[1]),
                             (float)(path->center[2] - from[2])};
    const phy_pose origin = {phy_vec3_sub(center, phy_quat_rotate(path->rotation, path->local_center)), path->rotation};
    return (phy_motion){phy_pose_multiply(origin, phy_scene_collider_at(sweep->around->scene, collider)->pose), center,
                        path->travel, path->turn};
}

/* What is left of a path after a share of the step, in which the body has travelled `before`. */
static phyi_path rest_of(phyi_path path, float share, phy_vec3 before) {
    path.center[0] += before.x;
    path.center[1] += before.y;
    path.center[2] += before.z;
    path.rotation = phy_quat_multiply(phy_quat_from_rotation_vector(phy_vec3_scale(path.turn, share)), path.rotation);
    path.travel = phy_vec3_sub(path.travel, before);
    path.turn = phy_vec3_scale(path.turn, 1 - share);
    return path;
}

static phyi_path obstacle_path(const body_sweep *sweep, uint32_t collider) {
    const uint32_t body = phy_scene_collider_at(sweep->around->scene, collider)->body;
    if (sweep->path_of) {
        const phyi_path whole = sweep->path_of(body, sweep->context);
        return rest_of(whole, sweep->begins, phy_vec3_scale(whole.travel, sweep->begins));
    }
    const phy_pose pose = phy_scene_body_at(sweep->around->scene, body)->state.pose;
    return (phyi_path){.center = {pose.position.x, pose.position.y, pose.position.z}, .rotation = pose.rotation};
}

/* Where a point is at one time, if a motion carries it from another. */
static phy_vec3 carry(const phy_motion *motion, phy_vec3 point, float from, float to) {
    const phy_vec3 arm = phy_vec3_sub(point, phy_vec3_add_scaled(motion->pivot, motion->translation, from));
    const phy_quat turn = phy_quat_from_rotation_vector(phy_vec3_scale(motion->rotation, to - from));
    return phy_vec3_add(phy_vec3_add_scaled(motion->pivot, motion->translation, to), phy_quat_rotate(turn, arm));
}

/* Returns whether there is an impact, and it comes before the first so far. */
static bool hits_sooner(const body_sweep *sweep, uint32_t obstacle, const phyi_path *path, hit *found) {
    *found = (hit){.obstacle = obstacle,
                   .collider = sweep->collider,
                   .obstacle_motion = collider_motion(sweep, obstacle, path),
                   .motion = sweep->motion,
                   .radius = sweep->shape.radius};
    const float first = sweep->first.impact.time;
    return sweep->around->geometry->time_of_impact(&phy_scene_collider_at(sweep->around->scene, obstacle)->shape,
                                                   &found->obstacle_motion, &sweep->shape, &sweep->motion, sweep->graze,
                                                   &found->impact) &&
           (found->impact.time < first || (found->impact.time == first && obstacle < sweep->first.obstacle));
}

/* Asks the game about the first hit, if the narrow phase has not. Only the first is asked about, since the order in
 * which the others were found depends on the broad phase's history. */
static bool is_turned_off(const body_sweep *sweep) {
    const phy_scene *scene = sweep->around->scene;
    const hit *first = &sweep->first;
    phy_contact_verdict verdict;
    if (first->obstacle == PHY_NO_SLOT || !phy_scene_is_controlled(scene, first->obstacle, first->collider) ||
        scene->control->recall(scene, first->obstacle, first->collider, &verdict)) {
        return false;
    }
    if (sweep->around->must_ask) {
        *sweep->around->must_ask = true;
        return false;
    }
    const double *center = sweep->path.center;
    const phy_impact *impact = &first->impact;
    const phy_vec3 closing = phy_vec3_sub(first->obstacle_motion.translation, first->motion.translation);
    const phy_contact_report nearest = {
        .collider_a = first->obstacle,
        .collider_b = first->collider,
        .point = phy_vec3_add(impact->point, phy_vec3_make((float)center[0], (float)center[1], (float)center[2])),
        .normal = impact->normal,
        .separation = fmaxf(impact->time * phy_vec3_dot(closing, impact->normal), 0),
        .triangle = impact->triangle};
    return phyi_verdict_disables(scene->control->decide(scene, &nearest));
}

static void find_obstacles(body_sweep *sweep, phy_tree_fn visit) {
    const phyi_surroundings *around = sweep->around;
    const double *center = sweep->path.center;
    phy_pose start = sweep->motion.start;
    start.position = phy_vec3_add(start.position, phy_vec3_make((float)center[0], (float)center[1], (float)center[2]));
    const phy_aabb box = phy_aabb_expand(around->geometry->bounds(&sweep->shape, start), sweep->swing);
    const hit earlier = sweep->first;
    do {
        sweep->first = earlier;
        around->find(around->index, phyi_swept_box(box, sweep->motion.translation), !sweep->path_of, visit, sweep);
    } while (is_turned_off(sweep));
}

/* The balls that stand for a collider's convex pieces. */
typedef struct cores {
    const phy_hull *hulls; /* NULL for a primitive */
    uint32_t count;
    float radius;
} cores;

static cores cores_of(const phy_geometry_services *geometry, const phy_shape *shape) {
    const float inner = geometry->inner_radius(shape);
    cores made = {NULL, 1, inner - fmaxf(least_room_share * inner, fminf(most_room_share * inner, usual_room))};
    made.hulls = shape->type == PHY_MESH ? geometry->mesh_hulls(shape->mesh, &made.count) : NULL;
    return made;
}

/* `pose` is the collider's. */
static phy_pose core_pose(const cores *all, uint32_t index, phy_pose pose) {
    return phy_pose_make(all->hulls ? phy_pose_transform(pose, all->hulls[index].center) : pose.position,
                         phy_quat_identity());
}

/* Motion clamping. */

/* Stops the collider in hand only if the centre of one of its pieces would enter the obstacle. */
static void sweep_centers_against(body_sweep *sweep, uint32_t obstacle, const phyi_path *path) {
    const cores all = cores_of(sweep->around->geometry, &sweep->shape);
    body_sweep core = *sweep;
    core.shape = (phy_shape){.type = PHY_SPHERE, .radius = all.radius};
    core.graze = all.radius;
    for (uint32_t i = 0; i < all.count; i++) {
        core.motion.start = core_pose(&all, i, sweep->motion.start);
        hit found;
        if (hits_sooner(&core, obstacle, path, &found)) {
            sweep->first = core.first = found;
        }
    }
}

static bool sweep_collider_against(uint32_t slot, void *context) {
    body_sweep *sweep = context;
    const phyi_surroundings *around = sweep->around;
    const phy_scene_collider *a = phy_scene_collider_at(around->scene, slot),
                             *b = phy_scene_collider_at(around->scene, sweep->collider);
    const bool is_one_way = phyi_is_one_way(a, b);
    if ((sweep->only_one_way && !is_one_way) || !phyi_still_collides(around->scene, sweep->collider, slot)) {
        return true;
    }
    const phyi_path path = obstacle_path(sweep, slot);
    if (sweep->path_of) {
        const phyi_extent extent = around->extent_of(around->index, slot);
        const float closing = phy_vec3_distance(sweep->path.travel, path.travel);
        if (closing + sweep->swing + phyi_extent_swing(&extent, path.turn) < sweep->graze) {
            return true;
        }
    }
    hit found;
    if (!hits_sooner(sweep, slot, &path, &found)) {
        return true;
    }
    /* A pair that starts in touch has a contact. To stop it here would hold a thin body still for as long as it tumbles
     * against the other. The level has its own sweep of the cores, and only its contact knows how a one-way pair met.
     */
    if (found.impact.time == 0) {
        if (sweep->path_of && !is_one_way) {
            sweep_centers_against(sweep, slot, &path);
        }
        return true;
    }
    phyi_one_way rule = phyi_one_way_begin(a, found.obstacle_motion.start.rotation, b, sweep->motion.start.rotation,
                                           PHYI_ONE_WAY_APART);
    if (!is_one_way || phyi_one_way_blocks(&rule, found.impact.normal, 0)) {
        sweep->first = found;
    }
    return true;
}

static float plunge_of(const phy_scene_body *body, const phyi_extent *extent) {
    return fmaxf(PHYI_HARMLESS_MOTION * extent->inner_radius, body->ccd ? 0 : plunge_share * extent->outer_radius);
}

static float fall_in(const phy_scene *scene, float dt) {
    return phy_vec3_length(scene->gravity) * dt * dt;
}

static float bouncing_stray(const phy_scene *scene, float inner_radius, float dt) {
    return fmaxf(fall_in(scene, dt), bouncing_share * inner_radius);
}

/* How far a collider may leave its expected path, and so how deep it may end in a body that it had no contact with. */
static float tolerated_stray(const phy_scene *scene, uint32_t collider, const phyi_extent *extent, float dt) {
    const phy_scene_collider *record = phy_scene_collider_at(scene, collider);
    return record->material.restitution > 0
               ? bouncing_stray(scene, extent->inner_radius, dt)
               : fmaxf(fall_in(scene, dt), plunge_of(phy_scene_body_at(scene, record->body), extent));
}

static bool clamp_at_first_impact(body_sweep *sweep) {
    const phyi_surroundings *around = sweep->around;
    const phy_scene_body *body = phy_scene_body_at(around->scene, sweep->body);
    sweep->first = no_hit;
    PHYI_EACH_ACTIVE_COLLIDER (collider, around->scene, sweep->body) {
        const phyi_extent extent = around->extent_of(around->index, collider);
        sweep->graze =
            sweep->dt > 0 ? tolerated_stray(around->scene, collider, &extent, sweep->dt) : plunge_of(body, &extent);
        sweep->swing = phyi_extent_swing(&extent, sweep->path.turn);
        if (sweep->path_of || phy_vec3_length(sweep->path.travel) + sweep->swing > sweep->graze) {
            sweep->collider = collider;
            sweep->shape = phy_scene_collider_at(around->scene, collider)->shape;
            sweep->motion = collider_motion(sweep, collider, &sweep->path);
            find_obstacles(sweep, sweep_collider_against);
        }
    }
    if (sweep->first.obstacle == PHY_NO_SLOT) {
        return false;
    }
    /* It rides with what stopped it, which would otherwise pass over it in the rest of the step. */
    const float time = sweep->first.impact.time;
    const phy_vec3 end = carry(&sweep->first.obstacle_motion, phy_vec3_scale(sweep->path.travel, time), time, 1);
    sweep->path.travel = phy_vec3_multiply(end, phyi_free_axes(body->locks));
    sweep->path.turn = phy_vec3_scale(sweep->path.turn, time);
    return true;
}

bool phyi_clamp_motion(const phyi_surroundings *around, uint32_t body, phyi_path_fn path_of, const void *context,
                       phyi_path *path) {
    body_sweep sweep = {.around = around, .body = body, .path = *path, .path_of = path_of, .context = context};
    const bool clamped = clamp_at_first_impact(&sweep);
    *path = sweep.path;
    return clamped;
}

/* Deflected bodies. */

static bool is_loose_ball(const phy_scene *scene, const phyi_joint_graph *joints, const phy_scene_collider *collider) {
    return collider->shape.type == PHY_SPHERE && collider->material.restitution > 0 &&
           phy_scene_body_at(scene, collider->body)->type == PHY_DYNAMIC && !phyi_has_joints(joints, collider->body);
}

float phyi_contact_margin(const phy_scene *scene, const phyi_joint_graph *joints, uint32_t a, uint32_t b, float dt,
                          float usual) {
    const phy_scene_collider *first = phy_scene_collider_at(scene, a), *second = phy_scene_collider_at(scene, b);
    return is_loose_ball(scene, joints, first) && is_loose_ball(scene, joints, second)
               ? fminf(usual, bouncing_stray(scene, fmaxf(first->shape.radius, second->shape.radius), dt))
               : usual;
}

/* The share of `whole` that comes nearest to a vector. */
static float share_along(phy_vec3 vector, phy_vec3 whole) {
    const float squared = phy_vec3_dot(whole, whole);
    return squared > 0 ? fminf(fmaxf(phy_vec3_dot(vector, whole) / squared, 0), 1) : 0;
}

static phy_vec3 expected_travel(const phy_scene *scene, uint32_t body, float dt) {
    return phy_vec3_scale(phy_scene_body_at(scene, body)->state.linear_velocity, dt);
}

bool phyi_is_deflected(const phyi_surroundings *around, uint32_t body, phy_vec3 travel, float dt) {
    const phy_vec3 expected = expected_travel(around->scene, body, dt);
    const float stray = phy_vec3_distance(travel, phy_vec3_scale(expected, share_along(travel, expected)));
    if (!(stray > fall_in(around->scene, dt) && isfinite(stray))) {
        return false;
    }
    PHYI_EACH_ACTIVE_COLLIDER (collider, around->scene, body) {
        const phyi_extent extent = around->extent_of(around->index, collider);
        if (stray > tolerated_stray(around->scene, collider, &extent, dt)) {
            return true;
        }
    }
    return false;
}

/* A blow at the share t of the step gives travel = t * expected + (1 - t) * after. */
bool phyi_clamp_deflected(const phyi_surroundings *around, uint32_t body, phy_vec3 velocity, float dt,
                          phyi_path_fn path_of, const void *context, phyi_path *path) {
    const phy_vec3 expected = expected_travel(around->scene, body, dt), after = phy_vec3_scale(velocity, dt);
    const float share = share_along(phy_vec3_sub(path->travel, after), phy_vec3_sub(expected, after));
    const phy_vec3 before = phy_vec3_scale(expected, share);
    body_sweep sweep = {.around = around,
                        .body = body,
                        .path = rest_of(*path, share, before),
                        .path_of = path_of,
                        .context = context,
                        .dt = dt,
                        .begins = share};
    if (!clamp_at_first_impact(&sweep)) {
        return false;
    }
    path->travel = phy_vec3_add(before, sweep.path.travel);
    path->turn = phy_vec3_add_scaled(sweep.path.turn, path->turn, share);
    return true;
}

/* The joint is the one whose anchor moves least, if that is less than the centre of mass does. */
phy_vec3 phyi_orbit_velocity(const phyi_joint_graph *joints, const phy_scene *scene, uint32_t body) {
    const phy_scene_body *record = phy_scene_body_at(scene, body);
    const phy_body_state *state = &record->state;
    phy_vec3 best = phy_vec3_zero();
    PHYI_EACH_JOINT_END (end, joints, body) {
        const phy_scene_joint *joint = phy_scene_joint_at(scene, end / PHYI_JOINT_ENDS);
        phy_vec3 anchor;
        if (record->type != PHY_DYNAMIC || !phyi_joint_anchor(joint, body, &anchor)) {
            continue;
        }
        const phy_vec3 arm = phy_quat_rotate(state->pose.rotation, phy_vec3_sub(record->mass.center, anchor));
        const phy_vec3 orbit = phy_vec3_cross(state->angular_velocity, arm);
        if (phy_vec3_distance(state->linear_velocity, orbit) < phy_vec3_distance(state->linear_velocity, best)) {
            best = orbit;
        }
    }
    return best;
}

static float spin_energy(const phy_scene_body *body, phy_quat rotation, phy_vec3 spin) {
    const phy_vec3 principal = phy_quat_unrotate(phy_quat_multiply(rotation, body->mass.inertia_rotation), spin);
    return phy_vec3_dot(principal, phy_vec3_multiply(body->mass.inertia, principal)) / 2;
}

phy_vec3 phyi_carry_spin(const phy_scene_body *body, phy_quat solved, phy_quat stopped, phy_vec3 spin) {
    const float rounding = 1e-4f, energy = spin_energy(body, solved, spin);
    if (!(fabsf(spin_energy(body, stopped, spin) - energy) > rounding * energy)) {
        return spin;
    }
    return phy_vec3_multiply(phy_quat_rotate(stopped, phy_quat_unrotate(solved, spin)),
                             phyi_free_axes(body->locks >> 3));
}

/* Cores. */

/* A centre that is in a solid already, as when a body was made there, is free to take the way out that its contacts
 * find. */
static bool starts_inside(const body_sweep *sweep, const hit *found) {
    const phy_shape *shape = &phy_scene_collider_at(sweep->around->scene, found->obstacle)->shape;
    const phy_vec3 normal = found->impact.normal;
    if (shape->type == PHY_MESH && sweep->around->geometry->mesh_type(shape->mesh) == PHY_MESH_HEIGHTFIELD) {
        return phy_quat_unrotate(found->obstacle_motion.start.rotation, normal).y < 0;
    }
    /* The impact's point is midway between the surfaces. */
    return found->impact.time == 0 &&
           phy_vec3_dot(phy_vec3_sub(found->motion.start.position, found->impact.point), normal) < found->radius / 2;
}

static bool sweep_core_against(uint32_t slot, void *context) {
    body_sweep *sweep = context;
    const phy_scene *scene = sweep->around->scene;
    if (phyi_still_collides(scene, sweep->collider, slot) &&
        !phyi_is_one_way(phy_scene_collider_at(scene, slot), phy_scene_collider_at(scene, sweep->collider))) {
        const phyi_path path = obstacle_path(sweep, slot);
        hit found;
        if (hits_sooner(sweep, slot, &path, &found) && !starts_inside(sweep, &found)) {
            sweep->first = found;
        }
    }
    return true;
}

/* Finds the first impact of any core in a motion of the body's frame. */
static void sweep_cores(body_sweep *sweep, const phy_motion *motion, float scale) {
    const phyi_surroundings *around = sweep->around;
    const float angle = fminf(phy_vec3_length(motion->rotation), 2);
    sweep->first = no_hit;
    sweep->graze = 0;
    PHYI_EACH_ACTIVE_COLLIDER (slot, around->scene, sweep->body) {
        const phy_scene_collider *collider = phy_scene_collider_at(around->scene, slot);
        const cores all = cores_of(around->geometry, &collider->shape);
        const phy_pose pose = phy_pose_multiply(motion->start, collider->pose);
        sweep->collider = slot;
        sweep->shape = (phy_shape){.type = PHY_SPHERE, .radius = scale * all.radius};
        for (uint32_t i = 0; i < all.count; i++) {
            sweep->motion = *motion;
            sweep->motion.start = core_pose(&all, i, pose);
            sweep->swing = angle * phy_vec3_distance(sweep->motion.start.position, motion->pivot);
            if (sweep->swing < skin_share * sweep->shape.radius / 4) { /* it is at the centre of mass */
                sweep->motion.rotation = phy_vec3_zero();
            }
            find_obstacles(sweep, sweep_core_against);
        }
    }
}

/* What is left of a path after its cores have been swept. */
typedef struct slide {
    phy_vec3 travel, turn, velocity;
    bool changed, finished;
} slide;

/* Takes from a vector, along the axes that are free, so much that it has `wanted` along a normal. */
static phy_vec3 deflect(phy_vec3 vector, float present, float wanted, phy_vec3 normal, phy_vec3 free_axes) {
    const float least_freedom = 0.01f; /* the square of a cosine */
    const phy_vec3 way = phy_vec3_multiply(normal, free_axes);
    const float freedom = phy_vec3_dot(way, normal);
    return present < wanted && freedom > least_freedom ? phy_vec3_add_scaled(vector, way, (wanted - present) / freedom)
                                                       : vector;
}

static slide slide_cores(body_sweep *sweep, phy_vec3 velocity, float scale) {
    const phyi_path *path = &sweep->path;
    const phy_vec3 free_axes = phyi_free_axes(phy_scene_body_at(sweep->around->scene, sweep->body)->locks);
    slide made = {.velocity = velocity};
    phy_motion rest = {.translation = path->travel, .rotation = path->turn};
    for (int i = 0; i < MOST_SLIDES; i++) {
        const phy_quat rotation = phy_quat_multiply(phy_quat_from_rotation_vector(made.turn), path->rotation);
        rest.start = phy_pose_make(phy_vec3_sub(made.travel, phy_quat_rotate(rotation, path->local_center)), rotation);
        rest.pivot = made.travel;
        sweep_cores(sweep, &rest, scale);
        if (sweep->first.obstacle == PHY_NO_SLOT) {
            return (slide){phy_vec3_add(made.travel, rest.translation), path->turn, made.velocity, i > 0, true};
        }
        const hit *first = &sweep->first;
        const float time = first->impact.time, skin = skin_share * first->radius;
        const phy_vec3 normal = first->impact.normal, start = first->motion.start.position;
        const phy_vec3 touch = carry(&first->motion, start, 0, time), end = carry(&first->motion, start, 0, 1);
        if (i == 0 && phy_vec3_dot(phy_vec3_sub(start, touch), normal) < 2 * skin) { /* its contact has not held it */
            made.velocity = deflect(velocity, phy_vec3_dot(velocity, normal), 0, normal, free_axes);
        }
        made.travel = phy_vec3_add_scaled(made.travel, rest.translation, time);
        made.turn = phy_vec3_add_scaled(made.turn, rest.rotation, time);
        made.changed = true;
        rest.translation = deflect(phy_vec3_scale(rest.translation, 1 - time),
                                   phy_vec3_dot(phy_vec3_sub(end, touch), normal), skin, normal, free_axes);
        rest.rotation = phy_vec3_scale(rest.rotation, 1 - time);
    }
    return made;
}

bool phyi_guard_level(const phyi_surroundings *around, uint32_t body, bool is_jointed, phyi_path *path,
                      phy_vec3 *velocity) {
    if (!isfinite(phy_vec3_dot(path->travel, path->travel) + phy_vec3_dot(path->turn, path->turn))) {
        return false; /* the backend reports that it has diverged */
    }
    body_sweep sweep = {.around = around, .body = body, .path = *path, .only_one_way = is_jointed};
    const bool clamped = clamp_at_first_impact(&sweep);
    slide made = slide_cores(&sweep, *velocity, 1);
    if (!made.finished) {
        made = slide_cores(&sweep, *velocity, wedged_share);
    }
    path->travel = made.travel;
    path->turn = made.turn;
    *velocity = made.velocity;
    return clamped || made.changed;
}
