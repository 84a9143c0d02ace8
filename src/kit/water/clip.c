#include "kit/water/clip.h"

#include "kit/water/primitives.h"

enum {
    SIDES = 12,     /* of the prism that stands for a round shape */
    MAX_CORNERS = 6 /* of a clipped quadrilateral: five, or six if rounding has bent it */
};

typedef struct clipper {
    const phyi_cut *cuts, *surface;
    size_t cut_count;
    vec origin;                 /* of the tetrahedra */
    uint64_t has_apex;          /* a bit for each cut */
    vec apexes[PHYI_MAX_CUTS];  /* of each cap's fan */
    double determinants;        /* the sums below lack their constant factors */
    vec first, area, interface; /* the last two are vector areas */
    tensor second, skin;
} clipper;

/* For the tetrahedron (0, a, b, c) with s = a + b + c, the volume V is det(a, b, c) / 6, the first moment V s / 4, and
 * the second V (a a^T + b b^T + c c^T + s s^T) / 20. */
static void add_face(clipper *c, const vec *corners, size_t count, phyi_face_kind kind) {
    const vec a = vec_sub(corners[0], c->origin);
    const tensor of_a = tensor_outer(a);
    vec b = vec_sub(corners[1], c->origin), area = {0, 0, 0};
    tensor of_b = tensor_outer(b);
    for (size_t i = 2; i < count; i++) {
        const vec next = vec_sub(corners[i], c->origin), sum = vec_add(vec_add(a, b), next);
        const vec normal = vec_area(a, b, next);
        const tensor of_next = tensor_outer(next);
        const double determinant = vec_dot(a, normal);
        area = vec_add(area, normal);
        c->determinants += determinant;
        c->first = vec_along(c->first, sum, determinant);
        c->second = tensor_along(c->second, tensor_add(tensor_add(of_a, of_b), tensor_add(of_next, tensor_outer(sum))),
                                 determinant);
        b = next;
        of_b = of_next;
    }
    c->area = vec_add(c->area, area);
    const double square = vec_square(area);
    if (kind == PHYI_SKIN && square > 0) {
        c->skin = tensor_along(c->skin, tensor_outer(area), 1 / sqrt(square));
    } else if (kind == PHYI_INTERFACE) {
        c->interface = vec_add(c->interface, area);
    }
}

static void clip_face(clipper *c, size_t stage, const vec *corners, size_t count, phyi_face_kind kind);

static void add_to_cap(clipper *c, size_t stage, vec from, vec to) {
    if (!(c->has_apex >> stage & 1)) {
        c->has_apex |= (uint64_t)1 << stage;
        c->apexes[stage] = from;
        return;
    }
    clip_face(c, stage + 1, (vec[]){c->apexes[stage], from, to}, 3, c->cuts[stage].kind);
}

/* Cuts a face that has corners on both sides of a stage's plane, and passes on what is left. */
static void split_face(clipper *c, size_t stage, const vec *corners, const double *heights, size_t count,
                       phyi_face_kind kind) {
    vec kept[MAX_CORNERS];
    size_t kept_count = 0;
    unsigned exits = 0; /* the kept corners at which the outline leaves through the plane */
    for (size_t i = 0, last = count - 1; i < count; last = i++) {
        const bool is_out = heights[i] > 0;
        if (is_out != (heights[last] > 0)) {
            exits |= (unsigned)is_out << kept_count;
            const size_t in = is_out ? last : i,
                         out = is_out ? i : last; /* so that both faces of an edge round alike */
            kept[kept_count++] = vec_mix(corners[in], corners[out], heights[in] / (heights[in] - heights[out]));
        }
        if (!is_out) {
            kept[kept_count++] = corners[i];
        }
    }
    if (kept_count < 3) {
        return;
    }
    if (stage == c->cut_count) {
        add_face(c, kept, kept_count, kind);
        return;
    }
    clip_face(c, stage + 1, kept, kept_count < 4 ? kept_count : 4, kind);
    if (kept_count > 4) {
        clip_face(c, stage + 1, (vec[]){kept[0], kept[3], kept[4], kept[kept_count - 1]}, kept_count - 2, kind);
    }
    for (size_t i = 0; i < kept_count; i++) {
        if (exits >> i & 1) {
            add_to_cap(c, stage, kept[(i + 1) % kept_count], kept[i]);
        }
    }
}

/* Takes a convex face of three or four corners through the cuts from `stage` on, and then the surface. */
static void clip_face(clipper *c, size_t stage, const vec *corners, size_t count, phyi_face_kind kind) {
    for (; stage < c->cut_count + (c->surface != NULL); stage++) {
        const phyi_cut *cut = stage < c->cut_count ? &c->cuts[stage] : c->surface;
        double heights[4];
        size_t outside = 0;
        for (size_t i = 0; i < count; i++) {
            heights[i] = vec_dot(cut->normal, corners[i]) - cut->offset;
            outside += heights[i] > 0;
        }
        if (outside > 0) {
            if (outside < count) {
                split_face(c, stage, corners, heights, count, kind);
            }
            return;
        }
    }
    add_face(c, corners, count, kind);
}

static void clip_quad(clipper *c, vec first, vec second, vec third, vec fourth) {
    clip_face(c, 0, (vec[]){first, second, third, fourth}, 4, PHYI_SKIN);
}

static void clip_box(clipper *c, vec half) {
    const double x = half.x, y = half.y, z = half.z;
    const vec faces[6][4] = {
        {{x, -y, -z}, {x, y, -z}, {x, y, z}, {x, -y, z}}, {{-x, -y, -z}, {-x, -y, z}, {-x, y, z}, {-x, y, -z}},
        {{-x, y, -z}, {-x, y, z}, {x, y, z}, {x, y, -z}}, {{-x, -y, -z}, {x, -y, -z}, {x, -y, z}, {-x, -y, z}},
        {{-x, -y, z}, {x, -y, z}, {x, y, z}, {-x, y, z}}, {{-x, -y, -z}, {-x, y, -z}, {x, y, -z}, {x, -y, -z}}};
    for (int i = 0; i < 6; i++) {
        clip_face(c, 0, faces[i], 4, PHYI_SKIN);
    }
}

/* A solid of revolution about `axis`, from rings of (radius, height) that rise. Its cross-section is a regular polygon
 * of the circle's area, turned so that a side faces up: the water then cannot roll it, any more than a round one. */
static void clip_lathe(clipper *c, const double (*rings)[2], int ring_count, vec axis, vec up) {
    static const double a = 0.988457695936884, b = 0.7236012545582677, d = 0.2648564413786163;
    const double cosines[SIDES] = {a, b, d, -d, -b, -a, -a, -b, -d, d, b, a};
    const vec x = vec_unit_or(vec_along(up, axis, -vec_dot(up, axis)), (vec){1, 0, 0}), y = vec_cross(axis, x);
    vec spokes[SIDES + 1], points[2][SIDES + 1];
    for (int i = 0; i <= SIDES; i++) {
        spokes[i] = vec_along(vec_scale(x, cosines[i % SIDES]), y, cosines[(i + 9) % SIDES]);
    }
    for (int ring = 0; ring < ring_count; ring++) {
        vec *upper = points[ring % 2];
        const vec *lower = points[1 - ring % 2];
        for (int i = 0; i <= SIDES; i++) {
            upper[i] = vec_along(vec_scale(axis, rings[ring][1]), spokes[i], rings[ring][0]);
        }
        if (ring == 0 || rings[ring][1] > rings[ring - 1][1] || rings[ring][0] != rings[ring - 1][0]) {
            for (int i = 0; ring > 0 && i < SIDES; i++) {
                clip_quad(c, lower[i], lower[i + 1], upper[i + 1], upper[i]);
            }
        }
    }
}

static void clip_cylinder(clipper *c, double radius, double half_height, vec axis, vec up) {
    const double rings[4][2] = {{0, -half_height}, {radius, -half_height}, {radius, half_height}, {0, half_height}};
    clip_lathe(c, rings, 4, axis, up);
}

/* Its ends have rings at 30 and 60 degrees, widened by 5.7% to give each the volume of a hemisphere. */
static void clip_capsule(clipper *c, double r, double h, vec up) {
    const double wide = 0.9153521515034039 * r, narrow = 0.5284788110737934 * r;
    const double low = h + r / 2, high = h + 0.8660254037844386 * r;
    const double rings[8][2] = {{0, -h - r}, {narrow, -high}, {wide, -low},   {r, -h},
                                {r, h},      {wide, low},     {narrow, high}, {0, h + r}};
    clip_lathe(c, rings, 8, (vec){0, 1, 0}, up);
}

static void clip_hull(clipper *c, const phyi_piece *piece) {
    const uint32_t *index = piece->mesh->indices + 3 * piece->first_triangle;
    const phy_vec3 *vertices = piece->mesh->vertices;
    for (size_t i = 0; i < piece->triangle_count; i++, index += 3) {
        const vec corners[3] = {vec_from(vertices[index[0]]), vec_from(vertices[index[1]]),
                                vec_from(vertices[index[2]])};
        clip_face(c, 0, corners, 3, PHYI_SKIN);
    }
}

/* The triangles of a concave outline's fan overlap, but their signed moments still add up. */
static void clip_polygon(clipper *c, const phy_vec2 *points, size_t count) {
    double area = 0;
    for (size_t i = 0, last = count - 1; i < count; last = i++) {
        area += (double)points[last].x * points[i].y - (double)points[last].y * points[i].x;
    }
    const double z = area > 0 ? 0.5 : -0.5;
    const phy_vec2 hub = points[0];
    for (size_t i = 0, last = count - 1; i < count; last = i++) {
        const phy_vec2 p = points[last], q = points[i];
        clip_quad(c, (vec){p.x, p.y, -z}, (vec){q.x, q.y, -z}, (vec){q.x, q.y, z}, (vec){p.x, p.y, z});
        if (i >= 2) {
            clip_face(c, 0, (vec[]){{hub.x, hub.y, z}, {p.x, p.y, z}, {q.x, q.y, z}}, 3, PHYI_SKIN);
            clip_face(c, 0, (vec[]){{hub.x, hub.y, -z}, {q.x, q.y, -z}, {p.x, p.y, -z}}, 3, PHYI_SKIN);
        }
    }
}

static void clip_faces(clipper *c, const phyi_piece *piece, vec up) {
    const phy_shape *shape = &piece->shape;
    switch (shape->type) {
    case PHY_SPHERE:
        clip_capsule(c, shape->radius, 0, up);
        break;
    case PHY_CAPSULE:
        clip_capsule(c, shape->radius, shape->half_height, up);
        break;
    case PHY_CYLINDER:
        clip_cylinder(c, shape->radius, shape->half_height, (vec){0, 1, 0}, up);
        break;
    case PHY_CIRCLE:
        clip_cylinder(c, shape->radius, piece->box.half.z, (vec){0, 0, 1}, up);
        break;
    case PHY_MESH:
        if (piece->mesh->type == PHY_MESH_POLYGON) {
            clip_polygon(c, piece->mesh->points, piece->mesh->point_count);
        } else {
            clip_hull(c, piece);
        }
        break;
    default:
        clip_box(c, piece->box.half);
    }
}

void phyi_clip(const phyi_piece *piece, const phyi_cut *cuts, size_t cut_count, const phyi_cut *surface, vec up,
               phyi_moments *total) {
    if (cut_count == 0 && piece->shape.type != PHY_MESH) {
        phyi_add_primitive(piece, up, surface ? surface->offset : INFINITY, total);
        return;
    }
    const vec shift = vec_scale(up, surface ? surface->offset - vec_dot(up, piece->box.center) : 0);
    clipper c; /* the apexes are set as they are needed */
    c.cuts = cuts;
    c.surface = surface;
    c.cut_count = cut_count;
    c.origin = vec_add(piece->box.center, shift);
    c.has_apex = 0;
    c.determinants = 0;
    c.first = c.area = c.interface = vec_splat(0);
    c.second = c.skin = tensor_uniform(0);
    clip_faces(&c, piece, up);

    /* The vector areas of a closed surface add up to zero, which gives that of the missing cap. */
    const double waterplane = vec_dot(vec_sub(c.interface, surface ? c.area : vec_splat(0)), up) / 2;
    const phyi_moments part = {c.determinants / 6, vec_scale(c.first, 1.0 / 24), tensor_scale(c.second, 1.0 / 120),
                               tensor_scale(c.skin, 0.5), waterplane};
    phyi_add_moments(total, &part, shift);
}
