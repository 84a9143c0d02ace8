#include "sweeps.h"

#include "bounds.h"
#include "contacts.h"
#include "passages.h"

/* Contacts push a body back the way it came unless it is in by more than about its inner radius. This share of that is
 * left to them. */
static const double safe_depth_share = 0.5;

typedef struct path {
    pmj_frame start;
    pmj_spatial velocity;
} path;

static path path_of(const pmj_instance *instance, const pmj_body *body) {
    if (body->order == PHY_NO_SLOT) {
        return (path){body->frame, body->velocity};
    }
    double turn[4], spin[3];
    quat_store(turn, quat_multiply(body->frame.rotation, quat_inverse(body->start.rotation)));
    mju_quat2Vel(spin, turn, instance->dt);
    return (path){body->start,
                  {vec_scale(vec_sub(body->frame.position, body->start.position), 1 / instance->dt), vec_load(spin)}};
}

typedef struct first_impact {
    double time; /* from 0 to 1 */
    path other;
} first_impact;

static void sweep_collider(pmj_instance *instance, uint32_t collider, path own, first_impact *first) {
    const phy_geometry_services *geometry = instance->host->geometry;
    const phy_scene_collider *records = instance->scene->colliders;
    const vec origin = own.start.position;
    const double safe_depth = safe_depth_share * geometry->inner_radius(&records[collider].shape);
    const phy_motion motion = pmj_collider_motion(instance, collider, own.start, own.velocity, origin);
    const pmj_collider *bounds = &instance->colliders.items[collider];
    const phy_aabb box = geometry->bounds(&records[collider].shape, frame_rounded(bounds->frame, PMJ_ZERO));
    const double turn = lesser(phy_vec3_length(motion.rotation), 2) * bounds->turn_radius;
    pmj_find_candidates(instance, collider, pmj_sweep_box(box, vec_from(motion.translation), turn), 0);
    for (size_t i = 0; i < instance->candidates.count; i++) {
        const uint32_t pair[2] = {collider, instance->candidates.items[i]};
        const path other = path_of(instance, &instance->bodies.items[records[pair[1]].body]);
        const phy_motion other_motion = pmj_collider_motion(instance, pair[1], other.start, other.velocity, origin);
        phy_impact impact;
        if (geometry->time_of_impact(&records[collider].shape, &motion, &records[pair[1]].shape, &other_motion,
                                     (float)safe_depth, &impact) &&
            impact.time < first->time &&
            !(pmj_is_one_way(instance->scene, pair) &&
              (impact.time == 0 || pmj_passes(instance, pair, vec_from(impact.normal), PMJ_CONTACT_MARGIN)))) {
            *first = (first_impact){impact.time, other};
        }
    }
}

void pmj_confirm_motion(pmj_instance *instance, uint32_t body) {
    pmj_body *own = &instance->bodies.items[body];
    const path made = path_of(instance, own);
    first_impact first = {.time = 1};
    for (PMJ_EACH_COLLIDER(collider, instance->scene, body)) {
        sweep_collider(instance, collider, made, &first);
    }
    if (first.time == 1) {
        return;
    }

    /* It goes along with what it met for the rest of the step, as far as its locks allow. */
    const double time = first.time * instance->dt;
    const uint32_t locks = instance->scene->bodies[body].locks;
    const pmj_frame met = frame_advance(made.start, made.velocity, time);
    const pmj_frame carrier =
        frame_multiply(frame_advance(first.other.start, first.other.velocity, instance->dt),
                       frame_inverse(frame_advance(first.other.start, first.other.velocity, time)));
    own->frame.rotation = met.rotation;
    own->frame.position = vec_keep_locked(frame_apply(carrier, met.position), met.position, locks);
}
