/* A point that is still apart tells the solver how far the pair may close, so bodies land without sinking in. Its plane
 * is only right nearby, though: a body that would cross it might pass the other by. Such a pair is swept, and gets the
 * points of its real impact or none. */
#include "backends/mujoco/collision/narrow_phase.h"

#include "backends/mujoco/collision/colliders.h"
#include "backends/mujoco/collision/one_way.h"
#include "backends/mujoco/collision/shapes.h"
#include "backends/support/continuous.h"
#include "backends/support/planar.h"
#include "backends/support/seams.h"

/* The widest gaps that the narrow phase is asked about, in metres. Pairs that close faster are swept. */
static const double widest_margin = 0.5, widest_concave_margin = 0.1;

/* How deep a pair may press in a step without that being an impact, in metres. A step of gravity is 2.7 mm. */
static const double graze = 0.004;

/* A pair that is at least this far apart, in metres, and moves sideways by this share of the thinner one before it
 * touches, may meet elsewhere or not at all. */
static const double least_gap = 1e-4, most_turn_of_normal = 0.03;

/* A sweep reports what presses in by more than this share of the thinner one, or a graze if that is less. */
static const double swept_graze_share = 0.005;

/* MuJoCo finds no points between boxes that are apart across a corner. Past this travel, in metres, they are swept. */
static const double blind_travel = 0.03;

/* When one end of a body lands, the other can slam down this many times as fast as the body was moving. */
static const double impact_margin_factor = 3;

typedef struct pair {
    const pmj_world *world;
    pmj_geoms *geoms;
    pmj_narrow_results *results;
    uint32_t colliders[2];
    const phy_scene_collider *records[2];
    const pmj_body *bodies[2];
    const phy_shape *shapes[2];
    vec origin;             /* the smaller collider's */
    double time;            /* at which the bodies are taken */
    pmj_spatial motions[2]; /* the velocities that took them there */
    vec centers[2];
    pmj_frame frames[2];   /* the colliders' */
    bool was_missed;       /* the step has been tried without these contacts */
    phyi_one_way *one_way; /* NULL unless a collider is one-way */
} pair;

/* A collider's motion over a step that its body starts at `frame`, measured from `origin`. */
static phy_motion collider_motion(const pmj_world *world, uint32_t collider, pmj_frame frame, pmj_spatial velocity,
                                  vec origin) {
    const pmj_frame start = pmj_collider_frame(world, collider, frame);
    return (phy_motion){frame_rounded(start, origin), vec_rounded(vec_sub(frame.position, origin)),
                        vec_rounded(vec_scale(velocity.linear, world->dt)),
                        vec_rounded(vec_scale(velocity.angular, world->dt))};
}

/* The expected speed of one side's surface towards the other. */
static double advance_of(const pair *self, int side, const pmj_shape_contact *contact) {
    const vec velocity = velocity_at(self->bodies[side]->predicted, vec_sub(contact->position, self->centers[side]));
    return (side ? -1 : 1) * vec_dot(velocity, contact->normal);
}

static double closing_speed(const pair *self, const pmj_spatial velocities[2], const pmj_shape_contact *contact) {
    const vec a = velocity_at(velocities[0], vec_sub(contact->position, self->centers[0]));
    const vec b = velocity_at(velocities[1], vec_sub(contact->position, self->centers[1]));
    return vec_dot(vec_sub(a, b), contact->normal);
}

/* Whether a point may touch in this step, even if one of the two is stopped dead by something else. */
static bool is_in_reach(const pair *self, const pmj_shape_manifold *manifold) {
    const pmj_world *world = self->world;
    const double margin = phyi_contact_margin(world->scene, &world->joint_graph, self->colliders[0], self->colliders[1],
                                              (float)world->dt, (float)PMJ_CONTACT_MARGIN);
    for (int i = 0; i < manifold->point_count; i++) {
        const pmj_shape_contact *contact = &manifold->points[i];
        if (contact->gap < margin ||
            contact->gap < margin + self->world->dt * (greater(advance_of(self, 0, contact), 0) +
                                                       greater(advance_of(self, 1, contact), 0))) {
            return true;
        }
    }
    return false;
}

static const pmj_shape_contact *nearest_point(const pmj_shape_manifold *manifold) {
    const pmj_shape_contact *nearest = manifold->points;
    for (int i = 1; i < manifold->point_count; i++) {
        nearest = manifold->points[i].gap < nearest->gap ? &manifold->points[i] : nearest;
    }
    return nearest;
}

static int collide(const pair *self, vec near, double margin, pmj_shape_manifold *manifolds) {
    const phy_geometry_services *geometry = self->world->host->geometry;
    const int count = pmj_collide(geometry, self->geoms, self->shapes, self->frames, near, margin, manifolds);
    for (int i = 0; i < count; i++) {
        const pmj_shape_contact *nearest = nearest_point(&manifolds[i]);
        if (phyi_overlaps_across_plane(self->world->scene, self->records[0]->body, self->records[1]->body,
                                       vec_rounded(nearest->normal), (float)nearest->gap)) {
            return pmj_collide_in_plane(geometry, self->shapes, self->frames, near, margin, manifolds);
        }
    }
    return count;
}

static uint32_t smaller_of(const pmj_world *world, uint32_t a, uint32_t b) {
    return pmj_proxy(world, a)->extent.outer_radius < pmj_proxy(world, b)->extent.outer_radius ? a : b;
}

static double inner_radius_of(const pair *self) {
    return lesser(pmj_proxy(self->world, self->colliders[0])->extent.inner_radius,
                  pmj_proxy(self->world, self->colliders[1])->extent.inner_radius);
}

/* Whether the pair is apart here and is expected to cross the plane, either by far or when the normal will have
 * turned: because it has moved aside, or because the larger collider has swung. */
static bool needs_sweep(const pair *self, const pmj_shape_manifold *manifold) {
    if (nearest_point(manifold)->gap < least_gap || self->shapes[0]->type == PHY_PLANE ||
        self->shapes[1]->type == PHY_PLANE) {
        return false;
    }
    const double dt = self->world->dt;
    const int side = smaller_of(self->world, self->colliders[0], self->colliders[1]) == self->colliders[0];
    const pmj_body *larger = self->bodies[side];
    const bool swings = pmj_proxy(self->world, self->colliders[side])->extent.swing_radius > 0;
    for (int i = 0; i < manifold->point_count; i++) {
        const pmj_shape_contact *contact = &manifold->points[i];
        const double crossing = dt * (advance_of(self, 0, contact) + advance_of(self, 1, contact)) - contact->gap;
        const vec velocity = vec_sub(self->bodies[0]->predicted.linear, self->bodies[1]->predicted.linear);
        const double aside = dt * vec_length(vec_reject(velocity, contact->normal));
        const double swing = dt * vec_length(vec_cross(larger->predicted.angular, contact->normal));
        if (crossing > 2 * graze ||
            (crossing > -PHY_TOUCH_DISTANCE && aside > most_turn_of_normal * inner_radius_of(self)) ||
            (swings && swing > most_turn_of_normal && crossing > -swing * contact->gap - PHY_TOUCH_DISTANCE)) {
            return true;
        }
    }
    return false;
}

static vec belt_of(const pair *self, int side, const phy_material *material) {
    const vec along = vec_from(material->surface_velocity);
    return vec_dot(along, along) > 0
               ? quat_rotate(self->world->collider_frames.items[self->colliders[side]].rotation, along)
               : along;
}

/* The velocity that a kinematic body or a moving surface gives to one side of a point. Along the surface it is that of
 * the chord of the point's arc, so that a rider does not spiral off a turntable. */
static pmj_spatial kinematic_velocity_of(const pair *self, int side, vec along, const pmj_contact_point *point) {
    const pmj_body *body = self->bodies[side];
    if (!body->kinematic_moves) {
        return (pmj_spatial){vec_reject(along, point->normal), PMJ_ZERO};
    }
    const vec offset = point->offsets[side], spin = body->velocity.angular;
    along = vec_along(along, vec_cross(spin, vec_cross(spin, offset)), self->world->dt / 2);
    return (pmj_spatial){vec_add(velocity_at(body->velocity, offset), vec_reject(along, point->normal)), spin};
}

static bool is_ghost(const pair *self, const pmj_shape_manifold *manifold) {
    const phyi_surroundings around = phyi_broad_phase_surroundings(&self->world->broad_phase, self->world->scene);
    const uint32_t tiled = phyi_tile_of_pair(&around, self->colliders[0], self->colliders[1]);
    if (tiled == PHY_NO_SLOT) {
        return false;
    }
    const int side = tiled == self->colliders[1];
    const vec origin = manifold->points[0].position,
              outward = vec_scale(nearest_point(manifold)->normal, side ? -1 : 1);
    const phyi_tile tile = {tiled, self->colliders[!side], frame_rounded(self->frames[side], origin)};
    phy_vec3 points[PMJ_MANIFOLD_POINTS];
    for (int i = 0; i < manifold->point_count; i++) {
        const pmj_shape_contact *contact = &manifold->points[i];
        points[i] = vec_rounded(vec_along(vec_sub(contact->position, origin), outward, -contact->gap / 2));
    }
    return phyi_is_seam(&around, &tile, vec_rounded(outward), points, (uint32_t)manifold->point_count);
}

static void add_manifold(const pair *self, const pmj_shape_manifold *manifold) {
    if (is_ghost(self, manifold)) {
        return;
    }
    const pmj_world *world = self->world;
    pmj_narrow_results *results = self->results;
    const phy_material *materials[2];
    for (int side = 0; side < 2; side++) {
        const bool by_triangle = manifold->material && pmj_shape_is_concave(world->host->geometry, self->shapes[side]);
        materials[side] = by_triangle ? manifold->material : &self->records[side]->material;
    }
    pmj_contact_point point = {
        .friction = phy_pair_friction(materials[0], materials[1]),
        .was_missed = self->was_missed,
        .restitution = phy_pair_restitution(materials[0], materials[1]),
        .rolling = phy_pair_rolling_resistance(materials[0], self->shapes[0], materials[1], self->shapes[1])};
    const vec belts[2] = {belt_of(self, 0, materials[0]), belt_of(self, 1, materials[1])};
    pmj_manifold *added = PMJ_APPEND(world->allocator, results->manifolds);
    *added = (pmj_manifold){.colliders = {self->colliders[0], self->colliders[1]},
                            .bodies = {self->records[0]->body, self->records[1]->body},
                            .first_point = (uint32_t)results->points.count,
                            .point_count = (uint32_t)manifold->point_count,
                            .triangle = manifold->triangle,
                            .gap = INFINITY,
                            .surface_velocity = vec_sub(belts[1], belts[0])};
    for (int i = 0; i < manifold->point_count; i++) {
        const pmj_shape_contact *contact = &manifold->points[i];
        point.normal = contact->normal;
        point.offsets[0] = vec_sub(vec_along(contact->position, contact->normal, -contact->gap / 2), self->centers[0]);
        point.offsets[1] = vec_sub(vec_along(contact->position, contact->normal, contact->gap / 2), self->centers[1]);
        point.kinematic_velocity = spatial_along(kinematic_velocity_of(self, 1, belts[1], &point),
                                                 kinematic_velocity_of(self, 0, belts[0], &point), -1);
        point.approach_speed = vec_dot(point.normal, vec_sub(velocity_at(self->bodies[0]->velocity, point.offsets[0]),
                                                             velocity_at(self->bodies[1]->velocity, point.offsets[1])));
        point.gap = contact->gap;
        if (self->time > 0) {
            point.gap += self->time * greater(closing_speed(self, self->motions, contact), 0);
        }
        added->gap = lesser(added->gap, point.gap);
        *PMJ_APPEND(world->allocator, results->points) = point;
    }
}

static bool passes(const pair *self, const pmj_shape_manifold *manifold) {
    const pmj_shape_contact *nearest = nearest_point(manifold);
    return self->one_way && !phyi_one_way_blocks(self->one_way, vec_rounded(nearest->normal),
                                                 (float)(nearest->gap + (self->time > 0 ? graze : 0)));
}

/* Takes the pair on to a time at the given velocities. */
static void move_pair(pair *self, double time, const pmj_spatial velocities[2]) {
    self->time = time;
    for (int side = 0; side < 2; side++) {
        const pmj_body *body = self->bodies[side];
        const pmj_frame frame = frame_advance(body->frame, velocities[side], time);
        self->motions[side] = velocities[side];
        self->centers[side] = frame.position;
        self->frames[side] = pmj_collider_frame(self->world, self->colliders[side], frame);
    }
}

static bool is_concave(const pair *self) {
    const phy_geometry_services *geometry = self->world->host->geometry;
    return pmj_shape_is_concave(geometry, self->shapes[0]) || pmj_shape_is_concave(geometry, self->shapes[1]);
}

static void add_impact(pair *self, const pmj_spatial velocities[2], double margin) {
    const pmj_world *world = self->world;
    phy_motion motions[2];
    for (int side = 0; side < 2; side++) {
        const pmj_body *body = self->bodies[side];
        motions[side] = collider_motion(world, self->colliders[side], body->frame, velocities[side], self->origin);
    }
    phy_impact impact;
    if (!world->host->geometry->time_of_impact(self->shapes[0], &motions[0], self->shapes[1], &motions[1],
                                               (float)lesser(graze, swept_graze_share * inner_radius_of(self)),
                                               &impact)) {
        return;
    }
    const vec where = vec_add(self->origin, vec_from(impact.point));
    move_pair(self, impact.time * world->dt, velocities);
    pmj_shape_manifold manifolds[PHY_MAX_MANIFOLDS];
    int count = collide(self, where, margin, manifolds);
    if (count == 0) {
        manifolds[count++] =
            (pmj_shape_manifold){{{where, vec_from(impact.normal), 0}}, 1, impact.triangle, impact.material};
    }
    for (int i = 0; i < count; i++) {
        if ((count == 1 || nearest_point(&manifolds[i])->gap < 2 * graze) && !passes(self, &manifolds[i])) {
            add_manifold(self, &manifolds[i]);
        }
    }
}

/* Twice the area of a manifold, whose points may be in any order; next to nothing for a line or a point. */
static double spread_of(const pmj_contact_point *points, uint32_t count) {
    double widest = 1e-12;
    for (uint32_t i = 1; count > 2 && i < count; i++) {
        const vec one = vec_sub(points[i].offsets[0], points[0].offsets[0]);
        const vec other = vec_sub(points[i % (count - 1) + 1].offsets[0],
                                  points[count > 3 ? (i + 1) % (count - 1) + 1 : 0].offsets[0]);
        widest = greater(widest, vec_length(vec_cross(one, other)));
    }
    return widest;
}

static bool lies_beside(const pmj_narrow_results *results, const pmj_manifold *a, const pmj_manifold *b) {
    const double parallel = 0.999;
    return b->gap < PMJ_CONTACT_MARGIN && vec_dot(results->points.items[a->first_point].normal,
                                                  results->points.items[b->first_point].normal) > parallel;
}

/* Rigid points leave it open how a face that lies across two materials shares its weight between them, and the solver
 * would put it all on the smoother. So they share one friction, by area. */
static void share_friction(pmj_narrow_results *results, size_t first_manifold) {
    const pmj_manifold *manifolds = results->manifolds.items + first_manifold;
    const size_t count = results->manifolds.count - first_manifold;
    double frictions[2 * PHY_MAX_MANIFOLDS];
    for (size_t i = 0; i < count; i++) {
        double sum = 0, area = 0;
        for (size_t k = 0; k < count; k++) {
            const pmj_contact_point *points = results->points.items + manifolds[k].first_point;
            const double spread = k == i || lies_beside(results, &manifolds[i], &manifolds[k])
                                      ? spread_of(points, manifolds[k].point_count)
                                      : 0;
            sum += spread * points->friction;
            area += spread;
        }
        frictions[i] = sum / area;
    }
    for (size_t i = 0; i < count; i++) {
        for (uint32_t k = 0; k < manifolds[i].point_count; k++) {
            results->points.items[manifolds[i].first_point + k].friction = frictions[i];
        }
    }
}

/* How far one side's surface can go in a step, near the smaller collider. */
static double travel_of(const pair *self, int side, double nearby) {
    const pmj_spatial velocity = self->bodies[side]->predicted;
    const double spin = vec_length(velocity.angular);
    const double turn_radius = pmj_proxy(self->world, self->colliders[side])->extent.swing_radius;
    const double anywhere = vec_length(velocity.linear) + spin * turn_radius;
    const double near_origin =
        vec_length(velocity_at(velocity, vec_sub(self->origin, self->centers[side]))) + spin * nearby;
    return self->world->dt * lesser(anywhere, near_origin);
}

static pair pair_of(const pmj_world *world, pmj_worker *worker, pmj_narrow_results *results, uint32_t collider_a,
                    uint32_t collider_b) {
    pair self = {.world = world,
                 .geoms = &worker->geoms,
                 .results = results,
                 .colliders = {collider_a, collider_b},
                 .origin = world->collider_frames.items[smaller_of(world, collider_a, collider_b)].position};
    for (int side = 0; side < 2; side++) {
        self.records[side] = phy_scene_collider_at(world->scene, self.colliders[side]);
        self.bodies[side] = &world->bodies.items[self.records[side]->body];
        self.shapes[side] = &self.records[side]->shape;
        self.centers[side] = self.bodies[side]->frame.position;
        self.frames[side] = world->collider_frames.items[self.colliders[side]];
    }
    return self;
}

bool pmj_add_contacts(const pmj_world *world, pmj_worker *worker, pmj_narrow_results *results, uint32_t collider_a,
                      uint32_t collider_b) {
    const size_t manifold_count = results->manifolds.count;
    pair self = pair_of(world, worker, results, collider_a, collider_b);
    phyi_one_way one_way;
    if (phyi_is_one_way(self.records[0], self.records[1])) {
        one_way = pmj_one_way_begin(world, self.colliders);
        self.one_way = &one_way;
    }
    const double widest = is_concave(&self) ? widest_concave_margin : widest_margin;
    const double nearby = pmj_proxy(world, smaller_of(world, collider_a, collider_b))->extent.outer_radius;
    const double travel = travel_of(&self, 0, nearby) + travel_of(&self, 1, nearby);
    const double margin = PMJ_CONTACT_MARGIN + lesser(travel, widest);
    pmj_shape_manifold manifolds[PHY_MAX_MANIFOLDS];
    const int count = collide(&self, self.origin, margin, manifolds);

    const bool boxes = self.shapes[0]->type == PHY_BOX && self.shapes[1]->type == PHY_BOX;
    const bool one_manifold = self.shapes[0]->type != PHY_MESH && self.shapes[1]->type != PHY_MESH;
    bool sweep = travel > (boxes ? blind_travel : widest) && (count == 0 || !one_manifold);
    for (int i = 0; i < count; i++) {
        if (needs_sweep(&self, &manifolds[i])) {
            sweep = true;
        } else if (!passes(&self, &manifolds[i]) && is_in_reach(&self, &manifolds[i])) {
            add_manifold(&self, &manifolds[i]);
        }
    }
    if (sweep) {
        const pmj_spatial predicted[2] = {self.bodies[0]->predicted, self.bodies[1]->predicted};
        add_impact(&self, predicted, lesser(impact_margin_factor * margin, widest));
    }
    if (self.one_way) {
        pmj_one_way_end(world, results, self.colliders, self.one_way);
    }
    if (count > 1 && manifolds[0].material) {
        share_friction(results, manifold_count);
    }
    return results->manifolds.count > manifold_count;
}

/* Keeps the points that the motion took deeper than a graze. Returns whether any is deeper than the motion along its
 * normal explains, as when a body has come in through the side of a step. */
static bool keep_penetrating_points(const pair *self, pmj_shape_manifold *manifold) {
    int kept = 0;
    bool unexplained = false;
    for (int i = 0; i < manifold->point_count; i++) {
        pmj_shape_contact contact = manifold->points[i];
        const double closed = self->time * closing_speed(self, self->motions, &contact);
        unexplained |= contact.gap + greater(closed, 0) < -2 * graze;
        if (contact.gap < -graze && closed > graze / 2) {
            contact.gap = greater(contact.gap, -closed); /* an overlap at the start has its own points */
            manifold->points[kept++] = contact;
        }
    }
    manifold->point_count = kept;
    return unexplained;
}

void pmj_add_penetrating_contacts(const pmj_world *world, pmj_worker *worker, pmj_narrow_results *results,
                                  uint32_t collider, uint32_t other, pmj_frame end) {
    pair self = pair_of(world, worker, results, collider, other);
    if (phyi_is_one_way(self.records[0], self.records[1])) {
        return;
    }
    const pmj_spatial motions[2] = {frame_velocity_between(self.bodies[0]->frame, end, world->dt),
                                    self.bodies[1]->predicted};
    self.was_missed = true;
    move_pair(&self, world->dt, motions);
    pmj_shape_manifold manifolds[PHY_MAX_MANIFOLDS];
    const int count = collide(&self, self.frames[0].position, 0, manifolds);
    bool unexplained = false;
    for (int i = 0; i < count; i++) {
        unexplained |= keep_penetrating_points(&self, &manifolds[i]);
        if (manifolds[i].point_count > 0) {
            add_manifold(&self, &manifolds[i]);
        }
    }
    /* A swinging collider overtakes what it has struck, which is no way in through a side. */
    if (unexplained && world->dt * vec_length(motions[1].angular) < most_turn_of_normal) {
        add_impact(&self, motions, PMJ_CONTACT_MARGIN);
    }
}
