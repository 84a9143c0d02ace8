#include "backends/support/seams.h"

#include "backends/support/broad_phase.h"
#include "backends/support/one_way.h"

/* Tiles within this many metres, or this share of the visitor's inner radius, are one surface. */
static const float weld_distance = 1e-3f, weld_share = 0.05f;

/* The probe is a ball of this radius in metres, or this share of the visitor's inner radius. Being smaller than the
 * visitor, it cannot find both sides of a crack to be ghosts. */
static const float probe_radius = 0.02f, probe_share = 0.5f;

/* The surface goes on if the tile's own normal beside the contact is this much nearer to the neighbour's than the
 * contact's is. Normals that differ by less than the second, in radians, are the same. */
static const float flush_ratio = 0.25f, same_normal = 1e-3f;

/* A contact faces into a neighbour if this many weld distances along its normal lead inside it. */
static const float covered_distance = 3;

/* A point is also probed at most this share of the way toward its manifold's centre, which takes it off a corner where
 * four tiles meet. */
static const float inset_share = 0.25f;

/* In the tile's axes, with the contact point at the origin. */
typedef struct seam_search {
    const phyi_surroundings *around;
    const phyi_tile *tile;
    phy_pose in_world; /* the tile's pose */
    phy_vec3 point;    /* in the tile's frame */
    phy_vec3 visitor;  /* a point inside it as the step begins, in the tile's frame */
    phy_vec3 normal;
    float weld, radius;
    bool visitor_is_convex, has_neighbour, found;
    bool may_be_needed; /* the contact, should the neighbour in hand be turned off */
} seam_search;

static phy_pose world_pose(const phy_scene *scene, const phy_scene_collider *collider) {
    return phy_pose_multiply(phy_scene_body_at(scene, collider->body)->state.pose, collider->pose);
}

static bool is_dynamic(const phy_scene *scene, uint32_t collider) {
    return phy_scene_body_at(scene, phy_scene_collider_at(scene, collider)->body)->type == PHY_DYNAMIC;
}

static bool is_mesh_of(const phyi_surroundings *around, const phy_shape *shape, phy_mesh_type type) {
    return shape->type == PHY_MESH && around->geometry->mesh_type(shape->mesh) == type;
}

static uint32_t probe(const seam_search *search, const phy_shape *shape, phy_pose pose, phy_vec3 center, float radius,
                      float margin, phy_manifold *found, uint32_t capacity) {
    const phy_shape ball = {.type = PHY_SPHERE, .radius = radius};
    return search->around->geometry->collide(shape, pose, &ball, phy_pose_make(center, phy_quat_identity()), margin,
                                             found, capacity);
}

static phy_vec3 surface_point(const phy_manifold *found) {
    return phy_vec3_add_scaled(found->points[0].position, found->normal, -found->points[0].separation / 2);
}

/* Whether a neighbour's surface, through a point and facing `up`, hides the contact. */
static bool hides_contact(const seam_search *search, phy_vec3 through, phy_vec3 up) {
    const float tilt = phy_vec3_distance(up, search->normal), height = -phy_vec3_dot(through, up);
    if (tilt < same_normal || height > search->weld) {
        return false;
    }
    const phy_shape *shape = &phy_scene_collider_at(search->around->scene, search->tile->collider)->shape;
    phy_manifold own;
    return probe(search, shape, phy_pose_make(phy_vec3_negate(search->point), phy_quat_identity()),
                 phy_vec3_scale(up, search->radius - height), search->radius, search->radius, &own, 1) > 0 &&
           own.points[0].separation > -search->weld && phy_vec3_distance(own.normal, up) < flush_ratio * tilt;
}

/* The game is asked about a neighbour only after this search, so its answer is taken from the last step. */
static bool may_be_turned_off(const seam_search *search, uint32_t slot) {
    const phy_scene *scene = search->around->scene;
    return phy_scene_is_controlled(scene, slot, search->tile->visitor) &&
           !scene->control->touched(scene, slot, search->tile->visitor);
}

/* A neighbour that the visitor has sunk into without touching it was turned off. */
static bool was_turned_off(const seam_search *search, uint32_t slot) {
    const phy_scene *scene = search->around->scene;
    const phy_scene_collider *other = phy_scene_collider_at(scene, slot),
                             *visitor = phy_scene_collider_at(scene, search->tile->visitor);
    phy_manifold found;
    if (!may_be_turned_off(search, slot) ||
        search->around->geometry->collide(&other->shape, world_pose(scene, other), &visitor->shape,
                                          world_pose(scene, visitor), 0, &found, 1) == 0) {
        return false;
    }
    bool is_sunk = false;
    for (uint32_t i = 0; i < found.point_count; i++) {
        is_sunk = is_sunk || found.points[i].separation < -PHY_PART_DISTANCE;
    }
    return is_sunk;
}

static bool is_neighbour(const seam_search *search, uint32_t slot) {
    const phy_scene *scene = search->around->scene;
    const phy_scene_collider *own = phy_scene_collider_at(scene, search->tile->collider),
                             *other = phy_scene_collider_at(scene, slot);
    if (slot == search->tile->collider) {
        return is_mesh_of(search->around, &own->shape, PHY_MESH_HULL_SET);
    }
    const bool both_fixed = !is_dynamic(scene, slot) && !is_dynamic(scene, search->tile->collider);
    return (both_fixed || own->body == other->body) && phy_scene_collides(scene, slot, search->tile->visitor) &&
           (!phyi_is_one_way(other, other) || phyi_is_one_way(own, own)) && !was_turned_off(search, slot);
}

/* A kinematic body may continue a floor, as a lift does, but must not take it from under what it presses on. */
static bool can_cover(const seam_search *search, const phy_scene_collider *other) {
    const phy_scene *scene = search->around->scene;
    return (phy_scene_body_at(scene, other->body)->type == PHY_STATIC ||
            other->body == phy_scene_collider_at(scene, search->tile->collider)->body) &&
           !search->may_be_needed;
}

/* Triangles have two sides and no inside. They hide a contact that is well behind them as the visitor sees it, and
 * nearer than that, the side that counts is the visitor's. */
static bool sheet_hides_contact(const seam_search *search, const phy_scene_collider *other, phy_pose pose) {
    const phy_shape *shape = &other->shape;
    const phy_vec3 visitor = phy_vec3_sub(search->visitor, search->point);
    const phy_shape speck = {.type = PHY_SPHERE, .radius = search->weld};
    const phy_motion still = {.start = pose}, sight = {.start = phy_pose_make(visitor, phy_quat_identity()),
                                                       .translation = phy_vec3_negate(visitor)};
    phy_impact impact;
    if (can_cover(search, other) && search->visitor_is_convex &&
        search->around->geometry->time_of_impact(shape, &still, &speck, &sight, search->radius, &impact)) {
        return true;
    }
    phy_manifold found[PHY_MAX_MANIFOLDS];
    if (probe(search, shape, pose, phy_vec3_zero(), search->weld, search->radius, found, 1) == 0) {
        return false;
    }
    const phy_vec3 nearest = surface_point(found);
    const uint32_t count = probe(search, shape, pose, phy_vec3_scale(search->normal, search->radius), search->radius,
                                 search->weld, found, PHY_MAX_MANIFOLDS);
    for (uint32_t i = 0; i < count; i++) {
        const phy_vec3 through = surface_point(&found[i]);
        const bool faces_visitor = phy_vec3_dot(phy_vec3_sub(visitor, through), found[i].normal) >= 0;
        const phy_vec3 up = faces_visitor ? found[i].normal : phy_vec3_negate(found[i].normal);
        if (phy_vec3_length(phy_vec3_cross(nearest, up)) <= search->weld && hides_contact(search, through, up)) {
            return true;
        }
    }
    return false;
}

/* Whether a probe the size of the weld distance lies wholly in the solid. */
static bool is_inside(const seam_search *search, const phy_manifold *found) {
    return found->points[0].separation < -2 * search->weld;
}

static bool solid_hides_contact(const seam_search *search, const phy_scene_collider *other, phy_pose pose) {
    phy_manifold found[PHY_MAX_MANIFOLDS];
    if (probe(search, &other->shape, pose, phy_vec3_zero(), search->weld, 0, found, 1) == 0) {
        return false;
    }
    const phy_vec3 ahead = phy_vec3_scale(search->normal, covered_distance * search->weld);
    if (can_cover(search, other) &&
        (is_inside(search, found) ||
         (probe(search, &other->shape, pose, ahead, search->weld, 0, found, 1) > 0 && is_inside(search, found)))) {
        return true;
    }
    const uint32_t count = probe(search, &other->shape, pose, phy_vec3_scale(search->normal, search->radius),
                                 search->radius, search->weld, found, PHY_MAX_MANIFOLDS);
    for (uint32_t i = 0; i < count; i++) {
        if (hides_contact(search, surface_point(&found[i]), found[i].normal)) {
            return true;
        }
    }
    return false;
}

/* A neighbour that meets the visitor from the contact's own direction, as a mat on a floor does, stops it first if it
 * is solid. So the contact does no harm then, and is kept in case the game turns the neighbour off. */
static bool lies_in_front(const seam_search *search, const phy_scene_collider *other, phy_pose pose) {
    const phy_vec3 visitor = phy_vec3_sub(search->visitor, search->point);
    phy_manifold found;
    return probe(search, &other->shape, pose, visitor, search->weld, phy_vec3_length(visitor), &found, 1) > 0 &&
           phy_vec3_distance(found.normal, search->normal) < flush_ratio;
}

static bool ask_neighbour(uint32_t slot, void *context) {
    seam_search *search = context;
    if (!is_neighbour(search, slot)) {
        return true;
    }
    search->has_neighbour = true;
    const phy_scene_collider *other = phy_scene_collider_at(search->around->scene, slot);
    const phy_pose placed = world_pose(search->around->scene, other);
    const phy_pose pose = {phy_vec3_sub(phy_pose_untransform(search->in_world, placed.position), search->point),
                           phy_quat_multiply(phy_quat_inverse(search->in_world.rotation), placed.rotation)};
    search->may_be_needed =
        slot != search->tile->collider && may_be_turned_off(search, slot) && lies_in_front(search, other, pose);
    search->found = is_mesh_of(search->around, &other->shape, PHY_MESH_TRIANGLES)
                        ? sheet_hides_contact(search, other, pose)
                        : solid_hides_contact(search, other, pose);
    return !search->found;
}

static bool has_several_pieces(const phyi_surroundings *around, uint32_t collider) {
    const phy_scene_collider *record = phy_scene_collider_at(around->scene, collider);
    return record->next != PHY_NO_SLOT || phy_scene_body_at(around->scene, record->body)->first_collider != collider ||
           is_mesh_of(around, &record->shape, PHY_MESH_HULL_SET);
}

uint32_t phyi_tile_of_pair(const phyi_surroundings *around, uint32_t a, uint32_t b) {
    if (!is_dynamic(around->scene, a) || !is_dynamic(around->scene, b)) {
        const uint32_t fixed = is_dynamic(around->scene, a) ? b : a;
        return phy_scene_collider_at(around->scene, fixed)->shape.type == PHY_PLANE ? PHY_NO_SLOT : fixed;
    }
    if (!has_several_pieces(around, a) && !has_several_pieces(around, b)) {
        return PHY_NO_SLOT;
    }
    const uint32_t larger =
        around->extent_of(around->index, a).outer_radius > around->extent_of(around->index, b).outer_radius ? a : b;
    return has_several_pieces(around, larger) ? larger : PHY_NO_SLOT;
}

/* `point` is in the frame of the contacts. */
static bool is_hidden(seam_search *search, phy_vec3 point) {
    const phyi_surroundings *around = search->around;
    search->point = phy_pose_untransform(search->tile->pose, point);
    search->found = search->has_neighbour = false;
    const phy_vec3 place = phy_pose_transform(search->in_world, search->point);
    const phy_vec3 sight = phy_quat_rotate(search->in_world.rotation, phy_vec3_sub(search->visitor, search->point));
    const phy_aabb box = phyi_swept_box(phy_aabb_expand((phy_aabb){place, place}, search->radius), sight);
    const bool is_fixed = !is_dynamic(around->scene, search->tile->collider);
    if (is_fixed) {
        around->find(around->index, box, true, ask_neighbour, search);
    }
    if (!search->found && (!is_fixed || around->has_kinematic)) {
        around->find(around->index, box, false, ask_neighbour, search);
    }
    return search->found;
}

/* Whether the contact would push the visitor to the far side of a sheet, at the point that is_hidden last looked at. A
 * sharp corner that dips under the sheet's edge has such points further in, which stand or fall with those on the edge.
 */
static bool pushes_through_tile(const seam_search *search) {
    const phy_shape *shape = &phy_scene_collider_at(search->around->scene, search->tile->collider)->shape;
    const phy_pose pose = phy_pose_make(phy_vec3_negate(search->point), phy_quat_identity());
    phy_manifold own;
    return is_mesh_of(search->around, shape, PHY_MESH_TRIANGLES) &&
           probe(search, shape, pose, phy_vec3_scale(search->normal, search->weld), search->weld, search->weld, &own,
                 1) > 0 &&
           phy_vec3_distance(own.normal, search->normal) > same_normal &&
           phy_vec3_dot(own.normal, phy_vec3_sub(search->visitor, search->point)) < 0;
}

bool phyi_is_seam(const phyi_surroundings *around, const phyi_tile *tile, phy_vec3 normal, const phy_vec3 *points,
                  uint32_t count) {
    const phy_scene_collider *visitor = phy_scene_collider_at(around->scene, tile->visitor);
    const float inner_radius = around->geometry->inner_radius(&visitor->shape);
    uint32_t pieces = 1;
    const phy_vec3 inside = visitor->shape.type == PHY_MESH
                                ? around->geometry->mesh_hulls(visitor->shape.mesh, &pieces)->center
                                : phy_vec3_zero();
    const phy_pose in_world = world_pose(around->scene, phy_scene_collider_at(around->scene, tile->collider));
    seam_search search = {
        .around = around,
        .tile = tile,
        .in_world = in_world,
        .visitor = phy_pose_untransform(in_world, phy_pose_transform(world_pose(around->scene, visitor), inside)),
        .normal = phy_quat_unrotate(tile->pose.rotation, normal),
        .weld = fminf(weld_distance, weld_share * inner_radius),
        .radius = fminf(probe_radius, probe_share * inner_radius),
        .visitor_is_convex = pieces == 1};
    phy_vec3 center = phy_vec3_zero();
    for (uint32_t i = 0; i < count; i++) {
        center = phy_vec3_add_scaled(center, points[i], 1 / (float)count);
    }
    bool any_hidden = false;
    for (uint32_t i = 0; i < count; i++) {
        const phy_vec3 inward = phy_vec3_sub(center, points[i]);
        const float share = search.radius / fmaxf(2 * phy_vec3_length(inward), search.radius / inset_share);
        if (is_hidden(&search, points[i]) ||
            (count > 1 && search.has_neighbour && is_hidden(&search, phy_vec3_add_scaled(points[i], inward, share)))) {
            any_hidden = true;
        } else if (count == 1 || !search.has_neighbour || !pushes_through_tile(&search)) {
            return false;
        }
    }
    return any_hidden;
}
