#include "kit/water/primitives.h"

static const double PI = 3.14159265358979323846;

/* Integrals over a polygon, of 1, x, z, x^2, x z and z^2. */
typedef struct lamina {
    double area, x, z, xx, xz, zz;
} lamina;

/* A box seen along its axis y, with the water at a depth of level - slope_x x - slope_z z. Neither slope is negative.
 */
typedef struct footprint {
    double x, z; /* half extents */
    double slope_x, slope_z;
} footprint;

/* Adds the triangle from the origin to an edge, without the integrals' constant factors. */
static inline void add_edge(lamina *sum, double x0, double z0, double x1, double z1) {
    const double area = x0 * z1 - x1 * z0, x = x0 + x1, z = z0 + z1;
    *sum = (lamina){sum->area + area,
                    sum->x + area * x,
                    sum->z + area * z,
                    sum->xx + area * (x * x - x0 * x1),
                    sum->xz + area * (x * z + x0 * z0 + x1 * z1),
                    sum->zz + area * (z * z - z0 * z1)};
}

/* The share of an edge that is wet, from the depths at its deeper and its shallower end. */
static double wet_share(double deep, double shallow) {
    return shallow >= 0 ? 1 : deep <= 0 ? 0 : deep / (deep - shallow);
}

/* The part of a footprint where the depth is positive. It holds the deepest corner, (-x, -z), if it holds any. Also
 * gives the integral of the depth along the edges that face x, and along those that face z. */
static lamina wet_footprint(const footprint *f, double level, double sides[2]) {
    const double x = f->x, z = f->z, dx = f->slope_x * x, dz = f->slope_z * z;
    const double deepest = level + dx + dz, at_x = level - dx + dz, at_z = level + dx - dz, least = level - dx - dz;
    if (deepest <= 0) {
        sides[0] = sides[1] = 0;
        return (lamina){0};
    }
    if (least >= 0) {
        sides[0] = 4 * z * level;
        sides[1] = 4 * x * level;
        return (lamina){.area = 4 * x * z, .xx = 4 * x * z * x * x / 3, .zz = 4 * x * z * z * z / 3};
    }
    const double near_x = wet_share(deepest, at_x), far_x = wet_share(at_z, least);
    const double near_z = wet_share(deepest, at_z), far_z = wet_share(at_x, least);
    sides[0] = z * (near_z * (deepest + greater(at_z, 0)) + far_z * at_x);
    sides[1] = x * (near_x * (deepest + greater(at_x, 0)) + far_x * at_z);
    const double x0 = x * (2 * near_x - 1), z0 = z * (2 * far_z - 1), x1 = x * (2 * far_x - 1),
                 z1 = z * (2 * near_z - 1);
    lamina sum = {0};
    add_edge(&sum, -x, -z, x0, -z);
    add_edge(&sum, x0, -z, x0, z0);
    add_edge(&sum, x0, z0, x1, z1);
    add_edge(&sum, x1, z1, -x, z1);
    add_edge(&sum, -x, z1, -x, -z);
    return (lamina){sum.area / 2,        sum.x * (1.0 / 6),   sum.z * (1.0 / 6),
                    sum.xx * (1.0 / 12), sum.xz * (1.0 / 24), sum.zz * (1.0 / 12)};
}

/* The water that stands on a footprint: its volume, and its first moment with y measured from the base. */
static double column(const footprint *f, const lamina *base, double level, vec *first) {
    const double volume = level * base->area - f->slope_x * base->x - f->slope_z * base->z;
    const double x = level * base->x - f->slope_x * base->xx - f->slope_z * base->xz;
    const double z = level * base->z - f->slope_x * base->xz - f->slope_z * base->zz;
    *first = (vec){x, (level * volume - f->slope_x * x - f->slope_z * z) / 2, z};
    return volume;
}

/* With no component of `up` negative. The wet part is the water on the box's base less that on its top. Its second
 * moment is that of an even layer on the wet base, which only drag depends on. */
static phyi_moments wet_box(vec half, vec up, double level) {
    const double steepness = 1 / up.y, middle = level * steepness;
    const footprint f = {half.x, half.z, up.x * steepness, up.z * steepness};
    double low_sides[2], high_sides[2];
    const lamina base = wet_footprint(&f, middle + half.y, low_sides),
                 top = wet_footprint(&f, middle - half.y, high_sides);
    vec low, high;
    const double on_base = column(&f, &base, middle + half.y, &low), on_top = column(&f, &top, middle - half.y, &high);
    const double volume = on_base - on_top;
    if (!(volume > 0 && base.area > 0)) {
        return (phyi_moments){0};
    }
    const vec first = {low.x - high.x, low.y - high.y - half.y * (on_base + on_top), low.z - high.z};
    const double inverse = 1 / base.area, depth = volume * inverse, x = base.x * inverse, z = base.z * inverse;
    const tensor spread = {{base.xx * inverse - x * x, depth * depth * (1.0 / 12), base.zz * inverse - z * z},
                           {0, base.xz * inverse - x * z, 0}};
    return (phyi_moments){
        volume,
        first,
        tensor_along(tensor_scale(spread, volume), tensor_outer(first), 1 / volume),
        {.diagonal = {low_sides[0] - high_sides[0], base.area + top.area, low_sides[1] - high_sides[1]}},
        (base.area - top.area) * steepness};
}

/* Turns the axes round: 1 takes z to y, and 2 takes x to y. */
static vec cycled(vec v, int turns) {
    return turns == 1 ? (vec){v.y, v.z, v.x} : turns == 2 ? (vec){v.z, v.x, v.y} : v;
}

/* It is seen along the axis on which it is highest, and mirrored so that `up` is positive. */
static phyi_moments measure_box(vec half, vec up, double level) {
    const vec sign = {copysign(1, up.x), copysign(1, up.y), copysign(1, up.z)}, heights = vec_times(vec_abs(up), half);
    const int turns = heights.y >= heights.x && heights.y >= heights.z ? 0
                      : heights.z >= heights.x                         ? 1
                                                                       : 2,
              back = 3 - turns;
    const phyi_moments wet =
        wet_box(cycled(half, turns), cycled(vec_abs(up), turns), lesser(level, 2 * vec_sum(heights)));
    return (phyi_moments){
        wet.volume,
        vec_times(cycled(wet.first, back), sign),
        {cycled(wet.second.diagonal, back), vec_times(cycled(wet.second.across, back), tensor_outer(sign).across)},
        {.diagonal = cycled(wet.skin.diagonal, back)},
        wet.waterplane};
}

/* `along` for the direction `axis`, and `across` for those at right angles to it. */
static tensor axial_tensor(vec axis, double along, double across) {
    return tensor_along(tensor_uniform(across), tensor_outer(axis), along - across);
}

/* The cap of height h. At a height y above its lowest point, from which the moments are measured, it is a disc of area
 * pi (2 r y - y^2). */
static phyi_moments measure_sphere(double r, vec up, double level) {
    const double h = clamped(r + level, 0, 2 * r), cube = PI * h * h * h;
    const double facing_up = 2 * PI * h * (r - h + h * h / (3 * r));
    return (phyi_moments){PI * h * h * (r - h / 3), vec_scale(up, cube * (2 * r / 3 - h / 4)),
                          axial_tensor(up, cube * h * (r / 2 - h / 5), cube * (r * r / 3 - r * h / 4 + h * h / 20)),
                          axial_tensor(up, facing_up, PI * r * h - facing_up / 2), PI * h * (2 * r - h)};
}

/* A cylinder or a capsule along y, with the surface at sine x + cosine y = level. */
typedef struct round_shape {
    double radius, sine, cosine, level;
    phyi_moments sum;
} round_shape;

/* The part of a unit disc with x <= q. */
typedef struct segment {
    double q, half_chord, half_angle;
} segment;

/* The angle is acos(-q), by a continued fraction for the arc tangent: within 2e-5 rad, and alike on any platform. */
static segment segment_of(const round_shape *shape, double y, double radius) {
    const double reach = shape->level - shape->cosine * y, width = shape->sine * radius;
    if (fabs(reach) >= width) {
        return reach > 0 ? (segment){1, 0, PI} : (segment){-1, 0, 0};
    }
    const double q = reach / width, half_chord = sqrt(1 - q * q), t = q / (1 + half_chord), s = t * t;
    const double half_asin =
        t * (15015 + s * (19250 + s * (5943 + 256 * s))) / (15015 + s * (24255 + s * (11025 + 1225 * s)));
    return (segment){q, half_chord, greater(PI / 2 + 2 * half_asin, 0)};
}

/* Adds the discs between two heights, by Gauss's rule of four points. They are those of a sphere about the height
 * `center`, or of a cylinder if that is infinite. */
static void add_discs(round_shape *shape, double from, double to, double center) {
    static const double places[4] = {0.0694318442029737, 0.3300094782075719, 0.6699905217924281, 0.9305681557970263};
    static const double weights[4] = {0.1739274225687269, 0.3260725774312731, 0.3260725774312731, 0.1739274225687269};
    phyi_moments *sum = &shape->sum;
    const double r = shape->radius;
    for (int i = 0; to > from && i < 4; i++) {
        const double y = from + places[i] * (to - from), dy = weights[i] * (to - from);
        const double rise = center < INFINITY ? y - center : 0, square = greater(r * r - rise * rise, 0),
                     radius = sqrt(square);
        const segment s = segment_of(shape, y, radius);
        const double triangle = s.q * s.half_chord, cube = s.half_chord * s.half_chord * s.half_chord;
        const double volume = dy * square * (s.half_angle + triangle), x = dy * square * radius * cube * (-2.0 / 3);
        const double arc = dy / r;
        sum->volume += volume;
        sum->first.x += x;
        sum->first.y += volume * y;
        sum->second.diagonal.x += square * volume / 4 + 0.75 * radius * s.q * x;
        sum->second.diagonal.y += volume * y * y;
        sum->second.diagonal.z += square * volume / 4 - 0.25 * radius * s.q * x;
        sum->second.across.z += x * y;
        sum->skin.diagonal.x += arc * square * (s.half_angle - triangle);
        sum->skin.diagonal.y += arc * 2 * rise * rise * s.half_angle;
        sum->skin.diagonal.z += arc * square * (s.half_angle + triangle);
        sum->skin.across.z -= arc * 2 * rise * radius * s.half_chord;
        sum->waterplane += dy * 2 * radius * s.half_chord / shape->sine;
    }
}

/* The rule needs a smooth integrand, so the discs that are wholly wet are taken apart from those that the surface cuts,
 * which lie between the heights `low` and `high`. */
static void add_section(round_shape *shape, double from, double to, double center, double low, double high) {
    const double start = clamped(low, from, to), end = clamped(high, from, to);
    const bool is_sphere = center < INFINITY;
    const double depth = shape->level - (is_sphere ? shape->cosine * center : 0), pole = shape->cosine * shape->radius;
    if (!is_sphere || depth > -pole) {
        add_discs(shape, from, start, center);
    }
    add_discs(shape, start, end, center);
    if (is_sphere && depth > pole) {
        add_discs(shape, end, to, center);
    }
}

static void add_hemisphere(round_shape *shape, double from, double center) {
    const double r = shape->radius, depth = clamped(shape->level - shape->cosine * center, -r, r);
    const double middle = center + shape->cosine * depth, half = shape->sine * sqrt(r * r - depth * depth);
    add_section(shape, from, from + r, center, middle - half, middle + half);
}

static phyi_moments measure_round(double r, double half_height, bool has_caps, vec axis, vec up, double level) {
    const double least = 1e-7; /* of a sine or cosine, so that each can divide */
    const vec y = vec_scale(axis, copysign(1, vec_dot(up, axis))), across = vec_along(up, y, -vec_dot(up, y));
    const vec x = vec_unit_or(across, (vec){1, 0, 0});
    round_shape shape = {.radius = r,
                         .sine = greater(vec_length(across), least),
                         .cosine = greater(vec_dot(up, y), least),
                         .level = lesser(level, 2 * (r + half_height))};
    add_section(&shape, -half_height, half_height, INFINITY, (shape.level - shape.sine * r) / shape.cosine,
                (shape.level + shape.sine * r) / shape.cosine);
    for (int end = -1; end <= 1; end += 2) {
        if (has_caps) {
            add_hemisphere(&shape, end < 0 ? -half_height - r : half_height, end * half_height);
        } else {
            const segment s = segment_of(&shape, end * half_height, r);
            shape.sum.skin.diagonal.y += r * r * (s.half_angle + s.q * s.half_chord);
        }
    }
    const rigid_frame axes = {x, y, vec_cross(x, y), {0, 0, 0}};
    return (phyi_moments){shape.sum.volume, frame_direction(&axes, shape.sum.first),
                          tensor_turn(&axes, shape.sum.second), tensor_turn(&axes, shape.sum.skin),
                          shape.sum.waterplane};
}

void phyi_add_primitive(const phyi_piece *piece, vec up, double level, phyi_moments *total) {
    const phy_shape_type type = piece->shape.type;
    const double radius = piece->shape.radius;
    const phyi_moments part =
        type == PHY_SPHERE                         ? measure_sphere(radius, up, level)
        : type == PHY_BOX || type == PHY_RECTANGLE ? measure_box(piece->box.half, up, level)
        : type == PHY_CIRCLE
            ? measure_round(radius, piece->box.half.z, false, (vec){0, 0, 1}, up, level)
            : measure_round(radius, piece->shape.half_height, type == PHY_CAPSULE, (vec){0, 1, 0}, up, level);
    phyi_add_moments(total, &part, vec_scale(up, type == PHY_SPHERE ? -radius : 0));
}
