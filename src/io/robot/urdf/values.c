#include "io/robot/urdf/values.h"

#include "base/values.h"
#include "io/common/files.h"
#include "io/common/memory.h"
#include "io/common/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char spaces[] = " \t\r\n";

_Noreturn void robot_urdf_fail(import_job *job, const xml_element *element, const char *format, ...) {
    char cause[IMPORT_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    robot_xml_at(job, element, "");
    import_fail(job, PHY_ERROR_FORMAT, "%s", cause);
}

static _Noreturn void fail_as_xacro(import_job *job, const xml_element *element) {
    robot_urdf_fail(job, element, "this is a xacro template; expand it to URDF with xacro first");
}

/* Expanded templates keep ROS's "$(optenv NAME default)" and "$(find package)". The variable is not read. */
static const char *substitute(import_job *job, const xml_element *element, const char *text) {
    const char *close = strrchr(text, ')');
    if (close && import_starts_with(text, "$(optenv ")) {
        const char *name = text + strlen("$(optenv ");
        const char *fallback = name + strcspn(name, " )");
        fallback += strspn(fallback, " ");
        robot_xml_at(job, element, "");
        import_note(job, PHY_IMPORT_APPROXIMATED, "$(optenv) gives its default, whatever the environment holds");
        text = import_format(job, "%.*s%s", (int)(close - fallback), fallback, close + 1);
    } else if (close && (import_starts_with(text, "$(find ") || import_starts_with(text, "file://$(find "))) {
        const char *package = strchr(text, ' ') + 1;
        close = strchr(package, ')');
        text = import_format(job, "package://%.*s%s", (int)(close - package), package, close + 1);
    }
    if (strstr(text, "${") || strstr(text, "$(")) {
        fail_as_xacro(job, element);
    }
    return text;
}

static const char *text_of(import_job *job, const xml_element *element, const char *name) {
    const char *text = robot_xml_attribute(element, name);
    return text && strchr(text, '$') ? substitute(job, element, text) : text;
}

const xml_element *robot_urdf_required_child(import_job *job, const xml_element *element, const char *name) {
    const xml_element *child = robot_xml_child(element, name);
    if (!child) {
        robot_urdf_fail(job, element, "it has no <%s>", name);
    }
    return child;
}

const char *robot_urdf_required_text(import_job *job, const xml_element *element, const char *name) {
    const char *text = text_of(job, element, name);
    if (!text) {
        robot_urdf_fail(job, element, "it has no %s", name);
    }
    return text;
}

static void read_numbers(import_job *job, const xml_element *element, const char *name, double *out, size_t count) {
    const char *const text = text_of(job, element, name);
    if (!text) {
        return;
    }
    const char *rest = text;
    bool well_formed = true;
    for (size_t i = 0; i < count && well_formed; i++) {
        char *end;
        out[i] = strtod(rest, &end);
        end += end != rest && end[0] == ',' && end[1] == ' '; /* before a space, it is no decimal comma */
        well_formed = end != rest && strchr(spaces, *end) && !isnan(out[i]);
        rest = end;
    }
    if (!well_formed || rest[strspn(rest, spaces)] != 0) {
        robot_urdf_fail(job, element, "%s=\"%.100s\" must be %s, with \".\" as the decimal point", name, text,
                        count == 1 ? "a number" : "three numbers between spaces");
    }
}

static double bounded(import_job *job, const xml_element *element, const char *name, double number) {
    if (fabs(number) > PHYI_LARGEST) {
        robot_urdf_fail(job, element, "%s has %g, but must be no more than 1e12 in size", name, number);
    }
    return number;
}

/* Files write a huge number for "no limit", which is what a fallback of infinity stands for. */
double robot_urdf_number(import_job *job, const xml_element *element, const char *name, double fallback) {
    double number = fallback;
    read_numbers(job, element, name, &number, 1);
    return isinf(fallback) && copysign(1, fallback) * number > PHYI_LARGEST ? fallback
                                                                            : bounded(job, element, name, number);
}

float robot_urdf_not_negative(import_job *job, const xml_element *element, const char *name, float fallback) {
    const double amount = robot_urdf_number(job, element, name, fallback);
    if (amount < 0) {
        robot_urdf_fail(job, element, "%s is %g, but must be 0 or more", name, amount);
    }
    return (float)amount;
}

float robot_urdf_size(import_job *job, const xml_element *element, const char *name) {
    robot_urdf_required_text(job, element, name);
    const double size = robot_urdf_number(job, element, name, 0);
    if (size <= 0) {
        robot_urdf_fail(job, element, "%s is %g, but must be positive", name, size);
    }
    return (float)size;
}

phy_vec3 robot_urdf_vector(import_job *job, const xml_element *element, const char *name, phy_vec3 fallback) {
    double v[3] = {fallback.x, fallback.y, fallback.z};
    read_numbers(job, element, name, v, 3);
    return phy_vec3_make((float)bounded(job, element, name, v[0]), (float)bounded(job, element, name, v[1]),
                         (float)bounded(job, element, name, v[2]));
}

/* Roll about X, then pitch about Y, then yaw about Z, all of the parent's axes. */
phy_pose robot_urdf_origin(import_job *job, const xml_element *element) {
    const xml_element *origin = robot_xml_child(element, "origin");
    const phy_vec3 angles = robot_urdf_vector(job, origin, "rpy", phy_vec3_zero());
    const phy_quat roll = phy_quat_from_axis_angle(phy_vec3_make(1, 0, 0), angles.x);
    const phy_quat pitch = phy_quat_from_axis_angle(phy_vec3_make(0, 1, 0), angles.y);
    const phy_quat yaw = phy_quat_from_axis_angle(phy_vec3_make(0, 0, 1), angles.z);
    return phy_pose_make(robot_urdf_vector(job, origin, "xyz", phy_vec3_zero()),
                         phy_quat_multiply(yaw, phy_quat_multiply(pitch, roll)));
}

void robot_urdf_note_unknown(import_job *job, const xml_element *element, const char *const *known) {
    for (const xml_element *child = element ? element->first_child : NULL; child; child = child->next) {
        size_t i = 0;
        while (known[i] && strcmp(known[i], child->name) != 0) {
            i++;
        }
        if (import_starts_with(child->name, "xacro:")) {
            fail_as_xacro(job, child);
        }
        if (!known[i]) {
            import_at(job, "line %lu", child->line);
            import_note(job, PHY_IMPORT_LEFT_OUT, "<%.60s> is not read", child->name);
        }
    }
}
