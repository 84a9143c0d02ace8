/* The robot loader's entry points. */
#include "io/common/load.h"
#include "base/defs.h"
#include "io/common/files.h"
#include "io/common/notes.h"
#include "io/robot/create/bodies.h"
#include "io/robot/create/drives.h"
#include "io/robot/create/joints.h"
#include "io/robot/create/mass.h"
#include "io/robot/create/result.h"
#include "io/robot/create/self_collision.h"
#include "io/robot/create/start.h"
#include "io/robot/urdf/urdf.h"
#ifdef PHYSICS_HAS_MJCF
#include "io/robot/mjcf/compile.h"
#include "io/robot/mjcf/forces.h"
#include "io/robot/mjcf/mjcf.h"
#endif

#include <locale.h>
#include <string.h>

typedef struct robot_load {
    robot_model model;
    import_bytes in_memory;
    bool apply_gravity;
#ifdef PHYSICS_HAS_MJCF
    mjModel *compiled;
    mjcf_reader mjcf; /* zero for a URDF */
#endif
    phy_robot *result;
} robot_load;

void phy_robot_def_init(phy_robot_def *def, size_t size) {
    const phy_robot_def defaults = {.options.pose = phy_pose_identity()};
    phyi_write_def(def, size, &defaults, sizeof defaults);
}

static void read_model(robot_load *load) {
    import_job *job = load->model.job;
    const xml_element *root = robot_xml_parse(job, import_open_scene(job, load->in_memory), "");
    if (strcmp(root->name, "robot") == 0) {
        if (load->model.keyframe) {
            import_nowhere(job);
            import_fail(job, PHY_ERROR_INVALID, "there is no keyframe \"%.100s\"; a URDF has none",
                        load->model.keyframe);
        }
        robot_read_urdf(&load->model, root);
    } else if (strcmp(root->name, "mujoco") == 0) {
#ifdef PHYSICS_HAS_MJCF
        robot_compile_mjcf(job, root, load->model.keyframe != NULL, &load->compiled);
        load->mjcf = robot_read_mjcf(&load->model, load->compiled);
#else
        import_nowhere(job);
        import_fail(job, PHY_ERROR_UNSUPPORTED,
                    "this is MJCF, which MuJoCo parses, and libphysics was built without MuJoCo; it reads only URDF");
#endif
    } else {
        robot_xml_at(job, root, "");
        import_fail(job, PHY_ERROR_FORMAT, "the root element must be URDF's <robot> or MJCF's <mujoco>");
    }
}

static void run_stages(void *context) {
    robot_load *load = context;
    robot_model *model = &load->model;
    import_job *job = model->job;
    read_model(load);
    robot_apply_couplings(model);

    const phy_vec3 gravity = {model->gravity.x, model->gravity.z, -model->gravity.y};
    const bool differs = model->has_gravity && phy_vec3_distance(gravity, phy_world_gravity(job->world)) > 1e-5f;
    if (differs && !load->apply_gravity) {
        import_at(job, "<option>");
        import_note(job, PHY_IMPORT_LEFT_OUT, "its gravity of (%g, %g, %g) is not the world's", gravity.x, gravity.y,
                    gravity.z + 0);
    }
    import_create_root(job, model->name);
    robot_create_bodies(model);
    robot_set_masses(model);
    robot_sum_actuators(model);
    robot_create_joints(model);
    robot_exclude_pairs(model);
    robot_set_velocities(model);
#ifdef PHYSICS_HAS_MJCF
    robot_make_mjcf_forces(&load->mjcf, &load->compiled);
#endif
    load->result = robot_finish(model);
    if (differs && load->apply_gravity) { /* last, since nothing would undo it */
        import_at(job, "<option>");
        import_check(job, phy_world_set_gravity(job->world, gravity));
    }
    robot_put_to_sleep(model);
}

/* Numbers in files have a decimal point, whatever the game's locale has. */
static void run_in_plain_locale(import_job *job, robot_load *load) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t outer = uselocale(plain);
    import_guard(job, run_stages, load);
    uselocale(outer);
    if (plain) {
        freelocale(plain);
    }
}

static phy_robot *load_from(phy_world *world, const char *path, import_bytes in_memory, const phy_robot_def *given) {
    phy_robot_def def = phy_robot_def_default();
    import_job job;
    if (!import_copy_def(world, &def, sizeof def, given, "phy_robot_def") ||
        !import_begin(&job, world, path ? path : in_memory.data, path, &def.options)) {
        return NULL;
    }
    if ((unsigned)def.base > PHY_ROBOT_BASE_FLOATING) {
        phy_report_error(world, PHY_ERROR_INVALID, "phy_robot_def: base is not a phy_robot_base");
        return NULL;
    }
    robot_load load = {
        .model = {.job = &job, .base = def.base, .keyframe = def.keyframe, .use_before_step = def.use_before_step},
        .in_memory = in_memory,
        .apply_gravity = def.apply_gravity};
    run_in_plain_locale(&job, &load);
#ifdef PHYSICS_HAS_MJCF
    mj_deleteModel(load.compiled);
#endif
    if (job.status != PHY_OK && load.model.forces) {
        load.model.forces->release(load.model.forces);
    }
    return import_end(&job) ? load.result : NULL;
}

phy_robot *phy_robot_load(phy_world *world, const char *path, const phy_robot_def *def) {
    return load_from(world, path, (import_bytes){NULL, 0}, def);
}

phy_robot *phy_robot_load_memory(phy_world *world, const void *data, size_t size, const phy_robot_def *def) {
    return load_from(world, NULL, (import_bytes){data, size}, def);
}
