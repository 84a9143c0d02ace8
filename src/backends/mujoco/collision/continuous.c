#include "backends/mujoco/collision/continuous.h"

#include "backends/mujoco/collision/broad_phase.h"
#include "backends/mujoco/collision/narrow_phase.h"
#include "backends/mujoco/collision/one_way.h"

/* Contacts push a body back the way it came unless it is in by more than about its inner radius. This share of that is
 * left to them. */
static const double safe_depth_share = 0.5;

typedef struct path {
    pmj_frame start;
    pmj_spatial velocity;
} path;

static path path_of(const pmj_world *world, const pmj_body *body) {
    if (body->order == PHY_NO_SLOT) {
        return (path){body->frame, body->velocity};
    }
    return (path){body->start, frame_velocity_between(body->start, body->frame, world->dt)};
}

typedef struct first_impact {
    double time; /* from 0 to 1 */
    path other;
} first_impact;

static void sweep_collider(pmj_world *world, uint32_t collider, path own, first_impact *first) {
    const phy_geometry_services *geometry = world->host->geometry;
    const vec origin = own.start.position;
    const double safe_depth =
        safe_depth_share * geometry->inner_radius(&phy_scene_collider_at(world->scene, collider)->shape);
    const phy_motion motion = pmj_collider_motion(world, collider, own.start, own.velocity, origin);
    const pmj_collider *bounds = &world->colliders.items[collider];
    const phy_aabb box =
        geometry->bounds(&phy_scene_collider_at(world->scene, collider)->shape, frame_rounded(bounds->frame, PMJ_ZERO));
    const double turn = lesser(phy_vec3_length(motion.rotation), 2) * bounds->turn_radius;
    const pmj_slots *candidates =
        pmj_find_candidates(world, collider, pmj_sweep_box(box, vec_from(motion.translation), turn));
    for (size_t i = 0; i < candidates->count; i++) {
        const uint32_t pair[2] = {collider, candidates->items[i]};
        const path other = path_of(world, &world->bodies.items[phy_scene_collider_at(world->scene, pair[1])->body]);
        const phy_motion other_motion = pmj_collider_motion(world, pair[1], other.start, other.velocity, origin);
        phy_impact impact;
        if (geometry->time_of_impact(&phy_scene_collider_at(world->scene, collider)->shape, &motion,
                                     &phy_scene_collider_at(world->scene, pair[1])->shape, &other_motion,
                                     (float)safe_depth, &impact) &&
            impact.time < first->time &&
            !(pmj_is_one_way(world->scene, pair) &&
              (impact.time == 0 ||
               pmj_one_way_passes(world, &world->results, pair, vec_from(impact.normal), PMJ_CONTACT_MARGIN)))) {
            *first = (first_impact){impact.time, other};
        }
    }
}

static void sweep_body(pmj_world *world, uint32_t body) {
    pmj_body *own = &world->bodies.items[body];
    const path made = path_of(world, own);
    first_impact first = {.time = 1};
    for (PMJ_EACH_COLLIDER(collider, world->scene, body)) {
        sweep_collider(world, collider, made, &first);
    }
    if (first.time == 1) {
        return;
    }

    /* It goes along with what it met for the rest of the step, as far as its locks allow. */
    const double time = first.time * world->dt;
    const uint32_t locks = phy_scene_body_at(world->scene, body)->locks;
    const pmj_frame met = frame_advance(made.start, made.velocity, time);
    const pmj_frame carrier =
        frame_multiply(frame_advance(first.other.start, first.other.velocity, world->dt),
                       frame_inverse(frame_advance(first.other.start, first.other.velocity, time)));
    own->frame.rotation = met.rotation;
    own->frame.position = vec_keep_locked(frame_apply(carrier, met.position), met.position, locks);
}

/* Putting one body of an assembly back would only tear it from the rest. */
void pmj_solve_continuous(pmj_world *world) {
    for (size_t i = 0; i < world->simulated.count; i++) {
        const uint32_t body = world->simulated.items[i];
        if (phy_scene_body_at(world->scene, body)->ccd && world->bodies.items[body].first_end == PHY_NO_SLOT) {
            sweep_body(world, body);
        }
    }
}
