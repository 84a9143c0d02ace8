/* A plain Bullet collision world with the same colliders as one of ours. */
#ifndef PHYSICS_TESTS_QUERIES_BULLET_ORACLE_H
#define PHYSICS_TESTS_QUERIES_BULLET_ORACLE_H

#include <physics/physics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bullet_oracle bullet_oracle;

bullet_oracle *bullet_oracle_create(const phy_world *world);
void bullet_oracle_destroy(bullet_oracle *oracle);

/* The closest hit of btCollisionWorld::rayTest: its collider, point, normal and distance. */
bool bullet_oracle_ray(const bullet_oracle *oracle, phy_vec3 from, phy_vec3 to, phy_hit *hit);

#ifdef __cplusplus
}
#endif
#endif
