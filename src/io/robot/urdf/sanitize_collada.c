#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/urdf/sanitize.h"
#include "io/robot/xml.h"

#include <stdlib.h>
#include <string.h>

typedef struct named_node {
    const char *id;
    const xml_element *element;
} named_node;

typedef struct collada_writer {
    import_job *job;
    const char *name;
    import_list nodes; /* named_node, sorted */
    size_t elements;
    /* Of the mesh being written: the id of its source of positions. Of its faces being written: how many indices a
     * corner has, and which is that of its vertex. */
    const char *positions;
    size_t corner_size, vertex_offset;
    import_list text;
} collada_writer;

/* Each element that is kept, between spaces, after its parent. */
static const char *const kept_children[][2] = {
    {"COLLADA", " asset library_geometries library_visual_scenes scene "},
    {"asset", " unit "},
    {"library_geometries", " geometry "},
    {"geometry", " mesh "},
    {"mesh", " source vertices triangles polylist polygons trifans tristrips "},
    {"source", " float_array technique_common "},
    {"technique_common", " accessor "},
    {"accessor", " param "},
    {"vertices", " input "},
    {"triangles", " input p "},
    {"polylist", " input vcount p "},
    {"polygons", " input p ph "},
    {"ph", " p "},
    {"trifans", " input p "},
    {"tristrips", " input p "},
    {"library_visual_scenes", " visual_scene "},
    {"visual_scene", " node "},
    {"node", " node instance_node instance_geometry lookat matrix rotate scale skew translate "},
    {"scene", " instance_visual_scene "}};

static const char face_elements[] = " triangles polylist polygons trifans tristrips ";
static const char kept_attributes[] = " id name url source semantic meter count offset stride ";
static const char whole_attributes[] = " count offset stride ";

static bool is_listed(const char *word, const char *list) {
    for (const char *found = list; (found = strstr(found + 1, word)) != NULL;) {
        if (found[-1] == ' ' && found[strlen(word)] == ' ') {
            return true;
        }
    }
    return false;
}

static bool has_value(const xml_element *element, const char *attribute, const char *wanted) {
    const char *value = robot_xml_attribute(element, attribute);
    return value && wanted && strcmp(value, wanted) == 0;
}

/* Normals, colours and texture coordinates are left out, since exporters write flawed ones that do no harm. */
static bool is_kept(const collada_writer *out, const xml_element *element) {
    if (strcmp(element->name, "source") == 0 && !has_value(element, "id", out->positions)) {
        return false;
    }
    if (strcmp(element->name, "input") == 0 &&
        !has_value(element, "semantic", strcmp(element->parent->name, "vertices") == 0 ? "POSITION" : "VERTEX")) {
        return false;
    }
    for (size_t i = 0; i < IMPORT_COUNT_OF(kept_children); i++) {
        if (strcmp(element->parent->name, kept_children[i][0]) == 0) {
            return is_listed(element->name, kept_children[i][1]);
        }
    }
    return false;
}

static int by_id(const void *a, const void *b) {
    return strcmp(((const named_node *)a)->id, ((const named_node *)b)->id);
}

static void list_nodes(collada_writer *out, const xml_element *element) {
    const char *id = robot_xml_attribute(element, "id");
    if (id && strcmp(element->name, "node") == 0) {
        *IMPORT_APPEND(out->job, &out->nodes, named_node) = (named_node){id, element};
    }
    for (const xml_element *child = element->first_child; child; child = child->next) {
        list_nodes(out, child);
    }
}

static _Noreturn void fail_at(const collada_writer *out, const xml_element *element, phy_status status,
                              const char *cause) {
    robot_xml_at(out->job, element, out->name);
    import_fail(out->job, status, "%s", cause);
}

static const xml_element *instanced_node(const collada_writer *out, const xml_element *instance) {
    const char *url = robot_xml_attribute(instance, "url");
    const named_node *found = NULL;
    if (url && url[0] == '#' && out->nodes.count > 0) {
        found = bsearch(&(named_node){url + 1, NULL}, out->nodes.items, out->nodes.count, sizeof *found, by_id);
    }
    if (!found) {
        fail_at(out, instance, PHY_ERROR_FORMAT, "its url must name a node of this file");
    }
    return found->element;
}

static unsigned long whole_attribute(const xml_element *element, const char *name, unsigned long fallback) {
    const char *text = robot_xml_attribute(element, name);
    return text ? strtoul(text, NULL, 10) : fallback;
}

static unsigned long count_children(const xml_element *element, const char *names) {
    unsigned long count = 0;
    for (const xml_element *child = element->first_child; child; child = child->next) {
        count += is_listed(child->name, names);
    }
    return count;
}

/* Of triangles, polygons, strips or fans. */
static const char *find_flaw_in_faces(const xml_element *faces) {
    size_t vertex_inputs = 0, size_lists = 0;
    const xml_element *child = faces->first_child;
    for (; child && is_listed(child->name, " input vcount "); child = child->next) {
        vertex_inputs += strcmp(child->name, "input") == 0 && has_value(child, "semantic", "VERTEX");
        size_lists += strcmp(child->name, "vcount") == 0;
    }
    const unsigned long count = whole_attribute(faces, "count", 0), lists = count_children(faces, " p ph ");
    if (lists > 0 && vertex_inputs != 1) {
        return "it must start with one <input> whose semantic is VERTEX";
    }
    if (lists > 0 && count > 0 && strcmp(faces->name, "polylist") == 0 && size_lists != 1) {
        return "it must have one <vcount> before its <p>";
    }
    bool agrees = count > 0 || lists == 0;
    if (is_listed(faces->name, " triangles polylist ")) {
        agrees = count == 0 || lists == 1;
    } else if (strcmp(faces->name, "polygons") == 0) {
        agrees = count == lists;
    }
    return agrees ? NULL : "its count does not agree with its <p> elements";
}

/* What Assimp takes on trust. */
static const char *find_flaw(const xml_element *element) {
    const char *name = element->name;
    if (strcmp(name, "accessor") == 0) {
        const unsigned long stride = whole_attribute(element, "stride", 1);
        return stride == 0 || stride < count_children(element, " param ") ? "its stride must cover its <param> elements"
                                                                          : NULL;
    }
    return is_listed(name, face_elements) ? find_flaw_in_faces(element) : NULL;
}

/* An accessor's count is cut to what its source's array holds, so that only an index which is used can be a flaw. */
static const char *accessor_count(const collada_writer *out, const xml_element *accessor) {
    const xml_element *array = robot_xml_child(accessor->parent->parent, "float_array");
    const char *id = robot_xml_attribute(array, "id"), *source = robot_xml_attribute(accessor, "source");
    unsigned long count = whole_attribute(accessor, "count", 0);
    if (id && source && source[0] && strcmp(source + 1, id) == 0) {
        const unsigned long size = whole_attribute(array, "count", 0), offset = whole_attribute(accessor, "offset", 0);
        const unsigned long room = offset < size ? (size - offset) / whole_attribute(accessor, "stride", 1) : 0;
        count = count < room ? count : room;
    }
    return import_format(out->job, "%lu", count);
}

static void write_attributes(collada_writer *out, const xml_element *element) {
    for (const char **attribute = element->attributes; *attribute; attribute += 2) {
        const char *key = attribute[0], *value = attribute[1];
        if (is_listed(key, whole_attributes) && strtoull(value, NULL, 10) > PHY_IMPORT_MAX_TEXT_BYTES) {
            fail_at(out, element, PHY_ERROR_LIMIT, import_format(out->job, "its %s is more than a file can hold", key));
        }
        if (strcmp(key, "count") == 0 && strcmp(element->name, "accessor") == 0) {
            value = accessor_count(out, element);
        }
        if (strcmp(key, "offset") == 0 && strcmp(element->name, "input") == 0) {
            value = "0";
        }
        if (is_listed(key, kept_attributes)) {
            import_append_text(out->job, &out->text, " ");
            import_append_text(out->job, &out->text, key);
            import_append_text(out->job, &out->text, "=\"");
            robot_xml_append_escaped(out->job, &out->text, value);
            import_append_text(out->job, &out->text, "\"");
        }
    }
}

static const char *find_positions(const xml_element *mesh) {
    const xml_element *input = robot_xml_child(robot_xml_child(mesh, "vertices"), "input");
    while (input && !has_value(input, "semantic", "POSITION")) {
        input = robot_xml_next(input);
    }
    const char *url = robot_xml_attribute(input, "source");
    return url && url[0] == '#' ? url + 1 : NULL;
}

static void measure_corners(collada_writer *out, const xml_element *faces) {
    out->corner_size = 1;
    out->vertex_offset = 0;
    for (const xml_element *input = robot_xml_child(faces, "input"); input; input = robot_xml_next(input)) {
        const size_t offset = whole_attribute(input, "offset", 0);
        if (offset > PHY_IMPORT_MAX_TEXT_BYTES) {
            fail_at(out, input, PHY_ERROR_LIMIT, "its offset is more than a file can hold");
        }
        out->corner_size = offset < out->corner_size ? out->corner_size : offset + 1;
        out->vertex_offset = has_value(input, "semantic", "VERTEX") ? offset : out->vertex_offset;
    }
}

/* The number at `offset` in each group of `stride`. */
static void write_whole_numbers(collada_writer *out, const xml_element *element, size_t offset, size_t stride) {
    const char *text = element->text;
    for (size_t i = 0, length; (length = strcspn(text += strspn(text, XML_SPACES), XML_SPACES)) > 0; i++) {
        if (i % stride == offset) {
            if (strspn(text, "0123456789") != length) {
                fail_at(out, element, PHY_ERROR_FORMAT, "it must hold only whole numbers that are not negative");
            }
            import_append_bytes(out->job, &out->text, text, length);
            import_append_text(out->job, &out->text, " ");
        }
        text += length;
    }
}

static void write_content(collada_writer *out, const xml_element *element) {
    if (strcmp(element->name, "mesh") == 0) {
        out->positions = find_positions(element);
    } else if (is_listed(element->name, face_elements)) {
        measure_corners(out, element);
    } else if (strcmp(element->name, "p") == 0) {
        write_whole_numbers(out, element, out->vertex_offset, out->corner_size);
    } else if (strcmp(element->name, "vcount") == 0) {
        write_whole_numbers(out, element, 0, 1);
    } else {
        robot_xml_append_escaped(out->job, &out->text, element->text + strspn(element->text, XML_SPACES));
    }
}

/* An instance of a node is written out as that node, so the limits also end a cycle of instances. */
static void write_element(collada_writer *out, const xml_element *element, size_t depth) {
    if (++out->elements > PHY_IMPORT_MAX_NODES || depth > PHY_IMPORT_MAX_DEPTH ||
        out->text.count > PHY_IMPORT_MAX_TEXT_BYTES) {
        fail_at(out, element, PHY_ERROR_LIMIT,
                "with its instances of nodes, which may form a cycle, the document is past the limit of size or depth");
    }
    element = strcmp(element->name, "instance_node") == 0 ? instanced_node(out, element) : element;
    const char *flaw = find_flaw(element);
    if (flaw) {
        fail_at(out, element, PHY_ERROR_FORMAT, flaw);
    }
    import_append_text(out->job, &out->text, "<");
    import_append_text(out->job, &out->text, element->name);
    write_attributes(out, element);
    import_append_text(out->job, &out->text, ">");
    write_content(out, element);
    for (const xml_element *child = element->first_child; child; child = child->next) {
        if (is_kept(out, child)) {
            write_element(out, child, depth + 1);
            continue;
        }
        out->elements++;
        if (strcmp(child->name, "instance_controller") == 0) {
            robot_xml_at(out->job, child, out->name);
            import_note(out->job, PHY_IMPORT_LEFT_OUT, "a skinned or morphed COLLADA mesh does not collide");
        }
    }
    import_append_text(out->job, &out->text, "</");
    import_append_text(out->job, &out->text, element->name);
    import_append_text(out->job, &out->text, ">");
}

import_bytes robot_sanitize_collada(import_job *job, import_bytes bytes, const char *name) {
    collada_writer out = {.job = job, .name = name};
    const xml_element *root = robot_xml_parse_any_bytes(job, bytes, name);
    if (strcmp(root->name, "COLLADA") != 0) {
        fail_at(&out, root, PHY_ERROR_FORMAT, "the root element must be <COLLADA>");
    }
    list_nodes(&out, root);
    if (out.nodes.count > 1) {
        qsort(out.nodes.items, out.nodes.count, sizeof(named_node), by_id);
    }
    write_element(&out, root, 1);
    return (import_bytes){out.text.items, out.text.count};
}
