#include "io/robot/mjcf/passive.h"

#include "base/values.h"
#include "io/common/notes.h"

/* MuJoCo's soft constraint, as its chapter on computation gives it. At an error r, with an impedance d and an inverse
 * mass A, its force is -(K d r + B r' + r'') / R, where R = A (1 - d) / d. The impedance grows from solimp[0] to
 * solimp[1] as the error grows to solimp[2]. */
typedef struct constraint_law {
    mjtNum stiffness, damping, impedance; /* K, B and the final d */
} constraint_law;

static mjtNum clamp_impedance(mjtNum impedance) {
    return mju_clip(impedance, mjMINIMP, mjMAXIMP);
}

static constraint_law law_of(mjcf_softness softness) {
    mjtNum fallback[mjNREF];
    mj_defaultSolRefImp(fallback, NULL);
    const mjtNum *given = (softness.reference[0] > 0) == (softness.reference[1] > 0) ? softness.reference : fallback;
    const mjtNum d = clamp_impedance(softness.impedance[1]);
    const mjtNum impedance = softness.impedance[2] > 0 ? d : (clamp_impedance(softness.impedance[0]) + d) / 2;
    if (given[0] > 0) { /* a time constant and a damping ratio */
        return (constraint_law){1 / pow(d * given[0] * given[1], 2), 2 / (d * given[0]), impedance};
    }
    return (constraint_law){-given[0] / (d * d), -given[1] / d, impedance};
}

/* Its steady stiffness for a unit mass. */
static mjtNum unit_stiffness(constraint_law law) {
    return law.stiffness * law.impedance * law.impedance / (1 - law.impedance);
}

/* Whether it is soft once its impedance has grown. */
static bool stays_soft(mjcf_softness softness) {
    const mjtNum rounding = 0.999;
    mjtNum reference[mjNREF], impedance[mjNIMP];
    mj_defaultSolRefImp(reference, impedance);
    const constraint_law law = law_of(softness), usual = law_of((mjcf_softness){reference, impedance});
    const bool bounces = law.damping * law.damping < rounding * 4 * law.stiffness;
    return bounces || unit_stiffness(law) < rounding * unit_stiffness(usual);
}

static bool starts_soft(mjcf_softness softness) {
    mjtNum usual[mjNIMP];
    mj_defaultSolRefImp(NULL, usual);
    return softness.impedance[0] < usual[0] && softness.impedance[2] > usual[2];
}

bool robot_mjcf_is_soft(mjcf_softness softness) {
    return stays_soft(softness) || starts_soft(softness);
}

phy_spring robot_mjcf_equivalent_spring(mjcf_softness softness, mjtNum inverse_mass) {
    const constraint_law law = law_of(softness);
    const mjtNum regularizer = fmax(mjMINVAL, inverse_mass * (1 - law.impedance) / law.impedance);
    return (phy_spring){fminf((float)(law.stiffness * law.impedance / regularizer), PHYI_LARGEST),
                        fminf((float)(law.damping / regularizer), PHYI_LARGEST)};
}

phy_spring robot_mjcf_spring(const mjcf_reader *reader, mjcf_softness softness, mjtNum inverse_mass, const char *what) {
    if (stays_soft(softness)) {
        import_note(reader->model->job, PHY_IMPORT_APPROXIMATED, "its %s became a linear spring and damper", what);
        return robot_mjcf_equivalent_spring(softness, inverse_mass);
    }
    if (starts_soft(softness)) {
        import_note(reader->model->job, PHY_IMPORT_APPROXIMATED, "its %s over the width of its solimp is left rigid",
                    what);
    }
    return (phy_spring){0, 0};
}

float robot_mjcf_coefficient(const mjcf_reader *reader, mjtDisableBit flag, mjtNum linear, const mjtNum *higher_terms) {
    const char *what = flag == mjDSBL_SPRING ? "stiffness" : "damping";
    if (!robot_mjcf_enabled(reader->compiled, (int)flag)) {
        return 0;
    }
    if (robot_mjcf_any(higher_terms, mjNPOLY)) {
        import_note(reader->model->job, PHY_IMPORT_APPROXIMATED, "its %s keeps only its linear term", what);
    }
    if (linear < 0) {
        import_note(reader->model->job, PHY_IMPORT_LEFT_OUT, "a negative %s has no effect", what);
    }
    return (float)fmax(linear, 0);
}

/* A limit acts from its margin on. Margins that overlap hold the coordinate in the middle. */
static phy_range within_margin(phy_range limits, float margin) {
    const float middle = (limits.lower + limits.upper) / 2;
    return (phy_range){fminf(limits.lower + margin, middle), fmaxf(limits.upper - margin, middle)};
}

void robot_read_mjcf_passive(const mjcf_reader *reader, const mjcf_passive *passive, robot_axis *axis) {
    if (isfinite(passive->limits.upper) && robot_mjcf_enabled(reader->compiled, mjDSBL_LIMIT | mjDSBL_CONSTRAINT)) {
        axis->range = within_margin(passive->limits, (float)passive->margin);
        axis->limit_spring =
            robot_mjcf_spring(reader, passive->limit_softness, passive->inverse_mass, "limit's softness");
    }
    if (passive->friction > 0 && robot_mjcf_enabled(reader->compiled, mjDSBL_FRICTIONLOSS | mjDSBL_CONSTRAINT)) {
        axis->friction = (float)passive->friction;
        if (robot_mjcf_is_soft(passive->friction_softness)) {
            import_note(reader->model->job, PHY_IMPORT_APPROXIMATED, "its soft friction holds with no creep");
        }
    }
    axis->stiffness = robot_mjcf_coefficient(reader, mjDSBL_SPRING, passive->stiffness, passive->stiffness_terms);
    axis->damping = robot_mjcf_coefficient(reader, mjDSBL_DAMPER, passive->damping, passive->damping_terms);
    axis->armature = (float)passive->armature;
}
