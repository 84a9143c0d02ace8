/* Seeded random shapes and small meshes, and slow but plain geometry to check the library against. */
#ifndef PHYSICS_TESTS_GEOMETRY_SAMPLES_H
#define PHYSICS_TESTS_GEOMETRY_SAMPLES_H

#include "base/frame.h"
#include "geometry/geometry.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, #actual, __LINE__)
void check_near(double actual, double expected, double tolerance, const char *text, int line);

enum {
    CONVEX_KINDS = 6 /* sphere, box, capsule, cylinder, a hull of few points and one of many */
};

void sample_seed(uint64_t seed);
float sample_between(float lower, float upper);
uint32_t sample_below(uint32_t count);
phy_vec3 sample_point(float reach);
phy_vec3 sample_direction(void);
/* One in four is made of quarter turns, which line faces and edges up exactly. */
phy_quat sample_rotation(void);
/* Reaches at most about 1.5 * size from its origin. Release its mesh. */
phy_shape sample_convex(int kind, float size);

/* The support distance: the largest dot(point, direction) over a convex shape, from its formula or all of its
 * vertices. */
double support_distance(const phy_shape *shape, phy_pose pose, phy_vec3 direction);

typedef struct soup {
    phy_vec3 vertices[3 * 4096];
    uint32_t indices[3 * 4096];
    uint32_t count;
} soup;

/* Triangles are added unwelded, in a random winding. */
void soup_add_triangle(soup *triangles, phy_vec3 a, phy_vec3 b, phy_vec3 c);
void soup_add_quad(soup *triangles, phy_vec3 corner, phy_vec3 along, phy_vec3 across);
void soup_add_box(soup *triangles, phy_vec3 lower, phy_vec3 upper);
/* Empties the soup. */
phy_shape soup_finish(soup *triangles);

/* Corner i of a box has a bit for each axis. */
void box_corners(phy_vec3 center, phy_vec3 half, phy_vec3 corners[8]);

#endif
