#include "io/robot/mjcf/values.h"

#include "io/common/notes.h"

const char *robot_mjcf_name(const mjModel *compiled, mjtObj type, int id) {
    const char *name = mj_id2name(compiled, (int)type, id);
    return name ? name : "";
}

void robot_mjcf_at(import_job *job, const mjModel *compiled, mjtObj type, int id) {
    const char *name = robot_mjcf_name(compiled, type, id);
    import_at(job, *name ? "%s \"%.200s\"" : "%s %s%d", mju_type2Str((int)type), name, id);
}

bool robot_mjcf_defer(const mjcf_reader *reader, mjtObj type, int id, const char *what) {
    mjcf_deferred *deferred = reader->deferred;
    if (!deferred) {
        import_note(reader->model->job, PHY_IMPORT_LEFT_OUT,
                    "%s acts only with use_before_step and the file's own base", what);
        return false;
    }
    bool *flags = type == mjOBJ_ACTUATOR   ? deferred->actuators
                  : type == mjOBJ_TENDON   ? deferred->tendons
                  : type == mjOBJ_EQUALITY ? deferred->equalities
                                           : NULL;
    if (flags) {
        flags[id] = true;
    }
    deferred->any = true;
    return true;
}
