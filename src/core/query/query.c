/* Ray casts, shape casts (sweeps), overlap and distance queries. The trees of store/collider_trees.h give the
 * candidates, and geometry/ tests each. Ties go to the lower collider id, so that no answer depends on a tree's
 * history. */
#include "base/check.h"
#include "base/containers/sort.h"
#include "core/scene/report.h"
#include "core/store/planar.h"

typedef struct search {
    const phy_world *world;
    phy_query_filter filter;
    phy_wide_filter layers; /* that its two filters come to */
    const phy_tree *trees[PHYI_LAYER_COUNT];
    int tree_count;
    phy_shape *shape; /* NULL for a ray or a point; a 2D one is replaced by its solid */
    phy_pose pose;
    phy_vec3 direction;
    bool any;              /* the first hit ends a cast */
    phyi_ranking *ranking; /* collects every match; if NULL, a cast keeps only the closest */
    phy_hit closest;
} search;

void phy_query_filter_init(phy_query_filter *filter, size_t size) {
    const phy_query_filter full = {.filter = {UINT32_MAX, UINT32_MAX}};
    phyi_write_def(filter, size, &full, sizeof full);
}

/* Replaces a 2D shape by its solid, in the plane. */
static bool check_query_shape(const phyi_store *store, phy_shape *shape, phy_pose *pose) {
    if (!phyi_check_shape(shape) || !phyi_check_dimension(store, shape) || !phyi_check_pose("the pose", pose)) {
        return false;
    }
    pose->position.z = phy_shape_is_2d(*shape) ? 0 : pose->position.z;
    if (!phyi_check_in_plane(shape, *pose)) {
        return false;
    }
    *shape = phyi_shape_extrude(*shape);
    return phyi_shape_has_volume(shape) ||
           PHYI_REFUSE("a %s cannot be a query's shape; use a convex one", phyi_shape_name(shape));
}

static bool check_search(search *s, const phy_query_filter *filter) {
    s->filter = phy_query_filter_default();
    if (!phyi_world_exists(s->world) ||
        (filter && !phyi_read_def(&s->filter, sizeof s->filter, filter, "phy_query_filter_default")) ||
        !(s->shape ? check_query_shape(&s->world->store, s->shape, &s->pose)
                   : phyi_check_vector("the point", s->pose.position))) {
        return false;
    }
    if (s->ranking && !phyi_check_list(s->ranking->items, s->ranking->capacity)) {
        return false;
    }
    s->layers = phy_filter_widen(s->filter.filter, s->filter.wide_filter);
    s->tree_count = s->filter.include_triggers && s->world->trigger_count > 0 ? PHYI_LAYER_COUNT : 1;
    for (int i = 0; i < s->tree_count; i++) {
        s->trees[i] =
            phyi_collider_trees_update(s->world->trees, &s->world->allocator, &s->world->store, (phyi_layer)i);
        if (!s->trees[i]) {
            phyi_fail(PHY_ERROR_OUT_OF_MEMORY, "no memory for the tree of colliders");
            return false;
        }
    }
    return true;
}

static bool passes(const search *s, const phy_scene_collider *collider) {
    const phy_scene_body *body = &s->world->store.scene_bodies.items[collider->body];
    return phy_collider_meets(collider, s->layers, s->filter.group) && body->active &&
           body->id != s->filter.exclude.id &&
           (!s->filter.accept || s->filter.accept(s->world, (phy_collider){collider->id}, s->filter.context));
}

static phy_aabb query_box(const search *s) {
    phy_aabb box = s->shape ? phyi_shape_bounds(s->shape, s->pose) : (phy_aabb){s->pose.position, s->pose.position};
    if (s->world->store.dimension == PHY_2D) { /* 2D colliders are met at any Z */
        box.lower.z = -PHYI_LARGEST;
        box.upper.z = PHYI_LARGEST;
    }
    return box;
}

/* A query's pose as it meets a collider. */
static phy_pose pose_against(const phyi_store *store, uint32_t collider, phy_pose pose) {
    pose.position.z = phyi_collider_is_2d(store, collider) ? 0 : pose.position.z;
    return pose;
}

static bool hit_precedes(const void *left, const void *right) {
    const phy_hit *a = left, *b = right;
    return a->distance != b->distance ? a->distance < b->distance : a->collider.id < b->collider.id;
}

/* A cast is shortened to a little past its best hit, so that rounding cannot hide another hit at the same distance. */
static float just_past(float distance) {
    return distance * 1.0001f + 1e-4f;
}

static phy_hit hit_on(const phyi_store *store, uint32_t slot, phyi_cast_hit found) {
    const phy_scene_collider *collider = &store->scene_colliders.items[slot];
    return (phy_hit){{store->scene_bodies.items[collider->body].id},
                     {collider->id},
                     found.point,
                     found.normal,
                     found.distance,
                     phyi_collider_triangle(store, slot, found.triangle),
                     phyi_collider_material(collider, found.triangle)->surface};
}

/* A shape that is deep in a chain can be nearest to leaving one of its triangles across the plane. */
static phyi_cast_hit in_plane(phyi_cast_hit found) {
    const float share = found.normal.z == 0 ? 1 : hypotf(found.normal.x, found.normal.y);
    found.point.z = 0;
    if (share > 0) {
        found.normal = (phy_vec3){found.normal.x / share, found.normal.y / share, 0};
        found.distance /= found.distance < 0 ? share : 1;
    }
    return found;
}

static bool cast_at(const search *s, const phy_scene_collider *collider, phy_pose start, phy_vec3 direction,
                    float reach, phyi_cast_hit *found) {
    const phy_pose pose = phyi_collider_pose(&s->world->store, collider);
    return s->shape ? phyi_shape_sweep(&collider->shape, pose, s->shape, start, direction, reach, found)
                    : phyi_shape_ray(&collider->shape, pose, start.position, direction, reach, found);
}

/* A ray that is aimed through the plane hits the area where it crosses. Any other cast is seen from along Z. */
static bool cast_at_2d(const search *s, const phy_scene_collider *collider, float reach, phyi_cast_hit *found) {
    const phy_vec3 from = s->pose.position, along = s->direction;
    if (!s->shape && fabsf(from.z) > PHYI_PLANE_SLACK && fabsf(along.z) > PHYI_PLANE_SLACK) {
        const float distance = -from.z / along.z;
        const phy_vec3 point = {from.x + along.x * distance, from.y + along.y * distance, 0};
        *found = (phyi_cast_hit){point, {0, 0, copysignf(1, from.z)}, distance, 0};
        return distance > 0 && distance <= reach &&
               phyi_shape_contains(&collider->shape, phyi_collider_pose(&s->world->store, collider), point);
    }
    const phy_pose start = {{from.x, from.y, 0}, s->pose.rotation};
    const float share = along.z == 0 ? 1 : hypotf(along.x, along.y);
    const phy_vec3 direction = share > 0 ? (phy_vec3){along.x / share, along.y / share, 0} : (phy_vec3){1, 0, 0};
    const bool hits = cast_at(s, collider, start, direction, share > 0 ? reach * share : 0, found);
    *found = in_plane(*found);
    found->distance /= share > 0 ? share : 1;
    return hits && isfinite(found->distance);
}

typedef struct cast {
    search search;
    float max_distance;
} cast;

static float visit_cast(uint32_t slot, float reach, void *context) {
    cast *c = context;
    search *s = &c->search;
    const phyi_store *store = &s->world->store;
    const phy_scene_collider *collider = &store->scene_colliders.items[slot];
    if (!passes(s, collider)) {
        return reach;
    }
    phyi_cast_hit found = {0};
    if (!(phyi_collider_is_2d(store, slot) ? cast_at_2d(s, collider, reach, &found)
                                           : cast_at(s, collider, s->pose, s->direction, reach, &found))) {
        return reach;
    }
    const phy_hit hit = hit_on(store, slot, found);
    if (s->ranking) {
        phyi_ranking_add(s->ranking, &hit);
    } else if (s->closest.collider.id == 0 || hit_precedes(&hit, &s->closest)) {
        s->closest = hit;
        c->max_distance = s->any ? -1 : fminf(reach, just_past(hit.distance));
    }
    return c->max_distance;
}

static bool run_cast(search s, float max_distance, const phy_query_filter *filter, phy_hit *hit) {
    phy_clear_error();
    cast c = {s, max_distance};
    if (!phyi_check_direction("the direction", &c.search.direction) ||
        !phyi_check_limit("max_distance", max_distance) || !check_search(&c.search, filter)) {
        phyi_report_about(s.world, s.shape ? "sweep" : "ray", NULL);
        return false;
    }
    for (int i = 0; i < c.search.tree_count && c.max_distance >= 0; i++) {
        phyi_tree_cast(c.search.trees[i], query_box(&c.search), c.search.direction, c.max_distance, visit_cast, &c);
    }
    if (hit) {
        *hit = c.search.closest;
    }
    return c.search.closest.collider.id != 0;
}

bool phy_query_ray(const phy_world *world, phy_vec3 origin, phy_vec3 direction, float max_distance,
                   const phy_query_filter *filter, phy_hit *hit) {
    return run_cast((search){.world = world, .pose.position = origin, .direction = direction}, max_distance, filter,
                    hit);
}

bool phy_query_ray_any(const phy_world *world, phy_vec3 origin, phy_vec3 direction, float max_distance,
                       const phy_query_filter *filter) {
    return run_cast((search){.world = world, .pose.position = origin, .direction = direction, .any = true},
                    max_distance, filter, NULL);
}

size_t phy_query_ray_all(const phy_world *world, phy_vec3 origin, phy_vec3 direction, float max_distance,
                         const phy_query_filter *filter, phy_hit *out, size_t capacity) {
    phyi_ranking ranking = {out, capacity, sizeof *out, hit_precedes, 0};
    run_cast((search){.world = world, .pose.position = origin, .direction = direction, .ranking = &ranking},
             max_distance, filter, NULL);
    return phyi_ranking_finish(&ranking);
}

bool phy_query_sweep(const phy_world *world, phy_shape shape, phy_pose start, phy_vec3 direction, float max_distance,
                     const phy_query_filter *filter, phy_hit *hit) {
    return run_cast((search){.world = world, .shape = &shape, .pose = start, .direction = direction}, max_distance,
                    filter, hit);
}

size_t phy_query_sweep_all(const phy_world *world, phy_shape shape, phy_pose start, phy_vec3 direction,
                           float max_distance, const phy_query_filter *filter, phy_hit *out, size_t capacity) {
    phyi_ranking ranking = {out, capacity, sizeof *out, hit_precedes, 0};
    run_cast((search){.world = world, .shape = &shape, .pose = start, .direction = direction, .ranking = &ranking},
             max_distance, filter, NULL);
    return phyi_ranking_finish(&ranking);
}

static bool visit_overlap(uint32_t slot, void *context) {
    const search *s = context;
    const phy_scene_collider *collider = &s->world->store.scene_colliders.items[slot];
    if (passes(s, collider)) {
        const phy_pose pose = phyi_collider_pose(&s->world->store, collider);
        const phy_pose own = pose_against(&s->world->store, slot, s->pose);
        if (s->shape ? phyi_shape_overlap(s->shape, own, &collider->shape, pose)
                     : phyi_shape_contains(&collider->shape, pose, own.position)) {
            phyi_ranking_add(s->ranking, &collider->id);
        }
    }
    return true;
}

static size_t run_overlap(search s, const phy_query_filter *filter, phy_collider *out, size_t capacity) {
    phy_clear_error();
    phyi_ranking ranking = {out, capacity, sizeof *out, phyi_id_precedes, 0};
    s.ranking = &ranking;
    if (!check_search(&s, filter)) {
        phyi_report_about(s.world, s.shape ? "overlap" : "point query", NULL);
        return 0;
    }
    for (int i = 0; i < s.tree_count; i++) {
        phyi_tree_query(s.trees[i], query_box(&s), visit_overlap, &s);
    }
    return phyi_ranking_finish(&ranking);
}

size_t phy_query_overlap(const phy_world *world, phy_shape shape, phy_pose pose, const phy_query_filter *filter,
                         phy_collider *out, size_t capacity) {
    return run_overlap((search){.world = world, .shape = &shape, .pose = pose}, filter, out, capacity);
}

size_t phy_query_point(const phy_world *world, phy_vec3 point, const phy_query_filter *filter, phy_collider *out,
                       size_t capacity) {
    return run_overlap((search){.world = world, .pose.position = point}, filter, out, capacity);
}

typedef struct box_search {
    search search;
    phy_aabb box;
} box_search;

/* The trees hold padded boxes, and those of disabled bodies. */
static bool visit_bounds(uint32_t slot, void *context) {
    const box_search *b = context;
    const phyi_store *store = &b->search.world->store;
    const phy_scene_collider *collider = &store->scene_colliders.items[slot];
    if (store->scene_bodies.items[collider->body].active &&
        phy_aabb_overlaps(phyi_collider_bounds(store, slot), b->box)) {
        phyi_ranking_add(b->search.ranking, &collider->id);
    }
    return true;
}

size_t phy_query_bounds(const phy_world *world, phy_aabb box, phy_collider *out, size_t capacity) {
    phy_clear_error();
    phyi_ranking ranking = {out, capacity, sizeof *out, phyi_id_precedes, 0};
    box_search b = {{.world = world, .ranking = &ranking}, box};
    phy_query_filter with_triggers = phy_query_filter_default();
    with_triggers.include_triggers = true;
    if (!phyi_check_box("the box", box) || !check_search(&b.search, &with_triggers)) {
        phyi_report_about(world, "bounds query", NULL);
        return 0;
    }
    for (int i = 0; i < b.search.tree_count; i++) {
        phyi_tree_query(b.search.trees[i], box, visit_bounds, &b);
    }
    return phyi_ranking_finish(&ranking);
}

phy_vec3 phy_collider_closest_point(const phy_world *world, phy_collider collider, phy_vec3 point) {
    phy_clear_error();
    const phy_scene_collider *record = phyi_collider_of(world, collider);
    if (!record) {
        return phy_vec3_zero();
    }
    if (!phyi_check_vector("point", point)) {
        phyi_report_object(world, PHYI_COLLIDER, phyi_id_slot(collider.id));
        return phy_vec3_zero();
    }
    const bool is_2d = phyi_collider_is_2d(&world->store, phyi_id_slot(collider.id));
    point.z = is_2d ? 0 : point.z;
    point = phyi_shape_closest_point(&record->shape, phyi_collider_pose(&world->store, record), point);
    point.z = is_2d ? 0 : point.z;
    return point;
}

bool phy_collider_distance(const phy_world *world, phy_collider collider, phy_shape shape, phy_pose pose,
                           float max_distance, phy_hit *hit) {
    phy_clear_error();
    const phy_scene_collider *record = phyi_collider_of(world, collider);
    if (!record) {
        return false;
    }
    if (!check_query_shape(&world->store, &shape, &pose) || !phyi_check_limit("max_distance", max_distance)) {
        phyi_report_object(world, PHYI_COLLIDER, phyi_id_slot(collider.id));
        return false;
    }
    pose = pose_against(&world->store, phyi_id_slot(collider.id), pose);
    phyi_proximity nearest;
    const bool is_near = phyi_shape_distance(&record->shape, phyi_collider_pose(&world->store, record), &shape, pose,
                                             max_distance, &nearest);
    if (is_near && hit) {
        const uint32_t slot = phyi_id_slot(collider.id);
        const phyi_cast_hit found = {nearest.point_a, nearest.normal, nearest.separation, nearest.triangle};
        *hit = hit_on(&world->store, slot, phyi_collider_is_2d(&world->store, slot) ? in_plane(found) : found);
    }
    return is_near;
}
