#include "io/robot/mjcf/values.h"

const char *robot_mjcf_name(const mjModel *compiled, mjtObj type, int id) {
    const char *name = mj_id2name(compiled, (int)type, id);
    return name ? name : "";
}

void robot_mjcf_at(import_job *job, const mjModel *compiled, mjtObj type, int id) {
    const char *name = robot_mjcf_name(compiled, type, id);
    import_at(job, *name ? "%s \"%.200s\"" : "%s %s%d", mju_type2Str((int)type), name, id);
}
