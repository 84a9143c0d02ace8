/* Worlds on the builtin backend for its own tests. Every call must succeed. */
#ifndef TESTS_BUILTIN_WORLDS_H
#define TESTS_BUILTIN_WORLDS_H

#include <physics/builtin.h>
#include <physics/physics.h>

#include <setjmp.h>
#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

#define GRAVITY 9.81f

#define assert_between(value, least, most) check_between(value, least, most, #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                                        \
    assert_between(value, (expected) - (tolerance), (expected) + (tolerance))

void check_between(float value, float least, float most, const char *text, const char *file, int line);

/* `options` may be NULL. */
phy_world *make_world(const phy_builtin_options *options);

phy_shape box(float half_x, float half_y, float half_z);
phy_body add_body(phy_world *world, const phy_body_def *body, const phy_collider_def *collider);
phy_body add_shape(phy_world *world, phy_body_type type, phy_shape shape, phy_vec3 position);
void add_ground(phy_world *world); /* the plane y = 0 */

void step(phy_world *world, int count);
phy_vec3 position_of(const phy_world *world, phy_body body);

#ifdef __cplusplus
}
#endif
#endif
