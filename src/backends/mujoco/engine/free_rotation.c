/* A symplectic splitting method for the free rigid body. With angular momentum L, principal moments I_i, and J the
 * middle one of them, the kinetic energy is
 *
 *    |L|^2 / 2J  +  sum over the other two axes of L_i^2 (1/I_i - 1/J) / 2
 *
 * Each term alone gives a steady rotation: the first about L, the others about their axes. The first commutes with
 * the rest, and the other two are composed by Strang splitting: half of one, all of the other, half of the first. */
#include "backends/mujoco/engine/free_rotation.h"

typedef struct rotor {
    pmj_quat rotation;
    vec momentum; /* in the body's axes */
} rotor;

static void rotate_about(rotor *body, int axis, double rate_per_momentum) {
    const pmj_quat rotation =
        quat_from_rotation_vector(vec_scale(vec_multiply(body->momentum, vec_axis(axis)), rate_per_momentum));
    body->rotation = quat_multiply(body->rotation, rotation);
    body->momentum = quat_unrotate(rotation, body->momentum);
}

pmj_quat pmj_rotate_freely(vec inertia, vec *spin, double time) {
    const double inverse[3] = {1 / inertia.x, 1 / inertia.y, 1 / inertia.z};
    int middle = 0;
    while (middle < 2 &&
           (inverse[(middle + 1) % 3] - inverse[middle]) * (inverse[(middle + 2) % 3] - inverse[middle]) > 0) {
        middle++;
    }
    const int first = (middle + 1) % 3, second = (middle + 2) % 3;
    const vec momentum = vec_multiply(inertia, *spin);
    rotor body = {quat_from_rotation_vector(vec_scale(momentum, time * inverse[middle])), momentum};
    if (inverse[first] != inverse[second]) {
        rotate_about(&body, first, time / 2 * (inverse[first] - inverse[middle]));
        rotate_about(&body, second, time * (inverse[second] - inverse[middle]));
        rotate_about(&body, first, time / 2 * (inverse[first] - inverse[middle]));
        *spin = vec_multiply(body.momentum, vec_load(inverse));
    }
    return body.rotation;
}
