/* A rig as games build one on Bullet alone: six-axis springs, and four substeps. */
#ifndef BENCH_PLAIN_RIG_H
#define BENCH_PLAIN_RIG_H

#include <physics/physics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench_plain_rig bench_plain_rig;

/* Copies the bodies, joints, springs, filters and exclusions of a world of spheres, capsules and boxes. */
bench_plain_rig *bench_plain_rig_create(const phy_world *world, const phy_body *bodies, size_t body_count,
                                        const phy_joint *joints, size_t joint_count);
void bench_plain_rig_destroy(bench_plain_rig *rig);

/* `poses` has one for each body, and says where the kinematic ones go. */
void bench_plain_rig_step(bench_plain_rig *rig, const phy_pose *poses);

#ifdef __cplusplus
}
#endif
#endif
