/* The Jacobi eigenvalue method. */
#include "base/principal_axes.h"

#include <stdbool.h>
#include <string.h>

enum {
    MAX_SWEEPS = 16 /* of the Jacobi method, which converges quadratically */
};

/* A product of inertia below this fraction of the moments is rounding error, and is treated as zero. */
static const double NEGLIGIBLE_PRODUCT = 1e-9;

/* One Jacobi rotation: rotates the tensor about an axis by the smaller angle that zeroes the product of inertia of
 * the other two, and accumulates the rotation in the quaternion. Returns false if the product was already
 * negligible. It uses square roots and no trigonometry, so the result is the same with any C library. */
static bool jacobi_rotate(double tensor[3][3], int axis, double quaternion[4]) {
    const int p = (axis + 1) % 3;
    const int q = (axis + 2) % 3;
    const double product = tensor[p][q];
    if (!(fabs(product) > NEGLIGIBLE_PRODUCT * sqrt(fabs(tensor[p][p] * tensor[q][q])))) {
        return false;
    }
    const double cotangent = (tensor[p][p] - tensor[q][q]) / (2 * product); /* of twice the angle */
    const double tangent = copysign(1, cotangent) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
    const double cosine = 1 / sqrt(tangent * tangent + 1);
    const double sine = tangent * cosine;
    const double with_p = tensor[axis][p];
    const double with_q = tensor[axis][q];
    tensor[p][p] += tangent * product;
    tensor[q][q] -= tangent * product;
    tensor[p][q] = tensor[q][p] = 0;
    tensor[axis][p] = tensor[p][axis] = cosine * with_p + sine * with_q;
    tensor[axis][q] = tensor[q][axis] = cosine * with_q - sine * with_p;

    const double half_cosine = sqrt((1 + cosine) / 2);
    const double half_sine = sine / (2 * half_cosine);
    const double old[4] = {quaternion[0], quaternion[1], quaternion[2], quaternion[3]};
    quaternion[axis] = half_cosine * old[axis] + half_sine * old[3];
    quaternion[p] = half_cosine * old[p] + half_sine * old[q];
    quaternion[q] = half_cosine * old[q] - half_sine * old[p];
    quaternion[3] = half_cosine * old[3] - half_sine * old[axis];
    return true;
}

vec phyi_principal_axes(const double tensor[3][3], phy_quat *rotation) {
    double turned[3][3];
    memcpy(turned, tensor, sizeof turned);
    double quaternion[4] = {0, 0, 0, 1};
    bool changed = true;
    for (int sweep = 0; sweep < MAX_SWEEPS && changed; sweep++) {
        changed = false;
        for (int axis = 0; axis < 3; axis++) {
            changed = jacobi_rotate(turned, axis, quaternion) || changed;
        }
    }
    *rotation = (phy_quat){(float)quaternion[0], (float)quaternion[1], (float)quaternion[2], (float)quaternion[3]};
    return (vec){turned[0][0], turned[1][1], turned[2][2]};
}
