/* What acts on a coordinate by itself: limits, friction, springs, damping and armature, and MuJoCo's soft constraints.
 */
#ifndef PHYSICS_IO_ROBOT_MJCF_PASSIVE_H
#define PHYSICS_IO_ROBOT_MJCF_PASSIVE_H

#include "io/robot/mjcf/values.h"

/* A constraint's solref and solimp. */
typedef struct mjcf_softness {
    const mjtNum *reference, *impedance;
} mjcf_softness;

static inline mjcf_softness robot_mjcf_softness(const mjtNum *solrefs, const mjtNum *solimps, int id) {
    return (mjcf_softness){solrefs + mjNREF * id, solimps + mjNIMP * id};
}

/* The attributes that joints and tendons share. */
typedef struct mjcf_passive {
    phy_range limits;
    mjtNum margin, friction, stiffness, damping, armature;
    const mjtNum *stiffness_terms, *damping_terms; /* those past the linear one */
    mjcf_softness limit_softness, friction_softness;
    mjtNum inverse_mass; /* along the coordinate, as MuJoCo estimates it */
} mjcf_passive;

/* Sets those of them that the model's flags leave on. */
void robot_read_mjcf_passive(const mjcf_reader *reader, const mjcf_passive *passive, robot_axis *axis);

/* The linear coefficient of a spring or damper, with a note for the rest of it; 0 if `flag` turns it off. */
float robot_mjcf_coefficient(const mjcf_reader *reader, mjtDisableBit flag, mjtNum linear, const mjtNum *higher_terms);

/* Whether a constraint gives way or bounces more than MuJoCo's default one, which stands for rigid. */
bool robot_mjcf_is_soft(mjcf_softness softness);

/* The spring that yields as far as the constraint does under a steady load, and as slowly. */
phy_spring robot_mjcf_equivalent_spring(mjcf_softness softness, mjtNum inverse_mass);

/* That spring, with a note that names `what`; or zero for a constraint that is rigid. */
phy_spring robot_mjcf_spring(const mjcf_reader *reader, mjcf_softness softness, mjtNum inverse_mass, const char *what);

#endif
