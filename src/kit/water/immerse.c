#include "kit/water/immerse.h"

#include "base/fail.h"
#include "base/values.h"

#include <physics/backend/scene.h>
#include <physics/physics.h>

/* Of a piece's box. Less is rounding, as where two waters only adjoin. */
static const double NEGLIGIBLE_VOLUME = 1e-9;

/* A piece gets a band if its stiffness k could make k dt^2 / m more than this. Below that a body cannot cross its own
 * draft in a step. */
static const double LIGHT_STIFFNESS = 0.5;

/* The polygons that stand for round shapes reach this much past their boxes. */
static const double FACET_MARGIN = 1.04;

typedef struct placed_piece {
    phyi_piece piece;
    rigid_frame frame; /* in the world */
    bool is_aligned;   /* it is the immersion's frame, as a lone primitive's is */
    bool is_2d;
    phy_wide_filter filter;
    size_t siblings; /* about how many pieces its body has */
} placed_piece;

phyi_immersion phyi_immersion_start(const phy_world *world, const phy_waves *waves, phyi_immersion_room *room) {
    return (phyi_immersion){.world = world,
                            .sea = phyi_sea_state_of(world, waves),
                            .reaches = PHYI_SCRATCH(room->reaches),
                            .colliders = PHYI_SCRATCH(room->colliders),
                            .parts = PHYI_SCRATCH(room->parts)};
}

void phyi_immersion_free(phyi_immersion *immersion) {
    phyi_scratch_free(immersion->world, &immersion->reaches);
    phyi_scratch_free(immersion->world, &immersion->colliders);
    phyi_scratch_free(immersion->world, &immersion->parts);
}

static bool acts_on(const phy_water_settings *water, const placed_piece *placed) {
    return phy_wide_filters_meet(phy_filter_widen(water->filter, water->wide_filter), placed->filter);
}

/* How far a piece reaches beyond a cut, at the least and the most. */
typedef struct span {
    double lowest, highest;
} span;

static span span_over(const phyi_piece *piece, const phyi_cut *cut) {
    const double middle = vec_dot(cut->normal, piece->box.center) - cut->offset;
    const double half = FACET_MARGIN * vec_dot(vec_abs(cut->normal), piece->box.half);
    return (span){middle - half, middle + half};
}

/* The plane at `offset` along a world normal from a water's origin, in the axes of a piece. */
static phyi_cut cut_in(const placed_piece *placed, const phyi_water *water, vec normal, double offset) {
    return (phyi_cut){frame_local_direction(&placed->frame, normal),
                      offset - vec_height(placed->frame.origin, water->frame.origin, normal), PHYI_INTERIOR};
}

/* Returns whether any of the piece is inside the side. */
static bool add_side(phyi_reach *reach, const placed_piece *placed, vec normal, float offset) {
    const phyi_cut side = cut_in(placed, reach->water, normal, offset);
    const span beyond = span_over(&placed->piece, &side);
    if (beyond.highest > 0) {
        reach->sides[reach->side_count++] = side;
    }
    return beyond.lowest < 0;
}

static inline bool add_sides(phyi_reach *reach, const placed_piece *placed, const vec *axis, float lower, float upper) {
    return (upper == INFINITY || add_side(reach, placed, *axis, upper)) &&
           (lower == -INFINITY || add_side(reach, placed, vec_negate(*axis), -lower));
}

static bool follow_waves(const phyi_immersion *immersion, const placed_piece *placed, phyi_reach *reach) {
    const phyi_water *water = reach->water;
    const rigid_frame frame = frame_relative(&water->frame, &placed->frame);
    const region local = placed->piece.box;
    const rigid_frame box = {vec_scale(frame.x, local.half.x), vec_scale(frame.y, local.half.y),
                             vec_scale(frame.z, placed->is_2d ? 0 : local.half.z), frame_point(&frame, local.center)};
    phyi_surface surface;
    if (!phyi_fit_surface(water, &immersion->sea, &box, &surface)) {
        phyi_error_prefix("water", phy_body_name(immersion->world, (phy_body){water->handle.id}));
        return false;
    }
    reach->surface =
        cut_in(placed, water, frame_direction(&water->frame, surface.normal), vec_dot(surface.normal, surface.point));
    reach->rise = surface.rise;
    return true;
}

static bool find_cuts(const phyi_immersion *immersion, const placed_piece *placed, phyi_reach *reach) {
    const phyi_piece *piece = &placed->piece;
    const rigid_frame *axes = &reach->water->frame;
    const phy_water_settings *settings = &reach->water->record->settings;
    const phy_aabb *bounds = &settings->bounds;
    reach->side_count = 0;
    reach->is_met = acts_on(settings, placed) && add_sides(reach, placed, &axes->x, bounds->lower.x, bounds->upper.x) &&
                    add_sides(reach, placed, &axes->y, bounds->lower.y, INFINITY) &&
                    (placed->is_2d || add_sides(reach, placed, &axes->z, bounds->lower.z, bounds->upper.z));
    if (!reach->is_met) {
        return true;
    }
    reach->surface = cut_in(placed, reach->water, axes->y, bounds->upper.y);
    reach->rise = 0;
    if (immersion->sea.waves && !follow_waves(immersion, placed, reach)) {
        return false;
    }
    const span above = span_over(piece, &reach->surface);
    reach->surface_cuts = above.highest > 0;
    reach->is_met = above.lowest < immersion->fall;
    return true;
}

/* The part of a piece that is in one water and in none that comes before it, as convex cells that do not overlap. */
typedef struct partition {
    const phyi_piece *piece;
    const phyi_reach *own;
    phyi_cut cuts[PHYI_MAX_CUTS];
} partition;

static void measure_cell(const partition *p, size_t cut_count, phyi_moments *total) {
    phyi_clip(p->piece, p->cuts, cut_count, p->own->surface_cuts ? &p->own->surface : NULL, p->own->surface.normal,
              total);
}

static phyi_cut reversed(phyi_cut cut, phyi_face_kind kind) {
    return (phyi_cut){vec_negate(cut.normal), -cut.offset, kind};
}

/* Adds what is left of a cell once the waters from `other` on are taken from it. What is outside a water is outside its
 * first side, or inside that and outside its second, and so on. */
static bool add_remainder(partition *p, size_t depth, const phyi_reach *other, phyi_moments *total) {
    const vec half = p->piece->box.half;
    for (; other < p->own; other++) {
        if (!other->is_met) {
            continue;
        }
        const size_t count = other->side_count + other->surface_cuts;
        if (depth + count > PHYI_MAX_CUTS) {
            phyi_fail(PHY_ERROR_LIMIT, "over %d sides of overlapping waters cut one collider", PHYI_MAX_CUTS);
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            p->cuts[depth + i] = i < other->side_count ? other->sides[i] : other->surface;
        }
        phyi_moments shared = {0};
        measure_cell(p, depth + count, &shared);
        if (shared.volume > NEGLIGIBLE_VOLUME * half.x * half.y * half.z) {
            for (size_t i = count; i-- > 0;) {
                p->cuts[depth + i] =
                    reversed(p->cuts[depth + i], i < other->side_count ? PHYI_INTERIOR : PHYI_INTERFACE);
                if (!add_remainder(p, depth + i + 1, other + 1, total)) {
                    return false;
                }
            }
            return true;
        }
    }
    measure_cell(p, depth, total);
    return true;
}

static bool add_part(phyi_immersion *immersion, const placed_piece *placed, const phyi_reach *reach,
                     const phyi_moments *moments, bool is_band, bool has_band) {
    const vec half = placed->piece.box.half;
    if (!(moments->volume > NEGLIGIBLE_VOLUME * half.x * half.y * half.z)) {
        return true;
    }
    phyi_wet_part *part = phyi_scratch_append(immersion->world, &immersion->parts);
    if (!part) {
        return false;
    }
    const vec offset = vec_scale(moments->first, 1 / moments->volume), up = reach->surface.normal;
    const vec center = vec_add(placed->piece.box.center, offset);
    const double waterplane = greater(moments->waterplane, 0);
    const tensor spread = tensor_along(tensor_scale(moments->second, 1 / moments->volume), tensor_outer(offset), -1);
    const tensor area = tensor_scale(tensor_along(moments->skin, tensor_outer(up), waterplane), 0.5);
    const vec point = frame_point(&placed->frame, center);
    const vec flow = phyi_water_velocity(reach->water, point, reach->surface.offset - vec_dot(up, center), reach->rise);
    part->water = &reach->water->record->settings;
    part->is_band = is_band;
    part->volume = moments->volume;
    part->center = frame_local_point(&immersion->frame, point);
    part->spread = spread;
    part->area = area;
    part->waterplane = waterplane;
    part->stiff_area = is_band ? greater(tensor_form(area, up), waterplane) : has_band ? 0 : waterplane;
    part->up = up;
    part->flow = (spatial){flow, reach->water->velocity.angular};
    part->is_stirred = vec_square(flow) + vec_square(part->flow.angular) > 0;
    part->is_in_waves = reach->rise != 0 && waterplane > 0;
    if (part->is_stirred) {
        part->flow = (spatial){frame_local_direction(&immersion->frame, flow),
                               frame_local_direction(&immersion->frame, part->flow.angular)};
    }
    if (!placed->is_aligned) {
        const rigid_frame frame = frame_relative(&immersion->frame, &placed->frame);
        part->spread = tensor_turn(&frame, spread);
        part->area = tensor_turn(&frame, area);
        part->up = frame_direction(&frame, up);
    }
    return true;
}

static bool is_light(const phyi_immersion *immersion, const placed_piece *placed, const phyi_reach *reach) {
    const vec half = placed->piece.box.half;
    const double shadow =
        4 * vec_dot(vec_abs(reach->surface.normal), (vec){half.y * half.z, half.z * half.x, half.x * half.y});
    return reach->water->record->settings.density * shadow * (double)placed->siblings * immersion->fall >
           LIGHT_STIFFNESS * immersion->mass;
}

static bool immerse_in(phyi_immersion *immersion, const placed_piece *placed, const phyi_reach *reach) {
    partition p; /* the cuts are set as they are needed */
    p.piece = &placed->piece;
    p.own = reach;
    for (size_t i = 0; i < reach->side_count; i++) {
        p.cuts[i] = reach->sides[i];
    }
    const bool has_band = is_light(immersion, placed, reach);
    phyi_moments wet = {0};
    if (!add_remainder(&p, reach->side_count, immersion->reaches.items, &wet) ||
        !add_part(immersion, placed, reach, &wet, false, has_band)) {
        return false;
    }
    if (!has_band || span_over(p.piece, &reach->surface).highest < -immersion->fall) {
        return true;
    }
    phyi_cut top = reach->surface, *floor = &p.cuts[reach->side_count];
    *floor = reversed(top, PHYI_SKIN);
    floor->offset += immersion->fall;
    top.offset += immersion->fall;
    phyi_moments band = {0};
    phyi_clip(p.piece, p.cuts, reach->side_count + 1, &top, top.normal, &band);
    return add_part(immersion, placed, reach, &band, true, true);
}

static bool immerse_piece(phyi_immersion *immersion, const placed_piece *placed) {
    phyi_reach *reaches = immersion->reaches.items;
    for (size_t i = 0; i < immersion->reaches.count; i++) {
        if (!find_cuts(immersion, placed, &reaches[i]) ||
            (reaches[i].is_met && !immerse_in(immersion, placed, &reaches[i]))) {
            return false;
        }
    }
    if (immersion->measures_whole && acts_on(&reaches[0].water->record->settings, placed)) {
        phyi_moments whole = {0};
        phyi_clip(&placed->piece, NULL, 0, NULL, (vec){0, 1, 0}, &whole);
        immersion->whole_volume += whole.volume;
    }
    return true;
}

static region box_around(const phy_vec3 *points, size_t count) {
    vec lower = vec_from(points[0]), upper = lower;
    for (size_t i = 1; i < count; i++) {
        lower = vec_min(lower, vec_from(points[i]));
        upper = vec_max(upper, vec_from(points[i]));
    }
    return region_between(lower, upper);
}

/* A mesh lists each hull's vertices and triangles in turn. One with no inside has no hulls. */
static bool immerse_mesh(phyi_immersion *immersion, placed_piece *placed, const phy_mesh_def *mesh) {
    phyi_piece *piece = &placed->piece;
    piece->mesh = mesh;
    if (mesh->type == PHY_MESH_POLYGON) {
        piece->box = region_from(phy_mesh_bounds(piece->shape.mesh));
        piece->box.half.z = 0.5;
        placed->is_2d = true;
        return immerse_piece(immersion, placed);
    }
    const size_t hull_count = mesh->type == PHY_MESH_HULL || mesh->type == PHY_MESH_HULL_SET ? mesh->hull_count : 0;
    placed->siblings *= hull_count;
    for (size_t hull = 0, vertex = 0, triangle = 0; hull < hull_count; hull++) {
        piece->box = box_around(mesh->vertices + vertex, mesh->hull_sizes[hull]);
        piece->first_triangle = triangle;
        vertex += mesh->hull_sizes[hull];
        while (triangle < mesh->triangle_count && mesh->indices[3 * triangle] < vertex) {
            triangle++;
        }
        piece->triangle_count = triangle - piece->first_triangle;
        if (!immerse_piece(immersion, placed)) {
            return false;
        }
    }
    return true;
}

static vec half_extents_of(const phy_shape *shape) {
    const double radius = shape->radius;
    switch (shape->type) {
    case PHY_SPHERE:
        return vec_splat(radius);
    case PHY_CAPSULE:
        return (vec){radius, radius + shape->half_height, radius};
    case PHY_CYLINDER:
        return (vec){radius, shape->half_height, radius};
    case PHY_CIRCLE:
        return (vec){radius, radius, 0.5};
    case PHY_RECTANGLE:
        return (vec){shape->half_extents.x, shape->half_extents.y, 0.5};
    default:
        return vec_from(shape->half_extents);
    }
}

static bool immerse_collider(phyi_immersion *immersion, phy_collider collider) {
    const phy_collider_def def = phy_collider_definition(immersion->world, collider);
    if (def.is_trigger || def.shape.type == PHY_PLANE) {
        return true;
    }
    const rigid_frame *axes = &immersion->frame;
    placed_piece placed = {.piece = {.shape = def.shape, .box.half = half_extents_of(&def.shape)},
                           .frame = *axes,
                           .is_aligned = phyi_same_pose(def.pose, immersion->pose),
                           .is_2d = def.shape.type == PHY_CIRCLE || def.shape.type == PHY_RECTANGLE,
                           .filter = phy_filter_widen(def.filter, def.wide_filter),
                           .siblings = immersion->colliders.count};
    if (!placed.is_aligned) {
        const rigid_frame base = frame_from(immersion->pose), own = frame_from(def.pose);
        const rigid_frame local = frame_relative(&base, &own);
        placed.frame = frame_multiply(axes, &local);
    }
    if (def.shape.type != PHY_MESH) {
        return immerse_piece(immersion, &placed);
    }
    const phy_mesh_def mesh = phy_mesh_definition(def.shape.mesh);
    return immerse_mesh(immersion, &placed, &mesh);
}

bool phyi_immerse(phyi_immersion *immersion, phy_body body) {
    immersion->parts.count = 0;
    bool good = phyi_scratch_list_colliders(immersion->world, body, &immersion->colliders);
    const phy_collider *colliders = immersion->colliders.items;
    for (size_t i = 0; good && i < immersion->colliders.count; i++) {
        good = immerse_collider(immersion, colliders[i]);
    }
    return good;
}
