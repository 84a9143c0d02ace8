/* With J the middle moment, the energy is L^2 / 2J plus, for each other axis, L_i^2 (1/I_i - 1/J) / 2. Each of the
 * three terms alone gives a steady rotation, about the angular momentum or about that axis, and they are taken
 * in turn. */
#include "backends/mujoco/model/free_rotation.h"

typedef struct top {
    pmj_quat turn;
    vec momentum; /* in the body's axes */
} top;

static void turn_about(top *body, int axis, double rate_per_momentum) {
    const pmj_quat turn =
        quat_from_rotation_vector(vec_scale(vec_multiply(body->momentum, vec_axis(axis)), rate_per_momentum));
    body->turn = quat_multiply(body->turn, turn);
    body->momentum = quat_unrotate(turn, body->momentum);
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
    top body = {quat_from_rotation_vector(vec_scale(momentum, time * inverse[middle])), momentum};
    if (inverse[first] != inverse[second]) {
        turn_about(&body, first, time / 2 * (inverse[first] - inverse[middle]));
        turn_about(&body, second, time * (inverse[second] - inverse[middle]));
        turn_about(&body, first, time / 2 * (inverse[first] - inverse[middle]));
        *spin = vec_multiply(body.momentum, vec_load(inverse));
    }
    return body.turn;
}
