/* Rewriting an MJCF document before MuJoCo sees it. */
#include "io/common/files.h"
#include "io/robot/mjcf.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Sections that do not affect the motion, and could fail the load or ask for any amount of memory. They are emptied
 * rather than dropped, because MuJoCo refuses an included file with nothing in it. */
static const char *const emptied[] = {"visual", "statistic", "size", "custom", "sensor", "keyframe", "extension", NULL};

static const char *const dropped[] = {"skin", "layer", NULL};
static const char *const soft_bodies[] = {"flex", "flexcomp", NULL};
static const char *const xml_references[] = {"include", "model", NULL};
static const char *const folder_attributes[] = {"meshdir", "texturedir", "assetdir", "dir", NULL};

typedef struct screening {
    import_job *job;
    const char *file;
    mjcf_budget *budget;
    import_list text;
    unsigned long line;
    double inserted; /* how often this file brings in others */
} screening;

/* Some of MuJoCo's element names ignore case. */
static bool is_among(const char *name, const char *const *names) {
    while (*names && strcasecmp(name, *names) != 0) {
        names++;
    }
    return *names != NULL;
}

static void write_bytes(screening *screen, const char *text, size_t length) {
    memcpy(import_extend(screen->job, &screen->text, length, 1), text, length);
}

static void write_text(screening *screen, const char *text) {
    write_bytes(screen, text, strlen(text));
}

static void write_escaped(screening *screen, const char *text) {
    while (*text) {
        const size_t plain = strcspn(text, "&<\"");
        write_bytes(screen, text, plain);
        text += plain;
        if (*text) {
            write_text(screen, *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&quot;");
            text++;
        }
    }
}

/* MuJoCo joins a relative path to its file's folder, which has the scheme, and takes any other as it is. */
static void write_attribute(screening *screen, const xml_element *element, const char *name, const char *value) {
    const bool is_path = import_starts_with(name, "file") || is_among(name, folder_attributes);
    const bool refers_to_xml = is_among(element->name, xml_references);
    if (strcmp(name, "texture") == 0 || (refers_to_xml && strcmp(name, "content_type") == 0)) {
        return;
    }
    write_text(screen, " ");
    write_text(screen, name);
    write_text(screen,
               is_path && (value[0] == '/' || value[0] == '\\' || strchr(value, ':')) ? "=\"" MJCF_SCHEME : "=\"");
    write_escaped(screen, value);
    write_text(screen, is_path && refers_to_xml ? MJCF_XML_MARK "\"" : "\"");
}

/* The product of the numbers in an attribute, or 1. */
static double product_of(const xml_element *element, const char *name) {
    double product = 1;
    const char *text = robot_xml_attribute(element, name);
    for (char *end; text; text = end == text ? NULL : end) {
        product *= fmax(1, strtod(text, &end));
    }
    return product;
}

/* Returns how many copies of the element's children there will be. */
static double charge(screening *screen, const xml_element *element, double copies) {
    mjcf_budget *budget = screen->budget;
    copies *= product_of(element, "count"); /* <replicate> and <composite> */
    budget->elements += copies;
    if (strcmp(element->name, "attach") == 0) {
        screen->inserted += copies;
    } else if (strcasecmp(element->name, "include") == 0) {
        screen->inserted = fmax(screen->inserted, copies);
    }
    if (++budget->written > PHY_ROBOT_MAX_MJCF_WRITTEN || !(budget->elements <= PHY_ROBOT_MAX_MJCF_ELEMENTS)) {
        robot_xml_at(screen->job, element, screen->file);
        import_fail(screen->job, PHY_ERROR_LIMIT, "the model is past the limit of %d elements, or %d with their copies",
                    PHY_ROBOT_MAX_MJCF_WRITTEN, PHY_ROBOT_MAX_MJCF_ELEMENTS);
    }
    if (strcmp(element->name, "hfield") == 0 || robot_xml_attribute(element, "builtin")) {
        const double triangles =
            2 * product_of(element, "nrow") * product_of(element, "ncol") * product_of(element, "params");
        robot_xml_at(screen->job, element, screen->file);
        import_charge_triangles(screen->job, (size_t)fmin(triangles, PHY_IMPORT_MAX_TRIANGLES + 1.0));
    }
    return copies;
}

static void refuse_unless_rigid(const screening *screen, const xml_element *element) {
    if (is_among(element->name, soft_bodies)) {
        robot_xml_at(screen->job, element, screen->file);
        import_fail(screen->job, PHY_ERROR_UNSUPPORTED, "this is a deformable body, and only rigid ones are simulated");
    }
    if (strcmp(element->name, "plugin") == 0) {
        robot_xml_at(screen->job, element, screen->file);
        import_fail(screen->job, PHY_ERROR_UNSUPPORTED, "it needs one of MuJoCo's plug-ins, which no backend runs");
    }
}

static void write_element(screening *screen, const xml_element *element, double copies) {
    if (is_among(element->name, dropped)) {
        return;
    }
    refuse_unless_rigid(screen, element);
    for (; screen->line < element->line; screen->line++) {
        write_text(screen, "\n");
    }
    copies = charge(screen, element, copies);
    if (strcmp(element->name, "texture") == 0) { /* something harmless, with a name of its own, takes its place */
        write_text(screen, import_format(screen->job, "<material name=\"#%zu\"/>", screen->budget->written));
        return;
    }
    write_text(screen, "<");
    write_text(screen, element->name);
    if (is_among(element->name, emptied)) {
        write_text(screen, "/>");
        return;
    }
    for (size_t i = 0; element->attributes[i]; i += 2) {
        write_attribute(screen, element, element->attributes[i], element->attributes[i + 1]);
    }
    write_text(screen, ">");
    for (const xml_element *child = element->first_child; child; child = child->next) {
        write_element(screen, child, copies);
    }
    write_text(screen, "</");
    write_text(screen, element->name);
    write_text(screen, ">");
}

import_bytes robot_screen_mjcf(import_job *job, const xml_element *root, const char *file, mjcf_budget *budget) {
    screening screen = {.job = job, .file = file, .budget = budget, .line = 1};
    if (strcasecmp(root->name, "robot") == 0) {
        robot_xml_at(job, root, file);
        import_fail(job, PHY_ERROR_UNSUPPORTED, "a URDF cannot be part of an MJCF model; load it by itself");
    }
    write_element(&screen, root, budget->copies);
    budget->copies = fmax(budget->copies, screen.inserted);
    import_nowhere(job);
    return import_text(job, (import_bytes){screen.text.items, screen.text.count});
}
